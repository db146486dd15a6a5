"""The columns of a pass's rows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """A row is `longest` words, the word after them, the document, the word before them, and the document's group.

    The words before and after are there only `with_context`. Suffixes with a break in their first `shortest` words are
    left out.
    """

    shortest: int
    longest: int
    with_context: bool = False
    with_group: bool = False

    @property
    def length(self) -> int:
        """The number of words that a row starts with, and so also the column of its document."""
        return self.longest + self.with_context

    @property
    def previous_column(self) -> int:
        return self.length + 1

    @property
    def width(self) -> int:
        return self.length + 1 + self.with_context + self.with_group

"""Tells which runs of a Word document are hidden, by their own properties or by their styles."""

from lxml import etree


def attribute(element: etree._Element | None, name: str) -> str | None:
    """An attribute in any namespace, since a file that was saved as Strict uses other namespaces."""
    items = () if element is None else element.attrib.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def _vanishes(element: etree._Element) -> bool | None:
    """Whether a run or a style is marked as hidden or as shown. None if it does not say."""
    mark = element.find("{*}rPr/{*}vanish")
    return None if mark is None else attribute(mark, "val") not in ("0", "false", "off")


class Styles:
    def __init__(self, root: etree._Element | None) -> None:
        heirs: dict[str | None, list[str | None]] = {}
        marks: dict[str | None, bool | None] = {}
        for style in () if root is None else root.iterfind("{*}style"):
            marks[name := attribute(style, "styleId")] = _vanishes(style)
            heirs.setdefault(attribute(style.find("{*}basedOn"), "val"), []).append(name)
        # A style that says nothing inherits from the one that it is based on.
        hidden = [name for name, mark in marks.items() if name and mark]
        for name in hidden:
            hidden += [heir for heir in heirs.pop(name, ()) if heir and marks[heir] is None]
        self._hidden = set(hidden)

    def hide_paragraph(self, paragraph: etree._Element) -> bool:
        return bool(self._hidden) and attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") in self._hidden

    def hide_run(self, run: etree._Element, in_hidden_paragraph: bool) -> bool:
        """The run's own mark decides. In styles the mark toggles, so two of them cancel out (ECMA-376, 17.7.3)."""
        if (mark := _vanishes(run)) is not None:
            return mark
        is_hidden = bool(self._hidden) and attribute(run.find("{*}rPr/{*}rStyle"), "val") in self._hidden
        return is_hidden != in_hidden_paragraph

"""The failures that termchurn explains in one message, with no traceback."""

import errno

OUT_OF_SPACE_CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class TermchurnError(Exception):
    """Something went wrong that the message explains: the cause, the place and the remedy."""

    exit_status = 1


class UsageError(TermchurnError):
    """A flag, a query or a store cannot be used as given. Trying again will not help."""

    exit_status = 2


class InputError(UsageError):
    """The corpus cannot be read as given."""


class TransientError(TermchurnError):
    """A rank died, a disk filled up or the store was busy. The same run may succeed later."""


class OutOfSpace(TransientError):
    """A disk filled up."""


def out_of_space(problem: Exception | str) -> OutOfSpace:
    return OutOfSpace(
        f"The disk is full ({problem}). Free some space, or put --store or --scratch elsewhere. "
        "A higher --min-count, or auto, needs less."
    )

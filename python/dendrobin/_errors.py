"""The package's own warning and error."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class DendrobinWarning(UserWarning):
    """A notice: something about the data or the result that you should know."""


class TooLargeError(MemoryError, ValueError):
    """The job would not fit in memory. The message says what would."""


def warn(notices: Iterable[str], category: type[Warning] = DendrobinWarning) -> None:
    """Warn of each notice, at the line of the user's code that led here."""
    for notice in notices:
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame and frame.f_globals.get("__name__", "").startswith(("dendrobin.", "sklearn.")):
            frame, level = frame.f_back, level + 1
        warnings.warn(notice, category, stacklevel=level)

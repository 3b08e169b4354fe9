"""The module's exception and its warning."""

import sys
import warnings


class Error(ValueError):
    """A command, a selection, a file or an array was refused."""

    __module__ = "lozenge"


class DataWarning(UserWarning):
    """Something in the data is doubtful, although it could be read."""

    __module__ = "lozenge"


def warn(message: str) -> None:
    """Issues a `DataWarning` at the line that has called into this package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lozenge."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, DataWarning, stacklevel=level)

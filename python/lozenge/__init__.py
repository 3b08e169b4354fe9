"""Lozenge, a molecular viewer whose frames cost what is visible, not what is loaded.

>>> view = lozenge.View("protein.pdb")
>>> view.run("as cartoon; spectrum b")
>>> pixels = view.image(800, 600)
"""

from typing import TYPE_CHECKING

from ._errors import DataWarning, Error
from ._native import __version__

__all__ = ["DataWarning", "Error", "View", "__version__"]

if TYPE_CHECKING:
    from ._view import View
else:
    # The program lives in this package too, and starts sooner without NumPy.
    def __getattr__(name: str) -> type:
        if name != "View":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._view import View

        return View

    def __dir__() -> list[str]:
        return __all__

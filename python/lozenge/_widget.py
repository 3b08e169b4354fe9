"""The notebook widget. `_widget.js` sends what the pointer does, and gets pictures that were drawn here."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import Error

try:
    import anywidget
    import traitlets
except ImportError as cause:
    raise ImportError('the widget needs anywidget: pip install "lozenge[widget]"') from cause

if TYPE_CHECKING:
    from ._view import View


class Widget(anywidget.AnyWidget):
    """A view that can be turned, moved and zoomed, with a slider for its frames."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    # The picture as a PNG.
    picture = traitlets.Bytes().tag(sync=True)
    # Its width and height in pixels.
    size = traitlets.Tuple((0, 0)).tag(sync=True)
    # The frame that it shows, and the number of all.
    _frame = traitlets.Int(0).tag(sync=True)
    _frames = traitlets.Int(1).tag(sync=True)
    # Why the last picture could not be drawn, if it could not.
    _error = traitlets.Unicode().tag(sync=True)

    def __init__(self, view: "View") -> None:
        super().__init__()
        self._view = view
        # Whether the view may have changed since the picture was drawn.
        self._is_stale = True
        try:
            self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self._loop = None
        self.on_msg(self._receive)

    def resize(self, width: int, height: int) -> None:
        """Brings the picture up to date, at a size."""
        if self._is_stale or self.size != (width, height):
            self._draw(width, height)

    def redraw_soon(self) -> None:
        """Has the picture drawn once the kernel is idle, so that a cell of many changes costs one picture."""
        if not self._is_stale and self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._redraw)
        self._is_stale = True

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        return data | {"image/png": self.picture}, metadata

    def _redraw(self) -> None:
        if self._is_stale and self.comm:
            self._update({})

    def _receive(self, _: Any, request: dict[str, Any], buffers: Any) -> None:
        # A kernel may deliver messages on another thread, and a frame must not be read from a source that a cell uses.
        if self._loop:
            self._loop.call_soon_threadsafe(self._answer, request)
        else:
            self._answer(request)

    def _answer(self, request: dict[str, Any]) -> None:
        try:
            self._update(request)
        finally:
            # The browser sends no other request until it has this.
            self.send("drawn")

    def _update(self, request: dict[str, Any]) -> None:
        """Does what the browser asks for, and draws. There is no caller to raise an error to, so it is shown."""
        try:
            viewer = self._view._viewer
            for move in request.get("moves", []):
                match move:
                    case {"orbit": [start, end]}:
                        viewer.orbit(start, end)
                    case {"pan": shift}:
                        viewer.pan(shift)
                    case {"zoom": factor, "cursor": cursor}:
                        viewer.zoom(cursor, factor)
                    case {"reset": True}:
                        viewer.ask("reset")
            if "frame" in request:
                viewer.set_frame(request["frame"])
            width, height = self.size
            self._draw(width, height, is_draft=request.get("isDraft", False))
        except Error as error:
            self._error = str(error)

    def _draw(self, width: int, height: int, is_draft: bool = False) -> None:
        self._is_stale = False
        viewer = self._view._viewer
        with self.hold_sync():
            self.picture = viewer.png(width, height, is_draft)
            self.size = (width, height)
            self._frames = viewer.frames()
            self._frame = viewer.frame()
            self._error = ""

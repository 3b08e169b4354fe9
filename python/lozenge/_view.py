"""The class `View`."""

import atexit
import importlib.util
import json
import operator
import os
import subprocess
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native, _remote, _sources, _window
from ._errors import Error
from ._native import HEIGHT, WIDTH

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._sources.arrays import Description
    from ._widget import Widget

# The largest side of a picture and the largest frame number that can be passed to the native module.
MAX_NATIVE_NUMBER = 2**32 - 1

atexit.register(_native.shut_down)


class View:
    """A scene of structures and maps, drawn with no display. As a notebook cell's last line, it shows itself.

    It takes the same arguments as `add`. Lengths are in angstroms, and atoms and frames count from 0.
    """

    __module__ = "lozenge"
    # Subscripts name columns, so Python must not iterate by them.
    __iter__ = None

    def __init__(self, *sources: Any, name: str | None = None, **description: "Unpack[Description]") -> None:
        self._open_viewer: _native.Viewer | None = _new_viewer()
        # It is told of changes.
        self._widget: Widget | None = None
        self.add(*sources, name=name, **description)

    def add(self, *sources: Any, name: str | None = None, **description: "Unpack[Description]") -> None:
        """Opens structures beside those that are open. Commands know the first by `name`.

        A source is a path or a list of paths, as the program takes them; an MDAnalysis `Universe` or `AtomGroup`; an
        MDTraj `Trajectory`; ASE `Atoms` or a list of them; or positions of shape (atoms, 3) or (frames, atoms, 3).

        With positions, these say what the atoms are:

        - `elements`, `names`, `residue_names`, `residue_numbers`, `chains`, `types`, `radii`: one each, or one for all.
        - `bonds`: pairs of indices. `bond_orders`: 1 to 3, or 4 for aromatic.
        - `cell`: three lengths, three edges as rows, or those for each frame. `periodic`: one flag, or three.
        - `times`: that of each frame, in picoseconds.
        """
        for source in _sources.interpret(sources, description):
            if isinstance(source, list):
                self._change(self._viewer.load, source, name)
            else:
                self._change(self._viewer.add, source, name)
                frame = getattr(source, "opening_index", 0)
                if frame > 0 and len(self.names) == 1:
                    self.run(f"frame {frame}; reset")
            name = None

    def run(self, commands: str) -> Any:
        """Runs commands, separated by semicolons or line ends, and returns the last answer's value.

        If no answer has a value, it returns the words of the last, as of `help`, or else `None`.
        """
        answers = self.ask(commands)
        for answer in reversed(answers):
            if "value" in answer:
                return answer["value"]
        return answers[-1]["text"] if answers else None

    def ask(self, commands: str) -> list[dict[str, Any]]:
        """Runs commands, and returns each answer's `text` with its `value`, its `unit` and whatever else is known."""
        return [json.loads(answer) for answer in self._change(self._viewer.ask, commands)]

    @property
    def names(self) -> list[str]:
        """The names of the open structures. Each is a selection."""
        return self._viewer.names()

    @property
    def frames(self) -> int:
        """The number of frames of the longest trajectory."""
        return self._viewer.frames()

    @property
    def frame(self) -> int:
        """The frame that is shown. A negative one that is set counts from the end."""
        return self._viewer.frame()

    @frame.setter
    def frame(self, frame: int) -> None:
        index = operator.index(frame) + (self.frames if frame < 0 else 0)
        if not 0 <= index <= MAX_NATIVE_NUMBER:
            raise Error(f"there is no frame {frame}; the last is {self.frames - 1}")
        self._change(self._viewer.set_frame, index)

    def indices(self, selection: str = "all") -> NDArray[np.int64]:
        """The places of a selection's atoms in their source. All must be of one structure."""
        return self._viewer.indices(selection)

    def positions(self, selection: str = "all") -> NDArray[np.float32]:
        """The positions of a selection's atoms as they are drawn in this frame, with the shape (atoms, 3)."""
        return self._viewer.positions(selection)

    def __getitem__(self, key: str | tuple[str, str]) -> NDArray[Any]:
        """A column: `view["b"]` for all atoms, or `view["b", "name CA"]` for a selection."""
        values = self._viewer.column(*_name_and_selection(key))
        if values is None:
            raise KeyError(key)
        return values

    def __setitem__(self, key: str | tuple[str, str], values: ArrayLike) -> None:
        """Gives all atoms, or a selection, a column of numbers or texts to be coloured and selected by."""
        name, selection = _name_and_selection(key)
        self._change(self._viewer.set_column, name, selection, _arrays.column(name, values))

    def __contains__(self, name: str) -> bool:
        """Whether any atom has a column."""
        return bool(self.names) and self._viewer.column(name, "all") is not None

    def image(self, width: int = WIDTH, height: int = HEIGHT) -> NDArray[np.uint8]:
        """Draws the scene as RGBA, with the shape (height, width, 4) and the top row first."""
        return self._viewer.image(_side(width), _side(height))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves a session, a picture, the plots or the atoms, as the command `save` does by the extension."""
        self._viewer.save(os.path.expanduser(path))

    def widget(self, width: int = WIDTH, height: int = HEIGHT) -> "Widget":
        """The notebook widget of this view, at a size. It needs `pip install "lozenge[widget]"`."""
        from ._widget import Widget

        if self._widget is None or self._widget.comm is None:
            self._widget = Widget(self)
        self._widget.resize(_side(width), _side(height))
        return self._widget

    def show(self) -> "subprocess.Popen[bytes]":
        """Opens the window on a snapshot of the scene, in another process. It returns that once the window is open."""
        return _window.show(self.save)

    def close(self) -> None:
        """Frees the scene and ends its widget. The view cannot be used afterwards."""
        if self._widget is not None:
            self._widget.close()
        self._widget = None
        self._open_viewer = None

    def __repr__(self) -> str:
        return (
            f"<lozenge.View of {', '.join(self.names) or 'no atoms'}>"
            if self._open_viewer
            else "<lozenge.View, closed>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The widget, and a still picture for where no kernel runs."""
        if not importlib.util.find_spec("anywidget"):
            return {"image/png": self._viewer.png(WIDTH, HEIGHT, False)}
        widget = self.widget(*self._widget.size) if self._widget else self.widget()
        return widget._repr_mimebundle_()[0] | {"text/plain": repr(self)}

    def __getstate__(self) -> dict[str, Any]:
        return (self._open_viewer or self._viewer).state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open_viewer = _new_viewer()
        self._widget = None
        self._viewer.set_state(state)

    @property
    def _viewer(self) -> _native.Viewer:
        """The viewer, or in a forked process a copy of it that works there."""
        if self._open_viewer is None:
            raise Error("this view has been closed")
        if _native.is_forked() and isinstance(self._open_viewer, _native.Viewer):
            self._open_viewer = _remote.copy_of(self._open_viewer)
            self._widget = None
        return self._open_viewer

    def _change(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a method that may change the picture, even where it fails part of the way."""
        try:
            return method(*arguments)
        finally:
            if self._widget is not None:
                self._widget.redraw_soon()


def _new_viewer() -> _native.Viewer:
    return _remote.new_viewer() if _native.is_forked() else _native.Viewer()


def _name_and_selection(key: object) -> tuple[str, str]:
    match key:
        case str(name):
            return name, "all"
        case (str(name), str(selection)):
            return name, selection
    raise TypeError(f"a subscript is a column's name, or a name and a selection, and not {key!r:.80}")


def _side(pixels: int) -> int:
    """A side that the native module takes, and refuses if it is out of range."""
    return min(max(operator.index(pixels), 0), MAX_NATIVE_NUMBER)

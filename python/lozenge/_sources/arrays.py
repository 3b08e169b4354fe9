"""Positions in an array, and the arrays that say what the atoms are."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arrays
from .._errors import Error
from .frames import Frame, copied_positions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Description(TypedDict, total=False):
    """The keyword arguments that go with an array of positions."""

    elements: ArrayLike | None
    names: ArrayLike | None
    residue_names: ArrayLike | None
    residue_numbers: ArrayLike | None
    chains: ArrayLike | None
    types: ArrayLike | None
    radii: ArrayLike | None
    bonds: ArrayLike | None
    bond_orders: ArrayLike | None
    cell: ArrayLike | None
    periodic: ArrayLike | None
    times: ArrayLike | None


# The column that each argument becomes.
COLUMNS = {
    "elements": "elem",
    "names": "name",
    "residue_names": "resn",
    "residue_numbers": "resi",
    "chains": "chain",
    "types": "type",
    "radii": "vdw",
}


class ArraySource:
    """One frame of shape (atoms, 3), or many of shape (frames, atoms, 3), which are indexed as they are needed."""

    has_fixed_topology = True

    def __init__(self, positions: Any, /, **description: "Unpack[Description]") -> None:
        for argument in description.keys() - Description.__annotations__.keys():
            raise TypeError(f"{argument!r} is no argument; choose from {', '.join(Description.__annotations__)}")
        given: dict[str, Any] = {argument: value for argument, value in description.items() if value is not None}
        if not hasattr(positions, "shape"):
            positions = _arrays.as_array("positions", positions)
        shape = tuple(positions.shape)
        if len(shape) not in (2, 3) or shape[-1] != 3:
            raise Error(f"positions must have the shape (atoms, 3) or (frames, atoms, 3), but has {shape}")
        if 0 in shape:
            raise Error(f"positions is empty: it has the shape {shape}")
        has_frames = len(shape) == 3
        self.frames = int(shape[0]) if has_frames else 1
        self._positions: Any = positions if has_frames else None
        self._cells = _cells(given["cell"], self.frames) if "cell" in given else None
        self._times = _arrays.finite("times", given["times"], (self.frames,)).copy() if "times" in given else None
        self._first = Frame(copied_positions(positions[0] if has_frames else positions))
        _describe(self._first, given)

    def read(self, index: int) -> Frame:
        frame = self._first
        if index > 0:
            frame = Frame(_arrays.reals("positions", self._positions[index], ("atoms", 3)), periodic=frame.periodic)
        cell = None if self._cells is None else self._cells[index].tolist()
        return replace(frame, cell=cell, time=None if self._times is None else float(self._times[index]))


def _describe(frame: Frame, given: dict[str, Any]) -> None:
    atoms = len(frame.positions)
    for argument in given.keys() & COLUMNS.keys():
        values = _arrays.as_array(argument, given[argument])
        if values.ndim == 0:
            values = np.full(atoms, values)
        if argument == "radii":
            values = _arrays.reals(argument, values, (atoms,))
        frame.add_column(COLUMNS[argument], values, argument)
    if "bonds" in given:
        pairs = _arrays.as_array("bonds", given["bonds"])
        if pairs.size:
            frame.bonds = _arrays.integers("bonds", pairs, ("bonds", 2), np.uint32).copy()
        frame.bonds_complete = True
    if "bond_orders" in given:
        frame.bond_orders = _arrays.integers("bond_orders", given["bond_orders"], (len(frame.bonds),), np.uint8).copy()
    if "periodic" in given:
        flags = _arrays.as_array("periodic", given["periodic"])
        flags = _arrays.integers("periodic", np.full(3, flags) if flags.ndim == 0 else flags, (3,))
        frame.periodic = tuple(bool(flag) for flag in flags)


def _cells(cell: Any, frames: int) -> NDArray[np.float64]:
    """The edges of each frame's cell."""
    edges = _arrays.as_array("cell", cell)
    shapes = [(3,), (3, 3), (frames, 3, 3)]
    if edges.shape not in shapes:
        raise Error(f"cell must have the shape {' or '.join(map(str, shapes))}, but has {edges.shape}")
    edges = _arrays.finite("cell", edges, edges.shape)
    return np.broadcast_to(np.diag(edges) if edges.ndim == 1 else edges.copy(), (frames, 3, 3))

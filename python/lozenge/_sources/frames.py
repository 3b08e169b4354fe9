"""What the native module asks of a source of atoms."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from .. import _arrays

# The order that stands for an aromatic bond.
AROMATIC = 4


@dataclass
class Frame:
    """The fields of `lozenge::Atoms` in Rust, where the names of columns are listed. Units are Å and ps."""

    positions: NDArray[np.float32]
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)
    bonds: NDArray[np.uint32] = field(default_factory=lambda: np.empty((0, 2), np.uint32))
    bond_orders: NDArray[np.uint8] = field(default_factory=lambda: np.empty(0, np.uint8))
    bonds_complete: bool = False
    # Its edges as rows.
    cell: list[list[float]] | None = None
    cell_kind: Literal["box", "box_edges", "unit_cell"] = "box_edges"
    origin: tuple[float, ...] = (0, 0, 0)
    periodic: tuple[bool, ...] = (True, True, True)
    time: float | None = None
    values: dict[str, float] = field(default_factory=dict)

    def add_column(self, name: str, values: Any, what: str = "") -> None:
        """Adds a copy of a value for each atom. Errors call it `what`, or else by its name."""
        self.columns[name] = _arrays.column(what or name, values, len(self.positions)).copy()

    def add_vectors(self, prefix: str, vectors: NDArray[Any]) -> None:
        """Adds three columns, such as `vx`, `vy` and `vz` for the prefix `v`."""
        for axis, component in zip("xyz", vectors.T, strict=True):
            self.add_column(prefix + axis, component)

    def set_topology_bonds(self, pairs: NDArray[Any], orders: NDArray[Any]) -> None:
        """Takes the bonds of a library's topology, in which an order that is not known is 0. Add the columns first.

        A topology does not say whether it has all bonds. It is taken to, unless a residue of named atoms has one with
        mass and no bond, as where only the `CONECT` records of a PDB file were read.
        """
        self.bonds = _arrays.integers("bonds", pairs, ("bonds", 2), np.uint32)
        if orders.any():
            self.bond_orders = np.maximum(orders, 1).astype(np.uint8)
        self.bonds_complete = len(pairs) > 0
        if self.bonds_complete and "name" in self.columns:
            residues = self.columns["residue"]
            lacks_bond = (np.bincount(residues)[residues] > 1) & (self.columns.get("mass", 1) != 0)
            lacks_bond[pairs.ravel()] = False
            self.bonds_complete = not lacks_bond.any()


class Source(Protocol):
    """Frames that are asked for in any order and from any thread."""

    # Their number.
    frames: int
    # Whether frame 0 has the names and bonds of all, so that later ones give only what changes.
    has_fixed_topology: bool

    def read(self, index: int, /) -> Frame:
        """One frame, from 0."""


def copied_positions(values: Any, atoms: int | str = "atoms") -> NDArray[np.float32]:
    """Positions that later changes to `values` leave alone."""
    array = _arrays.as_array("positions", values)
    positions = _arrays.reals("positions", array, (atoms, 3))
    return positions.copy() if positions is array else positions

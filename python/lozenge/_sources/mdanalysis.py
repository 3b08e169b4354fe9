"""An MDAnalysis `AtomGroup` and the trajectory of its universe."""

import threading
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import Error
from .frames import AROMATIC, Frame

# The column that each attribute of a topology becomes.
COLUMNS = {
    "names": "name",
    "elements": "elem",
    "altLocs": "alt",
    "resnames": "resn",
    "resids": "resi",
    "icodes": "insertion",
    "chainIDs": "chain",
    "segids": "segi",
    "ids": "id",
    "molnums": "mol",
    "types": "type",
    "masses": "mass",
    "charges": "charge",
    "formalcharges": "formal_charge",
    "radii": "radius",
    "tempfactors": "b_factor",
    "occupancies": "occupancy",
}
# The orders that MDAnalysis's parsers give.
BOND_ORDERS = {1: 1, 2: 2, 3: 3, 4: AROMATIC, 1.5: AROMATIC, "1": 1, "2": 2, "3": 3, "am": 1, "ar": AROMATIC}

# A universe is at one frame at a time, and several views may read from it.
_READER_LOCK = threading.Lock()


class MDAnalysisSource:
    """The frames come from the universe's own reader, so that its transformations apply."""

    has_fixed_topology = True

    def __init__(self, atoms: Any) -> None:
        self._universe = atoms.universe
        if not hasattr(self._universe, "trajectory"):
            raise Error("this universe has no positions; give it a trajectory")
        if len(atoms) == 0:
            raise Error("this group has no atoms")
        self._rows = atoms.ix.copy()
        self.frames = len(self._universe.trajectory)
        with _READER_LOCK:
            # The frame that the universe is at may have been changed in memory, which a later read would lose.
            self.opening_index: int = self._universe.trajectory.ts.frame
            self._opening = self._current_frame()
        self._topology = _topology(atoms, self._opening)
        # MDAnalysis keeps no space group, so a lone frame with B-factors is taken for a crystal's asymmetric unit.
        if self.frames == 1 and np.ptp(self._topology.columns.get("b_factor", 0)) > 0:
            self._topology.cell_kind = "box"
            self._topology.periodic = (False, False, False)

    def read(self, index: int) -> Frame:
        frame = self._opening if index == self.opening_index else self._seek(index)
        if index > 0:
            return frame
        columns = self._topology.columns | frame.columns
        return replace(self._topology, positions=frame.positions, columns=columns, cell=frame.cell, time=frame.time)

    def _seek(self, index: int) -> Frame:
        """Reads a frame, and leaves the universe as it was."""
        with _READER_LOCK:
            trajectory = self._universe.trajectory
            if trajectory.ts.frame == index:
                return self._current_frame()
            earlier_index = trajectory.ts.frame
            earlier_positions = trajectory.ts.positions.copy()
            earlier_box = None if trajectory.ts.dimensions is None else trajectory.ts.dimensions.copy()
            try:
                trajectory[index]
                return self._current_frame()
            finally:
                step = trajectory[earlier_index]
                step.positions = earlier_positions
                step.dimensions = earlier_box

    def _current_frame(self) -> Frame:
        trajectory = self._universe.trajectory
        step = trajectory.ts
        length = _unit_factor(trajectory, "length", "Angstrom")
        frame = Frame(step.positions.take(self._rows, axis=0))
        frame.positions *= np.float32(length)
        if step.has_velocities:
            frame.add_vectors("v", step.velocities.take(self._rows, axis=0))
        if step.has_forces:
            frame.add_vectors("f", step.forces.take(self._rows, axis=0))
        if step.dimensions is not None and step.volume > 0:
            frame.cell = (step.triclinic_dimensions * length).tolist()
        # Otherwise MDAnalysis makes one up.
        if "time" in step.data:
            frame.time = float(step.time) * _unit_factor(trajectory, "time", "ps")
        return frame


def _unit_factor(trajectory: Any, quantity: str, unit: str) -> float:
    """It is 1 unless the universe was made with `convert_units=False`."""
    from MDAnalysis.units import get_conversion_factor

    native = None if getattr(trajectory, "convert_units", True) else trajectory.units.get(quantity)
    return float(get_conversion_factor(quantity, native, unit)) if native else 1


def _topology(atoms: Any, opening: Frame) -> Frame:
    """A frame with all that does not change. What MDAnalysis has only guessed is left to Lozenge's own rules."""
    frame = Frame(opening.positions)
    # The public interface does not tell what was guessed, and takes seconds to list a million bonds.
    topology = atoms.universe._topology
    stated = {attribute.attrname for attribute in topology.read_attributes}
    frame.add_column("residue", atoms.resindices)
    for attribute, name in COLUMNS.items():
        if attribute in stated:
            frame.add_column(name, _values(atoms, attribute))
    if "record_types" in stated:
        frame.add_column("hetatm", atoms.record_types == "HETATM")
    if hasattr(topology, "bonds"):
        places = np.full(topology.n_atoms, -1)
        places[atoms.ix] = np.arange(len(atoms))
        pairs = places[np.array(topology.bonds.values, int).reshape(-1, 2)]
        orders = np.array([BOND_ORDERS.get(order, 0) for order in topology.bonds.order], np.uint8)
        is_within = (pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])
        frame.set_topology_bonds(pairs[is_within], orders[is_within])
    return frame


def _values(atoms: Any, attribute: str) -> Any:
    values = getattr(atoms, attribute)
    if attribute == "elements":
        return np.where(values == "DUMMY", "", values)
    if attribute == "segids":
        return np.where(values == "SYSTEM", "", values)
    if attribute == "types" and all(str(kind).isdecimal() for kind in set(values)):
        return values.astype(int)
    return values

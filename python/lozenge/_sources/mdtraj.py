"""An MDTraj `Trajectory`."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _arrays
from .._errors import Error
from .frames import AROMATIC, Frame

ANGSTROMS_PER_NANOMETRE = 10


class MDTrajSource:
    """Each frame is converted from nanometres as it is asked for."""

    has_fixed_topology = True

    def __init__(self, trajectory: Any) -> None:
        self.frames = int(trajectory.n_frames)
        if self.frames == 0:
            raise Error("this trajectory has no frames")
        self._nanometres = trajectory.xyz
        self._cells = trajectory.unitcell_vectors
        self._times = trajectory.time
        self._first = Frame(self._positions(0))
        if trajectory.topology is not None:
            _describe(self._first, trajectory.topology)

    def read(self, index: int) -> Frame:
        frame = Frame(self._positions(index)) if index else self._first
        has_cell = self._cells is not None and np.linalg.det(self._cells[index]) > 0
        cell = (self._cells[index] * ANGSTROMS_PER_NANOMETRE).tolist() if has_cell else None
        return replace(frame, cell=cell, time=float(self._times[index]))

    def _positions(self, index: int) -> Any:
        return _arrays.reals("positions", self._nanometres[index] * ANGSTROMS_PER_NANOMETRE, ("atoms", 3))


def _describe(frame: Frame, topology: Any) -> None:
    atoms = sorted(topology.atoms, key=lambda atom: atom.index)
    residues = sorted(topology.residues, key=lambda residue: residue.index)
    rows = np.array([atom.residue.index for atom in atoms])
    frame.add_column("residue", rows)
    frame.add_column("name", [atom.name for atom in atoms])
    frame.add_column("elem", [atom.element.atomic_number if atom.element else 0 for atom in atoms])
    of_residues = {
        "resn": np.array([residue.name for residue in residues], object),
        "resi": np.array([residue.resSeq for residue in residues]),
        "segi": np.array([residue.segment_id or "" for residue in residues], object),
        "chain": np.array([getattr(residue.chain, "chain_id", None) or "" for residue in residues], object),
    }
    for name, values in of_residues.items():
        frame.add_column(name, values[rows])
    bonds = list(topology.bonds)
    pairs = np.array([(first.index, second.index) for first, second in bonds], int).reshape(-1, 2)
    frame.set_topology_bonds(pairs, np.array([_order(bond) for bond in bonds], np.uint8))


def _order(bond: Any) -> int:
    return AROMATIC if str(bond.type) == "Aromatic" else int(bond.order or 0)

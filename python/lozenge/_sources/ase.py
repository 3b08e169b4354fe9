"""ASE's `Atoms`: one, a list of them, or an open trajectory."""

import threading
from numbers import Real
from typing import Any

import numpy as np

from .. import _arrays
from .frames import Frame, copied_positions

FEMTOSECONDS_PER_PICOSECOND = 1000
# How far an edge that is made up reaches beyond the atoms, in angstroms.
CELL_MARGIN = 1
# The columns that stand for ASE's arrays and results. All others keep their names.
COLUMNS = {
    "numbers": "elem",
    "atomtypes": "name",
    "residuenames": "resn",
    "residuenumbers": "resi",
    "bfactor": "b_factor",
    "masses": "mass",
    "mol-id": "mol",
    "initial_charges": "charge",
    "charges": "charge",
}
# The results of a calculator that have a row for each atom.
ATOM_RESULTS = ("forces", "charges", "magmoms", "energies")


class AseSource:
    """Frames that may differ in their atoms."""

    has_fixed_topology = False

    def __init__(self, images: Any) -> None:
        self._images = list(images) if isinstance(images, list) else images
        self.frames = len(images)
        # An open trajectory has one place in its file.
        self._lock = threading.Lock()
        self._first = self._convert(0)

    def read(self, index: int) -> Frame:
        return self._convert(index) if index else self._first

    def __reduce__(self) -> tuple[Any, ...]:
        # A live calculator or an open file cannot be pickled.
        return ConvertedSource, ([self.read(index) for index in range(self.frames)],)

    def _convert(self, index: int) -> Frame:
        from ase import units

        with self._lock:
            atoms = self._images[index]
        if not hasattr(atoms, "arrays"):
            raise TypeError(f"item {index} is no ASE Atoms, but {type(atoms).__name__}")
        frame = Frame(copied_positions(atoms.positions))
        results = _results(atoms)
        arrays = atoms.arrays | {name: results.pop(name) for name in ATOM_RESULTS if name in results}
        for name, array in arrays.items():
            if name not in ("positions", "momenta"):
                _add_array(frame, COLUMNS.get(name, name), np.asarray(array))
        if atoms.has("momenta"):
            frame.add_vectors("v", atoms.get_velocities() * units.fs * FEMTOSECONDS_PER_PICOSECOND)
        frame.values = {str(name): float(value) for name, value in (atoms.info | results).items() if _is_real(value)}
        if atoms.cell.rank and len(atoms):
            _set_cell(frame, atoms)
            is_crystal = self.frames == 1 and all(frame.periodic) and not frame.columns.keys() & {"resn", "type"}
            frame.cell_kind = "unit_cell" if is_crystal else "box"
        return frame


class ConvertedSource:
    """What an `AseSource` is pickled as."""

    has_fixed_topology = False

    def __init__(self, frames: list[Frame]) -> None:
        self._frames = frames
        self.frames = len(frames)

    def read(self, index: int) -> Frame:
        return self._frames[index]


def _results(atoms: Any) -> dict[str, Any]:
    """What a calculator has found for just these positions. It is never asked to calculate."""
    calculated = getattr(atoms.calc, "atoms", None)
    is_current = calculated is not None and np.array_equal(calculated.positions, atoms.positions)
    return dict(getattr(atoms.calc, "results", {})) if is_current else {}


def _add_array(frame: Frame, name: str, array: Any) -> None:
    """Arrays of other shapes and dtypes than a column or a vector can have are left out."""
    atoms = len(frame.positions)
    if array.dtype.kind in "iu" and np.abs(array).max(initial=0) > np.iinfo(np.int32).max:
        array = array.astype(float)
    if array.shape == (atoms,) and array.dtype.kind in _arrays.NUMBER_KINDS + "SU":
        frame.add_column(name, array)
    elif array.shape == (atoms, 3) and array.dtype.kind == "f":
        frame.add_vectors("f" if name == "forces" else f"{name}_", array)


def _is_real(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _set_cell(frame: Frame, atoms: Any) -> None:
    """A slab or a wire may lack edges. They are made to span the atoms."""
    edges = atoms.cell.complete().array
    origin = atoms.get_celldisp().ravel().astype(float)
    for axis in np.flatnonzero(~atoms.cell.mask()):
        heights = (atoms.positions - origin) @ edges[axis]
        origin += (heights.min() - CELL_MARGIN) * edges[axis]
        edges[axis] *= np.ptp(heights) + 2 * CELL_MARGIN
    frame.cell = edges.tolist()
    frame.origin = tuple(origin.tolist())
    frame.periodic = tuple((atoms.pbc & atoms.cell.mask()).tolist())

"""Functions and sources that the tests share."""

import time
import warnings
from pathlib import Path

import ase.io
import numpy as np

REPOSITORY = Path(__file__).parents[2]


class LazyFrames:
    """Positions of shape (frames, 2, 3) that note which frames are asked for, and call `on_read` for later ones."""

    def __init__(self, frames, on_read=lambda frame: None):
        self.shape = (frames, 2, 3)
        self.asked = []
        self.on_read = on_read

    def __getitem__(self, frame):
        self.asked.append(frame)
        if frame > 0:
            self.on_read(frame)
        return np.array([[0, 0, 0], [frame + 1, 0, 0]])


def bonded(view, index):
    """The atoms that are bonded to one."""
    return set(view.indices(f"neighbor index {index}"))


def saved_cell(view):
    """The edges of the cell, as ASE reads them from a file that the view writes."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*left out of the XYZ file")
        view.save("cell.xyz")
    return ase.io.read("cell.xyz").cell.array


def wait_for(condition):
    """The first true value of a function."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value

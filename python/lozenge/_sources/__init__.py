"""Tells what kind of thing a user has given, without importing the libraries that it may come from."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from .._errors import Error
from .arrays import ArraySource, Description
from .ase import AseSource
from .frames import Source
from .mdanalysis import MDAnalysisSource
from .mdtraj import MDTrajSource


def interpret(things: Sequence[Any], description: Description) -> list[list[str] | Source]:
    """A source for each thing. Paths that follow each other stay together, as a topology and its trajectories."""
    parts: list[list[str] | Source] = []
    for thing in _flattened(things):
        part = _interpret_one(thing, description)
        if isinstance(part, list) and parts and isinstance(parts[-1], list):
            parts[-1].extend(part)
        else:
            parts.append(part)
    if description and not (len(parts) == 1 and isinstance(parts[0], ArraySource)):
        raise TypeError(f"the argument {next(iter(description))!r} goes only with one array of positions")
    return parts


def _flattened(things: Sequence[Any]) -> Iterator[Any]:
    """A list of paths, universes or trajectories stands for its items. Any other list is one source."""
    for thing in things:
        items = list(thing) if isinstance(thing, Iterator) else thing
        first = items[0] if isinstance(items, list | tuple) and items else None
        if _is_path(first) or _is_from(first, "MDAnalysis") or _is_from(first, "mdtraj"):
            yield from items
        else:
            yield items


def _interpret_one(thing: Any, description: Description) -> list[str] | Source:
    if _is_path(thing):
        return [_path(thing)]
    if _is_from(thing, "MDAnalysis") and hasattr(thing, "atoms"):
        return MDAnalysisSource(thing.atoms)
    if _is_from(thing, "mdtraj") and hasattr(thing, "xyz"):
        return MDTrajSource(thing)
    if _is_ase_atoms(thing):
        return AseSource([thing])
    if hasattr(thing, "shape"):
        return ArraySource(thing, **description)
    if isinstance(thing, Sequence) or (_is_from(thing, "ase") and hasattr(thing, "__len__")):
        if len(thing) == 0:
            raise Error("the list that was given is empty")
        if _is_ase_atoms(thing[0]):
            return AseSource(thing)
        return ArraySource(thing, **description)
    raise TypeError(
        f"a view cannot show {type(thing).__name__!r} objects; give paths, an array of positions, an MDAnalysis "
        "Universe or AtomGroup, an MDTraj Trajectory, or ASE Atoms or a list of them"
    )


def _is_path(thing: Any) -> bool:
    return isinstance(thing, str | bytes | os.PathLike)


def _path(thing: Any) -> str:
    """Frames are read later, when the current folder may be another. IDs such as `pdb:4hhb` stay as they are."""
    path = os.path.expanduser(os.fsdecode(thing))
    return path if ":" in path and not os.path.exists(path) else os.path.join(os.getcwd(), path)


def _is_from(thing: Any, library: str) -> bool:
    return any(base.__module__.partition(".")[0] == library for base in type(thing).__mro__)


def _is_ase_atoms(thing: Any) -> bool:
    return _is_from(thing, "ase") and hasattr(thing, "arrays")

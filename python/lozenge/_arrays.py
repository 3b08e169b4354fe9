"""Converts what users give into the contiguous arrays that the native module takes. `what` names it in errors."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import Error

# NumPy's codes for kinds of dtype.
WHOLE_KINDS = "biu"
NUMBER_KINDS = WHOLE_KINDS + "f"
TEXT_KINDS = "SUTO"

# The length along each axis, or a word for one that is free.
Shape = tuple[int | str, ...]


def as_array(what: str, values: Any) -> NDArray[Any]:
    """An array of any shape and dtype."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise Error(f"{what} has masked values; fill them first")
    try:
        return np.asarray(values)
    except ValueError as cause:
        raise Error(f"{what} is no rectangular array") from cause


def reals(what: str, values: Any, shape: Shape, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Numbers in floating point. They need not be finite."""
    array = _shaped(what, values, shape)
    if array.dtype.kind not in NUMBER_KINDS:
        raise TypeError(f"{what} must hold real numbers, but its dtype is {array.dtype}")
    try:
        with np.errstate(over="raise", under="ignore"):
            return _contiguous(array, dtype)
    except FloatingPointError:
        raise Error(f"{what} has a value that is too large for {np.dtype(dtype)}") from None


def finite(what: str, values: Any, shape: Shape) -> NDArray[np.float64]:
    """Finite numbers in double precision."""
    array = reals(what, values, shape, np.float64)
    if not np.isfinite(array).all():
        raise Error(f"{what} must be finite, but has {array[~np.isfinite(array)][0]}")
    return array


def integers(what: str, values: Any, shape: Shape, dtype: type[np.integer[Any]] = np.int32) -> NDArray[Any]:
    """Whole numbers that fit a dtype."""
    array = _shaped(what, values, shape)
    if array.size and array.dtype.kind not in WHOLE_KINDS:
        raise TypeError(f"{what} must hold whole numbers, but its dtype is {array.dtype}")
    limits = np.iinfo(dtype)
    if array.size and not np.can_cast(array.dtype, dtype):
        for value in (int(array.min()), int(array.max())):
            if not limits.min <= value <= limits.max:
                raise Error(f"{what} has the value {value}, which is not from {limits.min} to {limits.max}")
    return _contiguous(array, dtype)


def column(what: str, values: Any, length: int | str = "atoms") -> NDArray[Any]:
    """One value for each atom, as `float32`, `int32` or objects that should be texts."""
    array = _shaped(what, values, (length,))
    if array.dtype.kind in WHOLE_KINDS:
        return integers(what, array, (length,))
    if array.dtype.kind == "S":
        array = np.char.decode(array, errors="replace")
    if array.dtype.kind in TEXT_KINDS:
        return array.astype(object, copy=False)
    return reals(what, array, (length,))


def _shaped(what: str, values: Any, shape: Shape) -> NDArray[Any]:
    array = as_array(what, values)
    lengths = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(isinstance(wanted, int) and wanted != found for wanted, found in lengths):
        wanted = str(shape).replace("'", "")
        raise Error(f"{what} must have the shape {wanted}, but has {array.shape}")
    return array


def _contiguous(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    converted = np.ascontiguousarray(array, dtype)
    return converted if converted.flags.aligned else converted.copy()

//! NumPy's arrays to Lozenge's, and back. What comes in is copied once, and what goes out is handed over.

use bytemuck::Pod;
use lozenge::glam::Vec3;
use lozenge::progress::{Stopped, memory};
use lozenge::{Labels, Picture, Values};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArray3, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;

pub fn memory_error(stopped: Stopped) -> PyErr {
    PyMemoryError::new_err(stopped.to_string())
}

/// The rows of a contiguous array of `N`, each as one `Row`.
pub fn rows<N: Element + Pod, Row: Pod>(array: &Bound<PyAny>) -> PyResult<Vec<Row>> {
    let array =
        array.cast::<PyArrayDyn<N>>()?.try_readonly().map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    let rows = bytemuck::try_cast_slice(array.as_slice()?).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    memory::cloned(rows).map_err(memory_error)
}

/// A column from an array of `float32` or `int32`, or from any other collection of texts.
pub fn values(name: &str, column: &Bound<PyAny>) -> PyResult<Values> {
    if column.is_instance_of::<PyArray1<f32>>() {
        return Ok(rows::<f32, f32>(column)?.into());
    } else if column.is_instance_of::<PyArray1<i32>>() {
        return Ok(rows::<i32, i32>(column)?.into());
    }
    let mut labels = Labels::default();
    for item in column.try_iter()? {
        let item = item?;
        let Ok(text) = item.cast::<PyString>() else {
            return Err(PyTypeError::new_err(format!("{name} must hold numbers or texts, but has {}", item.repr()?)));
        };
        labels.push(text.to_str()?.as_bytes()).map_err(memory_error)?;
    }
    Ok(Values::Text(labels))
}

/// A column as an array of `float32`, `int32` or `str`.
pub fn column(py: Python<'_>, values: Values) -> PyResult<Bound<'_, PyAny>> {
    Ok(match values {
        Values::Real(mut reals) => owned(py, reals.try_make_mut().map_err(memory_error)?),
        Values::Integer(mut whole) => owned(py, whole.try_make_mut().map_err(memory_error)?),
        Values::Text(mut labels) => {
            let table = py.import("numpy")?.call_method1("array", (labels.table(), "str"))?;
            table.get_item(owned(py, labels.codes_mut()))?
        }
    })
}

fn owned<'py, T: Element>(py: Python<'py>, values: &mut Vec<T>) -> Bound<'py, PyAny> {
    std::mem::take(values).into_pyarray(py).into_any()
}

/// An array of shape (atoms, 3).
pub fn positions(py: Python<'_>, positions: Vec<Vec3>) -> PyResult<Bound<'_, PyArray2<f32>>> {
    let atoms = positions.len();
    bytemuck::cast_vec::<Vec3, f32>(positions).into_pyarray(py).reshape([atoms, 3])
}

/// An array of shape (height, width, 4).
pub fn pixels(py: Python<'_>, Picture { width, height, rgba }: Picture) -> PyResult<Bound<'_, PyArray3<u8>>> {
    rgba.into_pyarray(py).reshape([height as usize, width as usize, 4])
}

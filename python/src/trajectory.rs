//! A Python object that gives frames, as `lozenge._sources.frames.Source` describes it.

use std::sync::Arc;

use lozenge::glam::{BVec3, DMat3, DVec3};
use lozenge::{Atoms, Cell, Column, Trajectory, TrajectoryError};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::worker::IS_READING;
use crate::{Error, arrays};

/// The last exception that any source of a viewer has raised, to be given as the cause of the viewer's error.
pub type SourceException = Arc<Mutex<Option<PyErr>>>;

pub struct PythonTrajectory {
    pub source: Py<PyAny>,
    frames: usize,
    has_fixed_topology: bool,
    exception: SourceException,
}

impl PythonTrajectory {
    pub fn new(source: &Bound<PyAny>, exception: SourceException) -> PyResult<Self> {
        Ok(Self {
            source: source.clone().unbind(),
            frames: source.getattr("frames")?.extract()?,
            has_fixed_topology: source.getattr("has_fixed_topology")?.extract()?,
            exception,
        })
    }
}

impl Trajectory for PythonTrajectory {
    fn frames(&self) -> usize {
        self.frames
    }

    fn read(&self, frame: usize) -> Result<Atoms, TrajectoryError> {
        let read = |py: Python| {
            IS_READING.set(true);
            let outcome = self.source.bind(py).call_method1("read", (frame,));
            IS_READING.set(false);
            outcome.and_then(|frame| atoms(&frame)).map_err(|exception| {
                let message = exception.to_string();
                // Dropping the older one may run Python's code, so the lock is released first.
                let older = self.exception.lock().replace(exception);
                drop(older);
                message.into()
            })
        };
        Python::try_attach(read).unwrap_or_else(|| Err("Python is exiting".into()))
    }

    fn has_fixed_topology(&self) -> bool {
        self.has_fixed_topology
    }
}

/// The atoms of a `lozenge._sources.frames.Frame`.
fn atoms(frame: &Bound<PyAny>) -> PyResult<Atoms> {
    let mut columns = Vec::new();
    for (name, column) in frame.getattr("columns")?.cast::<PyDict>()?.iter() {
        let name: String = name.extract()?;
        columns.push(Column { values: arrays::values(&name, &column)?, name });
    }
    let edges: Option<[[f64; 3]; 3]> = frame.getattr("cell")?.extract()?;
    let origin = DVec3::from_array(frame.getattr("origin")?.extract()?);
    let periodic = BVec3::from_array(frame.getattr("periodic")?.extract()?);
    let cell_kind: String = frame.getattr("cell_kind")?.extract()?;
    Ok(Atoms {
        positions: arrays::rows::<f32, _>(&frame.getattr("positions")?)?,
        columns,
        bonds: arrays::rows::<u32, _>(&frame.getattr("bonds")?)?,
        bond_orders: arrays::rows::<u8, _>(&frame.getattr("bond_orders")?)?,
        bonds_complete: frame.getattr("bonds_complete")?.extract()?,
        cell: edges.map(|edges| Cell { origin, vectors: DMat3::from_cols_array_2d(&edges), periodic }),
        cell_kind: serde_json::from_value(cell_kind.into()).map_err(|cause| Error::new_err(cause.to_string()))?,
        time: frame.getattr("time")?.extract()?,
        frame_values: frame.getattr("values")?.extract()?,
    })
}

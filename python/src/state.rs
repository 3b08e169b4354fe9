//! A viewer's state as values that Python can pickle. Sources stay the objects that they are, so no frame is read.

use std::any::Any;
use std::path::{self, PathBuf};
use std::sync::Arc;

use lozenge::scene::DataSource;
use lozenge::{Atoms, Column, Trajectory, ViewerState};
use pyo3::prelude::*;

use crate::trajectory::{PythonTrajectory, SourceException};
use crate::{Error, arrays};

/// What takes the place of one source of a document.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct SuppliedData<'py> {
    /// Its place among all sources.
    index: usize,
    title: String,
    is_column: bool,
    /// A column's array, or the object that gives frames.
    data: Bound<'py, PyAny>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct State<'py> {
    /// As JSON, with the built-in scene in place of all that is supplied.
    json: String,
    supplied: Vec<SuppliedData<'py>>,
}

impl<'py> State<'py> {
    pub fn of(py: Python<'py>, mut state: ViewerState) -> PyResult<Self> {
        let mut all_supplied = Vec::new();
        for (index, source) in state.document.sources_mut().enumerate() {
            let DataSource::Supplied(supplied) = &*source else {
                let paths: Result<Vec<PathBuf>, _> = source.paths().iter().map(path::absolute).collect();
                *source = source.with_paths(paths?);
                continue;
            };
            let trajectory = (&*supplied.trajectory as &dyn Any).downcast_ref::<PythonTrajectory>();
            let data = match trajectory {
                Some(trajectory) => trajectory.source.bind(py).clone(),
                None => {
                    let atoms = supplied.trajectory.read(0).map_err(|cause| Error::new_err(cause.to_string()))?;
                    let column = atoms.columns.into_iter().next().ok_or_else(|| Error::new_err("a column is lost"))?;
                    arrays::column(py, column.values)?
                }
            };
            let title = supplied.title.clone();
            all_supplied.push(SuppliedData { index, title, is_column: trajectory.is_none(), data });
            *source = DataSource::BuiltIn;
        }
        let json = serde_json::to_string(&state).map_err(|cause| Error::new_err(cause.to_string()))?;
        Ok(Self { json, supplied: all_supplied })
    }

    pub fn into_viewer_state(self, exception: &SourceException) -> PyResult<ViewerState> {
        let mut state: ViewerState =
            serde_json::from_str(&self.json).map_err(|cause| Error::new_err(cause.to_string()))?;
        let mut all_supplied = self.supplied.into_iter().peekable();
        for (index, source) in state.document.sources_mut().enumerate() {
            let Some(SuppliedData { title, is_column, data, .. }) = all_supplied.next_if(|next| next.index == index)
            else {
                continue;
            };
            let trajectory: Arc<dyn Trajectory> = if is_column {
                let mut values = arrays::values(&title, &data)?;
                values.share();
                Arc::new(Atoms { columns: vec![Column { name: title.clone(), values }], ..Atoms::default() })
            } else {
                Arc::new(PythonTrajectory::new(&data, exception.clone())?)
            };
            *source = DataSource::supplied(&title, trajectory);
        }
        Ok(state)
    }
}

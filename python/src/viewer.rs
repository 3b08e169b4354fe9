//! The class `Viewer`, each of whose methods is one of [`lozenge::Viewer`].

use std::path::PathBuf;

use lozenge::Answer;
use lozenge::progress::memory::TryCollect;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::prelude::*;

use crate::state::State;
use crate::trajectory::{PythonTrajectory, SourceException};
use crate::worker::Worker;
use crate::{Error, arrays};

#[pyclass(frozen, module = "lozenge._native")]
pub struct Viewer {
    worker: Worker,
    exception: SourceException,
}

impl Viewer {
    /// Runs work on the viewer's thread, and turns its warnings and its error into Python's.
    fn call<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut lozenge::Viewer) -> Result<T, lozenge::Error> + Send + 'static,
    ) -> PyResult<T> {
        let exception = self.exception.clone();
        let (outcome, warnings, cause) = self.worker.run(py, move |viewer| {
            let outcome = work(viewer).map_err(|error| error.to_string());
            (outcome, viewer.take_warnings(), exception.lock().take())
        })?;
        for warning in warnings {
            py.import("lozenge._errors")?.call_method1("warn", (warning,))?;
        }
        outcome.map_err(|message| {
            let error = Error::new_err(message);
            error.set_cause(py, cause);
            error
        })
    }
}

#[pymethods]
impl Viewer {
    #[new]
    fn new() -> PyResult<Self> {
        Ok(Self { worker: Worker::start()?, exception: SourceException::default() })
    }

    fn load(&self, py: Python, files: Vec<PathBuf>, name: Option<String>) -> PyResult<()> {
        self.call(py, move |viewer| viewer.load(files, name.as_deref()))
    }

    fn add(&self, py: Python, source: &Bound<PyAny>, name: Option<String>) -> PyResult<()> {
        let trajectory = PythonTrajectory::new(source, self.exception.clone())?;
        self.call(py, move |viewer| viewer.add(trajectory, name.as_deref()))
    }

    /// Each answer as the JSON of `render --json`, with the console's words as its `text`.
    fn ask(&self, py: Python, commands: String) -> PyResult<Vec<String>> {
        let json = |answer: &Answer| {
            let mut json = answer.json().unwrap_or_default();
            json["text"] = answer.to_string().into();
            json.to_string()
        };
        self.call(py, move |viewer| Ok(viewer.ask(&commands)?.iter().map(json).collect()))
    }

    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.call(py, |viewer| Ok(viewer.names()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.call(py, move |viewer| viewer.save(path))
    }

    fn frames(&self, py: Python) -> PyResult<usize> {
        self.call(py, |viewer| viewer.frames())
    }

    fn frame(&self, py: Python) -> PyResult<usize> {
        self.call(py, |viewer| Ok(viewer.frame()))
    }

    fn set_frame(&self, py: Python, frame: usize) -> PyResult<()> {
        self.call(py, move |viewer| viewer.set_frame(frame))
    }

    fn indices<'py>(&self, py: Python<'py>, selection: String) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let indices = self.call(py, move |viewer| {
            viewer.indices(&selection).map(|indices| indices.into_iter().map(i64::from).try_collect_vec())
        })?;
        Ok(indices.map_err(arrays::memory_error)?.into_pyarray(py))
    }

    fn positions<'py>(&self, py: Python<'py>, selection: String) -> PyResult<Bound<'py, PyArray2<f32>>> {
        arrays::positions(py, self.call(py, move |viewer| viewer.positions(&selection))?)
    }

    fn column<'py>(&self, py: Python<'py>, name: String, selection: String) -> PyResult<Option<Bound<'py, PyAny>>> {
        let values = self.call(py, move |viewer| viewer.column(&name, &selection))?;
        values.map(|values| arrays::column(py, values)).transpose()
    }

    fn set_column(&self, py: Python, name: String, selection: String, values: &Bound<PyAny>) -> PyResult<()> {
        let values = arrays::values(&name, values)?;
        self.call(py, move |viewer| viewer.set_column(&name, &selection, values))
    }

    fn image<'py>(&self, py: Python<'py>, width: u32, height: u32) -> PyResult<Bound<'py, PyArray3<u8>>> {
        arrays::pixels(py, self.call(py, move |viewer| viewer.picture_of_size(width, height))?)
    }

    fn png(&self, py: Python, width: u32, height: u32, is_draft: bool) -> PyResult<Vec<u8>> {
        self.call(py, move |viewer| {
            if is_draft { viewer.draft(width, height) } else { viewer.picture_of_size(width, height) }?.to_png()
        })
    }

    fn orbit(&self, py: Python, start: [f64; 2], end: [f64; 2]) -> PyResult<()> {
        self.call(py, move |viewer| viewer.orbit(start.into(), end.into()))
    }

    fn pan(&self, py: Python, shift: [f64; 2]) -> PyResult<()> {
        self.call(py, move |viewer| viewer.pan(shift.into()))
    }

    fn zoom(&self, py: Python, cursor: [f64; 2], factor: f64) -> PyResult<()> {
        self.call(py, move |viewer| viewer.zoom(cursor.into(), factor))
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<State<'py>> {
        State::of(py, self.worker.inspect(py, lozenge::Viewer::state)?)
    }

    fn set_state(&self, py: Python, state: State) -> PyResult<()> {
        let state = state.into_viewer_state(&self.exception)?;
        self.call(py, move |viewer| viewer.set_state(state))
    }
}

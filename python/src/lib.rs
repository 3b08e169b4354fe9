//! `lozenge._native`: Lozenge's [`Viewer`](lozenge::Viewer) and its program, for the Python package around it.
//!
//! That package checks and converts what users give. `_native.pyi` has the types of all that is here.

mod arrays;
mod state;
mod trajectory;
mod viewer;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

pyo3::import_exception!(lozenge._errors, Error);

/// Runs the `lozenge` program, and says whether it has succeeded.
#[pyfunction]
fn run_program(arguments: Vec<OsString>) -> bool {
    lozenge::cli::run(arguments) == ExitCode::SUCCESS
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("WIDTH", worker::WIDTH)?;
    module.add("HEIGHT", worker::HEIGHT)?;
    module.add_class::<viewer::Viewer>()?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    module.add_function(wrap_pyfunction!(worker::is_forked, module)?)?;
    module.add_function(wrap_pyfunction!(worker::shut_down, module)?)
}

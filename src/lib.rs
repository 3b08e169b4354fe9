//! Lozenge, a molecular viewer whose frames cost what is visible, not what is loaded.
//!
//! [`Viewer`] opens files or [`Atoms`] in memory, runs commands and draws pictures with no display. [`geometry`] has
//! the camera and the frustum tests, in the vectors and matrices of [`glam`], and needs no OpenGL.

// The modules are layers, from the bottom up, and each imports only those before it. The hidden ones are open to the
// program's tests and benchmarks, and may change in any version.

#[doc(hidden)]
pub mod progress;

mod simd;

pub mod geometry;

#[doc(hidden)]
pub mod parameter;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod analysis;

#[doc(hidden)]
pub mod formats;

#[doc(hidden)]
pub mod select;

#[doc(hidden)]
pub mod cull;

#[doc(hidden)]
pub mod shapes;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod scene;

#[doc(hidden)]
pub mod session;

#[doc(hidden)]
pub mod app;

mod viewer;

mod ui;

mod window;

#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use formats::{Atoms, CellKind, Trajectory, TrajectoryError};
#[doc(no_inline)]
pub use glam;
#[doc(inline)]
pub use model::{Cell, Column, Labels, Values};
#[doc(inline)]
pub use parameter::Value;
#[doc(inline)]
pub use scene::{Answer, CameraPose, Description};
#[doc(hidden)]
pub use viewer::ViewerState;
pub use viewer::{CancelToken, Error, Picture, Viewer};

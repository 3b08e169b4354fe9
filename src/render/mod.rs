//! Draw lists to pixels: one renderer for the window, for pictures and for picking.
//!
//! A frame first fills a visibility buffer, with the id of the primitive at each pixel, from impostors or from
//! occlusion culling. It then shades each pixel from that id alone. Culling decides only how the ids are found, and so
//! cannot change a colour.

mod auto_cull;
#[cfg(test)]
mod conformance;
mod context;
mod dynamic_resolution;
mod export;
mod frame;
mod light;
mod lighting;
mod opengl;
mod pixel_presenter;
mod renderer;
mod service;
mod snapshot;
mod swap_chain;
mod thread;
mod upload;
mod view;

pub use crate::cull::Clip;
pub use context::{Headless, WindowContext, require_driver_room};
pub use lighting::{Effects, Lighting};
pub use opengl::driver_lock::DriverLock;
pub use opengl::gl::Gl;
pub use renderer::Renderer;
pub use service::{RenderService, WindowRenderer};
pub use snapshot::{Obstacle, Snapshot};
pub use swap_chain::{PresentedFrame, Presenter, ReleasedFrame, Transfer};
pub use view::{Look, Report, View};

/// Why something could not be drawn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no OpenGL 3.3.
    #[error("Lozenge needs OpenGL 3.3 core, but {}. {}", .0, context::ADVICE)]
    NoContext(String),
    /// The driver refused something.
    #[error("the OpenGL driver failed: {0}")]
    Driver(String),
    /// The scene or the picture is past a limit of the driver's.
    #[error("that needs {wanted} {what}, and the OpenGL driver allows {most}")]
    Limit {
        /// What is counted.
        what: &'static str,
        /// How many are needed.
        wanted: usize,
        /// How many are allowed.
        most: usize,
    },
    /// The driver has no room.
    #[error("the OpenGL driver is out of memory")]
    Memory,
    /// The system gives no more threads.
    #[error("cannot start a thread to draw on, so memory or the number of processes is at its limit: {0}")]
    NoThread(String),
    /// A thread that draws has panicked.
    #[error("an internal error stopped the drawing; standard error has the details")]
    Crashed,
    /// An export was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] crate::progress::Stopped),
}

impl Error {
    fn no_thread(cause: std::io::Error) -> Self {
        Self::NoThread(cause.to_string())
    }
}

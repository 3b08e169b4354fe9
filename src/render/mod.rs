//! Draw lists to pixels: one renderer for the window, for pictures and for picking.
//!
//! A frame first finds the id of each pixel's owner, from impostors or from occlusion culling, and then shades each
//! pixel from that id alone. Culling decides only how the ids are found, and so cannot change a colour.

mod canvas;
mod chooser;
#[cfg(test)]
mod conformance;
mod effects;
mod export;
mod frame;
mod gl;
mod headless;
mod pace;
mod passes;
mod program;
mod relay;
mod renderer;
mod sample;
mod service;
mod slices;
mod snapshot;
mod store;
mod studio;
mod turns;
mod view;

pub use crate::cull::Clip;
pub use gl::Gl;
pub use headless::{Backstage, Driver, Headless, core_profile, functions, require_driver_room};
pub use relay::{Print, Projector, Receipt};
pub use renderer::Renderer;
pub use service::RenderService;
pub use snapshot::Snapshot;
pub use turns::Turns;
pub use view::{Look, Report, View};

/// Why something could not be drawn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no OpenGL 3.3.
    #[error(
        "Lozenge needs OpenGL 3.3 core, but {0}. Mesa provides it with no GPU: on Debian or Ubuntu, install libegl1, \
         libegl-mesa0 and libgl1-mesa-dri, and try LIBGL_ALWAYS_SOFTWARE=1"
    )]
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
    /// An export was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] crate::progress::Stopped),
}

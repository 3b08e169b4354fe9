//! Keeps two threads from using llvmpipe at once.
//!
//! In Mesa 22.3, `llvmpipe_flush_resource` reads the scenes of every context on a display, with no lock against their
//! owners freeing them. Now and then that ends the process.

#![expect(unsafe_code, reason = "GL is a C interface")]

use glow::HasContext;
use parking_lot::{FairMutex, FairMutexGuard};

use super::Gl;

/// It is fair, so that an export cannot keep the window from its picture.
static DRIVER: FairMutex<()> = FairMutex::new(());

/// The right to call GL, for as long as it is held. No thread may ask for a second.
pub type Turn = Option<FairMutexGuard<'static, ()>>;

/// Whether a context must wait for its turn.
#[derive(Debug, Clone, Copy)]
pub struct Turns(pub bool);

impl Turns {
    /// Those of the current context.
    pub fn of(gl: &Gl) -> Self {
        // SAFETY: GL has a string of that name.
        Self(unsafe { gl.get_parameter_string(glow::RENDERER) }.contains("llvmpipe"))
    }

    /// Waits if need be.
    pub fn take(self) -> Turn {
        self.0.then(|| DRIVER.lock())
    }
}

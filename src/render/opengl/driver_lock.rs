//! Keeps two threads from using llvmpipe at once.
//!
//! In Mesa 22.3, `llvmpipe_flush_resource` reads the scenes of every context on a display, with no lock against their
//! owners freeing them. Now and then that ends the process.

use parking_lot::{FairMutex, FairMutexGuard};

use super::gl::{self, Gl};

/// It is fair, so that an export cannot keep the window from its picture.
static DRIVER: FairMutex<()> = FairMutex::new(());

/// The right to call GL, for as long as it is held. No thread may ask for a second.
pub type DriverGuard = Option<FairMutexGuard<'static, ()>>;

/// Whether a context must hold the process's lock while it calls GL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DriverLock {
    /// It must.
    Needed,
    /// Its driver is thread-safe, or no other thread uses its display.
    Unneeded,
}

impl DriverLock {
    /// That of the current context's driver.
    pub fn of(gl: &Gl) -> Self {
        if gl::is_llvmpipe(gl) { Self::Needed } else { Self::Unneeded }
    }

    /// Waits if need be.
    pub fn acquire(self) -> DriverGuard {
        (self == Self::Needed).then(|| DRIVER.lock())
    }
}

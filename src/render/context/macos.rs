//! macOS: an `NSOpenGLContext` with no view.
//!
//! glutin's calls that make a context current, or not, also update its view, and so wait for the main thread's run
//! loop. That does not run without a window, and with one the main thread may be waiting for the caller. A context
//! with no view has nothing to update, so AppKit is called directly, which any thread may do.

use glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::*;
use objc2::rc::autoreleasepool;
use objc2::runtime::AnyObject;
use objc2::{class, msg_send};
use winit::raw_window_handle::{AppKitDisplayHandle, RawWindowHandle};

use crate::render::Error;

/// What to try where there is no OpenGL 3.3.
pub const ADVICE: &str = "macOS provides it on every Mac since 2010, but a virtual machine may lack it, and so may a \
    remote shell while nobody is logged in at the desktop";

/// Whether a context made with no window shares none of the driver's state with a window's.
pub const HAS_INDEPENDENT_DISPLAYS: bool = false;

/// What an off-screen context is made current on. Here that is no view at all.
pub struct Drawable;

impl Drawable {
    pub fn new() -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn window(&self) -> Option<RawWindowHandle> {
        None
    }

    pub fn displays(&self) -> Result<[glutin::error::Result<Display>; 1], Error> {
        // SAFETY: an AppKit display handle is empty.
        Ok([unsafe { Display::new(AppKitDisplayHandle::new().into(), DisplayApiPreference::Cgl) }])
    }

    pub fn make_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        let RawContext::Cgl(raw) = context.raw_context();
        // SAFETY: glutin's raw context is a live `NSOpenGLContext`, and the method takes and returns nothing.
        autoreleasepool::<(), _>(|_| unsafe { msg_send![raw.cast::<AnyObject>(), makeCurrentContext] });
        Ok(())
    }

    pub fn make_not_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        if context.is_current() {
            // SAFETY: the class method takes and returns nothing.
            autoreleasepool::<(), _>(|_| unsafe { msg_send![class!(NSOpenGLContext), clearCurrentContext] });
        }
        Ok(())
    }
}

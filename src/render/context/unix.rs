//! Linux and the BSDs: EGL on a device, which needs no X server, or else the window's EGL or GLX display.

use glutin::api::egl;
use glutin::context::PossiblyCurrentContext;
use glutin::display::Display;
use glutin::prelude::*;
use winit::raw_window_handle::RawWindowHandle;

use crate::render::Error;

/// What to try where there is no OpenGL 3.3.
pub const ADVICE: &str = "Install or update the graphics driver. Mesa provides OpenGL with no GPU: on Debian or \
    Ubuntu, install libgl1, libegl1, libegl-mesa0 and libgl1-mesa-dri, and try LIBGL_ALWAYS_SOFTWARE=1";

/// Whether a context made with no window shares none of the driver's state with a window's.
pub const HAS_INDEPENDENT_DISPLAYS: bool = true;

/// What an off-screen context is made current on. Here that is no surface at all.
pub struct Drawable;

impl Drawable {
    pub fn new() -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn window(&self) -> Option<RawWindowHandle> {
        None
    }

    /// The display of each device, software last.
    pub fn displays(&self) -> Result<impl Iterator<Item = glutin::error::Result<Display>> + use<>, Error> {
        let devices = egl::device::Device::query_devices();
        let mut devices =
            Vec::from_iter(devices.map_err(|error| Error::NoContext(format!("EGL is missing ({error})")))?);
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
        // SAFETY: no native display is passed.
        Ok(devices
            .into_iter()
            .map(|device| unsafe { egl::display::Display::with_device(&device, None) }.map(Display::Egl)))
    }

    pub fn make_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        match context {
            PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
            PossiblyCurrentContext::Glx(context) => context.make_current_surfaceless(),
        }
    }

    pub fn make_not_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        context.make_not_current_in_place()
    }
}

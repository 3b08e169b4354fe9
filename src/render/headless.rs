//! An OpenGL context that draws into no window.

#![expect(unsafe_code, reason = "making a context calls into the driver")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;

use super::{Error, Gl, Turns};
use crate::progress;

/// Fails unless there is room for a software driver and its compiler, which crash where there is none.
pub fn require_driver_room() -> Result<(), Error> {
    static IS_LOADED: AtomicBool = AtomicBool::new(false);
    if !IS_LOADED.load(Relaxed) {
        progress::require_addresses(320 << 20)?;
        IS_LOADED.store(true, Relaxed);
    }
    Ok(progress::require(48 << 20)?)
}

/// Asks for OpenGL 3.3 core.
pub fn core_profile() -> ContextAttributesBuilder {
    let version = ContextApi::OpenGl(Some(Version::new(3, 3)));
    ContextAttributesBuilder::new().with_context_api(version).with_profile(GlProfile::Core)
}

/// The functions of a context that is current on this thread.
pub fn functions(context: &PossiblyCurrentContext) -> Gl {
    assert!(context.is_current());
    let display = context.display();
    // SAFETY: the context is current, and the functions come from its display.
    Arc::new(unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) })
}

/// Where contexts come from: the display of a window's configuration, or else any device.
///
/// NVIDIA's driver gives no EGL context to a process that uses GLX, and Windows has no EGL.
#[derive(Clone, Default)]
pub struct Driver(pub Option<Config>);

impl Driver {
    /// A new context, current on this thread.
    pub fn context(&self) -> Result<Headless, Error> {
        let Some(config) = &self.0 else { return Headless::new() };
        require_driver_room()?;
        Backstage(context_like(config).map_err(|error| Error::Driver(error.to_string()))?).enter()
    }
}

/// A context that is not current yet, for another thread to draw in.
pub struct Backstage(pub NotCurrentContext);

impl Backstage {
    /// One that needs no display. It tries each device in turn, software last.
    pub fn find() -> Result<Self, Error> {
        let mut failure = "no device was found".to_owned();
        for display in platform::displays().map_err(|error| Error::NoContext(format!("EGL is missing ({error})")))? {
            match display.and_then(|display| context_on(&display)) {
                Ok(context) => return Ok(Self(context)),
                Err(error) => failure = format!("no device offers it ({error})"),
            }
        }
        Err(Error::NoContext(failure))
    }

    /// Makes it current on this thread, with no surface.
    pub fn enter(self) -> Result<Headless, Error> {
        let context = self.0.treat_as_possibly_current();
        enter(&context)?;
        if !context.is_current() {
            return Err(Error::Driver("a context did not become current".into()));
        }
        Ok(Headless { gl: functions(&context), context })
    }
}

/// A context that is current on the thread that made it, until another is. Drop its renderer first.
pub struct Headless {
    pub(super) context: PossiblyCurrentContext,
    gl: Gl,
}

impl Headless {
    /// A context that needs no display.
    pub fn new() -> Result<Self, Error> {
        require_driver_room()?;
        Backstage::find()?.enter()
    }

    /// Makes it current again.
    pub fn enter(&self) -> Result<(), Error> {
        enter(&self.context)
    }

    /// The context's functions.
    pub fn gl(&self) -> Gl {
        self.gl.clone()
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // A context that is still current is never freed. If this fails there is nothing more to try.
        // On macOS the call waits for the main thread, which may be waiting for this one.
        if !cfg!(target_os = "macos") {
            let _turn = Turns(true).take();
            let _ = self.context.make_not_current_in_place();
        }
    }
}

fn context_on(display: &Display) -> glutin::error::Result<NotCurrentContext> {
    let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).with_depth_size(0);
    // SAFETY: no window handle is passed.
    let config = unsafe { display.find_configs(template.with_stencil_size(0).build()) }?.next();
    context_like(&config.ok_or(glutin::error::ErrorKind::BadConfig)?)
}

fn context_like(config: &Config) -> glutin::error::Result<NotCurrentContext> {
    // SAFETY: no window handle is passed.
    unsafe { config.display().create_context(config, &core_profile().build(None)) }
}

fn enter(context: &PossiblyCurrentContext) -> Result<(), Error> {
    // It flushes the context that was current, whose driver is not known.
    let _turn = Turns(true).take();
    let entered = match context {
        #[cfg(not(target_os = "macos"))]
        PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
        #[cfg(all(unix, not(target_os = "macos")))]
        PossiblyCurrentContext::Glx(context) => context.make_current_surfaceless(),
        #[cfg(windows)]
        PossiblyCurrentContext::Wgl(context) => context.make_current_surfaceless(),
        #[cfg(target_os = "macos")]
        PossiblyCurrentContext::Cgl(context) => context.make_current_surfaceless(),
    };
    entered.map_err(|error| Error::NoContext(format!("the driver cannot draw without a surface ({error})")))
}

#[cfg(not(target_os = "macos"))]
mod platform {
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display as Egl;
    use glutin::display::Display;
    use glutin::error::Result;

    pub fn displays() -> Result<impl Iterator<Item = Result<Display>>> {
        let mut devices: Vec<Device> = Device::query_devices()?.collect();
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
        // SAFETY: no native display is passed.
        Ok(devices.into_iter().map(|device| unsafe { Egl::with_device(&device, None) }.map(Display::Egl)))
    }
}

#[cfg(target_os = "macos")]
mod platform {
    use glutin::display::{Display, DisplayApiPreference};
    use glutin::error::Result;
    use winit::raw_window_handle::AppKitDisplayHandle;

    pub fn displays() -> Result<impl Iterator<Item = Result<Display>>> {
        // SAFETY: an AppKit display handle is empty.
        Ok(std::iter::once(unsafe { Display::new(AppKitDisplayHandle::new().into(), DisplayApiPreference::Cgl) }))
    }
}

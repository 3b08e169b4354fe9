//! Makes every OpenGL context: a window's, and those that draw off screen.
//!
//! What differs between systems is in one file for each, which defines the `Drawable` and the two constants that this
//! file uses.

#![expect(unsafe_code, reason = "making a context calls into the driver")]

#[cfg_attr(all(unix, not(target_os = "macos")), path = "unix.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glow::HasContext;
use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder, GetGlConfig};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use winit::raw_window_handle::RawWindowHandle;

use self::platform::Drawable;
pub(super) use self::platform::{ADVICE, HAS_INDEPENDENT_DISPLAYS};
use super::{DriverLock, Error, Gl};
use crate::progress::memory;

/// The address space that a software driver and its compiler map when they are loaded.
const DRIVER_ADDRESSES: usize = 320 << 20;
/// The memory that such a driver takes for a context and its shaders.
const CONTEXT_BYTES: usize = 48 << 20;

/// Fails unless there is room for a software driver and its compiler, which crash where there is none.
pub fn require_driver_room() -> Result<(), Error> {
    static IS_LOADED: AtomicBool = AtomicBool::new(false);
    if !IS_LOADED.load(Relaxed) {
        memory::require_addresses(DRIVER_ADDRESSES)?;
        IS_LOADED.store(true, Relaxed);
    }
    Ok(memory::claim(CONTEXT_BYTES).map(drop)?)
}

/// A window's context and default framebuffer. It is current on the thread that made it.
pub struct WindowContext {
    gl: Gl,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
}

impl WindowContext {
    /// Makes one for a window that was created with `config` and has `size` pixels.
    ///
    /// # Safety
    ///
    /// The window must outlive it.
    pub unsafe fn new(
        config: &Config,
        window: RawWindowHandle,
        [width, height]: [NonZeroU32; 2],
    ) -> Result<Self, Error> {
        let display = config.display();
        // SAFETY: the caller keeps the window.
        let context = unsafe { display.create_context(config, &core_profile().build(Some(window))) }?;
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(window, width, height);
        // SAFETY: likewise.
        let surface = unsafe { display.create_window_surface(config, &attributes) }?;
        let context = context.make_current(&surface)?;

        // On Wayland a swap that waits would block while the window is hidden; winit paces redraws there instead.
        let is_wayland = matches!(window, RawWindowHandle::Wayland(_));
        let interval = if is_wayland { SwapInterval::DontWait } else { SwapInterval::Wait(NonZeroU32::MIN) };
        // Software drivers have no interval to set, and do well without.
        surface.set_swap_interval(&context, interval).ok();
        Ok(Self { gl: load_functions(&context)?, context, surface })
    }

    /// The context's functions.
    pub fn gl(&self) -> &Gl {
        &self.gl
    }

    /// Gives the default framebuffer the window's new size.
    pub fn resize(&self, [width, height]: [NonZeroU32; 2]) {
        self.surface.resize(&self.context, width, height);
    }

    /// Shows what has been drawn.
    pub fn swap_buffers(&self) -> glutin::error::Result<()> {
        self.surface.swap_buffers(&self.context)
    }

    pub(super) fn config(&self) -> Config {
        self.context.config()
    }
}

/// An off-screen context that is not current yet, and so can be sent to the thread that will use it.
pub(super) struct PendingContext {
    context: NotCurrentContext,
    drawable: Drawable,
}

impl PendingContext {
    /// One that needs no window. Each of the system's displays is tried in turn.
    pub fn standalone() -> Result<Self, Error> {
        require_driver_room()?;
        let drawable = Drawable::new()?;
        let mut failure = Error::NoContext("no graphics device was found".into());
        for display in drawable.displays()? {
            let config = display.and_then(|display| first_config(&display, &drawable));
            match config.and_then(|config| create_context(&config, core_profile(), &drawable)) {
                Ok(context) => return Ok(Self { context, drawable }),
                Err(error) => failure = error.into(),
            }
        }
        Err(failure)
    }

    /// One on the display of a window's configuration.
    pub fn with_config(config: &Config) -> Result<Self, Error> {
        Self::new(config, core_profile())
    }

    /// One that shares a window's textures.
    pub fn shared_with(window: &WindowContext) -> Result<Self, Error> {
        Self::new(&window.config(), core_profile().with_sharing(&window.context))
    }

    fn new(config: &Config, attributes: ContextAttributesBuilder) -> Result<Self, Error> {
        require_driver_room()?;
        let drawable = Drawable::new()?;
        Ok(Self { context: create_context(config, attributes, &drawable)?, drawable })
    }

    /// Makes it current on this thread.
    pub fn make_current(self) -> Result<Headless, Error> {
        let context = self.context.treat_as_possibly_current();
        // This flushes the context that was current before, whose driver is not known.
        let _guard = DriverLock::Needed.acquire();
        self.drawable.make_current(&context)?;
        Ok(Headless { gl: load_functions(&context)?, context, drawable: self.drawable })
    }
}

/// An off-screen context that is current on the thread that made it, until another is. Drop its renderer first.
pub struct Headless {
    gl: Gl,
    pub(super) context: PossiblyCurrentContext,
    drawable: Drawable,
}

impl Headless {
    /// A context that needs no window.
    pub fn new() -> Result<Self, Error> {
        PendingContext::standalone()?.make_current()
    }

    /// The context's functions.
    pub fn gl(&self) -> Gl {
        self.gl.clone()
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // A context that is still current is never freed. If this fails there is nothing more to try.
        let _guard = DriverLock::Needed.acquire();
        self.drawable.make_not_current(&self.context).ok();
    }
}

impl From<glutin::error::Error> for Error {
    fn from(error: glutin::error::Error) -> Self {
        Self::NoContext(format!("the driver gives no such context ({error})"))
    }
}

fn core_profile() -> ContextAttributesBuilder {
    let version = ContextApi::OpenGl(Some(Version::new(3, 3)));
    ContextAttributesBuilder::new().with_context_api(version).with_profile(GlProfile::Core)
}

fn first_config(display: &Display, drawable: &Drawable) -> glutin::error::Result<Config> {
    let template = ConfigTemplateBuilder::new().with_depth_size(0).with_stencil_size(0);
    let template = match drawable.window() {
        Some(window) => template.compatible_with_native_window(window),
        None => template.with_surface_type(ConfigSurfaceTypes::empty()),
    };
    // SAFETY: the only window handle is the drawable's, which is alive.
    let config = unsafe { display.find_configs(template.build()) }?.next();
    Ok(config.ok_or(glutin::error::ErrorKind::BadConfig)?)
}

fn create_context(
    config: &Config,
    attributes: ContextAttributesBuilder,
    drawable: &Drawable,
) -> glutin::error::Result<NotCurrentContext> {
    // SAFETY: the only window handle is the drawable's, which is dropped after the context.
    unsafe { config.display().create_context(config, &attributes.build(drawable.window())) }
}

/// The functions of a context that is current on this thread. WGL and CGL may give an older version than was asked for.
fn load_functions(context: &PossiblyCurrentContext) -> Result<Gl, Error> {
    if !context.is_current() {
        return Err(Error::Driver("a context did not become current".into()));
    }
    let display = context.display();
    // SAFETY: the context is current, and the functions come from its display.
    let gl = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
    let version = gl.version();
    if version.is_embedded || (version.major, version.minor) < (3, 3) {
        return Err(Error::NoContext(format!("the driver offers only {}.{}", version.major, version.minor)));
    }
    Ok(Arc::new(gl))
}

//! A window with a current OpenGL 3.3 core context.

#![expect(unsafe_code, reason = "making a GL context takes raw handles")]

use std::error::Error;
use std::num::NonZeroU32;
use std::panic::{self, AssertUnwindSafe};

use glutin::config::{ConfigTemplateBuilder, GetGlConfig};
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};
use winit::window::{Theme, Window};

use crate::render::{self, Backstage, Driver, Gl};
use crate::ui::LEAST_SIZE;

/// The fields are in the order in which they must be dropped.
pub(super) struct Surface {
    pub gl: Gl,
    context: PossiblyCurrentContext,
    surface: glutin::surface::Surface<WindowSurface>,
    pub window: Window,
    /// What the title bar says, and whether it is dark.
    title_bar: (String, bool),
}

impl Surface {
    /// Also gives a second context that shares the window's textures.
    pub fn new(event_loop: &ActiveEventLoop, [width, height]: [u32; 2]) -> Result<(Self, Backstage), Box<dyn Error>> {
        let attributes = Window::default_attributes()
            .with_title("Lozenge")
            .with_inner_size(LogicalSize::new(width, height))
            .with_min_inner_size(LogicalSize::new(width.min(LEAST_SIZE[0]), height.min(LEAST_SIZE[1])));
        // Desktops match a window to its entry in their menus by this name, on X11 too.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "lozenge", "lozenge");
        let wayland = matches!(event_loop.display_handle()?.as_raw(), RawDisplayHandle::Wayland(_));
        // Without alpha, Mesa leaves zeros in its place, which a compositor may copy into screenshots.
        let alpha = if wayland { 8 } else { 0 };
        // The window only receives finished pictures, so depth, stencil and multisampling would be pure cost.
        let template = ConfigTemplateBuilder::new().with_alpha_size(alpha).with_depth_size(0).with_stencil_size(0);
        // On X11 this prefers GLX, whose swap costs a software driver half of what EGL's does.
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        // glutin-winit's picker has no way to fail but to unwind.
        let built = panic::catch_unwind(AssertUnwindSafe(|| {
            builder.build(event_loop, template, |configs| {
                let plainest =
                    configs.min_by_key(|config| (config.num_samples(), !has_plain_bytes(config), config.depth_size()));
                plainest.unwrap_or_else(|| panic::resume_unwind(Box::new(())))
            })
        }));
        let (window, config) = built.map_err(|_| "the driver offers no framebuffer for a window")??;
        let window = window.ok_or("no window was made")?;
        let (display, handle) = (config.display(), window.window_handle()?.as_raw());

        let context = |attributes: ContextAttributesBuilder| {
            // SAFETY: the handle is that of `window`, which outlives both contexts.
            unsafe { display.create_context(&config, &attributes.build(Some(handle))) }
        };
        let own = context(render::core_profile())?;
        let backstage = Backstage(context(render::core_profile().with_sharing(&own))?);
        // SAFETY: likewise, the window outlives the surface.
        let surface =
            unsafe { display.create_window_surface(&config, &window.build_surface_attributes(Default::default())?) }?;
        let context = own.make_current(&surface)?;

        // On Wayland a swap that waits would block while the window is hidden; winit paces redraws there instead.
        let interval = if wayland { SwapInterval::DontWait } else { SwapInterval::Wait(NonZeroU32::MIN) };
        // Software drivers have no interval to set, and do well without.
        surface.set_swap_interval(&context, interval).ok();

        Ok((
            Self { gl: render::functions(&context), context, surface, window, title_bar: Default::default() },
            backstage,
        ))
    }

    pub fn driver(&self) -> Driver {
        Driver(Some(self.context.config()))
    }

    /// Makes the default framebuffer as large as the window.
    pub fn fit(&self) {
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn set_title_bar(&mut self, title: String, is_dark: bool) {
        if (&title, is_dark) != (&self.title_bar.0, self.title_bar.1) {
            self.window.set_title(&title);
            self.window.set_theme(Some(if is_dark { Theme::Dark } else { Theme::Light }));
            self.title_bar = (title, is_dark);
        }
    }

    /// X11 must be asked over the wire, so a window that has the keyboard is taken to be in sight.
    pub fn is_minimised(&self) -> bool {
        !self.window.has_focus() && self.window.is_minimized() == Some(true)
    }

    pub fn swap(&self) -> glutin::error::Result<()> {
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.context)
    }
}

/// Whether a configuration has eight bits to a colour, as the pictures do.
fn has_plain_bytes(config: &impl GlConfig) -> bool {
    config.color_buffer_type() == Some(glutin::config::ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 })
}

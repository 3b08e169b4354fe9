//! A window with a current OpenGL 3.3 core context.

#![expect(unsafe_code, reason = "making a GL context takes raw handles")]

use std::num::NonZeroU32;
use std::panic::{self, AssertUnwindSafe};

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder, GlConfig};
use glutin_winit::DisplayBuilder;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};
use winit::window::{Theme, Window};

use crate::render::{self, WindowContext};
use crate::ui::LEAST_SIZE;

/// The fields are in the order in which they must be dropped.
pub(super) struct GlWindow {
    pub context: WindowContext,
    pub window: Window,
    title: String,
    has_dark_title_bar: bool,
}

impl GlWindow {
    /// Opens a window of this size in points.
    pub fn new(event_loop: &ActiveEventLoop, size: [u32; 2]) -> Result<Self, render::Error> {
        render::require_driver_room()?;
        let no_window = |error| render::Error::NoContext(format!("no window can be made for it ({error})"));
        let (window, config) = create_window(event_loop, size).map_err(no_window)?;
        let handle = window.window_handle().map_err(|error| no_window(error.into()))?.as_raw();
        let size = size_in_pixels(&window).unwrap_or([NonZeroU32::MIN; 2]);
        // SAFETY: the window is dropped after the context.
        let context = unsafe { WindowContext::new(&config, handle, size) }?;
        Ok(Self { context, window, title: String::new(), has_dark_title_bar: false })
    }

    /// Makes the default framebuffer as large as the window.
    pub fn fit(&self) {
        if let Some(size) = size_in_pixels(&self.window) {
            self.context.resize(size);
        }
    }

    pub fn set_title_bar(&mut self, title: String, is_dark: bool) {
        if title != self.title || is_dark != self.has_dark_title_bar {
            self.window.set_title(&title);
            self.window.set_theme(Some(if is_dark { Theme::Dark } else { Theme::Light }));
            self.title = title;
            self.has_dark_title_bar = is_dark;
        }
    }

    /// X11 must be asked over the wire, so a window that has the keyboard is taken to be in sight.
    pub fn is_minimised(&self) -> bool {
        !self.window.has_focus() && self.window.is_minimized() == Some(true)
    }

    pub fn swap(&self) -> glutin::error::Result<()> {
        self.window.pre_present_notify();
        self.context.swap_buffers()
    }
}

fn size_in_pixels(window: &Window) -> Option<[NonZeroU32; 2]> {
    let size = window.inner_size();
    Some([NonZeroU32::new(size.width)?, NonZeroU32::new(size.height)?])
}

/// A window, and the framebuffer configuration that it was made for.
fn create_window(
    event_loop: &ActiveEventLoop,
    [width, height]: [u32; 2],
) -> Result<(Window, Config), Box<dyn std::error::Error>> {
    let attributes = Window::default_attributes()
        .with_title("Lozenge")
        .with_inner_size(LogicalSize::new(width, height))
        .with_min_inner_size(LogicalSize::new(width.min(LEAST_SIZE[0]), height.min(LEAST_SIZE[1])));
    // Desktops match a window to its entry in their menus by this name, on X11 too.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "lozenge", "lozenge");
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
            let cheapest = configs.min_by_key(|config| (config.num_samples(), !is_rgb8(config), config.depth_size()));
            cheapest.unwrap_or_else(|| panic::resume_unwind(Box::new(())))
        })
    }));
    let (window, config) = built.map_err(|_| "the driver offers no framebuffer")??;
    Ok((window.ok_or("none was made")?, config))
}

/// Whether a configuration has eight bits to a colour, as the pictures do.
fn is_rgb8(config: &impl GlConfig) -> bool {
    config.color_buffer_type() == Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 })
}

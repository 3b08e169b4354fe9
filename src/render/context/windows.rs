//! Windows: WGL on a hidden window. It can neither load its extensions nor make a context current without one.

use std::num::{NonZeroIsize, NonZeroU32};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::{io, ptr};

use glutin::config::GetGlConfig;
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, GetMessageW, MSG, PostMessageW, RegisterClassW, WM_APP,
    WNDCLASSW, WS_CLIPCHILDREN, WS_CLIPSIBLINGS, WS_POPUP,
};
use winit::raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};

use crate::render::Error;

/// What to try where there is no OpenGL 3.3.
pub const ADVICE: &str = "Install the graphics driver from Intel, AMD or NVIDIA. With no GPU, as in a virtual \
    machine, put the DLLs of Mesa's software driver (opengl32.dll and libgallium_wgl.dll) beside lozenge.exe";

/// Whether a context made with no window shares none of the driver's state with a window's.
pub const HAS_INDEPENDENT_DISPLAYS: bool = false;

/// Tells the hidden window's thread to end.
const STOP: u32 = WM_APP;

/// What an off-screen context is made current on: a window of one pixel that is never shown.
///
/// It has a thread of its own. A program that broadcasts a message waits for every top-level window to answer, and the
/// thread that draws never looks at messages.
pub struct Drawable {
    window: Win32WindowHandle,
    thread: Option<JoinHandle<()>>,
}

impl Drawable {
    pub fn new() -> Result<Self, Error> {
        let (sender, created) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || own_window(&sender)).map_err(Error::no_thread)?;
        let window = created.recv().map_err(|_| Error::Crashed)?;
        let window = window.map_err(|error| Error::Driver(format!("no hidden window can be made ({error})")))?;
        Ok(Self { window, thread: Some(thread) })
    }

    pub fn window(&self) -> Option<RawWindowHandle> {
        Some(self.window.into())
    }

    pub fn displays(&self) -> Result<[glutin::error::Result<Display>; 1], Error> {
        // SAFETY: the window is alive, and its handle names its module.
        Ok([unsafe { Display::new(WindowsDisplayHandle::new().into(), DisplayApiPreference::Wgl(self.window())) }])
    }

    pub fn make_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(
            self.window.into(),
            NonZeroU32::MIN,
            NonZeroU32::MIN,
        );
        // SAFETY: the window is alive. The surface is only its device context, which `CS_OWNDC` keeps after the drop.
        let surface = unsafe { context.display().create_window_surface(&context.config(), &attributes) }?;
        context.make_current(&surface)
    }

    pub fn make_not_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        context.make_not_current_in_place()
    }
}

impl Drop for Drawable {
    fn drop(&mut self) {
        // SAFETY: any thread may post to a window, and the message holds no pointer.
        let is_posted = unsafe { PostMessageW(self.window.hwnd.get() as HWND, STOP, 0, 0) } != 0;
        if let Some(thread) = self.thread.take().filter(|_| is_posted) {
            thread.join().ok();
        }
    }
}

/// Creates the window, and answers the messages that are sent to it until [`STOP`] is posted.
fn own_window(created: &Sender<io::Result<Win32WindowHandle>>) {
    let name = windows_sys::w!("Lozenge off-screen");
    // SAFETY: the name is a static string, the structures outlive the calls, and this thread owns the window.
    unsafe {
        let module = GetModuleHandleW(ptr::null());
        // From the second window on this fails, as the class exists. Any other failure shows in the next call.
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: module,
            lpszClassName: name,
            ..WNDCLASSW::default()
        });
        let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
        let window =
            CreateWindowExW(0, name, name, style, 0, 0, 1, 1, ptr::null_mut(), ptr::null_mut(), module, ptr::null());
        let Some(hwnd) = NonZeroIsize::new(window as isize) else {
            created.send(Err(io::Error::last_os_error())).ok();
            return;
        };
        let mut handle = Win32WindowHandle::new(hwnd);
        handle.hinstance = NonZeroIsize::new(module as isize);
        created.send(Ok(handle)).ok();

        // Posted messages are not dispatched, so that nothing else can close the window under its context.
        let mut message = MSG::default();
        while GetMessageW(&mut message, ptr::null_mut(), 0, 0) > 0 && message.message != STOP {}
        DestroyWindow(window);
    }
}

//! The winit loop. It sleeps unless there is input, background work or a new picture.

#[cfg(windows)]
mod console;
mod frame_log;
mod gl_window;
mod schedule;
mod shell;
#[cfg(target_os = "macos")]
mod terminate;

use std::fs::File;
use std::io;

use shell::Shell;
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::app::App;
use crate::render;

/// Why the window could not open, or had to close.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no display to open it on.
    #[error(
        "cannot open a window: {0}\n\
         The window needs a desktop: on Linux, X11 or Wayland, with DISPLAY or WAYLAND_DISPLAY set.\n\
         Try a VNC session or `ssh -X`, or draw with no display: lozenge render FILE -o picture.png"
    )]
    Display(EventLoopError),
    /// The display went away.
    #[error("the connection to the display was lost: {0}")]
    Lost(EventLoopError),
    /// The display lacks the OpenGL that is needed.
    #[error(transparent)]
    OpenGl(#[from] render::Error),
    /// The renderer could not start, or has gone.
    #[error(transparent)]
    Render(#[from] crate::session::Error),
    /// A frame could not be shown.
    #[error("the window has lost its OpenGL surface: {0}")]
    Swap(glutin::error::Error),
    /// The log of frames could not be written.
    #[error("cannot write the log of frames: {0}")]
    Log(io::Error),
}

/// How the window opens.
#[derive(Debug, Default)]
pub struct Options {
    /// Its size in points, in place of the one that it last had.
    pub size: Option<[u32; 2]>,
    /// Gets a line of JSON for each frame that is painted.
    pub log: Option<File>,
    /// Is called once the window is open.
    pub on_open: Option<fn()>,
}

/// Shows `app` in a window until the user closes it.
pub fn run(app: &mut App, options: Options) -> Result<(), Error> {
    #[cfg(windows)]
    console::close_if_own();
    app.renderer.await_window();
    let outcome = run_event_loop(app, options);
    #[cfg(windows)]
    outcome.as_ref().err().into_iter().for_each(console::show_if_unseen);
    outcome
}

fn run_event_loop(app: &mut App, options: Options) -> Result<(), Error> {
    let event_loop = EventLoop::with_user_event().build().map_err(Error::Display)?;
    #[cfg(target_os = "macos")]
    terminate::intercept(&event_loop);
    let mut handler = EventHandler {
        app,
        options,
        proxy: event_loop.create_proxy(),
        is_wheel_duplicate: false,
        shell: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut handler).map_err(Error::Lost)?;
    handler.outcome
}

/// What reaches the event loop from outside winit.
enum UserEvent {
    /// The renderer has something to collect.
    Wake,
    /// The user has chosen Quit from the system's menus.
    #[cfg_attr(not(target_os = "macos"), expect(dead_code, reason = "other systems close the window instead"))]
    QuitRequested,
}

struct EventHandler<'a> {
    app: &'a mut App,
    options: Options,
    /// Wakes the loop from another thread.
    proxy: EventLoopProxy<UserEvent>,
    /// Whether the next wheel event only repeats the last.
    is_wheel_duplicate: bool,
    shell: Option<Shell>,
    outcome: Result<(), Error>,
}

impl EventHandler<'_> {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        self.exiting(event_loop);
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler<UserEvent> for EventHandler<'_> {
    fn new_events(&mut self, _: &ActiveEventLoop, _: StartCause) {
        self.shell.iter_mut().for_each(Shell::wake);
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.is_none() {
            let on_open = self.options.on_open;
            match Shell::new(event_loop, self.proxy.clone(), self.app, std::mem::take(&mut self.options)) {
                Ok(shell) => {
                    self.shell = Some(shell);
                    on_open.inspect(|on_open| on_open());
                }
                Err(error) => self.end(event_loop, Err(error)),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: UserEvent) {
        if let (UserEvent::QuitRequested, Some(shell)) = (event, &mut self.shell) {
            shell.input(&WindowEvent::CloseRequested, self.app);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shell) = &mut self.shell else { return };
        match event {
            WindowEvent::Destroyed => self.end(event_loop, Ok(())),
            WindowEvent::RedrawRequested => {
                if let Err(error) = shell.paint() {
                    self.end(event_loop, Err(error));
                }
            }
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.is_wheel_duplicate) => {}
            event => shell.input(&event, self.app),
        }
    }

    /// On X11, VNC gives the wheel as buttons 4 to 7, and winit takes both their press and their release for a turn.
    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::Button { button: 4..=7, state } = event {
            self.is_wheel_duplicate = cfg!(target_os = "linux") && !state.is_pressed();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(shell) = &mut self.shell else { return };
        match shell.step(self.app) {
            Ok(_) if shell.wants_to_close() => {
                self.app.release_work();
                self.end(event_loop, Ok(()));
            }
            Ok(wake) => event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)),
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Every context must go while the connection to the display is still there.
        self.app.release_renderer();
        self.shell = None;
    }
}

//! The one owner of OpenGL's threads and off-screen contexts, which the window, exports and the library all ask.
//!
//! Exports have one thread and the window's picture another, so that neither waits for the other. Picking needs
//! neither: it reads the [`Snapshot`](super::Snapshot) that comes with each of the window's frames.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use glutin::config::Config;
use parking_lot::{Condvar, Mutex};

use super::context::{HAS_INDEPENDENT_DISPLAYS, PendingContext};
use super::thread::GlThread;
use super::{DriverLock, Error, Headless, Renderer, Report, Transfer, View, WindowContext};
use crate::progress::{Progress, Stopped};
use crate::shapes::Figure;

/// How often a caller that waits looks for a cancel, and passes on how far its picture has come.
const POLL: Duration = Duration::from_millis(20);

/// How long the last export's figure and framebuffers are kept for the next, such as a movie's next picture.
const KEEP_FOR: Duration = Duration::from_millis(500);

/// Draws pictures for any thread. It starts when it is first asked, and its clones share one renderer.
#[derive(Clone, Default)]
pub struct RenderService(Arc<SharedState>);

#[derive(Default)]
struct SharedState {
    state: Mutex<ServiceState>,
    /// Notified when a window has been attached.
    attached: Condvar,
}

#[derive(Default)]
struct ServiceState {
    /// Whether exports wait, as a window is about to say where their context comes from.
    awaits_window: bool,
    /// The configuration of a window whose display exports must use.
    window_config: Option<Config>,
    export_thread: Option<GlThread<ExportJob>>,
}

/// Work for the export thread, which gives it the renderer or the reason why there is none.
type ExportJob = Box<dyn FnOnce(Result<&mut Renderer, Error>) + Send>;

impl RenderService {
    /// Begins to make the context and compile shaders, and returns at once. A failure shows when a picture is asked for.
    pub fn prepare(&self) {
        let mut state = self.0.state.lock();
        if !state.awaits_window {
            state.submit(Box::new(|renderer| drop(renderer.and_then(Renderer::precompile)))).ok();
        }
    }

    /// Fails unless there is OpenGL 3.3 to draw with.
    pub fn check(&self) -> Result<(), Error> {
        self.run(&Progress::default(), |_, _| Ok(()))
    }

    /// Draws a view of a figure as RGBA, top row first, with `supersampling` samples along each side of a pixel.
    /// Callers on several threads are served in turn.
    pub fn export(
        &self,
        figure: &Arc<Figure>,
        view: &View,
        supersampling: u32,
        progress: &Progress,
    ) -> Result<(Vec<u8>, Report), Error> {
        let figure = figure.clone();
        let view = *view;
        self.run(progress, move |renderer, progress| {
            renderer.show(&figure)?;
            renderer.export(&view, supersampling, progress)
        })
    }

    /// Draws a view as the window does while it moves: coarser, if the last ones were slow.
    pub fn draft(&self, figure: &Arc<Figure>, view: &View, progress: &Progress) -> Result<Vec<u8>, Error> {
        let figure = figure.clone();
        let view = *view;
        self.run(progress, move |renderer, _| {
            renderer.show(&figure)?;
            renderer.draw(&view)?;
            renderer.pixels()
        })
    }

    /// Makes exports wait until [`RenderService::attach`] has been called. To be called before any export is asked for.
    ///
    /// NVIDIA's driver gives no EGL context to a process that uses GLX, so they cannot start without the window.
    pub fn await_window(&self) {
        self.0.state.lock().awaits_window = true;
    }

    /// Starts the thread that draws a window's picture. It runs `draw`, which must return once no more requests can
    /// come. Until the result is dropped, exports use a display that suits the window.
    pub fn attach<T: Send + 'static>(
        &self,
        window: &WindowContext,
        draw: impl FnOnce(Result<Renderer, Error>, Transfer, Receiver<T>) + Send + 'static,
    ) -> Result<WindowRenderer<T>, Error> {
        // Contexts on one of llvmpipe's displays share a lock, so there a display apart from the window's is sought.
        let driver_lock = DriverLock::of(window.gl());
        let standalone =
            (driver_lock == DriverLock::Needed && HAS_INDEPENDENT_DISPLAYS).then(PendingContext::standalone);
        let (pending, transfer) = match standalone {
            Some(Ok(pending)) => (pending, Transfer::Pixels),
            _ => (PendingContext::shared_with(window)?, Transfer::SharedTexture),
        };
        let thread = GlThread::spawn("viewport", move |requests| match pending.make_current() {
            Ok(context) => draw(Renderer::new(context.gl()), transfer, requests),
            Err(error) => draw(Err(error), transfer, requests),
        })?;
        let shares_display = transfer == Transfer::SharedTexture;
        self.restart(shares_display.then(|| window.config()));
        let window_lock = if shares_display { driver_lock } else { DriverLock::Unneeded };
        Ok(WindowRenderer { thread, service: self.clone(), window_lock })
    }

    /// Waits for the export thread to end. The next one will take its context from `window_config`, if there is one.
    fn restart(&self, window_config: Option<Config>) {
        let old =
            std::mem::replace(&mut *self.0.state.lock(), ServiceState { window_config, ..ServiceState::default() });
        self.0.attached.notify_all();
        drop(old);
    }

    /// Runs work on the export thread and waits for it. After a cancel it returns at once, and the work stops soon.
    fn run<T: Send + 'static>(
        &self,
        progress: &Progress,
        work: impl FnOnce(&mut Renderer, &Progress) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let mut state = self.0.state.lock();
        loop {
            progress.check()?;
            if !state.awaits_window {
                break;
            }
            self.0.attached.wait_for(&mut state, POLL);
        }
        // The caller's `progress` is only borrowed, so the other thread gets one of its own.
        let job_progress = Arc::new(Progress::default());
        let (reply, outcome) = mpsc::channel();
        let shared = job_progress.clone();
        state.submit(Box::new(move |renderer| {
            let outcome =
                shared.check().map_err(Error::from).and(renderer).and_then(|renderer| work(renderer, &shared));
            reply.send(outcome).ok();
        }))?;
        drop(state);

        loop {
            match outcome.recv_timeout(POLL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Crashed),
                Err(RecvTimeoutError::Timeout) => {
                    mirror(&job_progress, progress).inspect_err(|_| job_progress.cancel())?
                }
            }
        }
    }
}

/// Copies a job's stage and fraction to its caller, and fails if the caller has been cancelled.
fn mirror(job: &Progress, caller: &Progress) -> Result<(), Stopped> {
    let (stage, fraction) = job.state();
    if stage.is_empty() {
        return caller.check();
    }
    if caller.state().0 != stage {
        caller.begin(stage)?;
    }
    caller.report(fraction)
}

impl ServiceState {
    /// Hands a job to the export thread, which is started if there is none or the last has panicked.
    fn submit(&mut self, job: ExportJob) -> Result<(), Error> {
        let thread = match self.export_thread.take().filter(|thread| !thread.has_ended()) {
            Some(thread) => thread,
            None => {
                let window_config = self.window_config.clone();
                GlThread::spawn("export", move |jobs| serve_exports(window_config.as_ref(), &jobs))?
            }
        };
        self.export_thread.insert(thread).send(job);
        Ok(())
    }
}

/// The export thread. After a failure to start, each job tries again, as memory may have been short only for a while.
fn serve_exports(window_config: Option<&Config>, jobs: &Receiver<ExportJob>) {
    let start = || -> Result<(Headless, Renderer), Error> {
        let context =
            window_config.map_or_else(PendingContext::standalone, PendingContext::with_config)?.make_current()?;
        let renderer = Renderer::new(context.gl())?;
        Ok((context, renderer))
    };
    for first in jobs {
        let (_context, mut renderer) = match start() {
            Ok(started) => started,
            Err(error) => {
                first(Err(error));
                continue;
            }
        };
        first(Ok(&mut renderer));
        loop {
            let job = jobs.recv_timeout(KEEP_FOR).or_else(|_| {
                renderer.release_memory();
                jobs.recv()
            });
            let Ok(job) = job else { return };
            job(Ok(&mut renderer));
        }
    }
}

/// The thread that draws a window's picture. Dropping it ends that thread and the exports', which must happen while
/// the connection to the display is still there.
pub struct WindowRenderer<T> {
    thread: GlThread<T>,
    service: RenderService,
    /// What the window's thread must hold while it calls GL.
    pub window_lock: DriverLock,
}

impl<T: Send + 'static> WindowRenderer<T> {
    /// Passes a request to the thread.
    pub fn send(&self, request: T) {
        self.thread.send(request);
    }
}

impl<T> Drop for WindowRenderer<T> {
    fn drop(&mut self) {
        self.service.restart(None);
    }
}

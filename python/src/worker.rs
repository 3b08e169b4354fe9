//! The thread on which a viewer does its work, so that the caller can wait without the GIL and heed signals.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use lozenge::{CancelToken, Viewer};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// The size of a picture unless another is asked for, in pixels.
pub const WIDTH: u32 = 800;
pub const HEIGHT: u32 = 600;
/// How often a caller that waits lets Python handle its signals.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a thread looks for a message before it sleeps. Waking it would take longer than a quick call does.
const SPIN_TIME: Duration = Duration::from_micros(100);
/// That of a program's main thread, on which the `lozenge` program runs the same commands.
const STACK_BYTES: usize = 8 << 20;

/// The process in which Lozenge has started threads. One that is forked from it has none of them.
static HOME_PROCESS: OnceLock<u32> = OnceLock::new();
/// It is taken as Python exits.
static REGISTRY: Mutex<Option<Registry>> = Mutex::new(Some(Registry { prototype: None, threads: Vec::new() }));
/// The tokens of the calls that are waiting or under way.
static CALLS: Mutex<Vec<Weak<CancelToken>>> = Mutex::new(Vec::new());

thread_local! {
    /// Whether a viewer is waiting for this thread to give it a frame.
    pub static IS_READING: Cell<bool> = const { Cell::new(false) };
}

/// What must be stopped before the process exits.
struct Registry {
    /// The viewer whose OpenGL context all others share.
    prototype: Option<Viewer>,
    threads: Vec<(Weak<Queue>, JoinHandle<()>)>,
}

type Job = Box<dyn FnOnce(&Mutex<Viewer>) + Send>;

/// The way to a thread, which ends once this is closed or dropped.
struct Queue {
    jobs: Mutex<Option<Sender<Job>>>,
}

/// A viewer, and the thread that runs its calls in turn.
pub struct Worker {
    queue: Arc<Queue>,
    /// Only the thread locks it, unless a fork has left it behind.
    viewer: Weak<Mutex<Viewer>>,
}

/// Whether this process was forked from one that had used Lozenge, so that no viewer can work in it.
#[pyfunction]
pub fn is_forked() -> bool {
    HOME_PROCESS.get().is_some_and(|&home| home != std::process::id())
}

/// Cancels all work and waits for all threads, since an OpenGL driver must not be at work while the process exits.
#[pyfunction]
pub fn shut_down(py: Python) -> PyResult<()> {
    const EXIT_INTERVAL: Duration = Duration::from_millis(1);
    if is_forked() {
        return Ok(());
    }
    let Some(Registry { prototype, threads }) = REGISTRY.lock().take() else { return Ok(()) };
    threads.iter().filter_map(|(queue, _)| queue.upgrade()).for_each(|queue| drop(queue.jobs.lock().take()));
    CALLS.lock().iter().filter_map(Weak::upgrade).for_each(|token| token.cancel());
    // A source may never give its frame, so Ctrl+C ends this wait too.
    while !threads.iter().all(|(_, thread)| thread.is_finished()) {
        py.detach(|| thread::sleep(EXIT_INTERVAL));
        py.check_signals()?;
    }
    py.detach(|| drop(prototype));
    Ok(())
}

impl Worker {
    /// Starts a viewer with nothing open.
    pub fn start() -> PyResult<Self> {
        HOME_PROCESS.get_or_init(std::process::id);
        check_usable()?;
        let mut registry = REGISTRY.lock();
        let registry = registry.as_mut().ok_or_else(closed)?;
        let mut viewer = registry.prototype.get_or_insert_default().sibling();
        viewer.resize(WIDTH, HEIGHT).map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
        let viewer = Arc::new(Mutex::new(viewer));
        let (sender, jobs) = mpsc::channel::<Job>();
        let worker =
            Self { queue: Arc::new(Queue { jobs: Mutex::new(Some(sender)) }), viewer: Arc::downgrade(&viewer) };
        let thread = thread::Builder::new().name("lozenge".into()).stack_size(STACK_BYTES).spawn(move || {
            while let Some(job) = spin_for(&jobs).or_else(|| jobs.recv().ok()) {
                job(&viewer);
            }
        })?;
        registry.threads.retain(|(_, thread)| !thread.is_finished());
        registry.threads.push((Arc::downgrade(&worker.queue), thread));
        Ok(worker)
    }

    /// Runs work after any that is waiting. If a signal's handler raises an exception, the work is cancelled.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Viewer) -> T + Send + 'static,
    ) -> PyResult<T> {
        check_usable()?;
        let token = Arc::new(CancelToken::default());
        let mut calls = CALLS.lock();
        calls.retain(|call| call.strong_count() > 0);
        calls.push(Arc::downgrade(&token));
        drop(calls);

        let (reply, mut outcomes) = mpsc::channel();
        let job_token = CancelToken::clone(&token);
        let job: Job = Box::new(move |viewer| {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let mut viewer = viewer.lock();
                viewer.set_cancel_token(job_token);
                work(&mut viewer)
            }));
            reply.send(outcome).ok();
        });
        self.queue.jobs.lock().as_ref().and_then(|jobs| jobs.send(job).ok()).ok_or_else(closed)?;
        loop {
            // A receiver can be lent to the closure only by a unique reference.
            let outcomes = &mut outcomes;
            match py.detach(move || spin_for(outcomes).map_or_else(|| outcomes.recv_timeout(SIGNAL_INTERVAL), Ok)) {
                Ok(outcome) => return outcome.map_err(|panic| internal_error(&*panic)),
                Err(RecvTimeoutError::Disconnected) => return Err(closed()),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| token.cancel())?,
            }
        }
    }

    /// Looks at the viewer with no help from any thread, and so also after a fork.
    pub fn inspect<T: Send + 'static>(
        &self,
        py: Python,
        look: impl FnOnce(&Viewer) -> T + Send + 'static,
    ) -> PyResult<T> {
        if !is_forked() {
            return self.run(py, |viewer| look(viewer));
        }
        let outcome = self.viewer.upgrade().and_then(|viewer| Some(look(&*viewer.try_lock()?)));
        outcome.ok_or_else(|| PyRuntimeError::new_err("this view was at work when the process was forked"))
    }
}

impl Drop for Worker {
    /// The channel's lock may have been held by a thread that a fork has left behind.
    fn drop(&mut self) {
        if is_forked() {
            std::mem::forget(self.queue.clone());
        }
    }
}

fn check_usable() -> PyResult<()> {
    if is_forked() {
        Err(PyRuntimeError::new_err("Lozenge's threads are not in this process, as it was forked"))
    } else if IS_READING.get() {
        Err(PyRuntimeError::new_err("a source cannot use a view while it gives a frame"))
    } else {
        Ok(())
    }
}

fn closed() -> PyErr {
    PyRuntimeError::new_err("Lozenge has been shut down, as Python is exiting")
}

/// The next message, if it comes at once.
fn spin_for<T>(messages: &Receiver<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < SPIN_TIME {
        if let Ok(message) = messages.try_recv() {
            return Some(message);
        }
        thread::yield_now();
    }
    None
}

fn internal_error(panic: &(dyn Any + Send)) -> PyErr {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    PyRuntimeError::new_err(format!("an internal error stopped the work: {}", message.unwrap_or_default()))
}

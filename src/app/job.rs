//! Work on threads of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Activity;
use crate::progress::Progress;
use crate::session::Error;
use crate::session::Session;

/// A running job. Dropping it cancels the work without waiting for it.
pub(crate) struct Job<T> {
    pub progress: Arc<Progress>,
    pub started: Instant,
    /// None once it has been joined, or if it could not start.
    thread: Option<JoinHandle<bool>>,
    result: Receiver<Result<T, Error>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl FnOnce(&Progress) -> Result<T, Error> + Send + 'static) -> Self {
        let progress = Arc::new(Progress::default());
        let (sender, result) = mpsc::channel();
        let shared = progress.clone();
        let refusal = sender.clone();
        let thread = thread::Builder::new().spawn(move || sender.send(work(&shared)).is_ok());
        let thread = thread.map_err(|cause| refusal.send(Err(Error::Thread(cause)))).ok();
        Self { progress, started: Instant::now(), thread, result }
    }

    /// Starts work on a copy of a session.
    pub fn on(session: &Session, work: impl FnOnce(Session, &Progress) -> Result<T, Error> + Send + 'static) -> Self {
        let session = session.clone();
        Self::spawn(move |progress| work(session, progress))
    }

    pub fn activity(&self, title: String) -> Activity {
        let (stage, fraction) = self.progress.state();
        Activity { title, stage, fraction, elapsed: self.started.elapsed() }
    }

    /// Waits up to `patience` for the job in `slot`. If it has ended, empties the slot and gives the outcome.
    pub fn collect(slot: &mut Option<Self>, patience: Duration) -> Option<Result<T, Error>> {
        slot.as_mut()?.outcome(patience).inspect(|_| *slot = None)
    }

    /// Waits up to `patience` for the outcome, which is given once.
    pub fn outcome(&mut self, patience: Duration) -> Option<Result<T, Error>> {
        let outcome = match self.result.recv_timeout(patience) {
            Ok(outcome) => outcome,
            Err(RecvTimeoutError::Disconnected) => Err(Error::Crashed),
            Err(RecvTimeoutError::Timeout) => return None,
        };
        // A GL driver cleans up as a thread ends, and corrupts its heap if the program exits meanwhile.
        drop(self.thread.take().map(JoinHandle::join));
        Some(outcome)
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// How soon to look in on it: a short job is noticed at once, and a long one costs few wakings.
    pub fn next_poll(&self) -> Duration {
        (self.started.elapsed() / 16).clamp(Duration::from_millis(2), super::POLL)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// A thread that takes orders. Dropping it waits until it has carried out those that it was given.
pub(crate) struct Worker<T>(Option<(Sender<T>, JoinHandle<()>)>);

impl<T: Send + 'static> Worker<T> {
    /// `work` must end once no more orders can come.
    pub fn spawn(work: impl FnOnce(Receiver<T>) + Send + 'static) -> Result<Self, Error> {
        let (sender, orders) = mpsc::channel();
        Ok(Self(Some((sender, thread::Builder::new().spawn(|| work(orders)).map_err(Error::Thread)?))))
    }

    /// A thread that has ended takes no notice.
    pub fn send(&self, order: T) {
        drop(self.0.as_ref().map(|(sender, _)| sender.send(order)));
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            drop(thread.join());
        }
    }
}

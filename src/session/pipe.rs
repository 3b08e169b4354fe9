//! Stages of one job that run side by side.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::Error;

/// Starts a thread that may borrow.
pub(super) fn spawn_in<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>, Error> {
    thread::Builder::new().spawn_scoped(scope, work).map_err(Error::Thread)
}

/// Hands results to another thread, one at a time.
pub(super) struct Pipe<T>(SyncSender<Result<T, Error>>);

/// A pipe, and so many results as they come out of it.
pub(super) fn pipe<T>(count: usize) -> (Pipe<T>, impl ExactSizeIterator<Item = Result<T, Error>>) {
    let (sender, receiver) = mpsc::sync_channel(0);
    (Pipe(sender), (0..count).map(move |_| receiver.recv().unwrap_or(Err(Error::Crashed))))
}

impl<T> Pipe<T> {
    /// Stops after a failure, or once the other thread takes no more.
    pub fn send_all(self, results: impl Iterator<Item = Result<T, Error>>) {
        for result in results {
            let has_failed = result.is_err();
            if self.0.send(result).is_err() || has_failed {
                return;
            }
        }
    }
}

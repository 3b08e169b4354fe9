//! Small files, written without keeping the window waiting.

use std::sync::mpsc::{self, Receiver};

use super::job::Worker;
use crate::session::Error;

type Writing = Box<dyn FnOnce() -> Result<(), Error> + Send>;

/// Writes small files in turn, so that the window never waits for a disk. Dropping it waits for the last.
pub struct BackgroundWriter {
    worker: Worker<Writing>,
    failures: Receiver<Error>,
}

impl BackgroundWriter {
    /// Starts its thread.
    pub fn new() -> Result<Self, Error> {
        let (sender, failures) = mpsc::channel();
        let work = move |orders: Receiver<Writing>| {
            orders.into_iter().filter_map(|write| write().err()).for_each(|error| drop(sender.send(error)));
        };
        Ok(Self { worker: Worker::spawn(work)?, failures })
    }

    /// Does some writing after all that was asked for before.
    pub fn write(&self, write: impl FnOnce() -> Result<(), Error> + Send + 'static) {
        self.worker.send(Box::new(write));
    }

    /// A failure that has not been told yet.
    pub fn failure(&self) -> Option<Error> {
        self.failures.try_recv().ok()
    }
}

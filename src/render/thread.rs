//! A thread that uses OpenGL.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::Error;

/// A thread that takes requests. Dropping it waits until it has ended: a driver cleans up as a thread ends, and
/// corrupts its heap if the process exits meanwhile.
pub(super) struct GlThread<T> {
    // In this order: the thread ends once the sender is gone.
    requests: Sender<T>,
    thread: JoinOnDrop,
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // A panic has been printed, and whoever waited for an answer has been told.
        drop(self.0.take().map(JoinHandle::join));
    }
}

impl<T: Send + 'static> GlThread<T> {
    /// `serve` must return once no more requests can come.
    pub fn spawn(name: &str, serve: impl FnOnce(Receiver<T>) + Send + 'static) -> Result<Self, Error> {
        let (requests, receiver) = mpsc::channel();
        let thread = thread::Builder::new().name(name.into()).spawn(|| serve(receiver)).map_err(Error::no_thread)?;
        Ok(Self { requests, thread: JoinOnDrop(Some(thread)) })
    }

    /// If the thread has ended, the request is dropped.
    pub fn send(&self, request: T) {
        self.requests.send(request).ok();
    }

    pub fn has_ended(&self) -> bool {
        self.thread.0.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

//! A value that may take too long to work out between two frames.

use std::time::Duration;

use egui::Context;

use crate::app::{Job, POLL};

/// How long the interface waits before it goes on without the value.
const INITIAL_WAIT: Duration = Duration::from_millis(10);

pub(super) struct BackgroundValue<T> {
    job: Option<Job<T>>,
    value: Option<T>,
}

impl<T: Send + 'static> BackgroundValue<T> {
    pub fn new(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let mut job = Some(Job::spawn(|_| Ok(work())));
        Self { value: Job::collect(&mut job, INITIAL_WAIT).and_then(Result::ok), job }
    }

    /// The value if it is ready. Until then, the interface keeps being run.
    pub fn get(&mut self, context: &Context) -> Option<&T> {
        match Job::collect(&mut self.job, Duration::ZERO) {
            Some(outcome) => self.value = outcome.ok(),
            None if self.job.is_some() => context.request_repaint_after(2 * POLL),
            None => {}
        }
        self.value.as_ref()
    }
}

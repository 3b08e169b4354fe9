//! How far a long job has come, and why it must stop, shared between the job and whoever waits for it; and the
//! memory budget that all jobs share.

pub mod memory;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use memory::require_addresses;

/// Why a job was given up before its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    /// It was asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Its next step would take so many bytes, which are not to be had.
    #[error("there is not enough memory: the next step needs about {} MB more", .0 >> 20)]
    Memory(usize),
}

/// A job's stage and how much of it is done.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<&'static str>,
    fraction: AtomicU32,
    stopped: Arc<OnceLock<Stopped>>,
    /// That of the job that it is a part of.
    parent_stopped: Option<Arc<OnceLock<Stopped>>>,
}

impl Progress {
    /// For a part of this job whose stages are not shown. It stops with this one, and can be cancelled alone.
    pub fn of_part(&self) -> Self {
        Self { parent_stopped: Some(self.stopped.clone()), ..Self::default() }
    }

    /// Begins a stage, such as "Reading".
    pub fn begin(&self, stage: &'static str) -> Result<(), Stopped> {
        *self.stage.lock() = stage;
        self.report(0.0)
    }

    /// Records how much of the stage is done, from 0 to 1.
    pub fn report(&self, fraction: f32) -> Result<(), Stopped> {
        self.fraction.store(fraction.to_bits(), Relaxed);
        self.check()
    }

    /// Fails once the job has been stopped.
    pub fn check(&self) -> Result<(), Stopped> {
        self.stopped.get().or_else(|| self.parent_stopped.as_ref()?.get()).copied().map_or(Ok(()), Err)
    }

    /// Asks the job to stop.
    pub fn cancel(&self) {
        self.stopped.get_or_init(|| Stopped::Cancelled);
    }

    /// The current stage, and how much of it is done.
    pub fn state(&self) -> (&'static str, f32) {
        (*self.stage.lock(), f32::from_bits(self.fraction.load(Relaxed)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_stops_with_its_job_and_not_the_job_with_a_part() {
        let job = Progress::default();
        let [first, second] = [job.of_part(), job.of_part()];
        first.cancel();
        assert_eq!([job.check(), second.check()], [Ok(()); 2]);
        job.cancel();
        assert_eq!(second.check(), Err(Stopped::Cancelled));
    }
}

//! Commands in their turn: where each came from, and what becomes of the rest when one fails.

use std::collections::VecDeque;
use std::time::Duration;

use super::tasks::Outcome;
use super::{Command, Job};
use crate::scene::Document;

/// Where a command came from.
#[derive(Clone, Default)]
pub(super) struct Origin {
    /// Commands that are given up together when one of them fails.
    pub batch: u64,
    /// The drag that it is part of.
    pub gesture: Option<u64>,
    /// Whether it is from the command line.
    pub startup: bool,
    /// The script and line, to go before an error.
    pub place: Option<String>,
    /// How many scripts or typed lines it is within.
    pub depth: usize,
}

/// A task that is under way.
pub(super) struct Running {
    pub job: Job<Outcome>,
    /// What it works on.
    pub title: String,
    pub origin: Origin,
    /// The document and the picture's shape that it began with.
    pub before: Document,
    pub aspect: f64,
    pub opens: bool,
    /// The rest of an export's batch, which waits for it while other commands go ahead.
    pub rest: VecDeque<(Command, Origin)>,
}

#[derive(Default)]
pub(super) struct Queue {
    pub waiting: VecDeque<(Command, Origin)>,
    pub task: Option<Running>,
    pub export: Option<Running>,
    /// Exports that have been cancelled, and may not have noticed yet.
    abandoned: Vec<Job<Outcome>>,
    /// The last number that a batch or a gesture was given.
    pub counter: u64,
    pub gesture: Option<u64>,
    /// The gesture of the last step of undo.
    pub recorded: Option<u64>,
    pub typed: Vec<String>,
    /// Whether something has changed that no poll has told.
    pub changed: bool,
    pub script_failed: bool,
    pub quit: bool,
}

impl Queue {
    pub fn running(&self) -> impl Iterator<Item = &Running> {
        self.task.iter().chain(&self.export)
    }

    pub fn is_empty(&self) -> bool {
        self.running().next().is_none() && self.waiting.is_empty()
    }

    /// Whether the document will stay as it is for long enough to be worth showing.
    pub fn is_settled(&self) -> bool {
        self.task.as_ref().is_none_or(|task| task.origin.gesture.is_some())
    }

    pub fn clear(&mut self) {
        self.abandoned.retain(|job| !job.has_ended());
        self.abandoned.extend(self.export.take().map(|export| export.job).inspect(|job| job.progress.cancel()));
        (self.task, self.recorded, self.changed) = (None, None, true);
        self.waiting.clear();
    }

    /// Gives up the loads that are under way or waiting, and what was to follow them.
    pub fn drop_loads(&mut self) {
        let waiting = self.waiting.iter().filter(|(command, _)| matches!(command, Command::Open(_)));
        let mut batches: Vec<_> = waiting.map(|(_, origin)| origin.batch).collect();
        batches.extend(self.task.take_if(|task| task.opens).map(|task| task.origin.batch));
        self.waiting.retain(|(_, origin)| !batches.contains(&origin.batch));
    }

    pub fn next(&mut self) -> Option<(Command, Origin)> {
        let must_wait = |command: &Command| {
            self.export.is_some() && matches!(command, Command::Export(_) | Command::Save(_) | Command::Quit)
        };
        let is_free = self.task.is_none() && self.waiting.front().is_some_and(|(command, _)| !must_wait(command));
        self.waiting.pop_front_if(|_| is_free)
    }

    pub fn hold(&mut self, held: bool) {
        self.counter += 1;
        self.gesture = held.then(|| self.gesture.unwrap_or(self.counter));
    }

    /// Gives an export time to leave its GL context, which must not be in use as the display or the program ends.
    pub fn stop(&mut self) {
        self.clear();
        self.abandoned.drain(..).for_each(|mut job| drop(job.outcome(Duration::from_secs(2))));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.stop();
    }
}

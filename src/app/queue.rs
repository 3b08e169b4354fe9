//! Commands in their turn: those that wait, the one that runs, and an export beside it.

use std::collections::VecDeque;
use std::time::Duration;

use super::Job;
use crate::session::{Command, Origin, Outcome, Pending, Session};

/// What a command has left in its copy of the session, and what it has to tell.
pub(super) struct Finished {
    pub session: Session,
    pub outcome: Outcome,
}

/// A command that is under way.
pub(super) struct Running {
    pub job: Job<Finished>,
    /// What it works on.
    pub title: String,
    pub origin: Origin,
    /// The session that it began with, unless it is an export, which changes none.
    pub before: Option<Session>,
    /// What it opens, if anything.
    pub opening: Option<Opening>,
    /// The rest of an export's batch, which waits for it while other commands go ahead.
    pub rest: VecDeque<Pending>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Files,
    LostWork,
}

#[derive(Default)]
pub(super) struct Queue {
    pub waiting: VecDeque<Pending>,
    pub task: Option<Running>,
    pub export: Option<Running>,
    /// Exports that have been cancelled, and may not have noticed yet.
    abandoned: Vec<Job<Finished>>,
    /// The last number that a batch or a gesture was given.
    pub counter: u64,
    pub gesture: Option<u64>,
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
        self.task = None;
        self.changed = true;
        self.waiting.clear();
    }

    /// Gives up the loads that are under way or waiting, and what was to follow them.
    pub fn drop_loads(&mut self) {
        let waiting = self.waiting.iter().filter(|pending| matches!(pending.command, Command::Open(_)));
        let mut batches: Vec<_> = waiting.map(|pending| pending.origin.batch).collect();
        batches.extend(self.task.take_if(|task| task.opening.is_some()).map(|task| task.origin.batch));
        self.waiting.retain(|pending| !batches.contains(&pending.origin.batch));
    }

    pub fn next(&mut self) -> Option<Pending> {
        let must_wait = |command: &Command| {
            self.export.is_some() && matches!(command, Command::Export(_) | Command::Save(_) | Command::Quit)
        };
        let is_free = self.task.is_none() && self.waiting.front().is_some_and(|pending| !must_wait(&pending.command));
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

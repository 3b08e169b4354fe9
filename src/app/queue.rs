//! Commands in their turn: those that wait, the one that runs, and an export beside it.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Confirmation, Job};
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
    pub command: Command,
    /// The rest of an export's batch, which waits for it while other commands go ahead.
    pub rest: VecDeque<Pending>,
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
    pub question: Option<Confirmation>,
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

    /// Gives up all commands but an export that is under way, and gives them back.
    pub fn clear(&mut self) -> Vec<Command> {
        self.changed = true;
        let task = self.task.take().map(|task| task.command);
        task.into_iter().chain(self.waiting.drain(..).map(|pending| pending.command)).collect()
    }

    /// Gives up the export and the rest of its batch, and gives that rest back. Saves of the session that come straight
    /// after the export go on, as they would have written the same.
    pub fn abandon_export(&mut self) -> Vec<Command> {
        let Some(Running { job, mut rest, .. }) = self.export.take() else { return Vec::new() };
        job.progress.cancel();
        self.abandoned.retain(|job| !job.has_ended());
        self.abandoned.push(job);
        self.changed = true;
        let saves = rest.iter().take_while(|pending| pending.command.saved_session().is_some()).count();
        rest.drain(..saves).rev().for_each(|save| self.waiting.push_front(save));
        rest.into_iter().map(|pending| pending.command).collect()
    }

    /// Whether a session is being saved, or is about to be.
    pub fn is_saving(&self) -> bool {
        let waiting = self.waiting.iter().map(|pending| &pending.command);
        self.task.iter().map(|task| &task.command).chain(waiting).any(|command| command.saved_session().is_some())
    }

    /// Gives up the loads that are under way or waiting, and what was to follow them.
    pub fn drop_loads(&mut self) {
        let waiting = self.waiting.iter().filter(|pending| matches!(pending.command, Command::Open(_)));
        let mut batches: Vec<_> = waiting.map(|pending| pending.origin.batch).collect();
        batches
            .extend(self.task.take_if(|task| matches!(task.command, Command::Open(_))).map(|task| task.origin.batch));
        self.waiting.retain(|pending| !batches.contains(&pending.origin.batch));
    }

    pub fn next(&mut self) -> Option<Pending> {
        let must_wait = |command: &Command| self.export.is_some() && (command.is_export() || *command == Command::Quit);
        let is_free = self.task.is_none() && self.waiting.front().is_some_and(|pending| !must_wait(&pending.command));
        self.waiting.pop_front_if(|_| is_free)
    }

    pub fn hold(&mut self, held: bool) {
        self.counter += 1;
        self.gesture = held.then(|| self.gesture.unwrap_or(self.counter));
    }

    /// Gives an export time to leave its GL context, which must not be in use as the display or the program ends.
    pub fn stop(&mut self) {
        self.abandon_export();
        self.clear();
        self.abandoned.drain(..).for_each(|mut job| drop(job.outcome(Duration::from_secs(2))));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.stop();
    }
}

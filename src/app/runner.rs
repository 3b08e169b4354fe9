//! Carries out the commands of the queue, and takes in what their tasks leave.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use super::queue::{Origin, Queue, Running};
use super::tasks::{Outcome, Task};
use super::{App, Command, Error, Job, MessageKind, Open, Playback, language};
use crate::scene::Edit;

/// How deep scripts may run each other.
const MAX_DEPTH: usize = 16;
/// The most commands that may wait, and the longest script or session in bytes.
const MAX_COMMANDS: usize = 1 << 20;
const MAX_TEXT: u64 = 64 << 20;
/// How many typed lines are remembered.
const MAX_TYPED: usize = 1000;
/// The gesture of changes of frame, of which a run is one step of undo.
const BROWSING: u64 = u64::MAX;

impl App {
    /// Obeys the hand and queues the rest. Says whether there was any such rest.
    pub(super) fn accept(&mut self, commands: impl IntoIterator<Item = Command>, startup: bool) -> bool {
        let mut queued = false;
        self.queue.counter += 1;
        let batch = self.queue.counter;
        for command in commands {
            match command {
                Command::ViewInput(hand) => self.execute(hand),
                command => {
                    if matches!(command, Command::Open(Open { replace: true, .. })) {
                        self.queue.drop_loads();
                    }
                    let origin = Origin { batch, gesture: self.queue.gesture, startup, ..Origin::default() };
                    self.queue.waiting.push_back((command, origin));
                    queued = true;
                }
            }
        }
        queued
    }

    /// Carries out commands until one has taken longer than `patience` allows, and says whether any has ended.
    pub(super) fn advance_queue(&mut self, patience: Duration) -> bool {
        let (started, mut changed) = (Instant::now(), false);
        loop {
            let Queue { task, export, .. } = &mut self.queue;
            let mut left = patience.saturating_sub(started.elapsed());
            let ended = [task, export].into_iter().find_map(|lane| {
                let outcome = lane.as_mut()?.job.outcome(std::mem::take(&mut left))?;
                Some((lane.take()?, outcome))
            });
            changed |= ended.is_some();
            match ended {
                Some((running, Ok(outcome))) => self.take_in(outcome, running),
                Some((running, Err(error))) => self.fail(&error, &running.origin),
                None => {}
            }
            let Some((command, origin)) = self.queue.next() else { return changed };
            if let Err(error) = self.begin(command, origin.clone()) {
                self.fail(&error, &origin);
            }
            // So `App::new` never gets past the opening of files, and no export begins before the window has a driver.
            if patience.is_zero() && self.queue.task.is_some() {
                return true;
            }
            changed = true;
        }
    }

    /// Carries out a command that needs no data, or starts the task of one that does.
    fn begin(&mut self, command: Command, origin: Origin) -> Result<(), Error> {
        match command {
            Command::ViewInput(hand) => self.execute(hand),
            Command::Culling(culling) => self.set_culling(culling),
            Command::Undo => self.travel(false),
            Command::Redo => self.travel(true),
            Command::Quit => (self.queue.quit, self.queue.waiting) = (true, VecDeque::new()),
            Command::Line(text) if origin.startup => self.expand(&text, Some("-c"), &origin)?,
            Command::Line(text) => {
                self.say(MessageKind::Echo, &text);
                self.queue.typed.retain(|old| *old != text);
                self.queue.typed.extend((!text.trim().is_empty()).then(|| text.clone()));
                self.queue.typed.drain(..self.queue.typed.len().saturating_sub(MAX_TYPED));
                self.expand(&text, None, &origin)?;
            }
            Command::Script(path) => self.expand(&read_text(&path)?, Some(&path.to_string_lossy()), &origin)?,
            Command::Help(topic) => {
                self.say(MessageKind::Output, language::help(topic.as_deref()).map_err(Error::Refused)?)
            }
            Command::Ask(question) => self.start(Task::Ask(question), origin),
            Command::Player(Playback::Step(strides)) => {
                let player = self.player();
                self.start(Task::Step(strides.saturating_mul(player.stride as isize), player.frames), origin);
            }
            Command::Player(playback) => self.work_player(playback)?,
            Command::Open(open) => {
                self.build.take_if(|_| open.replace);
                self.start(Task::Open(open), origin);
            }
            Command::Recover => match self.lost_session() {
                Some(session) => self.start(Task::Recover(session), origin),
                None => self.say(MessageKind::Output, "there is no work to recover"),
            },
            Command::DiscardLost => self.discard_lost(),
            Command::Edit(edit) => self.start(Task::Edit(edit), origin),
            Command::Save(path) => Task::saving(path, self).map(|task| self.start(task, origin))?,
            Command::Export(export) => self.start(Task::Export(export, Box::new(self.export_view())), origin),
        }
        Ok(())
    }

    fn start(&mut self, task: Task, mut origin: Origin) {
        if matches!(task, Task::Step(..) | Task::Edit(Edit::Frame(_))) {
            origin.gesture = Some(BROWSING).filter(|_| origin.depth == 0);
        }
        if matches!(task, Task::Edit(Edit::Clip(_))) && origin.gesture.is_some() {
            self.controls.notice_motion();
        }
        let (title, aspect) = (task.title().unwrap_or_else(|| self.title()), self.aspect());
        let (opens, exports) = (matches!(task, Task::Open(_)), matches!(task, Task::Export(..) | Task::SavePlots(..)));
        let renderer = self.renderer.clone();
        let job = Job::on(&self.document, &self.memo, move |moment| task.run(moment, aspect, &renderer));
        let mut running =
            Running { job, title, origin, before: self.document.clone(), aspect, opens, rest: VecDeque::new() };
        if exports {
            let is_rest = |(_, origin): &(Command, Origin)| origin.batch == running.origin.batch;
            (running.rest, self.queue.waiting) = self.queue.waiting.drain(..).partition(is_rest);
            self.queue.export = Some(running);
        } else {
            self.queue.task = Some(running);
        }
    }

    /// Puts the commands of a text at the head of the queue. None of them runs unless all can be parsed.
    fn expand(&mut self, text: &str, script: Option<&str>, origin: &Origin) -> Result<(), Error> {
        if origin.depth >= MAX_DEPTH || self.queue.waiting.len() > MAX_COMMANDS {
            return Err(Error::Refused("scripts run each other without end".into()));
        }
        let place = |line: usize| script.map(|script| format!("{script}: line {line}"));
        match language::parse(text) {
            Ok(commands) => commands.into_iter().rev().for_each(|(line, command)| {
                self.queue
                    .waiting
                    .push_front((command, Origin { place: place(line), depth: origin.depth + 1, ..origin.clone() }));
            }),
            Err((line, cause)) => self.fail(&Error::Refused(cause), &Origin { place: place(line), ..origin.clone() }),
        }
        Ok(())
    }

    fn fail(&mut self, error: &Error, origin: &Origin) {
        self.say(
            MessageKind::Error,
            origin.place.as_ref().map_or_else(|| error.to_string(), |place| format!("{place}: {error}")),
        );
        self.queue.waiting.retain(|(_, other)| other.batch != origin.batch);
        self.queue.script_failed |= origin.startup;
    }

    fn take_in(&mut self, outcome: Outcome, running: Running) {
        let Outcome { document, remarks, warnings, framing, session, is_recovered, picture } = outcome;
        let Running { ref before, origin, aspect, opens, mut rest, .. } = running;
        rest.append(&mut self.queue.waiting);
        self.queue.waiting = rest;
        if document != *before {
            let was_saved = !self.is_unsaved();
            self.last_stage = *self.shown_stage();
            self.document.follow(before, &document);
            let is_first = before.inputs().next().is_none() && !self.history.can_undo();
            if !is_first && (!origin.startup || origin.depth > 0) {
                self.history.record(
                    before,
                    &document,
                    origin.gesture.is_some() && origin.gesture == self.queue.recorded,
                );
                self.queue.recorded = origin.gesture;
            }
            if framing.is_some() || document.stage.camera.eye != before.stage.camera.eye {
                self.framing = framing;
                if aspect != self.aspect() {
                    self.reframe();
                }
            }
            let shares_files = before.inputs().any(|old| document.inputs().any(|new| old == new));
            let is_no_work = was_saved && (origin.startup || opens) || opens && !shares_files;
            if is_no_work && !is_recovered && self.session().is_none() {
                self.saved.note(&self.document, None);
            }
        }
        if let Some(path) = session {
            self.saved.note(&document, Some(path));
        }
        if is_recovered {
            self.mark_lost_opened(true);
        }
        self.exported = picture.or(self.exported);
        warnings.into_iter().for_each(|warning| self.say(MessageKind::Warning, warning));
        remarks.into_iter().for_each(|remark| self.say(MessageKind::Output, remark));
    }

    fn travel(&mut self, forward: bool) {
        self.last_stage = *self.shown_stage();
        let moved = if forward { self.history.redo(&mut self.document) } else { self.history.undo(&mut self.document) };
        if moved {
            (self.build, self.framing, self.queue.recorded) = (None, None, None);
        } else {
            self.say(MessageKind::Output, format!("there is nothing to {}", if forward { "redo" } else { "undo" }));
        }
    }

    /// The lines that have been typed, oldest first.
    pub fn history(&self) -> &[String] {
        &self.queue.typed
    }

    /// Whether `quit` has been run.
    pub fn wants_to_quit(&self) -> bool {
        self.queue.quit
    }

    /// Whether something that the command line asked for has failed.
    pub fn script_failed(&self) -> bool {
        self.queue.script_failed
    }
}

/// The text of a script or a session, without a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file(path, cause))?;
    if bytes.len() as u64 > MAX_TEXT {
        return Err(Error::file(path, format!("it is larger than {} MB", MAX_TEXT >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

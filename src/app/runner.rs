//! Carries out the commands of the queue, and takes in what they leave.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::queue::{Finished, Queue, Running};
use super::{App, Confirmation, Job, MessageKind};
use crate::progress::Progress;
use crate::scene::{Aim, Edit, SceneChange};
use crate::session::{Command, Error, Open, Origin, Outcome, Pending, Playback, ViewInput, parse};

impl App {
    /// Takes the view's input and queues the rest. Says whether there was any such rest.
    pub(super) fn accept(&mut self, commands: impl IntoIterator<Item = Command>, startup: bool) -> bool {
        let mut queued = false;
        self.queue.counter += 1;
        let batch = self.queue.counter;
        for command in commands {
            if let Command::ViewInput(input) = command {
                self.take_input(input);
                continue;
            }
            if matches!(command, Command::Open(Open { replace: true, .. })) {
                self.queue.drop_loads();
            }
            let origin = Origin { batch, gesture: self.queue.gesture, startup, ..Origin::default() };
            self.queue.waiting.push_back(Pending { command, origin });
            queued = true;
        }
        queued
    }

    fn take_input(&mut self, input: ViewInput) {
        match input {
            ViewInput::Hold(held) => self.queue.hold(held),
            ViewInput::Cancel if self.queue.task.is_none() && self.queue.export.is_some() => {
                let dropped = self.queue.abandon_export();
                self.warn_of_dropped_saves(&dropped);
            }
            ViewInput::Cancel => self.revert(),
            input => {
                let is_resize = matches!(input, ViewInput::Resize(_) | ViewInput::FullSize(_));
                let reached = if is_resize { None } else { self.animation.interrupt(&self.session) };
                reached
                    .map(ViewInput::Interrupt)
                    .into_iter()
                    .chain([input])
                    .for_each(|input| self.session.take_input(input));
                self.moved = self.scene().map(|_| Instant::now());
            }
        }
    }

    /// Carries out commands until one has taken longer than `patience` allows, and says whether any has begun or ended.
    pub(super) fn advance_queue(&mut self, patience: Duration) -> bool {
        let started = Instant::now();
        let mut changed = false;
        loop {
            changed |= self.collect_command(patience.saturating_sub(started.elapsed()));
            if !self.begin_waiting() {
                return changed;
            }
            changed = true;
        }
    }

    /// Waits up to `patience` for a command that is under way, and says whether one has ended.
    fn collect_command(&mut self, mut patience: Duration) -> bool {
        let Queue { task, export, .. } = &mut self.queue;
        let ended = [task, export].into_iter().find_map(|lane| {
            let result = lane.as_mut()?.job.outcome(std::mem::take(&mut patience))?;
            Some((lane.take()?, result))
        });
        match ended {
            Some((running, Ok(finished))) => self.take_in(running, finished),
            Some((running, Err(error))) => {
                self.fail(&error, &running.origin);
                self.queue.question = Confirmation::after(error, running.command).or(self.queue.question.take());
            }
            None => return false,
        }
        true
    }

    /// Carries out the commands that need no data, up to one that does, which it starts. Says whether there was any.
    pub(super) fn begin_waiting(&mut self) -> bool {
        let mut has_begun = false;
        while let Some(pending) = self.queue.next() {
            let origin = pending.origin.clone();
            self.begin(pending).unwrap_or_else(|error| self.fail(&error, &origin));
            has_begun = true;
        }
        has_begun
    }

    fn begin(&mut self, pending: Pending) -> Result<(), Error> {
        if let (Command::Line(line), false) = (&pending.command, pending.origin.startup) {
            self.log.echo(line);
        }
        if pending.expand(&mut self.queue.waiting)? {
            return Ok(());
        }
        let Pending { command, origin } = pending;
        if ends_movie(&command) {
            self.animation.end_movie();
        }
        match command {
            Command::Quit if origin.is_interactive() => {
                self.queue.question = Some(Confirmation::Quit);
                self.queue.waiting.retain(|pending| pending.origin.batch != origin.batch);
            }
            Command::Quit => {
                self.queue.quit = true;
                self.queue.waiting.clear();
            }
            Command::Player(Playback::Play(true)) => self.player.play(&mut self.session),
            Command::Player(Playback::Play(false)) => self.player.stop(),
            Command::Player(Playback::PlayMovie) => self.show_movie(None),
            Command::Player(Playback::PauseMovie(seconds)) => self.show_movie(Some(seconds)),
            Command::DiscardLost => self.discard_lost(),
            Command::Recover if let Some(lost) = self.lost_session() => {
                self.start(Open { files: vec![lost], is_recovery: true, ..Open::default() }.into(), origin);
            }
            command if command.needs_data() => self.start(command, origin),
            command => {
                let may_change_scene = matches!(command, Command::Undo | Command::Redo | Command::Restore);
                let outcome = self.session.execute(command, &origin, &Progress::default())?;
                self.build.take_if(|_| may_change_scene);
                self.tell(outcome);
            }
        }
        Ok(())
    }

    fn show_movie(&mut self, pause: Option<f64>) {
        self.player.stop();
        self.animation.show_movie(&self.session, pause);
    }

    fn start(&mut self, command: Command, origin: Origin) {
        self.build.take_if(|_| matches!(command, Command::Open(Open { replace: true, .. })));
        if matches!(command, Command::Edit(Edit::Clip(_))) && origin.gesture.is_some() {
            self.moved = Some(Instant::now());
        }
        let title = command.subject().unwrap_or_else(|| self.session.title());
        let is_export = command.is_export();
        let renderer = self.renderer.clone();
        let own_origin = origin.clone();
        let own_command = command.clone();
        let may_ask = origin.is_interactive() && !matches!(command, Command::SaveOver(_));
        let job = Job::on(&self.session, move |mut session, progress| {
            session.renderer = renderer;
            own_command.saved_session().filter(|_| may_ask).map_or(Ok(()), |path| session.check_conflict(path))?;
            let outcome = session.execute(own_command, &own_origin, progress)?;
            Ok(Finished { session, outcome })
        });
        let before = (!is_export).then(|| self.session.clone());
        let mut running = Running { job, title, origin, before, command, rest: VecDeque::new() };
        if is_export {
            let is_rest = |pending: &Pending| pending.origin.batch == running.origin.batch;
            (running.rest, self.queue.waiting) = self.queue.waiting.drain(..).partition(is_rest);
            self.queue.export = Some(running);
        } else {
            self.queue.task = Some(running);
        }
    }

    fn fail(&mut self, error: &Error, origin: &Origin) {
        self.log.say(MessageKind::Error, error);
        self.queue.waiting.retain(|pending| pending.origin.batch != origin.batch);
        self.queue.script_failed |= origin.startup;
        // It is tried once, in a batch of its own.
        if let Some(command) = self.session.overdue_framing().filter(|_| origin.depth > 0) {
            self.queue.waiting.push_front(Pending { command, origin: Origin::default() });
        }
    }

    /// Names the sessions that commands would have saved, had they not been given up.
    pub(super) fn warn_of_dropped_saves(&mut self, dropped: &[Command]) {
        for command in dropped {
            let typed = if let Command::Line(line) = command { parse(line).unwrap_or_default() } else { Vec::new() };
            for path in typed.iter().map(|(_, typed)| typed).chain([command]).filter_map(Command::saved_session) {
                let warning = format!("{}: not saved, as the work before it was given up", path.display());
                self.log.say(MessageKind::Warning, warning);
            }
        }
    }

    fn take_in(&mut self, mut running: Running, finished: Finished) {
        if !running.rest.is_empty() {
            running.rest.append(&mut self.queue.waiting);
            self.queue.waiting = running.rest;
        }
        if let Some(before) = &running.before {
            let seen = self.animation.gliding_view(&self.session);
            self.session.adopt(before, finished.session);
            if running.origin.is_interactive() && glides(&running.command) {
                self.animation.glide_from(seen, &self.session);
            }
        }
        if matches!(running.command, Command::Open(Open { is_recovery: true, .. })) {
            self.mark_lost_opened(true);
        }
        let mut outcome = finished.outcome;
        self.queue.script_failed |= running.origin.startup && !outcome.errors.is_empty();
        let left = outcome.for_window.drain(..).map(|command| Pending { command, origin: running.origin.clone() });
        left.rev().for_each(|pending| self.queue.waiting.push_front(pending));
        self.tell(outcome);
    }

    fn tell(&mut self, outcome: Outcome) {
        self.log.warn(outcome.warnings);
        outcome.answers.iter().for_each(|answer| self.log.say(MessageKind::Output, answer));
        outcome.errors.iter().for_each(|error| self.log.say(MessageKind::Error, error));
    }
}

/// Whether the camera glides to where a command puts it. Exact turns and places are taken at once.
fn glides(command: &Command) -> bool {
    match command {
        Command::Edit(Edit::Aim(aim)) => !matches!(aim, Aim::Turn(..) | Aim::Move(_) | Aim::Place(_)),
        Command::Edit(Edit::Scene(change)) => matches!(change, SceneChange::Recall(_) | SceneChange::Step(_)),
        _ => false,
    }
}

/// Whether what a command does must be seen, so that the movie has to make way for the document.
fn ends_movie(command: &Command) -> bool {
    let replaces =
        matches!(command, Command::Open(_) | Command::Undo | Command::Redo | Command::Restore | Command::Recover);
    replaces || matches!(command, Command::Edit(_) | Command::Player(Playback::Play(_) | Playback::Step(_)))
}

//! The window's shell around a [`Session`]: it queues commands, cancels them, plays frames and guards unsaved work.
//!
//! A command that needs data runs on a thread of its own, on a copy of the session. Once the queue is empty, the scene
//! is built in the background. A failure leaves what was shown.

mod animation;
mod builder;
mod confirmation;
mod job;
mod log;
mod player;
mod plots;
mod progressive;
mod queue;
mod recovery;
mod runner;
mod viewport;
mod writer;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use animation::MovieState;
pub use confirmation::Confirmation;
pub(crate) use job::Job;
pub use log::{Message, MessageKind};
pub use player::PlayerState;
pub use plots::BackgroundPlot;
pub use progressive::{FrameStats, ProgressiveRenderer};
pub use viewport::ViewportRenderer;
pub use writer::BackgroundWriter;

use crate::render::{RenderService, View};
use crate::scene::{Document, Scene};
use crate::session::Command;
use crate::session::{BuiltScene, Session};

/// How often a long background job is looked in on.
pub(crate) const POLL: Duration = Duration::from_millis(20);
/// How long [`App::run`] waits for an edit, so that a control shows its new value in the very next frame.
const GRACE: Duration = Duration::from_millis(3);
/// How long the pointer must be still before the view counts as at rest.
const REST: Duration = Duration::from_millis(100);

/// Work that is under way.
#[derive(Debug, Clone)]
pub struct Activity {
    /// What it works on.
    pub title: String,
    /// What it is doing, such as "Reading".
    pub stage: &'static str,
    /// How much of that is done, from 0 to 1.
    pub fraction: f32,
    /// How long it has run.
    pub elapsed: Duration,
}

/// A session that never keeps its caller waiting.
#[derive(Default)]
pub struct App {
    session: Session,
    queue: queue::Queue,
    build: Option<Job<BuiltScene>>,
    player: player::Player,
    animation: animation::Animation,
    plots: plots::BackgroundPlots,
    recovery: Option<recovery::Recovery>,
    log: log::Log,
    /// When the camera was last moved, until it rests.
    moved: Option<Instant>,
    /// Draws the exports.
    pub renderer: RenderService,
}

impl App {
    /// Starts on the commands of a command line. They are one script, and what they make is no unsaved work.
    pub fn new(commands: impl IntoIterator<Item = Command>) -> Self {
        let mut app = Self::default();
        app.accept(commands, true);
        app.begin_waiting();
        app
    }

    /// Carries out commands, or begins to. [`App::poll`] takes in what they give later.
    pub fn run(&mut self, commands: impl IntoIterator<Item = Command>) {
        if self.accept(commands, false) {
            let changed = self.advance_queue(GRACE);
            self.queue.changed |= changed;
            self.start_build();
        }
    }

    /// Takes in finished work and starts the next, lets time pass for the pointer and the player, and says whether
    /// anything has changed.
    pub fn poll(&mut self) -> bool {
        self.moved.take_if(|moved| moved.elapsed() >= REST);
        self.keep_work();
        let worked = self.work(Duration::ZERO);
        let is_ready = self.player.is_playing() && self.is_idle();
        let played = self.player.advance(&mut self.session, is_ready, &mut self.log);
        let animated =
            self.animation.advance(&self.session).inspect_err(|error| self.log.say(MessageKind::Error, error));
        self.start_build();
        worked | played | animated.unwrap_or(true) | std::mem::take(&mut self.queue.changed)
    }

    /// How soon [`App::poll`] may have something to do, if ever.
    pub fn next_poll(&self) -> Option<Duration> {
        let jobs = self.queue.running().map(|task| task.job.next_poll()).chain(self.build.as_ref().map(Job::next_poll));
        let now = self.queue.changed.then_some(Duration::ZERO);
        let rest = self.moved.map(|moved| REST.saturating_sub(moved.elapsed()));
        let timers =
            [now, rest, self.animation.next_poll(), self.plots.next_poll(), self.player.next_poll(&self.session)];
        jobs.chain(timers.into_iter().flatten()).min()
    }

    /// Waits up to `patience` for the commands so far and then their scene, and says whether anything has changed.
    pub fn work(&mut self, patience: Duration) -> bool {
        let started = Instant::now();
        let mut changed = self.advance_queue(patience);
        self.start_build();
        if !self.player.holds_back(patience) {
            changed |= self.collect_build(patience.saturating_sub(started.elapsed()));
        }
        changed | self.plots.advance(&self.session, &mut self.log)
    }

    /// Whether every command has been carried out, and the scene shows the outcome.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.build.is_none() && !self.is_stale()
    }

    /// The session, as the commands that have ended have left it.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// What has been asked for so far.
    pub fn document(&self) -> &Document {
        self.session.document()
    }

    /// What is shown. Its document lags behind while the next scene is built.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.session.scene()
    }

    /// Whether the camera is being moved.
    pub fn is_moving(&self) -> bool {
        self.moved.is_some() || self.animation.is_moving()
    }

    /// The view to draw.
    pub fn view(&self) -> View {
        self.session.view(&self.animation.view(&self.session), self.is_moving())
    }

    /// The scene to draw: that of the movie while it is played or paused, and else the document's.
    pub fn scene_to_draw(&self) -> Option<&Arc<Scene>> {
        self.animation.scene().or(self.scene())
    }

    /// The document whose settings go with that scene.
    pub fn document_to_draw(&self) -> &Document {
        self.animation.scene().map_or(self.document(), |scene| &scene.document)
    }

    /// From now on, the view glides to where a clicked or typed command has aimed the camera.
    pub fn allow_glides(&mut self) {
        self.animation.may_glide = true;
    }

    /// How far the movie has come, while it is played or paused.
    pub fn movie(&self) -> Option<MovieState> {
        self.animation.movie_state()
    }

    /// The state of the player.
    pub fn player(&self) -> PlayerState {
        self.player.state(&self.session)
    }

    /// To be called after each picture, with its scene.
    pub fn notice_drawn(&mut self, drawn: &Arc<Scene>) {
        self.animation.notice_drawn(drawn);
        self.player.notice_drawn(&self.session, drawn);
    }

    /// The plots of the document, in its order.
    pub fn plots(&self) -> &[BackgroundPlot] {
        self.plots.all()
    }

    /// The entries of the log since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.log.take()
    }

    /// The lines that have been typed, oldest first.
    pub fn typed_lines(&self) -> &[String] {
        self.log.typed()
    }

    /// The command or build that is under way. Building the next frame of a movie that plays is none.
    pub fn activity(&self) -> Option<Activity> {
        let task = self.queue.running().next().map(|task| task.job.activity(task.title.clone()));
        task.or_else(|| Some(self.animation.movie_job()?.activity("The movie".into()))).or_else(|| {
            Some(self.build.as_ref().filter(|_| !self.player.is_playing())?.activity(self.document().title()))
        })
    }

    /// The file that an export is writing.
    pub fn exporting(&self) -> Option<&str> {
        self.queue.export.as_ref().map(|export| &*export.title)
    }

    /// Whether a session is being saved, or is about to be.
    pub fn is_saving(&self) -> bool {
        self.queue.is_saving()
    }

    /// What the user has to decide, if that has come up since the last call.
    pub fn take_question(&mut self) -> Option<Confirmation> {
        self.queue.question.take()
    }

    /// Whether a script or the command line has run `quit`.
    pub fn wants_to_quit(&self) -> bool {
        self.queue.quit
    }

    /// Whether something that the command line asked for has failed.
    pub fn script_failed(&self) -> bool {
        self.queue.script_failed
    }

    /// Gives up all commands, and waits for exports to leave the renderer.
    pub fn release_renderer(&mut self) {
        self.queue.stop();
        self.renderer = RenderService::default();
    }
}

//! Carries out commands. [`App`] holds what the user has asked for, and [`ViewportRenderer`] turns it into pictures.
//!
//! Commands wait in a queue, and each that needs data runs on a thread of its own. Once the queue is empty, the scene is
//! built in the background. A failure leaves what was shown.

mod builder;
mod command;
mod controls;
mod error;
mod export;
pub mod fetch;
mod job;
mod language;
mod log;
mod output;
mod overlay;
mod player;
mod plots;
mod progressive;
mod queue;
mod recovery;
mod runner;
mod session;
mod tasks;
mod viewport;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use command::{Command, CullMode, Culling, Export, Open, Playback, Question, Shots, ViewInput};
pub use error::Error;
pub use export::{MAX_SIDE, check_size, render_image};
pub(crate) use job::Job;
pub use language::{COMMANDS, expand_home, numbers, parse, reference};
pub use log::{Message, MessageKind};
pub use output::{BackgroundWriter, save_png, write_atomically};
pub use overlay::{Sprite, sprites};
pub use player::Player;
pub use plots::{Plot, Sample};
pub use progressive::{FrameStats, ProgressiveRenderer};
pub use session::is_session;
pub use viewport::ViewportRenderer;

use crate::model::file_name;
use crate::render::RenderService;
use crate::scene::{Cache, Document, Framing, History, Scene, Stage};

/// How often a long background job is looked in on.
pub(crate) const POLL: Duration = Duration::from_millis(20);
/// How long [`App::run`] waits for an edit, so that a control shows its new value in the very next frame.
const GRACE: Duration = Duration::from_millis(3);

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

/// The state of the viewer: a document, its scene and a view of it. It needs no GL context.
#[derive(Default)]
pub struct App {
    document: Document,
    history: History,
    saved: session::Saved,
    recovery: Option<recovery::Recovery>,
    memo: Arc<Cache>,
    queue: queue::Queue,
    scene: Option<Arc<Scene>>,
    build: Option<Job<Scene>>,
    /// The history that goes with the scene, and with the one that is being built.
    histories: [History; 2],
    /// How the scene was looked at before the last change.
    last_stage: Stage,
    /// What the camera frames, until it is moved. It is framed anew when the picture changes its shape.
    framing: Option<Framing>,
    controls: controls::Controls,
    transport: player::Transport,
    plots: Vec<Plot>,
    messages: VecDeque<Message>,
    /// The readers' warnings that have been told.
    warned: Vec<String>,
    exported: Option<FrameStats>,
    /// Draws the exports.
    pub renderer: RenderService,
}

impl App {
    /// Starts on the commands of a command line. They are one script, and what they make is no unsaved work.
    pub fn new(commands: impl IntoIterator<Item = Command>) -> Self {
        let mut app = Self::default();
        app.accept(commands, true);
        app.work(Duration::ZERO);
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

    /// Takes in finished work and starts the next, lets time pass for the hand and the player, and says whether
    /// anything has changed.
    pub fn poll(&mut self) -> bool {
        self.controls.notice_rest();
        self.keep_work();
        let changed = self.work(Duration::ZERO) | self.advance_player() | std::mem::take(&mut self.queue.changed);
        self.start_build();
        changed
    }

    /// How soon [`App::poll`] may have something to do, if ever.
    pub fn next_poll(&self) -> Option<Duration> {
        let jobs = self.queue.running().map(|task| task.job.next_poll()).chain(self.build.as_ref().map(Job::next_poll));
        let plots = self.plots.iter().any(|plot| !plot.is_done()).then_some(5 * POLL);
        let now = self.queue.changed.then_some(Duration::ZERO);
        jobs.chain([plots, now, self.controls.next_poll(), self.transport.next_poll()].into_iter().flatten()).min()
    }

    /// Waits up to `patience` for the commands so far and then their scene, and says whether anything has changed.
    pub fn work(&mut self, patience: Duration) -> bool {
        let started = Instant::now();
        let mut changed = self.advance_queue(patience);
        self.start_build();
        if !self.transport.holds_back(patience) {
            changed |= self.collect_build(patience.saturating_sub(started.elapsed()));
        }
        changed | self.advance_plots()
    }

    /// Whether every command has been carried out, and the scene shows the outcome.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.build.is_none() && !self.is_stale()
    }

    /// Blocks until it is idle.
    pub fn finish(&mut self) {
        while !self.is_idle() {
            self.work(Duration::from_secs(1));
        }
    }

    /// The same, and gives the scene; or the first error since the log was last taken, which leaves the log.
    pub fn wait(&mut self) -> Result<Arc<Scene>, Error> {
        self.finish();
        let error = self.messages.iter().position(|message| message.kind == MessageKind::Error);
        match error.and_then(|place| self.messages.remove(place)) {
            Some(error) => Err(Error::Refused(error.text)),
            None => self.scene.clone().ok_or_else(|| Error::Refused("nothing is open".into())),
        }
    }

    /// What has been asked for so far.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What is shown. Its document lags behind while the next scene is built.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.scene.as_ref()
    }

    /// The command or build that is under way. Building the next frame of a movie that plays is none.
    pub fn activity(&self) -> Option<Activity> {
        let task = self.queue.running().next().map(|task| (task.title.clone(), &task.job.progress, task.job.started));
        let build = || {
            self.build
                .as_ref()
                .filter(|_| !self.player().playing)
                .map(|job| (title(&self.document), &job.progress, job.started))
        };
        let (title, progress, started) = task.or_else(build)?;
        let (stage, fraction) = progress.state();
        Some(Activity { title, stage, fraction, elapsed: started.elapsed() })
    }

    /// The file that an export is writing.
    pub fn exporting(&self) -> Option<&str> {
        self.queue.export.as_ref().map(|export| &*export.title)
    }

    /// Gives up all commands, and waits for exports to leave the renderer.
    pub fn release_renderer(&mut self) {
        self.queue.stop();
        self.renderer = RenderService::default();
    }

    /// Whether there is a change to take back.
    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    /// Whether there is a change to make again.
    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// The name of the session, or of what is open.
    pub fn title(&self) -> String {
        self.session().map_or_else(|| title(&self.document), file_name)
    }

    /// What the last picture that was exported took.
    pub fn exported(&self) -> Option<&FrameStats> {
        self.exported.as_ref()
    }
}

fn title(document: &Document) -> String {
    let mut inputs = document.inputs();
    match (inputs.next(), inputs.count()) {
        (None, _) => "Nothing open".into(),
        (Some(only), 0) => only.title(),
        (Some(first), more) => format!("{} and {more} more", first.title()),
    }
}

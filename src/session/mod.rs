//! Carries out commands, one after the other, and gives what they answer as values.
//!
//! A [`Session`] has no queue, no clock and no thread that outlives a call. The command line and the library use one
//! directly, and the window runs its commands on a copy of one.

mod command;
mod error;
mod excerpts;
mod execute;
mod export;
pub mod fetch;
mod fonts;
mod interactions;
mod language;
mod opening;
mod output;
mod overlay;
mod pipe;
mod plots;
mod pymol;
mod saved;
mod script;
mod settings;
mod shown;
mod storage;
mod view;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

pub use command::{Command, Export, Open, Playback, Shots, ViewInput};
pub use error::Error;
pub use export::{MAX_DPI, MAX_SIDE, check_size, scaled_side};
pub use fonts::{FallbackFont, fallback_font};
pub use language::{COMMANDS, Completion, Setting, expand_home, numbers, parse, reference};
pub use output::{printable_lines, save_png, write_atomically, write_png};
pub use overlay::{
    LabelBox, Overlay, OverlayLayout, OverlaySettings, PlacedLabel, ProjectedText, REFERENCE_HEIGHT, Sprite,
};
pub use plots::{Plot, Sample};
pub use pymol::is_pymol_script;
pub use script::{Origin, Pending};
pub use settings::{CullMode, WindowSettings};
pub use shown::{BuiltMovie, BuiltScene};
pub use storage::{PACKED_EXTENSION, is_session, save_quickly, title_of};

use crate::progress::Progress;
use crate::render::{RenderService, Report, View};
use crate::scene::{Aim, Answer, Cache, Document, Edit, FrameEvaluator, Framing, History};

/// What a command has to tell.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Its answers, in order.
    pub answers: Vec<Answer>,
    /// What was wrong in the files, although they could be read.
    pub warnings: Vec<String>,
    /// The last picture that it exported, and what that took.
    pub exported: Option<(View, Report)>,
    /// The bad lines of a script that has gone on after them.
    pub errors: Vec<Error>,
    /// What such a script has left for the window to do, such as playing.
    pub for_window: Vec<Command>,
}

/// The document, and all that commands change along with it.
#[derive(Clone, Default)]
struct Work {
    document: Arc<Document>,
    history: History,
    /// The drag that made the last step of undo.
    last_gesture: Option<u64>,
    saved: saved::Saved,
    /// Documents whose files have all been closed since, oldest first: the last, and all that held unsaved work.
    replaced: Vec<saved::Replaced>,
    /// The content of each session's file when it was last read or written here, by its true path.
    known_files: Arc<HashMap<PathBuf, storage::Fingerprint>>,
    /// What the camera frames, until it is moved. It is framed anew when the picture changes its shape.
    framing: Option<Arc<Framing>>,
    /// Whether files have been opened that the camera has not been aimed at, since more were to follow.
    is_unframed: bool,
    pymol: Arc<pymol::PymolState>,
}

/// A document, its history, the scene that was last built of it, and a view of that. A copy costs little.
#[derive(Clone, Default)]
pub struct Session {
    work: Work,
    shown: shown::Shown,
    viewport: view::Viewport,
    cache: Arc<Cache>,
    plots: plots::PlotStore,
    /// Draws the exports.
    pub renderer: RenderService,
}

impl Session {
    /// Runs commands and the scripts among them, until one fails or `quit` is run. `report` hears of each.
    pub fn run(
        &mut self,
        commands: impl IntoIterator<Item = Command>,
        origin: &Origin,
        progress: &Progress,
        report: impl FnMut(Outcome),
    ) -> Result<(), Error> {
        let waiting = commands.into_iter().map(|command| Pending { command, origin: origin.clone() });
        let result = self.run_all(waiting.collect(), progress, report);
        // The failure is the one to tell, whatever becomes of this.
        drop(self.overdue_framing().map(|command| self.execute(command, origin, progress)));
        result
    }

    fn run_all(
        &mut self,
        mut waiting: VecDeque<Pending>,
        progress: &Progress,
        mut report: impl FnMut(Outcome),
    ) -> Result<(), Error> {
        while let Some(pending) = waiting.pop_front().filter(|pending| pending.command != Command::Quit) {
            if !pending.expand(&mut waiting)? {
                report(self.execute(pending.command, &pending.origin, progress)?);
            }
        }
        Ok(())
    }

    /// The command that aims the camera, if a run of `load` commands has ended before its last.
    pub fn overdue_framing(&self) -> Option<Command> {
        self.work.is_unframed.then_some(Edit::Aim(Aim::Reset).into())
    }

    /// Takes over what a command did to a copy of this session, which was `before` then and is `after` now.
    /// Meanwhile, only the camera, the frame, the picture's size and the scene can have changed here.
    pub fn adopt(&mut self, before: &Self, after: Self) {
        let is_reframed = !after.work.has_framing_of(&before.work);
        let framing = if is_reframed { after.work.framing.clone() } else { self.work.framing.take() };
        let document = self.document().with_change(before.document(), after.document());
        self.keep_shown_view();
        self.work = Work { document: document.into(), framing, ..after.work };
        self.shown.adopt_warnings(after.shown);
        if is_reframed && !self.viewport.has_sizes_of(&before.viewport) {
            self.reframe();
        }
    }

    /// What has been asked for so far.
    pub fn document(&self) -> &Document {
        &self.work.document
    }

    /// The data of the document at its frame.
    pub fn evaluator<'a>(&'a self, progress: &'a Progress) -> FrameEvaluator<'a> {
        FrameEvaluator::new(self.document(), &self.cache, progress)
    }

    /// Shows a frame that is known to be there, with no step of undo.
    pub fn show_frame(&mut self, frame: usize) {
        Arc::make_mut(&mut self.work.document).frame = frame;
    }

    /// Forgets all steps of undo, and so frees what only they hold.
    pub fn forget_history(&mut self) {
        self.work.history = History::default();
    }

    /// The changes that can be undone and redone.
    pub fn history(&self) -> &History {
        &self.work.history
    }
}

impl Work {
    fn has_framing_of(&self, other: &Self) -> bool {
        let address = |work: &Self| work.framing.as_ref().map(Arc::as_ptr);
        address(self) == address(other) && self.document.view.pose == other.document.view.pose
    }
}

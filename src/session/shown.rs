//! The scene that was last built, and the way back to it when a later one cannot be.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Error, Session};
use crate::formats::Source;
use crate::progress::Progress;
use crate::scene::{Document, History, Scene, Timeline, ViewState};

/// What is shown.
#[derive(Clone, Default)]
pub(super) struct Shown {
    scene: Option<Arc<Scene>>,
    /// The latest document that it suits, and the history that goes with that.
    document: Arc<Document>,
    history: History,
    /// How it was looked at before the last change.
    view: ViewState,
    /// The readers' warnings that have been told.
    warned: Arc<HashSet<String>>,
}

impl Shown {
    pub fn forget_warnings(&mut self) {
        self.warned = Arc::default();
    }

    pub fn adopt_warnings(&mut self, other: Self) {
        self.warned = other.warned;
    }
}

/// A scene, and the history that led to it.
pub struct BuiltScene {
    scene: Scene,
    history: History,
}

/// The document's movie, ready to play.
pub struct BuiltMovie {
    /// What it shows when.
    pub timeline: Timeline,
    /// The scene of each of the timeline's documents.
    pub scenes: Vec<Arc<Scene>>,
}

impl Session {
    /// What is shown. Its document lags behind until the next scene is built.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.shown.scene.as_ref()
    }

    /// Whether the document has changed in a way that needs another scene.
    pub fn is_stale(&self) -> bool {
        match self.scene() {
            Some(scene) => !scene.document.has_same_scene(self.document()),
            None => self.document().sources().next().is_some(),
        }
    }

    /// Builds the document's scene. While frames are played, the shapes of the last one are `refitted` where they can be.
    pub fn build_scene(&self, refitted: bool, progress: &Progress) -> Result<BuiltScene, Error> {
        let previous = self.shown.scene.as_deref().filter(|_| refitted);
        Ok(BuiltScene { scene: Scene::build(self.evaluator(progress), previous)?, history: self.history().clone() })
    }

    /// Builds all that the document's movie shows.
    pub fn build_movie(&self, progress: &Progress) -> Result<BuiltMovie, Error> {
        let evaluator = self.evaluator(progress);
        let timeline = Timeline::new(evaluator)?;
        let scenes = timeline.documents.iter().map(|document| Scene::build(evaluator.of(document), None).map(Arc::new));
        Ok(BuiltMovie { scenes: scenes.collect::<Result<_, _>>()?, timeline })
    }

    /// Makes a scene the one that is shown, and gives its warnings that have not been told.
    pub fn show(&mut self, BuiltScene { scene, history }: BuiltScene) -> Vec<String> {
        if self.scene().is_none_or(|old| !old.document.has_same_subject(&scene.document)) {
            self.viewport.unfreeze();
        }
        let warnings = self.untold(scene.warnings.clone());
        self.shown.document = scene.document.clone().into();
        self.shown.scene = Some(Arc::new(scene));
        self.shown.history = history;
        warnings
    }

    /// Notes that the scene still suits the document, so that no failure takes back what has been done since it was built.
    pub fn confirm_scene(&mut self) {
        self.shown.document = self.work.document.clone();
        self.shown.history = self.history().clone();
    }

    /// Brings the scene up to date, or else the document back to it. Gives the warnings that have not been told.
    pub fn update_scene(&mut self, progress: &Progress) -> Result<Vec<String>, Error> {
        if !self.is_stale() {
            self.confirm_scene();
            return Ok(Vec::new());
        }
        let built = self.build_scene(false, progress);
        if built.is_err() {
            self.revert();
        }
        Ok(self.show(built?))
    }

    /// Goes back to wanting what is shown, and says whether that is a change.
    pub fn revert(&mut self) -> bool {
        self.work.last_gesture = None;
        let shown = Document::clone(&self.shown.document);
        if shown.has_same_scene(self.document()) {
            return false;
        }
        let mut document = Document { view: *self.shown_view(), ..shown.clone() };
        document.view.settings.look = shown.view.settings.look;
        // Clipping is part of the scene only where there is a cell to be spared.
        if !document.has_same_scene(&shown) {
            document.view = ViewState { slab: shown.view.slab, cut: shown.view.cut, ..document.view };
        }
        // The camera is only where a map follows it.
        if !document.has_same_scene(&shown) {
            document.view.pose = shown.view.pose;
        }
        self.replace_document(document);
        self.work.history = self.shown.history.clone();
        self.work.framing = None;
        self.work.is_unframed = false;
        true
    }

    /// Those of some warnings that have not been told. From now on they count as told.
    pub fn untold(&mut self, mut warnings: Vec<String>) -> Vec<String> {
        let warned = &mut self.shown.warned;
        warnings.retain(|warning| !warned.contains(warning) && Arc::make_mut(warned).insert(warning.clone()));
        warnings
    }

    /// Whether the scene is of the document's files and copies, so that the document's camera suits it.
    pub(super) fn shows_subject(&self) -> bool {
        self.scene().is_none_or(|scene| scene.document.has_same_subject(self.document()))
    }

    /// How the scene that is shown is looked at. A camera for other files waits for their scene.
    pub fn shown_view(&self) -> &ViewState {
        if self.shows_subject() { &self.document().view } else { &self.shown.view }
    }

    /// To be called before the document changes.
    pub(super) fn keep_shown_view(&mut self) {
        self.shown.view = *self.shown_view();
    }

    /// The open files of those structures of the scene that follow the document's frame.
    pub fn playing_sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let files = self.scene().into_iter().flat_map(|scene| scene.document.files.iter().zip(&scene.files));
        files.filter(|(file, _)| file.frame.is_none()).flat_map(|(_, loaded)| &loaded.source)
    }

    /// The number of their frames that are known so far.
    pub fn frames_so_far(&self) -> usize {
        self.playing_sources().map(|source| source.frames_so_far()).fold(1, usize::max)
    }
}

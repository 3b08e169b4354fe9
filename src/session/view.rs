//! The view: what the pointer does to it, and how it is culled.

use std::sync::Arc;

use super::{Error, MAX_SIDE, Overlay, OverlaySettings, Session, ViewInput, WindowSettings, export};
use crate::cull::Level;
use crate::geometry::Camera;
use crate::parameter::{Parameters, Value};
use crate::progress::Progress;
use crate::render::View;
use crate::scene::{Document, FrameEvaluator, Framing, Scene, StoredScene, ViewState};

/// What belongs to the picture and not to the document.
#[derive(Clone)]
pub(super) struct Viewport {
    /// In pixels.
    size: [u32; 2],
    /// The same with no strips open, where there is a window.
    full_size: Option<[u32; 2]>,
    settings: WindowSettings,
    /// The camera that culls, while that is not the one that draws.
    frozen: Option<Camera>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { size: [1280, 720], full_size: None, settings: WindowSettings::default(), frozen: None }
    }
}

impl Viewport {
    /// The width of a document's exports over their height.
    fn export_aspect(&self, document: &Document) -> f64 {
        document.picture.picture_shape.aspect().unwrap_or(aspect(self.full_size.unwrap_or(self.size)))
    }

    /// The same for what lies within both the picture and the exports, which show as much from top to bottom.
    pub fn framing_aspect(&self, document: &Document) -> f64 {
        aspect(self.size).min(self.export_aspect(document))
    }

    /// Aims a document's camera so that some points fill that.
    pub fn frame(&self, framing: &Framing, document: &mut Document) {
        document.view.pose = framing.camera(document.view.camera(), self.framing_aspect(document)).into();
    }

    pub fn has_sizes_of(&self, other: &Self) -> bool {
        self.size == other.size && self.full_size == other.full_size
    }

    pub fn unfreeze(&mut self) {
        self.settings.freeze = false;
        self.frozen = None;
    }

    /// The view at rest.
    fn view(&self, state: &ViewState) -> View {
        View { cull: self.settings.cull.level(), ..state.view(self.size) }
    }
}

fn aspect([width, height]: [u32; 2]) -> f64 {
    f64::from(width) / f64::from(height)
}

impl Session {
    /// How frames are played and culled.
    pub fn settings(&self) -> WindowSettings {
        self.viewport.settings
    }

    /// Changes the field of [`WindowSettings`] that has a name.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), Error> {
        self.viewport.settings.set(name, value).map_err(Error::Refused)?;
        let camera = self.viewport.frozen.unwrap_or(self.document().view.camera());
        self.viewport.frozen = self.viewport.settings.freeze.then_some(camera);
        Ok(())
    }

    /// Resizes the picture or moves the camera, with no step of undo. Holding and cancelling are for the window's queue.
    pub fn take_input(&mut self, input: ViewInput) {
        let camera = self.document().view.camera();
        let moved = match input {
            ViewInput::Hold(_) | ViewInput::Cancel => return,
            ViewInput::Resize(size) => {
                self.viewport.size = size.map(|side| side.max(1));
                return self.reframe();
            }
            ViewInput::FullSize(size) => {
                self.viewport.full_size = Some(size.map(|side| side.max(1)));
                return self.reframe();
            }
            ViewInput::Interrupt(pose) => ViewState { pose, ..self.document().view }.camera(),
            ViewInput::Orbit { from, to } => camera.orbited(from, to),
            ViewInput::Pan(shift) => camera.panned(shift),
            ViewInput::Zoom { cursor, surface, factor } => {
                let bounds = self.scene().and_then(|scene| scene.figure.bounds());
                bounds.map_or(camera, |bounds| camera.zoomed(cursor, surface, factor, bounds))
            }
        };
        if self.scene().is_some() && self.shows_subject() {
            Arc::make_mut(&mut self.work.document).view.pose = moved.into();
            self.work.framing = None;
        }
    }

    /// What the camera frames, unless it has been moved since.
    pub fn framing(&self) -> Option<&Framing> {
        self.work.framing.as_deref()
    }

    pub(super) fn reframe(&mut self) {
        if let Some(framing) = &self.work.framing {
            self.viewport.frame(framing, Arc::make_mut(&mut self.work.document));
        }
    }

    /// The size that the window's picture would have with no strips open, if there is a window.
    pub fn full_size(&self) -> Option<[u32; 2]> {
        self.viewport.full_size
    }

    /// The width of exported pictures over their height, unless both are given.
    pub fn export_aspect(&self) -> f64 {
        self.viewport.export_aspect(self.document())
    }

    /// What the window's picture is drawn with. It may be coarser if it `is_moving`.
    pub fn view(&self, state: &ViewState, is_moving: bool) -> View {
        let view = self.viewport.view(state);
        let frozen = self.viewport.frozen;
        // Frozen culling is there to be looked at, so its depth must not follow the timings.
        let cull = view.cull.or(frozen.map(|_| Level::Full));
        View { cull, frozen, moving: is_moving && self.settings().smooth, ..view }
    }

    /// The view that a saved picture has.
    pub fn export_view(&self) -> View {
        let [_, height] = self.viewport.full_size.unwrap_or(self.viewport.size);
        let size = [export::scaled_side(height, self.export_aspect()).min(MAX_SIDE), height];
        self.exported_view(&self.document().view, size, !self.document().view.settings.opaque_background)
    }

    pub(super) fn exported_view(&self, state: &ViewState, size: [u32; 2], is_transparent: bool) -> View {
        let view = self.viewport.view(state);
        View { size, background: if is_transparent { [0; 4] } else { view.background }, ..view }
    }

    /// A small picture of a stored scene, without its labels.
    pub fn thumbnail(&self, stored: &StoredScene, size: [u32; 2], progress: &Progress) -> Result<Vec<u8>, Error> {
        // With the cache itself, it would evict what the window shows.
        let cache = self.cache.fork();
        let evaluator = FrameEvaluator::new(self.document(), &cache, progress);
        let document = evaluator.in_scene(stored)?.pictured();
        let scene = Scene::build(evaluator.of(&document), None)?;
        Ok(self.renderer.export(&scene.figure, &self.exported_view(&document.view, size, false), 1, progress)?.0)
    }

    /// The pixels of the scene that is shown, exactly as `png` would save them.
    pub fn picture(&self, progress: &Progress) -> Result<Vec<u8>, Error> {
        self.picture_of(&self.export_view(), progress)
    }

    /// The same in another view. One that is moving may be coarser.
    pub fn picture_of(&self, view: &View, progress: &Progress) -> Result<Vec<u8>, Error> {
        let scene = self.scene().ok_or_else(|| Error::Refused("nothing is open".into()))?;
        let mut pixels = match view.moving {
            true => self.renderer.draft(&scene.figure, view, progress)?,
            false => self.renderer.export(&scene.figure, view, 1, progress)?.0,
        };
        Overlay::new(scene, view, OverlaySettings::of(self.document())).paint(&mut pixels, view.size);
        Ok(pixels)
    }
}

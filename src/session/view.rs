//! The view: what the pointer does to it, and how it is culled.

use std::sync::Arc;

use super::{Error, OverlaySettings, Session, ViewInput, WindowSettings, export};
use crate::cull::Level;
use crate::geometry::Camera;
use crate::parameter::{Parameters, Value};
use crate::progress::Progress;
use crate::render::View;
use crate::scene::ViewState;

/// What belongs to the picture and not to the document.
#[derive(Clone)]
pub(super) struct Viewport {
    /// In pixels.
    pub size: [u32; 2],
    settings: WindowSettings,
    /// The camera that culls, while that is not the one that draws.
    frozen: Option<Camera>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { size: [1280, 720], settings: WindowSettings::default(), frozen: None }
    }
}

impl Viewport {
    /// The picture's width over its height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.size[0]) / f64::from(self.size[1])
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

    pub(super) fn reframe(&mut self) {
        if let Some(framing) = &self.work.framing {
            let camera = framing.camera(self.document().view.camera(), self.viewport.aspect());
            Arc::make_mut(&mut self.work.document).view.pose = camera.into();
        }
    }

    /// The view of the scene that is shown. It may be coarser if it `is_moving`.
    pub fn view(&self, is_moving: bool) -> View {
        let view = self.viewport.view(self.shown_view());
        let frozen = self.viewport.frozen;
        // Frozen culling is there to be looked at, so its depth must not follow the timings.
        let cull = view.cull.or(frozen.map(|_| Level::Full));
        View { cull, frozen, moving: is_moving && self.settings().smooth, ..view }
    }

    /// The view that a saved picture has.
    pub fn export_view(&self) -> View {
        let state = &self.document().view;
        let view = self.viewport.view(state);
        View { background: if state.settings.opaque_background { view.background } else { [0; 4] }, ..view }
    }

    /// The pixels of the scene that is shown, exactly as `png` would save them.
    pub fn picture(&self, progress: &Progress) -> Result<Vec<u8>, Error> {
        let scene = self.scene().ok_or_else(|| Error::Refused("nothing is open".into()))?;
        let settings = OverlaySettings::of(self.document());
        let (pixels, _) = export::render_image(&self.renderer, scene, settings, &self.export_view(), 1, progress)?;
        Ok(pixels)
    }
}

//! The view: what the hand does to it, and how it is culled.

use std::time::{Duration, Instant};

use super::{App, Culling, ViewInput};
use crate::cull::Level;
use crate::geometry::Camera;
use crate::render::{Clip, Look, View};
use crate::scene::Stage;

/// How long the hand must be still before the view counts as at rest.
const REST: Duration = Duration::from_millis(100);

/// Help for the eye and the hand that leaves the picture at rest alone.
#[derive(Debug, Clone, Copy)]
pub struct Aids {
    /// Coarser frames may be drawn while the view moves.
    pub smooth: bool,
    /// Bounding spheres are outlined.
    pub spheres: bool,
    /// Lozenges are outlined.
    pub lozenges: bool,
}

/// What belongs to the window and not to the document.
pub(super) struct Controls {
    size: [u32; 2],
    cull: Option<Level>,
    pub frozen: Option<Camera>,
    aids: Aids,
    /// When the hand last moved the camera, until it rests.
    moved: Option<Instant>,
}

impl Default for Controls {
    fn default() -> Self {
        let aids = Aids { smooth: true, spheres: false, lozenges: false };
        Self { size: [1280, 720], cull: None, frozen: None, aids, moved: None }
    }
}

impl Controls {
    pub fn notice_motion(&mut self) {
        self.moved = Some(Instant::now());
    }

    pub fn notice_rest(&mut self) {
        self.moved.take_if(|moved| moved.elapsed() >= REST);
    }

    pub fn next_poll(&self) -> Option<Duration> {
        self.moved.map(|moved| REST.saturating_sub(moved.elapsed()))
    }

    /// The still view of a stage.
    fn view(&self, stage: &Stage) -> View {
        let [red, green, blue] = stage.background.0;
        View {
            background: [red, green, blue, 255],
            look: if stage.studio { Look::Studio } else { Look::Plain },
            outlines: stage.outlines,
            clip: Clip { slab: stage.slab, plane: stage.plane() },
            cull: self.cull,
            ..View::new(stage.camera, self.size)
        }
    }
}

impl App {
    pub(super) fn execute(&mut self, hand: ViewInput) {
        let camera = self.document.stage.camera;
        let moved = match hand {
            ViewInput::Hold(held) => return self.queue.hold(held),
            ViewInput::Cancel => return self.revert(),
            ViewInput::Resize(size) => {
                self.controls.size = size.map(|side| side.max(1));
                self.controls.moved = self.scene.is_some().then(Instant::now);
                return self.reframe();
            }
            ViewInput::Orbit { from, to } => camera.orbited(from, to),
            ViewInput::Pan(shift) => camera.panned(shift),
            ViewInput::Zoom { cursor, surface, factor } => {
                let bounds = self.scene().and_then(|scene| scene.figure.bounds());
                bounds.map_or(camera, |bounds| camera.zoomed(cursor, surface, factor, bounds))
            }
        };
        if self.scene.is_some() && self.shows_subject() {
            (self.document.stage.camera, self.framing, self.controls.moved) = (moved, None, Some(Instant::now()));
        }
    }

    pub(super) fn reframe(&mut self) {
        if let Some(framing) = &self.framing {
            self.document.stage.camera = framing.camera(self.document.stage.camera, self.aspect());
        }
    }

    pub(super) fn aspect(&self) -> f64 {
        f64::from(self.controls.size[0]) / f64::from(self.controls.size[1])
    }

    pub(super) fn set_culling(&mut self, culling: Culling) {
        match culling {
            Culling::Level(level) => self.controls.cull = level,
            Culling::Freeze(on) => self.controls.frozen = on.then_some(self.document.stage.camera),
            Culling::Smooth(on) => self.controls.aids.smooth = on,
            Culling::Spheres(on) => self.controls.aids.spheres = on,
            Culling::Lozenges(on) => self.controls.aids.lozenges = on,
        }
    }

    /// Whether the hand is moving the camera.
    pub fn is_moving(&self) -> bool {
        self.controls.moved.is_some()
    }

    /// How the scene that is shown is looked at. A camera for other files waits for their scene.
    pub(super) fn shown_stage(&self) -> &Stage {
        if self.shows_subject() { &self.document.stage } else { &self.last_stage }
    }

    fn shows_subject(&self) -> bool {
        self.scene().is_none_or(|scene| scene.document.has_same_subject(&self.document))
    }

    /// The view to draw.
    pub fn view(&self) -> View {
        let view = self.controls.view(self.shown_stage());
        // Frozen culling is there to be looked at, so its depth must not follow the timings.
        let (frozen, moving) = (self.controls.frozen, self.controls.aids.smooth && self.is_moving());
        View { cull: view.cull.or(frozen.map(|_| Level::Full)), frozen, moving, ..view }
    }

    /// The view that a saved picture has.
    pub fn export_view(&self) -> View {
        let (stage, view) = (&self.document.stage, self.controls.view(&self.document.stage));
        View { background: if stage.transparent { [0; 4] } else { view.background }, ..view }
    }

    /// Which aids are on.
    pub fn aids(&self) -> Aids {
        self.controls.aids
    }
}

//! Keeps a renderer's picture in step with what an [`App`] asks for, a slice of work at a time.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::App;
use crate::cull::Tally;
use crate::render::{self, Renderer, Report, View};
use crate::scene::Scene;

/// The picture that is asked for.
#[derive(Clone)]
pub struct FrameRequest {
    scene: Arc<Scene>,
    view: View,
    /// Whether the hand moves the view, be the frames coarse or exact.
    is_dragged: bool,
}

impl PartialEq for FrameRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && (self.view, self.is_dragged) == (other.view, other.is_dragged)
    }
}

impl App {
    /// The picture that the window should show.
    pub fn frame_request(&self) -> Option<FrameRequest> {
        Some(FrameRequest { scene: self.scene()?.clone(), view: self.view(), is_dragged: self.is_moving() })
    }
}

/// A finished picture.
#[derive(Debug, Clone, Copy)]
pub struct FrameStats {
    /// What it shows.
    pub view: View,
    /// What it took.
    pub report: Report,
}

impl FrameStats {
    /// The figures that the side panel shows, and the camera.
    pub fn json(&self) -> Value {
        let tally = |Tally { total, outside, occluded, drawn }| json!({"total": total, "outside": outside, "occluded": occluded, "drawn": drawn});
        let Self { view, report } = self;
        json!({
            "chunks": tally(report.counts.chunks),
            "lozenges": tally(report.counts.lozenges),
            "atoms": tally(report.counts.atoms),
            "level": format!("{:?}", report.level).to_lowercase(),
            "coarse": report.coarse,
            "draw_calls": report.draw_calls,
            "cull_ms": report.cull_ms,
            "frame_ms": report.frame_ms,
            "size": view.size,
            "eye": view.camera.eye.to_array(),
            "target": view.camera.target.to_array(),
        })
    }
}

/// A renderer, and what it has been asked for.
pub struct ProgressiveRenderer {
    /// It holds the newest picture.
    pub renderer: Renderer,
    begun: Option<FrameRequest>,
    /// Whether the renderer has taken the scene.
    is_sound: bool,
    /// Whether the frame has yet to give a picture.
    is_owing: bool,
}

/// A new picture on the easel.
pub struct Stroke {
    /// What it shows.
    pub scene: Arc<Scene>,
    /// What it took, if it is the first of its frame. The later ones only smooth its edges.
    pub first: Option<FrameStats>,
}

impl ProgressiveRenderer {
    /// An easel with no picture yet.
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, begun: None, is_sound: false, is_owing: false }
    }

    /// Works for about `budget` towards a picture. A wish that fails is reported once.
    pub fn advance(&mut self, wish: &FrameRequest, budget: Duration) -> Result<Option<Stroke>, render::Error> {
        let is_new = self.begun.as_ref().is_none_or(|begun| !Arc::ptr_eq(&begun.scene, &wish.scene));
        // A drag with exact frames would show nothing if each step of the hand dropped the frame before.
        let finish_first = wish.is_dragged && !wish.view.moving && self.is_owing && self.renderer.is_busy();
        if is_new || self.is_behind(wish) && !finish_first {
            (self.begun, self.is_owing) = (Some(wish.clone()), true);
            // Memory may have been short only for a while.
            if is_new || !self.is_sound && !wish.is_dragged {
                self.is_sound = false;
                self.renderer.show(&wish.scene.highlighted)?;
                self.is_sound = true;
            }
            if self.is_sound {
                self.renderer.begin(&wish.view)?;
            }
        }
        let stroke = |(report, begun): (Report, &FrameRequest)| Stroke {
            scene: begun.scene.clone(),
            first: std::mem::take(&mut self.is_owing).then_some(FrameStats { view: begun.view, report }),
        };
        Ok(self.is_sound.then(|| self.renderer.advance(budget)).flatten().zip(self.begun.as_ref()).map(stroke))
    }

    /// Whether [`ProgressiveRenderer::advance`] has more to do.
    pub fn is_busy(&self, wish: &FrameRequest) -> bool {
        self.is_sound && self.renderer.is_busy() || self.is_behind(wish)
    }

    fn is_behind(&self, wish: &FrameRequest) -> bool {
        self.begun.as_ref().is_none_or(|begun| !Arc::ptr_eq(&begun.scene, &wish.scene) || begun.view != wish.view)
    }
}

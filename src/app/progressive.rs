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
    /// Whether the user is moving the view, be the frames coarse or exact.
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
        Some(FrameRequest { scene: self.scene_to_draw()?.clone(), view: self.view(), is_dragged: self.is_moving() })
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
    /// After an update, it holds the picture.
    pub renderer: Renderer,
    begun: Option<FrameRequest>,
    /// Whether the renderer has taken the scene.
    is_uploaded: bool,
    /// Whether the frame has yet to give a picture.
    awaits_first_picture: bool,
}

/// A new picture of a frame.
pub struct FrameUpdate {
    /// What it shows.
    pub scene: Arc<Scene>,
    /// What it took, if it is the first of its frame. The later ones only smooth its edges.
    pub first: Option<FrameStats>,
}

impl ProgressiveRenderer {
    /// One with no picture yet.
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, begun: None, is_uploaded: false, awaits_first_picture: false }
    }

    /// Works for about `budget` towards a picture. A request that fails is reported once.
    pub fn advance(&mut self, request: &FrameRequest, budget: Duration) -> Result<Option<FrameUpdate>, render::Error> {
        let is_new = self.begun.as_ref().is_none_or(|begun| !Arc::ptr_eq(&begun.scene, &request.scene));
        // A drag with exact frames would show nothing if each move of the pointer dropped the frame before.
        let finish_first =
            request.is_dragged && !request.view.moving && self.awaits_first_picture && self.renderer.is_busy();
        if is_new || self.is_outdated(request) && !finish_first {
            self.begun = Some(request.clone());
            self.awaits_first_picture = true;
            // Memory may have been short only for a while.
            if is_new || !self.is_uploaded && !request.is_dragged {
                self.is_uploaded = false;
                self.renderer.show(&request.scene.highlighted)?;
                self.is_uploaded = true;
            }
            if self.is_uploaded {
                self.renderer.begin(&request.view)?;
            }
        }
        let update = |(report, begun): (Report, &FrameRequest)| FrameUpdate {
            scene: begun.scene.clone(),
            first: std::mem::take(&mut self.awaits_first_picture).then_some(FrameStats { view: begun.view, report }),
        };
        Ok(self
            .is_uploaded
            .then(|| self.renderer.advance(budget))
            .transpose()?
            .flatten()
            .zip(self.begun.as_ref())
            .map(update))
    }

    /// Whether [`ProgressiveRenderer::advance`] has more to do.
    pub fn is_busy(&self, request: &FrameRequest) -> bool {
        self.is_uploaded && self.renderer.is_busy() || self.is_outdated(request)
    }

    fn is_outdated(&self, request: &FrameRequest) -> bool {
        self.begun.as_ref().is_none_or(|begun| !Arc::ptr_eq(&begun.scene, &request.scene) || begun.view != request.view)
    }
}

//! Moves a label with the pointer. The document hears of it once the label is dropped.

use std::sync::Arc;

use egui::{Pos2, Rect, Ui};
use glam::{DVec2, dvec2};

use super::sprites::MovedLabel;
use crate::scene::{Edit, LabelOffset, Scene};
use crate::session::{LabelBox, REFERENCE_HEIGHT};

/// A label that is dropped so near to its atoms, in its own heights, is placed automatically again.
const SNAP_DISTANCE: f64 = 0.4;

/// A label that has been pressed on.
pub(super) struct LabelDrag {
    /// The scene whose text it is.
    scene: Arc<Scene>,
    label: LabelBox,
    /// The picture's height in pixels, and its pixels to a point.
    height: f64,
    scale: f64,
    /// Where it was pressed.
    start: Pos2,
    /// From its anchor to where its middle has been dragged, in pixels.
    shift: Option<DVec2>,
}

impl LabelDrag {
    /// For the label at a position of the window, if there is one.
    pub fn at(ui: &Ui, area: Rect, position: Pos2, scene: &Arc<Scene>, labels: &[LabelBox]) -> Option<Self> {
        let scale = f64::from(ui.pixels_per_point());
        let pixel = to_vector(position - area.min) * scale;
        let is_under = |label: &&LabelBox| (pixel - label.middle).abs().cmple(label.size / 2.0).all();
        let label = *labels.iter().rfind(is_under).filter(|label| label.index < scene.texts.len())?;
        let height = f64::from(area.height()) * scale;
        Some(Self { scene: scene.clone(), label, height, scale, start: position, shift: None })
    }

    pub fn drag_to(&mut self, position: Pos2) {
        self.shift = Some(self.label.middle - self.label.anchor + to_vector(position - self.start) * self.scale);
    }

    /// Where it is to be shown, once it has been dragged.
    pub fn moved(&self) -> Option<MovedLabel> {
        let shift = (self.shift? * REFERENCE_HEIGHT / self.height).round();
        Some(MovedLabel { index: self.label.index, offset: LabelOffset { right: shift.x as i16, up: -shift.y as i16 } })
    }

    /// The edit that leaves it there.
    pub fn edit(&self) -> Option<Edit> {
        let is_apart = self.shift?.length() > SNAP_DISTANCE * self.label.size.y;
        let offset = is_apart.then_some(self.moved()?.offset);
        Some(self.scene.move_text(&self.scene.texts[self.label.index], offset))
    }
}

fn to_vector(vector: egui::Vec2) -> DVec2 {
    dvec2(vector.x.into(), vector.y.into())
}

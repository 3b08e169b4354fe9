//! Depth peeling: a transparent layer is drawn again for each surface that is to show behind its nearest.

use std::sync::Arc;

use glam::UVec2;

use crate::cull::PixelRect;
use crate::render::opengl::program::Program;
use crate::render::opengl::render_target::RenderTarget;
use crate::render::{Error, View};
use crate::shapes::Figure;

/// A surface counts as behind another if its depth is over this many times as great. It is well over rounding.
const PEEL_FACTOR: f32 = 1.0 + 1.0 / (1 << 14) as f32;

/// The most surfaces of all transparent layers together.
const MAX_PEELS: usize = Figure::MOST_TRANSPARENT;

/// One surface at each pixel of a composite layer. Each is culled and shaded alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peel {
    /// The composite layer.
    pub layer: usize,
    /// Whether it lies behind the peel before it.
    pub is_behind: bool,
}

/// Those of a figure, layer by layer, and front to back in each.
pub fn peels(figure: &Figure, view: &View) -> Vec<Peel> {
    let layers = figure.composite_layers();
    let transparent = layers.iter().filter(|layer| layer.opacity() < 1.0).count();
    let wanted = (view.effects.transparency_layers as usize).clamp(1, MAX_PEELS / transparent.max(1));
    let of_layer = |layer: usize| {
        let count = if layers[layer].opacity() < 1.0 { wanted } else { 1 };
        (0..count).map(move |peel| Peel { layer, is_behind: peel > 0 })
    };
    (0..layers.len()).flat_map(of_layer).collect()
}

/// The shaded peel that another lies behind.
#[derive(Clone, Copy)]
pub struct FrontPeel<'a> {
    pub shaded_layers: &'a RenderTarget,
    pub index: usize,
}

impl FrontPeel<'_> {
    /// The depths that the next must lie behind, for occlusion culling.
    pub fn limits(self, size: UVec2) -> Result<Arc<[f32]>, Error> {
        let mut depths: Vec<f32> = Vec::new();
        self.shaded_layers.read(self.index, PixelRect::of(size), glow::RED_INTEGER, &mut depths)?;
        Ok(depths.into_iter().map(|depth| depth * PEEL_FACTOR).collect())
    }

    /// The same for the active impostor program.
    pub fn bind(self, impostor: &Program) {
        self.shaded_layers
            .bind(impostor, "layers", 0)
            .float("front_layer", self.index as f32)
            .float("peel_factor", PEEL_FACTOR);
    }
}

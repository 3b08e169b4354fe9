//! From shaded sheets to a picture: ambient shade, outlines, haze and transparency.
//!
//! They read finished depths and colours alone, and so cannot depend on culling.

use glam::{UVec2, Vec2, Vec4};

use super::canvas::Canvas;
use super::passes::Passes;
use super::program::Program;
use crate::cull::{BEYOND, Rect, ViewProjection};

/// The least and greatest distance at which something casts ambient shade, in heights of the picture.
const REACH: Vec2 = Vec2::new(0.004, 0.16);

/// A texel of a sheet that shows nothing.
pub const EMPTY: [u32; 2] = [BEYOND.to_bits(), 0];

/// A grid of ambient shade, which covers the whole picture.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ambient {
    size: UVec2,
    /// The height of a cell, in ray coordinates.
    step: f32,
}

impl Ambient {
    /// Finds the shade within `rect` of the first sheet, on a grid of `size`. It ends up in the second of `grids`.
    pub fn find(
        passes: &Passes,
        [gather, smooth]: [&Program; 2],
        composite_layers: &Canvas,
        grids: [&Canvas; 2],
        (lens, rect): (&ViewProjection, Rect),
        size: UVec2,
    ) -> Self {
        let scale = lens.size.as_vec2() / size.as_vec2();
        let ambient = Self { size, step: lens.step.y * scale.y };
        let [low, high] = [rect.low, rect.high].map(|corner| corner.as_vec2() / scale);
        let rect = Rect { low: (low - 1.0).as_uvec2(), high: (high + 2.0).as_uvec2().min(size) };
        let draw = |grid: &Canvas| {
            if rect.size() != size {
                grid.fill(0, EMPTY.map(|bits| bits & !255));
            }
            grid.draw_to(0, size, rect);
            passes.cover(0);
        };
        feed_sheets(gather, composite_layers, lens)
            .floats("scale", scale.as_ref())
            .floats("reach", (REACH * lens.size.y as f32).max(Vec2::new(1.0, 2.0)).as_ref());
        draw(grids[0]);
        ambient.feed(smooth.activate(lens), grids[0]);
        draw(grids[1]);
        ambient
    }

    /// Gives the shade to a program that draws `part` of a picture.
    pub fn feed_part(&self, program: &Program, grid: &Canvas, lens: &ViewProjection, picture: UVec2, part: Rect) {
        let cells = self.size.as_vec2() / picture.as_vec2();
        let (shift, scale) = (part.low.as_vec2() * cells, part.size().as_vec2() * cells / lens.size.as_vec2());
        self.feed(program, grid).floats("ambient_grid", Vec4::from((shift, scale)).as_ref());
    }

    fn feed<'a>(&self, program: &'a Program, grid: &Canvas) -> &'a Program {
        grid.bind(1);
        program
            .sampler("ambient", 1)
            .floats("ambient_size", self.size.as_vec2().as_ref())
            .floats("ambient_step", &[self.step])
    }
}

/// Activates a program that reads the shaded sheets.
pub fn feed_sheets<'a>(program: &'a Program, composite_layers: &Canvas, lens: &ViewProjection) -> &'a Program {
    composite_layers.bind(0);
    program.activate(lens).sampler("sheets", 0).floats("size", lens.size.as_vec2().as_ref())
}

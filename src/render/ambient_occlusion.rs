//! Screen-space ambient occlusion (SSAO). It reads finished depths alone, and so cannot depend on culling.

use std::rc::Rc;

use glam::UVec2;

use super::Error;
use super::draw_calls::DrawCalls;
use super::gl::Gl;
use super::program::{Program, Programs, ShaderPass};
use super::render_target::{R32UI, RenderTarget};
use super::view::FramePlan;
use crate::cull::{Coverage, INFINITE_DEPTH, PixelRect, ViewProjection};

/// The least and greatest distance at which something occludes, in heights of the picture.
const MIN_RADIUS: f32 = 0.004;
const MAX_RADIUS: f32 = 0.16;

/// The rows of the map while the view moves. At rest there are at least twice as many, and half the picture's.
const MOVING_ROWS: u32 = 180;

/// A texel of the map where nothing shows. Its lowest byte is the occlusion.
const BACKGROUND: u32 = INFINITE_DEPTH.to_bits() & !0xff;

/// The texture unit of the map. Unit 0 holds the layers.
const MAP_UNIT: u32 = 1;

/// The two passes that make the map.
pub struct SsaoPrograms {
    sample: Rc<Program>,
    blur: Rc<Program>,
}

impl SsaoPrograms {
    pub fn new(gl: &Gl, programs: &mut Programs) -> Result<Self, Error> {
        Ok(Self { sample: programs.get(gl, ShaderPass::Ssao, "")?, blur: programs.get(gl, ShaderPass::SsaoBlur, "")? })
    }
}

/// A map of ambient occlusion, which covers the whole picture at a lower resolution.
pub struct SsaoMap {
    noisy: RenderTarget,
    blurred: RenderTarget,
    /// The part of them that is in use.
    size: UVec2,
    /// The height of a texel, in ray coordinates.
    step: f32,
}

impl SsaoMap {
    pub fn new(gl: &Gl) -> Self {
        let target = || RenderTarget::new(gl, &[R32UI]);
        Self { noisy: target(), blurred: target(), size: UVec2::ZERO, step: 0.0 }
    }

    pub fn targets(&mut self) -> [&mut RenderTarget; 2] {
        [&mut self.noisy, &mut self.blurred]
    }

    /// Finds the occlusion within the `coverage` of the first of the shaded `layers`.
    pub fn draw(
        &mut self,
        draw_calls: &DrawCalls,
        programs: &SsaoPrograms,
        layers: &RenderTarget,
        view_projection: &ViewProjection,
        coverage: &Coverage,
        is_moving: bool,
    ) {
        let full_size = view_projection.size;
        let rows = full_size.y.min(if is_moving { MOVING_ROWS } else { (2 * MOVING_ROWS).max(full_size.y / 2) });
        let size = (full_size * rows / full_size.y).max(UVec2::ONE);
        let scale = full_size.as_vec2() / size.as_vec2();
        self.size = size;
        self.step = view_projection.step.y * scale.y;

        let in_map = |rect: PixelRect| {
            let [low, high] = [rect.low, rect.high].map(|corner| corner.as_vec2() / scale);
            PixelRect { low: (low - 1.0).as_uvec2(), high: (high + 2.0).as_uvec2().min(size) }
        };
        let coverage = Coverage::of(coverage.rects().map(in_map));
        let draw_to = |target: &RenderTarget| {
            if !coverage.is_whole(size) {
                target.clear_integers(0, BACKGROUND);
            }
            draw_calls.cover(target, 0, size, &coverage, 0);
        };
        bind_layers(&programs.sample, layers, view_projection)
            .floats("layer_scale", scale.as_ref())
            .float("min_radius", (MIN_RADIUS * full_size.y as f32).max(1.0))
            .float("max_radius", (MAX_RADIUS * full_size.y as f32).max(2.0));
        draw_to(&self.noisy);
        self.bind(programs.blur.activate(view_projection), &self.noisy);
        draw_to(&self.blurred);
    }

    /// Gives the map to the active program, which draws the part of the picture that `plan` covers.
    pub fn bind_for_part(&self, program: &Program, view_projection: &ViewProjection, plan: &FramePlan) {
        let texels_per_pixel = self.size.as_vec2() / plan.view.picture_size().as_vec2();
        let offset = plan.part.low.as_vec2() * texels_per_pixel;
        let scale = plan.part.size().as_vec2() * texels_per_pixel / view_projection.size.as_vec2();
        self.bind(program, &self.blurred).floats("ssao_offset", offset.as_ref()).floats("ssao_scale", scale.as_ref());
    }

    fn bind<'a>(&self, program: &'a Program, map: &RenderTarget) -> &'a Program {
        map.bind(program, "ssao_map", MAP_UNIT)
            .floats("ssao_size", self.size.as_vec2().as_ref())
            .float("ssao_step", self.step)
    }
}

/// Activates a program that reads the shaded layers.
pub fn bind_layers<'a>(program: &'a Program, layers: &RenderTarget, view_projection: &ViewProjection) -> &'a Program {
    layers
        .bind(program.activate(view_projection), "layers", 0)
        .floats("layer_size", view_projection.size.as_vec2().as_ref())
}

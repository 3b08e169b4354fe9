//! The draw calls: impostors, which fill the visibility buffer, and one triangle that covers the viewport.

#![expect(unsafe_code, reason = "GL is a C interface")]

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use glow::HasContext;

use super::gl::{self, Gl, GlObject};
use super::program::Program;
use super::render_target::RenderTarget;
use crate::cull::{CHUNK, Coverage, PixelCandidate};
use crate::render::Error;

/// Primitives to an instance of the impostor pass.
pub const MAX_RUN: u32 = CHUNK as u32;

/// A point sprite wider than this wastes more on the pixels beside a stick than it saves on vertices.
const MAX_SPRITE_SIZE: f32 = 256.0;

/// The two triangles of a quad.
const QUAD_INDICES: [u16; 6] = [0, 1, 2, 2, 1, 3];

/// Up to [`MAX_RUN`] consecutive ids, as `impostor.vert` reads them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct IdRun {
    pub first: u32,
    pub length: u32,
}

/// What covers a primitive, so that its pixels' rays are cast. `impostor.vert` knows the numbers.
#[derive(Clone, Copy, PartialEq)]
enum ImpostorShape {
    Quad = 0,
    PointSprite = 1,
    Pixel = 2,
}

/// What a full-screen pass does with what its target holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Replace,
    Add,
    Average { earlier_samples: usize },
}

/// Each call draws with the active program, and impostors into the render target that was last drawn to.
pub struct DrawCalls {
    gl: Gl,
    vertex_array: GlObject<glow::VertexArray>,
    /// Holds runs of ids, or the candidates of pixels.
    items: GlObject<glow::Buffer>,
    _quad_indices: GlObject<glow::Buffer>,
    max_sprite_size: f32,
}

impl DrawCalls {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        let vertex_array = gl::vertex_array(gl)?;
        let items = gl::buffer(gl)?;
        let quad_indices = gl::buffer(gl)?;
        let indices: Vec<u16> =
            (0..MAX_RUN as u16).flat_map(|quad| QUAD_INDICES.map(|index| 4 * quad + index)).collect();
        let mut point_sizes = [0.0; 2];
        // SAFETY: a range is two numbers, the attribute reads from a buffer, and GL copies the indices at once.
        unsafe {
            gl.get_parameter_f32_slice(glow::POINT_SIZE_RANGE, &mut point_sizes);
            gl.enable(glow::PROGRAM_POINT_SIZE);
            gl.bind_vertex_array(Some(vertex_array.name));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(quad_indices.name));
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices), glow::STATIC_DRAW);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(items.name));
            // The attribute stays enabled for the fullscreen triangle, so the buffer starts with room for its vertices.
            gl.buffer_data_size(glow::ARRAY_BUFFER, size_of::<[IdRun; 4]>() as i32, glow::STREAM_DRAW);
            gl.vertex_attrib_pointer_i32(0, 2, glow::UNSIGNED_INT, 0, 0);
            gl.enable_vertex_attrib_array(0);
        }
        let [_, max_point_size] = point_sizes;
        let max_sprite_size = max_point_size.min(MAX_SPRITE_SIZE);
        Ok(Self { gl: gl.clone(), vertex_array, items, _quad_indices: quad_indices, max_sprite_size })
    }

    /// Draws runs of primitives, none of which is over `max_size` pixels across. The runs come in order of id, or
    /// `backwards`; either way the lowest id wins at equal depths.
    pub fn draw_runs(&self, impostor: &Program, runs: &[IdRun], max_size: f32, backwards: bool) {
        let longest = runs.iter().map(|run| run.length).max().unwrap_or(0) as i32;
        let instances = runs.len() as i32;
        let shape = if max_size <= self.max_sprite_size { ImpostorShape::PointSprite } else { ImpostorShape::Quad };
        self.begin_impostors(impostor, bytemuck::cast_slice(runs), shape, backwards);
        // SAFETY: the item buffer holds one run for each instance, and the index buffer the quads of the longest.
        unsafe {
            if shape == ImpostorShape::Quad {
                let indices = QUAD_INDICES.len() as i32 * longest;
                self.gl.draw_elements_instanced(glow::TRIANGLES, indices, glow::UNSIGNED_SHORT, 0, instances);
            } else {
                self.gl.draw_arrays_instanced(glow::POINTS, 0, longest, instances);
            }
        }
    }

    /// Draws each candidate at its one pixel, with the same program and so with the same rounding.
    pub fn draw_candidates(&self, impostor: &Program, candidates: &[PixelCandidate]) {
        self.begin_impostors(impostor, bytemuck::cast_slice(candidates), ImpostorShape::Pixel, false);
        // SAFETY: the item buffer holds one candidate for each point.
        unsafe { self.gl.draw_arrays(glow::POINTS, 0, candidates.len() as i32) }
    }

    fn begin_impostors(&self, impostor: &Program, items: &[u8], shape: ImpostorShape, backwards: bool) {
        impostor.unsigned("shape", shape as u32).unsigned("backwards", backwards.into());
        // SAFETY: GL copies the items before the call returns.
        unsafe {
            self.gl.enable(glow::DEPTH_TEST);
            self.gl.depth_func(if backwards { glow::LEQUAL } else { glow::LESS });
            self.gl.bind_vertex_array(Some(self.vertex_array.name));
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.items.name));
            self.gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, items, glow::STREAM_DRAW);
            self.gl.vertex_attrib_divisor(0, (shape != ImpostorShape::Pixel).into());
        }
    }

    /// Shades the covered pixels of a viewport of `size` in a layer of a target.
    pub fn cover(&self, target: &RenderTarget, layer: usize, size: UVec2, coverage: &Coverage, blend: Blend) {
        for rect in coverage.rects() {
            target.draw_to(layer, size, rect);
            self.fullscreen(blend);
        }
    }

    fn fullscreen(&self, blend: Blend) {
        // SAFETY: the triangle reads no attribute.
        unsafe {
            match blend {
                Blend::Replace => {}
                Blend::Add => self.gl.blend_func(glow::ONE, glow::ONE),
                Blend::Average { earlier_samples } => {
                    self.gl.blend_func(glow::CONSTANT_ALPHA, glow::ONE_MINUS_CONSTANT_ALPHA);
                    self.gl.blend_color(0.0, 0.0, 0.0, 1.0 / (earlier_samples + 1) as f32);
                }
            }
            if blend != Blend::Replace {
                self.gl.enable(glow::BLEND);
                self.gl.blend_equation(glow::FUNC_ADD);
            }
            self.gl.bind_vertex_array(Some(self.vertex_array.name));
            self.gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
    }
}

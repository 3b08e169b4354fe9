//! The draw calls: impostors, which settle who owns each pixel, and one triangle that covers them all.

#![expect(unsafe_code, reason = "GL is a C interface")]

use glow::HasContext;

use super::Error;
use super::gl::{self, Gl, Object};
use super::program::Program;
use crate::cull::{CHUNK, Contest};

/// Primitives to an instance of the impostor pass.
pub const RUN: u32 = CHUNK as u32;

/// A square wider than this wastes more on the pixels beside a stick than it saves on vertices.
const WIDEST_SQUARE: f32 = 256.0;

/// What covers a solid, so that its pixels' rays are cast. `impostor.vert` knows the numbers.
#[derive(Clone, Copy, PartialEq)]
enum Proxy {
    Quad,
    Square,
    Pixel,
}

/// Each call draws with the active program, into the canvas that was last drawn to.
pub struct Passes {
    gl: Gl,
    layout: Object<glow::VertexArray>,
    jobs: Object<glow::Buffer>,
    _corners: Object<glow::Buffer>,
    widest_square: f32,
}

impl Passes {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        let (layout, jobs, corners) = (gl::vertex_array(gl)?, gl::buffer(gl)?, gl::buffer(gl)?);
        let indices: Vec<u16> = (0..RUN as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|c| 4 * quad + c)).collect();
        let mut point_sizes = [0.0; 2];
        // SAFETY: a range is two numbers, the attribute reads from a buffer, and GL copies the indices at once.
        unsafe {
            gl.get_parameter_f32_slice(glow::POINT_SIZE_RANGE, &mut point_sizes);
            gl.enable(glow::PROGRAM_POINT_SIZE);
            gl.bind_vertex_array(Some(layout.name));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(corners.name));
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&indices), glow::STATIC_DRAW);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(jobs.name));
            gl.buffer_data_size(glow::ARRAY_BUFFER, 32, glow::STREAM_DRAW);
            gl.vertex_attrib_pointer_i32(0, 2, glow::UNSIGNED_INT, 0, 0);
            gl.enable_vertex_attrib_array(0);
        }
        Ok(Self { gl: gl.clone(), layout, jobs, _corners: corners, widest_square: point_sizes[1].min(WIDEST_SQUARE) })
    }

    /// Draws runs of up to [`RUN`] primitives, each given by its first id and its length. None of them is over `widest`
    /// pixels across. The runs come in order of id, or `backwards`; either way the lowest id wins a tie.
    pub fn draw_runs(&self, impostor: &Program, runs: &[[u32; 2]], widest: f32, backwards: bool) {
        let (longest, count) = (runs.iter().map(|run| run[1]).max().unwrap_or(0) as i32, runs.len() as i32);
        let proxy = if widest <= self.widest_square { Proxy::Square } else { Proxy::Quad };
        self.begin_impostors(impostor, bytemuck::cast_slice(runs), proxy, backwards);
        // SAFETY: the job buffer holds one job for each instance, and the index buffer the longest run.
        unsafe {
            match proxy {
                Proxy::Quad => {
                    self.gl.draw_elements_instanced(glow::TRIANGLES, 6 * longest, glow::UNSIGNED_SHORT, 0, count)
                }
                _ => self.gl.draw_arrays_instanced(glow::POINTS, 0, longest, count),
            }
        }
    }

    /// Draws each claimant at its one pixel, with the same program and so with the same rounding.
    pub fn draw_contests(&self, impostor: &Program, contests: &[Contest]) {
        self.begin_impostors(impostor, bytemuck::cast_slice(contests), Proxy::Pixel, false);
        // SAFETY: the job buffer holds one job for each point.
        unsafe { self.gl.draw_arrays(glow::POINTS, 0, contests.len() as i32) }
    }

    fn begin_impostors(&self, impostor: &Program, jobs: &[u8], proxy: Proxy, backwards: bool) {
        impostor.unsigned("proxy", proxy as u32).unsigned("backwards", backwards.into());
        // SAFETY: GL copies the jobs before the call returns.
        unsafe {
            self.gl.enable(glow::DEPTH_TEST);
            self.gl.depth_func(if backwards { glow::LEQUAL } else { glow::LESS });
            self.gl.bind_vertex_array(Some(self.layout.name));
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.jobs.name));
            self.gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, jobs, glow::STREAM_DRAW);
            self.gl.vertex_attrib_divisor(0, (proxy != Proxy::Pixel).into());
        }
    }

    /// Shades every pixel, and averages the result with the `earlier` samples that the canvas holds.
    pub fn cover(&self, earlier: usize) {
        // SAFETY: the triangle reads no attribute.
        unsafe {
            if earlier > 0 {
                self.gl.enable(glow::BLEND);
                self.gl.blend_equation(glow::FUNC_ADD);
                self.gl.blend_func(glow::CONSTANT_ALPHA, glow::ONE_MINUS_CONSTANT_ALPHA);
                self.gl.blend_color(0.0, 0.0, 0.0, 1.0 / (earlier + 1) as f32);
            }
            self.gl.bind_vertex_array(Some(self.layout.name));
            self.gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
    }
}

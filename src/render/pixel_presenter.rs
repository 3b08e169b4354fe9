//! Draws a picture that came through memory into the window, which is how llvmpipe's pictures come.
//!
//! It copies a plain 2D texture of BGRA, drawn as a rectangle, four times as fast as it blits.

#![expect(unsafe_code, reason = "GL is a C interface")]

use glam::{IVec2, UVec2};
use glow::HasContext;

use super::Error;
use super::opengl::gl;
use super::opengl::gl::{Gl, GlObject};
use super::opengl::program::{Program, ShaderPass};
use crate::progress::memory;

pub struct PixelPresenter {
    texture: GlObject<glow::Texture>,
    size: UVec2,
    vertex_array: GlObject<glow::VertexArray>,
    program: Program,
}

impl PixelPresenter {
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        let texture = gl::texture(gl)?;
        gl::bind(&texture, glow::TEXTURE_2D, 0);
        for (name, value) in [
            (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
            (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
            (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
            (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
        ] {
            // SAFETY: it takes no pointer.
            unsafe { gl.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32) }
        }
        let program = Program::new(gl, "", ShaderPass::Present)?;
        Ok(Self { texture, size: UVec2::ZERO, vertex_array: gl::vertex_array(gl)?, program })
    }

    /// Takes pixels of BGRA, bottom row first.
    pub fn load(&mut self, size: UVec2, pixels: &[[u8; 4]]) -> Result<(), Error> {
        let gl = &self.texture.gl;
        let bytes = pixels[..size.element_product() as usize].as_flattened();
        let data = glow::PixelUnpackData::Slice(Some(bytes));
        let [width, height] = size.as_ivec2().to_array();
        gl::bind(&self.texture, glow::TEXTURE_2D, 0);
        if self.size == size {
            // SAFETY: there are four bytes for each texel, and GL copies them before the call returns.
            unsafe {
                gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, glow::BGRA, glow::UNSIGNED_BYTE, data)
            }
            return Ok(());
        }
        let _claim = memory::claim(bytes.len())?;
        self.size = UVec2::ZERO;
        // With no size in the internal format, Mesa keeps the order of the components.
        let format = glow::RGBA as i32;
        // SAFETY: as above.
        unsafe { gl.tex_image_2d(glow::TEXTURE_2D, 0, format, width, height, 0, glow::BGRA, glow::UNSIGNED_BYTE, data) }
        gl::check_memory(gl).map(|()| self.size = size)
    }

    /// Stretches them over a rectangle of the window, which is given from its bottom left.
    pub fn draw(&self, corner: IVec2, size: UVec2) {
        let gl = &self.texture.gl;
        gl::bind(&self.texture, glow::TEXTURE_2D, 0);
        self.program.make_current();
        // SAFETY: the strip reads no attribute.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            for feature in [glow::BLEND, glow::DITHER, glow::FRAMEBUFFER_SRGB, glow::SCISSOR_TEST] {
                gl.disable(feature);
            }
            gl.viewport(corner.x, corner.y, size.x as i32, size.y as i32);
            gl.bind_vertex_array(Some(self.vertex_array.name));
            gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
        }
    }
}

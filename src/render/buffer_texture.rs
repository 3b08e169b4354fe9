//! Arrays that shaders index.

#![expect(unsafe_code, reason = "GL is a C interface")]

use bytemuck::Pod;
use glow::HasContext;
use rayon::prelude::*;

use super::Error;
use super::gl::{self, Gl, GlObject};
use crate::cull::frame_pool;
use crate::progress::memory;

/// An empty one still gets one texel of the largest format.
const MIN_BYTES: i32 = 16;

/// Texels that are made and uploaded at a time, so that no second copy of a large world is held.
const UPLOAD_TEXELS: usize = 1 << 15;

pub struct BufferTexture {
    texture: GlObject<glow::Texture>,
    buffer: GlObject<glow::Buffer>,
}

impl BufferTexture {
    /// One with room for `len` texels of type `T`.
    pub fn new<T>(gl: &Gl, format: u32, len: usize) -> Result<Self, Error> {
        let texture = gl::texture(gl)?;
        let buffer = gl::buffer(gl)?;
        let what = "spheres, vertices and ends of sticks";
        let most = i32::MAX as usize / size_of::<T>();
        gl::check_limit(gl, glow::MAX_TEXTURE_BUFFER_SIZE, len, what)?;
        let size = i32::try_from(len * size_of::<T>()).map_err(|_| Error::Limit { what, wanted: len, most })?;
        let _claim = memory::claim(size as usize)?;
        // SAFETY: no call takes a pointer.
        unsafe {
            gl.bind_buffer(glow::TEXTURE_BUFFER, Some(buffer.name));
            gl.buffer_data_size(glow::TEXTURE_BUFFER, size.max(MIN_BYTES), glow::STATIC_DRAW);
            gl::check_memory(gl)?;
            gl.bind_texture(glow::TEXTURE_BUFFER, Some(texture.name));
            gl.tex_buffer(glow::TEXTURE_BUFFER, format, Some(buffer.name));
        }
        Ok(Self { texture, buffer })
    }

    pub fn from_slice<T: Pod>(gl: &Gl, format: u32, texels: &[T]) -> Result<Self, Error> {
        Self::new::<T>(gl, format, texels.len()).inspect(|texture| texture.write(0, texels))
    }

    pub fn bind(&self, unit: u32) {
        gl::bind(&self.texture, glow::TEXTURE_BUFFER, unit);
    }

    /// Sets the texels from `first` on.
    pub fn write<T: Pod>(&self, first: usize, texels: &[T]) {
        let gl = &self.buffer.gl;
        let offset = (first * size_of::<T>()) as i32;
        // SAFETY: GL copies from the slice before the call returns, and refuses one that would not fit.
        unsafe {
            gl.bind_buffer(glow::TEXTURE_BUFFER, Some(self.buffer.name));
            gl.buffer_sub_data_u8_slice(glow::TEXTURE_BUFFER, offset, bytemuck::cast_slice(texels));
        }
    }

    /// The same, with the texels of each piece in turn. They are made on all cores while earlier ones are uploaded.
    pub fn fill<P: Sync, T: Pod + Send>(&self, mut first: usize, pieces: &[P], texels: impl Fn(&P) -> Vec<T> + Sync) {
        let Some((one, mut rest)) = pieces.split_first() else { return };
        let mut made = vec![texels(one)];
        let at_a_time = UPLOAD_TEXELS.div_ceil(made[0].len().max(1));
        while !made.is_empty() {
            let next = rest.split_off(..at_a_time.min(rest.len())).unwrap_or_default();
            let ready = std::mem::take(&mut made).concat();
            frame_pool::run_beside(|| made = next.par_iter().map(&texels).collect(), || self.write(first, &ready));
            first += ready.len();
        }
    }
}

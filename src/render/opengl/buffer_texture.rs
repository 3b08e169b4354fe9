//! Arrays that shaders index.

#![expect(unsafe_code, reason = "GL is a C interface")]

use bytemuck::Pod;
use glow::HasContext;
use rayon::prelude::*;

use super::gl::{self, Gl, GlObject};
use crate::cull::frame_pool;
use crate::progress::memory;
use crate::render::Error;

/// An empty one still gets one texel of the largest format.
const MIN_BYTES: i32 = 16;

/// Texels that are made and uploaded at a time, so that no second copy of a large world is held.
const UPLOAD_TEXELS: usize = 1 << 15;

/// The target by which `AMD_pinned_memory` makes a buffer of the program's own memory.
const EXTERNAL_VIRTUAL_MEMORY_BUFFER: u32 = 0x9160;

pub struct BufferTexture {
    texture: GlObject<glow::Texture>,
    buffer: GlObject<glow::Buffer>,
    /// The memory of a pinned buffer, aligned for the largest texel. It is freed after the buffer.
    pinned: Vec<u128>,
}

impl Drop for BufferTexture {
    fn drop(&mut self) {
        if !self.pinned.is_empty() {
            // Commands that read it may still be queued.
            gl::finish(&self.buffer.gl);
        }
    }
}

impl BufferTexture {
    /// One with room for `len` texels of type `T`.
    pub fn new<T>(gl: &Gl, format: u32, len: usize) -> Result<Self, Error> {
        let size = checked_size::<T>(gl, len)?;
        let _claim = memory::claim(size as usize)?;
        Self::with_storage(gl, format, size, Vec::new())
    }

    /// One that holds the texels of each piece in turn, which are made on all cores.
    ///
    /// llvmpipe clears each new buffer on one thread, which takes longer than making the texels. So it is given memory
    /// that is filled already.
    pub fn from_pieces<P: Sync, T: Pod + Send>(
        gl: &Gl,
        format: u32,
        pieces: &[P],
        len_of: impl Fn(&P) -> usize,
        texels: impl Fn(&P) -> Vec<T> + Sync,
    ) -> Result<Self, Error> {
        let len = pieces.iter().map(&len_of).sum();
        if pieces.len() < 2 || !gl::is_llvmpipe(gl) || !gl.supported_extensions().contains("GL_AMD_pinned_memory") {
            return Self::new::<T>(gl, format, len).inspect(|texture| texture.fill(0, pieces, texels));
        }
        let size = checked_size::<T>(gl, len)?;
        let mut pinned: Vec<u128> = memory::zeroed((size as usize).div_ceil(size_of::<u128>()))?;
        let mut rest: &mut [T] = bytemuck::cast_slice_mut(&mut pinned);
        let shares: Vec<_> = pieces.iter().filter_map(|piece| rest.split_off_mut(..len_of(piece))).collect();
        frame_pool::run(|| {
            shares.into_par_iter().zip(pieces).for_each(|(to, piece)| to.copy_from_slice(&texels(piece)))
        });
        Self::with_storage(gl, format, size, pinned)
    }

    /// One of `size` bytes, which are the driver's unless `pinned` holds them.
    fn with_storage(gl: &Gl, format: u32, size: i32, pinned: Vec<u128>) -> Result<Self, Error> {
        let texture = Self { texture: gl::texture(gl)?, buffer: gl::buffer(gl)?, pinned };
        let buffer = Some(texture.buffer.name);
        // SAFETY: pinned memory does not move or change, and is freed only once GL is done with it.
        unsafe {
            if texture.pinned.is_empty() {
                gl.bind_buffer(glow::TEXTURE_BUFFER, buffer);
                gl.buffer_data_size(glow::TEXTURE_BUFFER, size.max(MIN_BYTES), glow::STATIC_DRAW);
            } else {
                let bytes = &bytemuck::cast_slice(&texture.pinned)[..size as usize];
                gl.bind_buffer(EXTERNAL_VIRTUAL_MEMORY_BUFFER, buffer);
                gl.buffer_data_u8_slice(EXTERNAL_VIRTUAL_MEMORY_BUFFER, bytes, glow::STATIC_DRAW);
            }
            gl::check_memory(gl)?;
            gl.bind_texture(glow::TEXTURE_BUFFER, Some(texture.texture.name));
            gl.tex_buffer(glow::TEXTURE_BUFFER, format, buffer);
        }
        Ok(texture)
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

/// The bytes of so many texels, unless the driver allows fewer.
fn checked_size<T>(gl: &Gl, len: usize) -> Result<i32, Error> {
    let what = "spheres, vertices and ends of sticks";
    let most = i32::MAX as usize / size_of::<T>();
    gl::check_limit(gl, glow::MAX_TEXTURE_BUFFER_SIZE, len, what)?;
    i32::try_from(len * size_of::<T>()).map_err(|_| Error::Limit { what, wanted: len, most })
}

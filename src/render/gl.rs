//! OpenGL objects that free themselves. Their context must be current whenever one is made, used or dropped.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::sync::Arc;

use bytemuck::Pod;
use glam::{IVec2, UVec2};
use glow::HasContext;

use super::Error;
use crate::progress;

/// The functions of a context.
pub type Gl = Arc<glow::Context>;

/// One object, and the call that deletes it.
pub struct Object<T: Copy> {
    pub gl: Gl,
    pub name: T,
    delete: unsafe fn(&glow::Context, T),
}

impl<T: Copy> Object<T> {
    pub fn new(
        gl: &Gl,
        create: unsafe fn(&glow::Context) -> Result<T, String>,
        delete: unsafe fn(&glow::Context, T),
    ) -> Result<Self, Error> {
        // SAFETY: making an object takes no pointer.
        let name = unsafe { create(gl) }.map_err(Error::Driver)?;
        Ok(Self { gl: gl.clone(), name, delete })
    }
}

impl<T: Copy> Drop for Object<T> {
    fn drop(&mut self) {
        // SAFETY: nothing else deletes this name.
        unsafe { (self.delete)(&self.gl, self.name) }
    }
}

pub fn buffer(gl: &Gl) -> Result<Object<glow::Buffer>, Error> {
    Object::new(gl, HasContext::create_buffer, HasContext::delete_buffer)
}

pub fn vertex_array(gl: &Gl) -> Result<Object<glow::VertexArray>, Error> {
    Object::new(gl, HasContext::create_vertex_array, HasContext::delete_vertex_array)
}

pub fn texture(gl: &Gl) -> Result<Object<glow::Texture>, Error> {
    Object::new(gl, HasContext::create_texture, HasContext::delete_texture)
}

pub fn framebuffer(gl: &Gl) -> Result<Object<glow::Framebuffer>, Error> {
    Object::new(gl, HasContext::create_framebuffer, HasContext::delete_framebuffer)
}

/// Stretches the picture of a size in one framebuffer's bottom left corner over a rectangle of another, or of the window.
pub fn blit(
    gl: &Gl,
    (from, size): (glow::Framebuffer, UVec2),
    (to, [low, high]): (Option<glow::Framebuffer>, [IVec2; 2]),
) {
    let size = size.as_ivec2();
    let filter = if high - low == size { glow::NEAREST } else { glow::LINEAR };
    // SAFETY: no call takes a pointer.
    unsafe {
        gl.disable(glow::SCISSOR_TEST);
        gl.disable(glow::FRAMEBUFFER_SRGB);
        gl.bind_framebuffer(glow::FRAMEBUFFER, to);
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(from));
        gl.blit_framebuffer(0, 0, size.x, size.y, low.x, low.y, high.x, high.y, glow::COLOR_BUFFER_BIT, filter);
    }
}

/// Fails if `wanted` is over one of the driver's limits.
pub fn within(gl: &Gl, limit: u32, wanted: usize, what: &'static str) -> Result<(), Error> {
    // SAFETY: each limit is a single integer.
    let most = unsafe { gl.get_parameter_i32(limit) } as usize;
    if wanted > most { Err(Error::Limit { what, wanted, most }) } else { Ok(()) }
}

/// Fails if GL has run out of memory since the last call.
pub fn allocated(gl: &Gl) -> Result<(), Error> {
    // SAFETY: it takes no pointer.
    let mut errors = std::iter::repeat_with(|| unsafe { gl.get_error() }).take(8).take_while(|&e| e != glow::NO_ERROR);
    if errors.any(|error| error == glow::OUT_OF_MEMORY) { Err(Error::Memory) } else { Ok(()) }
}

/// Waits until GL has done all that it was told to.
pub fn finish(gl: &Gl) {
    // SAFETY: it takes no pointer.
    unsafe { gl.finish() }
}

/// An array that shaders index: a buffer texture.
pub struct Table {
    texture: Object<glow::Texture>,
    _buffer: Object<glow::Buffer>,
}

impl Table {
    /// A table of `len` texels, from pieces that together are that long.
    pub fn new<T: Pod>(
        gl: &Gl,
        format: u32,
        len: usize,
        pieces: impl Iterator<Item = impl AsRef<[T]>>,
    ) -> Result<Self, Error> {
        let (texture, buffer) = (texture(gl)?, buffer(gl)?);
        let (what, most) = ("spheres, vertices and ends of sticks", i32::MAX as usize / size_of::<T>());
        within(gl, glow::MAX_TEXTURE_BUFFER_SIZE, len, what)?;
        let size = i32::try_from(len * size_of::<T>()).map_err(|_| Error::Limit { what, wanted: len, most })?;
        progress::require(size as usize)?;
        // SAFETY: GL copies from each slice before the call returns, and refuses a piece that would not fit.
        unsafe {
            gl.bind_buffer(glow::TEXTURE_BUFFER, Some(buffer.name));
            gl.buffer_data_size(glow::TEXTURE_BUFFER, size.max(16), glow::STATIC_DRAW);
            allocated(gl)?;
            let mut offset = 0;
            for piece in pieces {
                let bytes = bytemuck::cast_slice(piece.as_ref());
                gl.buffer_sub_data_u8_slice(glow::TEXTURE_BUFFER, offset, bytes);
                offset += bytes.len() as i32;
            }
            gl.bind_texture(glow::TEXTURE_BUFFER, Some(texture.name));
            gl.tex_buffer(glow::TEXTURE_BUFFER, format, Some(buffer.name));
        }
        Ok(Self { texture, _buffer: buffer })
    }

    pub fn bind(&self, unit: u32) {
        bind(&self.texture, glow::TEXTURE_BUFFER, unit);
    }
}

pub fn bind(texture: &Object<glow::Texture>, target: u32, unit: u32) {
    // SAFETY: the texture is alive.
    unsafe {
        texture.gl.active_texture(glow::TEXTURE0 + unit);
        texture.gl.bind_texture(target, Some(texture.name));
    }
}

//! OpenGL objects that free themselves. Their context must be current whenever one is made, used or dropped.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::sync::Arc;

use glam::{IVec2, UVec2};
use glow::HasContext;

use crate::render::Error;

/// GL has a flag for each kind of error. A lost context may report one without end.
const MAX_ERROR_FLAGS: usize = 8;

/// The functions of a context.
pub type Gl = Arc<glow::Context>;

/// One object, and the call that deletes it.
pub struct GlObject<T: Copy> {
    pub gl: Gl,
    pub name: T,
    delete: unsafe fn(&glow::Context, T),
}

impl<T: Copy> GlObject<T> {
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

impl<T: Copy> Drop for GlObject<T> {
    fn drop(&mut self) {
        // SAFETY: nothing else deletes this name.
        unsafe { (self.delete)(&self.gl, self.name) }
    }
}

pub fn buffer(gl: &Gl) -> Result<GlObject<glow::Buffer>, Error> {
    GlObject::new(gl, HasContext::create_buffer, HasContext::delete_buffer)
}

pub fn vertex_array(gl: &Gl) -> Result<GlObject<glow::VertexArray>, Error> {
    GlObject::new(gl, HasContext::create_vertex_array, HasContext::delete_vertex_array)
}

pub fn texture(gl: &Gl) -> Result<GlObject<glow::Texture>, Error> {
    GlObject::new(gl, HasContext::create_texture, HasContext::delete_texture)
}

pub fn framebuffer(gl: &Gl) -> Result<GlObject<glow::Framebuffer>, Error> {
    GlObject::new(gl, HasContext::create_framebuffer, HasContext::delete_framebuffer)
}

/// Stretches the picture of a size in one framebuffer's bottom left corner over a rectangle of another, or of the window.
pub fn blit(
    gl: &Gl,
    from: glow::Framebuffer,
    from_size: UVec2,
    to: Option<glow::Framebuffer>,
    to_corner: IVec2,
    to_size: UVec2,
) {
    let filter = if to_size == from_size { glow::NEAREST } else { glow::LINEAR };
    let size = from_size.as_ivec2();
    let low = to_corner;
    let high = to_corner + to_size.as_ivec2();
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
pub fn check_limit(gl: &Gl, limit: u32, wanted: usize, what: &'static str) -> Result<(), Error> {
    // SAFETY: each limit is a single integer.
    let most = unsafe { gl.get_parameter_i32(limit) } as usize;
    if wanted > most { Err(Error::Limit { what, wanted, most }) } else { Ok(()) }
}

/// Fails if GL has run out of memory since the last call.
pub fn check_memory(gl: &Gl) -> Result<(), Error> {
    // SAFETY: it takes no pointer.
    let errors = std::iter::repeat_with(|| unsafe { gl.get_error() });
    let mut errors = errors.take(MAX_ERROR_FLAGS).take_while(|&error| error != glow::NO_ERROR);
    if errors.any(|error| error == glow::OUT_OF_MEMORY) { Err(Error::Memory) } else { Ok(()) }
}

/// Whether the driver is Mesa's software rasteriser.
pub fn is_llvmpipe(gl: &Gl) -> bool {
    // SAFETY: GL has a string of that name.
    unsafe { gl.get_parameter_string(glow::RENDERER) }.contains("llvmpipe")
}

/// Waits until GL has done all that it was told to.
pub fn finish(gl: &Gl) {
    // SAFETY: it takes no pointer.
    unsafe { gl.finish() }
}

pub fn bind(texture: &GlObject<glow::Texture>, target: u32, unit: u32) {
    // SAFETY: the texture is alive.
    unsafe {
        texture.gl.active_texture(glow::TEXTURE0 + unit);
        texture.gl.bind_texture(target, Some(texture.name));
    }
}

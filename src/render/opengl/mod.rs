//! OpenGL's objects and calls, with what drivers need around them.

pub(crate) mod array_texture;
pub(crate) mod buffer_texture;
pub(crate) mod draw_calls;
pub(crate) mod driver_lock;
pub(crate) mod flat_uniforms;
pub(crate) mod gl;
pub(crate) mod program;
pub(crate) mod render_target;

//! Brings a layer's geometry and colours into GL's textures.

pub(crate) mod gpu_buffers;
pub(crate) mod page_cache;
pub(crate) mod slot_texels;

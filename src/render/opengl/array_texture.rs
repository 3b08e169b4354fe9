//! Two-dimensional textures with layers, and their formats.

#![expect(unsafe_code, reason = "GL is a C interface")]

use glam::UVec2;
use glow::HasContext;

use super::gl::{self, Gl, GlObject};
use crate::progress::memory;
use crate::render::Error;

/// What a texture holds, and how it is attached.
#[derive(Clone, Copy)]
pub struct TextureFormat {
    internal: u32,
    pub components: u32,
    pub data_type: u32,
    pub attachment: u32,
    pub texel_bytes: usize,
}

pub const RGBA8: TextureFormat = TextureFormat {
    internal: glow::RGBA8,
    components: glow::RGBA,
    data_type: glow::UNSIGNED_BYTE,
    attachment: glow::COLOR_ATTACHMENT0,
    texel_bytes: 4,
};
pub const R32UI: TextureFormat =
    TextureFormat { internal: glow::R32UI, components: glow::RED_INTEGER, data_type: glow::UNSIGNED_INT, ..RGBA8 };
pub const RG32UI: TextureFormat =
    TextureFormat { internal: glow::RG32UI, components: glow::RG_INTEGER, texel_bytes: 8, ..R32UI };
pub const RGBA16F: TextureFormat =
    TextureFormat { internal: glow::RGBA16F, data_type: glow::HALF_FLOAT, texel_bytes: 8, ..RGBA8 };
pub const RGBA32F: TextureFormat =
    TextureFormat { internal: glow::RGBA32F, data_type: glow::FLOAT, texel_bytes: 16, ..RGBA8 };
pub const RG8: TextureFormat = TextureFormat { internal: glow::RG8, components: glow::RG, texel_bytes: 2, ..RGBA8 };
pub const DEPTH32F: TextureFormat = TextureFormat {
    internal: glow::DEPTH_COMPONENT32F,
    components: glow::DEPTH_COMPONENT,
    data_type: glow::FLOAT,
    attachment: glow::DEPTH_ATTACHMENT,
    texel_bytes: 4,
};

pub const TARGET: u32 = glow::TEXTURE_2D_ARRAY;

/// An array texture that is read without filtering.
pub struct ArrayTexture {
    texture: GlObject<glow::Texture>,
    format: TextureFormat,
    size: UVec2,
}

impl ArrayTexture {
    pub fn new(gl: &Gl, format: TextureFormat, size: UVec2, layers: i32) -> Result<Self, Error> {
        gl::check_limit(gl, glow::MAX_TEXTURE_SIZE, size.max_element() as usize, "pixels a side")?;
        let TextureFormat { internal, components, data_type, texel_bytes, .. } = format;
        // A software driver takes its textures from the process, and may crash if it cannot.
        let _claim = memory::claim(texel_bytes * size.element_product() as usize * layers as usize)?;
        let texture = gl::texture(gl)?;
        let [width, height] = size.as_ivec2().to_array();
        gl::bind(&texture, TARGET, 0);
        // SAFETY: no pixels are passed.
        unsafe {
            let nothing = glow::PixelUnpackData::Slice(None);
            gl.tex_image_3d(TARGET, 0, internal as i32, width, height, layers, 0, components, data_type, nothing);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(TARGET, filter, glow::NEAREST as i32);
            }
            for wrap in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T] {
                gl.tex_parameter_i32(TARGET, wrap, glow::CLAMP_TO_EDGE as i32);
            }
        }
        gl::check_memory(gl).map(|()| Self { texture, format, size })
    }

    pub fn bind(&self, unit: u32) {
        gl::bind(&self.texture, TARGET, unit);
    }

    /// Uploads a whole layer, bottom row first. The bytes of a row must be a multiple of four.
    pub fn write_layer(&self, layer: u32, bytes: &[u8]) {
        let TextureFormat { components, data_type, texel_bytes, .. } = self.format;
        let [width, height] = self.size.as_ivec2().to_array();
        let pixels = glow::PixelUnpackData::Slice(Some(&bytes[..texel_bytes * self.size.element_product() as usize]));
        self.bind(0);
        // SAFETY: the slice holds a layer, and GL copies it before the call returns.
        unsafe {
            let gl = &self.texture.gl;
            gl.tex_sub_image_3d(TARGET, 0, 0, 0, layer as i32, width, height, 1, components, data_type, pixels);
        }
    }

    pub fn name(&self) -> glow::Texture {
        self.texture.name
    }
}

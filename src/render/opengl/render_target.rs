//! Textures that are drawn into.

#![expect(unsafe_code, reason = "GL is a C interface")]

use bytemuck::Pod;
use glam::{IVec2, UVec2};
use glow::HasContext;

use super::array_texture::{ArrayTexture, TARGET, TextureFormat};
use super::gl::{self, Gl, GlObject};
use super::program::Program;
use crate::cull::PixelRect;
use crate::progress::memory::TryGrow;
use crate::render::Error;

/// Bytes that are uploaded at a time.
const UPLOAD_BYTES: usize = 1 << 18;

/// An array texture for each attachment, with a framebuffer for each layer. The first attachment is the one that is
/// bound, written and read.
pub struct RenderTarget {
    gl: Gl,
    framebuffers: Vec<GlObject<glow::Framebuffer>>,
    textures: Vec<ArrayTexture>,
    upload_buffer: Option<GlObject<glow::Buffer>>,
    formats: &'static [TextureFormat],
    pub size: UVec2,
}

impl RenderTarget {
    /// A target with no layers yet.
    pub fn new(gl: &Gl, formats: &'static [TextureFormat]) -> Self {
        Self {
            gl: gl.clone(),
            framebuffers: Vec::new(),
            textures: Vec::new(),
            upload_buffer: None,
            formats,
            size: UVec2::ZERO,
        }
    }

    /// Gives it this size and at least this many layers. What it holds is lost, unless it had them.
    pub fn resize(&mut self, size: UVec2, layers: usize) -> Result<(), Error> {
        if self.size != size || self.framebuffers.len() < layers {
            self.release();
            if layers > 0 {
                self.allocate(size, layers as i32)?;
            }
        }
        Ok(())
    }

    /// Frees its textures.
    fn release(&mut self) {
        *self = Self::new(&self.gl, self.formats);
    }

    fn allocate(&mut self, size: UVec2, layers: i32) -> Result<(), Error> {
        let gl = &self.gl;
        let texture = |&format| ArrayTexture::new(gl, format, size, layers);
        let textures = self.formats.iter().map(texture).collect::<Result<Vec<_>, _>>()?;
        let framebuffer = |layer: i32| {
            let framebuffer = gl::framebuffer(gl)?;
            // SAFETY: the framebuffer and the textures are alive.
            let status = unsafe {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer.name));
                for (texture, format) in textures.iter().zip(self.formats) {
                    gl.framebuffer_texture_layer(glow::FRAMEBUFFER, format.attachment, Some(texture.name()), 0, layer);
                }
                gl.check_framebuffer_status(glow::FRAMEBUFFER)
            };
            match status {
                glow::FRAMEBUFFER_COMPLETE => Ok(framebuffer),
                _ => Err(Error::Driver(format!("a framebuffer is not complete (status {status:#x})"))),
            }
        };
        self.framebuffers = (0..layers).map(framebuffer).collect::<Result<_, _>>()?;
        self.upload_buffer = Some(gl::buffer(gl)?);
        self.textures = textures;
        self.size = size;
        Ok(())
    }

    /// Directs drawing to `rect` of a viewport of `size` in a layer's bottom left corner, with nothing else turned on.
    pub fn draw_to(&self, layer: usize, size: UVec2, rect: PixelRect) {
        let gl = &self.gl;
        let low = rect.low.as_ivec2();
        let extent = rect.size().as_ivec2();
        // SAFETY: the framebuffer is alive.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffers[layer].name));
            gl.viewport(0, 0, size.x as i32, size.y as i32);
            for feature in [glow::BLEND, glow::CULL_FACE, glow::DEPTH_TEST, glow::DITHER, glow::FRAMEBUFFER_SRGB] {
                gl.disable(feature);
            }
            gl.scissor(low.x, low.y, extent.x, extent.y);
            if rect.size() == self.size { gl.disable(glow::SCISSOR_TEST) } else { gl.enable(glow::SCISSOR_TEST) }
        }
    }

    /// Clears a layer of whole numbers to `red`, and zero in any other component.
    pub fn clear_integers(&self, layer: usize, red: u32) {
        self.draw_to(layer, self.size, PixelRect::of(self.size));
        // SAFETY: there are four components.
        unsafe { self.gl.clear_buffer_u32_slice(glow::COLOR, 0, &[red, 0, 0, 0]) }
    }

    /// Clears the colours or the depths of the first layer.
    pub fn clear(&self, buffer: u32, value: [f32; 4]) {
        self.draw_to(0, self.size, PixelRect::of(self.size));
        // SAFETY: no buffer has more than four components.
        unsafe { self.gl.clear_buffer_f32_slice(buffer, 0, &value) }
    }

    /// Gives it to the active program as a sampler. All the targets that one program reads must have one size.
    pub fn bind<'a>(&self, program: &'a Program, name: &str, unit: u32) -> &'a Program {
        self.textures[0].bind(unit);
        program.sampler(name, unit).floats("texel_size", self.size.as_vec2().recip().as_ref())
    }

    /// Uploads ids, bottom row first.
    ///
    /// They pass through a buffer, which a GPU reads by itself, and in bands, so that no second copy of them is made.
    pub fn write(&self, rect: PixelRect, texels: &[u32]) {
        let gl = &self.gl;
        let TextureFormat { components, data_type, texel_bytes, .. } = self.formats[0];
        let low = rect.low.as_ivec2();
        let size = rect.size().as_ivec2();
        let bytes = &bytemuck::cast_slice(texels)[..texel_bytes * size.element_product() as usize];
        let row_bytes = texel_bytes * size.x.max(1) as usize;
        let band_rows = UPLOAD_BYTES.div_ceil(row_bytes);
        self.textures[0].bind(0);
        // SAFETY: GL copies each band before the call returns, and reads the texels from its own buffer.
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, self.upload_buffer.as_ref().map(|buffer| buffer.name));
            for (band, y) in bytes.chunks(band_rows * row_bytes).zip((low.y..).step_by(band_rows)) {
                let height = (band.len() / row_bytes) as i32;
                let pixels = glow::PixelUnpackData::BufferOffset(0);
                gl.buffer_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, band, glow::STREAM_DRAW);
                gl.tex_sub_image_3d(TARGET, 0, low.x, y, 0, size.x, height, 1, components, data_type, pixels);
            }
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        }
    }

    /// Makes `pixels` the texels in `rect` of a layer, bottom row first. Their `components` must come to four bytes.
    pub fn read<T: Pod>(
        &self,
        layer: usize,
        rect: PixelRect,
        components: u32,
        pixels: &mut Vec<T>,
    ) -> Result<(), Error> {
        const { assert!(size_of::<T>() == 4) };
        let low = rect.low.as_ivec2();
        let size = rect.size().as_ivec2();
        pixels.try_resize(size.element_product() as usize, T::zeroed())?;
        let Some(framebuffer) = self.framebuffers.get(layer) else { return Ok(()) };
        // SAFETY: there are four bytes for each texel, and rows need no padding.
        unsafe {
            self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer.name));
            let bytes = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(pixels)));
            self.gl.read_pixels(low.x, low.y, size.x, size.y, components, self.formats[0].data_type, bytes);
        }
        Ok(())
    }

    /// Stretches its picture over all of another target.
    pub fn blit(&self, to: &Self) {
        gl::blit(&self.gl, self.framebuffers[0].name, self.size, Some(to.framebuffers[0].name), IVec2::ZERO, to.size);
    }

    pub fn texture(&self) -> glow::Texture {
        self.textures[0].name()
    }
}

//! Images that are drawn into.

#![expect(unsafe_code, reason = "GL is a C interface")]

use bytemuck::Pod;
use glam::{IVec2, UVec2};
use glow::HasContext;

use super::Error;
use super::gl::{self, Gl, Object};
use crate::cull::Rect;
use crate::progress;

/// The internal format, format, type and attachment point of an image.
#[derive(Clone, Copy)]
pub struct Kind(u32, u32, u32, u32);

pub const COLOUR: Kind = Kind(glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, glow::COLOR_ATTACHMENT0);
pub const WORDS: Kind = Kind(glow::R32UI, glow::RED_INTEGER, glow::UNSIGNED_INT, glow::COLOR_ATTACHMENT0);
pub const PAIRS: Kind = Kind(glow::RG32UI, glow::RG_INTEGER, glow::UNSIGNED_INT, glow::COLOR_ATTACHMENT0);
pub const DEPTH: Kind = Kind(glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT, glow::DEPTH_ATTACHMENT);

const TARGET: u32 = glow::TEXTURE_2D_ARRAY;

/// Bytes that are written at a time.
const BAND: usize = 1 << 18;

/// A stack of images, each with a framebuffer. The first kind of image is the one that is bound, written and read.
pub struct Canvas {
    gl: Gl,
    framebuffers: Vec<Object<glow::Framebuffer>>,
    images: Vec<Object<glow::Texture>>,
    /// What is written passes through it.
    hatch: Option<Object<glow::Buffer>>,
    kinds: &'static [Kind],
    pub size: UVec2,
}

impl Canvas {
    /// A canvas with no layers yet.
    pub fn new(gl: &Gl, kinds: &'static [Kind]) -> Self {
        Self { gl: gl.clone(), framebuffers: Vec::new(), images: Vec::new(), hatch: None, kinds, size: UVec2::ZERO }
    }

    /// Gives it this size and at least this many layers. What it holds is lost, unless it had them.
    pub fn fit(&mut self, size: UVec2, layers: usize) -> Result<(), Error> {
        if self.size != size || self.framebuffers.len() < layers {
            self.release();
            if layers > 0 {
                self.allocate(size, layers as i32)?;
            }
        }
        Ok(())
    }

    /// Frees its images.
    pub fn release(&mut self) {
        *self = Self::new(&self.gl, self.kinds);
    }

    fn allocate(&mut self, size: UVec2, layers: i32) -> Result<(), Error> {
        let (gl, kinds) = (&self.gl, self.kinds);
        gl::within(gl, glow::MAX_TEXTURE_SIZE, size.max_element() as usize, "pixels a side")?;
        // A software driver takes its images from the process, and may crash if it cannot.
        progress::require(8 * size.element_product() as usize * layers as usize)?;
        let image = |&Kind(internal, format, kind, _)| {
            let (image, [width, height]) = (gl::texture(gl)?, size.as_ivec2().to_array());
            gl::bind(&image, TARGET, 0);
            // SAFETY: no pixels are passed.
            unsafe {
                let nothing = glow::PixelUnpackData::Slice(None);
                gl.tex_image_3d(TARGET, 0, internal as i32, width, height, layers, 0, format, kind, nothing);
                for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                    gl.tex_parameter_i32(TARGET, filter, glow::NEAREST as i32);
                }
            }
            gl::allocated(gl).map(|()| image)
        };
        let images = kinds.iter().map(image).collect::<Result<Vec<_>, _>>()?;
        let framebuffer = |layer: i32| {
            let framebuffer = gl::framebuffer(gl)?;
            // SAFETY: the framebuffer and the images are alive.
            let status = unsafe {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer.name));
                for (image, kind) in images.iter().zip(kinds) {
                    gl.framebuffer_texture_layer(glow::FRAMEBUFFER, kind.3, Some(image.name), 0, layer);
                }
                gl.check_framebuffer_status(glow::FRAMEBUFFER)
            };
            match status {
                glow::FRAMEBUFFER_COMPLETE => Ok(framebuffer),
                _ => Err(Error::Driver(format!("a framebuffer is not complete (status {status:#x})"))),
            }
        };
        self.framebuffers = (0..layers).map(framebuffer).collect::<Result<_, _>>()?;
        (self.hatch, self.images, self.size) = (Some(gl::buffer(gl)?), images, size);
        Ok(())
    }

    /// Directs drawing to `rect` of a picture of `size` in a layer's bottom left corner, with nothing else turned on.
    pub fn draw_to(&self, layer: usize, size: UVec2, rect: Rect) {
        let (gl, low, extent) = (&self.gl, rect.low.as_ivec2(), rect.size().as_ivec2());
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

    /// Fills a layer of whole numbers.
    pub fn fill(&self, layer: usize, [first, second]: [u32; 2]) {
        self.draw_to(layer, self.size, Rect::of(self.size));
        // SAFETY: there are four components.
        unsafe { self.gl.clear_buffer_u32_slice(glow::COLOR, 0, &[first, second, 0, 0]) }
    }

    /// Fills the colours or the depths of the first layer.
    pub fn clear(&self, buffer: u32, value: [f32; 4]) {
        self.draw_to(0, self.size, Rect::of(self.size));
        // SAFETY: no buffer has more than four components.
        unsafe { self.gl.clear_buffer_f32_slice(buffer, 0, &value) }
    }

    pub fn bind(&self, unit: u32) {
        gl::bind(&self.images[0], TARGET, unit);
    }

    /// Writes ids or colours, bottom row first.
    ///
    /// They pass through a buffer, which a GPU reads by itself, and in bands, so that no second copy of them is made.
    pub fn write<T: Pod>(&self, rect: Rect, texels: &[T]) {
        let (Kind(_, format, kind, _), low, size) = (self.kinds[0], rect.low.as_ivec2(), rect.size().as_ivec2());
        let (gl, row) = (&self.gl, 4 * size.x.max(1) as usize);
        let bytes = &bytemuck::cast_slice(texels)[..4 * size.element_product() as usize];
        assert!(format != glow::RG_INTEGER, "a texel must have four bytes");
        let rows = BAND.div_ceil(row);
        self.bind(0);
        // SAFETY: GL copies each band before the call returns, and reads the texels from its own buffer.
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, self.hatch.as_ref().map(|hatch| hatch.name));
            for (band, y) in bytes.chunks(rows * row).zip((low.y..).step_by(rows)) {
                let (height, pixels) = ((band.len() / row) as i32, glow::PixelUnpackData::BufferOffset(0));
                gl.buffer_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, band, glow::STREAM_DRAW);
                gl.tex_sub_image_3d(TARGET, 0, low.x, y, 0, size.x, height, 1, format, kind, pixels);
            }
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        }
    }

    /// Makes `pixels` the colours in `rect`, bottom row first.
    pub fn read(&self, rect: Rect, pixels: &mut Vec<[u8; 4]>) {
        let (Kind(_, format, kind, _), low, size) = (COLOUR, rect.low.as_ivec2(), rect.size().as_ivec2());
        pixels.resize(size.element_product() as usize, [0; 4]);
        let Some(framebuffer) = self.framebuffers.first() else { return };
        // SAFETY: there are four bytes for each texel, and rows need no padding.
        unsafe {
            self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer.name));
            let bytes = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
            self.gl.read_pixels(low.x, low.y, size.x, size.y, format, kind, bytes);
        }
    }

    /// Stretches the picture of `size` in the bottom left corner over all of another canvas.
    pub fn copy(&self, size: UVec2, to: &Self) {
        let whole = [IVec2::ZERO, to.size.as_ivec2()];
        gl::blit(&self.gl, (self.framebuffers[0].name, size), (Some(to.framebuffers[0].name), whole));
    }

    pub fn texture(&self) -> glow::Texture {
        self.images[0].name
    }
}

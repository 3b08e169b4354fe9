//! Hands pictures from the renderer's context to the window's, which runs on another thread.
//!
//! Where the two share their textures, they are double-buffered: the window shows one while the renderer fills the
//! other. Where they do not, the pixels go through memory.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::collections::VecDeque;

use glam::UVec2;
use glow::HasContext;

use super::opengl::array_texture::RGBA8;
use super::opengl::gl;
use super::opengl::gl::{Gl, GlObject};
use super::opengl::render_target::RenderTarget;
use super::pixel_presenter::PixelPresenter;
use super::{Error, Renderer};
use crate::cull::PixelRect;

/// How frames get from the renderer's context to the window's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// As textures that both contexts share.
    SharedTexture,
    /// Through memory, which costs a software driver no more.
    Pixels,
}

/// A finished picture, which the window holds until it releases it.
pub struct PresentedFrame {
    size: UVec2,
    /// A texture of the swap chain, or else the pixels as BGRA.
    texture: Option<glow::Texture>,
    pixels: Vec<[u8; 4]>,
}

/// Gives the oldest presented frame back.
pub struct ReleasedFrame {
    /// Tells when the window's context has done with its texture.
    fence: Option<glow::Fence>,
    pixels: Vec<[u8; 4]>,
}

// SAFETY: a fence is the name of an object that both contexts share, and nothing reads through the pointer.
unsafe impl Send for ReleasedFrame {}

/// The renderer's end.
pub(super) struct SwapChain {
    /// Those that the window holds come first, oldest first.
    targets: VecDeque<RenderTarget>,
    presented: usize,
    spare_pixels: Vec<[u8; 4]>,
}

impl SwapChain {
    pub fn new(gl: &Gl) -> Self {
        let target = || RenderTarget::new(gl, &[RGBA8]);
        Self { targets: [target(), target()].into(), presented: 0, spare_pixels: Vec::new() }
    }
}

impl Renderer {
    /// Whether the swap chain has room for another frame.
    pub fn can_present(&self) -> bool {
        self.swap_chain.presented < self.swap_chain.targets.len()
    }

    /// A copy of the picture, for the window's context. A coarse one is small, and the window stretches it.
    pub fn present(&mut self, transfer: Transfer) -> Result<PresentedFrame, Error> {
        let _guard = self.driver_lock.acquire();
        let picture = &self.resources.targets.picture;
        let SwapChain { targets, presented, spare_pixels } = &mut self.swap_chain;
        let mut frame = PresentedFrame { size: picture.size, texture: None, pixels: std::mem::take(spare_pixels) };
        match transfer {
            Transfer::SharedTexture => {
                let target = &mut targets[*presented];
                target.resize(picture.size, 1)?;
                picture.blit(target);
                // Another context is sure to see only what has been finished.
                gl::finish(&self.resources.gl);
                frame.texture = Some(target.texture());
            }
            Transfer::Pixels => picture.read(0, PixelRect::of(picture.size), glow::BGRA, &mut frame.pixels)?,
        }
        *presented += 1;
        Ok(frame)
    }

    /// Frees the oldest presented frame's place in the swap chain.
    pub fn reclaim(&mut self, ReleasedFrame { fence, pixels }: ReleasedFrame) {
        if let Some(fence) = fence {
            let _guard = self.driver_lock.acquire();
            // SAFETY: the fence has been flushed, and nothing else deletes it.
            unsafe {
                self.resources.gl.wait_sync(fence, 0, glow::TIMEOUT_IGNORED);
                self.resources.gl.delete_sync(fence);
            }
        }
        self.swap_chain.targets.rotate_left(1);
        self.swap_chain.presented -= 1;
        self.swap_chain.spare_pixels = pixels;
    }
}

/// The window's end.
pub struct Presenter {
    /// Framebuffers are never shared.
    framebuffer: GlObject<glow::Framebuffer>,
    /// Holds the last frame that came as pixels.
    pixels: Option<PixelPresenter>,
    /// The shared texture that is shown, and its size.
    texture: Option<glow::Texture>,
    size: UVec2,
}

impl Presenter {
    /// A presenter in the window's context.
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        Ok(Self { framebuffer: gl::framebuffer(gl)?, pixels: None, texture: None, size: UVec2::ZERO })
    }

    /// Shows this frame from now on. It must not be released before the next is loaded.
    pub fn load(&mut self, frame: &PresentedFrame) -> Result<(), Error> {
        self.texture = frame.texture;
        self.size = frame.size;
        if frame.texture.is_none() {
            let mut presenter = self.pixels.take().map_or_else(|| PixelPresenter::new(&self.framebuffer.gl), Ok)?;
            presenter.load(frame.size, &frame.pixels)?;
            self.pixels = Some(presenter);
        }
        Ok(())
    }

    /// Copies it into a rectangle of the window, which is given from its bottom left.
    pub fn blit(&self, corner: [i32; 2], size: [u32; 2]) {
        let GlObject { gl, name, .. } = &self.framebuffer;
        if self.texture.is_none() {
            return self.pixels.iter().for_each(|pixels| pixels.draw(corner.into(), size.into()));
        }
        // SAFETY: the texture lives until another frame is loaded.
        let attach = |texture| unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*name));
            gl.framebuffer_texture_layer(glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, texture, 0, 0);
        };
        attach(self.texture);
        gl::blit(gl, *name, self.size, None, corner.into(), size.into());
        attach(None);
    }

    /// Gives a frame back. They must come in the order in which they were presented.
    pub fn release(&self, frame: PresentedFrame) -> ReleasedFrame {
        let gl = &self.framebuffer.gl;
        // SAFETY: neither call takes a pointer.
        let fence = |_| unsafe { gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok().inspect(|_| gl.flush()) };
        ReleasedFrame { fence: frame.texture.and_then(fence), pixels: frame.pixels }
    }
}

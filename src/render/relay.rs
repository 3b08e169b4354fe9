//! Hands pictures from the renderer's context to the window's, which runs on another thread.
//!
//! Where the two share their textures, there are two plates: the window shows one while the renderer fills the other.
//! Where they do not, the pixels go through memory, which costs a software driver no more.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::collections::VecDeque;

use glam::{IVec2, UVec2};
use glow::HasContext;

use super::canvas::{self, Canvas};
use super::gl::{self, Gl, Object};
use super::{Error, Renderer, Transfer};
use crate::cull::Rect;

/// A finished picture, lent to the window.
pub struct Print {
    size: UVec2,
    /// A plate's texture, or else the pixels.
    texture: Option<glow::Texture>,
    pixels: Vec<[u8; 4]>,
}

/// Gives the oldest print back. The fence tells when the window's context has done with its texture.
pub struct Receipt(Option<glow::Fence>, Vec<[u8; 4]>);

// SAFETY: a fence is the name of an object that both contexts share, and nothing reads through the pointer.
unsafe impl Send for Receipt {}

/// The renderer's end.
pub(super) struct Plates {
    /// Those that are lent come first, oldest first.
    plates: VecDeque<Canvas>,
    lent: usize,
    spare: Vec<[u8; 4]>,
}

impl Plates {
    pub fn new(gl: &Gl) -> Self {
        Self { plates: [(); 2].map(|()| Canvas::new(gl, &[canvas::COLOUR])).into(), lent: 0, spare: Vec::new() }
    }
}

impl Renderer {
    /// Whether a picture can be lent.
    pub fn can_lend(&self) -> bool {
        self.plates.lent < self.plates.plates.len()
    }

    /// A copy of the picture, for the window's context.
    pub fn lend(&mut self, transfer: Transfer) -> Result<Print, Error> {
        let (_turn, picture, Plates { plates, lent, spare }) =
            (self.turns.take(), &self.studio.picture, &mut self.plates);
        let mut print = Print { size: picture.size, texture: None, pixels: std::mem::take(spare) };
        if transfer == Transfer::SharedTexture {
            plates[*lent].fit(picture.size, 1)?;
            picture.copy(picture.size, &plates[*lent]);
            // Another context is sure to see only what has been finished.
            gl::finish(&self.studio.gl);
            print.texture = Some(plates[*lent].texture());
        } else {
            picture.read(Rect::of(picture.size), &mut print.pixels);
        }
        *lent += 1;
        Ok(print)
    }

    /// Frees the plate of the oldest print.
    pub fn take_back(&mut self, Receipt(fence, pixels): Receipt) {
        if let Some(fence) = fence {
            let _turn = self.turns.take();
            // SAFETY: the fence has been flushed, and nothing else deletes it.
            unsafe {
                self.studio.gl.wait_sync(fence, 0, glow::TIMEOUT_IGNORED);
                self.studio.gl.delete_sync(fence);
            }
        }
        self.plates.plates.rotate_left(1);
        (self.plates.lent, self.plates.spare) = (self.plates.lent - 1, pixels);
    }
}

/// The window's end.
pub struct Projector {
    /// Framebuffers are never shared.
    framebuffer: Object<glow::Framebuffer>,
    /// Holds the last print that came as pixels.
    copy: Canvas,
    /// The texture and the size of what is shown.
    slide: Option<(glow::Texture, UVec2)>,
}

impl Projector {
    /// A projector in the window's context.
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        Ok(Self { framebuffer: gl::framebuffer(gl)?, copy: Canvas::new(gl, &[canvas::COLOUR]), slide: None })
    }

    /// Shows this print from now on. It must not be released before the next is loaded.
    pub fn load(&mut self, print: &Print) -> Result<(), Error> {
        self.slide = None;
        if print.texture.is_none() {
            let fitted = self.copy.fit(print.size, 1);
            // SAFETY: it takes no pointer. A new canvas has just made itself the target, in place of the window.
            unsafe { self.framebuffer.gl.bind_framebuffer(glow::FRAMEBUFFER, None) };
            fitted?;
            self.copy.write(Rect::of(print.size), &print.pixels);
        }
        self.slide = Some((print.texture.unwrap_or_else(|| self.copy.texture()), print.size));
        Ok(())
    }

    /// Copies it into a rectangle of the window, which is given from its bottom left.
    pub fn present(&self, corner: [i32; 2], size: [u32; 2]) {
        let (Object { gl, name, .. }, corner) = (&self.framebuffer, IVec2::from(corner));
        let Some((texture, own_size)) = self.slide else { return };
        // SAFETY: the texture lives until another print is loaded.
        let attach = |texture| unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*name));
            gl.framebuffer_texture_layer(glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, texture, 0, 0);
        };
        attach(Some(texture));
        gl::blit(gl, (*name, own_size), (None, [corner, corner + UVec2::from(size).as_ivec2()]));
        attach(None);
    }

    /// Gives a print back. They must come in the order in which they were lent.
    pub fn release(&self, print: Print) -> Receipt {
        let gl = &self.framebuffer.gl;
        // SAFETY: neither call takes a pointer.
        let fence = |_| unsafe { gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok().inspect(|_| gl.flush()) };
        Receipt(print.texture.and_then(fence), print.pixels)
    }
}

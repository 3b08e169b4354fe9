//! Hands pictures from the renderer's context to the window's, which shares its textures and runs on another thread.
//!
//! There are two plates. The window shows one while the renderer fills the other.

#![expect(unsafe_code, reason = "GL is a C interface")]

use std::collections::VecDeque;

use glam::{IVec2, UVec2};
use glow::HasContext;

use super::canvas::{self, Canvas};
use super::gl::{self, Gl, Object};
use super::{Error, Renderer};

/// A finished picture, lent to the window.
pub struct Print {
    texture: glow::Texture,
    size: UVec2,
}

/// Tells when the window's context has done with the oldest print.
pub struct Receipt(Option<glow::Fence>);

// SAFETY: a fence is the name of an object that both contexts share, and nothing reads through the pointer.
unsafe impl Send for Receipt {}

/// The renderer's end.
pub struct Plates {
    gl: Gl,
    /// Those that are lent come first, oldest first.
    plates: VecDeque<Canvas>,
    lent: usize,
}

impl Plates {
    /// Plates in the renderer's context.
    pub fn new(gl: &Gl) -> Self {
        Self { gl: gl.clone(), plates: [(); 2].map(|()| Canvas::new(gl, &[canvas::COLOUR])).into(), lent: 0 }
    }

    /// Whether a picture can be lent.
    pub fn has_room(&self) -> bool {
        self.lent < self.plates.len()
    }

    /// A copy of the renderer's picture. There must be room.
    pub fn lend(&mut self, renderer: &Renderer) -> Result<Print, Error> {
        let (picture, plate) = (&renderer.studio.picture, &mut self.plates[self.lent]);
        plate.fit(picture.size, 1)?;
        picture.copy(picture.size, plate);
        // Another context is sure to see only what has been finished.
        gl::finish(&self.gl);
        self.lent += 1;
        Ok(Print { texture: plate.texture(), size: plate.size })
    }

    /// Frees the plate of the oldest print.
    pub fn take_back(&mut self, Receipt(fence): Receipt) {
        if let Some(fence) = fence {
            // SAFETY: the fence has been flushed, and nothing else deletes it.
            unsafe {
                self.gl.wait_sync(fence, 0, glow::TIMEOUT_IGNORED);
                self.gl.delete_sync(fence);
            }
        }
        self.plates.rotate_left(1);
        self.lent -= 1;
    }
}

/// The window's end. Framebuffers are not shared, so it has one of its own.
pub struct Projector(Object<glow::Framebuffer>);

impl Projector {
    /// A projector in the window's context.
    pub fn new(gl: &Gl) -> Result<Self, Error> {
        gl::framebuffer(gl).map(Self)
    }

    /// Copies a print into a rectangle of the window, which is given from its bottom left.
    pub fn present(&self, print: &Print, corner: [i32; 2], size: [u32; 2]) {
        let (Object { gl, name, .. }, corner) = (&self.0, IVec2::from(corner));
        // SAFETY: the texture lives until its print is given back.
        let attach = |texture| unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*name));
            gl.framebuffer_texture_layer(glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, texture, 0, 0);
        };
        attach(Some(print.texture));
        gl::blit(gl, (*name, print.size), (None, [corner, corner + UVec2::from(size).as_ivec2()]));
        attach(None);
    }

    /// Gives a print back. They must come in the order in which they were lent.
    pub fn release(&self, _: Print) -> Receipt {
        // SAFETY: neither call takes a pointer.
        unsafe {
            let fence = self.0.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok();
            self.0.gl.flush();
            Receipt(fence)
        }
    }
}

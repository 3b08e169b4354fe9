//! Holds in GL only those points and colours of a large world that frames have needed.
//!
//! It is for llvmpipe, whose buffers are in the process's memory, and which draws only what occlusion culling leaves.

use std::ops::Range;

use glam::Vec4;

use super::slot_texels::SlotTexels;
use crate::cull::World;
use crate::progress::memory::{self, TryGrow};
use crate::render::Error;
use crate::render::opengl::buffer_texture::BufferTexture;
use crate::render::opengl::gl::Gl;

/// Slots to a page, as in `primitives.glsl`.
const PAGE: usize = 64;

/// In the page table, a page that GL does not hold.
const ABSENT: i32 = i32::MAX;

/// The room that is made for each texel that a frame needs: at first, and once the view has changed enough to fill it.
const FIRST_ROOM: f64 = 1.25;
const LATER_ROOM: f64 = 2.0;

pub struct PageCache {
    gl: Gl,
    /// For each page, what is added to the places of its texels.
    table: Vec<i32>,
    pub table_texture: BufferTexture,
    pub points: BufferTexture,
    pub colours: BufferTexture,
    /// In texels.
    capacity: usize,
    used: usize,
}

impl PageCache {
    /// An empty one.
    pub fn new(gl: &Gl, texels: &SlotTexels) -> Result<Self, Error> {
        let pages = texels.slots().len().div_ceil(PAGE);
        Ok(Self {
            gl: gl.clone(),
            table: memory::filled(ABSENT, pages)?,
            table_texture: BufferTexture::new::<i32>(gl, glow::R32I, pages)?,
            points: BufferTexture::new::<Vec4>(gl, glow::RGBA32F, 0)?,
            colours: BufferTexture::new::<[u8; 4]>(gl, glow::RGBA8UI, 0)?,
            capacity: 0,
            used: 0,
        })
    }

    /// Uploads what is missing for some runs of ids. What earlier calls asked for may be dropped.
    pub fn require(
        &mut self,
        world: &World,
        texels: &SlotTexels,
        ids: impl Iterator<Item = Range<u32>> + Clone,
    ) -> Result<(), Error> {
        let page_of = |id: u32| (id % (1 << world.slot_bits())) as usize / PAGE;
        let pages = ids.flat_map(move |ids| page_of(ids.start)..page_of(ids.end - 1) + 1);
        let uploaded = self.upload(texels, pages);
        if uploaded.is_err() {
            self.forget();
        }
        uploaded
    }

    fn upload(&mut self, texels: &SlotTexels, pages: impl Iterator<Item = usize> + Clone) -> Result<(), Error> {
        let mut first_free = self.used;
        let mut missing = self.place(texels, pages.clone())?;
        if self.used > self.capacity {
            self.forget();
            first_free = 0;
            missing = self.place(texels, pages)?;
            let room = if self.capacity == 0 { FIRST_ROOM } else { LATER_ROOM };
            let capacity = ((self.used as f64 * room) as usize).min(texels.places(&texels.slots()).len());
            if capacity > self.capacity {
                // The old buffers go first, so that the two are never held at once.
                self.allocate(0)?;
                self.allocate(capacity).or_else(|_| self.allocate(self.used))?;
            }
        }
        let slots = |&page: &usize| slots_of(page, texels);
        self.points.fill(first_free, &missing, |page| texels.points(slots(page)));
        self.colours.fill(first_free, &missing, |page| texels.colours(slots(page)));
        if let Some((&first, &last)) = missing.iter().min().zip(missing.iter().max()) {
            self.table_texture.write(first, &self.table[first..=last]);
        }
        Ok(())
    }

    /// Gives each absent page the next free texels, and lists them in that order.
    fn place(&mut self, texels: &SlotTexels, pages: impl Iterator<Item = usize>) -> Result<Vec<usize>, Error> {
        let mut missing = Vec::new();
        for page in pages {
            if self.table[page] == ABSENT {
                let places = texels.places(&slots_of(page, texels));
                self.table[page] = (self.used as i32).wrapping_sub(places.start as i32);
                self.used += places.len();
                missing.try_push(page)?;
            }
        }
        Ok(missing)
    }

    fn forget(&mut self) {
        self.table.fill(ABSENT);
        self.used = 0;
    }

    fn allocate(&mut self, capacity: usize) -> Result<(), Error> {
        self.capacity = 0;
        self.points = BufferTexture::new::<Vec4>(&self.gl, glow::RGBA32F, capacity)?;
        self.colours = BufferTexture::new::<[u8; 4]>(&self.gl, glow::RGBA8UI, capacity)?;
        self.capacity = capacity;
        Ok(())
    }
}

fn slots_of(page: usize, texels: &SlotTexels) -> Range<usize> {
    page * PAGE..texels.slots().end.min((page + 1) * PAGE)
}

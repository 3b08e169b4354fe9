//! Occlusion culling: which primitive owns each pixel, found on all cores, a tile at a time.
//!
//! The CPU and GL round differently, so every primitive is tested twice, a little too large and a little too small.
//! A pixel where one primitive wins either way is settled here. Any other is *contested*, and GL draws each of its
//! claimants there. The picture is therefore the one that GL would draw from everything.

mod hits;
mod project;
mod tile;
mod walk;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rayon::prelude::*;

use self::tile::TILE;
use self::walk::Walk;
use super::{DrawList, Lens, World};
use crate::progress::lock;

/// The pixels from `low` up to, but not including, `high`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    /// The bottom left pixel.
    pub low: UVec2,
    /// Just past the top right one.
    pub high: UVec2,
}

impl Rect {
    /// All of a picture.
    pub fn of(size: UVec2) -> Self {
        Self { low: UVec2::ZERO, high: size }
    }

    /// The least that holds both.
    pub fn union(self, other: Self) -> Self {
        match [self, other].map(|rect| rect.size().min_element()) {
            [_, 0] => self,
            [0, _] => other,
            _ => Self { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.high - self.low
    }
}

/// How true to the scene the owners must be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// What GL would draw from everything.
    Exact,
    /// A node whose radius is under this many pixels is drawn as its stand-in, and close calls go either way.
    Coarse(f32),
}

/// One claimant of a contested pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Contest {
    /// The claimant.
    pub id: u32,
    /// Column and row.
    pub pixel: [u16; 2],
}

/// A tile with so many contests (from coincident atoms, say) that GL had better draw its claimants whole.
#[derive(Debug, Clone)]
pub struct Crowd {
    /// The tile.
    pub rect: Rect,
    /// All that may own a pixel of it.
    pub list: DrawList,
}

/// What occlusion found.
#[derive(Debug, Default)]
pub struct Owners {
    /// Whether stand-ins were allowed.
    pub coarse: bool,
    /// The lens's footprint.
    pub rect: Rect,
    /// For each pixel of that, the id of its owner; [`super::NOTHING`] if it has none, or if GL is to decide.
    pub ids: Vec<u32>,
    /// For any one pixel, in order of id.
    pub contests: Vec<Contest>,
    /// The tiles that are left to GL.
    pub crowds: Vec<Crowd>,
    /// Every id in `ids`, `contests` and `crowds`, at least once.
    seen: Vec<u32>,
}

impl Owners {
    /// Everything that owns a pixel, or may.
    pub fn visible(&mut self) -> DrawList {
        self.seen.par_sort_unstable();
        self.seen.dedup();
        DrawList::from_sorted(&self.seen)
    }
}

/// A search for the owners of a lens's pixels, which can be paused between tiles.
pub struct Occlusion {
    lens: Lens,
    detail: Detail,
    only: Option<Arc<DrawList>>,
    rect: Rect,
    next_tile: AtomicUsize,
    owners: Mutex<Owners>,
}

impl Occlusion {
    /// Begins a search among everything, or among `only`. It reuses the memory of `spare`.
    pub fn new(lens: &Lens, detail: Detail, only: Option<Arc<DrawList>>, spare: Owners) -> Self {
        let (rect, mut owners) = (lens.footprint, spare);
        (owners.rect, owners.coarse) = (rect, detail != Detail::Exact);
        owners.ids.resize(rect.size().element_product() as usize, 0);
        owners.contests.clear();
        owners.crowds.clear();
        owners.seen.clear();
        Self { lens: lens.clone(), detail, only, rect, next_tile: AtomicUsize::new(0), owners: Mutex::new(owners) }
    }

    /// Works until it is done, which it tells, or until a tile ends after the deadline.
    pub fn advance(&mut self, world: &World, deadline: Option<Instant>) -> bool {
        let grid = (self.rect.size() + TILE - 1) / TILE;
        let tiles = grid.element_product() as usize;
        let work = |_| {
            let mut walk = Walk::new(world, &self.lens, self.detail, self.only.as_deref());
            loop {
                let index = self.next_tile.fetch_add(1, Relaxed);
                if index >= tiles {
                    return;
                }
                let low = self.rect.low + UVec2::new(index as u32 % grid.x, index as u32 / grid.x) * TILE;
                let tile = walk.search(Rect { low, high: (low + TILE).min(self.rect.high) });
                tile.hand_in(&mut lock(&self.owners));
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return;
                }
            }
        };
        (0..rayon::current_num_threads().min(tiles)).into_par_iter().for_each(work);
        *self.next_tile.get_mut() >= tiles
    }

    /// What was found.
    pub fn finish(self) -> Owners {
        self.owners.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

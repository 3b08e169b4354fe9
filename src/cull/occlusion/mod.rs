//! Occlusion culling: which primitive owns each pixel, found on all cores, a tile at a time.
//!
//! The CPU and GL round differently, so every primitive is tested twice, a little too large and a little too small.
//! A pixel where one primitive wins either way is settled here. Any other is *contested*, and GL draws each of its
//! claimants there. The picture is therefore the one that GL would draw from everything.

mod hits;
mod project;
mod tile;
mod walk;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rayon::prelude::*;

use self::tile::TILE;
use self::walk::Walk;
use super::{DrawList, ViewProjection, World};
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
        DrawList::from_sorted(&self.seen)
    }
}

/// A search for the owners of a lens's pixels, which can be paused between tiles.
pub struct Occlusion {
    lens: ViewProjection,
    detail: Detail,
    only: Option<Arc<DrawList>>,
    /// How many tiles have been searched.
    done: usize,
    owners: Owners,
}

impl Occlusion {
    /// Begins a search among everything, or among `only`. It reuses the memory of `spare`.
    pub fn new(lens: &ViewProjection, detail: Detail, only: Option<Arc<DrawList>>, spare: Owners) -> Self {
        let (rect, mut owners) = (lens.footprint, spare);
        (owners.rect, owners.coarse) = (rect, detail != Detail::Exact);
        owners.ids.resize(rect.size().element_product() as usize, 0);
        owners.contests.clear();
        owners.crowds.clear();
        owners.seen.clear();
        Self { lens: lens.clone(), detail, only, done: 0, owners }
    }

    /// Works until it is done, which it tells, or until a tile ends after the deadline.
    pub fn advance(&mut self, world: &World, deadline: Option<Instant>) -> bool {
        let (rect, mut ids) = (self.owners.rect, std::mem::take(&mut self.owners.ids));
        let tiles = Mutex::new(tiles(rect, &mut ids).skip(self.done));
        let work = |_| {
            let mut walk = Walk::new(world, &self.lens, self.detail, self.only.as_deref());
            let (mut done, mut found) = (0, Owners::default());
            while let Some((rect, rows)) = { lock(&tiles).next() } {
                walk.search(rect).hand_in(rows, &mut found);
                done += 1;
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    break;
                }
            }
            (done, found)
        };
        let count = ((rect.size() + TILE - 1) / TILE).element_product() as usize;
        let shares: Vec<_> = (0..rayon::current_num_threads().min(count)).into_par_iter().map(work).collect();
        for (done, Owners { contests, crowds, seen, .. }) in shares {
            self.done += done;
            self.owners.contests.extend(contests);
            self.owners.crowds.extend(crowds);
            self.owners.seen.extend(seen);
        }
        drop(tiles);
        self.owners.ids = ids;
        self.done == count
    }

    /// What was found.
    pub fn finish(self) -> Owners {
        self.owners
    }
}

/// The tiles of a rectangle, each with its own rows of the rectangle's ids, so that no core waits for another.
fn tiles(rect: Rect, ids: &mut [u32]) -> impl Iterator<Item = (Rect, Vec<&mut [u32]>)> {
    let width = rect.size().x.max(1) as usize;
    let bands = ids.chunks_mut(width * TILE.y as usize).zip((rect.low.y..).step_by(TILE.y as usize));
    bands.flat_map(move |(band, y)| {
        let mut rows: Vec<_> = band.chunks_mut(width).map(|row| row.chunks_mut(TILE.x as usize)).collect();
        (rect.low.x..rect.high.x).step_by(TILE.x as usize).map(move |x| {
            let low = UVec2::new(x, y);
            (Rect { low, high: (low + TILE).min(rect.high) }, rows.iter_mut().filter_map(Iterator::next).collect())
        })
    })
}

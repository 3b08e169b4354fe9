//! The depth buffer of one tile, which knows each depth only as an interval.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::UVec2;

use super::project::Cover;
use super::{Contest, Crowd, Detail, Owners, Rect};
use crate::cull::tree::{LANES, each_lane};
use crate::cull::{DrawList, NOTHING, ViewProjection};

/// The largest tile. Its buffers stay in the first two levels of cache.
pub const TILE: UVec2 = UVec2::new(64, 64);

/// A vector may start at any pixel, so each row has one to spare.
const STRIDE: usize = TILE.x as usize + LANES;
const PIXELS: usize = STRIDE * TILE.y as usize;

/// With more rivals than this, a tile is a crowd.
const MOST_RIVALS: usize = PIXELS;

/// The pixels of a tile that something may cover: first column, first row, last column, last row.
pub type Patch = [u8; 4];

/// Where the rays of eight pixels meet a primitive.
pub struct Hits<S: Simd> {
    /// The rays that may meet it, no nearer than `least`.
    pub possible: mask32x8<S>,
    pub least: f32x8<S>,
    /// The rays that must meet it, no farther than `most`.
    pub certain: mask32x8<S>,
    pub most: f32x8<S>,
}

/// A claim to a pixel that neither beat its owner nor lost to it for certain.
struct Rival {
    place: usize,
    id: u32,
    least: f32,
}

pub struct Tile {
    pub rect: Rect,
    /// The ray coordinates of its columns and rows.
    pub ray_x: [f32; STRIDE],
    pub ray_y: [f32; TILE.y as usize],
    /// A pixel's owner is the primitive that is certain to be met soonest: between `least` and `most`.
    owner: [u32; PIXELS],
    least: [f32; PIXELS],
    most: [f32; PIXELS],
    exact: bool,
    rivals: Vec<Rival>,
    crowded: bool,
    contests: Vec<Contest>,
    seen: Vec<u32>,
}

impl Tile {
    pub fn new(detail: Detail) -> Box<Self> {
        Box::new(Self {
            rect: Rect::default(),
            ray_x: [0.0; STRIDE],
            ray_y: [0.0; TILE.y as usize],
            owner: [0; PIXELS],
            least: [0.0; PIXELS],
            most: [0.0; PIXELS],
            exact: detail == Detail::Exact,
            rivals: Vec::new(),
            crowded: false,
            contests: Vec::new(),
            seen: Vec::new(),
        })
    }

    #[inline(always)]
    pub fn clear(&mut self, lens: &ViewProjection, rect: Rect) {
        for (axis, rays) in [&mut self.ray_x[..], &mut self.ray_y[..]].into_iter().enumerate() {
            for (pixel, ray) in (rect.low[axis]..).zip(rays) {
                *ray = (pixel as f32 + 0.5) * lens.step[axis] + lens.corner[axis];
            }
        }
        self.owner.fill(NOTHING);
        self.least.fill(f32::INFINITY);
        self.most.fill(f32::INFINITY);
        // Nothing can win a pixel that is past the tile's edge.
        let width = rect.size().x as usize;
        self.most.chunks_exact_mut(STRIDE).for_each(|row| row[width..width + LANES].fill(f32::NEG_INFINITY));
        (self.rect, self.crowded) = (rect, false);
        self.rivals.clear();
        self.contests.clear();
        self.seen.clear();
    }

    #[inline(always)]
    pub fn place(column: usize, row: usize) -> usize {
        // The `min` costs less than the bounds checks that it removes.
        (row * STRIDE + column).min(PIXELS - LANES)
    }

    /// Which of the eight pixels from `place` something could win at this depth.
    #[inline(always)]
    pub fn open<S: Simd>(&self, place: usize, depth: f32x8<S>) -> mask32x8<S> {
        depth.simd_le(f32x8::from_slice(depth.simd, &self.most[place..place + LANES]))
    }

    /// Whether something could win any pixel of `patch` at this depth.
    #[inline(always)]
    pub fn shows<S: Simd>(&self, simd: S, patch: Patch, depth: f32) -> bool {
        let [left, bottom, right, top] = patch.map(usize::from);
        let mut column = left;
        while column <= right {
            let mut farthest = f32x8::splat(simd, f32::NEG_INFINITY);
            for row in bottom..top + 1 {
                let place = Self::place(column, row);
                farthest = farthest.max(f32x8::from_slice(simd, &self.most[place..place + LANES]));
            }
            if farthest.simd_ge(depth).to_bitmask() & ((2 << (right - column).min(LANES)) - 1) != 0 {
                return true;
            }
            column += LANES;
        }
        false
    }

    /// Those lanes of a cover that could win a pixel. For things of a pixel or two it has no branch to mispredict.
    #[inline(always)]
    pub fn showing<S: Simd>(&self, simd: S, cover: &Cover<S>) -> u32 {
        if cover.lanes & !cover.specks() != 0 {
            return cover.lanes;
        }
        let mut showing = 0;
        for lane in 0..LANES {
            let [left, bottom, right, top] = cover.patch(lane).map(usize::from);
            let depth = f32x8::splat(simd, cover.nearest[lane]);
            let open = self.open(Self::place(left, bottom), depth) | self.open(Self::place(left, top), depth);
            showing |= u32::from(open.to_bitmask() & ((2 << (right.wrapping_sub(left) % LANES)) - 1) != 0) << lane;
        }
        cover.lanes & showing
    }

    /// Lets primitive `id` claim the eight pixels from `place`.
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, simd: S, place: usize, id: u32, hits: Hits<S>) {
        let span = place..place + LANES;
        let least = f32x8::from_slice(simd, &self.least[span.clone()]);
        let most = f32x8::from_slice(simd, &self.most[span.clone()]);
        let owner = u32x8::from_slice(simd, &self.owner[span.clone()]);
        let wins = hits.certain & hits.most.simd_lt(most);
        let close = hits.possible & hits.least.simd_le(most) & !(hits.certain & hits.most.simd_lt(least));
        if close.any_true() && self.exact {
            let losers = wins.select(owner, u32x8::splat(simd, id)).to_array();
            self.note_rivals(place, close.to_bitmask() as u32, &losers, &wins.select(least, hits.least).to_array());
        }
        wins.select(hits.least, least).store_slice(&mut self.least[span.clone()]);
        wins.select(hits.most, most).store_slice(&mut self.most[span.clone()]);
        wins.select(u32x8::splat(simd, id), owner).store_slice(&mut self.owner[span]);
    }

    #[cold]
    fn note_rivals(&mut self, place: usize, lanes: u32, ids: &[u32; LANES], least: &[f32; LANES]) {
        self.rivals.extend(each_lane(lanes).map(|lane| Rival {
            place: place + lane,
            id: ids[lane],
            least: least[lane],
        }));
        if self.rivals.len() > MOST_RIVALS {
            self.crowded = true;
            self.seen.extend(self.rivals.drain(..).map(|rival| rival.id));
            self.seen.sort_unstable();
            self.seen.dedup();
        }
    }

    /// Lists the owners and the contests, once everything has been offered.
    #[inline(always)]
    pub fn close<S: Simd>(&mut self, simd: S) {
        let size = self.rect.size();
        for row in 0..size.y as usize {
            for column in (0..size.x as usize).step_by(LANES) {
                // An owner is listed where it begins, not at each of its pixels.
                let place = Self::place(column, row);
                let owner = u32x8::from_slice(simd, &self.owner[place..place + LANES]);
                let mut known = owner.simd_eq(NOTHING);
                for back in [1, STRIDE - 1, STRIDE, STRIDE + 1] {
                    if let Some(earlier) = place.checked_sub(back) {
                        known |= owner.simd_eq(u32x8::from_slice(simd, &self.owner[earlier..earlier + LANES]));
                    }
                }
                for lane in each_lane((!known).to_bitmask() as u32) {
                    self.seen.push(self.owner[place + lane]);
                }
            }
        }
        for &Rival { place, id, least } in &self.rivals {
            if least <= self.most[place] {
                let pixel = [self.rect.low.x as usize + place % STRIDE, self.rect.low.y as usize + place / STRIDE];
                let claimants = [id, std::mem::replace(&mut self.owner[place], NOTHING)].into_iter();
                let pixel = pixel.map(|coordinate| coordinate as u16);
                self.contests.extend(claimants.filter(|&id| id != NOTHING).map(|id| Contest { id, pixel }));
                self.seen.push(id);
            }
        }
        self.contests.sort_unstable();
        if self.crowded {
            self.owner.fill(NOTHING);
            self.contests.clear();
            self.seen.sort_unstable();
            self.seen.dedup();
        }
    }

    pub fn hand_in(&self, rows: Vec<&mut [u32]>, owners: &mut Owners) {
        for (to, from) in rows.into_iter().zip(self.owner.chunks_exact(STRIDE)) {
            to.copy_from_slice(&from[..to.len()]);
        }
        owners.contests.extend(&self.contests);
        owners.seen.extend(&self.seen);
        if self.crowded {
            owners.crowds.push(Crowd { rect: self.rect, list: DrawList::from_sorted(&self.seen) });
        }
    }
}

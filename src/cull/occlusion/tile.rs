//! The depth and id buffer of one tile, which knows each depth only as an interval.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::UVec2;

use super::project::ScreenBounds;
use super::{Detail, FallbackTile, PixelCandidate, VisibilityBuffer};
use crate::cull::bvh::{LANES, each_lane};
use crate::cull::{DrawList, NO_PRIMITIVE, PixelRect, ViewProjection};

/// The largest tile. Its buffers stay in the first two levels of cache.
pub const TILE: UVec2 = UVec2::new(64, 64);

/// A vector may start at any pixel, so each row has one to spare.
const STRIDE: usize = TILE.x as usize + LANES;
const PIXELS: usize = STRIDE * TILE.y as usize;

/// With more overlaps than this, a tile is left to GL.
const MAX_OVERLAPS: usize = PIXELS;

/// The pixels of a tile that something may cover, both ends included, as a byte each for left, bottom, right and top.
#[derive(Clone, Copy)]
pub struct PixelBounds([u8; 4]);

impl PixelBounds {
    #[inline(always)]
    pub fn unpack(packed: i32) -> Self {
        Self(packed.to_le_bytes())
    }

    #[inline(always)]
    pub fn left(self) -> usize {
        self.0[0].into()
    }

    #[inline(always)]
    fn bottom(self) -> usize {
        self.0[1].into()
    }

    #[inline(always)]
    pub fn right(self) -> usize {
        self.0[2].into()
    }

    #[inline(always)]
    fn top(self) -> usize {
        self.0[3].into()
    }

    #[inline(always)]
    pub fn rows(self) -> Range<usize> {
        self.bottom()..self.top() + 1
    }

    /// A bit for each of the eight pixels from `column` that is within the bounds.
    #[inline(always)]
    pub fn lanes_from(self, column: usize) -> u64 {
        (2 << (self.right() - column).min(LANES)) - 1
    }
}

/// Where the rays of eight pixels hit a primitive.
pub struct Hits<S: Simd> {
    /// The rays that may hit it, no nearer than `min_depth`.
    pub possible: mask32x8<S>,
    pub min_depth: f32x8<S>,
    /// The rays that must hit it, no farther than `max_depth`.
    pub certain: mask32x8<S>,
    pub max_depth: f32x8<S>,
}

/// A hit whose interval of depth overlapped that of the pixel's nearest.
struct DepthOverlap {
    pixel: usize,
    id: u32,
    min_depth: f32,
}

pub struct Tile {
    pub rect: PixelRect,
    /// The ray coordinates of its columns and rows.
    pub ray_x: [f32; STRIDE],
    pub ray_y: [f32; TILE.y as usize],
    /// For each pixel, the primitive that is certain to be hit soonest: between `min_depth` and `max_depth`.
    ids: [u32; PIXELS],
    min_depth: [f32; PIXELS],
    max_depth: [f32; PIXELS],
    is_exact: bool,
    overlaps: Vec<DepthOverlap>,
    is_left_to_gl: bool,
    candidates: Vec<PixelCandidate>,
    seen: Vec<u32>,
}

impl Tile {
    pub fn new(detail: Detail) -> Box<Self> {
        Box::new(Self {
            rect: PixelRect::default(),
            ray_x: [0.0; STRIDE],
            ray_y: [0.0; TILE.y as usize],
            ids: [0; PIXELS],
            min_depth: [0.0; PIXELS],
            max_depth: [0.0; PIXELS],
            is_exact: detail == Detail::Exact,
            overlaps: Vec::new(),
            is_left_to_gl: false,
            candidates: Vec::new(),
            seen: Vec::new(),
        })
    }

    #[inline(always)]
    pub fn clear(&mut self, view_projection: &ViewProjection, rect: PixelRect) {
        for (axis, rays) in [&mut self.ray_x[..], &mut self.ray_y[..]].into_iter().enumerate() {
            for (pixel, ray) in (rect.low[axis]..).zip(rays) {
                *ray = (pixel as f32 + 0.5) * view_projection.step[axis] + view_projection.corner[axis];
            }
        }
        self.ids.fill(NO_PRIMITIVE);
        self.min_depth.fill(f32::INFINITY);
        self.max_depth.fill(f32::INFINITY);
        // Nothing passes the depth test at a pixel that is past the tile's edge.
        let width = rect.size().x as usize;
        self.max_depth.chunks_exact_mut(STRIDE).for_each(|row| row[width..width + LANES].fill(f32::NEG_INFINITY));
        self.rect = rect;
        self.is_left_to_gl = false;
        self.overlaps.clear();
        self.candidates.clear();
        self.seen.clear();
    }

    /// Where a pixel is in the buffers.
    #[inline(always)]
    pub fn index(column: usize, row: usize) -> usize {
        // The `min` costs less than the bounds checks that it removes.
        (row * STRIDE + column).min(PIXELS - LANES)
    }

    /// At which of the eight pixels from `pixel` something could be visible at this depth.
    #[inline(always)]
    pub fn depth_test<S: Simd>(&self, pixel: usize, depth: f32x8<S>) -> mask32x8<S> {
        depth.simd_le(f32x8::from_slice(depth.simd, &self.max_depth[pixel..pixel + LANES]))
    }

    /// Whether something could be visible at any pixel of `bounds` at this depth.
    #[inline(always)]
    pub fn may_be_visible<S: Simd>(&self, simd: S, bounds: PixelBounds, depth: f32) -> bool {
        let mut column = bounds.left();
        while column <= bounds.right() {
            let mut farthest = f32x8::splat(simd, f32::NEG_INFINITY);
            for row in bounds.rows() {
                let pixel = Self::index(column, row);
                farthest = farthest.max(f32x8::from_slice(simd, &self.max_depth[pixel..pixel + LANES]));
            }
            if farthest.simd_ge(depth).to_bitmask() & bounds.lanes_from(column) != 0 {
                return true;
            }
            column += LANES;
        }
        false
    }

    /// Leaves out the lanes that are occluded, if all are small. For those it has no branch to mispredict.
    #[inline(always)]
    pub fn cull_small<S: Simd>(&self, simd: S, bounds: &ScreenBounds<S>) -> u32 {
        if bounds.lanes & !bounds.small_lanes() != 0 {
            return bounds.lanes;
        }
        let mut visible = 0;
        for lane in 0..LANES {
            let pixels = bounds.pixels(lane);
            let depth = f32x8::splat(simd, bounds.nearest[lane]);
            let passes = self.depth_test(Self::index(pixels.left(), pixels.bottom()), depth)
                | self.depth_test(Self::index(pixels.left(), pixels.top()), depth);
            let columns = (2 << (pixels.right().wrapping_sub(pixels.left()) % LANES)) - 1;
            visible |= u32::from(passes.to_bitmask() & columns != 0) << lane;
        }
        bounds.lanes & visible
    }

    /// Depth-tests and writes the hits of primitive `id` at the eight pixels from `pixel`.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, pixel: usize, id: u32, hits: Hits<S>) {
        let span = pixel..pixel + LANES;
        let min_depth = f32x8::from_slice(simd, &self.min_depth[span.clone()]);
        let max_depth = f32x8::from_slice(simd, &self.max_depth[span.clone()]);
        let ids = u32x8::from_slice(simd, &self.ids[span.clone()]);
        let is_nearer = hits.certain & hits.max_depth.simd_lt(max_depth);
        let overlaps =
            hits.possible & hits.min_depth.simd_le(max_depth) & !(hits.certain & hits.max_depth.simd_lt(min_depth));
        if overlaps.any_true() && self.is_exact {
            let farther_ids = is_nearer.select(ids, u32x8::splat(simd, id)).to_array();
            let farther_depths = is_nearer.select(min_depth, hits.min_depth).to_array();
            self.record_overlaps(pixel, overlaps.to_bitmask() as u32, &farther_ids, &farther_depths);
        }
        is_nearer.select(hits.min_depth, min_depth).store_slice(&mut self.min_depth[span.clone()]);
        is_nearer.select(hits.max_depth, max_depth).store_slice(&mut self.max_depth[span.clone()]);
        is_nearer.select(u32x8::splat(simd, id), ids).store_slice(&mut self.ids[span]);
    }

    #[cold]
    fn record_overlaps(&mut self, pixel: usize, lanes: u32, ids: &[u32; LANES], min_depths: &[f32; LANES]) {
        let overlap = |lane: usize| DepthOverlap { pixel: pixel + lane, id: ids[lane], min_depth: min_depths[lane] };
        self.overlaps.extend(each_lane(lanes).map(overlap));
        if self.overlaps.len() > MAX_OVERLAPS {
            self.is_left_to_gl = true;
            self.seen.extend(self.overlaps.drain(..).map(|overlap| overlap.id));
            self.seen.sort_unstable();
            self.seen.dedup();
        }
    }

    /// Lists the visible primitives and the candidates of ambiguous pixels, once everything has been written.
    #[inline(always)]
    pub fn resolve<S: Simd>(&mut self, simd: S) {
        let size = self.rect.size();
        for row in 0..size.y as usize {
            for column in (0..size.x as usize).step_by(LANES) {
                // A primitive is listed where it begins, not at each of its pixels.
                let pixel = Self::index(column, row);
                let ids = u32x8::from_slice(simd, &self.ids[pixel..pixel + LANES]);
                let mut is_listed = ids.simd_eq(NO_PRIMITIVE);
                for back in [1, STRIDE - 1, STRIDE, STRIDE + 1] {
                    if let Some(earlier) = pixel.checked_sub(back) {
                        is_listed |= ids.simd_eq(u32x8::from_slice(simd, &self.ids[earlier..earlier + LANES]));
                    }
                }
                for lane in each_lane((!is_listed).to_bitmask() as u32) {
                    self.seen.push(self.ids[pixel + lane]);
                }
            }
        }
        for &DepthOverlap { pixel, id, min_depth } in &self.overlaps {
            if min_depth <= self.max_depth[pixel] {
                let ids = [id, std::mem::replace(&mut self.ids[pixel], NO_PRIMITIVE)].into_iter();
                let pixel = [self.rect.low.x as usize + pixel % STRIDE, self.rect.low.y as usize + pixel / STRIDE];
                let pixel = pixel.map(|coordinate| coordinate as u16);
                self.candidates.extend(ids.filter(|&id| id != NO_PRIMITIVE).map(|id| PixelCandidate { id, pixel }));
                self.seen.push(id);
            }
        }
        self.candidates.sort_unstable();
        if self.is_left_to_gl {
            self.ids.fill(NO_PRIMITIVE);
            self.candidates.clear();
            self.seen.sort_unstable();
            self.seen.dedup();
        }
    }

    /// Copies its ids to `rows`, and adds its lists to those of `buffer`.
    pub fn copy_out(&self, rows: Vec<&mut [u32]>, buffer: &mut VisibilityBuffer) {
        for (to, from) in rows.into_iter().zip(self.ids.chunks_exact(STRIDE)) {
            to.copy_from_slice(&from[..to.len()]);
        }
        buffer.candidates.extend(&self.candidates);
        buffer.seen.extend(&self.seen);
        if self.is_left_to_gl {
            buffer.fallback_tiles.push(FallbackTile { rect: self.rect, list: DrawList::from_sorted(&self.seen) });
        }
    }
}

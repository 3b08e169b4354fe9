//! The depth and id buffer of one tile, which knows each depth only as an interval.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};
use glam::UVec2;

use super::blocks::{BLOCK_SIDE, BLOCKS, BLOCKS_ACROSS, PixelBounds, WIDTH, append, blocks_to_rows, rows_to_blocks};
use super::{Detail, FallbackTile, PixelCandidate, VisibilityBuffer};
use crate::cull::id_set::IdSetBuilder;
use crate::cull::{DrawList, NO_PRIMITIVE, PixelRect, ViewProjection};
use crate::simd::each_bit;

const PIXELS: usize = BLOCKS * WIDTH;

/// With more overlaps than this, a tile is left to GL.
const MAX_OVERLAPS: usize = PIXELS;

/// An array that starts at a cache line, so that no vector straddles two.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The ray coordinates of a block's pixels.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

/// Where the rays of a block hit a primitive.
pub struct Hits<S: Simd> {
    /// The rays that may hit it, no nearer than `min_depth`.
    pub possible: mask32x16<S>,
    pub min_depth: f32x16<S>,
    /// The rays that must hit it, no farther than `max_depth`.
    pub certain: mask32x16<S>,
    pub max_depth: f32x16<S>,
}

/// A hit whose interval of depth overlapped that of the pixel's nearest.
struct DepthOverlap {
    block: u8,
    lane: u8,
    id: u32,
    min_depth: f32,
}

pub struct Tile {
    rect: PixelRect,
    /// The ray coordinates of each column of blocks, and of each row.
    ray_x: Aligned<[[f32; WIDTH]; BLOCKS_ACROSS]>,
    ray_y: Aligned<[[f32; WIDTH]; BLOCKS_ACROSS]>,
    /// For each pixel, the primitive that is certain to be hit soonest: between `min_depth` and `max_depth`.
    ids: Aligned<[[u32; WIDTH]; BLOCKS]>,
    min_depth: Aligned<[[f32; WIDTH]; BLOCKS]>,
    max_depth: Aligned<[[f32; WIDTH]; BLOCKS]>,
    /// For each pixel, the depth that a hit must lie behind.
    peeled: Option<Box<Aligned<[[f32; WIDTH]; BLOCKS]>>>,
    is_exact: bool,
    overlaps: Vec<DepthOverlap>,
    /// Once there have been too many overlaps, the ids that they had.
    left_to_gl: Option<Vec<u32>>,
    /// Room for an id from each pixel, and a vector to spare.
    listed: [u32; PIXELS + WIDTH],
}

impl Tile {
    pub fn new(detail: Detail) -> Box<Self> {
        Box::new(Self {
            rect: PixelRect::default(),
            ray_x: Aligned([[0.0; WIDTH]; BLOCKS_ACROSS]),
            ray_y: Aligned([[0.0; WIDTH]; BLOCKS_ACROSS]),
            ids: Aligned([[0; WIDTH]; BLOCKS]),
            min_depth: Aligned([[0.0; WIDTH]; BLOCKS]),
            max_depth: Aligned([[0.0; WIDTH]; BLOCKS]),
            peeled: None,
            is_exact: detail == Detail::Exact,
            overlaps: Vec::new(),
            left_to_gl: None,
            listed: [0; PIXELS + WIDTH],
        })
    }

    #[inline(always)]
    pub fn clear(&mut self, view_projection: &ViewProjection, rect: PixelRect) {
        let &ViewProjection { step, corner, .. } = view_projection;
        for block in 0..BLOCKS_ACROSS {
            for lane in 0..WIDTH {
                let column = (rect.low.x as usize + block * BLOCK_SIDE + lane % BLOCK_SIDE) as i32;
                let row = (rect.low.y as usize + block * BLOCK_SIDE + lane / BLOCK_SIDE) as i32;
                self.ray_x[block][lane] = (column as f32 + 0.5) * step.x + corner.x;
                self.ray_y[block][lane] = (row as f32 + 0.5) * step.y + corner.y;
            }
        }
        self.ids.as_flattened_mut().fill(NO_PRIMITIVE);
        self.min_depth.as_flattened_mut().fill(f32::INFINITY);
        self.max_depth.as_flattened_mut().fill(f32::INFINITY);
        let size = rect.size();
        if size % BLOCK_SIDE as u32 != UVec2::ZERO {
            // Nothing passes the depth test at a pixel that is past the tile's edge.
            for (index, depth) in self.max_depth.as_flattened_mut().iter_mut().enumerate() {
                if pixel_of(index / WIDTH, index % WIDTH).cmpge(size).any() {
                    *depth = f32::NEG_INFINITY;
                }
            }
        }
        self.rect = rect;
        self.left_to_gl = None;
        self.overlaps.clear();
    }

    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S, block: u8) -> Rays<S> {
        Rays {
            x: f32x16::load_array(simd, self.ray_x[usize::from(block) % BLOCKS_ACROSS]),
            y: f32x16::load_array(simd, self.ray_y[usize::from(block) / BLOCKS_ACROSS]),
        }
    }

    /// At which pixels of a block, within `bounds`, something could be visible at this depth.
    #[inline(always)]
    pub fn depth_test<S: Simd>(&self, simd: S, block: u8, bounds: PixelBounds, depth: f32) -> mask32x16<S> {
        bounds.covers(simd, block) & f32x16::load_array(simd, self.max_depth[usize::from(block)]).simd_ge(depth)
    }

    /// Whether something could be visible at any pixel of `bounds` at this depth.
    #[inline(always)]
    pub fn may_be_visible<S: Simd>(&self, simd: S, bounds: PixelBounds, depth: f32) -> bool {
        let blocks = bounds.blocks();
        for row in 0..blocks.height {
            let first = blocks.first + row * BLOCKS_ACROSS;
            for block in first..first + blocks.width {
                if self.depth_test(simd, block as u8, bounds, depth).any_true() {
                    return true;
                }
            }
        }
        false
    }

    /// Depth-tests and writes the hits of primitive `id`, which lies within `bounds`, in a block.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, block: u8, bounds: PixelBounds, id: u32, mut hits: Hits<S>) {
        let index = usize::from(block);
        if let Some(peeled) = &self.peeled {
            let front = f32x16::load_array(simd, peeled[index]);
            hits.possible &= !(hits.certain & hits.max_depth.simd_le(front));
            hits.certain &= hits.min_depth.simd_gt(front);
        }
        let min_depth = f32x16::load_array(simd, self.min_depth[index]);
        let max_depth = f32x16::load_array(simd, self.max_depth[index]);
        let ids = u32x16::load_array(simd, self.ids[index]);
        // Where GL is not asked, a ray between two triangles must hit one of them.
        let counted = if self.is_exact { hits.certain } else { hits.possible & bounds.covers(simd, block) };
        let is_nearer = counted & hits.max_depth.simd_lt(max_depth);
        let overlaps =
            hits.possible & hits.min_depth.simd_le(max_depth) & !(hits.certain & hits.max_depth.simd_lt(min_depth));
        if overlaps.any_true() && self.is_exact {
            let lanes = (overlaps & bounds.covers(simd, block)).to_bitmask();
            let farther_ids = is_nearer.select(ids, u32x16::splat(simd, id)).to_array();
            let farther_depths = is_nearer.select(min_depth, hits.min_depth).to_array();
            self.record_overlaps(block, lanes, &farther_ids, &farther_depths);
        }
        self.min_depth[index] = is_nearer.select(hits.min_depth, min_depth).to_array();
        self.max_depth[index] = is_nearer.select(hits.max_depth, max_depth).to_array();
        self.ids[index] = is_nearer.select(u32x16::splat(simd, id), ids).to_array();
    }

    #[cold]
    fn record_overlaps(&mut self, block: u8, lanes: u64, ids: &[u32; WIDTH], min_depths: &[f32; WIDTH]) {
        for lane in each_bit(lanes) {
            self.overlaps.push(DepthOverlap { block, lane: lane as u8, id: ids[lane], min_depth: min_depths[lane] });
        }
        if self.overlaps.len() > MAX_OVERLAPS {
            let ids = self.left_to_gl.get_or_insert_default();
            ids.extend(self.overlaps.drain(..).map(|overlap| overlap.id));
            ids.sort_unstable();
            ids.dedup();
        }
    }

    /// Once everything has been written: adds what may be visible to `visible`, and what GL must decide to `buffer`.
    #[inline(always)]
    pub fn resolve<S: Simd>(&mut self, simd: S, visible: &mut IdSetBuilder, buffer: &mut VisibilityBuffer) {
        // A primitive is listed where it begins, not at each of its pixels.
        let mut count = 0;
        let mut before = u32x16::splat(simd, NO_PRIMITIVE);
        let mut covered_columns = 0;
        for (index, &block) in self.ids.iter().enumerate() {
            let ids = u32x16::load_array(simd, block);
            let is_listed = ids.simd_eq(NO_PRIMITIVE)
                | ids.simd_eq(before.slide::<{ WIDTH - 1 }>(ids))
                | ids.simd_eq(before.slide::<{ WIDTH - BLOCK_SIDE }>(ids))
                | ids.simd_eq(before.slide::<{ BLOCK_SIDE - 1 }>(ids));
            append(&mut self.listed, &mut count, ids, !is_listed);
            covered_columns |= u16::from(ids.simd_ne(NO_PRIMITIVE).any_true()) << (index % BLOCKS_ACROSS);
            before = ids;
        }
        visible.extend(&self.listed[..count]);

        let first_candidate = buffer.candidates.len();
        for &DepthOverlap { block, lane, id, min_depth } in &self.overlaps {
            let block = usize::from(block);
            let lane = usize::from(lane);
            if min_depth <= self.max_depth[block][lane] {
                let ids = [id, std::mem::replace(&mut self.ids[block][lane], NO_PRIMITIVE)].into_iter();
                let pixel = (self.rect.low + pixel_of(block, lane)).as_u16vec2().to_array();
                buffer.candidates.extend(ids.filter(|&id| id != NO_PRIMITIVE).map(|id| PixelCandidate { id, pixel }));
                visible.extend(&[id]);
                covered_columns |= 1 << (block % BLOCKS_ACROSS);
            }
        }
        buffer.candidates[first_candidate..].sort_unstable();

        if let Some(mut ids) = self.left_to_gl.take() {
            visible.extend(&ids);
            ids.extend(&self.listed[..count]);
            ids.extend(buffer.candidates.drain(first_candidate..).map(|candidate| candidate.id));
            ids.sort_unstable();
            buffer.fallback_tiles.push(FallbackTile { rect: self.rect, list: DrawList::from_sorted(&ids) });
            self.ids.as_flattened_mut().fill(NO_PRIMITIVE);
            covered_columns = u16::MAX;
        }
        if covered_columns != 0 {
            let PixelRect { low, high } = self.rect;
            let left = low.x + covered_columns.trailing_zeros() * BLOCK_SIDE as u32;
            let right = low.x + (covered_columns.ilog2() + 1) * BLOCK_SIDE as u32;
            buffer.covered.push(PixelRect { low: low.with_x(left), high: high.with_x(right.min(high.x)) });
        }
    }

    /// Copies its ids to its rows of the picture.
    #[inline(always)]
    pub fn copy_out(&self, rows: &mut [&mut [u32]]) {
        blocks_to_rows(&self.ids, rows);
    }

    /// Lets nothing be drawn beyond these rows of depths.
    #[inline(always)]
    pub fn load_depths(&mut self, rows: &[&mut [f32]]) {
        rows_to_blocks(rows.iter().map(|row| &**row), &mut self.max_depth);
    }

    /// Lets nothing be drawn at or in front of these depths, which cover a picture that is `width` pixels wide.
    pub fn peel(&mut self, depths: &[f32], width: u32) {
        let PixelRect { low, high } = self.rect;
        let rows = (low.y..high.y).map(|row| &depths[(row * width + low.x) as usize..(row * width + high.x) as usize]);
        rows_to_blocks(rows, self.peeled.get_or_insert_with(|| Box::new(Aligned([[0.0; WIDTH]; BLOCKS]))));
    }

    /// Copies its depths to its rows of the picture.
    #[inline(always)]
    pub fn copy_out_depths(&self, rows: &mut [&mut [f32]]) {
        blocks_to_rows(&self.max_depth, rows);
    }
}

/// The column and row in a tile of a block's lane.
fn pixel_of(block: usize, lane: usize) -> UVec2 {
    let column = block % BLOCKS_ACROSS * BLOCK_SIDE + lane % BLOCK_SIDE;
    let row = block / BLOCKS_ACROSS * BLOCK_SIDE + lane / BLOCK_SIDE;
    UVec2::new(column as u32, row as u32)
}

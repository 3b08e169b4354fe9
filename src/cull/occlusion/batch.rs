//! Rasterises primitives of one kind into a tile, a batch at a time.
//!
//! Most primitives cover a few pixels, and a branch for each would often be mispredicted. So there are three loops with
//! no such branch: one lists the blocks that each primitive touches, one keeps the pairs that pass an early depth test,
//! and one casts their rays.
//!
//! A ray counts as a hit if it leaves the primitive beyond the near plane, and its depth is where it enters, even if
//! that is before the plane. Caps then have depths as distinct as any others.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::blocks::{BLOCKS, BLOCKS_ACROSS, BlockRect, BlockRows, PixelBounds, WIDTH, append};
use super::project::{ScreenBounds, TileProjection};
use super::tile::{Aligned, Hits, Rays, Tile};

/// The most primitives in a batch.
pub const BATCH: usize = 128;

/// Pairs of a primitive and a block are drawn once there are so many, and then hide later ones.
const PAIRS_AT_ONCE: usize = 256;
/// The same when the primitives are drawn front to back.
const SORTED_PAIRS_AT_ONCE: usize = 48;
/// Room for those and the blocks of one more primitive, or for a batch of small ones.
const MAX_PAIRS: usize = 4 * BATCH;
const _: () = assert!(PAIRS_AT_ONCE + BLOCKS <= MAX_PAIRS);

const LANE_INDICES: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A value for each primitive of a batch.
pub struct Column(Aligned<[f32; BATCH]>);

impl Default for Column {
    fn default() -> Self {
        Self(Aligned([0.0; BATCH]))
    }
}

impl Column {
    /// Sets those of the primitives from `first` on.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, values: f32x16<S>) {
        self.0.as_chunks_mut().0[first % BATCH / WIDTH] = values.to_array();
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> f32 {
        self.0[index % BATCH]
    }
}

/// The primitives of a batch, in eye space. `shaders/primitives.glsl` casts the same rays for GL.
pub trait Primitives {
    /// Leaves out rays that surely miss one of them, if that costs far less than [`Primitives::intersect`].
    #[inline(always)]
    fn may_hit<S: Simd>(&self, _index: usize, rays: Rays<S>) -> mask32x16<S> {
        mask32x16::splat(rays.x.simd, true)
    }

    /// Casts a block's rays at one of them.
    fn intersect<S: Simd>(&self, index: usize, projection: &TileProjection, rays: Rays<S>) -> Hits<S>;
}

/// Where the primitives of a batch lie on the screen.
pub struct Batch {
    nearest: Column,
    pixels: Aligned<[i32; BATCH]>,
    /// For each that is over two blocks wide or high, the bits of its least depth with its index in place of the lowest.
    keys: [u32; BATCH + WIDTH],
    len: usize,
    /// The index of a block in the lowest byte, and that of a primitive in the next.
    pairs: [u32; MAX_PAIRS + WIDTH],
    listed: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            nearest: Column::default(),
            pixels: Aligned([0; BATCH]),
            keys: [0; BATCH + WIDTH],
            len: 0,
            listed: 0,
            pairs: [0; MAX_PAIRS + WIDTH],
        }
    }
}

impl Batch {
    /// Adds those of the sixteen primitives from `first` on that may cover a pixel.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, first: usize, bounds: &ScreenBounds<S>) {
        self.nearest.set(first, bounds.nearest);
        self.pixels.as_chunks_mut().0[first % BATCH / WIDTH] = bounds.pixels.to_array();
        let indices = u32x16::load_array(simd, LANE_INDICES) + first as u32;
        let blocks = BlockRect::of(bounds.pixels);
        let is_kept = mask32x16::from_bitmask(simd, bounds.lanes.into());
        let is_small = is_kept & blocks.width.max(blocks.height).simd_le(2);
        if is_small.any_true() {
            let pairs = indices * BLOCKS as u32 + blocks.first.cast_unsigned();
            let is_wide = is_small & blocks.width.simd_gt(1);
            let is_high = is_small & blocks.height.simd_gt(1);
            append(&mut self.pairs, &mut self.listed, pairs, is_small);
            append(&mut self.pairs, &mut self.listed, pairs + 1, is_wide);
            append(&mut self.pairs, &mut self.listed, pairs + BLOCKS_ACROSS as u32, is_high);
            append(&mut self.pairs, &mut self.listed, pairs + (BLOCKS_ACROSS as u32 + 1), is_wide & is_high);
        }
        // Depths that are not negative sort as their bits do.
        let depths = bounds.nearest.max(0.0).to_bits() & !(BATCH as u32 - 1);
        append(&mut self.keys, &mut self.len, depths | indices, is_kept & !is_small);
    }

    /// Draws and forgets what was added. Sorting pays where the primitives are large and hide one another.
    #[simd]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        primitives: &impl Primitives,
        id_of: impl Fn(usize) -> u32,
        front_to_back: bool,
        projection: &TileProjection,
        tile: &mut Tile,
    ) {
        let len = std::mem::take(&mut self.len);
        if front_to_back {
            self.keys[..len].sort_unstable();
        }
        let pairs_at_once = if front_to_back { SORTED_PAIRS_AT_ONCE } else { PAIRS_AT_ONCE };
        let projection = *projection;
        let mut next = 0;
        let mut listed = std::mem::take(&mut self.listed);
        while next < len || listed > 0 {
            while next < len && listed < pairs_at_once {
                listed = self.list_pairs(simd, self.keys[next] as usize % BATCH, listed);
                next += 1;
            }

            let mut kept = 0;
            for position in 0..listed {
                let pair = self.pairs[position % MAX_PAIRS];
                let (index, block) = unpack(pair);
                let passes = tile.depth_test(simd, block, PixelBounds(self.pixels[index]), self.nearest.get(index))
                    & primitives.may_hit(index, tile.rays(simd, block));
                self.pairs[kept % MAX_PAIRS] = pair;
                kept += usize::from(passes.any_true());
            }

            for &pair in &self.pairs[..kept] {
                let (index, block) = unpack(pair);
                let hits = primitives.intersect(index, &projection, tile.rays(simd, block));
                tile.write(simd, block, PixelBounds(self.pixels[index]), id_of(index), hits);
            }
            listed = 0;
        }
    }

    /// Lists a primitive's pairs after the first `listed`, and gives how many there then are.
    #[inline(always)]
    fn list_pairs<S: Simd>(&mut self, simd: S, index: usize, mut listed: usize) -> usize {
        let blocks = PixelBounds(self.pixels[index]).blocks();
        let pattern = BlockRows::of_width(blocks.width);
        let mut first = index * BLOCKS + blocks.first;
        let mut rows_left = blocks.height;
        loop {
            let pairs = u32x16::load_array(simd, pattern.offsets) + first as u32;
            pairs.store_slice(&mut self.pairs[listed % MAX_PAIRS..][..WIDTH]);
            if rows_left <= pattern.rows {
                return listed + rows_left * blocks.width;
            }
            listed += pattern.rows * blocks.width;
            first += pattern.rows * BLOCKS_ACROSS;
            rows_left -= pattern.rows;
        }
    }
}

/// A pair's primitive and block.
#[inline(always)]
fn unpack(pair: u32) -> (usize, u8) {
    (pair as usize / BLOCKS % BATCH, pair as u8)
}

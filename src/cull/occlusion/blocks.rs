//! A tile's pixels in blocks of 4 × 4, each of which fills one SIMD vector.

use std::ops::{Add, BitAnd, Mul, Not, Shr, Sub};

use fearless_simd::{Simd, i32x16, mask32x16, prelude::*, u32x16};
use glam::UVec2;

/// Pixels to a block, and primitives to a vector.
pub const WIDTH: usize = 16;

/// Pixels along a block's side.
pub const BLOCK_SIDE: usize = 4;

/// Blocks along a tile's side. A block's index, which runs row by row, then fits a byte.
pub const BLOCKS_ACROSS: usize = 16;
pub const BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;

/// The largest tile. Its buffers stay in the first two levels of cache.
pub const TILE: UVec2 = UVec2::splat((BLOCK_SIDE * BLOCKS_ACROSS) as u32);

/// The greatest value of a byte of [`PixelBounds`].
const MAX_COORDINATE: i32 = 127;

/// The highest bit of each of those bytes.
const SIGNS: i32 = 0x8080_8080_u32.cast_signed();

/// The bounds of the one pixel at a column and a row.
const fn pixel_bounds(column: usize, row: usize) -> i32 {
    let low = (column | row << 8) as i32;
    low | ((MAX_COORDINATE << 8 | MAX_COORDINATE) - low) << 16
}

/// The bounds of each pixel of the first block.
const FIRST_BLOCK: [i32; WIDTH] = {
    let mut pixels = [0; WIDTH];
    let mut lane = 0;
    while lane < WIDTH {
        pixels[lane] = pixel_bounds(lane % BLOCK_SIDE, lane / BLOCK_SIDE);
        lane += 1;
    }
    pixels
};

/// What is added to those for each block.
static BLOCK_OFFSETS: [i32; BLOCKS] = {
    let mut offsets = [0; BLOCKS];
    let mut block = 0;
    while block < BLOCKS {
        offsets[block] =
            pixel_bounds(block % BLOCKS_ACROSS * BLOCK_SIDE, block / BLOCKS_ACROSS * BLOCK_SIDE) - FIRST_BLOCK[0];
        block += 1;
    }
    offsets
};

/// The pixels of a tile that something may cover, both ends included. Its bytes are the left and the bottom, and then
/// the right and the top as counted down from [`MAX_COORDINATE`]. So one subtraction tests a pixel against all four.
#[derive(Clone, Copy)]
pub struct PixelBounds(pub i32);

impl PixelBounds {
    /// The bytes that one axis gives to sixteen bounds.
    #[inline(always)]
    pub fn pack<S: Simd>(axis: usize, first: i32x16<S>, last: i32x16<S>) -> i32x16<S> {
        (first | (MAX_COORDINATE - last) << 16) << (8 * axis as u32)
    }

    /// The pixels of a block that are within it.
    #[inline(always)]
    pub fn covers<S: Simd>(self, simd: S, block: u8) -> mask32x16<S> {
        let pixels = i32x16::load_array(simd, FIRST_BLOCK) + BLOCK_OFFSETS[usize::from(block)];
        ((pixels - self.0) & SIGNS).simd_eq(0)
    }

    /// The blocks that it touches.
    #[inline(always)]
    pub fn blocks(self) -> BlockRect<usize> {
        let BlockRect { first, width, height } = BlockRect::of(self.0);
        BlockRect { first: first as usize, width: width as usize, height: height as usize }
    }
}

/// A rectangle of blocks, or sixteen of them.
#[derive(Clone, Copy)]
pub struct BlockRect<T> {
    /// The index of the bottom left one.
    pub first: T,
    pub width: T,
    pub height: T,
}

impl<T> BlockRect<T>
where
    T: Copy + Not<Output = T> + Add<Output = T> + Sub<Output = T> + Shr<u32, Output = T>,
    T: Add<i32, Output = T> + Mul<i32, Output = T> + BitAnd<i32, Output = T>,
{
    /// Those that packed [`PixelBounds`] touch.
    #[inline(always)]
    pub fn of(bounds: T) -> Self {
        let block = |bytes: T, byte: u32| bytes >> (8 * byte + BLOCK_SIDE.ilog2()) & (BLOCKS_ACROSS as i32 - 1);
        let [left, bottom] = [block(bounds, 0), block(bounds, 1)];
        let [right, top] = [block(!bounds, 2), block(!bounds, 3)];
        Self { first: bottom * BLOCKS_ACROSS as i32 + left, width: right - left + 1, height: top - bottom + 1 }
    }
}

/// As many whole rows of a rectangle of blocks as a vector holds.
#[derive(Clone, Copy)]
pub struct BlockRows {
    /// Of each block from the first.
    pub offsets: [u32; WIDTH],
    pub rows: usize,
}

impl BlockRows {
    #[inline(always)]
    pub fn of_width(width: usize) -> &'static Self {
        static BY_WIDTH: [BlockRows; BLOCKS_ACROSS] = {
            let mut table = [BlockRows { offsets: [0; WIDTH], rows: 0 }; BLOCKS_ACROSS];
            let mut entry = 0;
            while entry < BLOCKS_ACROSS * WIDTH {
                let width = entry / WIDTH + 1;
                let lane = entry % WIDTH;
                table[width - 1].offsets[lane] = (lane / width * BLOCKS_ACROSS + lane % width) as u32;
                table[width - 1].rows = WIDTH / width;
                entry += 1;
            }
            table
        };
        &BY_WIDTH[(width - 1) % BLOCKS_ACROSS]
    }
}

/// Adds the chosen values to a list that has a vector's length to spare.
#[inline(always)]
pub fn append<S: Simd>(list: &mut [u32], len: &mut usize, values: u32x16<S>, chosen: mask32x16<S>) {
    values.compress(chosen).store_slice(&mut list[*len..][..WIDTH]);
    *len += chosen.to_bitmask().count_ones() as usize;
}

/// Copies a value for each pixel of a tile to its rows of the picture.
#[inline(always)]
pub fn blocks_to_rows<T: Copy + Default>(blocks: &[[T; WIDTH]; BLOCKS], rows: &mut [&mut [T]]) {
    for (row, to) in rows.iter_mut().enumerate() {
        let blocks = &blocks[row / BLOCK_SIDE * BLOCKS_ACROSS..][..BLOCKS_ACROSS];
        let mut values = [[T::default(); BLOCK_SIDE]; BLOCKS_ACROSS];
        for (values, block) in values.iter_mut().zip(blocks) {
            *values = block.as_chunks().0[row % BLOCK_SIDE];
        }
        match to.as_mut_array::<{ TILE.x as usize }>() {
            Some(whole_row) => whole_row.copy_from_slice(values.as_flattened()),
            None => to.copy_from_slice(&values.as_flattened()[..to.len()]),
        }
    }
}

/// The reverse. Pixels that are past the ends of the rows stay as they are.
#[inline(always)]
pub fn rows_to_blocks<'a>(rows: impl Iterator<Item = &'a [f32]>, blocks: &mut [[f32; WIDTH]; BLOCKS]) {
    for (row, from) in rows.enumerate() {
        let blocks = &mut blocks[row / BLOCK_SIDE * BLOCKS_ACROSS..][..BLOCKS_ACROSS];
        let (whole, rest) = from.as_chunks::<BLOCK_SIDE>();
        for (block, values) in blocks.iter_mut().zip(whole) {
            block.as_chunks_mut().0[row % BLOCK_SIDE] = *values;
        }
        if let Some(block) = blocks.get_mut(whole.len()) {
            block[row % BLOCK_SIDE * BLOCK_SIDE..][..rest.len()].copy_from_slice(rest);
        }
    }
}

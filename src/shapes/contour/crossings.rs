//! Where a surface crosses the cells of one block of samples.
//!
//! A block is made of *bricks*, which are cubes of 64 samples. A cell is in the brick of its first corner.

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};
use glam::{UVec3, Vec3, Vec4};

use super::cases::{CASES, EDGES, edge_ends, set_bits};
use super::packet::{LANES, Vec3Packet, first_lanes, gather};
use super::table::Table;
use crate::progress::Stopped;

/// The samples along a block's edge. The last are also the first of the next block.
pub const SAMPLES: usize = 16;
/// The cells along a block's edge.
pub const CELLS: usize = SAMPLES - 1;
/// The samples in a block.
pub const BLOCK_SAMPLES: usize = SAMPLES.pow(3);
/// The samples along a brick's edge, and the bricks along a block's.
pub const BRICK: usize = 4;
/// The bricks in a block.
pub const BRICKS: usize = BRICK.pow(3);
/// The bits of a sample's index that tell its brick.
const BRICK_BITS: u16 = 0xCCC;
/// Of four rows of bits in one word, those of the first brick.
const FIRST_BRICK_OF_ROWS: u64 = 0x000F_000F_000F_000F;

/// A block's samples, by z, y and x.
pub type Samples = [[[f32; SAMPLES]; SAMPLES]; SAMPLES];

/// A patch of the surface in one cell, which becomes a vertex.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// The index of the cell's first corner among the block's samples.
    pub sample: u16,
    /// The index of the cell's case in [`CASES`].
    pub code: u8,
    /// Which of that case's patches it is.
    pub patch: u8,
}

impl Crossing {
    /// The cell's place in the block.
    #[inline(always)]
    pub fn cell(self) -> UVec3 {
        unflatten(self.sample.into(), SAMPLES)
    }

    /// The index of its brick.
    pub fn brick(self) -> usize {
        (self.cell() / BRICK as u32).dot(UVec3::new(1, BRICK as u32, BRICK.pow(2) as u32)) as usize
    }

    #[inline(always)]
    pub fn is_in_same_brick(&self, other: &Self) -> bool {
        (self.sample ^ other.sample) & BRICK_BITS == 0
    }

    /// The edges of the cell that it crosses, as bits.
    #[inline(always)]
    pub fn edges(self) -> u16 {
        CASES[usize::from(self.code)].edges_of(self.patch)
    }
}

/// Where a corner of a cell lies. Bit 0 of the corner steps along x, 1 along y and 2 along z.
#[inline(always)]
pub fn corner_offset(corner: usize) -> UVec3 {
    unflatten(corner, 2)
}

/// How much the index of a sample grows from the first corner of a cell to another.
#[inline(always)]
pub fn corner_step(corner: usize) -> usize {
    (corner & 1) + (corner >> 1 & 1) * SAMPLES + (corner >> 2) * SAMPLES * SAMPLES
}

/// The place of a brick's first sample in its block.
#[inline(always)]
pub fn brick_corner(brick: usize) -> UVec3 {
    unflatten(brick, BRICK) * BRICK as u32
}

/// The place of an item in a cube that is stored by z, y and x.
#[inline(always)]
fn unflatten(index: usize, edge: usize) -> UVec3 {
    UVec3::new((index % edge) as u32, (index / edge % edge) as u32, (index / edge / edge) as u32)
}

/// Lists the crossings of a block, brick by brick. Those of one cell are consecutive.
#[inline(always)]
pub fn find_crossings<S: Simd>(simd: S, samples: &Samples, crossings: &mut Vec<Crossing>) {
    const ROWS: usize = SAMPLES * SAMPLES;
    let mut inside = [0u16; ROWS + SAMPLES + 1];
    for (bits, row) in inside.iter_mut().zip(samples.as_flattened()) {
        *bits = f32x16::load_array_ref(simd, row).simd_gt(0.0).to_bitmask() as u16;
    }
    let around = |row: usize| [inside[row], inside[row + 1], inside[row + SAMPLES], inside[row + SAMPLES + 1]];
    let mut crossed = [0u16; ROWS];
    for (row, crossed) in crossed[..CELLS * SAMPLES].iter_mut().enumerate() {
        let [a, b, c, d] = around(row);
        let any = a | b | c | d;
        let all = a & b & c & d;
        let cells = if row % SAMPLES == CELLS { 0 } else { (1 << CELLS) - 1 };
        *crossed = (any | any >> 1) & !(all & all >> 1) & cells;
    }

    let cases = &*CASES;
    let words: [u64; ROWS / BRICK] = bytemuck::cast(crossed);
    crossings.clear();
    for brick in 0..BRICKS {
        let [x, y, z] = brick_corner(brick).as_usizevec3().to_array();
        let layer =
            |layer: usize| (words[((z + layer) * SAMPLES + y) / BRICK] >> x & FIRST_BRICK_OF_ROWS) << (BRICK * layer);
        for bit in set_bits(layer(0) | layer(1) | layer(2) | layer(3)) {
            let row = ((z + bit / BRICK % BRICK) * SAMPLES + y + bit / SAMPLES) % ROWS;
            let column = x + bit % BRICK;
            let code = around(row).iter().rev().fold(0, |code, bits| code << 2 | (bits >> column & 3) as u8);
            let first = Crossing { sample: (row * SAMPLES + column) as u16, code, patch: 0 };
            crossings.push(first);
            for patch in 1..cases[usize::from(code)].patches {
                crossings.push(Crossing { patch, ..first });
            }
        }
    }
}

/// For each crossing, the mean of the places in the block where the samples pass zero along its edges.
#[inline(always)]
pub fn find_places<S: Simd>(
    simd: S,
    samples: &Samples,
    crossings: &[Crossing],
    places: &mut Table<3>,
) -> Result<(), Stopped> {
    places.clear();
    for crossings in crossings.chunks(LANES) {
        let mut edges = [0; LANES];
        let mut indices = [0; LANES];
        for (lane, crossing) in crossings.iter().enumerate() {
            edges[lane] = crossing.edges().into();
            indices[lane] = crossing.sample.into();
        }
        let faces = corner_samples(simd, samples, crossings);
        let corners = faces.as_flattened();
        let edges = u32x16::load_array(simd, edges);
        let indices = u32x16::load_array(simd, indices);
        let place = [
            mean_along::<S, 0>(corners, edges, indices),
            mean_along::<S, 1>(corners, edges, indices),
            mean_along::<S, 2>(corners, edges, indices),
        ];
        places.push(first_lanes(simd, crossings.len()), place)?;
    }
    Ok(())
}

/// The samples at the corners of the cells of up to a packet of crossings, for each of two faces along z.
#[inline(always)]
pub fn corner_samples<S: Simd>(simd: S, samples: &Samples, crossings: &[Crossing]) -> [[f32x16<S>; 4]; 2] {
    let face = |lane: usize, step: usize| {
        let first = crossings.get(lane).map_or(0, |crossing| crossing.sample.into()) + step;
        let face = &samples.as_flattened().as_flattened()[first..first + SAMPLES + 2];
        Vec4::new(face[0], face[1], face[SAMPLES], face[SAMPLES + 1])
    };
    [gather(simd, |lane| face(lane, 0)), gather(simd, |lane| face(lane, SAMPLES * SAMPLES))]
}

/// How fast the samples at the corners of cells grow along each axis.
#[inline(always)]
pub fn cell_gradient<S: Simd>(corners: &[f32x16<S>]) -> Vec3Packet<S> {
    let simd = corners[0].simd;
    let mut sum = Vec3Packet::splat(simd, Vec3::ZERO);
    for (corner, &samples) in corners.iter().enumerate() {
        sum = sum + Vec3Packet::splat(simd, corner_offset(corner).as_vec3() / 2.0 - 0.25) * samples;
    }
    sum
}

/// One coordinate of the places of [`find_places`].
#[inline(always)]
fn mean_along<S: Simd, const AXIS: usize>(corners: &[f32x16<S>], edges: u32x16<S>, indices: u32x16<S>) -> f32x16<S> {
    // The edges that lie in the cell's far face add 1 each.
    let far_edges = (0..EDGES).fold(0, |bits, edge| bits | (edge_ends(edge)[0] >> AXIS & 1) << edge);
    let mut sum: f32x16<S> = (edges & far_edges as u32).count_ones().to_float();
    for edge in 4 * AXIS..4 * AXIS + 4 {
        let [from, to] = edge_ends(edge);
        sum = (edges & 1 << edge).simd_ne(0).select(sum + corners[from] / (corners[from] - corners[to]), sum);
    }
    let cell = indices >> (AXIS as u32 * SAMPLES.ilog2()) & (SAMPLES as u32 - 1);
    cell.to_float::<f32x16<S>>() + sum / edges.count_ones().to_float::<f32x16<S>>()
}

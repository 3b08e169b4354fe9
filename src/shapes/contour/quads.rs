//! Joins the vertices of surface nets: each crossed edge gets a quad between the four cells around it.

use glam::{IVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::cases::{CASES, edge_ends};
use super::crossings::{BLOCK_SAMPLES, CELLS, Crossing, corner_offset, corner_step};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};
use crate::shapes::mesh::{retain_branchless, split_into};

/// The edges along each axis that leave the first corner of a cell, as bits.
const FIRST_EDGES: u16 = 1 | 1 << 4 | 1 << 8;
/// The corner of a cell that lies opposite the first.
const LAST_CORNER: usize = 7;
/// Stands for the vertex of a cell that is not crossed. It stays beyond all vertices when a patch is added.
const NO_VERTEX: u32 = 1 << 31;

/// A block that the surface crosses.
pub struct CrossedBlock {
    place: IVec3,
    crossings: Vec<Crossing>,
    /// The indices of those in cells that touch the next block along any axis.
    border: Vec<u16>,
    quads: usize,
    first_vertex: u32,
}

impl CrossedBlock {
    #[inline(always)]
    pub fn new(place: IVec3, crossings: &[Crossing]) -> Result<Self, Stopped> {
        let mut border = (0..crossings.len() as u16).try_collect_vec()?;
        retain_branchless(&mut border, |index| crossings[usize::from(index)].cell().max_element() == CELLS as u32 - 1);
        let mut quads = 0;
        for crossing in crossings {
            quads += (crossing.edges() & FIRST_EDGES).count_ones() as usize;
        }
        Ok(Self {
            place,
            crossings: memory::cloned(crossings)?,
            border: memory::cloned(&border)?,
            quads,
            first_vertex: 0,
        })
    }
}

/// The order of blocks.
pub fn sort_key(place: &IVec3) -> [i32; 3] {
    [place.z, place.y, place.x]
}

/// The triangles of some blocks, which are in order, and have a vertex for each crossing.
pub fn connect(mut blocks: Vec<CrossedBlock>, positions: &[Vec3]) -> Result<Vec<[u32; 3]>, Stopped> {
    let mut vertices = 0;
    for block in &mut blocks {
        block.first_vertex = vertices;
        vertices += block.crossings.len() as u32;
    }
    let lengths = blocks.iter().map(|block| block.quads).try_collect_vec()?;
    let mut quads = memory::zeroed(lengths.iter().sum())?;
    blocks.par_iter().zip(split_into(&mut quads, &lengths)?).for_each(|(block, quads)| {
        CellTable::new(block, &blocks).connect(block, positions, quads);
    });
    Ok(quads.into_flattened())
}

/// The cells of a block and those just behind it, by the index of their last corner among its samples.
struct CellTable {
    first_vertices: [u32; BLOCK_SAMPLES],
    codes: [u8; BLOCK_SAMPLES],
}

impl CellTable {
    #[inline(always)]
    fn new(block: &CrossedBlock, blocks: &[CrossedBlock]) -> Self {
        let mut table = Self { first_vertices: [NO_VERTEX; BLOCK_SAMPLES], codes: [0; BLOCK_SAMPLES] };
        let last_corner = |crossing: Crossing| usize::from(crossing.sample) + corner_step(LAST_CORNER);
        for (&crossing, vertex) in block.crossings.iter().zip(block.first_vertex..) {
            table.insert(last_corner(crossing), crossing, vertex);
        }
        for corner in 1..=LAST_CORNER {
            let key = sort_key(&(block.place - corner_offset(corner).as_ivec3()));
            let Ok(index) = blocks.binary_search_by_key(&key, |other| sort_key(&other.place)) else { continue };
            let behind = &blocks[index];
            // The samples that the two share have all bits of their index set along the axes in which the blocks differ.
            let shift = corner_step(corner) * CELLS;
            for &index in &behind.border {
                let crossing = behind.crossings[usize::from(index)];
                if last_corner(crossing) & shift == shift {
                    table.insert(last_corner(crossing) - shift, crossing, behind.first_vertex + u32::from(index));
                }
            }
        }
        table
    }

    #[inline(always)]
    fn insert(&mut self, last_corner: usize, crossing: Crossing, vertex: u32) {
        self.first_vertices[last_corner] = vertex - u32::from(crossing.patch);
        self.codes[last_corner] = crossing.code;
    }

    /// Makes the quads of the three edges that leave the first corner of each cell, as pairs of triangles.
    fn connect(&self, block: &CrossedBlock, positions: &[Vec3], quads: &mut [[[u32; 3]; 2]]) {
        let cases = &*CASES;
        let mut quads = quads.iter_mut();
        let mut crossings = Vec::new();
        for axis in 0..3 {
            crossings.clone_from(&block.crossings);
            retain_branchless(&mut crossings, |crossing| crossing.edges() >> (4 * axis) & 1 == 1);
            // The crossed edge is a different edge of each cell around it.
            let edges = [0, 1, 3, 2].map(|side| 4 * axis + side);
            let steps = edges.map(|edge| corner_step(LAST_CORNER) - corner_step(edge_ends(edge)[0]));
            for (crossing, quad) in crossings.iter().zip(&mut quads) {
                let vertex = |side: usize| {
                    let cell = (usize::from(crossing.sample) + steps[side]) % BLOCK_SAMPLES;
                    self.first_vertices[cell] + cases[usize::from(self.codes[cell])].patch_of(edges[side])
                };
                let turn = if crossing.code & 1 == 1 { 0 } else { 2 };
                let ring = [vertex(0), vertex(1 ^ turn), vertex(2), vertex(3 ^ turn)];
                if ring.iter().any(|&vertex| vertex >= NO_VERTEX) {
                    continue;
                }
                let position = |side: usize| Vec3A::from(positions[ring[side] as usize]);
                let diagonal = |side: usize| position(side).distance_squared(position(side + 2));
                let first = usize::from(diagonal(0) >= diagonal(1));
                let corner = |side: usize| ring[(first + side) % 4];
                *quad = [[corner(0), corner(1), corner(2)], [corner(2), corner(3), corner(0)]];
            }
        }
    }
}

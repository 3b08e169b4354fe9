//! Surface nets: a closed mesh around the positive samples of a field, made in sparse blocks on all cores.
//!
//! A cell has a vertex for each patch that crosses it, and each crossed edge a quad between the four cells around it.

use std::array::from_fn;

use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::cases::{CASES, CellCase, edge_ends, set_bits};
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};
use crate::shapes::{Error, Mesh};

/// The samples along a block's edge. The last are also the first of the next block.
pub const SAMPLES: usize = 16;
/// The cells along a block's edge.
pub const CELLS: usize = SAMPLES - 1;
/// The most vertices in a mesh. It has about twice as many triangles.
pub const MAX_VERTICES: usize = 1 << 24;
/// The vertices of so many blocks for each thread are made before they are joined.
const BLOCKS_PER_THREAD: usize = 128;
/// A task takes up to so many blocks, since some cost far more than others.
const BLOCKS_PER_TASK: usize = 8;
/// The blocks around so many boxes are rid of repeats together.
const BOXES_PER_TASK: usize = 256;

/// A block's samples, by z, y and x.
pub type Samples = [[[f32; SAMPLES]; SAMPLES]; SAMPLES];

/// A patch of the surface in one cell, which becomes a vertex.
pub struct Crossing {
    /// The cell's place in the block.
    pub cell: UVec3,
    /// The samples at its corners. Bit 0 of the index steps along x, 1 along y and 2 along z.
    pub corners: [f32; 8],
    /// About where the surface is in it, from 0 to 1.
    pub offset: Vec3,
}

impl Crossing {
    /// How fast the samples grow along each axis.
    pub fn gradient(&self) -> Vec3 {
        let rise = |corner: usize| (corner_offset(corner).as_vec3() * 2.0 - 1.0) * self.corners[corner];
        (0..8).map(rise).sum::<Vec3>() / 4.0
    }
}

/// Values on a grid, positive inside. Blocks must agree on the signs of the samples that they share.
pub trait ScalarField: Sync {
    /// What is known of a block once it is sampled.
    type SampledBlock<'a>
    where
        Self: 'a;

    /// Fills in the samples from `first` on, unless it knows that none is inside.
    fn sample(&self, first: IVec3, samples: &mut Samples) -> Option<Self::SampledBlock<'_>>;

    /// A vertex for each crossing.
    fn place(&self, block: Self::SampledBlock<'_>, crossings: &[Crossing]) -> Mesh;
}

/// The blocks that hold any part of some boxes, which are in units of cells.
pub fn blocks_around(boxes: impl IndexedParallelIterator<Item = [Vec3; 2]>) -> Result<Vec<IVec3>, Stopped> {
    let distinct = |mut blocks: Vec<IVec3>| {
        blocks.sort_unstable_by_key(sort_key);
        blocks.dedup();
        blocks.shrink_to_fit();
        blocks
    };
    let add = |blocks: Result<Vec<IVec3>, Stopped>, [low, high]: [Vec3; 2]| {
        let mut blocks = blocks?;
        let [low, high] = [low - 1.0, high + 1.0].map(|corner| (corner / CELLS as f32).floor().as_ivec3());
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                blocks.try_extend((low.x..=high.x).map(|x| IVec3::new(x, y, z)))?;
            }
        }
        Ok(blocks)
    };
    let runs = boxes.fold_chunks(BOXES_PER_TASK, || Ok(Vec::new()), add).map(|blocks| blocks.map(distinct));
    memory::concat(runs.collect::<Result<_, _>>()?).map(distinct)
}

/// The surface of a field, which must not be positive on the outer faces of `blocks`, from [`blocks_around`].
///
/// Triangles come in pairs, each of which begins with two outer edges of their quad.
pub fn isosurface(field: impl ScalarField, blocks: &[IVec3], progress: &Progress) -> Result<Mesh, Error> {
    let block_cells = |BlockScratch { samples, crossings }: &mut BlockScratch, &place: &IVec3| {
        let Some(block) = field.sample(place * CELLS as i32, samples) else { return Ok(None) };
        Ok(BlockCells::new(place, samples, crossings)?.map(|cells| (cells, field.place(block, crossings))))
    };
    let mut crossed_blocks = Vec::new();
    let mut mesh = Mesh::default();
    // Only the vertices of one batch of blocks are ever held twice.
    let batch = BLOCKS_PER_THREAD * rayon::current_num_threads();
    for (index, places) in blocks.chunks(batch).enumerate() {
        progress.report((index * batch) as f32 / blocks.len() as f32)?;
        let made = places.par_iter().with_max_len(BLOCKS_PER_TASK).map_init(Default::default, block_cells);
        for (cells, vertices) in made.collect::<Result<Vec<_>, Stopped>>()?.into_iter().flatten() {
            crossed_blocks.try_push(BlockCells { first_vertex: mesh.positions.len() as u32, ..cells })?;
            mesh.append(vertices)?;
        }
        if mesh.positions.len() > MAX_VERTICES {
            return Err(Error::TooFine);
        }
    }
    drop(field);

    let mut triangles = memory::zeroed(crossed_blocks.iter().map(|cells| 2 * cells.quads).sum())?;
    let mut rest = &mut triangles[..];
    let slices = crossed_blocks.iter().filter_map(|cells| Some((cells, rest.split_off_mut(..2 * cells.quads)?)));
    let slices = slices.try_collect_vec()?;
    slices.into_par_iter().for_each(|(cells, slice)| cells.connect(&crossed_blocks, &mesh.positions, slice));
    mesh.triangles = triangles;
    Ok(mesh)
}

/// Where a corner of a cell lies.
pub fn corner_offset(corner: usize) -> UVec3 {
    UVec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as u32))
}

fn sort_key(block: &IVec3) -> [i32; 3] {
    [block.z, block.y, block.x]
}

/// The buffers that a thread uses for one block after another.
#[derive(Default)]
struct BlockScratch {
    samples: Box<Samples>,
    crossings: Vec<Crossing>,
}

/// The cells of a block that lie in one row along x.
#[derive(Clone, Copy)]
struct CellRow {
    /// A bit for each cell that is crossed.
    crossed: u16,
    /// The number of crossed cells in earlier rows.
    before: u16,
}

/// A cell that the surface crosses.
#[derive(Clone, Copy)]
struct CrossedCell {
    /// Its index in [`CASES`].
    code: u8,
    /// The number of vertices in the block's earlier cells.
    first_vertex: u16,
}

/// The crossed cells of a block.
struct BlockCells {
    place: IVec3,
    /// By z and y.
    rows: Vec<[CellRow; CELLS]>,
    cells: Vec<CrossedCell>,
    quads: usize,
    first_vertex: u32,
}

impl BlockCells {
    fn new(place: IVec3, samples: &Samples, crossings: &mut Vec<Crossing>) -> Result<Option<Self>, Stopped> {
        let bits = |row: &[f32; SAMPLES]| (0..SAMPLES).fold(0, |bits, x| bits | u16::from(row[x] > 0.0) << x);
        let inside: [[u16; SAMPLES]; SAMPLES] = from_fn(|z| from_fn(|y| bits(&samples[z][y])));
        let around = |y: usize, z: usize| [inside[z][y], inside[z][y + 1], inside[z + 1][y], inside[z + 1][y + 1]];
        let mut count = 0;
        let rows: [[CellRow; CELLS]; CELLS] = from_fn(|z| {
            from_fn(|y| {
                let [a, b, c, d] = around(y, z);
                let any = a | b | c | d;
                let all = a & b & c & d;
                let crossed = (any | any >> 1) & !(all & all >> 1) & ((1 << CELLS) - 1);
                let before = count as u16;
                count += crossed.count_ones() as usize;
                CellRow { crossed, before }
            })
        });
        if count == 0 {
            return Ok(None);
        }

        let mut cells = memory::with_capacity(count)?;
        let mut quads = 0;
        crossings.clear();
        for cell in crossed_cells(&rows) {
            let [x, y, z] = cell.as_usizevec3().to_array();
            let corners: [f32; 8] =
                from_fn(|corner| samples[z + (corner >> 2)][y + (corner >> 1 & 1)][x + (corner & 1)]);
            let code = around(y, z).iter().rev().fold(0, |code, row| code << 2 | (row >> x & 3) as u8);
            let case = &CASES[code as usize];
            cells.push(CrossedCell { code, first_vertex: crossings.len() as u16 });
            quads += case.crossed_axes().count();
            crossings.extend(case.patches().map(|edges| Crossing {
                cell,
                corners,
                offset: mean_crossing(&corners, edges),
            }));
        }
        Ok(Some(Self { place, rows: memory::cloned(&rows)?, cells, quads, first_vertex: 0 }))
    }

    /// The vertex beside an edge of a cell.
    fn vertex(&self, cell: UVec3, edge: usize) -> Option<u32> {
        let CellRow { crossed, before } = self.rows[cell.z as usize][cell.y as usize];
        let rank = u32::from(before) + (crossed & ((1 << cell.x) - 1)).count_ones();
        let &CrossedCell { code, first_vertex } =
            self.cells.get(rank as usize).filter(|_| crossed >> cell.x & 1 == 1)?;
        Some(self.first_vertex + u32::from(first_vertex) + CASES[code as usize].patch_of(edge))
    }

    /// Makes the quads of the three edges that leave the first corner of each cell.
    fn connect(&self, crossed_blocks: &[Self], positions: &[Vec3], triangles: &mut [[u32; 3]]) {
        let find = |place: IVec3| {
            Some(
                &crossed_blocks[crossed_blocks
                    .binary_search_by_key(&sort_key(&place), |block_cells| sort_key(&block_cells.place))
                    .ok()?],
            )
        };
        let behind: [Option<&Self>; 8] = from_fn(|corner| find(self.place - corner_offset(corner).as_ivec3()));
        let mut pairs = triangles.as_chunks_mut().0.iter_mut();
        for (cell, &CrossedCell { code, .. }) in crossed_cells(&self.rows).zip(&self.cells) {
            let case: &CellCase = &CASES[code as usize];
            for (axis, pair) in case.crossed_axes().zip(&mut pairs) {
                let vertex = |side: usize| {
                    let back = corner_offset(edge_ends(4 * axis + side)[0]);
                    let leaves = cell.cmplt(back);
                    let cell = UVec3::select(leaves, UVec3::splat(CELLS as u32), cell) - back;
                    behind[leaves.bitmask() as usize]?.vertex(cell, 4 * axis + side)
                };
                let (Some(a), Some(b), Some(c), Some(d)) = (vertex(0), vertex(1), vertex(3), vertex(2)) else {
                    continue;
                };
                let (b, d) = if code & 1 == 1 { (b, d) } else { (d, b) };
                let length = |a: u32, b: u32| positions[a as usize].distance_squared(positions[b as usize]);
                *pair = if length(a, c) < length(b, d) { [[a, b, c], [c, d, a]] } else { [[b, c, d], [d, a, b]] };
            }
        }
    }
}

fn crossed_cells(rows: &[[CellRow; CELLS]]) -> impl Iterator<Item = UVec3> {
    let row = |(&CellRow { crossed, .. }, row): (&CellRow, u32)| {
        set_bits(crossed).map(move |x| UVec3::new(x as u32, row % CELLS as u32, row / CELLS as u32))
    };
    rows.as_flattened().iter().zip(0..).flat_map(row)
}

/// The mean of the places where the samples pass zero along some edges.
fn mean_crossing(corners: &[f32; 8], edges: u16) -> Vec3 {
    let crossing = |edge: usize| {
        let [from, to] = edge_ends(edge);
        corner_offset(from).as_vec3() + Vec3::AXES[edge / 4] * (corners[from] / (corners[from] - corners[to]))
    };
    set_bits(edges).map(crossing).sum::<Vec3>() / edges.count_ones() as f32
}

//! Surface nets: a closed mesh around the positive samples of a field, made in sparse blocks on all cores.
//!
//! A cell has a vertex for each patch that crosses it, and each crossed edge a quad between the four cells around it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::crossings::{CELLS, Crossing, Samples, find_crossings, find_places};
use super::quads::{CrossedBlock, connect, sort_key};
use super::table::Table;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};
use crate::shapes::{Error, Mesh};

/// The most vertices in a mesh. It has about twice as many triangles.
pub const MAX_VERTICES: usize = 1 << 24;
/// A task takes up to so many blocks, since some cost far more than others.
const BLOCKS_PER_TASK: usize = 6;
/// The blocks around so many boxes are rid of repeats together.
const BOXES_PER_TASK: usize = 256;

/// Values on a grid, positive inside. Blocks must agree on the signs of the samples that they share.
pub trait ScalarField: Sync {
    /// What is known of a block once it is sampled.
    type SampledBlock;

    /// Fills in the samples from `first` on, unless it knows that the surface does not pass between them.
    fn sample<S: Simd>(
        &self,
        simd: S,
        first: IVec3,
        samples: &mut Samples,
    ) -> Result<Option<Self::SampledBlock>, Stopped>;

    /// Adds a vertex for each crossing, given about where in the block it lies. There is room for them.
    fn place<S: Simd>(
        &self,
        simd: S,
        block: Self::SampledBlock,
        samples: &Samples,
        crossings: &[Crossing],
        places: &Table<3>,
        mesh: &mut Mesh,
    );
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
pub fn isosurface(field: &impl ScalarField, blocks: &[IVec3], progress: &Progress) -> Result<Mesh, Error> {
    let blocks_done = AtomicUsize::new(0);
    let vertex_count = AtomicUsize::new(0);
    let task = |run: &&[IVec3]| {
        progress.report(blocks_done.fetch_add(run.len(), Relaxed) as f32 / blocks.len() as f32)?;
        let (piece, crossed_blocks) = dispatch!(crate::simd::level(), simd => place_vertices(simd, field, run))?;
        let count = piece.positions.len();
        if vertex_count.fetch_add(count, Relaxed) + count > MAX_VERTICES {
            return Err(Error::TooFine);
        }
        Ok((piece, crossed_blocks))
    };
    let (mut mesh, crossed_blocks) = Mesh::from_pieces(&blocks.chunks(BLOCKS_PER_TASK).try_collect_vec()?, task)?;
    mesh.triangles = connect(memory::concat(crossed_blocks)?, &mesh.positions)?;
    Ok(mesh)
}

/// The vertices in some blocks, and those of the blocks that have any.
#[simd]
fn place_vertices<S: Simd, F: ScalarField>(
    simd: S,
    field: &F,
    blocks: &[IVec3],
) -> Result<(Mesh, Vec<CrossedBlock>), Stopped> {
    let mut samples = Samples::default();
    let mut crossings = Vec::new();
    let mut places = Table::default();
    let mut mesh = Mesh::default();
    let mut crossed_blocks = Vec::new();
    for &place in blocks {
        let Some(block) = field.sample(simd, place * CELLS as i32, &mut samples)? else { continue };
        find_crossings(simd, &samples, &mut crossings);
        if !crossings.is_empty() {
            find_places(simd, &samples, &crossings, &mut places)?;
            mesh.make_room(crossings.len())?;
            field.place(simd, block, &samples, &crossings, &places, &mut mesh);
            crossed_blocks.push(CrossedBlock::new(place, &crossings)?);
        }
    }
    Ok((mesh, crossed_blocks))
}

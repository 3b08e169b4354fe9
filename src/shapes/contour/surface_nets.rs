//! Surface nets: a closed mesh around the positive samples of a field, made in sparse blocks on all cores.
//!
//! A cell has a vertex for each patch that crosses it, and each crossed edge a quad between the four cells around it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::crossings::{CELLS, Crossing, Samples, find_crossings, find_places};
use super::quads::{CrossedBlock, connect, sort_key};
use super::table::Table;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};
use crate::shapes::mesh::{Vertex, split_into};
use crate::shapes::{Error, Mesh};

/// The most vertices in a mesh. It has about twice as many triangles.
pub const MAX_VERTICES: usize = 1 << 24;
/// A task takes up to so many blocks, since some cost far more than others.
const BLOCKS_PER_TASK: usize = 8;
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
        vertices: &mut Vec<Vertex>,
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
    let task = |run: &[IVec3]| {
        progress.report(blocks_done.fetch_add(run.len(), Relaxed) as f32 / blocks.len() as f32)?;
        let made = dispatch!(Level::new(), simd => place_vertices(simd, field, run))?;
        let count = made.iter().map(|(_, vertices)| vertices.len()).sum();
        if vertex_count.fetch_add(count, Relaxed) + count > MAX_VERTICES { Err(Error::TooFine) } else { Ok(made) }
    };
    let made = memory::concat(blocks.par_chunks(BLOCKS_PER_TASK).with_max_len(1).map(task).collect::<Result<_, _>>()?)?;

    let mut mesh = Mesh::with_vertices(vertex_count.into_inner())?;
    let lengths = made.iter().map(|(_, vertices)| vertices.len()).try_collect_vec()?;
    let rooms = (
        split_into(&mut mesh.positions, &lengths)?,
        split_into(&mut mesh.normals, &lengths)?,
        split_into(&mut mesh.atoms, &lengths)?,
    );
    let crossed_blocks = made.into_par_iter().zip(rooms).map(|((block, vertices), (positions, normals, atoms))| {
        for (index, vertex) in vertices.into_iter().enumerate() {
            positions[index] = vertex.position;
            normals[index] = vertex.normal;
            atoms[index] = vertex.atom;
        }
        block
    });
    mesh.triangles = connect(memory::ParTryCollect::try_collect_vec(crossed_blocks)?, &mesh.positions)?;
    Ok(mesh)
}

/// Those of some blocks that the surface crosses, with their vertices.
#[simd]
fn place_vertices<S: Simd, F: ScalarField>(
    simd: S,
    field: &F,
    blocks: &[IVec3],
) -> Result<Vec<(CrossedBlock, Vec<Vertex>)>, Stopped> {
    let mut samples = Samples::default();
    let mut crossings = Vec::new();
    let mut places = Table::default();
    let mut made = Vec::new();
    for &place in blocks {
        let Some(block) = field.sample(simd, place * CELLS as i32, &mut samples)? else { continue };
        find_crossings(simd, &samples, &mut crossings);
        if !crossings.is_empty() {
            let mut vertices = memory::with_capacity(crossings.len())?;
            find_places(simd, &samples, &crossings, &mut places)?;
            field.place(simd, block, &samples, &crossings, &places, &mut vertices);
            made.push((CrossedBlock::new(place, &crossings)?, vertices));
        }
    }
    Ok(made)
}

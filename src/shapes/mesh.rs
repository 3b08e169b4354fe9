//! Triangles that share vertices.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use glam::Vec3;
use rayon::prelude::*;

use super::contour::packet::{LANES, Vec3Packet};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The triangles or vertices that one core goes through at a time.
pub(super) const ITEMS_PER_TASK: usize = 1 << 13;
/// The pieces for each thread that are made together. Only two such batches are held beside their mesh.
const PIECES_PER_THREAD: usize = 12;

/// A smooth surface. Where a cut shows its inside it is capped, so it should be closed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    /// The vertices, in the file's coordinates.
    pub positions: Vec<Vec3>,
    /// The outward unit normal at each.
    pub normals: Vec<Vec3>,
    /// The atom that each stands for and takes its colour from. A map's contour has none.
    pub atoms: Vec<u32>,
    /// Anticlockwise when seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// One row of a mesh's columns.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub atom: u32,
}

impl Mesh {
    /// Makes room for so many more vertices.
    pub(super) fn make_room(&mut self, vertices: usize) -> Result<(), Stopped> {
        self.positions.make_room(vertices)?;
        self.normals.make_room(vertices)?;
        self.atoms.make_room(vertices)
    }

    /// Joins the pieces that some tasks make on all cores, in order, and gives whatever else each task gave.
    pub(super) fn from_pieces<T: Sync, U: Send, E: Send + From<Stopped>>(
        tasks: &[T],
        make: impl Fn(&T) -> Result<(Self, U), E> + Sync,
    ) -> Result<(Self, Vec<U>), E> {
        let mut mesh = Self::default();
        let mut others = memory::with_capacity(tasks.len())?;
        let mut pieces = Vec::new();
        // Each batch is made while the one before is added.
        for batch in tasks.chunks(PIECES_PER_THREAD * rayon::current_num_threads()) {
            let make_batch = || batch.par_iter().with_max_len(1).map(&make).collect::<Result<Vec<_>, E>>();
            let (added, made) = rayon::join(|| mesh.append(std::mem::take(&mut pieces)), make_batch);
            added?;
            for (piece, other) in made? {
                pieces.push(piece);
                others.push(other);
            }
        }
        mesh.append(pieces)?;
        Ok((mesh, others))
    }

    /// Adds the vertices and triangles of others, with a core for each column.
    fn append(&mut self, pieces: Vec<Self>) -> Result<(), Stopped> {
        let mut first = self.positions.len() as u32;
        let triangles = || {
            pieces.iter().try_for_each(|piece| {
                let offset = first;
                first += piece.positions.len() as u32;
                self.triangles.try_extend(piece.triangles.iter().map(|&[a, b, c]| [offset + a, offset + b, offset + c]))
            })
        };
        let positions = || pieces.iter().try_for_each(|piece| self.positions.try_extend_from_slice(&piece.positions));
        let normals = || pieces.iter().try_for_each(|piece| self.normals.try_extend_from_slice(&piece.normals));
        let atoms = || pieces.iter().try_for_each(|piece| self.atoms.try_extend_from_slice(&piece.atoms));
        let ((triangles, atoms), (positions, normals)) =
            rayon::join(|| rayon::join(triangles, atoms), || rayon::join(positions, normals));
        triangles.and(atoms).and(positions).and(normals)
    }

    /// Adds the vertices in so many first lanes, for which there must be room.
    #[inline(always)]
    pub(super) fn extend<S: Simd>(
        &mut self,
        count: usize,
        positions: Vec3Packet<S>,
        normals: Vec3Packet<S>,
        atoms: [u32; LANES],
    ) {
        self.positions.extend_from_slice(&positions.to_vectors()[..count]);
        self.normals.extend_from_slice(&normals.to_vectors()[..count]);
        self.atoms.extend_from_slice(&atoms[..count]);
    }

    /// Adds a vertex, for which there must be room.
    #[inline(always)]
    pub(super) fn push(&mut self, vertex: Vertex) {
        self.positions.push(vertex.position);
        self.normals.push(vertex.normal);
        self.atoms.push(vertex.atom);
    }
}

/// All that `gather` gives for each run of some items, in order. It works on all cores.
pub(super) fn from_runs<T: Sync, U: Copy + Zeroable + Send + Sync>(
    items: &[T],
    gather: impl Fn(&[T]) -> Result<Vec<U>, Stopped> + Sync,
) -> Result<Vec<U>, Stopped> {
    let runs: Vec<Vec<U>> = items.par_chunks(ITEMS_PER_TASK).map(&gather).collect::<Result<_, _>>()?;
    let lengths = runs.iter().map(Vec::len).try_collect_vec()?;
    let mut all = memory::zeroed(lengths.iter().sum())?;
    split_into(&mut all, &lengths)?.into_par_iter().zip(&runs).for_each(|(room, run)| room.copy_from_slice(run));
    Ok(all)
}

/// Consecutive slices of some lengths, for threads to fill.
pub(super) fn split_into<'a, T>(mut items: &'a mut [T], lengths: &[usize]) -> Result<Vec<&'a mut [T]>, Stopped> {
    lengths.iter().map(|&length| items.split_off_mut(..length).unwrap_or_default()).try_collect_vec()
}

/// Like `retain`, but without a branch to mispredict.
#[inline(always)]
pub(super) fn retain_branchless<T: Copy>(items: &mut Vec<T>, is_kept: impl Fn(T) -> bool) {
    let slice = &mut items[..];
    let mut count = 0;
    for index in 0..slice.len() {
        let item = slice[index];
        slice[count] = item;
        count += usize::from(is_kept(item));
    }
    items.truncate(count);
}

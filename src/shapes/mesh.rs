//! Triangles that share vertices.

use glam::Vec3;
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The triangles or vertices that one core goes through at a time.
pub(super) const ITEMS_PER_TASK: usize = 1 << 13;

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
    /// So many vertices, all zero, and no triangles.
    pub(super) fn with_vertices(count: usize) -> Result<Self, Stopped> {
        Ok(Self {
            positions: memory::zeroed(count)?,
            normals: memory::zeroed(count)?,
            atoms: memory::zeroed(count)?,
            triangles: Vec::new(),
        })
    }

    /// Adds the vertices and triangles of another.
    pub(super) fn append(&mut self, other: Self) -> Result<(), Stopped> {
        let first = self.positions.len() as u32;
        self.positions.try_extend_from_slice(&other.positions)?;
        self.normals.try_extend_from_slice(&other.normals)?;
        self.atoms.try_extend_from_slice(&other.atoms)?;
        self.triangles.try_extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)))
    }

    /// Adds some vertices, on all cores.
    pub(super) fn extend(&mut self, vertices: &[Vertex]) -> Result<(), Stopped> {
        self.positions.make_room(vertices.len())?;
        self.normals.make_room(vertices.len())?;
        self.atoms.make_room(vertices.len())?;
        let vertices = vertices.par_iter().with_min_len(ITEMS_PER_TASK);
        self.positions.par_extend(vertices.clone().map(|vertex| vertex.position));
        self.normals.par_extend(vertices.clone().map(|vertex| vertex.normal));
        self.atoms.par_extend(vertices.map(|vertex| vertex.atom));
        Ok(())
    }

    /// Adds a vertex.
    #[inline]
    pub(super) fn push(&mut self, vertex: Vertex) -> Result<(), Stopped> {
        self.positions.try_push(vertex.position)?;
        self.normals.try_push(vertex.normal)?;
        self.atoms.try_push(vertex.atom)
    }
}

/// All that `gather` adds to a list for each run of some items, in order. It works on all cores.
pub(super) fn from_runs<T: Sync, U: Send>(
    items: &[T],
    gather: impl Fn(&[T], &mut Vec<U>) -> Result<(), Stopped> + Sync,
) -> Result<Vec<U>, Stopped> {
    let runs = items.par_chunks(ITEMS_PER_TASK).map(|run| {
        let mut gathered = Vec::new();
        gather(run, &mut gathered).map(|()| gathered)
    });
    memory::concat(runs.collect::<Result<_, _>>()?)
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

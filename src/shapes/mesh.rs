//! Triangles that share vertices.

use glam::Vec3;
use rayon::prelude::*;

use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The triangles that one core goes through at a time.
const TRIANGLES_PER_TASK: usize = 1 << 15;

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
    /// Adds the vertices and triangles of another.
    pub(super) fn append(&mut self, other: Self) -> Result<(), Stopped> {
        let first = self.positions.len() as u32;
        self.positions.try_extend_from_slice(&other.positions)?;
        self.normals.try_extend_from_slice(&other.normals)?;
        self.atoms.try_extend_from_slice(&other.atoms)?;
        self.triangles.try_extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)))
    }

    /// Adds a vertex.
    #[inline]
    pub(super) fn push(&mut self, vertex: Vertex) -> Result<(), Stopped> {
        self.positions.try_push(vertex.position)?;
        self.normals.try_push(vertex.normal)?;
        self.atoms.try_push(vertex.atom)
    }
}

/// The items that each triangle gives, from its index and its vertices, in order. They are gathered on all cores.
pub(super) fn from_each_triangle<T: Send, I: IntoIterator<Item = T>>(
    triangles: &[[u32; 3]],
    items: impl Fn(usize, [u32; 3]) -> I + Sync,
) -> Result<Vec<T>, Stopped> {
    let runs = triangles.par_chunks(TRIANGLES_PER_TASK).enumerate().map(|(run, triangles)| {
        let indexed = (run * TRIANGLES_PER_TASK..).zip(triangles);
        indexed.flat_map(|(index, &triangle)| items(index, triangle)).try_collect_vec()
    });
    memory::concat(runs.collect::<Result<_, _>>()?)
}

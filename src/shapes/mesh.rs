//! Triangles that share vertices.

use glam::Vec3;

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
    /// What a vertex takes, with its two triangles.
    pub(super) const VERTEX_BYTES: usize = 52;

    /// Adds the vertices and triangles of another.
    pub fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.atoms.extend(other.atoms);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
    }
}

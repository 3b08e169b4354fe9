//! Some of a mesh's edges, sorted by the vertex that they leave.

use bytemuck::Zeroable;

use crate::progress::Stopped;
use crate::progress::memory::{self, Buckets, TryGrow};
use crate::shapes::Mesh;
use crate::shapes::mesh::{from_runs, retain_branchless};

/// A side of a triangle, in the triangle's direction. In a closed mesh, another runs the opposite way.
#[derive(Clone, Copy, Zeroable)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
}

/// The edges that pass a test, of the triangles that pass another, with a bucket for each vertex.
pub fn edges_where(
    mesh: &Mesh,
    may_have_one: impl Fn([u32; 3]) -> bool + Sync,
    is_wanted: impl Fn(Edge) -> bool + Sync,
) -> Result<Buckets<Edge>, Stopped> {
    let edges = from_runs(&mesh.triangles, |triangles| {
        let indices = indices_where(triangles, &may_have_one)?;
        let mut sides = memory::with_capacity(indices.len())?;
        sides.extend(indices.into_iter().map(|index| {
            let [a, b, c] = triangles[index as usize];
            [Edge { from: a, to: b }, Edge { from: b, to: c }, Edge { from: c, to: a }]
        }));
        let mut edges = sides.into_flattened();
        retain_branchless(&mut edges, &is_wanted);
        memory::cloned(&edges)
    })?;
    Buckets::par_sort(mesh.positions.len(), edges, |edge| edge.from as usize)
}

/// The indices of the triangles that pass a test.
pub fn indices_where(triangles: &[[u32; 3]], is_wanted: impl Fn([u32; 3]) -> bool) -> Result<Vec<u32>, Stopped> {
    let mut indices = Vec::new();
    indices.try_extend(0..triangles.len() as u32)?;
    retain_branchless(&mut indices, |index| is_wanted(triangles[index as usize]));
    Ok(indices)
}

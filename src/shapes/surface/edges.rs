//! Some of a mesh's edges, sorted by the vertex that they leave.

use crate::progress::Stopped;
use crate::progress::memory::{Buckets, TryGrow};
use crate::shapes::Mesh;
use crate::shapes::mesh::from_runs;

/// A side of a triangle, in the triangle's direction. In a closed mesh, another runs the opposite way.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
}

/// The edges that pass a test, with a bucket for each vertex.
pub fn edges_where(mesh: &Mesh, is_wanted: impl Fn(Edge) -> bool + Sync) -> Result<Buckets<Edge>, Stopped> {
    let edges = from_runs(&mesh.triangles, |triangles, wanted| {
        let mut count = 0;
        wanted.try_resize(3 * triangles.len(), Edge { from: 0, to: 0 })?;
        let room = &mut wanted[..];
        for &[a, b, c] in triangles {
            for edge in [Edge { from: a, to: b }, Edge { from: b, to: c }, Edge { from: c, to: a }] {
                room[count] = edge;
                count += usize::from(is_wanted(edge));
            }
        }
        wanted.truncate(count);
        wanted.shrink_to_fit();
        Ok(())
    })?;
    Buckets::sort(mesh.positions.len(), edges.iter().map(|&edge| (edge.from as usize, edge)))
}

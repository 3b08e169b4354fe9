//! Builds the [`Body`] of a mesh.

use glam::{I8Vec3, Vec4};
use rayon::prelude::*;

use super::body::{CHUNK_LEVEL, Chunk};
use super::build::{FittedChunk, into_buckets};
use super::bvh::{BvhLevel, LANES};
use super::{Body, Spheres};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, ParTryCollect};

impl FittedChunk {
    /// A chunk's triangles, which are all inner ones.
    fn of_triangles(vertices: &BvhLevel, bound: Vec4, triangles: &[[u32; 3]], first: u32) -> Self {
        let mut radius_squared = 0.0f32;
        let mut edge_squared = 0.0f32;
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| vertices.get(vertex as usize).with_w(0.0));
            let distances = [a, b, c].map(|corner| corner.distance_squared(bound.with_w(0.0)));
            radius_squared = distances.into_iter().fold(radius_squared, f32::max);
            edge_squared = [a - b, b - c, c - a].map(Vec4::length_squared).into_iter().fold(edge_squared, f32::max);
        }
        let radius = radius_squared.sqrt().max(bound.w);
        let chunk = Chunk { radius, first_indexed: first, inner_indexed: triangles.len() as u32, first_bundle: 0 };
        Self { chunk, outer_radius: radius, bundles: Vec::new(), max_edge_squared: edge_squared }
    }
}

impl Body {
    /// Builds the BVH of a mesh. Triangles name vertices by their index, and are anticlockwise from outside.
    pub fn of_mesh(
        Spheres(vertices): Spheres,
        normals: Vec<I8Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, Stopped> {
        let groups = vertices.ancestors(1)?;
        let bounds = vertices.ancestors(CHUNK_LEVEL)?;
        // Sorted by groups of eight, neighbours in the list are neighbours in space.
        let group_of = |&[a, b, c]: &[u32; 3]| a.min(b).min(c) as usize / LANES;
        let Buckets { offsets, items: triangles } = into_buckets(triangles, bounds.len * LANES, group_of)?;
        let fit = |index: usize| {
            let run = offsets.span(index * LANES..(index + 1) * LANES);
            Ok(FittedChunk::of_triangles(&vertices, bounds.get(index), &triangles[run.clone()], run.start as u32))
        };
        let fitted = (0..bounds.len).into_par_iter().map(fit).try_collect_vec()?;
        let max_primitive_size =
            fitted.iter().flatten().map(|fitted| fitted.max_edge_squared).fold(0.0, f32::max).sqrt();
        let body = Self::from_chunks(vec![vertices, groups, bounds], fitted, triangles.len())?;
        Ok(Self { triangles, normals, max_primitive_size, ..body })
    }
}

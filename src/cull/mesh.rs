//! Builds the [`Body`] of a mesh. Each triangle goes with the first group of eight vertices that it touches.

use glam::{I8Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::body::Chunk;
use super::build::{FittedChunk, into_buckets};
use super::bvh::{BvhLevel, LANES, Packet};
use super::{Body, Spheres};
use crate::progress::Stopped;
use crate::progress::memory::{Buckets, ParTryCollect, TryCollect};

/// A chunk of a mesh, before it has its place in a body.
struct MeshChunk {
    /// A sphere round each group's vertices and triangles.
    groups: Packet,
    /// One round them all.
    bound: Vec4,
    max_edge_squared: f32,
}

impl MeshChunk {
    /// `points` is room for its vertices and the corners of its triangles.
    fn new(index: usize, vertices: &BvhLevel, triangles: &Buckets<[u32; 3]>, points: &mut Vec<Vec3A>) -> Self {
        let point = |vertex: usize| Vec3A::from_vec4(vertices.get(vertex));
        let mut max_edge_squared = 0.0f32;
        points.clear();
        let groups = Packet::new(vertices.packets.len() - index * LANES, |lane| {
            let group = index * LANES + lane;
            let first = points.len();
            points.extend(vertices.descendants(1, group).map(point));
            for triangle in triangles.get(group) {
                let [a, b, c] = triangle.map(|vertex| point(vertex as usize));
                max_edge_squared =
                    [a - b, b - c, c - a].map(Vec3A::length_squared).into_iter().fold(max_edge_squared, f32::max);
                points.extend([a, b, c]);
            }
            sphere_round(&points[first..])
        });
        Self { groups, bound: sphere_round(points), max_edge_squared }
    }
}

/// A sphere about the middle of the bounding box.
fn sphere_round(points: &[Vec3A]) -> Vec4 {
    let (low, high) = points.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), &p| (low.min(p), high.max(p)));
    let centre = low.midpoint(high);
    let distances = points.iter().map(|point| Vec3A::splat(point.distance_squared(centre)));
    centre.extend(distances.fold(Vec3A::ZERO, Vec3A::max).x.sqrt())
}

impl Body {
    /// Builds the BVH of a mesh. Triangles name vertices by their index, and are anticlockwise from outside.
    pub fn of_mesh(
        Spheres(vertices): Spheres,
        normals: Vec<I8Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, Stopped> {
        let group_count = vertices.packets.len();
        let chunk_count = group_count.div_ceil(LANES);
        let group_of = |&[a, b, c]: &[u32; 3]| a.min(b).min(c) as usize / LANES;
        let triangles = into_buckets(triangles, chunk_count * LANES, group_of)?;
        let fit = |points: &mut _, index| MeshChunk::new(index, &vertices, &triangles, points);
        let chunks = (0..chunk_count).into_par_iter().map_init(Vec::new, fit).try_collect_vec()?;

        let groups = BvhLevel { packets: chunks.iter().map(|chunk| chunk.groups).try_collect_vec()?, len: group_count };
        let bounds = BvhLevel::new(chunk_count, |index| chunks[index].bound)?;
        let fitted = |(index, &MeshChunk { bound, .. }): (usize, _)| {
            let run = triangles.offsets.span(index * LANES..(index + 1) * LANES);
            let chunk = Chunk {
                radius: bound.w,
                first_indexed: run.start as u32,
                inner_indexed: run.len() as u32,
                first_bundle: 0,
            };
            Ok(FittedChunk { chunk, outer_radius: bound.w, bundles: Vec::new() })
        };
        let fitted = chunks.iter().enumerate().map(fitted).try_collect_vec()?;
        let max_primitive_size = chunks.iter().map(|chunk| chunk.max_edge_squared).fold(0.0, f32::max).sqrt();
        let Buckets { offsets, items: triangles } = triangles;
        let body = Self::from_chunks(vec![vertices, groups, bounds], fitted, triangles.len())?;
        Ok(Self { triangles, first_triangles: offsets.into_starts(), normals, max_primitive_size, ..body })
    }
}

//! Builds the [`Body`] of a mesh. Each triangle goes with the first group of eight vertices that it touches.

use fearless_simd::{Simd, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{I8Vec3, Vec4};
use rayon::prelude::*;

use super::Chunk;
use crate::cull::bvh::{BvhLevel, LANES, Packet, add_upper_levels, bounding_sphere};
use crate::cull::{Body, Spheres};
use crate::progress::Stopped;
use crate::progress::memory::{self, Buckets, TryCollect};

/// The fewest chunks that are worth handing to another thread.
const MIN_PARALLEL_CHUNKS: usize = 32;

/// Finds the bounds of one chunk after another.
struct ChunkFitter<'a> {
    vertices: &'a [Packet],
    triangles: &'a Buckets<[u32; 3]>,
    /// The vertices of each of a chunk's groups, each followed by the corners of its triangles.
    points: Vec<Packet>,
}

impl ChunkFitter<'_> {
    /// Fits spheres round the vertices and triangles of each group and of all. It gives the longest edge, squared.
    #[simd]
    fn fit<S: Simd>(&mut self, simd: S, chunk: usize, groups: &mut Packet, bound: &mut Vec4) -> f32 {
        let first_group = chunk * LANES;
        let group_count = LANES.min(self.vertices.len() - first_group);
        let mut max_edge_squared = f32x8::splat(simd, 0.0);
        let mut starts = [0; LANES + 1];
        self.points.clear();
        for lane in 0..group_count {
            self.points.push(self.vertices[first_group + lane]);
            for triangles in self.triangles.get(first_group + lane).chunks(LANES) {
                let corners = [self.corners(triangles, 0), self.corners(triangles, 1), self.corners(triangles, 2)];
                for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                    max_edge_squared = max_edge_squared.max(distances_squared(simd, &corners[from], &corners[to]));
                }
                self.points.extend(corners);
            }
            starts[lane + 1] = self.points.len();
        }
        let mut spheres = [Vec4::ZERO; LANES];
        for lane in 0..group_count {
            spheres[lane] = bounding_sphere(simd, &self.points[starts[lane]..starts[lane + 1]]);
        }
        *groups = Packet::new(group_count, |lane| spheres[lane]);
        *bound = bounding_sphere(simd, &self.points);
        max_edge_squared.reduce_max()
    }

    /// One corner of each of up to eight triangles. The last is repeated.
    #[inline(always)]
    fn corners(&self, triangles: &[[u32; 3]], corner: usize) -> Packet {
        let mut corners = Packet::default();
        for lane in 0..LANES {
            let vertex = triangles[lane.min(triangles.len() - 1)][corner] as usize;
            let packet = &self.vertices[vertex / LANES];
            corners.x[lane] = packet.x[vertex % LANES];
            corners.y[lane] = packet.y[vertex % LANES];
            corners.z[lane] = packet.z[vertex % LANES];
        }
        corners
    }
}

#[inline(always)]
fn distances_squared<S: Simd>(simd: S, from: &Packet, to: &Packet) -> f32x8<S> {
    let x = f32x8::load_array_ref(simd, &to.x) - f32x8::load_array_ref(simd, &from.x);
    let y = f32x8::load_array_ref(simd, &to.y) - f32x8::load_array_ref(simd, &from.y);
    let z = f32x8::load_array_ref(simd, &to.z) - f32x8::load_array_ref(simd, &from.z);
    x * x + y * y + z * z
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
        let triangles =
            Buckets::par_sort(chunk_count * LANES, triangles, |[a, b, c]| a.min(b).min(c) as usize / LANES)?;

        let mut groups = BvhLevel { packets: memory::zeroed(chunk_count)?, len: group_count };
        let mut bounds: Vec<Vec4> = memory::zeroed(chunk_count)?;
        let new_fitter = || ChunkFitter { vertices: &vertices.packets, triangles: &triangles, points: Vec::new() };
        let fit = |fitter: &mut ChunkFitter, (chunk, (groups, bound))| dispatch!(crate::simd::level(), simd => fitter.fit(simd, chunk, groups, bound));
        let unfitted = (&mut groups.packets, &mut bounds).into_par_iter().enumerate().with_min_len(MIN_PARALLEL_CHUNKS);
        let max_primitive_size = unfitted.map_init(new_fitter, fit).reduce(|| 0.0, f32::max).sqrt();

        let chunk = |(index, bound): (usize, &Vec4)| {
            let run = triangles.offsets.span(index * LANES..(index + 1) * LANES);
            Chunk { radius: bound.w, first_indexed: run.start as u32, inner_indexed: run.len() as u32, first_bundle: 0 }
        };
        let end = Chunk { first_indexed: triangles.items.len() as u32, ..Chunk::default() };
        let chunks = bounds.iter().enumerate().map(chunk).chain([end]).try_collect_vec()?;
        let mut levels = vec![vertices, groups, BvhLevel::new(chunk_count, |index| bounds[index])?];
        add_upper_levels(&mut levels)?;
        let Buckets { offsets, items: triangles } = triangles;
        let first_triangles = offsets.into_starts();
        Ok(Self { levels, chunks, triangles, first_triangles, normals, max_primitive_size, ..Self::default() })
    }
}

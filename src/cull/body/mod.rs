//! One set of spheres and sticks, or one mesh, in chunks under a BVH, which any number of copies share.
//!
//! Sticks and triangles are *indexed primitives*: they refer to spheres by index, and belong to the first chunk that
//! they touch. A mesh's vertices are spheres of no radius, which are not drawn.

pub(crate) mod build;
pub(crate) mod duplicates;
pub(crate) mod leaves;
pub(crate) mod mesh;
pub(crate) mod sticks;

use std::ops::Range;

use glam::{I8Vec3, Vec3, Vec4, Vec4Swizzles};

use self::leaves::IndexedSpheres;
use self::sticks::SortedSticks;
use super::Counts;
use super::bvh::{BvhLevel, CHUNK, CHUNK_LEVEL, LANES, Packet, each_lane};
use crate::geometry::{Lozenge, Sphere};
use crate::progress::memory::padded;
use crate::simd::prefetch;

/// In a coarse frame a BVH node may be drawn as one level-of-detail (LOD) proxy: a sphere, of this part of its bounding radius.
pub(super) const LOD_RADIUS_SCALE: f32 = 0.8;

/// A solid cylinder with flat ends.
#[derive(Debug, Clone, Copy)]
pub struct Stick {
    /// The centres of its ends, which must differ.
    pub ends: [Vec3; 2],
    /// Its radius.
    pub radius: f32,
    /// The spheres that it joins, by their index in the body. One that has a single sphere names it twice.
    pub joins: [u32; 2],
}

/// The sticks between one pair of chunks, or those of one chunk that have a single sphere.
#[derive(Debug)]
pub(super) struct LozengeBundle {
    ends: [Vec3; 2],
    radius: f32,
    pub sticks: Range<u32>,
}

impl LozengeBundle {
    /// The bundle of some sticks, given their ends with their radii in `w`.
    pub fn around(ends: &[Vec4], sticks: Range<u32>) -> Self {
        let spheres = ends.iter().map(|end| Sphere { centre: end.xyz().as_dvec3(), radius: end.w.into() });
        // The lozenge's ends are among the sticks', so only its radius is rounded.
        let Lozenge { ends, radius } = Lozenge::around(spheres);
        Self { ends: ends.map(|end| end.as_vec3()), radius: (radius as f32).next_up(), sticks }
    }

    /// It holds the sticks.
    pub fn lozenge(&self) -> Lozenge {
        Lozenge { ends: self.ends.map(|end| end.as_dvec3()), radius: self.radius.into() }
    }
}

/// A chunk's indexed primitives are those inside it, then those of each of its bundles, which lead to later chunks.
#[derive(Debug, Clone, Copy, Default, bytemuck::Zeroable)]
pub(super) struct Chunk {
    /// Holds its spheres and inner primitives. The radius in the BVH holds its bundles too.
    pub radius: f32,
    pub first_indexed: u32,
    pub inner_indexed: u32,
    pub first_bundle: u32,
}

/// Spheres and sticks, or a mesh, under a BVH.
#[derive(Debug, Default)]
pub struct Body {
    /// Level 0 has no packets if the spheres are indexed.
    pub(super) levels: Vec<BvhLevel>,
    pub(super) indexed_spheres: Option<IndexedSpheres>,
    /// With one more at the end, which closes the last chunk's ranges.
    pub(super) chunks: Vec<Chunk>,
    pub(super) bundles: Vec<LozengeBundle>,
    pub(super) sticks: SortedSticks,
    pub(super) triangles: Vec<[u32; 3]>,
    /// Where the triangles of each group of eight vertices start, and then where the last end.
    pub(super) first_triangles: Vec<u32>,
    pub(super) normals: Vec<I8Vec3>,
    /// Whether its spheres are only the ends of lines, and so are not counted as atoms.
    pub(super) is_lines: bool,
    /// The largest radius of a sphere.
    pub(super) max_radius: f32,
    /// The greatest distance across one primitive.
    pub(super) max_primitive_size: f32,
}

impl Body {
    /// Its triangles. A body that has any draws no spheres but LOD proxies.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The normal at each vertex, scaled to 127.
    pub fn normals(&self) -> &[I8Vec3] {
        &self.normals
    }

    /// How many spheres it has.
    pub fn sphere_count(&self) -> usize {
        self.levels[0].len
    }

    /// The largest radius of a sphere.
    pub fn max_radius(&self) -> f32 {
        self.max_radius
    }

    /// Whether it has no sticks and no triangles.
    pub fn has_spheres_alone(&self) -> bool {
        self.stick_count() == 0 && !self.is_mesh() && !self.is_lines
    }

    /// Visits each sphere that passes a test, with its index. The test must pass whatever holds such a sphere.
    pub fn visit_spheres(&self, passes: &impl Fn(Vec4) -> bool, visit: &mut impl FnMut(usize, Vec4)) {
        let mut packets = vec![(self.levels.len() - 1, 0)];
        while let Some((level, index)) = packets.pop() {
            let packet = self.packet(level, index);
            for lane in each_lane(self.levels[level].lanes(index)).filter(|&lane| passes(packet.get(lane))) {
                match level {
                    0 => visit(index * LANES + lane, packet.get(lane)),
                    _ => packets.push((level - 1, index * LANES + lane)),
                }
            }
        }
    }

    /// How many spheres each BVH level has: the body's own, then the LOD proxies for each 8, 64, … of them.
    pub fn level_lengths(&self) -> impl Iterator<Item = usize> {
        self.levels.iter().map(|level| level.len)
    }

    /// A sphere's centre, with its radius in `w`.
    pub fn sphere(&self, level: usize, index: usize) -> Vec4 {
        match &self.indexed_spheres {
            Some(spheres) if level == 0 => spheres.get(index),
            _ => self.levels[level].get(index),
        }
    }

    /// The radii of the spheres of a level from `LANES * index` on.
    #[inline]
    pub fn radii(&self, level: usize, index: usize) -> [f32; LANES] {
        match &self.indexed_spheres {
            Some(spheres) if level == 0 => spheres.radii.aligned(index * LANES),
            _ => self.levels[level].packets[index].radius,
        }
    }

    /// Spheres as they are drawn, for a run that starts at a multiple of [`LANES`].
    pub fn spheres(&self, level: usize, run: Range<usize>) -> Vec<Vec4> {
        let scale = Vec3::ONE.extend(if level == 0 { 1.0 } else { LOD_RADIUS_SCALE });
        let packets = (run.start / LANES..run.end.div_ceil(LANES)).map(|index| self.packet(level, index));
        let spheres: Vec<[Vec4; LANES]> =
            packets.map(|packet| std::array::from_fn(|lane| packet.get(lane) * scale)).collect();
        let mut spheres = spheres.into_flattened();
        spheres.truncate(run.len());
        spheres
    }

    #[inline(always)]
    pub(super) fn packet(&self, level: usize, index: usize) -> Packet {
        if level == 0 { self.leaf_packet(index) } else { self.levels[level].packets[index] }
    }

    /// Its own spheres from `LANES * index` on.
    #[inline(always)]
    pub(super) fn leaf_packet(&self, index: usize) -> Packet {
        match &self.indexed_spheres {
            Some(spheres) => spheres.packet(index),
            None => self.levels[0].packets[index],
        }
    }

    /// The two ends of eight sticks from `first` on, each with its stick's radius. Lanes past the last mean nothing.
    #[inline(always)]
    pub(super) fn stick_packets(&self, first: usize) -> [Packet; 2] {
        let [a, b, c, d, e, f, g, h] = padded(&self.sticks.ends[first..]);
        [
            Packet::of_spheres([a[0], b[0], c[0], d[0], e[0], f[0], g[0], h[0]]),
            Packet::of_spheres([a[1], b[1], c[1], d[1], e[1], f[1], g[1], h[1]]),
        ]
    }

    /// The spheres that each stick joins.
    pub fn stick_joins(&self) -> &[[u32; 2]] {
        &self.sticks.joins
    }

    /// Asks for all that drawing a chunk reads. In a large body that is seldom in the cache, and takes longer to come
    /// than to draw.
    #[inline(always)]
    pub(super) fn prefetch(&self, chunk: usize) {
        let indexed = self.indexed_of(&(chunk..chunk + 1));
        let indexed = indexed.start as usize..indexed.end as usize;
        if self.is_mesh() {
            prefetch(&self.levels[1].packets[chunk..=chunk]);
            prefetch(&self.first_triangles[chunk * LANES..=(chunk + 1) * LANES]);
            prefetch(&self.triangles[indexed]);
        } else if !indexed.is_empty() {
            prefetch(&self.sticks.ends[indexed]);
        }
        match &self.indexed_spheres {
            Some(spheres) => spheres.prefetch(self.levels[0].descendants(CHUNK_LEVEL, chunk)),
            None => prefetch(&self.levels[0].packets[self.levels[1].descendants(1, chunk)]),
        }
    }

    /// How many sticks it has.
    pub fn stick_count(&self) -> usize {
        self.sticks.joins.len()
    }

    /// One of its sticks.
    #[inline]
    pub fn stick(&self, index: usize) -> Stick {
        let [start, end] = self.sticks.ends[index];
        Stick { ends: [start.xyz(), end.xyz()], radius: start.w, joins: self.sticks.joins[index] }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let levels: usize = self.levels.iter().map(|level| size_of_val(&*level.packets)).sum();
        let levels = levels + self.indexed_spheres.as_ref().map_or(0, IndexedSpheres::bytes);
        let indexed = self.sticks.bytes() + size_of_val(&*self.triangles) + size_of_val(&*self.first_triangles);
        levels + indexed + size_of_val(&*self.chunks) + size_of_val(&*self.bundles) + size_of_val(&*self.normals)
    }

    pub(super) fn is_mesh(&self) -> bool {
        !self.triangles.is_empty()
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.chunks.len() - 1
    }

    /// The sphere that holds a chunk's spheres and inner sticks.
    pub(super) fn chunk_sphere(&self, chunk: usize) -> Sphere {
        Sphere {
            centre: self.levels[CHUNK_LEVEL].get(chunk).xyz().as_dvec3(),
            radius: self.chunks[chunk].radius.into(),
        }
    }

    /// The spheres that some chunks draw.
    pub(super) fn spheres_of(&self, chunks: &Range<usize>) -> Range<u32> {
        let drawn = if self.is_mesh() { 0 } else { self.sphere_count() };
        (chunks.start * CHUNK).min(drawn) as u32..(chunks.end * CHUNK).min(drawn) as u32
    }

    /// The sticks or triangles that belong to some chunks.
    pub(super) fn indexed_of(&self, chunks: &Range<usize>) -> Range<u32> {
        self.chunks[chunks.start].first_indexed..self.chunks[chunks.end].first_indexed
    }

    pub(super) fn bundles_of(&self, chunks: &Range<usize>) -> Range<usize> {
        self.chunks[chunks.start].first_bundle as usize..self.chunks[chunks.end].first_bundle as usize
    }

    /// What some chunks come to.
    pub(super) fn counts(&self, chunks: &Range<usize>) -> Counts<u64> {
        Counts {
            chunks: chunks.len() as u64,
            lozenges: self.bundles_of(chunks).len() as u64,
            atoms: if self.is_lines { 0 } else { self.spheres_of(chunks).len() as u64 },
            triangles: if self.is_mesh() { self.indexed_of(chunks).len() as u64 } else { 0 },
        }
    }

    /// The spheres that a stick or a triangle joins.
    pub(super) fn joined_by(&self, indexed: u32) -> &[u32] {
        if self.is_mesh() { &self.triangles[indexed as usize] } else { &self.sticks.joins[indexed as usize] }
    }

    /// The chunk that a stick or a triangle belongs to, and its bundle unless it lies inside that chunk.
    pub(super) fn chunk_and_bundle_of(&self, indexed: u32) -> (usize, Option<usize>) {
        let chunk = self.joined_by(indexed).iter().min().map_or(0, |&sphere| sphere as usize / CHUNK);
        (chunk, self.bundles_of(&(chunk..chunk + 1)).find(|&bundle| self.bundles[bundle].sticks.contains(&indexed)))
    }

    /// One sphere that holds everything.
    pub(super) fn bounding_sphere(&self) -> Vec4 {
        let from = self.levels.len().saturating_sub(2).max(CHUNK_LEVEL);
        self.levels[from].ancestor(self.levels.len() - from, 0)
    }
}

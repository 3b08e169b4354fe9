//! A body's own spheres, which are the leaves of its BVH, and the two levels of bounds above them.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::duplicates::{duplicates, has_one_centre};
use crate::cull::bvh::{BvhLevel, CHUNK_LEVEL, LANES, Packet, bounding_sphere, fan_out};
use crate::cull::{CHUNK, Spheres};
use crate::progress::Stopped;
use crate::progress::memory::{self, PaletteArray, TryGrow, padded};
use crate::simd::prefetch;

/// The fewest packets of chunks that are worth handing to another thread.
const MIN_PARALLEL_PACKETS: usize = 8;

/// Spheres whose centres are looked up among shared positions. They take a byte each, where stored ones take sixteen.
#[derive(Debug)]
pub struct IndexedSpheres {
    /// They may belong to something else, such as a structure.
    pub positions: Arc<Vec<Vec3>>,
    /// The index of each sphere's position.
    pub sources: Arc<Vec<u32>>,
    /// It is subtracted from each position.
    pub origin: Vec3,
    /// The radius of each sphere.
    pub radii: PaletteArray<f32>,
}

impl IndexedSpheres {
    pub(crate) fn get(&self, index: usize) -> Vec4 {
        (self.positions[self.sources[index] as usize] - self.origin).extend(self.radii.get(index))
    }

    #[inline(always)]
    pub(crate) fn packet(&self, index: usize) -> Packet {
        let first = index * LANES;
        let positions = &self.positions[..];
        let mut packet =
            Packet { x: [0.0; LANES], y: [0.0; LANES], z: [0.0; LANES], radius: self.radii.aligned(first) };
        for (lane, source) in padded::<u32, LANES>(&self.sources[first..]).into_iter().enumerate() {
            let position = positions[source as usize];
            packet.x[lane] = position.x;
            packet.y[lane] = position.y;
            packet.z[lane] = position.z;
        }
        packet.translated(-self.origin)
    }

    /// Asks for all that some of them are made from.
    #[inline(always)]
    pub(crate) fn prefetch(&self, run: Range<usize>) {
        prefetch(self.radii.indices(run.clone()));
        for &source in &self.sources[run] {
            prefetch(std::slice::from_ref(&self.positions[source as usize]));
        }
    }

    /// The positions count as if they were its own, as it may outlive their owner.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.positions[..]) + self.radii.bytes()
    }
}

/// The spheres of a body, in the order of [`Spheres::sort`]. There must be at least one.
pub enum Leaves {
    /// These are the quicker to cull.
    Stored(Spheres),
    /// These are the smaller.
    Indexed(IndexedSpheres),
}

/// The bounds of some leaves.
pub(crate) struct LeafBounds {
    pub groups: BvhLevel,
    pub chunks: BvhLevel,
    pub max_radius: f32,
}

/// What is noticed of some leaves while they are bounded.
#[derive(Default)]
struct Findings {
    max_radius: f32,
    /// The packets whose spheres all have one centre.
    concentric: Vec<usize>,
}

impl Leaves {
    fn len(&self) -> usize {
        match self {
            Self::Stored(Spheres(level)) => level.len,
            Self::Indexed(spheres) => spheres.radii.len(),
        }
    }

    #[inline(always)]
    fn packet(&self, index: usize) -> Packet {
        match self {
            Self::Stored(Spheres(level)) => level.packets[index],
            Self::Indexed(spheres) => spheres.packet(index),
        }
    }

    /// Level 0 of a BVH, which has no packets if the spheres are indexed.
    pub(crate) fn into_level(self) -> (BvhLevel, Option<IndexedSpheres>) {
        match self {
            Self::Stored(Spheres(level)) => (level, None),
            Self::Indexed(spheres) => (BvhLevel { packets: Vec::new(), len: spheres.radii.len() }, Some(spheres)),
        }
    }

    /// Bounds the spheres as they were given, since the bounds frame the view. Then it shrinks any duplicates.
    pub(crate) fn fit(&mut self) -> Result<LeafBounds, Stopped> {
        let level = |height: usize| {
            let len = self.len().div_ceil(fan_out(height));
            memory::zeroed(len.div_ceil(LANES)).map(|packets| BvhLevel { packets, len })
        };
        let mut groups = level(1)?;
        let mut chunks = level(CHUNK_LEVEL)?;
        let nodes = groups.packets.par_chunks_mut(LANES).zip(&mut chunks.packets).enumerate();
        let fit = |mut findings, (index, (groups, chunks)): (usize, (&mut [Packet], &mut Packet))| {
            *chunks = self.fit_chunks(index * LANES, groups, &mut findings)?;
            Ok(findings)
        };
        let findings = nodes.with_min_len(MIN_PARALLEL_PACKETS).try_fold(Findings::default, fit);
        let findings: Vec<Findings> = findings.collect::<Result<_, Stopped>>()?;
        let concentric = findings.iter().flat_map(|findings| &findings.concentric);
        self.shrink(&duplicates(concentric.map(|&index| (index, self.packet(index))))?)?;
        let max_radius = findings.iter().map(|findings| findings.max_radius).fold(0.0, f32::max);
        Ok(LeafBounds { groups, chunks, max_radius })
    }

    /// The bounds of up to eight chunks. Those of each one's groups go to a packet of `groups`.
    fn fit_chunks(
        &self,
        first_chunk: usize,
        groups: &mut [Packet],
        findings: &mut Findings,
    ) -> Result<Packet, Stopped> {
        let first = first_chunk * LANES;
        let mut packets = [Packet::default(); CHUNK];
        let packets = &mut packets[..(self.len().div_ceil(LANES) - first).min(CHUNK)];
        let mut group_bounds = [[Vec4::ZERO; LANES]; LANES];
        let mut chunk_bounds = [Vec4::ZERO; LANES];
        let mut max_radii = [findings.max_radius; LANES];
        dispatch!(crate::simd::level(), simd => {
            for (offset, packet) in packets.iter_mut().enumerate() {
                *packet = self.packet(first + offset);
            }
            for (packet, bound) in packets.iter().zip(group_bounds.as_flattened_mut()) {
                *bound = bounding_sphere(simd, std::slice::from_ref(packet));
                for (max, radius) in max_radii.iter_mut().zip(packet.radius) {
                    *max = max.max(radius);
                }
            }
            for (chunk, bound) in packets.chunks(LANES).zip(&mut chunk_bounds) {
                *bound = bounding_sphere(simd, chunk);
            }
        });
        findings.max_radius = max_radii.into_iter().fold(0.0, f32::max);
        // The spare lanes of a last packet must go on repeating its first.
        for (index, packet) in (first..self.len() / LANES).zip(&*packets) {
            if has_one_centre(packet) {
                findings.concentric.try_push(index)?;
            }
        }
        for ((groups, bounds), chunk) in groups.iter_mut().zip(&group_bounds).zip(packets.chunks(LANES)) {
            *groups = Packet::of_spheres(padded(&bounds[..chunk.len()]));
        }
        Ok(Packet::of_spheres(padded(&chunk_bounds[..groups.len()])))
    }

    /// Takes away the radius of some spheres, which are listed in order. They keep their ids, and cover no pixel.
    fn shrink(&mut self, hidden: &[usize]) -> Result<(), Stopped> {
        match self {
            _ if hidden.is_empty() => {}
            Self::Stored(Spheres(level)) => {
                hidden.iter().for_each(|index| level.packets[index / LANES].radius[index % LANES] = 0.0);
            }
            Self::Indexed(IndexedSpheres { radii, .. }) => {
                let radius = |index| if hidden.binary_search(&index).is_ok() { 0.0 } else { radii.get(index) };
                *radii = PaletteArray::new(radii.len(), radius)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cull::Body;
    use crate::progress::Progress;

    #[test]
    fn indexed_spheres_make_the_body_that_stored_ones_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [1, 8, 65, 5003] {
            // Half of them are at one point, so that most of those are duplicates.
            let position = |index: u32| Vec3::new(random.f32(), random.f32(), random.f32()) * (index % 2) as f32;
            let positions: Vec<Vec3> = (0..count).map(position).collect();
            let origin = Vec3::new(0.3, -2.0, 7.0);
            let radius = |source: u32| 1.0 + (source % 3) as f32;
            let mut sources: Vec<u32> = (0..count).collect();
            let centre = |source: u32| positions[source as usize] - origin;
            let stored = Spheres::arrange(&mut sources, centre, radius, &Progress::default()).unwrap();
            let radii = PaletteArray::new(sources.len(), |sphere| radius(sources[sphere])).unwrap();
            let indexed = IndexedSpheres { positions: positions.into(), sources: sources.into(), origin, radii };

            let stored = Body::of_spheres(Leaves::Stored(stored)).unwrap();
            let indexed = Body::of_spheres(Leaves::Indexed(indexed)).unwrap();
            assert!(stored.level_lengths().eq(indexed.level_lengths()));
            for (level, length) in stored.level_lengths().enumerate() {
                assert_eq!(indexed.spheres(level, 0..length), stored.spheres(level, 0..length));
                assert!((0..length).all(|index| indexed.sphere(level, index) == stored.sphere(level, index)));
            }
            let shrunk = indexed.spheres(0, 0..count as usize).iter().filter(|sphere| sphere.w == 0.0).count();
            assert!(count < 5003 || shrunk > 1000);
        }
    }
}

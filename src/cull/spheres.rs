//! Spheres in the order that makes chunks compact.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::bvh::{BvhLevel, LANES, Packet};
use super::order::{SourcePoint, kd_sort};
use crate::progress::{Progress, Stopped, memory};

/// How many groups of eight tell how loose an order is.
const SAMPLES: usize = 1024;

/// The fewest spheres that are worth handing to another thread.
const MIN_PARALLEL_SPHERES: usize = 4096;

/// The spheres of a body, or the vertices of its mesh.
pub struct Spheres(pub(super) BvhLevel);

impl Spheres {
    /// Reorders `sources`, and makes a sphere of each.
    pub fn arrange(
        sources: &mut [u32],
        position: impl Fn(u32) -> Vec3 + Sync,
        radius: impl Fn(u32) -> f32 + Sync,
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        // Eight points take the room of a packet, so the largest array of all is sorted where it will stay.
        let mut packets: Vec<Packet> = memory::zeroed(sources.len().div_ceil(LANES))?;
        let points: &mut [SourcePoint] = &mut bytemuck::cast_slice_mut(&mut packets)[..sources.len()];
        (&mut *points, &*sources).into_par_iter().with_min_len(MIN_PARALLEL_SPHERES).for_each(|(point, &source)| {
            *point = SourcePoint::new(position(source), source);
        });
        kd_sort(points, progress)?;
        let groups = packets.par_iter_mut().zip(sources.par_chunks_mut(LANES));
        groups.with_min_len(MIN_PARALLEL_SPHERES / LANES).for_each(|(packet, sources)| {
            let points: [SourcePoint; LANES] = bytemuck::cast(*packet);
            *packet = Packet::new(sources.len(), |lane| {
                sources[lane] = points[lane].source;
                points[lane].position().extend(radius(sources[lane]))
            });
        });
        Ok(Self(BvhLevel { packets, len: sources.len() }))
    }

    /// Keeps an order that [`Spheres::arrange`] found for earlier positions. Radii are in `w`.
    pub fn refit(sources: &[u32], sphere: impl Fn(u32) -> Vec4 + Sync) -> Result<Self, Stopped> {
        BvhLevel::new(sources.len(), |index| sphere(sources[index])).map(Self)
    }

    /// Grows with the cost of culling points in this order: the mean square size of a sample of its groups.
    pub fn looseness(sources: &[u32], position: impl Fn(u32) -> Vec3) -> f32 {
        let sample = sources.chunks(LANES).step_by((sources.len() / LANES / SAMPLES) | 1);
        let size = |group: &[u32]| {
            let points = group.iter().map(|&source| position(source));
            let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
            low.distance_squared(high)
        };
        sample.clone().map(size).sum::<f32>() / sample.len() as f32
    }
}

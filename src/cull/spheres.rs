//! Spheres in the order that makes chunks compact.

use glam::{Vec3, Vec4};

use super::bvh::{BvhLevel, LANES};
use super::order::spatial_sort;
use crate::geometry::box_around;
use crate::progress::{Progress, Stopped};

/// How many groups of eight tell how loose an order is.
const SAMPLES: usize = 1024;

/// The spheres of a body, or the vertices of its mesh.
pub struct Spheres(pub(super) BvhLevel);

impl Spheres {
    /// Reorders `sources` so that chunks of them are compact.
    pub fn sort(
        sources: &mut [u32],
        position: impl Fn(u32) -> Vec3 + Sync + Copy,
        progress: &Progress,
    ) -> Result<(), Stopped> {
        spatial_sort(sources, position, progress)
    }

    /// Reorders `sources`, and makes a sphere of each.
    pub fn arrange(
        sources: &mut [u32],
        position: impl Fn(u32) -> Vec3 + Sync + Copy,
        radius: impl Fn(u32) -> f32 + Sync,
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        spatial_sort(sources, position, progress)?;
        Self::refit(sources, |source| position(source).extend(radius(source)))
    }

    /// Keeps an order that [`Spheres::sort`] has found, perhaps for earlier positions. Radii are in `w`.
    pub fn refit(sources: &[u32], sphere: impl Fn(u32) -> Vec4 + Sync) -> Result<Self, Stopped> {
        BvhLevel::new(sources.len(), |index| sphere(sources[index])).map(Self)
    }

    /// The centre of one of them.
    #[inline]
    pub fn centre(&self, sphere: u32) -> Vec3 {
        self.0.get(sphere as usize).truncate()
    }

    /// Grows with the cost of culling points in this order: the mean square size of a sample of its groups.
    pub fn looseness(sources: &[u32], position: impl Fn(u32) -> Vec3) -> f32 {
        let sample = sources.chunks(LANES).step_by((sources.len() / LANES / SAMPLES) | 1);
        let size = |group: &[u32]| {
            let [low, high] = box_around(group.iter().map(|&source| position(source)));
            low.distance_squared(high)
        };
        sample.clone().map(size).sum::<f32>() / sample.len() as f32
    }
}

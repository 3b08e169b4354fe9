//! The bounds of a world: a few spheres that hold all of it, and its farthest point.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::Instance;
use crate::cull::bvh::{BvhLevel, CHUNK_LEVEL, LANES};
use crate::cull::{Body, World};
use crate::geometry::Sphere;

/// The farthest point is at most this many times as far as the one that is found.
pub(crate) const EXTENT_TOLERANCE: f32 = 1.002;

/// The most spheres that a world's coarse bounds have.
const MAX_BOUNDING_SPHERES: usize = 2048;

impl World {
    /// The lowest BVH levels that have few enough nodes: of each copy if there are few copies, else of the world.
    pub(crate) fn find_bounding_spheres(&self) -> Vec<Sphere> {
        fn lowest(levels: &[BvhLevel], limit: usize) -> impl Iterator<Item = Vec4> {
            let level = levels.iter().find(|level| level.len <= limit);
            level.into_iter().flat_map(|level| (0..level.len).map(|index| level.get(index)))
        }
        let sphere = |centre: Vec3, radius: f32| Sphere { centre: centre.as_dvec3(), radius: radius.into() };
        let per_copy = MAX_BOUNDING_SPHERES / self.copies.len().max(1);
        if per_copy < LANES {
            return lowest(&self.levels, MAX_BOUNDING_SPHERES).map(|node| sphere(node.xyz(), node.w)).collect();
        }
        let of_copy = |(index, &Instance { operator, max_scale, .. }): (usize, &Instance)| {
            let nodes = lowest(&self.body_of(index).levels[CHUNK_LEVEL..], per_copy);
            nodes.map(move |node| sphere(operator.transform_point3(node.xyz()), node.w * max_scale))
        };
        self.copies.iter().enumerate().flat_map(of_copy).collect()
    }

    /// Branch and bound, farthest child first.
    pub(crate) fn measure_extent(&self) -> f32 {
        fn search(copy: &Instance, body: &Body, level: usize, packet: usize, extent: &mut f32) {
            let spheres = body.packet(level, packet);
            let mut children: [(f32, usize); LANES] = std::array::from_fn(|lane| {
                let sphere = spheres.get(lane);
                let radius = if level == 0 { 0.0 } else { sphere.w * copy.max_scale };
                (copy.operator.transform_point3(sphere.xyz()).length() + radius, packet * LANES + lane)
            });
            children.sort_unstable_by(|(a, _), (b, _)| b.total_cmp(a));
            for (farthest, index) in children {
                if level == 0 {
                    *extent = extent.max(farthest);
                } else if index < body.levels[level].len && farthest > *extent * EXTENT_TOLERANCE {
                    search(copy, body, level - 1, index, extent);
                }
            }
        }
        let mut extent = 0.0;
        for (index, copy) in self.copies.iter().enumerate() {
            let bound = self.levels[0].get(index);
            if bound.xyz().length() + bound.w > extent * EXTENT_TOLERANCE {
                let body = self.body_of(index);
                search(copy, body, body.levels.len() - 1, 0, &mut extent);
            }
        }
        extent
    }
}

//! How far a world reaches: a few spheres that hold all of it, and its farthest point.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::World;
use super::body::CHUNK_ROW;
use super::tree::{LANES, Row};
use super::world::Instance;
use crate::geometry::Sphere;

/// The farthest point is at most this many times as far as the one that is found.
pub(super) const EXTENT_SLACK: f32 = 1.002;

/// The most spheres in a hull.
const HULL: usize = 2048;

impl World {
    /// The lowest rows that fit the budget: of each copy's hierarchy if there are few copies, else of the world's.
    pub(super) fn find_hull(&self) -> Vec<Sphere> {
        fn lowest(rows: &[Row], most: usize) -> impl Iterator<Item = Vec4> {
            rows.iter().find(|row| row.len <= most).into_iter().flat_map(|row| (0..row.len).map(|index| row.get(index)))
        }
        let sphere = |centre: Vec3, radius: f32| Sphere { centre: centre.as_dvec3(), radius: radius.into() };
        let share = HULL / self.copies.len().max(1);
        if share < LANES {
            return lowest(&self.rows, HULL).map(|node| sphere(node.xyz(), node.w)).collect();
        }
        let of_copy = |(index, copy): (usize, &Instance)| {
            let (nodes, operator, stretch) =
                (lowest(&self.resident_of(index).body.rows[CHUNK_ROW..], share), copy.operator, copy.stretch);
            nodes.map(move |node| sphere(operator.transform_point3(node.xyz()), node.w * stretch))
        };
        self.copies.iter().enumerate().flat_map(of_copy).collect()
    }

    /// Branch and bound, farthest child first.
    pub(super) fn measure_extent(&self) -> f32 {
        fn search(copy: &Instance, rows: &[Row], packet: usize, extent: &mut f32) {
            let [below @ .., row] = rows else { return };
            let mut reaches: [(f32, usize); LANES] = std::array::from_fn(|lane| {
                let sphere = row.packets[packet].get(lane);
                let radius = if below.is_empty() { 0.0 } else { sphere.w * copy.stretch };
                (copy.operator.transform_point3(sphere.xyz()).length() + radius, packet * LANES + lane)
            });
            reaches.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            for (reach, index) in reaches {
                if below.is_empty() {
                    *extent = extent.max(reach);
                } else if index < row.len && reach > *extent * EXTENT_SLACK {
                    search(copy, below, index, extent);
                }
            }
        }
        let mut extent = 0.0;
        for (index, copy) in self.copies.iter().enumerate() {
            let bound = self.rows[0].get(index);
            if bound.xyz().length() + bound.w > extent * EXTENT_SLACK {
                search(copy, &self.resident_of(index).body.rows, 0, &mut extent);
            }
        }
        extent
    }
}

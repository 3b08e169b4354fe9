//! The bounding solids.

use glam::{DVec3, Vec3};

/// All points within a radius of a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sphere {
    /// The point.
    pub centre: DVec3,
    /// The radius.
    pub radius: f64,
}

/// All points within a radius of a segment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lozenge {
    /// The segment's ends.
    pub ends: [DVec3; 2],
    /// The radius.
    pub radius: f64,
}

impl Lozenge {
    /// A lozenge that holds all of `spheres`, and so all that lies between them. There must be at least one.
    #[inline]
    pub fn around(spheres: impl Iterator<Item = Sphere> + Clone) -> Self {
        let centres = spheres.clone().map(|sphere| sphere.centre);
        let farthest = |from: DVec3| {
            centres.clone().max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from))).unwrap_or(from)
        };
        let start = farthest(centres.clone().next().unwrap_or_default());
        let axis = Self { ends: [start, farthest(start)], radius: 0.0 };
        Self { radius: spheres.map(|s| axis.signed_distance(s.centre) + s.radius).fold(0.0, f64::max), ..axis }
    }

    /// How far `point` is from the surface; negative inside.
    #[inline]
    pub fn signed_distance(&self, point: DVec3) -> f64 {
        let [start, end] = self.ends;
        let axis = end - start;
        let along = (point - start).dot(axis) / axis.length_squared().max(f64::MIN_POSITIVE);
        point.distance(start + axis * along.clamp(0.0, 1.0)) - self.radius
    }

    /// The smallest sphere that holds it.
    pub fn enclosing_sphere(&self) -> Sphere {
        let [start, end] = self.ends;
        Sphere { centre: start.midpoint(end), radius: start.distance(end) / 2.0 + self.radius }
    }
}

/// The twelve edges of a box, whose corners are numbered with a bit for each axis.
pub(crate) fn box_edges<T: Copy>(corners: [T; 8]) -> impl Iterator<Item = [T; 2]> {
    let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
    pairs.filter(|[from, to]| from != to).map(move |ends| ends.map(|end| corners[end]))
}

/// A point of either precision.
pub(crate) trait Point: Copy {
    /// The corners of a box that holds nothing.
    const EMPTY_BOX: [Self; 2];

    /// A box, grown to hold this point.
    fn grow(self, corners: [Self; 2]) -> [Self; 2];
}

macro_rules! impl_point {
    ($($vector:ty),*) => {$(
        impl Point for $vector {
            const EMPTY_BOX: [Self; 2] = [Self::INFINITY, Self::NEG_INFINITY];

            #[inline]
            fn grow(self, [low, high]: [Self; 2]) -> [Self; 2] {
                [low.min(self), high.max(self)]
            }
        }
    )*};
}

impl_point!(Vec3, DVec3);

/// The least and the greatest corner of the axis-aligned box around some points.
#[inline]
pub(crate) fn box_around<P: Point>(points: impl IntoIterator<Item = P>) -> [P; 2] {
    points.into_iter().fold(P::EMPTY_BOX, |corners, point| point.grow(corners))
}

//! Which of some spheres or arcs is nearest to each of eight points.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::Vec3A;

pub const LANES: usize = 8;
/// About how many items the lists of a block come to.
const USUAL_ITEMS: usize = 1 << 14;

/// Eight points, by their x, y and z.
#[derive(Clone, Copy)]
pub struct PointPacket<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> PointPacket<S> {
    #[inline(always)]
    pub fn new(simd: S, points: &[Vec3A; LANES]) -> Self {
        let axis = |axis: usize| points.map(|point| point[axis]);
        Self::of_axes(simd, &[axis(0), axis(1), axis(2)])
    }

    #[inline(always)]
    pub fn of_axes(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self([f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z)])
    }

    #[inline(always)]
    pub fn relative_to(self, origin: [f32; 3]) -> Self {
        Self([self.0[0] - origin[0], self.0[1] - origin[1], self.0[2] - origin[2]])
    }

    #[inline(always)]
    pub fn dot(self, [x, y, z]: [f32; 3]) -> f32x8<S> {
        self.0[0].mul_add(x, self.0[1].mul_add(y, self.0[2] * z))
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x8<S> {
        let [x, y, z] = self.0;
        x.mul_add(x, y.mul_add(y, z * z))
    }
}

/// Something that has a distance from any point.
pub trait DistanceTo {
    fn distances<S: Simd>(&self, points: PointPacket<S>) -> f32x8<S>;
}

/// The item of a list that is nearest to a point, unless the list is empty.
pub struct Nearest<'a, T> {
    pub distance: f32,
    pub item: Option<&'a T>,
}

/// Lists of spheres or arcs, one after another, each a range of `items`.
pub struct CandidateLists<'a, T> {
    pub items: Vec<&'a T>,
    /// From each item of the list that was searched last to each point.
    distances: Vec<[f32; LANES]>,
}

impl<'a, T: DistanceTo> CandidateLists<'a, T> {
    pub fn new() -> Self {
        Self { items: Vec::with_capacity(USUAL_ITEMS), distances: Vec::new() }
    }

    /// For each point, the least distance to an item of a list, and that item.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, list: &Range<usize>, points: PointPacket<S>) -> [Nearest<'a, T>; LANES] {
        let items = &self.items[list.clone()];
        self.distances.resize(self.distances.len().max(items.len()), [0.0; LANES]);
        let mut least = f32x8::splat(simd, f32::INFINITY);
        let mut places = u32x8::splat(simd, 0);
        for ((item, kept), place) in items.iter().zip(&mut self.distances).zip(0..) {
            let distances = item.distances(points);
            distances.store_slice(kept);
            places = distances.simd_lt(least).select(u32x8::splat(simd, place), places);
            least = least.min(distances);
        }
        let least = least.to_array();
        let places = places.to_array();
        std::array::from_fn(|lane| Nearest { distance: least[lane], item: items.get(places[lane] as usize).copied() })
    }

    /// Makes a list of those items of the list just searched that are within `limit` of one of the points.
    #[inline(always)]
    pub fn narrow(&mut self, list: &Range<usize>, lane: usize, limit: f32) -> Range<usize> {
        let start = self.items.len();
        self.items.extend_from_within(list.clone());
        let new = &mut self.items[start..];
        let mut count = 0;
        for (index, distances) in (0..new.len()).zip(&self.distances) {
            new[count] = new[index];
            count += usize::from(distances[lane] <= limit);
        }
        self.items.truncate(start + count);
        start..start + count
    }
}

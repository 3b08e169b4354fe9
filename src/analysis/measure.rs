//! Distances and angles between points.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::IndexedPoint;
use super::kd_tree::KdTree;
use crate::progress::Stopped;
use crate::progress::memory::TryCollect;

/// The angle at the middle point, in degrees.
pub fn angle([a, b, c]: [DVec3; 3]) -> f64 {
    let from = a - b;
    let to = c - b;
    from.cross(to).length().atan2(from.dot(to)).to_degrees()
}

/// The torsion about the middle two points, from -180 to 180 degrees. As IUPAC has it, clockwise is positive.
pub fn dihedral([a, b, c, d]: [DVec3; 4]) -> f64 {
    let first = b - a;
    let axis = c - b;
    let last = d - c;
    (axis.length() * first.dot(axis.cross(last))).atan2(first.cross(axis).dot(axis.cross(last))).to_degrees()
}

/// A point of each of two lists. Closer pairs sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PointPair {
    /// The bits of the squared distance, which sort as it does.
    distance_bits: u32,
    places: [usize; 2],
}

/// The places in two lists of the points that are closest to each other, unless a list is empty.
pub fn closest_pair(first: &[Vec3], second: &[Vec3]) -> Result<Option<[usize; 2]>, Stopped> {
    let points = second.iter().zip(0..).map(|(&position, index)| IndexedPoint { position, index });
    let tree = KdTree::new(points.try_collect_vec()?)?;
    let closer = |best: Option<PointPair>, (place, &position): (usize, &Vec3)| {
        let limit = best.map_or(f32::MAX, |best| f32::from_bits(best.distance_bits).next_down());
        tree.nearest(position, limit)
            .map(|found| PointPair {
                distance_bits: found.distance_squared.to_bits(),
                places: [place, found.point.index as usize],
            })
            .or(best)
    };
    Ok(first.par_iter().enumerate().fold(|| None, closer).flatten().min().map(|pair| pair.places))
}

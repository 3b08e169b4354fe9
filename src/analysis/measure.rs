//! Distances and angles between points.

use glam::DVec3;
use rayon::prelude::*;

use super::IndexedPoint;
use super::search::kd_tree::KdTree;
use crate::progress::Stopped;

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

/// A point of each of two lists.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClosestPair {
    /// The indices that the points carry.
    pub indices: [u32; 2],
    /// How far apart they are.
    pub distance: f32,
}

/// The closest of the pairs that are no further apart than `limit`, and whose indices pass a test.
pub fn closest_pair(
    first: &[IndexedPoint],
    second: Vec<IndexedPoint>,
    limit: f32,
    test: impl Fn(u32, u32) -> bool + Sync,
) -> Result<Option<ClosestPair>, Stopped> {
    let tree = KdTree::new(second)?;
    let closer = |best: Option<(f32, [u32; 2])>, from: &IndexedPoint| {
        let limit_squared = best.map_or((limit * limit).min(f32::MAX), |(squared, _)| squared.next_down());
        let found = tree.nearest(from.position, limit_squared, |to| test(from.index, to));
        found.map(|found| (found.distance_squared, [from.index, found.point.index])).or(best)
    };
    let bests = first.par_iter().fold(|| None, closer).flatten();
    // The bits of a square sort as it does.
    let best = bests.min_by_key(|&(squared, indices)| (squared.to_bits(), indices));
    Ok(best.map(|(squared, indices)| ClosestPair { indices, distance: squared.sqrt() }))
}

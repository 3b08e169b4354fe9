//! Distances and angles between points.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Point;
use super::nearest::PointTree;

/// The angle at the middle point, in degrees.
pub fn angle([a, b, c]: [DVec3; 3]) -> f64 {
    let (from, to) = (a - b, c - b);
    from.cross(to).length().atan2(from.dot(to)).to_degrees()
}

/// The torsion about the middle two points, from -180 to 180 degrees. As IUPAC has it, clockwise is positive.
pub fn dihedral([a, b, c, d]: [DVec3; 4]) -> f64 {
    let (first, axis, last) = (b - a, c - b, d - c);
    (axis.length() * first.dot(axis.cross(last))).atan2(first.cross(axis).dot(axis.cross(last))).to_degrees()
}

/// The places in two lists of the points that are closest to each other, unless a list is empty.
pub fn closest_pair(first: &[Vec3], second: &[Vec3]) -> Option<[usize; 2]> {
    let tree = PointTree::new(second.iter().zip(0..).map(|(&position, index)| Point { position, index }).collect());
    // The bits of squares sort as they do.
    let closer = |best: Option<(u32, [usize; 2])>, (place, &position): (usize, &Vec3)| {
        let limit = best.map_or(f32::MAX, |(square, _)| f32::from_bits(square).next_down());
        tree.nearest(position, limit, false)
            .map(|(square, point)| (square.to_bits(), [place, point.index as usize]))
            .or(best)
    };
    first.par_iter().enumerate().fold(|| None, closer).flatten().min().map(|(_, pair)| pair)
}

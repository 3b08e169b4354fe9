//! The convex hull of a few points, as flat polygons.

use glam::Vec3;

/// A point is in a face's plane, or on its edge, if it is so near to it, in angstroms.
const TOLERANCE: f32 = 0.02;
/// Three points give no plane if twice their triangle's area is less than this, in square angstroms.
const MIN_AREA: f32 = 0.2;

/// A face of a hull.
#[derive(Debug, Clone, Copy)]
pub struct Face {
    /// Outward, and of unit length.
    pub normal: Vec3,
    /// A bit for each point in its plane.
    members: u64,
}

/// Lists the faces of the hull of up to 64 points. Points in one plane have two, back to back; points on a line, none.
pub fn faces(points: &[Vec3], faces: &mut Vec<Face>) {
    faces.clear();
    for first in 0..points.len() {
        for second in first + 1..points.len() {
            for third in second + 1..points.len() {
                add_faces_through(points, [first, second, third], faces);
            }
        }
    }
}

/// Adds the plane of three points, facing each way in which no other point lies.
#[inline]
fn add_faces_through(points: &[Vec3], corners: [usize; 3], faces: &mut Vec<Face>) {
    let own: u64 = corners.iter().map(|corner| 1 << corner).sum();
    let [origin, second, third] = corners.map(|corner| points[corner]);
    let across = (second - origin).cross(third - origin);
    let area = across.length();
    if area < MIN_AREA || faces.iter().any(|face| face.members & own == own) {
        return;
    }
    let normal = across / area;
    let mut members = 0;
    let mut has_above = false;
    let mut has_below = false;
    for (index, &point) in points.iter().enumerate() {
        let height = normal.dot(point - origin);
        has_above |= height > TOLERANCE;
        has_below |= height < -TOLERANCE;
        if has_above && has_below {
            return;
        }
        members |= u64::from(height.abs() <= TOLERANCE) << index;
    }
    faces.retain(|face| face.members & !members != 0);
    faces.extend((!has_above).then_some(Face { normal, members }));
    faces.extend((!has_below).then_some(Face { normal: -normal, members }));
}

impl Face {
    /// Lists its corners, anticlockwise from outside, by gift wrapping.
    pub fn corners(self, points: &[Vec3], corners: &mut Vec<usize>) {
        let members = (0..points.len()).filter(move |index| self.members >> index & 1 == 1);
        corners.clear();
        if self.members.count_ones() == 3 {
            corners.extend(members);
            let [first, second, third] = [0, 1, 2].map(|place| points[corners[place]]);
            if (second - first).cross(third - first).dot(self.normal) < 0.0 {
                corners.reverse();
            }
            return;
        }
        let any = points[self.members.trailing_zeros() as usize];
        let mut next = members.clone().max_by_key(|&index| points[index].distance_squared(any).to_bits());
        while let Some(corner) = next.filter(|corner| !corners.contains(corner)) {
            corners.push(corner);
            next = members.clone().filter(|&index| index != corner).reduce(|best, other| {
                let [to_best, to_other] = [best, other].map(|index| points[index] - points[corner]);
                let leftward = to_best.cross(to_other).dot(self.normal) / to_best.length();
                let is_beyond = leftward < TOLERANCE && to_other.dot(to_best) > to_best.length_squared();
                if leftward < -TOLERANCE || is_beyond { other } else { best }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of corners of each face, sorted, and the volume.
    fn hull(points: &[Vec3]) -> (Vec<usize>, f32) {
        let mut found = Vec::new();
        faces(points, &mut found);
        let mut counts = Vec::new();
        let mut volume = 0.0;
        for face in found {
            let mut ring = Vec::new();
            face.corners(points, &mut ring);
            counts.push(ring.len());
            let cone = |pair: &[usize]| points[ring[0]].dot(points[pair[0]].cross(points[pair[1]])) / 6.0;
            volume += ring.windows(2).map(cone).sum::<f32>();
        }
        counts.sort_unstable();
        (counts, volume)
    }

    /// The points of a cubic grid of 27 that have some numbers of coordinates other than zero.
    fn grid(kinds: &[f32]) -> Vec<Vec3> {
        let points = (0..27u8).map(|index| Vec3::from([index % 3, index / 3 % 3, index / 9].map(f32::from)) - 1.0);
        points.filter(|point| kinds.contains(&point.length_squared())).collect()
    }

    #[test]
    fn solids_have_their_faces_and_volumes() {
        let cuboctahedron = [vec![3; 8], vec![4; 6]].concat();
        for (points, counts, volume) in [
            (grid(&[1.0]), vec![3; 8], 4.0 / 3.0),
            (grid(&[2.0]), cuboctahedron, 20.0 / 3.0),
            (grid(&[0.0, 1.0, 2.0, 3.0]), vec![4; 6], 8.0),
            (vec![Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y], vec![4; 2], 0.0),
            (vec![Vec3::ZERO, Vec3::X, -Vec3::X], vec![], 0.0),
        ] {
            let (found_counts, found_volume) = hull(&points);
            assert_eq!(found_counts, counts);
            assert!((found_volume - volume).abs() < 1e-4, "{found_volume} for {volume}");
        }
    }
}

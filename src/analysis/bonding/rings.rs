//! Rings of five and six atoms, and how flat they are.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::analysis::dihedral;
use crate::analysis::neighbours::Adjacency;

const SIZES: RangeInclusive<usize> = 5..=6;
/// No ring is followed through an atom with more partners, so that a heap of atoms takes little time.
const MAX_PARTNERS: usize = 4;

/// The rings that pass through an atom, each once. A ring begins at that atom and lists the others in order.
pub(crate) fn rings_through(adjacency: &Adjacency, atom: u32) -> Vec<Vec<u32>> {
    let mut rings = Vec::new();
    extend(adjacency, &mut vec![atom], &mut rings);
    rings
}

fn extend(adjacency: &Adjacency, path: &mut Vec<u32>, rings: &mut Vec<Vec<u32>>) {
    let last = path[path.len() - 1];
    let partners = adjacency.of(last);
    if partners.len() > MAX_PARTNERS {
        return;
    }
    // A ring is met in both directions.
    if SIZES.contains(&path.len()) && path[1] < last && partners.contains(&path[0]) {
        rings.push(path.clone());
    }
    for &next in partners {
        if path.len() < *SIZES.end() && !path.contains(&next) {
            path.push(next);
            extend(adjacency, path, rings);
            path.pop();
        }
    }
}

/// The largest torsion around a ring, in degrees: 0 for benzene, and about 55 for cyclohexane.
pub(crate) fn pucker(ring: &[Vec3]) -> f32 {
    let torsion = |first: usize| dihedral([0, 1, 2, 3].map(|step| ring[(first + step) % ring.len()].as_dvec3()));
    (0..ring.len()).map(|first| torsion(first).abs() as f32).fold(0.0, f32::max)
}

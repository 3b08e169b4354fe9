//! Where a box lies whose file has only its edges. Some programs put a corner at the origin, and others its centre.

use glam::{DVec3, Vec3};

use crate::model::Cell;

/// About so many atoms are looked at.
const SAMPLES: usize = 4099;
/// A box holds its atoms if it has this share of them. The others belong to molecules that stick out.
const MIN_SHARE_INSIDE: f64 = 0.9;
/// Atoms are centred on a point if their centroid is within this share of each edge from it.
const MAX_OFFSET: f64 = 0.05;

/// The cell moved onto some atoms, unless it is on them already.
pub(super) fn moved_onto_atoms(cell: Cell, positions: &[Vec3]) -> Option<Cell> {
    let to_fractions = cell.vectors.inverse();
    let sample = positions.iter().step_by(positions.len().div_ceil(SAMPLES).max(1));
    let fractions: Vec<DVec3> = sample.map(|position| to_fractions * (position.as_dvec3() - cell.origin)).collect();
    let count = fractions.len() as f64;
    let inside = fractions.iter().filter(|fraction| fraction.floor() == DVec3::ZERO).count();
    let centroid = fractions.iter().sum::<DVec3>() / count;
    let is_centred_on = |fraction: f64| centroid.abs_diff_eq(DVec3::splat(fraction), MAX_OFFSET);
    if inside as f64 >= MIN_SHARE_INSIDE * count || is_centred_on(0.5) {
        return None;
    }
    let centre = if is_centred_on(0.0) { DVec3::ZERO } else { centroid };
    Cell::of_any_size(cell.origin + cell.vectors * (centre - 0.5), cell.vectors, cell.periodic)
}

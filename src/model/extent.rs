//! How many atoms a set of copies has and where they lie, without making the copies.

use std::collections::HashMap;

use glam::{DMat3, DVec3};

use super::{AssemblyPart, Structure};
use crate::geometry::{Point, box_around};

/// The size and centre of all copies together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    /// The number of atoms.
    pub atoms: u64,
    /// Their unweighted centroid.
    pub centroid: DVec3,
}

impl Extent {
    /// Visits each atom of a part once, and each operator once.
    pub fn of(structure: &Structure, parts: &[AssemblyPart]) -> Self {
        let mut atoms = 0;
        let mut total = DVec3::ZERO;
        for part in parts {
            let count = part.atom_count();
            let sum = positions(structure, part).sum::<DVec3>();
            atoms += (count * part.operators.len()) as u64;
            total += part
                .operators
                .iter()
                .map(|operator| operator.matrix3 * sum + operator.translation * count as f64)
                .sum::<DVec3>();
        }
        Self { atoms, centroid: total / atoms.max(1) as f64 }
    }
}

/// The least and greatest corner of the box around the atom centres of all copies.
///
/// Copies that are rotated alike share one pass over the atoms, and those that cannot widen the box need none.
pub fn bounding_box(structure: &Structure, parts: &[AssemblyPart]) -> [DVec3; 2] {
    let mut bounds = DVec3::EMPTY_BOX;
    for part in parts.iter().filter(|part| part.atom_count() > 0) {
        let rotated_box = |operator: DMat3| box_around(positions(structure, part).map(|point| operator * point));
        let [low, high] = rotated_box(DMat3::IDENTITY);
        let mut rotated_boxes = HashMap::from([(bits(DMat3::IDENTITY), [low, high])]);
        for operator in &part.operators {
            let center = operator.transform_point3(low.midpoint(high));
            let half_size = operator.matrix3.abs() * (high - low) / 2.0;
            if (center + half_size).grow((center - half_size).grow(bounds)) != bounds {
                let corners =
                    rotated_boxes.entry(bits(operator.matrix3)).or_insert_with(|| rotated_box(operator.matrix3));
                bounds = corners.iter().fold(bounds, |bounds, corner| (corner + operator.translation).grow(bounds));
            }
        }
    }
    if bounds == DVec3::EMPTY_BOX { [DVec3::ZERO; 2] } else { bounds }
}

fn bits(matrix: DMat3) -> [u64; 9] {
    matrix.to_cols_array().map(f64::to_bits)
}

fn positions(structure: &Structure, part: &AssemblyPart) -> impl Iterator<Item = DVec3> {
    part.atom_indices().map(|atom| structure.positions[atom].as_dvec3())
}

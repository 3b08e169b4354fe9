//! How far each atom has moved since another frame.

use glam::Vec3;
use rayon::prelude::*;

use super::periodic::images::Lattice;
use crate::model::{Structure, Values};
use crate::progress::Stopped;
use crate::progress::memory::ParTryCollect;

/// Fewer atoms are not worth sharing between cores.
const MIN_TASK: usize = 1 << 14;

/// The step of each atom from its place in a reference frame, in the shown unit. It is NaN for an atom that is not there.
///
/// In a periodic box it is the minimum image, unless the positions are known to be unwrapped.
pub fn displacements(structure: &Structure, reference: &Structure) -> Result<Vec<Vec3>, Stopped> {
    let lattice = structure.cell.as_ref().filter(|_| !structure.is_unwrapped).and_then(Lattice::of);
    let ids = sorted_ids(structure).zip(sorted_ids(reference)).filter(|(own, other)| own != other);
    let counterpart = |atom: usize| match ids {
        Some((own, other)) => other.binary_search(&own[atom]).ok(),
        None => (structure.len() == reference.len()).then_some(atom),
    };
    let shown_per_scene = structure.unit.shown(1.0) as f32;
    let displacement = |(atom, &position): (usize, &Vec3)| {
        let Some(counterpart) = counterpart(atom) else { return Vec3::NAN };
        let step = position - reference.positions[counterpart];
        lattice.as_ref().map_or(step, |lattice| lattice.minimum_image(step)) * shown_per_scene
    };
    structure.positions.par_iter().enumerate().with_min_len(MIN_TASK).map(displacement).try_collect_vec()
}

/// The IDs of a dump, in which atoms may come and go.
fn sorted_ids(structure: &Structure) -> Option<&[i32]> {
    match &structure.column("id")?.values {
        Values::Integer(ids) if ids.is_sorted_by(|a, b| a < b) => Some(ids),
        _ => None,
    }
}

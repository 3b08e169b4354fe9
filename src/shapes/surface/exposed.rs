//! Evenly spread points on those parts of the atoms' spheres that no other sphere covers, after Shrake and Rupley.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::analysis::{CellList, IndexedPoint};
use crate::model::{AssemblyPart, Structure};
use crate::progress::memory::{ParTryCollect, TryCollect};
use crate::progress::{Progress, Stopped};

/// The points of a whole sphere.
const POINTS: usize = 128;
/// With more atoms than this, each has fewer points, down to the least.
const FEW_ATOMS: usize = 20_000;
const MIN_POINTS: usize = 8;

/// So many directions that are evenly spread: a Fibonacci lattice.
fn directions(count: usize) -> Vec<Vec3> {
    let golden_angle = PI * (3.0 - 5f32.sqrt());
    let direction = |place: usize| {
        let height = 1.0 - (2 * place + 1) as f32 / count as f32;
        (Vec2::from_angle(golden_angle * place as f32) * (1.0 - height * height).sqrt()).extend(height)
    };
    (0..count).map(direction).collect()
}

/// Places for the centre of a probe that touches one of a part's atoms and overlaps none, each with that atom.
pub fn exposed_points(
    structure: &Structure,
    part: &AssemblyPart,
    probe_radius: f32,
    progress: &Progress,
) -> Result<Vec<IndexedPoint>, Stopped> {
    let radius = |atom: &IndexedPoint| structure.radius(atom.index as usize) + probe_radius;
    let point = |atom: usize| IndexedPoint { position: structure.positions[atom], index: atom as u32 };
    let atoms = part.atom_indices().map(point).try_collect_vec()?;
    let Some(largest) = atoms.iter().map(radius).reduce(f32::max) else { return Ok(Vec::new()) };
    let cells = CellList::new(&atoms, largest)?;
    let directions = directions((POINTS * FEW_ATOMS / atoms.len()).clamp(MIN_POINTS, POINTS));
    let exposed = |atom: &IndexedPoint| {
        let on_sphere = |&way: &Vec3| IndexedPoint { position: atom.position + way * radius(atom), ..*atom };
        let mut points: Vec<_> = directions.iter().map(on_sphere).collect();
        // The nearest atoms cover a buried one whole, so that it needs no wider search.
        for reach in [largest / 2.0, radius(atom) + largest] {
            if points.is_empty() || progress.check().is_err() {
                break;
            }
            cells.candidates(atom.position, reach, |others| {
                for other in others.iter().filter(|other| other.index != atom.index) {
                    if !points.is_empty() && other.position.distance_squared(atom.position) < reach * reach {
                        let covered = radius(other).powi(2);
                        points.retain(|point| point.position.distance_squared(other.position) >= covered);
                    }
                }
            });
        }
        points
    };
    let points = atoms.par_iter().flat_map_iter(exposed).try_collect_vec()?;
    progress.check().map(|()| points)
}

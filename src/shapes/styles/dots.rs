//! Dots: points strewn over those parts of the van der Waals spheres that no other sphere covers.

use std::f32::consts::PI;

use glam::Vec3;
use rayon::prelude::*;

use super::lines::radius_per_width;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::analysis::{CellList, IndexedPoint};
use crate::parameter::parameters;
use crate::progress::memory::{ParTryCollect, TryCollect};
use crate::shapes::Wires;

/// The dots of a whole sphere.
const DOTS: usize = 128;
/// With more atoms than this, each has fewer dots, down to the least.
const FEW_ATOMS: usize = 20_000;
const MIN_DOTS: usize = 8;

parameters! {
    /// The sizes of dots.
    pub struct DotParameters {
        /// The width of dots, in pixels of a window that the whole structure fills
        dot_width: f32 = 1.5, "Dots", from 0.1 to 20;
    }
}

/// So many directions that are evenly spread: a Fibonacci lattice.
fn directions(count: usize) -> Vec<Vec3> {
    let golden_angle = PI * (3.0 - 5f32.sqrt());
    let direction = |place: usize| {
        let height = 1.0 - (2 * place + 1) as f32 / count as f32;
        (glam::Vec2::from_angle(golden_angle * place as f32) * (1.0 - height * height).sqrt()).extend(height)
    };
    (0..count).map(direction).collect()
}

impl StyleParameters for DotParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "dot", needs_bonds: false, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let structure = input.structure;
        let radius = |atom: u32| structure.radius(atom as usize);
        let radius_per_width = radius_per_width(input);
        input.for_each_part(|part, _| {
            let point = |atom: usize| IndexedPoint { position: structure.positions[atom], index: atom as u32 };
            let centres = part.atom_indices().map(point).try_collect_vec()?;
            let Some(largest) = centres.iter().map(|centre| radius(centre.index)).reduce(f32::max) else {
                return Ok(None);
            };
            let cells = CellList::new(&centres, 2.0 * largest)?;
            let directions = directions((DOTS * FEW_ATOMS / centres.len()).clamp(MIN_DOTS, DOTS));
            let exposed = |&IndexedPoint { position, index }: &IndexedPoint| {
                let mut dots: Vec<_> = directions.iter().map(|&way| (position + way * radius(index), index)).collect();
                cells.candidates(position, radius(index) + largest, |others| {
                    let overlaps = |other: &&IndexedPoint| {
                        other.index != index && other.position.distance(position) < radius(index) + radius(other.index)
                    };
                    for other in others.iter().filter(overlaps) {
                        dots.retain(|(dot, _)| dot.distance_squared(other.position) >= radius(other.index).powi(2));
                    }
                });
                dots
            };
            let dots = centres.par_iter().flat_map_iter(exposed).try_collect_vec()?;
            let atoms = dots.iter().map(|&(_, atom)| atom).try_collect_vec()?;
            let wires = Wires { points: dots.iter().map(|&(dot, _)| dot).try_collect_vec()?, lines: Vec::new() };
            Ok(wires.body(&atoms, |dot| values.at(atoms[dot as usize]).dot_width * radius_per_width, input.progress)?)
        })
    }
}

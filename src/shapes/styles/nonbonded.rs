//! Nonbonded: a cross at each atom that has no bond. Other atoms are not shown.

use glam::Vec3;

use super::lines::radius_per_width;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::cull::{Body, Stick};
use crate::model::{AssemblyPart, AtomSet, Bond, BondKind};
use crate::parameter::parameters;
use crate::progress::memory::TryCollect;

parameters! {
    /// The sizes of crosses.
    pub struct NonbondedParameters {
        /// The length of each arm of a cross, in Å
        nonbonded_size: f32 = 0.25, "Crosses", from 0.01 to 10;
        /// The width of lines, in pixels of a window that the whole structure fills
        line_width: f32 = 1.49, "Lines", from 0.1 to 20;
    }
}

impl StyleParameters for NonbondedParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "nonbonded", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let radius_per_width = radius_per_width(input);
        let radius = |atom: u32| values.at(atom).line_width * radius_per_width;
        let body = |spheres, atoms: &[u32], origin: Vec3| {
            let cross = |(&atom, sphere): (&u32, u32)| {
                let centre = input.structure.positions[atom as usize] - origin;
                let arm = values.at(atom).nonbonded_size;
                let radius = radius(atom);
                Vec3::AXES.map(|axis| Stick {
                    ends: [centre - axis * arm, centre + axis * arm],
                    radius,
                    joins: [sphere; 2],
                })
            };
            let sticks = atoms.iter().zip(0..).flat_map(cross).filter(|stick| stick.ends[0] != stick.ends[1]);
            Body::new(spheres, sticks.try_collect_vec()?)
        };
        StyleInput { parts: &nonbonded_parts(input), ..*input }.spheres(radius, body)
    }
}

/// The parts with only the atoms that have no bond. Coordination between residues, as of an ion by water, is none.
pub(super) fn nonbonded_parts(input: &StyleInput) -> Vec<AssemblyPart> {
    let structure = input.structure;
    let counts = |bond: &&Bond| {
        bond.kind != BondKind::Coordination
            || structure.residue_of(bond.atoms[0]) == structure.residue_of(bond.atoms[1])
    };
    let bonded = AtomSet::from_atoms(structure.len(), input.bonds.iter().filter(counts).flat_map(|bond| bond.atoms));
    (!bonded).cut(input.parts)
}

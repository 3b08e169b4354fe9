//! Nonbonded: a cross at each atom that has no bond. Other atoms are not shown.

use glam::Vec3;

use super::lines::radius_per_width;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::cull::{Body, NO_STICK, Spheres, StickList, StickShape};
use crate::model::{AssemblyPart, AtomSet, Bond, BondKind};
use crate::parameter::parameters;
use crate::progress::memory::TryCollect;

/// A cross has a stick along each axis.
const AXES: usize = Vec3::AXES.len();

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
        let body = |spheres: Spheres, atoms: &[u32]| {
            let arm = |stick: usize| Vec3::AXES[stick % AXES] * values.at(atoms[stick / AXES]).nonbonded_size;
            let joins = |stick: usize| {
                let sphere = (stick / AXES) as u32;
                let has_length = spheres.centre(sphere) - arm(stick) != spheres.centre(sphere) + arm(stick);
                if has_length { [sphere; 2] } else { NO_STICK }
            };
            let joins = (0..AXES * atoms.len()).map(joins).try_collect_vec()?;
            let shape =
                |stick: usize| StickShape { offsets: [-arm(stick), arm(stick)], radius: radius(atoms[stick / AXES]) };
            Body::new(spheres, StickList { joins, shape })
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

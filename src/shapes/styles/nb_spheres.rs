//! Nonbonded spheres: a small sphere at each atom that has no bond. Other atoms are not shown.

use super::nonbonded::nonbonded_parts;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;

parameters! {
    /// The sizes of nonbonded spheres.
    pub struct NbSphereParameters {
        /// The radius of nonbonded spheres, in Å
        nb_spheres_size: f32 = 0.25, "Spheres", from 0.01 to 10;
    }
}

impl StyleParameters for NbSphereParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "nb_spheres", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let nonbonded = StyleInput { parts: &nonbonded_parts(input), ..*input };
        nonbonded.spheres_alone(|atom| values.at(atom).nb_spheres_size)
    }
}

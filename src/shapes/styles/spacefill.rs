//! Spacefill: a sphere of van der Waals radius for each atom.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;
use crate::shapes::sectors;

parameters! {
    /// The sizes of spacefill.
    pub struct SpacefillParameters {
        /// The radius of spheres, as a share of the van der Waals radius
        sphere_scale: f32 = 1.0, "Spheres", from 0.01 to 10;
    }
}

impl StyleParameters for SpacefillParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "sphere", needs_bonds: false, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let radius = |atom: u32| input.structure.radius(atom as usize) * values.at(atom).sphere_scale;
        let mut bodies = input.spheres_alone(radius)?;
        bodies.extend(sectors::bodies(input, radius)?);
        Ok(bodies)
    }
}

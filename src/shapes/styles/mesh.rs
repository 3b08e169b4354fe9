//! Mesh: the solvent-excluded surface as a net of thin lines.

use super::lines::radius_per_width;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::model::{AssemblyPart, AtomSet};
use crate::parameter::parameters;
use crate::shapes::MolecularSurface;
use crate::shapes::surface::surroundings;

parameters! {
    /// The sizes of a surface's mesh.
    pub struct MeshParameters {
        /// The width of the wires of a surface's mesh, in pixels of a window that the whole structure fills
        wire_width: f32 = 0.7, "Wires", from 0.1 to 20;
    }
}

impl StyleParameters for MeshParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "mesh", needs_bonds: false, shows_atoms: false, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let structure = input.structure;
        let radius_per_width = radius_per_width(input);
        input.for_each_part(|part, _| {
            let shown = AtomSet::from_runs(structure.len(), part.atoms.iter().cloned());
            let whole = AssemblyPart { atoms: surroundings(structure, &shown)?.runs().collect(), ..part.clone() };
            let (wires, atoms) =
                MolecularSurface::new(structure, std::slice::from_ref(&whole)).wires(&whole, &shown, input.progress)?;
            let radius = |end: u32| values.at(atoms[end as usize]).wire_width * radius_per_width;
            Ok(wires.body(&atoms, radius, input.progress)?)
        })
    }
}

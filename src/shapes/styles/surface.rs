//! Surface: the solvent-excluded surface of a layer's atoms.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;
use crate::shapes::MolecularSurface;
use crate::shapes::mesh_body::VertexOrder;

parameters! {
    /// A surface has no sizes of its own: it follows the atoms' radii.
    pub struct SurfaceParameters {}
}

impl StyleParameters for SurfaceParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "surface", needs_bonds: false, shows_atoms: false, joins_layers: false };

    fn bodies(_: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let surface = MolecularSurface::new(input.structure, input.parts);
        input.for_each_part(|part, _| {
            let mesh = surface.mesh(part, input.progress)?;
            Ok(InstancedBody::of_mesh(mesh, VertexOrder::Scattered, input.progress)?)
        })
    }

    fn interior(input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        input.spheres_alone(|atom| input.structure.radius(atom as usize))
    }
}

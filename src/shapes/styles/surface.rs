//! Surface: the solvent-excluded surface of a layer's atoms.

use super::{Error, Piece, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;
use crate::shapes::Surface;

parameters! {
    /// A surface has no sizes of its own: it follows the atoms' radii.
    pub struct SurfaceParameters {}
}

impl StyleParameters for SurfaceParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "surface", needs_bonds: false, shows_atoms: false, joins_layers: false };

    fn pieces(_: &Varying<Self>, input: &StyleInput) -> Result<Vec<Piece>, Error> {
        let surface = Surface::new(input.structure, input.parts);
        input.for_each_part(|part, _| Ok(Piece::of_mesh(surface.mesh(part, input.progress)?, input.progress)?))
    }
}

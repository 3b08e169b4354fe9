//! Cartoon: ribbons along proteins and nucleic acids. Other atoms are not shown.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;
use crate::shapes::Cartoon;
use crate::shapes::mesh_body::VertexOrder;

parameters! {
    /// The sizes of a cartoon's cross-sections, under PyMOL's names.
    pub struct CartoonParameters {
        /// Half the width of helices, in Å
        cartoon_oval_length: f32 = 1.22, "Helix width", from 0.01 to 10;
        /// Half the thickness of helices, in Å
        cartoon_oval_width: f32 = 0.22, "Helix thickness", from 0.01 to 10;
        /// Half the width of strands, in Å
        cartoon_rect_length: f32 = 1.05, "Strand width", from 0.01 to 10;
        /// Half the thickness of strands, in Å
        cartoon_rect_width: f32 = 0.27, "Strand thickness", from 0.01 to 10;
        /// The radius of loops, in Å
        cartoon_loop_radius: f32 = 0.27, "Loop radius", from 0.01 to 10;
        /// Half the thickness of nucleic-acid backbones, whose width follows, in Å
        cartoon_tube_radius: f32 = 0.45, "Nucleic thickness", from 0.01 to 10;
    }
}

impl StyleParameters for CartoonParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "cartoon", needs_bonds: false, shows_atoms: false, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let cartoon = Cartoon::new(input.structure, input.parts, values)?;
        input.for_each_part(|part, _| {
            let mesh = cartoon.mesh(part, input.progress)?;
            Ok(InstancedBody::of_mesh(mesh, VertexOrder::Compact, input.progress)?)
        })
    }
}

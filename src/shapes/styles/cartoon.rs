//! Cartoon: ribbons along proteins and nucleic acids. Other atoms are not shown.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::{choices, parameters};
use crate::shapes::Cartoon;
use crate::shapes::mesh_body::VertexOrder;

choices! {
    /// What a cartoon's cross-section shows.
    CartoonShape "kind of cartoon" {
        Automatic "auto automatic" "Ribbons for helices, arrows for strands and thin loops",
        Tube "tube" "A round tube of one thickness",
        Putty "putty" "A tube that is thick where B-factors are high, or a prediction's confidence is low",
    }
}

parameters! {
    /// The kind of a cartoon and the sizes of its cross-sections, mostly under PyMOL's names.
    pub struct CartoonParameters {
        /// What the cross-section of a cartoon shows
        cartoon_shape: CartoonShape = CartoonShape::Automatic, "Shape";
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
        /// The radius of tubes and of average putty, and half the thickness of nucleic-acid backbones, in Å
        cartoon_tube_radius: f32 = 0.45, "Tube, nucleic", from 0.01 to 10;
        /// On to draw dashes across missing residues
        cartoon_gaps: bool = true, "Dashes across missing residues";
        /// On to let side chains grow out of the cartoon, without the sticks of their backbone
        cartoon_side_chain_helper: bool = true, "Hide the backbone of side chains";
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

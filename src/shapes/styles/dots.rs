//! Dots: points strewn over those parts of the van der Waals spheres that no other sphere covers.

use super::lines::radius_per_width;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::parameter::parameters;
use crate::progress::memory::TryCollect;
use crate::shapes::Wires;
use crate::shapes::surface::exposed_points;

parameters! {
    /// The sizes of dots.
    pub struct DotParameters {
        /// The width of dots, in pixels of a window that the whole structure fills
        dot_width: f32 = 1.5, "Dots", from 0.1 to 20;
    }
}

impl StyleParameters for DotParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "dot", needs_bonds: false, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let radius_per_width = radius_per_width(input);
        input.for_each_part(|part, _| {
            let dots = exposed_points(input.structure, part, 0.0, input.progress)?;
            let atoms = dots.iter().map(|dot| dot.index).try_collect_vec()?;
            let wires = Wires { points: dots.iter().map(|dot| dot.position).try_collect_vec()?, lines: Vec::new() };
            Ok(wires.body(&atoms, |dot| values.at(atoms[dot as usize]).dot_width * radius_per_width, input.progress)?)
        })
    }
}

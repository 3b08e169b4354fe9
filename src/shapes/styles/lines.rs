//! Lines: thin bonds. An atom with no bond is not shown.

use super::ball_and_stick::balls_and_sticks;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::model::AtomSet;
use crate::parameter::parameters;
use crate::shapes::bond_sticks::Radii;

/// The side of a pixel, in angstroms, when a compact structure fills a window, over the cube root of its atom count.
const PIXEL_PER_CUBE_ROOT: f32 = 0.007;
/// The bounds on that side, which keep lines in sight and thinner than sticks.
const MIN_PIXEL: f32 = 0.05;
const MAX_PIXEL: f32 = 0.18;

parameters! {
    /// The sizes of lines.
    pub struct LineParameters {
        /// The width of lines, in pixels of a window that the whole structure fills
        line_width: f32 = 1.49, "Lines", from 0.1 to 20;
        /// Off to draw multiple bonds as single ones
        valence: bool = true, "Bond orders";
    }
}

impl StyleParameters for LineParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "line", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let bonded = AtomSet::from_atoms(input.structure.len(), input.bonds.iter().flat_map(|bond| bond.atoms));
        lines(
            values,
            &StyleInput { parts: &bonded.cut(input.parts), ..*input },
            |sizes| sizes.line_width,
            |sizes| sizes.valence,
        )
    }
}

/// The bonds among some atoms as lines of a width, with round joints.
pub(super) fn lines<P: StyleParameters + Sync>(
    values: &Varying<P>,
    input: &StyleInput,
    width: impl Fn(&P) -> f32 + Sync,
    shows_orders: impl Fn(&P) -> bool + Sync,
) -> Result<Vec<InstancedBody>, Error> {
    let radius_per_width = radius_per_width(input);
    balls_and_sticks(values, input, |sizes, _| {
        let radius = width(sizes) * radius_per_width;
        Radii { ball: radius, stick: radius, shows_orders: shows_orders(sizes) }
    })
}

/// The radius of a line of width 1, in angstroms. It is the same in every frame, and for every selection of a file.
pub(super) fn radius_per_width(input: &StyleInput) -> f32 {
    let copies = input.parts.iter().map(|part| part.operators.len()).max().unwrap_or(1);
    let atoms = input.structure.len() as f32 * copies as f32;
    (PIXEL_PER_CUBE_ROOT * atoms.cbrt()).clamp(MIN_PIXEL, MAX_PIXEL) / 2.0
}

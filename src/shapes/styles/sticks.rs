//! Sticks: thick bonds with round ends. An atom with no bond is a ball.

use super::ball_and_stick::balls_and_sticks;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::model::Element;
use crate::parameter::parameters;
use crate::shapes::bond_sticks::Radii;

/// The ball of an atom with no bond, as a share of its van der Waals radius.
const NONBONDED_SCALE: f32 = 0.25;

parameters! {
    /// The sizes of sticks.
    pub struct StickParameters {
        /// The radius of sticks, in Å
        stick_radius: f32 = 0.25, "Sticks", from 0.01 to 10;
        /// The radius of sticks to hydrogens, as a share of that
        stick_h_scale: f32 = 1.0, "Hydrogens", from 0.05 to 1;
        /// Off to draw multiple bonds as single ones
        valence: bool = true, "Bond orders";
    }
}

impl StyleParameters for StickParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "stick", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        balls_and_sticks(values, input, |sizes, atom| {
            let stick = sizes.stick_radius * if atom.element == Element::H { sizes.stick_h_scale } else { 1.0 };
            let ball = if atom.is_bonded { stick } else { atom.vdw_radius * NONBONDED_SCALE };
            Radii { ball, stick, shows_orders: sizes.valence }
        })
    }
}

//! Ball-and-stick: small spheres joined by thin sticks.

use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::cull::Body;
use crate::model::Element;
use crate::parameter::parameters;
use crate::shapes::bond_sticks::{BondGraph, Radii};
use crate::shapes::{copy_bonds, sectors};

parameters! {
    /// The sizes of ball-and-stick.
    pub struct BallAndStickParameters {
        /// The radius of spheres, as a share of the van der Waals radius
        sphere_scale: f32 = 0.25, "Spheres", from 0.01 to 10;
        /// The radius of sticks, in Å
        stick_radius: f32 = 0.15, "Sticks", from 0.01 to 10;
        /// Off to draw multiple bonds as single ones
        valence: bool = true, "Bond orders";
    }
}

impl StyleParameters for BallAndStickParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "ball_and_stick", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        balls_and_sticks(values, input, |sizes, atom| Radii {
            ball: atom.vdw_radius * sizes.sphere_scale,
            stick: sizes.stick_radius,
            shows_orders: sizes.valence,
        })
    }
}

/// What the sizes of an atom's ball and sticks go by.
pub(super) struct SizedAtom {
    pub element: Element,
    pub vdw_radius: f32,
    /// Whether a covalent bond is drawn from it.
    pub is_bonded: bool,
}

/// Balls joined by sticks. `radii` is given each atom with its values.
///
/// Where a size has been set, a ball grows until it covers the flat ends of its sticks. The defaults are drawn as they
/// are: they cover the ends at every element, and only beads under 0.6 Å are thinner than their sticks.
pub(super) fn balls_and_sticks<P: StyleParameters + Sync>(
    values: &Varying<P>,
    input: &StyleInput,
    radii: impl Fn(&P, SizedAtom) -> Radii + Sync,
) -> Result<Vec<InstancedBody>, Error> {
    let graph = BondGraph::new(input)?;
    let defaults = P::default();
    let radii = |atom: u32| {
        let sizes = values.at(atom);
        let element = input.structure.elements[atom as usize];
        let vdw_radius = input.structure.radius(atom as usize);
        let own = radii(sizes, SizedAtom { element, vdw_radius, is_bonded: graph.is_bonded(atom) });
        let least = if *sizes == defaults { 0.0 } else { graph.covering_radius(atom, own.stick) };
        Radii { ball: own.ball.max(least), ..own }
    };
    let body = |spheres, atoms: &[u32]| Body::new(spheres, graph.sticks(atoms, radii)?);
    let mut bodies = input.spheres(|atom| radii(atom).ball, body)?;
    copy_bonds::join_copies(&mut bodies, &graph, input, radii)?;
    bodies.extend(copy_bonds::outer_halves(&graph, input, radii)?);
    bodies.extend(sectors::bodies(input, |atom| radii(atom).ball)?);
    Ok(bodies)
}

//! Ball-and-stick: small spheres joined by thin sticks.

use glam::Vec3;

use super::{Error, Piece, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::cull::Body;
use crate::model::AssemblyPart;
use crate::parameter::parameters;
use crate::shapes::skeleton::{Radii, Skeleton};

parameters! {
    /// The sizes of ball-and-stick.
    pub struct BallAndStickParameters {
        /// The radius of spheres, as a share of the van der Waals radius
        sphere_scale: f32 = 0.25, "Spheres", from 0.01 to 10;
        /// The radius of sticks, in Å
        stick_radius: f32 = 0.15, "Sticks", from 0.01 to 10;
    }
}

impl StyleParameters for BallAndStickParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "ball_and_stick", needs_bonds: true, shows_atoms: true, joins_layers: true };

    fn pieces(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<Piece>, Error> {
        balls_and_sticks(input, |atom, is_bonded| {
            let Self { sphere_scale, stick_radius } = *values.at(atom);
            let ball = input.structure.radius(atom as usize) * sphere_scale;
            // A stick has no end of its own, so it must end inside a ball.
            Radii { ball: if is_bonded { ball.max(stick_radius) } else { ball }, stick: stick_radius }
        })
    }
}

/// Balls joined by sticks. `radii` is given an atom, and whether a covalent bond is drawn from it.
pub(super) fn balls_and_sticks(
    input: &StyleInput,
    radii: impl Fn(u32, bool) -> Radii + Sync,
) -> Result<Vec<Piece>, Error> {
    let StyleInput { structure, parts, bonds, progress, .. } = *input;
    let atoms: usize = parts.iter().map(AssemblyPart::atom_count).sum();
    let sticks = bonds.len() * atoms / structure.len().max(1);
    progress.require(30 * atoms + 16 * structure.len() + 12 * bonds.len() + 120 * sticks)?;
    let skeleton = Skeleton::new(structure, bonds);
    let radii = |atom: u32| radii(atom, skeleton.is_bonded(atom));
    let body = |spheres, atoms: &[u32], origin: Vec3| Body::new(spheres, skeleton.sticks(atoms, origin, radii));
    input.for_each_part(|part, earlier| {
        Ok(Piece::of_points(&structure.positions, &part.atoms, earlier, |atom| radii(atom).ball, body, progress)?)
    })
}

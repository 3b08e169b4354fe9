//! The non-covalent interactions between two groups of atoms, by kind.
//!
//! Each is found from a pair of its atoms that are near each other, so that all of them cross a periodic box alike.
//! The limits for rings are those of PLIP (Salentin et al., Nucleic Acids Res. 43, W443, 2015).

pub(crate) mod contacts;
pub(crate) mod coulomb;
pub(crate) mod groups;

use std::collections::HashSet;

use glam::Vec3;

use self::contacts::{BondedAtoms, POLAR_REACH, cosine};
use self::groups::{AromaticRing, Group};
use super::{AtomPair, PairSearch};
use crate::model::Element;
use crate::parameter::choices;
use crate::progress::memory::TryGrow;
use crate::progress::{Progress, Stopped};

/// Groups that interact have two atoms, hydrogens aside, that are no further apart, in angstroms.
pub const INTERACTION_REACH: f32 = 4.5;
/// The most between two charged atoms, two rings' centres, and a cation and a ring's centre.
const SALT_BRIDGE_REACH: f32 = 4.0;
const STACKING_REACH: f32 = 5.5;
const CATION_PI_REACH: f32 = 6.0;
/// The most that a ring's partner lies off its axis.
const MAX_OFFSET: f32 = 2.0;
/// Stacked rings are within 30 degrees of parallel or of perpendicular. These are the cosines between their normals.
const PARALLEL_COSINE: f32 = 0.866;
const PERPENDICULAR_COSINE: f32 = 0.5;
/// How much longer than the sum of the van der Waals radii a halogen bond may be.
const HALOGEN_TOLERANCE: f32 = 0.3;
/// The cosine of the least angle at a halogen: 140 degrees.
const HALOGEN_COSINE: f32 = -0.766;
const HALOGENS: [&str; 3] = ["Cl", "Br", "I"];

choices! {
    /// What holds two groups of atoms together.
    InteractionKind "kind of interaction" {
        HydrogenBond "hydrogen-bond" "Hydrogen bond",
        SaltBridge "salt-bridge" "Salt bridge",
        Metal "metal" "Metal coordination",
        Stacking "stacking" "Ring stacking",
        CationPi "cation-pi" "Cation–pi",
        HalogenBond "halogen-bond" "Halogen bond",
    }
}

/// An interaction between an atom, a ring or a charged group on each side.
#[derive(Debug, Clone, PartialEq)]
pub struct Interaction {
    /// Its kind.
    pub kind: InteractionKind,
    /// The atoms of each side. It runs between their centroids.
    pub atoms: [Vec<u32>; 2],
    /// From the first side's first atom to each of those centroids.
    pub ends: [Vec3; 2],
}

impl PairSearch<'_> {
    /// All interactions, or none if there are more pairs of atoms than the limit. The cutoff is [`INTERACTION_REACH`].
    pub fn interactions(&self, progress: &Progress) -> Result<Option<Vec<Interaction>>, Stopped> {
        let sides = self.bonded_atoms()?;
        let heavy =
            self.groups.map(|side| side.atoms.clone().filter(|(), atom| side.structure.elements[atom] > Element::H));
        let mut pairs = self.among([&heavy[0], &heavy[1]], |_| true)?;
        if pairs.len() > self.limit {
            return Ok(None);
        }
        // Two groups are met once for each pair of their atoms, and the nearest stands for them.
        pairs.sort_by(|a, b| a.step.length_squared().total_cmp(&b.step.length_squared()));
        let mut finder = Finder { search: self, sides: &sides, found: Vec::new(), seen: HashSet::new() };
        for pair in pairs {
            progress.check()?;
            finder.add_pair(pair)?;
        }
        finder.found.sort_by(|a, b| (a.kind, &a.atoms[1]).cmp(&(b.kind, &b.atoms[1])));
        Ok(Some(finder.found))
    }
}

struct Finder<'a> {
    search: &'a PairSearch<'a>,
    sides: &'a [BondedAtoms<'a>; 2],
    found: Vec<Interaction>,
    /// The kind and the sorted atoms of the groups that have been found to interact.
    seen: HashSet<(InteractionKind, [Vec<u32>; 2])>,
}

impl Finder<'_> {
    fn add_pair(&mut self, pair @ AtomPair { atoms, step }: AtomPair) -> Result<(), Stopped> {
        let sides = self.sides;
        let lone = [0, 1].map(|side| sides[side].group(vec![atoms[side]]));
        let lone = lone.each_ref();
        if self.search.is_coordination(sides, pair) {
            return self.add(InteractionKind::Metal, lone, lone, step);
        }
        if self.search.is_ruled_out(sides, pair) {
            return Ok(());
        }
        let charges = [0, 1].map(|side| sides[side].charged_group(atoms[side]));
        match &charges {
            [Some(first), Some(second)]
                if first.is_positive != second.is_positive && step.length() <= SALT_BRIDGE_REACH =>
            {
                self.add(InteractionKind::SaltBridge, [&first.group, &second.group], lone, step)?
            }
            _ if step.length() <= POLAR_REACH && self.search.is_hydrogen_bond(sides, pair) => {
                self.add(InteractionKind::HydrogenBond, lone, lone, step)?
            }
            _ if is_halogen_bond([&sides[0], &sides[1]], atoms, step)
                || is_halogen_bond([&sides[1], &sides[0]], [atoms[1], atoms[0]], -step) =>
            {
                self.add(InteractionKind::HalogenBond, lone, lone, step)?
            }
            _ => {}
        }

        let rings = [0, 1].map(|side| sides[side].aromatic_rings(atoms[side]));
        let cations = charges.map(|charge| charge.filter(|charge| charge.is_positive).map(|charge| charge.group));
        let between = |[first, second]: [&Group; 2]| step + second.centre - first.centre;
        for (first, second) in rings[0].iter().flat_map(|first| rings[1].iter().map(move |second| (first, second))) {
            let groups = [&first.group, &second.group];
            if are_stacked(first, second, between(groups)) {
                self.add(InteractionKind::Stacking, groups, groups, step)?;
            }
        }
        for side in [0, 1] {
            let Some(cation) = &cations[1 - side] else { continue };
            for ring in &rings[side] {
                let groups = if side == 0 { [&ring.group, cation] } else { [cation, &ring.group] };
                if between(groups).length() <= CATION_PI_REACH && ring.faces(between(groups)) {
                    self.add(InteractionKind::CationPi, groups, groups, step)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the interaction of two groups, if it is new. It runs between parts of them, whose first atoms are a step apart.
    fn add(
        &mut self,
        kind: InteractionKind,
        groups: [&Group; 2],
        parts: [&Group; 2],
        step: Vec3,
    ) -> Result<(), Stopped> {
        let mut members = groups.map(|group| group.atoms.clone());
        members.iter_mut().for_each(|atoms| atoms.sort_unstable());
        let ends = [parts[0].centre, step + parts[1].centre];
        let is_new = self.seen.insert((kind, members));
        self.found.try_extend(is_new.then(|| Interaction { kind, atoms: parts.map(|part| part.atoms.clone()), ends }))
    }
}

impl AromaticRing {
    /// Whether the place a step from its centre is above or below it.
    fn faces(&self, step: Vec3) -> bool {
        step.reject_from_normalized(self.normal).length() <= MAX_OFFSET
    }
}

/// Face to face, or edge to face.
fn are_stacked(first: &AromaticRing, second: &AromaticRing, between: Vec3) -> bool {
    let is_oblique = (PERPENDICULAR_COSINE..PARALLEL_COSINE).contains(&first.normal.dot(second.normal).abs());
    between.length() <= STACKING_REACH && !is_oblique && (first.faces(between) || second.faces(between))
}

/// Whether the first atom is a halogen whose bond points at the second, which is a step away and has a lone pair.
fn is_halogen_bond([donors, acceptors]: [&BondedAtoms; 2], [halogen, acceptor]: [u32; 2], step: Vec3) -> bool {
    let elements = [donors.element(halogen), acceptors.element(acceptor)];
    let has_lone_pair = match elements[1] {
        Element::O | Element::N => acceptors.can_accept(acceptor),
        other => other == Element::S,
    };
    let points_at_it = |carbon: u32| cosine(donors.step(halogen, carbon), step) < HALOGEN_COSINE;
    HALOGENS.contains(&elements[0].symbol())
        && has_lone_pair
        && step.length() <= elements[0].vdw_radius() + elements[1].vdw_radius() + HALOGEN_TOLERANCE
        && donors.partners(halogen, false).any(points_at_it)
        && acceptors.faces(acceptor, -step)
}

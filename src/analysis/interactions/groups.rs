//! The aromatic rings and the charged groups that an atom is in.
//!
//! A residue that has hydrogens has the charges that they show. One that has none is taken as at pH 7, with histidine neutral.

use glam::Vec3;

use super::contacts::BondedAtoms;
use crate::analysis::bonding::rings::{pucker, rings_through};
use crate::model::Element;

/// An aromatic ring has no larger torsion, even in a warm simulation, in degrees.
const MAX_PUCKER: f32 = 25.0;
/// The names that force fields give to a protonated histidine.
const CHARGED_HISTIDINES: [&str; 3] = ["HIP", "HSP", "HISH"];
/// So many atoms at each end of a residue are searched for a hydrogen.
const MAX_SEARCHED: usize = 500;

/// Some atoms that act together, as seen from one of them.
pub(crate) struct Group {
    /// That one comes first.
    pub atoms: Vec<u32>,
    /// From it to their centroid.
    pub centre: Vec3,
}

pub(crate) struct AromaticRing {
    pub group: Group,
    /// A unit vector.
    pub normal: Vec3,
}

pub(crate) struct ChargedGroup {
    pub group: Group,
    pub is_positive: bool,
}

impl BondedAtoms<'_> {
    /// Some atoms, of which the first is the one that they are seen from.
    pub fn group(&self, atoms: Vec<u32>) -> Group {
        let centre = atoms.iter().map(|&atom| self.step(atoms[0], atom)).sum::<Vec3>() / atoms.len() as f32;
        Group { atoms, centre }
    }

    /// The flat rings through an atom that have no saturated carbon.
    pub fn aromatic_rings(&self, atom: u32) -> Vec<AromaticRing> {
        let aromatic = |ring: Vec<u32>| {
            let is_conjugated = |&member: &u32| self.element(member) != Element::C || self.is_trigonal(member);
            let coexist = ring.iter().all(|&a| ring.iter().all(|&b| self.side.structure.coexist(a, b)));
            let points: Vec<Vec3> = ring.iter().map(|&member| self.step(atom, member)).collect();
            let normal = points.array_windows().map(|[a, b]| a.cross(*b)).sum::<Vec3>().try_normalize()?;
            (coexist && ring.iter().all(is_conjugated) && pucker(&points) < MAX_PUCKER)
                .then(|| AromaticRing { group: self.group(ring), normal })
        };
        rings_through(&self.covalent, atom).into_iter().filter_map(aromatic).collect()
    }

    /// The group whose charge an atom bears or shares.
    pub fn charged_group(&self, atom: u32) -> Option<ChargedGroup> {
        let perceived = match self.element(atom) {
            Element::O => self.oxyanion(atom).map(|atoms| (atoms, false)),
            Element::N => self.nitrogen_cation(atom).map(|atoms| (atoms, true)),
            _ => None,
        };
        let (mut atoms, is_positive) = perceived.or_else(|| Some((vec![atom], self.stated_charge(atom)? > 0.0)))?;
        atoms.sort_by_key(|&member| member != atom);
        Some(ChargedGroup { group: self.group(atoms), is_positive })
    }

    /// The file's formal charge, unless it is a metal's or a neighbour cancels it, as in a nitro group.
    fn stated_charge(&self, atom: u32) -> Option<f64> {
        let column = self.side.structure.column("formal_charge")?;
        let charge = column.number(atom as usize).filter(|&charge| charge != 0.0)?;
        let cancels = |next: u32| column.number(next as usize).is_some_and(|other| other * charge < 0.0);
        (!self.element(atom).is_metal() && !self.partners(atom, false).any(cancels)).then_some(charge)
    }

    /// The oxygens of the carboxylate, phosphate or sulfonate that has this one.
    fn oxyanion(&self, oxygen: u32) -> Option<Vec<u32>> {
        let &[centre] = self.covalent.of(oxygen) else { return None };
        let least = match self.element(centre) {
            Element::C | Element::P => 2,
            Element::S => 3,
            _ => return None,
        };
        let is_bare = |&next: &u32| self.element(next) == Element::O && self.covalent.of(next).len() == 1;
        let oxygens = self.located_with(oxygen, self.partners(centre, false).filter(is_bare));
        (oxygens.len() >= least).then_some(oxygens)
    }

    /// The nitrogens of the ammonium, amidinium, guanidinium or imidazolium that has this one.
    fn nitrogen_cation(&self, nitrogen: u32) -> Option<Vec<u32>> {
        let has_hydrogens = self.residue_has_hydrogens(nitrogen);
        let heavy = self.located_with(nitrogen, self.partners(nitrogen, false));
        let is_alkyl = |&next: &u32| self.element(next) == Element::C && !self.is_trigonal(next);
        if heavy.iter().all(is_alkyl) && !self.unsaturated.contains(nitrogen as usize) {
            let bonds = self.located_with(nitrogen, self.covalent.of(nitrogen).iter().copied()).len();
            return (bonds == 4 || !has_hydrogens && !heavy.is_empty()).then(|| vec![nitrogen]);
        }
        heavy.into_iter().filter(|&next| self.element(next) == Element::C && self.is_trigonal(next)).find_map(
            |carbon| {
                let around = self.located_with(nitrogen, self.partners(carbon, false));
                let (nitrogens, others): (Vec<u32>, Vec<u32>) =
                    around.iter().partition(|&&next| self.element(next) == Element::N);
                let is_amidine = nitrogens.len() >= 2 && others.iter().all(|&next| self.element(next) == Element::C);
                let is_protonated = if has_hydrogens {
                    nitrogens.iter().all(|&next| self.covalent.of(next).len() >= 3)
                } else {
                    let is_open_chain = rings_through(&self.covalent, carbon).is_empty();
                    is_open_chain && nitrogens.iter().any(|&next| self.covalent.of(next).len() == 1)
                        || CHARGED_HISTIDINES.iter().any(|name| self.is_in(carbon, name))
                };
                (is_amidine && is_protonated).then_some(nitrogens)
            },
        )
    }

    /// Whether a carbon has a multiple bond: by its orders, or in a topology that has none, by its three partners.
    fn is_trigonal(&self, carbon: u32) -> bool {
        self.unsaturated.contains(carbon as usize)
            || self.side.structure.bonds_complete && self.covalent.of(carbon).len() == 3 && self.is_flat(carbon)
    }

    /// Whether the unit vectors along an atom's bonds nearly cancel, as three in a plane do.
    fn is_flat(&self, atom: u32) -> bool {
        let directions = self.covalent.of(atom).iter().map(|&next| self.step(atom, next).normalize_or_zero());
        directions.sum::<Vec3>().length() < 0.5
    }

    /// Those of some atoms that are in the same alternate location as one; if it has none, in the first of theirs.
    fn located_with(&self, atom: u32, others: impl Iterator<Item = u32>) -> Vec<u32> {
        let structure = self.side.structure;
        let mut kept = Vec::new();
        for other in others {
            if kept.iter().chain([&atom]).all(|&known| structure.coexist(known, other)) {
                kept.push(other);
            }
        }
        kept
    }

    fn residue_has_hydrogens(&self, atom: u32) -> bool {
        let structure = self.side.structure;
        let atoms = structure.residue_of(atom).map_or(0..structure.len() as u32, |row| structure.residue_atoms(row));
        let mut ends = atoms.clone().take(MAX_SEARCHED).chain(atoms.rev().take(MAX_SEARCHED));
        ends.any(|atom| self.element(atom) == Element::H)
    }
}

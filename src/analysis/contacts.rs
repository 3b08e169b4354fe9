//! Polar contacts: nitrogens and oxygens that are placed to share a hydrogen bond.
//!
//! Most files have no hydrogens, so what an atom can donate or accept is judged from its bonds.

use glam::Vec3;
use rayon::prelude::*;

use super::neighbours::Adjacency;
use super::{CellList, IndexedPoint};
use crate::model::{AtomSet, Bond, BondKind, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The usual limit on the distance between donor and acceptor, in angstroms.
pub const POLAR_REACH: f32 = 3.5;
/// Closer atoms clash or are bonded.
const MIN_DISTANCE: f32 = 2.0;
/// A carbon and an oxygen that are closer than this share more than a single bond.
const MAX_CARBONYL_LENGTH: f32 = 1.28;
/// The cosine of the least angle at either atom between the contact and its bonds: 85 degrees.
const BOND_COSINE: f32 = 0.087;
/// The cosine of the least angle at a hydrogen: 120 degrees.
const HYDROGEN_COSINE: f32 = -0.5;
/// Atoms that up to so many bonds join have no contact.
const MAX_EXCLUDED_BONDS: u32 = 3;
/// No more bonds of an atom are followed.
const MAX_VALENCE: usize = 8;

/// Some atoms of a structure, with all of its bonds.
#[derive(Clone, Copy)]
pub struct ContactGroup<'a> {
    /// The frame.
    pub structure: &'a Structure,
    /// Its bonds.
    pub bonds: &'a [Bond],
    /// The atoms whose contacts are sought.
    pub atoms: &'a AtomSet,
}

/// The contacts of at most `reach` angstroms, sorted, each as an atom of the first side and one of the second.
///
/// Where both sides have the very same structure, each pair comes once, and none that up to three bonds join.
pub fn polar_contacts(first: ContactGroup, second: ContactGroup, reach: f32) -> Result<Vec<[u32; 2]>, Stopped> {
    let is_same = std::ptr::eq(first.structure, second.structure);
    let (from, to) = rayon::join(|| PolarAtoms::new(first), || PolarAtoms::new(second));
    let from = from?;
    let to = to?;
    let points: Vec<IndexedPoint> =
        to.atoms().map(|index| IndexedPoint { position: to.position(index), index }).try_collect_vec()?;
    let cell_list = CellList::new(&points, reach.max(MIN_DISTANCE))?;
    let is_contact = |a: u32, b: u32| {
        let is_mirrored = a > b && first.atoms.contains(b as usize) && second.atoms.contains(a as usize);
        let is_ruled_out =
            is_same && (is_mirrored || !first.structure.coexist(a, b) || from.are_joined(a, b, MAX_EXCLUDED_BONDS));
        let here = from.position(a);
        let there = to.position(b);
        !is_ruled_out
            && (from.can_donate(a, there) && to.can_accept(b) || to.can_donate(b, here) && from.can_accept(a))
            && from.faces(a, there)
            && to.faces(b, here)
    };
    let contacts = |mut pairs: Vec<[u32; 2]>, a: u32| {
        let mut outcome = Ok(());
        cell_list.candidates(from.position(a), reach, |row| {
            let near =
                row.iter().filter(|point| (MIN_DISTANCE..=reach).contains(&point.position.distance(from.position(a))));
            let found = near.filter(|point| is_contact(a, point.index)).map(|point| [a, point.index]);
            outcome = outcome.and_then(|()| pairs.try_extend(found));
        });
        outcome.map(|()| pairs)
    };
    let starts: Vec<u32> = from.atoms().try_collect_vec()?;
    let mut pairs = memory::concat(starts.into_par_iter().try_fold(Vec::new, contacts).collect::<Result<_, _>>()?)?;
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

struct PolarAtoms<'a> {
    side: ContactGroup<'a>,
    covalent: Adjacency,
    /// The atoms with a bond of higher order.
    unsaturated: AtomSet,
}

impl<'a> PolarAtoms<'a> {
    fn new(side: ContactGroup<'a>) -> Result<Self, Stopped> {
        let covalent = side.bonds.iter().filter(|bond| bond.kind != BondKind::Coordination);
        let higher = covalent.clone().filter(|bond| bond.kind != BondKind::Single).flat_map(|bond| bond.atoms);
        let atoms = side.structure.len();
        Ok(Self {
            side,
            covalent: Adjacency::new(atoms, covalent.map(|bond| bond.atoms))?,
            unsaturated: AtomSet::from_atoms(atoms, higher),
        })
    }

    /// A nitrogen that holds a metal has nothing left to donate or accept.
    fn atoms(&self) -> impl Iterator<Item = u32> {
        let coordinated =
            self.side.bonds.iter().filter(|bond| bond.kind == BondKind::Coordination).flat_map(|bond| bond.atoms);
        let coordinated = AtomSet::from_atoms(self.side.structure.len(), coordinated);
        let is_polar = move |&atom: &u32| {
            self.element(atom) == Element::O || self.element(atom) == Element::N && !coordinated.contains(atom as usize)
        };
        self.side.atoms.iter().map(|atom| atom as u32).filter(is_polar)
    }

    fn element(&self, atom: u32) -> Element {
        self.side.structure.elements[atom as usize]
    }

    fn position(&self, atom: u32) -> Vec3 {
        self.side.structure.positions[atom as usize]
    }

    fn partners(&self, atom: u32, hydrogens: bool) -> impl Iterator<Item = u32> {
        self.covalent
            .of(atom)
            .iter()
            .copied()
            .filter(move |&partner| (self.element(partner) == Element::H) == hydrogens)
    }

    fn are_joined(&self, a: u32, b: u32, bonds: u32) -> bool {
        a == b
            || bonds > 0
                && self.covalent.of(a).iter().take(MAX_VALENCE).any(|&next| self.are_joined(next, b, bonds - 1))
    }

    /// Whether an atom has, or may have, a hydrogen that points to a place.
    fn can_donate(&self, atom: u32, to: Vec3) -> bool {
        let here = self.position(atom);
        let mut hydrogens = self.partners(atom, true).map(|hydrogen| self.position(hydrogen)).peekable();
        if hydrogens.peek().is_some() {
            return hydrogens.any(|hydrogen| cosine(here - hydrogen, to - hydrogen) < HYDROGEN_COSINE);
        }
        // Where its neighbours have their hydrogens, it has none.
        let heavy: Vec<u32> = self.partners(atom, false).collect();
        let shows_hydrogens = |atom| self.partners(atom, true).next().is_some();
        if heavy.iter().any(|&next| shows_hydrogens(next) || self.partners(next, false).any(shows_hydrogens)) {
            return false;
        }
        match (self.element(atom), &heavy[..]) {
            (Element::O, &[next]) if self.element(next) == Element::C => {
                here.distance(self.position(next)) > MAX_CARBONYL_LENGTH && !self.is_oxyanion(atom, next)
            }
            (Element::O, heavy) => heavy.is_empty(),
            (_, heavy) => {
                heavy.len() == 1
                    || heavy.len() < 3 && (!self.unsaturated.contains(atom as usize) || self.is_in(atom, "HIS"))
            }
        }
    }

    /// Whether an oxygen is known to have a double bond, or to share one in a carboxylate.
    fn is_oxyanion(&self, atom: u32, carbon: u32) -> bool {
        let is_doubled = |other: u32| self.element(other) == Element::O && self.unsaturated.contains(other as usize);
        is_doubled(atom) || self.partners(carbon, false).any(is_doubled)
    }

    /// Whether an atom has, or may have, a lone pair.
    fn can_accept(&self, atom: u32) -> bool {
        let bonds = self.covalent.of(atom);
        let is_imine = self.unsaturated.contains(atom as usize)
            || self.is_in(atom, "HIS") && self.side.structure.names.get(atom as usize) != "N";
        // Where no bond near it has an order, a nitrogen in a ring or chain may be either kind.
        let is_unknown = || !bonds.iter().any(|&next| self.unsaturated.contains(next as usize));
        self.element(atom) == Element::O || bonds.len() == 2 && (is_imine || is_unknown())
    }

    fn is_in(&self, atom: u32, residue: &str) -> bool {
        let structure = self.side.structure;
        structure.residue_of(atom).is_some_and(|row| structure.residues.names.get(row) == residue)
    }

    /// Whether a place is not behind any of an atom's bonds.
    fn faces(&self, atom: u32, to: Vec3) -> bool {
        let here = self.position(atom);
        self.partners(atom, false).all(|next| cosine(self.position(next) - here, to - here) < BOND_COSINE)
    }
}

fn cosine(a: Vec3, b: Vec3) -> f32 {
    a.normalize_or_zero().dot(b.normalize_or_zero())
}

//! Polar contacts: nitrogens and oxygens that are placed to share a hydrogen bond.
//!
//! Most files have no hydrogens, so what an atom can donate or accept is judged from its bonds.

use glam::Vec3;

use super::neighbours::Adjacency;
use super::{AtomGroup, AtomPair, PairSearch, PeriodicFrame};
use crate::model::{AtomSet, BondKind, Element};
use crate::progress::Stopped;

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

impl PairSearch<'_> {
    /// The pairs that are polar contacts, sorted. Up to three bonds join none of them.
    pub fn polar_contacts(&self) -> Result<Vec<AtomPair>, Stopped> {
        let [first, second] = self.groups;
        let (from, to) = rayon::join(|| PolarAtoms::new(first, self.frame), || PolarAtoms::new(second, self.frame));
        let from = from?;
        let to = to?;
        self.among([&from.atoms(), &to.atoms()], |AtomPair { atoms: [a, b], step }| {
            let is_ruled_out = step.length() < MIN_DISTANCE
                || self.is_within_one_structure()
                    && (!first.structure.coexist(a, b) || from.are_joined(a, b, MAX_EXCLUDED_BONDS));
            !is_ruled_out
                && (from.can_donate(a, step) && to.can_accept(b) || to.can_donate(b, -step) && from.can_accept(a))
                && from.faces(a, step)
                && to.faces(b, -step)
        })
    }
}

struct PolarAtoms<'a> {
    side: AtomGroup<'a>,
    frame: Option<&'a PeriodicFrame<'a>>,
    covalent: Adjacency,
    /// The atoms with a bond of higher order.
    unsaturated: AtomSet,
}

impl<'a> PolarAtoms<'a> {
    fn new(side: AtomGroup<'a>, frame: Option<&'a PeriodicFrame<'a>>) -> Result<Self, Stopped> {
        let covalent = side.bonds.iter().filter(|bond| bond.kind != BondKind::Coordination);
        let higher = covalent.clone().filter(|bond| bond.kind != BondKind::Single).flat_map(|bond| bond.atoms);
        let atoms = side.structure.len();
        Ok(Self {
            side,
            frame,
            covalent: Adjacency::new(atoms, covalent.map(|bond| bond.atoms))?,
            unsaturated: AtomSet::from_atoms(atoms, higher),
        })
    }

    /// A nitrogen that holds a metal has nothing left to donate or accept.
    fn atoms(&self) -> AtomSet {
        let coordinated =
            self.side.bonds.iter().filter(|bond| bond.kind == BondKind::Coordination).flat_map(|bond| bond.atoms);
        let coordinated = AtomSet::from_atoms(self.side.structure.len(), coordinated);
        let is_polar = move |&atom: &u32| {
            self.element(atom) == Element::O || self.element(atom) == Element::N && !coordinated.contains(atom as usize)
        };
        AtomSet::from_atoms(self.side.structure.len(), self.side.atoms.runs().flatten().filter(is_polar))
    }

    fn element(&self, atom: u32) -> Element {
        self.side.structure.elements[atom as usize]
    }

    fn step(&self, from: u32, to: u32) -> Vec3 {
        let positions = &self.side.structure.positions;
        self.frame.map_or(positions[to as usize] - positions[from as usize], |frame| frame.step(from, to))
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

    /// Whether an atom has, or may have, a hydrogen that points to the place a step away.
    fn can_donate(&self, atom: u32, to: Vec3) -> bool {
        let mut hydrogens = self.partners(atom, true).map(|hydrogen| self.step(atom, hydrogen)).peekable();
        if hydrogens.peek().is_some() {
            return hydrogens.any(|hydrogen| cosine(-hydrogen, to - hydrogen) < HYDROGEN_COSINE);
        }
        // Where its neighbours have their hydrogens, it has none.
        let heavy: Vec<u32> = self.partners(atom, false).collect();
        let shows_hydrogens = |atom| self.partners(atom, true).next().is_some();
        if heavy.iter().any(|&next| shows_hydrogens(next) || self.partners(next, false).any(shows_hydrogens)) {
            return false;
        }
        match (self.element(atom), &heavy[..]) {
            (Element::O, &[next]) if self.element(next) == Element::C => {
                self.step(atom, next).length() > MAX_CARBONYL_LENGTH && !self.is_oxyanion(atom, next)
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

    /// Whether the place a step away is not behind any of an atom's bonds.
    fn faces(&self, atom: u32, to: Vec3) -> bool {
        self.partners(atom, false).all(|next| cosine(self.step(atom, next), to) < BOND_COSINE)
    }
}

fn cosine(a: Vec3, b: Vec3) -> f32 {
    a.normalize_or_zero().dot(b.normalize_or_zero())
}

//! Polar contacts: nitrogens and oxygens that are placed to share a hydrogen bond, or to hold a metal of another file.
//!
//! Most files have no hydrogens, so what an atom can donate or accept is judged from its bonds.

use glam::Vec3;

use crate::analysis::bonding::partners::max_bond_length;
use crate::analysis::bonding::rings::rings_through;
use crate::analysis::neighbours::Adjacency;
use crate::analysis::{AtomGroup, AtomPair, PairSearch, PeriodicFrame};
use crate::model::{AtomSet, BondKind, Element};
use crate::progress::Stopped;

/// The usual limit on the distance between donor and acceptor, in angstroms.
pub const POLAR_REACH: f32 = 3.5;
/// Closer atoms clash or are bonded.
const MIN_DISTANCE: f32 = 2.0;
/// A metal holds what is so near, or as near as a bond between them could be. What is closer than the least clashes.
const METAL_REACH: f32 = 2.8;
const MIN_METAL_DISTANCE: f32 = 1.5;
/// A carbon and an oxygen that are closer than this share more than a single bond.
const MAX_CARBONYL_LENGTH: f32 = 1.28;
/// The cosine of the least angle at either atom between the contact and its bonds: 85 degrees.
const BOND_COSINE: f32 = 0.087;
/// The cosine of the least angle at a hydrogen: 120 degrees.
const HYDROGEN_COSINE: f32 = -0.5;
/// How far from its nitrogen a hydrogen is taken to be, where the file has none.
const HYDROGEN_LENGTH: f32 = 1.0;
/// Atoms that up to so many bonds join have no contact.
const MAX_EXCLUDED_BONDS: u32 = 3;
/// No more bonds of an atom are followed.
const MAX_VALENCE: usize = 8;

impl<'a> PairSearch<'a> {
    /// The pairs that are polar contacts, sorted. Up to three bonds join none of them.
    pub fn polar_contacts(&self) -> Result<Vec<AtomPair>, Stopped> {
        let sides = self.bonded_atoms()?;
        self.among([&sides[0].polar_atoms(), &sides[1].polar_atoms()], |pair| {
            // Within a file, a metal's coordination is among the bonds.
            !self.is_within_one_structure() && self.is_coordination(&sides, pair)
                || !self.is_ruled_out(&sides, pair) && self.is_hydrogen_bond(&sides, pair)
        })
    }

    pub(crate) fn bonded_atoms(&self) -> Result<[BondedAtoms<'a>; 2], Stopped> {
        let [first, second] = self.groups;
        let (from, to) = rayon::join(|| BondedAtoms::new(first, self.frame), || BondedAtoms::new(second, self.frame));
        Ok([from?, to?])
    }

    fn coexist(&self, [a, b]: [u32; 2]) -> bool {
        !self.is_within_one_structure() || self.groups[0].structure.coexist(a, b)
    }

    /// Whether two atoms clash, are in different alternate locations, or are a few bonds apart.
    pub(crate) fn is_ruled_out(&self, [from, _]: &[BondedAtoms; 2], AtomPair { atoms, step }: AtomPair) -> bool {
        step.length() < MIN_DISTANCE
            || !self.coexist(atoms)
            || self.is_within_one_structure() && from.are_joined(atoms[0], atoms[1], MAX_EXCLUDED_BONDS)
    }

    /// Whether one of two atoms can give the other a hydrogen, whatever their distance.
    pub(crate) fn is_hydrogen_bond(
        &self,
        [from, to]: &[BondedAtoms; 2],
        AtomPair { atoms: [a, b], step }: AtomPair,
    ) -> bool {
        from.is_free(a)
            && to.is_free(b)
            && (from.can_donate(a, step) && to.can_accept(b) || to.can_donate(b, -step) && from.can_accept(a))
            && from.faces(a, step)
            && to.faces(b, -step)
    }

    /// Whether one of two atoms is a metal that holds the other.
    pub(crate) fn is_coordination(&self, [from, to]: &[BondedAtoms; 2], AtomPair { atoms, step }: AtomPair) -> bool {
        let holds = |metal: Element, donor: Element| {
            metal.is_metal()
                && [Element::N, Element::O, Element::S].contains(&donor)
                && (MIN_METAL_DISTANCE..=max_bond_length(metal, donor).max(METAL_REACH)).contains(&step.length())
        };
        let [first, second] = [from.element(atoms[0]), to.element(atoms[1])];
        (holds(first, second) || holds(second, first)) && self.coexist(atoms)
    }
}

/// Some atoms, with what the bonds of their structure tell of them.
pub(crate) struct BondedAtoms<'a> {
    pub side: AtomGroup<'a>,
    frame: Option<&'a PeriodicFrame<'a>>,
    pub covalent: Adjacency,
    /// The atoms with a bond of higher order.
    pub unsaturated: AtomSet,
    /// Metals, and the atoms that they hold.
    coordinated: AtomSet,
}

impl<'a> BondedAtoms<'a> {
    fn new(side: AtomGroup<'a>, frame: Option<&'a PeriodicFrame<'a>>) -> Result<Self, Stopped> {
        let covalent = side.bonds.iter().filter(|bond| bond.kind != BondKind::Coordination);
        let higher = covalent.clone().filter(|bond| bond.kind != BondKind::Single).flat_map(|bond| bond.atoms);
        let coordination = side.bonds.iter().filter(|bond| bond.kind == BondKind::Coordination);
        let atoms = side.structure.len();
        Ok(Self {
            side,
            frame,
            covalent: Adjacency::new(atoms, covalent.map(|bond| bond.atoms))?,
            unsaturated: AtomSet::from_atoms(atoms, higher),
            coordinated: AtomSet::from_atoms(atoms, coordination.flat_map(|bond| bond.atoms)),
        })
    }

    fn polar_atoms(&self) -> AtomSet {
        let is_polar = |&atom: &u32| {
            [Element::N, Element::O, Element::S].contains(&self.element(atom)) || self.element(atom).is_metal()
        };
        AtomSet::from_atoms(self.side.structure.len(), self.side.atoms.runs().flatten().filter(is_polar))
    }

    /// Whether an atom can be in a hydrogen bond. A nitrogen that holds a metal has nothing left to donate or accept.
    fn is_free(&self, atom: u32) -> bool {
        self.element(atom) == Element::O
            || self.element(atom) == Element::N && !self.coordinated.contains(atom as usize)
    }

    pub fn element(&self, atom: u32) -> Element {
        self.side.structure.elements[atom as usize]
    }

    pub fn step(&self, from: u32, to: u32) -> Vec3 {
        let positions = &self.side.structure.positions;
        self.frame.map_or(positions[to as usize] - positions[from as usize], |frame| frame.step(from, to))
    }

    pub fn partners(&self, atom: u32, hydrogens: bool) -> impl Iterator<Item = u32> {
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
        let points_there = |hydrogen: Vec3| cosine(-hydrogen, to - hydrogen) < HYDROGEN_COSINE;
        let mut hydrogens = self.partners(atom, true).map(|hydrogen| self.step(atom, hydrogen)).peekable();
        if hydrogens.peek().is_some() {
            return hydrogens.any(points_there);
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
            (_, &[first, second]) => {
                let is_unsaturated = |atom: u32| self.unsaturated.contains(atom as usize);
                // Beside a double bond, as in an amide or an indole, the hydrogen lies in the plane of the two bonds.
                let is_planar = is_unsaturated(first) || is_unsaturated(second) || is_unsaturated(atom);
                let bisector =
                    -[first, second].map(|next| self.step(atom, next).normalize_or_zero()).iter().sum::<Vec3>();
                (!is_unsaturated(atom) || self.is_tautomeric(atom))
                    && (!is_planar || points_there(bisector.normalize_or_zero() * HYDROGEN_LENGTH))
            }
            (_, heavy) => heavy.len() < 2,
        }
    }

    /// Whether an oxygen is known to have a double bond, or to share one in a carboxylate.
    fn is_oxyanion(&self, atom: u32, carbon: u32) -> bool {
        let is_doubled = |other: u32| self.element(other) == Element::O && self.unsaturated.contains(other as usize);
        is_doubled(atom) || self.partners(carbon, false).any(is_doubled)
    }

    /// Whether an atom has, or may have, a lone pair.
    pub fn can_accept(&self, atom: u32) -> bool {
        let bonds = self.covalent.of(atom);
        let is_imine = self.unsaturated.contains(atom as usize) || self.is_tautomeric(atom);
        // Where no bond near it has an order, a nitrogen in a ring or chain may be either kind.
        let is_unknown = || !bonds.iter().any(|&next| self.unsaturated.contains(next as usize));
        self.element(atom) == Element::O || bonds.len() == 2 && (is_imine || is_unknown())
    }

    /// Whether a nitrogen and another in its ring of five may each have the hydrogen that the file leaves out.
    fn is_tautomeric(&self, atom: u32) -> bool {
        let is_bare = |&atom: &u32| self.element(atom) == Element::N && self.covalent.of(atom).len() == 2;
        let is_imine = |&atom: &u32| self.unsaturated.contains(atom as usize);
        let has_both = |ring: &Vec<u32>| {
            let bare = || ring.iter().copied().filter(is_bare);
            ring.len() == 5 && bare().any(|atom| is_imine(&atom)) && bare().any(|atom| !is_imine(&atom))
        };
        self.is_in(atom, "HIS") && self.side.structure.names.get(atom as usize) != "N"
            || is_bare(&atom) && rings_through(&self.covalent, atom).iter().any(has_both)
    }

    pub fn is_in(&self, atom: u32, residue: &str) -> bool {
        let structure = self.side.structure;
        structure.residue_of(atom).is_some_and(|row| structure.residues.names.get(row) == residue)
    }

    /// Whether the place a step away is not behind any of an atom's bonds.
    pub fn faces(&self, atom: u32, to: Vec3) -> bool {
        self.partners(atom, false).all(|next| cosine(self.step(atom, next), to) < BOND_COSINE)
    }
}

pub(crate) fn cosine(a: Vec3, b: Vec3) -> f32 {
    a.normalize_or_zero().dot(b.normalize_or_zero())
}

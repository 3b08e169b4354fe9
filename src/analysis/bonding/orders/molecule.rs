//! The bond orders of one molecule, from its hydrogens, bond lengths, angles and flat rings.
//!
//! Straight atoms and those of phosphates and sulfones are settled first. Then any other atom can have one double bond.
//! Each atom and each bond has a score for that, which is positive where the evidence is for it, and the double bonds
//! are the matching with the highest sum. So one poor length or angle is outvoted by its neighbours.

use glam::Vec3;

use super::matching::{WeightedEdge, heaviest_matching};
use crate::analysis::bonding::rings::{pucker, rings_through};
use crate::analysis::dihedral;
use crate::analysis::neighbours::Adjacency;
use crate::model::{BondKind, Element};

/// The scores of evidence that leaves no doubt, that is strong, and that only breaks a tie.
const CERTAIN: f32 = 20.0;
const STRONG: f32 = 6.0;
const WEAK: f32 = 1.5;
/// The score of a double bond at a nitrogen that has three partners, and so becomes a cation.
const CATION: f32 = -5.0;
/// That of a double bond from a flat ring to a nitrogen outside it, whose single bond is often short too.
const EXOCYCLIC_IMINE: f32 = -3.0;
/// What a bond scores for each angstrom that it is shorter than its limit.
const PER_ANGSTROM: f32 = 40.0;
/// No bond is double that is so much longer than its limit, in angstroms.
const MAX_EXCESS_LENGTH: f32 = 0.25;
/// A double bond may be twisted by so many degrees, and loses a point for each further few.
const FREE_TWIST: f32 = 20.0;
const TWIST_PER_POINT: f32 = 4.0;
/// An atom whose two bonds make a wider angle is straight, in degrees.
const STRAIGHT_ANGLE: f32 = 155.0;
/// The angle between tetrahedral and trigonal, and the degrees beyond it that score a point.
const TRIGONAL_ANGLE: f32 = 116.0;
const ANGLE_PER_POINT: f32 = 3.0;
/// The volume that three unit bonds span is 0 at a flat atom and 0.77 at a tetrahedral one. This lies between.
const FLAT_VOLUME: f32 = 0.38;
/// A ring whose torsions are all smaller is flat, in degrees.
const FLAT_PUCKER: f32 = 12.0;

/// Between these two elements, a shorter bond is more likely double than single, or triple than double.
struct LengthLimits {
    elements: [Element; 2],
    double: f32,
    triple: f32,
}

const LIMITS: [LengthLimits; 7] = [
    LengthLimits { elements: [Element::C, Element::C], double: 1.43, triple: 1.27 },
    LengthLimits { elements: [Element::C, Element::N], double: 1.37, triple: 1.22 },
    LengthLimits { elements: [Element::C, Element::O], double: 1.31, triple: 1.15 },
    LengthLimits { elements: [Element::C, Element::S], double: 1.72, triple: 0.0 },
    LengthLimits { elements: [Element::N, Element::N], double: 1.33, triple: 1.12 },
    LengthLimits { elements: [Element::N, Element::O], double: 1.30, triple: 0.0 },
    LengthLimits { elements: [Element::O, Element::O], double: 1.28, triple: 0.0 },
];

pub(super) struct Atom {
    pub element: Element,
    /// Where it lies in the whole molecule.
    pub position: Vec3,
    /// Whether the molecule has all of its bonds, and does not end at it.
    pub has_all_links: bool,
    pub holds_metal: bool,
}

/// A covalent bond.
pub(super) struct Link {
    /// The places of its atoms in the molecule, the lower first.
    pub ends: [u32; 2],
    /// Its index among the bonds of the structure.
    pub index: usize,
    pub kind: BondKind,
    /// Whether its order is to be found.
    pub is_open: bool,
}

/// Atoms in breadth-first order, and their bonds.
pub(super) struct Molecule {
    atoms: Vec<Atom>,
    links: Vec<Link>,
    adjacency: Adjacency,
    /// Whether nitrogens and oxygens have their hydrogens, and whether carbons have theirs too.
    has_polar_hydrogens: bool,
    has_all_hydrogens: bool,
}

impl Molecule {
    pub fn new(atoms: Vec<Atom>, links: Vec<Link>, adjacency: Adjacency) -> Self {
        let joins = |link: &Link, element| link.ends.iter().any(|&atom| atoms[atom as usize].element == element);
        let has_polar_hydrogens = links.iter().any(|link| joins(link, Element::H));
        let has_all_hydrogens = links.iter().any(|link| joins(link, Element::H) && joins(link, Element::C));
        Self { atoms, links, adjacency, has_polar_hydrogens, has_all_hydrogens }
    }

    /// The open links, with their orders.
    pub fn orders(mut self) -> impl Iterator<Item = Link> {
        let mut scores: Vec<_> = (0..self.atoms.len() as u32).map(|atom| self.atom_score(atom)).collect();
        self.score_porphyrin(&mut scores);
        for link in self.links.iter().filter(|link| link.kind == BondKind::Aromatic) {
            let carbons = link.ends.into_iter().filter(|&atom| self.element(atom) == Element::C);
            carbons.for_each(|atom| scores[atom as usize] = scores[atom as usize].and(Some(CERTAIN)));
        }
        let settled = |link: &Link| if link.is_open { self.settled_order(link.ends) } else { link.kind };
        let mut kinds: Vec<_> = self.links.iter().map(settled).collect();
        for (link, _) in self.links.iter().zip(&kinds).filter(|(_, kind)| **kind != BondKind::Single) {
            link.ends.iter().for_each(|&atom| scores[atom as usize] = None);
        }
        let edge = |(id, link): (usize, &Link)| {
            let [first, second] = link.ends.map(|atom| scores[atom as usize]);
            Some(WeightedEdge { ends: link.ends, weight: first? + second? + self.bond_score(link.ends)?, id })
        };
        let edges = self.links.iter().enumerate().filter(|(_, link)| link.is_open).filter_map(edge);
        heaviest_matching(edges.collect()).into_iter().for_each(|id| kinds[id] = BondKind::Double);
        self.links.iter_mut().zip(kinds).for_each(|(link, kind)| link.kind = kind);
        self.links.into_iter().filter(|link| link.is_open)
    }

    fn element(&self, atom: u32) -> Element {
        self.atoms[atom as usize].element
    }

    fn step(&self, from: u32, to: u32) -> Vec3 {
        self.atoms[to as usize].position - self.atoms[from as usize].position
    }

    fn is_terminal(&self, atom: u32) -> bool {
        self.adjacency.of(atom).len() == 1
    }

    /// The angle at an atom that has two bonds, in degrees.
    fn angle(&self, atom: u32) -> Option<f32> {
        let &[first, second] = self.adjacency.of(atom) else { return None };
        Some(self.step(atom, first).angle_between(self.step(atom, second)).to_degrees())
    }

    fn limits(&self, [first, second]: [u32; 2]) -> Option<&'static LengthLimits> {
        let mut elements = [self.element(first), self.element(second)];
        elements.sort();
        LIMITS.iter().find(|limits| limits.elements == elements)
    }

    /// The order of a bond as far as it follows from its own two atoms.
    fn settled_order(&self, ends @ [first, second]: [u32; 2]) -> BondKind {
        let is_cumulated = |centre: u32| {
            let is_short = |&next: &u32| {
                let length = self.step(centre, next).length();
                !self.is_triple([centre, next])
                    && self.limits([centre, next]).is_some_and(|limits| length < limits.double)
            };
            self.is_straight(centre) && self.adjacency.of(centre).iter().all(is_short)
        };
        if self.is_triple(ends) {
            BondKind::Triple
        } else if is_cumulated(first)
            || is_cumulated(second)
            || self.is_oxo(first, second)
            || self.is_oxo(second, first)
        {
            BondKind::Double
        } else {
            BondKind::Single
        }
    }

    fn is_straight(&self, atom: u32) -> bool {
        [Element::C, Element::N].contains(&self.element(atom))
            && self.angle(atom).is_some_and(|angle| angle > STRAIGHT_ANGLE)
    }

    fn is_triple(&self, ends @ [first, second]: [u32; 2]) -> bool {
        // The oxygen of an isocyanate or of carbon dioxide is as near as that of carbon monoxide.
        let is_possible = self.atoms.len() == 2 || ends.iter().all(|&atom| self.element(atom) != Element::O);
        let is_azide = self.atoms.len() > 2 && ends.iter().all(|&atom| self.element(atom) == Element::N);
        is_possible
            && !is_azide
            && ends.iter().all(|&atom| self.is_terminal(atom) || self.is_straight(atom))
            && self.limits(ends).is_some_and(|limits| self.step(first, second).length() < limits.triple)
    }

    /// Whether a phosphorus or a sulfur has a double bond to an atom: one of its nearest terminal oxygens or sulfurs.
    fn is_oxo(&self, centre: u32, atom: u32) -> bool {
        let partners = self.adjacency.of(centre);
        let count = match (self.element(centre), partners.len()) {
            (Element::S, 4) => 2,
            (Element::S, 3) | (Element::P, 4) => 1,
            _ => return false,
        };
        let is_candidate =
            |&next: &u32| self.is_terminal(next) && [Element::O, Element::S].contains(&self.element(next));
        let mut candidates: Vec<u32> = partners.iter().copied().filter(is_candidate).collect();
        candidates.sort_by(|&a, &b| self.step(centre, a).length().total_cmp(&self.step(centre, b).length()));
        candidates.iter().take(count).any(|&next| next == atom)
    }

    fn pucker(&self, ring: &[u32]) -> f32 {
        pucker(&ring.iter().map(|&atom| self.atoms[atom as usize].position).collect::<Vec<_>>())
    }

    /// The size of the largest flat ring that an atom is in.
    fn flat_ring(&self, atom: u32) -> Option<usize> {
        let rings = rings_through(&self.adjacency, atom);
        rings.iter().filter(|ring| self.pucker(ring) < FLAT_PUCKER).map(Vec::len).max()
    }

    /// From 1 for an atom whose three bonds lie in a plane to -1 for a tetrahedral one.
    fn flatness(&self, atom: u32, partners: [u32; 3]) -> f32 {
        let [a, b, c] = partners.map(|next| self.step(atom, next).normalize_or_zero());
        (1.0 - a.dot(b.cross(c)).abs() / FLAT_VOLUME).max(-1.0)
    }

    /// The evidence that an atom has a double bond, unless it can have none.
    fn atom_score(&self, atom: u32) -> Option<f32> {
        let Atom { element, has_all_links, holds_metal, .. } = self.atoms[atom as usize];
        let lacks_hydrogen = self.has_polar_hydrogens && !holds_metal;
        let is_oxide = |&next: &u32| self.element(next) == Element::O && self.is_terminal(next);
        Some(match (element, self.adjacency.of(atom)) {
            _ if !has_all_links => 0.0,
            (Element::C, &[a, b, c]) => match self.flatness(atom, [a, b, c]) {
                flatness if flatness > 0.0 && self.has_all_hydrogens => CERTAIN,
                flatness => 2.0 * STRONG * flatness,
            },
            (Element::C, [_, _]) => match (self.flat_ring(atom), self.angle(atom)?) {
                (Some(6), _) => STRONG,
                // Saturated rings of five are often nearly flat too, and their angles tell nothing.
                (Some(_), _) => 2.0 * WEAK,
                (None, angle) if angle > STRAIGHT_ANGLE => 0.0,
                (None, angle) => ((angle - TRIGONAL_ANGLE) / ANGLE_PER_POINT).clamp(-WEAK, WEAK),
            },
            (Element::N, partners @ &[a, b, c]) if self.flatness(atom, [a, b, c]) > 0.0 => {
                if partners.iter().any(is_oxide) { WEAK } else { CATION }
            }
            (Element::N, [_] | [_, _]) | (Element::O | Element::S, [_]) if lacks_hydrogen => STRONG,
            (Element::N, [_, _]) if self.flat_ring(atom).is_some() => WEAK,
            (Element::O | Element::S, [_]) => WEAK / 2.0,
            (Element::C | Element::N, [_]) | (Element::N, [_, _]) => 0.0,
            _ => return None,
        })
    }

    /// Two opposite nitrogens around the metal of a porphyrin or a chlorin have no double bond: those in the flatter rings.
    fn score_porphyrin(&self, scores: &mut [Option<f32>]) {
        let pyrrole = |atom: u32| {
            let is_held = self.element(atom) == Element::N && self.atoms[atom as usize].holds_metal;
            let rings = if is_held { rings_through(&self.adjacency, atom) } else { Vec::new() };
            rings.iter().find(|ring| ring.len() == 5).map(|ring| (atom, self.pucker(ring)))
        };
        let mut nitrogens: Vec<_> = (0..self.atoms.len() as u32).filter_map(pyrrole).collect();
        let [(first, _), _, _, _] = nitrogens[..] else { return };
        nitrogens.sort_by(|a, b| self.step(first, a.0).length().total_cmp(&self.step(first, b.0).length()));
        let mut diagonals = [[nitrogens[0], nitrogens[3]], [nitrogens[1], nitrogens[2]]];
        diagonals.sort_by(|a, b| (a[0].1 + a[1].1).total_cmp(&(b[0].1 + b[1].1)));
        for (diagonal, score) in diagonals.into_iter().zip([None, Some(STRONG)]) {
            diagonal.into_iter().for_each(|(atom, _)| scores[atom as usize] = score);
        }
    }

    /// The evidence of its length and its twist that a bond is double, unless its elements have no such bond.
    fn bond_score(&self, ends @ [first, second]: [u32; 2]) -> Option<f32> {
        let shortness = self.limits(ends)?.double - self.step(first, second).length();
        let beyond = |atom: u32, from: u32| self.adjacency.of(atom).iter().copied().filter(move |&next| next != from);
        let twist = |path: [u32; 4]| {
            let torsion = dihedral(path.map(|atom| self.atoms[atom as usize].position.as_dvec3())).abs() as f32;
            torsion.min(180.0 - torsion)
        };
        let paths = beyond(first, second).flat_map(|a| beyond(second, first).map(move |b| [a, first, second, b]));
        let twist = paths.map(twist).reduce(f32::min).unwrap_or(0.0);
        let excess_twist = (twist - FREE_TWIST).max(0.0);
        let leaves_ring = |carbon: u32, nitrogen: u32| {
            [carbon, nitrogen].map(|atom| self.element(atom)) == [Element::C, Element::N]
                && self.flat_ring(carbon).is_some()
                && rings_through(&self.adjacency, nitrogen).is_empty()
        };
        let prior = if leaves_ring(first, second) || leaves_ring(second, first) { EXOCYCLIC_IMINE } else { 0.0 };
        (shortness > -MAX_EXCESS_LENGTH).then_some(prior + shortness * PER_ANGSTROM - excess_twist / TWIST_PER_POINT)
    }
}

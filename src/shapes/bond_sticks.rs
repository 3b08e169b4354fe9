//! Bonds to sticks: one for a single bond, and two or three side by side for a higher order.

use glam::Vec3;
use rayon::prelude::*;

use crate::analysis;
use crate::cull::Stick;
use crate::model::{AtomSet, Bond, BondKind, Structure};

const NO_ATOM: u32 = u32::MAX;

/// A bond shorter than this has no direction to speak of, and lies inside its balls.
const MIN_LENGTH: f32 = 0.01;
/// A neighbour that is nearer than this to a bond's axis, in angstroms, gives the bond no plane.
const MIN_SIDEWAYS: f32 = 0.2;

/// The radius of a coordination bond's stick over that of a single bond's.
const COORDINATION_THICKNESS: f32 = 0.35;

/// The radii of an atom's ball and of its sticks, in angstroms.
#[derive(Clone, Copy)]
pub struct Radii {
    pub ball: f32,
    pub stick: f32,
}

/// The parallel sticks that show a bond's order, in units of the radius of a single bond's stick.
struct StickBundle {
    offsets: &'static [f32],
    thickness: f32,
}

impl StickBundle {
    /// The widest that end inside balls of so many such radii.
    fn of(kind: BondKind, room: f32) -> Self {
        let widest = |wide: Self, narrow: Self| if wide.outer_radius() <= room { wide } else { narrow };
        match kind {
            BondKind::Single | BondKind::Aromatic => Self { offsets: &[0.0], thickness: 1.0 },
            BondKind::Coordination => Self { offsets: &[0.0], thickness: COORDINATION_THICKNESS },
            BondKind::Double => widest(
                Self { offsets: &[-0.85, 0.85], thickness: 0.62 },
                Self { offsets: &[-0.55, 0.55], thickness: 0.44 },
            ),
            BondKind::Triple => widest(
                Self { offsets: &[-1.25, 0.0, 1.25], thickness: 0.48 },
                Self { offsets: &[-0.69, 0.0, 0.69], thickness: 0.3 },
            ),
        }
    }

    /// How far from the bond's axis they reach.
    fn outer_radius(&self) -> f32 {
        self.thickness - self.offsets[0]
    }
}

/// The bonds that can be drawn, by atom.
pub struct BondGraph<'a> {
    structure: &'a Structure,
    /// Sorted by their first atom.
    bonds: Vec<Bond>,
    /// Where each atom's bonds start, and where the last one's end.
    starts: Vec<u32>,
    /// Up to two neighbours of each atom.
    neighbours: Vec<[u32; 2]>,
    /// The atoms that have a coordination bond.
    coordinated: AtomSet,
}

impl<'a> BondGraph<'a> {
    pub fn new(structure: &'a Structure, bonds: &[Bond]) -> Self {
        let drawn = |bond: &&Bond| {
            let [a, b] = bond.atoms.map(|atom| structure.positions[atom as usize]);
            a.distance(b) >= MIN_LENGTH && !analysis::wraps(structure, **bond)
        };
        let mut bonds: Vec<Bond> = bonds.par_iter().filter(drawn).copied().collect();
        if !bonds.is_sorted_by_key(|bond| bond.atoms[0]) {
            bonds.par_sort_unstable();
        }
        let mut starts = vec![0; structure.len() + 1];
        let mut neighbours = vec![[NO_ATOM; 2]; structure.len()];
        for &Bond { atoms: [a, b], kind } in &bonds {
            starts[a as usize + 1] += 1;
            if kind != BondKind::Coordination {
                for (atom, other) in [(a, b), (b, a)] {
                    neighbours[atom as usize] = [other, neighbours[atom as usize][0]];
                }
            }
        }
        (1..starts.len()).for_each(|atom| starts[atom] += starts[atom - 1]);
        let coordination = bonds.iter().filter(|bond| bond.kind == BondKind::Coordination);
        let coordinated = AtomSet::from_atoms(structure.len(), coordination.flat_map(|bond| bond.atoms));
        Self { structure, bonds, starts, neighbours, coordinated }
    }

    /// Whether a covalent bond is drawn from this atom.
    pub fn is_bonded(&self, atom: u32) -> bool {
        self.neighbours[atom as usize][0] != NO_ATOM
    }

    /// The radius of the least ball that covers the flat ends of an atom's sticks, if a single bond's has this radius.
    pub fn covering_radius(&self, atom: u32, stick_radius: f32) -> f32 {
        if self.is_bonded(atom) {
            stick_radius
        } else if self.coordinated.contains(atom as usize) {
            stick_radius * COORDINATION_THICKNESS
        } else {
            0.0
        }
    }

    /// The sticks among `atoms`, which are in the order of their spheres. A stick is as thin as either atom asks.
    pub fn sticks(&self, atoms: &[u32], origin: Vec3, radii: impl Fn(u32) -> Radii + Sync) -> Vec<Stick> {
        let first = atoms.iter().copied().fold(NO_ATOM, u32::min);
        let last = atoms.iter().copied().fold(0, u32::max);
        let mut spheres = vec![NO_ATOM; (last - first) as usize + 1];
        atoms.iter().zip(0..).for_each(|(&atom, sphere)| spheres[(atom - first) as usize] = sphere);
        let sphere_of =
            |atom: u32| spheres.get(atom.checked_sub(first)? as usize).copied().filter(|&sphere| sphere != NO_ATOM);

        let bonds = &self.bonds[self.starts[first as usize] as usize..self.starts[last as usize + 1] as usize];
        let bundle = |bond: &Bond| {
            let joins = sphere_of(bond.atoms[0]).zip(sphere_of(bond.atoms[1])).map(<[u32; 2]>::from);
            let [start, end] = bond.atoms.map(&radii);
            let radius = start.stick.min(end.stick);
            let StickBundle { offsets, thickness } = StickBundle::of(bond.kind, start.ball.min(end.ball) / radius);
            let sideways = if offsets.len() > 1 { self.sideways(bond) * radius } else { Vec3::ZERO };
            let ends = bond.atoms.map(|atom| self.position(atom) - origin);
            let stick = move |offset: &f32| {
                Some(Stick {
                    ends: ends.map(|end| end + sideways * *offset),
                    radius: radius * thickness,
                    joins: joins?,
                })
            };
            offsets.iter().filter_map(stick)
        };
        bonds.par_iter().flat_map_iter(bundle).collect()
    }

    /// A unit vector at right angles to the bond, in the plane of a neighbouring bond if there is one.
    fn sideways(&self, bond: &Bond) -> Vec3 {
        let [start, end] = bond.atoms.map(|atom| self.position(atom));
        let axis = (end - start).normalize();
        let neighbours = bond.atoms.into_iter().flat_map(|atom| self.neighbours[atom as usize]);
        let mut across = neighbours
            .filter(|&atom| atom != NO_ATOM)
            .map(|atom| (self.position(atom) - start).reject_from_normalized(axis));
        across.find(|across| across.length() > MIN_SIDEWAYS).map_or(axis.any_orthonormal_vector(), Vec3::normalize)
    }

    fn position(&self, atom: u32) -> Vec3 {
        self.structure.positions[atom as usize]
    }
}

//! Bonds to sticks: one for a single bond, and two or three side by side for a higher order.

use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use crate::analysis;
use crate::cull::Stick;
use crate::model::{AtomSet, Bond, BondKind, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, Offsets, ParTryCollect, TryCollect, TryGrow};

const NO_ATOM: u32 = u32::MAX;
/// Fewer bonds are not worth sharing between cores.
const MIN_TASK: usize = 1024;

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

/// A bond to an atom in another copy of the cell.
pub struct ImageBond {
    pub bond: Bond,
    /// From the first atom's copy to the second's.
    pub cells: IVec3,
    /// From the first atom to the second.
    pub step: Vec3,
}

/// The bonds that can be drawn, by atom.
pub struct BondGraph<'a> {
    structure: &'a Structure,
    /// Sorted by their first atom.
    bonds: Vec<Bond>,
    between_copies: Vec<ImageBond>,
    /// Where the bonds of each first atom are.
    offsets: Offsets,
    /// Up to two neighbours of each atom.
    neighbours: Vec<[u32; 2]>,
    /// The atoms that have a coordination bond.
    coordinated: AtomSet,
}

impl<'a> BondGraph<'a> {
    /// `replicate` is the number of copies along each edge of the cell.
    pub fn new(structure: &'a Structure, bonds: &[Bond], replicate: [u32; 3]) -> Result<Self, Stopped> {
        let between_copies = image_bonds(structure, bonds, replicate.into())?;
        let drawn = |bond: &&Bond| {
            let [a, b] = bond.atoms.map(|atom| structure.positions[atom as usize]);
            a.distance(b) >= MIN_LENGTH && !analysis::wraps(structure, **bond)
        };
        let mut bonds: Vec<Bond> = bonds.par_iter().with_min_len(MIN_TASK).filter(drawn).copied().try_collect_vec()?;
        if !bonds.is_sorted_by_key(|bond| bond.atoms[0]) {
            bonds.par_sort_unstable();
        }
        if structure.is_periodic() {
            bonds.dedup();
        }
        let offsets = Offsets::count(structure.len(), bonds.iter().map(|bond| bond.atoms[0] as usize))?;
        let mut neighbours = memory::filled([NO_ATOM; 2], structure.len())?;
        let all = between_copies.iter().map(|image| &image.bond).chain(&bonds);
        for &Bond { atoms: [a, b], kind } in all.clone() {
            if kind != BondKind::Coordination {
                for (atom, other) in [(a, b), (b, a)] {
                    neighbours[atom as usize] = [other, neighbours[atom as usize][0]];
                }
            }
        }

        let coordination = all.filter(|bond| bond.kind == BondKind::Coordination);
        let coordinated = AtomSet::from_atoms(structure.len(), coordination.flat_map(|bond| bond.atoms));
        Ok(Self { structure, bonds, between_copies, offsets, neighbours, coordinated })
    }

    /// The bonds that join one copy of the cell to another.
    pub fn between_copies(&self) -> &[ImageBond] {
        &self.between_copies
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
    pub fn sticks(
        &self,
        atoms: &[u32],
        origin: Vec3,
        radii: impl Fn(u32) -> Radii + Sync,
    ) -> Result<Vec<Stick>, Stopped> {
        let first = atoms.iter().copied().fold(NO_ATOM, u32::min);
        let last = atoms.iter().copied().fold(0, u32::max);
        let mut spheres = memory::filled(NO_ATOM, (last - first) as usize + 1)?;
        atoms.iter().zip(0..).for_each(|(&atom, sphere)| spheres[(atom - first) as usize] = sphere);
        let sphere_of =
            |atom: u32| spheres.get(atom.checked_sub(first)? as usize).copied().filter(|&sphere| sphere != NO_ATOM);

        let bonds = &self.bonds[self.offsets.span(first as usize..last as usize + 1)];
        let add = |mut sticks: Vec<Stick>, bond: &Bond| {
            let [Some(first_sphere), Some(second_sphere)] = bond.atoms.map(sphere_of) else { return Ok(sticks) };
            let ends = bond.atoms.map(|atom| self.position(atom));
            for (offset, radius) in self.parallel_sticks(bond, ends[1] - ends[0], &radii) {
                let ends = ends.map(|end| end - origin + offset);
                sticks.try_push(Stick { ends, radius, joins: [first_sphere, second_sphere] })?;
            }
            Ok(sticks)
        };
        memory::concat(bonds.par_iter().with_min_len(MIN_TASK).try_fold(Vec::new, add).collect::<Result<_, Stopped>>()?)
    }

    /// The offset from the axis and the radius of each stick of a bond, whose second atom is a step from its first.
    #[inline]
    pub fn parallel_sticks(
        &self,
        bond: &Bond,
        step: Vec3,
        radii: impl Fn(u32) -> Radii,
    ) -> impl Iterator<Item = (Vec3, f32)> {
        let [start, end] = bond.atoms.map(radii);
        let radius = start.stick.min(end.stick);
        let StickBundle { offsets, thickness } = StickBundle::of(bond.kind, start.ball.min(end.ball) / radius);
        let sideways = if offsets.len() > 1 { self.sideways(bond, step.normalize()) * radius } else { Vec3::ZERO };
        offsets.iter().map(move |offset| (sideways * *offset, radius * thickness))
    }

    /// A unit vector at right angles to the bond, in the plane of a neighbouring bond if there is one.
    fn sideways(&self, bond: &Bond, axis: Vec3) -> Vec3 {
        let steps_from = |atom: u32| {
            let neighbours = self.neighbours[atom as usize].into_iter().filter(|&next| next != NO_ATOM);
            let drawn =
                neighbours.filter(move |&next| !analysis::wraps(self.structure, Bond::new(atom, next, bond.kind)));
            drawn.map(move |next| self.position(next) - self.position(atom))
        };
        let mut across = bond.atoms.into_iter().flat_map(steps_from).map(|step| step.reject_from_normalized(axis));
        across.find(|across| across.length() > MIN_SIDEWAYS).map_or(axis.any_orthonormal_vector(), Vec3::normalize)
    }

    fn position(&self, atom: u32) -> Vec3 {
        self.structure.positions[atom as usize]
    }
}

/// The bonds across the cell's faces that lead to a copy in a block of this size.
fn image_bonds(structure: &Structure, bonds: &[Bond], size: UVec3) -> Result<Vec<ImageBond>, Stopped> {
    let Some(cell) = structure.cell.filter(|_| size != UVec3::ONE) else { return Ok(Vec::new()) };
    let images = bonds.chunk_by(|a, b| a.atoms == b.atoms).flat_map(|pair| {
        let bond = pair[0];
        let [start, end] = bond.atoms.map(|atom| structure.positions[atom as usize]);
        let step = move |cells: IVec3| end - start + (cell.vectors * cells.as_dvec3()).as_vec3();
        analysis::bond_images(structure, bond, pair.len()).map(move |cells| ImageBond {
            bond,
            cells,
            step: step(cells),
        })
    });
    let is_drawn =
        |image: &ImageBond| image.cells.abs().as_uvec3().cmplt(size).all() && image.step.length() >= MIN_LENGTH;
    images.filter(is_drawn).try_collect_vec()
}

//! Bonds to sticks: one for a single bond, and two or three side by side for a higher order.

use std::borrow::Cow;

use glam::{IVec3, UVec3, Vec3};
use rayon::prelude::*;

use super::instanced::places_in;
use super::styles::StyleInput;
use crate::analysis::{self, BondImages, ImageBond};
use crate::cull::{NO_STICK, StickList, StickShape};
use crate::model::{AtomSet, Bond, BondKind, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect, TryCollect};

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
    /// Whether its multiple bonds have several sticks.
    pub shows_orders: bool,
}

/// The parallel sticks that show a bond's order, in units of the radius of a single bond's stick.
struct StickBundle {
    offsets: &'static [f32],
    thickness: f32,
}

impl StickBundle {
    /// How many sticks show a bond of this kind.
    #[inline]
    fn count(kind: BondKind) -> u8 {
        Self::of(kind, 0.0).offsets.len() as u8
    }

    /// The widest that end inside balls of so many such radii.
    #[inline]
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
    #[inline]
    fn outer_radius(&self) -> f32 {
        self.thickness - self.offsets[0]
    }
}

/// The bonds that can be drawn, by atom.
pub struct BondGraph<'a> {
    structure: &'a Structure,
    bonds: Cow<'a, [Bond]>,
    /// Whether they are sorted by their first atom, so that each of several parts can find its own.
    is_sorted: bool,
    /// Which of them are drawn within a copy, by their indices.
    drawn: AtomSet,
    between_copies: Vec<ImageBond>,
    /// The atoms that have a covalent bond.
    bonded: AtomSet,
    /// The atoms that have a coordination bond.
    coordinated: AtomSet,
    /// Each atom's last two neighbours in the file, if any bond has several sticks.
    neighbours: Vec<[u32; 2]>,
}

/// A stick of a bond other than its first.
#[derive(Clone, Copy)]
struct FurtherStick {
    bond: u32,
    /// Its place among the bond's sticks.
    place: u8,
}

impl<'a> BondGraph<'a> {
    pub fn new(
        &StyleInput { structure, parts, bonds, replicate, repeats, .. }: &StyleInput<'a>,
    ) -> Result<Self, Stopped> {
        let between_copies = image_bonds(structure, bonds, replicate.into())?;
        let is_sorted = parts.len() > 1;
        let mut bonds = Cow::Borrowed(bonds);
        if is_sorted && !bonds.is_sorted_by_key(|bond| bond.atoms[0]) {
            bonds = Cow::Owned(memory::cloned(&bonds)?);
            bonds.to_mut().par_sort_unstable();
        }
        let all = &bonds[..];
        let positions = &structure.positions[..];
        let images = BondImages::new(structure);
        let drawn = AtomSet::from_fn(all.len(), |index| {
            let bond = all[index];
            let [a, b] = bond.atoms;
            // A pair stands once for each of its images.
            let is_repeated = index > 0 && all[index - 1].atoms == bond.atoms;
            let is_long = positions[a as usize].distance_squared(positions[b as usize]) >= MIN_LENGTH * MIN_LENGTH;
            let is_within = || match all[index..].iter().take_while(|next| next.atoms == bond.atoms).count() {
                1 => !analysis::wraps(structure, bond),
                count => images.of_pair(&all[index..index + count]).any(|image| image.cells == IVec3::ZERO),
            };
            is_long && !is_repeated && is_within()
        });

        let within = || drawn.runs().flat_map(|run| &all[run.start as usize..run.end as usize]);
        let outer = repeats.map_or(&[][..], |repeats| &repeats.bonds);
        let shown = || between_copies.iter().chain(outer).map(|image| &image.bond).chain(within());
        let atoms_of = |is_coordination: bool| {
            let mut atoms = AtomSet::none(structure.len());
            shown().filter(|bond| (bond.kind == BondKind::Coordination) == is_coordination).for_each(|bond| {
                atoms.insert(bond.atoms[0]);
                atoms.insert(bond.atoms[1]);
            });
            atoms
        };
        let find_neighbours = || {
            let is_needed = all.iter().any(|bond| StickBundle::count(bond.kind) > 1);
            let mut neighbours = memory::filled([NO_ATOM; 2], if is_needed { structure.len() } else { 0 })?;
            if is_needed {
                within().filter(|bond| bond.kind != BondKind::Coordination).for_each(
                    |&Bond { atoms: [a, b], .. }| {
                        keep_highest(&mut neighbours[a as usize], b);
                        keep_highest(&mut neighbours[b as usize], a);
                    },
                );
            }
            Ok((neighbours, atoms_of(true)))
        };
        let (bonded, found) = rayon::join(|| atoms_of(false), find_neighbours);
        let (neighbours, coordinated) = found?;
        Ok(Self { structure, bonds, is_sorted, drawn, between_copies, bonded, coordinated, neighbours })
    }

    /// The bonds that join one copy of the cell to another.
    pub fn between_copies(&self) -> &[ImageBond] {
        &self.between_copies
    }

    /// Whether a covalent bond is drawn from this atom.
    #[inline]
    pub fn is_bonded(&self, atom: u32) -> bool {
        self.bonded.contains(atom as usize)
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
    pub fn sticks<R: Fn(u32) -> Radii + Sync + Copy>(
        &self,
        atoms: &[u32],
        radii: R,
    ) -> Result<StickList<impl Fn(usize) -> StickShape + Sync + use<'_, 'a, R>>, Stopped> {
        let (first, last) =
            rayon::join(|| atoms.iter().copied().fold(NO_ATOM, u32::min), || atoms.iter().copied().fold(0, u32::max));
        let spheres = places_in(atoms, first..last + 1)?;
        let sphere_of = |atom: u32| spheres.get(atom.wrapping_sub(first) as usize).copied().unwrap_or(NO_ATOM);
        let bonds_before = |atom: u32| self.bonds.partition_point(|bond| bond.atoms[0] < atom);
        let span = if self.is_sorted { bonds_before(first)..bonds_before(last + 1) } else { 0..self.bonds.len() };
        let bonds = &self.bonds[span.clone()];
        let joins_of = |bond: usize| {
            let [a, b] = bonds[bond].atoms;
            let joins = [sphere_of(a), sphere_of(b)];
            if joins[0].max(joins[1]) != NO_ATOM && self.drawn.contains(span.start + bond) { joins } else { NO_STICK }
        };

        // The first stick of each bond has the bond's index, and the further ones follow them all.
        let further = bonds.par_iter().enumerate().with_min_len(MIN_TASK);
        let further = further.filter(|(_, bond)| StickBundle::count(bond.kind) > 1).flat_map_iter(|(index, bond)| {
            (1..StickBundle::count(bond.kind)).map(move |place| FurtherStick { bond: index as u32, place })
        });
        let further = further.try_collect_vec()?;
        let count = bonds.len() + further.len();
        let stick = move |index: usize| match index.checked_sub(bonds.len()) {
            None => (index, 0),
            Some(index) => (further[index].bond as usize, further[index].place),
        };
        let is_shown = |bond: usize| bonds[bond].atoms.iter().all(|&atom| radii(atom).shows_orders);
        let joins = (0..count).into_par_iter().with_min_len(MIN_TASK).map(|index| match stick(index) {
            (bond, 1..) if !is_shown(bond) => NO_STICK,
            (bond, _) => joins_of(bond),
        });
        let joins = joins.try_collect_vec()?;
        let shape = move |index: usize| {
            let (bond, place) = stick(index);
            let bond = &bonds[bond];
            let step = || self.position(bond.atoms[1]) - self.position(bond.atoms[0]);
            let (offset, radius) = self.parallel_sticks(bond, step, radii).nth(place.into()).unwrap_or_default();
            StickShape { offsets: [offset; 2], radius }
        };
        Ok(StickList { joins, shape })
    }

    /// The offset from the axis and the radius of each stick of a bond, whose second atom is a step from its first.
    #[inline]
    pub fn parallel_sticks(
        &self,
        bond: &Bond,
        step: impl FnOnce() -> Vec3,
        radii: impl Fn(u32) -> Radii,
    ) -> impl Iterator<Item = (Vec3, f32)> {
        let start = radii(bond.atoms[0]);
        let end = radii(bond.atoms[1]);
        let radius = start.stick.min(end.stick);
        let is_plain = !(start.shows_orders && end.shows_orders) && bond.kind != BondKind::Coordination;
        let kind = if is_plain { BondKind::Single } else { bond.kind };
        let StickBundle { offsets, thickness } = StickBundle::of(kind, start.ball.min(end.ball) / radius);
        let sideways = if offsets.len() > 1 { self.sideways(bond, step().normalize()) * radius } else { Vec3::ZERO };
        offsets.iter().map(move |offset| (sideways * *offset, radius * thickness))
    }

    /// A unit vector at right angles to the bond, in the plane of a neighbouring bond if there is one.
    fn sideways(&self, bond: &Bond, axis: Vec3) -> Vec3 {
        let steps_from = |atom: u32| {
            let neighbours = self.neighbours[atom as usize].into_iter().filter(|&next| next != NO_ATOM);
            neighbours.map(move |next| self.position(next) - self.position(atom))
        };
        let mut across = bond.atoms.into_iter().flat_map(steps_from).map(|step| step.reject_from_normalized(axis));
        across.find(|across| across.length() > MIN_SIDEWAYS).map_or(axis.any_orthonormal_vector(), Vec3::normalize)
    }

    fn position(&self, atom: u32) -> Vec3 {
        self.structure.positions[atom as usize]
    }
}

/// Adds an atom to a list of the highest two, highest first, so that the order of the bonds has no effect.
#[inline]
fn keep_highest(atoms: &mut [u32; 2], atom: u32) {
    let is_higher = |known: u32| known == NO_ATOM || atom > known;
    if is_higher(atoms[0]) {
        *atoms = [atom, atoms[0]];
    } else if is_higher(atoms[1]) {
        atoms[1] = atom;
    }
}

/// The bonds across the cell's faces that lead to a copy in a block of this size.
fn image_bonds(structure: &Structure, bonds: &[Bond], size: UVec3) -> Result<Vec<ImageBond>, Stopped> {
    let bonds = if size == UVec3::ONE { &[] } else { bonds };
    let is_drawn = |image: &ImageBond| {
        image.cells != IVec3::ZERO
            && image.cells.abs().as_uvec3().cmplt(size).all()
            && image.step.length() >= MIN_LENGTH
    };
    BondImages::new(structure).of_all(bonds).filter(is_drawn).try_collect_vec()
}

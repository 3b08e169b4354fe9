//! The bonds of a structure: those that its file states, and those that distances show.
//!
//! Beside what names tell, two atoms are bonded when they are closer than their covalent radii and a tolerance. A
//! hydrogen has one bond, to its nearest partner. A metal has only coordination, and none to other metals, so that a
//! lump of it has no bonds.

use std::ops::Deref;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use super::periodic::Lattice;
use super::templates::{Freedom, named_bonds};
use super::{Grid, Point};
use crate::model::{Bond, BondKind, Element, Structure};
use crate::progress::{Progress, Stopped};

const TOLERANCE: f32 = 0.4;
/// For a metal and an atom with no lone pair to give, such as the carbon behind a carboxylate's oxygens.
const TIGHT_TOLERANCE: f32 = 0.15;
/// Atoms that are closer than this lie on top of each other, and are not bonded.
const MIN_LENGTH: f32 = 0.4;
/// Atoms other than hydrogen never come so close.
const CLASH: f32 = 0.9;
/// A hydrogen that is so close to a carbon, nitrogen or oxygen has no other partner.
const SURE_PARTNER: f32 = 1.12;
const CELL_SIZE: f32 = 4.0;
/// Limits that matter never reaches, but that keep a heap of coincident atoms from taking quadratic time and memory.
const MAX_ROW: usize = 256;
const MAX_PARTNERS: usize = 16;
const ATOMS_AT_ONCE: usize = 1 << 13;
/// Memory is asked for anew after so many atoms, since the number of their bonds shows only as they are found.
const ATOMS_PER_REQUEST: usize = 128 * ATOMS_AT_ONCE;

/// All bonds, each pair once with its lower atom first: the stated ones, and the perceived unless those are complete.
pub fn bonds(structure: &Structure, progress: &Progress) -> Result<Vec<Bond>, Stopped> {
    if structure.bonds_complete || structure.lacks_positions {
        return progress.require(size_of_val(&structure.bonds[..])).map(|()| structure.bonds.to_vec());
    }
    progress.begin("Finding bonds")?;
    let lattice = structure.cell.as_ref().and_then(Lattice::of);
    let (mut stated, freedom) = named_bonds(structure, progress)?;
    join(&mut stated, &structure.bonds, progress)?;
    let (found, stated) =
        rayon::join(|| perceive(structure, &freedom, lattice.as_ref(), progress), || Bond::distinct(stated));
    let mut found = found?;
    // Images that run into each other show that the cell is no periodic box, whatever the file says.
    if found.clashes_across * 100 > found.bonds_across {
        drop(found);
        found = perceive(structure, &freedom, None, progress)?;
    }

    let mut bonds = found.bonds;
    if !stated.is_empty() {
        progress.require(structure.len() * size_of::<u32>())?;
        let mut starts = vec![0u32; structure.len() + 1];
        stated.iter().for_each(|bond| starts[bond.atoms[0] as usize + 1] += 1);
        (1..starts.len()).for_each(|atom| starts[atom] += starts[atom - 1]);
        let from = |atom: u32| &stated[starts[atom as usize] as usize..starts[atom as usize + 1] as usize];
        bonds.retain(|bond| from(bond.atoms[0]).binary_search_by_key(&bond.atoms, |stated| stated.atoms).is_err());
        join(&mut bonds, &stated, progress)?;
    }
    Ok(bonds)
}

/// Adds bonds to a list, which grows no more than it must.
fn join(bonds: &mut Vec<Bond>, more: &[Bond], progress: &Progress) -> Result<(), Stopped> {
    progress.require(size_of_val(more))?;
    bonds.reserve_exact(more.len());
    bonds.extend(more);
    Ok(())
}

/// Whether a bond crosses a face of the periodic box, so that a stick between its atoms would span the box.
#[inline]
pub fn wraps(structure: &Structure, bond: Bond) -> bool {
    let Some(cell) = &structure.cell else { return false };
    let [a, b] = bond.atoms.map(|atom| atom as usize);
    let step = structure.positions[b] - structure.positions[a];
    let length = structure.elements[a].covalent_radius() + structure.elements[b].covalent_radius() + TOLERANCE;
    step.length_squared() > length * length && Lattice::of(cell).is_some_and(|lattice| lattice.is_crossed_by(step))
}

/// The longest bond between an atom and a partner that is no metal, or 0 if they do not bond.
fn longest(atom: Element, partner: Element) -> f32 {
    let is_inert = |element: Element| matches!(element.number(), 0 | 2 | 10 | 18 | 200..);
    let is_donor = !matches!(partner.number(), 1 | 5 | 6 | 14 | 15 | 32);
    let tolerance = if atom.is_metal() && !is_donor { TIGHT_TOLERANCE } else { TOLERANCE };
    let bonds = !is_inert(atom) && !is_inert(partner) && !partner.is_metal();
    if bonds { atom.covalent_radius() + partner.covalent_radius() + tolerance } else { 0.0 }
}

#[derive(Default)]
struct Found {
    bonds: Vec<Bond>,
    /// Hydrogens that have no heavier partner.
    lone_hydrogens: Vec<u32>,
    bonds_across: usize,
    clashes_across: usize,
}

fn perceive(
    structure: &Structure,
    freedom: &[Freedom],
    lattice: Option<&Lattice>,
    progress: &Progress,
) -> Result<Found, Stopped> {
    let atoms = 0..structure.len() as u32;
    let can_be_partner: Vec<bool> =
        Element::all().map(|element| element != Element::H && longest(element, element) > 0.0).collect();
    let is_partner = |&atom: &u32| can_be_partner[structure.elements[atom as usize].index()];
    if !structure.elements.iter().any(|&element| element == Element::H || can_be_partner[element.index()]) {
        return Ok(Found::default());
    }
    let search = LazyLock::new(|| Search::new(structure, lattice, atoms.clone().filter(is_partner), progress));
    let begun = AtomicUsize::new(0);
    let runs = atoms.clone().into_par_iter().step_by(ATOMS_AT_ONCE).map(|first| {
        let before = begun.fetch_add(ATOMS_AT_ONCE, Relaxed);
        progress.report(before as f32 / structure.len() as f32)?;
        if before.is_multiple_of(ATOMS_PER_REQUEST) {
            progress.require(2 * ATOMS_PER_REQUEST.min(structure.len() - before) * size_of::<Bond>())?;
        }
        bonds_of(structure, first..(first + ATOMS_AT_ONCE as u32).min(structure.len() as u32), freedom, &search)
    });
    let runs = runs.collect::<Result<Vec<Found>, Stopped>>()?;
    drop(search);

    let count: usize = runs.iter().map(|run| run.bonds.len()).sum();
    progress.require(count * size_of::<Bond>())?;
    let mut all = Found { bonds: Vec::with_capacity(count), ..Found::default() };
    for run in runs {
        all.bonds.extend(run.bonds);
        all.lone_hydrogens.extend(run.lone_hydrogens);
        all.bonds_across += run.bonds_across;
        all.clashes_across += run.clashes_across;
    }
    let lone = all.lone_hydrogens.iter().copied();
    let search = LazyLock::new(|| Search::new(structure, lattice, lone.clone(), progress));
    progress.require(2 * lone.len() * size_of::<Bond>())?;
    let pairs = Bond::distinct(bonds_of(structure, lone.clone(), freedom, &search)?.bonds);
    drop(search);
    join(&mut all.bonds, &pairs, progress)?;
    Ok(all)
}

/// The search is set up only if an atom needs it.
fn bonds_of<'a>(
    structure: &Structure,
    atoms: impl Iterator<Item = u32>,
    freedom: &[Freedom],
    search: &impl Deref<Target = Result<Search<'a>, Stopped>>,
) -> Result<Found, Stopped> {
    let freedom = |atom: u32| freedom[atom as usize];
    let (mut found, mut partners) = (Found::default(), Vec::new());
    for atom in atoms {
        let (element, written) = (structure.elements[atom as usize], structure.positions[atom as usize]);
        // Most files list a hydrogen straight after its partner, which saves the search.
        let element_of = |atom: u32| structure.elements[atom as usize];
        if element == Element::H
            && let Some(heavy) = (atom.saturating_sub(4)..atom).rfind(|&before| element_of(before) != Element::H)
            && matches!(element_of(heavy), Element::C | Element::N | Element::O)
            && (MIN_LENGTH..SURE_PARTNER).contains(&structure.positions[heavy as usize].distance(written))
            && structure.coexist(atom, heavy)
        {
            found.bonds.push(Bond::new(heavy, atom, BondKind::Single));
            continue;
        }
        if freedom(atom) == Freedom::Settled {
            continue;
        }
        let search = search.as_ref().map_err(|&stopped| stopped)?;
        search.partners(atom, element, written, &mut partners);
        if element == Element::H {
            match partners
                .iter()
                .filter(|partner| partner.1 > MIN_LENGTH * MIN_LENGTH)
                .min_by(|a, b| a.1.total_cmp(&b.1))
            {
                Some(&(partner, _)) => found.bonds.push(Bond::new(atom, partner, BondKind::Single)),
                None => found.lone_hydrogens.push(atom),
            }
            continue;
        }
        partners.sort_unstable_by_key(|&(partner, _)| partner);
        partners.dedup_by_key(|&mut (partner, _)| partner);
        for &(partner, square) in partners.iter().take(MAX_PARTNERS) {
            if search.lattice.is_some()
                && written.distance_squared(structure.positions[partner as usize]) > square + 1.0
            {
                found.bonds_across += 1;
                found.clashes_across += usize::from(square < CLASH * CLASH);
            }
            // Of two atoms that find each other, the freer or else the lower keeps the bond.
            let keeps = element.is_metal() || (freedom(atom), atom) < (freedom(partner), partner);
            let is_allowed = freedom(atom) == Freedom::Free || freedom(partner) == Freedom::Linking;
            if keeps && is_allowed && square > MIN_LENGTH * MIN_LENGTH {
                found.bonds.push(structure.bond(atom, partner, BondKind::Single));
            }
        }
    }
    Ok(found)
}

/// A grid of possible partners, with their images around a periodic box.
struct Search<'a> {
    structure: &'a Structure,
    lattice: Option<&'a Lattice>,
    grid: Grid,
    /// The squares of the longest bonds, by the elements of atom and partner.
    squares: Vec<[f32; Element::COUNT]>,
    /// The longest bond to any of the partners, by element.
    reach: Vec<f32>,
}

impl<'a> Search<'a> {
    fn new(
        structure: &'a Structure,
        lattice: Option<&'a Lattice>,
        partners: impl Iterator<Item = u32> + Clone,
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        // With room for the images around a large box. Those around a thin one take more.
        let room = partners.clone().count() * 5 / 4;
        progress.require(room * size_of::<Point>())?;
        let (mut points, mut is_partner) = (Vec::with_capacity(room), [false; Element::COUNT]);
        for index in partners {
            let position = structure.positions[index as usize];
            points.push(Point { position: lattice.map_or(position, |lattice| lattice.wrap(position)), index });
            is_partner[structure.elements[index as usize].index()] = true;
        }
        let partners: Vec<Element> = Element::all().filter(|element| is_partner[element.index()]).collect();
        let (mut squares, mut reach) = (vec![[0.0; Element::COUNT]; Element::COUNT], vec![0.0f32; Element::COUNT]);
        for (atom, &partner) in Element::all().flat_map(|atom| partners.iter().map(move |partner| (atom, partner))) {
            squares[atom.index()][partner.index()] = longest(atom, partner).powi(2);
            reach[atom.index()] = reach[atom.index()].max(longest(atom, partner));
        }
        if let Some(lattice) = lattice {
            let margin = reach.iter().copied().fold(0.0, f32::max);
            for place in 0..points.len() {
                let Point { position, index } = points[place];
                let mut has_room = Ok(());
                lattice.images(position, margin, |position| {
                    if points.len() == points.capacity() {
                        has_room = progress.require(size_of_val(&points[..]));
                    }
                    points.extend(has_room.map(|()| Point { position, index }));
                });
                has_room?;
            }
        }
        progress.require(points.len() * Grid::POINT_BYTES)?;
        Ok(Self { structure, lattice, grid: Grid::new(&points, CELL_SIZE), squares, reach })
    }

    /// Lists the partners that are within bonding distance, with the square of that distance.
    #[inline]
    fn partners(&self, atom: u32, element: Element, written: Vec3, partners: &mut Vec<(u32, f32)>) {
        let (reach, squares) = (self.reach[element.index()], &self.squares[element.index()]);
        partners.clear();
        if reach == 0.0 {
            return;
        }
        let center = self.lattice.map_or(written, |lattice| lattice.wrap(written));
        self.grid.candidates(center, reach, |row| {
            // Which of a row's points are near cannot be predicted, so they are marked without a branch.
            for points in row.chunks(64).take(MAX_ROW / 64) {
                let is_near = |point: &Point| point.position.distance_squared(center) < reach * reach;
                let mut near = points.iter().rfold(0u64, |near, point| near << 1 | u64::from(is_near(point)));
                while near != 0 {
                    let Point { position, index } = points[near.trailing_zeros() as usize];
                    near &= near - 1;
                    let square = position.distance_squared(center);
                    let longest = squares[self.structure.elements[index as usize].index()];
                    if square < longest && index != atom && self.structure.coexist(atom, index) {
                        partners.push((index, square));
                    }
                }
            }
        });
    }
}

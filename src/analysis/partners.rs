//! The atoms that are within bonding distance of an atom, by their covalent radii.

use glam::Vec3;

use super::periodic::Lattice;
use super::{CellList, IndexedPoint};
use crate::model::{Element, Structure};
use crate::progress::{Progress, Stopped};

/// The atomic numbers of what forms no bonds: an unknown element, He, Ne and Ar; and those of pseudo-atoms.
const INERT: [u16; 4] = [0, 2, 10, 18];
const FIRST_PSEUDO_ATOM: u16 = 200;
/// Those of the non-metals with no lone pair to give to a metal: H, B, C, Si, P and Ge.
const NON_DONORS: [u16; 6] = [1, 5, 6, 14, 15, 32];
/// How much longer than the sum of the covalent radii a bond may be, in angstroms.
pub const TOLERANCE: f32 = 0.4;
/// For a metal and an atom with no lone pair to give, such as the carbon behind a carboxylate's oxygens.
const TIGHT_TOLERANCE: f32 = 0.15;
/// The candidates whose nearness is kept in the bits of one word.
const MASK_BITS: usize = u64::BITS as usize;
const CELL_SIZE: f32 = 4.0;
/// The most candidates in a row of cells. Real matter never has so many, but coincident atoms would take quadratic time.
const MAX_ROW: usize = 256;

/// The longest bond between an atom and a partner that is no metal, or 0 if they do not bond.
pub fn max_bond_length(atom: Element, partner: Element) -> f32 {
    let is_inert = |element: Element| INERT.contains(&element.number()) || element.number() >= FIRST_PSEUDO_ATOM;
    let is_donor = !NON_DONORS.contains(&partner.number());
    let tolerance = if atom.is_metal() && !is_donor { TIGHT_TOLERANCE } else { TOLERANCE };
    let bonds = !is_inert(atom) && !is_inert(partner) && !partner.is_metal();
    if bonds { atom.covalent_radius() + partner.covalent_radius() + tolerance } else { 0.0 }
}

/// An atom that is within bonding distance of another.
pub struct Partner {
    pub atom: u32,
    pub distance_squared: f32,
}

/// A cell list of possible partners, with their images around a periodic box.
pub struct PartnerSearch<'a> {
    structure: &'a Structure,
    pub lattice: Option<&'a Lattice>,
    cell_list: CellList,
    /// The squares of the longest bonds, by the elements of atom and partner.
    max_lengths_squared: Vec<[f32; Element::COUNT]>,
    /// The longest bond to any of the partners, by element.
    reach: Vec<f32>,
}

impl<'a> PartnerSearch<'a> {
    pub fn new(
        structure: &'a Structure,
        lattice: Option<&'a Lattice>,
        partners: impl Iterator<Item = u32> + Clone,
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        // With room for the images around a large box. Those around a thin one take more.
        let room = partners.clone().count() * 5 / 4;
        progress.require(room * size_of::<IndexedPoint>())?;
        let mut points = Vec::with_capacity(room);
        let mut is_partner = [false; Element::COUNT];
        for index in partners {
            let position = structure.positions[index as usize];
            points.push(IndexedPoint { position: lattice.map_or(position, |lattice| lattice.wrap(position)), index });
            is_partner[structure.elements[index as usize].index()] = true;
        }
        let partners: Vec<Element> = Element::all().filter(|element| is_partner[element.index()]).collect();
        let mut max_lengths_squared = vec![[0.0; Element::COUNT]; Element::COUNT];
        let mut reach = vec![0.0f32; Element::COUNT];
        for (atom, &partner) in Element::all().flat_map(|atom| partners.iter().map(move |partner| (atom, partner))) {
            max_lengths_squared[atom.index()][partner.index()] = max_bond_length(atom, partner).powi(2);
            reach[atom.index()] = reach[atom.index()].max(max_bond_length(atom, partner));
        }
        if let Some(lattice) = lattice {
            let margin = reach.iter().copied().fold(0.0, f32::max);
            for place in 0..points.len() {
                let IndexedPoint { position, index } = points[place];
                let mut has_room = Ok(());
                lattice.images(position, margin, |position| {
                    if points.len() == points.capacity() {
                        has_room = progress.require(size_of_val(&points[..]));
                    }
                    points.extend(has_room.map(|()| IndexedPoint { position, index }));
                });
                has_room?;
            }
        }
        progress.require(points.len() * CellList::POINT_BYTES)?;
        Ok(Self { structure, lattice, cell_list: CellList::new(&points, CELL_SIZE), max_lengths_squared, reach })
    }

    /// Lists the partners that are within bonding distance.
    #[inline]
    pub fn partners(&self, atom: u32, element: Element, unwrapped: Vec3, partners: &mut Vec<Partner>) {
        let reach = self.reach[element.index()];
        let max_lengths_squared = &self.max_lengths_squared[element.index()];
        partners.clear();
        if reach == 0.0 {
            return;
        }
        let centre = self.lattice.map_or(unwrapped, |lattice| lattice.wrap(unwrapped));
        self.cell_list.candidates(centre, reach, |row| {
            // Which of a row's points are near cannot be predicted, so they are marked without a branch.
            for points in row.chunks(MASK_BITS).take(MAX_ROW / MASK_BITS) {
                let is_near = |point: &IndexedPoint| point.position.distance_squared(centre) < reach * reach;
                let mut near = points.iter().rfold(0u64, |near, point| near << 1 | u64::from(is_near(point)));
                while near != 0 {
                    let IndexedPoint { position, index } = points[near.trailing_zeros() as usize];
                    near &= near - 1;
                    let distance_squared = position.distance_squared(centre);
                    let limit = max_lengths_squared[self.structure.elements[index as usize].index()];
                    if distance_squared < limit && index != atom && self.structure.coexist(atom, index) {
                        partners.push(Partner { atom: index, distance_squared });
                    }
                }
            }
        });
    }
}

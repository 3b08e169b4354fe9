//! The atoms that are within bonding distance of an atom, by their covalent radii.

use glam::Vec3;

use crate::analysis::periodic::images::{Lattice, wrapped};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::{Element, Structure};
use crate::progress::{Stopped, memory};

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
pub const MAX_ROW: usize = 256;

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
    /// Where the image that was found lies.
    pub position: Vec3,
    pub distance_squared: f32,
}

/// A cell list of possible partners, with their images around a periodic box.
pub struct PartnerSearch<'a> {
    structure: &'a Structure,
    pub lattice: Option<&'a Lattice>,
    cell_list: CellList,
    /// Only for the elements that the structure has, so that a small one is quick to set up.
    limits: Vec<BondLimits>,
    /// The index among those of each of its elements.
    limits_of: [u8; Element::COUNT],
}

/// How long the bonds of one element may be.
struct BondLimits {
    /// By the partner's element.
    max_lengths_squared: [f32; Element::COUNT],
    /// The longest bond to any of the partners.
    reach: f32,
}

impl BondLimits {
    fn new(element: Element, partners: &[Element]) -> Self {
        let mut max_lengths_squared = [0.0; Element::COUNT];
        for &partner in partners {
            max_lengths_squared[partner.index()] = max_bond_length(element, partner).powi(2);
        }
        Self { max_lengths_squared, reach: reach(element, partners) }
    }
}

/// The longest bond from an element to any of some others.
fn reach(element: Element, partners: &[Element]) -> f32 {
    partners.iter().map(|&partner| max_bond_length(element, partner)).fold(0.0, f32::max)
}

impl<'a> PartnerSearch<'a> {
    pub fn new(
        structure: &'a Structure,
        lattice: Option<&'a Lattice>,
        partners: impl Iterator<Item = u32> + Clone,
    ) -> Result<Self, Stopped> {
        let point =
            |index: u32| IndexedPoint { position: wrapped(lattice, structure.positions[index as usize]), index };
        let mut points = memory::with_capacity(partners.clone().count())?;
        points.extend(partners.map(point));
        let partners = Element::distinct(points.iter().map(|point| structure.elements[point.index as usize]));
        let mut limits = Vec::new();
        let mut limits_of = [0; Element::COUNT];
        for element in Element::distinct(structure.elements.iter().copied()) {
            limits_of[element.index()] = limits.len() as u8;
            limits.push(BondLimits::new(element, &partners));
        }
        if let Some(lattice) = lattice {
            let margin = Element::all().map(|element| reach(element, &partners)).fold(0.0, f32::max);
            lattice.add_all_images(&mut points, margin)?;
        }
        Ok(Self { structure, lattice, cell_list: CellList::new(&points, CELL_SIZE)?, limits, limits_of })
    }

    /// Lists the partners that are within bonding distance, each image at least once. The atom's own count too.
    #[inline]
    pub fn partners(&self, atom: u32, element: Element, unwrapped: Vec3, partners: &mut Vec<Partner>) {
        let limits = &self.limits[usize::from(self.limits_of[element.index()])];
        let reach = limits.reach;
        partners.clear();
        if reach == 0.0 {
            return;
        }
        let centre = wrapped(self.lattice, unwrapped);
        self.cell_list.candidates(centre, reach, |row| {
            // Which of a row's points are near cannot be predicted, so they are marked without a branch.
            for points in row.chunks(MASK_BITS).take(MAX_ROW / MASK_BITS) {
                let is_near = |point: &IndexedPoint| point.position.distance_squared(centre) < reach * reach;
                let mut near = points.iter().rfold(0u64, |near, point| near << 1 | u64::from(is_near(point)));
                while near != 0 {
                    let IndexedPoint { position, index } = points[near.trailing_zeros() as usize];
                    near &= near - 1;
                    let distance_squared = position.distance_squared(centre);
                    let limit = limits.max_lengths_squared[self.structure.elements[index as usize].index()];
                    let is_itself = index == atom && distance_squared == 0.0;
                    if distance_squared < limit && !is_itself && self.structure.coexist(atom, index) {
                        partners.push(Partner { atom: index, position, distance_squared });
                    }
                }
            }
        });
    }
}

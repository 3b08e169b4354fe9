//! Bonds by a cutoff for a pair of elements, in place of those by their covalent radii.

use std::collections::HashMap;

use rayon::prelude::*;

use super::bonds::MIN_LENGTH;
use super::partners::{MAX_ROW, max_bond_length};
use crate::analysis::periodic::images::{Lattice, wrapped};
use crate::analysis::{CellList, IndexedPoint};
use crate::model::{Bond, BondKind, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The longest cutoff, in angstroms.
pub const MAX_CUTOFF: f32 = 6.0;
/// The most bonds that one cutoff gives an atom. The nearest are kept.
const MAX_PARTNERS: usize = 32;

/// Two elements are bonded exactly where they are within a distance.
#[derive(Debug, Clone, Copy)]
pub struct PairCutoff {
    /// They may be the same.
    pub elements: [Element; 2],
    /// In angstroms. With 0 they have no bonds.
    pub length: f32,
}

impl PairCutoff {
    /// The one that their covalent radii give.
    pub fn by_radii(elements @ [first, second]: [Element; 2]) -> Self {
        Self { elements, length: max_bond_length(first, second).max(max_bond_length(second, first)) }
    }

    /// Replaces the bonds between its elements. One that stays keeps its order.
    pub fn apply(self, structure: &Structure, bonds: &mut Vec<Bond>) -> Result<(), Stopped> {
        let [first, second] = self.elements;
        let is_replaced = |bond: &mut Bond| {
            let elements = bond.atoms.map(|atom| structure.elements[atom as usize]);
            elements == [first, second] || elements == [second, first]
        };
        let replaced = bonds.extract_if(.., is_replaced);
        let has_order = |bond: &Bond| !matches!(bond.kind, BondKind::Single | BondKind::Coordination);
        let orders: HashMap<_, _> = replaced.filter(has_order).map(|bond| (bond.atoms, bond.kind)).collect();
        let found = if self.length > MIN_LENGTH { self.bonds(structure)? } else { Vec::new() };
        let with_order = |bond: Bond| Bond { kind: orders.get(&bond.atoms).copied().unwrap_or(bond.kind), ..bond };
        bonds.try_extend(found.into_iter().map(with_order))
    }

    /// A pair stands once for each of its images, side by side.
    fn bonds(self, structure: &Structure) -> Result<Vec<Bond>, Stopped> {
        let lattice = structure.cell.as_ref().and_then(Lattice::for_bonds);
        let points_of = |element: Element| {
            let atoms = (0..structure.len()).filter(|&atom| structure.elements[atom] == element);
            let position = |atom: usize| wrapped(lattice.as_ref(), structure.positions[atom]);
            atoms.map(|atom| IndexedPoint { position: position(atom), index: atom as u32 }).try_collect_vec()
        };
        let mut partners = points_of(self.elements[1])?;
        if let Some(lattice) = &lattice {
            lattice.add_all_images(&mut partners, self.length)?;
        }
        let cell_list = CellList::new(&partners, self.length)?;
        let add_bonds_of = |mut bonds: Vec<Bond>, IndexedPoint { position: centre, index: atom }| {
            let image = |point: &IndexedPoint| (point.index, point.position.to_array().map(f32::to_bits));
            let is_partner = |point: &&IndexedPoint| {
                // Atoms of one element find each other, and an atom finds its own images from both sides.
                let is_first_end = self.elements[0] != self.elements[1]
                    || (atom, centre.to_array()) < (point.index, point.position.to_array());
                let is_near = (MIN_LENGTH..=self.length).contains(&point.position.distance(centre));
                is_near && is_first_end && structure.coexist(atom, point.index)
            };
            let mut found: Vec<IndexedPoint> = Vec::new();
            cell_list.candidates(centre, self.length, |row| found.extend(row.iter().take(MAX_ROW).filter(is_partner)));
            found.sort_unstable_by_key(|point| (point.position.distance_squared(centre).to_bits(), image(point)));
            found.dedup_by_key(|point| image(point));
            found.truncate(MAX_PARTNERS);
            found.sort_unstable_by_key(|point| point.index);
            bonds.try_extend(found.iter().map(|point| structure.bond(atom, point.index, BondKind::Single)))?;
            Ok(bonds)
        };
        let runs = points_of(self.elements[0])?.into_par_iter().try_fold(Vec::new, add_bonds_of);
        memory::concat(runs.collect::<Result<_, Stopped>>()?)
    }
}

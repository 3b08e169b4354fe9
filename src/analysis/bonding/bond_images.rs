//! Which periodic image of its second atom each bond leads to.

use glam::{IVec3, Vec3};

use super::partners::TOLERANCE;
use crate::analysis::periodic::images::Lattice;
use crate::model::{Bond, Structure};

/// A bond to one image of its second atom.
#[derive(Debug, Clone, Copy)]
pub struct ImageBond {
    /// Its atoms and its kind.
    pub bond: Bond,
    /// From the first atom's cell to the second's.
    pub cells: IVec3,
    /// From the first atom to the second.
    pub step: Vec3,
}

impl ImageBond {
    /// The same bond from its second atom.
    pub fn reversed(self) -> Self {
        let [first, second] = self.bond.atoms;
        Self { bond: Bond { atoms: [second, first], ..self.bond }, cells: -self.cells, step: -self.step }
    }
}

/// Finds the images of bonds in one frame.
pub struct BondImages<'a> {
    structure: &'a Structure,
    lattice: Option<Lattice>,
}

impl<'a> BondImages<'a> {
    /// Prepares for the cell of a frame, which need not have one.
    pub fn new(structure: &'a Structure) -> Self {
        Self { structure, lattice: structure.cell.as_ref().and_then(Lattice::for_bonds) }
    }

    /// Those of a list in which the bonds of each pair stand side by side.
    pub fn of_all(&self, bonds: &[Bond]) -> impl Iterator<Item = ImageBond> {
        bonds.chunk_by(|a, b| a.atoms == b.atoms).flat_map(|pair| self.of_pair(pair))
    }

    /// Those of the bonds of one pair of atoms: the nearest images, one for each.
    #[inline]
    pub fn of_pair(&self, pair: &[Bond]) -> impl Iterator<Item = ImageBond> {
        let bond = pair[0];
        let [first, second] = bond.atoms;
        let shown = step_as_shown(self.structure, bond);
        let (only, nearest) = match &self.lattice {
            Some(lattice) if pair.len() > 1 || first == second => (None, lattice.nearest_images(shown)),
            Some(lattice) if is_long(self.structure, bond) => (Some(lattice.cells_to_shorter(shown)), Vec::new()),
            _ => (Some(IVec3::ZERO), Vec::new()),
        };
        // The bond from an atom to its own image on one side is the bond to it from the image on the other.
        let distinct = nearest.into_iter().filter(move |cells| first != second || cells.to_array() > [0; 3]);
        only.into_iter().chain(distinct.take(pair.len())).map(move |cells| {
            let shift = self.lattice.as_ref().map_or(Vec3::ZERO, |lattice| lattice.cartesian(cells.as_vec3a()));
            ImageBond { bond, cells, step: shown + shift }
        })
    }
}

/// Whether a bond crosses a face of the periodic box, so that a stick between its atoms would span the box.
#[inline]
pub fn wraps(structure: &Structure, bond: Bond) -> bool {
    let Some(cell) = &structure.cell else { return false };
    let has_shorter_image = |lattice: Lattice| lattice.cells_to_shorter(step_as_shown(structure, bond)) != IVec3::ZERO;
    is_long(structure, bond) && Lattice::of(cell).is_some_and(has_shorter_image)
}

#[inline]
fn step_as_shown(structure: &Structure, Bond { atoms: [first, second], .. }: Bond) -> Vec3 {
    structure.positions[second as usize] - structure.positions[first as usize]
}

/// Whether its atoms are shown further apart than their covalent radii allow.
#[inline]
fn is_long(structure: &Structure, bond: Bond) -> bool {
    let [first, second] = bond.atoms.map(|atom| structure.elements[atom as usize].covalent_radius());
    step_as_shown(structure, bond).length_squared() > (first + second + TOLERANCE).powi(2)
}

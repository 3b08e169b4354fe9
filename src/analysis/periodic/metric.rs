//! Short steps between atoms, which a periodic box may have put on opposite faces.

use glam::Vec3;

use super::images::Lattice;
use crate::model::Structure;

/// Measures from one atom of a structure to the nearest image of another.
pub(crate) struct Metric<'a> {
    pub structure: &'a Structure,
    pub(crate) lattice: Option<Lattice>,
}

impl<'a> Metric<'a> {
    pub fn of(structure: &'a Structure) -> Self {
        Self { structure, lattice: structure.cell.as_ref().and_then(Lattice::of) }
    }

    #[inline]
    pub fn step(&self, from: u32, to: u32) -> Vec3 {
        let step = self.step_as_shown(from, to);
        self.lattice.as_ref().map_or(step, |lattice| lattice.minimum_image(step))
    }

    #[inline]
    pub fn distance(&self, from: u32, to: u32) -> f32 {
        self.step(from, to).length()
    }

    /// Whether the nearest image of one atom to another is the one that is shown.
    pub fn is_nearest_shown(&self, from: u32, to: u32) -> bool {
        self.step(from, to) == self.step_as_shown(from, to)
    }

    #[inline]
    fn step_as_shown(&self, from: u32, to: u32) -> Vec3 {
        self.structure.positions[to as usize] - self.structure.positions[from as usize]
    }
}

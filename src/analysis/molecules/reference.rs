//! The frame that a fit or an RMSD refers to, and the periodic images that follow it in other frames.

use glam::{DVec3, Vec3};

use super::Member;
use crate::analysis::fit::centroid;
use crate::analysis::periodic::images::Lattice;
use crate::analysis::{Molecules, rmsd};
use crate::model::{AtomSet, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};

/// The positions of a set of atoms in one frame.
#[derive(Debug, Clone, Default)]
pub struct ReferenceFrame {
    /// With each molecule whole, at the image where the file has it.
    written: Vec<Vec3>,
    /// With the molecules together.
    gathered: Vec<Vec3>,
    /// Whether the set reaches from face to face, as a crystal or a liquid does.
    fills_box: bool,
    /// The middle of the cell, or without one the origin.
    pub(super) middle: DVec3,
}

impl ReferenceFrame {
    /// Takes a set from a frame. Coordinates that are known to be unwrapped stay as they are.
    pub fn new(structure: &Structure, molecules: &Molecules, set: &AtomSet) -> Result<Self, Stopped> {
        let middle = structure.cell.map_or(DVec3::ZERO, |cell| cell.centre());
        let Some(lattice) = wrapping_lattice(structure) else {
            let written = positions_of(set, &structure.positions)?;
            return Ok(Self { gathered: memory::cloned(&written)?, written, fills_box: true, middle });
        };
        let mut positions = memory::cloned(&structure.positions)?;
        molecules.make_whole_in(set, &mut positions, &lattice);
        let written = positions_of(set, &positions)?;
        let gathering = molecules.gathering(set, &positions, &lattice)?;
        molecules.gather(&gathering, &mut positions);
        Ok(Self { written, gathered: positions_of(set, &positions)?, fills_box: gathering.filled.any(), middle })
    }

    /// The same for a fit, which is seen: a set that fills the box stays in it.
    pub fn in_place(mut self) -> Self {
        if self.fills_box {
            self.gathered.copy_from_slice(&self.written);
        }
        self
    }

    /// Where the atoms are.
    pub fn positions(&self) -> &[Vec3] {
        &self.gathered
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        memory::bytes_of(&self.written) + memory::bytes_of(&self.gathered)
    }

    /// Makes the set's molecules in another frame whole, takes each to the image that matches this frame, and gives the
    /// set's positions. The set must have as many atoms there.
    pub fn follow(
        &self,
        structure: &mut Structure,
        molecules: &Molecules,
        set: &AtomSet,
    ) -> Result<Vec<Vec3>, Stopped> {
        let lattice = wrapping_lattice(structure);
        let positions = &mut structure.positions;
        let Some(lattice) = lattice else { return positions_of(set, positions) };
        let is_unwrapped = molecules.are_several_in(set) && looks_unwrapped(positions, molecules, &lattice);
        molecules.make_whole_in(set, positions, &lattice);
        let steps =
            molecules.members(set, set.iter().zip(&self.gathered).map(|(atom, &from)| positions[atom] - from))?;
        if steps.len() < 2 {
            return positions_of(set, positions);
        }
        if is_unwrapped {
            let shifts = self.gathered.iter().zip(&self.written).map(|(&gathered, &written)| gathered - written);
            for Member { molecule, mean, .. } in molecules.members(set, shifts)? {
                molecules.shift(positions, molecule, mean.as_vec3());
            }
            return positions_of(set, positions);
        }

        let each_step = steps.iter().map(|step| step.mean.as_vec3());
        let drift = if self.fills_box { lattice.circular_mean(each_step) } else { steps[0].mean.as_vec3() };
        for step in &steps {
            molecules.shift(positions, step.molecule, -lattice.excess(step.mean.as_vec3() - drift));
        }
        let followed = positions_of(set, positions)?;
        if self.fills_box {
            return Ok(followed);
        }

        // A complex that has tumbled may have carried a molecule over half the box, and yet it is still together.
        let gathering = molecules.gathering(set, positions, &lattice)?;
        if gathering.shifts.iter().all(|&shift| shift == Vec3::ZERO) {
            return Ok(followed);
        }
        let mut together = memory::cloned(positions)?;
        molecules.gather(&gathering, &mut together);
        if rmsd(&positions_of(set, &together)?, &self.gathered) < rmsd(&followed, &self.gathered) {
            *positions = together.into();
        }
        positions_of(set, positions)
    }
}

/// The lattice by which a frame's atoms may have been wrapped.
fn wrapping_lattice(structure: &Structure) -> Option<Lattice> {
    structure.cell.as_ref().filter(|_| !structure.is_unwrapped).and_then(Lattice::of)
}

fn positions_of(set: &AtomSet, positions: &[Vec3]) -> Result<Vec<Vec3>, Stopped> {
    set.iter().map(|atom| positions[atom]).try_collect_vec()
}

/// Whether molecules have left the box, in a format that does not say if they may.
///
/// Programs wrap each atom, or each molecule by its centroid or its first atom.
fn looks_unwrapped(positions: &[Vec3], molecules: &Molecules, lattice: &Lattice) -> bool {
    let each = (0..molecules.count() as u32).map(|molecule| molecules.atoms_of(molecule).map(|atom| positions[atom]));
    lattice.is_exceeded_by(each.clone().filter_map(|mut atoms| atoms.next()))
        && lattice.is_exceeded_by(each.map(|atoms| centroid(atoms).as_vec3()))
}

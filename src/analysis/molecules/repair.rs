//! Frames of a simulation as people want to see them: molecules whole, centred, in the box, and held still.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use rayon::prelude::*;

use crate::analysis::fit::{centroid, planar_superposition};
use crate::analysis::periodic::images::Lattice;
use crate::analysis::{CellShape, CompactCell, Molecules, ReferenceFrame, superposition};
use crate::model::{AtomSet, Structure};
use crate::progress::Stopped;

/// Fewer atoms are not worth sharing between cores.
const MIN_TASK: usize = 1 << 16;

/// What to do to each frame, in the order of these fields.
#[derive(Debug, Clone, Copy, Default)]
pub struct Repair<'a> {
    /// Joins the molecules that the faces of the box have split.
    pub whole: bool,
    /// Brings the molecules of these atoms together, and moves everything so that the atoms' centroid is in the middle
    /// of the cell, or without one at the origin.
    pub centre: Option<&'a AtomSet>,
    /// Brings each atom into the box in this shape, or with `whole` the centroid of each molecule.
    pub wrap: Option<CellShape>,
    /// Turns and moves everything, the cell too, so that these atoms fit their positions in another frame.
    pub fit: Option<(&'a AtomSet, &'a ReferenceFrame)>,
    /// The unit normal of a plane that the fit keeps to.
    pub fit_normal: Option<DVec3>,
}

impl Repair<'_> {
    /// Moves the atoms of a frame.
    pub fn apply(&self, structure: &mut Structure, molecules: &Molecules) -> Result<(), Stopped> {
        let Structure { positions, cell, is_unwrapped, .. } = structure;
        let lattice = cell.as_ref().and_then(Lattice::of);
        if let Some(lattice) = lattice.as_ref().filter(|_| self.whole) {
            molecules.make_whole(positions, lattice);
        }
        let middle = cell.map_or(DVec3::ZERO, |cell| cell.centre());
        if let Some(set) = self.centre.filter(|set| !set.is_empty()) {
            if let Some(lattice) = &lattice {
                molecules.make_whole_in(set, positions, lattice);
                molecules.gather(&molecules.gathering(set, positions, lattice)?, positions);
                *is_unwrapped = false;
            }
            let shift = (middle - centroid(set.iter().map(|atom| positions[atom]))).as_vec3();
            positions.iter_mut().for_each(|position| *position += shift);
        }
        if let Some((lattice, shape)) = lattice.zip(self.wrap) {
            match cell.as_ref().and_then(CompactCell::of).filter(|_| shape == CellShape::Compact) {
                Some(compact) => self.wrap(positions, molecules, |position| compact.wrap(position)),
                None => self.wrap(positions, molecules, |position| lattice.wrap(position)),
            }
            *is_unwrapped = false;
        }
        if let Some((set, reference)) = self.fit {
            let followed = reference.follow(structure, molecules, set)?;
            let fit = match self.fit_normal {
                Some(normal) => {
                    // What is centred would otherwise rise and fall with the middle of a box that changes its height.
                    let rise = self.centre.map_or(DVec3::ZERO, |_| (middle - reference.middle).project_onto(normal));
                    DAffine3::from_translation(-rise) * planar_superposition(&followed, reference.positions(), normal)
                }
                None => superposition(&followed, reference.positions()),
            };
            let moved = |position: &mut Vec3| *position = fit.transform_point3(position.as_dvec3()).as_vec3();
            structure.positions.par_iter_mut().with_min_len(MIN_TASK).for_each(moved);
            structure.fit_rotation = DQuat::from_mat3(&fit.matrix3).as_quat();
            if let Some(cell) = &mut structure.cell {
                cell.origin = fit.transform_point3(cell.origin);
                cell.vectors = fit.matrix3 * cell.vectors;
            }
        }
        Ok(())
    }

    fn wrap(&self, positions: &mut [Vec3], molecules: &Molecules, image: impl Fn(Vec3) -> Vec3 + Sync) {
        if !self.whole {
            return positions.par_iter_mut().with_min_len(MIN_TASK).for_each(|atom| *atom = image(*atom));
        }
        for molecule in 0..molecules.count() as u32 {
            let centre = centroid(molecules.atoms_of(molecule).map(|atom| positions[atom])).as_vec3();
            molecules.shift(positions, molecule, image(centre) - centre);
        }
    }
}

//! Edits of crystals: how they open, their bond cutoffs, and views along their directions.

use glam::{DVec3, Vec3};

use super::Editor;
use crate::analysis::{Boundary, CellShape};
use crate::geometry::Camera;
use crate::model::{Cell, Element, Structure};
use crate::scene::{CameraPose, Cutoff, ElementPair, Error, File, LatticeDirection};

/// An atom that is further outside the cell than this share of an edge is not merely rounded off a face.
const OUTSIDE: f64 = 1e-4;
/// An edge is along the view if their cosine is above this.
const PARALLEL_COSINE: f64 = 0.999;
/// A crystal is first seen from here, in a frame with a along x and c along z: as in a clinographic drawing.
const CLINOGRAPHIC: DVec3 = DVec3::new(0.89, 0.36, 0.28);

impl Editor<'_> {
    /// Has a crystal's unit cell drawn as such, with its atoms and whole molecules inside it.
    pub(super) fn open_as_crystal(&self, file: &mut File, structure: &Structure) -> Result<(), Error> {
        let Some(cell) = structure.cell.filter(|_| structure.crystal.is_unit_cell && file.cell) else { return Ok(()) };
        let to_fractions = cell.to_fractions();
        let is_outside = |position: &Vec3| {
            let from_middle = (to_fractions.transform_point3(position.as_dvec3()) - 0.5).abs();
            (from_middle.cmpgt(DVec3::splat(0.5 + OUTSIDE)) & cell.periodic).any()
        };
        let molecules = self.evaluator().at(0).file(file)?.placed.modified.molecules(self.context, true)?;
        file.boundary = Boundary::Stubs;
        file.modifiers.whole = molecules.are_split(structure) || structure.positions.iter().any(is_outside);
        file.modifiers.wrap = file.modifiers.whole.then_some(CellShape::Triclinic);
        Ok(())
    }

    /// Sets the longest bond between two elements, in the files' own unit, or leaves it to their radii again.
    pub(super) fn set_cutoff(
        &mut self,
        name: Option<String>,
        pair: ElementPair,
        length: Option<f64>,
    ) -> Result<(), Error> {
        let missing =
            |structure: &Structure| pair.elements().into_iter().find(|element| !structure.elements.contains(element));
        for index in self.targets(name, |structure| missing(structure).is_none())? {
            let structure = self.unmodified(index)?;
            if let Some(symbol) = length.and(missing(&structure)).map(Element::symbol) {
                return Err(self.document.files[index].source.refuse(format_args!("it has no {symbol}")));
            }
            let file = self.file_mut(index);
            file.cutoffs.remove(&pair);
            file.cutoffs.extend(length.map(|length| (pair, Cutoff(structure.unit.to_scene(length)))));
            file.check()?;
        }
        Ok(())
    }

    /// The cell of the first file, if that is drawn as a crystal.
    pub(super) fn first_crystal_cell(&self) -> Result<Option<Cell>, Error> {
        let Some(file) = self.document.files.first().filter(|file| file.is_crystal()) else { return Ok(None) };
        self.evaluator().file(file)?.placed.cell(self.context)
    }

    /// The camera that looks back along a direction of a file's lattice, or of the first that has one.
    pub(super) fn along(&self, direction: LatticeDirection, name: Option<String>) -> Result<CameraPose, Error> {
        let file = &self.document.files[self.targets(name, |structure| structure.cell.is_some())?[0]];
        let cell = self.evaluator().file(file)?.placed.cell(self.context)?;
        let cell = cell.ok_or_else(|| file.source.refuse("it has no cell"))?;
        let back = match direction {
            LatticeDirection::Zone(indices) => cell.vectors * indices,
            LatticeDirection::Normal(indices) => cell.vectors.inverse().transpose() * indices,
        };
        let back = back.try_normalize().ok_or("the indices must not all be 0")?;
        Ok(upright(self.document.view.camera(), cell, back).into())
    }
}

/// The camera of a crystal's first view.
pub(super) fn clinographic(camera: Camera, cell: Cell) -> Camera {
    let up = cell.vectors.z_axis.normalize();
    let forward = cell.vectors.x_axis.reject_from_normalized(up).normalize();
    // It is the side that b is on, in a left-handed cell too.
    let side = up.cross(forward) * cell.vectors.determinant().signum();
    upright(camera, cell, forward * CLINOGRAPHIC.x + side * CLINOGRAPHIC.y + up * CLINOGRAPHIC.z)
}

/// A camera that looks at its target from a direction, with c up, or b if it looks along c.
fn upright(camera: Camera, cell: Cell, back: DVec3) -> Camera {
    let c = cell.vectors.z_axis.normalize();
    let up = if c.dot(back).abs() > PARALLEL_COSINE { cell.vectors.y_axis.normalize() } else { c };
    Camera { eye: camera.target + back * camera.distance(), up, ..camera }
}

//! The symmetry mates of a crystal that lie near some points.

use glam::{DAffine3, DVec3, I64Vec3, Vec3};

use crate::analysis::{IndexedPoint, closest_pair};
use crate::geometry::box_around;
use crate::model::{SpaceGroup, SpaceGroupError, Structure};
use crate::progress::memory::{TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};

/// The most images that are tested.
const MAX_CANDIDATES: f64 = 20_000.0;

/// Why there are no mates.
#[derive(Debug, thiserror::Error)]
pub enum MatesError {
    /// It is no crystal.
    #[error("it has no cell, and so no crystal mates")]
    NoCell,
    /// Its symmetry is not stated.
    #[error("it names no space group")]
    NoGroup,
    /// Or it is of no use.
    #[error(transparent)]
    Group(#[from] SpaceGroupError),
    /// Copies are rigid.
    #[error("its space group makes mirror images, which cannot be shown as mates")]
    Mirrored,
    /// The cell is tiny, or the cutoff huge.
    #[error("over {MAX_CANDIDATES} images lie that near; choose a smaller cutoff or selection")]
    TooMany,
    /// The work was cancelled, or memory is short.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// A search for the images of a structure that have an atom near some points. All is in the file's coordinates.
pub struct MateSearch<'a> {
    /// The atoms as written.
    pub structure: &'a Structure,
    /// Their copies that make the asymmetric unit.
    pub unit: &'a [DAffine3],
    /// The points.
    pub points: &'a [Vec3],
    /// How near, in angstroms.
    pub cutoff: f32,
}

/// An image, and the least distance of its atoms from the points.
#[derive(Debug, Clone, Copy)]
pub struct Mate {
    /// From the atoms as written to the image.
    pub operator: DAffine3,
    /// In angstroms.
    pub distance: f32,
}

impl MateSearch<'_> {
    /// All of them, nearest first.
    pub fn mates(&self, progress: &Progress) -> Result<Vec<Mate>, MatesError> {
        progress.begin("Finding crystal mates")?;
        let indexed = |position| IndexedPoint { position, index: 0 };
        let points = self.points.iter().copied().map(indexed).try_collect_vec()?;
        let [low, high] = box_around(self.points.iter().copied());
        let mut mates = Vec::new();
        let candidates = self.candidates()?;
        for (done, &operator) in candidates.iter().enumerate() {
            progress.report(done as f32 / candidates.len() as f32)?;
            let images = self.structure.positions.iter().map(|at| operator.transform_point3(at.as_dvec3()).as_vec3());
            let near =
                images.filter(|at| at.distance(at.clamp(low, high)) <= self.cutoff).map(indexed).try_collect_vec()?;
            if !near.is_empty()
                && let Some(pair) = closest_pair(&points, near, self.cutoff, |_, _| true)?
            {
                mates.try_push(Mate { operator, distance: pair.distance })?;
            }
        }
        mates.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(mates)
    }

    /// The images whose bounds, along the cell's edges, come within the cutoff of those of the points.
    fn candidates(&self) -> Result<Vec<DAffine3>, MatesError> {
        let cell = self.structure.cell.ok_or(MatesError::NoCell)?;
        let name = match &*self.structure.crystal.space_group {
            "" if self.structure.is_periodic() => "P 1",
            "" => return Err(MatesError::NoGroup),
            name => name,
        };
        let groups = SpaceGroup::candidates(name, Some(cell.vectors))?;
        if groups[0].operators().iter().any(|operator| operator.matrix3.determinant() < 0.0) {
            return Err(MatesError::Mirrored);
        }
        let to_fractions = self.structure.crystal.to_fractions(cell);
        let to_space = to_fractions.inverse();
        let margin = f64::from(self.cutoff) / cell.widths();
        let [low, high] = bounds(self.points, to_fractions);
        let mut candidates = Vec::new();
        for (&symmetry, &copy) in
            groups[0].operators().iter().flat_map(|own| self.unit.iter().map(move |copy| (own, copy)))
        {
            let image = symmetry * to_fractions * copy;
            let [image_low, image_high] = bounds(&self.structure.positions, image);
            let first = (low - margin - image_high).ceil();
            let counts = ((high + margin - image_low).floor() - first + 1.0).max(DVec3::ZERO);
            if candidates.len() as f64 + counts.element_product() > MAX_CANDIDATES {
                return Err(MatesError::TooMany);
            }
            let counts = counts.as_i64vec3();
            let step = |index: i64| I64Vec3::new(index, index / counts.x, index / (counts.x * counts.y)) % counts;
            let shifts = (0..counts.element_product()).map(|index| first + step(index).as_dvec3());
            let others = shifts.filter(|&shift| shift != DVec3::ZERO || symmetry != DAffine3::IDENTITY);
            candidates.try_extend(others.map(|shift| to_space * DAffine3::from_translation(shift) * image))?;
        }
        Ok(candidates)
    }
}

/// The lowest and the highest corner of the box around the images of some points.
fn bounds(points: &[Vec3], operator: DAffine3) -> [DVec3; 2] {
    box_around(points.iter().map(|point| operator.transform_point3(point.as_dvec3())))
}

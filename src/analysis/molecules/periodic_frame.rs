//! Steps between the atoms of a periodic box: along a molecule that holds both, and otherwise to the nearest image.

use glam::{DVec3, Vec3};

use super::Gathering;
use crate::analysis::fit::centroid;
use crate::analysis::measure::{ClosestPair, closest_pair};
use crate::analysis::periodic::images::Lattice;
use crate::analysis::{IndexedPoint, Molecules};
use crate::model::{AtomSet, Structure};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect};

/// One frame of a periodic box, ready for measuring some of its atoms.
pub struct PeriodicFrame<'a> {
    pub(crate) lattice: Lattice,
    molecules: &'a Molecules,
    shown: &'a [Vec3],
    /// The positions with the molecules of those atoms whole.
    whole: Vec<Vec3>,
}

impl<'a> PeriodicFrame<'a> {
    /// Prepares to measure the atoms of some sets, if the cell is periodic.
    pub fn new(structure: &'a Structure, molecules: &'a Molecules, sets: &[&AtomSet]) -> Result<Option<Self>, Stopped> {
        let Some(lattice) = structure.cell.as_ref().and_then(Lattice::of) else { return Ok(None) };
        let mut whole = memory::cloned(&structure.positions)?;
        sets.iter().for_each(|set| molecules.make_whole_in(set, &mut whole, &lattice));
        Ok(Some(Self { lattice, molecules, shown: &structure.positions, whole }))
    }

    /// The step from one atom to another.
    #[inline]
    pub fn step(&self, from: u32, to: u32) -> Vec3 {
        let step = self.whole[to as usize] - self.whole[from as usize];
        if self.share_molecule(from, to) { step } else { self.lattice.minimum_image(step) }
    }

    fn share_molecule(&self, first: u32, second: u32) -> bool {
        self.molecules.number(first) == self.molecules.number(second)
    }

    /// The centroids of some sets, each a step from the one before. The first is at the image that is shown.
    ///
    /// A set that fills the box along an edge, as a membrane does, has no centre that way, so steps have no part in it.
    pub fn centroids(&self, sets: &[&AtomSet]) -> Result<Vec<DVec3>, Stopped> {
        let gather = |set: &&AtomSet| self.molecules.gathering(set, &self.whole, &self.lattice);
        let ends: Vec<Gathering> = sets.iter().map(gather).collect::<Result<_, _>>()?;
        let mut points = vec![DVec3::ZERO];
        for [from, to] in ends.array_windows() {
            let step = to.centroid - from.centroid;
            let is_along = matches!((&from.members[..], &to.members[..]), ([a], [b]) if a.molecule == b.molecule);
            let filled = self.lattice.along(step.as_vec3(), from.filled | to.filled);
            let excess = if is_along { Vec3::ZERO } else { filled + self.lattice.excess(step.as_vec3() - filled) };
            points.push(points[points.len() - 1] + step - excess.as_dvec3());
        }

        let anchor = ends.iter().position(|end| !end.filled.any()).unwrap_or(0);
        let shown = centroid(sets[anchor].iter().map(|atom| self.shown[atom]));
        let away = (ends[anchor].centroid - shown).as_vec3();
        let filled = self.lattice.along(away, ends[anchor].filled);
        let start = ends[anchor].centroid - (filled + self.lattice.excess(away - filled)).as_dvec3() - points[anchor];
        Ok(points.into_iter().map(|point| start + point).collect())
    }

    /// The atom of each of two sets with the shortest step between them, unless a set is empty.
    pub fn closest_pair(&self, first: &AtomSet, second: &AtomSet) -> Result<Option<ClosestPair>, Stopped> {
        let points = |set: &AtomSet, place: &dyn Fn(Vec3) -> Vec3| {
            set.iter()
                .map(|atom| IndexedPoint { position: place(self.whole[atom]), index: atom as u32 })
                .try_collect_vec()
        };
        let plain = closest_pair(&points(first, &|at| at)?, points(second, &|at| at)?, f32::MAX, |_, _| true)?;
        let Some(plain) = plain else { return Ok(None) };
        let wrap = |position| self.lattice.wrap(position);
        let mut images = points(second, &wrap)?;
        self.lattice.add_images(&mut images, plain.distance)?;
        let is_between_molecules = |from, to| !self.share_molecule(from, to);
        Ok(closest_pair(&points(first, &wrap)?, images, plain.distance, is_between_molecules)?.or(Some(plain)))
    }
}

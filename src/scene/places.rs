//! Where atoms lie in the scene, once their copies are made and their file is placed.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};

use super::evaluator::select_in;
use super::query::{FileFrame, QueryContext};
use super::{Error, FileId, FrameEvaluator, Selection};
use crate::model::{AssemblyPart, AtomSet, Cell, Structure, atoms_in, cell_of_copy};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// How many atoms stand for all, when a view is framed.
const SAMPLE: usize = 8192;
/// 2⁶⁴ over the golden ratio, whose multiples are spread evenly.
const FIBONACCI_HASH: u64 = 0x9e37_79b9_7f4a_7c15;

/// The operators of an atom's copies, in the order in which those are numbered.
pub(super) fn operators(parts: &[AssemblyPart], atom: u32) -> impl Iterator<Item = &DAffine3> {
    parts.iter().filter(move |part| part.contains(atom)).flat_map(|part| &part.operators)
}

/// The corners around all periodic copies of a cell. Each bit of an index stands for an edge.
pub(super) fn corners(cell: Cell, replicate: [u32; 3]) -> [DVec3; 8] {
    std::array::from_fn(|bits| {
        let cells = [0, 1, 2].map(|axis| f64::from(replicate[axis]) * (bits >> axis & 1) as f64);
        cell.origin + cell.vectors * DVec3::from_array(cells)
    })
}

/// The positions of all atoms of some parts, or of about [`SAMPLE`] that are spread over them.
pub(super) fn sample(structure: &Structure, parts: &[AssemblyPart]) -> Vec<DVec3> {
    let stride = atoms_in(parts).div_ceil(SAMPLE as u64).max(1);
    let mut points = Vec::new();
    for part in parts {
        let copies = part.operators.len() as u64;
        let mut runs = part.atoms.iter().peekable();
        let mut passed = 0;
        let total = part.atom_count() as u64 * copies;
        for start in (0..total).step_by(stride as usize) {
            // Even steps could fall on one plane of a lattice.
            let pick = start + (start.wrapping_mul(FIBONACCI_HASH) >> 24) % stride.min(total - start);
            while let Some(run) = runs.next_if(|run| passed + run.len() as u64 <= pick / copies) {
                passed += run.len() as u64;
            }
            let atom = runs.peek().map(|run| run.start as usize + (pick / copies - passed) as usize);
            let operator = part.operators[(pick % copies) as usize];
            points.extend(atom.map(|atom| operator.transform_point3(structure.positions[atom].as_dvec3())));
        }
    }
    points
}

/// An atom in one of its copies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Atom {
    /// Its file.
    pub file: FileId,
    /// Its index in that file.
    pub index: u32,
    /// Which copy of it this is, from 0.
    pub copy: usize,
    /// Where that copy lies.
    pub position: DVec3,
}

/// Where one copy of an atom lies in the scene, if there is such a copy.
pub(super) fn position(structure: &Structure, parts: &[AssemblyPart], atom: u32, copy: usize) -> Option<DVec3> {
    let operator = match cell_of_copy(copy) {
        Some(cells) => *operators(parts, atom).next()? * structure.cell?.translation(cells),
        None => *operators(parts, atom).nth(copy)?,
    };
    Some(operator.transform_point3(structure.positions.get(atom as usize)?.as_dvec3()))
}

/// The copies of some atoms that may come within a distance of some points. They are numbered as a part's first atom's.
pub(super) fn copies_near(
    structure: &Structure,
    parts: &[AssemblyPart],
    atoms: &AtomSet,
    points: impl Iterator<Item = DVec3> + Clone,
    distance: f64,
) -> BTreeSet<usize> {
    let mut copies = BTreeSet::new();
    let Some((target, target_radius)) = ball_around(points) else { return copies };
    for (index, part) in parts.iter().enumerate() {
        let own = part.atoms.iter().cloned().flatten().filter(|&atom| atoms.contains(atom as usize));
        let Some((centre, radius)) = ball_around(own.clone().map(|atom| structure.positions[atom as usize].as_dvec3()))
        else {
            continue;
        };
        let first_copy = own.take(1).flat_map(|atom| operators(&parts[..index], atom)).count();
        let is_near = |operator: &DAffine3| {
            operator.transform_point3(centre).distance(target) <= radius + target_radius + distance
        };
        let numbered = part.operators.iter().zip(first_copy..);
        copies.extend(numbered.filter(|(operator, _)| is_near(operator)).map(|(_, copy)| copy));
    }
    copies
}

/// The centroid of some points, and the distance of the furthest from it.
fn ball_around(points: impl Iterator<Item = DVec3> + Clone) -> Option<(DVec3, f64)> {
    let centre = points.clone().sum::<DVec3>() / points.clone().count() as f64;
    points.map(|point| point.distance(centre)).reduce(f64::max).map(|radius| (centre, radius))
}

pub(super) fn centroid(atoms: &[Atom]) -> DVec3 {
    atoms.iter().map(|atom| atom.position).sum::<DVec3>() / atoms.len() as f64
}

/// Some atoms of a file in a copy, or in their first. One that has no such copy is left out.
pub(super) fn atoms(
    context: QueryContext,
    file: FileFrame,
    set: &AtomSet,
    copy: Option<usize>,
) -> Result<Vec<Atom>, Error> {
    let structure = file.structure(context)?;
    let parts = file.parts(context)?;
    let copy = copy.unwrap_or(0);
    let place =
        |index| Some(Atom { file: file.id(), index, copy, position: position(&structure, &parts, index, copy)? });
    let mut atoms = memory::with_capacity(set.count())?;
    atoms.extend(set.runs().flatten().filter_map(place));
    Ok(atoms)
}

/// The atoms of a selection among some files, each in the copy that it names or in its first.
pub(super) fn selected(context: QueryContext, selection: &Selection, files: &[FileFrame]) -> Result<Vec<Atom>, Error> {
    let selected = select_in(context, selection, files)?;
    let of_file = |&file: &FileFrame| Some(atoms(context, file, selected.in_file(file.id())?, selection.copy));
    Ok(memory::concat(files.iter().filter_map(of_file).collect::<Result<_, _>>()?)?)
}

impl FrameEvaluator<'_> {
    /// The atoms of a selection, each in the copy that it names or in its first.
    pub(super) fn atoms(self, selection: &Selection) -> Result<Vec<Atom>, Error> {
        selected(self.context, selection, &self.files(selection.files())?)
    }

    /// Points that stand for a selection in the copy that it names, or in all.
    pub(super) fn outline(self, selection: &Selection) -> Result<Vec<DVec3>, Error> {
        if selection.copy.is_some() {
            return Ok(self.atoms(selection)?.iter().map(|atom| atom.position).try_collect_vec()?);
        }
        let selected = self.select(selection)?;
        let mut points = Vec::new();
        for file in self.files(selection.files())? {
            if let Some(set) = selected.in_file(file.id()) {
                let parts = file.drawn_parts(self.context, set, &AtomSet::default())?;
                points.try_extend(sample(&*file.structure(self.context)?, &parts))?;
            }
        }
        Ok(points)
    }
}

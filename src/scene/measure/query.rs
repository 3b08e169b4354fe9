//! Finds the points and the pairs of atoms that a measurement runs between.

use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::Reading;
use crate::analysis::{self, AtomGroup, ClosestPair, IndexedPoint, POLAR_REACH, PairSearch, PeriodicFrame};
use crate::model::{AssemblyPart, AtomSet, Bond, LengthUnit, Structure};
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::scene::evaluator::select_in;
use crate::scene::query::{Bonds, FileFrame, Query, QueryContext};
use crate::scene::{Atom, Error, FileId, MeasurementKind, Selection, naming, places};

/// The most pairs that one measurement draws.
pub(super) const MAX_PAIRS: usize = 2_000_000;
/// What rounding may add to a length as its ends are placed, in angstroms.
pub(super) const ROUNDING: f64 = 0.01;

/// A measurement, and the files that its selections read.
#[derive(Hash)]
pub struct Measured<'a> {
    pub kind: &'a MeasurementKind,
    pub as_shown: bool,
    pub files: Vec<FileFrame<'a>>,
}

impl Query for Measured<'_> {
    type Output = Reading;

    fn compute(&self, context: QueryContext) -> Result<Reading, Error> {
        let ends = self.kind.selections().iter().map(|selection| places::selected(context, selection, &self.files));
        let mut ends = ends.collect::<Result<Vec<_>, _>>()?;
        let first_file = ends[0].first().map(|atom| self.file(atom.file)).or(self.files.first().copied());
        let unit = first_file.map(|file| file.structure(context)).transpose()?.map(|structure| structure.unit);
        let unit = unit.unwrap_or_default();
        if ends.iter().any(Vec::is_empty) {
            return Ok(Reading { unit: self.kind.unit(unit), ..Reading::without_value("no atoms") });
        }
        let boxes = self.shared_boxes(context, &ends)?;
        let is_periodic = !boxes.is_empty();
        let boxes = if self.as_shown { &[] } else { &boxes[..] };

        let reading = match *self.kind {
            MeasurementKind::Points(_) => self.points(context, &ends, boxes, unit)?,
            MeasurementKind::Clearance(_) => {
                for (end, selection) in ends.iter_mut().zip(self.kind.selections()) {
                    self.add_other_mates(context, end, selection)?;
                }
                ends = self.closest_atoms(context, &ends, boxes)?.map(|atom| vec![atom]).into();
                self.points(context, &ends, boxes, unit)?
            }
            MeasurementKind::Contacts(ref sides) => {
                let pairs = self.pairs(context, sides, boxes, POLAR_REACH, true)?;
                Reading { is_image: pairs.has_image, ..Reading::of_count(&pairs.ends, "contact", unit)? }
            }
            MeasurementKind::Interactions(ref sides) => self.interactions(context, sides, boxes)?,
            MeasurementKind::Pairs { ref sides, cutoff, polar } => {
                let pairs = self.pairs(context, sides, boxes, unit.to_scene(cutoff.0) as f32, polar)?;
                Reading { is_image: pairs.has_image, ..Reading::of_pairs(&pairs.ends, unit)? }
            }
        };
        let name = |end: &Vec<Atom>| match end[..] {
            [atom] => Ok(naming::short(&*self.file(atom.file).structure(context)?, &atom)),
            _ => Ok(format!("{} atoms", end.len())),
        };
        let ends = ends.iter().map(name).collect::<Result<Vec<_>, Error>>()?.join(" – ");
        Ok(Reading { ends, is_periodic, unit: self.kind.unit(unit), ..reading })
    }

    fn bytes(reading: &Reading) -> usize {
        memory::bytes_of(&reading.lines) + memory::bytes_of(&reading.interactions)
    }

    fn frame(&self) -> Option<usize> {
        self.files.iter().filter_map(|file| file.placed.frame()).max()
    }
}

/// The atoms of one file on one side of some pairs.
pub(super) struct Side<'a> {
    pub file: FileId,
    atoms: &'a AtomSet,
    pub copy: usize,
    placed: Arc<Structure>,
    bonds: Arc<Vec<Bond>>,
    pub structure: Arc<Structure>,
    parts: Vec<AssemblyPart>,
}

impl Side<'_> {
    /// Where an atom is shown, unless it has no such copy.
    pub fn position(&self, atom: u32) -> Option<DVec3> {
        places::position(&self.structure, &self.parts, atom, self.copy)
    }
}

pub(super) fn too_many_pairs() -> Error {
    format!("that is over {MAX_PAIRS} pairs; select fewer atoms").into()
}

#[derive(Default)]
struct Pairs {
    ends: Vec<[DVec3; 2]>,
    /// Whether any runs to an image that is not shown.
    has_image: bool,
}

/// The atoms of a file where one of their copies lies. Those that have no such copy stay where they are.
fn in_copy(context: QueryContext, file: FileFrame, copy: usize) -> Result<Structure, Error> {
    let structure = file.structure(context)?;
    let parts = file.parts(context)?;
    let mut moved = structure.try_clone()?;
    for (position, atom) in moved.positions.iter_mut().zip(0..) {
        *position = places::position(&structure, &parts, atom, copy).map_or(*position, |at| at.as_vec3());
    }
    Ok(moved)
}

/// Those atoms of a list, which is in the order of their files, that are in one file.
fn in_file(atoms: &[Atom], file: FileId) -> &[Atom] {
    &atoms[atoms.partition_point(|atom| atom.file < file)..atoms.partition_point(|atom| atom.file <= file)]
}

impl Measured<'_> {
    fn file(&self, id: FileId) -> FileFrame<'_> {
        self.files[self.files.partition_point(|file| file.id() < id)]
    }

    /// The files in whose periodic box it is measured, unless it is to be measured as shown.
    fn shared_boxes(&self, context: QueryContext, ends: &[Vec<Atom>]) -> Result<Vec<FileId>, Error> {
        let names_copy = self.kind.selections().iter().any(|selection| selection.copy.is_some());
        let is_shared = |file: &&FileFrame| {
            ends.iter().all(|end| match self.kind {
                MeasurementKind::Points(_) => in_file(end, file.id()).len() == end.len(),
                _ => !in_file(end, file.id()).is_empty(),
            })
        };
        let mut boxes = Vec::new();
        let is_in_box = |file: &&FileFrame| !names_copy && file.assembly.is_none() && !file.is_mates();
        for file in self.files.iter().filter(is_in_box).filter(is_shared) {
            boxes.extend(file.structure(context)?.is_periodic().then_some(file.id()));
        }
        Ok(boxes)
    }

    /// Calls `measure` with the periodic frame of a file, if it is among `boxes`.
    fn in_box<T>(
        &self,
        context: QueryContext,
        file: FileId,
        boxes: &[FileId],
        sets: &[&AtomSet],
        measure: impl FnOnce(Option<&PeriodicFrame>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if boxes.binary_search(&file).is_err() {
            return measure(None);
        }
        let placed = self.file(file).placed;
        let structure = placed.get(context)?;
        let molecules = placed.modified.molecules(context, true)?;
        measure(PeriodicFrame::new(&structure, &molecules, sets)?.as_ref())
    }

    /// The atoms that each end has in a file.
    fn sets(&self, context: QueryContext, ends: &[Vec<Atom>], file: FileId) -> Result<Vec<AtomSet>, Error> {
        let atoms = self.file(file).structure(context)?.len();
        Ok(ends
            .iter()
            .map(|end| AtomSet::from_atoms(atoms, in_file(end, file).iter().map(|atom| atom.index)))
            .collect())
    }

    fn points(
        &self,
        context: QueryContext,
        ends: &[Vec<Atom>],
        boxes: &[FileId],
        unit: LengthUnit,
    ) -> Result<Reading, Error> {
        let shown: Vec<_> = ends.iter().map(|end| places::centroid(end)).collect();
        let file = ends[0][0].file;
        let boxes = if ends.iter().all(|end| end[0].file == file) { boxes } else { &[] };
        let sets = self.sets(context, ends, file)?;
        let sets: Vec<_> = sets.iter().collect();
        let centroids = |frame: Option<&PeriodicFrame>| Ok(frame.map(|frame| frame.centroids(&sets)).transpose()?);
        let images = self.in_box(context, file, boxes, &sets, centroids)?;
        let images =
            images.filter(|images| images.iter().zip(&shown).any(|(image, at)| image.distance(*at) > ROUNDING));
        Ok(Reading { is_image: images.is_some(), ..Reading::of_points(&images.unwrap_or(shown), unit) })
    }

    /// The copies of a file that a selection is in, if it is one of crystal mates: the one that is named, or else all.
    fn mates_of(&self, file: FileId, selection: &Selection) -> Option<Range<usize>> {
        let file = self.file(file);
        file.is_mates().then(|| selection.copy.map_or(0..file.placed.mates.len(), |copy| copy..copy.saturating_add(1)))
    }

    /// Adds to the atoms of a selection those in its further mates.
    fn add_other_mates(
        &self,
        context: QueryContext,
        atoms: &mut Vec<Atom>,
        selection: &Selection,
    ) -> Result<(), Error> {
        for (file, set) in select_in(context, selection, &self.files)?.iter() {
            for copy in self.mates_of(file, selection).into_iter().flatten().skip(1) {
                atoms.try_extend(places::atoms(context, self.file(file), set, Some(copy))?)?;
            }
        }
        if !atoms.is_sorted_by_key(|atom| atom.file) {
            atoms.sort_by_key(|atom| atom.file);
        }
        Ok(())
    }

    /// The atom of each of two ends that are closest to each other.
    fn closest_atoms(&self, context: QueryContext, ends: &[Vec<Atom>], boxes: &[FileId]) -> Result<[Atom; 2], Error> {
        let mut closest = [ends[0][0], ends[1][0]];
        let mut least = f32::MAX;
        for &file in boxes {
            let sets = self.sets(context, ends, file)?;
            let search = |frame: Option<&PeriodicFrame>| {
                Ok(frame.map(|frame| frame.closest_pair(&sets[0], &sets[1])).transpose()?.flatten())
            };
            let found = self.in_box(context, file, boxes, &[&sets[0], &sets[1]], search)?;
            if let Some(ClosestPair { indices, distance }) = found.filter(|pair| pair.distance < least) {
                let atom = |atoms: &[Atom], index| atoms[atoms.partition_point(|atom| atom.index < index)];
                closest = [0, 1].map(|side| atom(in_file(&ends[side], file), indices[side]));
                least = distance;
            }
        }
        if let [file] = boxes
            && ends.iter().all(|end| in_file(end, *file).len() == end.len())
        {
            return Ok(closest);
        }

        let points = |end: &[Atom]| {
            let point = |(atom, index): (&Atom, u32)| IndexedPoint { position: atom.position.as_vec3(), index };
            end.iter().zip(0..).map(point).try_collect_vec()
        };
        let atoms = |[first, second]: [u32; 2]| [ends[0][first as usize], ends[1][second as usize]];
        let is_as_shown = |first, second| {
            let [first, second] = atoms([first, second]);
            first.file != second.file || boxes.binary_search(&first.file).is_err()
        };
        let found = analysis::closest_pair(&points(&ends[0])?, points(&ends[1])?, least, is_as_shown)?;
        Ok(found.map_or(closest, |pair| atoms(pair.indices)))
    }

    /// The pairs of atoms within a distance, or only those that are polar contacts.
    fn pairs(
        &self,
        context: QueryContext,
        sides: &[Selection; 2],
        boxes: &[FileId],
        cutoff: f32,
        polar: bool,
    ) -> Result<Pairs, Error> {
        let mut pairs = Pairs::default();
        self.search(context, sides, boxes, cutoff, polar, |[first, second], search| {
            let found = if polar { search.polar_contacts()? } else { search.all()? };
            if pairs.ends.len() + found.len() > MAX_PAIRS {
                return Err(too_many_pairs());
            }
            for analysis::AtomPair { atoms: [from, to], step } in found {
                let Some((from, shown)) = first.position(from).zip(second.position(to)) else { continue };
                let to = if search.frame.is_some() { from + step.as_dvec3() } else { shown };
                pairs.has_image |= to.distance(shown) > ROUNDING;
                // An assembly may take two atoms that touch in the file to different places.
                pairs.ends.try_extend((from.distance(to) < f64::from(cutoff) + ROUNDING).then_some([from, to]))?;
            }
            Ok(())
        })?;
        Ok(pairs)
    }

    /// Calls `visit` with a search for each file of one side and each of the other.
    pub(super) fn search(
        &self,
        context: QueryContext,
        sides: &[Selection; 2],
        boxes: &[FileId],
        cutoff: f32,
        needs_bonds: bool,
        mut visit: impl FnMut([&Side; 2], PairSearch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let selected = [select_in(context, &sides[0], &self.files)?, select_in(context, &sides[1], &self.files)?];
        let has_mates = selected.each_ref().map(|atoms| atoms.iter().any(|(file, _)| self.file(file).is_mates()));
        // A side that names no copy is in that of the other, unless that is a mate.
        let copies =
            [0, 1].map(|side| sides[side].copy.or(sides[1 - side].copy.filter(|_| !has_mates[1 - side])).unwrap_or(0));
        // A ligand's site may be made of several copies in an assembly.
        let has_assembly = selected[1].iter().any(|(file, _)| self.file(file).assembly.is_some());
        let spans_copies =
            matches!(self.kind, MeasurementKind::Interactions(_)) && has_assembly && sides[1].copy.is_none();
        let shares_copy = copies[0] == copies[1] && !has_mates.contains(&true) && !spans_copies;
        // Both sides get the very same structure where they meet, so that each pair comes once.
        let mut placed: HashMap<(FileId, usize), Arc<Structure>> = HashMap::new();
        let mut load = |side: usize, near: &[DVec3]| {
            let mut loaded = Vec::new();
            for (id, atoms) in selected[side].iter() {
                let file = self.file(id);
                let own = self.mates_of(id, &sides[side]).unwrap_or(copies[side]..copies[side].saturating_add(1));
                let mut own = BTreeSet::from_iter(own);
                if file.assembly.is_some() && !file.is_mates() {
                    let (structure, parts) = (file.structure(context)?, file.parts(context)?);
                    own.extend(places::copies_near(&structure, &parts, atoms, near.iter().copied(), cutoff.into()));
                }
                for copy in own {
                    let placed = match placed.entry((id, copy)) {
                        Entry::Occupied(known) => known.get().clone(),
                        Entry::Vacant(new) if shares_copy => new.insert(file.placed.get(context)?).clone(),
                        Entry::Vacant(new) => new.insert(in_copy(context, file, copy)?.into()).clone(),
                    };
                    loaded.push(Side {
                        copy,
                        file: id,
                        atoms,
                        placed,
                        bonds: if needs_bonds { context.get(&Bonds::of(file.typed()))? } else { Arc::default() },
                        structure: file.structure(context)?,
                        parts: file.parts(context)?,
                    });
                }
            }
            Ok::<_, Error>(loaded)
        };
        let firsts = load(0, &[])?;
        let ligand = firsts.iter().filter(|_| spans_copies);
        let ligand = ligand.flat_map(|side| side.atoms.iter().filter_map(|atom| side.position(atom as u32)));
        let seconds = load(1, &ligand.try_collect_vec()?)?;
        let is_unnamed_mate = |side: usize, end: &Side| sides[side].copy.is_none() && self.file(end.file).is_mates();
        for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
            // Pairs among the mates would only repeat those of the model, so the nearest stands for all.
            if is_unnamed_mate(0, first) && is_unnamed_mate(1, second) && first.copy.max(second.copy) > 0 {
                continue;
            }
            context.progress.check()?;
            let groups = [first, second].map(|side| AtomGroup {
                structure: &side.placed,
                bonds: &side.bonds,
                atoms: side.atoms,
            });
            let boxes = if first.file == second.file { boxes } else { &[] };
            self.in_box(context, first.file, boxes, &[first.atoms, second.atoms], |frame| {
                visit([first, second], PairSearch { groups, frame, cutoff, limit: MAX_PAIRS })
            })?;
        }
        Ok(())
    }
}

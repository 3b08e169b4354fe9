//! Measurements at one frame: their values, and the dashes and texts that show them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::evaluator::select_in;
use super::query::{Bonds, FileFrame, Query, QueryContext};
use super::{
    Atom, Document, Error, FileId, FrameEvaluator, MeasurementKind, Quantity, Selection, Text, describe, places,
};
use crate::analysis::{self, ContactGroup, POLAR_REACH};
use crate::model::{AssemblyPart, AtomSet, Bond, Structure};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// From the start of one dash to the start of the next, in angstroms.
const DASH_PERIOD: f64 = 0.42;
/// Where in its period a dash begins and ends.
const DASH_ENDS: [f64; 2] = [0.3, 0.7];
/// A longer line has longer dashes.
const MAX_DASHES: f64 = 200.0;
/// More contacts than this are drawn without their lengths.
const MAX_LABELLED: usize = 60;
/// How far from an angle's vertex its value is written, in angstroms at the most.
const ANGLE_LABEL_DISTANCE: f64 = 1.0;
/// What rounding may add to a contact's length as it is placed, in angstroms.
const ROUNDING: f64 = 0.01;

/// What a measurement gives at one frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// In angstroms or degrees, or the number of contacts. There is none while a selection is empty.
    pub value: Option<f64>,
    /// The value with its unit.
    pub text: String,
    /// What it runs between.
    pub ends: String,
    pub(super) dashes: Vec<[Vec3; 2]>,
    pub(super) texts: Vec<Text>,
}

impl Document {
    /// The hash of all that a quantity's values in all frames depend on.
    pub fn quantity_key(&self, quantity: &Quantity) -> Result<u64, Error> {
        let (kind, selections) = match quantity {
            Quantity::Measurement(name) => {
                let kind = &self.measurement(name)?.kind;
                (Some(kind), kind.selections())
            }
            Quantity::Rmsd(selection) => (None, std::slice::from_ref(selection)),
        };
        let mut hasher = DefaultHasher::new();
        (quantity, kind).hash(&mut hasher);
        for file in &self.files[self.file_indices(&files_of(selections))] {
            (FileFrame::new(file, 0, false), file.frame).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }
}

/// The ids of the files that any of some selections reads.
fn files_of(selections: &[Selection]) -> Range<FileId> {
    let ranges = selections.iter().map(|selection| selection.files().clone());
    ranges.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default()
}

impl FrameEvaluator<'_> {
    /// What a measurement gives.
    pub fn read(self, kind: &MeasurementKind) -> Result<Arc<Reading>, Error> {
        self.context.get(&Measured { kind, files: self.files(&files_of(kind.selections()))? })
    }

    /// The value of a quantity, unless it has no atoms in this frame.
    pub fn value(self, quantity: &Quantity) -> Result<Option<f64>, Error> {
        self.context.cache.evict_after(self.frame, || match quantity {
            Quantity::Measurement(name) => Ok(self.read(&self.document.measurement(name)?.kind)?.value),
            Quantity::Rmsd(selection) => self.rmsd(selection),
        })
    }

    fn rmsd(self, selection: &Selection) -> Result<Option<f64>, Error> {
        let mut now = Vec::new();
        let mut first = Vec::new();
        for file in self.files(selection.files())? {
            let reference = file.placed.modified.reference(self.context, selection)?;
            if !reference.is_empty() {
                now.try_extend(file.placed.modified.gathered(self.context, selection)?)?;
                first.try_extend(reference.iter().copied())?;
            }
        }
        Ok((now.len() == first.len() && !now.is_empty()).then(|| analysis::rmsd(&now, &first)))
    }
}

/// A measurement, and the files that its selections read.
#[derive(Hash)]
struct Measured<'a> {
    kind: &'a MeasurementKind,
    files: Vec<FileFrame<'a>>,
}

impl Query for Measured<'_> {
    type Output = Reading;

    fn compute(&self, context: QueryContext) -> Result<Reading, Error> {
        let ends = self.kind.selections().iter().map(|selection| places::selected(context, selection, &self.files));
        let mut ends = ends.collect::<Result<Vec<_>, _>>()?;
        if let MeasurementKind::Clearance(_) = self.kind {
            let positions = |end: &[Atom]| end.iter().map(|atom| atom.position.as_vec3()).try_collect_vec();
            let closest = analysis::closest_pair(&positions(&ends[0])?, &positions(&ends[1])?)?;
            ends = closest.iter().flatten().zip(&ends).map(|(&atom, end)| vec![end[atom]]).collect();
        }
        if ends.is_empty() || ends.iter().any(Vec::is_empty) {
            return Ok(Reading { text: "no atoms".into(), ..Reading::default() });
        }
        let name = |end: &Vec<Atom>| match end[..] {
            [atom] => Ok(describe::short(&*self.file(atom.file).structure(context)?, &atom)),
            _ => Ok(format!("{} atoms", end.len())),
        };
        let reading = match self.kind {
            MeasurementKind::Contacts(sides) => contacts_reading(&self.contacts(context, sides)?)?,
            _ => geometry_reading(&ends.iter().map(|end| places::centroid(end)).collect::<Vec<_>>()),
        };
        Ok(Reading { ends: ends.iter().map(name).collect::<Result<Vec<_>, Error>>()?.join(" – "), ..reading })
    }

    fn bytes(reading: &Reading) -> usize {
        memory::bytes_of(&reading.dashes)
    }

    fn frame(&self) -> Option<usize> {
        self.files.iter().filter_map(|file| file.placed.frame()).max()
    }
}

/// The atoms of one file on one side of some contacts.
struct ContactAtoms<'a> {
    atoms: &'a Arc<AtomSet>,
    placed: Arc<Structure>,
    bonds: Arc<Vec<Bond>>,
    structure: Arc<Structure>,
    parts: Vec<AssemblyPart>,
}

impl ContactAtoms<'_> {
    fn side(&self) -> ContactGroup<'_> {
        ContactGroup { structure: &self.placed, bonds: &self.bonds, atoms: self.atoms }
    }
}

impl Measured<'_> {
    fn file(&self, id: FileId) -> FileFrame<'_> {
        self.files[self.files.partition_point(|file| file.id() < id)]
    }

    /// The ends of the polar contacts between two selections.
    fn contacts(&self, context: QueryContext, sides: &[Selection; 2]) -> Result<Vec<[DVec3; 2]>, Error> {
        let copy = sides.iter().find_map(|selection| selection.copy).unwrap_or(0);
        let selected = [select_in(context, &sides[0], &self.files)?, select_in(context, &sides[1], &self.files)?];
        let load = |(id, atoms)| {
            let file = self.file(id);
            Ok(ContactAtoms {
                atoms,
                placed: file.placed.get(context)?,
                bonds: context.get(&Bonds::of(file.typed()))?,
                structure: file.structure(context)?,
                parts: file.parts(context)?,
            })
        };
        let firsts = selected[0].iter().map(load).collect::<Result<Vec<_>, Error>>()?;
        let seconds = selected[1].iter().map(load).collect::<Result<Vec<_>, Error>>()?;
        let position = |file: &ContactAtoms, atom: u32| places::position(&file.structure, &file.parts, atom, copy);
        let mut ends = Vec::new();
        for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
            context.progress.check()?;
            let contacts = analysis::polar_contacts(first.side(), second.side(), POLAR_REACH)?;
            let placed =
                contacts.into_iter().filter_map(|[from, to]| Some([position(first, from)?, position(second, to)?]));
            // An assembly may take two atoms that touch in the file to different places.
            ends.try_extend(placed.filter(|[from, to]| from.distance(*to) < f64::from(POLAR_REACH) + ROUNDING))?;
        }
        Ok(ends)
    }
}

fn contacts_reading(contacts: &[[DVec3; 2]]) -> Result<Reading, Error> {
    let labelled = contacts.iter().filter(|_| contacts.len() <= MAX_LABELLED);
    Ok(Reading {
        value: Some(contacts.len() as f64),
        text: format!("{} contact{}", contacts.len(), if contacts.len() == 1 { "" } else { "s" }),
        dashes: contacts.iter().flat_map(|&[from, to]| dashes(from, to)).try_collect_vec()?,
        texts: labelled
            .map(|&[from, to]| Text::measured(from.midpoint(to), format!("{:.1}", from.distance(to))))
            .collect(),
        ..Reading::default()
    })
}

/// The distance, angle or dihedral of two, three or four points.
fn geometry_reading(points: &[DVec3]) -> Reading {
    let (value, position) = match *points {
        [a, b] => (a.distance(b), a.midpoint(b)),
        [a, b, c] => {
            let inwards = (a - b).normalize_or_zero().midpoint((c - b).normalize_or_zero());
            (analysis::angle([a, b, c]), b + inwards * ANGLE_LABEL_DISTANCE)
        }
        [a, b, c, d] => (analysis::dihedral([a, b, c, d]), b.midpoint(c)),
        _ => return Reading::default(),
    };
    let text = if points.len() == 2 { format!("{value:.2} Å") } else { format!("{value:.1}°") };
    Reading {
        value: Some(value),
        dashes: points.windows(2).flat_map(|pair| dashes(pair[0], pair[1])).collect(),
        texts: vec![Text::measured(position, text.clone())],
        text,
        ..Reading::default()
    }
}

fn dashes(from: DVec3, to: DVec3) -> impl Iterator<Item = [Vec3; 2]> {
    let count = (from.distance(to) / DASH_PERIOD).round().min(MAX_DASHES);
    (0..count as usize).map(move |dash| DASH_ENDS.map(|share| from.lerp(to, (dash as f64 + share) / count).as_vec3()))
}

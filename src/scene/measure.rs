//! Measurements at one frame: their values, and the dashes and texts that show them.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::memo::Key;
use super::moment::FrameEvaluator;
use super::{Atom, Error, MeasurementKind, Quantity, Text, describe, places, words};
use crate::analysis::{self, POLAR_REACH, Side};

/// From the start of one dash to the start of the next, in angstroms.
const DASH: f64 = 0.42;
/// A longer line has longer dashes.
const MAX_DASHES: f64 = 200.0;
/// More contacts than this are drawn without their lengths.
const MAX_LABELLED: usize = 60;

/// What a measurement gives at one frame.
#[derive(Debug, Clone, Default)]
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

impl MeasurementKind {
    /// The unit of its value.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Points(points) if points.len() > 2 => "°",
            Self::Points(_) | Self::Clearance(_) => "Å",
            Self::Contacts(_) => "contacts",
        }
    }

    /// Its selections.
    pub fn selections(&self) -> &[String] {
        match self {
            Self::Points(selections) => selections,
            Self::Clearance(selections) | Self::Contacts(selections) => selections,
        }
    }
}

impl FrameEvaluator<'_> {
    /// What a measurement gives.
    pub fn read(self, gauge: &MeasurementKind) -> Result<Arc<Reading>, Error> {
        let inputs =
            self.document.files.iter().map(|file| Ok((self.key(file)?, &file.name, &file.assembly, file.replicate)));
        self.remember(Key::of((gauge, inputs.collect::<Result<Vec<_>, Error>>()?)), || {
            let reading = self.measure(gauge)?;
            let bytes = size_of_val(&reading.dashes[..]);
            Ok((reading, bytes))
        })
    }

    fn measure(self, gauge: &MeasurementKind) -> Result<Reading, Error> {
        let mut reading = Reading { text: "no atoms".into(), ..Reading::default() };
        let mut ends =
            gauge.selections().iter().map(|selection| self.atoms(selection)).collect::<Result<Vec<_>, _>>()?;
        if ends.iter().any(Vec::is_empty) {
            return Ok(reading);
        }
        if let MeasurementKind::Clearance(_) = gauge {
            let places = |end: &[Atom]| end.iter().map(|atom| atom.position.as_vec3()).collect::<Vec<_>>();
            let Some([first, second]) = analysis::closest_pair(&places(&ends[0]), &places(&ends[1])) else {
                return Ok(reading);
            };
            ends = vec![vec![ends[0][first]], vec![ends[1][second]]];
        }
        let name = |end: &Vec<Atom>| match end[..] {
            [atom] => Ok(describe::short(&*self.structure(&self.document.files[atom.file])?, &atom)),
            _ => Ok(format!("{} atoms", end.len())),
        };
        reading.ends = ends.iter().map(name).collect::<Result<Vec<_>, Error>>()?.join(" – ");

        if let MeasurementKind::Contacts(selections) = gauge {
            let contacts = self.contacts(selections)?;
            // A contact has up to eight dashes, in a list that doubles as it grows.
            self.progress.require(16 * size_of::<[Vec3; 2]>() * contacts.len())?;
            for &[from, to] in &contacts {
                reading.dashes.extend(dashes(from, to));
                let length = Text::measured(from.midpoint(to), format!("{:.1}", from.distance(to)));
                reading.texts.extend((contacts.len() <= MAX_LABELLED).then_some(length));
            }
            let text = format!("{} contact{}", contacts.len(), if contacts.len() == 1 { "" } else { "s" });
            return Ok(Reading { value: Some(contacts.len() as f64), text, ..reading });
        }
        let centroid = |end: &Vec<Atom>| end.iter().map(|atom| atom.position).sum::<DVec3>() / end.len() as f64;
        let points: Vec<DVec3> = ends.iter().map(centroid).collect();
        let (value, place) = match points[..] {
            [a, b] => (a.distance(b), a.midpoint(b)),
            [a, b, c] => {
                (analysis::angle([a, b, c]), b + ((a - b).normalize_or_zero() + (c - b).normalize_or_zero()) * 0.5)
            }
            [a, b, c, d] => (analysis::dihedral([a, b, c, d]), b.midpoint(c)),
            _ => return Ok(reading),
        };
        let text = if points.len() == 2 { format!("{value:.2} Å") } else { format!("{value:.1}°") };
        let dashes = points.windows(2).flat_map(|pair| dashes(pair[0], pair[1])).collect();
        Ok(Reading { value: Some(value), texts: vec![Text::measured(place, text.clone())], text, dashes, ..reading })
    }

    /// The ends of the polar contacts between two selections.
    fn contacts(self, selections: &[String; 2]) -> Result<Vec<[DVec3; 2]>, Error> {
        let (files, mut ends) = (&self.document.files, Vec::new());
        let [first, second] = [self.select_kept(&selections[0])?, self.select_kept(&selections[1])?];
        let copy = selections.iter().find_map(|selection| words::without_copy(selection).1).unwrap_or(0);
        let pairs = (0..files.len()).flat_map(|a| (0..files.len()).map(move |b| [a, b]));
        for [a, b] in pairs.filter(|&[a, b]| !first[a].is_empty() && !second[b].is_empty()) {
            let data = |file| Ok::<_, Error>((self.structure(file)?, self.bonds(file)?, self.parts(file)?));
            let data = [data(&files[a])?, data(&files[b])?];
            let side = |end: usize, atoms| Side { structure: &data[end].0, bonds: &data[end].1, atoms };
            let place = |end: usize, atom: u32| {
                let operator = places::operators(&data[end].2, atom).nth(copy)?;
                Some(operator.transform_point3(data[end].0.positions[atom as usize].as_dvec3()))
            };
            self.progress
                .require(data.iter().map(|(structure, bonds, _)| 24 * structure.len() + 8 * bonds.len()).sum())?;
            let contacts = analysis::polar_contacts(side(0, &first[a]), side(1, &second[b]), POLAR_REACH);
            let placed = contacts.into_iter().filter_map(|[from, to]| Some([place(0, from)?, place(1, to)?]));
            // An assembly may take two atoms that touch in the file to different places.
            ends.extend(placed.filter(|[from, to]| from.distance(*to) < f64::from(POLAR_REACH) + 0.01));
        }
        Ok(ends)
    }

    /// The value of a quantity, unless it has no atoms in this frame.
    pub fn value(self, quantity: &Quantity) -> Result<Option<f64>, Error> {
        self.memo.tidily(self.frame, || match quantity {
            Quantity::Measurement(name) => Ok(self.read(&self.document.measurement(name)?.gauge)?.value),
            Quantity::Rmsd(selection) => {
                let (mut now, mut first) = (Vec::new(), Vec::new());
                for file in &self.document.files {
                    let reference = self.reference(file, selection)?;
                    if !reference.is_empty() {
                        now.extend(self.gathered(file, &*self.select_untreated(file, selection)?)?);
                        first.extend_from_slice(&reference);
                    }
                }
                Ok((now.len() == first.len() && !now.is_empty()).then(|| analysis::rmsd(&now, &first)))
            }
        })
    }
}

fn dashes(from: DVec3, to: DVec3) -> impl Iterator<Item = [Vec3; 2]> {
    let count = (from.distance(to) / DASH).round().min(MAX_DASHES);
    (0..count as usize).map(move |dash| [0.3, 0.7].map(|share| from.lerp(to, (dash as f64 + share) / count).as_vec3()))
}

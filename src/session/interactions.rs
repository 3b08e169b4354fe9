//! Lists of interactions, as CSV.

use std::path::Path;

use super::output::{csv_text, extension, write_atomically};
use super::{Error, Shots};
use crate::parameter::Choice;
use crate::progress::memory::TryGrow;
use crate::scene::{self, FrameEvaluator, FrameIndex, InteractionEnd, Measurement, MeasurementKind};

const HEADING: &str = "measurement,frame,kind,distance (Å),ligand file,ligand residue,ligand atoms,partner file,partner residue,partner atoms";

/// Saves the interactions of the measurement of a name, or of all: a row for each, in some frames or the current one.
pub(super) fn save(path: &Path, name: Option<&str>, frames: Shots, evaluator: FrameEvaluator) -> Result<(), Error> {
    if extension(path) != "csv" {
        return Err(Error::file(path, "the name must end in .csv"));
    }
    let document = evaluator.document;
    name.map(|name| document.measurement(name)).transpose()?;
    let is_wanted = |measurement: &&Measurement| {
        matches!(measurement.kind, MeasurementKind::Interactions(_)) && name.is_none_or(|name| name == measurement.name)
    };
    let measurements: Vec<_> = document.measurements.iter().filter(is_wanted).collect();
    if measurements.is_empty() {
        return Err(Error::file(path, "there is no such list to save; `site` and `interactions` make one"));
    }
    let (first, last, step) = match frames {
        Shots::Frames { first, last: FrameIndex::Number(last), step } => (first, last, step),
        Shots::Frames { first, last: FrameIndex::Last, step } => (first, evaluator.frames()? - 1, step),
        _ => (evaluator.frame, evaluator.frame, 1),
    };
    if first > last || last != evaluator.frame && last >= evaluator.frames()? {
        return Err(Error::file(path, format!("the frames are 0 to {}", evaluator.frames()? - 1)));
    }

    let end = |end: &InteractionEnd| {
        let file = document.file_index(end.file).map_or("", |index| &document.files[index].name);
        [file, &end.residue, &end.names].map(csv_text).join(",")
    };
    let progress = evaluator.context.progress;
    let rows = || -> Result<Vec<u8>, scene::Error> {
        progress.begin("Finding interactions")?;
        let mut text = format!("{HEADING}\n").into_bytes();
        for frame in (first..=last).step_by(step) {
            progress.report((frame - first) as f32 / (last - first + 1) as f32)?;
            for measurement in &measurements {
                for listed in &evaluator.at(frame).read_once(measurement)?.interactions {
                    let [own, partner] = listed.ends.each_ref().map(end);
                    let kind = listed.kind.name();
                    let row = format!("{},{frame},{kind},{:.2},{own},{partner}\n", measurement.name, listed.distance);
                    text.try_extend_from_slice(row.as_bytes())?;
                }
            }
        }
        Ok(text)
    };
    let text = rows()?;
    write_atomically(path, |file| file.write_all(&text))
}

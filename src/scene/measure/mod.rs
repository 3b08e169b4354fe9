//! Measurements and RMSDs at one frame.

mod interactions;
mod query;
mod reading;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

pub(super) use interactions::interaction_legend;
pub use interactions::{InteractionEnd, ListedInteraction};
pub use reading::Reading;

use self::query::Measured;
use super::query::FileFrame;
use super::{Document, Error, FileId, FrameEvaluator, Measurement, Quantity, Selection};
use crate::analysis;
use crate::model::LengthUnit;
use crate::progress::memory::TryGrow;

impl Document {
    /// The hash of all that a quantity's values in all frames depend on.
    pub fn quantity_key(&self, quantity: &Quantity) -> Result<u64, Error> {
        let (measurement, selections) = match quantity {
            Quantity::Measurement(name) => {
                let measurement = self.measurement(name)?;
                (Some((&measurement.kind, measurement.as_shown)), measurement.kind.selections())
            }
            Quantity::Rmsd(selection) | Quantity::Value(_, selection) => (None, std::slice::from_ref(selection)),
        };
        let mut hasher = DefaultHasher::new();
        (quantity, measurement, self.quantity_title(quantity)).hash(&mut hasher);
        for file in &self.files[self.file_indices(&files_of(selections))] {
            (FileFrame::new(file, 0, false), file.frame).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    /// What a quantity is called. A value of any file but the first has that one's name.
    pub fn quantity_title(&self, quantity: &Quantity) -> String {
        match quantity {
            Quantity::Measurement(name) => name.clone(),
            Quantity::Rmsd(selection) => format!("RMSD of {selection:.60}"),
            Quantity::Value(name, selection) => match self.file_index(selection.files().start) {
                Some(index @ 1..) => format!("{name} of {}", self.files[index].name),
                _ => name.clone(),
            },
        }
    }
}

/// The ids of the files that any of some selections reads.
fn files_of(selections: &[Selection]) -> Range<FileId> {
    let ranges = selections.iter().map(|selection| selection.files().clone());
    ranges.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or_default()
}

impl FrameEvaluator<'_> {
    /// What a measurement gives.
    pub fn read(self, Measurement { kind, as_shown, .. }: &Measurement) -> Result<Arc<Reading>, Error> {
        self.context.get(&Measured { kind, as_shown: *as_shown, files: self.files(&files_of(kind.selections()))? })
    }

    /// The same in a pass over many frames, which keeps none of the earlier ones in the cache.
    pub fn read_once(self, measurement: &Measurement) -> Result<Arc<Reading>, Error> {
        self.context.cache.evict_after(self.frame, || self.read(measurement))
    }

    /// The value of a quantity, unless it has no atoms in this frame.
    pub fn value(self, quantity: &Quantity) -> Result<Option<f64>, Error> {
        self.context.cache.evict_after(self.frame, || match quantity {
            Quantity::Measurement(name) => Ok(self.read(self.document.measurement(name)?)?.value),
            Quantity::Rmsd(selection) => self.rmsd(selection),
            Quantity::Value(name, selection) => Ok(self.frame_value(name, selection)?.map(|(value, _)| value)),
        })
    }

    /// The unit of a quantity's values.
    pub fn unit(self, quantity: &Quantity) -> Result<String, Error> {
        Ok(match quantity {
            Quantity::Measurement(name) => self.read(self.document.measurement(name)?)?.unit.into(),
            Quantity::Rmsd(selection) => self.length_unit(selection)?.symbol().into(),
            Quantity::Value(name, selection) => self.frame_value(name, selection)?.unwrap_or_default().1,
        })
    }

    /// The latest time and step of the files that play. A file's own values go by that file alone.
    pub fn time_and_step(self, quantity: &Quantity) -> Result<[Option<f64>; 2], Error> {
        let counts =
            |id: FileId| !matches!(quantity, Quantity::Value(_, selection) if !selection.files().contains(&id));
        let mut latest = [None; 2];
        for file in self.document.files.iter().filter(|file| file.frame.is_none() && counts(file.id)) {
            let structure = self.file(file)?.typed().get(self.context)?;
            for (latest, own) in latest.iter_mut().zip([structure.time, structure.step()]) {
                *latest = [*latest, own].into_iter().flatten().reduce(f64::max);
            }
        }
        Ok(latest)
    }

    /// A number of the frame and its unit, unless the frame lacks it or the file has ended.
    fn frame_value(self, name: &str, selection: &Selection) -> Result<Option<(f64, String)>, Error> {
        let Some(index) = self.document.file_index(selection.files().start) else { return Ok(None) };
        let file = &self.document.files[index];
        let frame = self.file(file)?;
        if file.frame.is_none() && frame.frame() != self.frame {
            return Ok(None);
        }
        Ok(frame.typed().get(self.context)?.shown_value(name).map(|shown| (shown.value, shown.unit)))
    }

    /// That of the first file in which a selection has atoms in frame 0.
    fn length_unit(self, selection: &Selection) -> Result<LengthUnit, Error> {
        for file in self.at(0).files(selection.files())? {
            if !file.placed.modified.select_unmodified(self.context, selection)?.is_empty() {
                return Ok(file.typed().get(self.context)?.unit);
            }
        }
        Ok(LengthUnit::default())
    }

    fn rmsd(self, selection: &Selection) -> Result<Option<f64>, Error> {
        let mut now = Vec::new();
        let mut first = Vec::new();
        let mut unit = None;
        for file in self.files(selection.files())? {
            let reference = file.placed.modified.reference(self.context, selection, false)?;
            if !reference.positions().is_empty() {
                let Some(followed) = file.placed.modified.follow(self.context, selection, &reference)? else {
                    return Ok(None);
                };
                now.try_extend(followed)?;
                first.try_extend(reference.positions().iter().copied())?;
                unit = unit.or(Some(file.typed().get(self.context)?.unit));
            }
        }
        Ok(unit.map(|unit| unit.shown(analysis::rmsd(&now, &first))))
    }
}

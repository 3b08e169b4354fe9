//! Edits of what marks atoms: selections, measurements and plots.

use super::{Editor, no_atoms};
use crate::parameter::{Parameters, Value};
use crate::scene::{
    Answer, Binding, CURRENT, Error, Measurement, MeasurementKind, MeasurementStyle, Quantity, Selection,
};

impl Editor<'_> {
    pub(super) fn select(&mut self, name: Option<String>, typed: &str) -> Result<(), Error> {
        let selection = self.resolve(typed)?;
        if let Some(name) = name {
            if name != CURRENT && !self.document.selections.contains_key(&*name) {
                self.check_new_name(&name)?;
            }
            self.answers.push(Answer::Note(format!("{name}: {} atoms", self.count(&selection)?)));
            self.document.selections.insert(name.into(), selection.clone());
        }
        self.set_current(selection);
        Ok(())
    }

    pub(super) fn set_current(&mut self, selection: Selection) {
        self.document.selections.insert(CURRENT.into(), selection);
        self.document.highlight = true;
    }

    pub(super) fn toggle(&mut self, typed: &str) -> Result<(), Error> {
        let mut selection = self.resolve(typed)?;
        if let Some(old) = self.document.selections.get(CURRENT) {
            let join = |left: &Selection, operator, right: &Selection| {
                Selection::join(Binding::Selection(left.clone()), operator, Binding::Selection(right.clone()))
            };
            let holds_all = self.count(&join(&selection, "and not", old))? == 0;
            selection = join(old, if holds_all { "and not" } else { "or" }, &selection);
        }
        if self.count(&selection)? == 0 {
            self.deselect()
        } else {
            self.set_current(selection)
        }
        Ok(())
    }

    pub(super) fn deselect(&mut self) {
        self.document.selections.remove(CURRENT);
        self.document.highlight = false;
    }

    pub(super) fn measure(&mut self, name: Option<String>, typed: &MeasurementKind<String>) -> Result<(), Error> {
        let kind = typed.try_map(|typed| {
            let selection = self.resolve(typed)?;
            if self.evaluator().atoms(&selection)?.is_empty() { Err(no_atoms(typed)) } else { Ok(selection) }
        })?;
        self.add_measurement(name, kind).map(drop)
    }

    /// Adds a measurement, or replaces the one of its name, and tells what it gives. Returns that name.
    pub(super) fn add_measurement(&mut self, name: Option<String>, kind: MeasurementKind) -> Result<String, Error> {
        let name = name.unwrap_or_else(|| self.unused_measurement_name(&kind));
        match self.document.measurements.iter_mut().find(|old| old.name == name) {
            Some(old) => old.kind = kind,
            None => {
                self.check_new_name(&name)?;
                let style = MeasurementStyle { dashes: self.document.dashes, ..MeasurementStyle::default() };
                let mut measurement = Measurement { name: name.clone(), kind, as_shown: false, style };
                let length = self.evaluator().read(&measurement)?.shortest_line();
                measurement.style.dashes = self.document.dashes.for_length(length);
                self.document.measurements.push(measurement);
            }
        }
        self.answers.push(self.measurement_answer(self.document.measurement(&name)?)?);
        Ok(name)
    }

    pub(super) fn measure_as_shown(&mut self, name: &str, on: bool) -> Result<(), Error> {
        let named = self.document.measurements.iter_mut().filter(|measurement| measurement.name == name);
        named.for_each(|measurement| measurement.as_shown = on);
        self.answers.push(self.measurement_answer(self.document.measurement(name)?)?);
        Ok(())
    }

    fn unused_measurement_name(&self, kind: &MeasurementKind) -> String {
        let stem = match kind {
            MeasurementKind::Points(points) if points.len() == 3 => "angle",
            MeasurementKind::Points(points) if points.len() == 4 => "dihedral",
            MeasurementKind::Points(_) | MeasurementKind::Pairs { .. } => "dist",
            MeasurementKind::Clearance(_) => "clearance",
            MeasurementKind::Contacts(_) => "contacts",
            MeasurementKind::Interactions(_) => "site",
        };
        let taken: std::collections::HashSet<_> = self.document.names().collect();
        (1..).map(|number| format!("{stem}{number}")).find(|name| !taken.contains(&**name)).unwrap_or_default()
    }

    /// The style of the measurement of a name, if there is one.
    pub(super) fn measurement_style(&mut self, name: &str) -> Option<&mut MeasurementStyle> {
        Some(&mut self.document.measurements.iter_mut().find(|measurement| measurement.name == name)?.style)
    }

    pub(super) fn set_dashes(&mut self, measurement: Option<&str>, name: &str, value: &Value) -> Result<(), Error> {
        let only = measurement.filter(|&measurement| measurement != "all");
        match only {
            Some(only) => drop(self.document.measurement(only)?),
            None => self.document.dashes.set(name, value)?,
        }
        let measurements = self.document.measurements.iter_mut();
        for measurement in measurements.filter(|measurement| only.is_none_or(|only| only == measurement.name)) {
            measurement.style.dashes.set(name, value)?;
        }
        Ok(())
    }

    pub(super) fn plot(&mut self, quantity: Quantity<String>) -> Result<(), Error> {
        let quantity = match quantity {
            Quantity::Measurement(name) => Quantity::Measurement(self.document.measurement(&name)?.name.clone()),
            Quantity::Rmsd(typed) => Quantity::Rmsd(self.resolve_some(&typed)?),
            Quantity::Value(name, _) if self.document.measurement(&name).is_ok() => Quantity::Measurement(name),
            Quantity::Value(name, typed) => self.frame_value(&name, &typed)?,
        };
        let plots = &mut self.document.plots;
        plots.extend((!plots.contains(&quantity)).then_some(quantity));
        Ok(())
    }

    /// The number of a name, in the first file that has it and some of the atoms. Files that play come first.
    fn frame_value(&self, name: &str, typed: &str) -> Result<Quantity, Error> {
        let evaluator = self.evaluator();
        let selected = evaluator.select(&self.resolve_some(typed)?)?;
        let mut known = Vec::from_iter(self.document.measurements.iter().map(|item| item.name.clone()));
        let mut files = Vec::new();
        for file in self.document.files.iter().filter(|file| selected.in_file(file.id).is_some()) {
            let plays = file.frame.is_none() && evaluator.source(file)?.is_some_and(|source| source.may_have_frames());
            files.push((!plays, file));
        }
        files.sort_by_key(|(is_still, _)| *is_still);
        for (_, file) in files {
            let structure = evaluator.file(file)?.typed().get(self.context)?;
            if let Some(value) = structure.shown_value(name) {
                return Ok(Quantity::Value(value.name.into(), Selection::in_file("all", file.id)));
            }
            known.extend(structure.shown_values().iter().map(|value| value.name.into()));
        }
        let known = known.join(", ");
        Err(format!("no measurement or value of a frame is called {name:?}; there are rmsd, {known:.400}").into())
    }

    pub(super) fn unplot(&mut self, index: Option<usize>) -> Result<(), Error> {
        let plots = &mut self.document.plots;
        match index {
            Some(index) if index >= plots.len() => return Err(format!("there is no plot {index}").into()),
            Some(index) => drop(plots.remove(index)),
            None => plots.clear(),
        }
        Ok(())
    }
}

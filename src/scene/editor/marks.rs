//! Edits of what marks atoms: selections, measurements, labels and plots.

use super::{Editor, no_atoms};
use crate::scene::labels::MAX_LABELLED;
use crate::scene::{
    CURRENT, Caption, Description, Error, Label, Measurement, MeasurementKind, Quantity, describe, places, words,
};

impl Editor<'_> {
    /// A selection as a document keeps it, unless it has no atoms.
    pub(super) fn resolve_some(&self, typed: &str) -> Result<String, Error> {
        let selection = self.resolve(typed)?;
        if self.size(&selection)? == 0 { Err(no_atoms(typed)) } else { Ok(selection) }
    }

    /// The number of atoms in one copy of a selection.
    pub fn count(&self, typed: &str) -> Result<usize, Error> {
        self.size(&self.resolve(typed)?)
    }

    /// What is known of the first atom of a selection.
    pub fn describe(&self, typed: &str) -> Result<Description, Error> {
        let moment = self.moment();
        let atom = *moment.atoms(&self.resolve(typed)?)?.first().ok_or_else(|| no_atoms(typed))?;
        let file = &self.document.files[atom.file];
        let copies = places::operators(&moment.parts(file)?, atom.index).count();
        Ok(describe::describe(&file.name, &*moment.structure(file)?, copies, &atom))
    }

    pub(super) fn select(&mut self, name: Option<String>, typed: &str) -> Result<(), Error> {
        let selection = self.resolve(typed)?;
        if let Some(name) = name {
            words::check_name(&name)?;
            self.remarks.push(format!("{name}: {} atoms", self.size(&selection)?));
            self.document.selections.insert(name, selection.clone());
        }
        self.document.selections.insert(CURRENT.into(), selection);
        self.document.highlight = true;
        Ok(())
    }

    pub(super) fn toggle(&mut self, typed: &str) -> Result<(), Error> {
        let (old, new) = (self.resolve(CURRENT)?, self.resolve(typed)?);
        let ((old, old_copy), (new, new_copy)) = (words::without_copy(&old), words::without_copy(&new));
        let holds_all = self.size(&format!("({new}) and not ({old})"))? == 0;
        let joined = format!("({old}) {} ({new})", if holds_all { "and not" } else { "or" });
        // Clicks would nest ever deeper, so the atoms are listed once that is shorter.
        let sets = self.moment().select(&joined)?;
        let files = self.document.files.iter().zip(sets.iter()).filter(|(_, set)| !set.is_empty());
        let listed: Vec<_> = files.map(|(file, set)| words::indices(&file.name, set.runs())).collect();
        let listed = listed.join(" or ");
        if listed.is_empty() {
            self.deselect();
            return Ok(());
        }
        let selection = if listed.len() < joined.len() || joined.starts_with("((((((((") { listed } else { joined };
        self.select(None, &words::with_copy(&selection, old_copy.or(new_copy)))
    }

    pub(super) fn deselect(&mut self) {
        self.document.selections.remove(CURRENT);
        self.document.highlight = false;
    }

    pub(super) fn measure(&mut self, name: Option<String>, mut gauge: MeasurementKind) -> Result<(), Error> {
        let (kind, selections) = match &mut gauge {
            MeasurementKind::Points(points) => {
                (["dist", "angle", "dihedral"][points.len().clamp(2, 4) - 2], &mut points[..])
            }
            MeasurementKind::Clearance(sides) => ("clearance", &mut sides[..]),
            MeasurementKind::Contacts(sides) => ("contacts", &mut sides[..]),
        };
        for selection in selections {
            let resolved = self.resolve(selection)?;
            if self.moment().atoms(&resolved)?.is_empty() {
                return Err(no_atoms(selection));
            }
            *selection = resolved;
        }
        let taken = self.document.names();
        let name = name
            .or_else(|| (1..).map(|number| format!("{kind}{number}")).find(|name| !taken.contains(name)))
            .unwrap_or_default();
        words::check_name(&name)?;
        let reading = self.moment().read(&gauge)?;
        self.remarks.push(format!("{name}: {} ({})", reading.text, reading.ends));
        let measurements = &mut self.document.measurements;
        match measurements.iter_mut().find(|old| old.name == name) {
            Some(old) => old.gauge = gauge,
            None => measurements.push(Measurement { name, gauge }),
        }
        Ok(())
    }

    pub(super) fn label(&mut self, typed: &str, caption: Caption) -> Result<(), Error> {
        let selection = self.resolve(typed)?;
        match self.size(&selection)? {
            _ if caption == Caption::None => {}
            0 => return Err(no_atoms(typed)),
            size if size > MAX_LABELLED => {
                return Err(format!("that is {size} atoms, and {MAX_LABELLED} can be labelled").into());
            }
            _ => {}
        }
        if let Caption::Column(name) = &caption {
            let mut structures = self.document.files.iter().map(|file| self.moment().structure(file));
            if !structures.any(|structure| structure.is_ok_and(|structure| structure.column(name).is_some())) {
                return Err(
                    format!("{name:?} is neither residue, atom, element, a column nor words in double quotes").into()
                );
            }
        }
        let labels = &mut self.document.labels;
        labels.retain(|label| selection != "all" && label.selection != selection);
        if caption != Caption::None || !labels.is_empty() {
            labels.push(Label { selection, caption });
        }
        Ok(())
    }

    pub(super) fn plot(&mut self, quantity: Quantity) -> Result<(), Error> {
        let quantity = match quantity {
            Quantity::Measurement(name) => Quantity::Measurement(self.document.measurement(&name)?.name.clone()),
            Quantity::Rmsd(typed) => Quantity::Rmsd(self.resolve_some(&typed)?),
        };
        let plots = &mut self.document.plots;
        plots.extend((!plots.contains(&quantity)).then_some(quantity));
        Ok(())
    }

    pub(super) fn unplot(&mut self, place: Option<usize>) -> Result<(), Error> {
        let plots = &mut self.document.plots;
        match place {
            Some(place) if place >= plots.len() => return Err(format!("there is no plot {place}").into()),
            Some(place) => drop(plots.remove(place)),
            None => plots.clear(),
        }
        Ok(())
    }
}

//! Edits of labels: what they say, their colours and their places.

use std::mem::discriminant;
use std::sync::Arc;

use super::{Editor, no_atoms};
use crate::model::Structure;
use crate::parameter::Colour;
use crate::scene::labels::MAX_LABELLED;
use crate::scene::query::is_computed;
use crate::scene::template::Template;
use crate::scene::visibility::Visibility;
use crate::scene::{Caption, Error, Label, LabelOffset, LabelProperty, LabelRule, Selection};

impl Editor<'_> {
    pub(super) fn label(&mut self, typed: &str, caption: Caption) -> Result<(), Error> {
        if let Some(style) = self.measurement_style(typed) {
            if !matches!(caption, Caption::None | Caption::Residue) {
                return Err(format!("{typed} is a measurement, whose label is its value").into());
            }
            style.dashes.dash_labels = caption != Caption::None;
            return Ok(());
        }
        let selection = self.resolve(typed)?;
        if caption != Caption::None && self.count_to_label(&selection)? == 0 {
            return Err(no_atoms(typed));
        }
        match &caption {
            Caption::Column(name) => self.check_column(name)?,
            Caption::Template(text) => Template::parse(text)?.columns().try_for_each(|name| self.check_column(name))?,
            Caption::None => self.add_label_rule(selection.clone(), LabelProperty::Offset(None)),
            _ => {}
        }
        self.add_label(selection, caption);
        Ok(())
    }

    /// The number of a selection's atoms, unless they are too many to be labelled.
    pub(super) fn count_to_label(&self, selection: &Selection) -> Result<usize, Error> {
        match self.count(selection)? {
            count @ ..=MAX_LABELLED => Ok(count),
            count => Err(format!("that is {count} atoms, and {MAX_LABELLED} can be labelled").into()),
        }
    }

    /// Adds a label, in place of those that it covers.
    pub(super) fn add_label(&mut self, selection: Selection, caption: Caption) {
        let labels = &mut self.document.labels;
        labels.retain(|label| !selection.covers(&label.selection));
        if caption != Caption::None || !labels.is_empty() {
            labels.push(Label { selection, caption });
        }
    }

    fn check_column(&self, name: &str) -> Result<(), Error> {
        let mut structures = self.document.files.iter().map(|file| self.evaluator().structure(file));
        let has_column = |structure: Arc<Structure>| structure.column(name).is_some() || is_computed(&structure, name);
        if structures.any(|structure| structure.is_ok_and(has_column)) {
            return Ok(());
        }
        let fields = Template::field_names().join(", ");
        Err(format!("{name:?} is neither a column, words in double quotes, nor one of residue, code, {fields}").into())
    }

    pub(super) fn colour_labels(&mut self, typed: Option<&str>, colour: Option<Colour>) -> Result<(), Error> {
        let selection = match typed {
            Some(name) if let Some(style) = self.measurement_style(name) => {
                style.label_colour = colour;
                return Ok(());
            }
            Some(typed) => self.resolve(typed)?,
            None => {
                self.document.measurements.iter_mut().for_each(|measurement| measurement.style.label_colour = None);
                Selection::everything()
            }
        };
        self.add_label_rule(selection, LabelProperty::Colour(colour));
        Ok(())
    }

    /// The colour that a measurement's numbers or the first label of some atoms have been given, or else all labels.
    pub fn label_colour(&self, typed: Option<&str>) -> Result<Option<Colour>, Error> {
        let Some(typed) = typed else { return Ok(self.document.label_colour()) };
        if let Ok(measurement) = self.document.measurement(typed) {
            return Ok(measurement.style.label_colour.or(self.document.label_colour()));
        }
        let atom = *self.evaluator().atoms(&self.resolve(typed)?)?.first().ok_or_else(|| no_atoms(typed))?;
        let rules = self.evaluator().label_rules(&mut Visibility::without_rules(self.evaluator()), atom.file)?;
        Ok(rules.colour(std::slice::from_ref(&(atom.index..atom.index + 1))))
    }

    pub(super) fn move_labels(
        &mut self,
        typed: &str,
        number: Option<usize>,
        offset: Option<LabelOffset>,
    ) -> Result<(), Error> {
        if let Ok(measurement) = self.document.measurement(typed) {
            let count = self.evaluator().read(measurement)?.values.len();
            if let Some(number) = number.filter(|&number| number >= count) {
                return Err(format!("{typed} has no number {number}; it has {count}, counted from 0").into());
            }
            let Some(style) = self.measurement_style(typed) else { return Ok(()) };
            style.label_offsets.retain(|&moved, _| number.is_some_and(|number| number != moved));
            let moved = number.map_or(0..count, |number| number..number + 1);
            style.label_offsets.extend(moved.filter_map(|number| Some((number, offset?))));
            return Ok(());
        }
        if typed == "all" && offset.is_none() {
            self.document.measurements.iter_mut().for_each(|measurement| measurement.style.label_offsets.clear());
        }
        self.add_label_rule(self.resolve_some(typed)?, LabelProperty::Offset(offset));
        Ok(())
    }

    /// Adds a rule, and removes those that it hides.
    fn add_label_rule(&mut self, selection: Selection, property: LabelProperty) {
        let is_same_kind = |old: &LabelRule| discriminant(&old.property) == discriminant(&property);
        let rules = &mut self.document.label_rules;
        rules.retain(|old| !(is_same_kind(old) && selection.covers(&old.selection)));
        let is_default = matches!(property, LabelProperty::Colour(None) | LabelProperty::Offset(None));
        if !is_default || rules.iter().any(is_same_kind) {
            rules.push(LabelRule { selection, property });
        }
    }
}

//! Edits of the rules for colours, opacity and sizes.

use super::Editor;
use crate::model::Values;
use crate::scene::{
    ColourMap, Colouring, Error, Field, FieldColouring, MapChange, Property, Rule, Scheme, Scope, Selection,
    atom_colours,
};
use crate::shapes::Style;

/// Larger values of a column stand for none, and do not count for its range.
const MAX_VALUE: f32 = 1e30;

impl Editor<'_> {
    pub(super) fn set_property(
        &mut self,
        style: Option<Style>,
        typed: Option<&str>,
        property: Property,
    ) -> Result<(), Error> {
        if let Some(map) = typed.filter(|name| self.is_map(name)) {
            return match property {
                Property::Colouring(Some(Colouring::Uniform(colour))) => {
                    self.change_maps(map, MapChange::Colour(colour))
                }
                Property::Colouring(Some(Colouring::Field(colouring))) => {
                    self.change_maps(map, MapChange::Colouring(colouring))
                }
                Property::Colouring(_) => Err("a map has one colour, or those of another map's values".into()),
                Property::Opacity(opacity) => self.change_maps(map, MapChange::Opacity(opacity)),
                Property::Parameter { name, .. } => Err(format!("{name} is for atoms, and {map} is a map").into()),
            };
        }
        if let Some(measurement) = typed.and_then(|name| self.measurement_style(name)) {
            let Property::Colouring(Some(Colouring::Uniform(colour))) = property else {
                return Err("a measurement has one colour, and the settings that begin with dash_".into());
            };
            measurement.dashes.dash_color = colour;
            return Ok(());
        }
        let scope = style.map_or(Scope::All, Scope::Style);
        let Some(typed) = typed else {
            let property = self.complete(property, &Selection::everything())?;
            return self.add_rule(scope, Selection::everything(), property);
        };
        let (selection, files) = self.resolve_with_files(typed)?;
        let property = self.complete(property, &selection)?;
        if files.is_empty() { property.check() } else { self.add_rule(scope, selection, property) }
    }

    /// Adds a rule, and removes those that it hides.
    pub(super) fn add_rule(&mut self, scope: Scope, selection: Selection, property: Property) -> Result<(), Error> {
        property.check()?;
        // The colours of a style or a layer may outlast those of all layers.
        let spans_scopes = scope == Scope::All && !matches!(property, Property::Colouring(_));
        let rules = &mut self.document.rules;
        rules.retain(|old| {
            !((spans_scopes || old.scope == scope)
                && old.property.is_same_kind(&property)
                && selection.covers(&old.selection))
        });
        if !property.is_default() || rules.iter().any(|old| old.property.is_same_kind(&property)) {
            rules.push(Rule { scope, selection, property }.into());
        }
        Ok(())
    }

    /// Gives all atoms a property wherever no other rule does, in place of the last that was given so.
    pub(super) fn set_default(&mut self, style: Option<Style>, property: Property) -> Result<(), Error> {
        property.check()?;
        let rule = Rule { scope: style.map_or(Scope::All, Scope::Style), selection: Selection::everything(), property };
        let rules = &mut self.document.rules;
        rules.retain(|old| {
            old.scope != rule.scope || old.selection != rule.selection || !old.property.is_same_kind(&rule.property)
        });
        rules.splice(..0, (!rule.property.is_default()).then(|| rule.into()));
        Ok(())
    }

    pub(super) fn remove_rule(&mut self, index: usize) -> Result<(), Error> {
        self.document.rules.get(index).ok_or_else(|| format!("there is no rule {index}"))?;
        self.document.rules.remove(index);
        Ok(())
    }

    /// A property whose column, if it has one, is checked and has its range fixed by some atoms.
    pub(super) fn complete(&mut self, mut property: Property, selection: &Selection) -> Result<Property, Error> {
        let Property::Colouring(Some(colouring)) = &mut property else { return Ok(property) };
        // A file may have a column of that name.
        if let Colouring::Field(FieldColouring { field: field @ Field::Deviation, map, range }) = colouring
            && self.evaluator().deviations_of(selection)?.is_empty()
            && self.column_range(&field.to_string(), selection).is_ok()
        {
            let map = map.unwrap_or(ColourMap::Viridis);
            *colouring = Colouring::Column { name: field.to_string(), map, range: *range };
        }
        match colouring {
            Colouring::Column { name, range, .. } => {
                if let Some(first) = self.evaluator().files(selection.files())?.first() {
                    *name = first.structure(self.context)?.own_column_name(name).into();
                }
                *range = self.column_range(name, selection)?.map(|own| range.unwrap_or(own))
            }
            Colouring::Field(colouring) => self.complete_for_atoms(colouring, selection)?,
            Colouring::Scheme(Scheme::Confidence) => drop(self.column_range("b_factor", selection)?),
            _ => {}
        }
        Ok(property)
    }

    /// A range of some width that holds a column's values at some atoms, unless those are words. It fails if none of
    /// their files has the column.
    fn column_range(&self, name: &str, selection: &Selection) -> Result<Option<[f32; 2]>, Error> {
        let selected = self.evaluator().select(selection)?;
        let mut known = vec!["x, y, z".to_owned()];
        let mut has_words = false;
        let mut has_numbers = false;
        let mut low = f32::MAX;
        let mut high = f32::MIN;
        for file in self.evaluator().files(selection.files())? {
            let structure = file.placed.modified.with_columns(self.context, file.placed.get(self.context)?, [name])?;
            let names = structure.columns.iter().map(|column| &*column.name).chain(structure.vector_names());
            let names = names.map(String::from);
            known.extend(names.filter(|name| !known.contains(name)).collect::<Vec<_>>());
            has_words |= matches!(structure.column(name).map(|column| &column.values), Some(Values::Text(_)));
            let Some(value) = atom_colours::numbers(&structure, name) else { continue };
            has_numbers = true;
            let atoms = selected.in_file(file.id()).into_iter().flat_map(|set| set.iter());
            for value in atoms.map(value).filter(|value| value.abs() < MAX_VALUE) {
                low = low.min(value);
                high = high.max(value);
            }
        }
        let spare = low.abs().max(1.0) / 2.0;
        match high - low {
            _ if has_words && !has_numbers => Ok(None),
            _ if !has_numbers => Err(format!("there is no column {name:?}; there are {}", known.join(", ")).into()),
            width if width < 0.0 => Ok(Some([0.0, 1.0])),
            width if width.is_normal() => Ok(Some([low, high])),
            _ => Ok(Some([low - spare, high + spare])),
        }
    }
}

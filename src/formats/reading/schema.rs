//! Rows of atoms whose columns a header names: LAMMPS dumps and data files, and extended XYZ.

use super::{ElementSource, Fields, ReadError, Result, StructureBuilder, fail, integer};
use crate::model::{Column, Element, Labels, Shared, Values};
use crate::progress::memory::TryGrow;

/// The most values in a row.
pub const MAX_COLUMNS: usize = 10_000;

/// What a column means. The kinds are nested, since a flat list compiles to an indirect jump that is slow to predict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnRole {
    Coordinate(usize),
    Identity(IdentityColumn),
    /// A extra column, by its place in the builder.
    Extra(usize),
}

/// How a column tells what an atom is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IdentityColumn {
    Symbol,
    /// A symbol or an atomic number; or else an atom name, from which the element is guessed.
    Name,
    /// A numeric LAMMPS type.
    Type,
}

struct ColumnSpec {
    role: ColumnRole,
    /// What an error says was expected.
    expected: String,
}

/// The columns of a row.
#[derive(Default)]
pub struct RowSchema {
    columns: Vec<ColumnSpec>,
    /// The extra columns, with no rows.
    extra: Vec<Column>,
}

impl RowSchema {
    pub fn add_coordinate(&mut self, axis: usize) {
        self.columns.push(ColumnSpec { role: ColumnRole::Coordinate(axis), expected: String::new() });
    }

    /// Adds the three columns x, y and z.
    pub fn add_position(&mut self) {
        (0..3).for_each(|axis| self.add_coordinate(axis));
    }

    /// A second column of the same kind is kept as words.
    pub fn add_identity(&mut self, name: &str, identity: IdentityColumn) {
        if self.has(identity) {
            return self.add_words(name);
        }
        self.columns.push(ColumnSpec { role: ColumnRole::Identity(identity), expected: format!("the {name}") });
    }

    pub fn add_reals(&mut self, name: &str) {
        self.add_extra(name, Values::Real(Shared::default()));
    }

    pub fn add_integers(&mut self, name: &str) {
        self.add_extra(name, Values::Integer(Shared::default()));
    }

    pub fn add_words(&mut self, name: &str) {
        self.add_extra(name, Values::Text(Labels::default()));
    }

    fn add_extra(&mut self, name: &str, values: Values) {
        let kind = if matches!(values, Values::Integer(_)) { "a 32-bit integer" } else { "a value" };
        self.columns
            .push(ColumnSpec { role: ColumnRole::Extra(self.extra.len()), expected: format!("{kind} for {name}") });
        self.extra.push(Column { name: name.to_owned(), values });
    }

    pub fn has(&self, identity: IdentityColumn) -> bool {
        self.columns.iter().any(|column| column.role == ColumnRole::Identity(identity))
    }

    pub fn has_position(&self) -> bool {
        self.columns.iter().any(|column| column.role == ColumnRole::Coordinate(0))
    }

    pub fn check_width(&self) -> Result<()> {
        if self.columns.len() > MAX_COLUMNS {
            fail!("there are more than {MAX_COLUMNS} columns");
        }
        Ok(())
    }

    /// A builder that has the extra columns.
    pub fn builder(&self) -> StructureBuilder {
        let mut builder = StructureBuilder::default();
        self.extra.iter().for_each(|Column { name, values }| builder.add_column(name, values.clone()));
        builder
    }

    /// Adds the atom of a line.
    #[inline]
    pub fn row(&self, builder: &mut StructureBuilder, line: &[u8]) -> Result<()> {
        let mut fields = Fields(line);
        let mut position = [0.0; 3];
        let mut element = None;
        for ColumnSpec { role, expected } in &self.columns {
            let structure = &mut builder.structure;
            match *role {
                ColumnRole::Coordinate(axis) => position[axis] = fields.coordinate()?,
                ColumnRole::Extra(place) => match &mut structure.columns[place].values {
                    Values::Integer(values) => values.try_push(fields.integer(expected)?)?,
                    Values::Real(_) => builder.push_real(place, Some(fields.real(expected)?))?,
                    Values::Text(labels) => labels.push(fields.expect(expected)?)?,
                },
                ColumnRole::Identity(identity) => {
                    let word = fields.expect(expected)?;
                    if identity == IdentityColumn::Type {
                        let kind = integer(word).and_then(|kind| kind.try_into().ok());
                        structure
                            .types
                            .try_push(kind.ok_or_else(|| ReadError::expected("a type below 65536", word))?)?;
                    } else if identity == IdentityColumn::Symbol {
                        element = Element::from_symbol(word).or(element);
                    } else {
                        element = element.or_else(|| Element::from_symbol(word)).or_else(|| atomic_number(word));
                        structure.names.push(word)?;
                    }
                }
            }
        }
        if !builder.structure.names.is_empty() {
            builder.element_sources.try_push(if element.is_some() {
                ElementSource::Stated
            } else {
                ElementSource::Name
            })?;
        }
        builder.structure.positions.try_push(position.into())?;
        builder.structure.elements.try_push(element.unwrap_or(Element::X))?;
        Ok(())
    }
}

fn atomic_number(word: &[u8]) -> Option<Element> {
    integer(word).filter(|number| (0..=118).contains(number)).and_then(|number| Element::from_number(number as u16))
}

//! Rows of atoms whose columns a header names: LAMMPS dumps and data files, and extended XYZ.

use glam::Vec3;

use super::{
    ElementSource, LineRun, NumberKind, PlainNumbers, ReadError, Result, Scanner, StructureBuilder, WordTable, fail,
    finite, integer,
};
use crate::model::{Column, Element, Labels, Shared, Values};
use crate::progress::memory::{self, TryGrow};

/// The most values in a row.
pub const MAX_COLUMNS: usize = 10_000;

/// What a column means.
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
        self.columns.push(ColumnSpec { role: ColumnRole::Coordinate(axis), expected: "a coordinate".into() });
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

    /// Reads the atom of each line of a run.
    pub fn read(&self, input: &mut Scanner, run: LineRun) -> Result<StructureBuilder> {
        let mut builder = self.builder();
        input.batches(run, &mut builder, |builder, lines| self.add_rows(builder, lines))?;
        Ok(builder)
    }

    /// Adds the atom of each of some lines, a column at a time.
    pub fn add_rows(&self, builder: &mut StructureBuilder, lines: &[u8]) -> Result<()> {
        let table = WordTable::new(lines)?;
        let structure = &mut builder.structure;
        let first = structure.len();
        structure.positions.try_resize(first + table.len(), Vec3::ZERO)?;
        // An element that is stated may be X.
        let mut elements = memory::filled(None, table.len())?;
        let mut numbers = PlainNumbers::default();
        for (column, ColumnSpec { role, expected }) in self.columns.iter().enumerate() {
            let word = |row: usize| table.row(row).word(column);
            let unexpected = |row: usize| ReadError::expected(expected, word(row));
            match *role {
                ColumnRole::Coordinate(axis) => {
                    table.convert(column, NumberKind::Real, &mut numbers)?;
                    for (row, position) in structure.positions[first..].iter_mut().enumerate() {
                        let value = numbers.real(row, || word(row)).and_then(finite);
                        position.as_mut()[axis] = value.ok_or_else(|| unexpected(row))?;
                    }
                }
                ColumnRole::Extra(place) => match &mut structure.columns[place].values {
                    Values::Integer(values) => {
                        table.convert(column, NumberKind::Integer, &mut numbers)?;
                        for (row, value) in added(values, table.len())? {
                            *value = numbers.integer(row, || word(row)).ok_or_else(|| unexpected(row))?;
                        }
                    }
                    Values::Real(values) => {
                        table.convert(column, NumberKind::Real, &mut numbers)?;
                        for (row, value) in added(values, table.len())? {
                            let number = numbers.real(row, || word(row)).ok_or_else(|| unexpected(row))?;
                            *value = finite(number).unwrap_or(f32::NAN);
                        }
                    }
                    Values::Text(labels) => {
                        for row in 0..table.len() {
                            labels.push(present(word(row), expected)?)?;
                        }
                    }
                },
                ColumnRole::Identity(IdentityColumn::Type) => {
                    table.convert(column, NumberKind::Integer, &mut numbers)?;
                    for (row, kind) in added(&mut structure.types, table.len())? {
                        let number = numbers.integer(row, || word(row)).and_then(|kind| kind.try_into().ok());
                        *kind = number.ok_or_else(|| match word(row) {
                            [] => unexpected(row),
                            word => ReadError::expected("a type below 65536", word),
                        })?;
                    }
                }
                ColumnRole::Identity(IdentityColumn::Symbol) => {
                    for (row, element) in elements.iter_mut().enumerate() {
                        *element = Element::from_symbol(present(table.row(row).word(column), expected)?).or(*element);
                    }
                }
                ColumnRole::Identity(IdentityColumn::Name) => {
                    for (row, element) in elements.iter_mut().enumerate() {
                        let word = present(table.row(row).word(column), expected)?;
                        *element = element.or_else(|| Element::from_symbol(word)).or_else(|| atomic_number(word));
                        structure.names.push(word)?;
                    }
                }
            }
        }
        if !structure.names.is_empty() {
            let source = |element: &Option<Element>| element.map_or(ElementSource::Name, |_| ElementSource::Stated);
            builder.element_sources.try_extend(elements.iter().map(source))?;
        }
        Ok(structure.elements.try_extend(elements.iter().map(|element| element.unwrap_or(Element::X)))?)
    }
}

/// A word, unless the line ended before it.
#[inline(always)]
fn present<'a>(word: &'a [u8], expected: &str) -> Result<&'a [u8]> {
    if word.is_empty() { Err(ReadError::expected(expected, word)) } else { Ok(word) }
}

/// Adds so many values, and gives them with their indices to be filled in.
#[inline]
fn added<T: Default + Clone>(values: &mut Vec<T>, count: usize) -> Result<impl Iterator<Item = (usize, &mut T)>> {
    let first = values.len();
    values.try_resize(first + count, T::default())?;
    Ok(values[first..].iter_mut().enumerate())
}

fn atomic_number(word: &[u8]) -> Option<Element> {
    integer(word).filter(|number| (0..=118).contains(number)).and_then(|number| Element::from_number(number as u16))
}

//! Rows of atoms whose columns a header names: LAMMPS dumps and data files, and extended XYZ.

use super::{Builder, Evidence, Fault, Fields, Result, fail, integer};
use crate::model::{Element, Labels, Shared, Values};
use crate::progress::memory::TryGrow;

/// The most values in a row.
pub const MAX_COLUMNS: usize = 10_000;

/// What a column means. The kinds are nested, since a flat list compiles to an indirect jump that is slow to predict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Coordinate(usize),
    Identity(Identity),
    /// A further column, by its place in the builder.
    Further(usize),
}

/// How a column tells what an atom is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    Symbol,
    /// A symbol or an atomic number; or else an atom name, from which the element is guessed.
    Name,
    /// A numeric LAMMPS type.
    Type,
}

/// The columns of a row.
#[derive(Default)]
pub struct Table {
    /// Each column's role, and what an error says was expected of it.
    columns: Vec<(Role, String)>,
    further: Vec<(String, Values)>,
}

impl Table {
    pub fn add_coordinate(&mut self, axis: usize) {
        self.columns.push((Role::Coordinate(axis), String::new()));
    }

    /// Adds the three columns x, y and z.
    pub fn add_position(&mut self) {
        (0..3).for_each(|axis| self.add_coordinate(axis));
    }

    /// A second column of the same kind is kept as words.
    pub fn add_identity(&mut self, name: &str, identity: Identity) {
        if self.has(identity) {
            return self.add_words(name);
        }
        self.columns.push((Role::Identity(identity), format!("the {name}")));
    }

    pub fn add_reals(&mut self, name: &str) {
        self.add_further(name, Values::Real(Shared::default()));
    }

    pub fn add_integers(&mut self, name: &str) {
        self.add_further(name, Values::Integer(Shared::default()));
    }

    pub fn add_words(&mut self, name: &str) {
        self.add_further(name, Values::Text(Labels::default()));
    }

    fn add_further(&mut self, name: &str, values: Values) {
        let kind = if matches!(values, Values::Integer(_)) { "a 32-bit integer" } else { "a value" };
        self.columns.push((Role::Further(self.further.len()), format!("{kind} for {name}")));
        self.further.push((name.to_owned(), values));
    }

    pub fn has(&self, identity: Identity) -> bool {
        self.columns.iter().any(|column| column.0 == Role::Identity(identity))
    }

    pub fn has_position(&self) -> bool {
        self.columns.iter().any(|column| column.0 == Role::Coordinate(0))
    }

    pub fn check_width(&self) -> Result<()> {
        if self.columns.len() > MAX_COLUMNS {
            fail!("there are more than {MAX_COLUMNS} columns");
        }
        Ok(())
    }

    /// A builder that has the further columns.
    pub fn builder(&self) -> Builder {
        let mut builder = Builder::default();
        self.further.iter().for_each(|(name, values)| builder.add_column(name, values.clone()));
        builder
    }

    /// Adds the atom of a line.
    #[inline]
    pub fn row(&self, builder: &mut Builder, line: &[u8]) -> Result<()> {
        let (mut fields, mut position, mut element) = (Fields(line), [0.0; 3], None);
        for (role, what) in &self.columns {
            let structure = &mut builder.structure;
            match *role {
                Role::Coordinate(axis) => position[axis] = fields.coordinate()?,
                Role::Further(place) => match &mut structure.columns[place].values {
                    Values::Integer(values) => values.try_push(fields.integer(what)?)?,
                    Values::Real(_) => builder.real(place, Some(fields.real(what)?))?,
                    Values::Text(labels) => labels.push(fields.expect(what)?)?,
                },
                Role::Identity(identity) => {
                    let word = fields.expect(what)?;
                    if identity == Identity::Type {
                        let kind = integer(word).and_then(|kind| kind.try_into().ok());
                        structure.types.try_push(kind.ok_or_else(|| Fault::expected("a type below 65536", word))?)?;
                    } else if identity == Identity::Symbol {
                        element = Element::from_symbol(word).or(element);
                    } else {
                        element = element.or_else(|| Element::from_symbol(word)).or_else(|| atomic_number(word));
                        structure.names.push(word)?;
                    }
                }
            }
        }
        if !builder.structure.names.is_empty() {
            builder.evidence.try_push(if element.is_some() { Evidence::Stated } else { Evidence::Name })?;
        }
        builder.structure.positions.try_push(position.into())?;
        builder.structure.elements.try_push(element.unwrap_or(Element::X))?;
        Ok(())
    }
}

fn atomic_number(word: &[u8]) -> Option<Element> {
    integer(word).filter(|number| (0..=118).contains(number)).and_then(|number| Element::from_number(number as u16))
}

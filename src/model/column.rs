//! Extra values that a file gives for each atom.

use super::{Labels, Shared};
use crate::progress::Stopped;
use crate::progress::memory::bytes_of;

/// One value for each atom.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Real numbers. NaN stands for a value that the file leaves out.
    Real(Shared<Vec<f32>>),
    /// Whole numbers.
    Integer(Shared<Vec<i32>>),
    /// Words.
    Text(Labels),
}

/// A named value for each atom, such as a B-factor or a column of a dump.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// `b_factor`, `occupancy`, `charge`, `formal_charge`, `radius`, `mass`, or the file's own name for it.
    pub name: String,
    /// The values.
    pub values: Values,
}

impl Column {
    /// The value of an atom, unless it is a word.
    pub fn number(&self, atom: usize) -> Option<f64> {
        match &self.values {
            Values::Real(values) => Some(values[atom].into()),
            Values::Integer(values) => Some(values[atom].into()),
            Values::Text(_) => None,
        }
    }

    /// A clone, if there is memory for it.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        let values = match &self.values {
            Values::Real(values) => Values::Real(values.try_clone()?),
            Values::Integer(values) => Values::Integer(values.try_clone()?),
            Values::Text(labels) => Values::Text(labels.try_clone()?),
        };
        Ok(Self { name: self.name.clone(), values })
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let values = match &self.values {
            Values::Real(values) => bytes_of(values),
            Values::Integer(values) => bytes_of(values),
            Values::Text(labels) => labels.bytes(),
        };
        self.name.capacity() + values
    }
}

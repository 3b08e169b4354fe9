//! Extra values that a file gives for each atom.

use super::{Labels, Shared};
use crate::progress::Stopped;
use crate::progress::memory::{self, bytes_of};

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

impl Values {
    /// The number of values.
    pub fn len(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Text(labels) => labels.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// No values, of the same kind.
    pub(crate) fn empty_like(&self) -> Self {
        match self {
            Self::Real(_) => Self::Real(Shared::default()),
            Self::Integer(_) => Self::Integer(Shared::default()),
            Self::Text(_) => Self::Text(Labels::default()),
        }
    }

    /// What stands for so many values of this kind that are left out: NaN, or an empty text.
    pub(crate) fn missing(&self, count: usize) -> Result<Self, Stopped> {
        Ok(match self {
            Self::Real(_) | Self::Integer(_) => memory::filled(f32::NAN, count)?.into(),
            Self::Text(_) => Self::Text(Labels::from_codes(&[""], memory::zeroed(count)?)?),
        })
    }

    /// Makes later clones refer to these values.
    pub fn share(&mut self) {
        match self {
            Self::Real(values) => values.share(),
            Self::Integer(values) => values.share(),
            Self::Text(labels) => labels.share(),
        }
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::Real(values.into())
    }
}

impl From<Vec<i32>> for Values {
    fn from(values: Vec<i32>) -> Self {
        Self::Integer(values.into())
    }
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

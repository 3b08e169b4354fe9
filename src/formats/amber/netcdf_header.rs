//! The header of a NetCDF file in the classic, 64-bit offset or 64-bit data format: its attributes, and where its arrays lie.
//!
//! All numbers are big-endian. An array whose first dimension is unlimited is cut into records, and the records of all such
//! arrays are interleaved.

use crate::formats::reading::{Result, Scanner, fail};
use crate::model::printable;

pub(super) const MAGIC: &[u8] = b"CDF";
/// The versions with 32-bit offsets, with 64-bit offsets, and with 64-bit counts too.
pub(super) const VERSIONS: [u8; 3] = [1, 2, 5];
const MAX_HEADER_BYTES: u64 = 1 << 20;

// The tags of the header's lists.
const DIMENSION_TAG: u64 = 10;
const VARIABLE_TAG: u64 = 11;
const ATTRIBUTE_TAG: u64 = 12;

/// The type of an array's values, as far as types are told apart here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueType {
    Text,
    Int,
    Float,
    Double,
    /// Of so many bytes.
    Other(u64),
}

impl ValueType {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Text => 1,
            Self::Int | Self::Float => 4,
            Self::Double => 8,
            Self::Other(bytes) => bytes,
        }
    }

    /// The first value of some bytes, if it is a number.
    pub fn number(self, bytes: &[u8]) -> Option<f64> {
        match self {
            Self::Int => Some(i32::from_be_bytes(*bytes.first_chunk()?).into()),
            Self::Float => Some(f32::from_be_bytes(*bytes.first_chunk()?).into()),
            Self::Double => Some(f64::from_be_bytes(*bytes.first_chunk()?)),
            Self::Text | Self::Other(_) => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Dimension {
    pub name: String,
    /// It is 0 for the unlimited one.
    pub length: u64,
}

/// The attributes that are used, of the file or of a variable.
#[derive(Default)]
pub(super) struct Attributes {
    pub conventions: String,
    pub title: String,
    pub units: String,
    pub scale_factor: Option<f64>,
}

pub(super) struct Variable {
    pub name: String,
    /// Places in the header's list.
    pub dimensions: Vec<usize>,
    pub attributes: Attributes,
    pub value_type: ValueType,
    /// Where its values start, or those of its first record.
    pub offset: u64,
}

pub(super) struct Header {
    /// The records that had been written when it was last updated, unless the writer does not count them.
    pub records: Option<u64>,
    pub dimensions: Vec<Dimension>,
    pub attributes: Attributes,
    pub variables: Vec<Variable>,
}

impl Header {
    pub fn read(input: &mut Scanner) -> Result<Self> {
        let magic = input.array::<4>()?;
        let version = magic[3];
        if !magic.starts_with(MAGIC) || !VERSIONS.contains(&version) {
            fail!("the file does not start with CDF and a known version, as a NetCDF file does");
        }
        let count_bytes = if version == 5 { 8 } else { 4 };
        let offset_bytes = if version == 1 { 4 } else { 8 };
        let mut parser = HeaderParser { input, count_bytes };
        let records = Some(parser.count()?).filter(|&records| records != u64::MAX >> (64 - 8 * count_bytes));
        let dimensions = parser.list(DIMENSION_TAG, |parser, name| Ok(Dimension { name, length: parser.count()? }))?;
        let attributes = parser.attributes()?;
        let variables = parser.list(VARIABLE_TAG, |parser, name| {
            let dimension = |parser: &mut HeaderParser| match parser.count()? {
                place if place < dimensions.len() as u64 => Ok(place as usize),
                _ => fail!("the variable {name} has a dimension that the file lacks"),
            };
            let dimensions = (0..parser.count()?).map(|_| dimension(parser)).collect::<Result<_>>()?;
            let attributes = parser.attributes()?;
            let value_type = parser.value_type()?;
            // The stated size cannot hold 4 GB, and follows from the dimensions.
            parser.count()?;
            Ok(Variable { name, dimensions, attributes, value_type, offset: parser.number(offset_bytes)? })
        })?;
        Ok(Self { records, dimensions, attributes, variables })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    pub fn shape(&self, variable: &Variable) -> Vec<&Dimension> {
        variable.dimensions.iter().map(|&place| &self.dimensions[place]).collect()
    }

    /// Whether its first dimension is the unlimited one.
    pub fn has_records(&self, variable: &Variable) -> bool {
        variable.dimensions.first().is_some_and(|&first| self.dimensions[first].length == 0)
    }

    /// Where the first record starts and ends, if there are any.
    pub fn first_record(&self) -> Option<std::ops::Range<u64>> {
        let in_records = || self.variables.iter().filter(|variable| self.has_records(variable));
        let padded_bytes = |variable: &Variable| {
            let lengths = variable.dimensions[1..].iter().map(|&place| self.dimensions[place].length);
            lengths.fold(variable.value_type.bytes(), u64::saturating_mul).saturating_add(3) & !3
        };
        let start = in_records().map(|variable| variable.offset).min()?;
        Some(start..in_records().map(padded_bytes).fold(start, u64::saturating_add))
    }
}

struct HeaderParser<'a, 'b> {
    input: &'a mut Scanner<'b>,
    count_bytes: u64,
}

impl HeaderParser<'_, '_> {
    /// So many bytes, which are padded to a multiple of four.
    fn bytes(&mut self, length: u64) -> Result<&[u8]> {
        if length > MAX_HEADER_BYTES.saturating_sub(self.input.position().offset) {
            fail!("the header is longer than {} MB", MAX_HEADER_BYTES >> 20);
        }
        Ok(&self.input.take(length.next_multiple_of(4) as usize)?[..length as usize])
    }

    fn number(&mut self, length: u64) -> Result<u64> {
        Ok(self.bytes(length)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn count(&mut self) -> Result<u64> {
        self.number(self.count_bytes)
    }

    fn value_type(&mut self) -> Result<ValueType> {
        Ok(match self.number(4)? {
            2 => ValueType::Text,
            4 => ValueType::Int,
            5 => ValueType::Float,
            6 => ValueType::Double,
            1 | 7 => ValueType::Other(1),
            3 | 8 => ValueType::Other(2),
            9 => ValueType::Other(4),
            10 | 11 => ValueType::Other(8),
            code => fail!("NetCDF has no type {code}"),
        })
    }

    /// A list of items that each start with a name.
    fn list<T>(&mut self, tag: u64, mut item: impl FnMut(&mut Self, String) -> Result<T>) -> Result<Vec<T>> {
        let found = self.number(4)?;
        let length = self.count()?;
        if found != tag && length > 0 {
            fail!("expected the header's tag {tag}, but found {found}");
        }
        let mut named_item = |_| {
            let length = self.count()?;
            let name = text(self.bytes(length)?);
            item(self, name)
        };
        (0..length).map(&mut named_item).collect()
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        self.list(ATTRIBUTE_TAG, |parser, name| {
            let value_type = parser.value_type()?;
            let length = parser.count()?.saturating_mul(value_type.bytes());
            let bytes = parser.bytes(length)?;
            match &*name {
                "Conventions" => attributes.conventions = text(bytes),
                "title" => attributes.title = text(bytes),
                "units" => attributes.units = text(bytes).to_ascii_lowercase(),
                "scale_factor" => attributes.scale_factor = value_type.number(bytes),
                _ => {}
            }
            Ok(())
        })?;
        Ok(attributes)
    }
}

/// Writers in C may include the zero that ends it.
fn text(bytes: &[u8]) -> String {
    printable(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

//! The values of a TPR file, which are big-endian, in either of its precisions and encodings.

use glam::Vec3;

use crate::formats::gromacs::trr;
use crate::formats::reading::{Result, Scanner, fail};
use crate::model::printable;

/// GROMACS reads no longer line from a topology.
const MAX_STRING_BYTES: usize = 1 << 16;
const WORD_BYTES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// Each value fills whole words. It is that of every header, and of the body before GROMACS 2020.
    Xdr,
    /// Each value has its own size.
    Packed,
}

pub struct TprInput<'a, 'b> {
    pub scanner: &'a mut Scanner<'b>,
    /// That of the format.
    pub version: i32,
    pub real_bytes: usize,
    pub encoding: Encoding,
}

impl TprInput<'_, '_> {
    pub fn integer(&mut self) -> Result<i32> {
        self.scanner.array().map(i32::from_be_bytes)
    }

    pub fn count(&mut self, what: &str) -> Result<usize> {
        match self.integer()? {
            count @ 0.. => Ok(count as usize),
            count => fail!("expected the number of {what}, but found {count}"),
        }
    }

    /// A count of 64 bits.
    pub fn long_count(&mut self) -> Result<usize> {
        self.scanner.array().map(|bytes| u64::from_be_bytes(bytes) as usize)
    }

    /// A place in a list of so many items.
    pub fn index(&mut self, items: usize, what: &str) -> Result<usize> {
        match self.integer()? {
            index @ 0.. if (index as usize) < items => Ok(index as usize),
            index => fail!("there is no {what} {index} among {items}"),
        }
    }

    pub fn byte(&mut self) -> Result<u8> {
        let width = self.width(1);
        Ok(self.scanner.take(width)?[width - 1])
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.byte()? != 0)
    }

    pub fn real(&mut self) -> Result<f64> {
        Ok(match self.real_bytes {
            WORD_BYTES => f32::from_be_bytes(self.scanner.array()?).into(),
            _ => f64::from_be_bytes(self.scanner.array()?),
        })
    }

    pub fn string(&mut self) -> Result<String> {
        let length = match self.encoding {
            // The first of two lengths counts a final zero that is not written.
            Encoding::Xdr => self.integer().and_then(|_| self.count("letters"))?,
            Encoding::Packed => self.long_count()?,
        };
        if length > MAX_STRING_BYTES {
            fail!("a name is longer than {MAX_STRING_BYTES} bytes");
        }
        let width = self.width(length);
        Ok(printable(&self.scanner.take(width)?[..length]))
    }

    pub fn vectors(&mut self, count: usize, scale: f32) -> Result<Vec<Vec3>> {
        let width = self.real_bytes as u64;
        trr::vectors(self.scanner, 3 * count as u64 * width, width, scale)
    }

    pub fn skip_integers(&mut self, count: usize) -> Result<()> {
        self.skip(count, WORD_BYTES)
    }

    pub fn skip_reals(&mut self, count: usize) -> Result<()> {
        self.skip(count, self.real_bytes)
    }

    /// Passes over a count, and so many values of some bytes each.
    pub fn skip_list(&mut self, bytes: usize, what: &str) -> Result<()> {
        let count = self.count(what)?;
        self.skip(count, bytes)
    }

    /// Passes over values that have so many bytes each in memory.
    pub fn skip(&mut self, count: usize, bytes: usize) -> Result<()> {
        self.scanner.skip((count as u64).saturating_mul(self.width(bytes) as u64))
    }

    /// What a value of so many bytes takes in the file.
    fn width(&self, bytes: usize) -> usize {
        match self.encoding {
            Encoding::Xdr => bytes.next_multiple_of(WORD_BYTES),
            Encoding::Packed => bytes,
        }
    }
}

//! A dictionary-encoded column: short texts, few of them distinct.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::{AtomSet, Shared};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow, bytes_of};

/// A column of names, kept as a table of the distinct ones and a code for each row.
///
/// A test on names need only be made once for each entry of the table.
#[derive(Debug, Clone, Default)]
pub struct Labels {
    codes: Shared<Vec<u32>>,
    table: Vec<String>,
    /// Codes by the spelling in the file, blanks included, for spellings of under eight bytes.
    short: HashMap<u64, u32, BuildHasherDefault<KeyHasher>>,
    long: HashMap<String, u32>,
}

impl Labels {
    /// Rows that each give their place in a table of distinct names.
    pub fn from_codes(table: &[&str], codes: Vec<u32>) -> Result<Self, Stopped> {
        let mut labels = Self { codes: codes.into(), ..Self::default() };
        table.iter().try_for_each(|&name| labels.intern(name.into()).map(drop))?;
        Ok(labels)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows, as when the file has no such column.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The name in a row, which is empty if there is no such row.
    pub fn get(&self, row: usize) -> &str {
        self.codes.get(row).map_or("", |&code| &self.table[code as usize])
    }

    /// Each row's place in the table.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The distinct names, in the order in which they were met.
    pub fn table(&self) -> &[String] {
        &self.table
    }

    /// The place of a name in the table.
    pub fn code(&self, name: &str) -> Option<u32> {
        short_key(name.as_bytes()).map_or_else(|| self.long.get(name), |key| self.short.get(&key)).copied()
    }

    /// The rows whose names pass a test.
    pub fn rows(&self, test: impl FnMut(&String) -> bool) -> AtomSet {
        let passes: Vec<bool> = self.table.iter().map(test).collect();
        AtomSet::from_fn(self.len(), |row| passes[self.codes[row] as usize])
    }

    /// Adds a row, without the blanks around its name.
    #[inline]
    pub fn push(&mut self, name: &[u8]) -> Result<(), Stopped> {
        let code = match short_key(name).and_then(|key| self.short.get(&key)) {
            Some(&code) => code,
            None => self.intern_spelling(name)?,
        };
        self.codes.try_push(code)
    }

    /// Adds the rows of another column, from `first` on.
    pub fn append(&mut self, other: Self, first: usize) -> Result<(), Stopped> {
        let codes = other.table.into_iter().map(|name| self.intern(name)).collect::<Result<Vec<u32>, _>>()?;
        self.codes.try_extend(other.codes.iter().skip(first).map(|&code| codes[code as usize]))
    }

    /// Each row's place in the table, to be put in another order.
    pub fn codes_mut(&mut self) -> &mut Vec<u32> {
        &mut self.codes
    }

    /// A clone, if there is memory for it.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        let codes = self.codes.try_clone()?;
        let _claim = memory::claim(self.table_bytes())?;
        Ok(Self { codes, table: self.table.clone(), short: self.short.clone(), long: self.long.clone() })
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        bytes_of(&self.codes) + self.table_bytes()
    }

    fn table_bytes(&self) -> usize {
        let texts: usize = self.table.iter().chain(self.long.keys()).map(String::capacity).sum();
        texts + bytes_of(&self.table) + memory::bytes_of_map(&self.short) + memory::bytes_of_map(&self.long)
    }

    pub(super) fn share(&mut self) {
        self.codes.share();
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.codes.shrink_to_fit();
    }

    #[cold]
    fn intern_spelling(&mut self, spelling: &[u8]) -> Result<u32, Stopped> {
        let code = self.intern(super::printable(spelling))?;
        memory::make_room_in_map(&mut self.short, 1)?;
        self.short.extend(short_key(spelling).map(|key| (key, code)));
        Ok(code)
    }

    fn intern(&mut self, name: String) -> Result<u32, Stopped> {
        if let Some(code) = self.code(&name) {
            return Ok(code);
        }
        let code = self.table.len() as u32;
        self.table.make_room(1)?;
        if let Some(key) = short_key(name.as_bytes()) {
            memory::make_room_in_map(&mut self.short, 1)?;
            self.short.insert(key, code);
        } else {
            memory::make_room_in_map(&mut self.long, 1)?;
            self.long.insert(name.clone(), code);
        }
        self.table.push(name);
        Ok(code)
    }
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|row| self.get(row) == other.get(row))
    }
}

/// A name of under eight bytes as one number.
#[inline]
fn short_key(name: &[u8]) -> Option<u64> {
    (name.len() < 8).then(|| packed(name) | (name.len() as u64) << 56)
}

/// Up to eight bytes as a little-endian word, by overlapping loads in place of a loop.
#[inline(always)]
pub(crate) fn packed(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4))
        }
        _ if length == 0 => 0,
        _ => [0, length / 2, length - 1].iter().fold(0, |key, &at| key | u64::from(bytes[at]) << (8 * at)),
    }
}

/// Hashes a short key by one multiplication, since a name is looked up for every atom that is read.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, key: u64) {
        let product = u128::from(self.0 ^ key) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

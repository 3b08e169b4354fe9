//! The quick way through a loop of atoms, where each line is one row and each word is one value.

use super::block::number;
use super::sites::SiteRow;
use super::text::unquoted;
use crate::formats::reading::{NumberKind, PlainNumbers, Result, WordRow, WordTable, integer};

pub struct PlainRows<'a> {
    table: WordTable<'a>,
    /// For each column that has been converted.
    numbers: Vec<Option<PlainNumbers>>,
}

pub struct PlainRow<'a> {
    words: WordRow<'a>,
    numbers: &'a [Option<PlainNumbers>],
    index: usize,
}

impl<'a> PlainRows<'a> {
    /// None unless each line has `width` words that are all values. The `numeric` columns are converted at once.
    pub fn new(
        text: &'a [u8],
        width: usize,
        numeric: impl Iterator<Item = (usize, NumberKind)>,
    ) -> Result<Option<Self>> {
        // Tags and reserved words have an underscore, and these begin a comment and a text field.
        if memchr::memchr3(b'_', b'#', b';', text).is_some() {
            return Ok(None);
        }
        let table = WordTable::new(text)?;
        let are_quotes_closed = || {
            memchr::memchr2(b'"', b'\'', text).is_none()
                || table.words_from(|first| matches!(first, b'"' | b'\'')).all(|word| unquoted(word).is_some())
        };
        if !(table.rows().all(|row| row.len() == width) && are_quotes_closed()) {
            return Ok(None);
        }
        let mut numbers: Vec<_> = (0..width).map(|_| None).collect();
        for (column, kind) in numeric.filter(|&(column, _)| column < width) {
            table.convert(column, kind, numbers[column].insert(PlainNumbers::default()))?;
        }
        Ok(Some(Self { table, numbers }))
    }

    pub fn iter(&self) -> impl Iterator<Item = PlainRow<'_>> {
        self.table.rows().enumerate().map(|(index, words)| PlainRow { words, numbers: &self.numbers, index })
    }
}

impl SiteRow for PlainRow<'_> {
    #[inline(always)]
    fn text(&self, column: usize) -> &[u8] {
        match self.words.word(column) {
            [b'?' | b'.'] => b"",
            [b'"' | b'\'', inside @ .., _] => inside,
            word => word,
        }
    }

    #[inline(always)]
    fn real(&self, column: usize) -> Option<f64> {
        let plain = self.numbers.get(column).and_then(|numbers| numbers.as_ref()?.get(self.index));
        plain.or_else(|| number(self.text(column)))
    }

    #[inline(always)]
    fn integer(&self, column: usize) -> Option<i32> {
        match self.numbers.get(column) {
            Some(Some(numbers)) => numbers.integer(self.index, || self.text(column)),
            _ => integer(self.text(column)),
        }
    }
}

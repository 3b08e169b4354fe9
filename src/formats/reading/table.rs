//! Lines split into words 64 bytes at a time, so that they can then be read a column at a time.

use fearless_simd::{Simd, dispatch, mask8x64, prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::plain_numbers::{NumberKind, NumberText, PlainNumbers};
use super::scanner::without_line_end;
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow};

/// Bytes to a vector.
const WIDTH: usize = 64;

/// Room is first made for lines and words that are no shorter than these suggest.
const USUAL_LINE_BYTES: usize = 16;
const USUAL_BYTES_PER_EDGE: usize = 2;

/// Each line of a text that has an end, without it.
pub fn lines(text: &[u8]) -> Result<Vec<&[u8]>, Stopped> {
    let mut lines = memory::with_capacity(text.len() / USUAL_LINE_BYTES)?;
    let mut start = 0;
    let vectors = Vectors::new(text);
    dispatch!(crate::simd::level(), simd => {
        for index in 0..vectors.len() {
            let mut ends = vectors.get(simd, index).simd_eq(b'\n').to_bitmask();
            while ends != 0 {
                let end = index * WIDTH + ends.trailing_zeros() as usize;
                lines.try_push(without_line_end(&text[start..end]))?;
                start = end + 1;
                ends &= ends - 1;
            }
        }
        Ok(())
    })?;
    Ok(lines)
}

/// A text as vectors, of which the last is filled up with blanks.
struct Vectors<'a> {
    whole: &'a [[u8; WIDTH]],
    last: [u8; WIDTH],
}

impl<'a> Vectors<'a> {
    fn new(text: &'a [u8]) -> Self {
        let (whole, rest) = text.as_chunks();
        let mut last = [b' '; WIDTH];
        last[..rest.len()].copy_from_slice(rest);
        Self { whole, last }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.whole.len() + 1
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, index: usize) -> u8x64<S> {
        u8x64::load_array_ref(simd, self.whole.get(index).unwrap_or(&self.last))
    }
}

/// The words of some lines, between blanks.
pub struct WordTable<'a> {
    text: &'a [u8],
    /// Where each word starts, and then where it ends.
    edges: Vec<u32>,
    /// The index of each line's first word, and then the number of words.
    first_words: Vec<u32>,
}

impl<'a> WordTable<'a> {
    /// Each line must have its end.
    pub fn new(text: &'a [u8]) -> Result<Self, Stopped> {
        let mut table = Self { text, edges: Vec::new(), first_words: Vec::new() };
        table.edges.make_exact_room(text.len() / USUAL_BYTES_PER_EDGE)?;
        table.first_words.make_exact_room(text.len() / USUAL_LINE_BYTES)?;
        table.first_words.try_push(0)?;
        dispatch!(crate::simd::level(), simd => table.split(simd))?;
        Ok(table)
    }

    #[simd]
    fn split<S: Simd>(&mut self, simd: S) -> Result<(), Stopped> {
        let vectors = Vectors::new(self.text);
        let mut in_word = 0;
        for index in 0..vectors.len() {
            let bytes = vectors.get(simd, index);
            let filled = bytes.simd_gt(b' ').to_bitmask();
            let edges = filled ^ (filled << 1 | in_word);
            in_word = filled >> (WIDTH - 1);

            let known = self.edges.len();
            let count = edges.count_ones() as usize;
            let offsets = u8x64::from_fn(simd, |lane| lane as u8).compress(mask8x64::from_bitmask(simd, edges));
            // Whole vectors are added, and then cut to length.
            let (low, high) = offsets.widen();
            self.edges.make_room(WIDTH)?;
            for half in [low, high].into_iter().take(if count > WIDTH / 2 { 2 } else { 1 }) {
                let (low, high) = half.widen();
                self.edges.extend_from_slice((low + (index * WIDTH) as u32).as_array());
                self.edges.extend_from_slice((high + (index * WIDTH) as u32).as_array());
            }
            self.edges.truncate(known + count);

            let mut line_ends = bytes.simd_eq(b'\n').to_bitmask();
            while line_ends != 0 {
                let up_to_end = line_ends ^ (line_ends - 1);
                self.first_words.try_push((known as u32 + (edges & up_to_end).count_ones()) / 2)?;
                line_ends &= line_ends - 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.first_words.len() - 1
    }

    /// The words of a line.
    #[inline(always)]
    pub fn row(&self, row: usize) -> WordRow<'_> {
        self.row_of(self.first_words[row], self.first_words[row + 1])
    }

    /// Those of each line.
    #[inline(always)]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = WordRow<'_>> {
        self.first_words.windows(2).map(|words| self.row_of(words[0], words[1]))
    }

    /// Where each word of all lines starts and ends.
    #[inline(always)]
    pub fn word_edges(&self) -> &[[u32; 2]] {
        self.edges.as_chunks().0
    }

    /// The words whose first byte passes a test.
    #[inline(always)]
    pub fn words_from(&self, test: impl Fn(u8) -> bool) -> impl Iterator<Item = &[u8]> {
        let found = self.edges.as_chunks().0.iter().filter(move |&&[start, _]| test(self.text[start as usize]));
        found.map(|&[start, end]| &self.text[start as usize..end as usize])
    }

    /// Converts the word that each line has in a column.
    pub fn convert(&self, column: usize, kind: NumberKind, numbers: &mut PlainNumbers) -> Result<(), Stopped> {
        let text = self.text;
        let words = self.edges.as_chunks().0;
        let firsts = &self.first_words[..self.len()];
        let ends = &self.first_words[1..][..firsts.len()];
        numbers.convert(
            firsts.len(),
            kind,
            #[inline(always)]
            move |row| {
                let index = firsts[row] as usize + column;
                match words.get(index) {
                    Some(&[start, end]) if index < ends[row] as usize => {
                        NumberText { text, end: end as usize, length: (end - start) as usize }
                    }
                    _ => NumberText::default(),
                }
            },
        )
    }

    #[inline(always)]
    fn row_of(&self, first: u32, end: u32) -> WordRow<'_> {
        WordRow { text: self.text, words: &self.edges.as_chunks().0[first as usize..end as usize] }
    }
}

/// The words of one line.
#[derive(Clone, Copy)]
pub struct WordRow<'a> {
    text: &'a [u8],
    /// The start and end of each.
    words: &'a [[u32; 2]],
}

impl<'a> WordRow<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// A word, which is empty past the end of the line.
    #[inline(always)]
    pub fn word(&self, column: usize) -> &'a [u8] {
        self.words.get(column).map_or(&[], |&[start, end]| &self.text[start as usize..end as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::reading::Fields;

    #[test]
    fn words_found_at_once_are_those_found_one_by_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for blanks in [1, 20, 128, 250].repeat(500) {
            let length = random.usize(..400);
            let byte = |_| if random.u8(..) < blanks { random.u8(..=32) } else { random.u8(33..) };
            let text: Vec<u8> = (0..length).map(byte).chain(*b"\n").collect();
            let table = WordTable::new(&text).unwrap();
            let found = table.rows().map(|row| (0..row.len()).map(|column| row.word(column)).collect::<Vec<_>>());
            assert!(found.eq(text[..length].split(|&byte| byte == b'\n').map(|line| Fields(line).collect::<Vec<_>>())));
        }
    }
}

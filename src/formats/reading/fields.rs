//! The words and columns of a line of text.

use std::ops::Range;

use glam::Vec3;

use super::numbers::{leading_decimal, leading_integer};
use super::{ReadError, Result, coordinate, integer, real};
use crate::model::packed;

/// The words of a line, between blanks.
#[derive(Clone)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let start = self.0.iter().position(|&byte| byte > b' ')?;
        let rest = &self.0[start..];
        let (word, rest) = rest.split_at(rest.iter().position(|&byte| byte <= b' ').unwrap_or(rest.len()));
        self.0 = rest;
        Some(word)
    }
}

impl<'a> Fields<'a> {
    /// What is left of the line.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// The next word, which is empty at the end of the line.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        self.next().unwrap_or_default()
    }

    #[inline(always)]
    pub fn expect(&mut self, what: &str) -> Result<&'a [u8]> {
        self.next().ok_or_else(|| ReadError::expected(what, b""))
    }

    #[inline(always)]
    pub fn real(&mut self, what: &str) -> Result<f64> {
        self.number(leading_decimal(self.0), real, what)
    }

    #[inline(always)]
    pub fn integer(&mut self, what: &str) -> Result<i32> {
        self.number(leading_integer(self.0), integer, what)
    }

    #[inline(always)]
    pub fn coordinate(&mut self) -> Result<f32> {
        let before = self.0;
        coordinate(Some(self.real("a coordinate")?), &before[..before.len() - self.0.len()])
    }

    #[inline(always)]
    pub fn position(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.coordinate()?, self.coordinate()?, self.coordinate()?))
    }

    /// Visits all the words. Their ends are found without a branch for each byte, which pays on long rows.
    #[inline(always)]
    pub fn each_word(self, mut visit: impl FnMut(&'a [u8])) {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        // A bit for each of eight bytes that is no blank.
        let filled = |word: u64| {
            let high_bits = (((word & (0x7f * EACH_BYTE)) + 0x5f * EACH_BYTE) | word) & (0x80 * EACH_BYTE);
            (high_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
        };
        let mut rest = self.0;
        while !rest.is_empty() {
            let (eights, last) = rest[..rest.len().min(64)].as_chunks();
            let mask =
                eights.iter().rfold(filled(packed(last)), |mask, &eight| mask << 8 | filled(u64::from_le_bytes(eight)));
            let mut starts = mask & !(mask << 1);
            let mut ends = !mask & (mask << 1);
            while ends != 0 {
                visit(&rest[starts.trailing_zeros() as usize..ends.trailing_zeros() as usize]);
                starts &= starts - 1;
                ends &= ends - 1;
            }
            let mut fields = Self(&rest[rest.len().min(starts.trailing_zeros() as usize)..]);
            if starts == 1 {
                visit(fields.word());
            }
            rest = fields.rest();
        }
    }

    /// The next `N` words as numbers.
    pub fn reals<const N: usize>(&mut self, what: &str) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.real(what)?;
        }
        Ok(values)
    }

    /// Takes a plain number that has been scanned already, or else the next word by `any`.
    #[inline(always)]
    fn number<T>(&mut self, plain: Option<(T, &'a [u8])>, any: fn(&[u8]) -> Option<T>, what: &str) -> Result<T> {
        if let Some((value, rest)) = plain {
            self.0 = rest;
            return Ok(value);
        }
        let word = self.word();
        any(word).ok_or_else(|| ReadError::expected(what, word))
    }
}

/// As much of a range of columns, counted from 0, as the line has.
#[inline]
pub fn columns(line: &[u8], range: Range<usize>) -> &[u8] {
    line.get(range.start..range.end.min(line.len())).unwrap_or_default()
}

/// Whether the text begins so after any blanks, in any letter case.
#[inline]
pub fn starts_with_word(text: &[u8], prefix: &str) -> bool {
    text.trim_ascii_start().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_found_at_once_are_those_found_one_by_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for blanks in [1, 20, 128, 250].repeat(2000) {
            let length = random.usize(..200);
            let line: Vec<u8> =
                (0..length).map(|_| if random.u8(..) < blanks { random.u8(..=32) } else { random.u8(33..) }).collect();
            let mut words = Vec::new();
            Fields(&line).each_word(|word| words.push(word));
            assert_eq!(words, Fields(&line).collect::<Vec<_>>());
        }
    }
}

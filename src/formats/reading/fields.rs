//! The words and columns of a line of text.

use std::ops::Range;

use glam::Vec3;

use super::numbers::{leading_decimal, leading_integer};
use super::{ReadError, Result, coordinate, integer, real};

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

//! The values of a grid as text: numbers between blanks, any number of them to a line.

use super::{Fields, LineRun, ReadError, Result, Scanner, fail, real};
use crate::progress::memory::{self, TryGrow};

/// Fortran leaves out the letter before an exponent with so many digits, as in `0.12345-100`.
const LONG_EXPONENT_DIGITS: usize = 3;

impl Scanner<'_> {
    /// Reads so many values, on all cores. The last must end its line.
    pub fn text_values(&mut self, count: usize) -> Result<Vec<f32>> {
        // The count may be wrong, so no more is set aside than the file could hold.
        let mut values: Vec<f32> = memory::with_capacity(count.min(self.file_size() as usize / 2))?;
        memory::prefault(&mut values);
        let mut longest_row = 1;
        while values.len() < count {
            self.skip_blank_lines()?;
            let Some(line) = self.peek_line()?.filter(|line| !is_keyword(line)) else {
                fail!("the grid ends after {} of {count} values", values.len());
            };
            // No more lines are taken than full ones would fill the grid, since other numbers may follow it.
            let mut row = Vec::new();
            if add_values(&mut row, line).is_ok() {
                longest_row = longest_row.max(row.len());
            }
            let mut lines_left = ((count - values.len()) / longest_row).max(1);
            let mut is_wanted = |line: &[u8]| {
                let is_wanted = lines_left > 0 && !is_keyword(line);
                lines_left -= usize::from(is_wanted);
                is_wanted
            };
            self.batches(LineRun::While(&mut is_wanted), &mut values, add_values)?;
        }
        if values.len() > count {
            return Err(too_many(count));
        }
        Ok(values)
    }

    /// Fails if more numbers follow a grid of so many values.
    pub fn expect_end_of_values(&mut self, count: usize) -> Result<()> {
        self.skip_blank_lines()?;
        match self.peek_line()? {
            Some(line) if real(Fields(line).word()).is_some() => Err(too_many(count)),
            _ => Ok(()),
        }
    }
}

fn too_many(count: usize) -> ReadError {
    ReadError::new(format_args!("the grid has more than the {count} values that its size gives"))
}

/// Whether a line starts with a word that is no number.
#[inline]
fn is_keyword(line: &[u8]) -> bool {
    line.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic) && real(Fields(line).word()).is_none()
}

fn add_values(values: &mut Vec<f32>, mut text: &[u8]) -> Result<()> {
    while let Some(start) = text.iter().position(|&byte| byte > b' ') {
        text = &text[start..];
        let (value, length) = match fast_float2::parse_partial::<f64, _>(text) {
            Ok((value, length)) if text.get(length).is_none_or(|&byte| byte <= b' ') => (value, length),
            _ => fortran_value(Fields(text).word())?,
        };
        values.try_push(value as f32)?;
        text = &text[length..];
    }
    Ok(())
}

/// The first value in a word that is no plain number, and its length. In fixed columns, a minus may touch the number before.
#[inline(never)]
fn fortran_value(word: &[u8]) -> Result<(f64, usize)> {
    let is_sign = |at: &usize| b"+-".contains(&word[*at]) && word[at - 1].is_ascii_digit();
    let end = (1..word.len()).find(is_sign).unwrap_or(word.len());
    let value = real(&word[..end]).ok_or_else(|| ReadError::expected("a value", word))?;
    let digits = word[end..].iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
    let exponent_end = end + 1 + digits;
    let is_exponent = digits == LONG_EXPONENT_DIGITS && word.get(exponent_end) != Some(&b'.');
    match is_exponent.then(|| real(&word[end..exponent_end])).flatten() {
        Some(exponent) => Ok((value * 10f64.powf(exponent), exponent_end)),
        None => Ok((value, end)),
    }
}

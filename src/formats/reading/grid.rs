//! The values of a grid as text: numbers between blanks, any number of them to a line.

use super::{Fields, LineRun, NumberKind, NumberText, PlainNumbers, ReadError, Result, Scanner, WordTable, fail, real};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// Fortran leaves out the letter before an exponent with so many digits, as in `0.12345-100`.
const LONG_EXPONENT_DIGITS: usize = 3;
/// For each exponent of two digits, its power of ten and the inverse of that.
static POWERS_OF_TEN: [[f64; 2]; 100] = {
    let mut powers = [[1.0; 2]; 100];
    let mut exponent = 1;
    while exponent < powers.len() {
        let power = 10.0 * powers[exponent - 1][0];
        powers[exponent] = [power, 1.0 / power];
        exponent += 1;
    }
    powers
};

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

/// Adds the values of some lines. What comes before their exponents is converted with vector instructions.
fn add_values(values: &mut Vec<f32>, text: &[u8]) -> Result<()> {
    let table = WordTable::new(text)?;
    let words = table.word_edges();
    let scientific = words.iter().map(|&edges| Scientific::of(text, edges)).try_collect_vec()?;
    let mut mantissas = PlainNumbers::default();
    mantissas.convert(words.len(), NumberKind::Real, |index| {
        let Scientific { start, end, .. } = scientific[index];
        NumberText { text, end: end as usize, length: (end - start) as usize }
    })?;
    for (index, Scientific { factor, .. }) in scientific.iter().enumerate() {
        match mantissas.get(index) {
            Some(mantissa) => values.try_push((mantissa * factor) as f32)?,
            None => add_other_values(values, &text[words[index][0] as usize..words[index][1] as usize])?,
        }
    }
    Ok(())
}

/// A word without an exponent of the usual form, such as `E-05`, and the power of ten that stands for that.
#[derive(Clone, Copy)]
struct Scientific {
    start: u32,
    end: u32,
    factor: f64,
}

impl Scientific {
    #[inline(always)]
    fn of(text: &[u8], [start, end]: [u32; 2]) -> Self {
        match text[start as usize..end as usize] {
            [.., b'E' | b'e', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', units @ b'0'..=b'9'] => {
                let exponent = 10 * usize::from(tens - b'0') + usize::from(units - b'0');
                Self { start, end: end - 4, factor: POWERS_OF_TEN[exponent][usize::from(sign == b'-')] }
            }
            _ => Self { start, end, factor: 1.0 },
        }
    }
}

/// Adds the one or more values of a word of any other form.
#[inline(never)]
fn add_other_values(values: &mut Vec<f32>, mut word: &[u8]) -> Result<()> {
    while !word.is_empty() {
        let (value, length) = real(word).map_or_else(|| fortran_value(word), |value| Ok((value, word.len())))?;
        values.try_push(value as f32)?;
        word = &word[length..];
    }
    Ok(())
}

/// The first value in a word that is no plain number, and its length. In fixed columns, a minus may touch the number before.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let word = |_| {
            let mantissa = format!("{:.*}", random.usize(..19), 20.0 * random.f64() - 10.0);
            let exponent = random.i32(-30..30);
            [format!("{mantissa}E{exponent:+03}"), format!("{mantissa}e{exponent}"), mantissa][random.usize(..3)]
                .clone()
        };
        let words: Vec<String> = (0..20_000).map(word).collect();
        let mut values = Vec::new();
        add_values(&mut values, words.join(" ").as_bytes()).unwrap();
        assert_eq!(values.len(), words.len());
        for (word, value) in words.iter().zip(values) {
            let exact: f32 = word.parse().unwrap();
            assert!((value - exact).abs() <= f32::EPSILON * exact.abs(), "{word} is not {value}");
        }
    }
}

//! Lists of numbers that Fortran writes in columns of one width, where neighbours touch once they fill theirs.

use super::{Fields, LineRun, NumberKind, NumberText, PlainNumbers, ReadError, Result, Scanner, fail, lines, real};
use crate::progress::memory::{self, TryGrow};

/// How the numbers of a line are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberLayout {
    /// Each ends in the last of so many columns, which must not be 0.
    Columns(usize),
    /// By blanks.
    Words,
}

impl NumberLayout {
    /// Columns of a width, if a line has a decimal point at the same place in each. Else words.
    pub fn of(line: &[u8], width: usize) -> Self {
        let line = trim_end(line);
        let point = line.iter().position(|&byte| byte == b'.').filter(|&point| point < width);
        let is_aligned = |point: usize| line.chunks(width).all(|field| field.len() == width && field[point] == b'.');
        if point.is_some_and(is_aligned) { Self::Columns(width) } else { Self::Words }
    }

    /// The numbers of one line, if it has nothing else.
    pub fn reals(self, line: &[u8]) -> Option<Vec<f64>> {
        match self {
            Self::Columns(width) => {
                trim_end(line).chunks(width).map(|field| real(field).filter(|_| field.len() == width)).collect()
            }
            Self::Words => Fields(line).map(real).collect(),
        }
    }

    /// The numbers of a run of lines, read on all cores. `convert` gives nothing for a number that is not `what` it should be.
    pub fn read<T: Send + Sync>(
        self,
        input: &mut Scanner,
        run: LineRun,
        what: &str,
        convert: impl Fn(f64) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        input.batches(run, &mut values, |values, text| {
            let Self::Columns(width) = self else {
                return Fields(text).try_for_each(|word| {
                    Ok(values.try_push(real(word).and_then(&convert).ok_or_else(|| unexpected(what, word))?)?)
                });
            };
            let ends = field_ends(text, width)?;
            let mut numbers = PlainNumbers::default();
            numbers.convert(ends.len(), NumberKind::Real, |index| NumberText {
                text,
                end: ends[index],
                length: width,
            })?;
            values.make_room(ends.len())?;
            for (index, &end) in ends.iter().enumerate() {
                let field = || &text[end - width..end];
                values.push(numbers.real(index, field).and_then(&convert).ok_or_else(|| unexpected(what, field()))?);
            }
            Ok(())
        })?;
        Ok(values)
    }
}

/// Where each field of some whole lines ends.
fn field_ends(text: &[u8], width: usize) -> Result<Vec<usize>> {
    let mut ends = memory::with_capacity(text.len() / width)?;
    for line in lines(text)? {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let length = trim_end(line).len();
        if !length.is_multiple_of(width) {
            fail!("the line is cut short, or its numbers are not in columns that are {width} wide");
        }
        ends.extend((1..=length / width).map(|field| start + field * width));
    }
    Ok(ends)
}

#[cold]
fn unexpected(what: &str, field: &[u8]) -> ReadError {
    let error = ReadError::expected(what, field);
    if field.contains(&b'*') {
        error.and("the number was too large for its columns when it was written")
    } else {
        error
    }
}

/// Without the blanks and control characters at its end.
#[inline]
fn trim_end(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1)]
}

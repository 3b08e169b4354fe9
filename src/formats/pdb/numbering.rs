//! Atom and residue numbers that are too large for their columns.
//!
//! After 9999, cctbx goes on from `A000` in hybrid-36, OpenMM from `A000` in hexadecimal, and VMD from `2710`, which is
//! 10000 in hexadecimal. A field alone does not tell which, so it is first read by [`serial`] and then, in the light of
//! its neighbours, by [`renumber`].

use crate::formats::reading::integer;

pub const RESIDUE_WIDTH: u32 = 4;
pub const ATOM_WIDTH: u32 = 5;
/// Marks the value of a field that starts with a digit but has letters, so that it can only be hexadecimal.
const HEXADECIMAL: i32 = 1 << 30;
/// In a file that VMD has trimmed, numbers that are further apart than this do not continue each other.
const MAX_GAP: i32 = 1000;

/// A field as decimal or hybrid-36 where it can be, and else as hexadecimal with a mark. Equal fields give equal values.
#[inline]
pub fn serial(text: &[u8]) -> Option<i32> {
    integer(text).or_else(|| {
        let width = text.len() as u32;
        let text = str::from_utf8(text.trim_ascii()).ok().filter(|text| (1..=5).contains(&text.len()))?;
        let first = text.as_bytes()[0];
        if !first.is_ascii_alphabetic() || (text.len() as u32) < RESIDUE_WIDTH.min(width) {
            return u32::from_str_radix(text, 16).ok().map(|value| value as i32 | HEXADECIMAL);
        }
        let width = text.len() as u32;
        let lead = 36i32.pow(width - 1);
        let case = if first.is_ascii_lowercase() { 26 * lead } else { 0 };
        Some(i32::from_str_radix(text, 36).ok()? - 10 * lead + 10i32.pow(width) + case)
    })
}

/// The number that a value of [`serial`] stands for if nothing else is known.
pub fn unmarked(value: i32) -> i32 {
    if value >= HEXADECIMAL { value - HEXADECIMAL } else { value }
}

/// How a field was written, and its value if it is hexadecimal.
#[derive(Clone, Copy)]
enum NumberField {
    Digits(i32),
    /// It starts with a digit, and has letters.
    Mixed(i32),
    UpperCase(Option<i32>),
    LowerCase(Option<i32>),
}

impl NumberField {
    fn of(value: i32, width: u32) -> Self {
        let as_hexadecimal = |value: i32, radix: i32| {
            let digits = (0..width).rev().map(|place| value / radix.pow(place) % radix);
            digits.into_iter().try_fold(0, |number, digit| (digit < 16).then_some(16 * number + digit))
        };
        let lead = 36i32.pow(width - 1);
        match value.saturating_sub(10i32.pow(width)) {
            _ if value >= HEXADECIMAL => Self::Mixed(unmarked(value)),
            ..0 => Self::Digits(as_hexadecimal(value, 10).unwrap_or(0)),
            beyond if beyond < 26 * lead => Self::UpperCase(as_hexadecimal(beyond + 10 * lead, 36)),
            beyond => Self::LowerCase(as_hexadecimal(beyond - 16 * lead, 36)),
        }
    }
}

/// Turns the values that [`serial`] gave for a column into the numbers that were meant.
pub fn renumber(values: &mut [i32], width: u32, is_by_openmm: bool) {
    let last_decimal = 10i32.pow(width) - 1;
    if values.iter().copied().max().is_none_or(|largest| largest < last_decimal) {
        return;
    }
    if is_openmm_numbering(values, width, is_by_openmm) {
        renumber_as_openmm(values, width)
    } else {
        renumber_as_vmd(values, width)
    }
}

/// Whether no letter is beyond F, and either the header or a step such as that from `A00F` to `A010` tells so.
fn is_openmm_numbering(values: &[i32], width: u32, is_by_openmm: bool) -> bool {
    let mut is_shown = false;
    let mut previous = None;
    for &value in values.iter().filter(|&&value| value >= 10i32.pow(width)) {
        match NumberField::of(value, width) {
            NumberField::UpperCase(Some(number)) => {
                is_shown |= is_by_openmm || number % 16 == 0 && previous == Some(number - 1);
                previous = Some(number);
            }
            NumberField::UpperCase(None) | NumberField::LowerCase(_) => return false,
            NumberField::Digits(_) | NumberField::Mixed(_) => {}
        }
    }
    is_shown
}

/// After `FFFF`, OpenMM goes on from 0.
fn renumber_as_openmm(values: &mut [i32], width: u32) {
    let first_overflow = 10i32.pow(width);
    let shift = 10 * 16i32.pow(width - 1) - first_overflow;
    let period = 16i32.pow(width);
    let mut previous = 0;
    for value in values {
        let next = previous + 1;
        *value = match NumberField::of(*value, width) {
            NumberField::Digits(number) | NumberField::Mixed(number) | NumberField::UpperCase(Some(number))
                if next >= first_overflow && number == (next + shift) % period =>
            {
                next
            }
            NumberField::UpperCase(Some(number)) => number - shift,
            _ => unmarked(*value),
        };
        previous = *value;
    }
}

/// It leaves decimal and hybrid-36 numbers as they are.
fn renumber_as_vmd(values: &mut [i32], width: u32) {
    let first_overflow = 10i32.pow(width);
    let first_mixed = values.iter().position(|&value| value >= HEXADECIMAL);
    let max_gap = if first_mixed.is_some() { MAX_GAP } else { 1 };
    // A trimmed file may start among the hexadecimal numbers.
    let mut previous = first_mixed.map_or(0, |index| unmarked(values[index]) - index as i32 - 1);
    for value in values {
        *value = match *value {
            value if first_mixed.is_none() && (previous < first_overflow - 1 || value >= first_overflow) => value,
            value => match NumberField::of(value, width) {
                NumberField::Digits(number)
                    if number >= first_overflow && (1..=max_gap).contains(&(number - previous)) =>
                {
                    number
                }
                NumberField::LowerCase(Some(number)) => number,
                _ => unmarked(value),
            },
        };
        previous = *value;
    }
}

//! Numbers in text. Plain decimals are converted here as they are scanned; the rest go to `fast_float2`.

use glam::Vec3;

use super::{MAX_ATOMS, ReadError, Result, fail};

/// A number between blanks, which may be NaN or infinite. Fortran's `1.0D+00` and Mathematica's `1.0*^0` are numbers.
#[inline(always)]
pub fn real(text: &[u8]) -> Option<f64> {
    match leading_decimal(text) {
        Some((value, [])) => Some(value),
        _ if text.is_empty() => None,
        _ => any_real(text),
    }
}

/// A whole number between blanks.
#[inline(always)]
pub fn integer(text: &[u8]) -> Option<i32> {
    match leading_integer(text) {
        Some((value, [])) => Some(value),
        _ if text.is_empty() => None,
        _ => any_integer(text),
    }
}

/// A number of atoms or bonds from a header.
pub fn count(text: &[u8], what: &str) -> Result<usize> {
    match real(text).filter(|count| *count >= 0.0 && count.fract() == 0.0) {
        Some(count) if count <= 8.0 * MAX_ATOMS as f64 => Ok(count as usize),
        Some(count) => fail!("{count} is too many {what}"),
        None => Err(ReadError::expected(&format!("the number of {what}"), text)),
    }
}

/// A residue's number, and the insertion code that touches it or else 0.
pub fn residue_number(text: &[u8]) -> Result<(i32, u8)> {
    let insertion = text.last().copied().filter(u8::is_ascii_alphabetic);
    let number = integer(&text[..text.len() - usize::from(insertion.is_some())]);
    Ok((number.ok_or_else(|| ReadError::expected("a residue number", text))?, insertion.unwrap_or(0)))
}

/// A number as a coordinate, if it is finite as one.
#[inline(always)]
pub fn coordinate(value: Option<f64>, text: &[u8]) -> Result<f32> {
    value.and_then(finite).ok_or_else(|| ReadError::expected("a coordinate", text))
}

/// A number as an `f32`, if it is finite as one.
#[inline(always)]
pub fn finite(value: f64) -> Option<f32> {
    Some(value as f32).filter(|value| value.is_finite())
}

/// Three finite coordinates.
#[inline(always)]
pub fn position([x, y, z]: [&[u8]; 3]) -> Result<Vec3> {
    Ok(Vec3::new(coordinate(real(x), x)?, coordinate(real(y), y)?, coordinate(real(z), z)?))
}

fn any_integer(text: &[u8]) -> Option<i32> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

fn any_real(text: &[u8]) -> Option<f64> {
    let text = text.trim_ascii();
    match fast_float2::parse_partial(text).ok()? {
        (value, length) if length == text.len() => Some(value),
        (value, length) => match &text[length..] {
            [b'D' | b'd', exponent @ ..] | [b'*', b'^', exponent @ ..] => Some(value * 10f64.powi(integer(exponent)?)),
            _ => None,
        },
    }
}

/// The plain decimal that is the first word of a text, and what follows it.
#[inline(always)]
pub(super) fn leading_decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    const POWERS: [f64; 19] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18];
    let (sign, start) = sign(text);
    let (whole, point) = digits(text, start, 0);
    let first = point + usize::from(text.get(point) == Some(&b'.'));
    let (value, rest) = digits_by_eight(text, first, whole);
    let (value, end) = digits(text, rest, value);
    let is_plain = (1..POWERS.len()).contains(&(point - start + end - first)) && ends_word(text, end);
    is_plain.then(|| ((sign * value) as f64 / POWERS[end - first], &text[end..]))
}

/// The short integer that is the first word of a text, and what follows it.
#[inline(always)]
pub(super) fn leading_integer(text: &[u8]) -> Option<(i32, &[u8])> {
    let (sign, start) = sign(text);
    let (value, end) = digits(text, start, 0);
    ((1..=9).contains(&(end - start)) && ends_word(text, end)).then(|| ((sign * value) as i32, &text[end..]))
}

/// The sign of the first word, and where its digits start.
#[inline(always)]
fn sign(text: &[u8]) -> (i64, usize) {
    let start = text.iter().position(|&byte| byte != b' ').unwrap_or(0);
    if text.get(start) == Some(&b'-') { (-1, start + 1) } else { (1, start) }
}

/// Adds the digits from a place on to those of `value`, and gives where they end.
#[inline(always)]
fn digits(text: &[u8], mut at: usize, mut value: i64) -> (i64, usize) {
    while let Some(digit @ 0..=9) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    (value, at)
}

/// The same, for as long as there are eight digits in a row. Neighbours are joined in twos, fours and eights.
#[inline(always)]
fn digits_by_eight(text: &[u8], mut at: usize, mut value: i64) -> (i64, usize) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    while let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let digits = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
        if (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0) != 0 {
            break;
        }
        let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        let eight = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
        value = value.wrapping_mul(100_000_000).wrapping_add(eight as i64);
        at += bytes.len();
    }
    (value, at)
}

#[inline(always)]
fn ends_word(text: &[u8], at: usize) -> bool {
    text.get(at).is_none_or(|&byte| byte <= b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..300_000 {
            let alphabet = b"01234567890123456789  ..-+e\t/:\0\xb0\xff";
            let text: Vec<u8> = (0..random.usize(..11)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let plain = String::from_utf8_lossy(text.trim_ascii());
            assert_eq!(real(&text), plain.parse().ok(), "{text:?}");
            assert_eq!(integer(&text), plain.parse().ok(), "{text:?}");
            accepted += usize::from(leading_decimal(&text).is_some());
        }
        assert!(accepted > 10_000);
    }

    #[test]
    fn long_decimals_are_too() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut text = format!("{:.*}", random.usize(8..20), 200.0 * random.f64() - 100.0).into_bytes();
            let exact: f64 = str::from_utf8(&text).unwrap().parse().unwrap();
            assert!((real(&text).unwrap() - exact).abs() <= 2.0 * f64::EPSILON * exact.abs(), "{exact}");
            let place = random.usize(1..text.len() - 1);
            text[place] = b"/:?@\xb5"[random.usize(..5)];
            assert_eq!(real(&text), None);
        }
    }
}

//! Short decimals converted eight at a time: leading blanks, perhaps a minus, and digits with at most one point.
//!
//! Nearly all numbers in a large file are such. Any other text is left to [`real`] and [`integer`].

use fearless_simd::{Simd, dispatch, f64x8, prelude::*, u8x64, u16x32, u32x16, u64x8};

use super::{integer, real};
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// Numbers to a vector, and the most bytes of one.
const LANES: usize = 8;
const MAX_BYTES: usize = 8;

const BLANKS: u64 = u64::from_le_bytes([b' '; MAX_BYTES]);

/// Whether numbers may have a point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberKind {
    Real,
    Integer,
}

/// A short text at the end of a word, with each byte XORed with a blank. Any other text is all blanks.
#[derive(Clone, Copy)]
pub struct ShortText(u64);

impl ShortText {
    pub const NONE: Self = Self(0);

    /// The `length` bytes of a text before `end`. They should have some more before them, or they are not taken.
    #[inline(always)]
    pub fn before(text: &[u8], end: usize, length: usize) -> Self {
        /// By the length, the bytes of a word that are kept.
        const KEPT: [u64; MAX_BYTES + 2] = {
            let mut masks = [0; MAX_BYTES + 2];
            let mut length = 1;
            while length <= MAX_BYTES {
                masks[length] = u64::MAX << (8 * (MAX_BYTES - length));
                length += 1;
            }
            masks
        };
        match text.get(end.wrapping_sub(MAX_BYTES)..end).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => Self((u64::from_le_bytes(bytes) ^ BLANKS) & KEPT[length.min(MAX_BYTES + 1)]),
            None => Self::NONE,
        }
    }
}

/// The values of some texts, as far as they are short and plain.
#[derive(Default)]
pub struct PlainNumbers {
    /// The texts, and then the bits of their values, which are NaN for the others.
    words: Vec<u64>,
}

impl PlainNumbers {
    /// Replaces the values by those of so many texts.
    #[inline(always)]
    pub fn convert(
        &mut self,
        count: usize,
        kind: NumberKind,
        text: impl Fn(usize) -> ShortText,
    ) -> Result<(), Stopped> {
        self.words.try_resize(count.next_multiple_of(LANES), 0)?;
        for (index, word) in self.words[..count].iter_mut().enumerate() {
            *word = text(index).0;
        }
        convert_words(&mut self.words, kind);
        Ok(())
    }

    /// The value of one of the texts, if it is plain.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<f64> {
        Some(f64::from_bits(self.words[index])).filter(|value| !value.is_nan())
    }

    /// What [`real`] gives for one of the texts, which is asked for only if it is not plain.
    #[inline(always)]
    pub fn real<'a>(&self, index: usize, text: impl FnOnce() -> &'a [u8]) -> Option<f64> {
        match self.get(index) {
            None => other_real(text()),
            plain => plain,
        }
    }

    /// The same for [`integer`], if they were converted as integers.
    #[inline(always)]
    pub fn integer<'a>(&self, index: usize, text: impl FnOnce() -> &'a [u8]) -> Option<i32> {
        match self.get(index) {
            None => other_integer(text()),
            Some(plain) => Some(plain as i32),
        }
    }
}

/// These keep the loops over plain numbers short.
#[inline(never)]
fn other_real(text: &[u8]) -> Option<f64> {
    real(text)
}

#[inline(never)]
fn other_integer(text: &[u8]) -> Option<i32> {
    integer(text)
}

fn convert_words(words: &mut [u64], kind: NumberKind) {
    dispatch!(crate::simd::level(), simd => {
        for words in words.as_chunks_mut::<LANES>().0 {
            *words = values(simd, u64x8::load_array(simd, *words) ^ BLANKS, kind).bitcast::<u64x8<_>>().to_array();
        }
    });
}

#[inline(always)]
fn values<S: Simd>(simd: S, words: u64x8<S>, kind: NumberKind) -> f64x8<S> {
    // These are masks of whole bytes. The first byte of a text is the lowest of its word.
    let bytes: u8x64<S> = words.bitcast();
    let digits: u64x8<S> = (bytes - b'0').simd_lt(10).to_vector().bitcast();
    let blanks: u64x8<S> = bytes.simd_eq(b' ').to_vector().bitcast();
    let minus: u64x8<S> = bytes.simd_eq(b'-').to_vector().bitcast();
    let point: u64x8<S> = bytes.simd_eq(b'.').to_vector().bitcast();

    let point_bit = point & (!point + 1);
    let allowed_point = if kind == NumberKind::Real { (point_bit << 8) - point_bit } else { u64x8::splat(simd, 0) };
    let allowed_minus = minus & (blanks << 8 | 0xff);
    let allowed_blanks = blanks & !(blanks + 1);
    let is_plain = (digits | allowed_point | allowed_minus | allowed_blanks).simd_eq(u64::MAX) & digits.simd_ne(0);

    // The digits before the point move up into its place, which is then that of the units.
    let has_point = point.simd_ne(0);
    let before_point = has_point.select(point_bit - 1, point);
    let digits = words & digits & u64::from_le_bytes([0x0f; MAX_BYTES]);
    let number = decimal(digits & !before_point | (digits & before_point) << 8);
    let one = decimal(has_point.select(point_bit, u64x8::splat(simd, 1 << 56)));
    let value = number / one;
    let value = minus.simd_eq(0).select(value, f64x8::splat(simd, 0.0) - value);
    is_plain.select(value, f64x8::splat(simd, f64::NAN))
}

/// The number that each word's bytes are the digits of. Neighbours are joined in twos, fours and eights.
#[inline(always)]
fn decimal<S: Simd>(digits: u64x8<S>) -> f64x8<S> {
    /// The lowest bit of this float's mantissa counts 1.
    const UNIT_STEPS: f64 = (1u64 << (f64::MANTISSA_DIGITS - 1)) as f64;
    let twos = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    let fours = (twos.bitcast::<u32x16<S>>() * (100 << 16 | 1)) >> 16;
    let high: u64x8<S> = (fours * 10_000).bitcast();
    let eights = (high & u64::from(u32::MAX)) + (fours.bitcast::<u64x8<S>>() >> 32);
    (eights | UNIT_STEPS.to_bits()).bitcast::<f64x8<S>>() - UNIT_STEPS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_those_of_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"01234567890123456789  ..--+e\t/:\0\xb0";
        let text = |_| (0..random.usize(..10)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let texts: Vec<Vec<u8>> = (0..100_000).map(text).collect();
        let short = |index: usize| {
            let text = &texts[index];
            ShortText::before(&[b"12345678", &text[..]].concat(), 8 + text.len(), text.len())
        };
        let mut reals = PlainNumbers::default();
        let mut integers = PlainNumbers::default();
        reals.convert(texts.len(), NumberKind::Real, short).unwrap();
        integers.convert(texts.len(), NumberKind::Integer, short).unwrap();
        for (index, text) in texts.iter().enumerate() {
            let trimmed = String::from_utf8_lossy(text.trim_ascii());
            assert_eq!(reals.real(index, || text), trimmed.parse().ok(), "{text:?}");
            assert_eq!(integers.integer(index, || text), trimmed.parse().ok(), "{text:?}");
        }
        assert!((0..texts.len()).filter(|&index| reals.real(index, || b"").is_some()).count() > 10_000);
    }
}

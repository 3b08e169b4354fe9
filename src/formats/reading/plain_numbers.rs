//! Decimals of up to sixteen bytes, converted eight at a time: leading blanks, perhaps a minus, and digits with at most one point.
//!
//! Nearly all numbers in a large file are such. Any other text is left to [`real`] and [`integer`].

use fearless_simd::{Simd, dispatch, f64x8, mask64x8, prelude::*, u8x64, u16x32, u32x16, u64x8};

use super::{integer, real};
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// Numbers to a vector, and bytes to a word. A number is one word, or a head and a tail.
const LANES: usize = 8;
const WORD: usize = 8;

const BLANKS: u64 = u64::from_le_bytes([b' '; WORD]);
const NO_NUMBER: u64 = 0;

/// Whether numbers may have a point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberKind {
    Real,
    Integer,
}

/// The last bytes of a text, up to `end`, that may be a number.
#[derive(Clone, Copy, Default)]
pub struct NumberText<'a> {
    pub text: &'a [u8],
    pub end: usize,
    pub length: usize,
}

impl NumberText<'_> {
    /// The word that ends so many bytes before its end, filled up with blanks. It is no number if the text is too short
    /// to load it from.
    #[inline(always)]
    fn word(self, skipped: usize) -> u64 {
        /// By their number, the last bytes of a word.
        const KEPT: [u64; WORD + 1] = {
            let mut masks = [0; WORD + 1];
            let mut count = 1;
            while count <= WORD {
                masks[count] = u64::MAX << (8 * (WORD - count));
                count += 1;
            }
            masks
        };
        let end = self.end.wrapping_sub(skipped);
        match self.text.get(end.wrapping_sub(WORD)..end).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => {
                let kept = KEPT[self.length.saturating_sub(skipped).min(WORD)];
                (u64::from_le_bytes(bytes) ^ BLANKS) & kept ^ BLANKS
            }
            None => NO_NUMBER,
        }
    }
}

/// The values of some texts, as far as they are short and plain.
#[derive(Default)]
pub struct PlainNumbers {
    /// The tails of the texts, and then the bits of their values, which are NaN for the others.
    words: Vec<u64>,
    /// Their heads, if any has one.
    heads: Vec<u64>,
}

impl PlainNumbers {
    /// Replaces the values by those of so many texts.
    #[inline(always)]
    pub fn convert<'a>(
        &mut self,
        count: usize,
        kind: NumberKind,
        text: impl Fn(usize) -> NumberText<'a>,
    ) -> Result<(), Stopped> {
        self.words.try_resize(count.next_multiple_of(LANES), NO_NUMBER)?;
        let mut longest = 0;
        for (index, word) in self.words[..count].iter_mut().enumerate() {
            let text = text(index);
            *word = text.word(0);
            longest = longest.max(text.length);
        }
        self.heads.clear();
        if longest > WORD {
            self.heads.try_resize(self.words.len(), NO_NUMBER)?;
            for (index, head) in self.heads[..count].iter_mut().enumerate() {
                let text = text(index);
                *head = if text.length <= 2 * WORD { text.word(WORD) } else { NO_NUMBER };
            }
        }
        convert_words(&mut self.words, &self.heads, kind);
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
        let value = f64::from_bits(self.words[index]);
        if value.abs() <= i32::MAX.into() { Some(value as i32) } else { other_integer(text()) }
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

fn convert_words(words: &mut [u64], heads: &[u64], kind: NumberKind) {
    dispatch!(crate::simd::level(), simd => {
        let heads = heads.as_chunks().0;
        for (index, words) in words.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut numbers = Decimals::of(simd, u64x8::load_array(simd, *words), kind);
            if let Some(&heads) = heads.get(index) {
                numbers = numbers.after(Decimals::of(simd, u64x8::load_array(simd, heads), kind));
            }
            *words = numbers.values().bitcast::<u64x8<_>>().to_array();
        }
    });
}

/// Eight texts, taken apart.
#[derive(Clone, Copy)]
struct Decimals<S: Simd> {
    /// Whether they have leading blanks, a minus, digits and a point, or some of those, and nothing else.
    is_plain: mask64x8<S>,
    /// These are masks of whole bytes. The first byte of a text is the lowest of its word.
    blanks: u64x8<S>,
    minus: u64x8<S>,
    digits: u64x8<S>,
    has_point: mask64x8<S>,
    /// The digits as one number, and the power of ten that the point divides it by.
    number: f64x8<S>,
    divisor: f64x8<S>,
}

impl<S: Simd> Decimals<S> {
    #[inline(always)]
    fn of(simd: S, words: u64x8<S>, kind: NumberKind) -> Self {
        let bytes: u8x64<S> = words.bitcast();
        let digits: u64x8<S> = (bytes - b'0').simd_lt(10).to_vector().bitcast();
        let blanks: u64x8<S> = bytes.simd_eq(b' ').to_vector().bitcast();
        let minus: u64x8<S> = bytes.simd_eq(b'-').to_vector().bitcast();
        let point: u64x8<S> = bytes.simd_eq(b'.').to_vector().bitcast();

        let point_bit = point & (!point + 1);
        let allowed_point = if kind == NumberKind::Real { (point_bit << 8) - point_bit } else { u64x8::splat(simd, 0) };
        let allowed_minus = minus & (blanks << 8 | 0xff);
        let allowed_blanks = blanks & !(blanks + 1);
        let is_plain = (digits | allowed_point | allowed_minus | allowed_blanks).simd_eq(u64::MAX);

        // The digits before the point move up into its place, which is then that of the units.
        let has_point = point.simd_ne(0);
        let before_point = has_point.select(point_bit - 1, point);
        let values = words & digits & u64::from_le_bytes([0x0f; WORD]);
        let number = decimal(values & !before_point | (values & before_point) << 8);
        let divisor = decimal(has_point.select(point_bit, u64x8::splat(simd, 1 << 56)));
        Self { is_plain, blanks, minus, digits, has_point, number, divisor }
    }

    /// These as the tails of some heads. The products are exact, and a sum is rounded only where nothing divides it.
    #[inline(always)]
    fn after(self, head: Self) -> Self {
        let whole_word = f64x8::splat(self.number.simd, 1e8);
        let may_follow = (self.blanks | self.minus).simd_eq(0) & !(head.has_point & self.has_point);
        Self {
            is_plain: self.is_plain & head.is_plain & (may_follow | head.blanks.simd_eq(u64::MAX)),
            minus: head.minus | self.minus,
            number: head.number * self.has_point.select(whole_word / 10.0, whole_word) + self.number,
            divisor: head.has_point.select(head.divisor * whole_word, self.divisor),
            ..self
        }
    }

    /// NaN where a text is no plain number.
    #[inline(always)]
    fn values(self) -> f64x8<S> {
        let simd = self.number.simd;
        let value = self.number / self.divisor;
        let value = self.minus.simd_eq(0).select(value, f64x8::splat(simd, 0.0) - value);
        (self.is_plain & self.digits.simd_ne(0)).select(value, f64x8::splat(simd, f64::NAN))
    }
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
        let text = |index: usize| {
            // Every second text is mostly digits, so that long ones are numbers too.
            let mut byte = || {
                if index % 2 == 1 && random.u8(..) < 200 {
                    random.u8(b'0'..=b'9')
                } else {
                    alphabet[random.usize(..alphabet.len())]
                }
            };
            (0..index % 17).map(|_| byte()).collect()
        };
        let texts: Vec<Vec<u8>> = (0..100_000).map(text).collect();
        let padded: Vec<Vec<u8>> = texts.iter().map(|text| [b"1234567812345678", &text[..]].concat()).collect();
        let short =
            |index: usize| NumberText { text: &padded[index], end: padded[index].len(), length: texts[index].len() };
        let mut reals = PlainNumbers::default();
        let mut integers = PlainNumbers::default();
        reals.convert(texts.len(), NumberKind::Real, short).unwrap();
        integers.convert(texts.len(), NumberKind::Integer, short).unwrap();
        for (index, text) in texts.iter().enumerate() {
            let trimmed = String::from_utf8_lossy(text.trim_ascii());
            assert_eq!(reals.real(index, || text), trimmed.parse().ok(), "{text:?}");
            assert_eq!(integers.integer(index, || text), trimmed.parse().ok(), "{text:?}");
        }
        let plain = (0..texts.len()).filter(|&index| reals.get(index).is_some());
        assert!(plain.filter(|&index| texts[index].len() > WORD).count() > 5000);
    }
}

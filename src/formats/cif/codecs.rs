//! The seven encodings of a BinaryCIF column, which are undone from the last to the first.

use std::borrow::Cow;

use rmpv::ValueRef;

use crate::formats::reading::{ReadError, Result, fail};
use crate::model::Labels;
use crate::progress::memory::{self, TryCollect};

/// The most encodings of one array. Writers use up to five.
const MAX_ENCODINGS: usize = 16;

/// A MessagePack map.
#[derive(Clone, Copy)]
pub struct MessageValue<'a>(pub &'a ValueRef<'a>);

impl<'a> MessageValue<'a> {
    /// The value of a key, unless it is missing or nil.
    pub fn get(self, key: &str) -> Result<Self> {
        let ValueRef::Map(entries) = self.0 else { return Err(missing_key(key)) };
        let is_key = |found: &ValueRef| matches!(found, ValueRef::String(found) if found.as_bytes() == key.as_bytes());
        let found = entries.iter().find(|(found, value)| is_key(found) && *value != ValueRef::Nil);
        found.map(|(_, value)| Self(value)).ok_or_else(|| missing_key(key))
    }

    pub fn list(self, key: &str) -> Result<Vec<Self>> {
        Ok(self.get(key)?.0.as_array().ok_or_else(|| missing_key(key))?.iter().map(Self).collect())
    }

    pub fn bytes(self, key: &str) -> Result<&'a [u8]> {
        match self.get(key)?.0 {
            ValueRef::String(text) => Ok(text.as_bytes()),
            ValueRef::Binary(bytes) => Ok(bytes),
            _ => Err(missing_key(key)),
        }
    }

    pub fn number(self, key: &str) -> Result<f64> {
        match *self.get(key)?.0 {
            ValueRef::Integer(number) => number.as_f64().ok_or_else(|| missing_key(key)),
            ValueRef::F32(number) => Ok(number.into()),
            ValueRef::F64(number) => Ok(number),
            ValueRef::Boolean(truth) => Ok(u8::from(truth).into()),
            _ => Err(missing_key(key)),
        }
    }
}

fn missing_key(key: &str) -> ReadError {
    ReadError::new(format_args!("the BinaryCIF lacks a proper \"{key}\""))
}

pub enum DecodedArray<'a> {
    Integers(Vec<i32>),
    Reals(Vec<f64>),
    Texts {
        distinct: Vec<Cow<'a, [u8]>>,
        /// Each row's index among them. One outside them stands for no text.
        indices: Vec<i32>,
    },
}

impl DecodedArray<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Integers(values) | Self::Texts { indices: values, .. } => values.len(),
            Self::Reals(values) => values.len(),
        }
    }

    /// The text of a row, which is empty in an array of numbers.
    #[inline]
    pub fn text(&self, row: usize) -> &[u8] {
        match self {
            Self::Texts { distinct, indices } => distinct.get(indices[row] as usize).map_or(b"", |text| text),
            _ => b"",
        }
    }

    pub fn into_integers(self) -> Result<Vec<i32>> {
        let Self::Integers(values) = self else { fail!("an encoding needs integers, but is given others") };
        Ok(values)
    }

    pub fn into_texts(self) -> Result<Self> {
        let mut texts = Labels::default();
        match &self {
            Self::Integers(values) => values.iter().try_for_each(|value| texts.push(value.to_string().as_bytes()))?,
            Self::Reals(values) => values.iter().try_for_each(|value| texts.push(value.to_string().as_bytes()))?,
            Self::Texts { .. } => return Ok(self),
        }
        let distinct = texts.table().iter().map(|text| text.clone().into_bytes().into()).try_collect_vec()?;
        Ok(Self::Texts { distinct, indices: texts.codes().iter().map(|&code| code as i32).try_collect_vec()? })
    }
}

/// Decodes an array of about `rows` values. No step may expand to many more.
pub fn decode<'a>(data: &'a [u8], encodings: &[MessageValue<'a>], rows: usize) -> Result<DecodedArray<'a>> {
    let Some((&last, earlier)) = encodings.split_last().filter(|_| encodings.len() <= MAX_ENCODINGS) else {
        fail!("an array has {} encodings", encodings.len());
    };
    let array = match last.bytes("kind")? {
        b"ByteArray" => byte_array(data, last.number("type")? as u8)?,
        b"StringArray" => string_array(data, last, rows)?,
        other => return Err(ReadError::expected("the encoding ByteArray or StringArray", other)),
    };
    earlier.iter().try_rfold(array, |array, &encoding| apply_decoding(encoding, array.into_integers()?, rows))
}

/// `kind` is the code of a data type in the specification.
fn byte_array(data: &[u8], kind: u8) -> Result<DecodedArray<'static>> {
    fn each<const N: usize, T: Into<U>, U>(data: &[u8], from_bytes: impl Fn([u8; N]) -> T) -> Result<Vec<U>> {
        Ok(data.as_chunks().0.iter().map(|&bytes| from_bytes(bytes).into()).try_collect_vec()?)
    }
    Ok(match kind {
        1 => DecodedArray::Integers(each(data, i8::from_le_bytes)?),
        2 => DecodedArray::Integers(each(data, i16::from_le_bytes)?),
        3 | 6 => DecodedArray::Integers(each(data, i32::from_le_bytes)?),
        4 => DecodedArray::Integers(each(data, u8::from_le_bytes)?),
        5 => DecodedArray::Integers(each(data, u16::from_le_bytes)?),
        32 => DecodedArray::Reals(each(data, f32::from_le_bytes)?),
        33 => DecodedArray::Reals(each(data, f64::from_le_bytes)?),
        _ => fail!("{kind} is no type of array"),
    })
}

fn string_array<'a>(data: &'a [u8], encoding: MessageValue<'a>, rows: usize) -> Result<DecodedArray<'a>> {
    let text = encoding.bytes("stringData")?;
    let offsets =
        decode(encoding.bytes("offsets")?, &encoding.list("offsetEncoding")?, rows.max(text.len()))?.into_integers()?;
    // Offsets count characters.
    let starts: Vec<usize> =
        (0..=text.len()).filter(|&at| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80)).try_collect_vec()?;
    let start = |offset: i32| starts.get(offset as usize).copied().unwrap_or(text.len());
    let texts = offsets.windows(2).map(|ends| text.get(start(ends[0])..start(ends[1])).unwrap_or_default().into());
    let indices = decode(data, &encoding.list("dataEncoding")?, rows)?.into_integers()?;
    Ok(DecodedArray::Texts { distinct: texts.try_collect_vec()?, indices })
}

fn apply_decoding(encoding: MessageValue, mut values: Vec<i32>, rows: usize) -> Result<DecodedArray<'static>> {
    Ok(match encoding.bytes("kind")? {
        // ModelServer passes plain arrays through this encoding twice.
        b"ByteArray" => {
            byte_array(&values.iter().map(|&byte| byte as u8).try_collect_vec()?, encoding.number("type")? as u8)?
        }
        b"FixedPoint" => {
            let factor = encoding.number("factor")?;
            DecodedArray::Reals(values.into_iter().map(|value| f64::from(value) / factor).try_collect_vec()?)
        }
        b"IntervalQuantization" => {
            let least = encoding.number("min")?;
            let most = encoding.number("max")?;
            let step = (most - least) / (encoding.number("numSteps")? - 1.0);
            DecodedArray::Reals(values.into_iter().map(|value| least + step * f64::from(value)).try_collect_vec()?)
        }
        b"RunLength" => {
            let runs = values.as_chunks().0.iter().map(|&[value, length]| (value, length.max(0) as usize));
            let length: usize = runs.clone().map(|(_, length)| length).sum();
            if length > 2 * rows + 2 {
                fail!("runs of {length} values are too long for {rows} rows");
            }
            let mut expanded = memory::with_capacity(length)?;
            runs.for_each(|(value, length)| expanded.resize(expanded.len() + length, value));
            DecodedArray::Integers(expanded)
        }
        b"Delta" => {
            let mut sum = encoding.number("origin").unwrap_or(0.0) as i32;
            for value in &mut values {
                sum = sum.wrapping_add(*value);
                *value = sum;
            }
            DecodedArray::Integers(values)
        }
        b"IntegerPacking" => {
            // A value at either limit of its type is to be added to the next.
            let limits = match (encoding.number("byteCount")? == 1.0, encoding.number("isUnsigned")? != 0.0) {
                (true, true) => [u8::MAX.into(); 2],
                (true, false) => [i8::MIN.into(), i8::MAX.into()],
                (false, true) => [u16::MAX.into(); 2],
                (false, false) => [i16::MIN.into(), i16::MAX.into()],
            };
            let mut carried = 0i32;
            values.retain_mut(|value| {
                let ends = !limits.contains(value);
                *value = value.wrapping_add(carried);
                carried = if ends { 0 } else { *value };
                ends
            });
            DecodedArray::Integers(values)
        }
        other => return Err(ReadError::expected("an encoding of integers", other)),
    })
}

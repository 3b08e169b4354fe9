//! The value of a parameter, whatever its type, and the values that one may take.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Choice, Colour, Variant, choice};

/// The value of any parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// On or off.
    Switch(bool),
    /// A finite number.
    Number(f64),
    /// The name of a choice, or the code of a colour.
    Text(String),
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Switch(on) => on.hash(hasher),
            Self::Number(number) => number.to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(on) => formatter.write_str(if *on { "on" } else { "off" }),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// The values that a parameter may take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Domain {
    /// On or off.
    Switch,
    /// A number in a range, ends included.
    Number {
        /// The least.
        min: f64,
        /// The greatest.
        max: f64,
        /// Whether it has no fraction.
        is_whole: bool,
    },
    /// A colour.
    Colour,
    /// One of a list.
    Choice {
        /// What one of them is called.
        kind: &'static str,
        /// The list.
        variants: &'static [Variant],
    },
}

impl Domain {
    /// The same with its numbers kept to a range.
    pub const fn within(self, min: f64, max: f64) -> Self {
        match self {
            Self::Number { is_whole, .. } => Self::Number { min, max, is_whole },
            _ => panic!("only numbers have a range"),
        }
    }

    /// The value that a text stands for, in its one stored spelling.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        match self {
            Self::Switch => parse_switch(text).map(Value::Switch),
            Self::Number { min, max, is_whole } => {
                let fits = |number: &f64| (min..=max).contains(number) && !(is_whole && number.fract() != 0.0);
                let kind = if is_whole { "a whole number" } else { "a number" };
                let number = text.parse().ok().filter(fits);
                number
                    .map(Value::Number)
                    .ok_or_else(|| format!("expected {kind} from {min} to {max}, but found {text:?}"))
            }
            Self::Colour => text.parse().map(Colour::into_value),
            Self::Choice { kind, variants } => {
                choice::position(kind, variants, text).map(|index| Value::Text(variants[index].names.first().into()))
            }
        }
    }
}

/// On or off, in any of their spellings. Nothing counts as on.
pub fn parse_switch(text: &str) -> Result<bool, String> {
    match &*text.to_ascii_lowercase() {
        "" | "on" | "1" | "true" | "yes" => Ok(true),
        "off" | "0" | "false" | "no" => Ok(false),
        _ => Err(format!("expected on or off, but found {text:?}")),
    }
}

/// A type that a parameter can have.
pub trait ValueType: Copy {
    /// The values that it can hold.
    const DOMAIN: Domain;

    /// The same as a value of no particular type.
    fn into_value(self) -> Value;

    /// The reverse, unless the value is of another type.
    fn from_value(value: &Value) -> Option<Self>;
}

impl ValueType for bool {
    const DOMAIN: Domain = Domain::Switch;

    fn into_value(self) -> Value {
        Value::Switch(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Switch(on) = *value { Some(on) } else { None }
    }
}

impl ValueType for f32 {
    const DOMAIN: Domain = Domain::Number { min: -1e30, max: 1e30, is_whole: false };

    /// By way of its shortest text, a single-precision number gains no false digits.
    fn into_value(self) -> Value {
        Value::Number(self.to_string().parse().unwrap_or_default())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Number(number) = *value { Some(number as f32) } else { None }
    }
}

impl ValueType for u32 {
    const DOMAIN: Domain = Domain::Number { min: 0.0, max: u32::MAX as f64, is_whole: true };

    fn into_value(self) -> Value {
        Value::Number(self.into())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Number(number) = *value { Some(number as u32) } else { None }
    }
}

impl ValueType for Colour {
    const DOMAIN: Domain = Domain::Colour;

    fn into_value(self) -> Value {
        Value::Text(self.to_string())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Text(text) = value { text.parse().ok() } else { None }
    }
}

impl<T: Choice> ValueType for T {
    const DOMAIN: Domain = Domain::Choice { kind: T::KIND, variants: T::VARIANTS };

    fn into_value(self) -> Value {
        Value::Text(self.name().into())
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Text(text) = value { T::named(text).ok() } else { None }
    }
}

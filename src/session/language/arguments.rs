//! A command's text, cut into its arguments, and those read as values.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use glam::DVec3;

use super::CommandSpec;
use crate::parameter::Choice;
pub(super) use crate::parameter::parse_switch as switch;
use crate::scene::{Colouring, Field, LATTICE, Scheme, column_name};

pub(super) type Parsed<T> = Result<T, String>;

/// The pieces of a text between separators that are outside double quotes and brackets, up to any comment.
pub(super) fn split(text: &str, separator: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut quoted = false;
    for (at, letter) in text.char_indices() {
        match letter {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            // `#ff8800` is a colour.
            '#' if separator == ';'
                && (text[start..at].trim_start().is_empty() || !text[at + 1..].starts_with(char::is_alphanumeric)) =>
            {
                return [pieces, vec![&text[start..at]]].concat();
            }
            _ if letter == separator && (depth == 0 || separator == ';') => {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The text of each parameter that was given.
pub(super) struct CommandArguments<'a>(Vec<(&'static str, &'a str)>);

impl<'a> CommandArguments<'a> {
    /// Sorts arguments by `name=` or by their order. An optional one before a needed one is given only if there are enough.
    pub fn new(spec: &CommandSpec, text: &'a str) -> Parsed<Self> {
        let mut given = Vec::new();
        let mut ordered = Vec::new();
        for piece in split(text, ',').into_iter().map(str::trim).filter(|_| !text.trim().is_empty()) {
            let named = piece.split_once('=').and_then(|(key, value)| {
                Some((spec.parameters().find(|(name, _)| key.trim().eq_ignore_ascii_case(name))?.0, value.trim()))
            });
            match named {
                Some(named) => given.push(named),
                None => ordered.push(piece),
            }
        }
        let open: Vec<_> = spec.parameters().filter(|(name, _)| given.iter().all(|named| named.0 != *name)).collect();
        let mut needed = open.iter().filter(|(_, optional)| !optional).count();
        let mut ordered = ordered.into_iter();
        for (name, optional) in open {
            needed -= usize::from(!optional);
            let piece = (!optional || ordered.len() > needed).then(|| ordered.next()).flatten();
            match piece.filter(|piece| !piece.is_empty()) {
                None if !optional => return Err(format!("{name} is missing")),
                piece => given.extend(piece.map(|piece| (name, piece))),
            }
        }
        ordered.next().map_or(Ok(Self(given)), |extra| Err(format!("{extra:.60} is one argument too many")))
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|given| given.0 == name).map(|given| given.1)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().into()
    }

    pub fn optional(&self, name: &str) -> Option<String> {
        self.get(name).map(String::from)
    }

    pub fn selection(&self) -> String {
        self.get("selection").unwrap_or("all").into()
    }

    /// The value of a parameter, if it was given.
    pub fn maybe<T>(&self, name: &str, read: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(name).map(read).transpose()
    }

    pub fn read<T>(&self, name: &str, read: impl Fn(&str) -> Parsed<T>) -> Parsed<T> {
        read(self.get(name).unwrap_or_default())
    }
}

/// A value that says itself what is wrong with it.
pub(super) fn value<T: FromStr<Err: ToString>>(text: &str) -> Parsed<T> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

pub(super) fn whole<T: FromStr>(text: &str) -> Parsed<T> {
    text.parse().map_err(|_| format!("expected a whole number that is in range, but found {text:?}"))
}

pub(super) fn real(text: &str) -> Parsed<f64> {
    reals(text).map(|[number]| number)
}

pub(super) fn single(text: &str) -> Parsed<f32> {
    real(text).map(|number| number as f32)
}

/// A value, unless it is `off`.
pub(super) fn or_off<T>(text: &str, read: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    (text != "off").then(|| read(text)).transpose()
}

/// So many numbers that pass a test, between any of some separators.
pub fn numbers<T: FromStr, const N: usize>(
    text: &str,
    separators: &[char],
    valid: impl Fn(&T) -> bool,
) -> Option<[T; N]> {
    let numbers = text.split(separators).map(str::trim).filter(|number| !number.is_empty());
    numbers.map(|number| number.parse().ok().filter(&valid)).collect::<Option<Vec<T>>>()?.try_into().ok()
}

/// `1 2 3` or `[1, 2, 3]`.
pub(super) fn reals<const N: usize>(text: &str) -> Parsed<[f64; N]> {
    let wanted = if N == 1 { "a number".into() } else { format!("{N} numbers") };
    numbers(text, &[' ', ',', '[', ']', '(', ')'], |number: &f64| number.abs() < 1e30)
        .ok_or(format!("expected {wanted}, but found {text:?}"))
}

pub(super) fn point(text: &str) -> Parsed<DVec3> {
    reals(text).map(DVec3::from_array)
}

/// `x`, `+y` or `-z`.
pub(super) fn axis(text: &str) -> Parsed<DVec3> {
    let place = ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(text.trim_start_matches(['+', '-'])));
    let axis = DVec3::AXES[place.ok_or(format!("expected x, y or z, but found {text:?}"))?];
    Ok(if text.starts_with('-') { -axis } else { axis })
}

/// That, or any direction as three numbers. It gives a unit vector.
pub(super) fn direction(text: &str) -> Parsed<DVec3> {
    let vector = axis(text).or_else(|_| point(text)).ok().and_then(DVec3::try_normalize);
    vector.ok_or(format!("expected x, y, z or a direction such as 1 1 0, but found {text:?}"))
}

/// What stands between a text's double quotes, if it is all in one pair.
pub(super) fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"').filter(|inside| !inside.contains('"'))
}

pub(super) fn path(text: &str) -> Parsed<PathBuf> {
    Ok(expand_home(unquoted(text).unwrap_or(text)))
}

/// A typed path, in which `~` is the home folder.
pub fn expand_home(typed: &str) -> PathBuf {
    let at_home = Path::new(typed).strip_prefix("~").ok().zip(std::env::home_dir());
    at_home.map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

impl FromStr for Colouring {
    type Err = String;

    /// A colour, a scheme, a field, `carbons COLOUR` or `column NAME`.
    fn from_str(text: &str) -> Parsed<Self> {
        if let Some(field) = Field::named(text) {
            return Ok(Self::Field(field.into()));
        }
        match text.split_once(' ').map(|(word, rest)| (word, rest.trim())) {
            Some(("carbons", colour)) => colour.parse().map(Self::Carbons),
            Some(("column", name)) => Ok(Self::by_column(column_name(name))),
            None if text == LATTICE => Ok(Self::by_column(LATTICE)),
            _ => Scheme::named(text).map(Self::Scheme).or_else(|_| {
                text.parse()
                    .map(Self::Uniform)
                    .map_err(|error| format!("{error}, or a scheme: {}", Scheme::names().join(", ")))
            }),
        }
    }
}

//! The arguments of a command by their names, and those read as values.

use glam::DVec3;

use super::Done;
use super::statements::{CallArguments, named, pieces};
use crate::parameter::parse_switch;
use crate::session::numbers;

/// Arguments that many commands take, and that change nothing in a figure.
const IDLE: [&str; 7] = ["quiet", "async", "async_", "animate", "updates", "log", "_self"];

/// The text of each parameter that was given.
pub struct Arguments(Vec<(&'static str, String)>);

impl Arguments {
    /// Sorts arguments among parameters, which have spaces between. One that ends in `...` takes all the rest as it
    /// stands, and a first that ends in `=` can be joined so to the second.
    pub fn new(parameters: &'static str, given: &CallArguments) -> Done<Self> {
        let takes_rest = parameters.ends_with("...");
        let joins_first = parameters.split(' ').next().is_some_and(|first| first.ends_with('='));
        let names: Vec<_> = parameters.split_whitespace().map(|name| name.trim_end_matches(['=', '.'])).collect();
        let is_known = |name: &str| names.contains(&name) || IDLE.contains(&name);
        let mut arguments = Vec::new();
        match given {
            CallArguments::Literal(literals) => arguments.clone_from(literals),
            CallArguments::Typed(text) => {
                let typed = pieces(text, if takes_rest { names.len() } else { usize::MAX });
                for (place, piece) in typed.into_iter().enumerate().filter(|_| !text.is_empty()) {
                    match named(piece) {
                        _ if takes_rest && place + 1 == names.len() => arguments.push((None, piece.into())),
                        Some((name, value)) if is_known(name) => arguments.push((Some(name.into()), unquoted(value))),
                        Some((name, value)) if joins_first && place == 0 => {
                            arguments.extend([name, value].map(|text| (None, unquoted(text))))
                        }
                        _ => arguments.push((None, unquoted(piece))),
                    }
                }
            }
        }
        let mut sorted = Vec::new();
        for (place, (name, text)) in arguments.into_iter().enumerate() {
            let parameter = match &name {
                Some(name) => names.iter().find(|known| *known == name),
                None => names.get(place),
            };
            match (parameter, name) {
                _ if text.is_empty() => {}
                (Some(&parameter), _) => sorted.push((parameter, text)),
                (None, Some(name)) if is_known(&name) => {}
                (None, Some(name)) => return Err(format!("it has no argument {name:.40?}").into()),
                (None, None) => return Err(format!("{text:.60} is one argument too many").into()),
            }
        }
        Ok(Self(sorted))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|given| given.0 == name).map(|given| &*given.1)
    }

    pub fn text(&self, name: &str) -> Done<&str> {
        self.get(name).ok_or_else(|| format!("{name} is missing").into())
    }

    pub fn selection(&self) -> &str {
        self.get("selection").unwrap_or("all")
    }

    pub fn maybe(&self, name: &str) -> Done<Option<f64>> {
        self.get(name).map(number).transpose()
    }

    pub fn number(&self, name: &str, default: f64) -> Done<f64> {
        Ok(self.maybe(name)?.unwrap_or(default))
    }

    /// A state or a frame, which count from 1, as counted from 0. PyMOL has 0 and less for "all" and "the current".
    pub fn ordinal(&self, name: &str) -> Done<Option<usize>> {
        Ok(self.maybe(name)?.and_then(|number| (number as usize).checked_sub(1)))
    }

    pub fn is_on(&self, name: &str, default: bool) -> Done<bool> {
        self.get(name).map_or(Ok(default), is_on)
    }

    pub fn point(&self, name: &str) -> Done<Option<DVec3>> {
        Ok(self.get(name).map(list).transpose()?.map(DVec3::from_array))
    }

    /// `x`, `y`, `z` or a direction, as a unit vector.
    pub fn axis(&self) -> Done<DVec3> {
        let text = self.get("axis").unwrap_or("x");
        let lettered = ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(text));
        let axis = lettered.map(|axis| DVec3::AXES[axis]).or_else(|| DVec3::from(list(text).ok()?).try_normalize());
        axis.ok_or_else(|| format!("expected x, y, z or a direction, but found {text:.40?}").into())
    }
}

fn unquoted(text: &str) -> String {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote));
    inside('"').or(inside('\'')).unwrap_or(text).into()
}

pub fn number(text: &str) -> Done<f64> {
    list(text).map(|[only]| only)
}

/// So many numbers, perhaps in brackets.
pub fn list<const N: usize>(text: &str) -> Done<[f64; N]> {
    let wanted = if N == 1 { "a number".into() } else { format!("{N} numbers") };
    numbers(text, &[' ', ',', '[', ']', '(', ')'], |number: &f64| number.abs() < 1e30)
        .ok_or_else(|| format!("expected {wanted}, but found {text:.60?}").into())
}

/// On, or any number but 0.
pub fn is_on(text: &str) -> Done<bool> {
    Ok(number(text).map(|number| number != 0.0).or_else(|_| parse_switch(text))?)
}

/// The one of some names that a word is, or begins: the shortest, if that begins all the others that the word does.
pub fn completed<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let begun: Vec<_> = names.filter(|name| !word.is_empty() && name.starts_with(&word)).collect();
    let shortest = begun.iter().copied().min_by_key(|name| name.len())?;
    begun.iter().all(|name| name.starts_with(shortest)).then_some(shortest)
}

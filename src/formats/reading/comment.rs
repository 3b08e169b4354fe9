//! The keys and values of a comment line, such as `a=1 b = "2 3" c=[4, 5]`.

use super::real;
use crate::model::FrameValue;

/// The most numbers that are kept of one key, which are those of a tensor.
const MAX_COMPONENTS: usize = 9;
/// Keys that describe the cell and the columns.
const STRUCTURAL_KEYS: [&str; 4] = ["lattice", "origin", "pbc", "properties"];
/// What programs call the step. CP2K's is `i`.
const STEP_KEYS: [&str; 4] = ["step", "timestep", "i", "iter"];

/// Each key with its value, where a `separator` stands between them.
pub fn pairs(mut text: &str, separator: char) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (before, after) = text.split_once(separator)?;
        let after = after.trim_start();
        let (value, rest) = match after.chars().next()? {
            quote @ ('"' | '\'') => after[1..].split_once(quote)?,
            '{' => after[1..].split_once('}')?,
            '[' => after.split_once(if after[1..].trim_start().starts_with('[') { "]]" } else { "]" })?,
            _ => after.split_once(' ').unwrap_or((after, "")),
        };
        text = rest;
        Some((before.split_whitespace().next_back().unwrap_or_default(), value))
    })
}

/// The items of a value that is a list.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',', ';', '[', ']']).filter(|item| !item.is_empty())
}

/// The name of one of the `size` components of a property: `name_x` to `name_z` for three, and else from `name_1` on.
pub fn component_name(name: &str, index: usize, size: usize) -> String {
    match size {
        1 => name.to_owned(),
        3 => format!("{name}_{}", ["x", "y", "z"][index]),
        _ => format!("{name}_{}", index + 1),
    }
}

/// The numbers that a comment names, as `energy=-1.5` or else as `energy: -1.5`.
pub fn frame_values(comment: &str) -> Vec<FrameValue> {
    let is_one_of = |key: &str, keys: &[&str]| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
    let mut values: Vec<FrameValue> = Vec::new();
    for (key, list) in pairs(comment, if comment.contains('=') { '=' } else { ':' }) {
        let number = |item: &str| real(item.as_bytes()).filter(|number| number.is_finite());
        let numbers: Option<Vec<f64>> = items(list).take(MAX_COMPONENTS + 1).map(number).collect();
        let is_named = key.starts_with(char::is_alphabetic) && !is_one_of(key, &STRUCTURAL_KEYS);
        let Some(numbers) = numbers.filter(|numbers| is_named && numbers.len() <= MAX_COMPONENTS) else { continue };
        let has_step = values.iter().any(|value| value.name == FrameValue::STEP);
        let is_step = !has_step && is_one_of(key, &STEP_KEYS) && matches!(numbers[..], [step] if step.fract() == 0.0);
        for (index, &value) in numbers.iter().enumerate() {
            let name = if is_step { FrameValue::STEP.into() } else { component_name(key, index, numbers.len()) };
            values.push(FrameValue { name, value });
        }
        if values.len() >= FrameValue::MAX_COUNT {
            values.truncate(FrameValue::MAX_COUNT);
            break;
        }
    }
    values
}

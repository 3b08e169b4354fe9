//! Names that tell chains apart, where several files or copies had the same or a format cannot hold them.

use std::collections::{HashMap, HashSet};

use super::Losses;

/// A warning lists so many new names.
const MAX_TOLD: usize = 8;

/// Each name itself where it `fits` and is the first of its kind, and else the first `substitute` that is free.
///
/// Substitutes are numbered from 0 for each name. None if they run out.
pub(super) fn distinct<'a>(
    names: &[&'a str],
    fits: impl Fn(&str) -> bool,
    substitute: impl Fn(&str, usize) -> Option<String>,
) -> Option<Vec<String>> {
    let mut taken = HashSet::new();
    let is_kept: Vec<bool> = names.iter().map(|&name| fits(name) && taken.insert(name.to_owned())).collect();
    let mut tried = HashMap::new();
    let choose = |(&name, is_kept): (&&'a str, bool)| {
        let mut chosen = name.to_owned();
        let attempts = tried.entry(name).or_insert(0);
        let mut is_settled = is_kept;
        while !is_settled {
            chosen = substitute(name, *attempts)?;
            *attempts += 1;
            is_settled = taken.insert(chosen.clone());
        }
        Some(chosen)
    };
    names.iter().zip(is_kept).map(choose).collect()
}

/// The names of one character that chains can have, by number.
pub(super) fn letter(number: usize) -> Option<String> {
    ('A'..='Z').chain('a'..='z').chain('0'..='9').nth(number).map(String::from)
}

/// Names of any length: a second `A` becomes `A-2`, as in the PDB's files of assemblies, and a blank one a letter.
pub(super) fn numbered(names: &[&str]) -> Vec<String> {
    let substitute = |name: &str, attempt: usize| match name {
        "" => letter(attempt).or(Some(attempt.to_string())),
        _ => Some(format!("{name}-{}", attempt + 2)),
    };
    distinct(names, |name| !name.is_empty(), substitute).unwrap_or_default()
}

impl Losses {
    /// Notes the chains whose names have changed.
    pub fn rename_chains(&mut self, old: &[&str], new: &[String]) {
        let changed = old.iter().zip(new).filter(|(old, new)| old != new);
        let tell = |(old, new): (&&str, &String)| format!("{} to {new}", if old.is_empty() { "unnamed" } else { old });
        let mut told: Vec<String> = changed.clone().take(MAX_TOLD).map(tell).collect();
        let more = changed.count() - told.len();
        told.extend((more > 0).then(|| format!("and {more} more")));
        if !told.is_empty() {
            self.change(&format!("chains are renamed, so that each has a name of its own: {}", told.join(", ")));
        }
    }
}

//! The names of files, maps, selections and measurements. No two are the same.

use std::collections::{HashMap, HashSet};

use super::Document;
use crate::scene::Error;
use crate::select::Expression;

/// The name of the current selection.
pub const CURRENT: &str = "sele";
/// The longest name, in bytes, and the most characters that one takes from a file's name.
const MAX_LENGTH: usize = 64;
const MAX_STEM: usize = 48;

/// Whether a word can stand for something in commands and selections.
fn is_name(word: &str) -> bool {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
    let is_no_keyword = || Expression::parse(word).is_ok_and(|parsed| parsed.names().map(|(name, _)| name).eq([word]));
    word.len() <= MAX_LENGTH && is_plain && !word.starts_with('-') && is_no_keyword()
}

/// Fails unless a word can be a name.
fn check_name(word: &str) -> Result<(), Error> {
    let rule = "a name is one word of letters, digits and underscores, and no keyword of selections";
    if is_name(word) { Ok(()) } else { Err(format!("{word:?} cannot be used: {rule}").into()) }
}

impl Document {
    /// The words that stand for atoms: files and named selections.
    pub fn selection_names(&self) -> impl Iterator<Item = &str> {
        let named = self.selections.keys().map(|name| &**name).filter(|&name| name != CURRENT);
        self.files.iter().map(|file| &*file.name).chain(named).chain([CURRENT])
    }

    /// The names of all files, selections, maps and measurements.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let maps = self.maps.iter().map(|map| &*map.name);
        self.selection_names().chain(maps).chain(self.measurements.iter().map(|item| &*item.name))
    }
}

/// The names that are taken, from which new ones are given out.
#[derive(Default)]
pub struct NameTable {
    taken: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

impl<'a> FromIterator<&'a str> for NameTable {
    fn from_iter<Names: IntoIterator<Item = &'a str>>(taken: Names) -> Self {
        Self { taken: taken.into_iter().map(String::from).collect(), ..Self::default() }
    }
}

impl NameTable {
    /// The names of a document.
    pub fn of(document: &Document) -> Self {
        document.names().collect()
    }

    /// Takes this very name, unless it is taken or can be none.
    pub fn claim(&mut self, name: &str) -> Result<String, Error> {
        check_name(name)?;
        if self.taken.insert(name.into()) { Ok(name.into()) } else { Err(format!("the name {name:?} is taken").into()) }
    }

    /// Takes the free name that is nearest to a text.
    pub fn claim_like(&mut self, text: &str) -> String {
        let tidy = |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
        let stem: String = text.chars().take(MAX_STEM).map(tidy).collect();
        if let Ok(name) = self.claim(&stem) {
            return name;
        }
        let (stem, first) = if is_name(&format!("{stem}_1")) { (stem, 1) } else { ("file".into(), 2) };
        let number = self.numbers.entry(stem.clone()).or_insert(first);
        while !self.taken.insert(format!("{stem}_{number}")) {
            *number += 1;
        }
        format!("{stem}_{number}")
    }
}

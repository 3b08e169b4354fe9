//! The names of PyMOL's objects, and what they stand for in a document.

use super::arguments::Arguments;
use super::{Done, Interpreter};
use crate::scene::{CURRENT, Edit, NameTable};

/// A document's name has no more bytes.
const MAX_STEM: usize = 56;
/// Groups are followed so deep.
const MAX_NESTING: usize = 8;

/// What an object is called in a document, whose names have no dots and are no keywords.
pub fn document_name(name: &str) -> String {
    let stem: String = name.chars().take(MAX_STEM).map(plain).collect();
    let is_free = stem != CURRENT && NameTable::default().claim(&stem).is_ok();
    if is_free { stem } else { format!("{}_", stem.trim_start_matches('-')) }
}

fn plain(letter: char) -> char {
    if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' }
}

/// Whether a name fits a pattern in which `*` stands for any letters, in any case.
fn fits(pattern: &str, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut parts = pattern.split('*').map(|part| part.chars().map(plain).collect::<String>().to_ascii_lowercase());
    let last = parts.next_back().unwrap_or_default();
    let after_first = name.strip_prefix(&parts.next().unwrap_or_default());
    let rest = after_first.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(&part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(&last))
}

/// What a command that takes either names or a selection is for.
pub struct Targets {
    /// The selection of its atoms, in PyMOL's words, unless it names only other things.
    pub atoms: Option<String>,
    pub contours: Vec<String>,
    pub measurements: Vec<String>,
}

impl Interpreter<'_> {
    /// The document's names for a word: a name, the start of just one, a pattern, or a group. None if it is unknown.
    pub(super) fn named(&self, word: &str) -> Option<Vec<String>> {
        let document = self.document();
        let known =
            || document.names().filter(|&name| name != CURRENT).chain(self.state.groups.keys().map(|key| &**key));
        let wanted = document_name(word);
        let mut found: Vec<_> = match word {
            "all" => known().collect(),
            _ if word.contains('*') => known().filter(|name| fits(word, name)).collect(),
            _ if known().any(|name| name == wanted) => vec![&*wanted],
            _ => known().filter(|name| name.eq_ignore_ascii_case(&wanted)).take(1).collect(),
        };
        if found.is_empty() && !word.contains('*') && word != "all" {
            let pattern = format!("{word}*");
            found = known().filter(|name| fits(&pattern, name)).collect();
            found.sort_unstable();
            found.dedup();
            (found.len() == 1).then_some(())?;
        }
        let mut found = std::collections::BTreeSet::from_iter(found);
        for _ in 0..MAX_NESTING {
            let members = found.iter().filter_map(|&name| self.state.groups.get(name)).flatten();
            found.extend(Vec::from_iter(members.map(String::as_str)));
        }
        Some(document.names().filter(|name| found.contains(name)).map(String::from).collect())
    }

    /// The same for several words, unless any of them is none.
    pub(super) fn all_named(&self, words: &str) -> Option<Vec<String>> {
        let is_name =
            |word: &str| word == "all" || !super::selection::is_keyword(word) && !word.contains(['(', ')', '/']);
        let words = words.split([' ', '+']).filter(|word| !word.is_empty());
        Some(words.map(|word| self.named(word).filter(|_| is_name(word))).collect::<Option<Vec<_>>>()?.concat())
    }

    pub(super) fn is_file(&self, name: &str) -> bool {
        self.document().files.iter().any(|file| file.name == name)
    }

    fn is_map(&self, name: &str) -> bool {
        self.document().maps.iter().any(|map| map.name == name)
    }

    pub(super) fn targets(&self, text: &str) -> Targets {
        let document = self.document();
        let has_others = !document.maps.is_empty() || !document.measurements.is_empty();
        let names = has_others.then(|| self.all_named(text)).flatten().unwrap_or_default();
        let is_contour = |name: &&String| self.is_map(name) && !self.state.maps.contains_key(*name);
        let is_measurement = |name: &&String| document.measurement(name).is_ok();
        let has_atoms = names.is_empty() || names.iter().any(|name| !self.is_map(name) && !is_measurement(&name));
        Targets {
            atoms: has_atoms.then(|| text.into()),
            contours: names.iter().filter(is_contour).cloned().collect(),
            measurements: names.iter().filter(is_measurement).cloned().collect(),
        }
    }

    /// A name for a further part of an object, which becomes a group of its parts.
    pub(super) fn name_of_part(&mut self, object: &str) -> String {
        let name = NameTable::of(self.document()).claim_like(object);
        self.state.groups.entry(object.into()).or_default().extend((name != object).then(|| name.clone()));
        name
    }

    /// A name that nothing has yet, such as `dist01`.
    pub(super) fn unused_name(&self, stem: &str) -> String {
        let taken: std::collections::HashSet<_> = self.document().names().collect();
        (1..).map(|number| format!("{stem}{number:02}")).find(|name| !taken.contains(&**name)).unwrap_or_default()
    }

    /// Removes whatever has one of the document's names, with its parts.
    pub(super) fn discard(&mut self, name: &str) -> Done {
        self.paint_strokes()?;
        self.state.maps.remove(name);
        self.state.topologies.retain(|(known, _)| known != name);
        for name in self.state.groups.remove(name).into_iter().flatten().chain([name.into()]) {
            if self.document().names().any(|known| known == name) {
                self.edit(Edit::Delete(name))?;
            }
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, arguments: &Arguments) -> Done {
        for word in arguments.text("name")?.split_whitespace() {
            self.named(word).into_iter().flatten().try_for_each(|name| self.discard(&name))?;
            let pattern = if word == "all" { "*" } else { word };
            self.state
                .groups
                .retain(|name, _| *name != document_name(word) && !(pattern.contains('*') && fits(pattern, name)));
        }
        Ok(())
    }

    /// Objects are switched. For a selection, PyMOL only shows or hides its markers.
    pub(super) fn enable(&mut self, arguments: &Arguments, on: bool) -> Done {
        let text = arguments.get("name").unwrap_or("all");
        let names = match self.all_named(text) {
            Some(names) => names,
            None if text.contains(['(', ' ']) => self.file_names(text)?,
            None => Vec::new(),
        };
        for name in names {
            if !self.document().selections.contains_key(&*name) && !self.state.maps.contains_key(&name) {
                self.edit(Edit::Enable { selection: name, on })?;
            }
        }
        Ok(())
    }

    pub(super) fn group(&mut self, arguments: &Arguments) -> Done {
        let name = document_name(arguments.text("name")?);
        let words = arguments.get("members").unwrap_or_default().split_whitespace();
        let members: Vec<_> = words.filter_map(|word| self.named(word)).flatten().collect();
        let group = self.state.groups.entry(name).or_default();
        match arguments.get("action").unwrap_or("add") {
            "remove" => group.retain(|member| !members.contains(member)),
            "empty" => group.clear(),
            _ => group.extend(members),
        }
        Ok(())
    }

    pub(super) fn set_name(&mut self, arguments: &Arguments) -> Done {
        let typed = arguments.text("old_name")?;
        let new_name = document_name(arguments.text("new_name")?);
        let name = match &self.named(typed).unwrap_or_default()[..] {
            [only] => only.clone(),
            _ => document_name(typed),
        };
        let group = self.state.groups.remove(&name);
        if group.is_none() || self.is_file(&name) || self.document().selections.contains_key(&*name) {
            self.edit(Edit::Rename { name: name.clone(), new_name: new_name.clone() })?;
        }
        let members = self.state.groups.values_mut().flatten();
        members.filter(|member| **member == name).for_each(|member| member.clone_from(&new_name));
        // Anything else keeps its name in the document, and is known by the group.
        let is_kept = self.document().names().any(|known| known == name);
        self.state
            .groups
            .entry(new_name)
            .or_default()
            .extend(group.into_iter().flatten().chain(is_kept.then_some(name)));
        Ok(())
    }
}

//! Selections as text.

use std::fmt;
use std::ops::Range;

use super::{Binding, Document, Selection};
use crate::model::{cell_of_copy, copy_in_cell};
use crate::scene::CURRENT;

/// How many bytes of named selections are written out before the rest are left as "…".
const MAX_WRITTEN: usize = 2000;
/// How many names within names are written out.
const MAX_DEPTH: usize = 16;

/// A selection without the `@3` or `@[1 0 0]` at its end, and that copy.
pub(super) fn without_copy(text: &str) -> (&str, Option<usize>) {
    let split = text.rsplit_once('@').and_then(|(atoms, copy)| Some((atoms.trim(), Some(copy_number(copy.trim())?))));
    split.unwrap_or((text.trim(), None))
}

fn copy_number(text: &str) -> Option<usize> {
    let Some(cell) = text.strip_prefix('[') else { return text.parse().ok() };
    let indices = cell.strip_suffix(']')?.split([' ', ',']).filter(|index| !index.is_empty());
    let indices: [i16; 3] = indices.map(|index| index.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(copy_in_cell(indices.into()))
}

/// A copy as it is written after the `@`.
pub fn copy_name(copy: usize) -> String {
    cell_of_copy(copy).map_or_else(|| copy.to_string(), |cell| format!("[{} {} {}]", cell.x, cell.y, cell.z))
}

/// A text with a copy named at its end.
pub fn with_copy(text: &str, copy: Option<usize>) -> String {
    copy.map_or_else(|| text.to_owned(), |copy| format!("{text} @{}", copy_name(copy)))
}

/// The expression for some runs of atoms.
pub fn index_list(runs: impl IntoIterator<Item = Range<u32>>) -> String {
    let spell =
        |run: Range<u32>| if run.len() == 1 { run.start.to_string() } else { format!("{}-{}", run.start, run.end - 1) };
    let runs: Vec<String> = runs.into_iter().filter(|run| !run.is_empty()).map(spell).collect();
    if runs.is_empty() { "none".into() } else { format!("index {}", runs.join("+")) }
}

/// `is_current` tells whether a name still stands for a selection, and so is left as it is.
fn write_out(selection: &Selection, depth: usize, is_current: &dyn Fn(&str, &Selection) -> bool, text: &mut String) {
    let typed = selection.expression().text();
    let mut done = 0;
    for (name, span) in selection.expression().names() {
        let Some(Binding::Selection(named)) = selection.binding(name) else { continue };
        if is_current(name, named) {
            continue;
        }
        text.push_str(&typed[done..span.start]);
        done = span.end;
        if depth < MAX_DEPTH && text.len() < MAX_WRITTEN {
            text.push('(');
            write_out(named, depth + 1, is_current, text);
            text.push(')');
        } else {
            text.push('…');
        }
    }
    text.push_str(&typed[done..]);
}

impl Selection {
    /// What can be typed for it in a document: with the names that still mean the same there, and the rest written out.
    pub fn text_in(&self, document: &Document) -> String {
        let is_same = |a: &Self, b: &Self| a.definition.hash == b.definition.hash;
        let is_current = |name: &str, named: &Self| {
            name != CURRENT
                && document.selections.get(name).is_some_and(|now| is_same(now, named) && now.copy.is_none())
        };
        let mut text = String::new();
        write_out(self, 0, &is_current, &mut text);
        with_copy(&text, self.copy)
    }
}

/// With its named selections written out, as the names may mean something else by now.
impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_out(self, 0, &|_, _| false, &mut text);
        formatter.pad(&with_copy(&text, self.copy))
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} in {:?}", self.to_string(), self.files())
    }
}

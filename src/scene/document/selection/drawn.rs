//! The selections `enabled`, `visible` and `rep STYLE`, which stand for what a document draws when they are given.

use super::{Binding, Document, Selection};
use crate::parameter::Choice;
use crate::scene::{File, Layer};
use crate::shapes::Style;

/// The selection of one of those names.
pub fn named(name: &str, document: &Document) -> Option<Selection> {
    let enabled = || union(document.files.iter().map(|file| enabled_in(file)));
    let styled = |style: Option<Style>| {
        let layers = document.layers.iter().filter(|layer| layer.visible && style.is_none_or(|own| own == layer.style));
        union(layers.map(|layer| members(layer)))
    };
    match name {
        "enabled" => Some(enabled()),
        "visible" => Some(join(styled(None), "and", &enabled())),
        _ => Some(styled(Some(Style::named(name.strip_prefix("rep ")?).ok()?))),
    }
}

fn join(left: Selection, operator: &str, right: &Selection) -> Selection {
    Selection::join(Binding::Selection(left), operator, Binding::Selection(right.clone()))
}

fn union(selections: impl Iterator<Item = Selection>) -> Selection {
    let none = || Selection::in_file("none", Default::default());
    selections.reduce(|all, more| join(all, "or", &more)).unwrap_or_else(none)
}

fn enabled_in(file: &File) -> Selection {
    let all = Selection::in_file("all", file.id);
    let switched = file
        .switches
        .iter()
        .fold(all.clone(), |atoms, switch| join(atoms, if switch.on { "or" } else { "and not" }, &switch.selection));
    join(all, "and", &switched)
}

fn members(layer: &Layer) -> Selection {
    let all = join(Selection::in_file("all", layer.file), "and", &layer.selection);
    layer.except.iter().fold(all, |atoms, hidden| join(atoms, "and not", hidden))
}

//! The names and values of atoms, as labels and answers spell them.

use super::Atom;
use super::document::with_copy;
use crate::model::{Column, Element, Structure, Values, to_figures, to_six_figures};

/// An atom's address, and its copy unless that is the first.
pub(super) fn short(structure: &Structure, atom: &Atom) -> String {
    with_copy(address(structure, atom.index).trim(), (atom.copy > 0).then_some(atom.copy))
}

/// Such as "A HIS 57 NE2", or "C #12" where there are no residues.
pub(super) fn address(structure: &Structure, atom: u32) -> String {
    let name = name(structure, atom as usize);
    match residue(structure, atom as usize) {
        Some(residue) => format!("{} {residue} {name}", structure.chain_names(atom)[0]),
        None => format!("{name} #{}", structure.place(atom)),
    }
}

pub(super) fn residue(structure: &Structure, atom: usize) -> Option<String> {
    structure.residue_of(atom as u32).map(|residue| structure.residue_title(residue))
}

pub(super) fn name(structure: &Structure, atom: usize) -> String {
    match (structure.names.get(atom), structure.elements[atom], structure.numeric_type(atom)) {
        ("", Element::X, Some(number)) => format!("type {number}"),
        ("", element, _) => element.symbol().into(),
        (name, ..) => name.into(),
    }
}

pub(super) fn value(column: &Column, atom: usize) -> String {
    match &column.values {
        Values::Real(values) if values[atom].is_nan() => String::new(),
        Values::Real(values) => to_six_figures(values[atom]),
        Values::Integer(values) => values[atom].to_string(),
        Values::Text(labels) => labels.get(atom).into(),
    }
}

/// The same for a label, which has less room: four figures, unless the value has no more than five, as a B-factor does.
pub(super) fn brief_value(column: &Column, atom: usize) -> String {
    match &column.values {
        Values::Real(values) if to_figures(values[atom].into(), 5) != to_six_figures(values[atom]) => {
            to_figures(values[atom].into(), 4)
        }
        _ => value(column, atom),
    }
}

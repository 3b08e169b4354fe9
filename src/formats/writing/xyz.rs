//! XYZ: plain for molecules, and extended, with the cell and all columns, for a periodic box or numeric types.

use std::io::{self, Write};

use super::losses::Feature;
use super::{Excerpt, Losses};
use crate::model::{Cell, Column, Element, LengthUnit, Structure, Values};

/// Those of a length in the scene.
const DECIMALS: i32 = 5;

pub(super) fn write(excerpt: &Excerpt, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    let cell = excerpt.cell().filter(|cell| cell.periodic.any());
    let extended = match excerpt.files {
        [only] if cell.is_some() || !only.structure.types.is_empty() => Some(&*only.structure),
        _ => None,
    };
    let has_types = extended.is_some_and(|structure| !structure.types.is_empty());
    let has_species = !has_types || (0..excerpt.atoms.len()).any(|atom| excerpt.element(atom) != Element::X);
    let columns: Vec<&Column> = extended.iter().flat_map(|structure| &structure.columns).collect();
    let columns: Vec<&Column> = columns.into_iter().filter(|column| !(has_types && column.name == "type")).collect();

    let mut held = vec![Feature::Elements];
    held.extend(has_types.then_some(Feature::Types));
    held.extend(cell.iter().flat_map(|_| [Feature::Cell, Feature::CellOrigin]));
    losses.omit_all_but(excerpt, &held, |_| extended.is_some());

    writeln!(output, "{}", excerpt.atoms.len())?;
    match extended {
        Some(Structure { unit, .. }) => {
            let lattice = cell.map(|cell| lattice(cell, *unit)).unwrap_or_default();
            let first = if has_species { "species:S:1" } else { "type:I:1" };
            let types = if has_species && has_types { ":type:I:1" } else { "" };
            let others: String = columns.iter().map(|column| property(column)).collect();
            writeln!(output, "{lattice}Properties={first}:pos:R:3{types}{others}")?;
        }
        // With `=`, a title could pass for a lattice or a list of columns.
        None => writeln!(output, "{}", excerpt.title().replace('=', " "))?,
    }
    for atom in excerpt.places() {
        let atom = atom?;
        let (structure, index) = excerpt.source(atom);
        let kind = structure.numeric_type(index).filter(|_| has_types);
        match kind.filter(|_| !has_species) {
            Some(kind) => write!(output, "{kind:<2}")?,
            None => write!(output, "{:<2}", excerpt.element(atom).symbol())?,
        }
        for coordinate in excerpt.atoms[atom].position.to_array() {
            write!(output, " {:>12}", structure.unit.number(coordinate, DECIMALS))?;
        }
        kind.filter(|_| has_species).map_or(Ok(()), |kind| write!(output, " {kind}"))?;
        for column in &columns {
            match &column.values {
                Values::Real(values) => write!(output, " {}", values[index]),
                Values::Integer(values) => write!(output, " {}", values[index]),
                Values::Text(labels) => write!(output, " {}", word(labels.get(index))),
            }?;
        }
        writeln!(output)?;
    }
    Ok(())
}

fn lattice(cell: Cell, unit: LengthUnit) -> String {
    let list = |lengths: &[f64]| Vec::from_iter(lengths.iter().map(|&length| unit.number(length, DECIMALS))).join(" ");
    let periodic = <[bool; 3]>::from(cell.periodic).map(|is_periodic| if is_periodic { "T" } else { "F" }).join(" ");
    let vectors = list(&cell.vectors.to_cols_array());
    format!("Lattice=\"{vectors}\" Origin=\"{}\" pbc=\"{periodic}\" ", list(&cell.origin.to_array()))
}

fn property(column: &Column) -> String {
    let kind = match column.values {
        Values::Real(_) => 'R',
        Values::Integer(_) => 'I',
        Values::Text(_) => 'S',
    };
    format!(":{}:{kind}:1", word(&column.name).replace([':', '=', '"', '\''], "_"))
}

/// A text as one field of a line.
fn word(text: &str) -> String {
    if text.is_empty() { "_".into() } else { text.replace(' ', "_") }
}

//! The fields of atoms as formulas read them, and a structure with the values that they have been given.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Datum, RADII, RunValues};
use crate::analysis;
use crate::model::{Chains, Column, Element, Labels, Residues, Secondary, Structure, Values, printable};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The fields that all atoms of a residue share.
const RESIDUE_FIELDS: [&str; 5] = ["resn", "resi", "chain", "segi", "ss"];
/// The other fields that can be altered and are no columns.
const ATOM_FIELDS: [&str; 5] = ["name", "elem", "alt", "type", "vdw"];
/// The columns that can be given to a file that lacks them.
const USUAL_COLUMNS: [&str; 5] = ["b_factor", "occupancy", "charge", "formal_charge", "id"];
/// The longest name that can be given, in bytes.
const MAX_NAME: usize = 64;

/// Reads the fields of a structure's atoms.
pub struct AtomFields<'a> {
    structure: &'a Structure,
    secondary: std::cell::OnceCell<Result<Vec<Secondary>, Stopped>>,
}

impl<'a> AtomFields<'a> {
    /// Those of a structure.
    pub fn of(structure: &'a Structure) -> Self {
        Self { structure, secondary: std::cell::OnceCell::new() }
    }

    /// An atom's value of a field or a column. `resi` is a text, and `resv` its number.
    pub fn get(&self, name: &str, atom: u32) -> Result<Datum, String> {
        let structure = self.structure;
        let index = atom as usize;
        let residue = structure.residue_of(atom);
        let letter = |byte: u8| String::from_iter(Some(char::from(byte)).filter(char::is_ascii_graphic));
        let residues = &structure.residues;
        let number = residue.map_or(0, |residue| residues.numbers[residue]);
        let coordinate = |axis: usize| Ok(Datum::Number(structure.unit.shown(structure.positions[index][axis].into())));
        Ok(Datum::Text(match stored_name(name) {
            _ if name == "resv" => return Ok(Datum::Number(number.into())),
            "name" => structure.names.get(index).into(),
            "elem" => structure.elements[index].symbol().into(),
            "alt" => letter(structure.altloc(index)),
            "type" => if structure.hetero.get(index) == Some(&true) { "HETATM" } else { "ATOM" }.into(),
            "resn" => residue.map_or("", |residue| residues.names.get(residue)).into(),
            "resi" => format!("{number}{}", letter(residue.map_or(0, |residue| residues.insertions[residue]))),
            "chain" => structure.chain_names(atom)[0].into(),
            "segi" => structure.chain_names(atom)[1].into(),
            "ss" => {
                let kinds = self.secondary.get_or_init(|| analysis::secondary_structure(structure));
                let kinds = kinds.as_ref().map_err(ToString::to_string)?;
                match residue.map(|residue| kinds[residue].three_state()) {
                    Some(Secondary::Helix) => "H".into(),
                    Some(Secondary::Strand) => "S".into(),
                    _ => "L".into(),
                }
            }
            "vdw" => return Ok(Datum::Number(structure.radius(index).into())),
            "rank" => return Ok(Datum::Number(structure.place(atom).into())),
            "x" => return coordinate(0),
            "y" => return coordinate(1),
            "z" => return coordinate(2),
            name => match structure.column(name) {
                Some(Column { values: Values::Text(labels), .. }) => labels.get(index).into(),
                Some(column) => return Ok(Datum::Number(column.number(index).unwrap_or_default())),
                None if USUAL_COLUMNS.contains(&name) => return Ok(Datum::Number(absent_value(name, atom))),
                None => return Err(format!("atoms have no field or column {name:.40?}")),
            },
        }))
    }
}

/// The one name under which the values of a field are kept.
pub fn stored_name(name: &str) -> &str {
    match name {
        "resv" => "resi",
        "ID" => "id",
        _ => column_name(name),
    }
}

/// What an atom has where its file lacks one of the usual columns.
fn absent_value(column: &str, atom: u32) -> f64 {
    match column {
        "occupancy" => 1.0,
        "id" => f64::from(atom) + 1.0,
        _ => 0.0,
    }
}

/// Fails unless a field of a structure's atoms can be given a value.
pub(super) fn check(structure: &Structure, name: &str, value: &Datum) -> Result<(), String> {
    let is_numeric = structure.column(name).is_some_and(|column| !matches!(column.values, Values::Text(_)));
    let (fits, expected) = match name {
        "resi" => (residue_number(value).is_some(), "a whole number, and perhaps an insertion code"),
        "elem" => (element(value).is_some(), "an element's symbol"),
        "vdw" => (radius(value).is_some(), "a radius from 0.01 to 10,000"),
        _ if RESIDUE_FIELDS.contains(&name) || ATOM_FIELDS.contains(&name) => {
            (value.to_string().len() <= MAX_NAME, "a name of up to 64 letters")
        }
        _ if is_numeric || USUAL_COLUMNS.contains(&name) => {
            (value.number().is_some_and(|number| (number as f32).is_finite()), "a finite number")
        }
        _ => {
            let known = [RESIDUE_FIELDS, ATOM_FIELDS].concat().join(", ");
            return Err(format!("{name:.40} cannot be altered; these can: {known}, b, q and columns of numbers"));
        }
    };
    if fits { Ok(()) } else { Err(format!("{name} must be {expected}, but would be \"{value:.40}\"")) }
}

fn residue_number(value: &Datum) -> Option<(i32, u8)> {
    let text = value.to_string();
    let digits = text.trim().trim_end_matches(|last: char| last.is_ascii_alphabetic());
    Some((digits.parse().ok()?, text.trim().as_bytes().get(digits.len()).copied().unwrap_or(0)))
}

fn element(value: &Datum) -> Option<Element> {
    Element::from_symbol(value.to_string().as_bytes())
}

fn radius(value: &Datum) -> Option<f32> {
    value.number().map(|radius| radius as f32).filter(|radius| RADII.contains(radius))
}

/// Gives values to the atoms of a structure that has all of its file's. One that does not fit its field is passed over.
pub(super) fn alter(structure: &mut Structure, altered: &BTreeMap<String, RunValues<Datum>>) -> Result<(), Stopped> {
    if RESIDUE_FIELDS.iter().any(|&name| altered.contains_key(name)) {
        regroup(structure, altered)?;
    }
    let atoms = structure.len();
    for (name, values) in altered.iter().filter(|(name, _)| !RESIDUE_FIELDS.contains(&name.as_str())) {
        match name.as_str() {
            "name" => {
                let mut names = Labels::default();
                for atom in 0..atoms {
                    let given = values.get(atom as u32).map(Datum::to_string);
                    names.push(given.as_deref().unwrap_or(structure.names.get(atom)).as_bytes())?;
                }
                structure.names = names;
            }
            "elem" => fill(&mut structure.elements, values, element),
            "alt" => {
                structure.altlocs.try_resize(atoms, 0)?;
                fill(&mut structure.altlocs, values, |value| Some(value.to_string().bytes().next().unwrap_or(0)));
            }
            "type" => {
                structure.hetero.try_resize(atoms, false)?;
                fill(&mut structure.hetero, values, |value| Some(value.to_string().starts_with('H')));
            }
            "vdw" => {
                structure.radii = (0..atoms).map(|atom| structure.radius(atom)).try_collect_vec()?;
                fill(&mut structure.radii, values, radius);
            }
            _ => alter_column(structure, name, values)?,
        }
    }
    Ok(())
}

fn fill<T: Clone>(column: &mut [T], values: &RunValues<Datum>, convert: impl Fn(&Datum) -> Option<T>) {
    for (Range { start, end }, value) in values.iter() {
        let end = column.len().min(end as usize);
        if let Some(value) = convert(value) {
            column[end.min(start as usize)..end].fill(value);
        }
    }
}

fn alter_column(structure: &mut Structure, name: &str, values: &RunValues<Datum>) -> Result<(), Stopped> {
    if structure.column(name).is_none() {
        let absent = (0..structure.len() as u32).map(|atom| absent_value(name, atom));
        let values = match name {
            "id" | "formal_charge" => Values::Integer(absent.map(|value| value as i32).try_collect_vec()?.into()),
            _ => Values::Real(absent.map(|value| value as f32).try_collect_vec()?.into()),
        };
        structure.columns.push(Column { name: name.into(), values });
    }
    for column in structure.columns.iter_mut().filter(|column| column.name == name) {
        match &mut column.values {
            Values::Real(reals) => fill(reals.try_make_mut()?, values, |value| Some(value.number()? as f32)),
            Values::Integer(whole) => fill(whole.try_make_mut()?, values, |value| Some(value.number()? as i32)),
            Values::Text(_) => {}
        }
    }
    Ok(())
}

/// What an atom shares with the others of its residue.
#[derive(PartialEq)]
struct ResidueLabel {
    chain: [String; 2],
    name: String,
    number: (i32, u8),
}

/// Divides the atoms into residues and chains anew, by the names and numbers that they now have.
fn regroup(structure: &mut Structure, altered: &BTreeMap<String, RunValues<Datum>>) -> Result<(), Stopped> {
    let mut starts = memory::concat(vec![vec![0], memory::cloned(&structure.residues.starts)?])?;
    starts.try_extend(structure.chains.starts.iter().copied())?;
    for values in RESIDUE_FIELDS.iter().filter_map(|&name| altered.get(name)) {
        starts.try_extend(values.iter().flat_map(|(run, _)| [run.start, run.end]))?;
    }
    starts.retain(|&start| (start as usize) < structure.len());
    starts.sort_unstable();
    starts.dedup();
    if altered.contains_key("ss") {
        structure.secondary = analysis::secondary_structure(structure)?;
    }

    let mut residues = Residues::default();
    let mut chains = Chains { entities: structure.chains.entities.clone(), ..Chains::default() };
    let mut secondary = Vec::new();
    let mut last: Option<ResidueLabel> = None;
    for start in starts {
        let given = |name: &str| altered.get(name)?.get(start);
        let text = |name, own: &str| given(name).map_or(own.into(), |value| printable(value.to_string().as_bytes()));
        let old = structure.residue_of(start);
        let old_number = old.map(|row| (structure.residues.numbers[row], structure.residues.insertions[row]));
        let [chain, segment] = structure.chain_names(start);
        let label = ResidueLabel {
            chain: [text("chain", chain), text("segi", segment)],
            name: text("resn", old.map_or("", |row| structure.residues.names.get(row))),
            number: given("resi").and_then(residue_number).or(old_number).unwrap_or_default(),
        };
        if last.as_ref().is_none_or(|last| last.chain != label.chain) {
            chains.starts.try_push(start)?;
            chains.names.push(label.chain[0].as_bytes())?;
            chains.segments.push(label.chain[1].as_bytes())?;
        }
        if last.as_ref() != Some(&label) {
            residues.push(start, label.name.as_bytes(), label.number.0, label.number.1)?;
            secondary.try_push(old.and_then(|row| structure.secondary.get(row).copied()).unwrap_or_default())?;
        }
        if let Some((kind, value)) = secondary.last_mut().zip(given("ss")) {
            *kind = match &*value.to_string().to_ascii_uppercase() {
                "H" => Secondary::Helix,
                "S" | "E" => Secondary::Strand,
                _ => Secondary::Loop,
            };
        }
        last = Some(label);
    }
    if !structure.secondary.is_empty() || altered.contains_key("ss") {
        structure.secondary = secondary;
    }
    let old_start = |&row: &u32| structure.residues.starts.get(row as usize);
    let new_row = |start: &u32| residues.starts.partition_point(|own| own < start) as u32;
    structure.helix_starts = structure.helix_starts.iter().filter_map(old_start).map(new_row).collect();
    structure.residues = residues;
    structure.chains = chains;
    Ok(())
}

/// A column, by its own name or by PyMOL's.
pub fn column_name(text: &str) -> &str {
    match text {
        "b" => "b_factor",
        "q" => "occupancy",
        "partial_charge" | "pc" => "charge",
        _ => text,
    }
}

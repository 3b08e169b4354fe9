//! The atoms of a selection as arrays for another program, and the columns that such a program gives them.

use std::sync::Arc;

use glam::Vec3;

use super::{Editor, SelectedFile, no_atoms};
use crate::formats::Atoms;
use crate::model::{Column, Labels, Values};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::scene::{AtomFields, DataSource, Datum, Error, Field, column_name};
use crate::select;

/// The longest name of a column that is given, in bytes.
const MAX_NAME: usize = 64;
/// The keywords of selections that stand for the column of their own name.
const COLUMN_KEYWORDS: [&str; 5] = ["mass", "charge", "formal_charge", "occupancy", "fragment"];
/// What all atoms have beside their columns.
const TEXT_FIELDS: [&str; 7] = ["name", "elem", "alt", "resn", "chain", "segi", "ss"];
const REAL_FIELDS: [&str; 4] = ["x", "y", "z", "vdw"];

impl Editor<'_> {
    /// The place of each atom of a selection in its file, from 0. All must be of one file.
    pub fn indices(&self, typed: &str) -> Result<Vec<u32>, Error> {
        match &self.selected_files(typed)?[..] {
            [] => Ok(Vec::new()),
            [only] => Ok(only.places()?),
            [first, ..] => {
                let name = &self.document.files[first.index].name;
                Err(format!("{typed:.80} has atoms of several structures; name one, as in \"{name} and …\"").into())
            }
        }
    }

    /// The positions of a selection's atoms as they are placed, in their files' units of length.
    pub fn positions(&self, typed: &str) -> Result<Vec<Vec3>, Error> {
        let files = self.selected_files(typed)?;
        let mut positions = memory::with_capacity(files.iter().map(|file| file.atoms.count()).sum())?;
        for SelectedFile { structure, atoms, .. } in files {
            let first = positions.len();
            atoms.runs().for_each(|run| positions.extend(&structure.positions[run.start as usize..run.end as usize]));
            let scale = structure.unit.shown(1.0);
            if scale != 1.0 {
                positions[first..]
                    .iter_mut()
                    .for_each(|point: &mut Vec3| *point = (point.as_dvec3() * scale).as_vec3());
            }
        }
        Ok(positions)
    }

    /// The values of a column or a field at a selection's atoms, unless none has any. The rest have NaN or no text.
    pub fn column(&self, name: &str, typed: &str) -> Result<Option<Values>, Error> {
        let files = self.selected_files(typed)?;
        if files.is_empty() {
            return Err(no_atoms(typed));
        }
        let mut parts = files.iter().map(|file| self.values_in(file, name)).collect::<Result<Vec<_>, _>>()?;
        let Some(mut joined) = parts.iter().flatten().next().map(Values::empty_like) else { return Ok(None) };
        if files.len() == 1 {
            return Ok(parts.pop().flatten());
        }
        for (file, part) in files.iter().zip(parts) {
            let part = part.map_or_else(|| joined.missing(file.atoms.count()), Ok)?;
            let places = (joined.len()..joined.len() + part.len()).map(|row| row as u32).try_collect_vec()?;
            joined = overlay(name, joined, &places, &part)?;
        }
        Ok(Some(joined))
    }

    fn values_in(&self, file: &SelectedFile, name: &str) -> Result<Option<Values>, Error> {
        let SelectedFile { index, structure, atoms, .. } = file;
        let name = structure.own_column_name(column_name(name));
        let rows = || atoms.iter().map(|atom| atom as u32);
        let frame = self.evaluator().file(&self.document.files[*index])?;
        let computed = frame.placed.modified.computed_column(self.context, name)?;
        if let Some(column) = structure.column(name).or(computed.as_deref()) {
            let is_whole = atoms.count() == structure.len();
            let values =
                if is_whole { column.try_clone()?.values } else { column.values.gather(&rows().try_collect_vec()?)? };
            return Ok(Some(values));
        }
        let fields = AtomFields::of(structure);
        let number =
            |name: &str, atom| fields.get(name, atom).ok().as_ref().and_then(Datum::number).unwrap_or_default();
        Ok(Some(match name {
            "index" => rows().map(|atom| structure.place(atom) as i32).try_collect_vec()?.into(),
            "resi" => rows().map(|atom| number("resv", atom) as i32).try_collect_vec()?.into(),
            "mass" => atoms.iter().map(|atom| structure.elements[atom].mass()).try_collect_vec()?.into(),
            "type" if !structure.types.is_empty() => {
                atoms.iter().map(|atom| i32::from(structure.types[atom])).try_collect_vec()?.into()
            }
            _ if REAL_FIELDS.contains(&name) => rows().map(|atom| number(name, atom) as f32).try_collect_vec()?.into(),
            _ if TEXT_FIELDS.contains(&name) => {
                let mut labels = Labels::default();
                for atom in rows() {
                    labels.push(fields.get(name, atom)?.to_string().as_bytes())?;
                }
                Values::Text(labels)
            }
            _ => return Ok(None),
        }))
    }

    /// Gives a value to each atom of a selection, in all frames. Other atoms keep theirs, or have none.
    pub fn set_column(&mut self, name: &str, typed: &str, mut values: Values) -> Result<(), Error> {
        if name == "q" {
            return Err("q is the occupancy to some programs and the charge to others; use one of those names".into());
        }
        let name = column_name(name);
        check_name(name)?;
        let files = self.selected_files(typed)?;
        let count: usize = files.iter().map(|file| file.atoms.count()).sum();
        if values.len() != count {
            return Err(format!("{name} has {} values, but {typed:.80?} has {count} atoms", values.len()).into());
        }
        if let Values::Real(reals) = &values
            && let Some(row) = reals.iter().position(|value| !value.is_finite())
        {
            return Err(format!("{name} must be finite, but its value {row} is {}", reals[row]).into());
        }
        values.share();
        let mut first_row = 0;
        for file in &files {
            let rows = first_row..first_row + file.atoms.count() as u32;
            first_row = rows.end;
            let own = if files.len() == 1 { values.clone() } else { values.gather(&rows.try_collect_vec()?)? };
            let mut values = self.whole_column(file, name, own)?;
            values.share();
            let atoms = Atoms { columns: vec![Column { name: name.into(), values }], ..Atoms::default() };
            let file = self.file_mut(file.index);
            file.changes.altered.remove(name);
            file.columns.insert(name.into(), DataSource::supplied(name, Arc::new(atoms)));
        }
        Ok(())
    }

    /// A value for each atom that a file was written with, of which the selected ones are new.
    fn whole_column(&self, file: &SelectedFile, name: &str, new: Values) -> Result<Values, Error> {
        let written = self.evaluator().file(&self.document.files[file.index])?.typed().written;
        let count = self.context.get(&written)?.len();
        if new.len() == count {
            return Ok(new);
        }
        let structure = &file.structure;
        let mut values = new.missing(count)?;
        if let Some(old) = structure.column(name).filter(|_| new.len() < structure.len()) {
            let places = (0..structure.len() as u32).map(|atom| structure.place(atom)).try_collect_vec()?;
            values = if places.len() == count {
                old.try_clone()?.values
            } else {
                overlay(name, values, &places, &old.values)?
            };
        }
        overlay(name, values, &file.places()?, &new)
    }
}

impl SelectedFile {
    /// The place of each selected atom in the file.
    fn places(&self) -> Result<Vec<u32>, Stopped> {
        let mut places = memory::with_capacity(self.atoms.count())?;
        places.extend(self.atoms.iter().map(|atom| self.structure.place(atom as u32)));
        Ok(places)
    }
}

/// Fails unless `spectrum` and selections would take a word for a column.
fn check_name(name: &str) -> Result<(), Error> {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if !is_word || name.len() > MAX_NAME {
        return Err(format!(
            "{name:.80?} is no name for a column: that is one word of up to 64 letters, digits and underscores"
        )
        .into());
    }
    let is_keyword = select::keywords().any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_keyword && !COLUMN_KEYWORDS.contains(&name) || name == "count" || Field::named(name).is_some() {
        return Err(format!("{name:?} already has a meaning in commands; give the column another name").into());
    }
    Ok(())
}

/// Puts values at some places of a column, which are in order. The column grows to hold them.
fn overlay(name: &str, column: Values, places: &[u32], new: &Values) -> Result<Values, Error> {
    fn scatter<T: Copy + Default>(
        column: &mut Vec<T>,
        places: &[u32],
        new: impl Iterator<Item = T>,
    ) -> Result<(), Stopped> {
        column.try_resize(places.last().map_or(0, |&last| last as usize + 1).max(column.len()), T::default())?;
        places.iter().zip(new).for_each(|(&place, value)| column[place as usize] = value);
        Ok(())
    }
    let mut column = match (column, new) {
        (Values::Integer(whole), Values::Real(_)) => whole.iter().map(|&value| value as f32).try_collect_vec()?.into(),
        (column, _) => column,
    };
    match (&mut column, new) {
        (Values::Real(old), Values::Real(new)) => scatter(old.try_make_mut()?, places, new.iter().copied())?,
        (Values::Real(old), Values::Integer(new)) => {
            scatter(old.try_make_mut()?, places, new.iter().map(|&value| value as f32))?
        }
        (Values::Integer(old), Values::Integer(new)) => scatter(old.try_make_mut()?, places, new.iter().copied())?,
        (Values::Text(old), Values::Text(new)) => {
            // Appending gives the new texts their codes in this column's table.
            let rows = old.len();
            old.append(new.try_clone()?, 0)?;
            let codes = old.codes_mut().split_off(rows);
            scatter(old.codes_mut(), places, codes.into_iter())?;
        }
        _ => return Err(format!("{name} would hold both numbers and texts").into()),
    }
    Ok(column)
}

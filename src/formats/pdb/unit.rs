//! A biological unit as the PDB gives it in `.pdb1`, `.pdb2` and so on, whose models are the copies that make it up.

use crate::formats::format::unpacked_name;
use crate::formats::reading::{MAX_ATOMS, Result, fail};
use crate::model::{Bond, Column, Residues, Secondary, Shared, Structure, Values};
use crate::progress::memory::TryGrow;

/// Whether a file's name ends in `.pdb` and a number, compressed or not.
pub fn is_unit_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let number = unpacked_name(&name).rsplit_once(".pdb").map(|(_, number)| number);
    number.is_some_and(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The models as one structure, if there are any. Their chains keep their names, and get the model's number as a segment.
pub fn join(mut models: Vec<Structure>) -> Result<Option<Structure>> {
    if models.len() < 2 {
        return Ok(models.pop());
    }
    let Structure { title, cell, crystal, .. } = &models[0];
    let mut unit = Structure { title: title.clone(), cell: *cell, crystal: crystal.clone(), ..Structure::default() };
    unit.chains.entities.clone_from(&models[0].chains.entities);
    for column in models.iter().flat_map(|model| &model.columns) {
        if unit.column(&column.name).is_none() {
            let is_real = matches!(column.values, Values::Real(_));
            let values = if is_real { Values::Real(Shared::default()) } else { Values::Integer(Shared::default()) };
            unit.columns.push(Column { name: column.name.clone(), values });
        }
    }
    for (model, number) in models.into_iter().zip(1..) {
        add_model(&mut unit, model, number)?;
    }
    Ok(Some(unit))
}

fn add_model(unit: &mut Structure, model: Structure, number: usize) -> Result<()> {
    if unit.len() + model.len() > MAX_ATOMS {
        fail!("there are more than {MAX_ATOMS} atoms");
    }
    let first = unit.len();
    let offset = first as u32;
    for Column { name, values } in &mut unit.columns {
        let numbers = (0..model.len()).map(|atom| model.column(name)?.number(atom));
        match values {
            Values::Real(values) => values.try_extend(numbers.map(|value| value.unwrap_or(f64::NAN) as f32))?,
            Values::Integer(values) => values.try_extend(numbers.map(|value| value.unwrap_or(0.0) as i32))?,
            Values::Text(_) => {}
        }
    }
    add_optional(&mut unit.altlocs, first, &model.altlocs, model.len(), 0)?;
    add_optional(&mut unit.hetero, first, &model.hetero, model.len(), false)?;
    let residues = unit.residue_count();
    add_optional(&mut unit.secondary, residues, &model.secondary, model.residue_count(), Secondary::default())?;
    unit.helix_starts.try_extend(model.helix_starts.iter().map(|start| residues as u32 + start))?;
    let Residues { starts, names, numbers, insertions } = &model.residues;
    for (row, start) in starts.iter().enumerate() {
        unit.residues.push(offset + start, names.get(row).as_bytes(), numbers[row], insertions[row])?;
    }
    for (row, start) in model.chains.starts.iter().enumerate() {
        unit.chains.starts.try_push(offset + start)?;
        unit.chains.names.push(model.chains.names.get(row).as_bytes())?;
        unit.chains.segments.push(format!("{}{number}", model.chains.segments.get(row)).as_bytes())?;
    }
    unit.bonds
        .try_extend(model.bonds.iter().map(|&bond| Bond { atoms: bond.atoms.map(|atom| offset + atom), ..bond }))?;
    unit.positions.try_extend_from_slice(&model.positions)?;
    unit.elements.try_extend_from_slice(&model.elements)?;
    Ok(unit.names.append(model.names, 0)?)
}

/// Adds so many rows to a column that has `first` so far. Either column is empty where it has nothing to say.
fn add_optional<T: Clone>(own: &mut Vec<T>, first: usize, more: &[T], rows: usize, blank: T) -> Result<()> {
    if !(own.is_empty() && more.is_empty()) {
        own.try_resize(first, blank.clone())?;
        own.try_extend_from_slice(more)?;
        own.try_resize(first + rows, blank)?;
    }
    Ok(())
}

//! The grids of CHGCAR, PARCHG, AECCAR, LOCPOT and ELFCAR. Only a file's name tells what they hold.

use glam::{DAffine3, DMat3, UVec3};
use rayon::prelude::*;

use super::header::VaspHeader;
use crate::formats::format::{Contents, has_word};
use crate::formats::reading::{
    Fields, LineRun, MapRecord, ReadError, Result, Scanner, fail, integer, real, starts_with_word, voxel_count,
    zero_invalid,
};
use crate::model::{Map, MapKind};

/// A calculation with non-collinear spins has the total density and three components.
const MAX_GRIDS: usize = 4;

/// The size of a grid, if a line is one.
pub fn size(line: &[u8]) -> Option<UVec3> {
    let points = |word| integer(word).filter(|&points| points > 0).map(i32::cast_unsigned);
    let mut fields = Fields(line);
    let size = UVec3::new(points(fields.word())?, points(fields.word())?, points(fields.word())?);
    fields.next().is_none().then_some(size)
}

/// Passes over the atoms, and gives the header.
fn skip_atoms(input: &mut Scanner) -> Result<VaspHeader> {
    let header = VaspHeader::read(input)?;
    input.skim(|input| header.read_atoms(input))?;
    input.skip_blank_lines()?;
    Ok(header)
}

pub fn contents(input: &mut Scanner) -> Result<Contents> {
    skip_atoms(input)?;
    Ok(if input.line()?.and_then(size).is_some() { Contents::AtomsAndMaps } else { Contents::Atoms })
}

pub fn read(input: &mut Scanner) -> Result<MapRecord> {
    let VaspHeader { vectors, .. } = skip_atoms(input)?;
    let line = input.expect_line("the size of a grid")?;
    let size = size(line).ok_or_else(|| ReadError::expected("the size of a grid", line))?;
    let count = voxel_count(size)?;
    let to_space = DAffine3::from_mat3(vectors * DMat3::from_diagonal(size.as_dvec3().recip()));
    let name = input.file_name();
    let is_density = !has_word(&name, "ELFCAR") && !has_word(&name, "LOCPOT");
    // Densities are written times the volume of the cell.
    let factor = if is_density { vectors.determinant().abs().recip() as f32 } else { 1.0 };

    let mut maps = Vec::new();
    loop {
        let mut values = input.text_values(count)?;
        values.par_iter_mut().for_each(|value| *value *= factor);
        zero_invalid(&mut values, &mut input.warnings);
        let map = Map::new(size, values, to_space, Some(size));
        let kind = if is_density && !maps.is_empty() { MapKind::Orbital } else { MapKind::of_computed(&map) };
        maps.push(map.with_kind(kind));
        if !find_next_grid(input, size)? {
            break;
        } else if maps.len() == MAX_GRIDS {
            fail!("there are more than {MAX_GRIDS} grids");
        }
    }
    let suffixes: &[&str] = match maps.len() {
        2 if is_density => &["", "_spin"],
        2 => &["", "_down"],
        _ => &["", "_spin_x", "_spin_y", "_spin_z"],
    };
    MapRecord::of_all(suffixes.iter().map(|&suffix| suffix.into()).zip(maps))
}

/// Passes over augmentation occupancies and magnetic moments, and says whether another grid of the same size follows.
fn find_next_grid(input: &mut Scanner, wanted: UVec3) -> Result<bool> {
    input.skip_lines(LineRun::While(&mut |line| {
        let first = Fields(line).word();
        size(line) != Some(wanted) && (first.is_empty() || real(first).is_some() || starts_with_word(line, "aug"))
    }))?;
    let Some(line) = input.line()? else { return Ok(false) };
    let is_found = size(line) == Some(wanted);
    if !is_found {
        input.warnings.push("what follows the grids of the first step is left out".into());
    }
    Ok(is_found)
}

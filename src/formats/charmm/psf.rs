//! The protein structure file of CHARMM, NAMD and X-PLOR: a topology with masses and all bonds, but no positions.

use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{
    AtomIdMap, Fields, FileStart, LineRun, ReadError, ResidueRecord, Result, Scanner, StructureBuilder, count, fail,
    real, residue_number,
};
use crate::model::{BondKind, Structure};
use crate::progress::memory::TryGrow;

impl Format {
    /// A CHARMM or NAMD topology.
    pub const PSF: Self = Self(&Descriptor {
        name: "psf",
        description: "CHARMM or NAMD topology",
        extensions: &["psf"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Topology,
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

/// Segment, residue number, residue name, atom name and type.
const NAME_COLUMNS: usize = 5;
/// The widths of the atom's number and of each name, in the standard layout and in the extended one.
const STANDARD_ID_WIDTH: usize = 8;
const STANDARD_NAME_WIDTH: usize = 4;
const EXTENDED_NAME_WIDTH: usize = 8;

// The places of the extra columns.
const ID_COLUMN: usize = 0;
const CHARGE_COLUMN: usize = 1;
const MASS_COLUMN: usize = 2;

fn detect(start: &FileStart) -> bool {
    start.first_content().starts_with(b"PSF") && memchr::memmem::find(start.bytes, b"!N").is_some()
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    let first = input.expect_line("PSF")?;
    if !first.trim_ascii_start().starts_with(b"PSF") {
        return Err(ReadError::expected("PSF", first));
    }
    let mut builder = StructureBuilder::with_columns(&["id"], &["charge", "mass"]);
    let atoms = find_section(input, "!NATOM", "atoms")?;
    input.rows(LineRun::Counted(atoms, "atoms"), &mut builder, atom)?;

    if !input.skip_blank_lines()? {
        input.warnings.push("the file ends before its bonds, so they are found from distances".into());
        return Ok(Some(Structure { lacks_positions: true, ..builder.finish(input)? }));
    }
    let stated = find_section(input, "!NBOND", "bonds")?;
    let ids = AtomIdMap::of(&builder.structure)?;
    let mut bonds = Vec::new();
    input.rows(LineRun::While(&mut |line| !line.contains(&b'!')), &mut bonds, |bonds, line| {
        let mut fields = Fields(line);
        while let Some(first) = fields.next() {
            let ends = [Fields(first).integer("an atom's number")?, fields.integer("an atom's number")?];
            bonds.try_push(ids.bond(ends, BondKind::Single)?)?;
        }
        Ok(())
    })?;
    if bonds.len() != stated {
        fail!("the file promises {stated} bonds, but has {}", bonds.len());
    }
    builder.structure.bonds = bonds.into();
    Ok(Some(Structure { lacks_positions: true, bonds_complete: true, ..builder.finish(input)? }))
}

/// Passes over lines through the head of a section, and gives its count.
fn find_section(input: &mut Scanner, name: &str, what: &str) -> Result<usize> {
    loop {
        let line = input.expect_line(name)?;
        if let Some(at) = memchr::memmem::find(line, name.as_bytes()) {
            return count(&line[..at], what);
        }
    }
}

fn atom(builder: &mut StructureBuilder, line: &[u8]) -> Result<()> {
    let mut fields = Fields(line);
    let id = fields.integer("the atom's number")?;
    let rest = fields.rest();
    let words: [&[u8]; NAME_COLUMNS + 2] = std::array::from_fn(|_| fields.word());
    // Any name may be blank, and a type may have a point, but only the charge and the mass are decimals.
    let is_decimal = |word: &[u8]| matches!(word, [..=b'9', _, ..]) && word.contains(&b'.') && real(word).is_some();
    let names = (1..NAME_COLUMNS).find(|&index| is_decimal(words[index]) && is_decimal(words[index + 1]));
    let [segment, number_field, residue, name, _] = match names {
        None => std::array::from_fn(|column| words[column]),
        Some(names) => names_by_column(rest, names, line.len() - rest.len()),
    };
    let charge = words[names.unwrap_or(NAME_COLUMNS)];
    let mass = words[names.unwrap_or(NAME_COLUMNS) + 1];
    let charge = Fields(charge).real("a charge")?;
    let mass = Fields(mass).real("a mass")?;
    builder.enter_residue([segment, number_field, residue], || {
        let (number, insertion) = residue_number(number_field)?;
        Ok(ResidueRecord { name: residue, number, insertion, chain: b"", segment })
    })?;
    builder.push_atom_of_mass(name, mass)?;
    builder.push_integer(ID_COLUMN, id)?;
    builder.push_real(CHARGE_COLUMN, Some(charge))?;
    builder.push_real(MASS_COLUMN, Some(mass))?;
    Ok(())
}

/// Sorts the first `count` words after an atom's number into the columns of names, by the blanks between them.
fn names_by_column(text: &[u8], count: usize, id_width: usize) -> [&[u8]; NAME_COLUMNS] {
    const RESIDUE_NUMBER: usize = 1;
    let width = if id_width > STANDARD_ID_WIDTH { EXTENDED_NAME_WIDTH } else { STANDARD_NAME_WIDTH };
    let mut names: [&[u8]; NAME_COLUMNS] = Default::default();
    let mut fields = Fields(text);
    let mut column = 0;
    let mut column_start = 1;
    for later_words in (0..count).rev() {
        let word = fields.word();
        let start = text.len() - fields.rest().len() - word.len();
        let blank_columns = start.saturating_sub(column_start) / (width + 1);
        column = (column + blank_columns).min(NAME_COLUMNS - 1 - later_words);
        names[column] = word;
        column += 1;
        // A long word pushes the later columns to the right.
        column_start += blank_columns * (width + 1) + word.len().max(width) + 1;
    }
    if residue_number(names[RESIDUE_NUMBER]).is_ok() {
        return names;
    }
    // The words are not in columns, so it is the segment that is missing.
    let mut words = Fields(text).take(count);
    std::array::from_fn(|column| if column == 0 { &[][..] } else { words.next().unwrap_or_default() })
}

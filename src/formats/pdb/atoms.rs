//! The `ATOM` and `HETATM` lines of PDB, PQR and PDBQT files.

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec3;

use super::numbering::serial;
use crate::formats::reading::{
    ElementSource, Fields, ResidueRecord, Result, StructureBuilder, columns, fail, integer, is_standard_residue,
    leading_letters, position, real, residue_number, stated_element,
};
use crate::model::Element;
use crate::progress::memory::TryGrow;

// The fields of an atom's line, counted from 0.
const NAME: Range<usize> = 12..16;
const ALTLOC: usize = 16;
/// The residue's name, its chain, its number and its insertion code.
const RESIDUE: Range<usize> = 17..27;
const POSITION: [Range<usize>; 3] = [30..38, 38..46, 46..54];
const POSITION_END: usize = 54;
const OCCUPANCY: Range<usize> = 54..60;
const B_FACTOR: Range<usize> = 60..66;
const SEGMENT: Range<usize> = 72..76;
const ELEMENT: Range<usize> = 76..78;
const FORMAL_CHARGE: Range<usize> = 78..80;

// The places of the extra columns, as `PdbDialect::builder` makes them.
pub const ID_COLUMN: usize = 0;
const PDB_FORMAL_CHARGE_COLUMN: usize = 1;
const PDB_OCCUPANCY_COLUMN: usize = 2;
const PDB_B_FACTOR_COLUMN: usize = 3;
const PQR_CHARGE_COLUMN: usize = 1;
const PQR_RADIUS_COLUMN: usize = 2;
const PDBQT_OCCUPANCY_COLUMN: usize = 1;
const PDBQT_B_FACTOR_COLUMN: usize = 2;
const PDBQT_CHARGE_COLUMN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PdbDialect {
    Pdb,
    Pqr,
    Pdbqt,
}

#[inline]
pub fn is_atom(line: &[u8]) -> bool {
    matches!(line, [b'A', b'T', b'O', b'M', b' ' | b'\t' | b'0'..=b'9', ..] | [b'H', b'E', b'T', b'A', b'T', b'M', ..])
}

impl PdbDialect {
    /// The dialect that the first lines of a file look like.
    pub fn of_lines(lines: &[&[u8]]) -> Option<Self> {
        let Some(atom) = lines.iter().find(|line| is_atom(line)) else {
            let is_header = |line: &&[u8]| [b"HEADER", b"REMARK", b"CRYST1"].iter().any(|word| line.starts_with(*word));
            return lines.iter().any(is_header).then_some(Self::Pdb);
        };
        let has_point = |column: usize| atom.get(column) == Some(&b'.');
        let ends_in_numbers = atom.rsplit(|&byte| byte == b' ').take(1).all(|last| last.contains(&b'.'));
        Some(match (has_point(57) && has_point(63), has_point(72)) {
            (true, true) => Self::Pdbqt,
            (false, _) if ends_in_numbers && atom.iter().filter(|&&byte| byte == b'.').count() == 5 => Self::Pqr,
            _ => Self::Pdb,
        })
    }

    pub fn builder(self) -> StructureBuilder {
        match self {
            Self::Pdb => StructureBuilder::with_columns(&["id", "formal_charge"], &["occupancy", "b_factor"]),
            Self::Pqr => StructureBuilder::with_columns(&["id"], &["charge", "radius"]),
            Self::Pdbqt => StructureBuilder::with_columns(&["id"], &["occupancy", "b_factor", "charge"]),
        }
    }

    /// Adds the atom of a line, if it has one.
    #[inline]
    pub fn row(self, builder: &mut StructureBuilder, line: &[u8]) -> Result<()> {
        if !is_atom(line) {
            return Ok(());
        }
        let line = &*with_plain_blanks(line);
        builder.structure.hetero.try_push(line[0] == b'H')?;
        match self {
            Self::Pdb => {
                let element = stated_element(columns(line, ELEMENT)).filter(|_| !has_old_label(line));
                fixed_columns(builder, line, element)?;
                builder.push_integer(PDB_FORMAL_CHARGE_COLUMN, formal_charge(columns(line, FORMAL_CHARGE)))?;
                builder.push_real(PDB_OCCUPANCY_COLUMN, real(columns(line, OCCUPANCY)))?;
                builder.push_real(PDB_B_FACTOR_COLUMN, real(columns(line, B_FACTOR)))?;
            }
            Self::Pdbqt => {
                let mut tail = Fields(columns(line, 70..line.len()));
                let charge = tail.word();
                let kind = tail.word();
                fixed_columns(builder, columns(line, 0..B_FACTOR.end), autodock_element(kind))?;
                builder.push_real(PDBQT_OCCUPANCY_COLUMN, real(columns(line, OCCUPANCY)))?;
                builder.push_real(PDBQT_B_FACTOR_COLUMN, real(columns(line, B_FACTOR)))?;
                builder.push_real(PDBQT_CHARGE_COLUMN, real(charge))?;
            }
            Self::Pqr => {
                let is_fixed = [34, 42, 50].iter().all(|&column| line.get(column) == Some(&b'.'));
                let mut tail = if is_fixed && line.get(POSITION_END).is_none_or(|byte| !byte.is_ascii_digit()) {
                    let tail = Fields(columns(line, POSITION_END..line.len()));
                    fixed_columns(
                        builder,
                        columns(line, 0..POSITION_END),
                        tail.clone().nth(2).and_then(stated_element),
                    )?;
                    tail
                } else {
                    free_columns(builder, line)?
                };
                builder.push_real(PQR_CHARGE_COLUMN, Some(tail.real("a charge")?))?;
                builder.push_real(PQR_RADIUS_COLUMN, Some(tail.real("a radius")?))?;
            }
        }
        Ok(())
    }
}

/// Reads up to the coordinates, and the segment.
#[inline]
fn fixed_columns(builder: &mut StructureBuilder, line: &[u8], element: Option<Element>) -> Result<()> {
    let Some(head) = line.first_chunk::<POSITION_END>() else {
        fail!("the line ends before its coordinates do, in column 54")
    };
    let segment = columns(line, SEGMENT);
    builder.enter_residue([&head[RESIDUE], segment], || {
        // Column 21 is the end of a residue name (TIP3) or the start of a chain name (AA).
        let is_short = || head[17] == b' ' || is_standard_residue(&head[17..20]) && !is_standard_residue(&head[17..21]);
        let split = if head[20] != b' ' && head[21] != b' ' && is_short() { 20 } else { 21 };
        let (digits, insertion) =
            if head[26].is_ascii_digit() { (&head[22..27], 0) } else { (&head[22..26], head[26]) };
        let number = serial(digits).unwrap_or(0);
        Ok(ResidueRecord { name: &head[17..split], number, insertion, chain: &head[split..22], segment })
    })?;
    builder.push_atom(&head[NAME], element, position(POSITION.map(|field| &head[field]))?)?;
    if element.is_none() && head[NAME.start].is_ascii_alphabetic() && head[NAME.end - 1] == b' ' {
        builder.set_element_source(ElementSource::TwoLetterName);
    }
    builder.structure.altlocs.try_push(if head[ALTLOC].is_ascii_graphic() { head[ALTLOC] } else { 0 })?;
    builder.push_integer(ID_COLUMN, serial(&head[if head[0] == b'A' { 4 } else { 6 }..11]).unwrap_or(0))?;
    Ok(())
}

/// Reads a PQR line whose fields are set apart by blanks alone, and gives those after the coordinates.
fn free_columns<'a>(builder: &mut StructureBuilder, line: &'a [u8]) -> Result<Fields<'a>> {
    let mut fields = Fields(&line[if line[0] == b'A' { 4 } else { 6 }..]);
    let id = fields.word();
    let name = fields.word();
    let residue = fields.word();
    let mut number_field = fields.word();
    let mut chain = &number_field[..0];
    if !fields.clone().word().contains(&b'.') {
        chain = number_field;
        number_field = fields.word();
    }
    builder.enter_residue([residue, chain, number_field], || {
        // The chain may touch the number on its left, and the insertion code on its right.
        let (joined_chain, number) =
            number_field.split_at(number_field.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let (number, insertion) = residue_number(number)?;
        let chain = if chain.is_empty() { joined_chain } else { chain };
        Ok(ResidueRecord { name: residue, number, insertion, chain, segment: b"" })
    })?;
    let position: Vec3 = fields.position()?;
    builder.push_atom(name, fields.clone().nth(2).and_then(stated_element), position)?;
    builder.structure.altlocs.try_push(0)?;
    builder.push_integer(ID_COLUMN, serial(id).unwrap_or(0))?;
    Ok(fields)
}

/// Whether the line ends in the label of the PDB's early years: an entry's name, a revision's letter and a line number.
#[inline]
fn has_old_label(line: &[u8]) -> bool {
    matches!(
        columns(line, SEGMENT.start..FORMAL_CHARGE.end),
        [b'0'..=b'Z', _, _, _, _, b' ' | b'0'..=b'9', b' ' | b'0'..=b'9', b'0'..=b'9']
    )
}

/// The line with a plain blank for each no-break space or other blank that a web page or a word processor has put there.
#[inline]
pub fn with_plain_blanks(line: &[u8]) -> Cow<'_, [u8]> {
    const LATIN_1_NO_BREAK_SPACE: u8 = 0xa0;
    if is_ascii(line) {
        return line.into();
    }
    match str::from_utf8(line) {
        Ok(text) => text.replace(char::is_whitespace, " ").into_bytes().into(),
        Err(_) => line.iter().map(|&byte| if byte == LATIN_1_NO_BREAK_SPACE { b' ' } else { byte }).collect(),
    }
}

/// For lines as short as a PDB file's, this takes half the instructions of the standard library's test.
#[inline]
fn is_ascii(line: &[u8]) -> bool {
    const HIGH_BITS: u128 = u128::from_ne_bytes([0x80; 16]);
    let Some(&last) = line.last_chunk() else { return line.is_ascii() };
    let chunks = line.as_chunks().0.iter();
    chunks.fold(u128::from_ne_bytes(last), |bits, &chunk| bits | u128::from_ne_bytes(chunk)) & HIGH_BITS == 0
}

/// `2+`, or `+2` as some programs write it.
#[inline]
fn formal_charge(text: &[u8]) -> i32 {
    match *text {
        [digit @ b'0'..=b'9', sign @ (b'+' | b'-')] | [sign @ (b'+' | b'-'), digit @ b'0'..=b'9'] => {
            integer(&[sign, digit]).unwrap_or(0)
        }
        _ => 0,
    }
}

fn autodock_element(kind: &[u8]) -> Option<Element> {
    match leading_letters(kind) {
        b"A" | b"CG" => Some(Element::C),
        b"NA" | b"NS" => Some(Element::N),
        b"OA" | b"OS" => Some(Element::O),
        b"SA" => Some(Element::S),
        b"HD" | b"HS" => Some(Element::H),
        // The glue of an opened macrocycle, the water of hydrated docking, and the pseudo-atom around zinc.
        b"G" | b"W" | b"TZ" => Some(Element::X),
        symbol => Element::from_symbol(symbol),
    }
}

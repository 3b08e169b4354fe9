//! The `ATOM` and `HETATM` lines of PDB, PQR and PDBQT files.

use glam::Vec3;

use crate::formats::reading::{
    ElementSource, Fields, ResidueRecord, Result, StructureBuilder, columns, fail, integer, is_standard_residue,
    leading_letters, position, real, residue_number,
};
use crate::model::Element;
use crate::progress::memory::TryGrow;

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
        builder.structure.hetero.try_push(line[0] == b'H')?;
        match self {
            Self::Pdb => {
                fixed_columns(builder, line, Element::from_symbol(columns(line, 76..78)))?;
                builder.integer(1, formal_charge(columns(line, 78..80)))?;
                builder.real(2, real(columns(line, 54..60)))?;
                builder.real(3, real(columns(line, 60..66)))?;
            }
            Self::Pdbqt => {
                let mut tail = Fields(columns(line, 70..line.len()));
                let (charge, kind) = (tail.word(), tail.word());
                fixed_columns(builder, columns(line, 0..66), autodock_element(kind))?;
                builder.real(1, real(columns(line, 54..60)))?;
                builder.real(2, real(columns(line, 60..66)))?;
                builder.real(3, real(charge))?;
            }
            Self::Pqr => {
                let is_fixed = [34, 42, 50].iter().all(|&column| line.get(column) == Some(&b'.'));
                let mut tail = if is_fixed && line.get(54).is_none_or(|byte| !byte.is_ascii_digit()) {
                    let tail = Fields(columns(line, 54..line.len()));
                    fixed_columns(builder, columns(line, 0..54), tail.clone().nth(2).and_then(Element::from_symbol))?;
                    tail
                } else {
                    free_columns(builder, line)?
                };
                builder.real(1, Some(tail.real("a charge")?))?;
                builder.real(2, Some(tail.real("a radius")?))?;
            }
        }
        Ok(())
    }
}

/// Reads up to the coordinates, and the segment.
#[inline]
fn fixed_columns(builder: &mut StructureBuilder, line: &[u8], element: Option<Element>) -> Result<()> {
    let Some(head) = line.first_chunk::<54>() else { fail!("the line ends before its coordinates do, in column 54") };
    let segment = columns(line, 72..76);
    builder.residue([&head[17..27], segment], || {
        // Column 21 is the end of a residue name (TIP3) or the start of a chain name (AA).
        let is_short = || head[17] == b' ' || is_standard_residue(&head[17..20]) && !is_standard_residue(&head[17..21]);
        let split = if head[20] != b' ' && head[21] != b' ' && is_short() { 20 } else { 21 };
        let (digits, insertion) =
            if head[26].is_ascii_digit() { (&head[22..27], 0) } else { (&head[22..26], head[26]) };
        let number = serial(digits).unwrap_or(0);
        Ok(ResidueRecord { name: &head[17..split], number, insertion, chain: &head[split..22], segment })
    })?;
    builder.atom(&head[12..16], element, position([&head[30..38], &head[38..46], &head[46..54]])?)?;
    if element.is_none() && head[12].is_ascii_alphabetic() && head[15] == b' ' {
        builder.set_element_source(ElementSource::TwoLetterName);
    }
    builder.structure.altlocs.try_push(if head[16].is_ascii_graphic() { head[16] } else { 0 })?;
    builder.integer(0, serial(&head[if head[0] == b'A' { 4 } else { 6 }..11]).unwrap_or(0))?;
    Ok(())
}

/// Reads a PQR line whose fields are set apart by blanks alone, and gives those after the coordinates.
fn free_columns<'a>(builder: &mut StructureBuilder, line: &'a [u8]) -> Result<Fields<'a>> {
    let mut fields = Fields(&line[if line[0] == b'A' { 4 } else { 6 }..]);
    let (id, name, residue, mut place) = (fields.word(), fields.word(), fields.word(), fields.word());
    let mut chain = &place[..0];
    if !fields.clone().word().contains(&b'.') {
        (chain, place) = (place, fields.word());
    }
    builder.residue([residue, chain, place], || {
        // The chain may touch the number on its left, and the insertion code on its right.
        let (joined_chain, number) = place.split_at(place.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let (number, insertion) = residue_number(number)?;
        let chain = if chain.is_empty() { joined_chain } else { chain };
        Ok(ResidueRecord { name: residue, number, insertion, chain, segment: b"" })
    })?;
    let position: Vec3 = fields.position()?;
    builder.atom(name, fields.clone().nth(2).and_then(Element::from_symbol), position)?;
    builder.structure.altlocs.try_push(0)?;
    builder.integer(0, serial(id).unwrap_or(0))?;
    Ok(fields)
}

/// An atom or residue number. Past its columns it goes on in hybrid-36 (cctbx) or in hexadecimal (VMD).
#[inline]
pub fn serial(text: &[u8]) -> Option<i32> {
    integer(text).or_else(|| {
        let text = str::from_utf8(text.trim_ascii()).ok().filter(|text| (4..=5).contains(&text.len()))?;
        let (width, first) = (text.len() as u32, text.as_bytes()[0]);
        if !first.is_ascii_alphabetic() {
            return i32::from_str_radix(text, 16).ok();
        }
        let lead = 36i32.pow(width - 1);
        let case = if first.is_ascii_lowercase() { 26 * lead } else { 0 };
        Some(i32::from_str_radix(text, 36).ok()? - 10 * lead + 10i32.pow(width) + case)
    })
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

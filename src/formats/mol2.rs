//! Tripos MOL2: molecules made of sections, with all bonds stated.

use glam::{BVec3, DVec3};

use super::format::{AtomReader, Descriptor, Format};
use super::poses::PoseScan;
use super::reading::{
    AtomIdMap, Fields, LineRun, ResidueRecord, Result, Scanner, StructureBuilder, count, fail, integer, real,
    starts_with_word,
};
use crate::model::{Bond, BondKind, Cell, Element, Structure, printable};
use crate::progress::memory::{TryCollect, TryGrow};

impl Format {
    /// Tripos MOL2.
    pub const MOL2: Self = Self(&Descriptor {
        name: "mol2",
        description: "Tripos MOL2",
        extensions: &["mol2"],
        detect: |start| start.has_line("@<TRIPOS>"),
        atoms: Some(AtomReader::Stateless(read)),
        poses: Some(PoseScan::mol2_line),
        ..Descriptor::DEFAULT
    });
}

// The places of the extra columns.
const ID_COLUMN: usize = 0;
const CHARGE_COLUMN: usize = 1;

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let starts_molecule = |line: &[u8]| starts_with_word(line, "@<TRIPOS>MOLECULE");
    input.skip_lines(LineRun::While(&mut |line| !starts_molecule(line)))?;
    if input.line()?.is_none() {
        return Ok(None);
    }
    let title = printable(input.expect_line("the molecule's name")?);
    let mut counts = Fields(input.expect_line("the number of atoms")?);
    let atoms = count(counts.word(), "atoms")?;
    let bond_count = counts.next().map(|bonds| count(bonds, "bonds")).transpose()?;

    let mut builder = StructureBuilder::with_columns(&["id"], &["charge"]);
    let mut bonds = Vec::new();
    let mut in_section = |line: &[u8]| !line.trim_ascii_start().starts_with(b"@");
    while input.peek_line()?.is_some_and(|line| !starts_molecule(line)) {
        let line = input.expect_line("a section")?.trim_ascii();
        if line.eq_ignore_ascii_case(b"@<TRIPOS>ATOM") {
            input.rows(LineRun::While(&mut in_section), &mut builder, atom)?;
        } else if line.eq_ignore_ascii_case(b"@<TRIPOS>BOND") {
            let ids = AtomIdMap::of(&builder.structure)?;
            input.rows(LineRun::While(&mut in_section), &mut bonds, |bonds, line| bond(bonds, line, &ids))?;
        } else if line.eq_ignore_ascii_case(b"@<TRIPOS>CRYSIN") {
            input.skip_lines(LineRun::While(&mut |line| row(line).is_none()))?;
            builder.structure.cell = input.peek_line()?.and_then(cell);
        }
    }
    for (what, stated, found) in
        [("atoms", atoms, builder.structure.len()), ("bonds", bond_count.unwrap_or(0), bonds.len())]
    {
        if found < stated && !input.skimming {
            fail!("the molecule promises {stated} {what}, but has {found}");
        }
    }
    // A file that says nothing of bonds leaves them to be perceived.
    let bonds_complete = bond_count.is_some() || !bonds.is_empty();
    builder.structure.bonds = bonds.into_iter().flatten().try_collect_vec()?.into();
    Ok(Some(Structure { title, bonds_complete, ..builder.finish(input)? }))
}

/// The fields of a line, unless it is blank or a comment.
#[inline]
fn row(line: &[u8]) -> Option<Fields<'_>> {
    line.trim_ascii_start().first().is_some_and(|&first| first > b' ' && first != b'#').then_some(Fields(line))
}

/// The edges, the angles and the number of the space group. Only in P 1 do the atoms fill the cell.
fn cell(line: &[u8]) -> Option<Cell> {
    let mut fields = Fields(line);
    let lengths = DVec3::from(fields.reals("an edge").ok()?);
    let angles = DVec3::from(fields.reals("an angle").ok()?);
    Cell::from_parameters(lengths, angles, BVec3::splat(integer(fields.word()).is_none_or(|group| group <= 1)))
}

fn atom(builder: &mut StructureBuilder, line: &[u8]) -> Result<()> {
    let Some(mut fields) = row(line) else { return Ok(()) };
    let id = fields.integer("the atom's number")?;
    let name = fields.word();
    let position = fields.position()?;
    let kind = fields.expect("an atom type")?;
    let number = fields.word();
    let residue = fields.word();
    builder.enter_residue([number, residue], || {
        // A protein's substructures are named like ALA12.
        let (letters, digits) = residue.split_at(residue.len().min(3));
        let (name, number) = match integer(digits) {
            Some(own) if letters.iter().all(u8::is_ascii_alphabetic) => (letters, own),
            _ => (residue, integer(number).unwrap_or(1)),
        };
        Ok(ResidueRecord { name, number, ..ResidueRecord::default() })
    })?;
    builder.push_atom(name, sybyl_element(kind), position)?;
    builder.push_integer(ID_COLUMN, id)?;
    builder.push_real(CHARGE_COLUMN, real(fields.word()))?;
    Ok(())
}

/// The element of a SYBYL type such as `C.ar` or `Cl`. GAFF's `ca` and Amber's `CA` are no such types.
#[inline]
fn sybyl_element(kind: &[u8]) -> Option<Element> {
    match kind {
        b"Du" | b"Du.C" | b"LP" | b"Any" | b"Hal" | b"Het" | b"Hev" => Some(Element::X),
        [_, b'.', ..] | [b'A'..=b'Z'] => Element::from_symbol(&kind[..1]),
        [_, _, b'.', ..] | [b'A'..=b'Z', b'a'..=b'z'] => Element::from_symbol(&kind[..2]),
        _ => None,
    }
}

/// Adds the line's bond, or nothing in its place if the atoms are "not connected".
fn bond(bonds: &mut Vec<Option<Bond>>, line: &[u8], ids: &AtomIdMap) -> Result<()> {
    let Some(mut fields) = row(line) else { return Ok(()) };
    fields.word();
    let ends = [fields.integer("an atom's number")?, fields.integer("an atom's number")?];
    let kind = match fields.expect("a bond type")? {
        b"2" => Some(BondKind::Double),
        b"3" => Some(BondKind::Triple),
        b"ar" | b"AR" | b"Ar" => Some(BondKind::Aromatic),
        b"nc" | b"NC" => None,
        _ => Some(BondKind::Single),
    };
    bonds.try_push(kind.map(|kind| ids.bond(ends, kind)).transpose()?)?;
    Ok(())
}

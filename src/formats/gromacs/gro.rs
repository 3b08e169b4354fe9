//! GROMACS coordinates: a title, a count, fixed columns in nanometres, and a box.

use std::ops::Range;

use glam::{BVec3, DMat3, DVec3, Vec3};
use memchr::memmem;

use crate::formats::format::{AtomReader, Descriptor, Format};
use crate::formats::reading::{
    Fields, FileStart, LineRun, NumberKind, NumberText, PlainNumbers, ReadError, ResidueRecord, Result, Scanner,
    StructureBuilder, columns, count, finite, frame_values, integer, lines, real,
};
use crate::model::{Cell, Structure, printable};

impl Format {
    /// GROMACS coordinates.
    pub const GRO: Self = Self(&Descriptor {
        name: "gro",
        description: "GROMACS coordinates",
        extensions: &["gro"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        atom_count: |start| count(Fields(start.line(1)).word(), "atoms").ok(),
        ..Descriptor::DEFAULT
    });
}

pub(in crate::formats) const ANGSTROMS_PER_NANOMETRE: f32 = 10.0;
// The fields of an atom's line, counted from 0.
const RESIDUE_NUMBER: Range<usize> = 0..5;
const RESIDUE_NAME: Range<usize> = 5..10;
const ATOM_NAME: Range<usize> = 10..15;
const COORDINATES_START: usize = 20;

fn detect(start: &FileStart) -> bool {
    let first_atom = start.line(2);
    integer(start.line(1)).is_some()
        && integer(columns(first_atom, RESIDUE_NUMBER)).is_some()
        && field_width(first_atom).is_some()
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if input.only_blanks_left()? {
        return Ok(None);
    }
    let title = printable(input.expect_line("the title")?);
    let atoms = count(Fields(input.expect_line("the number of atoms")?).word(), "atoms")?;
    let first = input.peek_line()?.unwrap_or_default();
    let width = field_width(first).unwrap_or(8);
    let has_velocities = first.trim_ascii_end().len() >= COORDINATES_START + 6 * width;

    let mut builder = StructureBuilder::with_columns(&[], if has_velocities { &["vx", "vy", "vz"] } else { &[] });
    input.batches(LineRun::Counted(atoms, "atoms"), &mut builder, |builder, text| add_atoms(builder, text, width))?;

    let line = input.expect_line("the box")?;
    // From 1,000 nm on, the numbers fill their ten columns and touch.
    let fixed = || line.trim_ascii_end().chunks(10).map(real).collect();
    let values: Option<Vec<f64>> = Fields(line).map(real).collect::<Option<_>>().or_else(fixed);
    let vectors = match values.as_deref() {
        Some(&[x, y, z]) => [x, 0.0, 0.0, 0.0, y, 0.0, 0.0, 0.0, z],
        Some(&[x, y, z, xy, xz, yx, yz, zx, zy]) => [x, xy, xz, yx, y, yz, zx, zy, z],
        _ => return Err(ReadError::expected(&format!("a box of 3 or 9 numbers after the {atoms} atoms"), line)),
    };
    let time = memmem::find(title.as_bytes(), b"t=").and_then(|at| real(Fields(&title.as_bytes()[at + 2..]).word()));
    let mut frame_values = frame_values(&title);
    frame_values.retain(|value| value.name != "t");
    Ok(Some(Structure { title, cell: cell(vectors), time, frame_values, ..builder.finish(input)? }))
}

/// Adds the atom of each line. Its numbers are `width` wide, and are velocities too if the builder has their columns.
fn add_atoms(builder: &mut StructureBuilder, text: &[u8], width: usize) -> Result<()> {
    let lines = lines(text)?;
    let place = |field: usize| COORDINATES_START + field * width..COORDINATES_START + (field + 1) * width;
    let mut fields: [PlainNumbers; 6] = Default::default();
    let velocities = builder.structure.columns.len();
    for (field, numbers) in fields.iter_mut().enumerate().take(3 + velocities) {
        let end = place(field).end;
        numbers.convert(lines.len(), NumberKind::Real, |row| NumberText { text: lines[row], end, length: width })?;
    }
    for (row, &line) in lines.iter().enumerate() {
        let Some(head) = line.first_chunk::<COORDINATES_START>().filter(|_| line.len() >= place(2).end) else {
            return Err(ReadError::expected("an atom with three coordinates", line));
        };
        builder.enter_residue([&head[..RESIDUE_NAME.end]], || {
            let number = integer(&head[RESIDUE_NUMBER])
                .ok_or_else(|| ReadError::expected("a residue number", &head[RESIDUE_NUMBER]))?;
            Ok(ResidueRecord { name: &head[RESIDUE_NAME], number, ..ResidueRecord::default() })
        })?;
        let mut position = [0.0; 3];
        for (axis, coordinate) in position.iter_mut().enumerate() {
            let text = || columns(line, place(axis));
            let value = fields[axis].real(row, text).and_then(finite);
            *coordinate = value.ok_or_else(|| ReadError::expected("a coordinate", text()))?;
        }
        builder.push_atom(&head[ATOM_NAME], None, Vec3::from(position) * ANGSTROMS_PER_NANOMETRE)?;
        for axis in 0..velocities {
            let speed = fields[3 + axis].real(row, || columns(line, place(3 + axis)));
            builder.push_real(axis, speed.map(|speed| speed * f64::from(ANGSTROMS_PER_NANOMETRE)))?;
        }
    }
    Ok(())
}

/// The width of a coordinate, which is the distance between the decimal points of an atom's line.
fn field_width(line: &[u8]) -> Option<usize> {
    let mut points = memchr::memchr_iter(b'.', line.get(COORDINATES_START..)?);
    let x = points.next()?;
    let y = points.next()?;
    let z = points.next()?;
    (y - x == z - y && x < y - x).then_some(y - x)
}

/// A GROMACS box from its three edges in nanometres.
pub(in crate::formats) fn cell(vectors: [f64; 9]) -> Option<Cell> {
    Cell::new(DVec3::ZERO, DMat3::from_cols_array(&vectors) * f64::from(ANGSTROMS_PER_NANOMETRE), BVec3::TRUE)
}

//! CHARMM's coordinate cards: title lines, a count, and a line for each atom, in the standard or the extended columns.

use std::ops::Range;

use glam::Vec3;

use crate::formats::format::{AtomReader, Descriptor, Format};
use crate::formats::reading::{
    Fields, FileStart, LineRun, NumberKind, NumberText, PlainNumbers, ReadError, ResidueRecord, Result, Scanner,
    StructureBuilder, columns, coordinate, count, integer, lines, position, real, residue_number, starts_with_word,
};
use crate::model::{Structure, printable};

impl Format {
    /// CHARMM coordinates.
    pub const CHARMM_CRD: Self = Self(&Descriptor {
        name: "charmm-crd",
        description: "CHARMM coordinates",
        extensions: &["crd", "cor"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

/// The place of the extra column.
const WEIGHT_COLUMN: usize = 0;
/// The most bytes of a number that are converted in bulk.
const MAX_PLAIN_BYTES: usize = 16;

/// The fields of an atom's line, counted from 0.
struct CardLayout {
    residue_index: Range<usize>,
    residue_name: Range<usize>,
    atom_name: Range<usize>,
    coordinates_start: usize,
    number_width: usize,
    decimals: usize,
    segment: Range<usize>,
    residue_id: Range<usize>,
}

/// (2I5,1X,A4,1X,A4,3F10.5,1X,A4,1X,A4,F10.5) and (2I10,2X,A8,2X,A8,3F20.10,2X,A8,2X,A8,F20.10).
const LAYOUTS: [CardLayout; 2] = [
    CardLayout {
        residue_index: 5..10,
        residue_name: 11..15,
        atom_name: 16..20,
        coordinates_start: 20,
        number_width: 10,
        decimals: 5,
        segment: 51..55,
        residue_id: 56..60,
    },
    CardLayout {
        residue_index: 10..20,
        residue_name: 22..30,
        atom_name: 32..40,
        coordinates_start: 40,
        number_width: 20,
        decimals: 10,
        segment: 102..110,
        residue_id: 112..120,
    },
];

fn is_title(line: &[u8]) -> bool {
    starts_with_word(line, "*")
}

fn detect(start: &FileStart) -> bool {
    let mut lines = start.lines.iter().filter(|line| !line.is_empty() && !is_title(line));
    let is_count = |line: &&[u8]| {
        let mut words = Fields(line);
        integer(words.word()).is_some() && words.all(|word| word.eq_ignore_ascii_case(b"EXT"))
    };
    let has_title = is_title(start.first_content());
    lines.next().is_some_and(is_count) && lines.next().is_some_and(|atom| has_title || CardLayout::of(atom).is_some())
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let mut title = None;
    while input.skip_blank_lines()? && input.peek_line()?.is_some_and(is_title) {
        let line = input.expect_line("the title")?;
        title.get_or_insert_with(|| printable(&line.trim_ascii_start()[1..]));
    }
    let atoms = count(Fields(input.expect_line("the number of atoms")?).word(), "atoms")?;
    input.skip_blank_lines()?;
    let layout = CardLayout::of(input.peek_line()?.unwrap_or_default());
    let mut is_filled = |line: &[u8]| Fields(line).next().is_some();
    // A count of 0 stands for all the lines that follow.
    let run = if atoms == 0 { LineRun::While(&mut is_filled) } else { LineRun::Counted(atoms, "atoms") };
    let mut builder = StructureBuilder::with_columns(&[], &["weight"]);
    match layout {
        Some(layout) => input.batches(run, &mut builder, |builder, text| layout.add_atoms(builder, text))?,
        None => input.rows(run, &mut builder, add_free_atom)?,
    }
    Ok(Some(Structure { title: title.unwrap_or_default(), ..builder.finish(input)? }))
}

/// The names on an atom's line.
struct CardNames<'a> {
    /// It counts through the whole file.
    residue_index: &'a [u8],
    residue: &'a [u8],
    atom: &'a [u8],
    segment: &'a [u8],
    /// The residue's number in its segment, with any insertion code. It may be blank.
    residue_id: &'a [u8],
}

#[inline]
fn add_atom(builder: &mut StructureBuilder, names: CardNames, position: Vec3, weight: Option<f64>) -> Result<()> {
    let CardNames { residue_index, residue, atom, segment, residue_id } = names;
    builder.enter_residue([residue_index, residue, segment], || {
        let id = Some(residue_id.trim_ascii()).filter(|id| !id.is_empty());
        let (number, insertion) = residue_number(id.unwrap_or(residue_index))?;
        Ok(ResidueRecord { name: residue, number, insertion, chain: b"", segment })
    })?;
    builder.push_atom(atom, None, position)?;
    builder.push_real(WEIGHT_COLUMN, weight)
}

/// An atom whose fields are told apart by blanks.
fn add_free_atom(builder: &mut StructureBuilder, line: &[u8]) -> Result<()> {
    let mut fields = Fields(line);
    let [_, residue_index, residue, atom, x, y, z, segment, residue_id, weight] =
        std::array::from_fn(|_| fields.word());
    if residue_id.is_empty() {
        return Err(ReadError::expected("an atom with its residue, position and segment", line));
    }
    add_atom(
        builder,
        CardNames { residue_index, residue, atom, segment, residue_id },
        position([x, y, z])?,
        real(weight),
    )
}

impl CardLayout {
    /// The one that puts the decimal points of the coordinates where a line has them.
    fn of(line: &[u8]) -> Option<&'static Self> {
        let has_point = |layout: &Self, axis| line.get(layout.number(axis).end - layout.decimals - 1) == Some(&b'.');
        LAYOUTS.iter().find(|layout| (0..3).all(|axis| has_point(layout, axis)))
    }

    /// The columns of x, y, z and then the weight.
    #[inline]
    fn number(&self, field: usize) -> Range<usize> {
        let start = if field < 3 { self.coordinates_start + field * self.number_width } else { self.residue_id.end };
        start..start + self.number_width
    }

    fn add_atoms(&self, builder: &mut StructureBuilder, text: &[u8]) -> Result<()> {
        let lines = lines(text)?;
        let mut fields: [PlainNumbers; 4] = Default::default();
        for (field, numbers) in fields.iter_mut().enumerate() {
            let Range { start, end } = self.number(field);
            let length = self.number_width.min(MAX_PLAIN_BYTES);
            numbers.convert(lines.len(), NumberKind::Real, |row| {
                let is_short = columns(lines[row], start..end - length).iter().all(|&byte| byte == b' ');
                if is_short { NumberText { text: lines[row], end, length } } else { NumberText::default() }
            })?;
        }
        for (row, &line) in lines.iter().enumerate() {
            if line.len() < self.number(2).end {
                return Err(ReadError::expected("an atom with three coordinates", line));
            }
            let text = |field: usize| columns(line, self.number(field));
            let number = |field: usize| fields[field].real(row, || text(field));
            let along = |axis: usize| coordinate(number(axis), text(axis));
            let name = |place: &Range<usize>| columns(line, place.clone());
            let names = CardNames {
                residue_index: name(&self.residue_index),
                residue: name(&self.residue_name).trim_ascii_end(),
                atom: name(&self.atom_name).trim_ascii_end(),
                segment: name(&self.segment).trim_ascii_end(),
                residue_id: name(&self.residue_id),
            };
            add_atom(builder, names, Vec3::new(along(0)?, along(1)?, along(2)?), number(3))?;
        }
        Ok(())
    }
}

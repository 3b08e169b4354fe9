//! Tinker's coordinates and archives: a count, perhaps a box, and a line for each atom with its type and its bonded atoms.

use glam::{BVec3, DVec3, Vec3};

use super::format::{AtomReader, Descriptor, Format};
use super::reading::{
    AtomIdMap, Fields, FileStart, LineRun, NumberKind, PlainNumbers, ReadError, Result, RowAccumulator, Scanner,
    StructureBuilder, WordTable, coordinate, count, element_of_type_name, fail, integer, real,
};
use crate::model::{BondKind, Cell, Structure, printable};
use crate::progress::memory::{self, TryGrow};

impl Format {
    /// Tinker's coordinates, and its archives of them.
    pub const TINKER: Self = Self(&Descriptor {
        name: "tinker",
        description: "Tinker coordinates or archive",
        extensions: &["txyz", "arc"],
        borrowed_extensions: &["xyz"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        lacks_box_origin: true,
        ..Descriptor::DEFAULT
    });
}

// The words of an atom's line.
const ID: usize = 0;
const NAME: usize = 1;
const X: usize = 2;
const TYPE: usize = 5;
const FIRST_PARTNER: usize = 6;

// The places of the extra columns.
const ID_COLUMN: usize = 0;
const TYPE_COLUMN: usize = 1;

/// Three lengths and three angles, if the line has nothing else.
fn box_parameters(line: &[u8]) -> Option<[f64; 6]> {
    Fields(line).take(7).map(real).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn is_atom(line: &[u8]) -> bool {
    let fits = |(place, word): (usize, &[u8])| match place {
        NAME => real(word).is_none(),
        X..TYPE => real(word).is_some(),
        _ => integer(word).is_some(),
    };
    Fields(line).count() > TYPE && Fields(line).enumerate().all(fits)
}

fn detect(start: &FileStart) -> bool {
    let mut lines = start.lines.iter().skip_while(|line| line.is_empty());
    lines.next().is_some_and(|head| integer(Fields(head).word()).is_some())
        && lines.take(2).find(|line| box_parameters(line).is_none()).is_some_and(|line| is_atom(line))
}

/// Atoms, and the numbers of the two ends of each bond that they list.
struct TinkerRows {
    builder: StructureBuilder,
    links: Vec<[i32; 2]>,
}

impl RowAccumulator for TinkerRows {
    fn empty_like(&self) -> Self {
        Self { builder: self.builder.empty_like(), links: Vec::new() }
    }

    fn reserve(&mut self, rows: usize) -> Result<()> {
        self.builder.reserve(rows)
    }

    fn append(&mut self, next: Self) -> Result<()> {
        self.links.try_extend_from_slice(&next.links)?;
        self.builder.append(next.builder)
    }
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    let mut head = Fields(input.expect_line("the number of atoms")?);
    let atoms = count(head.word(), "atoms")?;
    let title = printable(head.rest());
    let mut cell = None;
    if let Some(numbers) = input.peek_line()?.and_then(box_parameters) {
        input.line()?;
        cell = Cell::from_parameters(DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]), BVec3::TRUE);
    }
    let mut rows = TinkerRows { builder: StructureBuilder::with_columns(&["id", "atom_type"], &[]), links: Vec::new() };
    input.batches(LineRun::Counted(atoms, "atoms"), &mut rows, add_atoms)?;

    let TinkerRows { mut builder, links } = rows;
    let ids = AtomIdMap::of(&builder.structure)?;
    let mut bonds = memory::with_capacity(links.len())?;
    for &link in &links {
        bonds.push(ids.bond(link, BondKind::Single)?);
    }
    builder.structure.bonds = bonds.into();
    let structure = builder.finish(input)?;
    // Tinker lists each bond at both ends, which shows whether a last line without an end is whole.
    if links.len() != 2 * structure.bonds.len() && !input.is_after_line_end() {
        fail!("the file ends within the last atom's bonds");
    }
    Ok(Some(Structure { title, cell, bonds_complete: !links.is_empty(), ..structure }))
}

fn add_atoms(TinkerRows { builder, links }: &mut TinkerRows, text: &[u8]) -> Result<()> {
    let table = WordTable::new(text)?;
    let mut numbers: [PlainNumbers; FIRST_PARTNER] = Default::default();
    for (place, numbers) in numbers.iter_mut().enumerate().filter(|&(place, _)| place != NAME) {
        table.convert(
            place,
            if (X..TYPE).contains(&place) { NumberKind::Real } else { NumberKind::Integer },
            numbers,
        )?;
    }
    for (index, row) in table.rows().enumerate() {
        let whole = |place: usize, what: &str| {
            numbers[place].integer(index, || row.word(place)).ok_or_else(|| ReadError::expected(what, row.word(place)))
        };
        let along = |place: usize| coordinate(numbers[place].real(index, || row.word(place)), row.word(place));
        let id = whole(ID, "the atom's number")?;
        let position = Vec3::new(along(X)?, along(X + 1)?, along(X + 2)?);
        builder.push_integer(ID_COLUMN, id)?;
        builder.push_integer(TYPE_COLUMN, whole(TYPE, "the atom's type")?)?;
        let links_before = links.len();
        for word in (FIRST_PARTNER..row.len()).map(|place| row.word(place)) {
            match integer(word).ok_or_else(|| ReadError::expected("the number of a bonded atom", word))? {
                0 => {}
                partner => links.try_push([id, partner])?,
            }
        }
        let name = row.word(NAME);
        builder.push_atom(name, element_of_type_name(name, links.len() > links_before), position)?;
    }
    Ok(())
}

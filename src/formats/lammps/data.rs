//! The files of `read_data` and `write_data`: a header of counts, then sections.

use std::collections::HashMap;

use glam::{BVec3, DMat3, DVec3};

use super::styles::{guessed_columns, stated_columns};
use super::{DATA_EXTENSIONS, DUMP_EXTENSIONS, add_column, finish, is_dummy_box, match_masses, tilted_box};
use crate::formats::format::{AtomReader, Descriptor, Format};
use crate::formats::reading::{
    AtomIdMap, Fields, FileStart, LineRun, Location, NativeUnits, ReadError, Result, RowSchema, Scanner,
    StructureBuilder, UnitStyle, count, fail, lines, real, sort_by_id,
};
use crate::model::{BondKind, Cell, Element, Structure, Values, printable};
use crate::progress::memory::{self, TryCollect, TryGrow};

impl Format {
    /// A LAMMPS data file.
    pub const LAMMPS_DATA: Self = Self(&Descriptor {
        name: "lammps-data",
        description: "LAMMPS data file",
        extensions: DATA_EXTENSIONS,
        detect: |start| Fields(start.bytes).any(|word| word == b"xlo" || word == b"avec"),
        borrowed_extensions: DUMP_EXTENSIONS,
        atoms: Some(AtomReader::Stateless(read)),
        moved_by: &[Self::XYZ],
        atom_count,
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

fn atom_count(start: &FileStart) -> Option<usize> {
    let mut header = start.lines.iter().skip(1);
    count(header.find_map(|line| without_comment(line).trim_ascii().strip_suffix(b"atoms"))?, "atoms").ok()
}

#[derive(Default)]
struct DataHeader {
    /// Each line's numbers, by the words after them.
    lines: HashMap<String, Vec<f64>>,
}

impl DataHeader {
    fn read(input: &mut Scanner) -> Result<Self> {
        let mut header = Self::default();
        while let Some(line) = next_content(input)?.filter(|line| real(Fields(line).word()).is_some()) {
            let fields = Fields(without_comment(line));
            let numbers: Vec<f64> = fields.clone().map_while(real).collect();
            let words: Vec<String> = fields.skip(numbers.len()).map(printable).collect();
            memory::make_room_in_map(&mut header.lines, 1)?;
            header.lines.insert(words.join(" "), numbers);
            input.line()?;
        }
        Ok(header)
    }

    fn get<const N: usize>(&self, words: &str) -> Option<[f64; N]> {
        self.lines.get(words)?[..].try_into().ok()
    }

    fn count(&self, what: &str) -> Result<usize> {
        self.get(what).map_or(Ok(0), |[number]| count(number.to_string().as_bytes(), what))
    }

    fn cell(&self) -> Option<Cell> {
        if let [Some(a), Some(b), Some(c)] = ["avec", "bvec", "cvec"].map(|edge| self.get(edge)) {
            let origin = self.get("abc origin").map_or(DVec3::ZERO, DVec3::from_array);
            return Cell::of_any_size(origin, DMat3::from_cols_array_2d(&[a, b, c]), BVec3::TRUE);
        }
        let bounds = ["xlo xhi", "ylo yhi", "zlo zhi"].map(|axis| self.get(axis));
        if bounds == [None; 3] {
            return None;
        }
        let bounds = bounds.map(|bounds| bounds.unwrap_or([-0.5, 0.5]));
        let [low, high] = [0, 1].map(|end| DVec3::from(bounds.map(|bound| bound[end])));
        tilted_box(low, high, self.get("xy xz yz").unwrap_or_default(), BVec3::TRUE)
    }
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let title = printable(input.expect_line("the title")?);
    let header = DataHeader::read(input)?;
    let atoms = header.count("atoms")?;
    let bond_count = header.count("bonds")?;
    let mut builder = None;
    let mut bonds = Vec::new();
    let mut masses = HashMap::new();
    let mut labels = HashMap::new();

    while next_content(input)?.is_some() {
        let line = printable(input.expect_line("a section")?);
        let (name, style) = line.split_once('#').unwrap_or((&line, ""));
        next_content(input)?;
        match (name.trim(), &mut builder) {
            ("Atoms", None) => builder = Some(read_atoms(input, atoms, style.trim(), &header)?),
            ("Bonds", Some(builder)) => {
                let ids = AtomIdMap::of(&builder.structure)?;
                input.rows(LineRun::Counted(bond_count, "bonds"), &mut bonds, |bonds, line| {
                    let mut fields = Fields(without_comment(line));
                    fields.nth(1);
                    let ends = [fields.integer("an atom's id")?, fields.integer("an atom's id")?];
                    Ok(bonds.try_push(ids.bond(ends, BondKind::Single)?)?)
                })?;
            }
            ("Velocities", Some(builder)) => read_velocities(input, builder)?,
            ("Bonds" | "Velocities", None) => fail!("{} must come after Atoms", name.trim()),
            (name @ ("Masses" | "Atom Type Labels"), _) => {
                for _ in 0..header.count("atom types")? {
                    let mut fields = Fields(without_comment(input.expect_line("the last atom type")?));
                    let kind = printable(fields.word());
                    memory::make_room_in_map(&mut masses, 1)?;
                    memory::make_room_in_map(&mut labels, 1)?;
                    match name {
                        "Masses" => _ = masses.insert(kind, fields.real("a mass")?),
                        _ => _ = labels.insert(kind, printable(fields.word())),
                    }
                }
            }
            _ => input.skip_lines(LineRun::While(&mut |line| !line.trim_ascii().is_empty() && !is_title(line)))?,
        }
    }

    let Some(mut builder) = builder else { return Ok(None) };
    if bonds.len() < bond_count {
        return Err(
            ReadError::new(format_args!("the file promises {bond_count} bonds, but has none")).at(Location::File)
        );
    }
    // A type may go by its number in one section, and by its label in another.
    for (number, label) in labels {
        if let Some(&mass) = masses.get(&number).or(masses.get(&label)) {
            masses.extend([(number, mass), (label, mass)]);
        }
    }
    let by_name: Vec<_> =
        builder.structure.names.table().iter().map(|name| masses.get(name).copied()).try_collect_vec()?;
    let last_type = builder.structure.types.iter().copied().max().unwrap_or(0);
    let by_type: Vec<_> = (0..=last_type).map(|kind| masses.get(&kind.to_string()).copied()).collect();
    match_masses(&mut builder, |structure, atom| match structure.types.get(atom) {
        Some(&kind) => by_type[usize::from(kind)],
        None => by_name[structure.names.codes()[atom] as usize],
    })?;
    builder.structure.bonds = bonds.into();
    // `write_data` ends its title so.
    let style = title.rsplit_once("units = ").and_then(|(_, rest)| UnitStyle::named(Fields(rest.as_bytes()).word()));
    input.native_units = Some(NativeUnits { style, time_step: None });
    let structure = finish(builder, input)?;
    // No atom fits into a cubic angstrom.
    let is_in_angstroms = style.is_none() && structure.elements.iter().any(|&element| element != Element::X);
    let cell = header
        .cell()
        .filter(|cell| !(is_in_angstroms && cell.is_unit_cube() || is_dummy_box(cell, &structure.positions)));
    Ok(Some(Structure { title, cell, bonds_complete: true, ..structure }))
}

fn read_atoms(input: &mut Scanner, atoms: usize, style: &str, header: &DataHeader) -> Result<StructureBuilder> {
    let first: Vec<&[u8]> = Fields(without_comment(input.peek_line()?.unwrap_or_default())).collect();
    let [types] = header.get("atom types").unwrap_or([f64::INFINITY]);
    let has_bonds = header.get::<1>("bond types").is_some_and(|[types]| types > 0.0);
    let stated = stated_columns(style, first.len());
    let Some(columns) = stated.or_else(|| guessed_columns(&first, types, has_bonds)) else {
        fail!("the atom style is not known; name it in a comment, as in \"Atoms # full\"");
    };
    let mut schema = RowSchema::default();
    for (index, name) in columns.split(' ').enumerate() {
        match name {
            "x" => schema.add_position(),
            "y" | "z" => {}
            _ => add_column(&mut schema, name, first.get(index).copied().unwrap_or_default()),
        }
    }
    if stated.is_none() && style.split_whitespace().count() == 1 {
        input.warnings.push(format!("the atom style {style} is not known, so the columns are taken as {columns}"));
    }
    let mut builder = schema.builder();
    input.batches(LineRun::Counted(atoms, "atoms"), &mut builder, |builder, text| {
        if memchr::memchr(b'#', text).is_none() {
            return schema.add_rows(builder, text);
        }
        let plain: Vec<&[u8]> = lines(text)?.into_iter().flat_map(|line| [without_comment(line), b"\n"]).collect();
        schema.add_rows(builder, &plain.concat())
    })?;
    sort_by_id(&mut builder)?;
    Ok(builder)
}

fn read_velocities(input: &mut Scanner, builder: &mut StructureBuilder) -> Result<()> {
    let ids = AtomIdMap::of(&builder.structure)?;
    let atoms = builder.structure.len();
    let mut rows = Vec::new();
    input.rows(LineRun::Counted(atoms, "velocities"), &mut rows, |rows, line| {
        let mut fields = Fields(without_comment(line));
        rows.try_push((
            ids.atom(fields.integer("an atom's id")?)?,
            DVec3::from(fields.reals("a velocity")?).as_vec3(),
        ))?;
        Ok(())
    })?;
    for (axis, name) in ["vx", "vy", "vz"].into_iter().enumerate() {
        let mut values = memory::filled(f32::NAN, atoms)?;
        rows.iter().for_each(|&(atom, velocity)| values[atom as usize] = velocity[axis]);
        builder.add_column(name, Values::Real(values.into()));
    }
    Ok(())
}

/// Passes over blank lines and comments, and gives the next line unread.
fn next_content<'a>(input: &'a mut Scanner) -> Result<Option<&'a [u8]>> {
    input.skip_lines(LineRun::While(&mut |line| Fields(without_comment(line)).next().is_none()))?;
    input.peek_line()
}

/// Whether a line starts a section that is read.
fn is_title(line: &[u8]) -> bool {
    line.trim_ascii_start().first().is_some_and(u8::is_ascii_uppercase)
        && matches!(without_comment(line).trim_ascii(), b"Atoms" | b"Bonds" | b"Masses" | b"Velocities")
}

#[inline]
fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

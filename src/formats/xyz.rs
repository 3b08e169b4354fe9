//! XYZ, and extended XYZ, whose comment line gives a cell and names the columns.

use glam::{BVec3, DMat3, DVec3};

use super::format::{AtomReader, Descriptor, Format};
use super::reading::{
    ElementSource, Fields, FileStart, IdentityColumn, LineRun, MAX_COLUMNS, NativeUnits, ReadError, Result, RowSchema,
    Scanner, StructureBuilder, component_name, count, fail, frame_values, integer, items, pairs, real,
};
use crate::model::{Cell, Structure, printable};

impl Format {
    /// XYZ and extended XYZ.
    pub const XYZ: Self = Self(&Descriptor {
        name: "xyz",
        description: "XYZ and extended XYZ",
        extensions: &["xyz", "extxyz", "exyz"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        atom_count: |start| count(Fields(start.first_content()).word(), "atoms").ok(),
        ..Descriptor::DEFAULT
    });
}

const LAMMPS_COMMENT: &str = "Atoms. Timestep:";

fn detect(start: &FileStart) -> bool {
    integer(start.line(0)).is_some() && Fields(start.line(2)).filter_map(real).count() >= 3
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    let atoms = count(Fields(input.expect_line("the number of atoms")?).word(), "atoms")?;
    let comment = printable(input.expect_line("the comment line")?);
    let cell = cell(&comment)?;
    let frame_values = if input.skimming { Vec::new() } else { frame_values(&comment) };
    let is_by_lammps = comment.starts_with(LAMMPS_COMMENT);
    let (schema, title) = match value(&comment, "properties") {
        Some(properties) => (extended_schema(properties)?, String::new()),
        None => (plain_schema(&comment, input.peek_line()?.unwrap_or_default()), comment),
    };
    if is_by_lammps || schema.has(IdentityColumn::Type) {
        input.native_units = Some(NativeUnits::default());
    }
    let mut builder = schema.read(input, LineRun::Counted(atoms, "atoms"))?;
    reinterpret_ambiguous_symbols(&mut builder);
    Ok(Some(Structure { title, cell, frame_values, ..builder.finish(input)? }))
}

/// VMD may write a protein's atom names in place of symbols. Among those, CA is no calcium and HG no mercury.
fn reinterpret_ambiguous_symbols(builder: &mut StructureBuilder) {
    let names = &builder.structure.names;
    if names.code("CB").or(names.code("HA")).is_some() {
        let ambiguous = ["CA", "CD", "CE", "HE", "HG", "NE", "OG", "SG"].map(|name| names.code(name));
        for (source, &code) in builder.element_sources.iter_mut().zip(names.codes()) {
            if ambiguous.contains(&Some(code)) {
                *source = ElementSource::Name;
            }
        }
    }
}

fn plain_schema(comment: &str, first_row: &[u8]) -> RowSchema {
    // LAMMPS writes numeric types where others write atomic numbers.
    let has_types = comment.starts_with(LAMMPS_COMMENT) && integer(Fields(first_row).word()).is_some();
    let mut schema = RowSchema::default();
    schema.add_identity("element", if has_types { IdentityColumn::Type } else { IdentityColumn::Name });
    schema.add_position();
    schema
}

/// The columns of a list such as `species:S:1:pos:R:3`. One of three values becomes `name_x`, `name_y` and `name_z`.
fn extended_schema(properties: &str) -> Result<RowSchema> {
    let words: Vec<&str> = properties.split(':').collect();
    let has_species = words.iter().any(|word| ["species", "element"].contains(&&*word.to_ascii_lowercase()));
    let mut schema = RowSchema::default();
    for property in words.chunks(3) {
        let size = property.get(2).and_then(|size| size.parse().ok()).filter(|size| (1..=MAX_COLUMNS).contains(size));
        let (&[name, kind, _], Some(size)) = (property, size) else {
            return Err(ReadError::expected("a property as name:type:count", property.join(":").as_bytes()));
        };
        match (&*name.to_ascii_lowercase(), &*kind.to_ascii_uppercase(), size) {
            ("pos" | "positions", "R", 3) if !schema.has_position() => schema.add_position(),
            ("species" | "element", _, 1) => schema.add_identity(name, IdentityColumn::Name),
            ("z" | "numbers", "I", 1) if !has_species => schema.add_identity(name, IdentityColumn::Name),
            ("type", "I", 1) if !has_species => schema.add_identity(name, IdentityColumn::Type),
            (_, kind, _) => {
                for index in 0..size {
                    let name = component_name(name, index, size);
                    match kind {
                        "R" => schema.add_reals(&name),
                        "I" => schema.add_integers(&name),
                        _ => schema.add_words(&name),
                    }
                }
            }
        }
        schema.check_width()?;
    }
    if !schema.has_position() {
        fail!("the properties have no pos:R:3");
    }
    Ok(schema)
}

fn cell(comment: &str) -> Result<Option<Cell>> {
    let items = |key| value(comment, key).map(items);
    let numbers = |key| items(key)?.map(|item| real(item.as_bytes())).collect::<Option<Vec<f64>>>();
    let Some(lattice) = value(comment, "lattice") else { return Ok(None) };
    let Some(vectors) = numbers("lattice").and_then(|numbers| numbers.try_into().ok()) else {
        return match value(comment, "properties") {
            Some(_) => Err(ReadError::expected("a lattice of 9 numbers", lattice.as_bytes())),
            None => Ok(None),
        };
    };
    let origin = numbers("origin").and_then(|numbers| numbers.try_into().ok()).map_or(DVec3::ZERO, DVec3::from_array);
    let flags: Vec<bool> = items("pbc").into_iter().flatten().map(|flag| flag.starts_with(['T', 't', '1'])).collect();
    let periodic = flags.try_into().map_or(BVec3::TRUE, BVec3::from_array);
    Ok(Cell::new(origin, DMat3::from_cols_array(&vectors), periodic))
}

fn value<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    pairs(comment, '=').find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

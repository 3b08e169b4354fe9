//! XYZ, and extended XYZ, whose comment line gives a cell and names the columns.

use glam::{BVec3, DMat3, DVec3};

use super::detect::FileStart;
use super::format::{AtomReader, Descriptor, Format};
use super::reading::{
    Builder, Evidence, Fault, Fields, Identity, Input, MAX_COLUMNS, Result, Section, Table, count, fail, integer, real,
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
        ..Descriptor::DEFAULT
    });
}

fn detect(start: &FileStart) -> bool {
    integer(start.line(0)).is_some() && Fields(start.line(2)).filter_map(real).count() >= 3
}

fn read(input: &mut Input) -> Result<Option<Structure>> {
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    let atoms = count(Fields(input.expect_line("the number of atoms")?).word(), "atoms")?;
    let comment = printable(input.expect_line("the comment line")?);
    let cell = cell(&comment)?;
    let (table, title) = match value(&comment, "properties") {
        Some(properties) => (extended_table(properties)?, String::new()),
        None => (plain_table(&comment, input.peek_line()?.unwrap_or_default()), comment),
    };
    let mut builder = table.builder();
    input.rows(Section::Counted(atoms, "atoms"), &mut builder, |builder, line| table.row(builder, line))?;
    doubt_symbols_among_names(&mut builder);
    Ok(Some(Structure { title, cell, ..builder.finish(input)? }))
}

/// VMD may write a protein's atom names in place of symbols. Among those, CA is no calcium and HG no mercury.
fn doubt_symbols_among_names(builder: &mut Builder) {
    let names = &builder.structure.names;
    if names.code("CB").or(names.code("HA")).is_some() {
        let doubtful = ["CA", "CD", "CE", "HE", "HG", "NE", "OG", "SG"].map(|name| names.code(name));
        for (evidence, &code) in builder.evidence.iter_mut().zip(names.codes()) {
            if doubtful.contains(&Some(code)) {
                *evidence = Evidence::Name;
            }
        }
    }
}

fn plain_table(comment: &str, first_row: &[u8]) -> Table {
    // LAMMPS writes this comment, and numeric types where others write atomic numbers.
    let has_types = comment.starts_with("Atoms. Timestep:") && integer(Fields(first_row).word()).is_some();
    let mut table = Table::default();
    table.add_identity("element", if has_types { Identity::Type } else { Identity::Name });
    table.add_position();
    table
}

/// The columns of a list such as `species:S:1:pos:R:3`. One of three values becomes `name_x`, `name_y` and `name_z`.
fn extended_table(properties: &str) -> Result<Table> {
    let words: Vec<&str> = properties.split(':').collect();
    let has_species = words.iter().any(|word| ["species", "element"].contains(&&*word.to_ascii_lowercase()));
    let mut table = Table::default();
    for property in words.chunks(3) {
        let size = property.get(2).and_then(|size| size.parse().ok()).filter(|size| (1..=MAX_COLUMNS).contains(size));
        let (&[name, kind, _], Some(size)) = (property, size) else {
            return Err(Fault::expected("a property as name:type:count", property.join(":").as_bytes()));
        };
        match (&*name.to_ascii_lowercase(), &*kind.to_ascii_uppercase(), size) {
            ("pos" | "positions", "R", 3) if !table.has_position() => table.add_position(),
            ("species" | "element", _, 1) => table.add_identity(name, Identity::Name),
            ("z" | "numbers", "I", 1) if !has_species => table.add_identity(name, Identity::Name),
            ("type", "I", 1) if !has_species => table.add_identity(name, Identity::Type),
            (_, kind, _) => {
                for index in 0..size {
                    let name = match size {
                        1 => name.to_owned(),
                        3 => format!("{name}_{}", ["x", "y", "z"][index]),
                        _ => format!("{name}_{}", index + 1),
                    };
                    match kind {
                        "R" => table.add_reals(&name),
                        "I" => table.add_integers(&name),
                        _ => table.add_words(&name),
                    }
                }
            }
        }
        table.check_width()?;
    }
    if !table.has_position() {
        fail!("the properties have no pos:R:3");
    }
    Ok(table)
}

fn cell(comment: &str) -> Result<Option<Cell>> {
    let items = |key| value(comment, key).map(|list| list.split([' ', ',', '[', ']']).filter(|item| !item.is_empty()));
    let numbers = |key| items(key)?.map(|item| real(item.as_bytes())).collect::<Option<Vec<f64>>>();
    let Some(lattice) = value(comment, "lattice") else { return Ok(None) };
    let Some(vectors) = numbers("lattice").and_then(|numbers| numbers.try_into().ok()) else {
        return match value(comment, "properties") {
            Some(_) => Err(Fault::expected("a lattice of 9 numbers", lattice.as_bytes())),
            None => Ok(None),
        };
    };
    let origin = numbers("origin").and_then(|numbers| numbers.try_into().ok()).map_or(DVec3::ZERO, DVec3::from_array);
    let flags: Vec<bool> = items("pbc").into_iter().flatten().map(|flag| flag.starts_with(['T', 't', '1'])).collect();
    let periodic = flags.try_into().map_or(BVec3::TRUE, BVec3::from_array);
    Ok(Cell::new(origin, DMat3::from_cols_array(&vectors), periodic))
}

/// The value of a key among pairs such as `a=1 b = "2 3" c=[4, 5]`.
fn value<'a>(mut text: &'a str, key: &str) -> Option<&'a str> {
    loop {
        let (before, after) = text.split_once('=')?;
        let after = after.trim_start();
        let (value, rest) = match after.chars().next()? {
            quote @ ('"' | '\'') => after[1..].split_once(quote)?,
            '{' => after[1..].split_once('}')?,
            '[' => after.split_once(if after[1..].trim_start().starts_with('[') { "]]" } else { "]" })?,
            _ => after.split_once(' ').unwrap_or((after, "")),
        };
        if before.split_whitespace().next_back().is_some_and(|name| name.eq_ignore_ascii_case(key)) {
            return Some(value);
        }
        text = rest;
    }
}

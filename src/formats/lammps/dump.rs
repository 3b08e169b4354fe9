//! The text dumps of `dump atom` and `dump custom`.

use glam::{BVec3, DMat3, DVec3};
use rayon::prelude::*;

use super::{DATA_EXTENSIONS, DUMP_EXTENSIONS, add_column, finish, is_dummy_box, match_masses, tilted_box};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{
    Fields, IdentityColumn, LineRun, NativeUnits, ReadError, Result, RowSchema, Scanner, UnitStyle, count, fail, real,
    sort_by_id,
};
use crate::model::{Cell, FrameValue, Structure, printable};
use crate::progress::memory;

impl Format {
    /// A LAMMPS text dump.
    pub const LAMMPS_DUMP: Self = Self(&Descriptor {
        name: "lammps-dump",
        description: "LAMMPS dump",
        extensions: DUMP_EXTENSIONS,
        detect: |start| start.first_content().starts_with(b"ITEM:"),
        borrowed_extensions: DATA_EXTENSIONS,
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Dump,
        ..Descriptor::DEFAULT
    });
}

/// What may follow x, y or z in the name of a coordinate, best first: as wrapped, unwrapped, scaled, and both.
const SUFFIXES: [&str; 4] = ["", "u", "s", "su"];

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    let mut atoms = None;
    let mut cell = None;
    let mut title = String::new();
    let mut style = None;
    let mut time = None;
    let mut frame_values = Vec::new();
    let names = loop {
        input.skip_blank_lines()?;
        let line = input.expect_line("ITEM: ATOMS")?.trim_ascii();
        let item = printable(line.strip_prefix(b"ITEM:").ok_or_else(|| ReadError::expected("ITEM:", line))?);
        if let Some(names) = item.strip_prefix("ATOMS") {
            // The oldest dumps name no columns.
            break if names.is_empty() { "id type xs ys zs" } else { names }.to_owned();
        } else if let Some(flags) = item.strip_prefix("BOX BOUNDS") {
            cell = bounds(input, flags)?;
        } else if item == "TIMESTEP" {
            let step = input.expect_line("the step")?;
            title = format!("Step {}", printable(step));
            frame_values.extend(FrameValue::new(FrameValue::STEP, real(step)));
        } else if item == "UNITS" {
            style = UnitStyle::named(input.expect_line("the units")?.trim_ascii());
        } else if item == "TIME" {
            time = real(input.expect_line("the time")?);
            frame_values.extend(FrameValue::new("time", time));
        } else if item == "NUMBER OF ATOMS" {
            atoms = Some(count(input.expect_line("the number of atoms")?, "atoms")?);
        } else {
            // Other programs add items of their own, such as an energy.
            let value = FrameValue::new(&item.to_lowercase().replace(' ', "_"), input.peek_line()?.and_then(real));
            frame_values.extend(value);
            frame_values.truncate(FrameValue::MAX_COUNT);
            input.skip_lines(LineRun::While(&mut |line| !line.trim_ascii_start().starts_with(b"ITEM:")))?;
        }
    };
    let Some(atoms) = atoms else { fail!("ITEM: NUMBER OF ATOMS must come before the atoms") };

    let names: Vec<&str> = names.split_whitespace().collect();
    let has = |axis: &str, suffix: &str| names.iter().any(|name| name.strip_prefix(axis) == Some(suffix));
    // A simulation in two dimensions may leave out z.
    let complete = SUFFIXES.into_iter().find(|suffix| ["x", "y", "z"].iter().all(|axis| has(axis, suffix)));
    let Some(suffix) = complete.or(SUFFIXES.into_iter().find(|suffix| has("x", suffix) && has("y", suffix))) else {
        fail!("the dump has no positions: it needs the columns x y z, xu yu zu, xs ys zs or xsu ysu zsu");
    };
    let mut schema = RowSchema::default();
    let mut first_row = Fields(input.peek_line()?.filter(|_| atoms > 0).unwrap_or_default());
    for name in &names {
        let first = first_row.word();
        match ["x", "y", "z"].iter().position(|axis| name.strip_prefix(axis) == Some(suffix)) {
            Some(axis) => schema.add_coordinate(axis),
            None => add_column(&mut schema, name, first),
        }
        schema.check_width()?;
    }
    let mut builder = schema.read(input, LineRun::Counted(atoms, "atoms"))?;

    if suffix.starts_with('s') {
        let Some(Cell { origin, vectors, .. }) = cell else { fail!("scaled positions need a box with a volume") };
        let unscale = |scaled: &mut glam::Vec3| *scaled = (origin + vectors * scaled.as_dvec3()).as_vec3();
        builder.structure.positions.par_iter_mut().for_each(unscale);
    }
    let cell = cell.filter(|cell| !(suffix.is_empty() && is_dummy_box(cell, &builder.structure.positions)));
    sort_by_id(&mut builder)?;
    let mass = builder.structure.columns.iter().position(|column| column.name == "mass");
    if let Some(mass) = mass.filter(|_| !schema.has(IdentityColumn::Symbol)) {
        match_masses(&mut builder, |structure, atom| structure.columns[mass].number(atom))?;
    }
    // Atoms that nothing tells apart are of one type, which can then be given an element.
    let identities = [IdentityColumn::Type, IdentityColumn::Name, IdentityColumn::Symbol];
    if !identities.into_iter().any(|identity| schema.has(identity)) {
        builder.structure.types = memory::filled(1, builder.structure.len())?;
    }
    input.native_units = Some(NativeUnits { style, time_step: None });
    let is_unwrapped = suffix.ends_with('u');
    Ok(Some(Structure { title, cell, time, frame_values, is_unwrapped, ..finish(builder, input)? }))
}

fn bounds(input: &mut Scanner, flags: &str) -> Result<Option<Cell>> {
    let flags: Vec<&str> = flags.split_whitespace().collect();
    let general = flags.contains(&"abc");
    let tilted = flags.contains(&"xy");
    let periodic = match flags[..] {
        [.., x, y, z] if !["origin", "yz"].contains(&z) => BVec3::from([x, y, z].map(|flag| flag == "pp")),
        _ => BVec3::TRUE,
    };
    let mut rows = [[0.0; 4]; 3];
    for row in &mut rows {
        let mut fields = Fields(input.expect_line("the bounds of the box")?);
        for value in row.iter_mut().take(if general { 4 } else { 2 + usize::from(tilted) }) {
            *value = fields.real("a bound of the box")?;
        }
    }
    let column = |index: usize| DVec3::from(rows.map(|row| row[index]));
    if general {
        return Ok(Cell::of_any_size(
            column(3),
            DMat3::from_cols(column(0), column(1), column(2)).transpose(),
            periodic,
        ));
    }
    // The bounds of a tilted box are those of the upright box around it.
    let [xy, xz, yz] = column(2).to_array();
    let overhang = |pick: fn(f64, f64) -> f64| DVec3::new(pick(xy, 0.0) + pick(xz, 0.0), pick(yz, 0.0), 0.0);
    Ok(tilted_box(column(0) - overhang(f64::min), column(1) - overhang(f64::max), [xy, xz, yz], periodic))
}

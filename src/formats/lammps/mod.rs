//! LAMMPS text dumps and data files. Lengths are left in the simulation's units, and image flags are kept but not applied.

mod data;
mod dump;
mod styles;

use glam::{BVec3, DMat3, DVec3, Vec3};

use super::reading::{IdentityColumn, Result, RowSchema, Scanner, StructureBuilder, integer, match_masses, real};
use crate::model::{Cell, MAX_COORDINATE, Structure, Values};
use crate::progress::memory::TryCollect;

// LAMMPS has no fixed extensions, and people use each of these for both of its formats.
const DUMP_EXTENSIONS: &[&str] = &["dump", "lammpstrj", "lammpsdump"];
const DATA_EXTENSIONS: &[&str] = &["data", "lmp"];

/// A box from its corners before tilting, and its tilts xy, xz and yz.
fn tilted_box(low: DVec3, high: DVec3, [xy, xz, yz]: [f64; 3], periodic: BVec3) -> Option<Cell> {
    let size = high - low;
    Cell::of_any_size(low, DMat3::from_cols_array(&[size.x, 0.0, 0.0, xy, size.y, 0.0, xz, yz, size.z]), periodic)
}

/// Whether a box is the unit cube that converters put around a molecule that has none, which then reaches beyond it.
fn is_dummy_box(cell: &Cell, positions: &[Vec3]) -> bool {
    /// Atoms stray a little beyond a box before they are wrapped.
    const MAX_DISTANCE_FROM_CENTRE: f64 = 0.75;
    let centre = cell.origin + 0.5;
    let is_outside = |position: &Vec3| (position.as_dvec3() - centre).abs().max_element() > MAX_DISTANCE_FROM_CENTRE;
    cell.is_unit_cube() && positions.iter().any(is_outside)
}

/// Adds a column that is no coordinate, by LAMMPS's name for it and its first value.
fn add_column(schema: &mut RowSchema, name: &str, first: &[u8]) {
    let is_label = !first.is_empty() && integer(first).is_none();
    match name {
        "element" => schema.add_identity(name, IdentityColumn::Symbol),
        "type" | "typelabel" if is_label => schema.add_identity(name, IdentityColumn::Name),
        "type" if !is_label => schema.add_identity(name, IdentityColumn::Type),
        "id" | "mol" | "proc" | "ix" | "iy" | "iz" if !is_label => schema.add_integers(name),
        "q" => schema.add_reals("charge"),
        _ if first.is_empty() || real(first).is_some() => schema.add_reals(name),
        _ => schema.add_words(name),
    }
}

/// Makes residues of the molecules, and takes the radii of particles that have a size.
fn finish(mut builder: StructureBuilder, input: &mut Scanner) -> Result<Structure> {
    let structure = &mut builder.structure;
    let size = [("radius", 1.0), ("diameter", 0.5)].into_iter().find_map(|(name, scale)| {
        match &structure.column(name)?.values {
            Values::Real(sizes)
                if sizes.iter().all(|size| size.is_normal() && (0.0..MAX_COORDINATE).contains(size)) =>
            {
                Some(sizes.iter().map(|size| size * scale).try_collect_vec())
            }
            _ => None,
        }
    });
    structure.radii = size.transpose()?.unwrap_or_default();
    if let Some(Values::Integer(molecules)) =
        structure.columns.iter().find(|column| column.name == "mol").map(|column| &column.values)
    {
        let residues = &mut structure.residues;
        let mut start = 0;
        for molecule in molecules.chunk_by(i32::eq) {
            residues.push(start, b"", molecule[0], 0)?;
            start += molecule.len() as u32;
        }
    }
    builder.finish(input)
}

//! LAMMPS text dumps and data files. Lengths are left in the simulation's units, and image flags are kept but not applied.

mod data;
mod dump;
mod styles;

use glam::{BVec3, DMat3, DVec3, Vec3};

use super::reading::{
    ElementSource, IdentityColumn, Result, RowSchema, Scanner, StructureBuilder, element_of_mass, integer, real,
};
use crate::model::{Cell, Element, MAX_COORDINATE, Structure, Values};
use crate::progress::memory::{TryCollect, TryGrow};

// LAMMPS has no fixed extensions, and people use each of these for both of its formats.
const DUMP_EXTENSIONS: &[&str] = &["dump", "lammpstrj", "lammpsdump"];
const DATA_EXTENSIONS: &[&str] = &["data", "lmp"];

const MAX_DISTINCT_MASSES: usize = 256;
/// Those of carbon, nitrogen and oxygen, which are no reduced units though they are whole numbers.
const ROUNDED_MASSES: [f64; 3] = [12.0, 14.0, 16.0];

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

struct MassMatch {
    mass: f64,
    element: Option<Element>,
}

/// Gives elements to the atoms whose mass matches one. A mass of 1 among no heavier elements is in reduced units.
fn match_masses(builder: &mut StructureBuilder, mass: impl Fn(&Structure, usize) -> Option<f64>) -> Result<()> {
    let mut known: Vec<MassMatch> = Vec::new();
    let mut element = |mass: f64| match known.iter().find(|known| known.mass == mass) {
        Some(known) => known.element,
        // So many different masses are those of grains.
        None if known.len() >= MAX_DISTINCT_MASSES => None,
        None => {
            known.push(MassMatch { mass, element: element_of_mass(mass) });
            element_of_mass(mass)
        }
    };
    let structure = &mut builder.structure;
    let elements: Vec<_> =
        (0..structure.len()).map(|atom| mass(structure, atom).and_then(&mut element)).try_collect_vec()?;
    let is_real = |known: &MassMatch| known.element.is_some() && known.mass.fract() != 0.0;
    let rounded = known.iter().any(|known| ROUNDED_MASSES.contains(&known.mass));
    let has_real = known.iter().any(is_real);
    if has_real || rounded {
        builder.element_sources.try_resize(elements.len(), ElementSource::Stated)?;
        for (atom, element) in elements.into_iter().enumerate() {
            if let Some(element) = element {
                structure.elements[atom] = element;
                builder.element_sources[atom] = if has_real { ElementSource::Stated } else { ElementSource::RoundMass };
            }
        }
    }
    Ok(())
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

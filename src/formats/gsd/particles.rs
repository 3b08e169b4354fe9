//! From the chunks of a frame of HOOMD's schema to particles, bonds and a box.

use glam::{BVec3, DMat3, DVec3, Vec3};

use super::fields::Fields;
use crate::formats::reading::{MAX_ATOMS, Result, Scanner, StructureBuilder, fail};
use crate::model::{Bond, BondKind, Cell, Element, FrameValue, MAX_COORDINATE, Structure, Values};
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The radius of a particle whose diameter is not given.
const DEFAULT_RADIUS: f32 = 0.5;
/// Positions that are not given are the origin. More particles than this there are a damaged count.
const MAX_UNPLACED_PARTICLES: usize = 1 << 16;

/// A chunk that becomes a column for each of its own, and its value where it is not given.
struct ColumnChunk<T> {
    name: &'static str,
    columns: &'static [&'static str],
    default: T,
}

const REAL_COLUMNS: [ColumnChunk<f32>; 4] = [
    ColumnChunk { name: "particles/velocity", columns: &["vx", "vy", "vz"], default: 0.0 },
    ColumnChunk { name: "particles/mass", columns: &["mass"], default: 1.0 },
    ColumnChunk { name: "particles/charge", columns: &["charge"], default: 0.0 },
    ColumnChunk { name: "particles/diameter", columns: &["diameter"], default: 2.0 * DEFAULT_RADIUS },
];

const INTEGER_COLUMNS: [ColumnChunk<i32>; 2] = [
    ColumnChunk { name: "particles/image", columns: &["ix", "iy", "iz"], default: 0 },
    ColumnChunk { name: "particles/body", columns: &["body"], default: -1 },
];

impl<T: Copy> ColumnChunk<T> {
    /// Adds its columns, from the values of all its rows or else from its default.
    fn add_to(&self, builder: &mut StructureBuilder, values: &[T], wrap: fn(Vec<T>) -> Values) -> Result<()> {
        for (place, name) in self.columns.iter().enumerate() {
            let column = match values {
                [] => memory::filled(self.default, builder.structure.len())?,
                _ => values.chunks_exact(self.columns.len()).map(|row| row[place]).try_collect_vec()?,
            };
            builder.add_column(name, wrap(column));
        }
        Ok(())
    }
}

/// `names` are those of the chunks of all frames, so that each frame has the same columns.
pub fn structure(fields: &mut Fields, names: &[String], input: &mut Scanner) -> Result<Structure> {
    let particles = fields.count("particles");
    let positions = match fields.take_vectors("particles/position")? {
        _ if particles > MAX_ATOMS => fail!("there are more than {MAX_ATOMS} particles"),
        positions if !positions.is_empty() => positions,
        _ if particles > MAX_UNPLACED_PARTICLES => fail!("there are {particles} particles, but no positions"),
        _ => memory::filled(Vec3::ZERO, particles)?,
    };
    let mut builder = StructureBuilder::default();
    builder.structure.positions = positions.into();
    builder.structure.elements = memory::filled(Element::X, particles)?;
    add_types(&mut builder.structure, fields)?;
    builder.structure.radii = radii(fields, &builder.structure.types)?;
    builder.structure.bonds = bonds(fields, particles, input)?.into();
    let is_in_file = |name: &str| names.iter().any(|known| known == name);
    for chunk in REAL_COLUMNS.iter().filter(|chunk| is_in_file(chunk.name)) {
        chunk.add_to(&mut builder, fields.reals(chunk.name), |values| Values::Real(values.into()))?;
    }
    for chunk in INTEGER_COLUMNS.iter().filter(|chunk| is_in_file(chunk.name)) {
        chunk.add_to(&mut builder, fields.integers(chunk.name), |values| Values::Integer(values.into()))?;
    }
    let structure = builder.finish(input)?;
    // HOOMD's forces ignore the diameter, so a model in other units leaves it out, and its particles lie closer.
    let bead_radius = structure.bead_radius.map(|fitted| fitted.min(DEFAULT_RADIUS));
    let frame_values = frame_values(fields, names);
    Ok(Structure { cell: cell(fields)?, bead_radius, frame_values, bonds_complete: true, ..structure })
}

/// The step, and the logged numbers by the ends of their names: `pressure`, or `LJ_energy` where there are two energies.
fn frame_values(fields: &Fields, names: &[String]) -> Vec<FrameValue> {
    let logged: Vec<(&str, f64)> = (names.iter())
        .filter_map(|name| Some((name.strip_prefix("log/")?, *fields.exact(name).first()?)))
        .take(FrameValue::MAX_COUNT - 1)
        .collect();
    let named = |&(path, value): &(&str, f64)| {
        let (group, last) = path.rsplit_once('/').unwrap_or(("", path));
        let is_shared = logged.iter().any(|&(other, _)| other != path && other.rsplit('/').next() == Some(last));
        let owner = group.rsplit('/').next().filter(|owner| is_shared && !owner.is_empty());
        FrameValue::new(&owner.map_or(last.into(), |owner| format!("{owner}_{last}")), Some(value))
    };
    // HOOMD-blue leaves out a step of 0.
    let step = fields.exact("configuration/step").first().copied().unwrap_or(0.0);
    FrameValue::new(FrameValue::STEP, Some(step)).into_iter().chain(logged.iter().filter_map(named)).collect()
}

/// Gives each particle its type's number, from 1, and that type's name.
fn add_types(structure: &mut Structure, fields: &Fields) -> Result<()> {
    let default = ["A".to_owned()];
    let names = Some(fields.texts("particles/types")).filter(|names| !names.is_empty()).unwrap_or(&default);
    let ids = fields.integers("particles/typeid");
    let types = ids.iter().fold(0, |most, &id| most.max(id as u32)) as usize + 1;
    if types > usize::from(u16::MAX) {
        fail!("there are more than {} types", u16::MAX);
    }
    structure.types = match ids {
        [] => memory::filled(1, structure.len())?,
        _ => ids.iter().map(|&id| id as u16 + 1).try_collect_vec()?,
    };
    for id in 0..types {
        structure.names.push(names.get(id).map_or(&[], String::as_bytes))?;
    }
    let codes = structure.names.codes();
    let codes = structure.types.iter().map(|&kind| codes[usize::from(kind) - 1]).try_collect_vec()?;
    *structure.names.codes_mut() = codes;
    Ok(())
}

/// From the diameters of the types if all are spheres, else from those of the particles. It is empty if neither serves.
fn radii(fields: &Fields, types: &[u16]) -> Result<Vec<f32>> {
    let sphere_diameter = |shape: &String| {
        let shape: serde_json::Value = serde_json::from_str(shape).ok()?;
        shape["diameter"].as_f64().filter(|_| shape["type"] == "Sphere").map(|diameter| diameter as f32)
    };
    let by_type: Option<Vec<f32>> = fields.texts("particles/type_shapes").iter().map(sphere_diameter).collect();
    let radii = match by_type.filter(|diameters| !diameters.is_empty()) {
        Some(diameters) => {
            let radius = |&kind: &u16| diameters.get(usize::from(kind) - 1).map_or(DEFAULT_RADIUS, |size| size / 2.0);
            types.iter().map(radius).try_collect_vec()?
        }
        None => fields.reals("particles/diameter").iter().map(|diameter| diameter / 2.0).try_collect_vec()?,
    };
    let are_sound = radii.iter().all(|radius| radius.is_normal() && (0.0..MAX_COORDINATE).contains(radius));
    Ok(if are_sound { radii } else { Vec::new() })
}

/// Bonds and distance constraints.
fn bonds(fields: &Fields, particles: usize, input: &mut Scanner) -> Result<Vec<Bond>> {
    let mut bonds = Vec::new();
    for name in ["bonds/group", "constraints/group"] {
        let (pairs, _) = fields.integers(name).as_chunks();
        bonds.try_extend(pairs.iter().map(|&[a, b]| Bond::new(a as u32, b as u32, BondKind::Single)))?;
    }
    let stated = bonds.len();
    bonds.retain(|bond| (bond.atoms[1] as usize) < particles);
    if bonds.len() < stated {
        input.warnings.push("some bonds are to particles that their frame lacks, and are left out".into());
    }
    Ok(bonds)
}

/// The box, which is centred on the origin and whose tilts are factors. The default, a unit cube, is none.
fn cell(fields: &Fields) -> Result<Option<Cell>> {
    let [x, y, z, xy, xz, yz] = match *fields.exact("configuration/box") {
        [] => return Ok(None),
        ref numbers => numbers.try_into().or_else(|_| fail!("the box has {} numbers, and not 6", numbers.len()))?,
    };
    let is_flat = z == 0.0 || fields.exact("configuration/dimensions") == [2.0];
    let depth = if is_flat { DVec3::Z * f64::from(2.0 * DEFAULT_RADIUS).min(x) } else { DVec3::new(xz, yz, 1.0) * z };
    let vectors = DMat3::from_cols(DVec3::X * x, DVec3::new(xy, 1.0, 0.0) * y, depth);
    Ok(Cell::of_any_size(vectors * DVec3::splat(-0.5), vectors, BVec3::new(true, true, !is_flat)))
}

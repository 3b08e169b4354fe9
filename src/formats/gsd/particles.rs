//! From the chunks of a frame of HOOMD's schema to its particles, their columns and the box.

use glam::{BVec3, DMat3, DVec3, Vec3};

use super::fields::Fields;
use super::topology::{DEFAULT_RADIUS, TopologyCache};
use crate::formats::reading::{MAX_ATOMS, Result, Scanner, fail};
use crate::model::{Cell, Column, FrameValue, Structure, Values};
use crate::progress::memory::{self, TryCollect};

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
    fn add_to(&self, structure: &mut Structure, values: &[T], wrap: fn(Vec<T>) -> Values) -> Result<()> {
        for (place, name) in self.columns.iter().enumerate() {
            let column = match values {
                [] => memory::filled(self.default, structure.len())?,
                _ => values.chunks_exact(self.columns.len()).map(|row| row[place]).try_collect_vec()?,
            };
            structure.columns.push(Column { name: (*name).into(), values: wrap(column) });
        }
        Ok(())
    }
}

/// `names` are those of the chunks of all frames, so that each frame has the same columns.
pub fn structure(
    fields: &mut Fields,
    names: &[String],
    topology: &TopologyCache,
    input: &mut Scanner,
) -> Result<Structure> {
    let particles = fields.count("particles");
    let positions = match fields.take_vectors("particles/position")? {
        _ if particles > MAX_ATOMS => fail!("there are more than {MAX_ATOMS} particles"),
        positions if !positions.is_empty() => positions,
        _ if particles > MAX_UNPLACED_PARTICLES => fail!("there are {particles} particles, but no positions"),
        _ => memory::filled(Vec3::ZERO, particles)?,
    };
    let mut structure = topology.particles(fields, positions, input)?;
    let is_in_file = |name: &str| names.iter().any(|known| known == name);
    for chunk in REAL_COLUMNS.iter().filter(|chunk| is_in_file(chunk.name)) {
        chunk.add_to(&mut structure, fields.reals(chunk.name), |values| Values::Real(values.into()))?;
    }
    for chunk in INTEGER_COLUMNS.iter().filter(|chunk| is_in_file(chunk.name)) {
        chunk.add_to(&mut structure, fields.integers(chunk.name), |values| Values::Integer(values.into()))?;
    }
    Ok(Structure { cell: cell(fields)?, frame_values: frame_values(fields, names), ..structure })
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

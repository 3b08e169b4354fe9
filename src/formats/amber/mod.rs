//! The files of Amber: its topology, and coordinates as text or in NetCDF.

mod mdcrd;
mod netcdf;
mod netcdf_header;
mod prmtop;
mod restart;

use glam::{BVec3, DVec3, Vec3};

use super::reading::Result;
use crate::model::Cell;
use crate::progress::memory;

const RIGHT_ANGLES: DVec3 = DVec3::splat(90.0);
/// The angles of a truncated octahedron's cell, in degrees.
const OCTAHEDRAL_ANGLE: f64 = 109.471_220_634;

/// Whether two angles in degrees are the same but for rounding.
fn is_about(angle: f64, other: f64) -> bool {
    (angle - other).abs() < 0.01
}

/// Numbers that come in threes.
fn vectors(numbers: &[f32]) -> Result<Vec<Vec3>> {
    Ok(memory::cloned(bytemuck::cast_slice(numbers))?)
}

/// The box of three lengths and three angles, or of three lengths and the angles that are implied.
fn cell(numbers: &[f64], implied_angles: DVec3) -> Option<Cell> {
    let angles = numbers.get(3..6).map_or(implied_angles, DVec3::from_slice);
    Cell::from_parameters(DVec3::from_slice(numbers.get(..3)?), angles, BVec3::TRUE)
}

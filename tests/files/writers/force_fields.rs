//! The files of Amber, CHARMM, NAMD and Tinker.

use std::fmt::Write;

use glam::Vec3;
use lozenge::formats::Format;

use super::amber::{self, Variable, fortran, water};
use super::{Atom, EDGE, TITLE, atoms};

pub const SINGLE_FRAME_FORMATS: [Format; 4] = [Format::PRMTOP, Format::RST7, Format::CHARMM_CRD, Format::COOR];

/// Numbers in Fortran's format F.
pub fn decimals(per_line: usize, width: usize, places: usize, vectors: &[Vec3]) -> String {
    fortran(per_line, vectors.iter().flat_map(Vec3::to_array).map(|value| format!("{value:width$.places$}")))
}

pub fn prmtop(text: &mut String, frame: &[Vec3]) {
    let (atoms, bonds): (Vec<_>, Vec<_>) = (0..frame.len()).step_by(3).map(water).unzip();
    *text += &amber::prmtop(TITLE, atoms.as_flattened(), bonds.as_flattened(), None);
}

pub fn restart(text: &mut String, frame: &[Vec3]) {
    put!(text, "{TITLE}\n{:5}  0.1000000E+02", frame.len());
    *text += &decimals(6, 12, 7, frame);
    *text += &decimals(6, 12, 7, &[Vec3::splat(EDGE), Vec3::splat(90.0)]);
}

pub fn netcdf(frames: &[Vec<Vec3>]) -> Vec<u8> {
    let lengths = Variable::of_frames("cell_lengths", vec![vec![EDGE.into(); 3]; frames.len()]);
    amber::netcdf(2, frames[0].len(), Some(0), &[Variable::of_vectors("coordinates", frames), lengths])
}

pub fn coor(frame: &[Vec3], big_endian: bool) -> Vec<u8> {
    let count = frame.len() as u32;
    let numbers = frame.iter().flat_map(|position| position.as_dvec3().to_array());
    let numbers = numbers.flat_map(if big_endian { f64::to_be_bytes } else { f64::to_le_bytes });
    (if big_endian { count.to_be_bytes() } else { count.to_le_bytes() }).into_iter().chain(numbers).collect()
}

/// Extended for an even number of atoms, and for many.
pub fn charmm(text: &mut String, frame: &[Vec3]) {
    let is_extended = frame.len().is_multiple_of(2) || frame.len() > 9999;
    put!(text, "* {TITLE}\n*\n{:5}{}", frame.len(), if is_extended { "  EXT" } else { "" });
    for Atom { id, residue, name, x, y, z, .. } in atoms(frame) {
        if is_extended {
            let head = format!("{id:10}{residue:10}  TIP3      {name:8}");
            put!(text, "{head}{x:20.10}{y:20.10}{z:20.10}  SOLV      {residue:<8}{:20.10}", 0.5);
        } else {
            put!(text, "{id:5}{residue:5} TIP3 {name:4}{x:10.5}{y:10.5}{z:10.5} SOLV {residue:<4}{:10.5}", 0.5);
        }
    }
}

pub fn tinker(text: &mut String, frame: &[Vec3]) {
    put!(text, "{:6}  {TITLE}\n{}", frame.len(), format!("{EDGE:12.6}").repeat(3) + &"   90.000000".repeat(3));
    // Tinker widens the numbers of atoms, so that they never touch.
    let width = (frame.len().to_string().len() + 1).max(6);
    for Atom { id, residue, symbol, x, y, z, .. } in atoms(frame) {
        let tail = match symbol {
            "O" => format!("{:6}{:width$}{:width$}", 1, id + 1, id + 2),
            _ => format!("{:6}{:width$}", 2, 3 * residue - 2),
        };
        put!(text, "{id:width$}  {symbol:3}{x:12.6}{y:12.6}{z:12.6}{tail}");
    }
}

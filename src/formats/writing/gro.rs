//! GROMACS coordinates, with the three decimals of a nanometre that all programs read.

use std::io::{self, Write};

use glam::DMat3;

use super::losses::Feature;
use super::{Excerpt, Losses, fixed};
use crate::formats::gromacs::gro::ANGSTROMS_PER_NANOMETRE;

const VELOCITIES: [&str; 3] = ["vx", "vy", "vz"];
/// Atoms and residues are numbered from 0 again after five digits.
const NUMBERS: i32 = 100_000;
/// Rounding by less than this, in nanometres, only removes the noise of single precision.
const NOISE: f64 = 2e-5;

pub(super) fn write(excerpt: &Excerpt, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    let cell = excerpt.upright_cell().map(|upright| upright.cell);
    let time = if let [only] = excerpt.files { only.structure.time } else { None };
    // LAMMPS has columns of these names too, in units of its own.
    let has_velocities = excerpt.files.iter().all(|file| {
        file.structure.residue_count() > 0 && VELOCITIES.iter().all(|name| file.structure.column(name).is_some())
    });
    let mut held = vec![Feature::AtomNames, Feature::Residues];
    held.extend(cell.map(|_| Feature::Cell).into_iter().chain(time.map(|_| Feature::Time)));
    losses.omit_all_but(excerpt, &held, |column| has_velocities && VELOCITIES.contains(&column));

    // The title may have the time of another frame.
    let title = excerpt.title();
    let title = title.split("t=").next().unwrap_or_default().trim_end();
    writeln!(output, "{title}{}", time.map(|time| format!(" t= {time:.5}")).unwrap_or_default())?;
    writeln!(output, "{:5}", excerpt.atoms.len())?;
    let scale = f64::from(ANGSTROMS_PER_NANOMETRE);
    for atom in excerpt.places() {
        let atom = atom?;
        let residue = excerpt.residue(atom);
        let number = fixed((residue.number % NUMBERS).into(), 5, 0)?;
        if residue.number >= NUMBERS {
            losses.change("residue numbers start again after 99,999");
        }
        let residue_name = losses.fit(residue.name, 5, "residue names");
        let name = losses.fit(&excerpt.name(atom), 5, "atom names");
        write!(output, "{number}{residue_name:<5}{name:>5}{:5}", (atom + 1) % NUMBERS as usize)?;
        for coordinate in (excerpt.atoms[atom].position / scale).to_array() {
            if (coordinate - (coordinate * 1e3).round() / 1e3).abs() > NOISE {
                losses.change("positions are rounded to 0.01 Å");
            }
            write!(output, "{}", fixed(coordinate, 8, 3)?)?;
        }
        for column in VELOCITIES.iter().filter(|_| has_velocities) {
            write!(output, "{}", fixed(excerpt.number(atom, column).unwrap_or(0.0) / scale, 8, 4)?)?;
        }
        writeln!(output)?;
    }
    let DMat3 { x_axis: a, y_axis: b, z_axis: c } = cell.map_or(DMat3::ZERO, |cell| cell.vectors / scale);
    let is_rectangular = [b.x, c.x, c.y].iter().all(|shear| shear.abs() < NOISE);
    let numbers = [a.x, b.y, c.z, 0.0, 0.0, b.x, 0.0, c.x, c.y];
    let numbers = &numbers[..if is_rectangular { 3 } else { 9 }];
    writeln!(output, "{}", numbers.iter().map(|number| format!(" {number:9.5}")).collect::<String>())
}

//! Model to bytes: some atoms of several files, as they are placed, in a format that other programs read.
//!
//! An [`Excerpt`] gathers the atoms. Each writer says in [`Losses`] what its format has no place for, and refuses what
//! it would have to falsify.

mod cif;
mod excerpt;
mod fields;
mod gro;
mod losses;
mod names;
mod pdb;
mod sdf;
mod xyz;

use std::fmt;
use std::io::{self, Write};

pub use excerpt::{Excerpt, PlacedFile};
use losses::Losses;

use crate::parameter::choices;

choices! {
    /// A format in which atoms are written. Its names are its extensions.
    OutputFormat "format of atoms" {
        Pdb "pdb ent" "PDB",
        Cif "cif mmcif" "mmCIF",
        Gro "gro" "GRO",
        Xyz "xyz extxyz" "XYZ",
        Sdf "sdf mol" "SDF",
    }
}

impl Excerpt<'_> {
    /// Writes the atoms, and gives a warning for whatever the format has left out or changed.
    pub fn write(&self, format: OutputFormat, output: &mut dyn Write) -> io::Result<Vec<String>> {
        let write = match format {
            OutputFormat::Pdb => pdb::write,
            OutputFormat::Cif => cif::write,
            OutputFormat::Gro => gro::write,
            OutputFormat::Xyz => xyz::write,
            OutputFormat::Sdf => sdf::write,
        };
        let mut losses = Losses::default();
        write(self, output, &mut losses)?;
        Ok(losses.warnings(format))
    }
}

/// A number with so many decimals in a field of fixed width, unless it is too long for that.
fn fixed(value: f64, width: usize, decimals: usize) -> io::Result<String> {
    let text = format!("{:width$}", FixedPoint { value, decimals });
    if text.len() > width {
        return Err(io::Error::other(format!("{text} does not fit the format's {width} columns; use mmCIF or XYZ")));
    }
    Ok(text)
}

/// A number with so many decimals. It shows as whole numbers, which is much quicker than a float.
struct FixedPoint {
    value: f64,
    decimals: usize,
}

impl fmt::Display for FixedPoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, decimals } = *self;
        let unit = 10u64.pow(decimals as u32);
        let units = (value.abs() * unit as f64).round_ties_even() as u64;
        let (whole, fraction) = (units / unit, units % unit);
        let digits = if decimals == 0 { whole.to_string() } else { format!("{whole}.{fraction:0decimals$}") };
        formatter.pad_integral(value >= 0.0 || units == 0, "", &digits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_points_show_as_floats_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for decimals in (0..5000).map(|round| round % 5) {
            let size = (1.0 + random.f32()) * 10f32.powi(random.i32(0..7));
            let value = f64::from(if random.bool() { size } else { -size });
            assert_eq!(format!("{:9}", FixedPoint { value, decimals }), format!("{value:9.decimals$}"));
        }
        assert_eq!([-0.05, -0.0004].map(|value| FixedPoint { value, decimals: 3 }.to_string()), ["-0.050", "0.000"]);
    }
}

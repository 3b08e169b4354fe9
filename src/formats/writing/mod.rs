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
    let text = format!("{value:width$.decimals$}");
    if text.len() > width {
        return Err(io::Error::other(format!("{text} does not fit the format's {width} columns; use mmCIF or XYZ")));
    }
    Ok(text)
}

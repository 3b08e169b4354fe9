//! The formats: their names, their extensions and their readers.

use std::fmt;
use std::str::FromStr;

use super::reading::{Input, Result};
use super::{cif, dcd, gro, lammps, mmp, mol2, pdb, psf, sdf, trr, xtc, xyz};
use crate::model::Structure;

/// Reads the next record of one file, unless none is left. It may remember what it learnt from the first.
pub(super) type Reader = Box<dyn Fn(&mut Input) -> Result<Option<Structure>> + Send + Sync>;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// The Protein Data Bank's fixed columns.
    Pdb,
    /// PDB with charges and radii.
    Pqr,
    /// AutoDock's PDB with charges and atom types.
    Pdbqt,
    /// mmCIF, chemical components, and small-molecule CIF.
    Cif,
    /// BinaryCIF.
    BinaryCif,
    /// GROMACS coordinates.
    Gro,
    /// XYZ and extended XYZ.
    Xyz,
    /// SDF and MOL, V2000 and V3000.
    Sdf,
    /// Tripos MOL2.
    Mol2,
    /// A LAMMPS text dump.
    LammpsDump,
    /// A LAMMPS data file.
    LammpsData,
    /// A CHARMM or NAMD topology.
    Psf,
    /// A NanoEngineer-1 part.
    Mmp,
    /// A compressed GROMACS trajectory.
    Xtc,
    /// A full-precision GROMACS trajectory.
    Trr,
    /// A CHARMM or NAMD trajectory.
    Dcd,
}

/// Each format's name and extensions, in the order of the enumeration.
const TABLE: [(Format, &str, &[&str]); 16] = [
    (Format::Pdb, "pdb", &["pdb", "ent"]),
    (Format::Pqr, "pqr", &["pqr"]),
    (Format::Pdbqt, "pdbqt", &["pdbqt"]),
    (Format::Cif, "cif", &["cif", "mmcif", "mcif", "pdbx"]),
    (Format::BinaryCif, "bcif", &["bcif"]),
    (Format::Gro, "gro", &["gro"]),
    (Format::Xyz, "xyz", &["xyz", "extxyz", "exyz"]),
    (Format::Sdf, "sdf", &["sdf", "sd", "mol"]),
    (Format::Mol2, "mol2", &["mol2"]),
    (Format::LammpsDump, "lammps-dump", &["dump", "lammpstrj", "lammpsdump"]),
    (Format::LammpsData, "lammps-data", &["data", "lmp"]),
    (Format::Psf, "psf", &["psf"]),
    (Format::Mmp, "mmp", &["mmp"]),
    (Format::Xtc, "xtc", &["xtc"]),
    (Format::Trr, "trr", &["trr"]),
    (Format::Dcd, "dcd", &["dcd"]),
];

impl Format {
    /// All formats.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    /// Its name for `--format`.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// Its extensions, in lower case and without a dot. `.gz` may follow any.
    pub fn extensions(self) -> &'static [&'static str] {
        TABLE[self as usize].2
    }

    /// Whether it is made of lines of text.
    pub fn is_text(self) -> bool {
        !matches!(self, Self::BinaryCif | Self::Xtc | Self::Trr | Self::Dcd)
    }

    /// Whether it holds positions alone, and says nothing of the atoms.
    pub fn is_coordinates_only(self) -> bool {
        matches!(self, Self::Xtc | Self::Trr | Self::Dcd)
    }

    /// The format that a file name's extension stands for.
    pub fn of_name(name: &str) -> Option<Self> {
        Self::all().find(|format| has_extension(name, format.extensions()))
    }

    pub(super) fn reader(self) -> Reader {
        match self {
            Self::Pdb => pdb::reader(pdb::Dialect::Pdb),
            Self::Pqr => pdb::reader(pdb::Dialect::Pqr),
            Self::Pdbqt => pdb::reader(pdb::Dialect::Pdbqt),
            Self::Cif => cif::reader(cif::Syntax::Text),
            Self::BinaryCif => cif::reader(cif::Syntax::Binary),
            Self::Gro => Box::new(gro::read),
            Self::Xyz => Box::new(xyz::read),
            Self::Sdf => Box::new(sdf::read),
            Self::Mol2 => Box::new(mol2::read),
            Self::LammpsDump => Box::new(lammps::read_dump),
            Self::LammpsData => Box::new(lammps::read_data),
            Self::Psf => Box::new(psf::read),
            Self::Mmp => Box::new(mmp::read),
            Self::Xtc => Box::new(xtc::read),
            Self::Trr => Box::new(trr::read),
            Self::Dcd => dcd::reader(),
        }
    }
}

/// Whether a name ends in one of some extensions, in any letter case and with or without `.gz`.
pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').is_some_and(|(_, own)| extensions.contains(&own))
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    /// Takes a format's name or any of its extensions.
    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::all().find(|format| format.name().eq_ignore_ascii_case(text));
        let names = || Self::all().map(Self::name).collect::<Vec<_>>().join(", ");
        named.or(Self::of_name(&format!(".{text}"))).ok_or_else(|| format!("the formats are {}", names()))
    }
}

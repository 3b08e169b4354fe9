//! Bytes to model, with a file for each format.
//!
//! A format's file has its `Descriptor` and its reader: a function that takes the next record from a `Scanner` and
//! converts it to angstroms, or leaves that to `units`. [`Source`] finds the records, so that frames are read on demand. What the readers share is
//! in `reading`. To add a format, write such a file, declare its module, and name it below in `FORMATS`.

mod amber;
mod box_origin;
mod charmm;
mod cif;
mod detect;
mod error;
mod files;
mod format;
mod grids;
mod gromacs;
mod gsd;
mod lammps;
mod map;
mod mmp;
mod mol2;
mod pdb;
mod poses;
mod reading;
mod rewrites;
mod sdf;
mod source;
mod supplied;
mod tinker;
mod units;
mod unread;
mod validate;
mod vasp;
mod writing;
mod xyz;

pub use error::Error;
pub use files::series::{expand, group, sort_for_grouping};
pub use files::source::parse;
pub use format::{Contents, Format};
pub use map::{contents, is_map, read_map, read_map_as};
pub use poses::{DataItem, PoseTable, Score};
pub use reading::MapRecord;
pub(crate) use reading::neighbour_distance;
pub use source::{Source, open};
pub use supplied::{
    ATOMS_EXTENSION, Atoms, AtomsFile, CellKind, SuppliedSource, Trajectory, TrajectoryError, is_atoms_file,
    write_atoms,
};
pub use writing::{Excerpt, OutputFormat, PlacedFile};

/// All formats. A file's content is tried against them in this order, so those with the surest signs come first.
const FORMATS: &[Format] = &[
    // Magic numbers.
    Format::MRC,
    Format::MTZ,
    Format::XTC,
    Format::TRR,
    Format::TPR,
    Format::GSD,
    Format::DCD,
    Format::NETCDF,
    Format::BINARY_CIF,
    // Keywords.
    Format::LAMMPS_DUMP,
    Format::SDF,
    Format::MOL2,
    Format::CIF,
    Format::PSF,
    Format::PRMTOP,
    Format::MMP,
    Format::DX,
    Format::XSF,
    Format::LAMMPS_DATA,
    // The shape of the first lines.
    Format::XDATCAR,
    Format::VASP,
    Format::CUBE,
    Format::CHARMM_CRD,
    Format::TINKER,
    Format::GRO,
    Format::XYZ,
    Format::RST7,
    Format::MDCRD,
    // Atom lines anywhere, after any other text.
    Format::PDBQT,
    Format::PQR,
    Format::PDB,
    // Bare numbers.
    Format::COOR,
];

//! Bytes to model, with a file for each format.
//!
//! A reader is a function that takes the next record from an `Input` and converts it to angstroms. [`Source`] finds
//! the records, so that frames are read on demand. What the readers share is in `reading`.

mod cif;
mod dcd;
mod error;
mod format;
mod gro;
mod lammps;
mod mmp;
mod mol2;
mod mrc;
mod opening;
mod pdb;
mod psf;
mod reading;
mod sdf;
mod series;
mod source;
mod track;
mod trr;
mod xtc;
mod xyz;

pub use error::Error;
pub use format::Format;
pub use mrc::{is_map, read_map};
pub use series::group;
pub use source::{Source, open, parse};

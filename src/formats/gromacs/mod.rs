//! The formats of GROMACS.

pub(super) mod gro;
mod tpr;
mod trr;
mod xtc;

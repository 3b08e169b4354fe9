//! The formats of CHARMM and NAMD.

mod coor;
mod crd;
mod dcd;
mod psf;

//! Maps and other grids, some of which come with atoms.

mod cube;
mod dx;
mod mrc;
mod mtz;
mod xsf;

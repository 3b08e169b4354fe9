//! Lattices, their sites, and the copies that surround a cell.

pub(crate) mod common_neighbours;
pub(crate) mod coordination;
pub(crate) mod mates;
pub(crate) mod repeats;
pub(crate) mod shared_sites;

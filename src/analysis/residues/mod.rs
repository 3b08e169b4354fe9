//! What residues are, and the polymers and membranes that they form.

pub(crate) mod bilayer;
pub(crate) mod chain_names;
pub(crate) mod classes;
pub(crate) mod names;
pub(crate) mod polymers;
pub(crate) mod side_chains;

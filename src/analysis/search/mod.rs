//! Finds the atoms that lie near others.

pub(crate) mod cell_list;
pub(crate) mod kd_tree;
pub(crate) mod shells;

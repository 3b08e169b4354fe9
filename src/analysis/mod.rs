//! What follows from positions: neighbours, bonds, classes of residues, measurements and fits.

mod bonds;
mod cell_list;
mod classes;
mod contacts;
mod fit;
mod kd_tree;
mod measure;
mod metric;
mod neighbours;
mod partners;
mod periodic;
pub(crate) mod polymers;
mod repair;
pub(crate) mod secondary;
mod templates;

pub use bonds::{bonds, wraps};
pub use cell_list::{CellList, IndexedPoint};
pub use classes::{ResidueClass, backbone, class_atoms, residue_classes};
pub use contacts::{ContactGroup, POLAR_REACH, polar_contacts};
pub use fit::{principal_axes, rmsd, superposition};
pub use measure::{angle, closest_pair, dihedral};
pub use neighbours::{Neighbourhood, covalent, within_bonds};
pub use repair::{Molecules, Repair};
pub use secondary::{secondary_structure, secondary_structure_with_turns};

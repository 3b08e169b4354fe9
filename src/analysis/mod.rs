//! What follows from positions: neighbours, bonds, classes of residues, measurements and fits.

mod bonds;
mod cell_list;
mod classes;
mod contacts;
mod fit;
mod kd_tree;
mod measure;
mod metric;
mod molecules;
mod neighbours;
mod orders;
mod pairs;
mod partners;
mod periodic;
mod periodic_frame;
pub(crate) mod polymers;
mod reference;
mod repair;
mod rings;
pub(crate) mod secondary;
mod templates;

pub use bonds::{bond_images, bonds, wraps};
pub use cell_list::{CellList, IndexedPoint};
pub use classes::{ResidueClass, backbone, class_atoms, residue_classes};
pub use contacts::POLAR_REACH;
pub use fit::{principal_axes, rmsd, superposition};
pub use measure::{ClosestPair, angle, closest_pair, dihedral};
pub(crate) use metric::Metric;
pub use molecules::Molecules;
pub use neighbours::{Neighbourhood, covalent, within_bonds};
pub use pairs::{AtomGroup, AtomPair, PairSearch};
pub use periodic_frame::PeriodicFrame;
pub use reference::ReferenceFrame;
pub use repair::Repair;
pub use secondary::{secondary_structure, secondary_structure_with_turns};

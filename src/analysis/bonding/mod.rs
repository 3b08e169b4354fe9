//! Which atoms are bonded.

pub(crate) mod bond_images;
pub(crate) mod bonds;
pub(crate) mod cutoffs;
pub(crate) mod orders;
pub(crate) mod partners;
pub(crate) mod rings;
pub(crate) mod templates;

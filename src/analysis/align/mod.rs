//! Pairs the residues of two polymers, by sequence or by shape, and superposes them.
//!
//! A residue is one point: its CA, or a nucleotide's C4′.

mod chains;
mod order;
mod sequence;
mod shape;
mod tm_score;

use std::ops::Range;

pub use chains::by_sequence;
use glam::{DAffine3, Vec3};
pub use shape::by_shape;

use crate::progress::Stopped;

/// No superposition is defined by fewer points.
pub const MIN_RESIDUES: usize = 3;

/// Some residues of proteins and nucleic acids, in order.
#[derive(Default)]
pub struct Trace {
    pub positions: Vec<Vec3>,
    /// Their one-letter codes, in upper case.
    pub letters: Vec<u8>,
    /// Whether each is bonded to the one before it.
    pub follows: Vec<bool>,
    pub chains: Vec<TraceChain>,
}

/// A run of a trace's residues.
pub struct TraceChain {
    pub residues: Range<usize>,
    pub is_nucleic: bool,
}

/// A residue of each trace, by its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    pub mobile: usize,
    pub target: usize,
}

/// How one trace lies on another.
pub struct Superposition {
    /// What moves the mobile trace there.
    pub motion: DAffine3,
    /// All residues that correspond, outliers included.
    pub pairs: Vec<Pair>,
    /// How many of them are no outliers.
    pub kept: usize,
    /// Of those that were kept.
    pub rmsd: f64,
    /// Of all pairs, by the length of the target.
    pub tm_score: f64,
}

/// Why two traces were not superposed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("they do not both have {MIN_RESIDUES} amino acids, or both {MIN_RESIDUES} nucleotides")]
    NoCommonKind,
    #[error("their sequences are unrelated; `super` compares their shapes")]
    UnrelatedSequences,
    #[error(
        "their shapes are unrelated, with a TM-score of {0:.2} by the shorter; if they share a domain, select that"
    )]
    UnrelatedShapes(f64),
    #[error("shapes of up to {} residues can be compared, and one has {}; select a chain", shape::MAX_RESIDUES, .0)]
    TooLong(usize),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

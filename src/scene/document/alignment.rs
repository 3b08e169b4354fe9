//! What a file remembers of having been aligned on another.

use serde::{Deserialize, Serialize};

use super::{Document, FileId};

/// Which residues of a file correspond to which of another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alignment {
    /// The other file, which may have been closed since.
    pub target: FileId,
    /// The pairs, outliers included.
    pub pairing: Pairing,
    /// How well they fitted, until either file is moved.
    pub quality: Option<AlignmentQuality>,
}

/// Residues that correspond.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pairing {
    /// Which copies they are in: the mobile file's, and the target's.
    pub copies: [usize; 2],
    /// In the order of the mobile file's residues.
    pub runs: Vec<PairRun>,
}

/// Consecutive residues of two files, by their indices there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PairRun {
    /// The first in the mobile file.
    pub mobile: u32,
    /// The first in the target.
    pub target: u32,
    /// How many.
    pub length: u32,
}

/// The figures of a superposition.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AlignmentQuality {
    /// Of the pairs that were kept, in angstroms.
    pub rmsd: f64,
    /// The same with the outliers, in that superposition.
    pub rmsd_of_all: f64,
    /// How many pairs of residues were no outliers.
    pub kept: usize,
    /// How many there are in all.
    pub pairs: usize,
    /// By the length of the target.
    pub tm_score: f64,
}

/// No document holds a NaN.
impl Eq for AlignmentQuality {}

impl std::fmt::Display for AlignmentQuality {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { rmsd, rmsd_of_all, kept, pairs, tm_score } = self;
        let counts = match kept < pairs {
            true => format!("{kept} of {pairs} pairs ({rmsd_of_all:.2} Å over all)"),
            false => format!("{pairs} pairs"),
        };
        write!(formatter, "RMSD {rmsd:.2} Å, {counts}, TM-score {tm_score:.3}")
    }
}

impl Pairing {
    /// From the mobile file's residue and the target's of each pair.
    pub(in crate::scene) fn new(copies: [usize; 2], pairs: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut runs: Vec<PairRun> = Vec::new();
        for [mobile, target] in pairs {
            match runs.last_mut().filter(|run| run.mobile + run.length == mobile && run.target + run.length == target) {
                Some(run) => run.length += 1,
                None => runs.push(PairRun { mobile, target, length: 1 }),
            }
        }
        Self { copies, runs }
    }

    /// The same again, as far as the files have so many residues. Another frame may have fewer.
    pub fn pairs(&self, [mobile_count, target_count]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
        let pairs = self.runs.iter().flat_map(move |run| {
            let pairs = (run.mobile as usize..mobile_count).zip(run.target as usize..target_count);
            pairs.take(run.length as usize).map(<[usize; 2]>::from)
        });
        pairs.take(mobile_count)
    }
}

impl Document {
    /// Each alignment whose target is still open, with the indices of its mobile file and of that.
    pub fn alignments(&self) -> impl Iterator<Item = ([usize; 2], &Alignment)> {
        self.files.iter().enumerate().filter_map(|(mobile, file)| {
            let alignment = file.alignment.as_deref()?;
            Some(([mobile, self.file_index(alignment.target)?], alignment))
        })
    }
}

//! The TM-score of paired points, and the fits that raise it or reject outliers.
//!
//! Zhang and Skolnick, Proteins 57, 702 (2004); for nucleic acids, Gong, Zhang and Zhang, Bioinformatics 35, 4459 (2019).

use glam::{DAffine3, Vec3};

use super::{MIN_RESIDUES, Pair};
use crate::analysis::fit::WeightedFit;
use crate::progress::Stopped;
use crate::progress::memory::TryCollect;

/// The least d₀ of a search, in angstroms. That of a peptide is too small to tell like from unlike.
const MIN_SEARCH_SCALE: f32 = 2.0;

/// The distance d₀ at which a pair scores a half, and the length that it belongs to.
#[derive(Clone, Copy)]
pub struct Scale {
    pub d0: f32,
    length: usize,
}

impl Scale {
    pub fn new(length: usize, is_nucleic: bool) -> Self {
        let residues = length as f32;
        let d0 = match length {
            _ if !is_nucleic => (1.24 * (residues - 15.0).cbrt() - 1.8).max(0.5),
            ..=11 => 0.3,
            12..=15 => 0.4,
            16..=19 => 0.5,
            20..=23 => 0.6,
            24..=29 => 0.7,
            _ => 0.6 * (residues - 0.5).sqrt() - 2.5,
        };
        Self { d0, length }
    }

    /// The same, but wide enough to search with.
    pub fn lenient(self) -> Self {
        Self { d0: self.d0.max(MIN_SEARCH_SCALE), ..self }
    }

    /// What a pair scores, from 1 down to 0.
    #[inline]
    pub fn gain(self, distance_squared: f32) -> f32 {
        let d0_squared = self.d0 * self.d0;
        d0_squared / (d0_squared + distance_squared)
    }

    /// The distance beyond which TM-align takes a pair for none.
    pub fn reach(self) -> f32 {
        1.5 * (self.length as f32).powf(0.3) + 3.5
    }
}

/// Pairs of the points of two traces.
#[derive(Clone, Copy)]
pub struct PairedPoints<'a> {
    pub mobile: &'a [Vec3],
    pub target: &'a [Vec3],
    pub pairs: &'a [Pair],
}

impl PairedPoints<'_> {
    /// Each pair, with the square of its distance after a motion.
    fn distances(self, motion: DAffine3) -> impl Iterator<Item = (Pair, f32)> {
        let motion = motion.as_affine3a();
        self.pairs.iter().map(move |&pair| {
            (pair, motion.transform_point3(self.mobile[pair.mobile]).distance_squared(self.target[pair.target]))
        })
    }

    pub fn tm_score(self, motion: DAffine3, scale: Scale) -> f64 {
        self.distances(motion).map(|(_, squared)| f64::from(scale.gain(squared))).sum::<f64>() / scale.length as f64
    }

    pub fn rmsd(self, motion: DAffine3) -> f64 {
        let sum: f64 = self.distances(motion).map(|(_, squared)| f64::from(squared)).sum();
        (sum / self.pairs.len().max(1) as f64).sqrt()
    }

    /// There must be a pair.
    pub fn median_distance(self, motion: DAffine3) -> Result<f32, Stopped> {
        let mut squares = self.distances(motion).map(|(_, squared)| squared).try_collect_vec()?;
        Ok(squares.select_nth_unstable_by(self.pairs.len() / 2, f32::total_cmp).1.sqrt())
    }

    /// The pairs that a motion brings within a distance; or all, if those are too few to fit.
    pub fn within(self, motion: DAffine3, reach: f32) -> Result<Vec<Pair>, Stopped> {
        let near = self.distances(motion).filter(|&(_, squared)| squared <= reach * reach);
        let near = near.map(|(pair, _)| pair).try_collect_vec()?;
        if near.len() < MIN_RESIDUES { self.pairs.iter().copied().try_collect_vec() } else { Ok(near) }
    }

    /// The least-squares superposition.
    pub fn fit(self) -> DAffine3 {
        let mut fit = WeightedFit::EMPTY;
        self.pairs.iter().for_each(|pair| fit.add(self.mobile[pair.mobile], self.target[pair.target], 1.0));
        fit.solve().unwrap_or_default()
    }

    /// A motion with a TM-score that is no lower, by rounds of reweighted least squares.
    pub fn refine(self, motion: DAffine3, scale: Scale, rounds: usize) -> DAffine3 {
        (0..rounds).fold(motion, |motion, _| {
            let mut fit = WeightedFit::EMPTY;
            for (pair, squared) in self.distances(motion) {
                fit.add(self.mobile[pair.mobile], self.target[pair.target], scale.gain(squared).powi(2));
            }
            fit.solve().unwrap_or(motion)
        })
    }
}

//! Superposition by sequence: which chain goes with which, and the fit that rejects outliers.
//!
//! Chains are aligned one with one. Where several are alike, as in an oligomer, their places decide.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::sequence::{LocalAlignment, Sequence};
use super::tm_score::{PairedPoints, Scale};
use super::{Failure, MIN_RESIDUES, Pair, Superposition, Trace};
use crate::analysis::fit::centroid;
use crate::model::AtomSet;
use crate::progress::memory::{self, TryGrow};
use crate::progress::{Progress, Stopped};

/// A sequence is aligned with so many of those that share the most words with it, and with all that share nearly as
/// many as the first.
const MIN_CANDIDATES: usize = 3;
const NEARLY_AS_MANY: f32 = 0.7;
/// A chain goes with no chain that scores under this share of its best.
const MIN_PARTNER_SCORE: f64 = 0.5;
/// The pairs of chains that are tried as the first to be superposed: how many, and their least share of the best score.
const MAX_ANCHORS: usize = 32;
const MIN_ANCHOR_SCORE: f64 = 0.8;
/// Sequences whose likeness could be chance are accepted if it gives this TM-score.
const SAME_FOLD: f64 = 0.5;
/// The rigid core is sought from fits of all pairs, and of these fractions of them.
const CORE_DIVISIONS: [usize; 4] = [1, 2, 4, 8];
const CORE_ROUNDS: usize = 4;
/// Pairs beyond so many times the median distance are rejected first. A whole domain that has moved would raise the
/// RMSD enough to hide in it.
const OUTLIER_MEDIANS: f32 = 4.0;
/// Then, as in PyMOL, pairs beyond so many times the RMSD are rejected, so many times over.
const OUTLIER_RMSDS: f64 = 2.0;
const REJECTION_CYCLES: usize = 5;
/// No pair that is closer is an outlier, in angstroms. Rounded coordinates differ by less.
const MIN_OUTLIER_DISTANCE: f64 = 0.05;

/// The chains of a trace, and their different sequences.
struct Side<'a> {
    trace: &'a Trace,
    sequences: Vec<Sequence>,
    /// The chains that have each sequence.
    chains_with: Vec<Vec<usize>>,
    centroids: Vec<DVec3>,
}

impl<'a> Side<'a> {
    fn new(trace: &'a Trace) -> Result<Self, Stopped> {
        let mut side = Self { trace, sequences: Vec::new(), chains_with: Vec::new(), centroids: Vec::new() };
        let mut known = HashMap::new();
        for (index, chain) in trace.chains.iter().enumerate() {
            let run = || chain.residues.clone();
            side.centroids.try_push(centroid(trace.positions[run()].iter().copied()))?;
            if run().len() >= MIN_RESIDUES {
                let sequence = Sequence::new(&trace.letters[run()], &trace.follows[run()], chain.is_nucleic)?;
                let number = *known.entry(sequence).or_insert_with_key(|sequence| {
                    side.sequences.push(sequence.clone());
                    side.chains_with.push(Vec::new());
                    side.sequences.len() - 1
                });
                side.chains_with[number].try_push(index)?;
            }
        }
        Ok(side)
    }
}

/// A sequence of the target that one of the mobile trace may go with.
struct Candidate {
    sequence: usize,
    alignment: LocalAlignment,
}

/// A chain of each trace.
#[derive(Clone, Copy)]
struct ChainPair<'a> {
    mobile: usize,
    target: usize,
    alignment: &'a LocalAlignment,
}

struct Matcher<'a> {
    mobile: Side<'a>,
    target: Side<'a>,
    /// For each sequence of the mobile trace.
    candidates: Vec<Vec<Candidate>>,
}

/// Pairs residues by sequence, and fits those that are no outliers. The TM-score is by the target's chains that have pairs.
pub fn by_sequence(mobile: &Trace, target: &Trace, progress: &Progress) -> Result<Superposition, Failure> {
    let matcher = Matcher::new(mobile, target, progress)?;
    if matcher.candidates.iter().all(Vec::is_empty) {
        return Err(Failure::NoCommonKind);
    }
    let chains = matcher.best_assignment(progress)?.ok_or(Failure::UnrelatedSequences)?;
    let pairs = matcher.residue_pairs(&chains)?;
    let all = matcher.points(&pairs);
    let scale = matcher.scale(&chains);

    let core = rigid_core(all, scale.lenient());
    let reach = (OUTLIER_MEDIANS * all.median_distance(core)?).clamp(MIN_OUTLIER_DISTANCE as f32, scale.reach());
    let mut kept = all.within(core, reach)?;
    let mut motion = matcher.points(&kept).fit();
    for _ in 0..REJECTION_CYCLES {
        let reach = (OUTLIER_RMSDS * matcher.points(&kept).rmsd(motion)).max(MIN_OUTLIER_DISTANCE);
        kept = matcher.points(&kept).within(motion, reach as f32)?;
        motion = matcher.points(&kept).fit();
    }
    let is_significant = chains.iter().any(|pair| pair.alignment.is_significant);
    if !is_significant && all.tm_score(motion, scale.lenient()) < SAME_FOLD {
        return Err(Failure::UnrelatedSequences);
    }
    let rmsd = matcher.points(&kept).rmsd(motion);
    Ok(Superposition { motion, kept: kept.len(), rmsd, tm_score: all.tm_score(motion, scale), pairs })
}

/// The motion with the best TM-score, which superposes the largest part that has not moved.
fn rigid_core(all: PairedPoints, scale: Scale) -> DAffine3 {
    let parts = CORE_DIVISIONS.iter().flat_map(|&parts| all.pairs.chunks(all.pairs.len().div_ceil(parts)));
    let motions = parts.map(|pairs| all.refine(PairedPoints { pairs, ..all }.fit(), scale, CORE_ROUNDS));
    let scored = motions.map(|motion| (all.tm_score(motion, scale), motion));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, motion)| motion).unwrap_or_default()
}

/// The share of the words of either that both have.
fn shared_words(a: &AtomSet, b: &AtomSet) -> f32 {
    let shared = (a.clone() & b).count();
    shared as f32 / (a.count() + b.count() - shared).max(1) as f32
}

impl<'a> Matcher<'a> {
    fn new(mobile: &'a Trace, target: &'a Trace, progress: &Progress) -> Result<Self, Stopped> {
        let mobile = Side::new(mobile)?;
        let target = Side::new(target)?;
        let target_words: Vec<_> = target.sequences.iter().map(Sequence::words).collect();
        let candidates_of = |own: &Sequence| {
            progress.check()?;
            let words = own.words();
            let of_its_kind =
                (0..target_words.len()).filter(|&other| target.sequences[other].is_nucleic == own.is_nucleic);
            let mut ranked: Vec<_> =
                of_its_kind.map(|other| (shared_words(&words, &target_words[other]), other)).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            let alike = ranked.iter().take_while(|(share, _)| *share > NEARLY_AS_MANY * ranked[0].0).count();
            let align = |&(_, sequence): &(f32, usize)| {
                Ok(Candidate { sequence, alignment: own.align(&target.sequences[sequence], progress)? })
            };
            let aligned = ranked.iter().take(alike.max(MIN_CANDIDATES)).map(align);
            let mut candidates = aligned.collect::<Result<Vec<_>, Stopped>>()?;
            let best = candidates.iter().map(|candidate| candidate.alignment.score).fold(0.0, f64::max);
            candidates.retain(|candidate| candidate.alignment.score >= MIN_PARTNER_SCORE * best);
            Ok(candidates)
        };
        let candidates = mobile.sequences.par_iter().map(candidates_of).collect::<Result<_, Stopped>>()?;
        Ok(Self { mobile, target, candidates })
    }

    fn points<'p>(&'p self, pairs: &'p [Pair]) -> PairedPoints<'p> {
        PairedPoints { mobile: &self.mobile.trace.positions, target: &self.target.trace.positions, pairs }
    }

    /// For each mobile chain, the pairs that it may be in.
    fn choices(&self) -> impl Iterator<Item = impl Iterator<Item = ChainPair<'_>>> {
        self.mobile.chains_with.iter().zip(&self.candidates).flat_map(move |(chains, candidates)| {
            chains.iter().map(move |&mobile| {
                let usable = candidates.iter().filter(|candidate| candidate.alignment.pairs.len() >= MIN_RESIDUES);
                usable.flat_map(move |Candidate { sequence, alignment }| {
                    self.target.chains_with[*sequence].iter().map(move |&target| ChainPair {
                        mobile,
                        target,
                        alignment,
                    })
                })
            })
        })
    }

    fn residue_pairs(&self, chains: &[ChainPair]) -> Result<Vec<Pair>, Stopped> {
        let mut pairs = Vec::new();
        for chain in chains {
            let mobile_start = self.mobile.trace.chains[chain.mobile].residues.start;
            let target_start = self.target.trace.chains[chain.target].residues.start;
            let in_traces =
                |pair: &Pair| Pair { mobile: mobile_start + pair.mobile, target: target_start + pair.target };
            pairs.try_extend(chain.alignment.pairs.iter().map(in_traces))?;
        }
        Ok(pairs)
    }

    /// That of the target's chains in some pairs.
    fn scale(&self, chains: &[ChainPair]) -> Scale {
        let own = || chains.iter().map(|pair| &self.target.trace.chains[pair.target]);
        Scale::new(own().map(|chain| chain.residues.len()).sum(), own().all(|chain| chain.is_nucleic))
    }

    /// The pairs of chains that superpose best, among those that each good pair leads to.
    fn best_assignment(&self, progress: &Progress) -> Result<Option<Vec<ChainPair<'_>>>, Stopped> {
        let best_score = self.choices().flatten().map(|pair| pair.alignment.score).fold(0.0, f64::max);
        let anchors = self.choices().flatten().filter(|pair| pair.alignment.score >= MIN_ANCHOR_SCORE * best_score);
        let mut common_scale = None;
        let mut best: Option<(f64, Vec<ChainPair>)> = None;
        for anchor in anchors.take(MAX_ANCHORS) {
            progress.check()?;
            let motion = self.points(&self.residue_pairs(&[anchor])?).fit();
            let chains = self.assign(anchor, motion)?;
            let scale = *common_scale.get_or_insert_with(|| self.scale(&chains).lenient());
            let pairs = self.residue_pairs(&chains)?;
            let points = self.points(&pairs);
            let score = points.tm_score(points.refine(motion, scale, CORE_ROUNDS), scale);
            if best.as_ref().is_none_or(|(known, _)| score > *known) {
                best = Some((score, chains));
            }
        }
        Ok(best.map(|(_, chains)| chains))
    }

    /// An anchor, and for each other chain the nearest that is like it after a motion, unless another is nearer to that.
    fn assign<'m>(&'m self, anchor: ChainPair<'m>, motion: DAffine3) -> Result<Vec<ChainPair<'m>>, Stopped> {
        let distance = |pair: &ChainPair| {
            motion
                .transform_point3(self.mobile.centroids[pair.mobile])
                .distance_squared(self.target.centroids[pair.target])
        };
        let by_distance = |a: &ChainPair, b: &ChainPair| distance(a).total_cmp(&distance(b));
        let is_free = |pair: &ChainPair| {
            pair.alignment.is_significant && pair.mobile != anchor.mobile && pair.target != anchor.target
        };
        let mut chains: Vec<_> = self.choices().filter_map(|pairs| pairs.filter(is_free).min_by(by_distance)).collect();
        chains.sort_by(by_distance);
        let mut is_taken = memory::filled(false, self.target.centroids.len())?;
        chains.retain(|pair| !std::mem::replace(&mut is_taken[pair.target], true));
        chains.push(anchor);
        chains.sort_by_key(|pair| pair.mobile);
        Ok(chains)
    }
}

//! Superposition by shape: a search for the highest TM-score, whatever the sequences.
//!
//! Fragments of like shape give many superpositions. A grid of nearest neighbours scores and improves them in linear
//! time, and only the best are paired by dynamic programming, which is quadratic.

use glam::{DAffine3, IVec3, Vec3};
use rayon::prelude::*;

use super::order::TargetColumns;
use super::tm_score::{PairedPoints, Scale};
use super::{Failure, MIN_RESIDUES, Pair, Superposition, Trace};
use crate::analysis::fit::{WeightedFit, superposition};
use crate::geometry::box_around;
use crate::progress::memory::{self, TryCollect};
use crate::progress::{Progress, Stopped};

/// The most on either side. Time and memory grow with the product of both.
pub const MAX_RESIDUES: usize = 5000;
/// Under this TM-score by the shorter trace, two of like length are taken for unrelated.
const MIN_TM_SCORE: f64 = 0.4;
/// A short trace fits some part of a long one by chance. So each doubling of their ratio asks this much more, up to a limit.
const TM_SCORE_PER_DOUBLING: f64 = 0.05;
const MAX_DOUBLINGS: f64 = 3.0;
/// What the search adds to d₀, as TM-align's does, in angstroms.
const SEARCH_MARGIN: f32 = 0.8;

const FRAGMENT_LENGTHS: [usize; 2] = [10, 24];
/// A fragment's shape is the distances between so many of its points.
const FRAGMENT_POINTS: usize = 5;
const FRAGMENT_DISTANCES: usize = FRAGMENT_POINTS * (FRAGMENT_POINTS - 1) / 2;
/// The mobile trace's fragments of each length: how many at most, and the least step from one to the next.
const MAX_FRAGMENTS: usize = 48;
const MIN_FRAGMENT_STEP: usize = 5;
/// Each is laid on one in so many of the target's: those that are most like it.
const FRAGMENTS_PER_MATCH: usize = 12;

/// One superposition in so many is improved on the grid, for so many rounds.
const SEEDS_PER_IMPROVED: usize = 4;
const GRID_ROUNDS: usize = 3;
/// The rounds of pairing and fitting, for ever fewer superpositions.
const STAGES: [Stage; 3] =
    [Stage { candidates: 40, rounds: 1 }, Stage { candidates: 10, rounds: 3 }, Stage { candidates: 2, rounds: 8 }];
const FITS_PER_ROUND: usize = 3;
/// Two superpositions are one if they put a few points within this distance of the same places, in angstroms.
const SAME_PLACE: f32 = 2.5;

/// The grid's voxels and how far it looks, in angstroms, and the most voxels along a side.
const VOXEL: f32 = 2.0;
const GRID_REACH: f32 = 5.5;
const MAX_VOXELS: f32 = 128.0;
/// What a neighbour counts that is not a step or two along the target from the one before.
const OUT_OF_ORDER: f32 = 0.2;

struct Stage {
    candidates: usize,
    rounds: usize,
}

#[derive(Clone, Copy)]
struct Candidate {
    motion: DAffine3,
    score: f64,
}

/// The nearest of some points to the middle of each voxel.
struct NearestGrid {
    origin: Vec3,
    voxel: f32,
    size: IVec3,
    /// [`Self::NONE`] where none is within reach.
    nearest: Vec<u16>,
}

impl NearestGrid {
    const NONE: u16 = u16::MAX;

    fn new(points: &[Vec3]) -> Result<Self, Stopped> {
        let [low, high] = box_around(points.iter().copied());
        let origin = low - GRID_REACH;
        let extent = high + GRID_REACH - origin;
        let voxel = VOXEL.max(extent.max_element() / MAX_VOXELS);
        let size = (extent / voxel).as_ivec3() + 1;
        let count = size.element_product() as usize;
        let mut grid = Self { origin, voxel, size, nearest: memory::filled(Self::NONE, count)? };
        let mut distances = memory::filled(GRID_REACH.max(voxel).powi(2), count)?;
        for (index, &point) in (0..).zip(points) {
            let low = grid.voxel_of(point - GRID_REACH).max(IVec3::ZERO);
            let high = grid.voxel_of(point + GRID_REACH).min(size - 1);
            for (y, z) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z))) {
                for place in (low.x..high.x + 1).map(|x| IVec3::new(x, y, z)) {
                    let squared = point.distance_squared(origin + (place.as_vec3() + 0.5) * voxel);
                    let slot = grid.slot(place);
                    if squared < distances[slot] {
                        distances[slot] = squared;
                        grid.nearest[slot] = index;
                    }
                }
            }
        }
        Ok(grid)
    }

    #[inline]
    fn voxel_of(&self, point: Vec3) -> IVec3 {
        ((point - self.origin) / self.voxel).as_ivec3()
    }

    #[inline]
    fn slot(&self, place: IVec3) -> usize {
        (place.x + self.size.x * (place.y + self.size.y * place.z)) as usize
    }

    #[inline]
    fn near(&self, point: Vec3) -> Option<usize> {
        let place = self.voxel_of(point);
        let is_inside = place.as_uvec3().cmplt(self.size.as_uvec3()).all();
        is_inside.then(|| self.nearest[self.slot(place)]).filter(|&index| index != Self::NONE).map(usize::from)
    }
}

struct Search<'a> {
    mobile: &'a [Vec3],
    target: &'a [Vec3],
    grid: NearestGrid,
    columns: TargetColumns,
    scale: Scale,
    progress: &'a Progress,
}

/// Pairs residues by shape, in their order. Of proteins and nucleic acids, it takes the kind that both have more of.
pub fn by_shape(mobile: &Trace, target: &Trace, progress: &Progress) -> Result<Superposition, Failure> {
    let common = |is_nucleic| residues_of(mobile, is_nucleic).count().min(residues_of(target, is_nucleic).count());
    let is_nucleic = common(true) > common(false);
    let shorter = common(is_nucleic);
    let mobile_residues = residues_of(mobile, is_nucleic).try_collect_vec()?;
    let target_residues = residues_of(target, is_nucleic).try_collect_vec()?;
    let longer = mobile_residues.len().max(target_residues.len());
    if shorter < MIN_RESIDUES {
        return Err(Failure::NoCommonKind);
    } else if longer > MAX_RESIDUES {
        return Err(Failure::TooLong(longer));
    }
    let mobile = &mobile_residues.iter().map(|&index| mobile.positions[index]).try_collect_vec()?;
    let target = &target_residues.iter().map(|&index| target.positions[index]).try_collect_vec()?;

    let by_shorter = Scale::new(shorter, is_nucleic).lenient();
    let mut scale = by_shorter;
    scale.d0 += SEARCH_MARGIN;
    let columns = TargetColumns::new(target)?;
    let search = Search { mobile, target, grid: NearestGrid::new(target)?, columns, scale, progress };
    let (Candidate { motion, score }, pairs) = search.improve(search.best()?, by_shorter, FITS_PER_ROUND)?;
    let doublings = (longer as f64 / shorter as f64).log2().min(MAX_DOUBLINGS);
    if score < MIN_TM_SCORE + TM_SCORE_PER_DOUBLING * doublings {
        return Err(Failure::UnrelatedShapes(score));
    }
    let kept = search.points(&pairs).within(motion, by_shorter.reach())?;
    let in_traces = |pair: &Pair| Pair { mobile: mobile_residues[pair.mobile], target: target_residues[pair.target] };
    Ok(Superposition {
        motion,
        pairs: kept.iter().map(in_traces).try_collect_vec()?,
        kept: kept.len(),
        rmsd: search.points(&kept).rmsd(motion),
        tm_score: search.points(&kept).tm_score(motion, Scale::new(target.len(), is_nucleic)),
    })
}

fn residues_of(trace: &Trace, is_nucleic: bool) -> impl Iterator<Item = usize> {
    trace.chains.iter().filter(move |chain| chain.is_nucleic == is_nucleic).flat_map(|chain| chain.residues.clone())
}

fn fragment_shape(fragment: &[Vec3]) -> [f32; FRAGMENT_DISTANCES] {
    let point = |number: usize| fragment[number * (fragment.len() - 1) / (FRAGMENT_POINTS - 1)];
    let mut ends = (0..FRAGMENT_POINTS).flat_map(|second| (0..second).map(move |first| (first, second)));
    std::array::from_fn(|_| ends.next().map_or(0.0, |(first, second)| point(first).distance(point(second))))
}

impl Search<'_> {
    fn points<'p>(&'p self, pairs: &'p [Pair]) -> PairedPoints<'p> {
        PairedPoints { mobile: self.mobile, target: self.target, pairs }
    }

    fn best(&self) -> Result<DAffine3, Stopped> {
        let mut seeds = Vec::new();
        for length in FRAGMENT_LENGTHS {
            seeds.extend(self.seeds(length.min(self.mobile.len()).min(self.target.len()))?);
        }
        seeds.sort_by(|a, b| b.score.total_cmp(&a.score));
        seeds.truncate(seeds.len().div_ceil(SEEDS_PER_IMPROVED).max(STAGES[0].candidates));
        let mut candidates: Vec<_> = seeds.par_iter().map(|seed| self.improve_on_grid(seed.motion)).collect();
        for Stage { candidates: count, rounds } in STAGES {
            let improve = |candidate: &Candidate| Ok(self.improve(candidate.motion, self.scale, rounds)?.0);
            candidates =
                self.best_distinct(candidates, count).par_iter().map(improve).collect::<Result<_, Stopped>>()?;
        }
        Ok(self.best_distinct(candidates, 1)[0].motion)
    }

    /// The superpositions of fragments of one length that are alike.
    fn seeds(&self, length: usize) -> Result<Vec<Candidate>, Stopped> {
        self.progress.check()?;
        let shapes = self.target.windows(length).map(fragment_shape).try_collect_vec()?;
        let step = (self.mobile.len() / MAX_FRAGMENTS).max(MIN_FRAGMENT_STEP);
        let seeds = self.mobile.par_windows(length).step_by(step).flat_map_iter(|fragment| {
            let own = fragment_shape(fragment);
            let unlikeness = |shape: &[f32; _]| own.iter().zip(shape).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
            let mut ranked: Vec<(f32, usize)> = shapes.iter().map(unlikeness).zip(0..).collect();
            let matches = ranked.len().div_ceil(FRAGMENTS_PER_MATCH);
            ranked.select_nth_unstable_by(matches - 1, |a, b| a.0.total_cmp(&b.0));
            let motions = ranked.into_iter().take(matches);
            motions.map(move |(_, start)| self.scored_on_grid(superposition(fragment, &self.target[start..][..length])))
        });
        Ok(seeds.collect())
    }

    /// Visits each mobile point that has a neighbour after a motion, with that neighbour and what the two score.
    #[inline]
    fn visit_neighbours(&self, motion: DAffine3, mut visit: impl FnMut(Vec3, Vec3, f32)) {
        let motion = motion.as_affine3a();
        let mut previous = usize::MAX;
        for &point in self.mobile {
            let moved = motion.transform_point3(point);
            let Some(near) = self.grid.near(moved) else { continue };
            let share = if matches!(near.wrapping_sub(previous), 1 | 2) { 1.0 } else { OUT_OF_ORDER };
            visit(point, self.target[near], share * self.scale.gain(moved.distance_squared(self.target[near])));
            previous = near;
        }
    }

    fn scored_on_grid(&self, motion: DAffine3) -> Candidate {
        let mut score = 0.0;
        self.visit_neighbours(motion, |_, _, gain| score += gain);
        Candidate { motion, score: score.into() }
    }

    /// Iterative closest points.
    fn improve_on_grid(&self, motion: DAffine3) -> Candidate {
        self.scored_on_grid((0..GRID_ROUNDS).fold(motion, |motion, _| {
            let mut fit = WeightedFit::EMPTY;
            self.visit_neighbours(motion, |point, neighbour, gain| fit.add(point, neighbour, gain));
            fit.solve().unwrap_or(motion)
        }))
    }

    /// Pairs and fits by turns, until the pairs stay the same.
    fn improve(&self, mut motion: DAffine3, scale: Scale, rounds: usize) -> Result<(Candidate, Vec<Pair>), Stopped> {
        let mut table = self.columns.table(self.mobile)?;
        let mut pairs = Vec::new();
        for _ in 0..rounds {
            self.progress.check()?;
            let earlier = std::mem::replace(&mut pairs, self.columns.pair(self.mobile, motion, scale, &mut table)?);
            motion = self.points(&pairs).refine(motion, scale, FITS_PER_ROUND);
            if pairs == earlier {
                break;
            }
        }
        Ok((Candidate { motion, score: self.points(&pairs).tm_score(motion, scale) }, pairs))
    }

    /// So many of the best, of which no two are nearly the same.
    fn best_distinct(&self, mut candidates: Vec<Candidate>, count: usize) -> Vec<Candidate> {
        let probes = [1, 2, 3, 4].map(|fifth| self.mobile[fifth * self.mobile.len() / 5].as_dvec3());
        let are_same = |a: DAffine3, b: DAffine3| {
            probes
                .iter()
                .all(|&probe| a.transform_point3(probe).distance(b.transform_point3(probe)) < SAME_PLACE.into())
        };
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut best: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            if best.len() < count && !best.iter().any(|known| are_same(known.motion, candidate.motion)) {
                best.push(candidate);
            }
        }
        best
    }
}

//! Cuts a run of points into slabs along one axis, and those again, until each is one cell.

use glam::Vec3;
use rayon::prelude::*;

use super::{CELL, sample, sort_key};
use crate::geometry::box_around;
use crate::progress::memory::Histogram;
use crate::progress::{Progress, Stopped};

/// The steps in which points are counted along an axis. Only those in a bin that a cut passes through are compared.
const BINS: usize = 2048;

/// The most slabs of one pass. Where all points share a bin, each cut takes a pass of its own.
const MAX_SLABS: usize = 16;

/// Coordinates are fetched so many at a time, in a loop that does nothing else, so that their cache misses overlap.
const GATHERED: usize = 256;

/// Adding this rounds a small number to an integer in the lowest bits. Unlike a cast, that is vectorised.
const ROUNDER: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;

/// The fewest points that are worth handing to another thread.
const MIN_PARALLEL_POINTS: usize = 1 << 14;

/// Writes `sources` to `tiled`, cell after cell. `sources` and `bins`, of the same length, are used as scratch space.
pub fn tile(
    sources: &mut [u32],
    tiled: &mut [u32],
    bins: &mut [u16],
    position: impl Fn(u32) -> Vec3 + Sync + Copy,
    progress: &Progress,
) -> Result<(), Stopped> {
    progress.check()?;
    let [low, high] = box_around(sample(sources).map(position));
    let size = high - low;
    let cells = sources.len().div_ceil(CELL);
    let slabs = slab_count(size, cells);
    let cuts: Vec<usize> = (1..slabs).map(|slab| cells * slab / slabs * CELL).collect();
    match size.max_position() {
        0 => split(sources, tiled, bins, &cuts, [low.x, high.x], move |source| position(source).x),
        1 => split(sources, tiled, bins, &cuts, [low.y, high.y], move |source| position(source).y),
        _ => split(sources, tiled, bins, &cuts, [low.z, high.z], move |source| position(source).z),
    }?;
    let slabs = (pieces(sources, &cuts), pieces(tiled, &cuts), pieces(bins, &cuts));
    slabs.into_par_iter().with_max_len(1).filter(|(slab, ..)| slab.len() > CELL).try_for_each(|(slab, tiled, bins)| {
        slab.par_chunks_mut(CELL).zip(tiled.par_chunks(CELL)).for_each(|(to, from)| to.copy_from_slice(from));
        tile(slab, tiled, bins, position, progress)
    })
}

/// How many slabs along its longest side let a box be cut into so many cells that are nearly cubes.
fn slab_count(size: Vec3, cells: usize) -> usize {
    let mut sides = size.to_array();
    sides.sort_by(f32::total_cmp);
    let [short, middle, long] = sides;
    let as_rod = cells as f32;
    let as_sheet = (as_rod * long / middle).sqrt();
    let as_block = (as_rod * long / middle * long / short).cbrt();
    (as_rod.min(as_sheet).min(as_block).round() as usize).clamp(2, cells.min(MAX_SLABS))
}

fn pieces<'a, T>(mut whole: &'a mut [T], cuts: &[usize]) -> Vec<&'a mut [T]> {
    let mut pieces: Vec<_> = cuts.iter().rev().filter_map(|&cut| whole.split_off_mut(cut..)).collect();
    pieces.push(whole);
    pieces
}

/// Writes `sources` to `sorted` so that no point before a cut has a greater coordinate than one after it.
///
/// Most points keep their order, so that later passes go forwards through memory.
fn split(
    sources: &[u32],
    sorted: &mut [u32],
    bins: &mut [u16],
    cuts: &[usize],
    [low, high]: [f32; 2],
    coordinate: impl Fn(u32) -> f32 + Sync + Copy,
) -> Result<(), Stopped> {
    let scale = BINS as f32 / (high - low);
    let runs = bins.par_chunks_mut(GATHERED).zip(sources.par_chunks(GATHERED));
    runs.with_min_len(MIN_PARALLEL_POINTS / GATHERED).for_each(|(bins, sources)| {
        let mut coordinates = [0.0; GATHERED];
        coordinates.iter_mut().zip(sources).for_each(|(gathered, &source)| *gathered = coordinate(source));
        for (bin, coordinate) in bins.iter_mut().zip(coordinates) {
            *bin = (((coordinate - low) * scale).max(0.0).min(BINS as f32 - 1.0) + ROUNDER).to_bits() as u16;
        }
    });
    let histogram = Histogram::new(bins, BINS, usize::from)?;

    // The bins between two cuts are merged. One that is cut stays apart.
    let mut merged = Vec::with_capacity(BINS);
    let mut cut_bins = Vec::with_capacity(cuts.len());
    let mut next_merged = 0;
    let mut start = 0;
    for count in histogram.totals() {
        let places = start..start + count;
        let cuts_inside = cuts[cut_bins.len()..].iter().take_while(|cut| places.contains(cut)).count();
        let is_cut = u16::from(cuts_inside > 0);
        merged.push(next_merged + is_cut);
        next_merged += 2 * is_cut;
        start = places.end;
        cut_bins.extend(std::iter::repeat_n(places, cuts_inside));
    }
    histogram.merged(&merged).targets(sorted)?.into_par_iter().for_each(|target| {
        let items = bins[target.items.clone()].iter().zip(&sources[target.items.clone()]);
        target.fill(items.map(|(&bin, &source)| (merged[usize::from(bin)].into(), source)));
    });

    let mut last_cut = 0;
    for (&cut, places) in cuts.iter().zip(cut_bins) {
        let start = places.start.max(last_cut);
        sorted[start..places.end].select_nth_unstable_by_key(cut - start, |&source| sort_key(coordinate(source)));
        last_cut = cut;
    }
    Ok(())
}

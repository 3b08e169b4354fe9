//! Adaptive common neighbour analysis (CNA): which lattice each atom's neighbours form.
//!
//! It follows Stukowski, Modelling Simul. Mater. Sci. Eng. 20, 045021 (2012). Two neighbours of an atom count as bonded
//! within a cutoff that follows from their mean distance to it, so no length need be known. Each neighbour then has a
//! signature: how many of the others it is bonded to, the bonds among those, and the size of their largest cluster.

use std::f32::consts::SQRT_2;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::analysis::IndexedPoint;
use crate::analysis::periodic::images::{Lattice, wrapped};
use crate::analysis::search::kd_tree::KdTree;
use crate::analysis::search::shells::{NEIGHBOURS, PointPacket, Shell, ShellSearch};
use crate::model::Structure;
use crate::progress::memory::TryCollect;
use crate::progress::{Progress, Stopped};
use crate::simd::each_bit;

/// The neighbours of an atom in a close-packed lattice, or at the centre of an icosahedron.
const CLOSE_PACKED: usize = 12;
/// The first shell of a body-centred cubic lattice, and its distance in lattice constants.
const BCC_FIRST_SHELL: usize = 8;
const BCC_FIRST_DISTANCE: f32 = 0.866_025_4;
/// The cutoff lies halfway between the last shell that is counted and the next, which is √2 times as far.
const CUTOFF_RATIO: f32 = (1.0 + SQRT_2) / 2.0;
/// Periodic images are made to this depth, in mean spacings of the atoms. No lattice here needs more than 1.6.
const IMAGE_DEPTH: f64 = 3.0;
/// The index of a periodic image.
const IMAGE: u32 = u32::MAX;
const LEAVES_PER_TASK: usize = 256;

/// What the neighbours of an atom form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LocalStructure {
    /// None of the others, as at a surface, in a defect's core or in a liquid.
    Other,
    /// Face-centred cubic.
    Fcc,
    /// Hexagonal close-packed.
    Hcp,
    /// Body-centred cubic.
    Bcc,
    /// An icosahedron.
    Ico,
}

impl LocalStructure {
    /// All, in the order of their numbers.
    pub const ALL: [Self; 5] = [Self::Other, Self::Fcc, Self::Hcp, Self::Bcc, Self::Ico];

    /// As a selection spells it.
    pub fn name(self) -> &'static str {
        ["other", "fcc", "hcp", "bcc", "ico"][self as usize]
    }
}

/// That of each atom. Neighbours are found across the periodic faces of the cell.
pub fn local_structures(structure: &Structure, progress: &Progress) -> Result<Vec<LocalStructure>, Stopped> {
    progress.begin("Finding the lattice")?;
    let tree = KdTree::new(points_with_images(structure)?)?;
    let leaves = tree.leaves()?;
    let found = (0..structure.len()).map(|_| AtomicU8::new(LocalStructure::Other as u8)).try_collect_vec()?;
    let begun = AtomicUsize::new(0);
    leaves.par_chunks(LEAVES_PER_TASK).try_for_each(|run| {
        progress.report(begun.fetch_add(run.len(), Relaxed) as f32 / leaves.len() as f32)?;
        dispatch!(crate::simd::level(), simd => classify_leaves(simd, &tree, run, &found))
    })?;
    found.into_iter().map(|number| LocalStructure::ALL[usize::from(number.into_inner())]).try_collect_vec()
}

fn points_with_images(structure: &Structure) -> Result<Vec<IndexedPoint>, Stopped> {
    let lattice = structure.cell.as_ref().and_then(Lattice::of);
    let point = |(&position, index)| IndexedPoint { position: wrapped(lattice.as_ref(), position), index };
    let mut points = structure.positions.iter().zip(0..).map(point).try_collect_vec()?;
    if let Some((lattice, cell)) = lattice.zip(structure.cell) {
        let spacing = (cell.volume() / structure.len() as f64).cbrt();
        lattice.add_all_images(&mut points, (IMAGE_DEPTH * spacing) as f32)?;
        points[structure.len()..].iter_mut().for_each(|image| image.index = IMAGE);
    }
    Ok(points)
}

#[simd]
fn classify_leaves<S: Simd>(
    simd: S,
    tree: &KdTree,
    leaves: &[&[IndexedPoint]],
    found: &[AtomicU8],
) -> Result<(), Stopped> {
    let mut search = ShellSearch::new(tree);
    for leaf in leaves {
        for shell in search.shells(simd, leaf, |point| point.index != IMAGE)? {
            found[shell.centre.index as usize].store(classify(simd, shell) as u8, Relaxed);
        }
    }
    Ok(())
}

#[inline(always)]
fn classify<S: Simd>(simd: S, shell: &Shell) -> LocalStructure {
    let distances = shell.neighbours.map(|neighbour| neighbour.distance(shell.centre.position));
    let nearest_distance = distances[..CLOSE_PACKED].iter().sum::<f32>() / CLOSE_PACKED as f32;
    match ShellBonds::<CLOSE_PACKED>::new(simd, shell, nearest_distance).signatures() {
        Signatures { s421: 12, .. } => return LocalStructure::Fcc,
        Signatures { s421: 6, s422: 6, .. } => return LocalStructure::Hcp,
        Signatures { s555: 12, .. } => return LocalStructure::Ico,
        _ => {}
    }
    let (first, second) = distances.split_at(BCC_FIRST_SHELL);
    let constant = (first.iter().sum::<f32>() / BCC_FIRST_DISTANCE + second.iter().sum::<f32>()) / NEIGHBOURS as f32;
    match ShellBonds::<NEIGHBOURS>::new(simd, shell, constant).signatures() {
        Signatures { s444: 6, s666: 8, .. } => LocalStructure::Bcc,
        _ => LocalStructure::Other,
    }
}

/// How many neighbours have each signature that a lattice is told by.
#[derive(Default)]
struct Signatures {
    s421: u8,
    s422: u8,
    s444: u8,
    s555: u8,
    s666: u8,
}

/// For each of the nearest `N` neighbours of an atom, a bit for each other that it is bonded to.
struct ShellBonds<const N: usize>([u64; N]);

impl<const N: usize> ShellBonds<N> {
    /// The distance is that of the last shell that is counted.
    #[inline(always)]
    fn new<S: Simd>(simd: S, shell: &Shell, distance: f32) -> Self {
        let packet = PointPacket::of(&shell.neighbours[..N]);
        let limit = (CUTOFF_RATIO * distance).powi(2);
        let mut bonds = [0; N];
        for (own, bonded) in bonds.iter_mut().enumerate() {
            *bonded = packet.distances_squared(simd, shell.neighbours[own]).simd_le(limit).to_bitmask() & !(1 << own);
        }
        Self(bonds)
    }

    /// They are counted up to the first neighbour that has none of them.
    #[inline(always)]
    fn signatures(&self) -> Signatures {
        let mut counts = Signatures::default();
        for &common in &self.0 {
            let mut bond_ends = 0;
            let mut most_bonds = 0;
            for member in each_bit(common) {
                let bonds = (self.0[member] & common).count_ones();
                bond_ends += bonds;
                most_bonds = most_bonds.max(bonds);
            }
            // Four bonds among four atoms, or five among five, are always one cluster.
            match (common.count_ones(), bond_ends / 2) {
                (4, 2) if most_bonds == 1 => counts.s421 += 1,
                (4, 2) => counts.s422 += 1,
                (4, 4) => counts.s444 += 1,
                (5, 5) => counts.s555 += 1,
                (6, 6) if self.is_one_cluster(common) => counts.s666 += 1,
                _ => break,
            }
        }
        counts
    }

    /// Whether all the bonds among some neighbours are connected.
    #[inline(always)]
    fn is_one_cluster(&self, members: u64) -> bool {
        let partners = |atoms: u64| each_bit(atoms).fold(0, |all, atom| all | self.0[atom]) & members;
        let mut unreached = partners(members);
        let mut frontier = unreached & unreached.wrapping_neg();
        while frontier != 0 {
            unreached &= !frontier;
            frontier = partners(frontier) & unreached;
        }
        unreached == 0
    }
}

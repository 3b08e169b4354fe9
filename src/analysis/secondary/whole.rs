//! Chains made whole in a periodic box, and the search for neighbours among them.
//!
//! Within a chain, distances are taken along it. Between chains, and in one that is bonded to its own image, they are
//! taken to the nearest image.

use glam::Vec3;

use crate::analysis::periodic::images::wrapped;
use crate::analysis::residues::polymers::{Metric, Monomer, chains, is_ring};
use crate::analysis::{CellList, IndexedPoint};
use crate::progress::{Stopped, memory};

/// Two images of a point are farther apart than this, in angstroms, and rounding moves none so far.
const IMAGE_TOLERANCE: f32 = 0.5;
/// More points than this in a row of cells can only be coincident atoms, and are passed over.
const MAX_CANDIDATES: usize = 256;

/// A monomer of a chain that has been made whole.
#[derive(Clone, Copy)]
struct PlacedMonomer {
    trace: Vec3,
    /// The index of its chain, unless that is bonded to its own image.
    molecule: Option<u32>,
}

/// Where the atoms of monomers lie once their chains are whole.
pub struct WholeChains<'a> {
    pub metric: &'a Metric<'a>,
    pub monomers: &'a [Monomer],
    /// Empty without a periodic box.
    placed: Vec<PlacedMonomer>,
}

impl<'a> WholeChains<'a> {
    pub fn new(metric: &'a Metric<'a>, monomers: &'a [Monomer]) -> Result<Self, Stopped> {
        let periodic = if metric.lattice.is_some() { monomers } else { &[] };
        let mut placed: Vec<PlacedMonomer> = memory::with_capacity(periodic.len())?;
        for (chain, index) in chains(periodic).zip(0..) {
            let first = placed.len();
            let start = metric.structure.positions[chain[0].trace as usize];
            let mut position = start;
            let mut previous = chain[0].trace;
            for monomer in chain {
                position += metric.step(previous, monomer.trace);
                previous = monomer.trace;
                placed.push(PlacedMonomer { trace: position, molecule: Some(index) });
            }
            let returns = start.distance(position + metric.step(previous, chain[0].trace)) < IMAGE_TOLERANCE;
            if !returns && is_ring(metric, chain) {
                placed[first..].iter_mut().for_each(|monomer| monomer.molecule = None);
            }
        }
        Ok(Self { metric, monomers, placed })
    }

    /// The position of an atom of a monomer.
    #[inline(always)]
    pub fn position(&self, monomer: usize, atom: u32) -> Vec3 {
        match self.placed.get(monomer) {
            Some(placed) => placed.trace + self.metric.step(self.monomers[monomer].trace, atom),
            None => self.metric.structure.positions[atom as usize],
        }
    }

    /// The position of a monomer's trace atom.
    #[inline]
    pub fn trace(&self, monomer: usize) -> Vec3 {
        self.position(monomer, self.monomers[monomer].trace)
    }

    /// Prepares a search among some points, each of which has the index of its monomer.
    pub fn search(&self, mut points: Vec<IndexedPoint>, reach: f32) -> Result<NeighbourSearch<'_>, Stopped> {
        let mut unwrapped = memory::zeroed::<Vec3>(self.placed.len())?;
        if let Some(lattice) = &self.metric.lattice {
            for point in &mut points {
                unwrapped[point.index as usize] = point.position;
                point.position = lattice.wrap(point.position);
            }
            lattice.add_images(&mut points, reach)?;
        }
        Ok(NeighbourSearch { chains: self, cell_list: CellList::new(&points, reach)?, unwrapped, reach })
    }
}

/// Finds the monomers whose points are near a place.
pub struct NeighbourSearch<'a> {
    chains: &'a WholeChains<'a>,
    cell_list: CellList,
    /// In a periodic box, each monomer's point in its whole chain.
    unwrapped: Vec<Vec3>,
    reach: f32,
}

impl NeighbourSearch<'_> {
    /// Visits the monomers within reach of a place in one monomer, some perhaps twice. Each comes with the shift that
    /// takes its whole chain to the image that is meant.
    #[inline]
    pub fn around(&self, monomer: usize, place: Vec3, mut visit: impl FnMut(usize, Vec3)) {
        let WholeChains { metric, placed, .. } = self.chains;
        let centre = wrapped(metric.lattice.as_ref(), place);
        let molecule = placed.get(monomer).and_then(|placed| placed.molecule);
        self.cell_list.candidates(centre, self.reach, |points| {
            for point in &points[..points.len().min(MAX_CANDIDATES)] {
                if point.position.distance_squared(centre) >= self.reach * self.reach {
                    continue;
                }
                let other = point.index as usize;
                let shift = self.unwrapped.get(other).map_or(Vec3::ZERO, |&own| point.position - centre + place - own);
                let is_own_image =
                    molecule.is_some() && placed[other].molecule == molecule && shift.length() > IMAGE_TOLERANCE;
                if !is_own_image {
                    visit(other, shift);
                }
            }
        });
    }
}

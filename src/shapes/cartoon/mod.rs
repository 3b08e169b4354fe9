//! Cartoons: ribbons for helices, arrows for strands, tubes for loops, and ribbons with bases for nucleic acids.
//!
//! A cross-section is swept along a spline. Each residue has its own part of that, from half way to the one before to
//! half way to the one after. The spline follows the whole chain, so the cartoon of a selection is a part of
//! the cartoon of everything.

mod bases;
mod chain_path;
mod gaps;
mod putty;
mod sections;
mod spline;
mod sweep;
mod tessellation;

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use self::bases::Bases;
use self::chain_path::{ChainPath, ShownNeighbours};
use self::putty::PuttyScale;
use self::sweep::Sweep;
use self::tessellation::Tessellation;
use super::{CartoonParameters, Mesh, Varying};
use crate::analysis::residues::polymers::{Metric, Monomer, Stretch, missing_between, monomers, stretches};
use crate::analysis::secondary::secondary_of;
use crate::model::{AssemblyPart, Secondary, Structure};
use crate::progress::memory::{self, TryCollect};
use crate::progress::{Progress, Stopped};

/// The neighbours of a residue in a helix are about 5.5 Å apart, and those of one in a strand 6.7 Å.
const MAX_HELIX_CHORD: f32 = 6.2;

/// Shorter helices and strands are drawn as loops.
const MIN_HELIX_RESIDUES: usize = 3;
const MIN_STRAND_RESIDUES: usize = 2;
/// With its base, a nucleotide takes as many triangles as so many amino acids.
const NUCLEOTIDE_COST: f32 = 3.0;
/// The residues that one core draws at a time.
const RESIDUES_PER_TASK: usize = 32;

/// How a residue is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motif {
    Loop,
    Helix,
    Strand,
    Nucleic,
}

/// Makes the cartoons of some parts of a structure.
pub struct Cartoon<'a> {
    metric: Metric<'a>,
    sizes: &'a Varying<CartoonParameters>,
    monomers: Vec<Monomer>,
    motifs: Vec<Motif>,
    /// The chains, or the pieces that a periodic box leaves of them.
    chains: Vec<Stretch>,
    bases: Bases<'a>,
    /// Found when a residue of putty first needs it.
    putty: OnceLock<PuttyScale>,
    tessellation: Tessellation,
}

impl<'a> Cartoon<'a> {
    /// Finds the chains and their secondary structure, and chooses fewer triangles the more the parts hold.
    pub fn new(
        structure: &'a Structure,
        parts: &[AssemblyPart],
        sizes: &'a Varying<CartoonParameters>,
    ) -> Result<Self, Stopped> {
        let monomers = monomers(structure)?;
        let mut secondary = secondary_of(structure, &monomers)?;
        secondary.iter_mut().for_each(|kind| *kind = kind.three_state());
        let metric = Metric::of(structure);
        // Two helices that meet end to end are parted at the residue that is stretched out between them.
        for (index, triple) in monomers.windows(3).enumerate() {
            if secondary[index..index + 3] == [Secondary::Helix; 3]
                && triple[1].follows
                && triple[2].follows
                && metric.distance(triple[0].trace, triple[2].trace) > MAX_HELIX_CHORD
            {
                secondary[index + 1] = Secondary::Loop;
            }
        }
        let mut motifs = memory::with_capacity(secondary.len())?;
        let chains = stretches(&metric, &monomers)?;
        for chain in &chains {
            for run in secondary[chain.monomers.clone()].chunk_by(Secondary::eq) {
                let motif = match run[0] {
                    _ if monomers[chain.monomers.start].is_nucleotide => Motif::Nucleic,
                    Secondary::Helix if run.len() >= MIN_HELIX_RESIDUES => Motif::Helix,
                    Secondary::Strand if run.len() >= MIN_STRAND_RESIDUES => Motif::Strand,
                    _ => Motif::Loop,
                };
                motifs.extend(run.iter().map(|_| motif));
            }
        }
        let cost = |index: usize| if monomers[index].is_nucleotide { NUCLEOTIDE_COST } else { 1.0 };
        let weight =
            |part: &AssemblyPart| shown(&monomers, part).map(cost).sum::<f32>() * (part.operators.len() as f32).sqrt();
        let weight: f32 = parts.iter().map(weight).sum();
        let tessellation = Tessellation::for_residues(weight);
        let putty = OnceLock::new();
        Ok(Self { metric, sizes, monomers, motifs, chains, bases: Bases::new(structure), putty, tessellation })
    }

    /// What the radius of putty is multiplied by at a trace atom.
    fn putty_scale(&self, atom: u32) -> f32 {
        let structure = self.metric.structure;
        self.putty.get_or_init(|| PuttyScale::new(structure, &self.monomers)).at(structure, atom)
    }

    /// The cartoon of one copy of a part: of the residues whose CA, C4′ or P it holds.
    pub fn mesh(&self, part: &AssemblyPart, progress: &Progress) -> Result<Mesh, Stopped> {
        let shown = shown(&self.monomers, part).try_collect_vec()?;
        let chain_of = |index: usize| self.chains.partition_point(|chain| chain.monomers.end <= index);
        let groups = shown.chunk_by(|&a, &b| chain_of(a) == chain_of(b)).try_collect_vec()?;
        let path =
            |shown: &&[usize]| progress.check().and_then(|()| ChainPath::new(self, &self.chains[chain_of(shown[0])]));
        let paths: Vec<_> = groups.par_iter().map(path).collect::<Result<_, _>>()?;
        let path_of = |index: usize| &paths[paths.partition_point(|path| path.chain.monomers.end <= index)];
        let draw = |places: &Range<usize>| {
            progress.check()?;
            let mut sweep = Sweep::new(self.tessellation.facets);
            for place in places.clone() {
                let index = shown[place];
                let path = path_of(index);
                let is_shown = |place: usize, index: usize| {
                    shown.get(place) == Some(&index) && path.chain.monomers.contains(&index)
                };
                let neighbours = ShownNeighbours {
                    before: is_shown(place.wrapping_sub(1), index.wrapping_sub(1)),
                    after: is_shown(place + 1, index + 1),
                };
                path.draw(index, neighbours, part, &mut sweep)?;
                if place > 0 && shown[place - 1] + 1 == index && self.has_dashes_before(index) {
                    gaps::draw([path_of(index - 1).last_end(), path.first_end()], &mut sweep)?;
                }
            }
            Ok((sweep.mesh, ()))
        };
        let task = |start: usize| start..shown.len().min(start + RESIDUES_PER_TASK);
        let tasks = (0..shown.len()).step_by(RESIDUES_PER_TASK).map(task).try_collect_vec()?;
        Mesh::from_pieces(&tasks, draw).map(|(mesh, _)| mesh)
    }

    /// Whether dashes lead to a monomer from the one before it.
    fn has_dashes_before(&self, index: usize) -> bool {
        let [before, after] = [&self.monomers[index - 1], &self.monomers[index]];
        missing_between(&self.metric, before, after) > 0
            && self.metric.is_nearest_shown(before.trace, after.trace)
            && [before, after].iter().all(|monomer| self.sizes.at(monomer.trace).cartoon_gaps)
    }
}

/// The monomers that a part shows, in order.
fn shown<'a>(monomers: &'a [Monomer], part: &'a AssemblyPart) -> impl Iterator<Item = usize> {
    let after = |atom: u32| monomers.partition_point(|monomer| monomer.trace < atom);
    part.atoms.iter().flat_map(move |run| after(run.start)..after(run.end))
}

//! Cartoons: ribbons for helices, arrows for strands, tubes for loops, and ribbons with bases for nucleic acids.
//!
//! A cross-section is swept along a spline. Each residue has its own part of that, from half way to the one before to
//! half way to the one after. The spline follows the whole chain, so the cartoon of a selection is a part of
//! the cartoon of everything.

mod bases;
mod sections;
mod spline;
mod sweep;
mod tessellation;

use rayon::prelude::*;

use self::bases::Bases;
use self::spline::ControlPoint;
use self::sweep::{CrossSection, PathFrame, Sweep, Taper, TubeEnd};
use self::tessellation::Tessellation;
use super::{CartoonParameters, Mesh, Varying};
use crate::analysis::polymers::{Metric, Monomer, Stretch, monomers, stretches};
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
/// The taper of a ribbon is measured over this fraction of a residue on each side.
const TAPER_STEP: f32 = 0.01;
/// The spline of a ring runs on over so many residues past each end, so that the ends meet smoothly.
const RING_OVERLAP: usize = 6;
/// The meshes of so many chains for each thread are made before they are joined.
const CHAINS_PER_THREAD: usize = 8;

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
        Ok(Self { metric, sizes, monomers, motifs, chains, bases: Bases::new(structure), tessellation })
    }

    /// The cartoon of one copy of a part: of the residues whose CA, C4′ or P it holds.
    pub fn mesh(&self, part: &AssemblyPart, progress: &Progress) -> Result<Mesh, Stopped> {
        let shown = shown(&self.monomers, part).try_collect_vec()?;
        let chain_of = |index: usize| self.chains.partition_point(|chain| chain.monomers.end <= index);
        let groups = shown.chunk_by(|&a, &b| chain_of(a) == chain_of(b)).try_collect_vec()?;
        let draw = |shown: &&[usize]| {
            progress.check()?;
            self.chain(&self.chains[chain_of(shown[0])], shown, part)
        };
        let mut mesh = Mesh::default();
        for batch in groups.chunks(CHAINS_PER_THREAD * rayon::current_num_threads()) {
            let chains = batch.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?;
            chains.into_iter().try_for_each(|chain| mesh.append(chain))?;
        }
        Ok(mesh)
    }

    /// The cartoon of some monomers of one chain.
    fn chain(&self, chain: &Stretch, shown: &[usize], part: &AssemblyPart) -> Result<Mesh, Stopped> {
        let lead_in = chain.before.len().min(RING_OVERLAP);
        let before = chain.before.end - lead_in..chain.before.end;
        let path = before.chain(chain.monomers.clone()).chain(chain.after.clone().take(RING_OVERLAP));
        let monomers: Vec<&Monomer> = path.clone().map(|index| &self.monomers[index]).try_collect_vec()?;
        let motifs: &[Motif] = &path.map(|index| self.motifs[index]).try_collect_vec()?;
        let place_in_path = |index: usize| index - chain.monomers.start + lead_in;
        let position = |atom: u32| self.metric.structure.positions[atom as usize];
        let bases: Vec<_> = monomers
            .iter()
            .map(|monomer| monomer.is_nucleotide.then(|| self.bases.of(monomer)).flatten())
            .try_collect_vec()?;
        let control = |(index, monomer): (usize, &&Monomer)| {
            let carbonyl = monomer.oxygen.zip(monomer.tail).map(|(oxygen, carbon)| self.metric.step(carbon, oxygen));
            let across = bases[index].as_ref().map(|base| base.root - position(monomer.trace)).or(carbonyl);
            ControlPoint {
                motif: motifs[index],
                position: position(monomer.trace),
                across,
                segments: self.tessellation.segments(motifs[index]),
            }
        };
        let controls: Vec<ControlPoint> = monomers.iter().enumerate().map(control).try_collect_vec()?;
        let frames = spline::frames(&controls)?;
        let starts: Vec<usize> = controls
            .iter()
            .scan(0, |sum, control| Some(std::mem::replace(sum, *sum + control.segments)))
            .try_collect_vec()?;
        let is_thick = monomers.len() == 1 || monomers[0].is_nucleotide && bases.iter().all(Option::is_none);
        let section = |index: usize, fraction: f32| {
            let sizes = self.sizes.at(monomers[index].trace);
            if is_thick { sizes.thick_tube() } else { sizes.section(motifs, index, fraction) }
        };

        let mut sweep = Sweep::new(self.tessellation.facets);
        for run in shown.chunk_by(|a, b| a + 1 == *b) {
            let mut last = None;
            for index in run.iter().copied().map(place_in_path) {
                let frames = &frames[starts[index]..=starts[index] + controls[index].segments];
                let atom = monomers[index].trace;
                sweep_residue(&mut sweep, atom, frames, last, |fraction| section(index, fraction))?;
                last = Some(ResidueEnd { atom, section: section(index, 1.0) });
                if index == place_in_path(run[run.len() - 1]) {
                    sweep.cap(frames[frames.len() - 1], section(index, 1.0), TubeEnd::Last)?;
                }
                if let Some(base) = bases[index].as_ref().filter(|base| part.contains(base.atom)) {
                    base.draw(frames[frames.len() / 2].centre, &mut sweep)?;
                }
            }
        }
        Ok(sweep.mesh)
    }
}

/// Where a residue's part of the ribbon ends.
#[derive(Clone, Copy)]
struct ResidueEnd {
    atom: u32,
    section: CrossSection,
}

/// Draws one residue, from the end of the one before if that is shown.
fn sweep_residue(
    sweep: &mut Sweep,
    atom: u32,
    frames: &[PathFrame],
    before: Option<ResidueEnd>,
    section: impl Fn(f32) -> CrossSection,
) -> Result<(), Stopped> {
    if let Some(ResidueEnd { atom: atom_before, section: section_before }) = before {
        // One may be the wider and the other the thicker, so each residue closes what the other leaves open of it.
        let common = sweep.intersection(section_before, section(0.0));
        sweep.atom = atom_before;
        sweep.step(frames[0], section_before, common)?;
        sweep.atom = atom;
        sweep.step(frames[0], common, section(0.0))?;
    } else {
        sweep.atom = atom;
        sweep.cap(frames[0], section(0.0), TubeEnd::First)?;
    }
    sweep.break_strip();
    let segments = frames.len() - 1;
    let length = frames.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre)).sum::<f32>().max(1.0);
    for (step, &frame) in frames.iter().enumerate() {
        let fraction = step as f32 / segments as f32;
        let low = (fraction - TAPER_STEP).max(0.0);
        let high = (fraction + TAPER_STEP).min(1.0);
        let distance = (high - low) * length;
        let taper = Taper {
            half_flat: (section(high).half_flat - section(low).half_flat) / distance,
            radius: (section(high).radius - section(low).radius) / distance,
        };
        sweep.ring(frame, section(fraction), taper)?;
    }
    Ok(())
}

/// The monomers that a part shows, in order.
fn shown<'a>(monomers: &'a [Monomer], part: &'a AssemblyPart) -> impl Iterator<Item = usize> {
    let after = |atom: u32| monomers.partition_point(|monomer| monomer.trace < atom);
    part.atoms.iter().flat_map(move |run| after(run.start)..after(run.end))
}

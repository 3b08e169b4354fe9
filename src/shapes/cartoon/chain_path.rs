//! The path of a cartoon along one chain, from which any residue can be drawn on its own.

use super::bases::Base;
use super::gaps::GapEnd;
use super::spline::{self, ControlPoint};
use super::sweep::{CrossSection, PathFrame, Sweep, Taper, TubeEnd};
use super::{Cartoon, Motif, putty};
use crate::analysis::residues::polymers::{Monomer, Stretch};
use crate::model::AssemblyPart;
use crate::progress::Stopped;
use crate::progress::memory::TryCollect;
use crate::shapes::CartoonShape;

/// The taper of a ribbon is measured over this fraction of a residue on each side.
const TAPER_STEP: f32 = 0.01;
/// The spline of a ring runs on over so many residues past each end, so that the ends meet smoothly.
const RING_OVERLAP: usize = 6;

/// The lists have an item for each residue of the path, which begins `lead_in` residues before the chain.
pub struct ChainPath<'a> {
    pub chain: &'a Stretch,
    cartoon: &'a Cartoon<'a>,
    lead_in: usize,
    monomers: Vec<&'a Monomer>,
    motifs: Vec<Motif>,
    bases: Vec<Option<Base>>,
    /// The first frame of each residue, and then the last of all.
    starts: Vec<usize>,
    frames: Vec<PathFrame>,
    is_thick: bool,
}

/// Whether the residues next to one in its chain are drawn too.
#[derive(Clone, Copy)]
pub struct ShownNeighbours {
    pub before: bool,
    pub after: bool,
}

impl<'a> ChainPath<'a> {
    pub fn new(cartoon: &'a Cartoon, chain: &'a Stretch) -> Result<Self, Stopped> {
        let lead_in = chain.before.len().min(RING_OVERLAP);
        let before = chain.before.end - lead_in..chain.before.end;
        let path = before.chain(chain.monomers.clone()).chain(chain.after.clone().take(RING_OVERLAP));
        let monomers: Vec<&Monomer> = path.clone().map(|index| &cartoon.monomers[index]).try_collect_vec()?;
        let motifs = path.map(|index| cartoon.motifs[index]).try_collect_vec()?;
        let position = |atom: u32| cartoon.metric.structure.positions[atom as usize];
        let bases: Vec<_> = monomers
            .iter()
            .map(|monomer| monomer.is_nucleotide.then(|| cartoon.bases.of(monomer)).flatten())
            .try_collect_vec()?;
        let control = |(index, monomer): (usize, &&Monomer)| {
            let carbonyl = monomer.oxygen.zip(monomer.tail).map(|(oxygen, carbon)| cartoon.metric.step(carbon, oxygen));
            let across = bases[index].as_ref().map(|base| base.root - position(monomer.trace)).or(carbonyl);
            ControlPoint {
                motif: motifs[index],
                position: position(monomer.trace),
                is_pinned: cartoon.sizes.context.contains(monomer.trace as usize),
                across,
                segments: cartoon.tessellation.segments(motifs[index]),
            }
        };
        let controls: Vec<ControlPoint> = monomers.iter().enumerate().map(control).try_collect_vec()?;
        let frames = spline::frames(&controls)?;
        let segments = controls.iter().map(|control| control.segments).chain([0]);
        let starts =
            segments.scan(0, |sum, segments| Some(std::mem::replace(sum, *sum + segments))).try_collect_vec()?;
        let is_thick = monomers.len() == 1 || monomers[0].is_nucleotide && bases.iter().all(Option::is_none);
        Ok(Self { chain, cartoon, lead_in, monomers, motifs, bases, starts, frames, is_thick })
    }

    /// Draws the residue that has an index among all monomers, and its base if the part holds that.
    pub fn draw(
        &self,
        monomer: usize,
        shown: ShownNeighbours,
        part: &AssemblyPart,
        sweep: &mut Sweep,
    ) -> Result<(), Stopped> {
        let index = monomer - self.chain.monomers.start + self.lead_in;
        let frames = &self.frames[self.starts[index]..=self.starts[index + 1]];
        let section = self.sections(index);
        let before = shown
            .before
            .then(|| ResidueEnd { atom: self.monomers[index - 1].trace, section: self.sections(index - 1)(1.0) });
        sweep_residue(sweep, self.monomers[index].trace, frames, before, &section)?;
        if !shown.after {
            sweep.cap(frames[frames.len() - 1], section(1.0), TubeEnd::Last)?;
        }
        // A base that grows out of the cartoon as sticks needs no plate.
        let has_plate =
            |base: &&Base| part.contains(base.atom) && !self.cartoon.sizes.context.contains(base.atom as usize);
        match self.bases[index].as_ref().filter(has_plate) {
            Some(base) => base.draw(frames[frames.len() / 2].centre, section(0.5).radius, sweep),
            None => Ok(()),
        }
    }

    pub fn first_end(&self) -> GapEnd {
        self.end(self.lead_in, self.starts[self.lead_in])
    }

    pub fn last_end(&self) -> GapEnd {
        let after = self.lead_in + self.chain.monomers.len();
        self.end(after - 1, self.starts[after])
    }

    fn end(&self, index: usize, frame: usize) -> GapEnd {
        let atom = self.monomers[index].trace;
        GapEnd {
            atom,
            position: self.frames[frame].centre,
            loop_radius: self.cartoon.sizes.at(atom).cartoon_loop_radius,
        }
    }

    /// The cross-section at each fraction of the way through a residue.
    fn sections(&self, index: usize) -> impl Fn(f32) -> CrossSection {
        let sizes = self.cartoon.sizes.at(self.monomers[index].trace);
        let scale = |index: usize| self.cartoon.putty_scale(self.monomers[index.min(self.monomers.len() - 1)].trace);
        let is_putty = sizes.cartoon_shape == CartoonShape::Putty;
        let scales = is_putty.then(|| [index.saturating_sub(1), index, index + 1].map(scale));
        move |fraction| match sizes.cartoon_shape {
            CartoonShape::Automatic if self.is_thick => sizes.thick_tube(),
            CartoonShape::Automatic => sizes.section(&self.motifs, index, fraction),
            CartoonShape::Tube | CartoonShape::Putty => CrossSection::round(
                sizes.cartoon_tube_radius * scales.map_or(1.0, |scales| putty::blend(scales, fraction)),
            ),
        }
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

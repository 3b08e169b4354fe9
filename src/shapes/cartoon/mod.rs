//! Cartoons: ribbons for helices, arrows for strands, tubes for loops, and ribbons with bases for nucleic acids.
//!
//! Each residue has its own stretch of the path, from half way to the one before to half way to the one after. A path
//! always follows the whole chain, so the cartoon of a selection is a piece of the cartoon of everything.

mod bases;
mod path;
mod sections;
mod sweep;

use std::ops::Range;

use rayon::prelude::*;

use self::bases::Bases;
use self::path::Guide;
use self::sweep::{Frame, Section, Sweep, Taper};
use super::{CartoonParameters, Mesh, Varying};
use crate::analysis::polymers::{Monomer, chains, monomers};
use crate::analysis::secondary::secondary_of;
use crate::model::{AssemblyPart, Secondary, Structure};
use crate::progress::{Progress, Stopped};

/// The neighbours of a residue in a helix are about 5.5 Å apart, and those of one in a strand 6.7 Å.
const MAX_HELIX_CHORD: f32 = 6.2;

/// The fineness for up to so many residues: the segments in a residue of each [`Form`], and the facets in half a ring.
const DETAILS: [(f32, [usize; 4], u32); 5] = [
    (1_500.0, [10, 12, 6, 8], 7),
    (4_000.0, [6, 8, 4, 6], 5),
    (12_000.0, [4, 6, 2, 4], 3),
    (50_000.0, [4, 4, 2, 2], 2),
    (f32::INFINITY, [2, 2, 2, 2], 2),
];

/// How a residue is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Loop,
    Helix,
    Strand,
    Nucleic,
}

/// Makes the cartoons of some parts of a structure.
pub struct Cartoon<'a> {
    structure: &'a Structure,
    sizes: &'a Varying<CartoonParameters>,
    monomers: Vec<Monomer>,
    forms: Vec<Form>,
    /// The monomers of each chain.
    chains: Vec<Range<usize>>,
    bases: Bases<'a>,
    segments: [usize; 4],
    facets: u32,
}

impl<'a> Cartoon<'a> {
    /// Finds the chains and their secondary structure, and chooses fewer triangles the more the parts hold.
    pub fn new(structure: &'a Structure, parts: &[AssemblyPart], sizes: &'a Varying<CartoonParameters>) -> Self {
        let monomers = monomers(structure);
        let mut kinds = secondary_of(structure, &monomers);
        // Two helices that meet end to end are parted at the residue that is stretched out between them.
        for (index, three) in monomers.windows(3).enumerate() {
            let [before, after] = [0, 2].map(|end| structure.positions[three[end].trace as usize]);
            if kinds[index..index + 3] == [Secondary::Helix; 3]
                && three[1].follows
                && three[2].follows
                && before.distance(after) > MAX_HELIX_CHORD
            {
                kinds[index + 1] = Secondary::Loop;
            }
        }
        let (mut forms, mut ranges) = (Vec::with_capacity(kinds.len()), Vec::new());
        for chain in chains(&monomers) {
            ranges.push(forms.len()..forms.len() + chain.len());
            for run in kinds[forms.len()..][..chain.len()].chunk_by(Secondary::eq) {
                let form = match run[0] {
                    _ if chain[0].is_nucleotide => Form::Nucleic,
                    Secondary::Helix if run.len() >= 3 => Form::Helix,
                    Secondary::Strand if run.len() >= 2 => Form::Strand,
                    _ => Form::Loop,
                };
                forms.extend(run.iter().map(|_| form));
            }
        }
        // A base takes as many triangles as two residues.
        let cost = |index: usize| if monomers[index].is_nucleotide { 3.0 } else { 1.0 };
        let weight =
            |part: &AssemblyPart| shown(&monomers, part).map(cost).sum::<f32>() * (part.operators.len() as f32).sqrt();
        let weight: f32 = parts.iter().map(weight).sum();
        let (_, segments, facets) = DETAILS[DETAILS.partition_point(|detail| detail.0 < weight)];
        Self { structure, sizes, monomers, forms, chains: ranges, bases: Bases::new(structure), segments, facets }
    }

    /// The cartoon of one copy of a part: of the residues whose CA, C4′ or P it holds.
    pub fn mesh(&self, part: &AssemblyPart, progress: &Progress) -> Result<Mesh, Stopped> {
        let shown: Vec<usize> = shown(&self.monomers, part).collect();
        let chain_of = |index: usize| self.chains.partition_point(|chain| chain.end <= index);
        let groups: Vec<&[usize]> = shown.chunk_by(|&a, &b| chain_of(a) == chain_of(b)).collect();
        let draw = |shown: &&[usize]| {
            progress.check().map(|()| self.chain(self.chains[chain_of(shown[0])].clone(), shown, part))
        };
        let vertices_of = |groups: &[&[usize]]| groups.iter().map(|shown| self.most_vertices(shown)).sum::<usize>();
        let vertices = vertices_of(&groups);
        progress.require(vertices * Mesh::VERTEX_BYTES)?;
        let mut mesh = Mesh {
            positions: Vec::with_capacity(vertices),
            normals: Vec::with_capacity(vertices),
            atoms: Vec::with_capacity(vertices),
            triangles: Vec::with_capacity(2 * vertices),
        };
        for wave in groups.chunks(8 * rayon::current_num_threads()) {
            // The columns of a chain have room to grow.
            progress.require(vertices_of(wave) * Mesh::VERTEX_BYTES * 3 / 2)?;
            wave.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?.into_iter().for_each(|chain| mesh.append(chain));
        }
        Ok(mesh)
    }

    /// How many vertices some monomers of one chain take at the most.
    fn most_vertices(&self, shown: &[usize]) -> usize {
        let facets = self.facets as usize;
        let (ring, caps) = (2 * (facets + 1), facets + 3);
        // A rod, and a plate of up to nine corners, which are rounded where there are many facets.
        let base = (caps + 1) * ring + if facets > 3 { 27 } else { 9 } * (facets + 3);
        let own = |&index: &usize| {
            let form = self.forms[index];
            (self.segments[form as usize] + 1) * ring
                + match form {
                    Form::Nucleic => base,
                    // The step at an arrow has two rings, and a strand at least two residues.
                    Form::Strand => ring,
                    Form::Loop | Form::Helix => 0,
                }
        };
        shown.chunk_by(|a, b| a + 1 == *b).map(|run| (caps + 1) * ring + run.iter().map(own).sum::<usize>()).sum()
    }

    /// The cartoon of some monomers of one chain.
    fn chain(&self, chain: Range<usize>, shown: &[usize], part: &AssemblyPart) -> Mesh {
        let (monomers, forms) = (&self.monomers[chain.clone()], &self.forms[chain.clone()]);
        let position = |atom: u32| self.structure.positions[atom as usize];
        let bases: Vec<_> =
            monomers.iter().map(|monomer| monomer.is_nucleotide.then(|| self.bases.of(monomer)).flatten()).collect();
        let guide = |(index, monomer): (usize, &Monomer)| {
            let carbonyl = monomer.oxygen.zip(monomer.tail).map(|(oxygen, carbon)| position(oxygen) - position(carbon));
            let across = bases[index].as_ref().map(|base| base.root - position(monomer.trace)).or(carbonyl);
            Guide {
                form: forms[index],
                position: position(monomer.trace),
                across,
                segments: self.segments[forms[index] as usize],
            }
        };
        let guides: Vec<Guide> = monomers.iter().enumerate().map(guide).collect();
        let frames = path::frames(&guides);
        let starts: Vec<usize> =
            guides.iter().scan(0, |sum, guide| Some(std::mem::replace(sum, *sum + guide.segments))).collect();
        let is_thick = monomers.len() == 1 || monomers[0].is_nucleotide && bases.iter().all(Option::is_none);
        let section = |index: usize, share: f32| {
            let sizes = self.sizes.at(monomers[index].trace);
            if is_thick { sizes.thick_tube() } else { sizes.section(forms, index, share) }
        };

        let mut sweep = Sweep::new(self.facets);
        for run in shown.chunk_by(|a, b| a + 1 == *b) {
            let mut last = None;
            for index in run.iter().map(|index| index - chain.start) {
                let frames = &frames[starts[index]..=starts[index] + guides[index].segments];
                let atom = monomers[index].trace;
                stretch(&mut sweep, atom, frames, last, |share| section(index, share));
                last = Some((atom, section(index, 1.0)));
                if run.last() == Some(&(chain.start + index)) {
                    sweep.cap(frames[frames.len() - 1], section(index, 1.0), true);
                }
                if let Some(base) = bases[index].as_ref().filter(|base| holds(part, base.atom)) {
                    base.draw(frames[frames.len() / 2].centre, &mut sweep);
                }
            }
        }
        sweep.mesh
    }
}

/// Draws the stretch of one residue, after the atom and the last section of the one before, if that is shown.
fn stretch(
    sweep: &mut Sweep,
    atom: u32,
    frames: &[Frame],
    before: Option<(u32, Section)>,
    section: impl Fn(f32) -> Section,
) {
    if let Some((atom_before, section_before)) = before {
        // One may be the wider and the other the thicker, so each residue closes what the other leaves open of it.
        let common = sweep.intersection(section_before, section(0.0));
        sweep.atom = atom_before;
        sweep.step(frames[0], section_before, common);
        sweep.atom = atom;
        sweep.step(frames[0], common, section(0.0));
    } else {
        sweep.atom = atom;
        sweep.cap(frames[0], section(0.0), false);
    }
    sweep.lift();
    let segments = frames.len() - 1;
    let length = frames.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre)).sum::<f32>().max(1.0);
    for (step, &frame) in frames.iter().enumerate() {
        let share = step as f32 / segments as f32;
        let [low, high] = [(share - 0.01).max(0.0), (share + 0.01).min(1.0)];
        let distance = (high - low) * length;
        let taper = Taper {
            flat: (section(high).flat - section(low).flat) / distance,
            radius: (section(high).radius - section(low).radius) / distance,
        };
        sweep.ring(frame, section(share), taper);
    }
}

/// The monomers that a part shows, in order.
fn shown<'a>(monomers: &'a [Monomer], part: &'a AssemblyPart) -> impl Iterator<Item = usize> {
    let after = |atom: u32| monomers.partition_point(|monomer| monomer.trace < atom);
    part.atoms.iter().flat_map(move |run| after(run.start)..after(run.end))
}

fn holds(part: &AssemblyPart, atom: u32) -> bool {
    part.atoms.get(part.atoms.partition_point(|run| run.end <= atom)).is_some_and(|run| run.contains(&atom))
}

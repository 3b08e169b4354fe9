//! Edits that lay one file on another, and the RMSD of atoms where they lie.

use std::sync::Arc;

use super::{Editor, no_atoms};
use crate::analysis::align::{self, Failure, MIN_RESIDUES, Pair, Superposition, Trace, TraceChain};
use crate::analysis::residues::polymers::{Monomer, monomers};
use crate::model::Structure;
use crate::progress::memory::TryGrow;
use crate::scene::{
    AlignBy, Alignment, AlignmentQuality, Answer, Error, Pairing, Selection, Transform, one_letter_code, places,
};

/// Those of an RMSD in the scene's lengths.
const RMSD_DECIMALS: i32 = 3;

/// The residues of a selection in one file.
struct FileTrace {
    /// The file's index.
    file: usize,
    copy: usize,
    trace: Trace,
    /// The index of each in the file.
    residues: Vec<u32>,
}

impl Editor<'_> {
    /// Lays each file that has residues in `mobile` on the target, which is the first polymer unless it is given.
    pub(super) fn align(&mut self, mobile: &str, target: Option<&str>, method: AlignBy) -> Result<(), Error> {
        let mut targets = self.traces(target.unwrap_or("all"))?;
        if let (Some(typed), [first, second, ..]) = (target, &targets[..]) {
            let [first, second] = [first, second].map(|trace| &self.document.files[trace.file].name);
            return Err(format!("the target must be in one file, but {typed:.80} is in {first} and {second}").into());
        }
        let target = targets.swap_remove(0);
        let target_name = self.document.files[target.file].name.clone();
        let mut mobiles = self.traces(mobile)?;
        mobiles.retain(|mobile| mobile.file != target.file && !self.document.files[mobile.file].is_mates());
        if mobiles.is_empty() {
            let advice =
                format!("a file moves as a whole, so to compare its parts, first do `copy twin, {target_name}`");
            return Err(format!("{mobile:.80} has no polymer outside the target's file; {advice}").into());
        }
        self.context.progress.begin("Aligning")?;
        let mut refusals = Vec::new();
        for mobile in &mobiles {
            match self.superpose(&mobile.trace, &target.trace, method) {
                Ok(superposition) => self.apply_superposition(mobile, &target, superposition)?,
                Err(Failure::Stopped(stopped)) => return Err(stopped.into()),
                Err(cause) => {
                    let name = &self.document.files[mobile.file].name;
                    refusals.push(format!("{name} cannot be aligned on {target_name}: {cause}"));
                }
            }
        }
        if refusals.len() == mobiles.len() {
            return Err(refusals.swap_remove(0).into());
        }
        self.warnings.extend(refusals);
        Ok(())
    }

    fn superpose(&self, mobile: &Trace, target: &Trace, method: AlignBy) -> Result<Superposition, Failure> {
        let progress = self.context.progress;
        if method == AlignBy::Shape {
            return align::by_shape(mobile, target, progress);
        }
        match align::by_sequence(mobile, target, progress) {
            Err(Failure::UnrelatedSequences) if method == AlignBy::Either => align::by_shape(mobile, target, progress),
            outcome => outcome,
        }
    }

    fn apply_superposition(
        &mut self,
        mobile: &FileTrace,
        target: &FileTrace,
        found: Superposition,
    ) -> Result<(), Error> {
        let Superposition { motion, pairs, kept, rmsd, tm_score } = found;
        self.place_file(mobile.file, self.document.files[mobile.file].transform.then(Transform::of_rigid(motion)))?;
        let square = |pair: &Pair| {
            let moved = motion.transform_point3(mobile.trace.positions[pair.mobile].as_dvec3());
            moved.distance_squared(target.trace.positions[pair.target].as_dvec3())
        };
        let rmsd_of_all = (pairs.iter().map(square).sum::<f64>() / pairs.len() as f64).sqrt();
        let quality = AlignmentQuality { rmsd, rmsd_of_all, kept, pairs: pairs.len(), tm_score };
        let residues = pairs.iter().map(|pair| [mobile.residues[pair.mobile], target.residues[pair.target]]);
        let pairing = Pairing::new([mobile.copy, target.copy], residues);
        let target = self.document.files[target.file].clone();
        let file = self.file_mut(mobile.file);
        file.alignment = Some(Arc::new(Alignment { target: target.id, pairing, quality: Some(quality) }));
        let answer = Answer::Alignment { mobile: file.name.clone(), target: target.name.clone(), quality };
        self.answers.push(answer);
        Ok(())
    }

    /// Gives a file a transform, and with it its crystal mates and its maps. The figures of its alignments no longer hold.
    pub(super) fn place_file(&mut self, index: usize, transform: Transform) -> Result<(), Error> {
        let file = &self.document.files[index];
        if let Some(model) = self.document.model_of(file).filter(|model| model.transform != transform) {
            return Err(
                format!("{} holds crystal mates, which move with their model, {}", file.name, model.name).into()
            );
        }
        self.carry_maps(index, transform)?;
        let is_stale =
            |(ends, alignment): &([usize; 2], &Alignment)| ends.contains(&index) && alignment.quality.is_some();
        let stale: Vec<_> = self.document.alignments().filter(is_stale).map(|([mobile, _], _)| mobile).collect();
        for mobile in stale {
            self.file_mut(mobile).alignment.iter_mut().for_each(|alignment| Arc::make_mut(alignment).quality = None);
        }
        self.file_mut(index).transform = transform;
        self.document.update_mates();
        self.document.files[index].check()
    }

    /// The residues of a selection in each file that has enough. There is at least one.
    fn traces(&self, typed: &str) -> Result<Vec<FileTrace>, Error> {
        let selection = self.resolve_some(typed)?;
        let mut traces = Vec::new();
        for file in self.document.file_indices(selection.files()) {
            traces.extend(self.trace(file, &selection)?.filter(|found| found.residues.len() >= MIN_RESIDUES));
        }
        if traces.is_empty() {
            return Err(format!("{typed:.80} has fewer than {MIN_RESIDUES} amino acids or nucleotides to align").into());
        }
        Ok(traces)
    }

    /// The residues of a file that have any atom in a selection, where they lie in the scene.
    fn trace(&self, file: usize, selection: &Selection) -> Result<Option<FileTrace>, Error> {
        let frame = self.evaluator().file(&self.document.files[file])?;
        let selected = self.evaluator().select(selection)?;
        let Some(atoms) = selected.in_file(frame.id()) else { return Ok(None) };
        let structure = frame.structure(self.context)?;
        let parts = frame.parts(self.context)?;
        let names = &structure.residues.names;
        let letters: Vec<_> = names.table().iter().map(|name| one_letter_code(name).unwrap_or('X') as u8).collect();
        let copy = selection.copy.unwrap_or(0);

        let mut trace = Trace::default();
        let mut residues = Vec::new();
        let mut previous: Option<Monomer> = None;
        for monomer in monomers(&structure)? {
            let residue = monomer.residue as usize;
            if !atoms.meets(structure.residue_atoms(residue)) {
                continue;
            }
            let Some(position) = places::position(&structure, &parts, monomer.trace, copy) else { continue };
            let end = residues.len() + 1;
            match trace.chains.last_mut() {
                Some(chain) if previous.is_some_and(|previous| share_chain(&structure, &previous, &monomer)) => {
                    chain.residues.end = end
                }
                _ => trace.chains.try_push(TraceChain { residues: end - 1..end, is_nucleic: monomer.is_nucleotide })?,
            }
            trace.positions.try_push(position.as_vec3())?;
            trace.letters.try_push(letters[names.codes()[residue] as usize])?;
            trace.follows.try_push(monomer.follows)?;
            residues.try_push(monomer.residue)?;
            previous = Some(monomer);
        }
        Ok(Some(FileTrace { file, copy, trace, residues }))
    }

    /// The RMSD of two selections, whose atoms are paired in order.
    pub(super) fn rmsd_as_placed(&self, typed: &[String; 2]) -> Result<Answer, Error> {
        let atoms_of = |typed: &str| {
            let atoms = self.evaluator().atoms(&self.resolve(typed)?)?;
            if atoms.is_empty() { Err(no_atoms(typed)) } else { Ok(atoms) }
        };
        let first = atoms_of(&typed[0])?;
        let second = atoms_of(&typed[1])?;
        if first.len() != second.len() {
            let counts = format!("{:.80} has {}, and {:.80} has {}", typed[0], first.len(), typed[1], second.len());
            return Err(format!("atoms are paired in order, so both must have as many, but {counts}").into());
        }
        let sum: f64 = first.iter().zip(&second).map(|(a, b)| a.position.distance_squared(b.position)).sum();
        let unit = self.unmodified(self.document.file_index(first[0].file).unwrap_or(0))?.unit;
        let rmsd = (sum / first.len() as f64).sqrt();
        let text = format!("{} {}", unit.number(rmsd, RMSD_DECIMALS), unit.symbol()).trim_end().into();
        Ok(Answer::Rmsd { value: unit.shown(rmsd), unit: unit.symbol(), text, pairs: first.len() })
    }
}

/// Where chains have no names, a new one begins where the numbers start again.
fn share_chain(structure: &Structure, before: &Monomer, after: &Monomer) -> bool {
    let names = structure.chain_names(after.trace);
    let number = |monomer: &Monomer| structure.residues.numbers[monomer.residue as usize];
    let starts_again = names == ["", ""] && !after.follows && number(after) < number(before);
    before.is_nucleotide == after.is_nucleotide && structure.chain_names(before.trace) == names && !starts_again
}

//! How far each residue lies from those that it has been aligned with.

use glam::DVec3;

use super::query::{FileFrame, Keyed, Query, QueryContext};
use super::{Error, FileId, FrameEvaluator, Pairing, Selection, places};
use crate::analysis::residues::polymers::monomers;
use crate::progress::memory::{self, TryGrow};

/// For each atom, the distance of its residue from its counterpart; the root mean square, if it has several; or NaN.
#[derive(Hash)]
struct Deviations<'a> {
    file: FileFrame<'a>,
    partners: Vec<Partner<'a>>,
}

#[derive(Hash)]
struct Partner<'a> {
    file: FileFrame<'a>,
    pairing: &'a Pairing,
    /// Which of each pair is the partner's: 0 if it is the mobile file, and 1 if it is the target.
    side: usize,
}

/// Where the atom that stands for each residue lies.
fn trace_positions(context: QueryContext, file: FileFrame, copy: usize) -> Result<Vec<Option<DVec3>>, Error> {
    let structure = file.structure(context)?;
    let parts = file.parts(context)?;
    let mut positions = memory::filled(None, structure.residue_count())?;
    for monomer in monomers(&structure)? {
        positions[monomer.residue as usize] = places::position(&structure, &parts, monomer.trace, copy);
    }
    Ok(positions)
}

impl Query for Deviations<'_> {
    type Output = Vec<f32>;

    fn compute(&self, context: QueryContext) -> Result<Vec<f32>, Error> {
        let structure = self.file.structure(context)?;
        let mut squares = memory::filled(0.0, structure.residue_count())?;
        let mut counts = memory::filled(0.0, structure.residue_count())?;
        for &Partner { file, pairing, side } in &self.partners {
            let own = trace_positions(context, self.file, pairing.copies[1 - side])?;
            let other = trace_positions(context, file, pairing.copies[side])?;
            let mut lengths = [own.len(); 2];
            lengths[side] = other.len();
            for pair in pairing.pairs(lengths) {
                let residue = pair[1 - side];
                if let Some((here, there)) = own[residue].zip(other[pair[side]]) {
                    squares[residue] += here.distance_squared(there);
                    counts[residue] += 1.0;
                }
            }
        }
        let mut values = memory::filled(f32::NAN, structure.len())?;
        for (residue, (square, count)) in squares.into_iter().zip(counts).enumerate() {
            structure.residue_atoms(residue).for_each(|atom| values[atom as usize] = f64::sqrt(square / count) as f32);
        }
        Ok(values)
    }

    fn bytes(values: &Vec<f32>) -> usize {
        memory::bytes_of(values)
    }

    fn frame(&self) -> Option<usize> {
        self.partners.iter().map(|partner| partner.file.frame()).chain([self.file.frame()]).max()
    }
}

impl FrameEvaluator<'_> {
    /// Those of a file: from its target, or else from the files that have been aligned on it.
    pub(super) fn deviations(self, file: FileId) -> Result<Option<Keyed<Vec<f32>>>, Error> {
        let Some(index) = self.document.file_index(file) else { return Ok(None) };
        let files = &self.document.files;
        let own_side = usize::from(!self.document.alignments().any(|([mobile, _], _)| mobile == index));
        let mut partners = Vec::new();
        for (ends, alignment) in self.document.alignments().filter(|(ends, _)| ends[own_side] == index) {
            let side = 1 - own_side;
            partners.push(Partner { file: self.file(&files[ends[side]])?, pairing: &alignment.pairing, side });
        }
        let query = Deviations { file: self.file(&files[index])?, partners };
        (!query.partners.is_empty()).then(|| self.context.keyed(&query)).transpose()
    }

    /// Those of some atoms that have one.
    pub(super) fn deviations_of(self, selection: &Selection) -> Result<Vec<f32>, Error> {
        let mut values = Vec::new();
        for (file, atoms) in self.select(selection)?.iter() {
            let Some(deviations) = self.deviations(file)? else { continue };
            values.try_extend(atoms.iter().map(|atom| deviations.value[atom]).filter(|value| value.is_finite()))?;
        }
        Ok(values)
    }
}

//! How a picture differs from its file: the bonds that it leaves out, and what it repeats around a crystal's cells.

use std::sync::Arc;

use super::{Bonds, FileFrame, QueryContext};
use crate::analysis::{self, Boundary, Metric, RepeatSearch, Repeats};
use crate::model::{AssemblyPart, AtomSet, Bond, BondKind};
use crate::progress::memory::TryCollect;
use crate::scene::Error;

/// The farthest that a ligand can be from its metal, in angstroms.
const MAX_COORDINATION: f32 = 3.3;

impl FileFrame<'_> {
    /// The bonds, without the metals' coordination in frame 0 that has come apart since. Of the drawn atoms that share
    /// a site of a crystal, only the main one has any.
    pub fn drawn_bonds(&self, context: QueryContext, drawn: &AtomSet) -> Result<Arc<Vec<Bond>>, Error> {
        let structure = self.structure(context)?;
        let bonds = context.get(&Bonds::of(self.typed()))?;
        let sites =
            if self.boundary == Boundary::Off { Vec::new() } else { analysis::shared_sites(&structure, drawn)? };
        if self.frame() == 0 && sites.is_empty() {
            return Ok(bonds);
        }
        let minor = sites.iter().flat_map(|site| &site.occupants[1..]).map(|occupant| occupant.atom);
        let minor = AtomSet::from_atoms(structure.len(), minor);
        let metric = Metric::of(&structure);
        let longest = self.typed().cutoffs.values().map(|cutoff| cutoff.0 as f32).fold(MAX_COORDINATION, f32::max);
        let is_left_out = |&Bond { atoms: [first, second], kind }: &Bond| {
            self.frame() > 0 && kind == BondKind::Coordination && metric.distance(first, second) > longest
                || !sites.is_empty() && (minor.contains(first as usize) || minor.contains(second as usize))
        };
        if !bonds.iter().any(is_left_out) {
            return Ok(bonds);
        }
        Ok(Arc::new(bonds.iter().copied().filter(|bond| !is_left_out(bond)).try_collect_vec()?))
    }

    /// The repeats of some atoms that are drawn beside the polyhedra of some centres, if it is drawn as a crystal.
    pub fn repeats(&self, context: QueryContext, drawn: &AtomSet, centres: &AtomSet) -> Result<Option<Repeats>, Error> {
        if self.boundary == Boundary::Off {
            return Ok(None);
        }
        let search = RepeatSearch {
            structure: &*self.structure(context)?,
            bonds: &self.drawn_bonds(context, drawn)?,
            molecules: &*self.placed.modified.molecules(context, true)?,
            size: self.replicate,
            boundary: self.boundary,
            drawn,
            centres,
        };
        Ok(Some(search.repeats(context.progress)?))
    }

    /// The copies of those atoms in the scene, with their repeats.
    pub fn drawn_parts(
        &self,
        context: QueryContext,
        drawn: &AtomSet,
        centres: &AtomSet,
    ) -> Result<Vec<AssemblyPart>, Error> {
        let mut parts = drawn.cut(&self.parts(context)?);
        if let Some((repeats, cell)) = self.repeats(context, drawn, centres)?.zip(self.structure(context)?.cell) {
            parts.extend(repeats.parts(cell, self.placed.transform.matrix())?);
        }
        Ok(parts)
    }
}

//! What the other copies in an assembly bring near to a ligand, which selections by distance do not see.

use super::Editor;
use crate::analysis::Neighbourhood;
use crate::model::AtomSet;
use crate::progress::memory::TryCollect;
use crate::scene::document::with_copy;
use crate::scene::{Binding, Error, Selection, index_list, places};

impl Editor<'_> {
    /// For each other copy that has any, the atoms of some selections that now lie within their distances of a ligand.
    pub(super) fn near_in_other_copies(
        &self,
        ligand: &Selection,
        searches: &[(Selection, f32)],
    ) -> Result<Vec<Selection>, Error> {
        let mut found = Vec::new();
        for (partners, distance) in searches {
            found.extend(self.search_other_copies(ligand, partners, *distance)?);
        }
        found.sort_by_key(|near| near.copy);
        Ok(found.chunk_by(|a, b| a.copy == b.copy).map(|same| with_others(&same[0], &same[1..])).collect())
    }

    /// The same for one selection. The ligand's hydrogens do not count.
    fn search_other_copies(
        &self,
        ligand: &Selection,
        partners: &Selection,
        distance: f32,
    ) -> Result<Vec<Selection>, Error> {
        let mut near = Vec::new();
        let selected = self.evaluator().select(partners)?;
        let files = self.evaluator().files(partners.files())?;
        for file in files.into_iter().filter(|file| file.assembly.is_some() && !file.is_mates()) {
            let Some(atoms) = selected.in_file(file.id()) else { continue };
            let own = self.evaluator().atoms(&Selection::derived("own and heavy", &[("own", ligand)]))?;
            let points = own.iter().map(|atom| atom.position);
            let neighbourhood =
                Neighbourhood::new(&points.clone().map(|point| point.as_vec3()).try_collect_vec()?, distance, None)?;
            let structure = file.structure(self.context)?;
            let mut copies =
                places::copies_near(&structure, &file.parts(self.context)?, atoms, points, distance.into());
            copies.remove(&ligand.copy.unwrap_or(0));
            for copy in copies {
                let placed = places::atoms(self.context, file, atoms, Some(copy))?;
                let positions = placed.iter().map(|atom| atom.position.as_vec3()).try_collect_vec()?;
                let rows = neighbourhood.select(&positions, AtomSet::all(placed.len()));
                let places = rows.iter().map(|row| structure.place(placed[row].index));
                let listed = || Selection::in_file(&index_list(places.map(|place| place..place + 1)), file.id());
                near.extend((!rows.is_empty()).then(|| listed().in_copy(Some(copy))));
            }
        }
        Ok(near)
    }

    /// A typed selection in its first copy, unless it names one or no assembly is shown.
    pub(super) fn in_one_copy(&self, typed: &str) -> Result<String, Error> {
        let has_assembly = self.document.files.iter().any(|file| file.assembly.is_some());
        Ok(with_copy(typed, (has_assembly && self.resolve(typed)?.copy.is_none()).then_some(0)))
    }
}

/// A selection with the atoms of some others, in the copy of the first.
pub(super) fn with_others(first: &Selection, others: &[Selection]) -> Selection {
    let join =
        |all, other: &Selection| Selection::join(Binding::Selection(all), "or", Binding::Selection(other.clone()));
    others.iter().fold(first.clone(), join).in_copy(first.copy)
}

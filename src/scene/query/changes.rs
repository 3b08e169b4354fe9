//! A file's atoms and bonds after they have been altered or removed.

use super::atoms::{Bonds, PlacedAtoms, TypedAtoms};
use super::{QueryContext, select};
use crate::analysis;
use crate::model::{AtomSet, Bond, BondKind, Structure};
use crate::scene::{AtomChanges, BondChange, Error, atom_fields};

pub(super) fn changed_atoms(context: QueryContext, atoms: TypedAtoms) -> Result<Structure, Error> {
    let AtomChanges { removed, altered, computes_secondary, .. } = atoms.changes;
    let mut structure = atoms.unchanged().get(context)?.try_clone()?;
    if *computes_secondary {
        structure.secondary.clear();
        structure.helix_starts.clear();
    }
    atom_fields::alter(&mut structure, altered)?;
    if removed.is_empty() {
        return Ok(structure);
    }
    let mut kept = AtomSet::all(structure.len());
    for selection in removed {
        let file = selection.files().start;
        let selected = select(context, selection, &[PlacedAtoms::unmodified(file, atoms.unchanged().topology())])?;
        kept = selected.in_file(file).into_iter().fold(kept, |kept, atoms| kept - atoms);
    }
    if kept.is_empty() {
        return Err(atoms.written.source.refuse(format_args!("no atom of frame {} is left", atoms.written.frame)));
    }
    // A part of a chain keeps the secondary structure that it has in the whole.
    if structure.secondary.is_empty() {
        structure.secondary = analysis::secondary_structure(&structure)?;
    }
    Ok(structure.subset(&kept)?)
}

/// They are those of the whole file, so that a removal changes no bond's order.
pub(super) fn changed_bonds(context: QueryContext, atoms: TypedAtoms) -> Result<Vec<Bond>, Error> {
    let changes = &atoms.changes.bonds;
    let written = context.get(&Bonds::of(atoms.unchanged()))?;
    let is_unchanged = |bond: &Bond| changes.binary_search_by_key(&bond.atoms, |change| change.places).is_err();
    let made = |&BondChange { places: [first, second], order }: &BondChange| {
        Some(Bond::new(first, second, BondKind::of_order(order)?))
    };
    let bonds = written.iter().copied().filter(is_unchanged).chain(changes.iter().filter_map(made));
    Ok(atoms.get(context)?.bonds_left(bonds)?)
}

//! Bonds that a force field lists, and that are no chemical ones.

use super::Result;
use crate::model::{Bond, Element, Structure};
use crate::progress::memory::{self, TryCollect};

/// Rigid water is held by a bond between its hydrogens. Those of H₂ have no other, and keep theirs.
pub fn remove_constraints_between_hydrogens(structure: &mut Structure) -> Result<()> {
    let Structure { elements, bonds, .. } = structure;
    let element = |atom: u32| elements[atom as usize];
    let mut is_on_heavy_atom: Vec<bool> = memory::zeroed(elements.len())?;
    for &Bond { atoms: [a, b], .. } in bonds.iter() {
        for (atom, other) in [(a, b), (b, a)] {
            is_on_heavy_atom[atom as usize] |= ![Element::H, Element::X].contains(&element(other));
        }
    }
    let is_constraint =
        |bond: &Bond| bond.atoms.iter().all(|&atom| element(atom) == Element::H && is_on_heavy_atom[atom as usize]);
    *bonds = bonds.iter().copied().filter(|bond| !is_constraint(bond)).try_collect_vec()?.into();
    Ok(())
}

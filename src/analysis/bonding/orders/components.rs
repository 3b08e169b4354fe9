//! The orders of common cofactors and fatty acids, by their names in the PDB's chemical component dictionary.
//!
//! Old entries often have them with lengths and angles that no perception can read. Only orders are set, and only in a
//! residue without hydrogens whose bonds are those of its name: any other is perceived.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::bonding::templates::path_bonds;
use crate::model::{AtomSet, Bond, BondKind, Element, Structure};
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// A residue may have one bond that its component lacks among so many, as a clash gives.
const BONDS_PER_STRAY: usize = 20;

struct Component {
    names: &'static str,
    /// Paths through its atoms. An atom has only the first of its double bonds whose partner is there.
    bonds: &'static str,
    /// The atom by which it may be joined to another residue.
    link: Option<&'static str>,
}

const COMPONENTS: [Component; 5] = [
    Component {
        names: "HEM",
        bonds: "CHA-C1A=C2A-C3A=C4A-CHB=C1B-C2B=C3B-C4B-CHC=C1C-C2C=C3C-C4C=CHD-C1D-C2D=C3D-C4D=CHA \
            C1A-NA-C4A C1B-NB=C4B C1C-NC-C4C C1D=ND-C4D C3A-CMA C2B-CMB C2C-CMC C2D-CMD C3B-CAB=CBB C3C-CAC=CBC \
            C2A-CAA-CBA-CGA=O1A CGA-O2A C3D-CAD-CBD-CGD=O1D CGD-O2D",
        link: None,
    },
    Component {
        names: "RET",
        bonds: "C6-C1-C2-C3-C4-C5=C6-C7=C8-C9=C10-C11=C12-C13=C14-C15=O1 C15=NZ C16-C1-C17 C5-C18 C9-C19 C13-C20",
        link: Some("C15"),
    },
    Component { names: "PLM", bonds: "O2=C1=O1 C1-C2-C3-C4-C5-C6-C7-C8-C9-CA-CB-CC-CD-CE-CF-CG", link: Some("C1") },
    Component {
        names: "MYR STE",
        bonds: "O1=C1=O2 C1-C2-C3-C4-C5-C6-C7-C8-C9-C10-C11-C12-C13-C14-C15-C16-C17-C18",
        link: Some("C1"),
    },
    Component {
        names: "OLA",
        bonds: "O1=C1=O2 C1-C2-C3-C4-C5-C6-C7-C8-C9=C10-C11-C12-C13-C14-C15-C16-C17-C18",
        link: Some("C1"),
    },
];

/// Sets the orders in the residues of some atoms that are such components, and gives the atoms of those.
pub(super) fn assign_component_orders(
    structure: &Structure,
    unknown: &AtomSet,
    bonds: &mut [Bond],
) -> Result<AtomSet, Stopped> {
    let names = &structure.residues.names;
    let component = |name: &String| COMPONENTS.iter().find(|known| known.names.split(' ').any(|own| own == name));
    let by_name: Vec<_> = names.table().iter().map(component).collect();
    if by_name.iter().all(Option::is_none) || unknown.is_empty() {
        return Ok(AtomSet::none(structure.len()));
    }
    let component_of = |residue: usize| by_name[names.codes()[residue] as usize];
    let mut covalent_bonds = BTreeMap::<usize, Vec<usize>>::new();
    for (index, bond) in bonds.iter().enumerate().filter(|(_, bond)| bond.kind != BondKind::Coordination) {
        let ends = bond.atoms.into_iter().filter(|&atom| unknown.contains(atom as usize));
        for residue in ends.filter_map(|atom| structure.residue_of(atom)).filter(|&row| component_of(row).is_some()) {
            let indices = covalent_bonds.entry(residue).or_default();
            indices.try_extend((indices.last() != Some(&index)).then_some(index))?;
        }
    }
    let mut settled = Vec::new();
    for (residue, indices) in covalent_bonds {
        let Some(component) = component_of(residue) else { continue };
        if component.describes(structure, residue, indices.iter().map(|&index| bonds[index])) {
            component.set_orders(structure, &indices, bonds);
            settled.try_push(structure.residue_atoms(residue))?;
        }
    }
    Ok(AtomSet::from_runs(structure.len(), settled))
}

/// Whether a bond is between the atoms of two names.
fn joins(structure: &Structure, bond: Bond, [first, second]: [&str; 2]) -> bool {
    let names = bond.atoms.map(|atom| structure.names.get(atom as usize));
    names == [first, second] || names == [second, first]
}

impl Component {
    /// Whether a residue that has some covalent bonds is this, with no orders so far.
    fn describes(&self, structure: &Structure, residue: usize, bonds: impl ExactSizeIterator<Item = Bond>) -> bool {
        let atoms = structure.residue_atoms(residue);
        let allowed_strays = bonds.len() / BONDS_PER_STRAY;
        let mut strays = 0;
        for bond in bonds {
            let has_hydrogen = bond.atoms.iter().any(|&atom| structure.elements[atom as usize] == Element::H);
            let is_foreign_link = match bond.atoms.map(|atom| atoms.contains(&atom).then_some(atom as usize)) {
                [Some(own), None] | [None, Some(own)] => self.link != Some(structure.names.get(own)),
                _ => {
                    strays += usize::from(!path_bonds(self.bonds).any(|(names, _)| joins(structure, bond, names)));
                    false
                }
            };
            if has_hydrogen || is_foreign_link || bond.kind != BondKind::Single || strays > allowed_strays {
                return false;
            }
        }
        true
    }

    fn set_orders(&self, structure: &Structure, indices: &[usize], bonds: &mut [Bond]) {
        let mut unsaturated = HashSet::new();
        for (names, _) in path_bonds(self.bonds).filter(|(_, kind)| *kind == BondKind::Double) {
            if names.iter().any(|name| unsaturated.contains(name)) {
                continue;
            }
            for &index in indices {
                if joins(structure, bonds[index], names) {
                    bonds[index].kind = BondKind::Double;
                    unsaturated.extend(names);
                }
            }
        }
    }
}

//! The side chains that grow out of a cartoon, and the backbone that the cartoon stands for.

use super::polymers::AtomFinder;
use crate::analysis::{ResidueClass, backbone, residue_classes};
use crate::model::{AtomSet, Element, Structure};

/// The atoms of a nucleotide's backbone that are not of its sugar's ring.
const PHOSPHATE: &str = "P OP1 OP2 OP3 O1P O2P O3P O5' C5' O3' H5' H5'' H5'1 H5'2 HO3' HO5' H3T H5T BB1";

/// Residues that are shown both as a cartoon and by their bonds.
#[derive(Default)]
pub struct SideChains {
    /// Their atoms that are shown by their bonds. The cartoon is to pass through the trace atoms among them.
    pub attached: AtomSet,
    /// Those of them that the cartoon stands for.
    pub covered: AtomSet,
}

impl SideChains {
    /// Those of the residues whose trace atoms are in a `cartoon` and among the atoms that are `bonded`.
    ///
    /// A residue keeps its backbone if that alone is shown of it, or if it has an atom that is `needed`.
    pub fn find(structure: &Structure, cartoon: &AtomSet, bonded: &AtomSet, needed: &AtomSet) -> Self {
        let classes = residue_classes(structure);
        let main_chain = backbone(structure, &classes);
        let shown_sides = bonded.clone() - &main_chain;
        let is_phosphate = |name: &String| PHOSPHATE.split(' ').any(|known| known == name.replace('*', "'"));
        let phosphates = structure.names.rows(is_phosphate);
        let finder = AtomFinder::new(structure, ["CA BB", "C4' C4* BB2", "N", "CD"]);
        let mut attached = AtomSet::none(structure.len());
        let mut covered = attached.clone();
        let mut has_side_chain = false;
        for (residue, &class) in classes.iter().enumerate() {
            let atoms = structure.residue_atoms(residue);
            if !matches!(class, ResidueClass::Protein | ResidueClass::Nucleic) || !bonded.meets(atoms.clone()) {
                continue;
            }
            let [alpha, sugar, nitrogen, delta] = finder.find(residue as u32);
            let is_in_both = |&atom: &u32| cartoon.contains(atom as usize) && bonded.contains(atom as usize);
            let Some(trace) = (if class == ResidueClass::Protein { alpha } else { sugar }).filter(is_in_both) else {
                continue;
            };
            let is_bare =
                |atom: u32| main_chain.contains(atom as usize) || structure.elements[atom as usize] == Element::H;
            if shown_sides.meets(atoms.clone()) {
                has_side_chain = true;
            } else if !atoms.clone().all(is_bare) {
                continue;
            }
            let name = |atom: u32| structure.names.codes()[atom as usize];
            // Proline's ring closes through its nitrogen.
            let is_proline = delta.is_some() && ["PRO", "HYP"].contains(&structure.residues.names.get(residue));
            let ring_nitrogen = nitrogen.filter(|_| is_proline).map(name);
            let is_covered = |&atom: &u32| match class {
                ResidueClass::Protein => {
                    main_chain.contains(atom as usize) && name(atom) != name(trace) && Some(name(atom)) != ring_nitrogen
                }
                _ => phosphates.contains(atom as usize),
            };
            let shown = atoms.filter(|&atom| bonded.contains(atom as usize));
            shown.clone().for_each(|atom| attached.insert(atom));
            if !shown.clone().filter(is_covered).any(|atom| needed.contains(atom as usize)) {
                shown.filter(is_covered).for_each(|atom| covered.insert(atom));
            }
        }
        // Glycines alone do not tell that side chains were asked for.
        if has_side_chain { Self { attached, covered } } else { Self::default() }
    }
}

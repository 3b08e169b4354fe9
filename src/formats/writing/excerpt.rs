//! The atoms that are to be written: from any files and copies, in one list.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::analysis::{ResidueClass, residue_classes, wraps};
use crate::formats::DataItem;
use crate::model::{AssemblyPart, Bond, BondKind, Cell, Element, Secondary, Structure, atoms_in};
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};

/// The name of the residue that stands for a file without residues: the PDB's unknown ligand.
const UNKNOWN_LIGAND: &str = "UNL";
/// The atoms of such a residue are named by element and number, if it has so few that the names stay short.
const MAX_NUMBERED_ATOMS: usize = 999;
/// The bonds from one residue of a polymer to the next.
const POLYMER_LINKS: [[&str; 2]; 3] = [["C", "N"], ["O3'", "P"], ["O3*", "P"]];

/// Some atoms of a file, and where their copies lie.
pub struct PlacedFile {
    /// What the file is called.
    pub name: String,
    /// All its atoms, in its own coordinates.
    pub structure: Arc<Structure>,
    /// All its bonds, stated or perceived.
    pub bonds: Arc<Vec<Bond>>,
    /// The atoms to write, with the operators that place them.
    pub parts: Vec<AssemblyPart>,
    /// The cell that holds them as they are placed, if any does.
    pub cell: Option<Cell>,
    /// What the file says of its molecule, such as a pose's scores.
    pub data_items: Vec<DataItem>,
}

/// Atoms in the order of their files, their copies and their places in the file.
pub struct Excerpt<'a> {
    pub(super) files: &'a [PlacedFile],
    pub(super) atoms: Vec<ExcerptAtom>,
    pub(super) residues: Vec<ExcerptResidue<'a>>,
    pub(super) chains: Vec<ExcerptChain<'a>>,
    /// Without those that cross a face of a periodic box.
    pub(super) bonds: Vec<ExcerptBond>,
    pub(super) has_wrapping_bonds: bool,
    pub(super) progress: &'a Progress,
}

pub(super) struct ExcerptAtom {
    /// Its index in its file.
    pub index: u32,
    pub residue: u32,
    pub position: DVec3,
    /// Its number among the atoms of its element, if it is to be named by that, or 0.
    pub ordinal: u16,
}

pub(super) struct ExcerptResidue<'a> {
    pub file: usize,
    pub chain: usize,
    pub atoms: Range<usize>,
    pub segment: &'a str,
    pub name: &'a str,
    pub number: i32,
    pub insertion: u8,
    pub class: ResidueClass,
    pub secondary: Secondary,
    /// Whether it is in one helix or strand with the residue before it, if they are of one kind.
    pub continues_secondary: bool,
    pub is_hetero: bool,
}

/// The residues of one copy of a file that have one chain name.
pub(super) struct ExcerptChain<'a> {
    pub name: &'a str,
    pub entity: &'a str,
}

pub(super) struct ExcerptBond {
    pub atoms: [usize; 2],
    pub kind: BondKind,
    /// Whether a reader of PDB or mmCIF has to be told of it, as it does not follow from a standard residue's name.
    pub is_listed: bool,
}

impl ExcerptResidue<'_> {
    pub fn is_polymer(&self) -> bool {
        ResidueClass::POLYMERS.contains(&self.class)
    }
}

impl<'a> Excerpt<'a> {
    /// Gathers the atoms of some files.
    pub fn new(files: &'a [PlacedFile], progress: &'a Progress) -> Result<Self, Stopped> {
        let count: u64 = files.iter().map(|file| atoms_in(&file.parts)).sum();
        let mut excerpt = Self {
            files,
            atoms: memory::with_capacity(count as usize)?,
            residues: Vec::new(),
            chains: Vec::new(),
            bonds: Vec::new(),
            has_wrapping_bonds: false,
            progress,
        };
        let mut unnamed_chain = None;
        for (file, PlacedFile { structure, parts, .. }) in files.iter().enumerate() {
            let classes = residue_classes(structure);
            for part in parts {
                let atoms = part.atom_indices().map(|atom| atom as u32).try_collect_vec()?;
                let bonds = excerpt.bonds_among(file, &atoms)?;
                for operator in &part.operators {
                    progress.check()?;
                    let first = excerpt.atoms.len();
                    if classes.is_empty() {
                        excerpt.add_molecule(file, &atoms, operator, &mut unnamed_chain)?;
                    } else {
                        excerpt.add_residues(file, &atoms, operator, &classes)?;
                    }
                    excerpt.add_bonds(first, &bonds)?;
                }
            }
        }
        Ok(excerpt)
    }

    /// The number of its atoms.
    pub fn atom_count(&self) -> usize {
        self.atoms.len()
    }

    /// The bonds between some sorted atoms of a file, by their places among those. Perceived coordination is left out.
    fn bonds_among(&mut self, file: usize, atoms: &[u32]) -> Result<Vec<Bond>, Stopped> {
        let PlacedFile { structure, bonds, .. } = &self.files[file];
        let covalent = bonds.iter().filter(|bond| bond.kind != BondKind::Coordination);
        let stated = structure.bonds.iter().filter(|bond| bond.kind == BondKind::Coordination);
        let mut among = Vec::new();
        for bond in covalent.chain(stated) {
            let [Ok(first), Ok(second)] = bond.atoms.map(|atom| atoms.binary_search(&atom)) else { continue };
            if first == second || wraps(structure, *bond) {
                self.has_wrapping_bonds = true;
            } else {
                among.try_push(Bond::new(first as u32, second as u32, bond.kind))?;
            }
        }
        Ok(Bond::distinct(among))
    }

    fn add_residues(
        &mut self,
        file: usize,
        mut atoms: &[u32],
        operator: &DAffine3,
        classes: &[ResidueClass],
    ) -> Result<(), Stopped> {
        let structure = &*self.files[file].structure;
        let mut chains = HashMap::new();
        let mut previous = None;
        while let Some(&first) = atoms.first() {
            let residue = structure.residue_of(first).unwrap_or(0);
            let end = structure.residue_atoms(residue).end;
            let (own, rest) = atoms.split_at(atoms.partition_point(|&atom| atom < end));
            atoms = rest;
            let [name, segment] = structure.chain_names(first);
            let chain = *chains.entry(name).or_insert(self.chains.len());
            if chain == self.chains.len() {
                self.chains.try_push(ExcerptChain { name, entity: structure.chains.entity(name) })?;
            }
            let class = classes[residue];
            let is_hetero = structure.hetero.get(first as usize).copied();
            let secondary = structure.secondary.get(residue).copied().unwrap_or_default();
            let numbers = &structure.residues.numbers;
            let continues_secondary = previous.replace(residue).is_some_and(|previous| match secondary {
                Secondary::Strand => numbers[previous].abs_diff(numbers[residue]) <= 1,
                _ => previous + 1 == residue && structure.helix_starts.binary_search(&(residue as u32)).is_err(),
            });
            let added = self.add_atoms(structure, own, operator);
            self.residues.try_push(ExcerptResidue {
                file,
                chain,
                atoms: added,
                segment,
                name: structure.residues.names.get(residue),
                number: structure.residues.numbers[residue],
                insertion: structure.residues.insertions[residue],
                class,
                secondary,
                continues_secondary,
                is_hetero: is_hetero.unwrap_or(!ResidueClass::POLYMERS.contains(&class)),
            })?;
        }
        Ok(())
    }

    /// Adds atoms of a file without residues as one. All such residues are numbered along one chain.
    fn add_molecule(
        &mut self,
        file: usize,
        atoms: &[u32],
        operator: &DAffine3,
        last: &mut Option<usize>,
    ) -> Result<(), Stopped> {
        let structure = &*self.files[file].structure;
        let before = last.replace(self.residues.len()).map(|last| &self.residues[last]);
        let chain = before.map_or(self.chains.len(), |before| before.chain);
        let number = before.map_or(1, |before| before.number + 1);
        if before.is_none() {
            self.chains.try_push(ExcerptChain { name: "", entity: "" })?;
        }
        let added = self.add_atoms(structure, atoms, operator);
        if atoms.len() <= MAX_NUMBERED_ATOMS && structure.names.table().len() < structure.len() {
            let mut counts = [0; Element::COUNT];
            for atom in &mut self.atoms[added.clone()] {
                let count = &mut counts[structure.elements[atom.index as usize].index()];
                *count += 1;
                atom.ordinal = *count;
            }
        }
        self.residues.try_push(ExcerptResidue {
            file,
            chain,
            atoms: added,
            segment: "",
            name: UNKNOWN_LIGAND,
            number,
            insertion: 0,
            class: ResidueClass::Ligand,
            secondary: Secondary::Loop,
            continues_secondary: false,
            is_hetero: true,
        })
    }

    /// Adds the atoms of the next residue, and gives their places.
    fn add_atoms(&mut self, structure: &Structure, atoms: &[u32], operator: &DAffine3) -> Range<usize> {
        let start = self.atoms.len();
        let residue = self.residues.len() as u32;
        self.atoms.extend(atoms.iter().map(|&index| ExcerptAtom {
            index,
            residue,
            position: operator.transform_point3(structure.positions[index as usize].as_dvec3()),
            ordinal: 0,
        }));
        start..self.atoms.len()
    }

    fn add_bonds(&mut self, first: usize, bonds: &[Bond]) -> Result<(), Stopped> {
        for bond in bonds {
            let atoms = bond.atoms.map(|atom| first + atom as usize);
            let is_listed = !self.is_implied(atoms);
            self.bonds.try_push(ExcerptBond { atoms, kind: bond.kind, is_listed })?;
        }
        Ok(())
    }

    /// Whether a bond lies within a water or a standard residue of a polymer, or joins one of those to the next.
    fn is_implied(&self, atoms: [usize; 2]) -> bool {
        let is_standard = |atom: usize| {
            let residue = self.residue(atom);
            let is_known = residue.class == ResidueClass::Water || residue.is_polymer() && !residue.is_hetero;
            is_known && self.element(atom) != Element::X
        };
        let [first, second] = atoms.map(|atom| self.atoms[atom].residue);
        let is_link = || first + 1 == second && POLYMER_LINKS.contains(&atoms.map(|atom| self.own_name(atom)));
        atoms.into_iter().all(is_standard) && (first == second || is_link())
    }
}

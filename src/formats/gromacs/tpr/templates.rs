//! One molecule of each type in a TPR file, with its elements and its chemical bonds.

use std::ops::Range;

use glam::Vec3;

use super::functions::Link;
use super::topology::{AtomRecord, MoleculeType, Pair, ResidueRecord, Topology};
use crate::formats::reading::{Result, StructureBuilder, element_of_mass};
use crate::model::{Bond, BondKind, Element, Labels};
use crate::progress::memory::{TryCollect, TryGrow};

/// A lighter particle may be a united atom.
const MIN_BEAD_MASS: f64 = 20.0;
/// The types of the dummy masses that carry a CH₃ or NH₃ whose hydrogens are virtual sites begin so.
const DUMMY_MASS_TYPES: [&str; 2] = ["MCH3", "MNH"];
/// A constraint that is longer by this than the sum of covalent radii fixes an angle.
const MAX_STRETCH: f32 = 0.45;
/// A longer bond between residues that are no neighbours is a spring of an elastic network.
const MAX_CROSS_LINK: f32 = 5.0;
/// The same between Martini's backbone beads, whose only such bond is the one that closes a ring.
const MAX_BACKBONE_LINK: f32 = 3.7;

/// The rows of all types, one after another.
#[derive(Default)]
pub struct Templates {
    /// Without positions or bonds.
    pub builder: StructureBuilder,
    pub charges: Vec<f32>,
    pub masses: Vec<f32>,
    /// The force field's names for the types of the atoms.
    pub atom_types: Labels,
    /// Whether the model is coarse-grained.
    pub are_beads: bool,
    pub molecules: Vec<Template>,
}

pub struct Template {
    /// Its rows.
    pub atoms: Range<usize>,
    pub residues: Range<usize>,
    /// By its own atoms, counted from 0.
    pub bonds: Vec<Bond>,
}

impl Templates {
    pub fn of(topology: &Topology) -> Result<Self> {
        let beads = topology.total(|kind| kind.atoms.iter().filter(|atom| atom.is_bead()).count())?;
        let are_beads = beads > topology.total(|kind| kind.atoms.len())? / 2;
        let mut templates = Self { are_beads, ..Self::default() };
        topology.molecule_types.iter().try_for_each(|kind| templates.add_molecule(kind))?;
        Ok(templates)
    }

    fn add_molecule(&mut self, kind: &MoleculeType) -> Result<()> {
        let first_atom = self.builder.structure.len();
        let first_residue = self.builder.structure.residue_count();
        for run in kind.atoms.chunk_by(|a, b| a.residue == b.residue) {
            let ResidueRecord { name, number, insertion } = kind.residues[run[0].residue];
            let insertion = if insertion.is_ascii_graphic() { insertion } else { 0 };
            let start = self.builder.structure.len() as u32;
            self.builder.structure.residues.push(start, name.as_bytes(), number, insertion)?;
            run.iter().try_for_each(|atom| self.add_atom(atom))?;
        }
        let structure = &self.builder.structure;
        let elements = &structure.elements[first_atom..];
        let pairs = kind.pairs.iter().filter(|pair| is_chemical(pair, &kind.atoms, elements));
        Ok(self.molecules.try_push(Template {
            atoms: first_atom..structure.len(),
            residues: first_residue..structure.residue_count(),
            bonds: bonds(pairs)?,
        })?)
    }

    fn add_atom(&mut self, atom: &AtomRecord) -> Result<()> {
        let name = atom.name.as_bytes();
        match atom.stated_element().or((self.are_beads || atom.is_dummy_mass()).then_some(Element::X)) {
            Some(element) => self.builder.push_atom(name, Some(element), Vec3::ZERO)?,
            None => self.builder.push_atom_of_mass(name, atom.mass)?,
        }
        self.atom_types.push(atom.type_name.as_bytes())?;
        self.charges.try_push(atom.charge as f32)?;
        Ok(self.masses.try_push(atom.mass as f32)?)
    }
}

impl AtomRecord<'_> {
    fn stated_element(&self) -> Option<Element> {
        u16::try_from(self.atomic_number).ok().filter(|&number| number > 0).and_then(Element::from_number)
    }

    /// Beads have whole masses, which may be an element's by chance: a small one's 45 is scandium's.
    fn is_bead(&self) -> bool {
        self.stated_element().is_none()
            && self.mass >= MIN_BEAD_MASS
            && (self.mass.fract() == 0.0 || element_of_mass(self.mass).is_none())
    }

    fn is_dummy_mass(&self) -> bool {
        DUMMY_MASS_TYPES.iter().any(|start| self.type_name.starts_with(start))
    }
}

pub fn bonds<'a>(pairs: impl Iterator<Item = &'a Pair>) -> Result<Vec<Bond>> {
    let bonds = pairs.map(|&Pair { atoms: [a, b], .. }| Bond::new(a as u32, b as u32, BondKind::Single));
    Ok(Bond::distinct(bonds.try_collect_vec()?))
}

/// Whether a pair of a molecule's atoms is a chemical bond, and neither holds an angle nor is part of an elastic network.
fn is_chemical(pair: &Pair, atoms: &[AtomRecord], elements: &[Element]) -> bool {
    let [a, b] = pair.atoms.map(|atom| &atoms[atom]);
    let elements = pair.atoms.map(|atom| elements[atom]);
    let may_fix_angle = elements == [Element::H; 2] || pair.link == Link::Constraint && !elements.contains(&Element::X);
    let fixes_angle =
        may_fix_angle && pair.length > elements[0].covalent_radius() + elements[1].covalent_radius() + MAX_STRETCH;
    let longest = if a.name == "BB" && b.name == "BB" { MAX_BACKBONE_LINK } else { MAX_CROSS_LINK };
    let is_elastic = a.residue.abs_diff(b.residue) > 1 && pair.length > longest;
    !(fixes_angle || is_elastic || a.is_dummy_mass() || b.is_dummy_mass())
}

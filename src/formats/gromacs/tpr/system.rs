//! From the molecule types of a TPR file to the atoms of its whole system.

use std::iter;
use std::ops::Range;

use glam::Vec3;

use super::templates::{Template, Templates, bonds};
use super::topology::Topology;
use crate::formats::reading::{ElementSource, Result, Scanner, StructureBuilder, mark_as_beads};
use crate::model::{Bond, Labels, Structure, Values};
use crate::progress::memory::{self, TryGrow};

/// The system whose atoms have these positions.
pub fn structure(topology: &Topology, positions: Vec<Vec3>, input: &mut Scanner) -> Result<Structure> {
    let templates = Templates::of(topology)?;
    let system = System { topology, templates: &templates };
    let StructureBuilder { structure: template, element_sources, .. } = &templates.builder;
    let atoms = |molecule: &Template| molecule.atoms.clone();
    let residues = |molecule: &Template| molecule.residues.clone();

    let mut builder = StructureBuilder::default();
    if element_sources.iter().any(|&source| source != ElementSource::Stated) {
        builder.element_sources = system.repeated(element_sources, atoms)?;
    }
    builder.add_column("mol", Values::Integer(system.molecule_numbers(positions.len())?.into()));
    builder.add_column("type", Values::Text(system.repeated_labels(&templates.atom_types, atoms)?));
    builder.add_column("charge", Values::Real(system.repeated(&templates.charges, atoms)?.into()));
    builder.add_column("mass", Values::Real(system.repeated(&templates.masses, atoms)?.into()));

    let structure = &mut builder.structure;
    structure.positions = positions.into();
    structure.elements = system.repeated(&template.elements, atoms)?;
    structure.names = system.repeated_labels(&template.names, atoms)?;
    structure.residues.names = system.repeated_labels(&template.residues.names, residues)?;
    structure.residues.insertions = system.repeated(&template.residues.insertions, residues)?;
    system.add_molecules(structure)?;
    if templates.are_beads {
        mark_as_beads(structure)?;
    }
    Ok(Structure { title: topology.title.into(), bonds_complete: true, ..builder.finish(input)? })
}

struct System<'a> {
    topology: &'a Topology<'a>,
    templates: &'a Templates,
}

impl System<'_> {
    /// Each block's template and number of molecules.
    fn blocks(&self) -> impl Iterator<Item = (&Template, usize)> {
        self.topology.blocks.iter().map(|block| (&self.templates.molecules[block.molecule_type], block.molecules))
    }

    /// The sum over all molecules of some count of their templates.
    fn total(&self, count: impl Fn(&Template) -> usize) -> usize {
        let counts = self.blocks().map(|(template, molecules)| molecules.saturating_mul(count(template)));
        counts.fold(0, usize::saturating_add)
    }

    /// A column of the templates, with the rows of each molecule in turn.
    fn repeated<T: Copy>(&self, column: &[T], rows: impl Fn(&Template) -> Range<usize>) -> Result<Vec<T>> {
        let mut values = memory::with_capacity(self.total(|template| rows(template).len()))?;
        for (template, molecules) in self.blocks() {
            let start = values.len();
            let end = start + molecules * rows(template).len();
            values.extend_from_slice(&column[rows(template)]);
            // Doubling makes few and long copies of a small molecule.
            while values.len() < end {
                values.extend_from_within(start..values.len().min(start + end - values.len()));
            }
        }
        Ok(values)
    }

    fn repeated_labels(&self, labels: &Labels, rows: impl Fn(&Template) -> Range<usize>) -> Result<Labels> {
        let mut repeated = labels.try_clone()?;
        *repeated.codes_mut() = self.repeated(labels.codes(), rows)?;
        Ok(repeated)
    }

    /// The molecule of each of so many atoms, counted from 1.
    fn molecule_numbers(&self, atoms: usize) -> Result<Vec<i32>> {
        let mut numbers = memory::with_capacity(atoms)?;
        let sizes = self.blocks().flat_map(|(template, molecules)| iter::repeat_n(template.atoms.len(), molecules));
        sizes.zip(1..).for_each(|(size, number)| numbers.resize(numbers.len() + size, number));
        Ok(numbers)
    }

    /// Adds what differs from one molecule of a type to the next: where its residues start, their numbers, and its bonds.
    /// Each block is a segment.
    fn add_molecules(&self, structure: &mut Structure) -> Result<()> {
        let residues = &self.templates.builder.structure.residues;
        let outer_bonds = bonds(self.topology.outer_pairs.iter())?;
        let mut starts = memory::with_capacity(structure.residues.names.len())?;
        let mut numbers = memory::with_capacity(structure.residues.names.len())?;
        let mut bonds =
            memory::with_capacity(self.total(|template| template.bonds.len()).saturating_add(outer_bonds.len()))?;
        // As in GROMACS's own output, molecules of one residue are numbered on from the highest number of any other.
        let is_one_molecule = self.total(|_| 1) == 1;
        let keeps_numbers = |template: &Template| template.residues.len() > 1 || is_one_molecule;
        let numbers_of = |template: &Template| &residues.numbers[template.residues.clone()];
        let kept = self.templates.molecules.iter().filter(|template| keeps_numbers(template)).flat_map(numbers_of);
        let mut last_number = kept.copied().fold(0, i32::max);

        let mut first_atom = 0;
        for (block, (template, molecules)) in self.topology.blocks.iter().zip(self.blocks()) {
            structure.chains.starts.try_push(first_atom)?;
            structure.chains.names.push(b"")?;
            structure.chains.segments.push(self.topology.molecule_types[block.molecule_type].name.as_bytes())?;
            for _ in 0..molecules {
                let own_starts = residues.starts[template.residues.clone()].iter();
                starts.extend(own_starts.map(|start| start - template.atoms.start as u32 + first_atom));
                if keeps_numbers(template) {
                    numbers.extend_from_slice(numbers_of(template));
                } else {
                    last_number = last_number.wrapping_add(1);
                    numbers.push(last_number);
                }
                let moved = |bond: &Bond| Bond { atoms: bond.atoms.map(|atom| first_atom + atom), ..*bond };
                bonds.extend(template.bonds.iter().map(moved));
                first_atom += template.atoms.len() as u32;
            }
        }
        bonds.extend(outer_bonds);
        structure.residues.starts = starts.into();
        structure.residues.numbers = numbers.into();
        structure.bonds = bonds.into();
        Ok(())
    }
}

//! The topology of a TPR file: each type of molecule once, and how many of each follow one another.

use super::functions::{Function, Link, functions};
use super::input::TprInput;
use crate::formats::gromacs::gro::ANGSTROMS_PER_NANOMETRE;
use crate::formats::reading::{Result, fail};
use crate::progress::memory::{self, TryCollect, TryGrow};

// The versions of the format at which parts of the topology came or went.
const WITHOUT_IMPLICIT_SOLVENT: i32 = 113;
const WITH_EXCLUSION_GROUP: i32 = 120;
const WITHOUT_ATOM_TYPES: i32 = 128;
/// The reals that each atom type had for an implicit solvent.
const SOLVENT_PARAMETERS: usize = 5;
/// The reals at each point of a correction map: its value and three derivatives.
const MAP_VALUES: usize = 4;
/// The ways in which atoms are grouped: for thermostats, for energies and so on.
const GROUP_KINDS: usize = 10;

pub struct Topology<'a> {
    pub title: &'a str,
    pub molecule_types: Vec<MoleculeType<'a>>,
    /// None is empty.
    pub blocks: Vec<Block>,
    /// Those between molecules, by the atoms of the whole system.
    pub outer_pairs: Vec<Pair>,
}

pub struct MoleculeType<'a> {
    pub name: &'a str,
    pub atoms: Vec<AtomRecord<'a>>,
    pub residues: Vec<ResidueRecord<'a>>,
    /// By its own atoms, counted from 0.
    pub pairs: Vec<Pair>,
}

/// Molecules of one type that follow one another.
pub struct Block {
    pub molecule_type: usize,
    pub molecules: usize,
}

pub struct AtomRecord<'a> {
    pub name: &'a str,
    pub type_name: &'a str,
    pub mass: f64,
    pub charge: f64,
    /// Its place in the molecule.
    pub residue: usize,
    /// It is 0 or less where the force field gives none.
    pub atomic_number: i32,
}

#[derive(Clone, Copy)]
pub struct ResidueRecord<'a> {
    pub name: &'a str,
    pub number: i32,
    pub insertion: u8,
}

/// Two atoms that an interaction joins.
pub struct Pair {
    pub atoms: [usize; 2],
    pub link: Link,
    /// At rest, or 0 if the interaction states none.
    pub length: f32,
}

/// The tables to which the rest of the topology refers.
struct Tables<'a> {
    names: &'a [String],
    functions: Vec<Function>,
    /// The first real of each set of parameters, as a length in angstroms.
    lengths: Vec<f32>,
}

/// All names of a topology, with which it begins.
pub fn read_names(input: &mut TprInput) -> Result<Vec<String>> {
    list(input.count("names")?, || input.string())
}

impl<'a> Topology<'a> {
    /// Reads what follows the names, for so many atoms.
    pub fn read(input: &mut TprInput, names: &'a [String], atoms: usize) -> Result<Self> {
        let mut tables = Tables { names, functions: functions(input.version), lengths: Vec::new() };
        let title = tables.name(input)?;
        tables.read_parameters(input)?;
        let molecule_types = list(input.count("molecule types")?, || tables.molecule_type(input))?;
        let mut blocks = list(input.count("blocks")?, || block(input, molecule_types.len()))?;
        blocks.retain(|block| block.molecules > 0 && !molecule_types[block.molecule_type].atoms.is_empty());
        let mut topology = Self { title, molecule_types, blocks, outer_pairs: Vec::new() };
        let found = topology.total(|kind| kind.atoms.len())?;
        if found != atoms || input.count("atoms")? != atoms {
            fail!("the header promises {atoms} atoms, but the molecules have {found}");
        }
        if input.flag()? {
            topology.outer_pairs = tables.pairs(input, atoms)?;
        }
        skip_rest(input).map(|()| topology)
    }

    /// The sum over all molecules of some count of their types.
    pub fn total(&self, count: impl Fn(&MoleculeType) -> usize) -> Result<usize> {
        let by_type = self.molecule_types.iter().map(count).try_collect_vec()?;
        let by_block = self.blocks.iter().map(|block| block.molecules * by_type[block.molecule_type]);
        Ok(by_block.fold(0, usize::saturating_add))
    }
}

impl<'a> Tables<'a> {
    fn name(&self, input: &mut TprInput) -> Result<&'a str> {
        Ok(&self.names[input.index(self.names.len(), "name")?])
    }

    fn molecule_type(&self, input: &mut TprInput) -> Result<MoleculeType<'a>> {
        let name = self.name(input)?;
        let atom_count = input.count("atoms")?;
        let residue_count = input.count("residues")?;
        let mut atoms = list(atom_count, || atom(input, residue_count))?;
        for atom in &mut atoms {
            atom.name = self.name(input)?;
        }
        for atom in &mut atoms {
            atom.type_name = self.name(input)?;
        }
        // The types in state B of a free-energy calculation.
        input.skip_integers(atom_count)?;
        let residues = list(residue_count, || {
            Ok(ResidueRecord { name: self.name(input)?, number: input.integer()?, insertion: input.byte()? })
        })?;
        let pairs = self.pairs(input, atom_count)?;
        let charge_groups = input.count("charge groups")?;
        input.skip_integers(charge_groups + 1)?;
        let exclusion_lists = input.count("lists of exclusions")?;
        let exclusions = input.count("exclusions")?;
        input.skip_integers(exclusion_lists + 1 + exclusions)?;
        Ok(MoleculeType { name, atoms, residues, pairs })
    }

    fn read_parameters(&mut self, input: &mut TprInput) -> Result<()> {
        let _atom_types = input.integer()?;
        let kinds = list(input.count("parameters")?, || input.index(self.functions.len(), "interaction function"))?;
        // The power of repulsion, and the scale of charges three bonds apart.
        input.skip(1, size_of::<f64>())?;
        input.skip_reals(1)?;
        self.lengths = memory::with_capacity(kinds.len())?;
        for kind in kinds {
            let Function { reals, integers, link, .. } = self.functions[kind];
            let has_length = matches!(link, Some(Link::Bond | Link::Constraint));
            self.lengths.push(if has_length { input.real()? as f32 * ANGSTROMS_PER_NANOMETRE } else { 0.0 });
            input.skip_reals(reals - usize::from(has_length))?;
            input.skip_integers(integers)?;
        }
        Ok(())
    }

    /// Reads a list of interactions for each function, among so many atoms, and gives the pairs that they join.
    fn pairs(&self, input: &mut TprInput, atoms: usize) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for function in &self.functions {
            let numbers = input.count("interactions")?;
            let Some(link) = function.link else {
                input.skip_integers(numbers)?;
                continue;
            };
            // An interaction is its set of parameters, its first atom, and that atom's partners.
            let partners = if link == Link::Settle { 2 } else { 1 };
            if !numbers.is_multiple_of(2 + partners) {
                fail!("the list of {} ends within an interaction", function.name);
            }
            for _ in 0..numbers / (2 + partners) {
                let length = self.lengths[input.index(self.lengths.len(), "set of parameters")?];
                let first = input.index(atoms, "atom")?;
                for _ in 0..partners {
                    pairs.try_push(Pair { atoms: [first, input.index(atoms, "atom")?], link, length })?;
                }
            }
        }
        Ok(pairs)
    }
}

/// So many items. The count may be wrong, so memory is taken only as they arrive.
fn list<T>(count: usize, mut item: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for _ in 0..count {
        items.try_push(item()?)?;
    }
    Ok(items)
}

/// An atom of a molecule that has so many residues. Its names come later.
fn atom<'a>(input: &mut TprInput, residues: usize) -> Result<AtomRecord<'a>> {
    let mass = input.real()?;
    let charge = input.real()?;
    // The same in state B, its type in both states, and whether it is a shell or a virtual site.
    input.skip_reals(2)?;
    input.skip(2, size_of::<u16>())?;
    input.skip_integers(1)?;
    let residue = input.index(residues, "residue")?;
    Ok(AtomRecord { name: "", type_name: "", mass, charge, residue, atomic_number: input.integer()? })
}

fn block(input: &mut TprInput, molecule_types: usize) -> Result<Block> {
    let molecule_type = input.index(molecule_types, "molecule type")?;
    let molecules = input.count("molecules")?;
    let _atoms_in_each = input.integer()?;
    for _state in ["A", "B"] {
        input.skip_list(3 * input.real_bytes, "restrained positions")?;
    }
    Ok(Block { molecule_type, molecules })
}

/// Passes over atom types, correction maps and groups.
fn skip_rest(input: &mut TprInput) -> Result<()> {
    if input.version < WITHOUT_ATOM_TYPES {
        let types = input.count("atom types")?;
        input.skip_integers(types)?;
        input.skip_reals(if input.version < WITHOUT_IMPLICIT_SOLVENT { SOLVENT_PARAMETERS * types } else { 0 })?;
    }
    let maps = input.count("correction maps")?;
    let edge = input.count("points along a correction map")?;
    input.skip_reals((MAP_VALUES * maps).saturating_mul(edge * edge))?;
    for _ in 0..GROUP_KINDS {
        input.skip_list(size_of::<i32>(), "groups")?;
    }
    input.skip_list(size_of::<i32>(), "names of groups")?;
    for _ in 0..GROUP_KINDS {
        input.skip_list(size_of::<u8>(), "atoms in groups")?;
    }
    if input.version >= WITH_EXCLUSION_GROUP {
        let excluded = input.long_count()?;
        input.skip_integers(excluded)?;
    }
    Ok(())
}

//! The lines of a PDB file that are not about single atoms: title, cell, links and assemblies.

use glam::{BVec3, DAffine3, DVec3, DVec4};

use super::compounds;
use super::numbering::{serial, unmarked};
use crate::formats::reading::{
    AtomAddress, ChainLookup, Fields, Location, NamedBond, ReadError, Result, SecondaryRange, assign_secondary,
    columns, helix_of_class, operator_of_rows, real,
};
use crate::model::{
    Assembly, AssemblyPart, BondKind, Cell, Crystal, MAX_COPIES, NCS, Secondary, Structure, is_in_range, printable,
};
use crate::progress::memory::{self, TryCollect, TryGrow, bytes_of};

/// A list of chains, and the rows of the `BIOMT` matrices to apply to them.
#[derive(Clone, Default)]
struct BiomtGroup {
    chains: String,
    rows: Vec<Option<DVec4>>,
}

/// The operators of some rows, three to each. None if any is damaged.
fn operators(rows: &[Option<DVec4>]) -> Result<Option<Vec<DAffine3>>> {
    let matrices = rows.chunks(3);
    let operators = matrices.clone().map_while(operator).try_collect_vec()?;
    Ok((operators.len() == matrices.len()).then_some(operators))
}

fn operator(rows: &[Option<DVec4>]) -> Option<DAffine3> {
    let [Some(x), Some(y), Some(z)] = *rows else { return None };
    Some(operator_of_rows([x, y, z])).filter(is_in_range)
}

/// The row of a matrix in a `SCALE` or `MTRIX` line.
fn matrix_row(line: &[u8]) -> Option<DVec4> {
    let [x, y, z, shift] = [10..20, 20..30, 30..40, 40..55].map(|range| real(columns(line, range)));
    Some(DVec4::new(x?, y?, z?, shift?))
}

/// An assembly, as `REMARK 350` states it.
#[derive(Clone)]
struct Biomolecule {
    id: String,
    groups: Vec<BiomtGroup>,
}

/// The columns in which a line gives the chain and the number of a residue.
struct ResidueColumns {
    chain: usize,
    number: usize,
}

const HELIX_ENDS: [ResidueColumns; 2] =
    [ResidueColumns { chain: 19, number: 21 }, ResidueColumns { chain: 31, number: 33 }];
const SHEET_ENDS: [ResidueColumns; 2] =
    [ResidueColumns { chain: 21, number: 22 }, ResidueColumns { chain: 32, number: 33 }];

#[derive(Clone, Default)]
pub struct PdbHeader {
    title: String,
    /// The title is that of an earlier model.
    title_is_inherited: bool,
    /// The text of the `COMPND` lines.
    compounds: String,
    cell: Option<Cell>,
    /// The cell is that of a crystal structure, and not the box of a simulation.
    is_crystal: bool,
    space_group: String,
    scale_rows: [Option<DVec4>; 3],
    /// The rows of the `MTRIX` matrices whose copies the file does not hold.
    ncs_rows: Vec<Option<DVec4>>,
    pub is_by_openmm: bool,
    assemblies: Vec<Biomolecule>,
    pub links: Vec<NamedBond>,
    ranges: Vec<SecondaryRange>,
}

impl PdbHeader {
    /// The header with which a later model starts.
    pub fn inherited(&self) -> Result<Self> {
        Ok(Self { title_is_inherited: true, ..self.try_clone()? })
    }

    pub fn try_clone(&self) -> Result<Self> {
        let _claim = memory::claim(self.bytes())?;
        Ok(self.clone())
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let groups = self.assemblies.iter().flat_map(|assembly| &assembly.groups);
        let matrices = groups.map(|group| group.chains.capacity() + bytes_of(&group.rows));
        let ends =
            self.links.iter().flat_map(|link| &link.ends).chain(self.ranges.iter().flat_map(|range| &range.ends));
        let names = ends.map(|end| end.chain.capacity() + end.name.capacity());
        let lists =
            bytes_of(&self.assemblies) + bytes_of(&self.links) + bytes_of(&self.ranges) + bytes_of(&self.ncs_rows);
        self.title.capacity() + self.compounds.capacity() + lists + matrices.chain(names).sum::<usize>()
    }

    pub fn line(&mut self, line: &[u8]) -> Result<()> {
        match columns(line, 0..6) {
            // Another entry begins.
            b"HEADER" if self.title_is_inherited => *self = Self::default(),
            b"TITLE " => {
                if std::mem::take(&mut self.title_is_inherited) {
                    self.title.clear();
                }
                self.title.extend([" ", &printable(columns(line, 10..80))]);
            }
            b"COMPND" => compounds::extend(&mut self.compounds, columns(line, 10..80)),
            b"CRYST1" => {
                let vector =
                    |ranges: [_; 3]| DVec3::from(ranges.map(|range| real(columns(line, range)).unwrap_or(0.0)));
                let lengths = vector([6..15, 15..24, 24..33]);
                let angles = vector([33..40, 40..47, 47..54]);
                self.cell = Cell::from_parameters(lengths, angles, BVec3::TRUE);
                self.space_group = printable(columns(line, 55..66));
                self.is_crystal |= !matches!(&*self.space_group, "" | "P 1" | "P1");
            }
            b"EXPDTA" => self.is_crystal = true,
            [b'S', b'C', b'A', b'L', b'E', row @ b'1'..=b'3'] => {
                self.is_crystal = true;
                self.scale_rows[usize::from(row - b'1')] = matrix_row(line);
            }
            b"MTRIX1" | b"MTRIX2" | b"MTRIX3" if columns(line, 55..60).trim_ascii() != b"1" => {
                self.ncs_rows.try_push(matrix_row(line))?
            }
            b"HELIX " => {
                if let Some(kind) = helix_of_class(columns(line, 38..40)) {
                    self.secondary_range(line, HELIX_ENDS, kind)?
                }
            }
            b"SHEET " => self.secondary_range(line, SHEET_ENDS, Secondary::Strand)?,
            b"SSBOND" => self.link(line, [15, 29].map(|chain| address(line, chain, chain + 2, b"SG ")))?,
            b"LINK  " => {
                self.link(line, [12, 42].map(|name| address(line, name + 9, name + 10, columns(line, name..name + 5))))?
            }
            b"REMARK" if columns(line, 11..30) == b"CREATED WITH OPENMM" => self.is_by_openmm = true,
            b"REMARK" if columns(line, 6..10) == b" 350" => {
                self.assembly_line(columns(line, 10..72).trim_ascii(), line)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Keeps a link, unless it leads to a symmetry mate.
    fn link(&mut self, line: &[u8], ends: [Option<AtomAddress>; 2]) -> Result<()> {
        let [from, to] = [59..65, 66..72].map(|range| columns(line, range).trim_ascii());
        if let [Some(a), Some(b)] = ends
            && (from == to || from.is_empty() || to.is_empty())
        {
            self.links.try_push(NamedBond { ends: [a, b], kind: BondKind::Single })?;
        }
        Ok(())
    }

    /// Keeps a helix or strand, whose ends have their chains and numbers in these columns.
    fn secondary_range(&mut self, line: &[u8], ends: [ResidueColumns; 2], kind: Secondary) -> Result<()> {
        if let [Some(from), Some(to)] = ends.map(|ResidueColumns { chain, number }| address(line, chain, number, b" "))
        {
            self.ranges.try_push(SecondaryRange { ends: [from, to], kind })?;
        }
        Ok(())
    }

    fn assembly_line(&mut self, text: &[u8], line: &[u8]) -> Result<()> {
        let (key, value) = text.split_at(text.iter().position(|&byte| byte == b':').map_or(0, |colon| colon + 1));
        if key == b"BIOMOLECULE:" {
            return Ok(self.assemblies.try_push(Biomolecule { id: printable(value), groups: Vec::new() })?);
        }
        let Some(Biomolecule { groups, .. }) = self.assemblies.last_mut() else { return Ok(()) };
        if key.starts_with(b"APPLY") && key.ends_with(b"CHAINS:") {
            groups.try_push(BiomtGroup::default())?;
        }
        let Some(group) = groups.last_mut() else { return Ok(()) };
        if key.ends_with(b"CHAINS:") {
            group.chains.extend([",", &printable(value)]);
        } else if text.starts_with(b"BIOMT") {
            group.rows.try_push(Fields(columns(line, 23..line.len())).reals("").ok().map(DVec4::from))?;
        }
        Ok(())
    }

    /// Gives the structure its title, cell, helices, strands and assemblies, and gives any warnings.
    pub fn apply_to(&self, structure: &mut Structure) -> Result<Vec<String>> {
        structure.title = self.title.trim().to_owned();
        structure.chains.entities = compounds::entities(&self.compounds);
        assign_secondary(structure, &self.ranges)?;
        structure.is_predicted =
            ["ALPHAFOLD", "ESMFOLD"].iter().any(|name| self.title.contains(name)) && self.title.contains("PREDICTION");
        structure.cell = self.cell.map(|cell| Cell { periodic: BVec3::splat(!self.is_crystal), ..cell });
        structure.crystal =
            Crystal { space_group: self.space_group.clone(), scale: operator(&self.scale_rows), ..Crystal::default() };
        let rows = self.assemblies.iter().flat_map(|assembly| &assembly.groups).map(|group| group.rows.len());
        if rows.sum::<usize>() > 3 * MAX_COPIES {
            return Err(
                ReadError::new(format_args!("the assemblies have more than {MAX_COPIES} operators")).at(Location::File)
            );
        }

        let mut chains = ChainLookup::new(structure, &structure.chains.names)?;
        let mut assemblies = Vec::new();
        let mut warnings = Vec::new();
        for Biomolecule { id, groups } in &self.assemblies {
            let mut part = |group: &BiomtGroup| {
                let atoms = chains.atoms(&group.chains)?;
                Ok(operators(&group.rows)?.map(|operators| AssemblyPart { atoms, operators }))
            };
            match groups.iter().map(&mut part).collect::<Result<_>>()? {
                Some(parts) => assemblies.extend(Assembly::new(id, parts)),
                None => warnings.push(format!("assembly {id} is left out, because a BIOMT matrix is damaged")),
            }
        }
        match operators(&self.ncs_rows)? {
            Some(operators) => assemblies.extend(Assembly::of_ncs(structure.len(), operators)),
            None => warnings.push(format!("assembly {NCS} is left out, because a MTRIX matrix is damaged")),
        }
        structure.assemblies = assemblies;
        Ok(warnings)
    }
}

/// The atom whose chain and residue number start in these columns. `name` ends in its altloc.
fn address(line: &[u8], chain: usize, number: usize, name: &[u8]) -> Option<AtomAddress> {
    let letter = |byte: Option<&u8>| byte.copied().filter(u8::is_ascii_graphic).unwrap_or(0);
    let (altloc, name) = name.split_last()?;
    Some(AtomAddress {
        chain: printable(columns(line, chain - 1..chain + 1)),
        number: unmarked(serial(columns(line, number..number + 4))?),
        insertion: letter(line.get(number + 4)),
        name: printable(name),
        altloc: letter(Some(altloc)),
    })
}

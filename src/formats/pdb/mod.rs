//! The PDB format, and PQR and PDBQT, which differ from it in their atom lines.
//!
//! A record ends at `ENDMDL`, `END` or the next `MODEL`. Later models share the header of the first.

mod atoms;
mod compounds;
mod header;
mod numbering;
mod unit;

use std::sync::OnceLock;

use atoms::{ID_COLUMN, PdbDialect, is_atom, with_plain_blanks};
use header::PdbHeader;
use numbering::{ATOM_WIDTH, RESIDUE_WIDTH, renumber, serial};

use super::format::{AtomReader, Descriptor, Format, RecordReader};
use super::poses::PoseScan;
use super::reading::{AtomIdMap, LineRun, Result, Scanner, columns, fail, leading_letters, resolve_named_bonds};
use crate::model::{Bond, BondKind, Structure, Values};
use crate::progress::memory::{self, TryCollect, TryGrow, bytes_of};

impl Format {
    /// The Protein Data Bank's fixed columns.
    pub const PDB: Self = Self(&Descriptor {
        name: "pdb",
        description: "Protein Data Bank",
        extensions: &["pdb", "ent", "pdb1"],
        // NAMD writes its coordinates as text under the name of its binary ones.
        borrowed_extensions: &["coor"],
        joins_models: unit::is_unit_name,
        detect: |start| PdbDialect::of_lines(&start.lines) == Some(PdbDialect::Pdb),
        atoms: Some(AtomReader::Stateful(|| PdbReader::boxed(PdbDialect::Pdb))),
        needs_first_record: true,
        ..Descriptor::DEFAULT
    });

    /// PDB with charges and radii.
    pub const PQR: Self = Self(&Descriptor {
        name: "pqr",
        description: "PDB with charges and radii",
        extensions: &["pqr"],
        detect: |start| PdbDialect::of_lines(&start.lines) == Some(PdbDialect::Pqr),
        atoms: Some(AtomReader::Stateful(|| PdbReader::boxed(PdbDialect::Pqr))),
        needs_first_record: true,
        ..Descriptor::DEFAULT
    });

    /// AutoDock's PDB with charges and atom types.
    pub const PDBQT: Self = Self(&Descriptor {
        name: "pdbqt",
        description: "AutoDock poses",
        extensions: &["pdbqt"],
        detect: |start| PdbDialect::of_lines(&start.lines) == Some(PdbDialect::Pdbqt),
        atoms: Some(AtomReader::Stateful(|| PdbReader::boxed(PdbDialect::Pdbqt))),
        poses: Some(PoseScan::pdbqt_line),
        needs_first_record: true,
        ..Descriptor::DEFAULT
    });
}

/// What later models take from the first.
struct FirstModel {
    header: PdbHeader,
    atoms: usize,
    /// The bonds of the `CONECT` lines after the last model.
    shared_bonds: Vec<Bond>,
    ended: bool,
}

/// A bond of a `CONECT` line.
struct ConectBond {
    serials: [i32; 2],
    kind: BondKind,
}

struct PdbReader {
    dialect: PdbDialect,
    first: OnceLock<FirstModel>,
}

impl PdbReader {
    fn boxed(dialect: PdbDialect) -> Box<dyn RecordReader> {
        Box::new(Self { dialect, first: OnceLock::new() })
    }
}

impl RecordReader for PdbReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        if !input.joins_models {
            return read(input, self.dialect, &self.first);
        }
        let mut models = Vec::new();
        while let Some(model) = read(input, self.dialect, &self.first)? {
            models.try_push(model)?;
            input.frame += 1;
        }
        unit::join(models)
    }

    fn bytes(&self) -> usize {
        self.first.get().map_or(0, |first| first.header.bytes() + bytes_of(&first.shared_bonds))
    }
}

fn read(input: &mut Scanner, dialect: PdbDialect, first: &OnceLock<FirstModel>) -> Result<Option<Structure>> {
    let earlier = first.get().filter(|_| input.frame > 0);
    let mut header = earlier.map(|first| first.header.inherited()).transpose()?.unwrap_or_default();
    let mut builder = dialect.builder();
    let mut connections = Vec::new();
    let mut has_atoms = false;
    let mut expects_end = false;
    let mut ended = false;
    let mut more_models = false;

    let is_skimming = input.skimming;
    while let Some(line) = input.peek_line()? {
        if is_atom(line) && !ended {
            has_atoms = true;
            let mut among_atoms =
                |line: &[u8]| is_atom(line) || line.starts_with(b"ANISOU") || line.starts_with(b"TER");
            input.rows(LineRun::While(&mut among_atoms), &mut builder, |builder, line| dialect.row(builder, line))?;
            continue;
        }
        let line = &*with_plain_blanks(line);
        let keyword = leading_letters(columns(line, 0..7));
        match keyword {
            _ if !ended && is_pasted_atom(line) => {
                has_atoms = true;
                if !is_skimming && let Err(error) = dialect.row(&mut builder, line.trim_ascii_start()) {
                    return input.line().and(Err(error));
                }
            }
            _ if line.starts_with(b"CONECT") => read_conect(line, &mut connections)?,
            [] => {}
            _ if ended => break,
            b"MODEL" if has_atoms => break,
            b"MODEL" | b"HEADER" => expects_end = true,
            b"END" | b"ENDMDL" => {
                ended = has_atoms;
                more_models = keyword == b"ENDMDL";
            }
            _ => {}
        }
        header.line(line)?;
        input.line()?;
    }
    if !ended && input.is_at_end()? {
        match earlier {
            Some(first) if first.ended && has_atoms => fail!("the file ends inside a model"),
            None if expects_end && has_atoms => {
                input.warnings.push("there is no END, so the file may be cut short".into())
            }
            _ => {}
        }
    }
    if !has_atoms {
        return Ok(None);
    }

    let mut structure = builder.finish(input)?;
    let mut bonds = match earlier.filter(|first| !first.shared_bonds.is_empty()) {
        Some(first) if first.atoms == structure.len() => memory::cloned(&first.shared_bonds)?,
        Some(_) => Vec::new(),
        None => connection_bonds(&structure, &connections)?,
    };
    if input.frame == 0 {
        let mut shared_bonds = Vec::new();
        if more_models && connections.is_empty() {
            shared_bonds = connection_bonds(&structure, &trailing_connections(&input.tail()?)?)?;
            bonds = memory::cloned(&shared_bonds)?;
        }
        let header = header.try_clone()?;
        first.get_or_init(|| FirstModel { header, atoms: structure.len(), shared_bonds, ended });
    }
    // `CONECT` lines name atoms by their fields as written, so the numbers are settled only now.
    if let Some(Values::Integer(ids)) = structure.columns.get_mut(ID_COLUMN).map(|column| &mut column.values) {
        renumber(ids, ATOM_WIDTH, header.is_by_openmm);
    }
    renumber(&mut structure.residues.numbers, RESIDUE_WIDTH, header.is_by_openmm);
    bonds.try_extend(resolve_named_bonds(&structure, &header.links)?)?;
    structure.bonds = Bond::distinct(bonds).into();
    input.warnings.extend(header.apply_to(&mut structure)?);
    Ok(Some(structure))
}

/// Whether a line is an atom with its coordinates, perhaps indented, and not text that starts with that word.
fn is_pasted_atom(line: &[u8]) -> bool {
    is_atom(line.trim_ascii_start()) && memchr::memchr_iter(b'.', line).count() >= 3
}

/// Reads a `CONECT` line. A partner that is named twice or thrice has a double or triple bond.
fn read_conect(line: &[u8], connections: &mut Vec<ConectBond>) -> Result<()> {
    let [from, partners @ ..] = [6, 11, 16, 21, 26].map(|start| serial(columns(line, start..start + 5)));
    let Some(from) = from else { return Ok(()) };
    for to in partners.into_iter().flatten() {
        let kind = match partners.iter().filter(|&&partner| partner == Some(to)).count() {
            2 => BondKind::Double,
            3 => BondKind::Triple,
            _ => BondKind::Single,
        };
        connections.try_push(ConectBond { serials: [from, to], kind })?;
    }
    Ok(())
}

/// The `CONECT` lines after the last model.
fn trailing_connections(tail: &[u8]) -> Result<Vec<ConectBond>> {
    let mut connections = Vec::new();
    let lines = tail.rsplit(|&byte| byte == b'\n' || byte == b'\r');
    for line in lines.take_while(|line| !is_atom(line) && !line.starts_with(b"ENDMDL")) {
        if line.starts_with(b"CONECT") {
            read_conect(line, &mut connections)?;
        }
    }
    Ok(connections)
}

/// Leaves out those whose atoms are gone or ambiguous, as they are in trimmed files and where serial numbers wrap.
fn connection_bonds(structure: &Structure, connections: &[ConectBond]) -> Result<Vec<Bond>> {
    if connections.is_empty() {
        return Ok(Vec::new());
    }
    let ids = AtomIdMap::of(structure)?;
    let bond =
        |&ConectBond { serials: [a, b], kind }: &ConectBond| Some(structure.bond(ids.find(a)?, ids.find(b)?, kind));
    Ok(connections.iter().filter_map(bond).try_collect_vec()?)
}

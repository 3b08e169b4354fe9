//! VASP's files. All begin as a POSCAR does: with a header, and the positions of the atoms.

mod grids;
mod header;
mod xdatcar;

use self::header::VaspHeader;
use super::format::{AtomReader, Descriptor, Format};
use super::reading::{LineRun, Result, RowSchema, Scanner, starts_with_word};
use crate::model::{Column, Crystal, Structure};

impl Format {
    /// A POSCAR or CONTCAR, and the files that have grids after the same lines.
    pub const VASP: Self = Self(&Descriptor {
        name: "vasp",
        description: "VASP structure or grid",
        extensions: &["vasp", "poscar", "contcar"],
        file_names: &["POSCAR", "CONTCAR", "CHGCAR", "CHG", "PARCHG", "AECCAR", "LOCPOT", "ELFCAR"],
        detect: header::detect,
        atoms: Some(AtomReader::Stateless(read)),
        map: Some(|input, _| grids::read(input)),
        contents: Some(grids::contents),
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let header = VaspHeader::read(input)?;
    let mut structure = header.read_atoms(input)?;
    if !input.skimming {
        match velocities(input, header.atoms) {
            Ok(columns) => structure.columns.extend(columns),
            Err(error) if error.is_stopped() => return Err(error),
            Err(error) => input.warnings.push(format!("the velocities are left out: {error}")),
        }
    }
    Ok(Some(Structure { crystal: Crystal::unit_cell(), ..structure }))
}

/// The Cartesian velocities that may follow the positions, unless all are zero, as after a relaxation.
fn velocities(input: &mut Scanner, atoms: usize) -> Result<Vec<Column>> {
    let is_row = |line: &[u8]| header::leading_numbers(line) == 3;
    match input.line()? {
        Some(line) if is_row(line) && grids::size(line).is_none() => {
            input.warnings.push(format!("more positions follow the {atoms} that are counted, and are left out"));
            return Ok(Vec::new());
        }
        Some(line) if line.trim_ascii().is_empty() || header::is_cartesian(line) => {}
        Some(line) if grids::size(line).is_none() && !starts_with_word(line, "Lattice velocities") => {
            input.warnings.push("what follows the positions is left out".into());
            return Ok(Vec::new());
        }
        _ => return Ok(Vec::new()),
    }
    if !input.peek_line()?.is_some_and(|line| is_row(line) && grids::size(line).is_none()) {
        return Ok(Vec::new());
    }
    let mut schema = RowSchema::default();
    ["vx", "vy", "vz"].into_iter().for_each(|name| schema.add_reals(name));
    let columns = schema.read(input, LineRun::Counted(atoms, "velocities"))?.structure.columns;
    let moves = columns.iter().any(|column| (0..atoms).any(|atom| column.number(atom) != Some(0.0)));
    Ok(if moves { columns } else { Vec::new() })
}

//! Amber's topology, also as CHAMBER writes it for CHARMM's force fields: flagged sections of Fortran columns.

use glam::{DVec3, Vec3};

use super::{OCTAHEDRAL_ANGLE, cell, is_about};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{
    Fields, FileStart, LineRun, Location, MAX_ATOMS, MAX_COLUMNS, NumberLayout, ReadError, ResidueRecord, Result,
    Scanner, StructureBuilder, columns, fail, finite, integer, remove_constraints_between_hydrogens, starts_with_word,
};
use crate::model::{Bond, BondKind, Cell, Element, Labels, Structure, Values, printable};
use crate::progress::memory;

impl Format {
    /// An Amber topology.
    pub const PRMTOP: Self = Self(&Descriptor {
        name: "prmtop",
        description: "Amber topology",
        extensions: &["prmtop", "parm7", "parm"],
        borrowed_extensions: &["top"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Topology,
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

/// Charges are written times the root of Coulomb's constant, which the two programs round in their own ways.
const AMBER_CHARGE_FACTOR: f32 = 18.2223;
const CHARMM_COULOMB_CONSTANT: f32 = 332.0716;

// Places in the section POINTERS.
const ATOM_COUNT: usize = 0;
const HYDROGEN_BOND_COUNT: usize = 2;
const RESIDUE_COUNT: usize = 11;
const HEAVY_BOND_COUNT: usize = 12;

fn detect(start: &FileStart) -> bool {
    start.first_content().starts_with(b"%") && start.has_line("%FLAG") && start.has_line("%FORMAT")
}

/// The sections that are used. Each is empty if the file lacks it.
#[derive(Default)]
struct Sections {
    title: String,
    is_chamber: bool,
    pointers: Vec<i32>,
    names: Labels,
    charges: Vec<f32>,
    masses: Vec<f32>,
    atomic_numbers: Vec<i32>,
    residue_names: Labels,
    /// The first atom of each residue, from 1.
    residue_starts: Vec<i32>,
    chain_names: Labels,
    /// For each bond, three times the index of each atom, and then its type.
    hydrogen_bonds: Vec<i32>,
    heavy_bonds: Vec<i32>,
    /// The angle β and three lengths.
    box_dimensions: Vec<f64>,
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let is_data = |line: &[u8]| !line.starts_with(b"%");
    if !input.skip_blank_lines()? {
        return Ok(None);
    }
    if let Some(first) = input.peek_line()?.filter(|first| is_data(first)) {
        let advice = "ParmEd or cpptraj can convert a topology from before Amber 7";
        return Err(ReadError::expected("%VERSION or %FLAG", first).and(advice));
    }
    let mut sections = Sections::default();
    while let Some(line) = input.line()? {
        if starts_with_word(line, "%FLAG") {
            let flag = Fields(line).nth(1).unwrap_or_default().to_ascii_uppercase();
            sections.read(&flag, input)?;
        }
        input.skip_lines(LineRun::While(&mut |line| is_data(line)))?;
    }
    sections.into_structure(input).map(Some).map_err(|error| error.at(Location::File))
}

/// A Fortran format such as `(20a4)` or `(5E16.8)`.
#[derive(Clone, Copy)]
struct SectionFormat {
    per_line: usize,
    width: usize,
}

impl SectionFormat {
    /// Reads it, and the comments around it.
    fn read(input: &mut Scanner) -> Result<Self> {
        let skip_comments =
            |input: &mut Scanner| input.skip_lines(LineRun::While(&mut |line| starts_with_word(line, "%COMMENT")));
        skip_comments(input)?;
        let line = input.expect_line("%FORMAT")?;
        let format = Self::parse(line).ok_or_else(|| ReadError::expected("a format such as %FORMAT(10I8)", line))?;
        skip_comments(input).map(|()| format)
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let text = &line[memchr::memchr(b'(', line).filter(|_| starts_with_word(line, "%FORMAT"))? + 1..];
        let (before, after) = text.split_at(text.iter().position(u8::is_ascii_alphabetic)?);
        let first_number =
            |text: &[u8]| text.split(|byte| !byte.is_ascii_digit()).find(|digits| !digits.is_empty()).map(integer);
        let checked = |number: i32| usize::try_from(number).ok().filter(|number| (1..=MAX_COLUMNS).contains(number));
        Some(Self {
            per_line: checked(first_number(before).unwrap_or(Some(1))?)?,
            width: checked(first_number(after)??)?,
        })
    }
}

fn numbers<T: Send + Sync>(
    input: &mut Scanner,
    what: &str,
    convert: impl Fn(f64) -> Option<T> + Sync,
) -> Result<Vec<T>> {
    let layout = NumberLayout::Columns(SectionFormat::read(input)?.width);
    layout.read(input, LineRun::While(&mut |line| !line.starts_with(b"%")), what, convert)
}

fn integers(input: &mut Scanner) -> Result<Vec<i32>> {
    numbers(input, "a whole number", |number| Some(number as i32).filter(|&whole| f64::from(whole) == number))
}

/// Up to `count` names. Blank ones at the end of a line may have been trimmed.
fn names(input: &mut Scanner, count: usize) -> Result<Labels> {
    let SectionFormat { per_line, width } = SectionFormat::read(input)?;
    let mut names = Labels::default();
    while names.len() < count && input.peek_line()?.is_some_and(|line| !line.starts_with(b"%")) {
        let line = input.expect_line("a name")?;
        for field in 0..per_line.min(count - names.len()) {
            names.push(columns(line, field * width..(field + 1) * width))?;
        }
    }
    Ok(names)
}

impl Sections {
    /// Reads a section after its flag, if it is one of those that are used.
    fn read(&mut self, flag: &[u8], input: &mut Scanner) -> Result<()> {
        match flag {
            b"TITLE" | b"CTITLE" => {
                self.is_chamber = flag == b"CTITLE";
                SectionFormat::read(input)?;
                self.title =
                    printable(input.peek_line()?.filter(|line| !line.starts_with(b"%FLAG")).unwrap_or_default());
            }
            b"POINTERS" => self.pointers = integers(input)?,
            b"ATOM_NAME" => self.names = names(input, self.count(ATOM_COUNT)?)?,
            b"CHARGE" => self.charges = numbers(input, "a charge", finite)?,
            b"MASS" => self.masses = numbers(input, "a mass", finite)?,
            b"ATOMIC_NUMBER" => self.atomic_numbers = integers(input)?,
            b"RESIDUE_LABEL" => self.residue_names = names(input, self.count(RESIDUE_COUNT)?)?,
            b"RESIDUE_POINTER" => self.residue_starts = integers(input)?,
            b"RESIDUE_CHAINID" => self.chain_names = names(input, self.count(RESIDUE_COUNT)?)?,
            b"BONDS_INC_HYDROGEN" => self.hydrogen_bonds = integers(input)?,
            b"BONDS_WITHOUT_HYDROGEN" => self.heavy_bonds = integers(input)?,
            b"BOX_DIMENSIONS" => self.box_dimensions = numbers(input, "a length or an angle", Some)?,
            _ => {}
        }
        Ok(())
    }

    /// One of the counts in POINTERS.
    fn count(&self, place: usize) -> Result<usize> {
        match self.pointers.get(place).map(|&count| usize::try_from(count)) {
            Some(Ok(count)) if count <= MAX_ATOMS => Ok(count),
            Some(_) => fail!("POINTERS has a count that is not from 0 to {MAX_ATOMS}"),
            None => fail!("the section POINTERS is missing or too short"),
        }
    }

    fn check_lengths(&self) -> Result<()> {
        let atoms = self.count(ATOM_COUNT)?;
        let residues = self.count(RESIDUE_COUNT)?;
        let if_present = |values: &[i32]| if values.is_empty() { 0 } else { atoms };
        let lengths = [
            ("ATOM_NAME", self.names.len(), atoms),
            ("CHARGE", self.charges.len(), atoms),
            ("ATOMIC_NUMBER", self.atomic_numbers.len(), if_present(&self.atomic_numbers)),
            ("MASS", self.masses.len(), atoms),
            ("RESIDUE_LABEL", self.residue_names.len(), residues),
            ("RESIDUE_POINTER", self.residue_starts.len(), residues),
            ("BONDS_INC_HYDROGEN", self.hydrogen_bonds.len(), 3 * self.count(HYDROGEN_BOND_COUNT)?),
            ("BONDS_WITHOUT_HYDROGEN", self.heavy_bonds.len(), 3 * self.count(HEAVY_BOND_COUNT)?),
        ];
        if let Some((flag, found, expected)) = lengths.into_iter().find(|(_, found, expected)| found != expected) {
            fail!("the section {flag} has {found} values, but POINTERS promises {expected}");
        }
        let starts = &self.residue_starts;
        let are_in_range = starts.first() == Some(&1) && starts.last().is_some_and(|&last| last as usize <= atoms);
        if !are_in_range || !starts.is_sorted_by(|a, b| a < b) {
            fail!("the section RESIDUE_POINTER does not rise from 1 within the {atoms} atoms");
        }
        Ok(())
    }

    fn into_structure(mut self, input: &mut Scanner) -> Result<Structure> {
        self.check_lengths()?;
        let mut builder = StructureBuilder::default();
        let ends = self.residue_starts[1..].iter().map(|&start| start as usize - 1).chain([self.names.len()]);
        for (residue, end) in ends.enumerate() {
            // Amber's own tools number residues from 1, whatever the file that they came from did.
            builder.begin_residue(&ResidueRecord {
                name: self.residue_names.get(residue).as_bytes(),
                number: residue as i32 + 1,
                chain: self.chain_names.get(residue).as_bytes(),
                ..ResidueRecord::default()
            })?;
            for atom in builder.structure.len()..end {
                let name = self.names.get(atom).as_bytes();
                // Extra points, and atoms that LEaP did not know, have 0 or -1.
                let number = self.atomic_numbers.get(atom).and_then(|&number| u16::try_from(number).ok());
                match number.filter(|&number| number > 0).and_then(Element::from_number) {
                    Some(element) => builder.push_atom(name, Some(element), Vec3::ZERO)?,
                    None => builder.push_atom_of_mass(name, self.masses[atom].into())?,
                }
            }
        }
        let factor = if self.is_chamber { CHARMM_COULOMB_CONSTANT.sqrt() } else { AMBER_CHARGE_FACTOR };
        self.charges.iter_mut().for_each(|charge| *charge /= factor);
        builder.structure.bonds = self.bonds()?.into();
        let cell = self.cell();
        builder.add_column("charge", Values::Real(self.charges.into()));
        builder.add_column("mass", Values::Real(self.masses.into()));
        let mut structure = builder.finish(input)?;
        remove_constraints_between_hydrogens(&mut structure)?;
        Ok(Structure { title: self.title, cell, lacks_positions: true, bonds_complete: true, ..structure })
    }

    fn bonds(&self) -> Result<Vec<Bond>> {
        let atoms = self.names.len();
        let atom =
            |offset: i32| u32::try_from(offset / 3).ok().filter(|&atom| offset % 3 == 0 && (atom as usize) < atoms);
        let mut bonds = memory::with_capacity((self.hydrogen_bonds.len() + self.heavy_bonds.len()) / 3)?;
        for &[first, second, _] in self.hydrogen_bonds.as_chunks().0.iter().chain(self.heavy_bonds.as_chunks().0) {
            let (Some(a), Some(b)) = (atom(first), atom(second)) else {
                fail!(
                    "a bond's ends, {first} and {second}, are not three times the indices of two of the {atoms} atoms"
                );
            };
            bonds.push(Bond::new(a, b, BondKind::Single));
        }
        Ok(bonds)
    }

    /// The file has one angle. The others are those of the shape that it stands for, as in ptraj.
    fn cell(&self) -> Option<Cell> {
        let [beta, lengths @ ..] = &self.box_dimensions[..] else { return None };
        let angles = if is_about(*beta, OCTAHEDRAL_ANGLE) {
            DVec3::splat(*beta)
        } else if is_about(*beta, 60.0) {
            DVec3::new(60.0, 90.0, 60.0)
        } else {
            DVec3::new(90.0, *beta, 90.0)
        };
        cell(lengths, angles)
    }
}

//! The lines that all of VASP's files begin with: a title, a scale, the cell and the species; and the positions after them.

use glam::{BVec3, DMat3, DVec3};
use rayon::prelude::*;

use crate::formats::reading::{
    Fields, FileStart, LineRun, MAX_ATOMS, ReadError, Result, RowSchema, Scanner, StructureBuilder, component_name,
    count, fail, integer, leading_letters, real,
};
use crate::model::{Cell, Element, Labels, Structure, printable};
use crate::progress::memory::{TryGrow, bytes_of};

/// The line of the species' names, or in VASP 4, of their counts.
const SPECIES_LINE: usize = 5;

pub fn detect(start: &FileStart) -> bool {
    let species = || words(start.line(SPECIES_LINE));
    let has_names = element(species().word()).is_some() && species().all(|word| real(word).is_none());
    let has_counts = integer(species().word()).is_some() && leading_numbers(start.line(SPECIES_LINE + 1)) == 0;
    matches!(leading_numbers(start.line(1)), 1 | 3)
        && (2..SPECIES_LINE).all(|line| leading_numbers(start.line(line)) == 3)
        && (has_names || has_counts)
}

/// How many numbers a line starts with.
pub fn leading_numbers(line: &[u8]) -> usize {
    words(line).map_while(real).count()
}

/// Whether the line before some vectors says that they are not in fractions of the cell. Its first letter decides.
pub fn is_cartesian(line: &[u8]) -> bool {
    line.trim_ascii_start().first().is_some_and(|first| b"CcKk".contains(first))
}

/// The words of a line, up to any comment.
fn words(line: &[u8]) -> Fields<'_> {
    Fields(line.split(|byte| b"!#".contains(byte)).next().unwrap_or_default())
}

/// The name of a species may be that of its potential: `Na_pv`, `H.75`, or `O/6a2f546d` with a hash.
fn element(species: &[u8]) -> Option<Element> {
    species.first().filter(|first| first.is_ascii_alphabetic()).and(Element::from_symbol(leading_letters(species)))
}

#[derive(PartialEq)]
pub struct VaspHeader {
    title: String,
    /// What Cartesian positions are multiplied by.
    scale: DVec3,
    /// The edges of the cell in angstroms, as columns.
    pub vectors: DMat3,
    /// The name of each species, unless the file gives none.
    species: Labels,
    /// The number of atoms of each.
    counts: Vec<usize>,
    /// Their sum.
    pub atoms: usize,
}

impl VaspHeader {
    pub fn read(input: &mut Scanner) -> Result<Self> {
        let title = printable(input.expect_line("the title")?);
        let line = input.expect_line("the scale")?;
        let scale = match Vec::from_iter(words(line).map_while(real).take(4))[..] {
            [factor] => DVec3::splat(factor),
            [x, y, z] if x.min(y).min(z) > 0.0 => DVec3::new(x, y, z),
            _ => return Err(ReadError::expected("a scale factor, or three positive ones", line)),
        };
        let mut edge =
            || Ok::<_, ReadError>(words(input.expect_line("the cell")?).reals("an edge of the cell")?.into());
        let edges = DMat3::from_cols(edge()?, edge()?, edge()?);
        // A negative scale is the volume of the cell.
        let scale = if scale.x < 0.0 { DVec3::splat((-scale.x / edges.determinant().abs()).cbrt()) } else { scale };
        let vectors = DMat3::from_diagonal(scale) * edges;
        if Cell::of_any_size(DVec3::ZERO, vectors, BVec3::TRUE).is_none() {
            fail!("the cell has no volume, or is out of range");
        }
        let mut header = Self { title, scale, vectors, species: Labels::default(), counts: Vec::new(), atoms: 0 };
        header.read_species(input)?;
        Ok(header)
    }

    /// VASP 4 has no names. VASP 6 breaks both lists into lines of twenty.
    fn read_species(&mut self, input: &mut Scanner) -> Result<()> {
        loop {
            let line = input.expect_line("the numbers of atoms")?;
            let first = words(line).word();
            if self.counts.is_empty() && first.first().is_some_and(u8::is_ascii_alphabetic) {
                let without_hash = |name| <[u8]>::split(name, |&byte| byte == b'/').next().unwrap_or(name);
                words(line).try_for_each(|name| self.species.push(without_hash(name)))?;
                continue;
            }
            if integer(first).is_none() {
                let wanted = format!("the number of atoms of species {}", self.counts.len() + 1);
                return Err(ReadError::expected(&wanted, line));
            }
            for word in words(line).take_while(|word| real(word).is_some()) {
                let atoms = count(word, "atoms")?;
                self.counts.try_push(atoms)?;
                self.atoms += atoms;
                if self.atoms > MAX_ATOMS {
                    fail!("there are more than {MAX_ATOMS} atoms");
                }
            }
            match self.species.len() {
                names if names > self.counts.len() => {}
                names if names == 0 || names == self.counts.len() => return Ok(()),
                names => fail!("{names} species are named, but {} are counted", self.counts.len()),
            }
        }
    }

    /// Reads the lines that say how the positions are given, and the positions.
    pub fn read_atoms(&self, input: &mut Scanner) -> Result<Structure> {
        let mut line = input.expect_line("Direct or Cartesian")?;
        let is_selective = line.trim_ascii_start().first().is_some_and(|first| b"Ss".contains(first));
        if is_selective {
            line = input.expect_line("Direct or Cartesian")?;
        }
        if leading_numbers(line) > 0 {
            return Err(ReadError::expected("Direct or Cartesian", line));
        }
        let to_space = if is_cartesian(line) { DMat3::from_diagonal(self.scale) } else { self.vectors };

        let mut schema = RowSchema::default();
        schema.add_position();
        if is_selective && words(input.peek_line()?.unwrap_or_default()).count() >= 6 {
            (0..3).for_each(|axis| schema.add_words(&component_name("move_mask", axis, 3)));
        }
        let mut builder = schema.read(input, LineRun::Counted(self.atoms, "atoms"))?;
        if !input.skimming {
            let positions = builder.structure.positions.par_iter_mut();
            positions.for_each(|position| *position = (to_space * position.as_dvec3()).as_vec3());
            self.name_atoms(&mut builder, &mut input.warnings)?;
        }
        let cell = Cell::new(DVec3::ZERO, self.vectors, BVec3::TRUE);
        Ok(Structure { title: self.title.clone(), cell, ..builder.finish(input)? })
    }

    /// Gives each atom the name and the element of its species, or else that one's number as a type.
    fn name_atoms(&self, builder: &mut StructureBuilder, warnings: &mut Vec<String>) -> Result<()> {
        let from_title = if self.species.is_empty() { self.species_in_title()? } else { None };
        let species = from_title.as_ref().unwrap_or(&self.species);
        let element_of = |index: usize| element(species.get(index).as_bytes());
        let has_elements = (0..self.counts.len()).all(|index| element_of(index).is_some());
        if from_title.is_some() {
            warnings
                .push(format!("the file names no species, so {} are taken from its title", species.table().join(", ")));
        } else if !has_elements {
            warnings
                .push("not all species are named as elements, so they are numbered as types; `type` names them".into());
        }

        let structure = &mut builder.structure;
        let mut start = 0;
        for (index, &atoms) in self.counts.iter().enumerate().filter(|(_, atoms)| **atoms > 0) {
            let end = start + atoms;
            structure.elements[start..end].fill(element_of(index).unwrap_or(Element::X));
            if !species.is_empty() {
                structure.names.push(species.get(index).as_bytes())?;
                let codes = structure.names.codes_mut();
                codes.try_resize(end, codes[start])?;
            }
            if !has_elements {
                let Ok(number) = u16::try_from(index + 1) else { fail!("there are more than 65535 species") };
                structure.types.try_resize(end, number)?;
            }
            start = end;
        }
        Ok(())
    }

    /// By custom, the title of a VASP 4 file starts with the symbols, perhaps each with its count: `Mn12 O12`.
    fn species_in_title(&self) -> Result<Option<Labels>> {
        let mut species = Labels::default();
        for word in Fields(self.title.trim_start_matches(['#', '!']).as_bytes()).take(self.counts.len()) {
            let symbol = leading_letters(word);
            let is_symbol = element(word).is_some_and(|element| element.symbol().as_bytes() == symbol);
            if is_symbol && word[symbol.len()..].iter().all(u8::is_ascii_digit) {
                species.push(symbol)?;
            }
        }
        Ok((species.len() == self.counts.len()).then_some(species))
    }

    /// The bytes that it has allocated, itself included.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.title.capacity() + self.species.bytes() + bytes_of(&self.counts)
    }
}

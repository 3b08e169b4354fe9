//! XCrySDen's structure files, animated ones too: sections that each start with a keyword. Lengths are angstroms.

use glam::{BVec3, DMat3, DVec3, UVec3};
use memchr::memmem;

use crate::formats::format::{AtomReader, Contents, Descriptor, Format, RecordReader};
use crate::formats::reading::{
    Fields, FileStart, IdentityColumn, Inherited, LineRun, MAX_MAPS, MapRecord, ReadError, Result, RowSchema, Scanner,
    component_name, count, fail, frame_values, grid_placement, real, starts_with_word, voxel_count, zero_invalid,
};
use crate::model::{Cell, Crystal, FrameValue, Map, MapKind, Structure, printable};

impl Format {
    /// XSF and AXSF.
    pub const XSF: Self = Self(&Descriptor {
        name: "xsf",
        description: "XCrySDen structure or grid",
        extensions: &["xsf", "axsf"],
        detect,
        atoms: Some(AtomReader::Stateful(|| Box::new(XsfReader::default()))),
        map: Some(|input, _| read_maps(input)),
        contents: Some(contents),
        ..Descriptor::DEFAULT
    });
}

/// By the number of edges along which they repeat.
const DIMENSIONS: [&str; 4] = ["MOLECULE", "POLYMER", "SLAB", "CRYSTAL"];
/// The values of a row with a force: an element, a position and the force.
const FIELDS_WITH_FORCE: usize = 7;
/// A grid whose edges are within so many angstroms of the cell's spans it.
const SAME_EDGE: f64 = 1e-3;
/// The most comments before a frame that are searched for values.
const MAX_COMMENTS: usize = 16;

fn detect(start: &FileStart) -> bool {
    let mut fields = Fields(start.first_content());
    let first = fields.word();
    let keywords = ["ANIMSTEPS", "ATOMS", "DIM-GROUP", "PRIMVEC", "BEGIN_INFO", "BEGIN_BLOCK_DATAGRID_3D"];
    // The title of another format may be such a word too.
    keywords.iter().chain(&DIMENSIONS).any(|keyword| first.eq_ignore_ascii_case(keyword.as_bytes()))
        && fields.all(|word| real(word).is_some())
        && (["PRIMVEC", "BEGIN_BLOCK"].iter().any(|keyword| start.has_line(keyword))
            || start.lines.windows(2).any(|pair| starts_with_word(pair[0], "ATOMS") && Fields(pair[1]).count() >= 4))
}

/// Whether a line starts with a number or an element's symbol, where a keyword is longer.
fn is_row(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    line.first().is_some_and(|&first| first > b' ' && first != b'#')
        && !line.iter().take(3).all(u8::is_ascii_alphabetic)
}

/// `BEGIN_DATAGRID_3D_name`, which older programs write without `BEGIN_`, or without the line before `3D`.
fn is_grid(keyword: &str) -> bool {
    let rest = keyword.trim_start_matches("BEGIN_").strip_prefix("DATAGRID");
    rest.is_some_and(|rest| rest.trim_start_matches('_').starts_with("3D"))
}

/// What the sections so far have said.
#[derive(Clone, Copy, Default, PartialEq)]
struct XsfState {
    is_animated: bool,
    dimensions: Option<usize>,
    vectors: Option<DMat3>,
    /// Once there has been a `PRIMCOORD`, a section `ATOMS` only repeats its atoms for a picture.
    has_primitive_atoms: bool,
    /// How many the last section `ATOMS` had.
    atoms: Option<usize>,
}

/// A section that holds data. The input is at the line after its keyword.
enum Section {
    CountedAtoms,
    Atoms,
    Grid,
}

impl XsfState {
    fn cell(&self) -> Option<Cell> {
        let dimensions = self.dimensions.unwrap_or(3);
        let periodic = BVec3::from([0, 1, 2].map(|edge| edge < dimensions));
        Cell::new(DVec3::ZERO, self.vectors?, periodic).filter(|_| dimensions > 0)
    }

    /// Reads on to the next atoms or grid. The numbers that comments name on the way are added to `values`.
    fn next_section(&mut self, input: &mut Scanner, values: &mut Vec<FrameValue>) -> Result<Option<Section>> {
        let mut comments = 0;
        while input.skip_blank_lines()? {
            let line = input.expect_line("a keyword")?;
            if starts_with_word(line, "#") {
                comments += 1;
                values.extend((comments <= MAX_COMMENTS).then(|| frame_values(&printable(line))).into_iter().flatten());
                continue;
            } else if is_row(line) {
                return Err(ReadError::expected("a keyword", line));
            }
            match &*printable(Fields(line).word()).to_ascii_uppercase() {
                "ANIMSTEPS" => self.is_animated = true,
                "DIM-GROUP" => {
                    self.dimensions = Some(count(Fields(row(input, "the dimension")?).word(), "dimensions")?)
                }
                "PRIMVEC" => self.vectors = Some(vectors(input, "an edge of the cell")?),
                "PRIMCOORD" => return Ok(Some(Section::CountedAtoms)),
                "ATOMS" if !self.has_primitive_atoms => return Ok(Some(Section::Atoms)),
                keyword if is_grid(keyword) => return Ok(Some(Section::Grid)),
                keyword if DIMENSIONS.contains(&keyword) => {
                    self.dimensions = DIMENSIONS.iter().position(|known| *known == keyword);
                }
                // A block's name and the lines of other sections may be any text.
                keyword if keyword.starts_with("BEGIN_") => input.skip_lines(LineRun::While(&mut |line| {
                    !["BEGIN_", "END_", "DATAGRID_"].iter().any(|keyword| starts_with_word(line, keyword))
                }))?,
                _ => skip_rows(input)?,
            }
        }
        Ok(None)
    }

    fn read_atoms(&mut self, section: &Section, input: &mut Scanner) -> Result<Structure> {
        let counted = match section {
            Section::CountedAtoms => Some(count(Fields(row(input, "the number of atoms")?).word(), "atoms")?),
            _ => None,
        };
        let mut schema = RowSchema::default();
        schema.add_identity("element", IdentityColumn::Name);
        schema.add_position();
        let first = if is_at_row(input)? { input.peek_line()?.unwrap_or_default() } else { b"" };
        if Fields(first).skip(1).map_while(real).count() + 1 >= FIELDS_WITH_FORCE {
            (0..3).for_each(|axis| schema.add_reals(&component_name("forces", axis, 3)));
        }
        let mut builder = schema.read(input, LineRun::Counted(counted.unwrap_or(0), "atoms"))?;
        self.has_primitive_atoms |= counted.is_some();
        if counted.is_none() {
            let mut atoms = 0;
            while is_at_row(input)? {
                let mut is_counted = |line: &[u8]| is_row(line).then(|| atoms += 1).is_some();
                input.batches(LineRun::While(&mut is_counted), &mut builder, |to, rows| schema.add_rows(to, rows))?;
            }
            if let Some(expected) = self.atoms.replace(atoms).filter(|&expected| expected != atoms) {
                fail!("the step has {atoms} atoms, but the one before has {expected}");
            }
        }
        builder.drop_atomic_numbers();
        let cell = self.cell();
        let crystal = if cell.is_some() { Crystal::unit_cell() } else { Crystal::default() };
        Ok(Structure { cell, crystal, ..builder.finish(input)? })
    }

    /// The first and the last point of an axis lie at the ends of its vector.
    fn read_grid(&self, input: &mut Scanner) -> Result<Map> {
        let mut fields = Fields(row(input, "the size of the grid")?);
        let mut points = || count(fields.word(), "points").map(|points| points.try_into().unwrap_or(u32::MAX));
        let size = UVec3::new(points()?, points()?, points()?);
        let voxels = voxel_count(size)?;
        let origin = Fields(row(input, "the origin")?).reals("the origin")?.into();
        let edges = vectors(input, "an edge of the grid")?;
        let intervals = (size - 1).max(UVec3::ONE);
        let to_space = grid_placement(size, origin, edges * DMat3::from_diagonal(intervals.as_dvec3().recip()))?;
        let mut values = input.text_values(voxels)?;
        input.expect_end_of_values(voxels)?;
        zero_invalid(&mut values, &mut input.warnings);
        let repeats = self.cell().is_some_and(|cell| cell.periodic.all() && cell.vectors.abs_diff_eq(edges, SAME_EDGE));
        let map = Map::new(size, values, to_space, repeats.then_some(intervals));
        let kind = MapKind::of_computed(&map);
        Ok(map.with_kind(kind))
    }

    /// Passes over atoms, up to the next grid if there is one.
    fn find_grid(&mut self, input: &mut Scanner) -> Result<bool> {
        loop {
            match self.next_section(input, &mut Vec::new())? {
                Some(Section::Grid) => return Ok(true),
                Some(section) => drop(input.skim(|input| self.read_atoms(&section, input))?),
                None => return Ok(false),
            }
        }
    }
}

/// Passes over blank lines, and says whether a row follows.
fn is_at_row(input: &mut Scanner) -> Result<bool> {
    Ok(input.skip_blank_lines()? && input.peek_line()?.is_some_and(is_row))
}

fn skip_rows(input: &mut Scanner) -> Result<()> {
    input.skip_lines(LineRun::While(&mut |line| is_row(line) || line.trim_ascii().is_empty()))
}

fn row<'a>(input: &'a mut Scanner, what: &str) -> Result<&'a [u8]> {
    input.skip_blank_lines()?;
    input.expect_line(what)
}

/// Three lines with a vector each, as columns.
fn vectors(input: &mut Scanner, what: &str) -> Result<DMat3> {
    let mut vector = || Fields(row(input, what)?).reals(what);
    Ok(DMat3::from_cols_array_2d(&[vector()?, vector()?, vector()?]))
}

#[derive(Default)]
struct XsfReader {
    states: Inherited<XsfState>,
}

impl RecordReader for XsfReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        let start = input.position().offset;
        let earlier = self.states.at(start);
        let mut state = earlier.unwrap_or_default();
        let mut frame_values = Vec::new();
        loop {
            match state.next_section(input, &mut frame_values)? {
                Some(Section::Grid) if earlier.is_none() || state.is_animated => skip_rows(input)?,
                Some(Section::Grid) | None => return Ok(None),
                Some(section) => {
                    let structure = state.read_atoms(&section, input)?;
                    self.states.leave(start, state)?;
                    return Ok(Some(Structure { frame_values, ..structure }));
                }
            }
        }
    }

    fn bytes(&self) -> usize {
        self.states.bytes(|_| 0)
    }
}

fn contents(input: &mut Scanner) -> Result<Contents> {
    let mut state = XsfState::default();
    let atoms = match state.next_section(input, &mut Vec::new())? {
        Some(Section::Grid) => {
            skip_rows(input)?;
            let has_atoms = input.skim(|input| XsfReader::default().read(input))?.is_some();
            return Ok(if has_atoms { Contents::AtomsAndMaps } else { Contents::Maps });
        }
        Some(atoms) => atoms,
        None => return Ok(Contents::Atoms),
    };
    // An animation may be long, so only its end is looked at.
    let has_grid = if state.is_animated {
        memmem::find(&input.tail()?.to_ascii_uppercase(), b"END_DATAGRID_3D").is_some()
    } else {
        input.skim(|input| state.read_atoms(&atoms, input))?;
        state.find_grid(input)?
    };
    Ok(if has_grid { Contents::AtomsAndMaps } else { Contents::Atoms })
}

fn read_maps(input: &mut Scanner) -> Result<MapRecord> {
    let mut state = XsfState::default();
    let mut maps = Vec::new();
    while state.find_grid(input)? {
        if maps.len() == MAX_MAPS {
            fail!("there are more than {MAX_MAPS} grids");
        }
        let suffix = if maps.is_empty() { String::new() } else { format!("_{}", maps.len() + 1) };
        maps.push((suffix, state.read_grid(input)?));
    }
    MapRecord::of_all(maps)
}

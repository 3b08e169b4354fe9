//! OpenDX's regular grids of scalars, in which APBS writes potentials and VMD its volumetric maps.

use glam::{DMat3, DVec3, UVec3};

use crate::formats::format::{Descriptor, Format};
use crate::formats::reading::{
    Fields, FileStart, MapRecord, ReadError, Result, Scanner, count, fail, grid_placement, starts_with_word,
    voxel_count, with_first_axis_fastest, zero_invalid,
};
use crate::model::{Map, MapKind};

impl Format {
    /// An OpenDX grid.
    pub const DX: Self = Self(&Descriptor {
        name: "dx",
        description: "OpenDX grid, as from APBS",
        extensions: &["dx"],
        detect,
        map: Some(|input, _| read(input)),
        ..Descriptor::DEFAULT
    });
}

fn detect(start: &FileStart) -> bool {
    starts_with_word(start.first_content(), "object") && has_word(start.first_content(), "gridpositions")
}

fn has_word(line: &[u8], wanted: &str) -> bool {
    Fields(line).any(|word| word.eq_ignore_ascii_case(wanted.as_bytes()))
}

/// What follows a word of a line.
fn after<'a>(line: &'a [u8], keyword: &str) -> Option<Fields<'a>> {
    let mut fields = Fields(line);
    fields.find(|word| *word == keyword.as_bytes()).map(|_| fields)
}

/// What comes before the values.
#[derive(Default)]
struct DxHeader {
    size: Option<UVec3>,
    origin: DVec3,
    /// The step along each axis.
    deltas: Vec<DVec3>,
    /// Whether a comment names a potential, as APBS's does.
    is_potential: bool,
}

impl DxHeader {
    /// Reads up to the first value.
    fn read(input: &mut Scanner) -> Result<Self> {
        let mut header = Self::default();
        loop {
            let line = input.expect_line("an array whose data follows")?;
            let mut fields = Fields(line);
            match fields.word() {
                [b'#', ..] => header.is_potential |= has_word(line, "potential"),
                b"origin" => header.origin = fields.reals("the origin")?.into(),
                b"delta" if header.deltas.len() == 3 => fail!("the grid has more than three dimensions"),
                b"delta" => header.deltas.push(fields.reals("a step of the grid")?.into()),
                b"object" if has_word(line, "gridpositions") => {
                    let mut counts = after(line, "counts").ok_or_else(|| ReadError::expected("counts", line))?;
                    let mut points =
                        || count(counts.word(), "points").map(|points| points.try_into().unwrap_or(u32::MAX));
                    header.size = Some(UVec3::new(points()?, points()?, points()?));
                }
                b"object" if has_word(line, "array") => return check_array(line).map(|()| header),
                _ => {}
            }
        }
    }
}

fn check_array(line: &[u8]) -> Result<()> {
    if ["binary", "ieee"].iter().any(|word| has_word(line, word)) || !has_word(line, "follows") {
        fail!("only values that follow as text can be read, and not binary ones or those in another file");
    }
    let is_vector = |keyword, scalar: &[u8]| after(line, keyword).is_some_and(|mut rest| rest.word() != scalar);
    if is_vector("rank", b"0") && is_vector("shape", b"1") {
        fail!("the array holds vectors, and a map has one value at each point");
    }
    Ok(())
}

fn read(input: &mut Scanner) -> Result<MapRecord> {
    let DxHeader { size, origin, deltas, is_potential } = DxHeader::read(input)?;
    let Some(size) = size else { fail!("there are no gridpositions, and only regular grids can be read") };
    let count = voxel_count(size)?;
    let Ok([x, y, z]) = <[DVec3; 3]>::try_from(deltas) else { fail!("the map has no cell: it needs three deltas") };
    let to_space = grid_placement(size, origin, DMat3::from_cols(x, y, z))?;
    let written = input.text_values(count)?;
    input.expect_end_of_values(count)?;
    input.skip_to_end()?;
    let mut values = with_first_axis_fastest(&written, 1, size)?;
    zero_invalid(&mut values, &mut input.warnings);
    let map = Map::new(size, values, to_space, None);
    Ok(if is_potential { map.with_kind(MapKind::Potential) } else { map }.into())
}

//! OpenDX's regular grids of scalars, in which APBS writes potentials and VMD its volumetric maps.

use glam::{BVec3, DAffine3, DMat3, DVec3, UVec3};
use rayon::prelude::*;

use super::detect::FileStart;
use super::format::{Descriptor, Format};
use super::map::{MapRecord, voxel_count, zero_invalid};
use super::reading::{Fields, Location, ReadError, Result, Scanner, count, fail, real, starts_with_word};
use crate::model::{Cell, MAX_COORDINATE, Map, MapKind};
use crate::progress::memory::{self, TryGrow};

impl Format {
    /// An OpenDX grid.
    pub const DX: Self = Self(&Descriptor {
        name: "dx",
        description: "OpenDX grid, as from APBS",
        extensions: &["dx"],
        detect,
        map: Some(|input, _| read(input).map_err(|error| error.at(Location::Line(input.position().line.max(1))))),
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
    let steps = <[DVec3; 3]>::try_from(deltas).ok().map(|[x, y, z]| DMat3::from_cols(x, y, z));
    let Some(steps) = steps.filter(|&steps| Cell::of_any_size(origin, steps, BVec3::FALSE).is_some()) else {
        fail!("the map has no cell: it needs an origin, and three deltas that span a volume");
    };
    if (origin.abs() + steps.abs() * size.as_dvec3()).max_element() > MAX_COORDINATE.into() {
        fail!("the map's origin or the size of its voxels is out of range");
    }

    let mut written = Vec::new();
    while written.len() < count {
        let Some(line) = input.line()? else { fail!("the file ends after {} of {count} values", written.len()) };
        for word in Fields(line).take(count - written.len()) {
            written.try_push(real(word).ok_or_else(|| ReadError::expected("a value", word))? as f32)?;
        }
    }
    // Reading on to the end has the checksum of a compressed file tested.
    while input.line()?.is_some() {}
    let mut values = with_first_axis_fastest(&written, size)?;
    zero_invalid(&mut values, &mut input.warnings);
    let map = Map::new(size, values, DAffine3::from_mat3_translation(steps, origin), None);
    Ok(if is_potential { map.with_kind(MapKind::Potential) } else { map }.into())
}

/// In the file, the last axis changes fastest.
fn with_first_axis_fastest(written: &[f32], size: UVec3) -> Result<Vec<f32>> {
    let size = size.as_usizevec3();
    let mut values = memory::zeroed(written.len())?;
    values.par_chunks_mut(size.x).enumerate().for_each(|(row, values)| {
        let start = row % size.y * size.z + row / size.y;
        values.iter_mut().zip(written[start..].iter().step_by(size.y * size.z)).for_each(|(to, from)| *to = *from);
    });
    Ok(values)
}

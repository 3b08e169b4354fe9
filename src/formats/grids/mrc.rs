//! Density maps in the MRC2014 format and its forerunner from CCP4. Words are numbered from 1, as in the specification.

use glam::{BVec3, DAffine3, DMat3, DVec3, IVec3, UVec3};

use crate::formats::format::{Descriptor, Format};
use crate::formats::reading::{FileStart, MapRecord, Result, Scanner, fail, voxel_count, zero_invalid};
use crate::model::{Cell, MAX_COORDINATE, Map, SpaceGroup, parse_operator, printable};

impl Format {
    /// An MRC or CCP4 density map.
    pub const MRC: Self = Self(&Descriptor {
        name: "mrc",
        description: "MRC or CCP4 density map",
        extensions: &["map", "mrc", "ccp4", "rec"],
        detect,
        is_text: false,
        map: Some(|input, _| read(input).map(MapRecord::from)),
        ..Descriptor::DEFAULT
    });
}

const HEADER_BYTES: usize = 1024;
/// The length of a line of symmetry operators in the extended header.
const RECORD_BYTES: usize = 80;
/// A space group has no more operators, so a longer extended header holds something else.
const MAX_RECORDS: usize = 192;
/// Marks a file from IMOD, whose bytes are signed only if its flags are odd.
const IMOD_STAMP: i32 = 1_146_047_817;

/// The first word of each field of the header.
mod word {
    pub const SIZE: usize = 1;
    pub const MODE: usize = 4;
    pub const START: usize = 5;
    pub const SAMPLING: usize = 8;
    pub const CELL_LENGTHS: usize = 11;
    pub const CELL_ANGLES: usize = 14;
    pub const AXES: usize = 17;
    pub const SPACE_GROUP: usize = 23;
    pub const EXTENSION_LENGTH: usize = 24;
    pub const EXTENSION_TYPE: usize = 27;
    pub const IMOD_STAMP: usize = 39;
    pub const IMOD_FLAGS: usize = 40;
    pub const ORIGIN: usize = 50;
    pub const TAG: usize = 53;
}

fn detect(start: &FileStart) -> bool {
    start.bytes.first_chunk().and_then(MrcHeader::new).is_some_and(|header| header.is_tagged())
}

fn read(input: &mut Scanner) -> Result<Map> {
    let bytes = input.array().map_err(|error| error.and("a map has a header of 1024 bytes"))?;
    let Some(header) = MrcHeader::new(&bytes) else {
        fail!("this is no MRC or CCP4 map: its header lacks a valid size, mode or order of axes");
    };
    let size = header.integers(word::SIZE).as_uvec3();
    let count = voxel_count(size)?;
    let Placement { to_space, period, cell, is_scaled } = header.placement(&mut input.warnings)?;
    let Ok(extension) = usize::try_from(header.integer(word::EXTENSION_LENGTH)) else {
        fail!("the extended header has a negative length")
    };
    let records = if header.has_records() && extension <= MAX_RECORDS * RECORD_BYTES {
        input.values(extension, |[byte]| byte)?
    } else {
        input.skip(extension as u64)?;
        Vec::new()
    };

    let is_unsigned = header.integer(word::IMOD_STAMP) == IMOD_STAMP && header.integer(word::IMOD_FLAGS) & 1 == 0;
    let mut values = match header.integer(word::MODE) {
        0 if is_unsigned => header.values(input, count, |[byte]| byte.into()),
        0 => header.values(input, count, |bytes| i8::from_le_bytes(bytes).into()),
        1 => header.values(input, count, |bytes| i16::from_le_bytes(bytes).into()),
        2 => header.values(input, count, f32::from_le_bytes),
        6 => header.values(input, count, |bytes| u16::from_le_bytes(bytes).into()),
        12 => header.values(input, count, |bytes| half_float(u16::from_le_bytes(bytes))),
        mode @ (3 | 4) => fail!("mode {mode} holds a Fourier transform, and not a density"),
        mode => fail!("mode {mode} cannot be read; modes 0, 1, 2, 6 and 12 can"),
    }?;
    // Reading on to the end has the checksum of a compressed file tested.
    if !input.is_at_end()? {
        input.warnings.push("more data follows the map, and is left out".into());
    }
    zero_invalid(&mut values, &mut input.warnings);
    let mut map = Map::new(size, values, to_space, period);
    map.lacks_cell = !is_scaled;
    if map.is_part_of_cell() {
        add_symmetry(&mut map, cell, &records, header.integer(word::SPACE_GROUP), &mut input.warnings);
    }
    Ok(map)
}

/// Gives a map the operators of its symmetry records, which know the setting, or else those of its space group.
fn add_symmetry(map: &mut Map, cell: DMat3, records: &[u8], group: i32, warnings: &mut Vec<String>) {
    let operators = match listed_operators(records).filter(|operators| operators.len() > 1) {
        Some(operators) => operators,
        None => match SpaceGroup::candidates(&group.to_string(), Some(cell)) {
            Ok(groups) => groups[0].operators().to_vec(),
            Err(error) => return warnings.push(format!("{error}, so the map's symmetry is not applied")),
        },
    };
    let to_space = DAffine3::from_mat3(cell);
    let operators: Vec<_> = operators.into_iter().map(|operator| to_space * operator * to_space.inverse()).collect();
    if !map.set_symmetry(&operators) {
        warnings.push("some of the map's symmetry operators do not fit its grid, and are not applied".into());
    }
}

/// The operators in symmetry records, unless those hold anything else. Asterisks part the operators of one line.
fn listed_operators(records: &[u8]) -> Option<Vec<DAffine3>> {
    let lines: Vec<_> = records.chunks(RECORD_BYTES).map(printable).collect();
    let triplets = lines.iter().flat_map(|line| line.split('*')).filter(|triplet| !triplet.trim().is_empty());
    triplets.map(parse_operator).collect()
}

/// Where a map's voxels lie.
struct Placement {
    /// From voxels to angstroms.
    to_space: DAffine3,
    /// After how many voxels a crystal's map repeats.
    period: Option<UVec3>,
    /// The cell's edges, as columns.
    cell: DMat3,
    /// Whether the header gives a cell, and so the size of the voxels.
    is_scaled: bool,
}

struct MrcHeader {
    bytes: [u8; HEADER_BYTES],
    is_big_endian: bool,
}

impl MrcHeader {
    /// The byte order is the one in which the header makes sense, since many programs write no stamp or a wrong one.
    fn new(&bytes: &[u8; HEADER_BYTES]) -> Option<Self> {
        let is_valid = |header: &Self| {
            header.integers(word::SIZE).min_element() > 0
                && (0..256).contains(&header.integer(word::MODE))
                && header.axes().is_some()
        };
        [false, true].map(|is_big_endian| Self { bytes, is_big_endian }).into_iter().find(is_valid)
    }

    fn text(&self, word: usize) -> [u8; 4] {
        let (words, _) = self.bytes.as_chunks();
        words[word - 1]
    }

    fn integer(&self, word: usize) -> i32 {
        let bytes = self.text(word);
        if self.is_big_endian { i32::from_be_bytes(bytes) } else { i32::from_le_bytes(bytes) }
    }

    fn integers(&self, word: usize) -> IVec3 {
        IVec3::from([word, word + 1, word + 2].map(|word| self.integer(word)))
    }

    fn reals(&self, word: usize) -> DVec3 {
        DVec3::from(self.integers(word).to_array().map(|bits| f32::from_bits(bits as u32).into()))
    }

    /// Files from before the year 2000 lack the tag, and have other things in place of the origin.
    fn is_tagged(&self) -> bool {
        self.text(word::TAG).starts_with(b"MAP")
    }

    /// Which of the cell's edges the columns, rows and sections follow.
    fn axes(&self) -> Option<[usize; 3]> {
        let axes = self.integers(word::AXES).to_array();
        let is_order = [1, 2, 3].iter().all(|axis| axes.contains(axis));
        is_order.then(|| axes.map(|axis| axis as usize - 1)).or((axes == [0; 3]).then_some([0, 1, 2]))
    }

    /// Whether there is an extended header of the kind that holds symmetry records.
    fn has_records(&self) -> bool {
        self.integer(word::EXTENSION_LENGTH) > 0
            && matches!(&self.text(word::EXTENSION_TYPE), b"CCP4" | b"\0\0\0\0" | b"    ")
    }

    fn placement(&self, warnings: &mut Vec<String>) -> Result<Placement> {
        let axes = self.axes().unwrap_or([0, 1, 2]);
        let sampling = self.integers(word::SAMPLING);
        let lengths = self.reals(word::CELL_LENGTHS);
        let angles =
            Some(self.reals(word::CELL_ANGLES)).filter(|&angles| angles != DVec3::ZERO).unwrap_or(DVec3::splat(90.0));
        // The edges are scaled afterwards, as a cell of 1 Å would count as none.
        let Some(cell) = Cell::from_parameters(DVec3::splat(2.0), angles, BVec3::FALSE) else {
            fail!("no cell has the angles {}, {} and {}", angles.x, angles.y, angles.z);
        };
        let is_scaled = sampling.min_element() > 0 && lengths.cmpgt(DVec3::ZERO).all();
        if !is_scaled {
            warnings.push("the map has no cell and so no size for its voxels, and 1 Å is taken".into());
        }
        let spacing = if is_scaled { lengths / sampling.as_dvec3() } else { DVec3::ONE };
        let [column, row, section] = axes.map(|axis| cell.vectors.col(axis) * spacing[axis] / 2.0);
        let steps = DMat3::from_cols(column, row, section);
        // Where both are given, the origin already holds the start.
        let origin = Some(self.reals(word::ORIGIN)).filter(|&origin| self.is_tagged() && origin != DVec3::ZERO);
        let origin = origin.unwrap_or(steps * self.integers(word::START).as_dvec3());
        let reach = origin.abs() + steps.abs() * self.integers(word::SIZE).as_dvec3();
        if !reach.cmple(DVec3::splat(MAX_COORDINATE.into())).all() || spacing.min_element() < 1e-6 {
            fail!("the map's origin or the size of its voxels is out of range");
        }

        // Maps from microscopes have group 0 or 1, right angles and no symmetry records; stacks of them, 401 to 630.
        let is_crystal = match self.integer(word::SPACE_GROUP) {
            1 => self.has_records() || angles != DVec3::splat(90.0),
            group => group > 1 && !(401..=630).contains(&group),
        };
        let period = (is_crystal && is_scaled).then(|| UVec3::from(axes.map(|axis| sampling[axis] as u32)));
        let cell = cell.vectors * DMat3::from_diagonal(lengths / 2.0);
        Ok(Placement { to_space: DAffine3::from_mat3_translation(steps, origin), period, cell, is_scaled })
    }

    /// `convert` gets little-endian bytes.
    fn values<const N: usize>(
        &self,
        input: &mut Scanner,
        count: usize,
        convert: impl Fn([u8; N]) -> f32,
    ) -> Result<Vec<f32>> {
        let values = match self.is_big_endian {
            true => input.values(count, |bytes: [u8; N]| convert(std::array::from_fn(|index| bytes[N - 1 - index]))),
            false => input.values(count, convert),
        };
        values.map_err(|error| error.and(format_args!("the header promises {count} voxels")))
    }
}

/// An IEEE 754 number of 16 bits. Infinities come out as NaN.
fn half_float(bits: u16) -> f32 {
    let bits = u32::from(bits);
    // The product corrects the bias of the exponent, for subnormal numbers too.
    let value = f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * f32::from_bits(239 << 23);
    if bits & 0x7c00 == 0x7c00 { f32::NAN } else { value }
}

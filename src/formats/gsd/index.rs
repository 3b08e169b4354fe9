//! The container of a GSD file: a header, a list of names, and an index of chunks, each a matrix of numbers in one frame.

use glam::Vec3;

use crate::formats::reading::{Result, Scanner, fail};
use crate::model::printable;
use crate::progress::memory::{self, TryCollect, TryGrow, bytes_of};

pub const MAGIC: [u8; 8] = 0x65DF_65DF_65DF_65DF_u64.to_le_bytes();
/// The newest major version of the container, and of HOOMD's schema.
const MAX_MAJOR_VERSION: u32 = 2;
/// The size of the header's texts, and the unit in which the list of names is measured.
const NAME_BYTES: usize = 64;
/// There are no more names than a chunk can tell apart.
const MAX_NAME_SLOTS: u64 = 1 << 16;
/// So many bytes of the last frame tell a file from that of another run.
const SAMPLE_BYTES: u64 = 2 << 10;

pub struct ChunkIndex {
    /// The size of the file when it was read.
    pub file_size: u64,
    pub names: Vec<String>,
    /// In the order of their frames.
    chunks: Vec<Chunk>,
    /// The start of the last frame's largest chunk.
    sample: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Chunk {
    frame: u64,
    pub rows: usize,
    pub columns: usize,
    pub offset: u64,
    /// The place of its name in the list.
    pub name: usize,
    number_type: NumberType,
}

#[derive(Clone, Copy)]
enum NumberType {
    Unsigned { bytes: u8 },
    Signed { bytes: u8 },
    Real { bytes: u8 },
}

impl NumberType {
    fn of_code(code: u8) -> Option<Self> {
        Some(match code {
            1..=4 => Self::Unsigned { bytes: 1 << (code - 1) },
            5..=8 => Self::Signed { bytes: 1 << (code - 5) },
            9 => Self::Real { bytes: 4 },
            10 => Self::Real { bytes: 8 },
            // Letters.
            11 => Self::Unsigned { bytes: 1 },
            _ => return None,
        })
    }
}

impl ChunkIndex {
    pub fn read(input: &mut Scanner) -> Result<Self> {
        input.jump(0)?;
        if input.array()? != MAGIC {
            fail!("it does not begin as a GSD file does");
        }
        let index_offset = long(input)?;
        let index_slots = long(input)?;
        let names_offset = long(input)?;
        let name_slots = long(input)?;
        let schema_version = u32::from_le_bytes(input.array()?) >> 16;
        let version = u32::from_le_bytes(input.array()?) >> 16;
        let _application = input.take(NAME_BYTES)?;
        let schema = printable(until_zero(input.take(NAME_BYTES)?));
        if schema != "hoomd" {
            fail!("its schema is \"{schema}\", and only HOOMD's is read");
        }
        if version.max(schema_version) > MAX_MAJOR_VERSION {
            fail!("it is GSD {version} with HOOMD's schema {schema_version}, and only those up to 2 are read");
        }
        if name_slots > MAX_NAME_SLOTS {
            fail!("its list of names is longer than {MAX_NAME_SLOTS}");
        }

        // Version 1 pads each name to a whole slot, and version 2 packs them.
        input.jump(names_offset)?;
        let names = input.take(name_slots as usize * NAME_BYTES)?.split(|&byte| byte == 0);
        let names = names.filter(|name| !name.is_empty()).map(printable).try_collect_vec()?;

        input.jump(index_offset)?;
        let mut chunks: Vec<Chunk> = Vec::new();
        for _ in 0..index_slots {
            let Some(chunk) = Chunk::read(input)? else { break };
            let earliest = chunks.last().map_or(0, |last| last.frame);
            if chunk.name >= names.len() || !(earliest..index_slots).contains(&chunk.frame) {
                fail!("entry {} of its index is damaged", chunks.len());
            }
            chunks.try_push(chunk)?;
        }
        // A frame may be empty, but a short file must not state billions.
        if chunks.last().is_some_and(|last| last.frame > input.file_size()) {
            fail!("its index has more frames than the file has bytes");
        }
        let index = Self { file_size: input.file_size(), names, chunks, sample: Vec::new() };
        Ok(Self { sample: index.read_sample(input)?, ..index })
    }

    /// Whether the file has been rewritten since it was read, and not just appended to.
    pub fn is_stale(&self, input: &mut Scanner) -> Result<bool> {
        Ok(!input.skimming && self.read_sample(input)? != self.sample)
    }

    /// A compressed file gives none, as its end takes long to reach.
    fn read_sample(&self, input: &mut Scanner) -> Result<Vec<u8>> {
        let last_frame = self.chunks.last().and_then(|last| self.frame(last.frame as usize)).unwrap_or_default();
        let whole = last_frame.iter().filter(|chunk| chunk.end() <= self.file_size && !input.is_compressed());
        let Some(chunk) = whole.max_by_key(|chunk| chunk.count()) else { return Ok(Vec::new()) };
        input.jump(chunk.offset)?;
        Ok(input.take(SAMPLE_BYTES.min(chunk.end() - chunk.offset) as usize)?.to_vec())
    }

    /// The chunks of a frame, which may be none, unless the file has fewer frames.
    pub fn frame(&self, frame: usize) -> Option<&[Chunk]> {
        let later = &self.chunks[self.chunks.partition_point(|chunk| chunk.frame < frame as u64)..];
        (!later.is_empty()).then(|| &later[..later.partition_point(|chunk| chunk.frame == frame as u64)])
    }

    /// The bytes that it has allocated.
    pub fn bytes(&self) -> usize {
        let names = bytes_of(&self.names) + self.names.iter().map(String::capacity).sum::<usize>();
        bytes_of(&self.chunks) + bytes_of(&self.sample) + names
    }
}

impl Chunk {
    /// The next entry of the index, unless it is unused.
    fn read(input: &mut Scanner) -> Result<Option<Self>> {
        let frame = long(input)?;
        let rows = long(input)? as usize;
        let offset = long(input)?;
        let columns = u32::from_le_bytes(input.array()?) as usize;
        let name = u16::from_le_bytes(input.array()?).into();
        let [code, _flags] = input.array()?;
        match NumberType::of_code(code) {
            _ if offset == 0 => Ok(None),
            Some(number_type) if columns > 0 => Ok(Some(Self { frame, rows, columns, offset, name, number_type })),
            _ => fail!("a chunk of frame {frame} has {columns} columns of the type {code}"),
        }
    }

    /// The offset after its last byte.
    pub fn end(&self) -> u64 {
        let (NumberType::Unsigned { bytes } | NumberType::Signed { bytes } | NumberType::Real { bytes }) =
            self.number_type;
        (self.count() as u64).saturating_mul(bytes.into()).saturating_add(self.offset)
    }

    fn count(&self) -> usize {
        self.rows.saturating_mul(self.columns)
    }

    /// Its rows, which must have three columns.
    pub fn vectors(&self, input: &mut Scanner) -> Result<Vec<Vec3>> {
        let NumberType::Real { bytes: 4 } = self.number_type else {
            return Ok(memory::cloned(bytemuck::cast_slice(&self.values(input, |value| value as f32)?))?);
        };
        input.jump(self.offset)?;
        let vector = |bytes: [u8; 12]| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_le_bytes));
        input.values(self.rows, vector)
    }

    /// Its numbers, row by row, whatever their type. Integers are exact up to 2⁵³.
    pub fn values<T>(&self, input: &mut Scanner, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        input.jump(self.offset)?;
        let count = self.count();
        macro_rules! read {
            ($number:ty) => {
                input.values(count, |bytes| convert(<$number>::from_le_bytes(bytes) as f64))
            };
        }
        match self.number_type {
            NumberType::Unsigned { bytes: 1 } => read!(u8),
            NumberType::Unsigned { bytes: 2 } => read!(u16),
            NumberType::Unsigned { bytes: 4 } => read!(u32),
            NumberType::Unsigned { .. } => read!(u64),
            NumberType::Signed { bytes: 1 } => read!(i8),
            NumberType::Signed { bytes: 2 } => read!(i16),
            NumberType::Signed { bytes: 4 } => read!(i32),
            NumberType::Signed { .. } => read!(i64),
            NumberType::Real { bytes: 4 } => read!(f32),
            NumberType::Real { .. } => input.values(count, |bytes| convert(f64::from_le_bytes(bytes))),
        }
    }
}

fn long(input: &mut Scanner) -> Result<u64> {
    input.array().map(u64::from_le_bytes)
}

pub fn until_zero(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}

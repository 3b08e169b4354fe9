//! The trajectories of CHARMM, NAMD and X-PLOR: Fortran records, in either byte order, with 4- or 8-byte lengths.

use std::io::Read;
use std::sync::OnceLock;

use glam::{BVec3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use crate::formats::format::{AtomReader, Descriptor, FileRole, Format, RecordReader};
use crate::formats::reading::{DeferredBytes, NativeUnits, Result, Scanner, columns, coordinates_only, fail};
use crate::model::{Cell, FrameValue, Structure};
use crate::progress::memory::{self, TryCollect, bytes_of};

impl Format {
    /// A CHARMM or NAMD trajectory.
    pub const DCD: Self = Self(&Descriptor {
        name: "dcd",
        description: "CHARMM or NAMD trajectory",
        extensions: &["dcd"],
        detect: |start| length_bytes(start.bytes).is_some(),
        is_text: false,
        atoms: Some(AtomReader::Stateful(|| Box::<DcdReader>::default())),
        role: FileRole::Coordinates,
        needs_first_record: true,
        // Up to the count of frames and the last step.
        updated_bytes: 32,
        ..Descriptor::DEFAULT
    });
}

/// Picoseconds in CHARMM's unit of time.
const PICOSECONDS_PER_AKMA: f64 = 0.048_888_21;
const LAMMPS_TITLE: &[u8] = b"Written by LAMMPS";
const TITLE_LINE_BYTES: u64 = 80;
/// Six numbers in double precision.
const CELL_BYTES: usize = 48;

/// How the file's numbers and records are written.
#[derive(Clone, Copy)]
struct FortranEncoding {
    big_endian: bool,
    length_bytes: usize,
}

struct DcdHeader {
    encoding: FortranEncoding,
    control: DcdControl,
    atoms: usize,
    /// LAMMPS writes lengths and the time step in the simulation's own units.
    is_by_lammps: bool,
    /// The atoms that later frames hold, if the others are fixed.
    free: Option<Vec<u32>>,
}

/// What is used of CHARMM's array ICNTRL.
#[derive(Clone, Copy)]
struct DcdControl {
    stated_frames: u32,
    first_step: u32,
    /// The steps from one frame to the next.
    stride: u32,
    fixed_atoms: u32,
    /// In AKMA units, unless LAMMPS wrote it.
    time_step: Option<f32>,
    has_cell: bool,
    has_fourth_dimension: bool,
    /// CHARMM's version, or 0 for X-PLOR.
    version: u32,
}

impl DcdControl {
    const WORDS: usize = 20;

    fn new(words: &[u32]) -> Self {
        let version = words[19];
        // X-PLOR has no version, no cell, and a time step of twice the width.
        let is_charmm = version != 0;
        Self {
            stated_frames: words[0],
            first_step: words[1],
            stride: words[2],
            fixed_atoms: words[8],
            time_step: is_charmm.then(|| f32::from_bits(words[9])),
            has_cell: is_charmm && words[10] != 0,
            has_fourth_dimension: is_charmm && words[11] == 1,
            version,
        }
    }
}

#[derive(Default)]
struct DcdReader {
    first: OnceLock<DcdStart>,
}

/// What later frames take from the start of the file.
struct DcdStart {
    header: DcdHeader,
    /// The first frame's positions, if some atoms keep them.
    fixed: Vec<Vec3>,
}

impl RecordReader for DcdReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        if let Some(DcdStart { header, fixed }) = self.first.get().filter(|_| input.frame > 0) {
            return header.frame(input, fixed);
        }
        let header = DcdHeader::read(input)?;
        let frame = header.frame(input, &[])?;
        let fixed = match (&frame, &header.free) {
            (Some(frame), Some(_)) => memory::cloned(&frame.positions)?,
            _ => Vec::new(),
        };
        self.first.get_or_init(|| DcdStart { header, fixed });
        Ok(frame)
    }

    fn bytes(&self) -> usize {
        self.first.get().map_or(0, |first| bytes_of(&first.fixed) + first.header.free.as_ref().map_or(0, bytes_of))
    }
}

/// The width of a record's length, which comes before the word `CORD` at the start of a file.
fn length_bytes(start: &[u8]) -> Option<usize> {
    [4, 8].into_iter().find(|&at| columns(start, at..at + 4) == b"CORD")
}

impl FortranEncoding {
    fn number(self, bytes: &[u8]) -> u64 {
        let shift = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift) } else { bytes.iter().rfold(0, shift) }
    }

    #[inline]
    fn word(self, bytes: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    /// Reads a record of `size` bytes by `content`, between the two marks of its length.
    fn record<T>(self, input: &mut Scanner, size: usize, content: impl FnOnce(&mut Scanner) -> Result<T>) -> Result<T> {
        let check_length = |input: &mut Scanner| match self.number(input.take(self.length_bytes)?) {
            found if found == size as u64 => Ok(()),
            found => fail!("expected a record of {size} bytes, but found one of {found}"),
        };
        check_length(input)?;
        let content = content(input)?;
        check_length(input).map(|()| content)
    }

    /// Interleaves the three lists of coordinates on all cores, in pieces that fit the cache.
    fn positions(self, [x, y, z]: &[DeferredBytes; 3], count: usize) -> Result<Vec<Vec3>> {
        const ATOMS_PER_READ: usize = 1 << 12;
        const ATOMS_PER_TASK: usize = 16 * ATOMS_PER_READ;
        let mut positions: Vec<Vec3> = memory::zeroed(count)?;
        positions.par_chunks_mut(ATOMS_PER_TASK).enumerate().try_for_each(|(run, positions)| -> Result<()> {
            let start = 4 * ATOMS_PER_TASK * run;
            let mut readers = [x.reader_from(start)?, y.reader_from(start)?, z.reader_from(start)?];
            let mut words = [[[0; 4]; ATOMS_PER_READ]; 3];
            for positions in positions.chunks_mut(ATOMS_PER_READ) {
                for (reader, words) in readers.iter_mut().zip(&mut words) {
                    reader.read_exact(words[..positions.len()].as_flattened_mut())?;
                }
                for (atom, position) in (0..ATOMS_PER_READ).zip(positions) {
                    *position = Vec3::from([0, 1, 2].map(|axis| f32::from_bits(self.word(words[axis][atom]))));
                }
            }
            Ok(())
        })?;
        Ok(positions)
    }

    fn words(self, input: &mut Scanner, count: usize) -> Result<Vec<u32>> {
        self.record(input, 4 * count, |input| {
            Ok(input.take(4 * count)?.as_chunks().0.iter().map(|&word| self.word(word)).try_collect_vec()?)
        })
    }
}

impl DcdHeader {
    fn read(input: &mut Scanner) -> Result<Self> {
        let start = input.peek(12)?;
        let Some(length_bytes) = length_bytes(start) else {
            fail!("the file does not start with CORD, as a DCD file of positions does");
        };
        let encoding = FortranEncoding { big_endian: start[0] == 0, length_bytes };
        // The first word is CORD.
        let control = DcdControl::new(&encoding.words(input, 1 + DcdControl::WORDS)?[1..]);

        let title = encoding.number(input.take(length_bytes)?);
        // MDAnalysis has written the length of two lines around a title of three.
        let lines = encoding.number(columns(input.peek(4)?, 0..4));
        let is_by_lammps =
            input.peek(4 + LAMMPS_TITLE.len())?.get(4..).is_some_and(|text| text.starts_with(LAMMPS_TITLE));
        let is_understated = title == 4 + 2 * TITLE_LINE_BYTES && lines == 3;
        input.skip(title.saturating_add(length_bytes as u64 + TITLE_LINE_BYTES * u64::from(is_understated)))?;
        let atoms = encoding.words(input, 1)?[0];
        let fixed = control.fixed_atoms;
        let free = match atoms.checked_sub(fixed) {
            _ if fixed == 0 => None,
            Some(free) => Some(encoding.words(input, free as usize)?),
            None => fail!("{fixed} of {atoms} atoms are said to be fixed"),
        };
        if free.iter().flatten().any(|atom| !(1..=atoms).contains(atom)) {
            fail!("a free atom is not among the {atoms} atoms");
        }
        Ok(Self { encoding, control, atoms: atoms as usize, is_by_lammps, free })
    }

    /// `fixed` has the first frame's positions, unless this is the first frame or no atom is fixed.
    fn frame(&self, input: &mut Scanner, fixed: &[Vec3]) -> Result<Option<Structure>> {
        let Self { encoding, control, .. } = *self;
        let DcdControl { stated_frames, first_step, stride, version, .. } = control;
        if input.is_at_end()? {
            let frames = input.frame;
            input.warnings.extend(
                (frames < stated_frames as usize)
                    .then(|| format!("the header promises {stated_frames} frames, but the file has {frames}")),
            );
            return Ok(None);
        }

        let mut cell = None;
        if control.has_cell {
            let value = |bytes: &[u8]| f64::from_bits(encoding.number(bytes));
            let values = encoding.record(input, CELL_BYTES, |input| {
                Ok(input.array::<CELL_BYTES>()?.chunks(8).map(value).collect::<Vec<_>>())
            })?;
            let new_cell = if self.is_by_lammps { Cell::of_any_size } else { Cell::new };
            cell = cell_vectors(&values, version).and_then(|vectors| new_cell(DVec3::ZERO, vectors, BVec3::TRUE));
        }

        let free = self.free.as_ref().filter(|_| !fixed.is_empty());
        let count = free.map_or(self.atoms, Vec::len);
        let mut axis = || encoding.record(input, 4 * count, |input| input.defer(4 * count));
        let axes = [axis()?, axis()?, axis()?];
        let mut positions = Vec::new();
        if !input.skimming {
            positions = encoding.positions(&axes, count)?;
        }
        if control.has_fourth_dimension {
            encoding.record(input, 4 * count, |input| input.skip(4 * count as u64))?;
        }
        if let Some(free) = free.filter(|_| !input.skimming) {
            let moved = std::mem::replace(&mut positions, memory::cloned(fixed)?);
            free.iter().zip(moved).for_each(|(&atom, position)| positions[atom as usize - 1] = position);
        }

        let step = f64::from(first_step) + f64::from(stride) * input.frame as f64;
        let time_step = control.time_step.map(f64::from);
        let time_unit = if self.is_by_lammps { 1.0 } else { PICOSECONDS_PER_AKMA };
        let time = time_step.map(|time_step| step * time_step * time_unit);
        input.native_units = self.is_by_lammps.then_some(NativeUnits { style: None, time_step });
        Ok(Some(Structure { cell, time, frame_values: FrameValue::of_step(step), ..coordinates_only(positions)? }))
    }
}

/// CHARMM writes the lower triangle of a symmetric matrix of edges. Programs that claim to be its version 24 write lengths
/// on that diagonal, and off it the angles, in degrees or as cosines.
fn cell_vectors(values: &[f64], version: u32) -> Option<DMat3> {
    let &[a, ab, b, ac, bc, c] = values else { return None };
    let lengths = DVec3::new(a, b, c);
    let angles = DVec3::new(bc, ac, ab);
    Some(if angles.min_element() >= 30.0 && angles.max_element() <= 150.0 {
        Cell::vectors_of(lengths, angles)
    } else if version <= 25 && angles.abs().max_element() <= 1.0 {
        Cell::vectors_of(lengths, angles.map(|cosine| cosine.acos().to_degrees()))
    } else {
        DMat3::from_cols_array(&[a, ab, ac, ab, b, bc, ac, bc, c])
    })
}

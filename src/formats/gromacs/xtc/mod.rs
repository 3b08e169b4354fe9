//! GROMACS's compressed trajectories: big-endian frames of a header, a box and positions in nanometres.

mod decompress;

use glam::{IVec3, Vec3};

use super::gro::{self, ANGSTROMS_PER_NANOMETRE};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{Result, Scanner, coordinates_only, fail};
use crate::model::{FrameValue, Structure};
use decompress::Compression;

impl Format {
    /// A compressed GROMACS trajectory.
    pub const XTC: Self = Self(&Descriptor {
        name: "xtc",
        description: "GROMACS compressed trajectory",
        extensions: &["xtc"],
        is_text: false,
        detect: |start| [MAGIC, MAGIC_OF_LARGE_FRAME].iter().any(|magic| start.bytes.starts_with(&magic.to_be_bytes())),
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Coordinates,
        reads_on_one_core: true,
        ..Descriptor::DEFAULT
    });
}

const MAGIC: u32 = 1995;
/// Such a frame gives the length of its data in 64 bits.
const MAGIC_OF_LARGE_FRAME: u32 = 2023;
/// Frames of so few atoms are not compressed.
const MAX_PLAIN_ATOMS: u64 = 9;
/// A compressed atom takes from 2 to 102 bits.
const MAX_ATOMS_PER_BYTE: u64 = 4;
const MAX_BYTES_PER_ATOM: u64 = 13;

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if input.is_at_end()? {
        return Ok(None);
    }
    let magic = u32::from_be_bytes(word(input)?);
    if magic != MAGIC && magic != MAGIC_OF_LARGE_FRAME {
        fail!("expected a frame's magic number {MAGIC} or {MAGIC_OF_LARGE_FRAME}, but found {magic}");
    }
    let atoms = unsigned(input)?;
    let frame_values = FrameValue::of_step(u32::from_be_bytes(word(input)?));
    let time = f32::from_be_bytes(word(input)?);
    let mut edges = [0.0; 9];
    for value in &mut edges {
        *value = f32::from_be_bytes(word(input)?).into();
    }
    if atoms != unsigned(input)? {
        fail!("the frame's two counts of atoms differ");
    }
    let positions = if atoms <= MAX_PLAIN_ATOMS {
        let position = |bytes: [u8; 12]| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_be_bytes));
        input.values(atoms as usize, |bytes| position(bytes) * ANGSTROMS_PER_NANOMETRE)?
    } else {
        compressed_positions(input, magic, atoms)?
    };
    Ok(Some(Structure {
        cell: gro::cell(edges),
        time: Some(time.into()),
        frame_values,
        ..coordinates_only(positions)?
    }))
}

fn compressed_positions(input: &mut Scanner, magic: u32, atoms: u64) -> Result<Vec<Vec3>> {
    let compression = Compression {
        precision: f32::from_be_bytes(word(input)?),
        min: corner(input)?,
        max: corner(input)?,
        step_bits: u32::from_be_bytes(word(input)?),
    };
    let high_word = if magic == MAGIC_OF_LARGE_FRAME { unsigned(input)? } else { 0 };
    let length = high_word << u32::BITS | unsigned(input)?;
    if !(atoms / MAX_ATOMS_PER_BYTE..=atoms * MAX_BYTES_PER_ATOM).contains(&length) {
        fail!("{atoms} atoms cannot take {length} bytes");
    }
    let padded = length.next_multiple_of(4);
    if input.skimming {
        return input.skip(padded).map(|()| Vec::new());
    }
    compression.positions(input.take(padded as usize)?, atoms as usize)
}

fn word(input: &mut Scanner) -> Result<[u8; 4]> {
    if input.peek(4)?.len() < 4 {
        fail!("the file ends inside the header of a frame");
    }
    input.array()
}

fn unsigned(input: &mut Scanner) -> Result<u64> {
    Ok(u32::from_be_bytes(word(input)?).into())
}

fn corner(input: &mut Scanner) -> Result<IVec3> {
    Ok(IVec3::from([word(input)?, word(input)?, word(input)?].map(i32::from_be_bytes)))
}

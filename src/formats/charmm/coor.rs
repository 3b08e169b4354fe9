//! NAMD's binary coordinates: a 32-bit count of atoms and their positions in double precision, in either byte order.

use glam::DVec3;

use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{MAX_ATOMS, Result, Scanner, coordinates_only, fail};
use crate::model::{MAX_COORDINATE, Structure};

impl Format {
    /// NAMD's binary coordinates.
    pub const COOR: Self = Self(&Descriptor {
        name: "coor",
        description: "NAMD binary coordinates",
        extensions: &["coor", "namdbin"],
        detect: |start| start.bytes.len() >= COUNT_BYTES + ATOM_BYTES && ByteOrder::of(start.bytes).is_some(),
        is_text: false,
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Coordinates,
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

const COUNT_BYTES: usize = 4;
const ATOM_BYTES: usize = 24;
/// The byte order is told by so many atoms.
const SAMPLED_ATOMS: usize = 64;
/// No coordinate but 0 is smaller, while numbers whose bytes are reversed have any exponent.
const MIN_COORDINATE: f64 = 1e-40;

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The order in which the start of a file is a count and coordinates. The file has no other sign.
    fn of(start: &[u8]) -> Option<Self> {
        let (&count, rest) = start.split_first_chunk()?;
        let is_coordinate =
            |value: f64| value == 0.0 || (MIN_COORDINATE..=MAX_COORDINATE.into()).contains(&value.abs());
        let fits = |order: &Self| {
            let atoms = order.count(count);
            let mut sample = rest.as_chunks().0.iter().take(3 * atoms.min(SAMPLED_ATOMS));
            (1..=MAX_ATOMS).contains(&atoms) && sample.all(|&bytes| is_coordinate(order.real(bytes)))
        };
        [Self::Little, Self::Big].into_iter().filter(fits).min_by_key(|order| order.count(count))
    }

    fn count(self, bytes: [u8; COUNT_BYTES]) -> usize {
        (match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }) as usize
    }

    #[inline]
    fn real(self, bytes: [u8; 8]) -> f64 {
        match self {
            Self::Little => f64::from_le_bytes(bytes),
            Self::Big => f64::from_be_bytes(bytes),
        }
    }
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let Some(order) = ByteOrder::of(input.peek(COUNT_BYTES + SAMPLED_ATOMS * ATOM_BYTES)?) else {
        fail!("the file does not start with a count of atoms and their coordinates, in either byte order");
    };
    let atoms = order.count(input.array()?);
    let bytes = input.defer(atoms * ATOM_BYTES)?;
    if !input.is_at_end()? {
        fail!("the file goes on after its {atoms} atoms");
    }
    let position = |bytes: [u8; ATOM_BYTES]| {
        DVec3::from(bytemuck::cast::<_, [[u8; 8]; 3]>(bytes).map(|bytes| order.real(bytes))).as_vec3()
    };
    coordinates_only(if input.skimming { Vec::new() } else { bytes.convert(atoms, position)? }).map(Some)
}

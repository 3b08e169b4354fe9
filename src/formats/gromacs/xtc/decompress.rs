//! The compression of XTC positions, known from GROMACS as `xdr3dfcoord`.
//!
//! Positions are rounded to a grid. The data is a stream of bits, made of groups: one atom in full, then a run of atoms
//! that are each a small step from the one before. The three numbers of an atom or step are the digits of one
//! mixed-radix number. The bits that a step takes may go up or down by one after each group.

use glam::{IVec3, UVec3, Vec3};

use crate::formats::gromacs::gro::ANGSTROMS_PER_NANOMETRE;
use crate::formats::reading::{ReadError, Result};
use crate::progress::memory;

/// The fewest bits of a step.
const MIN_STEP_BITS: u32 = 9;
/// The radix of steps, by their bits from the fewest on. It is about 2^(bits / 3), but the format's table has quirks.
const STEP_RADIX: [u32; 64] = [
    8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 101, 128, 161, 203, 256, 322, 406, 512, 645, 812, 1024, 1290, 1625,
    2048, 2580, 3250, 4096, 5060, 6501, 8192, 10321, 13003, 16384, 20642, 26007, 32768, 41285, 52015, 65536, 82570,
    104031, 131072, 165140, 208063, 262144, 330280, 416127, 524287, 660561, 832255, 1048576, 1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216,
];
/// Where the grid is wider than this, the three numbers of an atom are stored apart.
const MAX_RADIX: u32 = 0xff_ffff;
/// The bits of a code that gives the length of runs and the change in the bits of a step.
const RUN_CODE_BITS: u32 = 5;

/// What a frame's header says of its data.
pub struct Compression {
    /// Grid points in a nanometre.
    pub precision: f32,
    /// The corners of the box of grid points that holds all atoms.
    pub min: IVec3,
    pub max: IVec3,
    /// The bits of a step in the first run.
    pub step_bits: u32,
}

impl Compression {
    /// The positions in angstroms.
    pub fn positions(&self, data: &[u8], atoms: usize) -> Result<Vec<Vec3>> {
        let mut positions = memory::zeroed(atoms)?;
        match self.decode(data, &mut positions) {
            Some(()) => Ok(positions),
            None => Err(ReadError::new("the compressed frame that ends here is damaged")),
        }
    }

    fn decode(&self, data: &[u8], positions: &mut [Vec3]) -> Option<()> {
        let size = self.max.wrapping_sub(self.min).as_uvec3().checked_add(UVec3::ONE)?;
        let is_packed = size.max_element() <= MAX_RADIX;
        let atom_bits = bit_length(size.to_array().map(u128::from).iter().product());
        let spacing = self.precision.recip();
        let place = |point: IVec3| point.as_vec3() * spacing * ANGSTROMS_PER_NANOMETRE;

        let mut bits = BitReader { data, position: 0 };
        let mut step_bits = self.step_bits;
        let mut run_length = 0;
        let mut rest = positions;
        while !rest.is_empty() {
            let offset = match is_packed {
                true => bits.digits(atom_bits, size),
                false => size.to_array().map(|size| bits.take(bit_length(size.into())) as u32).into(),
            };
            let mut point = self.min.wrapping_add(offset.as_ivec3());
            let mut next_step_bits = step_bits;
            if bits.take(1) == 1 {
                let code = bits.take(RUN_CODE_BITS) as u32;
                run_length = code as usize / 3;
                next_step_bits = step_bits.wrapping_add(code % 3).wrapping_sub(1);
            }
            let group = rest.split_off_mut(..1 + run_length)?;
            group[0] = place(point);
            if run_length > 0 {
                let radix = *STEP_RADIX.get(step_bits.checked_sub(MIN_STEP_BITS)? as usize)?;
                for position in &mut group[1..] {
                    let step = bits.digits(step_bits, UVec3::splat(radix)).as_ivec3();
                    point = point.wrapping_add(step).wrapping_sub(IVec3::splat(radix as i32 / 2));
                    *position = place(point);
                }
                // The writer swaps the first two, so that a water's oxygen lies between its hydrogens.
                group.swap(0, 1);
            }
            step_bits = next_step_bits;
        }
        (bits.position <= 8 * data.len()).then_some(())
    }
}

fn bit_length(number: u128) -> u32 {
    u128::BITS - number.leading_zeros()
}

/// Reads bits from the highest of each byte on. Past the end of the data they are 0.
struct BitReader<'a> {
    data: &'a [u8],
    /// In bits.
    position: usize,
}

impl BitReader<'_> {
    /// The most bits that one load holds, wherever in a byte they start.
    const MAX_BITS: u32 = 56;

    /// The next bits, from 1 to [`Self::MAX_BITS`] of them.
    #[inline(always)]
    fn take(&mut self, count: u32) -> u64 {
        let start = self.position / 8;
        let bytes = match self.data.get(start..).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => bytes,
            None => std::array::from_fn(|index| self.data.get(start + index).copied().unwrap_or(0)),
        };
        let bits = u64::from_be_bytes(bytes) << (self.position % 8) >> (u64::BITS - count);
        self.position += count as usize;
        bits
    }

    /// A number that is stored with its lowest byte first. The last byte has only as many bits as are left.
    #[inline(always)]
    fn little_endian(&mut self, count: u32) -> u64 {
        let bits = self.take(count);
        let last_bits = count % 8;
        let whole_bytes = (bits >> last_bits).unbounded_shl(u64::BITS - (count - last_bits)).swap_bytes();
        whole_bytes | (bits & ((1 << last_bits) - 1)) << (count - last_bits)
    }

    /// The three digits of a mixed-radix number of so many bits, of which x is the highest.
    #[inline(always)]
    fn digits(&mut self, count: u32, radix: UVec3) -> UVec3 {
        macro_rules! digits {
            ($number:expr, $width:ty) => {{
                let number: $width = $number;
                let upper = number / <$width>::from(radix.z);
                let z = number % <$width>::from(radix.z);
                UVec3::new((upper / <$width>::from(radix.y)) as u32, (upper % <$width>::from(radix.y)) as u32, z as u32)
            }};
        }
        // Narrow divisions are quicker.
        if count <= u32::BITS {
            digits!(self.little_endian(count) as u32, u32)
        } else if count <= Self::MAX_BITS {
            digits!(self.little_endian(count), u64)
        } else {
            let low = u128::from(self.little_endian(Self::MAX_BITS));
            digits!(low | u128::from(self.little_endian(count - Self::MAX_BITS)) << Self::MAX_BITS, u128)
        }
    }
}

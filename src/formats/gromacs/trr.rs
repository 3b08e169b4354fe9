//! GROMACS's full-precision trajectories: big-endian frames of positions, velocities and forces, any of them absent.

use glam::{DVec3, Vec3};

use super::gro::{self, ANGSTROMS_PER_NANOMETRE};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{Result, Scanner, add_vector_columns, coordinates_only, fail};
use crate::model::{FrameValue, Structure};

impl Format {
    /// A full-precision GROMACS trajectory.
    pub const TRR: Self = Self(&Descriptor {
        name: "trr",
        description: "GROMACS full-precision trajectory",
        extensions: &["trr"],
        detect: |start| start.bytes.starts_with(&MAGIC.to_be_bytes()),
        atoms: Some(AtomReader::Stateless(read)),
        is_text: false,
        role: FileRole::Coordinates,
        ..Descriptor::DEFAULT
    });
}

const MAGIC: u32 = 1993;

/// Frames without positions are passed over.
fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    while !input.is_at_end()? {
        if let Some(structure) = frame(input)? {
            return Ok(Some(structure));
        }
    }
    Ok(None)
}

fn frame(input: &mut Scanner) -> Result<Option<Structure>> {
    let [magic, _, version_length] = numbers(input)?;
    if magic != u64::from(MAGIC) {
        fail!("expected a frame's magic number {MAGIC}, but found {magic}");
    }
    input.skip(version_length.next_multiple_of(4))?;
    // The sizes of the parts in bytes. Those without a name here have been 0 in every release.
    let [
        _,
        _,
        cell_bytes,
        virial_bytes,
        pressure_bytes,
        _,
        _,
        position_bytes,
        velocity_bytes,
        force_bytes,
        atoms,
        step,
        _,
    ] = numbers(input)?;
    let width = if cell_bytes > 0 {
        cell_bytes / 9
    } else {
        position_bytes.max(velocity_bytes).max(force_bytes) / (3 * atoms).max(1)
    };
    let fits = |sizes: [u64; 3], count: u64| sizes.iter().all(|&size| size == 0 || size == count * width);
    if ![4, 8].contains(&width)
        || !fits([cell_bytes, virial_bytes, pressure_bytes], 9)
        || !fits([position_bytes, velocity_bytes, force_bytes], 3 * atoms)
    {
        fail!("the sizes in the frame's header do not fit {atoms} atoms");
    }

    let mut real = || -> Result<f64> {
        Ok(if width == 4 { f32::from_be_bytes(input.array()?).into() } else { f64::from_be_bytes(input.array()?) })
    };
    let time = Some(real()?);
    let _lambda = real()?;
    let mut edges = [0.0; 9];
    for value in edges.iter_mut().filter(|_| cell_bytes > 0) {
        *value = real()?;
    }
    input.skip(virial_bytes + pressure_bytes)?;

    let mut structure = coordinates_only(vectors(input, position_bytes, width, ANGSTROMS_PER_NANOMETRE)?)?;
    add_vector_columns(&mut structure, "v", &vectors(input, velocity_bytes, width, ANGSTROMS_PER_NANOMETRE)?)?;
    add_vector_columns(&mut structure, "f", &vectors(input, force_bytes, width, 1.0 / ANGSTROMS_PER_NANOMETRE)?)?;
    let frame_values = FrameValue::of_step(step as f64);
    Ok((position_bytes > 0).then(|| Structure { cell: gro::cell(edges), time, frame_values, ..structure }))
}

fn numbers<const N: usize>(input: &mut Scanner) -> Result<[u64; N]> {
    let (words, _) = input.take(4 * N)?.as_chunks();
    Ok(std::array::from_fn(|index| u32::from_be_bytes(words[index]).into()))
}

/// Reads `size` bytes of vectors whose components are `width` bytes wide.
pub(in crate::formats) fn vectors(input: &mut Scanner, size: u64, width: u64, scale: f32) -> Result<Vec<Vec3>> {
    let count = (size / width / 3) as usize;
    if width == 4 {
        let vector = |bytes: [u8; 12]| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_be_bytes));
        input.values(count, |bytes| vector(bytes) * scale)
    } else {
        let vector = |bytes: [u8; 24]| DVec3::from(bytemuck::cast::<_, [[u8; 8]; 3]>(bytes).map(f64::from_be_bytes));
        input.values(count, |bytes| vector(bytes).as_vec3() * scale)
    }
}

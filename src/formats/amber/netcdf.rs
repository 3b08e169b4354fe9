//! Trajectories and restarts in NetCDF, by the Amber conventions 1.0.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{BVec3, DVec3, Vec3};

use super::RIGHT_ANGLES;
use super::netcdf_header::{Header, MAGIC, VERSIONS, ValueType};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format, RecordReader};
use crate::formats::reading::{
    MAX_ATOMS, Result, Scanner, StreamPosition, StructureBuilder, add_vector_columns, coordinates_only, fail,
    sort_by_id,
};
use crate::model::{Cell, Structure, Values};

impl Format {
    /// An Amber trajectory or restart in NetCDF.
    pub const NETCDF: Self = Self(&Descriptor {
        name: "netcdf",
        description: "Amber NetCDF trajectory or restart",
        extensions: &["nc", "ncdf", "netcdf", "ncrst"],
        // Amber writes NetCDF by default, under the names that its text files had.
        borrowed_extensions: &["crd", "mdcrd", "crdbox", "rst7", "rst", "restrt", "inpcrd"],
        detect: |start| start.bytes.starts_with(MAGIC) && start.bytes.get(3).is_some_and(|at| VERSIONS.contains(at)),
        is_text: false,
        atoms: Some(AtomReader::Stateful(|| Box::<NetcdfReader>::default())),
        role: FileRole::Coordinates,
        needs_first_record: true,
        lacks_box_origin: true,
        // Up to the count of records.
        updated_bytes: 12,
        ..Descriptor::DEFAULT
    });
}

/// NetCDF fills what has not been written with 9.97e36.
const LEAST_FILL_VALUE: f64 = 9e36;
/// The starts of the names of units, with their sizes in angstroms or picoseconds. With no name, it is the conventions'.
const LENGTH_UNITS: [(&str, f64); 2] = [("angstrom", 1.0), ("nanomet", 10.0)];
const TIME_UNITS: [(&str, f64); 3] = [("picosecond", 1.0), ("femtosecond", 1e-3), ("nanosecond", 1e3)];

/// The variables that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quantity {
    Positions,
    Velocities,
    Forces,
    /// LAMMPS writes atoms in any order, with their numbers.
    Ids,
    Time,
    CellLengths,
    CellAngles,
    CellOrigin,
}

const VARIABLES: [(&str, Quantity); 8] = [
    ("coordinates", Quantity::Positions),
    ("velocities", Quantity::Velocities),
    ("forces", Quantity::Forces),
    ("id", Quantity::Ids),
    ("time", Quantity::Time),
    ("cell_lengths", Quantity::CellLengths),
    ("cell_angles", Quantity::CellAngles),
    ("cell_origin", Quantity::CellOrigin),
];

/// Where a variable has its values for each frame.
struct Array {
    quantity: Quantity,
    value_type: ValueType,
    /// That of the first frame.
    offset: u64,
    /// The bytes from one frame to the next.
    stride: u64,
    scale: f64,
}

struct Layout {
    title: String,
    atoms: usize,
    /// In the order of the file.
    arrays: Vec<Array>,
    frames: FrameCount,
}

enum FrameCount {
    Fixed(u64),
    /// Frames are records, of which a running simulation adds more than the header stated when it was read.
    Unlimited {
        first_record: Range<u64>,
        stated: Option<u64>,
    },
}

#[derive(Default)]
struct NetcdfReader {
    layout: OnceLock<Layout>,
}

impl RecordReader for NetcdfReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        if let Some(layout) = self.layout.get() {
            return layout.frame(input);
        }
        let layout = Layout::of(&Header::read(input)?)?;
        self.layout.get_or_init(|| layout).frame(input)
    }

    fn bytes(&self) -> usize {
        self.layout.get().map_or(0, |layout| layout.title.capacity() + size_of_val(&layout.arrays[..]))
    }
}

impl Layout {
    fn of(header: &Header) -> Result<Self> {
        let is_amber = header.attributes.conventions.to_ascii_uppercase().contains("AMBER");
        let Some(positions) = header.variable("coordinates") else {
            if is_amber {
                fail!("this Amber NetCDF file has no coordinates; it may hold velocities or forces alone");
            }
            fail!("this NetCDF file is not an Amber trajectory or restart: it has no variable \"coordinates\"");
        };
        let (frame_dimension, atoms) = match header.shape(positions)[..] {
            [frame, atom, axis] if axis.length == 3 => (Some(frame), atom.length),
            [atom, axis] if axis.length == 3 && atom.name != "frame" => (None, atom.length),
            _ => fail!("its coordinates are not three numbers for each atom, as in an Amber trajectory or restart"),
        };
        if !(1..=MAX_ATOMS as u64).contains(&atoms) {
            fail!("it has {atoms} atoms, which is not from 1 to {MAX_ATOMS}");
        }
        let first_record = header.first_record().filter(|_| header.has_records(positions));
        let record_bytes = first_record.as_ref().map(|record| record.end - record.start);

        let mut arrays = Vec::new();
        for (name, quantity) in VARIABLES {
            let Some(variable) = header.variable(name) else { continue };
            let (values, is_readable) = match quantity {
                Quantity::Ids => (atoms, variable.value_type == ValueType::Int),
                _ => (quantity.values(atoms), [ValueType::Float, ValueType::Double].contains(&variable.value_type)),
            };
            let shape = header.shape(variable);
            let has_frames = frame_dimension.zip(shape.first()).is_some_and(|(frame, first)| frame.name == first.name);
            let lengths = shape.iter().skip(has_frames.into()).map(|dimension| dimension.length);
            if !is_readable || lengths.fold(1, u64::saturating_mul) != values {
                match quantity {
                    Quantity::Ids | Quantity::Time => continue,
                    _ => fail!("the variable {name} does not have {values} real numbers in each frame"),
                }
            }
            let units = &variable.attributes.units;
            let size_in = |known: &[(&str, f64)]| {
                known.iter().find(|(name, _)| units.is_empty() || units.starts_with(name)).map(|&(_, size)| size)
            };
            let unit = match quantity {
                Quantity::Positions | Quantity::CellLengths | Quantity::CellOrigin => match size_in(&LENGTH_UNITS) {
                    Some(angstroms) => angstroms,
                    None => fail!("the variable {name} is in the unit \"{units}\", and not in angstroms"),
                },
                Quantity::Time => size_in(&TIME_UNITS).unwrap_or(f64::NAN),
                _ => 1.0,
            };
            arrays.push(Array {
                quantity,
                value_type: variable.value_type,
                offset: variable.offset,
                stride: if has_frames { record_bytes.unwrap_or(values * variable.value_type.bytes()) } else { 0 },
                scale: unit * variable.attributes.scale_factor.unwrap_or(1.0),
            });
        }
        arrays.sort_by_key(|array| array.offset);
        arrays.shrink_to_fit();
        let frames = match first_record {
            Some(first_record) if first_record.is_empty() => fail!("its records lie beyond the end of any file"),
            Some(first_record) => FrameCount::Unlimited { first_record, stated: header.records },
            None => FrameCount::Fixed(frame_dimension.map_or(1, |frame| frame.length)),
        };
        Ok(Self { title: header.attributes.title.clone(), atoms: atoms as usize, arrays, frames })
    }

    fn frame(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        let frame = input.frame as u64;
        match self.frames {
            FrameCount::Fixed(frames) if frame >= frames => Ok(None),
            FrameCount::Fixed(_) => self.read_arrays(input),
            FrameCount::Unlimited { ref first_record, stated } => {
                let shift = frame.saturating_mul(first_record.end - first_record.start);
                go_to(input, first_record.start.saturating_add(shift))?;
                let structure = if input.is_at_end()? { None } else { self.read_arrays(input)? };
                if structure.is_some() {
                    go_to(input, first_record.end.saturating_add(shift))?;
                } else if let Some(stated) = stated.filter(|&stated| frame < stated) {
                    input.warnings.push(format!("the header promises {stated} frames, but the file has {frame}"));
                }
                Ok(structure)
            }
        }
    }

    /// Gives nothing if room has been made for the frame, but its positions have not been written.
    fn read_arrays(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        let mut positions = Vec::new();
        let mut extra = StructureBuilder::default();
        let mut time = None;
        let mut lengths = DVec3::ZERO;
        let mut angles = RIGHT_ANGLES;
        let mut origin = DVec3::ZERO;
        for array in &self.arrays {
            go_to(input, array.offset.saturating_add(array.stride.saturating_mul(input.frame as u64)))?;
            match array.quantity {
                Quantity::Positions => match array.vectors(input, self.atoms)? {
                    Some(written) => positions = written,
                    None => return Ok(None),
                },
                Quantity::Velocities | Quantity::Forces => {
                    let prefix = if array.quantity == Quantity::Forces { "f" } else { "v" };
                    add_vector_columns(
                        &mut extra.structure,
                        prefix,
                        &array.vectors(input, self.atoms)?.unwrap_or_default(),
                    )?;
                }
                Quantity::Ids => {
                    extra.add_column("id", Values::Integer(input.values(self.atoms, i32::from_be_bytes)?.into()))
                }
                Quantity::Time => time = array.number(input)?,
                Quantity::CellLengths => lengths = array.vector(input)?,
                Quantity::CellAngles => angles = array.vector(input)?,
                Quantity::CellOrigin => origin = array.vector(input)?,
            }
        }
        extra.structure = Structure { columns: extra.structure.columns, ..coordinates_only(positions)? };
        sort_by_id(&mut extra)?;
        let cell = Cell::new(origin, Cell::vectors_of(lengths, angles), BVec3::TRUE);
        Ok(Some(Structure { title: self.title.clone(), cell, time, ..extra.structure }))
    }
}

impl Quantity {
    /// How many numbers it has in a frame.
    fn values(self, atoms: u64) -> u64 {
        match self {
            Self::Positions | Self::Velocities | Self::Forces => 3 * atoms,
            Self::Ids => atoms,
            Self::Time => 1,
            Self::CellLengths | Self::CellAngles | Self::CellOrigin => 3,
        }
    }
}

impl Array {
    /// The next value, if it has been written.
    fn number(&self, input: &mut Scanner) -> Result<Option<f64>> {
        let written = self.value_type.number(input.take(self.value_type.bytes() as usize)?);
        Ok(written.filter(|number| number.is_nan() || *number < LEAST_FILL_VALUE).map(|number| number * self.scale))
    }

    /// The next three, with 0 for any that has not been written.
    fn vector(&self, input: &mut Scanner) -> Result<DVec3> {
        let mut component = || self.number(input).map(Option::unwrap_or_default);
        Ok(DVec3::new(component()?, component()?, component()?))
    }

    /// A vector for each atom, if the last has been written. They are not converted while skimming.
    fn vectors(&self, input: &mut Scanner, atoms: usize) -> Result<Option<Vec<Vec3>>> {
        let vector_bytes = 3 * self.value_type.bytes() as usize;
        if input.skimming {
            input.skip((atoms * vector_bytes) as u64 - self.value_type.bytes())?;
            return Ok(self.number(input)?.map(|_| Vec::new()));
        }
        let scale = self.scale;
        let bytes = input.defer(atoms * vector_bytes)?;
        let vectors = if self.value_type == ValueType::Float {
            let vector = |bytes: [u8; 12]| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_be_bytes));
            bytes.convert(atoms, |bytes| vector(bytes) * scale as f32)?
        } else {
            let vector =
                |bytes: [u8; 24]| DVec3::from(bytemuck::cast::<_, [[u8; 8]; 3]>(bytes).map(f64::from_be_bytes));
            bytes.convert(atoms, |bytes| (vector(bytes) * scale).as_vec3())?
        };
        let is_filled = |last: &Vec3| f64::from(last.z) / scale >= LEAST_FILL_VALUE;
        Ok((!vectors.last().is_some_and(is_filled)).then_some(vectors))
    }
}

fn go_to(input: &mut Scanner, offset: u64) -> Result<()> {
    match offset.checked_sub(input.position().offset) {
        Some(ahead) => input.skip(ahead),
        None => input.seek(StreamPosition { offset, line: 0 }),
    }
}

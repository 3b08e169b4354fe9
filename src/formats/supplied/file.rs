//! The file in which a session keeps supplied atoms, exactly as they were given.
//!
//! It holds [`MAGIC`], the arrays of all frames, an [`Index`] as JSON, and the offset of that as 8 bytes. Numbers are
//! little-endian.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::Pod;
use glam::{BVec3, DMat3, DVec3};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Atoms, CellKind, Trajectory, TrajectoryError};
use crate::formats::Error;
use crate::formats::reading::ReadError;
use crate::model::{Cell, Column, Labels, Values, file_name};
use crate::progress::{Progress, memory};

/// The extension of such files.
pub const ATOMS_EXTENSION: &str = "lzatoms";
/// It ends in the version of the format.
const MAGIC: &[u8; 8] = b"LZATOMS1";

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

#[derive(Serialize, Deserialize)]
struct Index {
    has_fixed_topology: bool,
    frames: Vec<StoredFrame>,
}

/// [`Atoms`], with the place of each array in the file.
#[derive(Serialize, Deserialize)]
struct StoredFrame {
    positions: Span,
    columns: Vec<(String, StoredValues)>,
    bonds: Span,
    bond_orders: Span,
    bonds_complete: bool,
    cell: Option<StoredCell>,
    cell_kind: CellKind,
    time: Option<f64>,
    frame_values: BTreeMap<String, f64>,
}

#[derive(Serialize, Deserialize)]
enum StoredValues {
    Real(Span),
    Integer(Span),
    Text { table: Vec<String>, codes: Span },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct StoredCell {
    origin: DVec3,
    vectors: DMat3,
    periodic: BVec3,
}

/// Where an array lies.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    offset: u64,
    bytes: u64,
}

/// Whether a file's name is that of such a file.
pub fn is_atoms_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == ATOMS_EXTENSION)
}

/// Writes all frames of a trajectory.
pub fn write_atoms(trajectory: &dyn Trajectory, output: &mut dyn Write, progress: &Progress) -> io::Result<()> {
    let mut writer = ArrayWriter { output, offset: 0 };
    writer.array(MAGIC)?;
    let mut index = Index { has_fixed_topology: trajectory.has_fixed_topology(), frames: Vec::new() };
    for frame in 0..trajectory.frames() {
        progress.report(frame as f32 / trajectory.frames() as f32).map_err(io::Error::other)?;
        let unread = |cause| io::Error::other(format!("frame {frame} cannot be read: {cause}"));
        index.frames.push(writer.frame(trajectory.read(frame).map_err(unread)?)?);
    }
    serde_json::to_writer(&mut *writer.output, &index)?;
    writer.output.write_all(&writer.offset.to_le_bytes())
}

struct ArrayWriter<'a> {
    output: &'a mut dyn Write,
    offset: u64,
}

impl ArrayWriter<'_> {
    fn array<T: Pod>(&mut self, values: &[T]) -> io::Result<Span> {
        let span = Span { offset: self.offset, bytes: size_of_val(values) as u64 };
        self.output.write_all(bytemuck::cast_slice(values))?;
        self.offset += span.bytes;
        Ok(span)
    }

    fn frame(&mut self, atoms: Atoms) -> io::Result<StoredFrame> {
        let mut columns = Vec::new();
        for Column { name, values } in atoms.columns {
            let stored = match values {
                Values::Real(values) => StoredValues::Real(self.array(&values)?),
                Values::Integer(values) => StoredValues::Integer(self.array(&values)?),
                Values::Text(labels) => {
                    StoredValues::Text { table: labels.table().to_vec(), codes: self.array(labels.codes())? }
                }
            };
            columns.push((name, stored));
        }
        let cell = atoms.cell.map(|Cell { origin, vectors, periodic }| StoredCell { origin, vectors, periodic });
        // JSON has no numbers that are not finite.
        if cell.is_some_and(|cell| !cell.origin.is_finite() || !cell.vectors.is_finite()) {
            return Err(io::Error::other("a frame's cell is not finite"));
        }
        Ok(StoredFrame {
            positions: self.array(&atoms.positions)?,
            columns,
            bonds: self.array(&atoms.bonds)?,
            bond_orders: self.array(&atoms.bond_orders)?,
            bonds_complete: atoms.bonds_complete,
            cell,
            cell_kind: atoms.cell_kind,
            time: atoms.time,
            frame_values: atoms.frame_values.into_iter().filter(|(_, value)| value.is_finite()).collect(),
        })
    }
}

/// Such a file, open. It gives the frames that were written.
pub struct AtomsFile {
    arrays: ArrayReader,
    index: Index,
}

impl AtomsFile {
    /// Reads its index.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read_index(path).map_err(|cause| Error { file: file_name(path), cause: ReadError::new(cause) })
    }

    fn read_index(path: &Path) -> Result<Self, TrajectoryError> {
        const OFFSET_BYTES: u64 = size_of::<u64>() as u64;
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err("this is not a regular file".into());
        }
        let arrays = ArrayReader { file: Mutex::new(File::open(path)?), bytes: metadata.len() };
        if arrays.array::<u8>(Span { offset: 0, bytes: MAGIC.len() as u64 })? != MAGIC {
            return Err("it holds no atoms that this Lozenge has saved".into());
        }
        let end = arrays.bytes.saturating_sub(OFFSET_BYTES);
        let offset = arrays.array::<u64>(Span { offset: end, bytes: OFFSET_BYTES })?[0];
        let text = arrays.array::<u8>(Span { offset, bytes: end.saturating_sub(offset) })?;
        let index = serde_json::from_slice(&text).map_err(|_| "its index is damaged")?;
        Ok(Self { arrays, index })
    }

    fn values(&self, stored: &StoredValues) -> Result<Values, TrajectoryError> {
        Ok(match stored {
            StoredValues::Real(span) => self.arrays.array::<f32>(*span)?.into(),
            StoredValues::Integer(span) => self.arrays.array::<i32>(*span)?.into(),
            StoredValues::Text { table, codes } => {
                let mut labels = Labels::default();
                for code in self.arrays.array::<u32>(*codes)? {
                    labels.push(table.get(code as usize).ok_or("a column of texts is damaged")?.as_bytes())?;
                }
                Values::Text(labels)
            }
        })
    }
}

impl Trajectory for AtomsFile {
    fn frames(&self) -> usize {
        self.index.frames.len()
    }

    fn read(&self, frame: usize) -> Result<Atoms, TrajectoryError> {
        let stored = self.index.frames.get(frame).ok_or("there is no such frame")?;
        let column = |(name, values): &(String, _)| Ok(Column { name: name.clone(), values: self.values(values)? });
        Ok(Atoms {
            positions: self.arrays.array(stored.positions)?,
            columns: stored.columns.iter().map(column).collect::<Result<_, TrajectoryError>>()?,
            bonds: self.arrays.array(stored.bonds)?,
            bond_orders: self.arrays.array(stored.bond_orders)?,
            bonds_complete: stored.bonds_complete,
            cell: stored.cell.map(|StoredCell { origin, vectors, periodic }| Cell { origin, vectors, periodic }),
            cell_kind: stored.cell_kind,
            time: stored.time,
            frame_values: stored.frame_values.clone(),
        })
    }

    fn has_fixed_topology(&self) -> bool {
        self.index.has_fixed_topology
    }
}

struct ArrayReader {
    file: Mutex<File>,
    /// The size of the file.
    bytes: u64,
}

impl ArrayReader {
    fn array<T: Pod>(&self, Span { offset, bytes }: Span) -> Result<Vec<T>, TrajectoryError> {
        if offset.saturating_add(bytes) > self.bytes {
            return Err("the file is cut short or damaged".into());
        }
        let mut values = memory::zeroed::<T>(usize::try_from(bytes)? / size_of::<T>())?;
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }
}

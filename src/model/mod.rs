//! What a file says about one frame: atoms as columns, residues and chains as ranges of them, bonds, the cell and
//! assemblies. Lengths are in angstroms unless a [`LengthUnit`] says otherwise, and atoms are numbered from 0 by `u32`.

mod bond;
mod cell;
mod column;
mod copies;
mod crystal;
mod element;
mod extent;
mod figures;
mod frame_value;
mod hierarchy;
mod labels;
mod map;
mod map_kind;
mod secondary;
mod set;
mod shared;
mod storage;
mod structure;
mod subset;
mod symmetry;
mod unit;
mod vectors;

pub use bond::{Bond, BondKind, TemplateBond};
pub use cell::Cell;
pub use column::{Column, Values};
pub use copies::{Assembly, AssemblyPart, CopiesError, MAX_COPIES, NCS, atoms_in, cell_of_copy, copy_in_cell};
pub use crystal::Crystal;
pub use element::Element;
pub use extent::{Extent, bounding_box};
pub use figures::{to_figures, to_six_figures};
pub use frame_value::{FrameValue, ShownValue};
pub use hierarchy::{Chains, ChunkStyle, Group, MAX_ENTITY_NAME, MmpChunk, Residues};
pub use labels::Labels;
pub(crate) use labels::packed;
pub(crate) use map::GridOperator;
pub use map::{Map, Statistics};
pub use map_kind::{MapKind, quantile};
pub use secondary::Secondary;
pub use set::AtomSet;
pub use shared::Shared;
pub use structure::Structure;
pub use symmetry::{SpaceGroup, SpaceGroupError, parse_operator};
pub use unit::{LengthUnit, TIME_UNITS};
pub use vectors::{VectorColumns, vector_length, vector_name};

/// No coordinate, edge or shift is larger, so that squares and sums of them stay finite.
pub const MAX_COORDINATE: f32 = 1e9;

/// Whether no number of an operator is beyond [`MAX_COORDINATE`], or NaN.
pub fn is_in_range(operator: &glam::DAffine3) -> bool {
    operator.to_cols_array().iter().all(|value| value.abs() <= MAX_COORDINATE.into())
}

/// Bytes from a file as text that is safe to show: trimmed, and with a plain space for any other blank or control character.
pub fn printable(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_matches(|character: char| character.is_whitespace() || character.is_control());
    let is_odd = |character: char| character.is_control() || character.is_whitespace() && character != ' ';
    if text.contains(is_odd) { text.replace(is_odd, " ") } else { text.to_owned() }
}

/// The last part of a path as such text.
pub fn file_name(path: &std::path::Path) -> String {
    printable(path.file_name().unwrap_or(path.as_os_str()).as_encoded_bytes())
}

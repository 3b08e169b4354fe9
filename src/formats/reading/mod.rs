//! What the readers share: bytes, lines and blocks of a file, numbers, and the building of a structure.

mod blocks;
mod builder;
mod comment;
mod compression;
mod constraints;
mod elements;
mod fields;
mod fortran;
mod grid;
mod ids;
mod inherited;
mod masses;
mod named_bonds;
mod names;
mod numbers;
mod permutation;
mod plain_numbers;
mod scanner;
mod schema;
mod secondary;
mod stream;
mod table;

pub(super) use blocks::{LineRun, RowAccumulator};
pub(super) use builder::{ResidueRecord, StructureBuilder, add_vector_columns, coordinates_only};
pub(super) use comment::{component_name, frame_values, items, pairs};
pub(super) use compression::{Checkpoints, Compression};
pub(super) use constraints::remove_constraints_between_hydrogens;
pub(crate) use elements::neighbour_distance;
pub(super) use elements::{ElementSource, FITTED_RADIUS_PER_DISTANCE, element_of_mass, mark_as_beads};
pub(super) use fields::{Fields, columns, starts_with_word};
pub(super) use fortran::NumberLayout;
pub(super) use ids::{AtomIdMap, sort_by_id};
pub(super) use inherited::Inherited;
pub(super) use masses::match_masses;
pub(super) use named_bonds::{AtomAddress, ChainLookup, NamedBond, operator_of_rows, resolve_named_bonds};
pub(super) use names::{element_of_type_name, is_standard_residue, leading_letters, stated_element};
pub(super) use numbers::{coordinate, count, finite, integer, position, real, residue_number};
pub(super) use plain_numbers::{NumberKind, NumberText, PlainNumbers};
pub(super) use scanner::{MAX_ATOMS, Scanner, TopologyFacts};
pub(super) use schema::{IdentityColumn, MAX_COLUMNS, RowSchema};
pub(super) use secondary::{SecondaryRange, assign_secondary, helix_of_class};
pub(super) use stream::{ByteSource, ByteStream, DeferredBytes, StreamPosition, SuspendedStream};
pub(super) use table::{WordRow, WordTable, lines};

pub(super) use super::error::{Location, ReadError, Result, fail};

//! What the readers share: bytes, lines and blocks of a file, numbers, and the building of a structure.

mod blocks;
mod builder;
mod elements;
mod fields;
mod ids;
mod input;
mod links;
mod numbers;
mod spans;
mod stream;
mod table;

pub(super) use blocks::{Part, Section};
pub(super) use builder::{Builder, Residue, coordinates_only};
pub(super) use elements::{Evidence, element_of_mass, is_standard_residue, leading_letters};
pub(super) use fields::{Fields, columns, starts_with_word};
pub(super) use ids::{Ids, sort_by_id};
pub(super) use input::{Input, MAX_ATOMS};
pub(super) use links::{Address, ChainIndex, Link, link_bonds, operator_of_rows};
pub(super) use numbers::{coordinate, count, integer, position, real, residue_number};
pub(super) use spans::{POLYPROLINE, Span, stated_secondary};
pub(super) use stream::{Deferred, Mark, Origin, Stream, SuspendedStream};
pub(super) use table::{Identity, MAX_COLUMNS, Table};

pub(super) use super::error::{Fault, Place, Result, fail};

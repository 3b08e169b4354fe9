//! The numbers by which a file refers to its atoms.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Location, ReadError, Result, StructureBuilder};
use crate::model::{Bond, BondKind, Shared, Structure, Values};
use crate::progress::memory::{self, ParTryCollect, TryCollect};

/// Finds an atom by its number in the file.
pub enum AtomIdMap {
    Consecutive {
        first: i64,
        count: usize,
    },
    /// A number that several atoms share leads to none.
    Scattered(HashMap<i32, Option<u32>>),
}

impl AtomIdMap {
    /// By the column `id`, or else counting from 1.
    pub fn of(structure: &Structure) -> Result<Self> {
        Ok(match id_column(structure) {
            ids @ [first, ..] if ids.iter().zip(i64::from(*first)..).all(|(&id, next)| i64::from(id) == next) => {
                Self::Consecutive { first: i64::from(*first), count: ids.len() }
            }
            [] => Self::Consecutive { first: 1, count: structure.len() },
            ids => {
                let mut atoms = HashMap::new();
                memory::make_room_in_map(&mut atoms, ids.len())?;
                for (&id, atom) in ids.iter().zip(0..) {
                    atoms.entry(id).and_modify(|shared| *shared = None).or_insert(Some(atom));
                }
                Self::Scattered(atoms)
            }
        })
    }

    #[inline]
    pub fn find(&self, id: i32) -> Option<u32> {
        match self {
            Self::Consecutive { first, count } => {
                u32::try_from(i64::from(id) - first).ok().filter(|&atom| (atom as usize) < *count)
            }
            Self::Scattered(atoms) => *atoms.get(&id)?,
        }
    }

    #[inline]
    pub fn atom(&self, id: i32) -> Result<u32> {
        self.find(id).ok_or_else(|| ReadError::new(format_args!("no one atom has the number {id}")))
    }

    #[inline]
    pub fn bond(&self, [a, b]: [i32; 2], kind: BondKind) -> Result<Bond> {
        Ok(Bond::new(self.atom(a)?, self.atom(b)?, kind))
    }
}

fn id_column(structure: &Structure) -> &[i32] {
    match structure.column("id").map(|column| &column.values) {
        Some(Values::Integer(ids)) => ids,
        _ => &[],
    }
}

/// Sorts the atoms by the column `id`, so that they keep their places from frame to frame.
pub fn sort_by_id(builder: &mut StructureBuilder) -> Result<()> {
    let ids = id_column(&builder.structure);
    if ids.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    let Some(order) = order_of_permutation(ids)? else {
        return builder.reorder(&order_by_sorting(ids)?);
    };
    // Counting anew is quicker than fetching each id from its row.
    let column = builder.structure.columns.iter().position(|column| column.name == "id").unwrap_or_default();
    builder.structure.columns[column].values = Values::Integer(Shared::default());
    builder.reorder(&order)?;
    // The ids take over the memory of the order.
    let ids = order.into_iter().zip(1..).map(|(_, id)| id).collect();
    builder.structure.columns[column].values = Values::Integer(ids);
    Ok(())
}

/// The rows in the order of their ids, if those are 1 to n.
fn order_of_permutation(ids: &[i32]) -> Result<Option<Vec<u32>>> {
    let order: Vec<AtomicU32> = ids.par_iter().map(|_| AtomicU32::new(u32::MAX)).try_collect_vec()?;
    ids.par_iter().enumerate().for_each(|(row, &id)| {
        if let Some(place) = order.get((id as usize).wrapping_sub(1)) {
            place.store(row as u32, Relaxed);
        }
    });
    let order: Vec<u32> = order.into_iter().map(AtomicU32::into_inner).collect();
    Ok((!order.contains(&u32::MAX)).then_some(order))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IdAndRow {
    id: i32,
    row: u32,
}

fn order_by_sorting(ids: &[i32]) -> Result<Vec<u32>> {
    let mut rows: Vec<IdAndRow> = ids.iter().zip(0..).map(|(&id, row)| IdAndRow { id, row }).try_collect_vec()?;
    rows.par_sort_unstable();
    match rows.windows(2).find(|pair| pair[0].id == pair[1].id) {
        Some(pair) => Err(ReadError::new(format_args!("two atoms have the id {}", pair[0].id)).at(Location::File)),
        None => Ok(rows.iter().map(|entry| entry.row).try_collect_vec()?),
    }
}

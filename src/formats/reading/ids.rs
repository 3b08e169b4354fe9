//! The numbers by which a file refers to its atoms.

use std::collections::HashMap;

use rayon::prelude::*;

use super::permutation::{IdPermutation, RowOrder};
use super::{Location, ReadError, Result, StructureBuilder};
use crate::model::{Bond, BondKind, Structure, Values};
use crate::progress::memory::{self, TryCollect};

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
    let columns = &mut builder.structure.columns;
    let column = columns.iter().position(|column| column.name == "id").unwrap_or_default();
    let Values::Integer(ids) = &mut columns[column].values else { return Ok(()) };
    let mut ids = ids.take();
    if let Some(permutation) = IdPermutation::new(&ids)? {
        builder.reorder(&permutation)?;
        // Counting anew is quicker than moving them.
        ids.par_iter_mut().enumerate().for_each(|(row, id)| *id = row as i32 + 1);
    } else {
        let order = order_by_sorting(&ids)?;
        builder.reorder(&order)?;
        order.apply(&mut ids)?;
    }
    builder.structure.columns[column].values = Values::Integer(ids.into());
    Ok(())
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

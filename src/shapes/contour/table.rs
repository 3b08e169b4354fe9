//! Rows of numbers, stored by column, that are written and read a packet at a time.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*};

use super::packet::{LANES, first_lanes};
use crate::progress::Stopped;
use crate::progress::memory::TryGrow;

/// The rows for which a new table makes room.
const MIN_CAPACITY: usize = 256;

/// A table with `N` columns.
#[derive(Default)]
pub struct Table<const N: usize> {
    /// One column after another.
    values: Vec<f32>,
    /// The room in each column. A packet more than its rows always fits.
    capacity: usize,
    len: usize,
}

impl<const N: usize> Table<N> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds the rows of some lanes.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, lanes: mask32x16<S>, columns: [f32x16<S>; N]) -> Result<(), Stopped> {
        if self.len + 2 * LANES > self.capacity {
            self.grow()?;
        }
        let Self { capacity, len, .. } = *self;
        let values = &mut self.values[..];
        for (index, column) in columns.into_iter().enumerate() {
            column.compress(lanes).store_slice(&mut values[index * capacity + len..][..LANES]);
        }
        self.len = len + lanes.to_bitmask().count_ones() as usize;
        Ok(())
    }

    /// The first row of each packet.
    #[inline(always)]
    pub fn packet_starts(&self) -> impl Iterator<Item = usize> + use<N> {
        (0..self.len).step_by(LANES)
    }

    /// The lanes that hold a row, and the columns, of the packet that starts at a row.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, start: usize) -> (mask32x16<S>, [f32x16<S>; N]) {
        let mut columns = [f32x16::splat(simd, 0.0); N];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = f32x16::from_slice(simd, &self.values[index * self.capacity + start..][..LANES]);
        }
        (first_lanes(simd, self.len - start), columns)
    }

    /// One row, in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, row: usize) -> [f32x16<S>; N] {
        let mut columns = [f32x16::splat(simd, 0.0); N];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = f32x16::splat(simd, self.values[index * self.capacity + row]);
        }
        columns
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Stopped> {
        let capacity = (2 * self.capacity).max(MIN_CAPACITY);
        self.values.try_resize(N * capacity, 0.0)?;
        for index in (1..N).rev() {
            self.values.copy_within(index * self.capacity..index * self.capacity + self.len, index * capacity);
        }
        self.capacity = capacity;
        Ok(())
    }
}

//! A hashed cell list: points sorted into cubic cells, to find those near a place.
//!
//! Cells are numbered along x, then y, then z, and the numbers wrap around a table whose size follows the number of
//! points. So empty space and distant outliers cost nothing, and cells that are neighbours along x share one slice.

use glam::{IVec3, UVec3, Vec3};

use crate::geometry::box_around;
use crate::progress::Stopped;
use crate::progress::memory::Buckets;

/// The bounds on the number of slots.
const MIN_SLOTS: usize = 64;
const MAX_SLOTS: usize = 1 << 30;
/// Cells are numbered row by row if the table holds so many layers of them, and there are fewer than `MAX_LAYERS`.
const MIN_LAYERS: u32 = 4;
const MAX_LAYERS: u32 = 1 << 20;
/// Else a step along y or z is this irrational fraction of the table, which spreads the rows of any shape evenly. They
/// are the reciprocals of the plastic ratio and of its square.
const Y_STRIDE: f32 = 0.754_877_7;
const Z_STRIDE: f32 = 0.569_840_3;

/// A position, with the caller's number for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct IndexedPoint {
    /// Where it is.
    pub position: Vec3,
    /// What it stands for.
    pub index: u32,
}

/// Points, sorted by the slot of their cell.
pub struct CellList {
    origin: Vec3,
    cells_per_length: f32,
    strides: UVec3,
    /// One less than the number of slots, which is a power of two.
    mask: u32,
    slots: Buckets<IndexedPoint>,
}

impl CellList {
    /// Sorts points into cells of a size near that of the distances that will be asked for.
    pub fn new(unsorted: &[IndexedPoint], cell_size: f32) -> Result<Self, Stopped> {
        let [low, high] = box_around(unsorted.iter().map(|point| point.position));
        let slots = (unsorted.len() * 3 / 2).clamp(MIN_SLOTS, MAX_SLOTS).next_power_of_two() as u32;
        let cells = ((high - low) / cell_size).as_uvec3().saturating_add(UVec3::ONE);
        let (origin, strides) = match cells.x.checked_mul(cells.y) {
            Some(layer) if layer <= slots / MIN_LAYERS && cells.z < MAX_LAYERS => (low, UVec3::new(1, cells.x, layer)),
            _ => {
                (Vec3::ZERO, UVec3::new(1, (slots as f32 * Y_STRIDE) as u32 | 1, (slots as f32 * Z_STRIDE) as u32 | 1))
            }
        };
        let cells_per_length = cell_size.recip();
        let mask = slots - 1;
        let empty = Self { origin, cells_per_length, strides, mask, slots: Buckets::default() };
        let by_slot = unsorted.iter().map(|point| (empty.slot(empty.cell(point.position)) as usize, *point));
        Ok(Self { slots: Buckets::sort(slots as usize, by_slot)?, ..empty })
    }

    /// Visits slices that hold every point within `radius` of a place. They hold others too, and some perhaps twice.
    #[inline]
    pub fn candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(&[IndexedPoint])) {
        let low = self.cell(centre - radius);
        let high = self.cell(centre + radius);
        let cells = high.wrapping_sub(low).as_uvec3().saturating_add(UVec3::ONE);
        if cells.as_vec3().element_product() > self.mask as f32 {
            return visit(&self.slots.items);
        }
        let slice = |first: u32, end: u32| &self.slots.items[self.slots.offsets.span(first as usize..end as usize)];
        for z in 0..cells.z {
            for y in 0..cells.y {
                let first = self.slot(low.wrapping_add(IVec3::new(0, y as i32, z as i32)));
                let end = first + cells.x;
                visit(slice(first, end.min(self.mask + 1)));
                if end > self.mask + 1 {
                    visit(slice(0, end & self.mask));
                }
            }
        }
    }

    #[inline]
    fn cell(&self, position: Vec3) -> IVec3 {
        let scaled = (position - self.origin) * self.cells_per_length;
        // Unlike `floor`, this needs no call on the x86-64 baseline.
        scaled.as_ivec3().wrapping_sub(IVec3::from(scaled.cmplt(Vec3::ZERO)))
    }

    #[inline]
    fn slot(&self, cell: IVec3) -> u32 {
        let steps = cell.as_uvec3().wrapping_mul(self.strides);
        steps.x.wrapping_add(steps.y).wrapping_add(steps.z) & self.mask
    }
}

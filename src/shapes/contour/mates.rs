//! The voxels of one block of a crystal's map, gathered from whichever symmetry mates the file holds.
//!
//! The cell is never filled as a whole: it may be a hundred times the file's size, and a zone needs little of it.

use std::array::from_fn;

use glam::{IVec3, USizeVec3};

use super::crossings::Samples;
use super::gradients::{PADDED_EDGE, STRIDES};
use crate::model::Map;

/// A block's voxels and those around it, with the column changing fastest. The map may lack some.
pub struct GatheredBlock(Vec<Option<f32>>);

impl GatheredBlock {
    /// The block whose samples begin at `first`.
    pub fn new(map: &Map, first: IVec3) -> Self {
        Self((0..PADDED_EDGE.pow(3)).map(|index| map.voxel(first - 1 + Self::place(index).as_ivec3())).collect())
    }

    fn place(index: usize) -> USizeVec3 {
        STRIDES.map(|stride| index / stride % PADDED_EDGE).into()
    }

    pub fn samples(&self, sample: impl Fn(Option<f32>) -> f32) -> Samples {
        let at = |place: USizeVec3| sample(self.0[(place + 1).dot(STRIDES.into())]);
        from_fn(|z| from_fn(|y| from_fn(|x| at(USizeVec3::new(x, y, z)))))
    }

    /// Its values. A voxel that the map lacks takes a neighbour's, so that gradients stay true at the map's edge.
    pub fn padded_values(&self) -> Vec<f32> {
        let of_neighbour = |index: usize| {
            let place = Self::place(index);
            STRIDES.into_iter().enumerate().find_map(|(axis, stride)| {
                let before = if place[axis] > 0 { self.0[index - stride] } else { None };
                before.or(if place[axis] + 1 < PADDED_EDGE { self.0[index + stride] } else { None })
            })
        };
        self.0.iter().enumerate().map(|(index, value)| value.or_else(|| of_neighbour(index)).unwrap_or(0.0)).collect()
    }
}

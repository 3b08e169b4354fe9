//! The pairing of two traces, where they lie, that keeps their order and has the highest TM-score.

use glam::{DAffine3, Vec3};

use super::Pair;
use super::tm_score::Scale;
use crate::progress::Stopped;
use crate::progress::memory::{self, TryCollect, TryGrow};

/// The target's points, an array for each axis, so that a row of scores is vectorised.
pub struct TargetColumns {
    x: Vec<f32>,
    y: Vec<f32>,
    z: Vec<f32>,
}

impl TargetColumns {
    pub fn new(points: &[Vec3]) -> Result<Self, Stopped> {
        let axis = |axis: usize| points.iter().map(|point| point[axis]).try_collect_vec();
        Ok(Self { x: axis(0)?, y: axis(1)?, z: axis(2)? })
    }

    /// Room for [`Self::pair`], which can be used again and again.
    pub fn table(&self, mobile: &[Vec3]) -> Result<Vec<f32>, Stopped> {
        memory::zeroed((mobile.len() + 1) * (self.x.len() + 1))
    }

    /// Needleman and Wunsch's algorithm, with gaps that cost nothing.
    pub fn pair(
        &self,
        mobile: &[Vec3],
        motion: DAffine3,
        scale: Scale,
        table: &mut [f32],
    ) -> Result<Vec<Pair>, Stopped> {
        let motion = motion.as_affine3a();
        let width = self.x.len() + 1;
        for (row, &point) in mobile.iter().enumerate() {
            let (above, scores) = table[row * width..].split_at_mut(width);
            self.fill_row(motion.transform_point3(point), scale, above, &mut scores[1..width]);
        }
        let mut pairs = Vec::new();
        let mut rows = mobile.len();
        let mut columns = self.x.len();
        while rows > 0 && columns > 0 {
            let cell = rows * width + columns;
            if table[cell] == table[cell - width] {
                rows -= 1;
            } else if table[cell] == table[cell - 1] {
                columns -= 1;
            } else {
                rows -= 1;
                columns -= 1;
                pairs.try_push(Pair { mobile: rows, target: columns })?;
            }
        }
        pairs.reverse();
        Ok(pairs)
    }

    fn fill_row(&self, point: Vec3, scale: Scale, above: &[f32], scores: &mut [f32]) {
        let points = self.x.iter().zip(&self.y).zip(&self.z);
        let earlier = above.iter().zip(&above[1..]);
        for ((score, ((x, y), z)), (&diagonal, &unpaired)) in scores.iter_mut().zip(points).zip(earlier) {
            let paired = diagonal + scale.gain((x - point.x).powi(2) + (y - point.y).powi(2) + (z - point.z).powi(2));
            *score = if paired > unpaired { paired } else { unpaired };
        }
        // Positive floats are in the order of their bits, whose running maximum has a quarter of the latency.
        let mut highest = 0;
        for bits in bytemuck::cast_slice_mut::<f32, u32>(scores) {
            highest = highest.max(*bits);
            *bits = highest;
        }
    }
}

//! The caps that other spheres cover on one, and the spans of their rims that stay exposed.
//!
//! Angles are pseudo-angles (diamond angles), which need no trigonometry. They are held as integers that wrap around
//! once in a circle.

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*, u32x16};

use crate::progress::Stopped;
use crate::shapes::contour::cases::set_bits;
use crate::shapes::contour::packet::Vec3Packet;
use crate::shapes::contour::table::Table;

/// The pseudo-angles of a right angle and of half a circle.
const RIGHT_ANGLE: u32 = 1 << 30;
const HALF_CIRCLE: u32 = 2 * RIGHT_ANGLE;
/// The square of half the shortest cut whose start can be told from its end.
const MIN_CUT_SQUARED: f32 = 1e-8;
/// How far rounding may move a cosine, and a pseudo-angle.
const ROUNDING: f32 = 1e-5;
const ANGLE_ROUNDING: u32 = (ROUNDING * RIGHT_ANGLE as f32) as u32;
/// The ends of so many spans are tested together.
const SPANS_PER_PASS: usize = 4;

/// Caps, in the columns of [`Caps::columns`].
pub type CapTable = Table<5>;

/// A spherical cap in each lane: the directions within some angle of one.
#[derive(Clone, Copy)]
pub struct Caps<S: Simd> {
    pub direction: Vec3Packet<S>,
    pub cos: f32x16<S>,
    pub sin: f32x16<S>,
}

/// A span of a rim in each lane, from the first axis of [`Vec3Packet::orthonormal_pair`] towards the second.
#[derive(Clone, Copy)]
pub struct Spans<S: Simd> {
    pub start: u32x16<S>,
    pub length: u32x16<S>,
}

impl<S: Simd> Caps<S> {
    #[inline(always)]
    pub fn from_columns([x, y, z, cos, sin]: [f32x16<S>; 5]) -> Self {
        Self { direction: Vec3Packet { x, y, z }, cos, sin }
    }

    #[inline(always)]
    pub fn columns(self) -> [f32x16<S>; 5] {
        [self.direction.x, self.direction.y, self.direction.z, self.cos, self.sin]
    }

    /// Whether each lies wholly within a larger cap of a table.
    #[inline(always)]
    pub fn is_within_any(self, others: &CapTable) -> mask32x16<S> {
        let simd = self.cos.simd;
        let mut is_within = mask32x16::splat(simd, false);
        for row in 0..others.len() {
            let other = Self::from_columns(others.splat(simd, row));
            let least_cos = self.cos.mul_add(other.cos, self.sin * other.sin);
            is_within |= other.cos.simd_lt(self.cos) & self.direction.dot(other.direction).simd_ge(least_cos);
        }
        is_within
    }

    /// Visits the spans of the rims in some lanes that no cap of a table covers, with the lanes that have one.
    #[inline(always)]
    pub fn exposed_spans(
        self,
        mut lanes: mask32x16<S>,
        others: &CapTable,
        covered: &mut Vec<Spans<S>>,
        mut visit: impl FnMut(mask32x16<S>, Spans<S>) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let simd = self.cos.simd;
        let zero = u32x16::splat(simd, 0);
        let whole = Spans { start: zero, length: !zero };
        let [u, v] = self.direction.orthonormal_pair();
        let mut is_cut = mask32x16::splat(simd, false);
        covered.resize(others.len(), whole);
        for (row, span) in covered.iter_mut().enumerate() {
            // A cap covers the points of the rim that reach farther than `limit` along (x, y).
            let other = Self::from_columns(others.splat(simd, row));
            let x = other.direction.dot(u * self.sin);
            let y = other.direction.dot(v * self.sin);
            let limit = other.cos - other.direction.dot(self.direction * self.cos);
            let square = x.mul_add(x, y.mul_sub(y, limit * limit));
            // The margins leave out a rim's own cap, and cuts too short to tell their start from their end.
            let cuts = square.simd_gt(MIN_CUT_SQUARED);
            lanes &= cuts | limit.simd_ge(-ROUNDING);
            is_cut |= cuts;
            let aside = square.sqrt();
            let start = pseudo_angle(y.mul_add(aside, x * limit), x.mul_add(-aside, y * limit));
            let end = pseudo_angle(y.mul_add(-aside, x * limit), x.mul_add(aside, y * limit));
            // It is shortened, so that rounding cannot make it cover an end that it shares.
            *span = Spans { start, length: cuts.select(end - start - ANGLE_ROUNDING, zero) };
        }
        if (lanes & !is_cut).any_true() {
            visit(lanes & !is_cut, whole)?;
        }

        // An exposed span begins where a covered one ends, unless that is within another, and ends where the next starts.
        covered.resize(others.len().next_multiple_of(SPANS_PER_PASS), Spans { start: zero, length: zero });
        for spans in covered.as_chunks::<SPANS_PER_PASS>().0 {
            let mut starts = [zero; SPANS_PER_PASS];
            let mut is_exposed = [lanes; SPANS_PER_PASS];
            for (index, span) in spans.iter().enumerate() {
                starts[index] = span.start + span.length + ANGLE_ROUNDING;
                is_exposed[index] &= span.length.simd_ne(0);
            }
            for other in covered.iter() {
                for index in 0..SPANS_PER_PASS {
                    is_exposed[index] &= (starts[index] - other.start).simd_ge(other.length);
                }
            }
            let mut with_lanes = 0;
            for (index, is_exposed) in is_exposed.iter().enumerate() {
                with_lanes |= u64::from(is_exposed.any_true()) << index;
            }
            for index in set_bits(with_lanes) {
                let start = starts[index];
                let mut length = whole.length;
                for other in covered.iter() {
                    length = length.min(other.length.simd_eq(0).select(whole.length, other.start - start));
                }
                visit(is_exposed[index], Spans { start, length })?;
            }
        }
        Ok(())
    }
}

impl<S: Simd> Spans<S> {
    /// The direction to its middle, and the cosine and sine of the angle from there to its ends. Both have no `z`.
    #[inline(always)]
    pub fn middle_and_end(self) -> (Vec3Packet<S>, Vec3Packet<S>) {
        let start = direction(self.start);
        let end = direction(self.start + self.length);
        // The sum is exact where the chord is not, and the other way round.
        let sum = Vec3Packet::select(self.length.simd_lt(HALF_CIRCLE), start + end, (start + end) * -1.0);
        let chord = start - end;
        let middle = Vec3Packet { x: sum.x - chord.y, y: sum.y + chord.x, ..sum }.normalize();
        (middle, Vec3Packet { x: middle.dot(end), y: (middle.x * end.y - middle.y * end.x).abs(), ..end })
    }
}

#[inline(always)]
fn pseudo_angle<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> u32x16<S> {
    let from_axis = (y / (x.abs() + y.abs()) * RIGHT_ANGLE as f32).to_int::<i32x16<S>>().cast_unsigned();
    x.simd_ge(0.0).select(from_axis, u32x16::splat(x.simd, HALF_CIRCLE) - from_axis)
}

/// The unit vector at a pseudo-angle.
#[inline(always)]
fn direction<S: Simd>(angle: u32x16<S>) -> Vec3Packet<S> {
    let right_angles = angle.cast_signed().to_float::<f32x16<S>>() / RIGHT_ANGLE as f32;
    let x = -right_angles.abs() + 1.0;
    Vec3Packet { x, y: (-x.abs() + 1.0).copysign(right_angles), z: f32x16::splat(x.simd, 0.0) }.normalize()
}

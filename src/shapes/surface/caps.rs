//! The caps that other spheres cover on one, and the spans of their rims that stay exposed.
//!
//! Angles are pseudo-angles (diamond angles), which grow from -1 to 3 around a circle and need no trigonometry.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{Vec2, Vec3A};

use super::nearest::{LANES, PointPacket};
use crate::cull::each_lane;

/// The pseudo-angles at which a circle starts and ends, and their difference.
const FIRST_ANGLE: f32 = -1.0;
const LAST_ANGLE: f32 = 3.0;
const FULL_CIRCLE: f32 = LAST_ANGLE - FIRST_ANGLE;
const HALF_CIRCLE: f32 = FULL_CIRCLE / 2.0;
/// No direction has this cosine, so a cap that has it covers nothing.
const NO_COSINE: f32 = 2.0;
/// The square of half the shortest cut whose start can be told from its end.
const MIN_CUT_SQUARED: f32 = 1e-8;
/// How far rounding may move a cosine or a pseudo-angle.
const ROUNDING: f32 = 1e-5;

/// A spherical cap: the directions within some angle of one.
#[derive(Clone, Copy)]
pub struct Cap {
    pub direction: Vec3A,
    pub cos: f32,
    pub sin: f32,
    /// The index of the sphere that covers it.
    pub neighbour: u32,
}

/// Eight caps. Those that fill it up cover nothing.
#[derive(Clone, Copy)]
pub struct CapPacket {
    directions: [[f32; LANES]; 3],
    cosines: [f32; LANES],
}

/// The spans of a rim that eight caps cover.
pub struct CoveredSpans {
    /// Not a number for a cap that does not cut the rim.
    starts: [f32; LANES],
    lengths: [f32; LANES],
}

/// Puts caps into packets.
#[inline(always)]
pub fn pack(caps: &[Cap], packets: &mut Vec<CapPacket>) {
    packets.clear();
    packets
        .resize(caps.len().div_ceil(LANES), CapPacket { directions: [[0.0; LANES]; 3], cosines: [NO_COSINE; LANES] });
    for (index, cap) in caps.iter().enumerate() {
        let CapPacket { directions: [x, y, z], cosines } = &mut packets[index / LANES];
        let lane = index % LANES;
        [x[lane], y[lane], z[lane], cosines[lane]] = cap.direction.extend(cap.cos).into();
    }
}

impl CapPacket {
    /// Whether a cap covers the direction of a step of some length.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, simd: S, step: Vec3A, length: f32) -> bool {
        let limits = f32x8::from_slice(simd, &self.cosines) * length;
        PointPacket::of_axes(simd, &self.directions).dot(step.into()).simd_gt(limits).any_true()
    }

    /// Whether a cap holds all of a smaller one.
    #[inline(always)]
    pub fn contains<S: Simd>(&self, simd: S, cap: &Cap) -> bool {
        let cosines = f32x8::from_slice(simd, &self.cosines);
        let excess = PointPacket::of_axes(simd, &self.directions).dot(cap.direction.into()) - cosines * cap.cos;
        let sines_squared = (cosines * -cosines + 1.0) * (cap.sin * cap.sin);
        (cosines.simd_lt(cap.cos) & (excess * excess.abs()).simd_ge(sines_squared)).any_true()
    }
}

impl Cap {
    /// Visits the spans of its rim that no cap covers, as pseudo-angles from the first axis towards the second.
    #[inline(always)]
    pub fn exposed_spans<S: Simd>(
        &self,
        simd: S,
        [u, v]: [Vec3A; 2],
        packets: &[CapPacket],
        covered_spans: &mut Vec<CoveredSpans>,
        mut visit: impl FnMut([f32; 2]),
    ) {
        covered_spans.clear();
        for packet in packets {
            // A cap covers the points of the rim that reach farther than `limit` along (x, y).
            let directions = PointPacket::of_axes(simd, &packet.directions);
            let x = directions.dot((u * self.sin).into());
            let y = directions.dot((v * self.sin).into());
            let limit = f32x8::from_slice(simd, &packet.cosines) - directions.dot((self.direction * self.cos).into());
            let square = x * x + y * y - limit * limit;
            // The margins leave out this cap itself, and cuts too short to tell their start from their end.
            let cuts = square.simd_gt(MIN_CUT_SQUARED);
            if (!cuts & limit.simd_lt(-ROUNDING)).any_true() {
                return;
            }
            let aside = square.sqrt();
            let start = pseudo_angle(x * limit + y * aside, y * limit - x * aside);
            let length = wrap_positive(pseudo_angle(x * limit - y * aside, y * limit + x * aside) - start);
            let nowhere = f32x8::splat(simd, f32::NAN);
            covered_spans
                .push(CoveredSpans { starts: cuts.select(start, nowhere).to_array(), lengths: length.to_array() });
        }

        let mut is_whole = true;
        for (packet, CoveredSpans { starts, lengths }) in covered_spans.iter().enumerate() {
            let cutting = !f32x8::from_slice(simd, starts).is_nan();
            for lane in each_lane(cutting.to_bitmask() as u32) {
                // An exposed span begins where a covered one ends, unless that is within another, and ends where the next starts.
                let end = starts[lane] + lengths[lane];
                let mut covered = 0;
                let mut farthest = f32x8::splat(simd, 0.0);
                let end = if end > LAST_ANGLE { end - FULL_CIRCLE } else { end };
                for (other, CoveredSpans { starts, lengths }) in covered_spans.iter().enumerate() {
                    let past = wrap_positive(-f32x8::from_slice(simd, starts) + end);
                    let own = u64::from(other == packet) << lane;
                    covered |= (past + ROUNDING).simd_lt(f32x8::from_slice(simd, lengths)).to_bitmask() & !own;
                    farthest = past.simd_gt(farthest).select(past, farthest);
                }
                if covered == 0 {
                    visit([end, end + FULL_CIRCLE - farthest.reduce_max()]);
                }
                is_whole = false;
            }
        }
        if is_whole {
            visit([FIRST_ANGLE, LAST_ANGLE]);
        }
    }
}

#[inline(always)]
fn pseudo_angle<S: Simd>(x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
    let share = y / (x.abs() + y.abs());
    x.simd_ge(0.0).select(share, -share + HALF_CIRCLE)
}

/// A difference of pseudo-angles, from 0 to a full circle.
#[inline(always)]
fn wrap_positive<S: Simd>(difference: f32x8<S>) -> f32x8<S> {
    difference.simd_lt(0.0).select(difference + FULL_CIRCLE, difference)
}

/// The direction to the middle of a span of pseudo-angles, and the cosine and sine of the angle from there to its ends.
pub fn middle_and_end(span: [f32; 2]) -> (Vec2, Vec2) {
    let [start, end] = span.map(|pseudo_angle| {
        let pseudo_angle = if pseudo_angle > LAST_ANGLE { pseudo_angle - FULL_CIRCLE } else { pseudo_angle };
        let (share, side) = if pseudo_angle <= 1.0 { (pseudo_angle, 1.0) } else { (HALF_CIRCLE - pseudo_angle, -1.0) };
        Vec2::new((1.0 - share.abs()) * side, share).normalize()
    });
    // The sum is exact where the chord is not, and the other way round.
    let sum = if span[1] - span[0] < HALF_CIRCLE { start + end } else { -start - end };
    let middle = (sum + (start - end).perp()).normalize();
    (middle, Vec2::new(middle.dot(end), middle.perp_dot(end).abs()))
}

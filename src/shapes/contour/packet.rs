//! Sixteen vectors at once, for SIMD.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, f32x4, f32x16, mask32x16, prelude::*, u32x16};
use glam::{Mat3A, Vec3, Vec4};

/// The items in a packet.
pub const LANES: usize = 16;
/// How far a unit vector's squared length may be from 1.
const UNIT_TOLERANCE: f32 = 1e-4;

/// A vector in each lane.
#[derive(Clone, Copy)]
pub struct Vec3Packet<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub z: f32x16<S>,
}

impl<S: Simd> Vec3Packet<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self { x: f32x16::splat(simd, vector.x), y: f32x16::splat(simd, vector.y), z: f32x16::splat(simd, vector.z) }
    }

    /// The vectors and the numbers in `w`, which [`gather`] gives.
    #[inline(always)]
    pub fn split([x, y, z, w]: [f32x16<S>; 4]) -> (Self, f32x16<S>) {
        (Self { x, y, z }, w)
    }

    /// The vector in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// The vector in each lane.
    #[inline(always)]
    pub fn to_vectors(self) -> [Vec3; LANES] {
        let mut vectors = [Vec3::ZERO; LANES];
        for (lane, vector) in vectors.iter_mut().enumerate() {
            *vector = self.get(lane);
        }
        vectors
    }

    /// `z` comes last, so that packets which differ in nothing else share the rest of the work.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x16<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f32x16<S> {
        self.length_squared().sqrt()
    }

    /// It is not finite for a vector of no length.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// Whether [`Self::normalize`] has given a unit vector.
    #[inline(always)]
    pub fn is_unit(self) -> mask32x16<S> {
        (self.length_squared() - 1.0).abs().simd_lt(UNIT_TOLERANCE)
    }

    /// Itself where it is a unit vector, and another elsewhere.
    #[inline(always)]
    pub fn unit_or(self, other: Self) -> Self {
        Self::select(self.is_unit(), self, other)
    }

    /// A matrix times it.
    #[inline(always)]
    pub fn transformed(self, matrix: &Mat3A) -> Self {
        let simd = self.x.simd;
        Self {
            x: self.dot(Self::splat(simd, matrix.row(0).into())),
            y: self.dot(Self::splat(simd, matrix.row(1).into())),
            z: self.dot(Self::splat(simd, matrix.row(2).into())),
        }
    }

    /// The greatest size of a component.
    #[inline(always)]
    pub fn max_abs(self) -> f32x16<S> {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// Two unit vectors that make a right-handed basis with a unit vector (Duff and others, 2017).
    #[inline(always)]
    pub fn orthonormal_pair(self) -> [Self; 2] {
        let Self { x, y, z } = self;
        let sign = f32x16::splat(x.simd, 1.0).copysign(z);
        let scale = -(sign + z).recip();
        let mixed = x * y * scale;
        [
            Self { x: sign * x * x * scale + 1.0, y: sign * mixed, z: -sign * x },
            Self { x: mixed, y: sign + y * y * scale, z: -y },
        ]
    }

    #[inline(always)]
    pub fn select(mask: mask32x16<S>, if_true: Self, if_false: Self) -> Self {
        Self {
            x: mask.select(if_true.x, if_false.x),
            y: mask.select(if_true.y, if_false.y),
            z: mask.select(if_true.z, if_false.z),
        }
    }
}

impl<S: Simd> Add for Vec3Packet<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vec3Packet<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd, F: SimdInto<f32x16<S>, S>> Mul<F> for Vec3Packet<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        let factor = factor.simd_into(self.x.simd);
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The `x`, `y`, `z` and `w` of a vector for each lane. Transposing whole vectors is quicker than gathering numbers.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, vector: impl Fn(usize) -> Vec4) -> [f32x16<S>; 4] {
    let (even_low, odd_low) = four_vectors(simd, &vector, 0).deinterleave(four_vectors(simd, &vector, 4));
    let (even_high, odd_high) = four_vectors(simd, &vector, 8).deinterleave(four_vectors(simd, &vector, 12));
    let (x, z) = even_low.deinterleave(even_high);
    let (y, w) = odd_low.deinterleave(odd_high);
    [x, y, z, w]
}

#[inline(always)]
fn four_vectors<S: Simd>(simd: S, vector: &impl Fn(usize) -> Vec4, first: usize) -> f32x16<S> {
    let low = f32x4::load_array(simd, vector(first).into()).combine(f32x4::load_array(simd, vector(first + 1).into()));
    let high =
        f32x4::load_array(simd, vector(first + 2).into()).combine(f32x4::load_array(simd, vector(first + 3).into()));
    low.combine(high)
}

/// The number of each lane.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// Whether each lane is among so many first ones.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    lane_numbers(simd).simd_lt(count as u32)
}

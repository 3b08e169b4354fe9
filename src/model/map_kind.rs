//! What a map's values mean: as its file says, or else as their distribution suggests.

use super::{Map, Statistics};

/// About how many voxels are looked at.
const SAMPLED_VALUES: usize = 1 << 16;
/// The share of the voxels in each tail. Unlike the third moment, their bounds ignore the few peaks of an omit map.
const TAIL: f32 = 0.05;
/// The quantile skewness of difference maps is about 0.05 at most, and that of 2Fo−Fc maps from 0.2 up.
const MAX_DIFFERENCE_SKEWNESS: f32 = 0.11;
/// A sign counts in a computed function if it has more than this share of the absolute sum.
const MIN_SIGN_SHARE: f64 = 0.02;
/// The first contours of both signs lie at no more than this share of the lesser extreme.
const MAX_SHARE_OF_EXTREME: f32 = 0.5;
/// The first contour of a computed function encloses this share of its amplitude, but no more than this of its grid.
/// In hydrogen's 1s orbital, that is nine tenths of the electron.
const ENCLOSED_AMPLITUDE: f64 = 0.5;
const MAX_ENCLOSED_VOLUME: f64 = 0.15;

/// What a map's values mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    /// The density of a crystal, such as 2Fo−Fc.
    Density,
    /// A crystal's difference density, such as Fo−Fc, in which both signs count.
    Difference,
    /// An electrostatic potential.
    Potential,
    /// A computed function with both signs: an orbital, or a spin or difference density.
    Orbital,
    /// A computed function with one sign, such as a charge density.
    Charge,
    /// Anything else, such as a map from a microscope.
    Other,
}

impl MapKind {
    /// That of a function from an electronic structure calculation.
    pub fn of_computed(map: &Map) -> Self {
        if negative_share(&sample(map)) > MIN_SIGN_SHARE { Self::Orbital } else { Self::Charge }
    }

    /// Whether it is such a function.
    pub fn is_computed(self) -> bool {
        matches!(self, Self::Orbital | Self::Charge)
    }

    /// Whether its negative values get a contour too.
    pub fn has_both_signs(self) -> bool {
        matches!(self, Self::Difference | Self::Potential | Self::Orbital)
    }

    /// The level that shows the shape of such a function, whatever its unit and the room around it.
    ///
    /// A density is the square of an amplitude. Taken as it is, its peaks at the nuclei would outweigh all else.
    pub(super) fn computed_level(self, map: &Map) -> f32 {
        let Statistics { min, max, .. } = *map.statistics();
        let mut sizes = sample(map);
        let is_mixed =
            self == Self::Orbital && (MIN_SIGN_SHARE..1.0 - MIN_SIGN_SHARE).contains(&negative_share(&sizes));
        let highest = if is_mixed { MAX_SHARE_OF_EXTREME * max.min(-min) } else { f32::MAX };
        sizes.iter_mut().for_each(|value| *value = if self == Self::Charge { value.max(0.0) } else { value.abs() });
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let amplitude = |&size: &f32| f64::from(if self == Self::Charge { size.sqrt() } else { size });
        let mut left = ENCLOSED_AMPLITUDE * sizes.iter().map(amplitude).sum::<f64>();
        let is_enough = |size: &f32| {
            left -= amplitude(size);
            left <= 0.0
        };
        let most = (MAX_ENCLOSED_VOLUME * sizes.len() as f64) as usize;
        let level = sizes[sizes[..most].iter().position(is_enough).unwrap_or(most)].min(highest).max(sizes[most]);
        // Two figures are easy to quote, and to give to another map.
        let rounded = format!("{level:.1e}").parse().unwrap_or(level);
        if rounded < sizes[0] && rounded > min { rounded } else { level }
    }

    /// That of a map whose file does not say. A crystal's is a difference if its values are symmetric about their median.
    pub(super) fn inferred(map: &Map) -> Self {
        if map.period().is_none() {
            return Self::Other;
        }
        let mut sample = sample(map);
        let [low, median, high] = [TAIL, 0.5, 1.0 - TAIL].map(|share| quantile(&mut sample, share));
        // A masked or calculated map may be flat but for its peaks.
        let [low, high] = if low < high { [low, high] } else { [map.statistics().min, map.statistics().max] };
        let skewness = (high + low - 2.0 * median) / (high - low);
        if skewness < MAX_DIFFERENCE_SKEWNESS { Self::Difference } else { Self::Density }
    }
}

/// The share of the absolute sum of some values that is negative.
fn negative_share(values: &[f32]) -> f64 {
    let sum = |part: fn(f32) -> f32| values.iter().map(|&value| f64::from(part(value))).sum::<f64>();
    sum(|value| -value.min(0.0)) / sum(f32::abs).max(f64::MIN_POSITIVE)
}

/// Values from all over a map.
fn sample(map: &Map) -> Vec<f32> {
    // A stride that shares a factor with the size would meet only some of the columns.
    let count = map.values().len();
    let is_coprime =
        |&stride: &usize| !(2..=stride).any(|factor| stride.is_multiple_of(factor) && count.is_multiple_of(factor));
    let stride = ((count / SAMPLED_VALUES) | 1..).find(is_coprime).unwrap_or(1);
    map.values().iter().copied().step_by(stride).collect()
}

/// The value that a share of some values lie below. There must be one, and their order is changed.
pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    let rank = ((values.len() as f32 * share) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

//! What a map's values mean: as its file says, or else as their distribution suggests.

use super::Map;

/// About how many voxels are looked at.
const SAMPLED_VALUES: usize = 1 << 16;
/// The share of the voxels in each tail. Unlike the third moment, their bounds ignore the few peaks of an omit map.
const TAIL: f32 = 0.05;
/// The quantile skewness of difference maps is about 0.05 at most, and that of 2Fo−Fc maps from 0.2 up.
const MAX_DIFFERENCE_SKEWNESS: f32 = 0.11;

/// What a map's values mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    /// The density of a crystal, such as 2Fo−Fc.
    Density,
    /// A crystal's difference density, such as Fo−Fc, in which both signs count.
    Difference,
    /// An electrostatic potential.
    Potential,
    /// Anything else, such as a map from a microscope.
    Other,
}

impl MapKind {
    /// That of a map whose file does not say. A crystal's is a difference if its values are symmetric about their median.
    pub(super) fn inferred(map: &Map) -> Self {
        if map.period().is_none() {
            return Self::Other;
        }
        let stride = (map.values().len() / SAMPLED_VALUES) | 1;
        let mut sample: Vec<f32> = map.values().iter().copied().step_by(stride).collect();
        let [low, median, high] = [TAIL, 0.5, 1.0 - TAIL].map(|share| quantile(&mut sample, share));
        // A masked or calculated map may be flat but for its peaks.
        let [low, high] = if low < high { [low, high] } else { [map.statistics().min, map.statistics().max] };
        let skewness = (high + low - 2.0 * median) / (high - low);
        if skewness < MAX_DIFFERENCE_SKEWNESS { Self::Difference } else { Self::Density }
    }
}

/// The value that a share of some values lie below. There must be one, and their order is changed.
pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    let rank = ((values.len() as f32 * share) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

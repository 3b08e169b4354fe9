//! The axes of a plot: round values for ticks, and what the frames are laid out by.

use crate::model::TIME_UNITS;
use crate::session::Sample;

/// Numbers outside this range are written with an exponent.
const PLAIN_NUMBERS: std::ops::Range<f64> = 1e-4..1e7;

/// A range of values that is drawn along an edge.
#[derive(Clone, Copy)]
pub struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// The axis that spans some values, if any is finite. One value alone lies in its middle.
    pub fn spanning(values: impl Iterator<Item = f64>) -> Option<Self> {
        let finite = values.filter(|value| value.is_finite());
        let [low, high] = finite.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
        let size = low.abs().max(high.abs());
        let spare = match size {
            _ if high - low > 1e-12 * size => 0.0,
            0.0 => 1.0,
            size => size / 10.0,
        };
        (low <= high).then_some(Self { low: low - spare, high: high + spare })
    }

    /// Where a value lies, from 0 to 1.
    pub fn fraction(self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn value(self, fraction: f64) -> f64 {
        self.low + fraction * (self.high - self.low)
    }

    /// Multiples of 1, 2 or 5 times a power of ten, with their labels: at most `intervals` and one, no less than
    /// `least_step` apart.
    pub fn ticks(self, intervals: f64, least_step: f64) -> Vec<(f64, String)> {
        let rough = ((self.high - self.low) / intervals.max(1.0)).max(least_step);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
        let first = (self.low / step - 1e-9).ceil();
        let values = (0..=intervals as usize + 1).map(|index| (first + index as f64) * step + 0.0);
        values
            .take_while(|&value| value <= self.high + 1e-9 * step)
            .map(|value| (value, self.text(value, step)))
            .collect()
    }

    /// A value with the digits that tell it from its neighbours on this axis, as energies need.
    pub fn reading(self, value: f64) -> String {
        let text = self.text(value, (self.high - self.low).min(self.low.abs().max(self.high.abs())) / 1000.0);
        if value.fract() == 0.0 && !text.contains('e') { value.to_string() } else { text }
    }

    /// A value down to the first digit of `step`.
    fn text(self, value: f64, step: f64) -> String {
        let magnitude = |value: f64| (value.abs().log10() + 1e-9).floor();
        if value == 0.0 {
            "0".into()
        } else if PLAIN_NUMBERS.contains(&self.low.abs().max(self.high.abs())) {
            format!("{value:.*}", -magnitude(step) as usize)
        } else {
            format!("{value:.*e}", (magnitude(value) - magnitude(step)) as usize)
        }
    }
}

/// What the frames are laid out by: their times, else their steps, else their numbers. Those must ascend.
pub struct Abscissa {
    /// With its unit.
    pub name: String,
    pub axis: Axis,
    /// The least distance between ticks, so that none falls between two steps or frames.
    pub least_step: f64,
    /// Frames and their places, both ascending.
    knots: Vec<[f64; 2]>,
}

impl Abscissa {
    pub fn new(samples: &[Sample], last_frame: usize) -> Self {
        let last_frame = last_frame.max(1) as f64;
        let knots = |place: &dyn Fn(&Sample) -> Option<f64>| {
            let knots: Option<Vec<_>> =
                samples.iter().map(|sample| Some([sample.frame as f64, place(sample)?])).collect();
            knots.filter(|knots| {
                knots.is_sorted_by_key(|knot| knot[1])
                    && knots.first().map(|knot| knot[1]) < knots.last().map(|knot| knot[1])
            })
        };
        let latest = samples.last().and_then(|sample| sample.time).unwrap_or_default().abs();
        let (unit, picoseconds) =
            TIME_UNITS.into_iter().find(|(_, size)| latest >= 2.0 * size).unwrap_or(TIME_UNITS[TIME_UNITS.len() - 1]);
        let (name, least_step, knots) = if let Some(knots) = knots(&|sample| Some(sample.time? / picoseconds)) {
            (format!("Time ({unit})"), 0.0, knots)
        } else if let Some(knots) = knots(&|sample| sample.step) {
            ("Step".into(), 1.0, knots)
        } else {
            ("Frame".into(), 1.0, vec![[0.0; 2], [last_frame; 2]])
        };
        let [low, high] = [0.0, last_frame].map(|frame| interpolate(&knots, 0, frame));
        Self { name, axis: Axis { low, high }, least_step, knots }
    }

    /// Where a frame lies, from 0 to 1.
    pub fn fraction(&self, frame: usize) -> f64 {
        self.axis.fraction(interpolate(&self.knots, 0, frame as f64))
    }

    /// The frame that is nearest to a place.
    pub fn frame_at(&self, fraction: f64) -> usize {
        interpolate(&self.knots, 1, self.axis.value(fraction)).round() as usize
    }
}

/// The other coordinate where one of them has a value. Beyond the knots, it goes on at their mean slope.
fn interpolate(knots: &[[f64; 2]], known: usize, value: f64) -> f64 {
    let [from, to] = match knots.partition_point(|knot| knot[known] < value) {
        next if (1..knots.len()).contains(&next) => [knots[next - 1], knots[next]],
        _ => [knots[0], knots[knots.len() - 1]],
    };
    let other = 1 - known;
    from[other] + (value - from[known]) / (to[known] - from[known]) * (to[other] - from[other])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: [f64; 2], intervals: f64) -> String {
        let ticks = Axis::spanning(values.into_iter()).unwrap().ticks(intervals, 0.0);
        Vec::from_iter(ticks.into_iter().map(|(_, label)| label)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_have_the_digits_that_differ() {
        assert_eq!(labels([0.0, 10.0], 5.0), "0 2 4 6 8 10");
        assert_eq!(labels([-0.31, 0.29], 4.0), "-0.2 0 0.2");
        assert_eq!(labels([-842.1999, -842.1931], 4.0), "-842.198 -842.196 -842.194");
        assert_eq!(labels([2.4e-10, 3.1e-10], 4.0), "2.4e-10 2.6e-10 2.8e-10 3.0e-10");
        assert_eq!(labels([5.0, 5.0], 3.0), "4.5 5.0 5.5");
        assert_eq!(Axis::spanning([-842.2, -842.1].into_iter()).unwrap().reading(-842.123_456), "-842.1235");
        assert!(Axis::spanning([f64::NAN].into_iter()).is_none());
    }

    #[test]
    fn frames_lie_by_time_else_by_step_else_by_number() {
        let abscissa = |times: [Option<f64>; 3], steps: [f64; 3], last| {
            let sample = |frame: usize| Sample { frame, time: times[frame], step: Some(steps[frame]), value: 0.0 };
            Abscissa::new(&[0, 1, 2].map(sample), last)
        };
        let timed = abscissa([0.0, 1000.0, 4000.0].map(Some), [0.0, 1.0, 2.0], 2);
        assert_eq!(
            (&*timed.name, timed.fraction(1), timed.frame_at(0.6), timed.frame_at(0.7)),
            ("Time (ns)", 0.25, 1, 2)
        );
        let half_filled = abscissa([None; 3], [100.0, 200.0, 300.0], 4);
        assert_eq!((&*half_filled.name, half_filled.axis.value(1.0), half_filled.frame_at(0.75)), ("Step", 500.0, 3));
        let restarted = abscissa([0.0, 1.0, 0.0].map(Some), [0.0, 10.0, 0.0], 2);
        assert_eq!((&*restarted.name, restarted.fraction(1)), ("Frame", 0.5));
    }
}

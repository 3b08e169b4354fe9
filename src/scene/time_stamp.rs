//! The words for a frame's time. Their unit and decimals hold for a whole run, so that they stand still in a movie.

use super::query::{Query, QueryContext, WrittenAtoms};
use super::{Error, FrameEvaluator};
use crate::model::{Structure, TIME_UNITS};

/// A run is told in the largest unit of which its frames are at least this share apart.
const MIN_INTERVAL: f64 = 0.00999;
/// Runs of microseconds are told in nanoseconds, as is customary, unless their frames are that far apart.
const UNIT_FOR_WHOLE_INTERVALS: &str = "µs";
const MAX_DECIMALS: i32 = 4;
/// A time may be rounded by this share of the interval, or by this share of itself, as files hold single precision.
const INTERVAL_TOLERANCE: f64 = 0.004;
const TIME_TOLERANCE: f64 = 2.0 * f32::EPSILON as f64;

/// What a frame's place in its run is counted in.
#[derive(Clone, Copy)]
enum Clock {
    Picoseconds,
    /// A time whose unit is reduced, or not stated.
    Unitless,
    Steps,
}

/// The best that a frame says of its place in its run.
fn reading(structure: &Structure) -> Option<(Clock, f64)> {
    let written = structure.frame_values.iter().find(|value| value.name == "time").map(|time| time.value);
    let converted = written.zip(structure.unit.picoseconds()).map(|(time, picoseconds)| time * picoseconds);
    let readings = [
        (Clock::Picoseconds, structure.time.or(converted)),
        (Clock::Unitless, written),
        (Clock::Steps, structure.step()),
    ];
    readings.into_iter().find_map(|(clock, value)| Some((clock, value?)))
}

impl FrameEvaluator<'_> {
    /// The time or the step of the first file that has one in this frame, or else the number of the frame.
    pub(super) fn time_stamp(self) -> Result<String, Error> {
        let mut timed = Vec::new();
        for file in self.playing_files() {
            let written = self.file(file)?.typed().written;
            if let Some(reading) = reading(&*self.context.get(&written)?).filter(|_| written.frame == self.frame) {
                timed.push((reading, *self.context.get(&FirstTimes(WrittenAtoms { frame: 0, ..written }))?));
            }
        }
        // A structure beside a run may have a time too.
        Ok(match timed.into_iter().min_by_key(|(_, first_times)| first_times.is_none()) {
            Some(((Clock::Picoseconds, time), first_times)) => time_text(time, first_times),
            Some(((Clock::Unitless, time), first_times)) => format!("t = {}", number(time, first_times, 1.0)),
            Some(((Clock::Steps, step), _)) => format!("Step {step}"),
            None => format!("Frame {}", self.frame),
        })
    }
}

/// The times of a file's first two frames, if it has them.
#[derive(Hash)]
struct FirstTimes<'a>(WrittenAtoms<'a>);

impl Query for FirstTimes<'_> {
    type Output = Option<[f64; 2]>;

    fn compute(&self, context: QueryContext) -> Result<Self::Output, Error> {
        let time = |frame| reading(&*context.get(&WrittenAtoms { frame, ..self.0 }).ok()?).map(|(_, time)| time);
        let times = time(0).zip(time(1));
        context.progress.check()?;
        Ok(times.map(Into::into))
    }

    fn bytes(_: &Self::Output) -> usize {
        0
    }

    fn frame(&self) -> Option<usize> {
        None
    }
}

/// A time in picoseconds, in the unit that suits the first times of its run.
fn time_text(time: f64, first_times: Option<[f64; 2]>) -> String {
    let interval = first_times.map_or(0.0, |[first, second]| (second - first).abs());
    let scale = [interval, time.abs() * MIN_INTERVAL].into_iter().find(|scale| scale.is_normal()).unwrap_or(1.0);
    let smallest = TIME_UNITS[TIME_UNITS.len() - 1];
    let suits = |&(symbol, unit): &(&str, f64)| {
        scale >= unit * if symbol == UNIT_FOR_WHOLE_INTERVALS { 1.0 } else { MIN_INTERVAL }
    };
    let (symbol, unit) = TIME_UNITS.into_iter().find(suits).unwrap_or(smallest);
    format!("{} {symbol}", number(time, first_times, unit))
}

/// A time as a multiple of a unit, with the decimals that it and the first times of its run need.
fn number(time: f64, first_times: Option<[f64; 2]>, unit: f64) -> String {
    let [first, second] = first_times.unwrap_or([time; 2]);
    let is_enough = |&decimals: &i32| {
        let digit = unit / 10f64.powi(decimals);
        [first, second, time].into_iter().all(|time| {
            let error = (time - (time / digit).round() * digit).abs();
            error <= f64::max(INTERVAL_TOLERANCE * (second - first).abs(), TIME_TOLERANCE * time.abs())
        })
    };
    let decimals = (0..MAX_DECIMALS).find(is_enough).unwrap_or(MAX_DECIMALS);
    format!("{:.*}", decimals as usize, time / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_keeps_one_unit_and_its_decimals() {
        let run = |start: f32, interval: f32| {
            let time = |frame: u16| f64::from(start + interval * f32::from(frame));
            [0, 1, 1000].map(|frame| time_text(time(frame), Some([time(0), time(1)])))
        };
        assert_eq!(run(0.0, 0.1), ["0.0 ps", "0.1 ps", "100.0 ps"]);
        assert_eq!(run(50.0, 0.25), ["50.00 ps", "50.25 ps", "300.00 ps"]);
        assert_eq!(run(0.0, 100.0), ["0.0 ns", "0.1 ns", "100.0 ns"]);
        assert_eq!(run(2e6, 1000.0), ["2000 ns", "2001 ns", "3000 ns"]);
        assert_eq!(run(0.0, 2e4), ["0 ns", "20 ns", "20000 ns"]);
        assert_eq!(run(0.0, 0.0005), ["0.0 fs", "0.5 fs", "500.0 fs"]);
        assert_eq!([0.0, 12.5, 2500.0].map(|time| time_text(time, None)), ["0 ps", "12.5 ps", "2.5 ns"]);
    }
}

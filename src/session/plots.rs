//! Quantities over the frames.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::pipe::{pipe, spawn_in};
use super::{Error, Session, write_atomically};
use crate::scene::{FrameEvaluator, Quantity, QueryContext};

/// How long a thread waits for another that is filling a plot, before it reports how far that has come.
const REPORT_INTERVAL: Duration = Duration::from_millis(20);
/// A column of lengths in metres or the like is saved with exponents if all are under this.
const MIN_PLAIN_VALUE: f64 = 1.0;

/// A quantity at one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    /// The frame.
    pub frame: usize,
    /// Its simulation time in picoseconds.
    pub time: Option<f64>,
    /// The value.
    pub value: f64,
}

/// What has been worked out so far.
#[derive(Default)]
struct Series {
    samples: Vec<Sample>,
    /// The number of frames that have been seen.
    done: usize,
}

/// A quantity over the frames.
pub struct Plot {
    /// What it is called.
    pub title: String,
    /// It is known once the first frame has been read.
    unit: OnceLock<&'static str>,
    quantity: Quantity,
    series: Mutex<Series>,
    /// Held by the one thread that is filling it.
    filling: Mutex<()>,
}

/// The plots that anyone holds, by all that their values depend on. So the window and `save` share their work.
#[derive(Clone, Default)]
pub(super) struct PlotStore(Arc<Mutex<HashMap<u64, Weak<Plot>>>>);

impl Session {
    /// The plots of the document, in its order. One has samples only if it has been filled and held since.
    pub fn plots(&self) -> Vec<Arc<Plot>> {
        let mut known = self.plots.0.lock();
        known.retain(|_, plot| plot.strong_count() > 0);
        let find = |quantity: &Quantity| {
            let slot = known.entry(self.document().quantity_key(quantity).ok()?).or_default();
            let plot = slot.upgrade().unwrap_or_else(|| Plot::new(quantity).into());
            *slot = Arc::downgrade(&plot);
            Some(plot)
        };
        self.document().plots.iter().filter_map(find).collect()
    }
}

impl Plot {
    fn new(quantity: &Quantity) -> Self {
        let title = match quantity {
            Quantity::Measurement(name) => name.clone(),
            Quantity::Rmsd(selection) => format!("RMSD of {selection:.60}"),
        };
        Self {
            title,
            unit: OnceLock::new(),
            quantity: quantity.clone(),
            series: Mutex::default(),
            filling: Mutex::default(),
        }
    }

    /// The unit of its values, which is empty if they have none.
    pub fn unit(&self) -> &'static str {
        self.unit.get().copied().unwrap_or_default()
    }

    /// The samples so far, in the order of their frames.
    pub fn samples(&self) -> Vec<Sample> {
        self.series.lock().samples.clone()
    }

    /// The number of frames that have been seen.
    pub fn frames_done(&self) -> usize {
        self.series.lock().done
    }

    /// Works out the frames that it lacks, from the document that it is a plot of.
    pub fn fill(&self, evaluator: FrameEvaluator) -> Result<(), Error> {
        let frames = evaluator.frames()?;
        let progress = evaluator.context.progress;
        let report = || progress.report(self.frames_done() as f32 / frames as f32);
        let _filling = loop {
            report()?;
            if let Some(turn) = self.filling.try_lock_for(REPORT_INTERVAL) {
                break turn;
            }
        };
        let first = self.frames_done();
        // Forks of the cache keep the plot and the picture from evicting each other's frames. What all frames refer to
        // is worked out once, in the first.
        let shared = evaluator.context.cache.fork();
        let with_cache =
            |cache, frame| FrameEvaluator { frame, context: QueryContext { cache, progress }, ..evaluator };
        let unit = with_cache(&shared, 0).unit(&self.quantity)?;
        self.unit.get_or_init(|| unit);
        self.sample(with_cache(&shared, 0))?;
        // Each lane takes frames in turn, with a cache that keeps just its frame.
        let caches: Vec<_> = (0..evaluator.lanes()?).map(|_| shared.fork()).collect();
        thread::scope(|scope| {
            let mut lanes = Vec::new();
            for (lane, cache) in caches.iter().enumerate() {
                let own = (first + lane..frames).step_by(caches.len());
                let (pipe, samples) = pipe(own.len());
                spawn_in(scope, move || pipe.send_all(own.map(|frame| self.sample(with_cache(cache, frame)))))?;
                lanes.push(samples);
            }
            for frame in first..frames {
                let sample = lanes[(frame - first) % caches.len()].next().transpose()?.flatten();
                let mut series = self.series.lock();
                series.samples.extend(sample);
                series.done = frame + 1;
                drop(series);
                report()?;
            }
            Ok(())
        })
    }

    fn sample(&self, evaluator: FrameEvaluator) -> Result<Option<Sample>, Error> {
        evaluator.context.progress.check()?;
        let value = evaluator.value(&self.quantity)?;
        let mut time = None;
        for file in evaluator.document.files.iter().filter(|file| file.frame.is_none()) {
            time = [time, evaluator.structure(file)?.time].into_iter().flatten().reduce(f64::max);
        }
        Ok(value.map(|value| Sample { frame: evaluator.frame, time, value }))
    }
}

/// Fills plots, and saves them as CSV: a row for each frame, and a column for each plot.
pub(super) fn save(path: &Path, plots: &[Arc<Plot>], evaluator: FrameEvaluator) -> Result<(), Error> {
    if plots.is_empty() {
        return Err(Error::file(path, "there is no whole plot to save; `plot` makes one"));
    }
    evaluator.context.progress.begin("Plotting")?;
    thread::scope(|scope| {
        let threads = plots.iter().map(|plot| spawn_in(scope, move || plot.fill(evaluator)));
        let threads = threads.collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or(Err(Error::Crashed)))
    })
    .map_err(|failure| Error::file(path, format!("a plot has failed: {failure}")))?;

    let columns: Vec<_> = plots.iter().map(|plot| plot.samples()).collect();
    let is_tiny = |(plot, samples): (&Arc<Plot>, &Vec<Sample>)| {
        let largest = samples.iter().fold(0.0, |largest: f64, sample| largest.max(sample.value.abs()));
        !["Å", "°"].contains(&plot.unit()) && 0.0 < largest && largest < MIN_PLAIN_VALUE
    };
    let has_exponent: Vec<_> = plots.iter().zip(&columns).map(is_tiny).collect();
    write_atomically(path, |file| {
        let heading = |plot: &Arc<Plot>| {
            let unit = if plot.unit().is_empty() { String::new() } else { format!(" ({})", plot.unit()) };
            format!(",\"{}{unit}\"", plot.title.replace('"', "\"\""))
        };
        writeln!(file, "frame,time (ps){}", plots.iter().map(heading).collect::<String>())?;
        (0..plots.iter().map(|plot| plot.frames_done()).max().unwrap_or(0)).try_for_each(|frame| {
            let find = |samples: &Vec<Sample>| {
                Some(samples[samples.binary_search_by_key(&frame, |sample| sample.frame).ok()?])
            };
            let samples: Vec<_> = columns.iter().map(find).collect();
            let cell = |number: Option<f64>, has_exponent: bool| match number {
                Some(number) if has_exponent => format!(",{number:.4e}"),
                Some(number) => format!(",{number:.4}"),
                None => ",".into(),
            };
            let values = samples.iter().map(|sample| sample.map(|sample| sample.value));
            let values: String =
                values.zip(&has_exponent).map(|(value, &has_exponent)| cell(value, has_exponent)).collect();
            writeln!(file, "{frame}{}{values}", cell(samples.iter().flatten().find_map(|sample| sample.time), false))
        })
    })
}

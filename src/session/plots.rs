//! Quantities over the frames.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::pipe::{pipe, spawn_in};
use super::{Error, Session, write_atomically};
use crate::scene::{Document, FrameEvaluator, Quantity, QueryContext};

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
    /// Its step in the simulation or the relaxation.
    pub step: Option<f64>,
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
    unit: OnceLock<String>,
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
            let plot = slot.upgrade().unwrap_or_else(|| Plot::new(quantity, self.document()).into());
            *slot = Arc::downgrade(&plot);
            Some(plot)
        };
        self.document().plots.iter().filter_map(find).collect()
    }
}

impl Plot {
    fn new(quantity: &Quantity, document: &Document) -> Self {
        Self {
            title: document.quantity_title(quantity),
            unit: OnceLock::new(),
            quantity: quantity.clone(),
            series: Mutex::default(),
            filling: Mutex::default(),
        }
    }

    /// The unit of its values, which is empty if they have none.
    pub fn unit(&self) -> &str {
        self.unit.get().map_or("", String::as_str)
    }

    /// Its title, with its unit if it has one.
    pub fn heading(&self) -> String {
        if self.unit().is_empty() { self.title.clone() } else { format!("{} ({})", self.title, self.unit()) }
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
        let [time, step] = evaluator.time_and_step(&self.quantity)?;
        Ok(value.map(|value| Sample { frame: evaluator.frame, time, step, value }))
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
    let formats: Vec<_> = plots.iter().zip(&columns).map(|(plot, samples)| number_format(plot, samples)).collect();
    let any = |clock: fn(&Sample) -> Option<f64>| columns.iter().flatten().any(|sample| clock(sample).is_some());
    let is_by_step = !any(|sample| sample.time) && any(|sample| sample.step);
    write_atomically(path, |file| {
        let headings: String =
            plots.iter().map(|plot| format!(",\"{}\"", plot.heading().replace('"', "\"\""))).collect();
        writeln!(file, "frame,{}{headings}", if is_by_step { "step" } else { "time (ps)" })?;
        (0..plots.iter().map(|plot| plot.frames_done()).max().unwrap_or(0)).try_for_each(|frame| {
            let find = |samples: &Vec<Sample>| {
                Some(samples[samples.binary_search_by_key(&frame, |sample| sample.frame).ok()?])
            };
            let samples: Vec<_> = columns.iter().map(find).collect();
            let clock = |sample: &Sample| if is_by_step { sample.step.map(in_full) } else { sample.time.map(fixed) };
            write!(file, "{frame},{}", samples.iter().flatten().find_map(clock).unwrap_or_default())?;
            for (sample, format) in samples.iter().zip(&formats) {
                write!(file, ",{}", sample.map(|sample| format(sample.value)).unwrap_or_default())?;
            }
            writeln!(file)
        })
    })
}

/// How the values of a plot are saved.
fn number_format(plot: &Plot, samples: &[Sample]) -> fn(f64) -> String {
    let largest = samples.iter().fold(0.0, |largest: f64, sample| largest.max(sample.value.abs()));
    match plot.unit() {
        "" if matches!(plot.quantity, Quantity::Value(..)) => in_full,
        "Å" | "°" => fixed,
        _ if 0.0 < largest && largest < MIN_PLAIN_VALUE => |number| format!("{number:.4e}"),
        _ => fixed,
    }
}

fn fixed(number: f64) -> String {
    format!("{number:.4}")
}

/// With the digits that its file has.
fn in_full(number: f64) -> String {
    number.to_string()
}

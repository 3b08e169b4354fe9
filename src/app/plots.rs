//! Quantities over the frames, worked out in the background.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::job::{pipe, spawn_in};
use super::{App, Error, Job, MessageKind, POLL, write_atomically};
use crate::progress::{Progress, lock};
use crate::scene::{Document, FrameEvaluator, Quantity};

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
    /// The first frame that is still to be done, and the number of frames.
    next: usize,
    frames: usize,
    /// Why it has ended early.
    failure: Option<String>,
}

/// The heading and the samples of a plot. The samples are whole once nothing else holds `pending`.
pub(super) struct Curve {
    heading: String,
    series: Arc<Mutex<Series>>,
    pending: std::sync::Weak<()>,
}

/// A quantity over the frames.
pub struct Plot {
    /// What it is called.
    pub title: String,
    /// The unit of its values.
    pub unit: &'static str,
    /// All that its values depend on.
    inputs: String,
    series: Arc<Mutex<Series>>,
    pending: std::sync::Weak<()>,
    job: Option<Job<()>>,
    failed: bool,
}

impl Plot {
    /// The samples so far, in the order of their frames.
    pub fn samples(&self) -> Vec<Sample> {
        lock(&self.series).samples.clone()
    }

    /// Whether every frame has been seen.
    pub fn is_done(&self) -> bool {
        self.job.is_none()
    }

    fn new(quantity: &Quantity, document: &Document) -> Self {
        let (title, gauge) = match quantity {
            Quantity::Measurement(name) => (name.clone(), document.measurement(name).ok().map(|item| &item.gauge)),
            Quantity::Rmsd(selection) => (format!("RMSD of {selection:.60}"), None),
        };
        let files = document
            .files
            .iter()
            .map(|file| (&file.input, &file.assembly, file.replicate, &file.treatment, &file.types));
        let inputs = format!("{quantity:?}{gauge:?}{:?}", files.collect::<Vec<_>>());
        let (unit, series, pending) = (gauge.map_or("Å", |gauge| gauge.unit()), Arc::default(), Default::default());
        Self { title, unit, inputs, series, pending, job: None, failed: false }
    }
}

fn fill(series: &Mutex<Series>, quantity: &Quantity, moment: FrameEvaluator) -> Result<(), Error> {
    let (first, frames) = (lock(series).next, moment.frames()?);
    lock(series).frames = frames;
    let sample = |moment: FrameEvaluator| {
        moment.progress.check()?;
        let (value, mut time) = (moment.value(quantity)?, None);
        for file in &moment.document.files {
            time = [time, moment.structure(file)?.time].into_iter().flatten().reduce(f64::max);
        }
        Ok(value.map(|value| Sample { frame: moment.frame, time, value }))
    };
    // What all frames refer to is worked out once, before the memo is forked.
    sample(moment.at(0))?;
    // Each lane takes frames in turn, with a memo of its own that keeps just its frame.
    let lanes = moment.lanes()?;
    thread::scope(|scope| {
        let mut results = Vec::new();
        for lane in 0..lanes {
            let (own, memo) = ((first + lane..frames).step_by(lanes), moment.memo.fork());
            let (pipe, samples) = pipe(own.len());
            spawn_in(scope, move || {
                pipe.pass_on(own.map(|frame| sample(FrameEvaluator { frame, memo: &memo, ..moment })))
            })?;
            results.push(samples);
        }
        for frame in first..frames {
            let sample = results[(frame - first) % lanes].next().transpose()?.flatten();
            let mut series = lock(series);
            series.samples.extend(sample);
            series.next = frame + 1;
        }
        Ok(())
    })
}

impl App {
    /// The plots of the document, in its order.
    pub fn plots(&self) -> &[Plot] {
        &self.plots
    }

    /// Keeps the plots in step with the document and with files that grow, and says whether one has been finished.
    pub(super) fn advance_plots(&mut self) -> bool {
        let (mut old, frames, mut ended) = (std::mem::take(&mut self.plots), self.player().frames, false);
        for quantity in self.document.plots.clone() {
            let new = Plot::new(&quantity, &self.document);
            let mut plot =
                old.iter().position(|plot| plot.inputs == new.inputs).map_or(new, |place| old.swap_remove(place));
            if let Some(outcome) = Job::collect(&mut plot.job, Duration::ZERO) {
                (plot.failed, ended) = (outcome.is_err(), true);
                outcome.unwrap_or_else(|error| self.say(MessageKind::Error, format!("{}: {error}", plot.title)));
            }
            if plot.job.is_none() && !plot.failed && lock(&plot.series).next < frames {
                // A memo of its own, so that neither the plot nor the picture pushes the other's frames out.
                let (series, memo, pending) = (plot.series.clone(), Arc::new(self.memo.fork()), Arc::new(()));
                plot.pending = Arc::downgrade(&pending);
                plot.job = Some(Job::on(&self.document, &memo, move |moment| {
                    let outcome = fill(&series, &quantity, moment);
                    lock(&series).failure = outcome.as_ref().err().map(Error::to_string);
                    drop(pending);
                    outcome
                }));
            }
            self.plots.push(plot);
        }
        ended
    }

    pub(super) fn curves(&mut self) -> Vec<Curve> {
        self.advance_plots();
        let curve = |plot: &Plot| Curve {
            heading: format!("{} ({})", plot.title, plot.unit),
            series: plot.series.clone(),
            pending: plot.pending.clone(),
        };
        self.plots.iter().map(curve).collect()
    }
}

/// Waits until plots are whole, and saves them as CSV: a row for each frame, and a column for each plot.
pub(super) fn save(path: &Path, curves: &[Curve], progress: &Progress) -> Result<(), Error> {
    progress.begin("Plotting")?;
    for curve in curves {
        while curve.pending.strong_count() > 0 {
            let Series { next, frames, .. } = *lock(&curve.series);
            progress.report(next as f32 / frames.max(1) as f32)?;
            thread::sleep(POLL / 4);
        }
    }
    let series: Vec<_> = curves.iter().map(|curve| lock(&curve.series)).collect();
    if let Some(failure) = series.iter().find_map(|series| series.failure.as_ref()) {
        return Err(Error::file(path, format!("a plot has failed: {failure}")));
    }
    if series.is_empty() || series.iter().any(|series| series.next < series.frames.max(1)) {
        return Err(Error::file(path, "there is no whole plot to save; `plot` makes one"));
    }
    write_atomically(path, |file| {
        let headings: String =
            curves.iter().map(|curve| format!(",\"{}\"", curve.heading.replace('"', "\"\""))).collect();
        writeln!(file, "frame,time (ps){headings}")?;
        (0..series.iter().map(|series| series.frames).max().unwrap_or(0)).try_for_each(|frame| {
            let find = |series: &Series| {
                Some(series.samples[series.samples.binary_search_by_key(&frame, |sample| sample.frame).ok()?])
            };
            let samples: Vec<_> = series.iter().map(|series| find(series)).collect();
            let cell = |number: Option<f64>| number.map_or(",".into(), |number| format!(",{number:.4}"));
            let values: String = samples.iter().map(|sample| cell(sample.map(|sample| sample.value))).collect();
            writeln!(file, "{frame}{}{values}", cell(samples.iter().flatten().find_map(|sample| sample.time)))
        })
    })
}

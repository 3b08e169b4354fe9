//! Carries a frame from a plan to a finished picture: each sample in turn, and each sheet within a sample.

use std::time::Instant;

use super::chooser::{Choice, Chooser};
use super::pace::Pace;
use super::sample::{Culled, Sample, Stage, Step, ms_since};
use super::store::Store;
use super::studio::Studio;
use super::view::Plan;
use super::{Report, gl, slices};
use crate::cull::{Counts, Detail, Level, Occlusion, Owners, ViewProjection};
use crate::shapes::Figure;

/// What outlasts a frame: memory, and all that has been learnt about the cost of drawing.
pub struct Experience {
    pub chooser: Chooser,
    pub pace: Pace,
    pub slice: u64,
    pub spare: Owners,
}

impl Default for Experience {
    fn default() -> Self {
        Self { chooser: Chooser::default(), pace: Pace::default(), slice: slices::FIRST, spare: Owners::default() }
    }
}

/// What a frame draws, and with what.
pub struct Set<'a> {
    pub figure: &'a Figure,
    pub stores: &'a [Store],
    /// What a frozen camera keeps of each sheet.
    pub frozen: Option<&'a [Culled]>,
    pub studio: &'a mut Studio,
    pub experience: &'a mut Experience,
}

/// A frame in the making.
pub struct Frame {
    pub plan: Plan,
    /// What the first sample drew of each sheet.
    pub culled: Vec<Culled>,
    report: Report,
    /// How many samples are in the picture.
    done: usize,
    /// The sample in hand: its level, its time so far, the sheets that it has shaded, and the one that it is at.
    choice: Option<Choice>,
    ms: f64,
    lenses: Vec<ViewProjection>,
    search: Option<Sample>,
}

impl Frame {
    pub fn new(plan: Plan) -> Self {
        let report = Report { coarse: plan.is_coarse(), ..Report::default() };
        Self { plan, culled: Vec::new(), report, done: 0, choice: None, ms: 0.0, lenses: Vec::new(), search: None }
    }

    pub fn is_finished(&self) -> bool {
        self.done == self.plan.samples.len()
    }

    /// Works until a sample has been added to the picture, which it reports, or until the deadline has passed.
    pub fn advance(&mut self, set: &mut Set, deadline: Option<Instant>) -> Option<Report> {
        let start = Instant::now();
        let found = self.shade_sheets(set, deadline);
        if found {
            set.studio.finish(&self.plan, set.figure, &self.lenses, self.done);
            gl::finish(&set.studio.gl);
        }
        self.ms += ms_since(start);
        found.then(|| self.close_sample(set))
    }

    fn shade_sheets(&mut self, set: &mut Set, deadline: Option<Instant>) -> bool {
        let mut start = Instant::now();
        while let Some(sheet) = set.figure.composite_layers().get(self.lenses.len()) {
            let (index, mut search) = (self.lenses.len(), self.search.take().unwrap_or_else(|| self.begin_sheet(set)));
            let Experience { spare, slice, chooser, .. } = set.experience;
            let (world, store, impostor) = (&sheet.world, &set.stores[index], &*set.studio.drawers[index][0]);
            match search.advance(&mut Stage { studio: set.studio, world, store, impostor, spare, slice }, deadline) {
                Step::Paused => {
                    self.search = Some(search);
                    return false;
                }
                Step::Hopeless => {
                    // The time is lost to this frame, but says nothing of what occlusion costs.
                    chooser.gave_up(search.spent_ms);
                    self.report.frame_ms += search.spent_ms;
                    self.ms -= ms_since(std::mem::replace(&mut start, Instant::now())).min(search.spent_ms);
                    self.choice = Some(Choice { level: Level::Full, limit: None });
                }
                Step::Done => {
                    set.studio.shade(&self.plan, set.figure, (index, store), &search.lens);
                    self.report.draw_calls += search.draw_calls + 1;
                    self.report.cull_ms += search.cull_ms;
                    let culled = set.frozen.map(|frozen| frozen[index].clone()).or(search.culled);
                    self.culled.extend(culled.filter(|_| self.done == 0));
                    self.lenses.push(search.lens);
                }
            }
        }
        true
    }

    fn is_automatic(&self) -> bool {
        self.plan.view.cull.is_none() && self.plan.view.frozen.is_none() && !self.plan.is_coarse()
    }

    fn begin_sheet(&mut self, set: &mut Set) -> Sample {
        let (Plan { view, detail, .. }, sheet, automatic) = (self.plan, self.lenses.len(), self.is_automatic());
        let Experience { chooser, slice, spare, .. } = set.experience;
        let Choice { level, limit } = *self.choice.get_or_insert_with(|| match view.cull {
            _ if automatic => chooser.choose(!view.moving),
            Some(level) if view.frozen.is_none() && detail == Detail::Exact => Choice { level, limit: None },
            _ => Choice { level: Level::Full, limit: None },
        });
        let lens = self.plan.lens(&set.figure.composite_layers()[sheet], self.done);
        if level == Level::Full {
            let only = set.frozen.map(|frozen| frozen[sheet].list.clone());
            let counted = self.done == 0 && only.is_none();
            let occlusion = Occlusion::new(&lens, detail, only, std::mem::take(spare));
            return Sample::by_occlusion(lens, occlusion, counted);
        }
        if automatic && chooser.choose(false).level != level {
            // On trial, and so with no reason to trust a size of slice from another view.
            *slice = slices::FIRST;
        }
        Sample::by_chunks(lens, level, limit)
    }

    fn close_sample(&mut self, set: &mut Set) -> Report {
        let (ms, level) = (std::mem::take(&mut self.ms), self.choice.take().map(|choice| choice.level));
        let Experience { chooser, pace, .. } = set.experience;
        if let Some(level) = level.filter(|_| self.is_automatic()) {
            chooser.finished(level, ms);
        }
        if self.done == 0 {
            if self.plan.is_coarse() {
                pace.coarse_took(ms)
            } else {
                pace.exact_took(ms)
            }
            self.report.counts = self.culled.iter().fold(Counts::default(), |sum, culled| sum + culled.counts);
            self.report.level = self.plan.view.frozen.and(self.plan.view.cull).or(level).unwrap_or(Level::Full);
        }
        self.report.frame_ms += ms;
        self.lenses.clear();
        self.done += 1;
        self.report
    }
}

//! Fills the document's plots in the background.

use std::sync::Arc;
use std::time::Duration;

use super::log::Log;
use super::{Job, MessageKind};
use crate::session::{Plot, Session};

/// How often a plot that is being filled is drawn anew.
const REFRESH: Duration = Duration::from_millis(100);

/// A plot, and the job that fills it.
pub struct BackgroundPlot {
    /// The plot.
    pub plot: Arc<Plot>,
    job: Option<Job<()>>,
    has_failed: bool,
}

impl BackgroundPlot {
    /// Whether every frame has been seen.
    pub fn is_done(&self) -> bool {
        self.job.is_none()
    }
}

#[derive(Default)]
pub(super) struct BackgroundPlots(Vec<BackgroundPlot>);

impl BackgroundPlots {
    pub fn all(&self) -> &[BackgroundPlot] {
        &self.0
    }

    pub fn next_poll(&self) -> Option<Duration> {
        self.0.iter().any(|plot| !plot.is_done()).then_some(REFRESH)
    }

    /// Keeps in step with the document and with files that grow, and says whether a plot has been finished.
    pub fn advance(&mut self, session: &Session, log: &mut Log) -> bool {
        let mut old = std::mem::take(&mut self.0);
        let mut has_ended = false;
        for plot in session.plots() {
            let known = old.iter().position(|known| Arc::ptr_eq(&known.plot, &plot));
            let new = || BackgroundPlot { plot: plot.clone(), job: None, has_failed: false };
            let mut background = known.map_or_else(new, |index| old.swap_remove(index));
            if let Some(result) = Job::collect(&mut background.job, Duration::ZERO) {
                has_ended = true;
                background.has_failed = result.is_err();
                result.unwrap_or_else(|error| log.say(MessageKind::Error, format!("{}: {error}", plot.title)));
            }
            if background.is_done() && !background.has_failed && plot.frames_done() < session.frames_so_far() {
                background.job =
                    Some(Job::on(session, move |session, progress| plot.fill(session.evaluator(progress))));
            }
            self.0.push(background);
        }
        has_ended
    }
}

//! Waits for long work with a progress bar on a terminal, and prints what it has to say.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::app::{App, MessageKind};
use crate::progress::Progress;
use crate::scene::Scene;

/// Work that ends sooner than this gets no progress bar, and the bar is drawn anew this often.
const PATIENCE: Duration = Duration::from_millis(200);
/// The length of the bar, in steps.
const STEPS: u64 = 1000;

fn bar() -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}%")?.progress_chars("=> ");
    Ok(ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear))
}

fn show(bar: &ProgressBar, stage: &'static str, fraction: f32) {
    bar.set_message(stage);
    bar.set_position((fraction * STEPS as f32) as u64);
}

/// Does some work, which may print while it suspends the bar.
pub(super) fn with_bar<T>(work: impl FnOnce(&Progress, &ProgressBar) -> T) -> anyhow::Result<T> {
    let bar = &bar()?;
    let progress = &Progress::default();
    thread::scope(|scope| {
        let (_is_working, end) = mpsc::channel::<()>();
        let follow = move || {
            while end.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let (stage, fraction) = progress.state();
                show(bar, stage, fraction);
            }
        };
        if !bar.is_hidden() {
            thread::Builder::new().spawn_scoped(scope, follow)?;
        }
        Ok(work(progress, bar))
    })
}

/// Waits for the scene of an app. All that it has to say goes to standard error.
pub(super) fn finish(app: &mut App) -> anyhow::Result<Arc<Scene>> {
    let bar = bar()?;
    loop {
        for message in app.take_messages() {
            match message.kind {
                MessageKind::Error => anyhow::bail!(message.text),
                MessageKind::Warning => bar.suspend(|| super::warn(&[message.text])),
                MessageKind::Echo | MessageKind::Output => bar.suspend(|| eprintln!("{}", message.text)),
            }
        }
        if app.is_idle() {
            return app.scene().cloned().context("nothing is open");
        }
        app.work(PATIENCE);
        if let Some(activity) = app.activity().filter(|activity| activity.elapsed >= PATIENCE) {
            show(&bar, activity.stage, activity.fraction);
        }
    }
}

//! The desktop's own file dialog, on a thread of its own.

use std::path::PathBuf;
use std::time::Duration;

use egui::Ui;

use crate::app::{Job, POLL};
use crate::ui::widgets::{button, small};

/// A dialog that gives nothing within this time has not been seen by anyone.
const MIN_DIALOG_TIME: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(super) struct NativeFileDialog {
    job: Option<Job<Vec<PathBuf>>>,
    missing: bool,
}

impl NativeFileDialog {
    /// A button that runs `ask`. Gives what was chosen, once.
    pub fn show(&mut self, ui: &mut Ui, ask: impl FnOnce() -> Option<Vec<PathBuf>> + Send + 'static) -> Vec<PathBuf> {
        if self.missing {
            ui.label(small("This desktop has no file dialog"));
        } else if button(ui, "Browse…", "Use the desktop's file dialog").clicked() && self.job.is_none() {
            self.job = Some(Job::spawn(|_| Ok(ask().unwrap_or_default())));
        }
        let Some(asked) = self.job.as_ref().map(|job| job.started) else { return Vec::new() };
        ui.request_repaint_after(5 * POLL);
        let Some(chosen) = Job::collect(&mut self.job, Duration::ZERO) else { return Vec::new() };
        let chosen = chosen.unwrap_or_default();
        // rfd gives the same answer when the user cancels and when the desktop has no dialog.
        self.missing = chosen.is_empty() && asked.elapsed() < MIN_DIALOG_TIME;
        chosen
    }
}

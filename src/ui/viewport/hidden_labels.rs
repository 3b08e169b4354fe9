//! Which labels are hidden in the window, found a few at a time so that no number of them holds up a frame.

use std::time::{Duration, Instant};

use crate::render::View;
use crate::scene::Scene;
use crate::session::ProjectedText;

/// What was last found for a text.
#[derive(Clone, Copy, Default)]
struct Finding {
    is_hidden: bool,
    /// The number of the picture in which it was found.
    picture: u64,
}

#[derive(Default)]
pub(super) struct HiddenLabelSearch {
    /// One for each text of the scene. The next frame of a trajectory begins with those of the last.
    findings: Vec<Finding>,
    /// Counts the scenes and views so far.
    picture: u64,
}

impl HiddenLabelSearch {
    /// Makes all findings out of date.
    pub fn begin_picture(&mut self, scene: &Scene) {
        self.picture += 1;
        if self.findings.len() != scene.texts.len() {
            self.findings = vec![Finding::default(); scene.texts.len()];
        }
    }

    /// Renews the oldest findings for about `budget`, and marks the texts. Says whether all are up to date.
    pub fn advance(&mut self, scene: &Scene, view: &View, texts: &mut [ProjectedText], budget: Duration) -> bool {
        let started = Instant::now();
        let indices = texts.iter().map(|text| text.index);
        let mut stale: Vec<_> = indices.filter(|&index| self.findings[index].picture != self.picture).collect();
        stale.sort_by_key(|&index| self.findings[index].picture);
        let is_done = stale.into_iter().all(|index| {
            self.findings[index] =
                Finding { is_hidden: scene.is_hidden(&scene.texts[index], view), picture: self.picture };
            started.elapsed() < budget
        });
        texts.iter_mut().for_each(|text| text.is_hidden = self.findings[text.index].is_hidden);
        is_done
    }
}

//! Keeps the scene in step with the document, working in the background.

use std::sync::Arc;
use std::time::Duration;

use super::{App, Job, MessageKind};
use crate::scene::{Document, Scene, Stage};

impl App {
    pub(super) fn is_stale(&self) -> bool {
        match &self.scene {
            Some(scene) => !scene.document.has_same_scene(&self.document) || scene.refitted && !self.player().playing,
            None => self.document.inputs().next().is_some(),
        }
    }

    pub(super) fn start_build(&mut self) {
        if self.build.is_none() && self.queue.is_settled() {
            if self.is_stale() {
                let previous = self.scene.clone().filter(|_| self.player().playing);
                self.histories[1] = self.history.clone();
                self.build = Some(Job::on(&self.document, &self.memo, move |moment| {
                    Ok(Scene::build(moment, previous.as_deref())?)
                }));
            } else {
                self.histories[0] = self.history.clone();
            }
        }
    }

    pub(super) fn collect_build(&mut self, patience: Duration) -> bool {
        match Job::collect(&mut self.build, patience) {
            None => return false,
            Some(Ok(scene)) => {
                if self.scene.as_ref().is_none_or(|old| !old.document.has_same_subject(&scene.document)) {
                    self.controls.frozen = None;
                    self.warned.retain(|warning| scene.warnings.contains(warning));
                }
                self.warn(scene.warnings.clone());
                (self.scene, self.histories[0]) = (Some(Arc::new(scene)), std::mem::take(&mut self.histories[1]));
                self.transport.unseen = true;
            }
            Some(Err(error)) => {
                self.queue.script_failed |= self.scene.is_none();
                self.say(MessageKind::Error, error);
                self.revert();
            }
        }
        true
    }

    /// Gives up all work, and goes back to wanting what is shown.
    pub(super) fn revert(&mut self) {
        self.queue.clear();
        self.transport.stop();
        self.build = None;
        let shown = self.scene.as_ref().map(|scene| scene.document.clone()).unwrap_or_default();
        if !shown.has_same_scene(&self.document) {
            self.document =
                Document { stage: Stage { studio: shown.stage.studio, ..*self.shown_stage() }, ..shown.clone() };
            // Clipping is part of the scene only where there is a cell to be spared.
            if !self.document.has_same_scene(&shown) {
                (self.document.stage.slab, self.document.stage.cut) = (shown.stage.slab, shown.stage.cut);
            }
            self.mark_lost_opened(false);
            (self.history, self.framing) = (self.histories[0].clone(), None);
        }
    }
}

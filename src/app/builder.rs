//! Keeps the scene in step with the document, working in the background.

use std::time::Duration;

use super::{App, Job, MessageKind};

impl App {
    /// A refitted scene is good enough only while it plays.
    pub(super) fn is_stale(&self) -> bool {
        self.session.is_stale() || self.scene().is_some_and(|scene| scene.refitted) && !self.player.is_playing()
    }

    pub(super) fn start_build(&mut self) {
        if self.build.is_some() || !self.queue.is_settled() {
            return;
        }
        if self.is_stale() {
            let refitted = self.player.is_playing();
            self.build = Some(Job::on(&self.session, move |session, progress| session.build_scene(refitted, progress)));
        } else {
            self.session.confirm_scene();
        }
    }

    pub(super) fn collect_build(&mut self, patience: Duration) -> bool {
        match Job::collect(&mut self.build, patience) {
            None => return false,
            Some(Ok(built)) => {
                self.log.warn(self.session.show(built));
                self.player.notice_built();
            }
            Some(Err(error)) => {
                self.queue.script_failed |= self.scene().is_none();
                self.log.say(MessageKind::Error, error);
                self.revert();
            }
        }
        true
    }

    /// Gives up all work but an export, and goes back to wanting what is shown.
    pub(super) fn revert(&mut self) {
        let dropped = self.queue.clear();
        self.warn_of_dropped_saves(&dropped);
        self.player.stop();
        self.animation.end_movie();
        self.build = None;
        if self.session.revert() {
            self.mark_lost_opened(false);
        }
    }
}

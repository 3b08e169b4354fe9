//! A copy of unsaved work, which outlives a window that is killed or loses its display.
//!
//! Each window keeps its copy as a session in a folder of its own, and holds a lock there for as long as it runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{App, Error, Scribe, Tone, session};
use crate::scene::Document;

const SESSION: &str = "unsaved.lozenge";

/// A folder that no other window is using.
struct Claim {
    folder: PathBuf,
    _lock: File,
}

impl Claim {
    fn of(folder: PathBuf) -> io::Result<Self> {
        let lock = File::options().create(true).append(true).open(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }
}

/// What a window left unsaved.
struct Lost {
    claim: Claim,
    title: String,
}

pub(super) struct Recovery {
    scribe: Scribe,
    own: Claim,
    /// What the copy holds.
    kept: Option<Document>,
    /// Newest last.
    lost: Vec<Lost>,
}

impl Recovery {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let folders = etcetera::choose_base_strategy()?;
        let home = folders.state_dir().unwrap_or(folders.data_dir()).join("lozenge/recovery");
        fs::create_dir_all(&home)?;
        let mut lost = Vec::new();
        // A folder that has no lock yet is only just being made.
        let left = fs::read_dir(&home)?.flatten().map(|entry| entry.path()).filter(|path| path.join("lock").exists());
        for claim in left.flat_map(Claim::of) {
            let path = claim.folder.join(SESSION);
            match path.metadata().and_then(|file| file.modified()) {
                Ok(saved) => lost.push((saved, Lost { title: session::title(&path), claim })),
                Err(_) => drop(fs::remove_dir_all(claim.folder)),
            }
        }
        lost.sort_by_key(|row| row.0);
        let own = Claim::of(tempfile::Builder::new().prefix("window-").tempdir_in(home)?.keep())?;
        Ok(Self { scribe: Scribe::new()?, own, kept: None, lost: lost.into_iter().map(|row| row.1).collect() })
    }

    /// Makes the copy hold some work, or removes it.
    fn keep(&mut self, work: Option<&Document>) {
        if self.kept.as_ref() != work {
            self.kept = work.cloned();
            let (path, work) = (self.own.folder.join(SESSION), work.cloned());
            self.scribe.write(move || match work {
                Some(work) => session::save_quickly(&path, &work),
                None => fs::remove_file(path).or(Ok(())),
            });
        }
    }
}

impl App {
    /// From now on, keeps a copy of unsaved work. Also looks for what other windows have left.
    pub fn guard_work(&mut self) {
        let warn = |cause| self.say(Tone::Warning, format!("no copy of unsaved work can be kept: {cause}"));
        self.recovery = Recovery::new().map_err(warn).ok();
    }

    /// Removes the copy, as the user has chosen to leave.
    pub fn release_work(&mut self) {
        if let Some(Recovery { scribe, own, .. }) = self.recovery.take() {
            drop(scribe);
            drop(fs::remove_dir_all(own.folder));
        }
    }

    /// Brings the copy up to date. It waits for a calm, so that it never holds the very change that ends the program.
    pub(super) fn keep_work(&mut self) {
        let is_calm = self.queue.task.is_none() && self.queue.gesture.is_none() && !self.is_stale();
        if self.recovery.is_none() || !is_calm || self.is_moving() || self.player().playing {
            return;
        }
        let work = self.is_unsaved().then_some(&self.document);
        let Some(recovery) = &mut self.recovery else { return };
        recovery.keep(work);
        if let Some(error) = recovery.scribe.failure() {
            self.warn(vec![format!("no copy of unsaved work can be kept: {error}")]);
        }
    }

    /// What the newest work is called that another window has left unsaved.
    pub fn lost_work(&self) -> Option<&str> {
        Some(&self.recovery.as_ref()?.lost.last()?.title)
    }

    /// The session that holds that work.
    pub(super) fn lost_session(&self) -> Option<PathBuf> {
        Some(self.recovery.as_ref()?.lost.last()?.claim.folder.join(SESSION))
    }

    /// Removes lost work that is not wanted, or that has been recovered and so is this window's to keep.
    pub(super) fn forget_lost(&mut self, session: &Path) {
        let work = self.is_unsaved().then_some(&self.document);
        let Some(recovery) = &mut self.recovery else { return };
        recovery.keep(work);
        if let Some(Lost { claim, .. }) = recovery.lost.pop_if(|lost| session.starts_with(&lost.claim.folder)) {
            recovery
                .scribe
                .write(move || fs::remove_dir_all(&claim.folder).map_err(|cause| Error::file(&claim.folder, cause)));
        }
    }
}

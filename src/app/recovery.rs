//! A copy of unsaved work, which outlives a window that is killed or loses its display.
//!
//! Each window keeps its copy as a session in a folder of its own, and holds a lock there for as long as it runs. Unsaved
//! work that other files have taken the place of has further such folders.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;
use parking_lot::Mutex;

use super::{App, BackgroundWriter, MessageKind};
use crate::scene::Document;
use crate::session;
use crate::session::Error;

const SESSION: &str = "unsaved.lozenge";
const LOCK: &str = "lock";

/// A folder that no other window is using.
struct LockedFolder {
    folder: PathBuf,
    _lock: File,
}

impl LockedFolder {
    fn new(home: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("window-").tempdir_in(home)?.keep();
        // The lock gets its name once it is held, so that no other window takes the folder for a dead one's.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().try_lock()?;
        Ok(Self { _lock: lock.persist(folder.join(LOCK))?, folder })
    }

    fn take(folder: PathBuf) -> io::Result<Self> {
        let lock = File::options().append(true).open(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }

    fn remove(self) -> Result<(), Error> {
        // NFS keeps a folder for as long as a file in it is open.
        drop(self._lock);
        fs::remove_dir_all(&self.folder).map_err(|cause| Error::file(&self.folder, cause))
    }
}

/// What a window left unsaved.
struct LostWork {
    claim: LockedFolder,
    title: String,
    /// Whether it has been opened here. It stays until this window has a copy of its own.
    is_opened: bool,
}

pub(super) struct Recovery {
    writer: BackgroundWriter,
    own: LockedFolder,
    /// What the copy holds.
    kept: Option<Document>,
    /// The unsaved work that has been replaced, and the folders of its copies, which only the writer touches.
    replaced: Vec<Arc<Document>>,
    replaced_folders: Arc<Mutex<Vec<LockedFolder>>>,
    /// The folder that holds those of all windows.
    home: PathBuf,
    /// Newest last.
    lost: Vec<LostWork>,
}

impl Recovery {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let folders = etcetera::choose_base_strategy()?;
        let home = folders.state_dir().unwrap_or(folders.data_dir()).join("lozenge/recovery");
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(true).create(&home)?;
        let mut lost = Vec::new();
        for claim in fs::read_dir(&home)?.flatten().flat_map(|entry| LockedFolder::take(entry.path())) {
            let path = claim.folder.join(SESSION);
            match path.metadata().and_then(|file| file.modified()) {
                Ok(saved) => lost.push((saved, LostWork { title: session::title_of(&path), claim, is_opened: false })),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => drop(claim.remove()),
                Err(_) => {}
            }
        }
        lost.sort_by_key(|(saved, _)| *saved);
        let lost = lost.into_iter().map(|(_, lost)| lost).collect();
        Ok(Self {
            writer: BackgroundWriter::new()?,
            own: LockedFolder::new(&home)?,
            kept: None,
            replaced: Vec::new(),
            replaced_folders: Arc::default(),
            home,
            lost,
        })
    }

    /// Keeps a copy of each replaced document. The old copies go once the new ones are written.
    fn keep_replaced(&mut self, documents: Vec<Arc<Document>>) {
        if self.replaced.iter().map(Arc::as_ptr).eq(documents.iter().map(Arc::as_ptr)) {
            return;
        }
        self.replaced.clone_from(&documents);
        let folders = self.replaced_folders.clone();
        let home = self.home.clone();
        self.writer.write(move || {
            let mut folders = folders.lock();
            let old = folders.len();
            for document in documents {
                let claim = LockedFolder::new(&home).map_err(|cause| Error::file(&home, cause))?;
                session::save_quickly(&claim.folder.join(SESSION), &document)?;
                folders.push(claim);
            }
            folders.drain(..old).try_for_each(LockedFolder::remove)
        });
    }

    /// Makes the copy hold some work, or removes it.
    fn keep(&mut self, work: Option<Document>) {
        let replaced = self.lost.pop_if(|lost| lost.is_opened);
        if self.kept == work && replaced.is_none() {
            return;
        }
        self.kept.clone_from(&work);
        let path = self.own.folder.join(SESSION);
        self.writer.write(move || {
            work.map_or_else(|| fs::remove_file(&path).or(Ok(())), |work| session::save_quickly(&path, &work))?;
            replaced.map_or(Ok(()), |lost| lost.claim.remove())
        });
    }

    fn offered(&self) -> Option<&LostWork> {
        self.lost.last().filter(|lost| !lost.is_opened)
    }
}

impl App {
    /// From now on, keeps a copy of unsaved work. Also looks for what other windows have left.
    pub fn guard_work(&mut self) {
        let warn = |cause| self.log.say(MessageKind::Warning, format!("no copy of unsaved work can be kept: {cause}"));
        self.recovery = Recovery::new().map_err(warn).ok();
    }

    /// Removes the copies as the window closes, unless a script closes it on work that nobody has been asked about.
    pub fn release_work(&mut self) {
        let Some(mut recovery) = self.recovery.take() else { return };
        if self.wants_to_quit() && self.session.has_work_to_lose() {
            recovery.keep_replaced(self.session.replaced_work().cloned().collect());
            recovery.keep(self.session.is_unsaved().then(|| self.document().clone()));
        } else {
            recovery.keep_replaced(Vec::new());
            recovery.writer.write(|| recovery.own.remove());
        }
    }

    /// Brings the copy up to date with what has been drawn, so that it never holds the change that ends the program.
    pub(super) fn keep_work(&mut self) {
        let is_calm = self.queue.task.is_none() && self.queue.gesture.is_none() && self.moved.is_none();
        let Some((recovery, scene)) = self.recovery.as_ref().zip(self.session.scene()) else { return };
        if !is_calm || self.player.is_unseen() {
            return;
        }
        let mut work = Document { frame: scene.document.frame, ..self.document().clone() };
        if !work.has_same_scene(&scene.document) {
            return;
        }
        if let Some(kept) =
            recovery.kept.as_ref().filter(|kept| self.player.is_playing() && kept.sources().eq(work.sources()))
        {
            work.frame = kept.frame;
        }
        let work = self.session.is_unsaved().then_some(work);
        let failure = recovery.writer.failure().map(|error| format!("no copy of unsaved work can be kept: {error}"));
        self.log.warn(self.session.untold(failure.into_iter().collect()));
        if let Some(recovery) = &mut self.recovery {
            recovery.keep_replaced(self.session.replaced_work().cloned().collect());
            recovery.keep(work);
        }
    }

    /// What the newest work is called that another window has left unsaved.
    pub fn lost_work(&self) -> Option<&str> {
        Some(&self.recovery.as_ref()?.offered()?.title)
    }

    /// The session that holds that work.
    pub(super) fn lost_session(&self) -> Option<PathBuf> {
        Some(self.recovery.as_ref()?.offered()?.claim.folder.join(SESSION))
    }

    /// Notes that it has been opened, or that the opening has been given up.
    pub(super) fn mark_lost_opened(&mut self, is_opened: bool) {
        let newest = self.recovery.as_mut().and_then(|recovery| recovery.lost.last_mut());
        newest.into_iter().for_each(|lost| lost.is_opened = is_opened);
    }

    /// Deletes it.
    pub(super) fn discard_lost(&mut self) {
        let Some(Recovery { writer, lost, .. }) = &mut self.recovery else { return };
        lost.pop_if(|lost| !lost.is_opened).into_iter().for_each(|lost| writer.write(|| lost.claim.remove()));
    }
}

//! Whether closing, opening or saving would lose work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::output::real_path;
use super::storage::Fingerprint;
use super::{Error, Origin, Session};
use crate::model::file_name;
use crate::scene::{CURRENT, DataSource, Document};

/// The document as it was last saved or opened.
#[derive(Clone, Default)]
pub(super) struct Saved {
    document: Arc<Document>,
    path: Option<PathBuf>,
}

/// A document whose files have all been closed, and how it stood to its saved form.
#[derive(Clone)]
pub(super) struct Replaced {
    document: Arc<Document>,
    saved: Saved,
    is_unsaved: bool,
}

/// Whether some structure or map of one document is still open in the other, perhaps with more trajectories.
pub(super) fn shares_data(one: &Document, other: &Document) -> bool {
    let origins: HashSet<_> = one.sources().map(DataSource::first_opening).collect();
    other.sources().any(|source| origins.contains(&source.first_opening()))
}

impl Session {
    /// Notes that a session's file holds the document.
    pub(super) fn count_as_saved(&mut self, path: PathBuf) {
        if let Some((real, fingerprint)) = real_path(&path).ok().zip(Fingerprint::of(&path).ok()) {
            Arc::make_mut(&mut self.work.known_files).insert(real, fingerprint);
        }
        self.work.saved = Saved { document: self.work.document.clone(), path: Some(path) };
    }

    /// Fails if a session's file holds something else than this session has last read from it or written to it.
    pub fn check_conflict(&self, path: &Path) -> Result<(), Error> {
        let known = real_path(path).ok().and_then(|real| self.work.known_files.get(&real));
        let is_foreign = path.is_file() && !known.is_some_and(|fingerprint| fingerprint.matches(path));
        if is_foreign { Err(Error::Conflict(path.into())) } else { Ok(()) }
    }

    /// Makes a document the current one, and gives the one before. If they share no data, that one is remembered.
    pub(super) fn replace_document(&mut self, document: Document) -> Arc<Document> {
        if !shares_data(self.document(), &document) {
            let returning = self.work.replaced.iter().rposition(|replaced| shares_data(&replaced.document, &document));
            let returning = returning.map(|index| self.work.replaced.remove(index));
            self.set_aside();
            if let Some(replaced) = returning {
                self.work.saved = replaced.saved;
            }
        }
        std::mem::replace(&mut self.work.document, document.into())
    }

    /// Remembers the document, which another is about to take the place of.
    pub(super) fn set_aside(&mut self) {
        if self.document().sources().next().is_some() {
            let is_unsaved = self.is_unsaved();
            let work = &mut self.work;
            work.replaced.retain(|replaced| replaced.is_unsaved);
            work.replaced.push(Replaced { document: work.document.clone(), saved: work.saved.clone(), is_unsaved });
        }
    }

    /// The unsaved work that other files have taken the place of, oldest first.
    pub fn replaced_work(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.work.replaced.iter().filter(|replaced| replaced.is_unsaved).map(|replaced| &replaced.document)
    }

    /// Returns to the newest of that work, as a step of undo.
    pub(super) fn restore(&mut self, origin: &Origin) {
        let Some(document) = self.replaced_work().last().cloned() else { return };
        self.commit(Document::clone(&document), None, origin);
        // The built-in scene is the same data in all documents, so a return to it goes unnoticed.
        if let Some(replaced) = self.work.replaced.extract_if(.., |old| Arc::ptr_eq(&old.document, &document)).next() {
            self.work.saved = replaced.saved;
        }
    }

    /// Whether closing would lose work, on what is open or on what that has replaced.
    pub fn has_work_to_lose(&self) -> bool {
        self.is_unsaved() || self.replaced_work().next().is_some()
    }

    /// Notes that the document is only what opening files and the command line have made, unless it has been saved.
    pub(super) fn count_as_no_work(&mut self) {
        if self.path().is_none() {
            self.work.saved = Saved { document: self.work.document.clone(), path: None };
        }
    }

    /// The session's file that was last saved or opened, for as long as any of its data is open.
    pub fn path(&self) -> Option<&Path> {
        let path = self.work.saved.path.as_deref()?;
        shares_data(self.document(), &self.work.saved.document).then_some(path)
    }

    /// The name of that file, or of what is open.
    pub fn title(&self) -> String {
        self.path().map_or_else(|| self.document().title(), file_name)
    }

    /// Whether the document holds unsaved work. Selecting is none; nor are looking and playing, unless there is a
    /// session's file.
    pub fn is_unsaved(&self) -> bool {
        if Arc::ptr_eq(&self.work.document, &self.work.saved.document) || self.document().sources().next().is_none() {
            return false;
        }
        let has_file = self.path().is_some();
        let work = |document: &Document| {
            let mut work = Document { highlight: false, ..document.clone() };
            work.selections.remove(CURRENT);
            if !has_file {
                work.frame = 0;
                work.view.pose = self.document().view.pose;
                work.view.settings.orthoscopic = false;
            }
            work
        };
        work(self.document()) != work(&self.work.saved.document)
    }
}

//! Whether closing would lose work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Session;
use crate::model::file_name;
use crate::scene::{CURRENT, Document};

/// The document as it was last saved or opened.
#[derive(Clone, Default)]
pub(super) struct Saved {
    document: Arc<Document>,
    path: Option<PathBuf>,
}

impl Session {
    /// Notes that a session's file holds the document.
    pub(super) fn count_as_saved(&mut self, path: PathBuf) {
        self.work.saved = Saved { document: self.work.document.clone(), path: Some(path) };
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
        let open: HashSet<_> = self.document().sources().collect();
        self.work.saved.document.sources().any(|source| open.contains(source)).then_some(path)
    }

    /// The name of that file, or of what is open.
    pub fn title(&self) -> String {
        self.path().map_or_else(|| self.document().title(), file_name)
    }

    /// Whether closing would lose work. Selecting is none; nor are looking and playing, unless there is a session's file.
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

//! A document at one frame: the queries that its files and selections stand for there.

use std::ops::Range;
use std::sync::Arc;

use super::query::{self, FileFrame, OpenFiles, QueryContext, SelectedAtoms};
use super::{Cache, Document, Error, File, FileId, Selection, StoredScene};
use crate::formats::Source;
use crate::model::Structure;
use crate::progress::Progress;

/// A document at one frame. Its data is read or worked out when it is first asked for.
#[derive(Clone, Copy)]
pub struct FrameEvaluator<'a> {
    /// What is open.
    pub document: &'a Document,
    /// The frame, from 0.
    pub frame: usize,
    /// A file that is at another frame than the document says, and that frame.
    pub held: Option<(FileId, usize)>,
    /// Where results are kept, and where long work reports.
    pub context: QueryContext<'a>,
}

impl<'a> FrameEvaluator<'a> {
    /// A document at its own frame.
    pub fn new(document: &'a Document, cache: &'a Cache, progress: &'a Progress) -> Self {
        Self { document, frame: document.frame, held: None, context: QueryContext { cache, progress } }
    }

    /// The same document at another frame.
    pub fn at(self, frame: usize) -> Self {
        Self { frame, ..self }
    }

    /// The open files of a structure, if it has any.
    pub(super) fn source(self, file: &File) -> Result<Option<Arc<Source>>, Error> {
        OpenFiles(&file.source).get(self.context)
    }

    /// The files that follow the document's frame.
    pub(super) fn playing_files(self) -> impl Iterator<Item = &'a Arc<File>> {
        self.document.files.iter().filter(|file| file.frame.is_none())
    }

    /// The number of frames of the longest file that follows the document's frame. It may take a pass over the files.
    pub fn frames(self) -> Result<usize, Error> {
        self.playing_files().try_fold(1, |most, file| Ok(most.max(self.frames_of(file)?)))
    }

    /// Its frame, or the last that the files which follow it have.
    pub(super) fn clamped_frame(self) -> Result<usize, Error> {
        Ok(if self.frame > 0 { self.frame.min(self.frames()? - 1) } else { 0 })
    }

    /// The document as a stored scene shows it, although the file that had the scene's frame may have been closed.
    pub fn in_scene(self, stored: &StoredScene) -> Result<Document, Error> {
        let document = self.document.in_scene(stored);
        let frame = self.of(&document).clamped_frame()?;
        Ok(Document { frame, ..document })
    }

    /// Another document, at its own frame.
    pub fn of(self, document: &'a Document) -> Self {
        Self { document, frame: document.frame, ..self }
    }

    /// The number of frames of a file. It may take a pass over it.
    pub fn frames_of(self, file: &File) -> Result<usize, Error> {
        self.source(file)?.map_or(Ok(1), |source| Ok(source.frames(self.context.progress)?))
    }

    /// How many frames are best read side by side.
    pub fn lanes(self) -> Result<usize, Error> {
        let sources = self.playing_files().map(|file| self.source(file)).collect::<Result<Vec<_>, _>>()?;
        let moving = sources.iter().flatten().filter(|source| source.frames_so_far() > 1);
        Ok(moving.map(|source| source.lanes()).min().unwrap_or(1))
    }

    /// What the readers have found wrong in the files so far.
    pub fn warnings(self) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        for file in &self.document.files {
            warnings.extend(self.source(file)?.iter().flat_map(|source| source.warnings()));
        }
        for view in &self.document.maps {
            warnings.extend_from_slice(&self.context.get(&query::MapData::of(view))?.warnings);
        }
        Ok(warnings)
    }

    /// A file at the frame that it shows.
    pub(super) fn file<'f>(self, file: &'f File) -> Result<FileFrame<'f>, Error> {
        let Some(source) = self.source(file)? else { return Ok(FileFrame::new(file, 0, true)) };
        let held = self.held.filter(|&(id, _)| id == file.id).map(|(_, frame)| frame);
        let wanted = held.or(file.frame).unwrap_or(self.frame);
        // The document's frame is one that its only file has, so that file need not be counted.
        let is_there = wanted < source.frames_so_far().max(1) || file.frame.is_some() || self.document.files.len() == 1;
        let frame = if is_there { wanted } else { wanted.min(self.frames_of(file)? - 1) };
        Ok(FileFrame::new(file, frame, source.has_fixed_topology()))
    }

    /// The open files whose ids lie in a range.
    pub(super) fn files(self, ids: &Range<FileId>) -> Result<Vec<FileFrame<'a>>, Error> {
        self.document.files[self.document.file_indices(ids)].iter().map(|file| self.file(file)).collect()
    }

    /// A file's atoms after its modifiers, in its own coordinates.
    pub fn structure(self, file: &File) -> Result<Arc<Structure>, Error> {
        self.file(file)?.structure(self.context)
    }

    /// The atoms of a selection.
    pub(super) fn select(self, selection: &Selection) -> Result<Arc<SelectedAtoms>, Error> {
        select_in(self.context, selection, &self.files(selection.files())?)
    }
}

/// The atoms of a selection among some files.
pub(super) fn select_in(
    context: QueryContext,
    selection: &Selection,
    files: &[FileFrame],
) -> Result<Arc<SelectedAtoms>, Error> {
    query::select(context, selection, &files.iter().map(|file| file.placed).collect::<Vec<_>>())
}

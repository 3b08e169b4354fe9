//! Opens structures, trajectories, maps and sessions.

use std::path::PathBuf;
use std::sync::Arc;

use super::saved::shares_data;
use super::storage::StoredDocument;
use super::{Error, Open, Origin, Outcome, Session, fetch, storage};
use crate::formats::{self, Contents, Format, Trajectory};
use crate::progress::Progress;
use crate::scene::{DataSource, Document, Edit, Editor, File, FrameEvaluator, NameTable};

/// What opening has found, beside what it has done to the document.
#[derive(Default)]
struct Opened {
    warnings: Vec<String>,
    /// The session that the document has been read from, if nothing has been added to it.
    session: Option<PathBuf>,
}

impl Session {
    pub(super) fn open(&mut self, request: Open, origin: &Origin, progress: &Progress) -> Result<Outcome, Error> {
        let Open { replace, is_recovery, is_snapshot, is_followed, .. } = request;
        let mut editor = self.editor(progress);
        editor.is_unframed = self.work.is_unframed;
        let Opened { mut warnings, session } = open(request, &mut editor, progress)?;
        let mut found = Vec::new();
        if !is_followed {
            editor.frame_opened()?;
            found = editor.evaluator().warnings()?;
        }
        let Editor { document, answers, framing, is_unframed, .. } = editor;

        let replaces_all = !shares_data(self.document(), &document);
        // The built-in scene is the same data in all documents, so its replacement by itself would go unnoticed.
        if (replace || session.is_some()) && !replaces_all && document != *self.document() {
            self.set_aside();
        }
        let is_no_work = replaces_all || !self.is_unsaved();
        self.commit(document, framing, origin);
        self.work.is_unframed = is_unframed;
        match session.filter(|_| !is_snapshot) {
            _ if is_recovery => {}
            Some(path) => self.count_as_saved(path),
            None if is_no_work => self.count_as_no_work(),
            None => {}
        }
        if replaces_all {
            self.shown.forget_warnings();
        }
        warnings.extend(self.untold(found));
        Ok(Outcome { answers, warnings, ..Outcome::default() })
    }

    /// Opens atoms from memory beside what is open, under a name or else as `atoms`.
    pub fn open_supplied(
        &mut self,
        trajectory: Arc<dyn Trajectory>,
        name: Option<&str>,
        progress: &Progress,
    ) -> Result<Outcome, Error> {
        self.edit_with(progress, |editor| {
            if is_built_in(editor) {
                editor.apply(Edit::Delete("all".into()))?;
            }
            let name = name.map_or_else(|| NameTable::of(&editor.document).claim_like("atoms"), Into::into);
            editor.open(DataSource::supplied(&name, trajectory), Some(&name), None)?;
            editor.frame_opened()
        })
    }
}

fn is_built_in(editor: &Editor) -> bool {
    matches!(&editor.document.files[..], [only] if only.source == DataSource::BuiltIn)
}

fn open(request: Open, editor: &mut Editor, progress: &Progress) -> Result<Opened, Error> {
    let Open { files, format, style, name, replace, trajectories, together, data, .. } = request;
    let mut name = name.as_deref();
    let mut opened = Opened::default();
    if replace || is_built_in(editor) && !trajectories {
        editor.apply(Edit::Delete("all".into()))?;
    }
    if files.is_empty() {
        editor.open(DataSource::BuiltIn, name, style)?;
        return Ok(opened);
    }
    let paths = files.iter().map(|file| fetch::resolve(file, progress)).collect::<Result<Vec<_>, _>>()?;
    if trajectories {
        editor.append(paths, name)?;
        return Ok(opened);
    }
    let (sessions, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| storage::is_session(path));
    let (maps, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| formats::is_map(path));
    if sessions.len() > 1 {
        return Err(Error::Refused("only one session can be open".into()));
    }
    for path in sessions {
        let (StoredDocument { mut document, is_version_1 }, mut warnings) = storage::read(&path, &data, progress)?;
        // Counting frames takes a pass over a trajectory, so it waits for a failure. Among several files there is none,
        // as each shows its last frame.
        let mut outcome = editor.replace(document.clone());
        if outcome.is_err() || document.files.len() > 1 {
            let clamped = clamp_frames(&mut document, editor.evaluator())?;
            if !clamped.is_empty() {
                outcome = editor.replace(document);
            }
            warnings.extend(clamped.into_iter().map(|warning| format!("{}: {warning}", path.display())));
        }
        outcome?;
        if is_version_1 {
            editor.convert_written_lengths()?;
        }
        opened = Opened { warnings, session: (paths.is_empty() && maps.is_empty()).then_some(path) };
    }
    let groups = if together && !paths.is_empty() { vec![paths] } else { formats::group(&paths, format) };
    for (index, group) in groups.into_iter().enumerate() {
        progress.check()?;
        let first = format.or_else(|| Format::of_file(&group[0]).or(Format::of_name(&group[0].to_string_lossy())));
        if index == 0 && first.is_some_and(Format::is_coordinates_only) && !editor.document.files.is_empty() {
            editor.append(group, name.take())?;
        } else {
            let first = group[0].clone();
            let format_name = format.map(|format| format.name().to_owned());
            editor.open(DataSource::files(group, format_name.clone()), name.take(), style)?;
            if formats::contents(&first, format, progress) == Contents::AtomsAndMaps {
                editor.open_own_maps(DataSource::files(vec![first], format_name))?;
            }
        }
    }
    for path in maps {
        editor.open_map(DataSource::files(vec![path], None), name.take())?;
    }
    Ok(opened)
}

/// Brings the frames that a document names back to the last that its files now have, with a warning for each.
fn clamp_frames(document: &mut Document, evaluator: FrameEvaluator) -> Result<Vec<String>, Error> {
    let mut warnings = Vec::new();
    let mut clamp = |frame: &mut usize, files: Vec<Arc<File>>| {
        if *frame > 0 && !files.is_empty() {
            let playing = Document { files, ..Document::default() };
            let last = FrameEvaluator { document: &playing, ..evaluator }.frames()? - 1;
            if *frame > last {
                warnings
                    .push(format!("{} no longer has frame {frame}, so its last, {last}, is shown", playing.title()));
                *frame = last;
            }
        }
        Ok::<_, Error>(())
    };
    for file in document.files.iter_mut().filter(|file| file.frame.is_some()).map(Arc::make_mut) {
        let playing = File { frame: None, ..file.clone() };
        file.frame.iter_mut().try_for_each(|frame| clamp(frame, vec![playing.clone().into()]))?;
    }
    let playing = document.files.iter().filter(|file| file.frame.is_none()).cloned().collect();
    clamp(&mut document.frame, playing)?;
    Ok(warnings)
}

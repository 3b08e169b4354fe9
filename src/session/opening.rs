//! Opens structures, trajectories, maps and sessions.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Error, Open, Origin, Outcome, Session, fetch, storage};
use crate::formats::{self, Format};
use crate::progress::Progress;
use crate::scene::{DataSource, Edit, Editor};

/// What opening has found, beside what it has done to the document.
#[derive(Default)]
struct Opened {
    warnings: Vec<String>,
    /// The session that the document has been read from, if nothing has been added to it.
    session: Option<PathBuf>,
}

impl Session {
    pub(super) fn open(&mut self, request: Open, origin: &Origin, progress: &Progress) -> Result<Outcome, Error> {
        let Open { is_recovery, is_followed, .. } = request;
        let mut editor = self.editor(progress);
        editor.is_unframed = self.work.is_unframed;
        let Opened { mut warnings, session } = open(request, &mut editor, progress)?;
        let mut found = Vec::new();
        if !is_followed {
            editor.frame_opened()?;
            found = editor.evaluator().warnings()?;
        }
        let Editor { document, answers, framing, is_unframed, .. } = editor;

        let old: HashSet<_> = self.document().sources().collect();
        let replaces_all = !document.sources().any(|new| old.contains(new));
        let is_no_work = replaces_all || !self.is_unsaved();
        self.commit(document, framing, origin);
        self.work.is_unframed = is_unframed;
        match session {
            _ if is_recovery => {}
            Some(path) => self.count_as_saved(path),
            None if is_no_work => self.count_as_no_work(),
            None => {}
        }
        if replaces_all {
            self.shown.forget_warnings();
        }
        warnings.extend(self.untold(found));
        Ok(Outcome { answers, warnings, exported: None })
    }
}

fn open(request: Open, editor: &mut Editor, progress: &Progress) -> Result<Opened, Error> {
    let Open { files, format, style, name, replace, trajectories, together, .. } = request;
    let mut name = name.as_deref();
    let mut opened = Opened::default();
    let is_built_in = matches!(&editor.document.files[..], [only] if only.source == DataSource::BuiltIn);
    if replace || is_built_in && !trajectories {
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
        let (document, warnings) = storage::read(&path, progress)?;
        editor.replace(document)?;
        opened = Opened { warnings, session: (paths.is_empty() && maps.is_empty()).then_some(path) };
    }
    let groups = if together && !paths.is_empty() { vec![paths] } else { formats::group(&paths, format) };
    for (index, group) in groups.into_iter().enumerate() {
        progress.check()?;
        let first = format.or(Format::of_name(&group[0].to_string_lossy()));
        if index == 0 && first.is_some_and(Format::is_coordinates_only) && !editor.document.files.is_empty() {
            editor.append(group, name.take())?;
        } else {
            editor.open(DataSource::files(group, format.map(|format| format.name().into())), name.take(), style)?;
        }
    }
    for path in maps {
        editor.open_map(DataSource::files(vec![path], None), name.take())?;
    }
    Ok(opened)
}

//! What each command does to a session.

use std::path::PathBuf;
use std::sync::Arc;

use super::output::extension;
use super::{
    Command, Error, Export, Open, Origin, Outcome, Playback, Session, Setting, is_pymol_script, language, plots,
    storage,
};
use crate::formats::OutputFormat;
use crate::parameter::Choice;
use crate::progress::Progress;
use crate::scene::{self, Aim, Answer, Document, Edit, Editor, FrameIndex, Framing, PoseChange};

/// The gesture of changes of frame, of which a run is one step of undo.
const BROWSING: u64 = u64::MAX;

impl Outcome {
    fn note(words: impl Into<String>) -> Self {
        Answer::Note(words.into()).into()
    }
}

impl From<Answer> for Outcome {
    fn from(answer: Answer) -> Self {
        Self { answers: vec![answer], ..Self::default() }
    }
}

impl Session {
    /// Carries out one command. After a failure the session is as it was, and the error names the script's line.
    ///
    /// Scripts are for [`Session::run`]. Playing and recovery are for the window, and do nothing here.
    pub fn execute(&mut self, command: Command, origin: &Origin, progress: &Progress) -> Result<Outcome, Error> {
        self.dispatch(command, origin, progress).map_err(|error| origin.locate(error))
    }

    pub(super) fn dispatch(
        &mut self,
        command: Command,
        origin: &Origin,
        progress: &Progress,
    ) -> Result<Outcome, Error> {
        match command {
            Command::Open(Open { files, replace, trajectories: false, .. })
                if files.iter().any(|file| is_pymol_script(file)) =>
            {
                return self.run_pymol(&files, replace, origin, progress);
            }
            Command::Open(request) => return self.open(request, origin, progress),
            Command::Edit(edit) => return self.edit(edit, origin, progress),
            Command::Player(Playback::Step(strides)) => return self.step(strides, origin, progress),
            Command::Undo => return Ok(self.travel(false)),
            Command::Redo => return Ok(self.travel(true)),
            Command::Save(path) | Command::SaveOver(path) => return self.save(path, progress),
            Command::SaveSelection { path, selection } => return self.save_selection(&path, &selection, progress),
            Command::SaveInteractions { path, name, frames } => {
                super::interactions::save(&path, name.as_deref(), frames, self.evaluator(progress))?;
                return Ok(Outcome::note(format!("saved {}", path.display())));
            }
            Command::Restore => self.restore(origin),
            Command::Export(request) => return self.export(&request, progress),
            Command::Ask(question) => return Ok(self.editor(progress).ask(&question)?.into()),
            Command::Get { name, selection } => return Ok(self.get(&name, selection.as_deref(), progress)?.into()),
            Command::Help(topic) => {
                return Ok(Outcome::note(language::help(topic.as_deref()).map_err(Error::Refused)?));
            }
            Command::Recover => return Ok(Outcome::note("there is no work to recover")),
            Command::Set(name, value) => self.set(name, &value)?,
            Command::ViewInput(input) => self.take_input(input),
            Command::Player(_) | Command::DiscardLost | Command::Quit => {}
            Command::Line(_) | Command::Script(_) => {
                return Err(Error::Refused("a script is no single command".into()));
            }
        }
        Ok(Outcome::default())
    }

    /// An editor of a copy of the document, which also answers questions.
    pub fn editor<'a>(&'a self, progress: &'a Progress) -> Editor<'a> {
        Editor::new(
            self.document().clone(),
            self.viewport.framing_aspect(self.document()),
            self.evaluator(progress).context,
        )
    }

    /// Makes a change that no command stands for, as one step of undo.
    pub fn edit_with(
        &mut self,
        progress: &Progress,
        change: impl FnOnce(&mut Editor) -> Result<(), scene::Error>,
    ) -> Result<Outcome, Error> {
        let mut editor = self.editor(progress);
        change(&mut editor)?;
        let Editor { document, answers, warnings, framing, .. } = editor;
        self.commit(document, framing, &Origin::default());
        Ok(Outcome { answers, warnings, ..Outcome::default() })
    }

    fn edit(&mut self, edit: Edit, origin: &Origin, progress: &Progress) -> Result<Outcome, Error> {
        let is_browsing =
            matches!(edit, Edit::Frame(_) | Edit::Poses { change: PoseChange::Show(_) | PoseChange::Step(_), .. });
        let gesture = if is_browsing && origin.depth == 0 { Some(BROWSING) } else { origin.gesture };
        let is_reset = edit == Edit::Aim(Aim::Reset);
        let mut editor = self.editor(progress);
        editor.apply(edit)?;
        let Editor { mut document, answers, warnings, mut framing, .. } = editor;
        if document.picture.picture_shape != self.document().picture.picture_shape {
            framing = self.work.framing.as_deref().cloned();
            framing.iter().for_each(|framing| self.viewport.frame(framing, &mut document));
        }
        let was_saved = origin.startup && !self.is_unsaved();
        self.commit(document, framing, &Origin { gesture, ..origin.clone() });
        self.work.is_unframed &= !is_reset;
        if was_saved {
            self.count_as_no_work();
        }
        Ok(Outcome { answers, warnings, ..Outcome::default() })
    }

    /// Makes a document the current one, as a step of undo where that is due.
    pub(super) fn commit(&mut self, document: Document, framing: Option<Framing>, origin: &Origin) {
        if document == *self.document() {
            return;
        }
        self.keep_shown_view();
        let before = self.replace_document(document);
        let work = &mut self.work;
        if framing.is_some() || work.document.view.pose.eye != before.view.pose.eye {
            work.framing = framing.map(Arc::new);
        }
        let is_first = before.sources().next().is_none() && !work.history.can_undo();
        let is_option = origin.startup && origin.depth == 0;
        if !is_first && !is_option {
            let continues = origin.gesture.is_some() && origin.gesture == work.last_gesture;
            work.history.record(before, work.document.clone(), continues);
            work.last_gesture = origin.gesture;
        }
    }

    fn step(&mut self, strides: isize, origin: &Origin, progress: &Progress) -> Result<Outcome, Error> {
        let frames = strides.saturating_mul(self.settings().stride as isize);
        let wanted = self.document().frame.saturating_add_signed(frames);
        let frame =
            if wanted < self.frames_so_far() { wanted } else { wanted.min(self.evaluator(progress).frames()? - 1) };
        self.edit(Edit::Frame(FrameIndex::Number(frame)), origin, progress)
    }

    fn travel(&mut self, forward: bool) -> Outcome {
        self.keep_shown_view();
        let work = &mut self.work;
        let Some(document) =
            (if forward { work.history.redo(&work.document) } else { work.history.undo(&work.document) })
        else {
            return Outcome::note(format!("there is nothing to {}", if forward { "redo" } else { "undo" }));
        };
        work.framing = None;
        work.last_gesture = None;
        self.replace_document(document);
        Outcome::default()
    }

    /// What a measurement or a setting is now.
    fn get(&self, name: &str, selection: Option<&str>, progress: &Progress) -> Result<Answer, Error> {
        let editor = self.editor(progress);
        if let Ok(measurement) = self.document().measurement(name) {
            return Ok(editor.measurement_answer(measurement)?);
        }
        let measurements = self.document().measurements.iter().map(|measurement| measurement.name.clone());
        let setting = Setting::named(name, "setting or measurement", measurements).map_err(Error::Refused)?;
        Ok(Answer::Setting { name: setting.name(), value: setting.value(&editor, self.settings(), selection)? })
    }

    fn save(&mut self, path: PathBuf, progress: &Progress) -> Result<Outcome, Error> {
        let mut outcome = Outcome::note(format!("saved {}", path.display()));
        match &*extension(&path) {
            "png" => return self.export(&Export::new(path), progress),
            "csv" => plots::save(&path, &self.plots(), self.evaluator(progress))?,
            storage::EXTENSION | storage::PACKED_EXTENSION => {
                outcome.warnings.extend(storage::save(&path, self.document(), progress)?);
                self.count_as_saved(path);
            }
            other if OutputFormat::named(other).is_ok() => return self.save_selection(&path, "all", progress),
            _ => {
                let rule = "the name must end in .lozenge or .lozengez for a session, .png for a picture, .csv for \
                    plots, or .pdb, .cif, .gro, .xyz or .sdf for atoms";
                return Err(Error::file(&path, rule));
            }
        }
        Ok(outcome)
    }
}

//! Runs PyMOL's scripts, by turning each line into Lozenge's own commands. Nothing outside this folder knows PyMOL's
//! meanings.
//!
//! PyMOL keeps a colour and a set of styles with each atom, and evaluates a selection once. So each selection is
//! evaluated here, and the document gets lists of atoms: one layer for each style of a file, and one rule for its colours.

mod arguments;
mod colours;
mod labels;
mod maps;
mod measurements;
mod movie;
mod names;
mod objects;
mod output;
mod painting;
mod presets;
mod selection;
mod settings;
mod statements;
mod styles;
mod table;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::statements::Statement;
use super::output::extension;
use super::script::{MAX_DEPTH, read_text};
use super::{Command, Error, Origin, Outcome, Session};
use crate::parameter::Colour;
use crate::progress::Progress;
use crate::scene::{self, DataSource, Document, Edit, Editor};

/// What is no longer in use is evicted from the cache after so many lines, and after each that changes atoms.
const LINES_PER_EVICTION: usize = 256;
/// A script is given up after so many bad lines.
const MAX_ERRORS: usize = 1000;
/// The most lines that one run reads, with those of the scripts that it runs.
const MAX_LINES: usize = 1 << 22;
/// The gesture of a script's edits, which are one step of undo.
const SCRIPT: u64 = u64::MAX - 1;

/// The outcome of a line.
type Done<T = ()> = Result<T, Error>;

/// Whether a file is one of PyMOL's scripts, by its name.
pub fn is_pymol_script(path: &Path) -> bool {
    extension(path) == "pml"
}

/// What PyMOL remembers and a document does not. It lasts from one script to the next.
#[derive(Clone, Default)]
pub(super) struct PymolState {
    /// What `cd` has made the working folder.
    folder: PathBuf,
    /// The colours that `set_color` has named.
    colours: BTreeMap<String, Colour>,
    /// How many objects have been given a colour for their carbons.
    coloured_objects: usize,
    /// The members of each group. An object or a selection that has no atoms is a group of none.
    groups: BTreeMap<String, Vec<String>>,
    /// The maps that are only data, of which contours are made, and whether their levels are in standard deviations.
    maps: BTreeMap<String, bool>,
    /// The objects that have been loaded with no positions. Each is opened once it gets its trajectory.
    topologies: Vec<(String, PathBuf)>,
    /// What `ramp_new` has named.
    ramps: BTreeMap<String, scene::FieldColouring>,
    /// The text of each setting that has been set for all objects.
    settings: BTreeMap<String, String>,
    views: view::Views,
    movie: movie::Movie,
    sizes: output::PictureSizes,
}

/// A run of scripts.
struct Interpreter<'a> {
    session: &'a mut Session,
    progress: &'a Progress,
    state: PymolState,
    /// The script and the line that is being run.
    origin: Origin,
    outcome: Outcome,
    /// The settings and commands that only tune PyMOL itself.
    passed_over: BTreeSet<String>,
    strokes: painting::Strokes,
    /// Whether distances are tested in the state that is shown, and not in all.
    is_of_one_state: bool,
    lines: usize,
    has_quit: bool,
}

impl Session {
    /// Does as `pymol FILES` does: runs the scripts, and loads the others. A bad line is reported, and passed over.
    pub(super) fn run_pymol(
        &mut self,
        files: &[PathBuf],
        replace: bool,
        origin: &Origin,
        progress: &Progress,
    ) -> Done<Outcome> {
        let before = self.work.clone();
        self.work.last_gesture = None;
        let was_saved = origin.startup && !self.is_unsaved();
        let mut interpreter = Interpreter {
            state: PymolState { folder: PathBuf::new(), ..PymolState::clone(&self.work.pymol) },
            session: self,
            progress,
            origin: Origin { gesture: Some(SCRIPT), depth: origin.depth + 1, ..origin.clone() },
            outcome: Outcome::default(),
            passed_over: BTreeSet::new(),
            strokes: painting::Strokes::default(),
            is_of_one_state: false,
            lines: 0,
            has_quit: false,
        };
        let ran = interpreter.run_files(files, replace, origin.is_interactive());
        let Interpreter { state, outcome, .. } = interpreter;
        if let Err(error) = ran {
            self.work = before;
            return Err(error);
        }
        self.work.pymol = Arc::new(state);
        if was_saved {
            self.count_as_no_work();
        }
        Ok(outcome)
    }
}

impl Interpreter<'_> {
    /// One that the user has chosen in the window runs in its own folder, as from PyMOL's menu.
    fn run_files(&mut self, files: &[PathBuf], replace: bool, is_chosen: bool) -> Done {
        if replace || self.document().sources().all(|source| *source == DataSource::BuiltIn) && self.state.is_new() {
            self.reinitialize()?;
        }
        for path in files {
            let path = std::path::absolute(path).ok().filter(|_| is_chosen).unwrap_or(path.clone());
            if is_chosen {
                self.state.folder = path.parent().unwrap_or(&path).into();
            }
            if is_pymol_script(&path) {
                self.run_script(&path)
            } else {
                self.load(&path, &objects::Loading::default())
            }?;
            self.has_quit = false;
        }
        self.paint_strokes()?;
        self.build_movie()?;
        if !self.passed_over.is_empty() {
            let list = Vec::from_iter(std::mem::take(&mut self.passed_over)).join(", ");
            self.tell(format!("passed over, as they only tune PyMOL's renderer or interface: {list:.2000}"));
        }
        Ok(())
    }

    fn run_script(&mut self, path: &Path) -> Done {
        if self.origin.depth >= MAX_DEPTH {
            return Err("scripts run each other without end".into());
        }
        let statements = statements::split(&read_text(path)?);
        let script = Some(path.to_string_lossy().into());
        let inner = Origin { script, depth: self.origin.depth + 1, ..self.origin.clone() };
        let outer = std::mem::replace(&mut self.origin, inner);
        let cache = self.session.cache.clone();
        let mut rest = statements.iter().peekable();
        let mut ran = Ok(());
        while rest.peek().is_some() && !self.has_quit && ran.is_ok() {
            ran = cache.evict_after(self.document().frame, || self.run_some(&mut rest));
        }
        self.origin = outer;
        ran
    }

    fn run_some<'s>(&mut self, statements: impl Iterator<Item = &'s Statement>) -> Done {
        for statement in statements.take(LINES_PER_EVICTION) {
            self.progress.check()?;
            self.lines += 1;
            if self.lines > MAX_LINES || self.outcome.errors.len() >= MAX_ERRORS {
                return Err(format!("it is given up after {MAX_ERRORS} bad lines, or {MAX_LINES} in all").into());
            }
            self.origin.line = statement.line;
            let files = self.document().files.clone();
            match statement.call.clone().map_err(Error::from).and_then(|call| table::run(self, &call)) {
                Err(error @ (Error::Stopped(_) | Error::Scene(scene::Error::Stopped(_)))) => return Err(error),
                Err(error) => self.outcome.errors.push(self.origin.locate(error)),
                Ok(()) => {}
            }
            if self.has_quit || self.document().files != files {
                break;
            }
        }
        Ok(())
    }

    /// Runs lines of the program's own making.
    fn run_lines(&mut self, text: &str) -> Done {
        statements::split(text).into_iter().try_for_each(|statement| table::run(self, &statement.call?))
    }

    fn document(&self) -> &Document {
        self.session.document()
    }

    fn editor(&self) -> Editor<'_> {
        self.session.editor(self.progress)
    }

    /// Carries out one of Lozenge's commands, and passes on what it has to tell.
    fn execute(&mut self, command: impl Into<Command>) -> Done {
        let Outcome { answers, warnings, exported, .. } =
            self.session.dispatch(command.into(), &self.origin, self.progress)?;
        self.outcome.answers.extend(answers);
        self.outcome.warnings.extend(warnings);
        self.outcome.exported = exported.or(self.outcome.exported.take());
        Ok(())
    }

    /// Makes an edit, and keeps what it has to tell to itself.
    fn edit(&mut self, edit: Edit) -> Done {
        self.session.dispatch(edit.into(), &self.origin, self.progress).map(drop)
    }

    fn tell(&mut self, words: String) {
        self.outcome.answers.push(scene::Answer::Note(words));
    }

    /// Says that the figure differs from PyMOL's because of this line.
    fn warn(&mut self, words: impl std::fmt::Display) {
        if self.outcome.warnings.len() < MAX_ERRORS {
            self.outcome.warnings.push(self.origin.locate(words.to_string().into()).to_string());
        }
    }

    fn reinitialize(&mut self) -> Done {
        self.strokes = painting::Strokes::default();
        self.state = PymolState { folder: self.state.folder.clone(), sizes: self.state.sizes, ..PymolState::default() };
        self.edit(Edit::Delete("all".into()))?;
        self.reset_settings()?;
        self.show_view(view::View::default())
    }
}

impl PymolState {
    fn is_new(&self) -> bool {
        self.settings.is_empty()
    }
}

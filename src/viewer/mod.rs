//! The viewer with no window, for other programs.

mod arrays;
mod pictures;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use pictures::Picture;
use serde::{Deserialize, Serialize};

use crate::formats::Trajectory;
use crate::progress::Progress;
use crate::scene::{self, Answer, Document, Edit, FrameIndex, Framing};
use crate::session::{self, Command, Open, Origin, Outcome, Session};

/// Why a call failed. It shows as the message that the program would give.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(session::Error);

impl Error {
    fn of_scene(error: scene::Error) -> Self {
        Self(error.into())
    }
}

/// Stops a viewer's work from another thread. Its clones are the same token.
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<Progress>);

impl CancelToken {
    /// Makes the call that is under way fail soon, and later ones too, until the viewer is given another token.
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// What the Python module copies a viewer from, to another process.
#[derive(Serialize, Deserialize)]
pub struct ViewerState {
    /// The scene and its view.
    pub document: Document,
    framing: Option<Framing>,
}

/// Opens files, runs commands and draws pictures, as `lozenge render` does. Each call returns when its work is done.
///
/// It needs no display, and draws on a thread and in an OpenGL context of its own.
///
/// ```
/// use lozenge::{Answer, Viewer};
///
/// let mut viewer = Viewer::new(320, 240)?;
/// viewer.open(["assets/fullerene.xyz"])?;
/// assert_eq!(viewer.run("color orange; count_atoms elem C")?, "60 atoms\n");
/// assert_eq!(viewer.ask("count_atoms index 0-9")?, [Answer::Count(10)]);
/// assert_eq!(viewer.picture()?.rgba.len(), 4 * 320 * 240);
/// # Ok::<(), lozenge::Error>(())
/// ```
pub struct Viewer {
    session: Session,
    warnings: Vec<String>,
    token: CancelToken,
}

/// A viewer of 1280 × 720 pixels that starts OpenGL in the background. If that fails, only its pictures do.
impl Default for Viewer {
    fn default() -> Self {
        let session = Session::default();
        session.renderer.prepare();
        Self::with_session(session)
    }
}

impl Viewer {
    /// A viewer with nothing open, whose pictures have this many pixels. It fails where there is no OpenGL 3.3.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        let mut viewer = Self::with_session(Session::default());
        viewer.resize(width, height)?;
        viewer.session.renderer.check().map_err(|error| Error(error.into()))?;
        Ok(viewer)
    }

    /// A viewer of 1280 × 720 pixels with nothing open, which takes turns in this one's context and so starts at once.
    pub fn sibling(&self) -> Self {
        let mut session = Session::default();
        session.renderer = self.session.renderer.clone();
        Self::with_session(session)
    }

    fn with_session(session: Session) -> Self {
        Self { session, warnings: Vec::new(), token: CancelToken::default() }
    }

    /// Has all later calls heed a token.
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.token = token;
    }

    /// Opens structures with their trajectories, maps, a session or IDs such as `pdb:4hhb`, in place of what is open.
    /// No files mean the built-in scene. After a failure, what was open stays.
    pub fn open(&mut self, files: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Error> {
        self.execute(Open { files: owned(files), replace: true, ..Open::default() }.into()).map(drop)
    }

    /// The same beside what is open. The first structure or map takes the name, if one is given.
    pub fn load(&mut self, files: impl IntoIterator<Item: AsRef<Path>>, name: Option<&str>) -> Result<(), Error> {
        self.execute(Open { files: owned(files), name: name.map(Into::into), ..Open::default() }.into()).map(drop)
    }

    /// Opens atoms from memory beside what is open. Commands know them by the name, or else as `atoms`.
    ///
    /// ```
    /// use lozenge::glam::Vec3;
    /// use lozenge::{Atoms, Column, Viewer};
    ///
    /// let elements = Column { name: "elem".into(), values: vec![6, 8].into() };
    /// let atoms = Atoms { positions: vec![Vec3::ZERO, 1.13 * Vec3::X], columns: vec![elements], ..Atoms::default() };
    /// let mut viewer = Viewer::new(320, 240)?;
    /// viewer.add(atoms, Some("gas"))?;
    /// viewer.set_column("spin", "all", vec![0.25, 0.75].into())?;
    /// assert_eq!(viewer.indices("elem O and spin > 0.5")?, [1]);
    /// # Ok::<(), lozenge::Error>(())
    /// ```
    pub fn add(&mut self, trajectory: impl Trajectory, name: Option<&str>) -> Result<(), Error> {
        let opened = self.session.open_supplied(Arc::new(trajectory), name, &self.token.0);
        self.finish_edit(opened)
    }

    /// Runs commands in the console's language, and gives their answers as values. They stop at the first that fails.
    pub fn ask(&mut self, commands: &str) -> Result<Vec<Answer>, Error> {
        self.execute(Command::Line(commands.into()))
    }

    /// The same, with the answers as the console's lines.
    pub fn run(&mut self, commands: &str) -> Result<String, Error> {
        Ok(self.ask(commands)?.iter().map(|answer| format!("{answer}\n")).collect())
    }

    /// Saves a session, a picture, the plots or all atoms, as the command `save` does, under any path.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.execute(Command::Save(path.as_ref().into())).map(drop)
    }

    /// The names of the structures that are open, in order. Each is also a selection.
    pub fn names(&self) -> Vec<String> {
        self.session.document().files.iter().map(|file| file.name.clone()).collect()
    }

    /// The number of frames of the longest trajectory. It may take a pass over the files.
    pub fn frames(&self) -> Result<usize, Error> {
        self.session.evaluator(&self.token.0).frames().map_err(Error::of_scene)
    }

    /// The frame that is shown, from 0.
    pub fn frame(&self) -> usize {
        self.session.document().frame
    }

    /// Shows another frame.
    pub fn set_frame(&mut self, frame: usize) -> Result<(), Error> {
        self.execute(Edit::Frame(FrameIndex::Number(frame)).into()).map(drop)
    }

    /// What has been found wrong in the files since the last call, although they could be read.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// All that decides its pictures.
    #[doc(hidden)]
    pub fn state(&self) -> ViewerState {
        ViewerState { document: self.session.document().clone(), framing: self.session.framing().cloned() }
    }

    /// Shows what another viewer has shown.
    #[doc(hidden)]
    pub fn set_state(&mut self, ViewerState { document, framing }: ViewerState) -> Result<(), Error> {
        let replaced = self.session.edit_with(&self.token.0, |editor| {
            document.check()?;
            editor.framing = framing;
            editor.replace(document)
        });
        self.finish_edit(replaced)
    }

    fn execute(&mut self, command: Command) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::new();
        let mut bad_lines = Vec::new();
        let ran = self.session.run([command], &Origin::default(), &self.token.0, |outcome| {
            answers.extend(outcome.answers);
            self.warnings.extend(outcome.warnings);
            bad_lines.extend(outcome.errors);
        });
        let built = self.update_scene();
        ran.and(built).and(bad_lines.into_iter().next().map_or(Ok(()), Err)).map(|()| answers).map_err(Error)
    }

    fn finish_edit(&mut self, outcome: Result<Outcome, session::Error>) -> Result<(), Error> {
        self.warnings.extend(outcome.map_err(Error)?.warnings);
        self.update_scene().map_err(Error)
    }

    fn update_scene(&mut self) -> Result<(), session::Error> {
        self.session.update_scene(&self.token.0).map(|warnings| self.warnings.extend(warnings))
    }
}

fn owned(files: impl IntoIterator<Item: AsRef<Path>>) -> Vec<PathBuf> {
    files.into_iter().map(|file| file.as_ref().to_owned()).collect()
}

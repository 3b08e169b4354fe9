//! The viewer with no window, for other programs.

use std::path::Path;

use crate::progress::Progress;
use crate::scene::Answer;
use crate::session::{self, Command, Open, Origin, Session, ViewInput};

/// Why a call failed. It shows as the message that the program would give.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(session::Error);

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
}

impl Viewer {
    /// A viewer with nothing open, whose pictures have this many pixels. It fails where there is no OpenGL 3.3.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        let mut session = Session::default();
        session.take_input(ViewInput::Resize(session::check_size([width, height]).map_err(Error)?));
        session.renderer.check().map_err(|error| Error(error.into()))?;
        Ok(Self { session, warnings: Vec::new() })
    }

    /// Opens structures with their trajectories, maps, a session or IDs such as `pdb:4hhb`, in place of what is open.
    /// No files mean the built-in scene. After a failure, what was open stays.
    pub fn open(&mut self, files: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Error> {
        let files = files.into_iter().map(|file| file.as_ref().to_owned()).collect();
        self.execute(Open { files, replace: true, ..Open::default() }.into()).map(drop)
    }

    /// Runs commands in the console's language, and gives their answers as values. They stop at the first that fails.
    pub fn ask(&mut self, commands: &str) -> Result<Vec<Answer>, Error> {
        self.execute(Command::Line(commands.into()))
    }

    /// The same, with the answers as the console's lines.
    pub fn run(&mut self, commands: &str) -> Result<String, Error> {
        Ok(self.ask(commands)?.iter().map(|answer| format!("{answer}\n")).collect())
    }

    /// Draws the view, exactly as the command `png` would save it.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        let [width, height] = self.session.export_view().size;
        Ok(Picture { width, height, rgba: self.session.picture(&Progress::default()).map_err(Error)? })
    }

    /// What has been found wrong in the files since the last call, although they could be read.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn execute(&mut self, command: Command) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::new();
        let mut bad_lines = Vec::new();
        let ran = self.session.run([command], &Origin::default(), &Progress::default(), |outcome| {
            answers.extend(outcome.answers);
            self.warnings.extend(outcome.warnings);
            bad_lines.extend(outcome.errors);
        });
        let built = self.session.update_scene(&Progress::default()).map(|warnings| self.warnings.extend(warnings));
        ran.and(built).and(bad_lines.into_iter().next().map_or(Ok(()), Err)).map(|()| answers).map_err(Error)
    }
}

/// A finished picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes for each pixel, top row first: sRGB, and an alpha that is not premultiplied.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// Saves it as a PNG. A failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        session::save_png(path.as_ref(), [self.width, self.height], &self.rgba).map_err(Error)
    }
}

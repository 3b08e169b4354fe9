//! The viewer with no window, for other programs.

use std::path::Path;

use crate::app::{self, App, Command, MessageKind, Open, ViewInput};
use crate::progress::Progress;

/// Why a call failed. It shows as the message that the program would give.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(app::Error);

fn fail(cause: impl Into<app::Error>) -> Error {
    Error(cause.into())
}

/// Opens files, runs commands and draws pictures, as `lozenge render` does. Each call returns when its work is done.
///
/// It needs no display. It makes its own OpenGL context current on the calling thread whenever it draws, so give it a
/// thread that draws nothing else. Several viewers can share one.
///
/// ```
/// let mut viewer = lozenge::Viewer::new(320, 240)?;
/// viewer.open(["assets/fullerene.xyz"])?;
/// assert_eq!(viewer.run("color orange; count_atoms elem C")?, "60 atoms\n");
/// assert_eq!(viewer.picture()?.rgba.len(), 4 * 320 * 240);
/// # Ok::<(), lozenge::Error>(())
/// ```
pub struct Viewer {
    app: App,
    warnings: Vec<String>,
}

impl Viewer {
    /// A viewer with nothing open, whose pictures have this many pixels. It fails where there is no OpenGL 3.3.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        let app = App::new([ViewInput::Resize(app::check_size([width, height]).map_err(fail)?).into()]);
        app.renderer.check().map_err(fail)?;
        Ok(Self { app, warnings: Vec::new() })
    }

    /// Opens structures with their trajectories, maps, a session or IDs such as `pdb:4hhb`, in place of what is open.
    /// No files mean the built-in scene. After a failure, what was open stays.
    pub fn open(&mut self, files: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Error> {
        let files = files.into_iter().map(|file| file.as_ref().to_owned()).collect();
        self.execute(Open { files, replace: true, ..Open::default() }.into()).map(drop)
    }

    /// Runs commands in the console's language, and gives what they answer. They stop at the first that fails.
    pub fn run(&mut self, commands: &str) -> Result<String, Error> {
        self.execute(Command::Line(commands.into()))
    }

    /// Draws the view, exactly as the command `png` would save it.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        let (scene, view) = (self.app.wait().map_err(fail)?, self.app.export_view());
        let stage = &self.app.document().stage;
        let (rgba, _) =
            app::render_image(&self.app.renderer, (&scene, stage), &view, 1, &Progress::default()).map_err(fail)?;
        Ok(Picture { width: view.size[0], height: view.size[1], rgba })
    }

    /// What has been found amiss in the files since the last call, although they could be read.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn execute(&mut self, command: Command) -> Result<String, Error> {
        self.app.run([command]);
        self.app.finish();
        let (mut answers, mut failure) = (String::new(), None);
        for message in self.app.take_messages() {
            match message.kind {
                MessageKind::Echo => {}
                MessageKind::Output => answers.extend([&message.text, "\n"]),
                MessageKind::Warning => self.warnings.push(message.text),
                MessageKind::Error => failure = failure.or(Some(message.text)),
            }
        }
        failure.map_or(Ok(answers), |text| Err(fail(app::Error::Refused(text))))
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
        app::save_png(path.as_ref(), [self.width, self.height], &self.rgba).map_err(fail)
    }
}

//! The one vocabulary of the mouse, the panels, the console and scripts.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};

use super::storage;
use crate::formats::Format;
use crate::parameter::{Value, ValueType};
use crate::scene::{CameraPose, DataSource, Edit, FrameIndex, Question};
use crate::shapes::Style;

/// Something that the user asks for. Commands wait their turn, except the view's input, which acts at once.
#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    /// Opens structures, trajectories, maps or a session.
    Open(Open),
    /// Changes the document. `edit.into()` makes one.
    Edit(Edit),
    /// Takes back the last change.
    Undo,
    /// Makes it again.
    Redo,
    /// Saves the session (`.lozenge`, or with its data `.lozengez`), the plots (`.csv`), a picture (`.png`) or all atoms.
    Save(PathBuf),
    /// The same, once the user has agreed to replace whatever the file holds.
    SaveOver(PathBuf),
    /// Saves some atoms as they are placed, or their residues as a table (`.csv`).
    SaveSelection {
        /// The file, whose extension gives the format.
        path: PathBuf,
        /// The atoms.
        selection: String,
    },
    /// Saves a list of interactions as CSV.
    SaveInteractions {
        /// The file.
        path: PathBuf,
        /// The measurement, unless all are meant.
        name: Option<String>,
        /// Some frames, or as a still, the current one.
        frames: Shots,
    },
    /// Returns to the unsaved work that other files have last taken the place of.
    Restore,
    /// Opens the work that another window has left unsaved.
    Recover,
    /// Deletes that work.
    DiscardLost,
    /// Saves a picture or a movie.
    Export(Export),
    /// Works the player.
    Player(Playback),
    /// Runs what was typed in the console.
    Line(String),
    /// Runs a script.
    Script(PathBuf),
    /// Answers a question.
    Ask(Question),
    /// Tells what a measurement or a setting is now.
    Get {
        /// Its name.
        name: String,
        /// The atoms or the map that a setting is asked of.
        selection: Option<String>,
    },
    /// Lists the commands, or tells about one.
    Help(Option<String>),
    /// Closes the window, or ends the script.
    Quit,
    /// Changes the field of [`super::WindowSettings`] that has this name.
    Set(&'static str, Value),
    /// Something that acts at once, and is no step of undo.
    ViewInput(ViewInput),
}

impl Command {
    /// Changes the field of [`super::WindowSettings`] that has a name.
    pub fn set(name: &'static str, value: impl ValueType) -> Self {
        Self::Set(name, value.into_value())
    }

    /// Whether it may read or write files, and so take long.
    pub fn needs_data(&self) -> bool {
        let reads = matches!(self, Self::Open(_) | Self::Edit(_) | Self::Player(Playback::Step(_)));
        reads || self.is_export() || matches!(self, Self::Ask(_) | Self::Get { .. } | Self::Save(_) | Self::SaveOver(_))
    }

    /// Whether it only writes pictures, plots or atoms, so that other commands may go ahead meanwhile.
    pub fn is_export(&self) -> bool {
        matches!(
            self,
            Self::Export(_)
                | Self::Save(_)
                | Self::SaveOver(_)
                | Self::SaveSelection { .. }
                | Self::SaveInteractions { .. }
        ) && self.saved_session().is_none()
    }

    /// The session's file that it writes, if any.
    pub fn saved_session(&self) -> Option<&Path> {
        let (Self::Save(path) | Self::SaveOver(path)) = self else { return None };
        storage::is_session(path).then_some(path)
    }

    /// What the files are called that it reads or writes.
    pub fn subject(&self) -> Option<String> {
        let paths = match self {
            Self::Open(open) => open.files.clone(),
            Self::Save(path)
            | Self::SaveOver(path)
            | Self::SaveSelection { path, .. }
            | Self::Export(Export { path, .. }) => vec![path.clone()],
            _ => return None,
        };
        Some(DataSource::files(paths, None).title())
    }
}

/// What to open.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Open {
    /// Paths, or IDs such as `pdb:4hhb`. A trajectory goes with the structure before it, or else the last one open.
    /// None means the built-in scene.
    pub files: Vec<PathBuf>,
    /// The structures' format, where name and content are not to decide it.
    pub format: Option<Format>,
    /// One style for everything, in place of those that suit the content.
    pub style: Option<Style>,
    /// What to call the structure or map, in place of its file's name.
    pub name: Option<String>,
    /// Whether all that is open is closed, once the files have been read. The built-in scene always is.
    pub replace: bool,
    /// Whether the files are all trajectories of a structure that is open: the one called `name`, or the last.
    pub trajectories: bool,
    /// Whether the files after the first are its trajectories, whatever their formats.
    pub together: bool,
    /// Files that stand for those of a session's data that are missing, and folders to look for them in.
    pub data: Vec<PathBuf>,
    /// Whether the file is a session that holds unsaved work.
    pub is_recovery: bool,
    /// Whether the file is a temporary session, which saving must not go back to.
    pub is_snapshot: bool,
    /// Whether the next command opens more, so that the camera need not be aimed yet.
    pub is_followed: bool,
}

/// Pictures to save.
#[derive(Debug, Clone, PartialEq)]
pub struct Export {
    /// A `.png`, which for several pictures is numbered or named; or for one animated file, an `.mp4`, `.gif` or `.apng`.
    pub path: PathBuf,
    /// In pixels. A side that is left out follows from the shape of exports.
    pub size: [Option<u32>; 2],
    /// How many samples lie along each side of a pixel, if not the look's own number.
    pub supersampling: Option<u32>,
    /// Leaves the background out.
    pub transparent: bool,
    /// What the pictures show.
    pub shots: Shots,
    /// Pictures a second, in an animated file.
    pub rate: u16,
    /// The pixels to an inch that a PNG says it has.
    pub dpi: Option<f32>,
}

impl Export {
    /// The view as it is.
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            size: [None; 2],
            supersampling: None,
            transparent: false,
            shots: Shots::Still,
            rate: 25,
            dpi: None,
        }
    }
}

/// What a run of pictures shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shots {
    /// One picture.
    Still,
    /// One whole turn about the vertical, in so many pictures.
    Turntable(usize),
    /// One picture of each stored scene.
    Scenes,
    /// The document's movie.
    Movie,
    /// Frames of the trajectory.
    Frames {
        /// The first.
        first: usize,
        /// The last, which is included if a step lands on it.
        last: FrameIndex,
        /// From one to the next.
        step: usize,
    },
}

/// A control of the player.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Playback {
    /// Plays the frames; or pauses them, and ends the movie.
    Play(bool),
    /// Plays the document's movie, from where it is paused or else from its start.
    PlayMovie,
    /// Pauses that movie so many seconds after its start.
    PauseMovie(f64),
    /// Goes so many strides forward or back, no further than the ends.
    Step(isize),
}

/// What the pointer and the window do.
///
/// Points on the screen are measured from the middle of the picture, with y up and the top edge at 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ViewInput {
    /// Turns the scene by a drag.
    Orbit {
        /// Where the pointer was.
        from: DVec2,
        /// Where it is now.
        to: DVec2,
    },
    /// Shifts the scene across the screen.
    Pan(DVec2),
    /// Zooms to the cursor.
    Zoom {
        /// Where the cursor is.
        cursor: DVec2,
        /// The atom under it.
        surface: Option<DVec3>,
        /// What distances are multiplied by.
        factor: f64,
    },
    /// Sets the size of the picture, in pixels.
    Resize([u32; 2]),
    /// Sets the size that the window's picture would have with no strips open. Exports follow that from then on.
    FullSize([u32; 2]),
    /// Stops the camera where it is seen, on its way to the document's view.
    Interrupt(CameraPose),
    /// Says that a drag begins or has ended. All edits in between are one step of undo.
    Hold(bool),
    /// Gives up the work that is under way or waiting, and keeps what is shown. An export is given up only while it is
    /// the one command that runs, and then other lines and scripts go on.
    Cancel,
}

macro_rules! commands_from {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Command {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}
commands_from!(Open(Open), Edit(Edit), Export(Export), Player(Playback), Ask(Question), ViewInput(ViewInput));

//! The one vocabulary of the mouse, the panels, the console and scripts.

use std::path::PathBuf;

use glam::{DVec2, DVec3};

use crate::cull::Level;
use crate::formats::Format;
use crate::parameter::choices;
use crate::scene::{Edit, FrameIndex};
use crate::shapes::Style;

/// Something that the user asks for. Commands wait their turn, except those of the hand, which act at once.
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
    /// Saves the session (`.lozenge`), the plots (`.csv`) or a picture (`.png`).
    Save(PathBuf),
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
    /// Answers a question in the log.
    Ask(Question),
    /// Lists the commands in the log, or tells about one.
    Help(Option<String>),
    /// Closes the window, or ends the script.
    Quit,
    /// Changes how the picture is found, but not what it shows.
    Culling(Culling),
    /// Something that acts at once, and is no step of undo.
    ViewInput(ViewInput),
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
}

/// Pictures to save.
#[derive(Debug, Clone, PartialEq)]
pub struct Export {
    /// A `.png`, which for a movie is numbered; or for one animated file, a `.gif` or `.apng`.
    pub path: PathBuf,
    /// In pixels. A side that is left out follows from the shape of the view.
    pub size: [Option<u32>; 2],
    /// How many samples lie along each side of a pixel, if not the look's own number.
    pub supersampling: Option<u32>,
    /// Leaves the background out.
    pub transparent: bool,
    /// What the pictures show.
    pub shots: Shots,
    /// Pictures a second, in an animated file.
    pub rate: u16,
}

impl Export {
    /// The view as it is.
    pub fn new(path: PathBuf) -> Self {
        Self { path, size: [None; 2], supersampling: None, transparent: false, shots: Shots::Still, rate: 25 }
    }
}

/// What a run of pictures shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shots {
    /// One picture.
    Still,
    /// One whole turn about the vertical, in so many pictures.
    Turntable(usize),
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
    /// Plays or pauses.
    Play(bool),
    /// Goes so many strides forward or back, no further than the ends.
    Step(isize),
    /// Starts again after the last frame.
    Loop(bool),
    /// Sets how many frames one step goes.
    Stride(usize),
    /// Sets the most frames that are shown in a second.
    Speed(f64),
    /// Watches the files for new frames, and shows the newest.
    Follow(bool),
}

/// Something to be told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    /// How many atoms a selection has.
    Count(String),
    /// What is known of a selection's first atom.
    Describe(String),
    /// The files, layers and all else that is open.
    List,
    /// The command that puts the camera where it is.
    View,
}

choices! {
    /// How deep culling is asked to go.
    CullMode "level of culling" {
        Off "off" "Everything is drawn",
        Frustum "frustum" "What is out of view is left out",
        Full "full" "What is hidden is left out too",
        Auto "auto" "As deep as pays",
    }
}

impl CullMode {
    /// The level, unless the renderer is to choose.
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Off => Some(Level::Off),
            Self::Frustum => Some(Level::Frustum),
            Self::Full => Some(Level::Full),
            Self::Auto => None,
        }
    }
}

/// A setting of the culling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Culling {
    /// Sets how deep it goes; none means as deep as pays.
    Level(Option<Level>),
    /// Holds the culling camera where it is, or lets it follow the view again.
    Freeze(bool),
    /// Allows coarser frames while the view moves.
    Smooth(bool),
    /// Outlines the bounding spheres of the chunks that are drawn.
    Spheres(bool),
    /// Outlines the lozenges that are drawn.
    Lozenges(bool),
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
    /// Says that a drag begins or has ended. All edits in between are one step of undo.
    Hold(bool),
    /// Gives up all work that is under way or waiting, and keeps what is shown.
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
commands_from!(
    Open(Open),
    Edit(Edit),
    Export(Export),
    Player(Playback),
    Ask(Question),
    Culling(Culling),
    ViewInput(ViewInput)
);

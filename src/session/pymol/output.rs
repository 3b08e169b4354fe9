//! Pictures, movies, structures and sessions that a script saves.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, number};
use super::{Done, Interpreter};
use crate::scene::FrameIndex;
use crate::session::output::extension;
use crate::session::{Command, Export, Shots, scaled_side, storage};

/// The size of PyMOL's picture until it is set, in pixels.
const VIEWPORT: [u32; 2] = [640, 480];
/// The units of a picture's side, in inches.
const UNITS: [(&str, f64); 3] = [("in", 1.0), ("cm", 1.0 / 2.54), ("mm", 1.0 / 25.4)];

#[derive(Clone, Copy, Default)]
pub struct PictureSizes {
    viewport: Option<[u32; 2]>,
    /// That of the picture which `ray` has made, while `png` would still save it.
    pub traced: Option<[u32; 2]>,
}

impl PictureSizes {
    pub fn viewport(self) -> [u32; 2] {
        self.viewport.unwrap_or(VIEWPORT)
    }

    pub fn aspect(self) -> f64 {
        let [width, height] = self.viewport();
        f64::from(width) / f64::from(height)
    }

    /// The size that is asked for. A side that is left out follows from the viewport's shape.
    fn asked(self, arguments: &Arguments) -> Done<Option<[u32; 2]>> {
        let side = |name| {
            let Some(text) = arguments.get(name).map(|text| text.trim_end_matches("px")) else { return Ok(None) };
            let pixels = match UNITS.iter().find_map(|&(unit, inches)| Some((text.strip_suffix(unit)?, inches))) {
                Some((length, inches)) => {
                    number(length)? * inches * arguments.maybe("dpi")?.ok_or("a length needs dpi")?
                }
                None => number(text)?,
            };
            Done::Ok(Some(pixels.round() as u32).filter(|&pixels| pixels > 0))
        };
        Ok(match [side("width")?, side("height")?] {
            [None, None] => None,
            [Some(width), height] => Some([width, height.unwrap_or(scaled_side(width, 1.0 / self.aspect()))]),
            [None, Some(height)] => Some([scaled_side(height, self.aspect()), height]),
        })
    }
}

/// A path with an ending, which is added unless it has that one already.
fn with_ending(path: PathBuf, ending: &str) -> PathBuf {
    if extension(&path) == ending { path } else { path.with_added_extension(ending) }
}

impl Interpreter<'_> {
    pub(super) fn viewport(&mut self, arguments: &Arguments) -> Done {
        self.state.sizes.viewport = self.state.sizes.asked(arguments)?.or(self.state.sizes.viewport);
        let size = self.state.settings.get("label_size").cloned();
        self.change_setting("label_size", size.as_deref(), None)
    }

    /// Nothing is drawn until it is saved.
    pub(super) fn ray(&mut self, arguments: &Arguments) -> Done {
        self.state.sizes.traced = self.state.sizes.asked(arguments)?;
        Ok(())
    }

    fn export(&mut self, path: PathBuf, shots: Shots, arguments: &Arguments) -> Done {
        self.paint_strokes()?;
        let sizes = self.state.sizes;
        let size = sizes.asked(arguments)?.or(sizes.traced).unwrap_or(sizes.viewport()).map(Some);
        let is_set = ["opaque_background", "ray_opaque_background"].iter().any(|&name| self.setting(name, -1.0) >= 0.0);
        let transparent = !is_set && extension(&path) == "png";
        let dpi = arguments.maybe("dpi")?.filter(|&dpi| dpi > 0.0).map(|dpi| dpi as f32);
        self.execute(Export { size, shots, transparent, dpi, rate: self.rate() as u16, ..Export::new(path) })
    }

    pub(super) fn png(&mut self, arguments: &Arguments) -> Done {
        self.export(with_ending(self.path(arguments.text("filename")?), "png"), Shots::Still, arguments)
    }

    /// One animated file, or with `mpng`, numbered pictures.
    pub(super) fn produce(&mut self, arguments: &Arguments, is_numbered: bool) -> Done {
        self.paint_strokes()?;
        self.build_movie()?;
        let path = self.path(arguments.text("filename")?);
        let path = match &*extension(&path) {
            _ if is_numbered => with_ending(path, "png"),
            "gif" => path,
            _ => path.with_extension("mp4"),
        };
        let states = self.state.movie.states;
        let last =
            states.frame(arguments.ordinal("last")?.unwrap_or(usize::MAX)).min(self.editor().evaluator().frames()? - 1);
        let first = states.frame(arguments.ordinal("first")?.unwrap_or(0)).min(last);
        let frames = Shots::Frames { first, last: FrameIndex::Number(last), step: states.step() };
        self.export(path, if self.document().movie.is_empty() { frames } else { Shots::Movie }, arguments)
    }

    pub(super) fn save(&mut self, arguments: &Arguments) -> Done {
        self.paint_strokes()?;
        let path = self.path(arguments.text("filename")?);
        match &*extension(&path) {
            "png" => self.export(path, Shots::Still, arguments),
            "pse" | "pze" | "psw" | storage::EXTENSION => {
                self.build_movie()?;
                let session = path.with_extension(storage::EXTENSION);
                if session != path {
                    self.tell(format!("Lozenge writes no {}, but a session of its own", path.display()));
                }
                self.execute(Command::Save(session))
            }
            _ if self.is_open(&path) => Err(format!("{} is open, and is not written over", path.display()).into()),
            _ => {
                let selection = self.frozen_some(arguments.selection())?;
                self.in_state(arguments, |interpreter| interpreter.execute(Command::SaveSelection { path, selection }))
            }
        }
    }

    /// Whether any of the document's data is read from a file. It may be read again at any time.
    fn is_open(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        self.document()
            .sources()
            .flat_map(|source| source.paths())
            .any(|open| open.canonicalize().is_ok_and(|open| open == path))
    }
}

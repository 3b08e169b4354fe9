//! What each picture of an export shows, and what its file is called.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use crate::scene::{Document, FrameEvaluator, FrameIndex, MovieFrame, Timeline, ViewState};
use crate::session::output::{extension, folder_of};
use crate::session::{Error, Export, Shots};

/// The most pictures of a turntable or of a document's movie.
const MAX_PICTURES: usize = 36_000;

/// What tells the file of one picture from those of the others.
pub(super) enum Suffix {
    None,
    Number(usize),
    Name(String),
}

impl Suffix {
    /// `movie.png` becomes `movie_00007.png`, or `movie_site.png`.
    pub fn path(&self, path: &Path) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        match self {
            Self::None => return path.into(),
            Self::Number(number) => name.push(format!("_{number:05}.png")),
            Self::Name(scene) => name.push(format!("_{scene}.png")),
        }
        path.with_file_name(name)
    }
}

/// One picture of a run.
pub(super) struct Shot {
    pub suffix: Suffix,
    /// An index in [`ShotList::documents`].
    pub document: usize,
    /// The same for all shots of one stored scene, wherever a mesh that follows the view has got to.
    pub recalled: usize,
    pub frame: usize,
    pub view: ViewState,
}

impl Shot {
    /// Whether both differ only in their views.
    pub fn has_scene_of(&self, other: &Self) -> bool {
        self.document == other.document && self.frame == other.frame
    }

    /// Whether both have the same texts.
    pub fn has_texts_of(&self, other: &Self) -> bool {
        self.recalled == other.recalled && self.frame == other.frame
    }
}

/// At least one shot, and all that they show.
pub(super) struct ShotList {
    pub documents: Vec<Document>,
    pub shots: Vec<Shot>,
}

impl ShotList {
    pub fn new(request: &Export, evaluator: FrameEvaluator) -> Result<Self, Error> {
        let document = evaluator.document;
        let still = |suffix| Shot { suffix, document: 0, recalled: 0, frame: evaluator.frame, view: document.view };
        let shots = match request.shots {
            Shots::Still => vec![still(Suffix::None)],
            Shots::Turntable(count @ 1..=MAX_PICTURES) => {
                let view = |number| document.view.turned(TAU * number as f64 / count as f64);
                (0..count).map(|number| Shot { view: view(number), ..still(Suffix::Number(number)) }).collect()
            }
            Shots::Turntable(_) => {
                return Err(Error::Refused(format!("a turntable has from 1 to {MAX_PICTURES} pictures")));
            }
            Shots::Frames { first, last, step } => {
                let end = evaluator.frames()? - 1;
                // The last job of an array may be given a range that reaches past the end.
                let last = if let FrameIndex::Number(last) = last { last.min(end) } else { end };
                if first > last || step == 0 {
                    return Err(Error::Refused(format!("that range has no frames; there are 0 to {end}")));
                }
                (first..=last).step_by(step).map(|frame| Shot { frame, ..still(Suffix::Number(frame)) }).collect()
            }
            Shots::Scenes => return Self::of_scenes(evaluator),
            Shots::Movie => return Self::of_movie(evaluator, request.rate),
        };
        Ok(Self { documents: vec![document.clone()], shots })
    }

    fn of_scenes(evaluator: FrameEvaluator) -> Result<Self, Error> {
        let mut list = Self { documents: Vec::new(), shots: Vec::new() };
        for (index, stored) in evaluator.document.scenes.iter().enumerate() {
            let document = evaluator.in_scene(stored)?.pictured();
            let suffix = Suffix::Name(stored.name.clone());
            list.shots.push(Shot {
                suffix,
                document: index,
                recalled: index,
                frame: document.frame,
                view: document.view,
            });
            list.documents.push(document);
        }
        if list.shots.is_empty() {
            return Err(Error::Refused("there are no panels, as no scene has been stored".into()));
        }
        Ok(list)
    }

    fn of_movie(evaluator: FrameEvaluator, rate: u16) -> Result<Self, Error> {
        let timeline = Timeline::new(evaluator)?;
        let count = movie_pictures(evaluator.document, rate);
        if count > MAX_PICTURES {
            return Err(Error::Refused(format!("that is {count} pictures, and a movie can have {MAX_PICTURES}")));
        }
        let shot = |number: usize| {
            let MovieFrame { document, recalled, view } = timeline.at(number as f64 / f64::from(rate));
            Shot { suffix: Suffix::Number(number), document, recalled, frame: timeline.documents[document].frame, view }
        };
        Ok(Self { shots: (0..count).map(shot).collect(), documents: timeline.documents })
    }
}

fn movie_pictures(document: &Document, rate: u16) -> usize {
    (document.movie_seconds() * f64::from(rate)).round().max(1.0) as usize
}

impl Export {
    /// The files that it would replace, in order.
    pub fn existing_files(&self, document: &Document) -> Vec<PathBuf> {
        let suffixes = match self.shots {
            _ if extension(&self.path) != "png" => vec![Suffix::None],
            Shots::Still => vec![Suffix::None],
            Shots::Scenes => document.scenes.iter().map(|scene| Suffix::Name(scene.name.clone())).collect(),
            Shots::Turntable(count) => self.numbers_in_folder(|number| number < count),
            Shots::Movie => self.numbers_in_folder(|number| number < movie_pictures(document, self.rate)),
            Shots::Frames { first, last, step } => self.numbers_in_folder(|number| {
                let is_past = matches!(last, FrameIndex::Number(last) if number > last);
                !is_past && number.checked_sub(first).is_some_and(|offset| offset.is_multiple_of(step))
            }),
        };
        suffixes.iter().map(|suffix| suffix.path(&self.path)).filter(|path| path.exists()).collect()
    }

    /// The numbers that are written, as far as any file beside it ends in them. A movie may have far more pictures than
    /// its folder has files.
    fn numbers_in_folder(&self, is_written: impl Fn(usize) -> bool) -> Vec<Suffix> {
        let entries = folder_of(&self.path).and_then(std::fs::read_dir).into_iter().flatten().flatten();
        let number = |path: PathBuf| path.file_stem()?.to_string_lossy().rsplit_once('_')?.1.parse().ok();
        let numbers: BTreeSet<usize> = entries.filter_map(|entry| number(entry.path())).collect();
        numbers.into_iter().filter(|&number| is_written(number)).map(Suffix::Number).collect()
    }
}

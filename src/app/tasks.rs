//! The commands that need data, as they run on a thread of their own.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::plots::Curve;
use super::{App, Error, Export, FrameStats, Open, Question, export, fetch, plots, session};
use crate::formats::{self, Format};
use crate::render::{RenderService, View};
use crate::scene::{Choice, DataSource, Document, Edit, Editor, FrameEvaluator, FrameIndex, Framing};

pub(super) enum Task {
    Open(Open),
    /// Opens a session as unsaved work.
    Recover(PathBuf),
    Edit(Edit),
    /// So many frames on, and how many frames are known to be there.
    Step(isize, usize),
    Ask(Question),
    SaveSession(PathBuf),
    SavePlots(PathBuf, Vec<Curve>),
    Export(Export, Box<View>),
}

/// What a task leaves.
#[derive(Default)]
pub(super) struct Outcome {
    pub document: Document,
    pub remarks: Vec<String>,
    pub warnings: Vec<String>,
    pub framing: Option<Framing>,
    /// The session that the document has been saved as, or read from.
    pub session: Option<PathBuf>,
    /// Whether it is work that another window lost.
    pub is_recovered: bool,
    /// The last picture that was exported.
    pub picture: Option<FrameStats>,
}

/// A path's extension in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Task {
    pub fn saving(path: PathBuf, app: &mut App) -> Result<Self, Error> {
        match &*extension(&path) {
            session::EXTENSION => Ok(Self::SaveSession(path)),
            "csv" => Ok(Self::SavePlots(path, app.curves())),
            "png" => Ok(Self::Export(Export::new(path), Box::new(app.export_view()))),
            _ => Err(Error::file(
                &path,
                "the name must end in .lozenge for a session, .png for a picture, or .csv for plots",
            )),
        }
    }

    /// The file that it reads or writes.
    pub fn title(&self) -> Option<String> {
        let paths = match self {
            Self::Open(open) => open.files.clone(),
            Self::SaveSession(path) | Self::SavePlots(path, _) | Self::Export(Export { path, .. }, _) => {
                vec![path.clone()]
            }
            _ => return None,
        };
        Some(DataSource { paths, ..DataSource::default() }.title())
    }

    pub fn run(self, moment: FrameEvaluator, aspect: f64, renderer: &RenderService) -> Result<Outcome, Error> {
        let mut editor = Editor::new(moment.document.clone(), aspect, moment.memo, moment.progress);
        let mut outcome = Outcome::default();
        match self {
            Self::Open(request) => open(request, &mut editor, &mut outcome)?,
            Self::Recover(path) => {
                editor.document = session::read(&path, moment.progress)?.0;
                outcome.is_recovered = true;
            }
            Self::Edit(edit) => editor.apply(edit)?,
            Self::Step(frames, known) => {
                let wanted = moment.frame.saturating_add_signed(frames);
                let frame = if wanted < known { wanted } else { wanted.min(moment.frames()? - 1) };
                editor.apply(Edit::Frame(FrameIndex::Number(frame)))?;
            }
            Self::Ask(question) => editor.remarks.push(answer(&question, &editor)?),
            Self::SaveSession(path) => {
                session::save(&path, moment.document, moment.progress)?;
                editor.remarks.push(format!("saved {}", path.display()));
                outcome.session = Some(path);
            }
            Self::SavePlots(path, curves) => {
                plots::save(&path, &curves, moment.progress)?;
                editor.remarks.push(format!("saved {}", path.display()));
            }
            Self::Export(request, view) => {
                let (picture, remark) = export::export(&request, *view, moment, renderer)?;
                outcome.picture = Some(picture);
                editor.remarks.push(remark);
            }
        }
        Ok(Outcome { document: editor.document, remarks: editor.remarks, framing: editor.framing, ..outcome })
    }
}

fn open(request: Open, editor: &mut Editor, outcome: &mut Outcome) -> Result<(), Error> {
    let Open { files, format, style, name, replace, trajectories, together } = request;
    let (progress, mut name) = (editor.progress(), name.as_deref());
    let is_built_in = matches!(&editor.document.files[..], [only] if only.input.paths.is_empty());
    if replace || is_built_in && !trajectories {
        editor.apply(Edit::Delete("all".into()))?;
    }
    if files.is_empty() {
        return Ok(editor.open(DataSource::default(), name, style)?);
    }
    let paths = files.iter().map(|file| fetch::resolve(file, progress)).collect::<Result<Vec<_>, _>>()?;
    if trajectories {
        return Ok(editor.append(paths, name)?);
    }
    let (sessions, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| session::is_session(path));
    let (maps, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| formats::is_map(path));
    if sessions.len() > 1 {
        return Err(Error::Refused("only one session can be open".into()));
    }
    for path in sessions {
        (editor.document, outcome.warnings) = session::read(&path, progress)?;
        outcome.session = (paths.is_empty() && maps.is_empty()).then_some(path);
    }
    let groups = if together && !paths.is_empty() { vec![paths] } else { formats::group(&paths, format) };
    for (place, group) in groups.into_iter().enumerate() {
        let first = format.or(Format::of_name(&group[0].to_string_lossy()));
        if place == 0 && first.is_some_and(Format::is_coordinates_only) && !editor.document.files.is_empty() {
            editor.append(group, name.take())?;
        } else {
            editor.open(DataSource::new(group, format.map(|format| format.name().into())), name.take(), style)?;
        }
    }
    maps.into_iter().try_for_each(|path| Ok(editor.open_map(DataSource::new(vec![path], None), name.take())?))
}

fn answer(question: &Question, editor: &Editor) -> Result<String, Error> {
    let document = &editor.document;
    let lines: Vec<String> = match question {
        Question::Count(selection) => vec![format!("{} atoms", editor.count(selection)?)],
        Question::Describe(selection) => {
            let description = editor.describe(selection)?;
            let facts = description.facts.iter().map(|(name, text)| format!("  {name:<12} {text}"));
            [description.title.clone()].into_iter().chain(facts).collect()
        }
        Question::View => {
            let camera = document.stage.camera;
            let [eye, target, up] =
                [camera.eye, camera.target, camera.up].map(|DVec3 { x, y, z }| format!("{x:.4} {y:.4} {z:.4}"));
            vec![format!("camera {eye}, {target}, {up}")]
        }
        Question::List => {
            let files = document.files.iter().map(|file| format!("file {}: {}", file.name, file.input.title()));
            let maps =
                document.maps.iter().map(|map| format!("map {}: {} at {}", map.name, map.input.title(), map.level));
            let layers = document.layers.iter().enumerate().map(|(place, layer)| {
                let hidden = if layer.visible { "" } else { ", hidden" };
                format!("layer {place}: {} of {}, {}{hidden}", layer.title, layer.file, layer.style.name())
            });
            let selections = document.selections.iter().map(|(name, text)| format!("selection {name}: {text:.200}"));
            let measurements = document
                .measurements
                .iter()
                .map(|item| Ok(format!("measurement {}: {}", item.name, editor.moment().read(&item.gauge)?.text)));
            files
                .chain(maps)
                .chain(layers)
                .chain(selections)
                .map(Ok)
                .chain(measurements)
                .collect::<Result<_, Error>>()?
        }
    };
    Ok(lines.join("\n"))
}

//! Pictures and movies to files.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::{io, thread};

use glam::DQuat;

use super::output::{GifTiming, extension, folder_of, write_apng, write_gif};
use super::pipe::{pipe, spawn_in};
use super::{Error, Export, Overlay, OverlaySettings, Shots, save_png, write_atomically};
use crate::geometry::Camera;
use crate::progress::Progress;
use crate::render::{RenderService, Report, View};
use crate::scene::{FrameEvaluator, FrameIndex, QueryContext, Scene};

/// The longest side of a picture, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// The most pictures of a turntable.
const MAX_TURNS: usize = 36_000;

/// One picture of a run.
struct Shot {
    /// What its file is numbered with.
    number: usize,
    frame: usize,
    camera: Camera,
}

impl Export {
    /// Fails if the name does not suit the shots, or there would be too many samples.
    pub fn check(&self) -> Result<(), Error> {
        match (&*extension(&self.path), self.shots) {
            _ if self.supersampling.is_some_and(|samples| !(1..=4).contains(&samples)) => {
                Err(Error::Refused("supersampling must be from 1 to 4".into()))
            }
            ("png", _) | ("apng" | "gif", Shots::Turntable(_) | Shots::Frames { .. }) => Ok(()),
            (_, Shots::Still) => Err(Error::file(&self.path, "a picture's name must end in .png")),
            _ => Err(Error::file(&self.path, "a movie's name must end in .png to be numbered, or in .gif or .apng")),
        }
    }

    /// The files that it would replace, in order.
    pub fn existing_files(&self) -> Vec<PathBuf> {
        let is_written = |number: &usize| match self.shots {
            Shots::Still => false,
            Shots::Turntable(count) => *number < count,
            Shots::Frames { first, last, step } => {
                let is_past = matches!(last, FrameIndex::Number(last) if *number > last);
                !is_past && number.checked_sub(first).is_some_and(|offset| offset.is_multiple_of(step))
            }
        };
        if self.shots == Shots::Still || extension(&self.path) != "png" {
            return self.path.exists().then(|| self.path.clone()).into_iter().collect();
        }
        // A movie may have far more pictures than its folder has files.
        let entries = folder_of(&self.path).and_then(std::fs::read_dir).into_iter().flatten().flatten();
        let number = |path: PathBuf| path.file_stem()?.to_string_lossy().rsplit_once('_')?.1.parse().ok();
        let numbers: BTreeSet<usize> = entries.filter_map(|entry| number(entry.path())).filter(is_written).collect();
        numbers.into_iter().map(|number| numbered(&self.path, number)).filter(|path| path.exists()).collect()
    }
}

/// What an export has done.
pub(super) struct Exported {
    /// The last picture, and what it took.
    pub view: View,
    pub report: Report,
    /// Words for the log.
    pub note: String,
}

/// Draws and saves what is asked for.
///
/// While one picture is drawn, the next one's scene is built and the one before it is written.
pub(super) fn export(
    request: &Export,
    view: View,
    evaluator: FrameEvaluator,
    renderer: &RenderService,
) -> Result<Exported, Error> {
    request.check()?;
    let background = if request.transparent { [0; 4] } else { view.background };
    let view = View { size: size(request.size, view.size)?, background, ..view };
    let shots = &shots(request.shots, view.camera, evaluator)?;
    let progress = evaluator.context.progress;
    // The bar of a movie counts its pictures, and not the stages of each.
    let quiet = Progress::default();
    let of_picture = if request.shots == Shots::Still { progress } else { &quiet };
    let context = QueryContext { progress: of_picture, ..evaluator.context };

    thread::scope(|scope| {
        let (built, scenes) = pipe(shots.len());
        let (drawn, pictures) = pipe(shots.len());
        let build = move |shot: &Shot| Ok(Scene::build(FrameEvaluator { context, ..evaluator.at(shot.frame) }, None)?);
        let writer = spawn_in(scope, move || write(request, view.size, shots, pictures))?;
        spawn_in(scope, move || built.send_all(shots.iter().map(build)))?;

        let mut last = None;
        drawn.send_all(shots.iter().zip(scenes).enumerate().map(|(done, (shot, scene))| {
            progress.begin("Drawing")?;
            progress.report(done as f32 / shots.len() as f32)?;
            let view = View { camera: shot.camera, ..view };
            let settings = OverlaySettings::of(evaluator.document);
            let supersampling = request.supersampling.unwrap_or(1);
            let (pixels, report) = render_image(renderer, &scene?, settings, &view, supersampling, of_picture)?;
            last = Some((view, report));
            Ok(pixels)
        }));
        quiet.cancel();
        let saved = writer.join().unwrap_or(Err(Error::Crashed))?;
        let (view, report) = last.ok_or(Error::Crashed)?;
        let [width, height] = view.size;
        let mut note = format!("saved {saved} ({width}x{height})");
        let shown = GifTiming::new(shots.len(), request.rate).shown;
        if extension(&request.path) == "gif" && shown < shots.len() {
            note += &format!(", with {shown} of the {} pictures, as a GIF shows at most 50 a second", shots.len());
        }
        Ok(Exported { view, report, note })
    })
}

/// Writes the pictures of some shots, and names the files.
fn write(
    Export { path, rate, shots: kind, .. }: &Export,
    size: [u32; 2],
    shots: &[Shot],
    pictures: impl ExactSizeIterator<Item = Result<Vec<u8>, Error>>,
) -> Result<String, Error> {
    if extension(path) != "png" {
        let mut pictures = pictures.map(|pixels| pixels.map_err(|error| io::Error::other(error.to_string())));
        let write = if extension(path) == "gif" { write_gif } else { write_apng };
        write_atomically(path, |file| write(file, size, *rate, &mut pictures))?;
        return Ok(path.display().to_string());
    }
    let name = |shot: &Shot| if *kind == Shots::Still { path.clone() } else { numbered(path, shot.number) };
    pictures.zip(shots).try_for_each(|(pixels, shot)| save_png(&name(shot), size, &pixels?))?;
    let ends = [&shots[0]].into_iter().chain(shots[1..].last());
    Ok(ends.map(|shot| name(shot).display().to_string()).collect::<Vec<_>>().join(" to "))
}

/// A scene's pixels with its labels and legends, as a file gets them.
pub(super) fn render_image(
    renderer: &RenderService,
    scene: &Scene,
    settings: OverlaySettings,
    view: &View,
    supersampling: u32,
    progress: &Progress,
) -> Result<(Vec<u8>, Report), Error> {
    let (mut pixels, report) = renderer.export(&scene.figure, view, supersampling, progress)?;
    Overlay::new(scene, view, settings).sprites.iter().for_each(|sprite| sprite.paint(&mut pixels, view.size));
    Ok((pixels, report))
}

fn size(wanted: [Option<u32>; 2], [width, height]: [u32; 2]) -> Result<[u32; 2], Error> {
    let scaled =
        |side: u32, to: u32, from: u32| (f64::from(side) * f64::from(to) / f64::from(from)).round().max(1.0) as u32;
    check_size(match wanted {
        [None, None] => [width, height],
        [Some(wide), None] => [wide, scaled(height, wide, width)],
        [None, Some(high)] => [scaled(width, high, height), high],
        [Some(wide), Some(high)] => [wide, high],
    })
}

/// The size of a picture, unless it is past the limits.
pub fn check_size(size: [u32; 2]) -> Result<[u32; 2], Error> {
    let fits = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    fits.then_some(size).ok_or_else(|| Error::Refused(format!("a picture's sides must be from 1 to {MAX_SIDE} pixels")))
}

/// At least one shot.
fn shots(shots: Shots, camera: Camera, evaluator: FrameEvaluator) -> Result<Vec<Shot>, Error> {
    match shots {
        Shots::Still => Ok(vec![Shot { number: 0, frame: evaluator.frame, camera }]),
        Shots::Turntable(count @ 1..=MAX_TURNS) => {
            let up = camera.basis().up;
            let eye = |number| {
                camera.target
                    + DQuat::from_axis_angle(up, -TAU * number as f64 / count as f64) * (camera.eye - camera.target)
            };
            Ok((0..count)
                .map(|number| Shot {
                    number,
                    frame: evaluator.frame,
                    camera: Camera { eye: eye(number), up, ..camera },
                })
                .collect())
        }
        Shots::Turntable(_) => Err(Error::Refused(format!("a turntable has from 1 to {MAX_TURNS} pictures"))),
        Shots::Frames { first, last, step } => {
            let end = evaluator.frames()? - 1;
            // The last job of an array may be given a range that reaches past the end.
            let last = if let FrameIndex::Number(last) = last { last.min(end) } else { end };
            if first > last || step == 0 {
                return Err(Error::Refused(format!("that range has no frames; there are 0 to {end}")));
            }
            Ok((first..=last).step_by(step).map(|frame| Shot { number: frame, frame, camera }).collect())
        }
    }
}

/// `movie.png` becomes `movie_00007.png`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:05}.png"));
    path.with_file_name(name)
}

//! Pictures and movies to files.

mod ffmpeg;
mod shots;
mod steady_labels;

use std::sync::Arc;
use std::{io, thread};

use self::shots::{Shot, ShotList};
use self::steady_labels::NearbyLabels;
use super::output::{GifTiming, extension, save_png_with_dpi, write_apng, write_gif};
use super::pipe::{pipe, spawn_in};
use super::{Error, Export, Outcome, OverlayLayout, OverlaySettings, Session, Shots, write_atomically};
use crate::progress::Progress;
use crate::scene::{Answer, FrameEvaluator, QueryContext, Scene};

/// The longest side of a picture, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// The most pixels to an inch.
pub const MAX_DPI: f32 = 100_000.0;

impl Export {
    /// Fails if the name does not suit the shots, or a number is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        match (&*extension(&self.path), self.shots) {
            _ if self.supersampling.is_some_and(|samples| !(1..=4).contains(&samples)) => {
                Err(Error::Refused("supersampling must be from 1 to 4".into()))
            }
            _ if self.dpi.is_some_and(|dpi| !(1.0..=MAX_DPI).contains(&dpi)) => {
                Err(Error::Refused("dpi must be from 1 to 100,000".into()))
            }
            ("png", _) => Ok(()),
            (_, Shots::Still | Shots::Scenes) => Err(Error::file(&self.path, "a picture's name must end in .png")),
            ("mp4", _) if self.transparent => {
                Err(Error::file(&self.path, "an MP4 cannot be transparent; an .apng can"))
            }
            ("mp4" | "apng" | "gif", _) => Ok(()),
            _ => Err(Error::file(
                &self.path,
                "a movie's name must end in .mp4, .gif or .apng, or in .png to be numbered",
            )),
        }
    }

    fn is_mp4(&self) -> bool {
        extension(&self.path) == "mp4"
    }
}

impl Session {
    /// Draws and saves what is asked for.
    ///
    /// While one picture is drawn, the next one's scene is built and the one before it is written.
    pub(super) fn export(&self, request: &Export, progress: &Progress) -> Result<Outcome, Error> {
        request.check()?;
        let size = self.export_size(request)?;
        let has_background = self.document().view.settings.opaque_background || request.is_mp4();
        let is_transparent = request.transparent || !has_background;
        let evaluator = self.evaluator(progress);
        let ShotList { documents, shots } = &ShotList::new(request, evaluator)?;
        // The bar of a movie counts its pictures, and not the stages of each.
        let quiet = progress.of_part();
        let of_picture = if request.shots == Shots::Still { progress } else { &quiet };
        let context = QueryContext { progress: of_picture, ..evaluator.context };

        thread::scope(|scope| {
            let (built, scenes) = pipe(shots.len());
            let (drawn, pictures) = pipe(shots.len());
            // Pictures that differ only in the view share a scene, and with it all that the renderer keeps of one.
            let runs = shots.chunk_by(Shot::has_scene_of);
            let build = move |run: &[Shot]| {
                let evaluator =
                    FrameEvaluator { document: &documents[run[0].document], frame: run[0].frame, held: None, context };
                let (scene, error) = match Scene::build(evaluator, None) {
                    Ok(scene) => (Some(Arc::new(scene)), None),
                    Err(error) => (None, Some(Err(error.into()))),
                };
                std::iter::repeat_n(scene, run.len()).flatten().map(Ok).chain(error)
            };
            let writer = spawn_in(scope, move || write(request, size, shots, pictures, progress))?;
            spawn_in(scope, move || built.send_all(runs.flat_map(build)))?;

            let mut last = None;
            let mut nearby_labels = NearbyLabels::new(request, shots);
            let view_of = |shot: &Shot| self.exported_view(&shot.view, size, is_transparent);
            drawn.send_all(shots.iter().zip(scenes).enumerate().map(|(done, (shot, scene))| {
                progress.begin("Drawing")?;
                progress.report(done as f32 / shots.len() as f32)?;
                let view = view_of(shot);
                let settings = OverlaySettings::of(&documents[shot.document]);
                let supersampling = request.supersampling.unwrap_or(1);
                let scene = &*scene?;
                let (mut pixels, report) = self.renderer.export(&scene.figure, &view, supersampling, of_picture)?;
                let layout = OverlayLayout { scene, view: &view, settings };
                let nearby =
                    nearby_labels.around(done, |shot| OverlayLayout { view: &view_of(shot), ..layout }.labels());
                layout.overlay(layout.mean_labels(nearby)).paint(&mut pixels, size);
                last = Some((view, report));
                Ok(pixels)
            }));
            quiet.cancel();
            let saved = writer.join().unwrap_or(Err(Error::Crashed))?;
            Ok(Outcome { exported: last, ..Answer::Note(note(request, &saved, size, shots.len())).into() })
        })
    }

    fn export_size(&self, request: &Export) -> Result<[u32; 2], Error> {
        let size = check_size(match request.size {
            [None, None] => self.export_view().size,
            [Some(width), None] => [width, scaled_side(width, self.export_aspect().recip())],
            [None, Some(height)] => [scaled_side(height, self.export_aspect()), height],
            [Some(width), Some(height)] => [width, height],
        })?;
        // The colours of a video that plays everywhere are held for two by two pixels.
        Ok(if request.is_mp4() { size.map(|side| side.next_multiple_of(2)) } else { size })
    }
}

/// What the log says of an export.
fn note(request: &Export, saved: &str, [width, height]: [u32; 2], pictures: usize) -> String {
    let shown = GifTiming::new(pictures, request.rate).shown;
    let more = match &*extension(&request.path) {
        "gif" if shown < pictures => {
            format!(", with {shown} of the {pictures} pictures, as a GIF shows at most 50 a second")
        }
        "mp4" => format!(", with {pictures} pictures at {} a second", request.rate),
        _ => String::new(),
    };
    format!("saved {saved} ({width}x{height}){more}")
}

/// Writes the pictures of some shots, and names the files.
fn write(
    request: &Export,
    size: [u32; 2],
    shots: &[Shot],
    pictures: impl ExactSizeIterator<Item = Result<Vec<u8>, Error>> + Send,
    progress: &Progress,
) -> Result<String, Error> {
    let Export { path, rate, dpi, .. } = request;
    if extension(path) != "png" {
        let pictures = &mut pictures.map(|pixels| pixels.map_err(|error| io::Error::other(error.to_string())));
        write_atomically(path, |file| match &*extension(path) {
            "mp4" => ffmpeg::write_mp4(file, size, *rate, pictures, progress),
            "gif" => write_gif(file, size, *rate, pictures),
            _ => write_apng(file, size, *rate, pictures),
        })?;
        return Ok(path.display().to_string());
    }
    pictures
        .zip(shots)
        .try_for_each(|(pixels, shot)| save_png_with_dpi(&shot.suffix.path(path), size, *dpi, &pixels?))?;
    let ends = [&shots[0]].into_iter().chain(shots[1..].last());
    Ok(ends.map(|shot| shot.suffix.path(path).display().to_string()).collect::<Vec<_>>().join(" to "))
}

/// The side of a picture that is `factor` times its other side, in whole pixels.
pub fn scaled_side(other: u32, factor: f64) -> u32 {
    (f64::from(other) * factor).round().max(1.0) as u32
}

/// The size of a picture, unless it is past the limits.
pub fn check_size(size: [u32; 2]) -> Result<[u32; 2], Error> {
    let fits = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    fits.then_some(size).ok_or_else(|| Error::Refused(format!("a picture's sides must be from 1 to {MAX_SIDE} pixels")))
}

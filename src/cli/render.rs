//! `lozenge render`: pictures, movies and scripts, through the window's renderer but with no display.

use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::options::{self, SceneOptions};
use super::{terminal, warn, wrong_call};
use crate::app::FrameStats;
use crate::session::{Export, Origin, Outcome, Session, Shots, printable_lines};

#[derive(Args)]
#[group(skip)]
pub(super) struct RenderArguments {
    /// The PNG file to write. A movie's are numbered, or it is one .mp4 (with ffmpeg), .gif or .apng
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// The picture's size in pixels [default: 1280x720, or 720 high if picture_shape is set]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<[u32; 2]>,
    /// The pixels to an inch, to be written into a PNG
    #[arg(long, value_name = "N", requires = "output")]
    dpi: Option<f32>,
    /// Samples along each side of a pixel, from 1 to 4, on top of the look's own antialiasing
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4), requires = "output")]
    supersampling: Option<u32>,
    /// Make a movie of these frames; both ends are included, and B may be `last`
    #[arg(long, value_name = "A:B[:STEP]", requires = "output", conflicts_with = "frame")]
    frames: Option<Shots>,
    /// Make a movie of one whole turn, in so many pictures
    #[arg(long, value_name = "N", requires = "output", conflicts_with = "frames")]
    turntable: Option<usize>,
    /// Make the movie whose steps the session or the commands give
    #[arg(long, requires = "output", conflicts_with_all = ["frames", "turntable"])]
    movie: bool,
    /// Save each stored scene, as OUT_NAME.png
    #[arg(long, requires = "output", conflicts_with_all = ["frames", "turntable", "movie"])]
    panels: bool,
    /// Pictures a second, in an animated file
    #[arg(long, value_name = "N", default_value = "25")]
    fps: NonZeroU16,
    /// Print the commands' answers, and what was culled and drawn, as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(super) fn run(arguments: RenderArguments) -> anyhow::Result<()> {
    let RenderArguments { output, size, dpi, supersampling, frames, turntable, movie, panels, fps, json, scene } =
        arguments;
    let stored = movie.then_some(Shots::Movie).or(panels.then_some(Shots::Scenes));
    let shots = frames.or(turntable.map(Shots::Turntable)).or(stored).unwrap_or(Shots::Still);
    let sides = size.map_or([None; 2], |size| size.map(Some));
    let export =
        output.map(|path| Export { size: sides, dpi, supersampling, shots, rate: fps.get(), ..Export::new(path) });
    match &export {
        Some(export) => export.check().map_err(|error| wrong_call(&error.to_string()))?,
        None if scene.has_commands() => {}
        None => return Err(wrong_call("give a file to write with -o, or commands with -c or --script").into()),
    }
    let will_draw = export.is_some();
    let commands = scene.commands(size.unwrap_or(options::DEFAULT_SIZE))?.into_iter().chain(export.map(Into::into));
    let mut output = AnswerPrinter { is_json: json, answers: Vec::new(), picture: None, bad_lines: 0, written: Ok(()) };
    let mut session = Session::default();
    if will_draw {
        session.renderer.prepare();
    }
    terminal::with_bar(|progress, bar| {
        session.run(commands, &Origin::startup(), progress, |outcome| bar.suspend(|| output.add(outcome)))?;
        let warnings = session.evaluator(progress).warnings()?;
        bar.suspend(|| warn(&session.untold(warnings)));
        anyhow::Ok(())
    })??;
    let bad_lines = output.bad_lines;
    output.finish()?;
    anyhow::ensure!(bad_lines == 0, "{bad_lines} of the scripts' lines could not be run");
    Ok(())
}

/// Prints what commands have to tell: as they go, or in the end as JSON.
struct AnswerPrinter {
    is_json: bool,
    answers: Vec<serde_json::Value>,
    /// The last picture that was exported.
    picture: Option<FrameStats>,
    bad_lines: usize,
    written: io::Result<()>,
}

impl AnswerPrinter {
    fn add(&mut self, outcome: Outcome) {
        warn(&outcome.warnings);
        outcome.errors.iter().for_each(|error| eprintln!("error: {}", printable_lines(&error.to_string())));
        self.bad_lines += outcome.errors.len();
        self.picture = outcome.exported.map(|(view, report)| FrameStats { view, report }).or(self.picture);
        for answer in outcome.answers {
            let text = printable_lines(&answer.to_string());
            if self.is_json {
                eprintln!("{text}");
                self.answers.extend(answer.json());
            } else if self.written.is_ok() {
                self.written = writeln!(io::stdout(), "{text}");
            }
        }
    }

    fn finish(self) -> io::Result<()> {
        if !self.is_json {
            return self.written;
        }
        let mut object = self.picture.map_or(json!({}), |picture| picture.json());
        object["answers"] = self.answers.into();
        writeln!(io::stdout(), "{object}")
    }
}

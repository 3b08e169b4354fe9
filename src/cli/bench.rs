//! `lozenge bench`: the time to the first frame, the time of a frame from afar and from near by, and peak memory.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::Args;
use glam::{DQuat, DVec3};
use serde_json::json;

use super::options::{self, SceneOptions};
use super::timing;
use crate::app::ProgressiveRenderer;
use crate::geometry::{Camera, Sphere};
use crate::progress::Progress;
use crate::render::{Headless, Look, Renderer, View};
use crate::scene::{LoadedFile, Scene};
use crate::session::save_png;
use crate::shapes::{Figure, FigureLayer, Shapes, Style};

/// How many frames are timed from each distance, after one that is not.
const FRAMES: usize = 8;
/// How far the camera turns about the vertical from one frame to the next, in degrees.
const TURN: f64 = 2.0;
/// How many times as near the camera is as one that just holds all atoms.
const OVERVIEW: f64 = 1.0;
const CLOSEUP: f64 = 3.0;

#[derive(Args)]
#[group(skip)]
pub(super) struct BenchArguments {
    /// Save the first frame
    #[arg(short, long, value_name = "OUT.png", value_parser = options::png_path)]
    output: Option<PathBuf>,
    /// Save the last timed frame
    #[arg(long, value_name = "OUT.png", value_parser = options::png_path)]
    last: Option<PathBuf>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = options::size)]
    size: [u32; 2],
    /// Time frames as they are drawn during a drag
    #[arg(long)]
    moving: bool,
    /// Also time the reading and drawing of each frame of a trajectory, as the player does them
    #[arg(long)]
    play: bool,
    /// Also time these commands until their picture is drawn, from the overview; may be repeated
    #[arg(long, value_name = "COMMANDS")]
    time: Vec<String>,
    /// Write one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(super) fn run(mut arguments: BenchArguments) -> anyhow::Result<()> {
    arguments.scene.look.get_or_insert(Look::Plain);
    let context = Headless::new()?;

    let start = Instant::now();
    let mut app = arguments.scene.start(arguments.size)?;
    let mut renderer = Renderer::new(context.gl())?;
    let scene = options::finish(&mut app)?;
    renderer.show(&scene.figure)?;
    // Placing the benchmark's own camera is no part of opening a file.
    let placing = Instant::now();
    let atoms = extent(&scene)?;
    let start = start + placing.elapsed();
    let still = app.session().export_view();
    let view = |nearness: f64, turns: usize| {
        let back = DQuat::from_rotation_y((TURN * turns as f64).to_radians()) * DVec3::Z;
        let eye = atoms.centre + back * atoms.radius / Camera::HALF_FIELD.sin() / nearness;
        View { camera: Camera { eye, target: atoms.centre, up: DVec3::Y, ..still.camera }, ..still }
    };
    renderer.draw(&view(OVERVIEW, 0))?;
    let first_frame_s = start.elapsed().as_secs_f64();
    let save = |path: &Option<PathBuf>, renderer: &Renderer| {
        path.iter().try_for_each(|path| anyhow::Ok(save_png(path, arguments.size, &renderer.pixels()?)?))
    };
    save(&arguments.output, &renderer)?;

    let mut sorted_times = |nearness: f64| {
        let mut times = [0.0; FRAMES + 1];
        for (turns, time) in times.iter_mut().enumerate() {
            let start = Instant::now();
            renderer.draw(&View { moving: arguments.moving, ..view(nearness, turns) })?;
            *time = start.elapsed().as_secs_f64() * 1e3;
        }
        let [_warm_up, mut timed @ ..] = times;
        timed.sort_by(f64::total_cmp);
        anyhow::Ok(timed)
    };
    let overview = sorted_times(OVERVIEW)?;
    let closeup = sorted_times(CLOSEUP)?;
    let mut progressive = ProgressiveRenderer::new(renderer);
    let atom_count = scene.atoms();
    drop(scene);
    if arguments.play || !arguments.time.is_empty() {
        timing::aim(&mut app, &mut progressive, view(OVERVIEW, 0).camera)?;
    }
    let commands_ms = timing::commands(&mut app, &mut progressive, arguments.time)?;
    let play_ms = arguments.play.then(|| timing::play(&mut app, &mut progressive)).transpose()?;
    drop(app);
    save(&arguments.last, &progressive.renderer)?;

    let median = |times: [f64; FRAMES]| times[FRAMES / 2].midpoint(times[FRAMES / 2 - 1]);
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    let figures = [
        ("atoms", json!(atom_count)),
        ("first_frame_s", json!(rounded(first_frame_s))),
        ("overview_ms", json!(rounded(median(overview)))),
        ("closeup_ms", json!(rounded(median(closeup)))),
        ("slowest_ms", json!(rounded(overview[FRAMES - 1].max(closeup[FRAMES - 1])))),
        ("peak_mb", json!(peak_mb())),
    ];
    let figures = figures.into_iter().chain(play_ms.map(|ms| ("play_ms", json!(rounded(ms)))));
    let commands_ms: Vec<_> = commands_ms.into_iter().map(rounded).collect();
    let figures = figures.chain((!commands_ms.is_empty()).then(|| ("commands_ms", json!(commands_ms))));
    let mut output = io::stdout().lock();
    if arguments.json {
        writeln!(output, "{}", serde_json::Value::from_iter(figures))?;
    } else {
        { figures }.try_for_each(|(name, value)| writeln!(output, "{name:<15}{value}"))?;
    }
    Ok(())
}

/// The centroid of all atoms, and the distance of the farthest from it, whichever of them are drawn.
fn extent(scene: &Scene) -> anyhow::Result<Sphere> {
    let of = |figure: &Figure| {
        let world = &figure.composite_layers().iter().find(|layer| layer.world.atom_count() == scene.atoms())?.world;
        Some(Sphere { centre: world.origin(), radius: world.extent().max(1.0) })
    };
    if let Some(extent) = of(&scene.figure) {
        return Ok(extent);
    }
    let layer = |file: &LoadedFile| {
        let shapes = Shapes::build(&file.structure, &file.parts, &[], Style::Spacefill, &Progress::default())?;
        anyhow::Ok(FigureLayer { shapes: shapes.into(), paint: Default::default(), opacity: 1.0 })
    };
    let spheres = Figure::new(scene.files.iter().map(layer).collect::<Result<_, _>>()?, Default::default())?;
    of(&spheres).or(scene.figure.bounds()).context("there is nothing to draw")
}

/// The most memory that the process has had resident, where the system says.
fn peak_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024)
}

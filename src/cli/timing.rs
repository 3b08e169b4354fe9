//! What `lozenge bench` times by polling the app as the window does: commands, and the player.

use std::time::{Duration, Instant};

use crate::app::{App, MessageKind, ProgressiveRenderer};
use crate::geometry::Camera;
use crate::scene::{Aim, Edit};
use crate::session::{Command, Playback};

/// Places the camera, and draws from there.
pub(super) fn aim(app: &mut App, progressive: &mut ProgressiveRenderer, camera: Camera) -> anyhow::Result<()> {
    time(app, progressive, [Edit::Aim(Aim::Place(camera.into())).into()]).map(drop)
}

/// The milliseconds from each line of commands to its finished picture.
pub(super) fn commands(
    app: &mut App,
    progressive: &mut ProgressiveRenderer,
    lines: Vec<String>,
) -> anyhow::Result<Vec<f64>> {
    lines.into_iter().map(|line| time(app, progressive, [Command::Line(line)])).collect()
}

/// Plays to the last frame, and gives the mean milliseconds from one picture to the next.
pub(super) fn play(app: &mut App, progressive: &mut ProgressiveRenderer) -> anyhow::Result<f64> {
    let first = app.document().frame;
    let total = time(
        app,
        progressive,
        [Command::set("movie_fps", 1000.0), Command::set("movie_loop", false), Playback::Play(true).into()],
    )?;
    let frames = app.document().frame.saturating_sub(first);
    anyhow::ensure!(frames > 0, "--play needs a trajectory that has frames to come");
    Ok(total / frames as f64)
}

fn time(
    app: &mut App,
    progressive: &mut ProgressiveRenderer,
    commands: impl IntoIterator<Item = Command>,
) -> anyhow::Result<f64> {
    let start = Instant::now();
    app.run(commands);
    loop {
        app.poll();
        if let Some(update) = app
            .frame_request()
            .map(|frame_request| progressive.advance(&frame_request, Duration::MAX))
            .transpose()?
            .flatten()
        {
            app.notice_drawn(&update.scene);
        } else if app.is_idle() && !app.player().playing {
            break;
        } else {
            std::thread::sleep(app.next_poll().unwrap_or_default());
        }
    }
    let error = app.take_messages().into_iter().find(|message| message.kind == MessageKind::Error);
    error.map_or(Ok(start.elapsed().as_secs_f64() * 1e3), |error| anyhow::bail!(error.text))
}

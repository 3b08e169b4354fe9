//! `lozenge` with no subcommand: the window.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::options::{self, SceneOptions};
use super::wrong_call;
use crate::window;

#[derive(Args)]
#[group(skip)]
pub(super) struct WindowArguments {
    /// The window's size, before the display's scale factor [default: as it last was]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<[u32; 2]>,
    /// Append a line of JSON to this file for each frame that the window paints
    #[arg(long, value_name = "FILE")]
    log_frames: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(super) fn run(arguments: WindowArguments) -> anyhow::Result<()> {
    if arguments.scene.is_transparent() {
        return Err(wrong_call("the window cannot be transparent; `lozenge render` can").into());
    }
    let on_open = arguments.scene.snapshot.then_some(announce_window as fn());
    let mut app = arguments.scene.start(arguments.size.unwrap_or(options::DEFAULT_SIZE))?;
    let append = |path: PathBuf| {
        File::options().create(true).append(true).open(&path).with_context(|| path.display().to_string())
    };
    let log = arguments.log_frames.map(append).transpose()?;
    window::run(&mut app, window::Options { size: arguments.size, log, on_open })?;
    anyhow::ensure!(!app.script_failed(), "not all that the command line asked for was done");
    Ok(())
}

/// Tells the program that has started this one, which may no longer be listening.
fn announce_window() {
    writeln!(io::stdout(), "open").ok();
}

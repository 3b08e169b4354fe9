//! The command line: the window by default, and subcommands that need no display.

#![expect(clippy::print_stderr, reason = "this layer is the one that talks to the terminal")]

mod bench;
mod info;
mod options;
mod render;
mod terminal;
mod timing;
mod window;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, CommandFactory, Parser, Subcommand, ValueHint};

use crate::session::printable_lines;

/// A molecular viewer whose frames cost what is visible, not what is loaded.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    window: window::WindowArguments,
}

#[derive(Subcommand)]
enum Task {
    /// Draw a picture or a movie, or run a script, with no display
    Render(render::RenderArguments),
    /// Describe what a file holds
    Info(info::InfoArguments),
    /// Time the reading and drawing of a scene
    Bench(bench::BenchArguments),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program. The status is 1 for bad input or a failure, and 2 for a wrong call.
pub fn main() -> ExitCode {
    run(std::env::args_os())
}

/// The same with other arguments than those of the process. The first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    crate::progress::memory::tune_allocator();
    let arguments = Arguments::parse_from(arguments);
    let outcome = match arguments.task {
        None => window::run(arguments.window),
        Some(Task::Render(arguments)) => render::run(arguments),
        Some(Task::Info(arguments)) => info::run(arguments),
        Some(Task::Bench(arguments)) => bench::run(arguments),
        Some(Task::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Arguments::command().mut_args(hinted).mut_subcommands(|task| task.mut_args(hinted)),
                "lozenge",
                &mut script,
            );
            io::stdout().write_all(&script).map_err(Into::into)
        }
    };
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Ok(wrong_call)) => wrong_call.exit(),
        // The reader of the output, such as `head`, wants no more of it.
        Err(Err(error)) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(Err(error)) => {
            eprintln!("error: {}", printable_lines(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// Keeps a shell from offering files for a value that is none.
fn hinted(argument: Arg) -> Arg {
    let is_words = argument.get_action().takes_values() && argument.get_value_hint() == ValueHint::Unknown;
    if is_words && argument.get_possible_values().is_empty() { argument.value_hint(ValueHint::Other) } else { argument }
}

/// An error in the call that shows only when options are taken together.
fn wrong_call(message: &str) -> clap::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n"))
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {}", printable_lines(warning)));
}

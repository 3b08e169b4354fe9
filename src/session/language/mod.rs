//! Commands as text, in PyMOL's spelling. Parsing, help, completion and the manual's tables all come from one table.

mod arguments;
mod comparing;
mod complete;
mod crystals;
mod forms;
mod reference;
mod scenes;
mod settings;
mod table;

use arguments::{CommandArguments, Parsed, split};
pub use arguments::{expand_home, numbers};
pub use complete::Completion;
pub use reference::reference;
pub use settings::Setting;
pub use table::COMMANDS;

use super::Command;
use crate::parameter::Choice;
use crate::scene::{ColourMap, Scheme};
use crate::shapes::Style;

/// A command of the language.
pub struct CommandSpec {
    /// What it is called.
    pub name: &'static str,
    /// What else it is called, with spaces between.
    pub synonyms: &'static str,
    /// The heading that it is listed under.
    pub topic: &'static str,
    /// Its parameters, with commas between. Those in brackets may be left out.
    signature: &'static str,
    /// What it does.
    pub about: &'static str,
    /// A use of it.
    pub example: &'static str,
    parse: fn(&CommandArguments) -> Parsed<Command>,
}

impl CommandSpec {
    /// Its name and parameters.
    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.signature).trim_end().into()
    }

    /// The name of each parameter, and whether it may be left out.
    fn parameters(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.signature.split_terminator(", ").map(|name| (name.trim_matches(['[', ']']), name.starts_with('[')))
    }

    fn named(word: &str) -> Parsed<&'static Self> {
        let is_called = |spec: &&Self| {
            spec.synonyms.split_terminator(' ').chain([spec.name]).any(|name| name.eq_ignore_ascii_case(word))
        };
        COMMANDS.iter().find(is_called).ok_or_else(|| unknown("command", word, COMMANDS.iter().map(|spec| spec.name)))
    }
}

fn unknown<'a>(kind: &str, word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(40).collect();
    let nearest = known.map(|name| (strsim::osa_distance(&word, name), name)).min().filter(|nearest| nearest.0 <= 2);
    format!(
        "{word:?} is no {kind}; {}",
        nearest.map_or("`help` lists them".into(), |(_, name)| format!("did you mean {name:?}?"))
    )
}

/// The commands of a text, each with its line from 1; or the first line that is wrong, and why.
pub fn parse(text: &str) -> Result<Vec<(usize, Command)>, (usize, String)> {
    let text = text.replace("\r\n", "\n").replace('\t', " ");
    let mut commands = Vec::new();
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        for statement in split(line, ';').into_iter().map(str::trim).filter(|statement| !statement.is_empty()) {
            commands.push((number, parse_one(statement).map_err(|cause| (number, cause))?));
        }
    }
    Ok(commands)
}

fn parse_one(statement: &str) -> Parsed<Command> {
    let script = statement.strip_prefix('@').map(|path| ("run", path));
    let (word, rest) = script.or(statement.split_once(' ')).unwrap_or((statement, ""));
    let spec = CommandSpec::named(word)?;
    let arguments =
        CommandArguments::new(spec, rest).map_err(|cause| format!("{cause}; the form is `{}`", spec.usage()))?;
    (spec.parse)(&arguments).map_err(|cause| format!("{}: {cause}", spec.name))
}

/// The list of commands, or the help on one.
pub(super) fn help(command: Option<&str>) -> Parsed<String> {
    let Some(spec) = command.map(CommandSpec::named).transpose()? else {
        let topic = |specs: &[CommandSpec]| {
            format!("{:<21}{}\n", specs[0].topic, specs.iter().map(|spec| spec.name).collect::<Vec<_>>().join(" "))
        };
        return Ok(
            COMMANDS.chunk_by(|a, b| a.topic == b.topic).map(topic).collect::<String>() + "`help COMMAND` tells more."
        );
    };
    let more: String = match spec.name {
        "set" | "unset" | "get" => {
            Setting::all().into_iter().map(|setting| format!("\n  {:<29}{}", setting.name(), setting.about())).collect()
        }
        "show" | "as" => format!("\n  Styles: {}", Style::names().join(", ")),
        "color" => format!("\n  Schemes: {}", Scheme::names().join(", ")),
        "spectrum" => format!("\n  Palettes: {}", ColourMap::names().join(", ")),
        _ => String::new(),
    };
    Ok(without_links(&format!("{}\n  {}\n  Example: {}{more}", spec.usage(), spec.about, spec.example)))
}

/// A text of the manual, with the words of each link in its place.
fn without_links(text: &str) -> String {
    let Some((before, after)) = text.split_once("](") else { return text.into() };
    let (start, words) = before.rsplit_once('[').unwrap_or(("", before));
    format!("{start}{words}{}", without_links(after.split_once(')').map_or("", |(_, rest)| rest)))
}

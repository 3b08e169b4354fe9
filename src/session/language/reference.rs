//! The manual's tables of commands, settings, styles, schemes and palettes.

use super::{COMMANDS, CommandSpec, Setting};
use crate::parameter::{Choice, Variant};
use crate::scene::{ColourMap, Scheme};
use crate::shapes::Style;

/// All of them, as Markdown.
pub fn reference() -> String {
    let lists =
        [settings(), choices::<Style>("Styles"), choices::<Scheme>("Colour schemes"), choices::<ColourMap>("Palettes")];
    COMMANDS.chunk_by(|a, b| a.topic == b.topic).map(commands).chain(lists).collect::<Vec<_>>().join("\n")
}

fn table(heading: &str, columns: &[&str], rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("| {row} |\n")).collect();
    format!("## {heading}\n\n| {} |\n|{}\n{rows}", columns.join(" | "), "---|".repeat(columns.len()))
}

fn also<'a>(synonyms: impl Iterator<Item = &'a str>) -> String {
    let synonyms: Vec<_> = synonyms.collect();
    if synonyms.is_empty() { String::new() } else { format!(" Also `{}`.", synonyms.join("`, `")) }
}

fn commands(specs: &[CommandSpec]) -> String {
    let row = |spec: &CommandSpec| {
        format!("`{}` | {}{} | `{}`", spec.usage(), spec.about, also(spec.synonyms.split_terminator(' ')), spec.example)
    };
    table(specs[0].topic, &["Command", "What it does", "Example"], specs.iter().map(row))
}

fn settings() -> String {
    let row = |setting: Setting| {
        let synonyms = also(setting.names().iter().skip(1).map(String::as_str));
        format!("`{}` | {}.{synonyms} | {} | {}", setting.name(), setting.about(), setting.values(), setting.default())
    };
    table("Settings", &["Name", "Meaning", "Values", "Default"], Setting::all().into_iter().map(row))
}

fn choices<T: Choice>(heading: &str) -> String {
    let row =
        |Variant { names, about }: &Variant| format!("`{}` | {about}.{}", names.first(), also(names.all().skip(1)));
    table(heading, &["Name", "Meaning"], T::VARIANTS.iter().map(row))
}

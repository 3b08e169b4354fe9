//! What the last word of a line may become.

use super::arguments::{path, split};
use super::{COMMANDS, CommandSpec, Setting};
use crate::analysis::CellShape;
use crate::parameter::{Choice, Colour};
use crate::scene::{ColourMap, Scheme};
use crate::select;
use crate::session::Session;
use crate::shapes::{CartoonShape, Style};

/// The ways to finish a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// The byte at which its last word begins.
    pub start: usize,
    /// What may stand in that word's place, sorted.
    pub words: Vec<String>,
}

impl Session {
    /// The ways to finish the last word of a line, by the parameter that it is for.
    pub fn complete(&self, line: &str) -> Completion {
        let statement = line.rsplit(';').next().unwrap_or(line).trim_start();
        let (name, rest) = statement.split_once(' ').unwrap_or(("help", statement));
        let pieces = split(rest, ',');
        let spec = CommandSpec::named(name).ok();
        let parameter =
            spec.and_then(|spec| spec.parameters().nth(pieces.len() - 1)).map_or("", |parameter| parameter.0);
        let piece = pieces[pieces.len() - 1].trim_start();
        let is_path = ["path", "trajectory"].contains(&parameter);
        let word = if is_path { piece } else { piece.rsplit([' ', '(', '=', '!', '&', '|']).next().unwrap_or(piece) };

        let owned = |words: Vec<&str>| words.into_iter().map(String::from).collect();
        let document = self.document();
        let mut words: Vec<String> = match parameter {
            _ if is_path => paths(word),
            "command" => owned(COMMANDS.iter().map(|spec| spec.name).collect()),
            "setting" => Setting::all().into_iter().map(Setting::name).collect(),
            "quantity" => {
                let measurements = document.measurements.iter().map(|measurement| measurement.name.clone());
                Setting::all().into_iter().map(Setting::name).chain(measurements).collect()
            }
            "style" => owned([Style::names(), vec!["everything", "cell", "labels"]].concat()),
            "color" => owned([Colour::names().collect(), Scheme::names(), vec!["carbons", "column"]].concat()),
            "shape" => owned(CartoonShape::names()),
            "on" if name == "wrap" => owned([CellShape::names(), vec!["on", "off"]].concat()),
            "palette" => owned(ColourMap::names()),
            "column" => self.scene().map(|scene| scene.columns()).unwrap_or_default(),
            "vector" if name == "arrows" => {
                owned(self.scene().iter().flat_map(|scene| &scene.files).flat_map(|file| file.vector_names()).collect())
            }
            "map" => document.maps.iter().map(|map| map.name.clone()).collect(),
            "file" => document.files.iter().map(|file| file.name.clone()).collect(),
            "scene" => document.scenes.iter().map(|scene| scene.name.clone()).collect(),
            "action" => owned(super::scenes::ACTIONS.into()),
            "mode" => owned(vec!["near", "far", "move", "slab", "atoms", "plane", "off"]),
            "property" => {
                owned("name selection style vector color opacity visible clipped unhide remove".split(' ').collect())
            }
            "what" if name == "plot" => {
                let files = self.scene().into_iter().flat_map(|scene| &scene.files);
                let values = files.flat_map(|file| file.structure.shown_values()).map(|value| value.name);
                owned(values.chain(document.measurements.iter().map(|item| &*item.name)).chain(["rmsd"]).collect())
            }
            _ if parameter.starts_with("selection") || ["name", "what"].contains(&parameter) => {
                document.names().map(String::from).chain(select::keywords().map(String::from)).collect()
            }
            _ => Vec::new(),
        };
        words.retain(|known| known.starts_with(word));
        words.sort_unstable();
        words.dedup();
        Completion { start: line.len() - word.len(), words }
    }
}

/// The entries of the folder that a path has got to. Those of folders end in a slash.
fn paths(typed: &str) -> Vec<String> {
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = path(if folder.is_empty() { "." } else { folder }).ok().and_then(|folder| folder.read_dir().ok());
    let spell = |entry: std::fs::DirEntry| {
        let slash = if entry.file_type().ok()?.is_dir() { "/" } else { "" };
        Some(format!("{folder}{}{slash}", entry.file_name().to_str().filter(|name| !name.starts_with('.'))?))
    };
    entries.into_iter().flatten().flatten().filter_map(spell).collect()
}

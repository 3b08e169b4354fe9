//! What commands tell.

use std::fmt;

use glam::DVec3;
use serde::Serialize;
use serde_json::json;

use super::{AlignmentQuality, CameraPose, Description, ListedInteraction};
use crate::model::to_six_figures;
use crate::parameter::Value;

/// What a command tells. It shows as the console's words for it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// The number of atoms in one copy of a selection.
    Count(usize),
    /// What a measurement gives.
    Measurement {
        /// Its name.
        name: String,
        /// Its value, unless one of its selections has no atoms in this frame.
        value: Option<f64>,
        /// `Å` or the file's own unit of length, `°` or `contacts`.
        unit: &'static str,
        /// The value as it is written in the picture.
        text: String,
        /// What it runs between.
        ends: String,
        /// Whether it runs to a periodic image other than the one that is shown.
        is_image: bool,
    },
    /// How well a file has been laid on another.
    Alignment {
        /// The name of the one that has moved.
        mobile: String,
        /// The name of the other.
        target: String,
        /// The figures.
        quality: AlignmentQuality,
    },
    /// The RMSD of two selections where they lie.
    Rmsd {
        /// In that unit.
        value: f64,
        /// `Å`, or the file's own unit of length.
        unit: &'static str,
        /// The value as it is written, with its unit.
        text: String,
        /// How many atoms each has.
        pairs: usize,
    },
    /// A ligand's interactions.
    Interactions {
        /// The name of their measurement.
        name: String,
        /// All of them, by kind.
        list: Vec<ListedInteraction>,
    },
    /// A map's value at an atom.
    MapValue {
        /// The map's name.
        map: String,
        /// The value, in the map's own units.
        value: f64,
    },
    /// How many crystal mates have been found.
    Mates {
        /// What they are called.
        name: String,
        /// Their number.
        count: usize,
    },
    /// What a setting is.
    Setting {
        /// Its name.
        name: String,
        /// Its value.
        value: Value,
    },
    /// What is known of an atom.
    Atom(Description),
    /// The residues of a selection.
    Residues(Vec<ListedResidue>),
    /// Where the camera is.
    Camera(CameraPose),
    /// Some numbers.
    Numbers {
        /// What they are.
        name: String,
        /// Their values.
        values: Vec<f64>,
    },
    /// Words that are no value, such as help or the name of a file that was saved.
    Note(String),
}

impl Answer {
    /// An object with its `value` and whatever else is known, unless it is a note.
    pub fn json(&self) -> Option<serde_json::Value> {
        Some(match self {
            Self::Count(atoms) => json!({"value": atoms, "unit": "atoms"}),
            Self::Measurement { name, value, unit, ends, is_image, .. } => {
                json!({"name": name, "value": value, "unit": unit, "between": ends, "periodic_image": is_image})
            }
            Self::Alignment { mobile, target, quality } => json!({
                "name": mobile, "target": target, "value": quality.rmsd, "unit": "Å",
                "pairs": quality.kept, "aligned": quality.pairs, "tm_score": quality.tm_score,
                "rmsd_of_all": quality.rmsd_of_all,
            }),
            Self::Rmsd { value, unit, pairs, .. } => json!({"value": value, "unit": unit, "pairs": pairs}),
            Self::Interactions { name, list } => {
                let list: Vec<_> = list.iter().map(ListedInteraction::json).collect();
                json!({"name": name, "value": list.len(), "unit": "interactions", "interactions": list})
            }
            Self::MapValue { map, value } => json!({"name": map, "value": value}),
            Self::Mates { name, count } => json!({"name": name, "value": count, "unit": "mates"}),
            Self::Setting { name, value } => json!({"name": name, "value": value}),
            Self::Atom(Description { title, facts }) => {
                json!({"name": title, "value": serde_json::Value::from_iter(facts.clone())})
            }
            Self::Residues(residues) => json!({"value": residues}),
            Self::Camera(pose) => json!({"value": pose}),
            Self::Numbers { name, values } => json!({"name": name, "value": values}),
            Self::Note(_) => return None,
        })
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(atoms) => write!(formatter, "{atoms} atoms"),
            Self::Measurement { name, value: None, text, .. } => write!(formatter, "{name}: {text}"),
            Self::Measurement { name, text, ends, is_image: true, .. } => {
                write!(formatter, "{name}: {text} ({ends}), to a periodic image that is not shown")
            }
            Self::Measurement { name, text, ends, .. } => write!(formatter, "{name}: {text} ({ends})"),
            Self::Alignment { mobile, target, quality } => write!(formatter, "{mobile} on {target}: {quality}"),
            Self::Rmsd { text, pairs, .. } => write!(formatter, "RMSD {text}, {pairs} pairs"),
            Self::Interactions { name, list } => {
                write!(formatter, "{name}: {} interaction{}", list.len(), if list.len() == 1 { "" } else { "s" })?;
                list.iter().try_for_each(|listed| write!(formatter, "\n  {listed}"))
            }
            Self::MapValue { map, value } => write!(formatter, "{map}: {}", to_six_figures(*value as f32)),
            Self::Mates { name, count: 1 } => write!(formatter, "{name}: 1 crystal mate"),
            Self::Mates { name, count } => write!(formatter, "{name}: {count} crystal mates"),
            Self::Setting { name, value } => write!(formatter, "{name}: {value}"),
            Self::Atom(Description { title, facts }) => {
                formatter.write_str(title)?;
                facts.iter().try_for_each(|(name, text)| write!(formatter, "\n  {name:<12} {text}"))
            }
            Self::Residues(residues) => {
                write!(formatter, "{} residues", residues.len())?;
                residues.chunk_by(|a, b| (&a.file, &a.chain) == (&b.file, &b.chain)).try_for_each(|run| {
                    let ListedResidue { file, chain, entity, .. } = &run[0];
                    let entity = if entity.is_empty() { String::new() } else { format!(" ({entity})") };
                    let names: Vec<_> = run.iter().map(ToString::to_string).collect();
                    write!(formatter, "\n  {}{entity}: {}", format!("{file} {chain}").trim_end(), names.join(", "))
                })
            }
            Self::Camera(CameraPose { eye, target, up }) => {
                let [eye, target, up] = [eye, target, up].map(|DVec3 { x, y, z }| format!("{x:.4} {y:.4} {z:.4}"));
                write!(formatter, "camera {eye}, {target}, {up}")
            }
            Self::Numbers { name, values } => {
                write!(
                    formatter,
                    "{name} ({})",
                    Vec::from_iter(values.iter().map(|value| format!("{value:.6}"))).join(", ")
                )
            }
            Self::Note(words) => formatter.write_str(words),
        }
    }
}

/// A residue that has atoms in a selection.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ListedResidue {
    /// The name of its file.
    pub file: String,
    /// Its chain, or else its segment.
    pub chain: String,
    /// The name of its polymer's entity, if the file gives one.
    pub entity: String,
    /// Its name.
    pub name: String,
    /// Its one-letter code, if it is in a polymer.
    pub code: Option<char>,
    /// Its number.
    pub number: i32,
    /// Its insertion code.
    pub insertion: Option<char>,
    /// How many of its atoms are selected.
    pub atoms: usize,
}

impl fmt::Display for ListedResidue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}", self.name, self.number, String::from_iter(self.insertion))
    }
}

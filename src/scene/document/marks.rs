//! What is measured, written and plotted at atoms. An edit gives their selections as text.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Selection, is_default};
use crate::model::LengthUnit;
use crate::parameter::{Colour, parameters};
use crate::scene::palette;

/// What is measured.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MeasurementKind<S = Selection> {
    /// A distance, angle or dihedral, by two, three or four selections. Several atoms stand for their centroid.
    Points(Vec<S>),
    /// The least distance between the atoms of two selections.
    Clearance([S; 2]),
    /// The polar contacts between two selections.
    Contacts([S; 2]),
    /// The interactions of a ligand, which comes first, with its partners, by kind.
    Interactions([S; 2]),
    /// All pairs of atoms within a distance, and their mean length.
    Pairs {
        /// A pair has an atom of each.
        sides: [S; 2],
        /// The distance.
        cutoff: Cutoff,
        /// Whether only polar contacts count.
        polar: bool,
    },
}

/// A distance, in the unit of the file that it applies to.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cutoff(pub f64);

/// No document holds a NaN.
impl Eq for Cutoff {}

impl Hash for Cutoff {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl<S> MeasurementKind<S> {
    /// The unit of its value.
    pub fn unit(&self, length: LengthUnit) -> &'static str {
        match self {
            Self::Points(points) if points.len() > 2 => "°",
            Self::Points(_) | Self::Clearance(_) | Self::Pairs { .. } => length.symbol(),
            Self::Contacts(_) => "contacts",
            Self::Interactions(_) => "interactions",
        }
    }

    /// Its selections.
    pub fn selections(&self) -> &[S] {
        match self {
            Self::Points(selections) => selections,
            Self::Clearance(sides) | Self::Contacts(sides) | Self::Interactions(sides) | Self::Pairs { sides, .. } => {
                sides
            }
        }
    }

    /// The same with each selection converted.
    pub fn try_map<T, E>(&self, convert: impl Fn(&S) -> Result<T, E>) -> Result<MeasurementKind<T>, E> {
        Ok(match self {
            Self::Points(points) => MeasurementKind::Points(points.iter().map(convert).collect::<Result<_, _>>()?),
            Self::Clearance([first, second]) => MeasurementKind::Clearance([convert(first)?, convert(second)?]),
            Self::Contacts([first, second]) => MeasurementKind::Contacts([convert(first)?, convert(second)?]),
            Self::Interactions([first, second]) => MeasurementKind::Interactions([convert(first)?, convert(second)?]),
            &Self::Pairs { sides: [ref first, ref second], cutoff, polar } => {
                MeasurementKind::Pairs { sides: [convert(first)?, convert(second)?], cutoff, polar }
            }
        })
    }
}

/// Something measured, drawn dashed and labelled.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Measurement {
    /// A word that stands for it in commands.
    pub name: String,
    /// What it measures.
    pub kind: MeasurementKind,
    /// Whether it runs between the atoms where they are shown, even in a periodic box.
    #[serde(default)]
    pub as_shown: bool,
    /// How it is drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: MeasurementStyle,
}

parameters! {
    /// How the lines of a measurement are drawn.
    pub struct DashParameters {
        /// The colour of a measurement's dashes
        dash_color: Colour = palette::DASHES, "Colour", also "dash_colour";
        /// The radius of dashes, in Å
        dash_radius: f32 = 0.055, "Radius", from 0.005 to 10;
        /// The length of a dash, in Å
        dash_length: f32 = 0.168, "Length", from 0.01 to 100;
        /// The gap between dashes, in Å; with 0 the line is solid
        dash_gap: f32 = 0.252, "Gap", from 0 to 2;
        /// Off to draw a measurement without its numbers
        dash_labels: bool = true, "Write the values";
    }
}

impl DashParameters {
    /// Those of a new measurement. A long one is seen from afar, so it gets larger dashes unless a size has been set.
    pub(in crate::scene) fn for_length(self, angstroms: f32) -> Self {
        const MAX_USUAL_LENGTH: f32 = 10.0;
        const MAX_SCALE: f32 = 100.0;
        const MAX_GAP: f32 = 2.0;
        if self != (Self { dash_color: self.dash_color, dash_labels: self.dash_labels, ..Self::default() }) {
            return self;
        }
        let scale = (angstroms / MAX_USUAL_LENGTH).ceil().clamp(1.0, MAX_SCALE);
        Self {
            dash_radius: scale * self.dash_radius,
            dash_length: scale * self.dash_length,
            dash_gap: MAX_GAP.min(scale * self.dash_gap),
            ..self
        }
    }
}

/// How a measurement is drawn.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct MeasurementStyle {
    /// Whether it is left out of the picture.
    pub is_hidden: bool,
    /// Its lines.
    pub dashes: DashParameters,
    /// The colour of its numbers, unless it is that of all labels.
    pub label_colour: Option<Colour>,
    /// The numbers that have been moved, by their order among its numbers.
    pub label_offsets: BTreeMap<usize, LabelOffset>,
}

/// What a label says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caption {
    /// Nothing: it takes earlier labels away.
    None,
    /// Each residue's name and number.
    Residue,
    /// Each atom's name.
    Atom,
    /// Each atom's element.
    Element,
    /// Each atom's value in a column.
    Column(String),
    /// These words, once, in the middle of the atoms.
    Text(String),
    /// Words with fields in braces, such as `{oneletter}{resi}`.
    Template(String),
}

impl Caption {
    /// Each residue's one-letter code and number.
    pub fn one_letter() -> Self {
        Self::Template("{oneletter}{resi}".into())
    }
}

/// Texts at some atoms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The atoms.
    pub selection: Selection,
    /// What is written there.
    pub caption: Caption,
}

/// From what a label names to the label's middle, in pixels of a picture that is 720 high.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LabelOffset {
    /// To the right.
    pub right: i16,
    /// Upwards.
    pub up: i16,
}

/// What a label can be given. With none, it has what the program chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelProperty {
    /// The colour of its letters.
    Colour(Option<Colour>),
    /// Its place.
    Offset(Option<LabelOffset>),
}

/// A property of the labels that name any of some atoms. Where rules overlap, the later one counts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelRule {
    /// The atoms.
    pub selection: Selection,
    /// What their labels are given.
    pub property: LabelProperty,
}

/// Something that can be plotted over the frames.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity<S = Selection> {
    /// The measurement of this name. For polar contacts, their number.
    Measurement(String),
    /// The RMSD of a selection from frame 0, after a least-squares fit.
    Rmsd(S),
    /// The number of this name that each frame has, such as its energy, in the file of a selection.
    Value(String, S),
}

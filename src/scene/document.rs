//! What is open and how it is shown, as plain values. Undo, redo and sessions copy it whole.
//!
//! Selections are kept as text, with named selections written out, so that redefining a name changes nothing that was
//! made from it. They are evaluated anew for each frame. One that ends in `@3` means copy 3 of its atoms, wherever a
//! place is needed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Colour, Colouring, Stage};
use crate::parameter::choices;
use crate::shapes::Style;

/// Everything that decides the picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    /// The open structures.
    pub files: Vec<File>,
    /// The open density maps.
    pub maps: Vec<MapView>,
    /// The frame, from 0. A file that has fewer shows its last.
    pub frame: usize,
    /// What is drawn. Where layers of one style overlap, the later one counts.
    pub layers: Vec<Layer>,
    /// The named selections. The current one is `sele`.
    pub selections: BTreeMap<String, String>,
    /// Whether the window highlights the current selection.
    pub highlight: bool,
    /// Distances, angles, dihedrals and polar contacts.
    pub measurements: Vec<Measurement>,
    /// Texts at atoms and residues.
    pub labels: Vec<Label>,
    /// What is plotted over the frames.
    pub plots: Vec<Quantity>,
    /// How it is all looked at.
    pub stage: Stage,
}

/// An open structure, with any trajectories.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// A word that stands for it in commands and selections.
    pub name: String,
    /// Where it is read from.
    pub input: DataSource,
    /// A biological assembly's ID, or none for the atoms as written.
    pub assembly: Option<String>,
    /// How many copies of the cell lie along each of its edges.
    pub replicate: [u32; 3],
    /// Whether the studio look draws its cell.
    pub cell: bool,
    /// What is done to each frame's atoms.
    pub treatment: Modifiers,
    /// What its numeric types stand for.
    pub types: BTreeMap<u16, ParticleType>,
    /// Colours that override those of the layers, oldest first.
    pub tints: Vec<Tint>,
    /// Atoms switched off and on again, whatever their layers, oldest first.
    pub switches: Vec<Switch>,
}

/// Where data comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DataSource {
    /// A structure and then its trajectories, or a map. None means the built-in scene.
    pub paths: Vec<PathBuf>,
    /// The name of the first file's format, where its name and content are not to decide.
    pub format: Option<String>,
    /// Tells one opening of these paths from another, so that opening them again reads them again.
    #[serde(skip)]
    pub opening: u64,
}

/// What is done to the atoms of each frame, in this order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modifiers {
    /// Molecules that the cell's faces have split are joined.
    pub whole: bool,
    /// All atoms are shifted so that these lie in the middle of the cell.
    pub centre: Option<String>,
    /// Atoms, or whole molecules, are brought into the cell.
    pub wrap: bool,
    /// All atoms are turned and shifted so that these lie on their places in frame 0.
    pub fit: Option<String>,
}

/// What a numeric type stands for. Whatever is left out follows from the element, or stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParticleType {
    /// An element's symbol.
    pub element: Option<String>,
    /// The spacefill radius in angstroms.
    pub radius: Option<f32>,
    /// The colour.
    pub colour: Option<Colour>,
}

/// A colouring of some atoms in every layer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tint {
    /// The atoms.
    pub selection: String,
    /// Their colours.
    pub colouring: Colouring,
    /// Counts up from 1, for [`Layer::tinted_after`].
    pub number: u32,
}

/// Switches some atoms off or on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// The atoms.
    pub selection: String,
    /// Whether they may be drawn.
    pub on: bool,
}

/// Some atoms of one file in one style.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// What a list calls it, such as "Ligands" or the selection as it was typed.
    pub title: String,
    /// The name of its file.
    pub file: String,
    /// Its atoms.
    pub selection: String,
    /// Atoms that have since been hidden from it.
    pub except: Vec<String>,
    /// How they are drawn.
    pub style: Style,
    /// Their colours.
    pub colouring: Colouring,
    /// Only tints with a greater number override those colours, so that whichever was chosen last is seen.
    pub tinted_after: u32,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
}

choices! {
    /// How a map's contour is drawn.
    MapStyle "map style" {
        Surface "surface" "A solid surface",
        Mesh "mesh" "A wire mesh",
    }
}

/// An open density map and its contour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapView {
    /// A word that stands for it in commands.
    pub name: String,
    /// Where it is read from.
    pub input: DataSource,
    /// The contour's level, in the map's own units.
    pub level: f32,
    /// How the contour is drawn.
    pub style: MapStyle,
    /// Its colour.
    pub colour: Colour,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// A selection, and how far from its atoms the contour reaches.
    pub near: Option<(String, f32)>,
}

/// What is measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MeasurementKind {
    /// A distance, angle or dihedral, by two, three or four selections. Several atoms stand for their centroid.
    Points(Vec<String>),
    /// The least distance between the atoms of two selections.
    Clearance([String; 2]),
    /// The polar contacts between two selections.
    Contacts([String; 2]),
}

/// Something measured, drawn dashed and labelled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// A word that stands for it in commands.
    pub name: String,
    /// What it measures.
    pub gauge: MeasurementKind,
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
}

/// Texts at some atoms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The atoms.
    pub selection: String,
    /// What is written there.
    pub caption: Caption,
}

/// Something that can be plotted over the frames.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    /// The measurement of this name. For polar contacts, their number.
    Measurement(String),
    /// The RMSD of a selection from frame 0, after a least-squares fit.
    Rmsd(String),
}

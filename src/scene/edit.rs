//! The changes that can be made to a document. Each is one step of undo.
//!
//! Selections are given as they were typed. Where a `file` may be left out, the edit goes to each file that it suits.

use std::str::FromStr;

use glam::DVec3;

use super::{
    CameraMotion, CameraPose, Caption, Colouring, ElementPair, FieldColouring, FitPlane, LabelOffset, LatticeDirection,
    MapStyle, MapZone, MeasurementKind, ParticleType, Property, Quantity, SharedPart,
};
use crate::analysis::{Boundary, CellShape};
use crate::model::MapKind;
use crate::parameter::{Colour, Value, ValueType};
use crate::shapes::Style;

/// A change to the document.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Edit {
    /// Removes the file, map, measurement or named selection of this name, or `all`.
    Delete(String),
    /// Gives a file or a named selection another name.
    Rename { name: String, new_name: String },
    /// Changes the atoms themselves.
    Atoms(AtomEdit),
    /// Shows another frame.
    Frame(FrameIndex),
    /// Keeps one file at a frame, or lets it follow the document's again.
    FileFrame { file: String, frame: Option<FrameIndex> },
    /// Draws all frames of a file at once, or only the one that it is at.
    AllFrames { file: Option<String>, on: bool },
    /// Sorts or steps through the poses of a file, or of the first that has any.
    Poses { file: Option<String>, change: PoseChange },
    /// Moves the file or the map of this name.
    Move(String, Motion),
    /// Gives the file or the map `to` the transform of the one `from`.
    CopyTransform { from: String, to: String },
    /// Opens a file once more under a name, as it is placed and at the frame that it shows.
    CopyFile { file: String, name: Option<String> },
    /// Lays each other file that has residues in `mobile` on a target, or else on the first polymer.
    Align { mobile: String, target: Option<String>, method: AlignBy },
    /// Shows a biological assembly, or the atoms as written.
    Assembly { file: Option<String>, id: Option<String> },
    /// Shows periodic copies of the cell.
    Replicate { file: Option<String>, counts: [u32; 3] },
    /// Shows those crystal mates of a file that have an atom within a cutoff of a selection, as a file of this name.
    Mates { name: String, file: String, selection: String, cutoff: f32 },
    /// Changes how the cell is shown, or what is done to each frame.
    Periodic { file: Option<String>, change: Periodic },
    /// Sets the longest bond between two elements, or leaves it to their covalent radii.
    BondCutoff { file: Option<String>, pair: ElementPair, length: Option<f64> },
    /// Says what a numeric type stands for.
    Type { file: Option<String>, number: u16, particle: ParticleType, colour: Option<Colour> },

    /// Draws atoms in a style too, in a layer of their own.
    Show { style: Style, selection: String },
    /// Draws an arrow at each atom, in a layer of its own: of a vector, or of the file's first. `scale` is the length of
    /// the arrow of a unit vector, unless the longest are to be a little longer than the atoms are apart.
    Arrows { vector: Option<String>, selection: String, scale: Option<f64> },
    /// Colours atoms by their lattice, and hides those of the lattice that most of them have.
    Defects { selection: String },
    /// Draws atoms in this style and no other.
    ShowAs { style: Style, selection: String },
    /// Takes atoms out of the layers of one style, or of all.
    Hide { style: Option<Style>, selection: String },
    /// Changes the layer at this index of [`super::Document::layers`].
    Layer(usize, LayerChange),
    /// Gives atoms a property in the layers of one style, or of all. With no selection, that holds for the files that
    /// are opened later too. The name of a map gives that map a colour or an opacity.
    Rule { style: Option<Style>, selection: Option<String>, property: Property },
    /// The same for all atoms, now and later, wherever no such rule says otherwise.
    DefaultRule { style: Option<Style>, property: Property },
    /// Removes the rule at this index of [`super::Document::rules`].
    RemoveRule(usize),
    /// Switches atoms, or the map or measurement of this name, on or off. Their layers stay as they are.
    Enable { selection: String, on: bool },
    /// Switches these atoms on, and all others off.
    Isolate(String),
    /// Draws a map once more, under a name of its own.
    CopyMap { map: String, name: String },
    /// Changes the map of this name, or `all`.
    Map(String, MapChange),

    /// Makes atoms the current selection, `sele`, and perhaps gives them a name too.
    Select { name: Option<String>, selection: String },
    /// Adds atoms to the current selection, or takes them out if it holds them all.
    Toggle(String),
    /// Empties the current selection.
    Deselect,
    /// Adds a measurement, or replaces the one of this name.
    Measure { name: Option<String>, kind: MeasurementKind<String> },
    /// Measures a ligand's interactions with its partners, or else with its receptor. To show its site is also to draw
    /// and label the residues around it, and to aim the camera there.
    Interactions { name: Option<String>, ligand: String, partners: Option<String>, shows_site: bool },
    /// Shows the wall of the pocket around a ligand, cut open.
    Pocket(String),
    /// Has a measurement run between its atoms where they are shown, or else across the faces of a periodic box.
    MeasureAsShown { name: String, on: bool },
    /// Labels atoms, or with [`Caption::None`] takes their labels away.
    Label { selection: String, caption: Caption },
    /// Colours the labels of some atoms, the numbers of the measurement of this name, or else all of both.
    LabelColour { selection: Option<String>, colour: Option<Colour> },
    /// Moves the labels of some atoms, or the numbers of the measurement of this name: all, or one by its order. With no
    /// offset, the program places them again.
    MoveLabel { selection: String, number: Option<usize>, offset: Option<LabelOffset> },
    /// Changes the field of [`super::DashParameters`] that has this name, for one measurement or else for all.
    Dashes { measurement: Option<String>, name: &'static str, value: Value },
    /// Adds a plot.
    Plot(Quantity<String>),
    /// Removes the plot at this index of [`super::Document::plots`], or all plots.
    Unplot(Option<usize>),

    /// Stores, recalls or changes a scene.
    Scene(SceneChange),
    /// Changes the steps of the movie.
    Movie(MovieChange),

    /// Moves the camera.
    Aim(Aim),
    /// Changes the clipping.
    Clip(ClipChange),
    /// Changes the field of [`super::ViewSettings`] or [`super::PictureSettings`] that has this name.
    Set(&'static str, Value),
}

impl Edit {
    /// Shows the site of a ligand in its receptor.
    pub fn site(ligand: impl Into<String>) -> Self {
        Self::Interactions { name: None, ligand: ligand.into(), partners: None, shows_site: true }
    }

    /// Colours atoms in every layer, or a map.
    pub fn colour(colouring: Colouring, selection: impl Into<String>) -> Self {
        Self::Rule { style: None, selection: Some(selection.into()), property: Property::Colouring(Some(colouring)) }
    }

    /// Changes the field of [`super::ViewSettings`] or [`super::PictureSettings`] that has a name.
    pub fn set(name: &'static str, value: impl ValueType) -> Self {
        Self::Set(name, value.into_value())
    }
}

/// Which frame of a trajectory, or which model of a file that has several.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrameIndex {
    /// Counted from 0.
    Number(usize),
    /// The last whole one.
    Last,
}

impl FromStr for FrameIndex {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "last" => Ok(Self::Last),
            _ => text.parse().map(Self::Number).map_err(|_| "expected a frame number, from 0, or `last`"),
        }
    }
}

/// A change to the atoms of files. It is kept in the document, and the files stay as they are.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum AtomEdit {
    /// Removes atoms, and closes a file that has no others.
    Remove(String),
    /// Makes a file of some atoms of another, which look as they did. To extract them is to remove them there.
    Create { name: String, selection: String, frames: CopiedFrames, extracts: bool },
    /// Gives atoms the values of some [`super::Formula::assignments`].
    Alter { selection: String, assignments: String },
    /// Has the secondary structure of these atoms' files computed, whatever they state.
    ComputeSecondary(String),
    /// Bonds each atom of one selection to each of another, or with an order of 0, breaks the bonds between them.
    Bond { sides: [String; 2], order: u8 },
    /// Adds a point to the pseudoatoms of a name: at a position, or else amid some atoms, or else at the camera's target.
    Pseudoatom { name: String, selection: Option<String>, position: Option<DVec3>, radius: f32 },
}

/// The frames that a new file has of the one that it is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CopiedFrames {
    /// Whichever that one shows.
    All,
    /// Only this.
    One(FrameIndex),
}

/// A change to [`super::File::cell`], to [`super::File::boundary`] or to a field of [`super::Modifiers`].
#[derive(Debug, Clone, PartialEq)]
pub enum Periodic {
    /// Draws the cell.
    Cell(bool),
    /// Says how the picture ends at the cell's faces.
    Boundary(Boundary),
    /// Makes molecules whole.
    Whole(bool),
    /// Brings atoms into the cell, in the shape that it is drawn in.
    Wrap(bool),
    /// Brings atoms into the cell in this shape.
    WrapAs(CellShape),
    /// Keeps a selection in the middle of the cell.
    Centre(Option<String>),
    /// Fits a selection onto frame 0, freely or in a plane.
    Fit(Option<String>, Option<FitPlane>),
    /// Keeps the fit to a plane, or frees it.
    FitPlane(Option<FitPlane>),
}

/// A change to one layer.
#[derive(Debug, Clone, PartialEq)]
pub enum LayerChange {
    /// Gives it other atoms.
    Selection(String),
    /// Keeps only those of its atoms that a selection holds too.
    Narrow(String),
    /// Gives it back one of the selections that have been hidden from it, counted from 0, or all.
    Unhide(Option<usize>),
    /// Gives it another name.
    Title(String),
    /// Gives it another style.
    Style(Style),
    /// Gives its arrows a vector, and the scale that suits that in the current frame.
    Vector(String),
    /// Gives it other colours, another opacity or another size.
    Property {
        /// What it is given.
        property: Property,
        /// Those of its atoms that are given it, unless that is all.
        selection: Option<String>,
    },
    /// Makes its atoms the current selection.
    Select,
    /// Fills the frame with its atoms, with a margin in angstroms.
    Zoom(f64),
    /// Shows or hides it.
    Visible(bool),
    /// Lets the slab and the free plane cut it, or not.
    Clipped(bool),
    /// Removes it.
    Remove,
}

/// A change to a map's contour.
#[derive(Debug, Clone, PartialEq)]
pub enum MapChange {
    /// Sets the level, in the map's own units.
    Level(f32),
    /// Sets the level, in standard deviations above the mean.
    Sigmas(f32),
    /// Draws it as a surface or a mesh.
    Style(MapStyle),
    /// Gives it another colour.
    Colour(Colour),
    /// Colours it by the values of another map.
    Colouring(FieldColouring),
    /// Draws a second contour at the opposite level in a colour, or takes it away.
    Negative(Option<Colour>),
    /// Gives it the level, the style and the colours with which maps of a kind open.
    Kind(MapKind),
    /// Keeps it within a distance of the centre of view, in place of any zone; or shows its file's box.
    Radius(Option<f32>),
    /// Gives it another opacity, from 0 to 1.
    Opacity(f32),
    /// Keeps it within a distance of a selection, or shows all of it.
    Zone(Option<MapZone<String>>),
    /// Changes that distance.
    Reach(f32),
    /// Changes the field of [`super::MapParameters`] that has this name.
    Parameter(&'static str, Value),
}

/// Something that is done with the stored scenes.
#[derive(Debug, Clone, PartialEq)]
pub enum SceneChange {
    /// Stores what is shown: in place of the scene of this name, or as a new one.
    Store(Option<String>),
    /// Shows the scene of this name.
    Recall(String),
    /// Shows the scene that lies so many places after the last that was stored or recalled, going round at the ends.
    Step(isize),
    /// Gives a scene another name.
    Rename {
        /// The one that it has.
        name: String,
        /// The one that it gets.
        new_name: String,
    },
    /// Removes the scene of this name, or all, and the flights to it.
    Delete(Option<String>),
    /// Gives the scene of this name, or all, a part of how the document is looked at.
    Share(Option<String>, SharedPart),
}

/// A change to the steps of the movie, which are counted from 0.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum MovieChange {
    /// Adds a step at the end. Its length follows from its motion, unless it is given.
    Add { motion: CameraMotion, seconds: Option<f32> },
    /// Changes a step's length, its angle or both.
    Set { index: usize, seconds: Option<f32>, degrees: Option<f32> },
    /// Gives a step another place.
    Move { index: usize, to: usize },
    /// Removes a step, or all.
    Remove(Option<usize>),
}

/// A move of the camera.
#[derive(Debug, Clone, PartialEq)]
pub enum Aim {
    /// To the first view of all that is drawn.
    Reset,
    /// So that atoms, or the measurement of this name, fill the frame with a margin in angstroms, without turning.
    Zoom(String, f64),
    /// So that atoms fill the frame, along their principal axes.
    Orient(String),
    /// So that atoms are in the middle, without turning or zooming.
    Centre(String),
    /// So that a point is in the middle.
    CentreAt(DVec3),
    /// So that it looks at the target from a direction, and perhaps with another up. Both are unit vectors.
    From(DVec3, Option<DVec3>),
    /// The same from a direction of a crystal, and with no perspective.
    Along {
        /// The direction.
        direction: LatticeDirection,
        /// The file whose cell it is in, unless that is the first that has one.
        file: Option<String>,
    },
    /// About an axis of the picture, given as a unit vector, so that the scene turns by some degrees.
    Turn(DVec3, f64),
    /// Along the axes of the picture, so that the scene shifts by so many angstroms.
    Move(DVec3),
    /// To an eye, a target and a direction that is up.
    Place(CameraPose),
}

/// A change to the clipping.
#[derive(Debug, Clone, PartialEq)]
pub enum ClipChange {
    /// Sets the slab, as in [`super::ViewState::slab`].
    Slab(Option<[f64; 2]>),
    /// Moves the slab's front and back away from the eye by so many angstroms. A new slab starts around all there is.
    Shift([f64; 2]),
    /// Sets the slab so that nothing covers a selection.
    Around(String),
    /// Sets the free plane, as in [`super::ViewState::cut`].
    Plane(Option<[f64; 4]>),
    /// Puts the free plane through the target, and cuts away the side that faces the eye.
    PlaneHere,
    /// Removes the slab and the plane.
    Off,
}

/// Something that is done with the table of a file's poses.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum PoseChange {
    /// Sorts it by the score of a name, or by the first.
    Sort { score: Option<String>, is_descending: bool },
    /// Gives it the order of the file again.
    Unsort,
    /// Shows the pose in a row.
    Show(FrameIndex),
    /// Shows the pose so many rows on, no further than the ends.
    Step(isize),
}

/// How the residues of two files are paired.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AlignBy {
    /// By their sequences.
    Sequence,
    /// By the shapes of their chains.
    Shape,
    /// By their sequences, unless those are unrelated.
    Either,
}

/// A change to the transform of a file or a map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    /// Shifts it by so many angstroms.
    Translate(DVec3),
    /// Turns it about its middle: about an axis of the scene, given as a unit vector, by some degrees.
    Rotate(DVec3, f64),
    /// The same about a point of the scene.
    RotateAbout {
        /// A unit vector.
        axis: DVec3,
        /// The angle.
        degrees: f64,
        /// The point.
        origin: DVec3,
    },
    /// Puts it back where it is written.
    Reset,
}

//! An open structure: where it comes from, where it is placed, and what is done to its atoms.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Alignment, AtomChanges, Cutoff, DataSource, Document, ElementPair, PoseOrder, Selection};
use crate::analysis::{Boundary, CellShape};
use crate::parameter::{Colour, choices};

/// Stands for one file for as long as its document lasts, whatever is opened or closed beside it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

impl FileId {
    /// The id after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// An open structure, with any trajectories.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// What layers and selections know it by.
    pub id: FileId,
    /// A word that stands for it in commands and selections.
    pub name: String,
    /// Where its atoms come from.
    pub source: DataSource,
    /// The frame that it stays at, or none to follow the document's.
    pub frame: Option<usize>,
    /// Whether its other frames are drawn too.
    #[serde(default)]
    pub all_frames: bool,
    /// The order of its poses, unless it is that of its frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pose_order: Option<PoseOrder>,
    /// From its coordinates, and those of its copies, to those of the scene.
    pub transform: Transform,
    /// Which of its residues correspond to which of the file that it was last aligned on.
    pub alignment: Option<Arc<Alignment>>,
    /// A biological assembly's ID, or none for the atoms as written.
    pub assembly: Option<String>,
    /// How many copies of the cell lie along each of its edges.
    pub replicate: [u32; 3],
    /// If it stands for the crystal mates of its source, their operators, nearest first. They are then its only copies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mates: Vec<Transform>,
    /// The file that those are the mates of. For as long as that is open, they follow it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<FileId>,
    /// Whether the studio look draws its cell.
    pub cell: bool,
    /// How its picture ends at the cell's faces. Unless that is off it is drawn as a crystal, with named axes and sectors.
    #[serde(default = "Boundary::off")]
    pub boundary: Boundary,
    /// The longest bonds between some pairs of elements, in the scene.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cutoffs: BTreeMap<ElementPair, Cutoff>,
    /// What is done to each frame's atoms.
    pub modifiers: Modifiers,
    /// Its atoms that have been removed, altered or bonded.
    #[serde(default, skip_serializing_if = "AtomChanges::is_empty")]
    pub changes: AtomChanges,
    /// The columns that a program has given it, each with a value for every atom that it is written with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, DataSource>,
    /// What its numeric types stand for.
    pub types: BTreeMap<u16, ParticleType>,
    /// The colours of its numeric types. They are apart from the rest, so that a change builds no geometry.
    pub type_colours: BTreeMap<u16, Colour>,
    /// Atoms switched off and on again, whatever their layers, oldest first.
    pub switches: Vec<Switch>,
}

impl File {
    /// A file as it is written.
    pub fn new(id: FileId, name: String, source: DataSource) -> Self {
        Self {
            id,
            name,
            source,
            frame: None,
            all_frames: false,
            pose_order: None,
            transform: Transform::default(),
            alignment: None,
            assembly: None,
            replicate: [1; 3],
            mates: Vec::new(),
            model: None,
            cell: false,
            boundary: Boundary::Off,
            cutoffs: BTreeMap::new(),
            modifiers: Modifiers::default(),
            changes: AtomChanges::NONE,
            columns: BTreeMap::new(),
            types: BTreeMap::new(),
            type_colours: BTreeMap::new(),
            switches: Vec::new(),
        }
    }

    /// Whether it stands for the crystal mates of another file.
    pub fn is_mates(&self) -> bool {
        !self.mates.is_empty()
    }

    /// The operators of mates hold for atoms as they lie in their cell.
    pub(in crate::scene) fn check_can_have_mates(&self) -> Result<(), String> {
        if self.modifiers.fit.is_none() && self.modifiers.centre.is_none() {
            return Ok(());
        }
        Err(format!(
            "{} cannot both have crystal mates and be fitted or centred; `replicate` can show its images",
            self.name
        ))
    }

    /// Whether it is drawn as a crystal. Only the copies of its cell can be.
    pub fn is_crystal(&self) -> bool {
        self.boundary != Boundary::Off && self.assembly.is_none() && !self.is_mates()
    }

    /// Says what a numeric type stands for, in place of all that was said of it before.
    pub fn set_type(&mut self, number: u16, particle: ParticleType, colour: Option<Colour>) {
        self.types.remove(&number);
        self.types.extend((particle != ParticleType::default()).then_some((number, particle)));
        self.type_colours.remove(&number);
        self.type_colours.extend(colour.map(|colour| (number, colour)));
    }
}

impl Document {
    /// Gives crystal mates the place, the frame and the periodic repairs of their model.
    pub(in crate::scene) fn update_mates(&mut self) {
        for index in 0..self.files.len() {
            let Some(model) = self.model_of(&self.files[index]).cloned() else { continue };
            let mates = Arc::make_mut(&mut self.files[index]);
            mates.transform = model.transform;
            mates.frame = model.frame;
            mates.modifiers.whole = model.modifiers.whole;
            mates.modifiers.wrap = model.modifiers.wrap;
        }
    }

    /// The open file that another holds the crystal mates of.
    pub fn model_of(&self, mates: &File) -> Option<&Arc<File>> {
        Some(&self.files[self.file_index(mates.model?)?])
    }
}

/// A rigid transform: a rotation about the origin, and then a translation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// A unit quaternion.
    pub rotation: DQuat,
    /// In angstroms.
    pub translation: DVec3,
}

/// No document holds a NaN.
impl Eq for Transform {}

impl Hash for Transform {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        bytemuck::bytes_of(&self.matrix()).hash(hasher);
    }
}

impl Transform {
    /// That of a matrix which only turns and shifts.
    pub fn of_rigid(DAffine3 { matrix3, translation }: DAffine3) -> Self {
        Self { rotation: DQuat::from_mat3(&matrix3).normalize(), translation }
    }

    /// The same as a matrix.
    pub fn matrix(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.translation)
    }

    /// This transform, and then another.
    pub fn then(self, next: Self) -> Self {
        let rotation = (next.rotation * self.rotation).normalize();
        Self { rotation, translation: next.rotation * self.translation + next.translation }
    }
}

/// What is done to the atoms of each frame, in this order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modifiers {
    /// Molecules that the cell's faces have split are joined.
    pub whole: bool,
    /// All atoms are shifted so that these lie in the middle of the cell.
    pub centre: Option<Selection>,
    /// Atoms, or whole molecules, are brought into the cell, in this shape.
    pub wrap: Option<CellShape>,
    /// All atoms are turned and shifted so that these lie on their positions in frame 0.
    pub fit: Option<Selection>,
    /// The plane that the fit keeps to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit_plane: Option<FitPlane>,
}

choices! {
    /// A plane of a file's coordinates in which a fit turns and shifts its atoms, so that a membrane stays level.
    FitPlane "plane" {
        Xy "xy yx" "Turn only about z, and shift only along x and y, so that a membrane stays level",
        Yz "yz zy" "Turn only about x, and shift only along y and z",
        Xz "xz zx" "Turn only about y, and shift only along x and z",
    }
}

impl FitPlane {
    /// The axis that is at right angles to it.
    pub fn normal(self) -> DVec3 {
        match self {
            Self::Xy => DVec3::Z,
            Self::Yz => DVec3::X,
            Self::Xz => DVec3::Y,
        }
    }
}

/// The radii that a numeric type can be given, in the scene.
pub const RADII: std::ops::RangeInclusive<f32> = 0.01..=1e4;

/// What a numeric type stands for. Whatever is left out follows from the element, or stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParticleType {
    /// An element's symbol.
    pub element: Option<String>,
    /// The spacefill radius: in the scene, or in an edit, in the file's own unit.
    pub radius: Option<f32>,
}

/// No document holds a NaN.
impl Eq for ParticleType {}

impl Hash for ParticleType {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { element, radius } = self;
        (element, radius.map(f32::to_bits)).hash(hasher);
    }
}

/// Switches some atoms off or on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switch {
    /// The atoms.
    pub selection: Selection,
    /// Whether they may be drawn.
    pub on: bool,
}

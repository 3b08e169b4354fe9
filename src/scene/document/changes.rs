//! What has been done to the atoms of a file. The file itself stays as it is.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{RunValues, Selection};

/// Changes to atoms, which are known by their places in the file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct AtomChanges {
    /// The atoms that have been removed. Each selection reads this file alone, as it is written.
    pub removed: Vec<Selection>,
    /// The values that have been given to each field or column.
    pub altered: BTreeMap<String, RunValues<Datum>>,
    /// Whether the secondary structure is computed, although the file states it.
    pub computes_secondary: bool,
    /// The bonds that have been made or broken, each pair once.
    pub bonds: Vec<BondChange>,
}

impl AtomChanges {
    /// No changes.
    pub const NONE: Self =
        Self { removed: Vec::new(), altered: BTreeMap::new(), computes_secondary: false, bonds: Vec::new() };

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        *self == Self::NONE
    }
}

/// A bond that has been made or broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BondChange {
    /// The places of its atoms, the lower first.
    pub places: [u32; 2],
    /// From 1 to 3, or 4 for aromatic; or 0 for no bond.
    pub order: u8,
}

/// The value of an atom's field or column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Datum {
    /// A number. Those of a document are finite.
    Number(f64),
    /// A name.
    Text(String),
}

impl Datum {
    /// The number that it is, or spells.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
        }
    }
}

impl Hash for Datum {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Number(number) => number.to_bits().hash(hasher),
            Self::Text(text) => text.hash(hasher),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A point that can be drawn, labelled and measured from as an atom can.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pseudoatom {
    /// Where it is.
    pub position: Vec3,
    /// Its spacefill radius.
    pub radius: f32,
}

/// No document holds a NaN.
impl Eq for Pseudoatom {}

impl Hash for Pseudoatom {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.position.extend(self.radius).to_array().map(f32::to_bits).hash(hasher);
    }
}

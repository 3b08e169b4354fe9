//! Colour maps, and the rules that give each atom a colour.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FieldColouring, RunValues};
use crate::parameter::{Choice, Colour, choices};

choices! {
    /// Colours for numbers.
    ColourMap "colour map" {
        Viridis "viridis" "Purple through green to yellow",
        Cividis "cividis" "Blue to yellow, much the same to colour-blind eyes",
        Plasma "plasma" "Blue through pink to yellow",
        Inferno "inferno" "Black through red to yellow",
        Turbo "turbo rainbow" "A smooth rainbow",
        BlueWhiteRed "blue-white-red blue_white_red" "For values about a middle",
        RedWhiteBlue "red-white-blue red_white_blue" "The same reversed, as for charges",
        TealWhiteBrown "teal-white-brown teal_white_brown" "As for hydrophobicity, from polar to oily",
    }
}

impl ColourMap {
    /// 256 colours, from the lowest value to the highest.
    pub fn colours(self) -> Vec<Colour> {
        let (gradient, from, to) = match self {
            Self::Viridis => (colorous::VIRIDIS, 0.0, 1.0),
            Self::Cividis => (colorous::CIVIDIS, 0.0, 1.0),
            Self::Plasma => (colorous::PLASMA, 0.0, 1.0),
            Self::Inferno => (colorous::INFERNO, 0.0, 1.0),
            // The ends of these are too dark to be shaded.
            Self::Turbo => (colorous::TURBO, 0.08, 0.92),
            Self::BlueWhiteRed => (colorous::RED_BLUE, 0.92, 0.08),
            Self::RedWhiteBlue => (colorous::RED_BLUE, 0.08, 0.92),
            Self::TealWhiteBrown => (colorous::BROWN_GREEN, 0.84, 0.16),
        };
        (0..256)
            .map(|step| Colour(gradient.eval_continuous(from + (to - from) * f64::from(step) / 255.0).into_array()))
            .collect()
    }
}

choices! {
    /// A rule that colours atoms by what they are.
    Scheme "colour scheme" {
        Element "element atomic type" "By element, or by numeric type",
        Species "species" "By element, with a legend, and with no two elements of a file alike",
        Chain "chain chains" "By chain or segment",
        Residue "residue restype" "By kind of amino acid, by base, or else by the residue's name",
        Position "position rainbow chainbow" "By position along the chain, from blue to red",
        Structure "structure ss" "By secondary structure",
        Confidence "confidence plddt" "By pLDDT, in AlphaFold's bands",
        Copy "copy" "By copy of an assembly or of the cell",
        Distance "distance radial" "By distance from the centre",
        Chunk "chunk" "By chunk of a NanoEngineer-1 part",
        Part "part" "As a NanoEngineer-1 part says, else by element",
    }
}

/// What decides an atom's colour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    /// A rule.
    Scheme(Scheme),
    /// One colour for all.
    Uniform(Colour),
    /// One colour for carbons; other atoms go by element.
    Carbons(Colour),
    /// A map, the Coulomb potential or hydrophobicity.
    Field(FieldColouring),
    /// Each atom's own colour, by its place in its file.
    Listed(Arc<ListedColours>),
    /// A column of the file, or `x`, `y`, `z`, `count` or `resi`.
    Column {
        /// Its name.
        name: String,
        /// The colours.
        map: ColourMap,
        /// The values at the ends of the map. An edit that gives none takes those of the current frame, and keeps them.
        /// A column of words has none.
        range: Option<[f32; 2]>,
    },
}

/// Colours that have been given atom by atom.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ListedColours {
    /// What each run of atoms has been given.
    pub tints: RunValues<Tint>,
    /// The colours of elements, by their symbols, where they are not the usual ones.
    pub elements: BTreeMap<String, Colour>,
}

/// A colour for some atoms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tint {
    /// For all of them.
    All(Colour),
    /// For their carbons; the others go by element.
    Carbons(Colour),
}

impl Colouring {
    /// By a column, in the default colours and over the range of its values.
    pub fn by_column(name: &str) -> Self {
        Self::Column { name: name.into(), map: ColourMap::Viridis, range: None }
    }

    /// The name of the column that it goes by, if any.
    pub fn column(&self) -> Option<&str> {
        if let Self::Column { name, .. } = self { Some(name) } else { None }
    }
}

/// No document holds a NaN.
impl Eq for Colouring {}

impl Hash for Colouring {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Self::Scheme(scheme) => scheme.hash(hasher),
            Self::Uniform(colour) | Self::Carbons(colour) => colour.hash(hasher),
            Self::Field(colouring) => colouring.hash(hasher),
            Self::Listed(colours) => colours.hash(hasher),
            Self::Column { name, map, range } => (name, map, range.map(|ends| ends.map(f32::to_bits))).hash(hasher),
        }
    }
}

/// As `color` takes it.
impl fmt::Display for Colouring {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scheme(scheme) => formatter.write_str(scheme.name()),
            Self::Uniform(colour) => colour.fmt(formatter),
            Self::Carbons(colour) => write!(formatter, "carbons {colour}"),
            Self::Field(colouring) => colouring.field.fmt(formatter),
            Self::Listed(_) => formatter.write_str("atom by atom"),
            Self::Column { name, .. } => write!(formatter, "column {name}"),
        }
    }
}

/// The key to a colouring.
#[derive(Debug, Clone, PartialEq)]
pub struct Legend {
    /// What the colours stand for.
    pub title: String,
    /// The colours.
    pub key: LegendKey,
    /// Whether its ramp's end was chosen to leave the greatest values beyond it.
    pub is_open_ended: bool,
}

/// The colours of a legend.
#[derive(Debug, Clone, PartialEq)]
pub enum LegendKey {
    /// A colour map, and the values at its ends.
    Ramp(ColourMap, [f32; 2]),
    /// Named colours.
    Swatches(Vec<(String, Colour)>),
}

//! Colourings by a quantity that no file has as a column.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{ColourMap, Legend, LegendKey};

/// Such a quantity.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Field {
    /// The values of the open map that has this name.
    Map(String),
    /// The potential of the atoms' charges.
    Coulomb,
    /// That of each amino acid, on Kyte and Doolittle's scale.
    Hydrophobicity,
    /// The distance of each residue from those that it has been aligned with.
    Deviation,
}

impl Field {
    /// The one that a command names.
    pub fn named(text: &str) -> Option<Self> {
        match text {
            "coulomb" | "electrostatic" => Some(Self::Coulomb),
            "hydrophobicity" | "hydropathy" => Some(Self::Hydrophobicity),
            "deviation" => Some(Self::Deviation),
            _ => text.strip_prefix("map ").map(|name| Self::Map(name.trim().into())),
        }
    }
}

/// As `color` takes it.
impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Map(name) => write!(formatter, "map {name}"),
            Self::Coulomb => formatter.write_str("coulomb"),
            Self::Hydrophobicity => formatter.write_str("hydrophobicity"),
            Self::Deviation => formatter.write_str("deviation"),
        }
    }
}

/// A field through a colour map. What an edit leaves out is chosen to suit the field, and kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldColouring {
    /// The quantity.
    pub field: Field,
    /// The colours.
    pub map: Option<ColourMap>,
    /// The values at their ends.
    pub range: Option<[f32; 2]>,
}

impl From<Field> for FieldColouring {
    fn from(field: Field) -> Self {
        Self { field, map: None, range: None }
    }
}

impl Hash for FieldColouring {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { field, map, range } = self;
        (field, map, range.map(|ends| ends.map(f32::to_bits))).hash(hasher);
    }
}

impl FieldColouring {
    /// Its colours, and the values at their ends.
    pub fn ramp(&self) -> (ColourMap, [f32; 2]) {
        (self.map.unwrap_or(ColourMap::Viridis), self.range.unwrap_or([0.0, 1.0]))
    }

    /// Whether it goes by the map that has a name.
    pub fn is_by_map(&self, name: &str) -> bool {
        matches!(&self.field, Field::Map(own) if own == name)
    }

    /// Its key.
    pub fn legend(&self) -> Legend {
        let title = match &self.field {
            Field::Map(name) => name,
            Field::Coulomb => "Potential (kcal/mol/e)",
            Field::Hydrophobicity => "Hydrophobicity",
            Field::Deviation => "Deviation (Å)",
        };
        let (map, range) = self.ramp();
        Legend { title: title.into(), key: LegendKey::Ramp(map, range), is_open_ended: self.field == Field::Deviation }
    }
}

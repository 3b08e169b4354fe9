//! An open density map, and how its contour is drawn.

use serde::{Deserialize, Serialize};

use super::{DataSource, Selection, Transform};
use crate::parameter::{Colour, choices, parameters};

choices! {
    /// How a map's contour is drawn.
    MapStyle "map style" {
        Surface "surface" "A solid surface",
        Mesh "mesh" "A wire mesh",
    }
}

parameters! {
    /// The sizes of a contour that is drawn as a mesh.
    pub struct MapParameters {
        /// The width of a mesh's wires, as a multiple of the width that suits its map's voxels
        mesh_width: f32 = 1.0, "Wires", from 0.05 to 10;
    }
}

/// An open density map and its contour.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapView {
    /// A word that stands for it in commands.
    pub name: String,
    /// Where it is read from.
    pub source: DataSource,
    /// From its coordinates to those of the scene.
    pub transform: Transform,
    /// The contour's level, in the map's own units.
    pub level: f32,
    /// How the contour is drawn.
    pub style: MapStyle,
    /// Its sizes.
    pub parameters: MapParameters,
    /// Its colour.
    pub colour: Colour,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// Where it is drawn, unless that is everywhere.
    pub zone: Option<MapZone>,
}

/// The space near some atoms. An edit gives them as text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapZone<S = Selection> {
    /// The atoms.
    pub selection: S,
    /// How far from them it reaches, in angstroms.
    pub radius: f32,
}

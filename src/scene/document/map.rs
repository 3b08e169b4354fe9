//! An open density map, and how its contour is drawn.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{DataSource, FieldColouring, Selection, Transform, is_default};
use crate::model::Map;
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
    /// Which of its file's maps it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub index: usize,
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
    /// The colours that it has in place of its own, by the values of another map.
    pub colouring: Option<FieldColouring>,
    /// The colour of a second contour at the opposite level, if there is one.
    pub negative: Option<Colour>,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// The atoms that it is drawn near.
    pub zone: Option<MapZone>,
    /// With no zone, how far from the centre of view it is drawn, in angstroms. With neither, its file's box is drawn.
    pub radius: Option<f32>,
}

impl MapView {
    /// The radius that a crystal's map opens with.
    pub const DEFAULT_RADIUS: f32 = 12.0;

    /// Whether what is drawn of it depends on the centre of view.
    pub fn follows_view(&self) -> bool {
        self.visible && self.zone.is_none() && self.radius.is_some()
    }

    /// Its level, mirrored about the mean in a crystal, and else about zero.
    fn mirrored_level(&self, map: &Map) -> f32 {
        if map.is_crystallographic() { 2.0 * map.statistics().mean - self.level } else { -self.level }
    }

    /// The levels of its contour and of any second one. That is the lower, so that each sign keeps its colour.
    pub fn levels(&self, map: &Map) -> (f32, Option<f32>) {
        match self.negative.map(|_| self.mirrored_level(map)) {
            Some(mirrored) => (self.level.max(mirrored), Some(self.level.min(mirrored))),
            None => (self.level, None),
        }
    }

    /// Where the voxels within its contours are in the scene, or in a large map, an even sample of them.
    pub fn enclosed_points(&self, map: &Map) -> Vec<DVec3> {
        let (level, negative_level) = self.levels(map);
        self.points_where(map, |value| value > level || negative_level.is_some_and(|negative| value < negative))
    }

    /// The same for the voxels whose values pass a test.
    pub fn points_where(&self, map: &Map, test: impl Fn(f32) -> bool) -> Vec<DVec3> {
        let matrix = self.transform.matrix();
        map.points_where(test).into_iter().map(|point| matrix.transform_point3(point)).collect()
    }
}

/// The space near some atoms. An edit gives them as text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapZone<S = Selection> {
    /// The atoms.
    pub selection: S,
    /// How far from them it reaches, in angstroms.
    pub radius: f32,
}

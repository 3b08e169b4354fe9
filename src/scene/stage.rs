//! How a document is looked at.

use glam::{DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::Colour;
use crate::geometry::{Camera, Plane, Sphere};

/// The camera, the light and the clipping.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stage {
    /// The camera.
    #[serde(with = "StoredCamera")]
    pub camera: Camera,
    /// The studio look, or else the plain one.
    pub studio: bool,
    /// Whether the studio look draws outlines.
    pub outlines: bool,
    /// Whether the studio look draws legends.
    pub legends: bool,
    /// The background.
    pub background: Colour,
    /// Whether exported pictures leave the background out.
    pub transparent: bool,
    /// The height of labels, in pixels of a picture that is 720 high.
    pub label_size: f32,
    /// The front and back of the slab that is kept, as depths from the target. Negative is nearer.
    pub slab: Option<[f64; 2]>,
    /// The a, b, c and d of a plane that keeps the side where ax + by + cz + d is positive.
    pub cut: Option<[f64; 4]>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Camera")]
struct StoredCamera {
    #[serde(with = "as_array")]
    eye: DVec3,
    #[serde(with = "as_array")]
    target: DVec3,
    #[serde(with = "as_array")]
    up: DVec3,
    orthographic: bool,
}

mod as_array {
    use glam::DVec3;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(point: &DVec3, serializer: S) -> Result<S::Ok, S::Error> {
        point.to_array().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec3, D::Error> {
        Deserialize::deserialize(deserializer).map(DVec3::from_array)
    }
}

impl Stage {
    /// Whether a slab or a plane cuts anything away.
    pub fn is_clipped(&self) -> bool {
        self.slab.is_some() || self.cut.is_some()
    }

    /// The free clipping plane.
    pub fn plane(&self) -> Option<Plane> {
        self.cut.map(|cut| Plane::from_coefficients(DVec4::from_array(cut)))
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            camera: Camera::framing(Sphere { centre: DVec3::ZERO, radius: 10.0 }, 1.0),
            studio: true,
            outlines: false,
            legends: true,
            background: Colour::DARK,
            transparent: false,
            label_size: 16.0,
            slab: None,
            cut: None,
        }
    }
}

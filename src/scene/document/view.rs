//! How a document is looked at.

use glam::{DVec3, DVec4};
use serde::{Deserialize, Serialize};

use crate::geometry::{Camera, Plane, Sphere};
use crate::parameter::{Colour, parameters};
use crate::render::{Clip, Effects, Lighting, Look, View};

parameters! {
    /// The projection, the light and what is written on the picture.
    pub struct ViewSettings {
        /// The lighting and antialiasing
        look: Look = Look::Studio, "Quality";
        /// The lights of the studio look
        lighting: Lighting = Effects::DEFAULT.lighting, "Light";
        /// How dark the lamp's shadows are
        shadows: f32 = Effects::DEFAULT.shadows, "Shadows", from 0 to 1;
        /// The strength of the lamp's highlights
        gloss: f32 = Effects::DEFAULT.gloss, "Gloss", from 0 to 1;
        /// How far distant things fade to the background
        fog: f32 = Effects::DEFAULT.fog, "Fog", from 0 to 1;
        /// The colour behind the scene
        background: Colour = Colour::DARK, "Background", also "bg_rgb";
        /// Lightens the darkest colours before a dark background, so that black parts can be seen
        lighten_darks: bool = Effects::DEFAULT.lighten_darks, "Lighten dark colours";
        /// Off to export with no background
        opaque_background: bool = true, "Export the background", also "ray_opaque_background";
        /// On for an orthographic view
        orthoscopic: bool = false, "Orthographic", also "orthographic";
        /// Draws a line where one thing stands before another
        outlines: bool = false, "Outlines", also "ray_trace_mode";
        /// The width of outlines, in pixels of a picture that is 720 high
        outline_width: f32 = Effects::DEFAULT.outline_width, "Width", from 0.25 to 10;
        /// The colour of outlines
        outline_color: Colour = Effects::DEFAULT.outline_colour, "Colour", also "ray_trace_color";
        /// How many surfaces of a transparent layer show, one behind another
        transparency_layers: u32 = Effects::DEFAULT.transparency_layers, "Surfaces", from 1 to 4;
        /// Shows what the colours stand for, in exported pictures too
        legends: bool = true, "Legends";
        /// The height of labels, in pixels of a picture that is 720 high
        label_size: f32 = 16.0, "Label size", from 4 to 200;
    }
}

/// Where the camera is, and how it is turned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CameraPose {
    /// Where it is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// The direction that is up.
    pub up: DVec3,
}

impl From<Camera> for CameraPose {
    fn from(Camera { eye, target, up, .. }: Camera) -> Self {
        Self { eye, target, up }
    }
}

impl Default for CameraPose {
    fn default() -> Self {
        Camera::framing(Sphere { centre: DVec3::ZERO, radius: 10.0 }, 1.0).into()
    }
}

/// The camera, the clipping and the settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// Where the camera is.
    pub pose: CameraPose,
    /// The front and back of the slab that is kept, as depths from the target. Negative is nearer.
    pub slab: Option<[f64; 2]>,
    /// The a, b, c and d of a plane that keeps the side where ax + by + cz + d is positive.
    pub cut: Option<[f64; 4]>,
    /// What `set` changes.
    pub settings: ViewSettings,
}

impl ViewState {
    /// The camera.
    pub fn camera(&self) -> Camera {
        let CameraPose { eye, target, up } = self.pose;
        Camera { eye, target, up, orthographic: self.settings.orthoscopic }
    }

    /// What the renderer is asked for, at rest and at a size in pixels.
    pub fn view(&self, size: [u32; 2]) -> View {
        let ViewSettings { lighting, shadows, gloss, fog, lighten_darks, outline_width, transparency_layers, .. } =
            self.settings;
        let outline_colour = self.settings.outline_color;
        let [red, green, blue] = self.settings.background.0;
        View {
            background: [red, green, blue, u8::MAX],
            look: self.settings.look,
            outlines: self.settings.outlines,
            effects: Effects {
                lighting,
                shadows,
                fog,
                gloss,
                lighten_darks,
                outline_width,
                outline_colour,
                transparency_layers,
            },
            clip: Clip { slab: self.slab, plane: self.plane() },
            ..View::new(self.camera(), size)
        }
    }

    /// Keeps the picture of a scene that has been scaled about its origin.
    pub(in crate::scene) fn scale(&mut self, factor: f64) {
        self.pose.eye *= factor;
        self.pose.target *= factor;
        self.slab = self.slab.map(|depths| depths.map(|depth| depth * factor));
        self.cut = self.cut.map(|[a, b, c, d]| [a, b, c, d * factor]);
    }

    /// Whether a slab or a plane cuts anything away.
    pub fn is_clipped(&self) -> bool {
        self.slab.is_some() || self.cut.is_some()
    }

    /// The free clipping plane.
    pub fn plane(&self) -> Option<Plane> {
        self.cut.map(|cut| Plane::from_coefficients(DVec4::from_array(cut)))
    }
}

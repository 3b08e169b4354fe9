//! The studio look's lights and effects, and what each choice of lighting makes of them.

use glam::DVec3;

use super::opengl::program::Program;
use crate::parameter::{Colour, choices};

/// Towards the lamp, in eye space with depth in place of z: up, to the left and behind the eye.
pub(super) const LAMP_DIRECTION: DVec3 = DVec3::new(-0.40, 0.52, -0.76);

choices! {
    /// The lights of the studio look.
    Lighting "lighting" {
        Soft "soft default" "Light from the whole sky, and a lamp that casts soft shadows",
        Quick "quick" "The same with coarser shade, for long movies",
        Ambient "ambient" "Light from the whole sky alone, with no lamp, gloss or fog",
        Flat "flat" "Flat colours with a little shade, and outlines, in the manner of David Goodsell",
        Ink "ink" "Outlines alone around white shapes, as in a line drawing",
    }
}

/// The grey that black is lightened to before a dark background, as sRGB.
const BLACK_LEVEL: f32 = 0.27;

/// The settings of the studio look, of outlines and of transparency.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Effects {
    /// The lights.
    pub lighting: Lighting,
    /// How much of the lamp's light a shadow takes away, from 0 to 1.
    pub shadows: f32,
    /// How far the most distant things fade to the background, from 0 to 1.
    pub fog: f32,
    /// The strength of highlights, from 0 to 1.
    pub gloss: f32,
    /// Whether the darkest colours are lightened before a dark background.
    pub lighten_darks: bool,
    /// In pixels of a picture that is 720 high.
    pub outline_width: f32,
    /// The colour of outlines.
    pub outline_colour: Colour,
    /// How many surfaces of a transparent layer show, one behind another.
    pub transparency_layers: u32,
}

/// Intensities in linear light, as `shaders/lighting.glsl` describes them.
struct Lights {
    sky: f32,
    lamp: f32,
    headlight: f32,
    fill: f32,
    /// Before a dark background and a light one. Dark rims set pale things off from the latter.
    rim_darkness: [f32; 2],
    contrast: f32,
}

impl Lighting {
    /// Whether there is a lamp, and so shadows and gloss.
    pub fn has_lamp(self) -> bool {
        self.lights().lamp > 0.0
    }

    /// Whether there are outlines, whatever is set.
    pub fn has_outlines(self) -> bool {
        matches!(self, Self::Flat | Self::Ink)
    }

    /// Whether distant things fade.
    pub fn has_fog(self) -> bool {
        self != Self::Ambient
    }

    /// Whether dark colours can be lightened. Ambient light alone shows each colour as it is, and ink none.
    pub fn can_lighten(self) -> bool {
        !matches!(self, Self::Ambient | Self::Ink)
    }

    fn lights(self) -> Lights {
        let none = Lights { sky: 0.0, lamp: 0.0, headlight: 0.0, fill: 0.0, rim_darkness: [0.0; 2], contrast: 1.0 };
        match self {
            Self::Soft | Self::Quick => {
                Lights { sky: 0.55, lamp: 0.42, headlight: 0.18, fill: 0.02, rim_darkness: [0.25, 0.7], contrast: 1.85 }
            }
            Self::Ambient => Lights { sky: 1.0, ..none },
            Self::Flat | Self::Ink => Lights { sky: 0.7, fill: 0.4, ..none },
        }
    }
}

impl Effects {
    /// What holds until something is set.
    pub const DEFAULT: Self = Self {
        lighting: Lighting::Soft,
        shadows: 0.8,
        fog: 0.3,
        gloss: 0.5,
        lighten_darks: true,
        outline_width: 1.0,
        outline_colour: Colour::hex(0x101010),
        transparency_layers: 1,
    };

    pub(super) fn casts_shadows(&self) -> bool {
        self.lighting.has_lamp() && self.shadows > 0.0
    }

    /// The same for all effects that have the same light map.
    pub(super) fn of_light_map(&self) -> Self {
        Self { lighting: self.lighting, shadows: self.casts_shadows().into(), ..Self::DEFAULT }
    }

    /// Sets the uniforms of `lighting.glsl` in the active program.
    pub(super) fn bind(&self, program: &Program, is_background_light: bool) {
        let Lights { sky, lamp, headlight, fill, rim_darkness, contrast } = self.lighting.lights();
        let is_lightened = self.lighten_darks && self.lighting.can_lighten() && !is_background_light;
        program
            .float("black_level", if is_lightened { BLACK_LEVEL } else { 0.0 })
            .floats("lamp_direction", LAMP_DIRECTION.normalize().as_vec3().as_ref())
            .float("sky_intensity", sky)
            .float("lamp_intensity", lamp)
            .float("headlight_intensity", headlight)
            .float("fill_intensity", fill)
            .float("rim_darkness", rim_darkness[usize::from(is_background_light)])
            .float("contrast", contrast)
            .float("shadows", self.shadows)
            .float("gloss", self.gloss);
    }
}

/// How much care a light map gets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightQuality {
    /// The same as the next, at a lower resolution.
    Draft {
        has_gpu: bool,
    },
    /// Each texel of a square of four gathers a quarter of the maps, and the filter joins them.
    Quick,
    Fine,
}

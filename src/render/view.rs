//! What a frame is asked to show, and what it reports.

use glam::{DVec2, U8Vec4, UVec2, Vec4};

use super::lighting::LightQuality;
use super::opengl::program::Program;
use super::{Effects, Lighting};
use crate::cull::{Clip, Counts, Detail, Level, PixelRect, ViewProjection};
use crate::geometry::{Camera, Sphere};
use crate::parameter::{Colour, choices};
use crate::shapes::CompositeLayer;

choices! {
    /// The lighting and antialiasing.
    Look "look" {
        Studio "studio" "Ambient occlusion, soft shadows and smooth edges",
        Plain "plain" "Simple light, with one sample a pixel and no effects, cell or legend",
    }
}

/// One frame's settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    /// The camera that draws.
    pub camera: Camera,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Red, green, blue and alpha.
    pub background: [u8; 4],
    /// The look.
    pub look: Look,
    /// Whether edges are drawn as dark lines.
    pub outlines: bool,
    /// The lights, fog and the like.
    pub effects: Effects,
    /// What is cut away.
    pub clip: Clip,
    /// How deep culling goes; with `None`, as deep as pays.
    pub cull: Option<Level>,
    /// Only what culling keeps for this other camera is drawn.
    pub frozen: Option<Camera>,
    /// Allows a coarser frame if an exact one would take over 33 ms.
    pub moving: bool,
}

/// The height of a picture whose outlines have the width that is set.
const ROWS_PER_LINE_WIDTH: f32 = 720.0;

/// Fog that grows linearly with depth.
pub(super) struct Fog {
    /// With its greatest strength in place of alpha.
    colour: Vec4,
    /// The depth at which it begins.
    start: f32,
    /// One over the distance from there to its full strength.
    rate: f32,
}

impl Fog {
    /// Its scale is the figure's radius, but at most this part of the distance to the target …
    const MAX_SCALE: f64 = 0.4;
    /// … and at least so many angstroms.
    const MIN_SCALE: f64 = 4.0;
    /// How far in front of the target it begins, in that scale.
    const LEAD: f64 = 0.3;
    /// How far it takes to reach its full strength, in that scale.
    const DEPTH: f64 = 1.4;

    /// Sets the uniforms of `fog.glsl` in the active program.
    pub fn bind(&self, program: &Program) {
        program.floats("fog_colour", self.colour.as_ref()).float("fog_start", self.start).float("fog_rate", self.rate);
    }
}

/// Where a plain frame samples a pixel, from its centre.
const PIXEL_CENTRE: &[[f64; 2]] = &[[0.0, 0.0]];

/// The same for the studio look at rest. No two samples share a row or a column of an 8 × 8 grid.
const ANTIALIASING: &[[f64; 2]] = &[
    [0.0625, -0.1875],
    [-0.0625, 0.1875],
    [0.3125, 0.0625],
    [-0.4375, -0.0625],
    [-0.1875, -0.3125],
    [0.1875, 0.4375],
    [0.4375, -0.4375],
    [-0.3125, 0.3125],
];

/// The same for quick lighting: a rotated grid.
const QUICK_ANTIALIASING: &[[f64; 2]] = &[[0.125, 0.375], [-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125]];

impl View {
    /// A plain, still view on a transparent background.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self {
            camera,
            size,
            background: [0; 4],
            look: Look::Plain,
            outlines: false,
            effects: Effects::DEFAULT,
            clip: Clip::default(),
            cull: None,
            frozen: None,
            moving: false,
        }
    }

    /// Whether the background is light, or is left out for a page that most likely is.
    pub fn has_light_background(&self) -> bool {
        let [red, green, blue, alpha] = self.background;
        alpha == 0 || Colour([red, green, blue]).is_light()
    }

    pub(super) fn picture_size(&self) -> UVec2 {
        UVec2::from(self.size).max(UVec2::ONE)
    }

    pub(super) fn has_outlines(&self) -> bool {
        self.outlines || self.look == Look::Studio && self.effects.lighting.has_outlines()
    }

    fn straight_background(&self) -> Vec4 {
        U8Vec4::from(self.background).as_vec4() / 255.0
    }

    /// Each component is a whole number of bytes, so that a clear and a shader round it alike.
    pub(super) fn premultiplied_background(&self) -> [f32; 4] {
        let straight = self.straight_background();
        ((straight.with_w(1.0) * straight.w * 255.0).round() / 255.0).to_array()
    }

    pub(super) fn fog(&self, bounds: Sphere) -> Fog {
        let distance = self.camera.distance();
        let scale = bounds.radius.min(Fog::MAX_SCALE * distance).max(Fog::MIN_SCALE);
        let background = self.straight_background();
        let strength = if self.effects.lighting.has_fog() { self.effects.fog * background.w } else { 0.0 };
        Fog {
            colour: background.with_w(strength),
            start: (distance - Fog::LEAD * scale) as f32,
            rate: (1.0 / (Fog::DEPTH * scale)) as f32,
        }
    }
}

/// How a view, or one tile of it, is drawn.
#[derive(Debug, Clone, Copy)]
pub(super) struct FramePlan {
    pub view: View,
    /// The pixels that are drawn, into the bottom left corner of render targets of this size.
    pub part: PixelRect,
    pub target_size: UVec2,
    /// Pixels from one point of the grid to the next.
    pub spacing: f32,
    pub detail: Detail,
    /// Whether it has one sample a pixel, and coarser light that is ready at once.
    pub is_draft: bool,
}

impl FramePlan {
    /// The whole picture, exactly.
    pub fn new(view: View) -> Self {
        Self {
            view,
            part: PixelRect::of(view.picture_size()),
            target_size: view.picture_size(),
            spacing: 1.0,
            detail: Detail::Exact,
            is_draft: view.moving,
        }
    }

    /// The shifts of the grids that are averaged.
    pub fn samples(&self) -> &'static [[f64; 2]] {
        match self.view.effects.lighting {
            _ if self.is_draft || self.view.look == Look::Plain => PIXEL_CENTRE,
            Lighting::Quick => QUICK_ANTIALIASING,
            _ => ANTIALIASING,
        }
    }

    /// Whether a layer is shaded with a light map.
    pub fn is_lit(&self, layer: &CompositeLayer) -> bool {
        self.view.look == Look::Studio && layer.is_lit()
    }

    pub fn light_quality(&self, layer: &CompositeLayer, has_gpu: bool) -> LightQuality {
        match self.view.effects.lighting {
            _ if self.is_draft => LightQuality::Draft { has_gpu },
            Lighting::Quick => LightQuality::Quick,
            _ if layer.opacity() < 1.0 => LightQuality::Quick,
            _ => LightQuality::Fine,
        }
    }

    /// The height of the whole picture, in points of the grid.
    pub fn rows(&self) -> f32 {
        self.view.picture_size().y as f32 / self.spacing
    }

    pub fn is_coarse(&self) -> bool {
        self.detail != Detail::Exact
    }

    pub fn grid_size(&self) -> UVec2 {
        (self.part.size().as_vec2() / self.spacing).ceil().as_uvec2().min(self.target_size)
    }

    /// The width of outlines in a sample, in whole points of the grid. Over many samples its mean is the true width.
    pub fn line_width(&self, sample: usize) -> f32 {
        let width = self.view.effects.outline_width * self.rows() / ROWS_PER_LINE_WIDTH;
        let samples = self.samples().len() as f32;
        if samples == 1.0 { width.round().max(1.0) } else { (width + 1.0 - (sample as f32 + 0.5) / samples).floor() }
    }

    pub fn view_projection(&self, layer: &CompositeLayer, sample: usize) -> ViewProjection {
        let shift = DVec2::from(self.samples()[sample]);
        let part = [self.part.low, self.part.high].map(|corner| corner.as_dvec2() + shift);
        ViewProjection::of_part(
            &self.view.camera,
            layer.clip(self.view.clip),
            &layer.world,
            self.view.picture_size(),
            part,
            self.grid_size(),
        )
    }
}

/// What the latest picture took. The counts are those of its first sample, and the costs those of all so far.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Report {
    /// What culling kept and left out.
    pub counts: Counts,
    /// The level that was used.
    pub level: Level,
    /// Draw calls.
    pub draw_calls: u32,
    /// Milliseconds of culling.
    pub cull_ms: f64,
    /// Milliseconds in all, until GL had finished.
    pub frame_ms: f64,
    /// Whether it is a coarse frame.
    pub coarse: bool,
}

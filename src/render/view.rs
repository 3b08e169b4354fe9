//! What a frame is asked to show, and what it reports.

use glam::{DVec2, U8Vec4, UVec2, Vec4};

use crate::cull::{Clip, Counts, Detail, Level, PixelRect, ViewProjection};
use crate::geometry::{Camera, Sphere};
use crate::parameter::choices;
use crate::shapes::{CompositeLayer, Figure};

choices! {
    /// The lighting and antialiasing.
    Look "look" {
        Studio "studio" "Soft light, ambient occlusion and smooth edges",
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
    /// What is cut away.
    pub clip: Clip,
    /// How deep culling goes; with `None`, as deep as pays.
    pub cull: Option<Level>,
    /// Only what culling keeps for this other camera is drawn.
    pub frozen: Option<Camera>,
    /// Allows a coarser frame if an exact one would take over 33 ms.
    pub moving: bool,
}

/// Outlines get a pixel wider for each so many rows of the picture.
const ROWS_PER_LINE_WIDTH: f32 = 720.0;

/// Fog that grows linearly with depth.
pub(super) struct Fog {
    /// The depth at which it begins.
    pub start: f32,
    /// One over the distance from there to its full strength.
    pub rate: f32,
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
}

/// Where a plain frame samples a pixel, from its centre.
pub(super) const PIXEL_CENTRE: &[[f64; 2]] = &[[0.0, 0.0]];

/// The same for the studio look at rest: the more primitives, the fewer samples there is time for.
/// The rule looks at no clock, so that a picture is the same on every machine.
fn antialiasing(primitives: u64) -> &'static [[f64; 2]] {
    match primitives {
        ..30_000 => &[[0.125, 0.375], [-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125]],
        30_000..250_000 => &[[0.0, 0.333], [-0.333, -0.333], [0.333, 0.0]],
        _ => &[[0.25, 0.25], [-0.25, -0.25]],
    }
}

impl View {
    /// A plain, still view on a transparent background.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self {
            camera,
            size,
            background: [0; 4],
            look: Look::Plain,
            outlines: false,
            clip: Clip::default(),
            cull: None,
            frozen: None,
            moving: false,
        }
    }

    pub(super) fn picture_size(&self) -> UVec2 {
        UVec2::from(self.size).max(UVec2::ONE)
    }

    pub(super) fn straight_background(&self) -> Vec4 {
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
        Fog { start: (distance - Fog::LEAD * scale) as f32, rate: (1.0 / (Fog::DEPTH * scale)) as f32 }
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
    /// The shifts of the grids that are averaged.
    pub samples: &'static [[f64; 2]],
}

impl FramePlan {
    /// The whole picture, exactly.
    pub fn new(view: View, figure: &Figure) -> Self {
        let samples = if view.look == Look::Studio && !view.moving {
            antialiasing(figure.primitive_count())
        } else {
            PIXEL_CENTRE
        };
        Self {
            view,
            part: PixelRect::of(view.picture_size()),
            target_size: view.picture_size(),
            spacing: 1.0,
            detail: Detail::Exact,
            samples,
        }
    }

    pub fn is_coarse(&self) -> bool {
        self.detail != Detail::Exact
    }

    pub fn is_whole(&self) -> bool {
        self.part.size() == self.view.picture_size()
    }

    pub fn grid_size(&self) -> UVec2 {
        (self.part.size().as_vec2() / self.spacing).ceil().as_uvec2().min(self.target_size)
    }

    /// The width of outlines, in points of the grid.
    pub fn line_width(&self) -> f32 {
        (self.view.picture_size().y as f32 / self.spacing / ROWS_PER_LINE_WIDTH).round().max(1.0)
    }

    pub fn view_projection(&self, layer: &CompositeLayer, sample: usize) -> ViewProjection {
        let shift = DVec2::from(self.samples[sample]);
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

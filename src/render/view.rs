//! What a frame is asked to show, and what it reports.

use glam::{DVec2, U8Vec4, UVec2, Vec4};

use crate::cull::{Clip, Counts, Detail, Level, Rect, ViewProjection};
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

/// Where a plain frame samples a pixel, from its centre.
pub(super) const CENTRE: &[[f64; 2]] = &[[0.0, 0.0]];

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
        let (look, clip) = (Look::Plain, Clip::default());
        Self { camera, size, background: [0; 4], look, outlines: false, clip, cull: None, frozen: None, moving: false }
    }

    pub(super) fn picture(&self) -> UVec2 {
        UVec2::from(self.size).max(UVec2::ONE)
    }

    pub(super) fn backdrop(&self) -> Vec4 {
        U8Vec4::from(self.background).as_vec4() / 255.0
    }

    pub(super) fn premultiplied(&self) -> [f32; 4] {
        (self.backdrop().with_w(1.0) * self.backdrop().w).to_array()
    }

    /// The depth at which things begin to fade, and one over the distance that they take to.
    pub(super) fn haze(&self, bounds: Sphere) -> [f32; 2] {
        let distance = self.camera.distance();
        let thickness = bounds.radius.min(0.4 * distance).max(4.0);
        [distance - 0.3 * thickness, 1.0 / (1.4 * thickness)].map(|value| value as f32)
    }
}

/// How a view, or one tile of it, is drawn.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub view: View,
    /// The pixels that are drawn, into the bottom left corner of canvases of this size.
    pub part: Rect,
    pub canvas: UVec2,
    /// Pixels from one point of the grid to the next.
    pub spacing: f32,
    pub detail: Detail,
    /// The shifts of the grids that are averaged.
    pub samples: &'static [[f64; 2]],
}

impl Plan {
    /// The whole picture, exactly.
    pub fn new(view: View, figure: &Figure) -> Self {
        let samples =
            if view.look == Look::Studio && !view.moving { antialiasing(figure.primitive_count()) } else { CENTRE };
        Self {
            view,
            part: Rect::of(view.picture()),
            canvas: view.picture(),
            spacing: 1.0,
            detail: Detail::Exact,
            samples,
        }
    }

    pub fn is_coarse(&self) -> bool {
        self.detail != Detail::Exact
    }

    pub fn is_whole(&self) -> bool {
        self.part.size() == self.view.picture()
    }

    pub fn grid(&self) -> UVec2 {
        (self.part.size().as_vec2() / self.spacing).ceil().as_uvec2().min(self.canvas)
    }

    /// The width of outlines, in points of the grid.
    pub fn line_width(&self) -> f32 {
        (self.view.picture().y as f32 / self.spacing / 720.0).round().max(1.0)
    }

    pub fn lens(&self, sheet: &CompositeLayer, sample: usize) -> ViewProjection {
        let shift = DVec2::from(self.samples[sample]);
        let part = [self.part.low, self.part.high].map(|corner| corner.as_dvec2() + shift);
        ViewProjection::of_part(
            &self.view.camera,
            sheet.clip(self.view.clip),
            &sheet.world,
            self.view.picture(),
            part,
            self.grid(),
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

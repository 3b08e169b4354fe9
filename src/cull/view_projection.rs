//! The two matrices of a frame, and all that culling derives from them.

use glam::{DMat4, DVec2, DVec4, Mat4, UVec2, Vec2, Vec4};

use super::{Rect, World};
use crate::geometry::{Camera, Frustum, Plane, Sphere};

/// Rounding moves a surface, on the CPU and in GL together, by less than this part of the largest length in the
/// calculation. It is eight roundings of an `f32`, and each of the lengths that meet is counted on its own.
const ROUNDING: f32 = 1.0 / (1 << 21) as f32;

/// Farther than anything.
pub const BEYOND: f32 = 1e30;

/// Between z and depth.
const FLIP: DVec4 = DVec4::new(1.0, 1.0, -1.0, 1.0);

/// What the user cuts away. Cuts are capped.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Clip {
    /// The front and back of a slab across the view, as depths from the target: negative is nearer.
    pub slab: Option<[f64; 2]>,
    /// A plane in the file's coordinates, whose positive side is kept.
    pub plane: Option<Plane>,
}

/// How a world lands on a grid of pixels.
///
/// A pixel's *ray coordinates* are x and y in the eye's space: at depth 1 in perspective, else at any depth.
#[derive(Debug, Clone, PartialEq)]
pub struct ViewProjection {
    /// Uploaded as it is.
    pub projection: Mat4,
    /// Uploaded as it is. It maps from the world's space.
    pub modelview: Mat4,
    /// The planes of those two matrices, in the world's space.
    pub frustum: Frustum,
    /// The grid's width and height. Row 0 is at the bottom.
    pub size: UVec2,
    /// The ray coordinates of the grid's bottom left corner.
    pub corner: Vec2,
    /// How much they grow from one pixel to the next.
    pub step: Vec2,
    /// Whether the rays meet at the eye.
    pub perspective: bool,
    /// The depth of the near plane.
    pub near: f32,
    /// The depth of the slab's back.
    pub far: f32,
    /// Nothing beyond this depth owns a pixel. A mesh's inside may, from past the slab: it is how a cap is known.
    pub reach: f32,
    /// The free plane in the eye's space, with depth in place of z; or zeros, which keep everything.
    pub plane: Vec4,
    /// Whether a cut may open a mesh. If not, the backs of triangles are never drawn.
    pub insides: bool,
    /// Pixels outside this rectangle show nothing.
    pub footprint: Rect,
}

impl ViewProjection {
    /// Derives everything from the matrices, in `f64`.
    pub fn from_matrices(projection: Mat4, modelview: Mat4, size: UVec2) -> Self {
        let p = projection.as_dmat4();
        let perspective = p.w_axis.w == 0.0;
        let scale = DVec2::new(p.x_axis.x, p.y_axis.y);
        let shift = if perspective { p.z_axis } else { -p.w_axis }.truncate().truncate();
        Self {
            projection,
            modelview,
            frustum: Frustum::from_matrices(p, modelview.as_dmat4()),
            size,
            corner: ((shift - 1.0) / scale).as_vec2(),
            step: (2.0 / scale / size.as_dvec2()).as_vec2(),
            perspective,
            near: ((p.w_axis.z + p.w_axis.w) / (p.z_axis.z + p.z_axis.w)) as f32,
            far: BEYOND,
            reach: BEYOND,
            plane: Vec4::ZERO,
            insides: true,
            footprint: Rect::of(size),
        }
    }

    /// A camera's view of `world`, in a picture of `picture` pixels, on a grid of `size` that covers the part of
    /// that picture from `low` to `high`.
    pub fn of_part(
        camera: &Camera,
        clip: Clip,
        world: &World,
        picture: UVec2,
        [low, high]: [DVec2; 2],
        size: UVec2,
    ) -> Self {
        let picture = picture.as_dvec2();
        let (near, far) = camera.depth_range(world.bounds());
        let slab = clip.slab.map(|slab| slab.map(|depth| camera.distance() + depth));
        let near = slab.map_or(near, |[front, _]| near.max(front));
        // Rounded to `f32`, the projection may bring a very distant far plane up to a third closer.
        let projection = camera.projection(picture.x / picture.y, near, 2.0 * far.max(near));
        let crop = DMat4::from_scale((picture / (high - low)).extend(1.0))
            * DMat4::from_translation((1.0 - (low + high) / picture).extend(0.0));
        let modelview =
            Camera { eye: camera.eye - world.origin(), target: camera.target - world.origin(), ..*camera }.view();
        let far = slab.map_or(BEYOND, |[_, back]| back as f32);
        let plane = clip.plane.map_or(Vec4::ZERO, |plane| {
            let normal = modelview.transform_vector3(plane.normal);
            (normal.extend(plane.signed_distance(camera.eye)) * FLIP).as_vec4()
        });
        let reach = if world.triangle_slots().is_empty() { far } else { BEYOND };
        let insides = clip.plane.is_some() || -modelview.w_axis.z - world.bounds().radius < near;
        let lens = Self::from_matrices((crop * projection).as_mat4(), modelview.as_mat4(), size);
        Self { far, reach, plane, insides, footprint: lens.outline(world), ..lens }
    }

    /// A camera's whole view of `world`.
    pub fn new(camera: &Camera, world: &World, size: UVec2) -> Self {
        Self::of_part(camera, Clip::default(), world, size, [DVec2::ZERO, size.as_dvec2()], size)
    }

    /// Whether high ids tend to lie before low ones. They rise along each axis of the world.
    pub fn sees_last_ids_first(&self) -> bool {
        self.modelview.row(2).truncate().element_sum() > 0.0
    }

    /// No primitive's proxy is more pixels across than this.
    pub fn widest(&self, world: &World) -> f32 {
        let span = world.span() + 1e-5 * (self.modelview.w_axis.length() + world.bounds().radius as f32);
        let front = |sphere: &Sphere| -self.modelview.as_dmat4().transform_point3(sphere.centre).z - sphere.radius;
        let nearest = world.hull.iter().map(front).fold(f64::INFINITY, f64::min) as f32 - span;
        // Off the axis, depth adds to width.
        let growth = if self.perspective { (1.0 + self.widest_ray()) / nearest.max(self.near) } else { 1.0 };
        span * growth / self.step.min_element() + 2.0
    }

    /// How far the ray coordinates of a pixel can be from the axis.
    fn widest_ray(&self) -> f32 {
        self.corner.abs().max((self.corner + self.step * self.size.as_vec2()).abs()).length()
    }

    /// Whether the slab's back or the free plane cuts anything.
    pub(super) fn cuts(&self) -> bool {
        self.far < BEYOND || self.plane != Vec4::ZERO
    }

    /// The frustum's planes and the two cuts, in the world's space.
    pub(super) fn planes(&self) -> [Plane; 8] {
        let [a, b, c, d, e, f] = self.frustum.planes;
        let [g, h] = [Vec4::new(0.0, 0.0, -1.0, self.reach), self.plane]
            .map(|cut| Plane::from_coefficients(self.modelview.as_dmat4().transpose() * (cut.as_dvec4() * FLIP)));
        [a, b, c, d, e, f, g, h]
    }

    /// How far rounding can move a surface of a copy whose origin is `offset` from the world's: by the first
    /// number, plus the second times its depth.
    pub(super) fn tolerance(&self, world: &World, offset: f32) -> (f32, f32) {
        let (lateral, slope) = if self.perspective { (0.0, self.widest_ray()) } else { (self.widest_ray(), 0.0) };
        let fixed = self.modelview.w_axis.truncate().length() + offset + world.span() + lateral;
        (ROUNDING * fixed, ROUNDING * (1.0 + slope))
    }

    /// The rectangle around all that a world may cover.
    fn outline(&self, world: &World) -> Rect {
        let modelview = self.modelview.as_dmat4();
        let slack = 1e-5 * (modelview.w_axis.length() + world.bounds().radius);
        let outline = |sphere: &Sphere| {
            let (centre, radius) = (modelview.transform_point3(sphere.centre), sphere.radius + slack);
            let (across, depth) = (centre.truncate(), -centre.z);
            let flat = depth * depth - radius * radius;
            let (middle, half) = match self.perspective {
                _ if depth < -radius => return None,
                false => (across, DVec2::splat(radius)),
                true if depth > radius => {
                    (across * depth / flat, (across * across + flat).map(f64::sqrt) * radius / flat)
                }
                true => (DVec2::ZERO, DVec2::INFINITY),
            };
            let pixel = |ray: DVec2| (ray - self.corner.as_dvec2()) / self.step.as_dvec2();
            let [low, high] =
                [pixel(middle - half) - 2.0, pixel(middle + half) + 3.0].map(|at| at.as_uvec2().min(self.size));
            Some(Rect { low, high })
        };
        world.hull.iter().filter_map(outline).fold(Rect::default(), Rect::union)
    }
}

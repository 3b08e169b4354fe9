//! The two matrices of a frame, and all that culling derives from them.

use std::sync::Arc;

use glam::dcamera::rh::proj::opengl;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec4};

use super::{PixelRect, World};
use crate::geometry::{Camera, Frustum, Plane, Sphere};

/// Rounding moves a surface, on the CPU and in GL together, by less than this part of the largest length in the
/// calculation. It is eight roundings of an `f32`, and each of the lengths that meet is counted on its own.
pub(super) const ROUNDING: f32 = 1.0 / (1 << 21) as f32;

/// Bounds on the screen allow for this part of the largest length, which is far more than rounding can come to.
const SCREEN_BOUNDS_MARGIN: f64 = 1e-5;

/// They also allow for so many pixels.
const PIXEL_MARGIN: f64 = 2.0;

/// Farther than anything.
pub const INFINITE_DEPTH: f32 = 1e30;

/// The frustum's six, the back of the slab and the clip plane.
pub(super) const PLANES: usize = 8;

/// Converts between z and depth.
const FLIP_Z: DVec4 = DVec4::new(1.0, 1.0, -1.0, 1.0);

/// What the user cuts away. Cuts are capped.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Clip {
    /// The front and back of a slab across the view, as depths from the target: negative is nearer.
    pub slab: Option<[f64; 2]>,
    /// A plane in the file's coordinates, whose positive side is kept.
    pub plane: Option<Plane>,
}

impl Clip {
    /// The slab's front and back for a camera, in the file's coordinates.
    pub fn slab_planes(&self, camera: &Camera) -> Option<[Plane; 2]> {
        let ahead = -camera.basis().back;
        let at_target = ahead.dot(camera.target);
        self.slab.map(|[front, back]| {
            [Plane { normal: ahead, offset: -at_target - front }, Plane { normal: -ahead, offset: at_target + back }]
        })
    }

    /// Those and the free plane.
    pub fn planes(&self, camera: &Camera) -> Vec<Plane> {
        self.plane.into_iter().chain(self.slab_planes(camera).into_iter().flatten()).collect()
    }
}

/// Parallel rays on a square grid, in the file's coordinates.
#[derive(Debug, Clone, Copy)]
pub struct Beam {
    /// The middle of the square that they start from, which must be clear of everything.
    pub start: DVec3,
    /// Along its rows, along its columns, and against the rays. They are right-handed.
    pub axes: DMat3,
    /// Half the square's side.
    pub half_width: f64,
    /// Rays along that side.
    pub side: u32,
}

/// How far rounding can move a surface: `constant + per_depth * depth`.
#[derive(Clone, Copy)]
pub(super) struct RoundingError {
    pub constant: f32,
    pub per_depth: f32,
}

/// How a world is projected onto a grid of pixels.
///
/// A pixel's *ray coordinates* are x and y in eye space: at depth 1 in perspective, else at any depth.
#[derive(Debug, Clone, PartialEq)]
pub struct ViewProjection {
    /// Uploaded as it is.
    pub projection: Mat4,
    /// Uploaded as it is. It maps from world space.
    pub modelview: Mat4,
    /// The planes of those two matrices, in world space.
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
    /// Nothing beyond this depth is visible. A mesh's back faces may be, from past the slab: they mark its caps.
    pub cull_depth: f32,
    /// The clip plane in eye space, with depth in place of z; or zeros, which keep everything.
    pub clip_plane: Vec4,
    /// Two more of those, for a slab that lies at an angle to a beam. Only occlusion culling heeds them.
    pub(super) oblique_slab: [Vec4; 2],
    /// Whether a cut may open a mesh. If not, back faces are culled.
    pub shows_back_faces: bool,
    /// For depth peeling: the depth at each pixel that a surface must lie behind. Only occlusion culling heeds it.
    pub peeled: Option<Arc<[f32]>>,
    /// Pixels outside this rectangle show nothing.
    pub screen_bounds: PixelRect,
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
            far: INFINITE_DEPTH,
            cull_depth: INFINITE_DEPTH,
            clip_plane: Vec4::ZERO,
            oblique_slab: [Vec4::ZERO; 2],
            shows_back_faces: true,
            peeled: None,
            screen_bounds: PixelRect::of(size),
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
        let far = slab.map_or(INFINITE_DEPTH, |[_, back]| back as f32);
        let clip_plane = clip.plane.map_or(Vec4::ZERO, |plane| in_eye_space(&plane, modelview, camera.eye));
        let unclipped = Self::from_matrices((crop * projection).as_mat4(), modelview.as_mat4(), size);
        Self {
            far,
            cull_depth: if world.triangle_slots().is_empty() { far } else { INFINITE_DEPTH },
            clip_plane,
            shows_back_faces: clip.plane.is_some() || -modelview.w_axis.z - world.bounds().radius < near,
            screen_bounds: unclipped.project_bounds(world),
            ..unclipped
        }
    }

    /// A beam's view of what up to three `cuts` leave of `world`.
    pub fn of_beam(beam: &Beam, cuts: &[Plane], world: &World) -> Self {
        let modelview = DMat4::from_mat3(beam.axes.transpose()) * DMat4::from_translation(world.origin() - beam.start);
        let length = beam.start.distance(world.origin()) + world.bounds().radius;
        let half = beam.half_width;
        let projection = opengl::orthographic(-half, half, -half, half, 0.0, length);
        let [clip_plane, oblique_slab @ ..]: [Vec4; 3] =
            std::array::from_fn(|cut| cuts.get(cut).map_or(Vec4::ZERO, |cut| in_eye_space(cut, modelview, beam.start)));
        Self {
            clip_plane,
            oblique_slab,
            shows_back_faces: !cuts.is_empty(),
            ..Self::from_matrices(projection.as_mat4(), modelview.as_mat4(), UVec2::splat(beam.side))
        }
    }

    /// A camera's whole view of `world`.
    pub fn new(camera: &Camera, world: &World, size: UVec2) -> Self {
        Self::of_part(camera, Clip::default(), world, size, [DVec2::ZERO, size.as_dvec2()], size)
    }

    /// From a camera's eye space, with depth in place of z, to the file's coordinates.
    pub fn eye_to_file(camera: &Camera) -> DMat4 {
        camera.view().inverse() * DMat4::from_diagonal(FLIP_Z)
    }

    /// Whether high ids tend to lie in front of low ones. They rise along each axis of the world.
    pub fn sees_last_ids_first(&self) -> bool {
        self.modelview.row(2).truncate().element_sum() > 0.0
    }

    /// No impostor is more pixels across than this.
    pub fn max_impostor_size(&self, world: &World) -> f32 {
        let largest_length = self.modelview.w_axis.length() + world.bounds().radius as f32;
        let size = world.max_primitive_size() + SCREEN_BOUNDS_MARGIN as f32 * largest_length;
        let front = |sphere: &Sphere| -self.modelview.as_dmat4().transform_point3(sphere.centre).z - sphere.radius;
        let nearest = world.bounding_spheres.iter().map(front).fold(f64::INFINITY, f64::min) as f32 - size;
        // Off the axis, depth adds to width.
        let growth = if self.perspective { (1.0 + self.max_ray_offset()) / nearest.max(self.near) } else { 1.0 };
        size * growth / self.step.min_element() + PIXEL_MARGIN as f32
    }

    /// How far the ray coordinates of a pixel can be from the axis.
    fn max_ray_offset(&self) -> f32 {
        self.corner.abs().max((self.corner + self.step * self.size.as_vec2()).abs()).length()
    }

    /// Whether the slab's back or the clip plane cuts anything.
    pub(super) fn is_clipped(&self) -> bool {
        self.far < INFINITE_DEPTH || self.clip_plane != Vec4::ZERO
    }

    /// All planes that cull, in world space.
    pub(super) fn planes(&self) -> [Plane; PLANES] {
        let [left, right, bottom, top, near, far] = self.frustum.planes;
        let to_world =
            |plane: Vec4| Plane::from_coefficients(self.modelview.as_dmat4().transpose() * (plane.as_dvec4() * FLIP_Z));
        let slab_back = to_world(Vec4::new(0.0, 0.0, -1.0, self.cull_depth));
        [left, right, bottom, top, near, far, slab_back, to_world(self.clip_plane)]
    }

    /// How far rounding can move a surface of a copy whose origin is `offset` from the world's.
    pub(super) fn rounding_error(&self, world: &World, offset: f32) -> RoundingError {
        let lateral = if self.perspective { 0.0 } else { self.max_ray_offset() };
        let slope = if self.perspective { self.max_ray_offset() } else { 0.0 };
        let lengths = self.modelview.w_axis.truncate().length() + offset + world.max_primitive_size() + lateral;
        RoundingError { constant: ROUNDING * lengths, per_depth: ROUNDING * (1.0 + slope) }
    }

    /// The rectangle around all that a world may cover.
    fn project_bounds(&self, world: &World) -> PixelRect {
        let modelview = self.modelview.as_dmat4();
        let margin = SCREEN_BOUNDS_MARGIN * (modelview.w_axis.length() + world.bounds().radius);
        let project = |sphere: &Sphere| {
            let centre = modelview.transform_point3(sphere.centre);
            let radius = sphere.radius + margin;
            let lateral = centre.truncate();
            let depth = -centre.z;
            let tangent_squared = depth * depth - radius * radius;
            let (middle, half_size) = match self.perspective {
                _ if depth < -radius => return None,
                false => (lateral, DVec2::splat(radius)),
                true if depth > radius => (
                    lateral * depth / tangent_squared,
                    (lateral * lateral + tangent_squared).map(f64::sqrt) * radius / tangent_squared,
                ),
                true => (DVec2::ZERO, DVec2::INFINITY),
            };
            let pixel = |ray: DVec2| (ray - self.corner.as_dvec2()) / self.step.as_dvec2();
            let low = pixel(middle - half_size) - PIXEL_MARGIN;
            let high = pixel(middle + half_size) + (PIXEL_MARGIN + 1.0);
            Some(PixelRect { low: low.as_uvec2().min(self.size), high: high.as_uvec2().min(self.size) })
        };
        world.bounding_spheres.iter().filter_map(project).fold(PixelRect::default(), PixelRect::union)
    }
}

/// A plane of the file as an eye sees it, with depth in place of z.
fn in_eye_space(plane: &Plane, modelview: DMat4, eye: DVec3) -> Vec4 {
    (modelview.transform_vector3(plane.normal).extend(plane.signed_distance(eye)) * FLIP_Z).as_vec4()
}

//! Where the viewer stands and looks, and the matrices that follow.

use glam::dcamera::rh::proj::opengl;
use glam::{DMat3, DMat4, DVec2, DVec3};

use super::Sphere;

/// Two unit vectors count as parallel if the sine between them is under this.
const PARALLEL_SINE: f64 = 1e-9;

/// A camera with a 30° vertical field of view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// The point at the centre of the picture.
    pub target: DVec3,
    /// A hint of which way is up; it need not be at right angles to the view.
    pub up: DVec3,
    /// Whether rays are parallel. The scale is then the one that perspective has at the target.
    pub orthographic: bool,
}

/// A camera's own axes: unit vectors at right angles, right-handed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Basis {
    /// To the right in the picture.
    pub right: DVec3,
    /// Up in the picture.
    pub up: DVec3,
    /// From the target to the eye.
    pub back: DVec3,
}

impl Camera {
    /// Half the vertical field of view, in radians.
    pub const HALF_FIELD: f64 = 15f64.to_radians();

    /// The distance from the eye to the near plane. Depth is linear, so a close near plane costs no precision.
    pub const NEAR: f64 = 0.5;

    /// The view from +z that just holds `sphere`, in a picture whose width is `aspect` times its height.
    pub fn framing(sphere: Sphere, aspect: f64) -> Self {
        let half_field = (Self::HALF_FIELD.tan() * aspect.min(1.0)).atan();
        let eye = sphere.centre + DVec3::Z * sphere.radius / half_field.sin();
        Self { eye, target: sphere.centre, up: DVec3::Y, orthographic: false }
    }

    /// From the eye to the target.
    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    /// The camera's axes. Looking along the up hint, right is as near to +x as it can be.
    pub fn basis(&self) -> Basis {
        let back = (self.eye - self.target).normalize_or(DVec3::Z);
        let right = [self.up.normalize_or_zero().cross(back), DVec3::X.reject_from_normalized(back)]
            .into_iter()
            .find(|right| right.length() > PARALLEL_SINE)
            .map_or(DVec3::Y.cross(back), DVec3::normalize);
        Basis { right, up: back.cross(right), back }
    }

    /// Carries the scene into the camera's space.
    pub fn view(&self) -> DMat4 {
        let Basis { right, up, back } = self.basis();
        DMat4::from_mat3(DMat3::from_cols(right, up, back).transpose()) * DMat4::from_translation(-self.eye)
    }

    /// Carries the camera's space into OpenGL's clip space.
    pub fn projection(&self, aspect: f64, near: f64, far: f64) -> DMat4 {
        let half = self.half_extent(aspect, near);
        let project = if self.orthographic { opengl::orthographic } else { opengl::frustum };
        project(-half.x, half.x, -half.y, half.y, near, far)
    }

    /// Near and far distances that hold all of `scene` that is ahead of the eye.
    pub fn depth_range(&self, scene: Sphere) -> (f64, f64) {
        let far = (self.eye - scene.centre).dot(self.basis().back) + scene.radius;
        (Self::NEAR, far.max(2.0 * Self::NEAR))
    }

    /// The origin and unit direction of the ray through a point of the picture, which spans −1 to 1 with y up.
    pub fn ray(&self, ndc: DVec2, aspect: f64) -> (DVec3, DVec3) {
        let origin = self.point_at(ndc, aspect, 0.0);
        (origin, (self.point_at(ndc, aspect, 1.0) - origin).normalize())
    }

    /// The corners of the frustum. Bit 0 of the index is set on the right, bit 1 at the top, bit 2 on the far plane.
    pub fn corners(&self, aspect: f64, near: f64, far: f64) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let side = |bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
            self.point_at(DVec2::new(side(1), side(2)), aspect, if corner & 4 == 0 { near } else { far })
        })
    }

    fn point_at(&self, ndc: DVec2, aspect: f64, depth: f64) -> DVec3 {
        let Basis { right, up, back } = self.basis();
        let across = ndc * self.half_extent(aspect, depth);
        self.eye + right * across.x + up * across.y - back * depth
    }

    fn half_extent(&self, aspect: f64, depth: f64) -> DVec2 {
        DVec2::new(aspect, 1.0) * Self::HALF_FIELD.tan() * if self.orthographic { self.distance() } else { depth }
    }
}

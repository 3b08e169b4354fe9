//! How the camera moves by itself: turns about the vertical, and flights from one view to another.

use glam::{DMat3, DQuat, DVec3};

use super::{Basis, Camera};

/// Distances whose ratio is nearer to 1 than this count as the same.
const SAME_DISTANCE: f64 = 1e-6;

impl Camera {
    /// Goes round the target, so that the scene turns about the picture's vertical by an angle in radians.
    pub fn turned(self, angle: f64) -> Self {
        let up = self.basis().up;
        Self { eye: self.target + DQuat::from_axis_angle(up, -angle) * (self.eye - self.target), up, ..self }
    }

    /// The camera that has flown a `share` of the way to another, from 0 to 1.
    ///
    /// It turns and magnifies at steady rates, and the target moves at a steady rate across the picture. Between two
    /// close views that lie far apart, it draws back until both places are in sight.
    pub fn flown(self, to: Self, share: f64) -> Self {
        let growth = to.distance() / self.distance();
        let scale = growth.powf(share);
        let travelled = if (growth - 1.0).abs() < SAME_DISTANCE { share } else { (scale - 1.0) / (growth - 1.0) };
        let target = self.target.lerp(to.target, travelled);
        let sees_both = self.target.distance(to.target) / (2.0 * Self::HALF_FIELD.tan());
        let retreat = (sees_both / self.distance().max(to.distance())).max(1.0).powf(4.0 * share * (1.0 - share));
        let orientation = self.orientation().slerp(to.orientation(), share);
        let eye = target + orientation * DVec3::Z * self.distance() * scale * retreat;
        Self { eye, target, up: orientation * DVec3::Y, ..self }
    }

    fn orientation(self) -> DQuat {
        let Basis { right, up, back } = self.basis();
        DQuat::from_mat3(&DMat3::from_cols(right, up, back))
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    fn camera(eye: DVec3, target: DVec3) -> Camera {
        Camera { eye, target, up: DVec3::Y, orthographic: false }
    }

    #[test]
    fn a_flight_joins_its_ends_without_a_jump_even_to_the_far_side() {
        let start = camera(dvec3(0.0, 0.0, 200.0), DVec3::ZERO);
        for end in [camera(dvec3(30.0, 5.0, 0.0), dvec3(10.0, 5.0, 0.0)), camera(-start.eye, DVec3::ZERO)] {
            assert!(start.flown(end, 0.0).view().abs_diff_eq(start.view(), 1e-9));
            assert!(start.flown(end, 1.0).view().abs_diff_eq(end.view(), 1e-9));
            let path: Vec<_> = (0..=100).map(|step| start.flown(end, f64::from(step) / 100.0)).collect();
            assert!(path.array_windows().all(|[a, b]| a.eye.distance(b.eye) < 0.04 * a.distance()));
        }
    }

    #[test]
    fn halfway_the_distance_is_the_geometric_mean_unless_the_ends_lie_far_apart() {
        let near = camera(dvec3(0.0, 0.0, 10.0), DVec3::ZERO);
        assert!((near.flown(camera(dvec3(0.0, 0.0, 90.0), DVec3::ZERO), 0.5).distance() - 30.0).abs() < 1e-9);
        let halfway = near.flown(near.centred(dvec3(400.0, 0.0, 0.0)), 0.5);
        assert!((halfway.distance() * Camera::HALF_FIELD.tan() - 200.0).abs() < 1e-9);
    }
}

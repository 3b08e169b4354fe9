//! How the camera follows the pointer: orbit, pan and zoom.
//!
//! Points and shifts on the screen are in *view units*: from the middle of the picture, x to the right and y up, with
//! the top edge at 1.

use glam::{DQuat, DVec2, DVec3};

use super::{Camera, Sphere};

/// The trackball's radius, in view units.
const TRACKBALL_RADIUS: f64 = 0.9;
/// The least distance from eye to target that zooming leaves, in angstroms.
const MIN_DISTANCE: f64 = 3.0;
/// The greatest such distance, in radii of the scene.
const MAX_DISTANCE: f64 = 50.0;
/// Zooming treats nothing as nearer than this, in angstroms, so the eye passes through a surface and never stalls at it.
const MIN_ZOOM_DEPTH: f64 = 15.0;
/// A view counts as along an axis if the cosine between them is over this.
const ALONG_AXIS_COSINE: f64 = 0.9;

impl Camera {
    /// Turns about the target, as if a ball in the middle of the picture were dragged. Outside the ball, it rolls.
    pub fn orbited(self, from: DVec2, to: DVec2) -> Self {
        let basis = self.basis();
        // Bell's trackball: a sphere that merges into a hyperbolic sheet, so that no point is off it.
        let on_ball = |point: DVec2| {
            let squared = point.length_squared();
            let half = TRACKBALL_RADIUS * TRACKBALL_RADIUS / 2.0;
            let height = if squared < half { (2.0 * half - squared).sqrt() } else { half / squared.sqrt() };
            (basis.right * point.x + basis.up * point.y + basis.back * height).normalize()
        };
        let rotation = DQuat::from_rotation_arc(on_ball(to), on_ball(from));
        Self { eye: self.target + rotation * (self.eye - self.target), up: rotation * basis.up, ..self }
    }

    /// Slides sideways, so that what lies at the target's depth moves by `shift`.
    pub fn panned(self, shift: DVec2) -> Self {
        self.centred(self.target - self.lateral_offset(shift) * self.distance())
    }

    /// Moves without turning, so that `target` is in the middle of the picture and the pivot of orbits.
    pub fn centred(self, target: DVec3) -> Self {
        Self { eye: self.eye + (target - self.target), target, ..self }
    }

    /// Looks at the target from the direction `back`, a unit vector, with +y up, or +z when looking along y.
    pub fn seen_from(self, back: DVec3) -> Self {
        let up = if back.y.abs() > ALONG_AXIS_COSINE { DVec3::Z } else { DVec3::Y };
        Self { eye: self.target + back * self.distance(), up, ..self }
    }

    /// Moves in (`factor` under 1) or out, keeping what is under the cursor there. `surface` is what the cursor is on.
    pub fn zoomed(self, cursor: DVec2, surface: Option<DVec3>, factor: f64, scene: Sphere) -> Self {
        let back = self.basis().back;
        let distance = self.distance();
        let depth = surface.map_or(distance, |point| (self.eye - point).dot(back).max(0.0));
        let factor = factor.min((MAX_DISTANCE * scene.radius / distance.max(depth)).max(1.0));
        let scaled = (distance * factor).max(MIN_DISTANCE.min(distance));
        let (eye, distance) = if self.orthographic {
            let anchor = self.eye + self.lateral_offset(cursor) * distance - back * depth;
            (anchor.lerp(self.eye, scaled / distance), scaled)
        } else {
            let step = (1.0 - factor) * depth.max(MIN_ZOOM_DEPTH.min(scene.radius));
            // The pivot never lags in front of the surface, as it would after a flight through a shell.
            (self.eye + (self.lateral_offset(cursor) - back) * step, scaled.max(depth - step))
        };
        Self { eye, target: eye - back * distance, ..self }
    }

    /// The sideways offset of a point of the picture, for each angstrom of depth.
    fn lateral_offset(self, point: DVec2) -> DVec3 {
        let basis = self.basis();
        (basis.right * point.x + basis.up * point.y) * Self::HALF_FIELD.tan()
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;

    const SCENE: Sphere = Sphere { centre: DVec3::ZERO, radius: 1000.0 };

    fn camera(orthographic: bool) -> Camera {
        Camera { eye: dvec3(900.0, 500.0, 3000.0), target: dvec3(10.0, -20.0, 5.0), up: DVec3::Y, orthographic }
    }

    /// Where the renderer's matrices put a point.
    fn on_screen(camera: Camera, point: DVec3) -> DVec2 {
        (camera.projection(1.0, 1.0, 1e5) * camera.view()).project_point3(point).truncate()
    }

    #[test]
    fn the_near_side_follows_a_drag_and_the_pivot_stays() {
        let before = camera(false);
        let near_side = before.target + before.basis().back * 500.0;
        let after = before.orbited(DVec2::ZERO, dvec2(0.3, 0.2));
        assert!(on_screen(after, near_side).normalize().abs_diff_eq(dvec2(0.3, 0.2).normalize(), 1e-9));
        assert_eq!(after.target, before.target);
        assert!((after.distance() - before.distance()).abs() < 1e-9);
        assert!(after.orbited(dvec2(0.3, 0.2), DVec2::ZERO).eye.abs_diff_eq(before.eye, 1e-6));
    }

    #[test]
    fn orbiting_passes_over_the_pole() {
        let mut camera = camera(false);
        for _ in 0..200 {
            let next = camera.orbited(DVec2::ZERO, dvec2(0.0, 0.05));
            assert!(next.basis().right.abs_diff_eq(camera.basis().right, 1e-9));
            camera = next;
        }
    }

    #[test]
    fn panning_moves_the_target_with_the_pointer() {
        for before in [camera(false), camera(true)] {
            assert!(on_screen(before.panned(dvec2(0.4, -0.1)), before.target).abs_diff_eq(dvec2(0.4, -0.1), 1e-9));
        }
    }

    #[test]
    fn zooming_keeps_an_atom_under_the_cursor_all_the_way_down() {
        for mut camera in [camera(false), camera(true)] {
            let atom = dvec3(400.0, 300.0, 800.0);
            let cursor = on_screen(camera, atom);
            for _ in 0..24 {
                camera = camera.zoomed(cursor, Some(atom), 0.8, SCENE);
                assert!(on_screen(camera, atom).abs_diff_eq(cursor, 1e-6));
            }
            assert!(camera.eye.distance(atom) < 15.0);
        }
    }

    #[test]
    fn zooming_passes_through_a_surface() {
        let mut camera = camera(false);
        let back = camera.basis().back;
        let wall = camera.target + back * 1000.0;
        for _ in 0..40 {
            camera = camera.zoomed(DVec2::ZERO, Some(wall), 0.8, SCENE);
        }
        assert!((camera.eye - wall).dot(back) < 0.0);
        assert!(camera.distance() > MIN_DISTANCE - 1e-6);
    }

    #[test]
    fn zooming_out_has_an_end() {
        for mut camera in [camera(false), camera(true)] {
            for _ in 0..5000 {
                camera = camera.zoomed(dvec2(0.5, 0.5), None, 1.5, SCENE);
            }
            assert!(camera.eye.length() < 2.0 * MAX_DISTANCE * SCENE.radius);
        }
    }
}

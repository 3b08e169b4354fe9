//! The camera that fills the picture with some points.

use glam::DVec3;

use crate::analysis;
use crate::geometry::{Basis, Camera};

/// What is left free at the picture's edges, as a share of its half.
const MARGIN: f64 = 0.06;
/// The nearest that the eye comes to its target, in angstroms.
const MIN_DISTANCE: f64 = 3.0;
/// Points whose variances along their longest and shortest axes differ by less than this factor are round.
const ROUNDNESS: f64 = 1.2;

/// Atoms too sparse to be seen are fewer than this for each square angstrom of the radius that holds them.
const MIN_ATOMS_PER_AREA: f64 = 2e-5;

/// Of points that stand for so many atoms: all, or else the most around their median that are dense enough to be seen.
pub(super) fn visible_core(mut points: Vec<DVec3>, atoms: u64) -> Vec<DVec3> {
    if points.iter().all(|point| MIN_ATOMS_PER_AREA * point.distance_squared(points[0]) <= atoms as f64) {
        return points;
    }
    let atoms_per_point = atoms as f64 / points.len() as f64;
    let half = points.len() / 2;
    let mut median = |axis: usize| points.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
    let median = DVec3::from([0, 1, 2].map(&mut median));
    let nearest = points.iter().min_by(|a, b| a.distance_squared(median).total_cmp(&b.distance_squared(median)));
    let middle = nearest.copied().unwrap_or(median);
    points.sort_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
    let is_seen = |&last: &usize| {
        (last + 1) as f64 * atoms_per_point >= MIN_ATOMS_PER_AREA * points[last].distance_squared(middle)
    };
    let count = (0..points.len()).rfind(is_seen).unwrap_or(0) + 1;
    points.truncate(count);
    points
}

/// Points that are to fill the picture, whatever its shape.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Framing {
    pub(super) points: Vec<DVec3>,
    /// The room around each, in angstroms.
    pub(super) padding: f64,
    /// Whether their very middle is to be the target, even where perspective then leaves more room on one side.
    pub(super) is_centred: bool,
}

impl Framing {
    /// The camera that looks the way `camera` does, at a picture whose width is `aspect` times its height.
    pub fn camera(&self, camera: Camera, aspect: f64) -> Camera {
        let Basis { right, up, back } = camera.basis();
        let middle = self.middle(camera);
        // How far out along an axis the points reach, as seen at the depth of the middle by an edge of this slope.
        let reach = |axis: DVec3, slope: f64| {
            let out = |point: DVec3| point.dot(axis) + slope * point.dot(back).max(0.0);
            self.points.iter().map(|point| out(point - middle)).fold(0.0, f64::max) + self.padding
        };
        let mut target = middle;
        let mut distance = MIN_DISTANCE;
        for (axis, stretch) in [(right, aspect), (up, 1.0)] {
            let slope = stretch * Camera::HALF_FIELD.tan() * (1.0 - MARGIN);
            let [ahead, behind] = [axis, -axis].map(|axis| reach(axis, if camera.orthographic { 0.0 } else { slope }));
            let [ahead, behind] = if self.is_centred { [ahead.max(behind); 2] } else { [ahead, behind] };
            target += axis * (ahead - behind) / 2.0;
            distance = distance.max((ahead + behind) / (2.0 * slope));
        }
        Camera { eye: target + back * distance.max(reach(back, 0.0) + Camera::NEAR), target, up, ..camera }
    }

    /// The middle of the box around the points that is square to a camera.
    pub(super) fn middle(&self, camera: Camera) -> DVec3 {
        let Basis { right, up, back } = camera.basis();
        let along = |axis: DVec3| {
            let depths = self.points.iter().map(|point| point.dot(axis));
            axis * depths.clone().fold(f64::MAX, f64::min).midpoint(depths.fold(f64::MIN, f64::max))
        };
        along(right) + along(up) + along(back)
    }

    /// A camera that has the longest extent across the picture, and the shortest along its view.
    ///
    /// What is round has no such axes, and is seen from +z.
    pub(super) fn principal(&self, camera: Camera) -> Camera {
        let points: Vec<_> = self.points.iter().map(|point| point.as_vec3()).collect();
        let (centre, axes) = analysis::principal_axes(&points);
        let spread = |axis: DVec3| self.points.iter().map(|point| (point - centre).dot(axis).powi(2)).sum::<f64>();
        let is_round = spread(axes.x_axis) <= ROUNDNESS * spread(axes.z_axis);
        let (up, back) = if is_round { (DVec3::Y, DVec3::Z) } else { (axes.y_axis, axes.z_axis) };
        Camera { eye: camera.target + back, up, ..camera }
    }
}

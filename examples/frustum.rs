//! The frustum tests alone: a bond is in sight although both of its atoms are culled.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use lozenge::geometry::{Camera, Frustum, Lozenge, Sphere};
use lozenge::glam::DVec3;

fn main() {
    let camera = Camera { eye: DVec3::Z * 30.0, target: DVec3::ZERO, up: DVec3::Y, orthographic: false };
    let frustum = Frustum::from_matrices(camera.projection(16.0 / 9.0, 1.0, 100.0), camera.view());

    let ends = [DVec3::X * -40.0, DVec3::X * 40.0];
    for centre in ends {
        println!("atom at {centre} culled: {}", frustum.culls_sphere(Sphere { centre, radius: 1.7 }));
    }
    println!("bond culled: {}", frustum.culls_lozenge(Lozenge { ends, radius: 0.15 }));
}

//! Planes and frusta against one another, and against worked examples.

use fastrand::Rng;
use glam::{DMat4, DVec2, DVec3};
use lozenge::geometry::{Camera, Frustum, Lozenge, Plane, Sphere};

use crate::scenes::{camera, direction, point};

fn frustum(camera: &Camera) -> Frustum {
    Frustum::from_matrices(camera.projection(1.6, 0.5, 300.0), camera.view())
}

#[test]
fn a_plane_measures_distance_to_its_inside() {
    let plane = Plane::from_points([DVec3::new(0.0, 0.0, 2.0), DVec3::new(5.0, 0.0, 2.0), DVec3::new(0.0, 3.0, 2.0)]);
    assert_eq!(plane, Plane::from_point_and_normal(DVec3::new(7.0, 7.0, 2.0), DVec3::Z * 9.0));
    assert_eq!([5.0, 2.0, -1.0].map(|z| plane.signed_distance(DVec3::new(1.0, 1.0, z))), [3.0, 0.0, -3.0]);
}

#[test]
fn a_degenerate_plane_culls_nothing() {
    assert_eq!(Plane::from_points([DVec3::ZERO, DVec3::X, DVec3::X * 2.0]), Plane::NOWHERE);
    for broken in [DMat4::ZERO, DMat4::NAN] {
        assert!(Frustum::from_matrices(broken, DMat4::IDENTITY).contains(DVec3::splat(1e9)));
    }
}

#[test]
fn the_basis_is_right_handed_whatever_the_hint() {
    let mut random = Rng::with_seed(1);
    for back in [DVec3::X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, direction(&mut random)] {
        for up in [back, -back, DVec3::ZERO, DVec3::Y, direction(&mut random) * 5.0] {
            let basis = Camera { eye: back * 9.0, target: DVec3::ZERO, up, orthographic: false }.basis();
            assert!(basis.back.abs_diff_eq(back, 1e-12) && basis.right.cross(basis.up).abs_diff_eq(back, 1e-9));
            assert!(basis.right.is_normalized() && basis.right.dot(back).abs() < 1e-9 && basis.up.dot(up) > -1e-9);
        }
    }
}

#[test]
fn planes_from_matrices_equal_planes_from_the_basis() {
    let mut random = Rng::with_seed(2);
    for _ in 0..500 {
        let centre = point(&mut random) * 500.0;
        let camera = camera(&mut random, centre, 80.0);
        for (a, b) in frustum(&camera).planes.into_iter().zip(Frustum::from_camera(&camera, 1.6, 0.5, 300.0).planes) {
            assert!(a.normal.abs_diff_eq(b.normal, 1e-9) && (a.offset - b.offset).abs() < 1e-6, "{a:?} {b:?}");
        }
    }
}

#[test]
fn a_ray_is_inside_exactly_when_it_is_in_the_picture() {
    let mut random = Rng::with_seed(3);
    for _ in 0..2000 {
        let camera = camera(&mut random, DVec3::ZERO, 80.0);
        let ndc = point(&mut random).truncate() * 1.4;
        let (origin, direction) = camera.ray(ndc, 1.6);
        assert_eq!(frustum(&camera).contains(origin + direction * 50.0), ndc.abs().cmple(DVec2::ONE).all());
        assert!(
            !frustum(&camera).contains(origin - direction) && !frustum(&camera).contains(origin + direction * 500.0)
        );
    }
}

#[test]
fn the_lozenge_test_culls_all_that_its_sphere_would_and_more_but_nothing_in_sight() {
    let mut random = Rng::with_seed(4);
    let mut gained = 0;
    for _ in 0..5000 {
        let frustum = frustum(&camera(&mut random, DVec3::ZERO, 80.0));
        let start = point(&mut random) * 60.0;
        let lozenge = Lozenge { ends: [start, start + point(&mut random) * 40.0], radius: random.f64() * 3.0 };
        let by_lozenge = frustum.culls_lozenge(lozenge);
        let by_sphere = frustum.culls_sphere(lozenge.enclosing_sphere());
        assert!(by_lozenge || !by_sphere);
        gained += usize::from(by_lozenge && !by_sphere);
        let mut within =
            || lozenge.ends[0].lerp(lozenge.ends[1], random.f64()) + direction(&mut random) * lozenge.radius;
        assert!(!by_lozenge || (0..50).all(|_| !frustum.contains(within())));
    }
    assert!(gained > 500, "{gained}");
}

#[test]
fn a_lozenge_holds_what_it_was_made_around() {
    let mut random = Rng::with_seed(5);
    for count in 1..30 {
        let sphere = |_| Sphere { centre: point(&mut random) * DVec3::new(20.0, 1.0, 1.0), radius: random.f64() };
        let spheres: Vec<Sphere> = (0..count).map(sphere).collect();
        let lozenge = Lozenge::around(spheres.iter().copied());
        assert!(spheres.iter().all(|sphere| lozenge.signed_distance(sphere.centre) <= 1e-12 - sphere.radius));
        assert!(lozenge.radius < 4.0);
    }
}

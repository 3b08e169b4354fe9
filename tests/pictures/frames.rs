//! Frames that are sliced, dropped, frozen or coarse.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use lozenge::cull::Level;
use lozenge::geometry::Camera;
use lozenge::render::View;
use lozenge::shapes::{ColourRamps, ColourSource, Figure, Style};

use crate::scenes::{SIZE, Scene, TestRenderer, camera, covered, differing, figure, globe, mesh_layer};

#[test]
fn a_frame_in_slices_equals_a_frame_in_one_go_and_a_dropped_one_leaves_no_trace() {
    let mut random = Rng::with_seed(1);
    let mut tester = TestRenderer::new();
    let scene = Scene::chain(&mut random, 20_000, DVec3::splat(30.0));
    for level in [Level::Off, Level::Full] {
        tester.show(&scene, Style::BallAndStick);
        let [view, other] =
            [0; 2].map(|_| View { cull: Some(level), ..View::new(camera(&mut random, DVec3::ZERO, 90.0), [400, 300]) });
        tester.renderer.begin(&other).unwrap();
        assert!(tester.renderer.advance(Duration::ZERO).unwrap().is_none());
        tester.renderer.begin(&view).unwrap();
        let pauses = std::iter::repeat_with(|| tester.renderer.advance(Duration::ZERO).unwrap())
            .take_while(Option::is_none)
            .count();
        assert!(pauses > 0 && !tester.renderer.is_busy());
        let sliced = tester.renderer.pixels().unwrap();
        assert_eq!(differing(sliced.as_chunks().0, &tester.draw(&view).0), 0);
    }
}

#[test]
fn frozen_culling_shows_only_what_the_frozen_camera_kept() {
    let mut tester = TestRenderer::new();
    let bounds = tester.show(&Scene::lattice(24), Style::Spacefill);
    let frozen = Camera { eye: bounds.centre + DVec3::Z * 40.0, ..Camera::framing(bounds, 1.0) };
    let side = Camera { eye: bounds.centre + DVec3::X * 160.0, ..frozen };
    let mut areas = Vec::new();
    for level in [Level::Off, Level::Frustum, Level::Full] {
        let (live, report) = tester.draw_at(frozen, level);
        let view = View { cull: Some(level), frozen: Some(frozen), ..View::new(frozen, SIZE) };
        assert_eq!(differing(&live, &tester.draw(&view).0), 0);
        let (pixels, from_the_side) = tester.draw(&View { camera: side, ..view });
        assert_eq!(from_the_side.counts, report.counts);
        assert_eq!(
            tester.renderer.snapshot().unwrap().drawn_bounds(usize::MAX).0.len() as u64,
            report.counts.chunks.drawn
        );
        areas.push(covered(&pixels));
    }
    assert!(areas[0] > areas[1] && areas[1] > 5 * areas[2] && areas[2] > 0, "{areas:?}");
}

#[test]
fn a_coarse_frame_keeps_outline_and_colour_without_holes() {
    let mut random = Rng::with_seed(2);
    let scene = Scene::lattice(20).copied(&mut random, 100, 110.0);
    let mut tester = TestRenderer::new();
    let bounds = tester.show(&scene, Style::Spacefill);
    let view = View::new(Camera::framing(bounds, 1.0), [400, 400]);
    // With no exact frame yet to go by, a moving one is coarse.
    let (coarse, report) = tester.draw(&View { moving: true, ..view });
    let (exact, _) = tester.draw(&view);
    assert!(report.coarse);
    let holes = exact.iter().zip(&coarse).filter(|(exact, coarse)| exact[3] > 0 && coarse[3] == 0).count();
    let solid = coarse.iter().filter(|pixel| pixel[3] > 127).count();
    assert!(holes < covered(&exact) / 200 && solid < covered(&exact) * 11 / 10, "{holes} {solid} {}", covered(&exact));
    for channel in 0..3 {
        let mean = |pixels: &[[u8; 4]]| {
            pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / covered(pixels) as f64
        };
        assert!((mean(&exact) - mean(&coarse)).abs() < 14.0, "{} {}", mean(&exact), mean(&coarse));
    }
}

#[test]
fn a_coarse_mesh_has_no_cracks() {
    let mut random = Rng::with_seed(3);
    let mut tester = TestRenderer::new();
    tester.show_layers([mesh_layer(globe(Vec3::ZERO, 30.0, 120), |_| ColourSource::Rgb([200; 3]))]);
    // It fills the view.
    let camera = Camera { orthographic: false, ..camera(&mut random, DVec3::ZERO, 45.0) };
    let (coarse, report) = tester.draw(&View { moving: true, ..View::new(camera, [900, 900]) });
    assert!(report.coarse);
    assert_eq!(coarse.iter().filter(|pixel| pixel[3] < 255).count(), 0);
}

#[test]
fn the_bounds_are_tight_about_the_centroid_of_all_copies() {
    let mut random = Rng::with_seed(3);
    let scene = Scene::chain(&mut random, 3000, DVec3::new(40.0, 9.0, 9.0)).copied(&mut random, 9, 70.0);
    let mut points = Vec::new();
    for part in &scene.parts {
        for operator in &part.operators {
            points.extend(
                part.atom_indices().map(|atom| operator.transform_point3(scene.structure.positions[atom].as_dvec3())),
            );
        }
    }
    let centroid = points.iter().sum::<DVec3>() / points.len() as f64;
    let extent = points.iter().map(|point| point.distance(centroid)).fold(0.0, f64::max);
    let bounds = figure([scene.layer(Style::Spacefill)]).bounds().unwrap();
    assert!(bounds.centre.distance(centroid) < 1e-3 && (extent + 1.7..extent * 1.003 + 1.81).contains(&bounds.radius));
}

#[test]
fn too_many_copies_are_refused_and_no_atoms_draw_the_background() {
    let mut scene = Scene::lattice(41);
    scene.parts[0].operators = vec![DAffine3::IDENTITY; 40_000];
    let refusal = Figure::new(vec![scene.layer(Style::Spacefill)], ColourRamps::default()).unwrap_err();
    assert!(refusal.to_string().ends_with("at most 32768 can be shown"));
    scene.parts[0].atoms.clear();
    let mut tester = TestRenderer::new();
    tester.renderer.show(&figure([scene.layer(Style::Spacefill)])).unwrap();
    let view = View { background: [9, 8, 7, 255], ..View::new(camera(&mut Rng::with_seed(1), DVec3::ZERO, 9.0), SIZE) };
    assert!(tester.draw(&view).0.iter().all(|&pixel| pixel == view.background));
}

#[test]
fn a_frame_does_not_wait_for_background_work() {
    let mut tester = TestRenderer::new();
    let view = View::new(Camera::framing(tester.show(&Scene::lattice(12), Style::Spacefill), 1.0), SIZE);
    // Every thread of rayon's own pool is held until the frame is done.
    let gate = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let held = gate.clone();
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
    gate.wait();
    let shown = covered(&tester.draw(&view).0);
    gate.wait();
    assert!(shown > 1000);
}

//! The promise: culling never changes a pixel.

use fastrand::Rng;
use glam::{DVec3, UVec2, Vec3};
use lozenge::cull::{FrustumCull, Level, PlacedSphere, ViewProjection};
use lozenge::geometry::{Camera, Frustum, Sphere};
use lozenge::model::{Bond, BondKind};
use lozenge::progress::Progress;
use lozenge::render::{Look, View};
use lozenge::shapes::{AtomInput, ColourSource, Shapes, Style, VectorField};

use crate::scenes::{SIZE, Scene, TestRenderer, camera, covered, differing, figure, layer, point};

const STYLES: [Style; 3] = [Style::Spacefill, Style::BallAndStick, Style::Sticks];

/// Holds every level against no culling, and returns how many pixels showed something.
pub fn same_at_every_level(tester: &mut TestRenderer, view: View) -> usize {
    let (whole, off) = tester.draw(&View { cull: Some(Level::Off), ..view });
    assert_eq!(off.counts.atoms.drawn, off.counts.atoms.total);
    for cull in [Some(Level::Frustum), Some(Level::Full), None] {
        let (pixels, report) = tester.draw(&View { cull, ..view });
        assert_eq!(differing(&whole, &pixels), 0, "{cull:?} changes {view:?}");
        for tally in [report.counts.chunks, report.counts.lozenges, report.counts.atoms] {
            assert_eq!(tally.total, tally.outside + tally.occluded + tally.drawn);
        }
    }
    covered(&whole)
}

/// Looks at `centre` from each distance, in every style.
fn holds(random: &mut Rng, scene: &Scene, centre: DVec3, distances: &[f64]) {
    let mut tester = TestRenderer::new();
    for style in STYLES {
        tester.show(scene, style);
        let view =
            |&distance: &f64| same_at_every_level(&mut tester, View::new(camera(random, centre, distance), SIZE));
        let shown: usize = distances.iter().chain(distances).map(view).sum();
        assert!(shown > 1000, "{style:?} shows only {shown} pixels");
    }
}

#[test]
fn a_globule_from_afar_nearby_and_inside() {
    let mut random = Rng::with_seed(1);
    let scene = Scene::chain(&mut random, 6000, DVec3::splat(20.0));
    holds(&mut random, &scene, DVec3::ZERO, &[3000.0, 400.0, 110.0, 35.0, 12.0, 2.0]);
}

#[test]
fn arrows_as_a_mesh_and_as_sticks() {
    let mut random = Rng::with_seed(9);
    let mut tester = TestRenderer::new();
    for (side, is_mesh) in [(7, true), (36, false)] {
        let scene = Scene::lattice(side);
        // Some lie along the axes, where depths are equal, and some are very long, very short or missing.
        let vector = |atom: usize| match atom % 200 {
            0 => point(&mut random).as_vec3() * 30.0,
            1 => Vec3::NAN,
            2..5 => point(&mut random).as_vec3() * 0.02,
            5..60 => Vec3::AXES[atom % 3] * 2.0,
            _ => point(&mut random).as_vec3() * 2.0,
        };
        let vectors: Vec<_> = (0..scene.structure.len()).map(vector).collect();
        let field = VectorField { vectors: &vectors, scale: 1.0, radius: 0.12 };
        let input = AtomInput { vectors: field, ..AtomInput::new(&scene.structure, &scene.parts, &[]) };
        let shapes = Shapes::default().refit(input, &Style::Arrows.into(), &Progress::default());
        tester.show_layers([layer(shapes.unwrap(), |atom| {
            ColourSource::Rgb([250, (atom * 37) as u8, (atom * 91) as u8])
        })]);
        let side = f64::from(side);
        for distance in [6.0 * side, 1.5 * side, 2.0] {
            let view = View::new(camera(&mut random, DVec3::splat(side), distance), SIZE);
            assert!(same_at_every_level(&mut tester, view) > 500);
            assert_eq!(tester.draw(&view).1.counts.triangles.total > 0, is_mesh);
        }
    }
}

#[test]
fn coincident_atoms() {
    let mut random = Rng::with_seed(2);
    // Atoms 0 and 5, 1 and 6 and so on have equal radii; nitrogen and oxygen nearly so.
    let twins = Scene::chain(&mut random, 1500, DVec3::splat(12.0));
    let first = twins.structure.positions.clone();
    holds(&mut random, &twins.moved(|atom, _| first[atom % 375]), DVec3::ZERO, &[300.0, 50.0, 6.0]);
    let heap =
        Scene::chain(&mut random, 300, DVec3::splat(6.0)).moved(|atom, at| if atom < 200 { at * 1e-6 } else { at });
    holds(&mut random, &heap, DVec3::ZERO, &[60.0, 10.0, 1.2]);
}

#[test]
fn of_equal_spheres_only_the_first_is_drawn() {
    let mut random = Rng::with_seed(7);
    let mut tester = TestRenderer::new();
    let view = View::new(camera(&mut random, DVec3::ZERO, 12.0), SIZE);
    let [one_of_each_kind, many] = [5, 8000].map(|atoms| {
        let pile = Scene::chain(&mut random, atoms, DVec3::splat(6.0)).moved(|_, _| Vec3::ZERO);
        tester.show(&pile, Style::Spacefill);
        assert!(same_at_every_level(&mut tester, view) > 1000);
        let (pixels, report) = tester.draw(&View { cull: Some(Level::Full), ..view });
        assert_eq!(report.counts.atoms.drawn, 1);
        pixels
    });
    assert_eq!(differing(&one_of_each_kind, &many), 0);
}

#[test]
fn copies_that_coincide_stretch_and_mirror() {
    let mut random = Rng::with_seed(3);
    let scene = Scene::chain(&mut random, 500, DVec3::splat(9.0)).copied(&mut random, 40, 45.0);
    holds(&mut random, &scene, DVec3::ZERO, &[2000.0, 250.0, 70.0, 15.0]);
}

#[test]
fn far_from_the_origin_with_a_stray_atom() {
    let mut random = Rng::with_seed(4);
    let centre = Vec3::new(9000.0, -20_000.0, 4000.0);
    let place = |atom, at: Vec3| centre + if atom == 700 { Vec3::X * 10_000.0 } else { at };
    let scene = Scene::chain(&mut random, 2000, DVec3::splat(15.0)).moved(place);
    holds(&mut random, &scene, centre.as_dvec3(), &[40_000.0, 90.0, 20.0, 5.0]);
}

#[test]
fn the_far_end_of_a_fibre() {
    let mut random = Rng::with_seed(5);
    let place = |atom, at: Vec3| at + Vec3::X * (atom / 1000) as f32 * 3000.0;
    let scene = Scene::chain(&mut random, 4000, DVec3::new(30.0, 6.0, 6.0)).moved(place);
    let centre = scene.structure.positions[3500].as_dvec3();
    holds(&mut random, &scene, centre, &[500.0, 60.0, 8.0]);
}

#[test]
fn a_lattice_along_its_axes() {
    let scene = Scene::lattice(12);
    let mut tester = TestRenderer::new();
    for style in STYLES {
        tester.show(&scene, style);
        for (back, distance) in
            [(DVec3::X, 60.0), (DVec3::Z, 40.0), (DVec3::X, 4.5), (DVec3::ONE, 30.0), (DVec3::Y, 0.5)]
        {
            for orthographic in [false, true] {
                let target = DVec3::splat(10.0);
                let camera = Camera { eye: target + back * distance, target, up: DVec3::Y, orthographic };
                assert!(same_at_every_level(&mut tester, View::new(camera, [201, 151])) > 0);
            }
        }
    }
}

#[test]
fn the_studio_look_and_odd_sizes() {
    let mut random = Rng::with_seed(6);
    let mut tester = TestRenderer::new();
    tester.show(&Scene::chain(&mut random, 2000, DVec3::splat(14.0)), Style::BallAndStick);
    let view = |size| View { look: Look::Studio, ..View::new(camera(&mut random, DVec3::ZERO, 40.0), size) };
    let views = [[1, 1], [65, 129], [900, 30], [7, 300], SIZE].map(view);
    assert!(views.into_iter().map(|view| same_at_every_level(&mut tester, view)).sum::<usize>() > 5000);
}

#[test]
fn a_bond_that_crosses_the_view_between_two_culled_chunks() {
    let mut random = Rng::with_seed(7);
    let positions = (0..128).map(|atom| (point(&mut random) * 3.0 + DVec3::X * [-60.0, 60.0][atom / 64]).as_vec3());
    let scene = Scene::new(positions.collect(), vec![Bond::new(0, 64, BondKind::Single)]);
    let mut tester = TestRenderer::new();
    tester.show(&scene, Style::BallAndStick);
    let camera = Camera { eye: DVec3::Z * 30.0, target: DVec3::ZERO, up: DVec3::Y, orthographic: false };
    assert!(same_at_every_level(&mut tester, View::new(camera, SIZE)) > 2 * SIZE[0] as usize);
    for level in [Level::Frustum, Level::Full] {
        let counts = tester.draw_at(camera, level).1.counts;
        assert_eq!((counts.chunks.outside, counts.chunks.drawn, counts.lozenges.drawn), (2, 0, 1));
    }
    let away = Camera { eye: camera.eye + DVec3::Y * 30.0, target: DVec3::Y * 30.0, ..camera };
    assert_eq!(tester.draw_at(away, Level::Frustum).1.counts.lozenges.outside, 1);
}

#[test]
fn no_culled_chunk_holds_a_visible_atom() {
    let mut random = Rng::with_seed(8);
    let scene = Scene::chain(&mut random, 3000, DVec3::splat(25.0)).copied(&mut random, 12, 60.0);
    let figure = figure([scene.layer(Style::Sticks)]);
    let world = &figure.composite_layers()[0].world;
    let mut culled = 0;
    for view in 0..40 {
        let camera = camera(&mut random, DVec3::ZERO, [10.0, 80.0, 250.0][view % 3]);
        let kept = FrustumCull::new(world, &ViewProjection::new(&camera, world, UVec2::new(300, 200))).list;
        let frustum = Frustum::from_camera(&camera, 1.5, Camera::NEAR, 1e4);
        for id in FrustumCull::everything(world)
            .list
            .runs()
            .iter()
            .cloned()
            .flatten()
            .filter(|&id| !kept.intersects(&(id..id + 1)))
        {
            let outside = |found: &PlacedSphere| frustum.culls_sphere(Sphere { centre: found.centre, radius: 0.0 });
            assert!(world.spheres_of(id).iter().all(outside));
            culled += 1;
        }
    }
    assert!(culled > 1_000_000);
}

#[test]
fn occlusion_draws_a_crystal_s_face_and_not_its_bulk() {
    let mut tester = TestRenderer::new();
    let bounds = tester.show(&Scene::lattice(30), Style::Spacefill);
    let atoms = tester.draw_at(Camera::framing(bounds, 1.0), Level::Full).1.counts.atoms;
    assert_eq!((atoms.total, atoms.outside), (27_000, 0));
    assert!((800..2 * 900).contains(&atoms.drawn), "{atoms:?}");
}

//! Meshes, cuts, transparency, ramps, picks and exports.

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec3};
use lozenge::cull::Level;
use lozenge::geometry::{Camera, Plane};
use lozenge::progress::Progress;
use lozenge::render::{Clip, Effects, Look, View};
use lozenge::shapes::{AtomInput, ColourRamps, ColourSource, Exemption, Figure, FigureLayer, Shapes, Style};

use crate::culling::same_at_every_level;
use crate::scenes::{
    SIZE, Scene, TestRenderer, camera, covered, differing, direction, globe, layer, mesh_layer, point,
};

const RED: ColourSource = ColourSource::Rgb([250, 0, 0]);
const BLUE: ColourSource = ColourSource::Rgb([0, 0, 250]);
const MIDDLE: usize = (SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize;

/// Orthographic, along −z, with five pixels to an angstrom.
pub fn head_on() -> View {
    let eye = DVec3::Z * 15.0 / Camera::HALF_FIELD.tan();
    View::new(Camera { eye, target: DVec3::ZERO, up: DVec3::Y, orthographic: true }, SIZE)
}

pub fn sphere_layer(centre: Vec3, radius: f32, colour: ColourSource) -> FigureLayer {
    layer(Shapes::lines(&[[centre; 2]], radius, &Progress::default()).unwrap(), |_| colour)
}

/// Atoms, sticks in copies, and meshes that cross them and one another.
fn mixture(random: &mut Rng, opacity: f32) -> Vec<FigureLayer> {
    let speckled = |vertex: usize| ColourSource::Rgb([37, 101, 59].map(|step: usize| (vertex * step) as u8));
    let spared = Shapes::lines(&[[Vec3::Z * 16.0, Vec3::X * -16.0]], 1.0, &Progress::default());
    vec![
        Scene::chain(random, 300, DVec3::splat(9.0)).layer(Style::Spacefill),
        Scene::chain(random, 500, DVec3::splat(9.0)).copied(random, 5, 12.0).layer(Style::BallAndStick),
        layer(spared.unwrap().exempt(Exemption::FromClipping), speckled),
        mesh_layer(globe(Vec3::X * 9.0, 8.0, 60), speckled),
        mesh_layer(globe(Vec3::Y * 9.0, 11.0, 3), speckled),
        FigureLayer { opacity, ..mesh_layer(globe(Vec3::ZERO, 14.0, 25), speckled) },
        FigureLayer { opacity, ..Scene::chain(random, 200, DVec3::splat(16.0)).layer(Style::Sticks) },
    ]
}

#[test]
fn culling_changes_no_pixel_of_meshes_cuts_and_transparent_layers() {
    let mut random = Rng::with_seed(1);
    let mut tester = TestRenderer::new();
    for (opacity, look) in [(1.0, Look::Plain), (0.4, Look::Plain), (0.6, Look::Studio)] {
        tester.show_layers(mixture(&mut random, opacity));
        let view = |index: usize| {
            let camera = camera(&mut random, DVec3::ZERO, [900.0, 90.0, 40.0, 13.0, 4.0][index % 5]);
            let slab = (index & 1 != 0).then(|| [-9.0 * random.f64(), 9.0 * random.f64()]);
            let plane =
                (index & 2 != 0).then(|| Plane::from_point_and_normal(point(&mut random), direction(&mut random)));
            let effects = Effects { transparency_layers: [1, 1, 3][index % 3], ..Effects::DEFAULT };
            let clip = Clip { slab, plane };
            let view = View { look, outlines: look == Look::Studio, effects, clip, ..View::new(camera, SIZE) };
            same_at_every_level(&mut tester, view)
        };
        assert!((0..if look == Look::Plain { 40 } else { 8 }).map(view).sum::<usize>() > 50_000);
    }
}

#[test]
fn a_fine_mesh_looks_like_the_sphere_that_it_follows_and_has_no_cracks() {
    let mut random = Rng::with_seed(2);
    let mut tester = TestRenderer::new();
    for distance in [300.0, 60.0, 25.0, 11.0] {
        let view = View::new(camera(&mut random, DVec3::ZERO, distance), SIZE);
        let [mesh, sphere] = [mesh_layer(globe(Vec3::ZERO, 10.0, 200), |_| RED), sphere_layer(Vec3::ZERO, 10.0, RED)]
            .map(|layer| {
                tester.show_layers([layer]);
                tester.draw(&view).0
            });
        let unlike = mesh.iter().zip(&sphere).filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 6)).count();
        assert!(covered(&sphere) > 200 && unlike < 6, "{unlike} pixels differ from {distance}");
    }
}

#[test]
fn cuts_are_capped_and_cull() {
    let mut tester = TestRenderer::new();
    let halved = Some(Plane::from_point_and_normal(DVec3::ZERO, DVec3::X));
    for solid in [sphere_layer(Vec3::ZERO, 10.0, RED), mesh_layer(globe(Vec3::ZERO, 10.0, 100), |_| RED)] {
        tester.show_layers([solid]);
        // The area of what is left in square angstroms over π, and whether it is all one flat cap.
        for (clip, area, flat) in [
            (Clip { slab: Some([6.0, 7.0]), plane: None }, 64.0, true),
            (Clip { slab: Some([-20.0, -8.0]), plane: None }, 36.0, false),
            (Clip { slab: None, plane: Some(Plane::from_point_and_normal(DVec3::Z * -8.0, -DVec3::Z)) }, 36.0, true),
            (Clip { slab: None, plane: halved }, 50.0, false),
        ] {
            let pixels = tester.draw(&View { clip, ..head_on() }).0;
            let ratio = covered(&pixels) as f64 / (25.0 * std::f64::consts::PI * area);
            assert!((ratio - 1.0).abs() < 0.01, "{clip:?}: {ratio}");
            assert_eq!(pixels.iter().all(|&pixel| pixel[3] == 0 || pixel == pixels[MIDDLE]), flat, "{clip:?}");
        }
    }
    tester.show(&Scene::lattice(16).moved(|_, at| at * 0.5 - 7.5), Style::Sticks);
    for clip in [Clip { slab: Some([-20.0, 0.0]), plane: None }, Clip { slab: None, plane: halved }] {
        assert_eq!(tester.draw(&head_on()).1.counts.chunks.outside, 0);
        assert!(tester.draw(&View { clip, ..head_on() }).1.counts.chunks.outside >= 16);
    }
}

#[test]
fn transparency_follows_depth_and_not_the_order_of_layers() {
    let mut tester = TestRenderer::new();
    let front = sphere_layer(Vec3::Z * 6.0, 5.0, RED);
    let back = sphere_layer(Vec3::Z * -6.0, 5.0, BLUE);
    let [red, blue] = [&front, &back].map(|layer| {
        tester.show_layers([layer.clone()]);
        tester.draw(&head_on()).0[MIDDLE].map(f32::from)
    });
    let front = FigureLayer { opacity: 0.25, ..front };
    let back = FigureLayer { opacity: 0.6, ..back };
    for layers in [[front.clone(), back.clone()], [back, front]] {
        tester.show_layers(layers);
        let pixel = tester.draw(&View { background: [0, 200, 0, 255], ..head_on() }).0[MIDDLE];
        for (channel, behind) in [0.0, 200.0, 0.0, 255.0].into_iter().enumerate() {
            let expected = 0.25 * red[channel] + 0.75 * (0.6 * blue[channel] + 0.4 * behind);
            assert!((f32::from(pixel[channel]) - expected).abs() <= 1.0, "{pixel:?}");
        }
    }
}

#[test]
fn copies_have_their_own_colours_and_are_picked_apart() {
    let mut scene = Scene::new(vec![Vec3::ZERO, Vec3::Y * 6.0], Vec::new());
    scene.parts[0].operators = [10.0, -10.0, 0.0].map(|x| DAffine3::from_translation(DVec3::X * x)).into();
    let colours = vec![[250, 0, 0], [0, 250, 0], [0, 0, 250]];
    let ramps = ColourRamps {
        copies: colours.clone(),
        distance: colours,
        centre: DVec3::new(10.0, 6.0, 0.0),
        range: [0.0, 20.0],
    };
    let atoms = scene.layer(Style::Spacefill);
    let paint = atoms.shapes.paint(|atom| [ColourSource::ByCopy, ColourSource::ByDistance][atom]).unwrap().into();
    let veil = FigureLayer { opacity: 0.01, ..sphere_layer(Vec3::ZERO, 14.0, RED) };
    let mut tester = TestRenderer::new();
    tester.renderer.show(&Figure::new(vec![veil, FigureLayer { paint, ..atoms }], ramps).unwrap().into()).unwrap();
    let pixels = tester.draw(&head_on()).0;
    for (x, y, atom, copy, brightest) in
        [(10, 0, 0, 0, 0), (-10, 0, 0, 1, 1), (0, 0, 0, 2, 2), (10, 6, 1, 0, 0), (0, 6, 1, 2, 1), (-10, 6, 1, 1, 2)]
    {
        let pixel = pixels[MIDDLE.strict_add_signed(5 * (x - y * SIZE[0] as isize))];
        assert_eq!((0..3).max_by_key(|&channel| pixel[channel]), Some(brightest));
        let pick = tester.renderer.snapshot().unwrap().pick(DVec2::new(x as f64 / 20.0, y as f64 / 15.0)).unwrap();
        assert_eq!((pick.layer, pick.atom, pick.copy), (1, Some(atom), copy));
        assert!(pick.point.distance(DVec3::new(x as f64, y as f64, 0.0)) < 1e-4);
    }
    assert_eq!(
        tester.renderer.snapshot().unwrap().pick(DVec2::new(0.0, -0.7)).map(|pick| (pick.layer, pick.atom)),
        Some((0, None))
    );
    assert_eq!(tester.renderer.snapshot().unwrap().pick(DVec2::ONE * 0.95), None);
}

#[test]
fn a_near_miss_on_a_transparent_layer_picks_what_is_opaque() {
    let veil = FigureLayer { opacity: 0.3, ..sphere_layer(Vec3::ZERO, 14.0, RED) };
    let figure = Figure::new(vec![veil, sphere_layer(Vec3::ZERO, 2.0, RED)], ColourRamps::default()).unwrap();
    let mut tester = TestRenderer::new();
    tester.renderer.show(&figure.into()).unwrap();
    tester.draw(&head_on());
    let layer_at = |x: f64| tester.renderer.snapshot().unwrap().pick(DVec2::new(x / 20.0, 0.0)).unwrap().layer;
    assert_eq!([1.0, 2.3, 3.0].map(layer_at), [1, 1, 0]);
}

#[test]
fn an_export_matches_the_window_and_its_edges_have_no_fringe() {
    let mut random = Rng::with_seed(3);
    let mut tester = TestRenderer::new();
    tester.show_layers(mixture(&mut random, 0.5));
    let view = View { look: Look::Studio, outlines: true, ..View::new(camera(&mut random, DVec3::ZERO, 120.0), SIZE) };
    let exported = tester.renderer.export(&view, 1, &Progress::default()).unwrap().0;
    assert_eq!(differing(exported.as_chunks().0, &tester.draw(&view).0), 0);

    tester.show_layers([sphere_layer(Vec3::ZERO, 10.0, RED)]);
    let capped = View { clip: Clip { slab: Some([0.0, 1.0]), plane: None }, ..head_on() };
    let exported = tester.renderer.export(&capped, 4, &Progress::default()).unwrap().0;
    let pixels: &[[u8; 4]] = exported.as_chunks().0;
    assert!(pixels.iter().filter(|pixel| (1..255).contains(&pixel[3])).count() > 200);
    assert!(pixels.iter().all(|pixel| pixel[3] == 0 || pixel[..3] == pixels[MIDDLE][..3]));
}

#[test]
fn tiles_leave_no_seams() {
    let mut random = Rng::with_seed(4);
    let mut tester = TestRenderer::new();
    tester.show_layers(mixture(&mut random, 0.5));
    // One tile's width and a little more, with the scene across the seam.
    let camera = Camera { eye: DVec3::new(-1110.0, 0.0, 90.0), target: DVec3::X * -1110.0, ..head_on().camera };
    let view = View { look: Look::Studio, outlines: true, background: [255; 4], ..View::new(camera, [2640, 54]) };
    let tiled = tester.renderer.export(&view, 1, &Progress::default()).unwrap().0;
    let whole = tester.draw(&view).0;
    let gap = |column: usize| {
        let pixels = tiled.as_chunks::<4>().0.iter().zip(&whole).skip(column).step_by(2640);
        pixels.map(|(a, b)| usize::from(a[1].abs_diff(b[1]))).sum::<usize>() / 54
    };
    assert!(whole.iter().skip(2560).step_by(2640).filter(|pixel| pixel[1] < 240).count() > 10);
    assert!((0..2640).all(|column| gap(column) <= 3), "{:?}", (2540..2580).map(gap).collect::<Vec<_>>());
}

#[test]
fn refitted_shapes_draw_what_new_ones_do() {
    let mut random = Rng::with_seed(5);
    let mut tester = TestRenderer::new();
    let mut scene = Scene::chain(&mut random, 3000, DVec3::splat(18.0));
    let mut shapes = scene.layer(Style::BallAndStick).shapes;
    for step in [0.05, 0.05, 0.3, 4.0, 0.05] {
        scene = scene.moved(|_, at| at + point(&mut random).as_vec3() * step);
        let Scene { structure, parts } = &scene;
        shapes = shapes
            .refit(
                AtomInput::new(structure, parts, &structure.bonds),
                &Style::BallAndStick.into(),
                &Progress::default(),
            )
            .unwrap()
            .into();
        let view = View::new(camera(&mut random, DVec3::ZERO, 50.0), SIZE);
        let [refitted, new] = [shapes.clone(), scene.layer(Style::BallAndStick).shapes].map(|shapes| {
            let paint = shapes.paint(|atom| [RED, BLUE][atom % 2]).unwrap().into();
            tester.show_layers([FigureLayer { shapes, paint, opacity: 1.0 }]);
            assert!(same_at_every_level(&mut tester, view) > 3000);
            tester.draw(&view).0
        });
        assert!(differing(&refitted, &new) <= 3);
    }
}

#[test]
fn a_slab_alone_leaves_atoms_to_be_picked_and_to_occlude() {
    let mut tester = TestRenderer::new();
    tester.show_layers([
        sphere_layer(Vec3::Z * 9.0, 3.0, RED),
        sphere_layer(Vec3::ZERO, 6.0, RED),
        sphere_layer(Vec3::Z * -9.0, 2.0, RED),
    ]);
    for (slab, nearest, drawn) in [([-50.0, 50.0], 0, 2), ([-1.0, 50.0], 1, 1), ([6.5, 8.0], 2, 1)] {
        let view = View { clip: Clip { slab: Some(slab), plane: None }, cull: Some(Level::Full), ..head_on() };
        assert_eq!(tester.draw(&view).1.counts.chunks.drawn, drawn);
        assert_eq!(tester.renderer.snapshot().unwrap().pick(DVec2::ZERO).map(|pick| pick.layer), Some(nearest));
    }
}

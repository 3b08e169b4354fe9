//! Ambient occlusion and shadows, against what geometry says they must be, and whatever has been drawn before.

use std::time::Duration;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec2, Vec3};
use lozenge::geometry::Plane;
use lozenge::render::{Clip, Effects, Lighting, Look, View};
use lozenge::shapes::{ColourSource, FigureLayer, Mesh, Style};

use crate::effects::{pixel_at, strip};
use crate::layers::{head_on, sphere_layer};
use crate::scenes::{SIZE, Scene, TestRenderer, camera, covered, differing, globe, mesh_layer};

const WHITE: ColourSource = ColourSource::Rgb([255; 3]);

/// A ball that hovers over a floor at z = 0.
const BALL_RADIUS: f32 = 6.0;
const BALL_HEIGHT: f32 = 7.0;

fn floor(colour: ColourSource) -> FigureLayer {
    strip(-30.0, 30.0, 0.0, colour)
}

fn ball(x: f32) -> FigureLayer {
    sphere_layer(Vec3::new(x, 0.0, BALL_HEIGHT), BALL_RADIUS, WHITE)
}

fn lit_by(lighting: Lighting) -> View {
    View { look: Look::Studio, effects: Effects { lighting, ..Effects::DEFAULT }, ..head_on() }
}

/// The share of the sky that a point of a white floor sees, in ambient light.
fn sky_seen(pixels: &[[u8; 4]], x: f32) -> f32 {
    ((f32::from(pixel_at(pixels, x, 0.0)[1]) / 255.0 + 0.055) / 1.055).powf(2.4)
}

/// The same from the form factor of a sphere that is wholly above the horizon.
fn sky_past_ball(offset: f32) -> f32 {
    1.0 - BALL_RADIUS.powi(2) * BALL_HEIGHT / offset.hypot(BALL_HEIGHT).powi(3)
}

#[test]
fn a_sphere_a_mesh_and_a_moved_copy_hide_their_share_of_the_sky() {
    let mesh = mesh_layer(globe(Vec3::Z * BALL_HEIGHT, BALL_RADIUS, 40), |_| WHITE);
    let afar = ball(-500.0);
    let moved = afar.shapes.transformed(DAffine3::from_translation(DVec3::X * 500.0)).into();
    let mut tester = TestRenderer::new();
    for occluder in [ball(0.0), mesh, FigureLayer { shapes: moved, ..afar }] {
        tester.show_layers([floor(WHITE), occluder]);
        let pixels = tester.draw(&lit_by(Lighting::Ambient)).0;
        for x in [-16.0, -8.0, 7.0, 9.0, 12.0] {
            assert!((sky_seen(&pixels, x) - sky_past_ball(x)).abs() < 0.025, "{x}: {}", sky_seen(&pixels, x));
        }
    }
}

#[test]
fn what_is_out_of_view_casts_shade_and_what_is_clipped_away_casts_none() {
    let mut tester = TestRenderer::new();
    // The picture ends at 20.
    tester.show_layers([floor(WHITE), ball(26.5)]);
    let mut sky = |clip| sky_seen(&tester.draw(&View { clip, ..lit_by(Lighting::Ambient) }).0, 19.0);
    assert!((sky(Clip::default()) - sky_past_ball(7.5)).abs() < 0.03);
    let plane = Plane::from_point_and_normal(DVec3::X * 20.0, -DVec3::X);
    assert_eq!(sky(Clip { slab: None, plane: Some(plane) }), 1.0);
    assert_eq!(sky(Clip { slab: Some([-0.5, 5.0]), plane: None }), 1.0);
}

#[test]
fn a_transparent_layer_is_shaded_by_what_is_opaque() {
    let mut tester = TestRenderer::new();
    tester.show_layers([FigureLayer { opacity: 0.5, ..floor(WHITE) }, ball(0.0)]);
    // With no background, the colour is the floor's own.
    let pixels = tester.draw(&lit_by(Lighting::Ambient)).0;
    assert!((sky_seen(&pixels, 8.0) - sky_past_ball(8.0)).abs() < 0.05, "{}", sky_seen(&pixels, 8.0));
}

#[test]
fn the_lamp_casts_a_soft_shadow_to_the_lower_right() {
    let mut tester = TestRenderer::new();
    let height = 14.0;
    tester.show_layers([floor(ColourSource::Rgb([200; 3])), sphere_layer(Vec3::Z * height, 5.0, WHITE)]);
    let [without, with] = [0.0, 1.0].map(|shadows| {
        tester.draw(&View { effects: Effects { shadows, ..Effects::DEFAULT }, ..lit_by(Lighting::Soft) }).0
    });
    let darkening = |at: Vec2| i32::from(pixel_at(&without, at.x, at.y)[1]) - i32::from(pixel_at(&with, at.x, at.y)[1]);
    let centre = Vec2::new(0.40, -0.52) / 0.76 * height;
    let deepest = darkening(centre);
    assert!(deepest > 40 && darkening(-centre) == 0, "{deepest}");
    let across: Vec<i32> = (0..24).map(|step| darkening(centre + Vec2::X * 0.5 * step as f32)).collect();
    let penumbra = across.iter().filter(|&&darkening| (5..deepest - 5).contains(&darkening)).count();
    assert!(penumbra >= 6 && across.is_sorted_by(|a, b| *a + 2 >= *b) && across[23] == 0, "{across:?}");
}

#[test]
fn an_eye_that_is_shut_in_has_light_to_see_by() {
    let mut tester = TestRenderer::new();
    let room = globe(Vec3::ZERO, 150.0, 30);
    let inwards = room.positions.iter().map(|position| -position.normalize()).collect();
    let triangles = room.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let faces = [Mesh { normals: inwards, triangles, ..room }, globe(Vec3::ZERO, 160.0, 30)];
    let walls = faces.map(|face| mesh_layer(face, |_| WHITE));
    let [open, shut_in] = [vec![], walls.into()].map(|walls| {
        tester.show_layers([walls, vec![floor(ColourSource::Rgb([200; 3])), ball(0.0)]].concat());
        let pixels = tester.draw(&lit_by(Lighting::Soft)).0;
        [-8.0, -18.0].map(|x| f32::from(pixel_at(&pixels, x, 0.0)[1]))
    });
    assert!(shut_in[1] > 0.85 * open[1] && shut_in[0] < shut_in[1] - 5.0, "{open:?} {shut_in:?}");
    assert!(sky_seen(&tester.draw(&lit_by(Lighting::Ambient)).0, -18.0) < 0.01);
}

fn globule(random: &mut Rng) -> FigureLayer {
    Scene::chain(random, 3000, DVec3::splat(18.0)).layer(Style::Spacefill)
}

#[test]
fn a_picture_is_the_same_in_slices_and_whatever_came_before() {
    let mut random = Rng::with_seed(1);
    let layer = globule(&mut random);
    let [mut used, mut fresh] = [(); 2].map(|()| TestRenderer::new());
    used.show_layers([layer.clone()]);
    for (distance, lighting, slab) in [
        (120.0, Lighting::Soft, None),
        (110.0, Lighting::Soft, None),
        (32.0, Lighting::Soft, None),
        (90.0, Lighting::Quick, Some([0.0, 9.0])),
        (90.0, Lighting::Soft, Some([0.0, 9.0])),
        (120.0, Lighting::Flat, None),
    ] {
        let camera = camera(&mut random, DVec3::ZERO, distance);
        let view = View { camera, clip: Clip { slab, plane: None }, ..lit_by(lighting) };
        used.draw(&View { moving: true, ..view });
        used.renderer.begin(&view).unwrap();
        while used.renderer.is_busy() {
            used.renderer.advance(Duration::ZERO).unwrap();
        }
        // Shapes that are built anew share no maps with the earlier ones.
        fresh.show_layers([globule(&mut Rng::with_seed(1))]);
        let expected = fresh.draw(&view).0;
        assert!(covered(&expected) > 2000);
        assert_eq!(differing(used.renderer.pixels().unwrap().as_chunks().0, &expected), 0, "{view:?}");
    }
}

#[test]
fn a_change_of_opacity_leaves_no_trace_in_the_light() {
    let [mut used, mut fresh] = [(); 2].map(|()| TestRenderer::new());
    let layer = globule(&mut Rng::with_seed(3));
    for opacity in [1.0, 0.7, 1.0] {
        used.show_layers([FigureLayer { opacity, ..layer.clone() }]);
        fresh.show_layers([FigureLayer { opacity, ..globule(&mut Rng::with_seed(3)) }]);
        assert_eq!(differing(&used.draw(&lit_by(Lighting::Soft)).0, &fresh.draw(&lit_by(Lighting::Soft)).0), 0);
    }
}

#[test]
fn the_light_of_a_moving_view_is_near_that_at_rest() {
    let mut random = Rng::with_seed(2);
    let mut tester = TestRenderer::new();
    tester.show_layers([globule(&mut random)]);
    let view =
        View { camera: camera(&mut random, DVec3::ZERO, 90.0), background: [0, 0, 0, 255], ..lit_by(Lighting::Soft) };
    // The first has rough maps, and the last those of the picture at rest.
    let [rough, at_rest, moving] = [true, false, true].map(|moving| {
        let pixels = tester.draw(&View { moving, ..view }).0;
        let quarter = |quarter: usize| {
            let is_in = |index: usize| {
                index % SIZE[0] as usize * 2 / SIZE[0] as usize + index * 2 / pixels.len() * 2 == quarter
            };
            (0..pixels.len()).filter(|&index| is_in(index)).map(|index| f32::from(pixels[index][1])).sum::<f32>()
        };
        [0, 1, 2, 3].map(quarter)
    });
    for (draft, tolerance) in [(rough, 0.1), (moving, 0.05)] {
        let is_near = |(draft, at_rest): (&f32, f32)| (draft / at_rest - 1.0).abs() < tolerance;
        assert!(draft.iter().zip(at_rest).all(is_near), "{draft:?} {at_rest:?}");
    }
}

#[test]
fn antialiasing_leaves_the_background_as_it_is() {
    let mut tester = TestRenderer::new();
    tester.show_layers([sphere_layer(Vec3::ZERO, 14.0, WHITE)]);
    for level in (0..=255).step_by(15) {
        let background = [level, 255 - level, level / 7, 255];
        let pixels = tester.draw(&View { background, ..lit_by(Lighting::Soft) }).0;
        // The first is within the sphere's rectangle on the screen.
        assert_eq!([pixel_at(&pixels, 12.0, 12.0), pixel_at(&pixels, 19.0, 12.0)], [background; 2]);
    }
}

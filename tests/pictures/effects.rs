//! Ambient occlusion, outlines and fog, against what the geometry says they must do.

use glam::{IVec2, Vec2, Vec3};
use lozenge::render::{Look, View};
use lozenge::shapes::{ColourSource, FigureLayer, Mesh};

use crate::layers::{head_on, sphere_layer};
use crate::scenes::{SIZE, TestRenderer, mesh_layer};

const GREY: ColourSource = ColourSource::Rgb([180; 3]);
const WHITE: [u8; 4] = [255; 4];
/// In [`head_on`].
const PIXELS_PER_ANGSTROM: f32 = 5.0;

/// The pixel of [`head_on`] that shows a point.
fn pixel_at(pixels: &[[u8; 4]], x: f32, y: f32) -> [u8; 4] {
    let column = SIZE[0] as f32 / 2.0 + x * PIXELS_PER_ANGSTROM;
    let row = SIZE[1] as f32 / 2.0 - y * PIXELS_PER_ANGSTROM;
    pixels[row as usize * SIZE[0] as usize + column as usize]
}

/// A flat strip that faces the eye and runs through the picture from bottom to top.
fn strip(left: f32, right: f32, z: f32) -> FigureLayer {
    let corners = [[left, -30.0], [right, -30.0], [right, 30.0], [left, 30.0]];
    let mesh = Mesh {
        positions: corners.map(|[x, y]| Vec3::new(x, y, z)).into(),
        normals: vec![Vec3::Z; 4],
        atoms: vec![0; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    };
    mesh_layer(mesh, |_| GREY)
}

#[test]
fn ambient_occlusion_darkens_a_crevice_and_the_narrower_the_more() {
    let mut tester = TestRenderer::new();
    // A floor, and three ridges that leave crevices of 1 and 4 angstroms.
    tester.show_layers([
        strip(-30.0, 30.0, 0.0),
        strip(-30.0, -14.5, 3.0),
        strip(-13.5, -7.0, 3.0),
        strip(-3.0, 2.0, 3.0),
    ]);
    // These points of the floor have one depth and one normal, so neither the lights nor the fog can tell them apart.
    let mut floor = |look| {
        let (pixels, _) = tester.draw(&View { look, background: WHITE, ..head_on() });
        [-14.0, -5.0, 12.0, 18.0].map(|x| f32::from(pixel_at(&pixels, x, 0.0)[1]))
    };
    let plain = floor(Look::Plain);
    assert!(plain.iter().all(|&green| green == plain[0] && (100.0..200.0).contains(&green)), "{plain:?}");
    let [narrow, wide, open, also_open] = floor(Look::Studio);
    assert!(narrow < 0.9 * wide && wide < 0.9 * open, "{narrow} {wide} {open}");
    assert!(open == also_open && open >= plain[0], "{open} {also_open} {plain:?}");
}

#[test]
fn outlines_lie_on_the_silhouettes_and_nowhere_else() {
    // From front to back. The small sphere's silhouette lies wholly on the large one.
    let spheres = [(Vec3::new(2.0, 1.0, 20.0), 3.0), (Vec3::ZERO, 11.0)];
    let mut tester = TestRenderer::new();
    tester.show_layers(spheres.map(|(centre, radius)| sphere_layer(centre, radius, GREY)));
    let view = View { background: WHITE, ..head_on() };
    let (without, _) = tester.draw(&view);
    let (with, _) = tester.draw(&View { outlines: true, ..view });

    // Which sphere a pixel shows, if any, and how many pixels it is inside that one's silhouette.
    let size = IVec2::new(SIZE[0] as i32, SIZE[1] as i32);
    let sphere_at = |pixel: IVec2| {
        let point = (pixel.as_vec2() + 0.5 - size.as_vec2() / 2.0) * Vec2::new(1.0, -1.0) / PIXELS_PER_ANGSTROM;
        let insets = spheres.map(|(centre, radius)| (radius - point.distance(centre.truncate())) * PIXELS_PER_ANGSTROM);
        insets.into_iter().enumerate().find(|&(_, inset)| inset > 0.0)
    };
    let mut on_silhouette = [0; 2];
    for (index, (with, without)) in with.iter().zip(&without).enumerate() {
        let pixel = IVec2::new(index as i32 % size.x, index as i32 / size.x);
        let Some((sphere, inset)) = sphere_at(pixel) else {
            assert_eq!(*with, WHITE, "{pixel}");
            continue;
        };
        let is_behind = |step: IVec2| sphere_at(pixel + step).is_none_or(|(other, _)| other > sphere);
        if [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().any(is_behind) {
            assert!(with[1] < without[1] / 4, "{pixel} is not dark: {with:?}");
            on_silhouette[sphere] += 1;
        } else if inset > 2.0 {
            assert!(with[1].abs_diff(without[1]) <= 1, "{pixel} has changed: {with:?} {without:?}");
        }
    }
    // A digital circle has about 4√2 pixels for each pixel of its radius.
    for (count, (_, radius)) in on_silhouette.into_iter().zip(spheres) {
        assert!(count as f32 > 5.0 * radius * PIXELS_PER_ANGSTROM, "{count}");
    }
}

#[test]
fn fog_brings_a_far_sphere_nearer_to_the_background() {
    // Equal spheres, too far apart to occlude one another, from near to far.
    let centres = [Vec3::new(-13.0, 0.0, 15.0), Vec3::ZERO, Vec3::new(13.0, 0.0, -15.0)];
    let mut tester = TestRenderer::new();
    tester.show_layers(centres.map(|centre| sphere_layer(centre, 3.0, GREY)));
    let mut distances_from = |background: [u8; 4], look| {
        let (pixels, _) = tester.draw(&View { look, background, ..head_on() });
        let colour = |[red, green, blue, _]: [u8; 4]| Vec3::new(red.into(), green.into(), blue.into());
        centres.map(|centre| colour(pixel_at(&pixels, centre.x, centre.y)).distance(colour(background)))
    };
    for background in [[0, 0, 0, 255], [0, 0, 255, 255], [255, 0, 0, 255]] {
        let [near, middle, far] = distances_from(background, Look::Studio);
        assert!(middle < 0.95 * near && far < 0.75 * middle && far > 0.3 * near, "{near} {middle} {far}");
        let [near, _, far] = distances_from(background, Look::Plain);
        assert!((near - far).abs() < 2.0, "{near} {far}");
    }
    // A transparent background has no colour to fade to.
    let [near, _, far] = distances_from([0; 4], Look::Studio);
    assert!((near - far).abs() < 4.0, "{near} {far}");
}

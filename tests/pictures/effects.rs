//! Outlines, fog, caps and back layers, against what the geometry says they must do.

use std::sync::Arc;

use glam::{DVec3, IVec2, Vec2, Vec3};
use lozenge::geometry::Plane;
use lozenge::model::Element;
use lozenge::progress::Progress;
use lozenge::render::{Clip, Effects, Look, View};
use lozenge::shapes::{ColourSource, Exemption, FigureLayer, Mesh, Shapes, Style};

use crate::culling::same_at_every_level;
use crate::layers::{head_on, sphere_layer};
use crate::scenes::{SIZE, Scene, TestRenderer, layer, mesh_layer};

const GREY: ColourSource = ColourSource::Rgb([180; 3]);
const WHITE: [u8; 4] = [255; 4];
/// In [`head_on`].
const PIXELS_PER_ANGSTROM: f32 = 5.0;

/// The pixel of [`head_on`] that shows a point.
pub fn pixel_at(pixels: &[[u8; 4]], x: f32, y: f32) -> [u8; 4] {
    let column = SIZE[0] as f32 / 2.0 + x * PIXELS_PER_ANGSTROM;
    let row = SIZE[1] as f32 / 2.0 - y * PIXELS_PER_ANGSTROM;
    pixels[row as usize * SIZE[0] as usize + column as usize]
}

/// A flat strip that faces the eye and runs through the picture from bottom to top.
pub fn strip(left: f32, right: f32, z: f32, colour: ColourSource) -> FigureLayer {
    let corners = [[left, -30.0], [right, -30.0], [right, 30.0], [left, 30.0]];
    let mesh = Mesh {
        positions: corners.map(|[x, y]| Vec3::new(x, y, z)).into(),
        normals: vec![Vec3::Z; 4],
        atoms: vec![0; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
    };
    mesh_layer(mesh, |_| colour)
}

#[test]
fn a_transparent_layer_shows_as_many_surfaces_as_are_asked_for() {
    let mut tester = TestRenderer::new();
    // Red, blue and grey, from front to back.
    let scene = Scene::new(vec![Vec3::Z * 8.0, Vec3::ZERO, Vec3::Z * -8.0], Vec::new());
    let spheres = scene.layer(Style::Spacefill);
    tester.show_layers([spheres.clone()]);
    let colours = [-12.0, -4.0, 4.0].map(|front| {
        let clip = Clip { slab: Some([front, 20.0]), plane: None };
        pixel_at(&tester.draw(&View { clip, ..head_on() }).0, 0.0, 0.0).map(f32::from)
    });
    tester.show_layers([FigureLayer { opacity: 0.4, ..spheres }]);
    for transparency_layers in 1..=4 {
        let effects = Effects { transparency_layers, ..Effects::DEFAULT };
        let pixel = pixel_at(&tester.draw(&View { effects, background: WHITE, ..head_on() }).0, 0.0, 0.0);
        for channel in 0..3 {
            let shown = colours.iter().take(transparency_layers as usize).rev();
            let expected = shown.fold(255.0, |behind, colour| 0.4 * colour[channel] + 0.6 * behind);
            assert!((f32::from(pixel[channel]) - expected).abs() <= 1.5, "{transparency_layers}: {pixel:?}");
        }
    }
}

#[test]
fn a_cap_has_the_colours_of_the_atoms_that_it_cuts_with_a_straight_border() {
    // Red atoms on the left and blue ones on the right. Behind them, where the surface's back faces are, it is the reverse.
    let site = |atom: u32| {
        let side = if atom.is_multiple_of(5) == (atom / 5 % 3 < 2) { -1.0 } else { 1.0 };
        Vec3::new(1.2 * side, (atom / 15) as f32 - 4.0, -1.5 * (atom / 5 % 3) as f32)
    };
    let mut scene = Scene::new((0..135).filter(|atom| atom % 5 < 2).map(site).collect(), Vec::new());
    scene.structure.elements = [Element::O, Element::N].repeat(27).into_iter().collect();
    let glancing = Plane::from_point_and_normal(DVec3::ZERO, DVec3::new(0.0, 0.2, -1.0).normalize());
    let mut tester = TestRenderer::new();
    for style in [Style::Surface, Style::Spacefill] {
        tester.show(&scene, style);
        for clip in [Clip { slab: Some([0.0, 9.0]), plane: None }, Clip { slab: None, plane: Some(glancing) }] {
            let pixels = tester.draw(&View { clip, look: Look::Studio, ..head_on() }).0;
            for y in (-10..10).map(|row| 0.2 * row as f32) {
                let [left, right] = [-0.5, 0.5].map(|x| pixel_at(&pixels, x, y));
                assert!(left[0] > 2 * left[2].min(127) && right[2] > 2 * right[0].min(127), "{style:?} {clip:?} {y}");
            }
        }
    }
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
            assert!(with[1] <= 20 && with[1] < without[1], "{pixel} is not dark: {with:?}");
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
fn a_selection_is_outlined_from_outside_and_keeps_its_colours() {
    let scene = Scene::new(vec![Vec3::ZERO, Vec3::new(2.0, 0.0, 3.0), Vec3::X * -9.0], Vec::new());
    let plain = layer(Arc::into_inner(scene.layer(Style::Spacefill).shapes).unwrap(), |_| GREY);
    let paint = plain.shapes.paint_leaves(|_| GREY, |atom| atom == 0).unwrap().into();
    let mut tester = TestRenderer::new();
    let [without, with] = [plain.clone(), FigureLayer { paint, ..plain }].map(|layer| {
        tester.show_layers([layer]);
        same_at_every_level(&mut tester, head_on());
        tester.draw(&head_on()).0
    });
    let is_outline = |x| pixel_at(&with, x, 0.0) == [255, 32, 224, 255];
    // The oxygen's radius is 1.52, and the nitrogen in front of it begins at 0.45.
    assert_eq!(
        [-1.9, -1.7, -1.3, 0.3, 0.5, 0.9, -9.0, -7.2].map(|x| u8::from(is_outline(x))),
        [0, 1, 0, 0, 1, 0, 0, 0]
    );
    let change = |x| pixel_at(&with, x, 0.0)[1].abs_diff(pixel_at(&without, x, 0.0)[1]);
    assert!(change(-0.5) < 20 && change(2.0) <= 1 && change(-9.0) <= 1);
}

#[test]
fn a_wire_in_front_of_the_selection_gets_no_outline() {
    let atom = Scene::new(vec![Vec3::ZERO], Vec::new()).layer(Style::Spacefill);
    let paint = atom.shapes.paint_leaves(|_| GREY, |_| true).unwrap().into();
    let wire = Shapes::lines(&[[Vec3::new(0.1, -9.0, 4.0), Vec3::new(0.1, 9.0, 4.0)]], 0.15, &Progress::default());
    let mut tester = TestRenderer::new();
    tester.show_layers([FigureLayer { paint, ..atom }, layer(wire.unwrap(), |_| ColourSource::Rgb([0, 255, 0]))]);
    same_at_every_level(&mut tester, head_on());
    let (pixels, _) = tester.draw(&head_on());
    assert_eq!(pixel_at(&pixels, -1.7, 0.0), [255, 32, 224, 255]);
    let [red, green, ..] = pixel_at(&pixels, 0.1, 0.0);
    assert!(green > red, "{red} {green}");
}

#[test]
fn a_cell_s_edge_gets_no_outline() {
    let edge = Shapes::lines(&[[Vec3::X * -9.0, Vec3::X * 9.0]], 0.2, &Progress::default())
        .unwrap()
        .exempt(Exemption::FromClippingAndLight);
    let mut tester = TestRenderer::new();
    tester.show_layers([layer(edge, |_| GREY)]);
    let [without, with] =
        [false, true].map(|outlines| pixel_at(&tester.draw(&View { outlines, ..head_on() }).0, 0.0, 0.0));
    assert!(with[1] > 100 && with[1].abs_diff(without[1]) <= 1, "{with:?} {without:?}");
}

#[test]
fn fog_brings_a_far_sphere_nearer_to_the_background() {
    // Equal spheres, too far apart to occlude one another, from near to far.
    let centres = [Vec3::new(-13.0, 0.0, 15.0), Vec3::ZERO, Vec3::new(13.0, 0.0, -15.0)];
    let mut tester = TestRenderer::new();
    tester.show_layers(centres.map(|centre| sphere_layer(centre, 3.0, GREY)));
    let mut distances_from = |background: [u8; 4], look| {
        let effects = Effects { fog: 0.6, ..Effects::DEFAULT };
        let (pixels, _) = tester.draw(&View { look, background, effects, ..head_on() });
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

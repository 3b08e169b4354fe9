//! Pictures against a marcher of signed distances, which shares no formula with the shaders.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3};
use lozenge::cull::Level;
use lozenge::geometry::{Camera, Lozenge};
use lozenge::model::{Bond, BondKind, Element};
use lozenge::shapes::Style;

use crate::scenes::{SIZE, Scene, TestRenderer, camera, covered, point};

const ASPECT: f64 = SIZE[0] as f64 / SIZE[1] as f64;

fn ndc(pixel: usize) -> DVec2 {
    let column = pixel as u32 % SIZE[0];
    let row = pixel as u32 / SIZE[0];
    (DVec2::new(column.into(), row.into()) + 0.5) / DVec2::new(SIZE[0].into(), -f64::from(SIZE[1])) * 2.0
        + DVec2::new(-1.0, 1.0)
}

/// The first of `solids` that a pixel's ray is inside, from the near plane on.
fn march(camera: &Camera, pixel: usize, solids: &[Lozenge]) -> Option<usize> {
    let (origin, direction) = camera.ray(ndc(pixel), ASPECT);
    let mut travelled = Camera::NEAR / -direction.dot(camera.basis().back);
    while travelled < 400.0 {
        let distances = solids.iter().map(|solid| solid.signed_distance(origin + direction * travelled));
        let (solid, distance) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        if distance < 1e-5 {
            return Some(solid);
        }
        travelled += distance;
    }
    None
}

/// Pairs of an oxygen, which is red, and a nitrogen, which is blue.
fn pairs(positions: Vec<Vec3>, kind: BondKind) -> Scene {
    let bonds = (0..positions.len() as u32 / 2).map(|pair| Bond::new(2 * pair, 2 * pair + 1, kind)).collect();
    let mut scene = Scene::new(positions, bonds);
    scene.structure.elements.iter_mut().zip([Element::O, Element::N].into_iter().cycle()).for_each(|(a, b)| *a = b);
    scene
}

#[test]
fn outlines_and_colours_are_those_of_the_solids() {
    let mut random = Rng::with_seed(1);
    let mut tester = TestRenderer::new();
    let mut shown = 0;
    for view in 0..18 {
        let scene = pairs((0..16).map(|_| (point(&mut random) * 5.0).as_vec3()).collect(), BondKind::Single);
        let (style, scale, stick) =
            [(Style::Spacefill, 1.0, 0.0), (Style::BallAndStick, 0.25, 0.15), (Style::Sticks, 0.0, 0.25)][view % 3];
        tester.show(&scene, style);
        let at = |atom: usize| scene.structure.positions[atom].as_dvec3();
        // Each atom is a ball, and half of a stick.
        let solids: Vec<Lozenge> = (0..16)
            .map(|atom| Lozenge { ends: [at(atom); 2], radius: [1.52, 1.55][atom % 2] * scale })
            .chain((0..16).map(|atom| Lozenge { ends: [at(atom), at(atom).midpoint(at(atom ^ 1))], radius: stick }))
            .filter(|solid| solid.radius > 0.0)
            .collect();
        let camera = camera(&mut random, DVec3::ZERO, [40.0, 14.0, 7.0][view / 3 % 3]);
        let (pixels, _) = tester.draw_at(camera, Level::Off);
        let wrong = |&(pixel, &[red, _, blue, alpha]): &(usize, &[u8; 4])| {
            march(&camera, pixel, &solids).map(|solid| solid % 2 == 0) != (alpha > 0).then_some(red > blue)
        };
        let wrong = pixels.iter().enumerate().filter(wrong).count();
        assert!(wrong <= 4 + covered(&pixels) / 200, "view {view}: {wrong} of {} pixels", covered(&pixels));
        shown += covered(&pixels);
    }
    assert!(shown > 50_000);
}

#[test]
fn what_the_near_plane_cuts_is_capped() {
    let mut tester = TestRenderer::new();
    let scene = pairs(vec![Vec3::ZERO, Vec3::Z * -20.0], BondKind::Single);
    // Inside a sphere; and inside a stick, looking along it and across it.
    let views =
        [(Style::Spacefill, 1.0, DVec3::NEG_Z), (Style::Sticks, -3.0, DVec3::NEG_Z), (Style::Sticks, -3.0, DVec3::X)];
    for ((style, z, ahead), orthographic) in views.into_iter().flat_map(|view| [(view, false), (view, true)]) {
        tester.show(&scene, style);
        let target = DVec3::Z * z;
        let camera = Camera { eye: target - ahead * Camera::NEAR, target, up: DVec3::Y, orthographic };
        let (pixels, _) = tester.draw_at(camera, Level::Full);
        let [red, _, blue, alpha] = pixels[0];
        assert!(red > 2 * blue && alpha == 255 && pixels.iter().all(|&pixel| pixel == pixels[0]), "{camera:?}");
    }
}

#[test]
fn a_multiple_bond_has_that_many_strands() {
    let mut tester = TestRenderer::new();
    for style in [Style::BallAndStick, Style::Sticks] {
        for (kind, strands) in [(BondKind::Single, 1), (BondKind::Double, 2), (BondKind::Triple, 3)] {
            // A neighbour sets the plane that the strands lie in.
            let mut scene = pairs(vec![Vec3::Y, -Vec3::Y, Vec3::new(1.0, 2.0, 0.0)], kind);
            scene.structure.bonds.push(Bond::new(0, 2, BondKind::Single));
            tester.show(&scene, style);
            let camera = Camera { eye: DVec3::Z * 2.0, target: DVec3::ZERO, up: DVec3::Y, orthographic: true };
            let (pixels, _) = tester.draw_at(camera, Level::Full);
            let row = &pixels[(SIZE[0] * SIZE[1] / 2) as usize..][..SIZE[0] as usize];
            assert_eq!(row.windows(2).filter(|pair| pair[0][3] < pair[1][3]).count(), strands);
        }
    }
}

#[test]
fn the_point_under_the_cursor_is_the_atom_that_shows_there() {
    let mut random = Rng::with_seed(2);
    let mut tester = TestRenderer::new();
    let scene = pairs((0..60).map(|_| (point(&mut random) * 8.0 + 100.0).as_vec3()).collect(), BondKind::Single);
    tester.show(&scene, Style::Spacefill);
    let sphere = |(atom, at): (usize, &Vec3)| Lozenge { ends: [at.as_dvec3(); 2], radius: [1.52, 1.55][atom % 2] };
    let solids: Vec<Lozenge> = scene.structure.positions.iter().enumerate().map(sphere).collect();
    let camera = camera(&mut random, DVec3::splat(100.0), 40.0);
    let (pixels, _) = tester.draw_at(camera, Level::Full);
    assert!(covered(&pixels) > pixels.len() / 5);
    for pixel in (0..pixels.len()).step_by(97) {
        let found = tester.renderer.snapshot().unwrap().pick(ndc(pixel)).map(|pick| pick.point);
        let wanted = march(&camera, pixel, &solids);
        assert_eq!(found.is_some(), wanted.is_some());
        assert!(found.zip(wanted).is_none_or(|(found, atom)| found.distance(solids[atom].ends[0]) < 1e-3));
    }
}

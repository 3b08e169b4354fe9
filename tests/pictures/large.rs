//! Worlds so large that GL holds them in another way: by pages, or with wider indices.

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec3};
use lozenge::cull::Level;
use lozenge::progress::Progress;
use lozenge::render::View;
use lozenge::shapes::{ColourSource, Shapes, Style};

use crate::culling::same_at_every_level;
use crate::scenes::{SIZE, Scene, TestRenderer, camera, covered, differing, globe, layer, mesh_layer};

#[test]
fn a_paged_world_shows_each_atom_in_its_own_colour_from_every_side() {
    let mut random = Rng::with_seed(1);
    let Scene { structure, mut parts } = Scene::lattice(82);
    parts[0].operators.push(DAffine3::from_translation(DVec3::X * 170.5));
    let shapes = Shapes::build(&structure, &parts, &[], Style::Spacefill, &Progress::default()).unwrap();
    let channel = |atom: usize| Rng::with_seed(atom as u64).usize(..3);
    let colour = |atom| ColourSource::Rgb(std::array::from_fn(|index| if index == channel(atom) { 255 } else { 0 }));
    let mut tester = TestRenderer::new();
    let centre = tester.show_layers([layer(shapes, colour)]).centre;
    // Views of a few pages and of many, which fill the cache and make it grow.
    for distance in [20.0, 150.0, 30.0, 400.0, 400.0, 160.0] {
        let (pixels, _) = tester.draw_at(camera(&mut random, centre, distance), Level::Full);
        let snapshot = tester.renderer.snapshot().unwrap();
        let matches = pixels.iter().enumerate().step_by(97).filter_map(|(index, pixel)| {
            let place = DVec2::new((index % SIZE[0] as usize) as f64, (index / SIZE[0] as usize) as f64) + 0.5;
            let ndc = (2.0 * place / DVec2::from(SIZE.map(f64::from)) - 1.0) * DVec2::new(1.0, -1.0);
            let atom = snapshot.pick(ndc)?.atom? as usize;
            Some((0..3).max_by_key(|&index| pixel[index]) == Some(channel(atom)))
        });
        let matches: Vec<bool> = matches.collect();
        let wrong = matches.iter().filter(|&&is_match| !is_match).count();
        // A pick may go either way where two depths are within rounding.
        assert!(matches.len() > 100 && wrong * 30 < matches.len(), "{wrong} of {} at {distance}", matches.len());
    }
    assert!(same_at_every_level(&mut tester, View::new(camera(&mut random, centre, 400.0), SIZE)) > 1000);
}

#[test]
fn a_mesh_looks_the_same_when_its_indices_need_over_21_bits() {
    let mut random = Rng::with_seed(2);
    let view = View::new(camera(&mut random, DVec3::ZERO, 300.0), SIZE);
    let mut tester = TestRenderer::new();
    // The atoms are hidden inside it, and take the slots before its own: just too few to matter, and then enough.
    let [alone, packed, wide] = [1, 1_820_000, 1_840_000].map(|atoms| {
        let mut point = || 40.0 * (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5);
        let positions = std::iter::repeat_with(&mut point).take(atoms).collect();
        let hidden = Scene::new(positions, Vec::new()).layer(Style::Spacefill);
        let mesh = mesh_layer(globe(Vec3::ZERO, 60.0, 40), |vertex| ColourSource::Rgb([(vertex * 37) as u8, 90, 200]));
        tester.show_layers([hidden, mesh]);
        tester.draw(&view).0.iter().map(|pixel| pixel.map(|value| value / 16)).collect::<Vec<_>>()
    });
    assert!(covered(&alone) > 5000);
    assert!(differing(&alone, &packed) < 50 && differing(&alone, &wide) < 50);
}

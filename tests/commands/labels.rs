//! Labels, dashes and the scale bar.

use glam::dvec2;
use lozenge::app::MessageKind;
use lozenge::render::View;
use lozenge::session::{Overlay, OverlaySettings};

use crate::{Desk, Image, Viewer};

const FROM_Z: &str = "camera 0 0 40, 0 0 0";

/// An argon at the origin, another 8 Å behind it, and a third beside them.
fn gases(desk: &Desk) -> Viewer {
    desk.write("gases.xyz", "3\n\nAr 0 0 0\nAr 0 0 -8\nAr 6 0 0\n");
    let mut viewer = desk.open(&["gases.xyz"]);
    viewer.run(&format!("as spheres; set look, plain; set label_size, 60; {FROM_Z}"));
    viewer
}

fn overlay(viewer: &Viewer, size: [u32; 2]) -> Overlay {
    let view = View { size, ..viewer.app.view() };
    Overlay::new(viewer.app.scene().unwrap(), &view, OverlaySettings::of(viewer.app.document()))
}

/// The words of the labels that are written after a line, in the order of their atoms.
#[track_caller]
fn written(viewer: &mut Viewer, line: &str) -> String {
    let scene = viewer.run(line);
    let mut indices: Vec<_> = overlay(viewer, [4000, 3000]).labels.iter().map(|label| label.index).collect();
    indices.sort_unstable();
    indices.iter().map(|&index| &*scene.texts[index].words).collect::<Vec<_>>().join(", ")
}

fn magenta(image: &Image) -> usize {
    image.count(|[red, green, blue, _]| red > green + 60 && blue > green + 60)
}

#[test]
fn a_label_is_left_out_while_something_opaque_covers_its_atom() {
    let desk = Desk::new();
    let mut viewer = gases(&desk);
    assert_eq!(written(&mut viewer, "label all, index"), "0, 2");
    assert_eq!(written(&mut viewer, "turn y, 180"), "1, 2");
    assert_eq!(written(&mut viewer, "turn y, 45"), "0, 1, 2");
    assert_eq!(written(&mut viewer, &format!("{FROM_Z}; set orthoscopic, on")), "0, 2");
    assert_eq!(written(&mut viewer, "clip slab, 4 20"), "1");
    assert_eq!(written(&mut viewer, "clip off; set opacity, 0.5, index 0"), "0, 1, 2");
    assert_eq!(written(&mut viewer, "as surface; unset opacity"), "0, 2");
    assert_eq!(written(&mut viewer, "set hidden_labels, show"), "0, 1, 2");
}

#[test]
fn a_layer_that_is_kept_whole_keeps_its_labels() {
    let desk = Desk::new();
    let mut viewer = gases(&desk);
    assert_eq!(written(&mut viewer, "label all, index; show sticks, index 2; clip slab, 4 20"), "1");
    let last = viewer.app.document().layers.len() - 1;
    assert_eq!(written(&mut viewer, &format!("layer {last}, clipped, off")), "1, 2");
}

#[test]
fn a_hidden_label_is_absent_or_faint_at_every_level_of_culling() {
    let desk = Desk::new();
    let mut viewer = gases(&desk);
    let bare = viewer.picture("color black; set label_color, #ff00ff");
    viewer.run("label index 1, \"MMM\"");
    for level in ["off", "frustum", "full"] {
        assert!(viewer.picture(&format!("set cull, {level}")) == bare, "{level}");
    }
    let brightest = |image: Image| image.pixels.iter().map(|pixel| pixel[0].saturating_sub(pixel[1])).max().unwrap();
    assert!((50..100).contains(&brightest(viewer.picture("set hidden_labels, fade"))));
    assert!(brightest(viewer.picture("set hidden_labels, show")) > 200);
}

#[test]
fn a_residue_is_not_hidden_by_its_own_atoms_cartoon_or_surface() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    for style in ["spheres", "sticks", "cartoon", "surface"] {
        viewer.run(&format!("hide; show {style}, chain A and resi 5-9; label chain A and resi 7"));
        // From outside the helix, whose axis runs along z through (10, 20).
        let centroid = viewer.app.scene().unwrap().texts[0].position;
        let eye = centroid + 40.0 * (centroid - glam::dvec3(10.0, 20.0, centroid.z)).normalize();
        let camera = format!("camera {eye}, {centroid}, 0 0 1");
        assert_eq!(written(&mut viewer, &camera), "ALA 7", "{style}");
    }
    // From behind the other helix.
    assert_eq!(written(&mut viewer, "hide; show cartoon, chain A; camera 80 20 12, 10 20 12, 0 0 1"), "ALA 7");
    assert_eq!(written(&mut viewer, "show surface, chain B"), "");
    assert_eq!(written(&mut viewer, "set transparency, 0.3"), "ALA 7");
}

#[test]
fn the_cap_of_a_cut_surface_hides_what_lies_under_it() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.0"]);
    viewer.run("type 1, Cs; type 2, Cs; as surface; label x > 5 and x < 7 and y > 5 and y < 7 and z > 2 and z < 4, z");
    assert_eq!(written(&mut viewer, "camera 6 6 60, 6 6 9; clip slab, 0 30"), "");
}

#[test]
fn labels_say_any_field() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    for (line, words) in [
        ("label chain A and resi 2-3, code", "A2|A3"),
        ("label organic, oneletter+resi", "LIG101"),
        ("label chain B and resi 2, resn", "ALA"),
        ("label polymer, chain", "A|B"),
        ("label index 3-4, {chain}/{resn}{resi} {index}: {b:.2}", "A/ALA1 3: 1.50|A/ALA1 4: 2.00"),
        ("label ion, {elem} in {file}", "Zn in protein_1"),
        ("label ion, \"{elem}\"", "{elem}"),
    ] {
        let scene = viewer.run(&format!("unlabel; {line}"));
        assert_eq!(scene.texts.iter().map(|text| &*text.words).collect::<Vec<_>>().join("|"), words, "{line}");
    }
    viewer.refuses("label all, {resn", "not closed");
    viewer.refuses("label all, {rsen}", "\"rsen\" is neither");
    viewer.refuses("label all, {b:.99}", "decimals");
}

#[test]
fn labels_keep_apart_and_within_the_picture() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("hide; label chain A and resi 1-3, name; zoom chain A and resi 1-3, 8");
    let labels = overlay(&viewer, [800, 600]).labels;
    assert_eq!(labels.len(), 15);
    for (index, one) in labels.iter().enumerate() {
        for other in &labels[..index] {
            // A quarter of a label's height is margin.
            let reach = (one.size + other.size) / 2.0 - dvec2(0.0, one.size.y / 4.0);
            assert!((one.middle - other.middle).abs().cmpge(reach).any(), "{one:?} {other:?}");
        }
    }
    viewer.run("unlabel; label ion; center ion; move_label ion, 3000, 3000");
    let label = overlay(&viewer, [800, 600]).labels[0];
    assert_eq!(label.middle + label.size * dvec2(0.5, -0.5), dvec2(800.0, 0.0));
}

#[test]
fn a_moved_label_has_a_leader_and_the_same_place_at_any_size() {
    let desk = Desk::new();
    let mut viewer = gases(&desk);
    let plain = viewer.picture("hide; label index 0, \"M\"; set label_color, #ff00ff, index 0");
    let moved = viewer.picture("move_label index 0, 300, 200");
    for height in [360, 2880] {
        let label = overlay(&viewer, [2 * height, height]).labels[0];
        assert!((label.middle - label.anchor).abs_diff_eq(dvec2(300.0, -200.0) * f64::from(height) / 720.0, 1.0));
    }
    // The picture is 180 high, so the leader runs from its middle towards (75, −50).
    let is_near_leader = |step: usize| {
        let [x, y] = [120 + 3 * step, 90 - 2 * step];
        [x - 1, x].iter().any(|x| moved.pixels[y * 240 + x][0] > 90)
    };
    assert!((1..18).all(is_near_leader) && magenta(&moved) > magenta(&plain));
    viewer.run("save $/moved.lozenge");
    assert!(desk.open(&["moved.lozenge"]).picture("") == moved);
    assert!(viewer.picture("undo") == plain && viewer.picture("redo; move_label index 0") == plain);
}

#[test]
fn a_long_distance_has_dashes_that_show_from_afar_unless_their_size_is_set() {
    let desk = Desk::new();
    desk.write("far.xyz", "3\n\nHe 0 0 0\nHe 5 0 0\nHe 400 0 0\n");
    let mut viewer = desk.open(&["far.xyz"]);
    viewer.run("hide; view z; set dash_color, #ff00ff; set dash_labels, off; distance near, index 0, index 1");
    assert_eq!(viewer.said("get dash_radius, near", MessageKind::Output), "dash_radius: 0.055");
    assert!(magenta(&viewer.picture("distance long, index 0, index 2; zoom all")) > 50);
    viewer.run("set dash_radius, 0.1; distance thin, index 1, index 2");
    assert_eq!(viewer.said("get dash_radius, thin", MessageKind::Output), "dash_radius: 0.1");
}

#[test]
fn each_measurement_has_its_own_dashes_and_can_go_without_its_numbers() {
    let desk = Desk::new();
    let mut viewer = gases(&desk);
    viewer.run("hide; set dash_color, #ff00ff; set dash_radius, 0.3; distance one, index 0, index 2");
    // The runs of magenta along the row that the line lies in.
    let runs = |image: Image| {
        let row = image.pixels[90 * 240..][..240].chunk_by(|a, b| (a[0] > 60) == (b[0] > 60));
        row.filter(|run| run[0][0] > 60).count()
    };
    assert_eq!(runs(viewer.picture("hide labels, one; set dash_length, 0.5; set dash_gap, 1.5")), 3);
    assert_eq!(runs(viewer.picture("set dash_gap, 1, one")), 4);
    assert_eq!(runs(viewer.picture("set dash_gap, 0")), 1);
    assert_eq!(written(&mut viewer, "distance two, index 1, index 2"), "10.00 Å");
    assert_eq!(written(&mut viewer, "show labels, one; disable two"), "6.00 Å");
    assert_eq!(magenta(&viewer.picture("color green, one")), 0);
    assert!(magenta(&viewer.picture("enable two; disable one")) > 0);
    assert_eq!(viewer.said("get dash_color, two", MessageKind::Output), "dash_color: #ff00ff");
    viewer.refuses("set dash_gap, 1, three", "no measurement");
    viewer.refuses("move_label one, 1, 1, 1", "no number 1");
}

#[test]
fn the_scale_bar_is_as_long_as_its_round_length_at_the_target() {
    let desk = Desk::new();
    desk.write("atom.xyz", "1\n\nAr 0 0 0\n");
    let header = "ITEM: UNITS\nsi\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n";
    let atoms = "ITEM: ATOMS id type x y z radius\n1 1 0 0 0 0.001\n2 1 0.002 0 0 0.001\n";
    desk.write("grains.dump", format!("{header}{}{atoms}", "0 0.004\n".repeat(3)));
    // The grains are drawn a thousand times their size.
    for (file, distance, length, words) in
        [("atom.xyz", 40.0, 5.0, "5 Å"), ("atom.xyz", 1500.0, 200.0, "200 Å"), ("grains.dump", 20.0, 2.0, "0.002 m")]
    {
        let mut viewer = desk.open(&[file]);
        viewer.run(&format!("set look, plain; set scale_bar, on; camera 0 0 {distance}, 0 0 0"));
        let [_, bar, caption] = &overlay(&viewer, [1600, 1200]).sprites[..] else { panic!("{file}") };
        let expected = length * 600.0 / (distance * 15f64.to_radians().tan());
        assert!((f64::from(bar.size[0]) - expected).abs() <= 0.5, "{bar:?} {expected}");
        assert!(format!("{caption:?}").contains(&format!("{words:?}")), "{caption:?}");
    }
}

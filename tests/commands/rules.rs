//! Stored selections, and the rules for colours, opacity and sizes.

use std::fmt::Write;

use lozenge::app::MessageKind;

use crate::{Desk, Image, drawn};

fn reds(picture: &Image) -> usize {
    picture.count(|[red, green, blue, _]| red > 2 * green.max(blue) + 20)
}

fn covered(picture: &Image) -> f64 {
    picture.count(|pixel| pixel[3] > 0) as f64
}

/// Two frames of four atoms in a row. All are of type 1 at first, and the last two are of type 2 later.
fn changing_types() -> String {
    let mut text = String::new();
    for frame in 0..2 {
        let bounds = "-2 14\n".repeat(3);
        write!(text, "ITEM: TIMESTEP\n{frame}\nITEM: NUMBER OF ATOMS\n4\nITEM: BOX BOUNDS pp pp pp\n{bounds}").unwrap();
        text += "ITEM: ATOMS id type x y z\n";
        (0..4).for_each(|atom| writeln!(text, "{} {} {} 0 0", atom + 1, 1 + frame * (atom / 2), 4 * atom).unwrap());
    }
    text
}

#[test]
fn opening_another_file_changes_nothing_that_was_made_before() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    viewer
        .run("distance gap, index 1, index 71; contacts resi 101, all, polar; select few, resi 1; plot gap; plot rmsd");
    let state = |viewer: &mut crate::Viewer| {
        let said = viewer.said("get gap; get polar; count_atoms few; save $/plots.csv", MessageKind::Output);
        (said, std::fs::read_to_string(desk.path("plots.csv")).unwrap())
    };
    let before = state(&mut viewer);
    assert!(before.0.starts_with("gap: 12.00 Å"), "{}", before.0);
    viewer.run("load $/protein.pdb; translate 3 0 0, protein_1");
    assert_eq!(state(&mut viewer), before);
    viewer.run("save $/two.lozenge; delete all; load $/two.lozenge");
    assert_eq!(state(&mut viewer), before);
    assert_eq!(viewer.said("count_atoms resi 1", MessageKind::Output), "15 atoms");
}

#[test]
fn what_is_hidden_or_coloured_does_not_depend_on_the_frame_in_which_it_was_asked_for() {
    let desk = Desk::new();
    desk.write("types.dump", changing_types());
    let in_later_frame = |line: &str, asked_in: usize| {
        let mut viewer = desk.open(&["types.dump"]);
        let picture = viewer.picture(&format!("as spheres; frame {asked_in}; {line}; frame 1"));
        (drawn(&viewer.run("")), picture)
    };
    for (line, atoms, has_red) in [
        ("hide everything, type 1", "spacefill 2", false),
        ("hide everything, type 2", "spacefill 2", false),
        ("disable type 2", "spacefill 2", false),
        ("hide; show spheres, type 2", "spacefill 2", false),
        ("color red, type 1", "spacefill 4", true),
        ("color red, type 2", "spacefill 4", true),
        ("set opacity, 0, type 1", "spacefill 2", false),
        ("set sphere_scale, 0.3, type 2", "spacefill 4", false),
    ] {
        let [early, late] = [0, 1].map(|frame| in_later_frame(line, frame));
        assert!(early == late, "{line}");
        assert_eq!((&*early.0, reds(&early.1) > 20), (atoms, has_red), "{line}");
    }
}

#[test]
fn overlapping_transparencies_add_no_layer_and_the_last_one_counts() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let layers = viewer.app.document().layers.clone();
    let line: String =
        (1..=12).map(|first| format!("set cartoon_transparency, 0.{first:02}, resi {first}-14;")).collect();
    let scene = viewer.run(&line);
    assert_eq!(scene.document.layers, layers);
    let mut opacities: Vec<_> = scene.figure.composite_layers().iter().map(|layer| layer.opacity()).collect();
    opacities.sort_by(f32::total_cmp);
    assert_eq!(opacities, [0.88, 0.89, 0.9, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 1.0]);
    assert_eq!(viewer.said("get cartoon_transparency, resi 7", MessageKind::Output), "cartoon_transparency: 0.07");
    assert!(viewer.run("unset cartoon_transparency").document.rules.is_empty());
}

#[test]
fn a_selection_can_be_redefined_from_itself_without_end() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    let step = |atom: usize| format!("select s, (s or index {}) and not index {};", atom % 140, (atom + 70) % 140);
    let line: String = (0..5000).map(step).collect();
    // It follows the frame, so all of its definitions are evaluated anew in another.
    desk.write("long.txt", format!("select s, x < -100; {line} save long.lozenge"));
    desk.render(&["run.gro", "--script", "long.txt"]);
    let scene = viewer.run("load $/long.lozenge; frame 3; select s");
    assert!(scene.files[0].selected.iter().eq(30..100));
    assert!(viewer.said("list", MessageKind::Output).contains("selection s: "));
}

#[test]
fn spheres_and_sticks_have_the_sizes_that_are_set() {
    let desk = Desk::new();
    desk.write("pair.xyz", "2\n\nAr -5 0 0\nAr 5 0 0\n");
    desk.write("bond.sdf", crate::fixtures::long_bond());
    let flat = "set look, plain; set orthoscopic, on; set opaque_background, off; camera 0 0 40, 0 0 0";
    let mut pair = desk.open(&["pair.xyz"]);
    let whole = covered(&pair.picture(&format!("as spheres; {flat}")));
    for (line, share) in [
        ("set sphere_scale, 0.5", 0.25),
        ("set sphere_scale, 2, index 1", (0.25 + 4.0) / 2.0),
        ("unset sphere_scale, index 0", (1.0 + 4.0) / 2.0),
        ("layer 1, sphere_scale, 1.5", 2.25),
        ("layer 1, sphere_scale, 1, index 0", (1.0 + 2.25) / 2.0),
        ("unset sphere_scale", 1.0),
    ] {
        let area = covered(&pair.picture(line)) / whole;
        assert!((area / share - 1.0).abs() < 0.04, "{line}: {area}");
    }
    // 180 pixels span 2 × 40 Å × tan 15°, and a stick of 20 Å with round ends covers 2rl + πr².
    let pixels_per_angstrom = 180.0 / (80.0 * 15f64.to_radians().tan());
    let area = covered(&desk.open(&["bond.sdf"]).picture(&format!("as sticks; set stick_radius, 1.5; {flat}")));
    let expected = (2.0 * 1.5 * 20.0 + std::f64::consts::PI * 1.5 * 1.5) * pixels_per_angstrom.powi(2);
    assert!((area / expected - 1.0).abs() < 0.05, "{area} {expected}");
    assert!(pair.attempt("set sphere_scale, 0").err().unwrap().contains("from 0.01 to 10"));
}

#[test]
fn a_size_with_no_selection_holds_for_files_that_are_opened_later() {
    let desk = Desk::new();
    let script = "delete all; set stick_radius, 0.4; load protein.pdb; set stick_radius, 0.1, name C1; load run.xyz; \
                  get stick_radius, run; get stick_radius, name C1; get stick_radius, name C2";
    assert_eq!(desk.render(&["-c", script]), "stick_radius: 0.4\nstick_radius: 0.1\nstick_radius: 0.4\n");
}

#[test]
fn a_styles_own_colour_leaves_other_styles_alone_and_outlasts_color() {
    let desk = Desk::new();
    let alone = |line: &str| desk.open(&["protein.pdb"]).picture(line);
    for (style, setting) in [("cartoon", "cartoon_color"), ("surface", "surface_color"), ("sticks", "stick_color")] {
        let both = format!("hide; show {style}, chain A and polymer; show spheres, chain B");
        let expected = alone(&format!("{both}; color red, chain A; color blue, chain B"));
        assert!(reds(&expected) > 50);
        assert!(expected == alone(&format!("{both}; set {setting}, red; color blue")), "{style}");
        assert!(expected == alone(&format!("set {setting}, red; color blue; {both}")), "{style}");
        assert!(
            alone(&format!("{both}; color blue"))
                == alone(&format!("{both}; set {setting}, red; color blue; unset {setting}"))
        );
    }
    let part = alone("color blue; color red, resi 1-7 and polymer");
    assert!(part == alone("set cartoon_color, red; color blue; set cartoon_color, default, resi 8-14"));
    assert!(alone("color blue") == alone("set cartoon_color, red; color blue; layer 0, color, blue"));
}

#[test]
fn the_controls_of_a_layer_show_what_is_drawn() {
    let desk = Desk::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("hide everything, not polymer; set look, plain");
    let pictures = ["red", "green", "blue"].map(|colour| (colour, viewer.picture(&format!("color {colour}"))));
    for _ in 0..30 {
        let colour = random.choice(["red", "green", "blue"]).unwrap();
        let lines = [
            format!("color {colour}"),
            format!("color {colour}, polymer"),
            format!("set cartoon_color, {colour}"),
            format!("layer 0, color, {colour}"),
            "unset cartoon_color".into(),
        ];
        let picture = viewer.picture(random.choice(&lines).unwrap());
        let document = viewer.app.document();
        let (seen, _) = pictures.iter().find(|(_, known)| *known == picture).unwrap();
        assert_eq!(*document.layer_colouring(&document.layers[0]), seen.parse().unwrap());
    }
}

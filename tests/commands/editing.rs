//! Layers, colours, selections, measurements and undo.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use lozenge::app::MessageKind;
use lozenge::render::{Headless, Renderer};
use lozenge::scene::{ColourMap, Edit, LayerChange, LegendKey, MeasurementKind, PickLevel, Property, Scene};
use lozenge::session::{Command, Open, Overlay, OverlaySettings, ViewInput};

use crate::fixtures::{ATOMS, COPY_SHIFT, sites};
use crate::{Desk, drawn};

fn shapes(scene: &Scene) -> Vec<*const lozenge::shapes::Shapes> {
    scene
        .figure
        .composite_layers()
        .iter()
        .flat_map(|sheet| &sheet.layers)
        .map(|layer| Arc::as_ptr(&layer.shapes))
        .collect()
}

#[test]
fn a_file_opens_in_the_styles_that_suit_it() {
    let desk = Desk::new();
    let first = |name| drawn(&desk.open(&[name]).run(""));
    assert_eq!(first("protein.pdb"), "cartoon 140, sticks 4, spacefill 1");
    assert_eq!(first("run.xyz"), format!("ball-and-stick {ATOMS}"));
    assert_eq!(first("dump.0"), "spacefill 216");
    assert_eq!(first("bearing.mmp"), "ball-and-stick 32");
    let huge = desk.open(&["protein.pdb"]).run("replicate 20, 20, 20");
    assert_eq!(drawn(&huge), "spacefill 145");
}

#[test]
fn show_and_hide_mean_what_they_do_in_pymol() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    for (line, expected) in [
        ("hide cartoon, chain B", "cartoon 70, sticks 4, spacefill 1"),
        ("show sticks, resi 1-2", "cartoon 70, sticks 4, spacefill 1, sticks 20"),
        ("show sticks, resi 2-3 and chain A", "cartoon 70, sticks 4, spacefill 1, sticks 15, sticks 10"),
        ("hide everything, chain A", "sticks 10"),
        ("as spheres, resi 1", "sticks 5, spacefill 10"),
        ("hide; show spheres, solvent", "spacefill 2"),
        ("show spheres; disable polymer", "spacefill 7"),
        ("enable name CA", "spacefill 35"),
        ("isolate organic", "spacefill 4"),
        ("enable", "spacefill 147"),
        ("set sphere_transparency, 0.5, chain B", "spacefill 147"),
    ] {
        assert_eq!(drawn(&viewer.run(line)), expected, "{line}");
    }
    let opacities: Vec<_> = viewer.run("").figure.composite_layers().iter().map(|sheet| sheet.opacity()).collect();
    assert_eq!(opacities, [1.0, 0.5]);
}

#[test]
fn sticks_run_from_one_layer_to_the_next() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let together = viewer.picture("as sticks, resi 3-4; hide cartoon; zoom resi 3-4");
    assert!(together == viewer.picture("hide sticks, polymer; show sticks, resi 3; show sticks, resi 4"));
}

#[test]
fn what_was_made_from_a_name_outlives_its_redefinition() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let scene = viewer.run("hide; select A, resi 1; show sticks, A and chain A; select A, A or resi 2 or resi 3");
    assert_eq!(drawn(&scene), "sticks 5");
    assert_eq!(viewer.said("count_atoms A; count_atoms sele", MessageKind::Output), "30 atoms\n30 atoms");
    viewer.refuses("select water, all", "no keyword");
    viewer.refuses("select protein_1, all", "is taken");
    viewer.refuses("show sticks, B2 or protien", "no keyword or selection");
    viewer.run("select a, all");
    let doubling = "select a, a or a;".repeat(40);
    viewer.run(&doubling);
    assert_eq!(viewer.said("count_atoms a", MessageKind::Output), format!("{ATOMS} atoms"));
}

#[test]
fn toggling_never_nests_too_deep() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let clicks: String = (0..301).map(|click| format!("toggle index {};", click % 100)).collect();
    let selected = viewer.run(&clicks).files[0].selected.clone();
    assert!(selected.iter().eq(1..100));
}

#[test]
fn several_files_are_open_together_and_selections_reach_across() {
    let desk = Desk::new();
    let Vec3 { x, y, z } = sites()[1].position;
    desk.write("probe.xyz", format!("1\n\nAr {x} {y} {}\n", z + 0.1));
    let mut viewer = desk.open(&["protein.pdb", "probe.xyz"]);
    assert_eq!(viewer.said("count_atoms protein_1 within 0.5 of probe", MessageKind::Output), "1 atoms");
    let scene = viewer.run("distance probe, index 1 and protein_1; load $/probe.xyz");
    assert_eq!((&*scene.readings[0].text, &*scene.document.files[2].name), ("0.10 Å", "probe_1"));
    let scene = viewer.run("delete probe");
    assert_eq!((scene.files.len(), scene.readings.len()), (2, 0));
    assert_eq!(viewer.run("undo").readings.len(), 1);
    assert!(viewer.run("delete all").figure.bounds().is_none());
}

#[test]
fn a_recolour_or_an_undo_builds_no_shapes() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let first = shapes(&viewer.run(""));
    assert_eq!(shapes(&viewer.run("color red, chain A; select resi 5")), first);
    assert_ne!(shapes(&viewer.run("hide cartoon, chain B")), first);
    assert_eq!(shapes(&viewer.run("undo")), first);
}

#[test]
fn the_colour_that_was_chosen_last_is_seen_and_the_highlight_is_not_exported() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let hues = |picture: crate::Image| {
        [picture.count(|[red, _, blue, _]| red > 2 * blue + 20), picture.count(|[red, _, blue, _]| blue > 2 * red + 20)]
            .map(|count| count > 50)
    };
    assert_eq!(hues(viewer.picture("hide; color red; show spheres, polymer")), [true, false]);
    assert_eq!(hues(viewer.picture("color blue, chain A")), [true, true]);
    let blue = viewer.picture("layer 4, color, blue");
    assert!(blue == viewer.picture("select chain A"));
    assert_eq!(hues(blue), [false, true]);
    let scene = viewer.run("");
    assert!(!Arc::ptr_eq(&scene.figure, &scene.highlighted));
}

#[test]
fn a_column_has_a_legend_with_the_range_of_its_atoms() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let scene = viewer.run("spectrum b, cividis, chain B");
    assert_eq!(scene.legends[0].key, LegendKey::Ramp(ColourMap::Cividis, [35.0, 69.5]));
    assert!(viewer.picture("") != viewer.picture("set legends, off"));
    assert!(viewer.picture("set look, plain") == viewer.picture("set legends, on"));
    assert!(viewer.run("color chain").legends.is_empty());
    viewer.refuses("spectrum c_pe", "no column");
    viewer.refuses("spectrum b, viridis, all, 3, 3", "two different");
}

#[test]
fn measurements_have_their_computed_values() {
    let desk = Desk::new();
    desk.write("corner.xyz", "4\n\nC 1 0 0\nC 0 0 0\nC 0 0 2\nC 0 3 2\n");
    let line = "distance index 0, index 3; angle index 0, index 1, index 2; dihedral index 0, index 1, index 2, index 3; \
                distance index 1-2, index 0; clearance index 0-1, index 2-3";
    let scene = desk.open(&["corner.xyz"]).run(line);
    let texts: Vec<_> = scene.readings.iter().map(|reading| &*reading.text).collect();
    assert_eq!(texts, ["3.74 Å", "90.0°", "90.0°", "1.41 Å", "2.00 Å"]);

    let mut viewer = desk.open(&["protein.pdb"]);
    let scene = viewer.run("assembly 1; distance index 7, index 7 @1; distance organic, resi 14 and name O, mode=2");
    assert_eq!(scene.readings[0].value, Some(COPY_SHIFT.into()));
    assert_eq!((&*scene.readings[1].text, &*scene.texts[1].words), ("1 contact", "2.8"));
    viewer.refuses("distance index 7, index 7 @2", "selects no atoms");
}

#[test]
fn a_pick_names_its_atom_and_copy() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let scene = viewer.run("assembly 1; hide; show spheres, resi 3 and name CA; center index 81 @1");
    let context = Headless::new().unwrap();
    let mut renderer = Renderer::new(context.gl()).unwrap();
    renderer.show(&scene.figure).unwrap();
    renderer.draw(&viewer.app.view()).unwrap();
    let atom = scene.atom(&renderer.snapshot().unwrap().pick(DVec2::ZERO).unwrap()).unwrap();
    assert!(atom.position.abs_diff_eq(sites()[81].position.as_dvec3() + DVec3::Y * f64::from(COPY_SHIFT), 1e-3));
    let description = scene.describe(&atom);
    assert_eq!(description.title, "B ALA 3 CA @1");
    assert!(description.facts.contains(&("b_factor".into(), "40.5".into())));

    let measure = Edit::Measure {
        name: None,
        kind: MeasurementKind::Points(vec![scene.around(&atom, PickLevel::Atom), "index 81".into()]),
    };
    viewer
        .app
        .run([measure.into(), Edit::Select { name: None, selection: scene.around(&atom, PickLevel::Residue) }.into()]);
    let scene = viewer.run("zoom sele");
    assert!(scene.files[0].selected.iter().eq(80..85));
    assert_eq!(scene.readings[0].text, "30.00 Å");
    assert!(viewer.app.view().camera.target.distance(atom.position) < 2.0);
}

#[test]
fn labels_lie_on_their_atoms_scale_with_the_picture_and_are_clipped() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let scene =
        viewer.run("label chain A and resi 1-2; unlabel resi 2; label index 144, \"zinc, #1\"; center index 144");
    assert_eq!(scene.texts.iter().map(|text| &*text.words).collect::<Vec<_>>(), ["zinc, #1", "ALA 1"]);
    let scene = viewer.run("unlabel resi 1");
    let laid_out = |viewer: &crate::Viewer, size| {
        Overlay::new(
            &scene,
            &lozenge::render::View { size, ..viewer.app.view() },
            OverlaySettings::of(viewer.app.document()),
        )
        .sprites
    };
    let [small, large] = [[800, 600], [2400, 1800]].map(|size| laid_out(&viewer, size).remove(0));
    assert!(
        (small.corner[0] + small.size[0] as i32 / 2 - 400).abs() <= 1
            && (small.corner[1] + small.size[1] as i32 / 2 - 300).abs() <= 1
    );
    assert!((f64::from(large.size[0]) / f64::from(small.size[0]) - 3.0).abs() < 0.1);
    assert!(
        viewer.picture("hide; set label_size, 60").count(|[red, green, blue, _]| red.min(green).min(blue) > 200) > 20
    );
    viewer.run("clip slab, 1 5");
    assert_eq!(laid_out(&viewer, [800, 600]), []);
}

#[test]
fn a_drag_is_one_step_and_undo_leaves_the_camera_where_the_pointer_put_it() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    assert!(!viewer.app.session().history().can_undo() && !viewer.app.session().is_unsaved());
    for opacities in [[0.9, 0.8, 0.7], [0.5, 0.4, 0.3]] {
        viewer.app.run([ViewInput::Hold(true).into()]);
        opacities.into_iter().for_each(|opacity| {
            viewer.app.run([Edit::Layer(
                0,
                LayerChange::Property { property: Property::Opacity(opacity), selection: None },
            )
            .into()])
        });
        viewer.app.run([ViewInput::Hold(false).into()]);
    }
    viewer.run("");
    viewer.app.run([ViewInput::Pan(DVec2::X).into()]);
    let camera = viewer.app.view().camera;
    assert!(viewer.app.session().is_unsaved());
    assert_eq!(
        ["undo", "undo", "redo", "undo"].map(|line| {
            let document = &viewer.run(line).document;
            document.layer_opacity(&document.layers[0])
        }),
        [0.7, 1.0, 0.7, 1.0]
    );
    assert!(!viewer.app.session().history().can_undo() && !viewer.app.session().is_unsaved());
    viewer.run("zoom organic; undo");
    assert_eq!(viewer.app.view().camera, camera);
}

#[test]
fn a_failed_or_cancelled_load_leaves_what_was_open() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let first = viewer.run("");
    for (line, words) in [
        ("load $/missing.xyz", "missing.xyz"),
        ("frame 2", "no frame 2"),
        ("assembly 7", "no assembly"),
        ("load_traj $/dump.0", "216 atoms"),
    ] {
        viewer.refuses(line, words);
    }
    let other = |name: &str| Command::Open(Open { files: vec![desk.path(name)], replace: true, ..Open::default() });
    viewer.app.run([other("run.xyz"), ViewInput::Cancel.into()]);
    assert!(Arc::ptr_eq(&viewer.run(""), &first));
    viewer.app.run([other("run.xyz")]);
    viewer.app.run([other("dump.0")]);
    assert_eq!(viewer.run("").atoms(), 216);

    // The figure refuses so many, after each edit has been accepted.
    let before = viewer.app.document().clone();
    let layers: String = (0..20).map(|atom| format!("set opacity, 0.{}, index {atom};", 11 + atom)).collect();
    assert!(viewer.attempt(&layers).err().unwrap().contains("transparent"));
    assert_eq!(*viewer.app.document(), before);
}

#[test]
fn a_map_is_contoured_at_its_level_and_near_a_selection() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["density.mrc"]);
    for (line, radius) in [("isolevel density, 4", 8.0), ("isomesh density; isolevel density, 7", 5.0)] {
        let bounds = viewer.run(line).figure.bounds().unwrap();
        assert!(
            bounds.centre.distance(DVec3::new(16.0, 20.0, 14.0)) < 0.3 && (bounds.radius - radius).abs() < 1.0,
            "{bounds:?}"
        );
    }
    let near = viewer.run("load $/protein.pdb; hide; carve density, chain A").figure.bounds().unwrap();
    assert!(near.centre.x < 13.5);
    assert!(viewer.run("disable density").figure.bounds().is_none());
}

#[test]
fn giving_up_a_build_keeps_the_clipping_that_was_seen() {
    let desk = Desk::new();
    for file in ["protein.pdb", "dump.0"] {
        let mut viewer = desk.open(&[file]);
        viewer.run("clip slab, 10");
        let seen = viewer.app.document().clone();
        viewer.app.run([Command::Line("as surface".into())]);
        // Unlike waiting, a further command takes in the edit but not its scene.
        while viewer.app.document().layers == seen.layers {
            viewer.app.run([Command::Help(None)]);
        }
        viewer.app.run([ViewInput::Cancel.into()]);
        assert!(*viewer.app.document() == seen && viewer.app.is_idle());
    }
}

//! Stored scenes, their panels, and the shape of exports.

use std::fs;

use lozenge::app::MessageKind;
use lozenge::session::{Export, Shots, ViewInput};

use crate::{Desk, Viewer, drawn};

/// Changes all that a scene holds.
const SITE: &str = "as sticks, chain A; color red, chain B; set sphere_scale, 0.5; disable resi 3; assembly 1; \
    translate 1 0 0, protein_1; isomesh density; carve density, organic, 9; isolevel density, 2; label organic; \
    move_label organic, 90, 40; distance gap, organic, ion; set dash_color, cyan; zoom organic, 9; clip slab, 30; \
    bg_color white; set scale_bar, on; set orthoscopic, on";

fn names(viewer: &Viewer) -> Vec<String> {
    viewer.app.document().scenes.iter().map(|scene| scene.name.clone()).collect()
}

#[test]
fn a_scene_gives_its_picture_when_it_is_recalled_exported_or_reopened() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb", "density.mrc"]);
    let whole = viewer.picture("scene whole, store");
    let site = viewer.picture(&format!("{SITE}; scene the site, store"));
    let other = viewer.picture("hide; turn x, 30; show spheres");
    assert!(viewer.picture("scene whole") == whole && viewer.picture("scene The Site, recall") == site);
    assert!(viewer.picture("undo; undo") == other);

    viewer.run("panels $/figure.png; save $/work.lozenge");
    assert!(desk.picture("figure_whole.png") == whole && desk.picture("figure_the site.png") == site);
    let panels = Export { shots: Shots::Scenes, ..Export::new(desk.path("figure.png")) };
    assert_eq!(panels.existing_files(viewer.app.document()).len(), 2);
    desk.render(&["work.lozenge", "--panels", "-o", "again.png"]);
    assert!(desk.picture("again_whole.png") == whole && desk.picture("again_the site.png") == site);
}

#[test]
fn a_scene_keeps_its_frame_while_a_file_has_it() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro", "protein.pdb"]);
    let late = viewer.picture("whole; frame 6; scene late, store");
    assert!(viewer.picture("frame 0; whole off; scene late") == late);
    assert_eq!(viewer.run("delete run; scene late").document.frame, 0);
}

#[test]
fn newer_files_are_switched_off_and_closed_ones_are_forgotten() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let alone = viewer.picture("scene alone, store");
    viewer.run("load $/dump.0; load $/density.mrc; color red; distance gap, dump and index 0, dump and index 9");
    let all = viewer.picture("scene all_three, store");
    assert!(viewer.said("scene alone", MessageKind::Output).ends_with("dump, density"));
    assert!(viewer.picture("") == alone && viewer.picture("scene all_three") == all);
    assert!(drawn(&viewer.run("scene alone; enable dump")).ends_with("216"));

    // What takes the name of a deleted thing is not that thing.
    viewer.run("delete dump; delete density; load $/density.mrc; load $/bearing.mmp, dump; select gap, all");
    let scene = viewer.run("scene all_three; save $/work.lozenge");
    assert!(!scene.document.maps[0].visible && scene.files[1].enabled.is_empty() && scene.readings.is_empty());
    assert!(desk.open(&["work.lozenge"]).picture("scene alone") == alone);
}

#[test]
fn scenes_are_named_renamed_stepped_through_and_deleted() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.refuses("scene auto, next", "no scene has been stored");
    viewer.refuses("panels $/a.png", "no scene has been stored");
    viewer.run("scene new, store; scene b, store; scene new, store; scene B, update; movie.add_scene b");
    assert_eq!(names(&viewer), ["scene1", "b", "scene2"]);
    for (line, name) in [("scene", "scene2"), ("scene auto, next", "scene1"), ("scene auto, previous", "scene2")] {
        viewer.run(line);
        assert_eq!(viewer.app.document().last_scene.as_deref(), Some(name));
    }
    viewer.refuses("scene ../up, store", "letters, digits");
    viewer.refuses("scene b, rename, Scene1", "another scene");
    viewer.refuses("scene c", "there are scene1, b, scene2");
    assert!(viewer.said("scene b, rename, c; list", MessageKind::Output).ends_with("step 0: Cut to c, 0 s"));
    viewer.run("scene c, delete");
    assert!(names(&viewer).len() == 2 && viewer.app.document().movie.is_empty());
    assert_eq!(viewer.picture("bg_color white; scene *, look; bg_color red; scene scene1").pixels[0], [255; 4]);
    let turned = viewer.picture("turn x, 40; clip slab, 9");
    assert!(viewer.picture("bg_color red; scene *, view; reset; scene scene2") == turned);
    viewer.run("scene *, clear");
    assert!(names(&viewer).is_empty());
}

#[test]
fn a_scene_outlasts_a_picture_that_cannot_be_built() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("scene kept, store");
    let opacities: String = (1..=16).map(|atom| format!("set opacity, 0.{atom:02}, index {atom};")).collect();
    assert!(viewer.attempt(&format!("show spheres; {opacities}")).err().unwrap().contains("transparent"));
    assert_eq!(names(&viewer), ["kept"]);
}

#[test]
fn a_session_with_a_damaged_scene_is_refused() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("scene a, store; movie.add_scene a; save $/work.lozenge");
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(desk.path("work.lozenge")).unwrap()).unwrap();
    for (pointer, value, words) in [
        ("/document/scenes/0/name", serde_json::json!("../a"), "letters, digits"),
        ("/document/scenes/0/layers/0/file", 7.into(), "a layer has no file"),
        ("/document/movie/0/motion/fly", "b".into(), "not stored"),
        ("/document/movie/0/seconds", (-1).into(), "0 to 600"),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        desk.write("damaged.lozenge", damaged.to_string());
        viewer.refuses("load $/damaged.lozenge", words);
    }
}

#[test]
fn an_export_has_the_shape_that_is_set_whatever_covers_the_window() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.app.run([ViewInput::FullSize([240, 180]).into()]);
    let uncovered = viewer.picture("");
    viewer.app.run([ViewInput::Resize([240, 100]).into()]);
    assert!(viewer.picture("") == uncovered);

    let upright = viewer.picture("set picture_shape, 3:4");
    let [[left, right], _] = upright.extent();
    assert!(upright.size == [135, 180] && left > 0 && right < 134 && right - left > 100, "{left} {right}");
    viewer.run("set picture_shape, 16:9; png $/wide.png, 1920");
    assert_eq!(desk.picture("wide.png").size, [1920, 1080]);
}

#[test]
fn dpi_is_written_into_the_file() {
    let desk = Desk::new();
    let script = "png none.png, dpi=-1; png typed.png, 0, 0, 254; scene a, store; panels panel.png, dpi=600";
    desk.render(&["protein.pdb", "-c", script, "--dpi", "300", "-o", "option.png"]);
    let per_metre = |name: &str| {
        let bytes = fs::read(desk.path(name)).unwrap();
        let chunk = &bytes[bytes.windows(4).position(|kind| kind == b"pHYs")? + 4..][..9];
        assert!(chunk[..4] == chunk[4..8] && chunk[8] == 1);
        Some(u32::from_be_bytes(chunk[..4].try_into().unwrap()))
    };
    let found = ["none.png", "typed.png", "panel_a.png", "option.png"].map(per_metre);
    assert_eq!(found, [None, Some(10_000), Some(23_622), Some(11_811)]);
    desk.open(&["protein.pdb"]).refuses("png $/a.png, dpi=1e9", "dpi");
}

//! The library's `Viewer`.

use lozenge::Viewer;

use crate::Desk;

fn viewer(desk: &Desk, name: &str) -> Viewer {
    let mut viewer = Viewer::new(240, 180).unwrap();
    viewer.open([desk.path(name)]).unwrap();
    viewer
}

#[test]
fn a_picture_is_the_one_that_the_program_saves() {
    let (desk, script) = (Desk::new(), "spectrum b; label organic; turn y, 40; set opaque_background, off");
    let mut viewer = viewer(&desk, "protein.pdb");
    viewer.run(script).unwrap();
    let picture = viewer.picture().unwrap();
    picture.save(desk.path("library.png")).unwrap();
    desk.render(&["protein.pdb", "-c", script, "-o", "program.png"]);
    assert!(desk.picture("library.png") == desk.picture("program.png"));
    assert!(picture.rgba == desk.picture("program.png").pixels.as_flattened() && picture.rgba[3] == 0);
}

#[test]
fn viewers_on_one_thread_keep_out_of_each_others_way() {
    let desk = Desk::new();
    let mut first = viewer(&desk, "protein.pdb");
    let alone = first.picture().unwrap();
    let [mut second, mut third] = ["bearing.mmp", "dump.0"].map(|name| viewer(&desk, name));
    let other = second.picture().unwrap();
    third.picture().unwrap();
    assert!(first.picture().unwrap() == alone && other != alone);
    drop(third);
    assert!(first.picture().unwrap() == alone && second.picture().unwrap() == other);
}

#[test]
fn a_failure_is_told_and_leaves_what_was_open() {
    let desk = Desk::new();
    let mut viewer = viewer(&desk, "protein.pdb");
    assert!(viewer.open([desk.path("missing.pdb")]).unwrap_err().to_string().contains("missing.pdb"));
    assert!(viewer.run("show stiks").unwrap_err().to_string().contains("choose from cartoon"));
    assert_eq!(viewer.run("count_atoms organic; count_atoms water").unwrap(), "4 atoms\n2 atoms\n");
    assert!(Viewer::new(0, 9).is_err());

    let xyz = crate::fixtures::xyz(2);
    desk.write("cut.xyz", &xyz[..xyz.len() - 200]);
    viewer.open([desk.path("cut.xyz")]).unwrap();
    viewer.run("frame last; color red").unwrap();
    assert!(viewer.take_warnings()[0].contains("cut.xyz") && viewer.take_warnings().is_empty());
}

#[test]
fn the_first_picture_of_another_shape_has_the_map_that_follows_its_view() {
    let desk = Desk::new();
    let mut viewer = lozenge::Viewer::new(300, 100).unwrap();
    viewer.open(["protein.pdb", "density.mrc"].map(|name| desk.path(name))).unwrap();
    viewer.run("set look, plain; isolevel density, 3; map_radius density, 9; zoom; turn z, 50").unwrap();
    let first = viewer.picture_of_size(100, 300).unwrap();
    viewer.run("count_atoms").unwrap();
    assert!(first == viewer.picture().unwrap());
}

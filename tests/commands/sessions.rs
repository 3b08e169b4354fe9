//! Sessions: saved, moved, damaged and old.

use std::fs;

use lozenge::app::MessageKind;

use crate::{Desk, repository};

const WORK: &str = "assembly 1; select site, byres (polymer within 4 of organic); show sticks, site; color carbons orange, site; \
    set cartoon_transparency, 0.4; spectrum b, plasma, chain B; disable resi 1; distance gap, index 1, index 1 @1; contacts organic; \
    label site; isomesh density; carve density, chain A; plot gap; turn y, 33.3; clip slab, 50; clip plane, 1 2 3 40; bg_color wheat; \
    unset dash_radius; unset dash_length; unset dash_gap";

#[test]
fn a_session_reopens_to_the_same_pixels_after_its_folder_has_moved() {
    let desk = Desk::new();
    fs::create_dir(desk.path("figures")).unwrap();
    desk.render(&["protein.pdb", "density.mrc", "-c", WORK, "-c", "save figures/work.lozenge", "-o", "before.png"]);
    let other = Desk::new();
    fs::rename(desk.path(""), other.path("moved")).unwrap();
    let before = other.names();
    other.render(&["moved/figures/work.lozenge", "-o", "moved/after.png"]);
    assert!(other.picture("moved/before.png") == other.picture("moved/after.png"));
    assert_eq!(other.names(), before);
    let text = fs::read_to_string(other.path("moved/figures/work.lozenge")).unwrap();
    assert!(text.contains("\"../protein.pdb\"") && text.len() < 8000);
}

/// What `version-1-two-files.lozenge` was made with, after opening `run.gro` and `dump.*`; and the colours that a
/// further file then had.
const TWO_FILES: &str = "type 1, Cu, 0.9, teal; type 2, , 0.6; frame 1; whole on, run; fit resi 1-14, run; \
    as spheres; hide spheres, c_csym > 4; color red, index 0-50; layer 5, color, blue; color yellow, dump and index 0-20; \
    set sphere_transparency, 0.5, run and resi 1-7; load protein.pdb; \
    color chain, protein_1 and polymer; color carbons #7fd46a, protein_1 and ligand; set orthoscopic, on; set outlines, on; \
    set label_size, 30; angle a, run and index 0, run and index 9, dump and index 5; plot rmsd, run; label run and resi 3; \
    unset dash_radius; unset dash_length; unset dash_gap";

#[test]
fn sessions_of_version_1_open_to_the_pictures_of_their_commands() {
    let desk = Desk::new();
    for (name, files, commands) in
        [("version-1", ["protein.pdb", "density.mrc"], WORK), ("version-1-two-files", ["run.gro", "dump.*"], TWO_FILES)]
    {
        fs::copy(repository(&format!("tests/commands/{name}.lozenge")), desk.path("old.lozenge")).unwrap();
        let mut old = desk.open(&["old.lozenge"]);
        let mut new = desk.open(&files[..1]);
        new.run(&format!("load $/{}; set lighten_darks, off; {}", files[1], commands.replace("load ", "load $/")));
        let camera = old.said("get_view", MessageKind::Output);
        let [old_scene, new_scene] = [&mut old, &mut new].map(|viewer| viewer.run(&camera));
        assert_eq!(old_scene.readings, new_scene.readings);
        assert_eq!((&old_scene.legends, &old_scene.texts), (&new_scene.legends, &new_scene.texts));
        assert_eq!(old.app.document().view, new.app.document().view);
        assert_eq!(old_scene.document.plots.len(), 1);
        assert!(old.picture("") == new.picture(""), "{name}");
        let resaved = format!("{name}.lozenge");
        assert!(old.picture(&format!("save $/{resaved}")) == desk.open(&[&resaved]).picture(""), "{name}");
    }
}

#[test]
fn a_session_of_version_1_keeps_its_picture_of_a_file_in_nanometres() {
    let desk = Desk::new();
    let header =
        "ITEM: UNITS\nnano\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n0 1\n";
    desk.write("nano.dump", format!("{header}ITEM: ATOMS id type x y z\n1 1 0.1 0.5 0.5\n2 1 0.8 0.5 0.5\n"));
    // It was made with the same commands as below, in nanometres.
    fs::copy(repository("tests/commands/version-1-nano.lozenge"), desk.path("old.lozenge")).unwrap();
    let mut old = desk.open(&["old.lozenge"]);
    let mut new = desk.open(&["nano.dump"]);
    let commands =
        "hide cell; type 1, , 1; distance d, index 0, index 1; as_shown d; camera 5 5 30, 5 5 5; clip slab, 4";
    assert!(old.picture("") == new.picture(commands));
    assert_eq!(old.run("").readings[0].text, "7.00 Å");
}

#[test]
fn missing_and_changed_data_are_told() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("color red; save $/work.lozenge");
    assert_eq!(viewer.said("load $/work.lozenge", MessageKind::Warning), "");
    desk.write("protein.pdb", crate::fixtures::protein().replace("LIG", "DRG"));
    assert!(viewer.said("load $/work.lozenge", MessageKind::Warning).contains("protein.pdb has changed"));
    fs::remove_file(desk.path("protein.pdb")).unwrap();
    viewer.refuses("load $/work.lozenge", "protein.pdb is missing");
    viewer.run("color blue; save $/rescued.lozenge");
}

#[test]
fn a_session_fetches_nothing() {
    let desk = Desk::new();
    fs::create_dir(desk.path("cache")).unwrap();
    fs::copy(desk.path("protein.pdb"), desk.path("cache/entry.pdb")).unwrap();
    desk.render(&["cache/entry.pdb", "-c", "save work.lozenge"]);
    let text = fs::read_to_string(desk.path("work.lozenge")).unwrap();
    desk.write("by-id.lozenge", text.replace("$downloads/entry.pdb", "pdb:1abc"));
    fs::remove_dir_all(desk.path("cache")).unwrap();
    for (name, words) in [("work.lozenge", "fetch it again"), ("by-id.lozenge", "is missing")] {
        let output = desk.lozenge(&["render", name, "-o", "out.png"]);
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(words));
    }
    assert!(!desk.path("cache").exists());
}

#[test]
fn a_damaged_session_is_refused_or_opens_but_never_crashes() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb", "density.mrc"]);
    viewer.run(&format!("{WORK}; save $/work.lozenge"));
    let text = fs::read_to_string(desk.path("work.lozenge")).unwrap();
    for (damaged, words) in [
        (text.replace("\"lozenge\": 2", "\"lozenge\": 3"), "version 3"),
        (text[..500].into(), "line"),
        ("[]".into(), "no format version"),
    ] {
        desk.write("bad.lozenge", damaged);
        viewer.refuses("load $/bad.lozenge", words);
    }
    let (lines, mut random) = (text.lines().collect::<Vec<_>>(), fastrand::Rng::with_seed(5));
    for _ in 0..300 {
        let (mut lines, place) = (lines.clone(), random.usize(..lines.len()));
        let key = lines[place].split_once(": ").map_or(String::new(), |(key, _)| format!("{key}: "));
        let value = random.choice(["null", "0", "-1", "1e300", "4294967295", "\"\"", "\"(\"", "[]"]).unwrap();
        let changed = format!("{key}{value}{}", if lines[place].ends_with(',') { "," } else { "" });
        lines[place] = &changed;
        desk.write("bad.lozenge", lines.join("\n"));
        assert!(
            !viewer.attempt("load $/bad.lozenge").is_err_and(|error| error.contains("internal error")),
            "{changed}"
        );
    }
}

#[test]
fn work_is_unsaved_until_it_is_saved() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    for (line, unsaved, has_session) in [
        ("turn x, 20; select resi 3; load $/run.xyz", false, false),
        ("color red", true, false),
        ("save $/work.lozenge", false, true),
        ("turn x, 20", true, true),
        ("undo", false, true),
        ("delete all; load $/dump.0", false, false),
        ("load $/work.lozenge", false, true),
    ] {
        viewer.run(line);
        assert_eq!(
            (viewer.app.session().is_unsaved(), viewer.app.session().path().is_some()),
            (unsaved, has_session),
            "{line}"
        );
    }
}

#[test]
fn a_session_that_holds_a_type_opens_again() {
    let desk = Desk::new();
    desk.render(&["dump.0", "-c", "type 1, Cu, 1.1, orange; save typed.lozenge", "-o", "before.png"]);
    desk.render(&["typed.lozenge", "-o", "after.png"]);
    assert!(desk.picture("before.png") == desk.picture("after.png"));
}

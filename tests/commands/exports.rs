//! Pictures and movies.

use std::fs;
use std::time::Duration;

use lozenge::app::MessageKind;
use lozenge::scene::FrameIndex;
use lozenge::session::{Command, Export, Shots, ViewInput};

use crate::Desk;

#[test]
fn the_first_view_lies_along_the_longest_axis_and_fills_the_frame() {
    let desk = Desk::new();
    let rod: String = (0..40).map(|step| format!("C {0} {0} {0}\n", 0.87 * f64::from(step))).collect();
    desk.write("rod.xyz", format!("40\n\n{rod}"));
    desk.render(&["rod.xyz", "--style", "spacefill", "--look", "plain", "-o", "rod.png"]);
    let [[left, right], [top, bottom]] = desk.picture("rod.png").extent();
    assert!(
        (1..16).contains(&left) && (224..239).contains(&right) && bottom - top < 20,
        "{left} {right} {top} {bottom}"
    );
}

#[test]
fn a_picture_has_the_size_and_background_that_were_asked_for() {
    let desk = Desk::new();
    desk.render(&[
        "protein.pdb",
        "-c",
        "png wide, 480; png tall.png, height=90, transparent=on, supersampling=2; png both.png, 7, 500",
    ]);
    assert_eq!(
        ["wide.png", "tall.png", "both.png"].map(|name| desk.picture(name).size),
        [[480, 360], [120, 90], [7, 500]]
    );
    assert_eq!(desk.picture("wide.png").count(|pixel| pixel[3] < 255), 0);
    let clear = desk.picture("tall.png");
    assert!(clear.pixels[0][3] == 0 && clear.count(|pixel| pixel[3] == 255) > 100);
}

#[test]
fn a_failed_export_leaves_no_file_and_harms_none() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro", "run.xtc"]);
    desk.write("old.gif", "old");
    fs::create_dir(desk.path("folder.png")).unwrap();
    viewer.run("frame last; frame 0");
    desk.write("run.xtc", crate::fixtures::xtc(3));
    let before = desk.names();
    viewer.refuses("movie $/old.gif", "run.xtc");
    viewer.refuses("png $/folder.png", "cannot save");
    viewer.refuses("png $/none/a.png", "cannot save");
    viewer.refuses("png $/a.png, 20000", "16384");
    viewer.refuses("png $/a.jpg", ".png");
    assert_eq!((desk.names(), fs::read(desk.path("old.gif")).unwrap()), (before, b"old".to_vec()));
}

#[test]
fn edits_go_ahead_of_an_export_but_the_rest_of_its_script_waits() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.app.run([Command::Line(format!("turntable {}, 30000; delete all", desk.path("long.apng").display()))]);
    viewer.app.run([Command::Line("hide cartoon".into())]);
    while viewer.app.scene().unwrap().layer_atoms[0] > 0 {
        viewer.app.work(Duration::from_millis(10));
    }
    assert_eq!(viewer.app.activity().unwrap().title, "long.apng");
    viewer.app.run([ViewInput::Cancel.into()]);
    assert_eq!(viewer.run("").files.len(), 1);
    assert!(!desk.path("long.apng").exists());
}

#[test]
fn a_turntable_turns_once_in_each_kind_of_file() {
    let desk = Desk::new();
    for name in ["spin.png", "spin.apng", "spin.gif"] {
        desk.render(&["protein.pdb", "--look", "plain", "--turntable", "4", "-o", name]);
    }
    desk.render(&["protein.pdb", "--look", "plain", "-c", "png front.png; turn y, 90; png side.png"]);
    assert!(
        desk.picture("spin_00000.png") == desk.picture("front.png")
            && desk.picture("spin.apng") == desk.picture("front.png")
    );
    let (turned, side) = (desk.picture("spin_00001.png"), desk.picture("side.png"));
    assert!(
        turned.pixels.iter().zip(&side.pixels).filter(|(a, b)| a != b).count() < 20
            && side != desk.picture("front.png")
    );
    let animation =
        png::Decoder::new(std::io::Cursor::new(fs::read(desk.path("spin.apng")).unwrap())).read_info().unwrap();
    assert_eq!(animation.info().animation_control.unwrap().num_frames, 4);
    assert_eq!(gif::Decoder::new(fs::File::open(desk.path("spin.gif")).unwrap()).unwrap().into_iter().count(), 4);
}

#[test]
fn two_halves_of_a_movie_equal_the_whole() {
    let desk = Desk::new();
    let script = "load_traj run.gro; whole; fit chain A or resi 1-14; show sticks; show spheres, x > 18; spectrum y; distance index 0, index 80";
    for (frames, name) in [("0:last", "whole.png"), ("0:3", "half.png"), ("4:99", "half.png"), ("1:7:3", "third.png")] {
        desk.render(&["system.gro", "-c", script, "--frames", frames, "-o", name]);
    }
    let picture = |name: &str, frame: usize| desk.picture(&format!("{name}_{frame:05}.png"));
    assert!((0..8).all(|frame| picture("half", frame) == picture("whole", frame)));
    assert!([1, 4, 7].into_iter().all(|frame| picture("third", frame) == picture("whole", frame)));
    assert!(picture("whole", 0) != picture("whole", 7));
    assert_eq!(desk.names().iter().filter(|name| name.ends_with(".png")).count(), 19);
}

#[test]
fn a_slab_cuts_atoms_but_not_the_cell() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.0"]);
    // The first view of a box is aimed at its very middle.
    assert!(viewer.app.view().camera.target.abs_diff_eq(glam::DVec3::splat(7.5), 1e-3));
    let cell = viewer.picture("hide");
    let cut = viewer.picture("undo; clip slab, 100 101");
    assert_eq!(cut.extent(), cell.extent());
    assert!(cut.count(|pixel| pixel[2] > 60) <= cell.count(|pixel| pixel[2] > 40));
}

#[test]
fn a_slab_around_atoms_begins_just_before_them() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.0"]);
    viewer.run("camera 0 0 50, 0 0 0; clip atoms, z > 2 and z < 7");
    assert_eq!(viewer.app.document().view.slab, Some([-6.0 - 1.8, -3.0 + 8.0]));
}

#[test]
fn a_gif_lasts_as_long_as_its_pictures_should_at_every_rate() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.0"]);
    for (pictures, rate) in [(3, 1), (7, 7), (12, 24), (15, 30), (17, 34), (20, 40), (25, 50), (30, 60), (20, 200)] {
        let note = viewer.said(&format!("turntable $/spin.gif, {pictures}, 8, 8, {rate}"), MessageKind::Output);
        let frames = gif::Decoder::new(fs::File::open(desk.path("spin.gif")).unwrap()).unwrap().into_iter();
        let delays: Vec<_> = frames.map(|frame| u32::from(frame.unwrap().delay)).collect();
        assert_eq!(delays.iter().sum::<u32>(), 100 * pictures / rate, "{rate}");
        assert_eq!(delays.len() as u32, pictures * rate.min(50) / rate, "{rate}");
        let shortest = (100 / rate).max(2);
        assert!(delays.iter().all(|delay| (shortest..=shortest + 1).contains(delay)), "{rate}: {delays:?}");
        assert_eq!(note.contains("at most 50 a second"), rate > 50);
    }
}

#[test]
fn an_export_knows_the_numbered_files_that_it_would_replace() {
    let desk = Desk::new();
    for name in ["a_b.png", "a_b_00001.png", "a_b_00004.png", "a_b_00007.png", "a_b_2.png", "a_c_00003.png"] {
        desk.write(name, "");
    }
    let frames = |last| Shots::Frames { first: 1, last, step: 6 };
    for (shots, names) in [
        (Shots::Still, &["a_b.png"][..]),
        (Shots::Turntable(1), &[]),
        (Shots::Turntable(7), &["a_b_00001.png", "a_b_00004.png"]),
        (frames(FrameIndex::Number(6)), &["a_b_00001.png"]),
        (frames(FrameIndex::Last), &["a_b_00001.png", "a_b_00007.png"]),
    ] {
        let paths: Vec<_> = names.iter().map(|name| desk.path(name)).collect();
        assert_eq!(Export { shots, ..Export::new(desk.path("a_b.png")) }.existing_files(&Default::default()), paths);
    }
}

//! Sessions whose data has moved or shrunk, and sessions behind links.

use std::fs;

use lozenge::app::{Confirmation, MessageKind};
use lozenge::session::Open;

use crate::{Desk, Viewer};

/// Two atoms, which are `frame + 1` angstroms apart in each frame.
fn pair(frames: usize) -> String {
    (1..=frames).map(|gap| format!("2\n\nAr 0 0 0\nAr {gap} 0 0\n")).collect()
}

/// A folder with `data/pair.xyz` and `work.lozenge`, which measures its frame 4.
fn saved() -> (Desk, Viewer) {
    let desk = Desk::new();
    fs::create_dir(desk.path("data")).unwrap();
    desk.write("data/pair.xyz", pair(6));
    let mut viewer = desk.open(&["data/pair.xyz"]);
    viewer.run("frame 4; distance d, index 0, index 1; save $/work.lozenge");
    (desk, viewer)
}

fn distance(viewer: &mut Viewer) -> Option<f64> {
    viewer.run("").readings[0].value
}

#[test]
fn a_session_opens_at_the_last_frame_of_a_trajectory_that_has_become_shorter() {
    for more in ["", "frame 5, pair", "load $/protein.pdb", "frame 5, pair; load $/run.xyz, other; frame 7"] {
        let (desk, mut viewer) = saved();
        viewer.run(&format!("{more}; save $/work.lozenge"));
        desk.write("data/pair.xyz", pair(3));
        let warnings = viewer.said("load $/work.lozenge", MessageKind::Warning);
        assert!(warnings.contains("no longer has frame") && warnings.contains("its last, 2,"), "{more}: {warnings}");
        assert_eq!(distance(&mut viewer), Some(3.0), "{more}");
        assert_eq!(viewer.app.document().frame == 7, more.ends_with("frame 7"));
    }
}

#[test]
fn a_session_finds_its_data_beside_it_and_warns_of_a_namesake_that_differs() {
    let (desk, mut viewer) = saved();
    fs::copy(desk.path("work.lozenge"), desk.path("data/work.lozenge")).unwrap();
    assert_eq!(viewer.said("load $/data/work.lozenge", MessageKind::Warning), "");
    assert_eq!(distance(&mut viewer), Some(5.0));
    desk.write("data/pair.xyz", pair(7));
    assert!(viewer.said("load $/data/work.lozenge", MessageKind::Warning).contains("in its place, differs"));
}

#[test]
fn a_numbered_series_is_found_beside_its_session_too() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.*"]);
    fs::create_dir(desk.path("figures")).unwrap();
    viewer.run("frame 2; save $/figures/work.lozenge");
    fs::rename(desk.path("figures/work.lozenge"), desk.path("work.lozenge")).unwrap();
    assert!(viewer.said("load $/work.lozenge", MessageKind::Warning).contains("may differ"));
    assert_eq!(viewer.run("").files[0].frame, 2);
}

#[test]
fn one_data_file_never_stands_in_for_another_of_its_name() {
    let (desk, mut viewer) = saved();
    desk.write("pair.xyz", pair(9));
    viewer.run("load $/pair.xyz, other; save $/work.lozenge");
    fs::remove_dir_all(desk.path("data")).unwrap();
    viewer.refuses("load $/work.lozenge", "data/pair.xyz is missing");
}

#[test]
fn the_user_can_point_to_missing_data() {
    let (desk, mut viewer) = saved();
    fs::rename(desk.path("data"), desk.path("archive")).unwrap();
    viewer.refuses("load $/work.lozenge", "data=PATH");
    viewer.refuses("load $/work.lozenge, data=$/protein.pdb", "data/pair.xyz is missing");
    assert_eq!(viewer.said("load $/work.lozenge, data=$/archive", MessageKind::Warning), "");

    fs::rename(desk.path("archive/pair.xyz"), desk.path("archive/renamed.txt")).unwrap();
    viewer.refuses("load $/work.lozenge", "is missing");
    let Some(Confirmation::Locate { request, data, .. }) = viewer.app.take_question() else {
        panic!("nothing is asked")
    };
    assert!(data.ends_with("data/pair.xyz"));
    fs::rename(desk.path("archive/renamed.txt"), desk.path("archive/renamed.xyz")).unwrap();
    viewer.app.run([Open { data: vec![desk.path("archive/renamed.xyz")], ..request }.into()]);
    assert_eq!(viewer.wait().unwrap().readings[0].value, Some(5.0));

    desk.write("shorter.xyz", pair(5));
    assert!(viewer.said("load $/work.lozenge, data=$/shorter.xyz", MessageKind::Warning).contains("differs"));
    viewer.run("save $/work.lozenge");
    assert_eq!(viewer.said("load $/work.lozenge", MessageKind::Warning), "");
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_writes_the_paths_of_the_real_session() {
    let (desk, mut viewer) = saved();
    fs::create_dir_all(desk.path("links/deep")).unwrap();
    for (target, link) in [("work.lozenge", "links/deep/old.lozenge"), ("new.lozenge", "links/deep/dangling.lozenge")] {
        std::os::unix::fs::symlink(format!("../../{target}"), desk.path(link)).unwrap();
        viewer.run(&format!("frame 1; save $/{link}"));
        assert!(desk.path(link).is_symlink());
        assert!(fs::read_to_string(desk.path(target)).unwrap().contains("\"data/pair.xyz\""));
        for name in [target, link] {
            assert_eq!(viewer.said(&format!("load $/{name}"), MessageKind::Warning), "");
            assert_eq!(distance(&mut viewer), Some(2.0));
        }
    }
}

#[cfg(unix)]
#[test]
fn paths_that_start_from_a_link_are_still_found() {
    let (desk, mut viewer) = saved();
    fs::create_dir(desk.path("store")).unwrap();
    fs::rename(desk.path("work.lozenge"), desk.path("store/work.lozenge")).unwrap();
    std::os::unix::fs::symlink("store/work.lozenge", desk.path("work.lozenge")).unwrap();
    assert_eq!(viewer.said("load $/work.lozenge", MessageKind::Warning), "");
}

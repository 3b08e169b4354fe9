//! Ways in which work could be lost: other files, cancelling, and other windows.

use std::fs;
use std::time::Duration;

use lozenge::app::{Confirmation, MessageKind};
use lozenge::session::{Command, ViewInput};

use crate::{Desk, Viewer};

fn replaced(viewer: &Viewer) -> Vec<String> {
    viewer.app.session().replaced_work().map(|document| document.title()).collect()
}

fn send(viewer: &mut Viewer, line: &str) {
    viewer.app.run([Command::Line(line.replace('$', viewer.folder.to_str().unwrap()))]);
}

#[test]
fn unsaved_work_is_remembered_when_other_files_take_its_place() {
    let desk = Desk::new();
    desk.open(&["dump.0"]).run("save $/other.lozenge");
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("load $/other.lozenge; undo");
    assert!(!viewer.app.session().has_work_to_lose());

    viewer.run("save $/work.lozenge; color red; load $/other.lozenge");
    assert!(replaced(&viewer) == ["protein.pdb"] && !viewer.app.session().is_unsaved());
    viewer.run("color blue; delete all; load $/bearing.mmp");
    assert_eq!(replaced(&viewer), ["protein.pdb", "dump.0"]);

    viewer.app.run([Command::Restore]);
    assert_eq!(viewer.wait().unwrap().document.title(), "dump.0");
    assert!(viewer.app.session().is_unsaved() && viewer.app.session().title() == "other.lozenge");
    viewer.run("save $/other.lozenge");
    viewer.app.run([Command::Restore]);
    viewer.run("save $/work.lozenge; undo; redo");
    assert!(!viewer.app.session().has_work_to_lose() && viewer.app.session().title() == "work.lozenge");
}

#[test]
fn work_on_the_built_in_scene_is_remembered_too() {
    let desk = Desk::new();
    let mut viewer = desk.open(&[]);
    viewer.run("save $/plain.lozenge; color red");
    let red = viewer.app.document().clone();
    viewer.run("load $/plain.lozenge");
    assert_eq!(replaced(&viewer), ["Built-in scene"]);
    viewer.app.run([Command::Restore]);
    assert!(*viewer.app.document() == red && replaced(&viewer).is_empty() && viewer.app.session().is_unsaved());
}

#[test]
fn adding_a_trajectory_keeps_work_unsaved_and_its_file_known() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro"]);
    viewer.run("color red; load_traj $/run.xtc");
    assert!(viewer.app.session().is_unsaved() && replaced(&viewer).is_empty());
    viewer.run("save $/work.lozenge; load_traj $/run.xtc");
    assert!(viewer.app.session().is_unsaved() && viewer.app.session().title() == "work.lozenge");
}

#[test]
fn a_save_outlives_the_export_before_it() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    send(&mut viewer, "turntable $/long.apng, 30000; save $/next.lozenge; color red; save $/red.lozenge");
    send(&mut viewer, "save $/ahead.lozenge");
    while !desk.path("ahead.lozenge").exists() || viewer.app.is_saving() {
        viewer.app.work(Duration::from_millis(10));
    }
    send(&mut viewer, "png $/queued.png");
    send(&mut viewer, "save $/behind.lozenge");
    viewer.app.run([ViewInput::Cancel.into()]);
    viewer.wait().unwrap();
    let names = ["long.apng", "red.lozenge", "next.lozenge", "queued.png", "behind.lozenge"];
    assert_eq!(names.map(|name| desk.path(name).exists()), [false, false, true, true, true]);
    let mut warnings = viewer.messages.iter().filter(|message| message.kind == MessageKind::Warning);
    assert!(warnings.any(|warning| warning.text.contains("red.lozenge: not saved")));
}

#[test]
fn a_session_that_another_window_has_written_is_replaced_only_by_consent_or_by_a_script() {
    let desk = Desk::new();
    let path = desk.path("work.lozenge");
    let mut first = desk.open(&["protein.pdb"]);
    first.run("save $/work.lozenge; save $/copy.lozenge; color red; save $/work.lozenge");
    let mut second = desk.open(&["work.lozenge"]);
    second.run("color blue; save $/work.lozenge");
    let blue = fs::read(&path).unwrap();

    for viewer in [&mut desk.open(&["dump.0"]), &mut first] {
        viewer.refuses("save $/work.lozenge", "not saved");
        assert_eq!(viewer.app.take_question(), Some(Confirmation::Replace(path.clone())));
        assert_eq!(fs::read(&path).unwrap(), blue);
    }
    first.app.run([Command::SaveOver(path.clone())]);
    first.wait().unwrap();
    assert_ne!(fs::read(&path).unwrap(), blue);

    desk.write("script.txt", format!("save {}\nquit", path.display()));
    second.run("@$/script.txt");
    assert!(fs::read(&path).unwrap() == blue && second.app.wants_to_quit() && second.app.take_question().is_none());
}

#[test]
fn a_typed_quit_is_left_to_the_window_to_decide() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("color red; quit");
    assert!(!viewer.app.wants_to_quit() && viewer.app.take_question() == Some(Confirmation::Quit));
}

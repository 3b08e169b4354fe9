//! What the window asks before work is lost or a file is overwritten, and when data is missing.

use std::fs;

use crate::crystal;
use crate::desktop::Desktop;
use crate::saving::{changed, copies};
use crate::window::Window;

/// A window in which a file of 8 atoms has taken the place of unsaved work on 27.
fn replaced(desktop: &Desktop) -> Window<'_> {
    let mut window = changed(desktop.write("other.xyz", crystal(2)));
    window.input("key ctrl+o");
    window.control("Path or ID");
    window.enter("other.xyz");
    window.until_atoms(8);
    window
}

#[test]
fn closing_asks_about_work_that_another_file_has_replaced() {
    let desktop = Desktop::new();
    let mut window = replaced(&desktop);
    window.input("key ctrl+q");
    window.until_it_says("The changes to gas.xyz were not saved");
    window.until("a copy", |_| copies(&desktop) == 1);
    window.click("Bring it back");
    window.until_atoms(27);
    window.input("key ctrl+q");
    window.clicks(&["Save and close", "Save file"]);
    window.closes();
    assert!(fs::read_to_string(desktop.path("gas.lozenge")).unwrap().contains("spacefill") && copies(&desktop) == 0);
}

#[test]
fn replaced_work_outlives_a_script_that_quits_and_is_recovered_from_data_that_has_moved() {
    let desktop = Desktop::new();
    let mut window = replaced(desktop.write("end.txt", "quit"));
    window.input("key ctrl+k");
    window.control("Command");
    window.enter("@end.txt");
    window.closes();
    fs::rename(desktop.path("gas.xyz"), desktop.path("moved.xyz")).unwrap();

    let mut window = Window::open(&desktop, &["other.xyz"]);
    window.until_it_says("unsaved work on gas.xyz");
    window.click("Recover");
    window.control("Place of the data");
    window.enter("moved.xyz");
    window.until_atoms(27);
    window.input("key ctrl+q");
    window.click("Discard");
    window.closes();
    assert_eq!(copies(&desktop), 0);
}

#[test]
fn a_session_asks_where_its_data_has_gone() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crystal(3));
    let mut program = desktop.command(env!("CARGO_BIN_EXE_lozenge"));
    assert!(program.args(["render", "gas.xyz", "-c", "save gas.lozenge"]).output().unwrap().status.success());
    fs::create_dir(desktop.path("runs")).unwrap();
    fs::rename(desktop.path("gas.xyz"), desktop.path("runs/gas.xyz")).unwrap();

    let mut window = Window::start(&desktop, &["gas.lozenge"]);
    window.until_it_says("gas.lozenge needs gas.xyz");
    window.click("Look here");
    window.until_it_says("It was not found there");
    window.click("runs");
    window.control("gas.xyz");
    window.click("Look here");
    window.until("a picture", |window| !window.pictures.is_empty());
    window.until_atoms(27);
}

#[test]
fn a_session_that_has_been_saved_elsewhere_is_replaced_only_by_consent() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.clicks(&["Save", "Save file"]);
    window.until_it_says("saved");
    let saved = || fs::read(desktop.path("gas.lozenge")).unwrap();
    let own = saved();
    let mut program = desktop.command(env!("CARGO_BIN_EXE_lozenge"));
    program.args(["render", "gas.lozenge", "-c", "color red; save gas.lozenge"]);
    assert!(program.output().unwrap().status.success());
    let theirs = saved();

    window.input("key ctrl+s");
    window.until_it_says("Another window may have written it");
    window.clicks(&["Change the name", "Save file"]);
    window.control("Replace");
    assert!(saved() == theirs && theirs != own);
    window.click("Replace");
    window.until("its own session", |_| saved() == own);
}

#[test]
fn the_export_dialog_asks_before_it_overwrites_pictures() {
    let desktop = Desktop::new();
    desktop.write("gas.png", "old").write("gas_00000.png", "old").write("gas_00071.png", "old");
    let is_old = |name| fs::read(desktop.path(name)).unwrap() == b"old";
    let mut window = changed(&desktop);
    window.clicks(&["Export", "Export file"]);
    window.until_it_says("gas.png exists already");
    window.clicks(&["Change the name", "Turntable"]);
    window.control("Numbered PNGs");
    window.until("a dialog at rest", |window| window.settled);
    window.clicks(&["Numbered PNGs", "Export file"]);
    window.until_it_says("2 pictures exist already, from gas_00000.png to gas_00071.png");
    assert!(is_old("gas_00000.png") && !desktop.path("gas_00001.png").exists());
    window.click("Replace");
    window.until("a new picture", |_| !is_old("gas_00000.png"));
    assert!(is_old("gas.png"));
}

#[test]
fn a_save_during_an_export_survives_its_cancelling() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.input("key ctrl+k");
    window.control("Command");
    window.enter("turntable long.gif, 36000; save gas.lozenge");
    window.control("Cancel");
    window.enter("quit");
    window.until_it_says("long.gif is still being written");
    window.click("Keep working");
    window.until("no dialog", |window| window.find("Keep working").is_none());
    window.click("Cancel");
    window.until_it_says("saved gas.lozenge");
    window.click("Command");
    window.enter("color red; quit");
    window.click("Discard");
    window.closes();
}

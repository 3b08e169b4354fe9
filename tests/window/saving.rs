//! Sessions and pictures.

use std::fs::File;
use std::io::BufReader;

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

pub fn changed(desktop: &Desktop) -> Window<'_> {
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &["gas.xyz"]);
    window.redrawn(|window| window.clicks(&["Style", "Spacefill"]));
    window
}

#[test]
fn closing_with_unsaved_work_asks_and_the_session_reopens_to_the_same_pixels() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.redrawn(|window| window.drag(1, [70, 30]));
    window.input("mousemove 0 0 key ctrl+q");
    window.click("Keep working");
    window.until("no dialog", |window| window.find("Keep working").is_none());
    window.input("mousemove 0 0");
    window.until_it_says("Drag to turn");
    let picture = window.pixels();

    window.input("key ctrl+q");
    window.clicks(&["Save and close", "Save file"]);
    window.closes();
    let mut window = Window::open(&desktop, &["gas.lozenge"]);
    window.until_pixels("the same picture", &picture);
    window.input("key ctrl+q");
    window.closes();
}

#[test]
fn a_save_that_fails_keeps_the_window_open() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.input("key ctrl+q");
    window.click("Save and close");
    window.control("File");
    window.enter("missing/gas");
    window.until_it_says("missing/gas.lozenge: ");
    window.input("key ctrl+k");
    window.control("Command");
    window.enter("quit");
    window.click("Discard");
    window.closes();
}

#[test]
fn an_exported_picture_is_the_windows_own() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.clicks(&["Export", "Export file"]);
    window.until_it_says("saved");
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(desktop.path("gas.png")).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let size = reader.next_frame(&mut bytes).unwrap();
    let [left, top, width, height] = window.viewport;
    assert_eq!([size.width, size.height], [width as u32, height as u32]);

    // The window has its axes in the bottom corner.
    window.input("mousemove 0 0");
    let exported: Vec<_> = bytes.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let rows = (width * (height - 90)) as usize;
    window.until("the same pixels", |_| desktop.pixels([left, top, width, height - 90]) == exported[..rows]);
}

/// The copies of unsaved work that there are.
pub fn copies(desktop: &Desktop) -> usize {
    let folders = std::fs::read_dir(desktop.path(".local/state/lozenge/recovery")).unwrap();
    folders.flatten().filter(|folder| folder.path().join("unsaved.lozenge").exists()).count()
}

#[test]
fn the_work_of_a_window_that_is_killed_is_offered_by_the_next() {
    let desktop = Desktop::new();
    let mut window = changed(&desktop);
    window.input("mousemove 0 0");
    window.until("a copy", |window| copies(&desktop) == 1 && window.says("Drag to turn"));
    let picture = window.pixels();
    drop(window);

    let mut window = Window::open(desktop.write("other.xyz", crystal(2)), &["other.xyz"]);
    window.until_it_says("unsaved work on gas.xyz");
    window.click("Recover");
    window.until_pixels("the lost picture", &picture);
    window.input("key ctrl+q");
    window.click("Discard");
    window.closes();
    assert_eq!(copies(&desktop), 0);
}

#[test]
fn lost_work_stays_until_it_is_recovered_or_discarded() {
    let desktop = Desktop::new();
    changed(&desktop).until("a copy", |_| copies(&desktop) == 1);
    std::fs::rename(desktop.path("gas.xyz"), desktop.path("moved.xyz")).unwrap();

    let mut window = Window::open(&desktop, &["moved.xyz"]);
    window.click("Recover");
    window.until_it_says("gas.xyz, which is missing");
    window.input("key Escape");
    window.until("no dialog", |window| window.find("Look here").is_none());
    assert!(window.errors().contains("gas.xyz") && copies(&desktop) == 1);
    window.click("Discard it");
    window.until("no copy", |window| copies(&desktop) == 0 && window.find("Recover").is_none());
}

#[test]
fn closing_during_an_export_asks() {
    let desktop = Desktop::new();
    let mut window =
        Window::start(desktop.write("gas.xyz", crystal(2)), &["gas.xyz", "-c", "turntable long.gif, 36000"]);
    window.control("Cancel");
    window.input("key ctrl+q");
    window.until_it_says("long.gif is still being written");
    window.click("Stop it");
    window.closes();
    let names: Vec<_> = std::fs::read_dir(desktop.path("")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert!(names.iter().all(|name| !name.to_string_lossy().contains("long")), "{names:?}");
}

#[test]
fn work_is_kept_privately_while_a_trajectory_plays_and_after_a_scripted_recovery() {
    use std::os::unix::fs::PermissionsExt;

    let desktop = Desktop::new();
    let mut window = Window::start(desktop.write("gas.xyz", crystal(3).repeat(9)), &["gas.xyz", "-c", "play"]);
    window.clicks(&["Style", "Spacefill"]);
    window.until("a copy", |window| copies(&desktop) == 1 && window.find("Play").is_some_and(|play| play.on));
    assert_eq!(desktop.path(".local/state/lozenge/recovery").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(window);

    let mut window = Window::open(&desktop, &["-c", "recover; color red"]);
    window.until_atoms(27);
    window.input("key ctrl+q");
    window.control("Save and close");
    window.until("one copy", |_| copies(&desktop) == 1);
}

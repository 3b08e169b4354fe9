//! Files come and go.

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

fn open_by_path(window: &mut Window, path: &str) {
    window.input("key ctrl+o");
    window.control("Path or ID");
    window.enter(path);
}

#[test]
fn files_open_from_the_folders_list_and_from_the_recent_ones() {
    let desktop = Desktop::new();
    desktop.write("small.xyz", crystal(2)).write("large.xyz", crystal(3));
    let mut window = Window::open(&desktop, &["small.xyz"]);
    window.clicks(&["Open", "large.xyz", "Open files"]);
    window.until_atoms(27);
    drop(window);

    std::fs::create_dir(desktop.path("other")).unwrap();
    let mut window = Window::open(desktop.write("other/third.xyz", crystal(4)), &["other/third.xyz"]);
    window.click("Open");
    window.click("small.xyz");
    window.until_atoms(8);
}

#[test]
fn a_bad_file_is_named_and_what_was_open_stays() {
    let desktop = Desktop::new();
    desktop.write("good.xyz", crystal(3)).write("bad.xyz", "2\n\nC 0 0 0\nC 0 x 0\n");
    let mut window = Window::open(&desktop, &["good.xyz"]);
    let before = window.pixels();
    open_by_path(&mut window, "bad.xyz");
    window.until_it_says("bad.xyz");
    window.click("Dismiss");
    window.until_pixels("the old picture", &before);
    assert!(window.errors().contains("bad.xyz"));
}

#[test]
#[cfg(feature = "fetch")]
fn a_load_can_be_cancelled_or_overtaken() {
    let desktop = Desktop::new();
    desktop.write("small.xyz", crystal(2)).write("large.xyz", crystal(3));
    let mut window = Window::open(&desktop, &["small.xyz"]);

    open_by_path(&mut window, "pdb:1abc");
    window.click("Cancel");
    window.until("calm", |window| window.settled && window.find("Cancel").is_none());
    assert_eq!(window.count("atoms", "total"), 8);

    open_by_path(&mut window, "pdb:1abc");
    window.control("Cancel");
    open_by_path(&mut window, "large.xyz");
    window.until_atoms(27);
}

#[test]
fn the_panel_replicates_the_cell() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &["gas.xyz"]);
    window.clicks(&["Model", "Copies along b"]);
    window.enter("4");
    window.until_atoms(4 * 27);
}

#[test]
fn a_file_is_added_beside_another_and_closed_again() {
    let desktop = Desktop::new();
    desktop.write("small.xyz", crystal(2)).write("large.xyz", crystal(3));
    let mut window = Window::open(&desktop, &["small.xyz"]);
    window.clicks(&["Open", "large.xyz", "Add to the scene"]);
    window.until_atoms(8 + 27);
    window.click("Close small.xyz");
    window.until_atoms(27);
    window.click("Close large.xyz");
    window.until_atoms(0);
    window.input("key ctrl+z");
    window.until_atoms(27);
}

#[test]
fn a_double_click_on_a_folder_only_enters_it() {
    let desktop = Desktop::new();
    std::fs::create_dir(desktop.path("A")).unwrap();
    let mut window =
        Window::open(desktop.write("A/large.xyz", crystal(3)).write("small.xyz", crystal(2)), &["small.xyz"]);
    window.click("Open");
    let [x, y] = crate::window::middle(window.control("A").rect);
    window.input(&format!("mousemove {x} {y} click --repeat 2 --delay 150 1"));
    window.control("large.xyz");
    window.clicks(&["Up", "small.xyz"]);
    assert_eq!(window.count("atoms", "total"), 8);
}

#[test]
fn open_survives_a_moved_folder_and_a_mistyped_path() {
    let desktop = Desktop::new();
    std::fs::create_dir(desktop.path("old")).unwrap();
    let mut window =
        Window::open(desktop.write("old/small.xyz", crystal(2)).write("large.xyz", crystal(3)), &["old/small.xyz"]);
    std::fs::rename(desktop.path("old"), desktop.path("new")).unwrap();
    open_by_path(&mut window, "lrage.xyz");
    window.until_it_says("There is no such file");
    window.control("new");
    window.enter("large.xyz");
    window.until_atoms(27);
}

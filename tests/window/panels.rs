//! The layers, the tree, the sequence and the console.

use glam::dvec3;

use crate::desktop::Desktop;
use crate::map::cubic_map;
use crate::window::{Window, middle};
use crate::{crystal, protein};

pub fn pair(desktop: &Desktop) -> Window<'_> {
    let view = ["pair.pdb", "--style", "spacefill", "--eye", "20,0,110", "--target", "20,0,0"];
    Window::open(desktop.write("pair.pdb", protein()), &view)
}

#[test]
fn a_layer_is_edited_hidden_and_restored() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.click("Atoms of the layer");
    window.enter("chain B");
    window.until_atoms(12);

    window.clicks(&["Colouring", "One colour", "Colour", "red"]);
    let [x, y] = window.project(dvec3(19.0, -9.0, 0.0));
    window.until("red", |_| matches!(desktop.pixels([x, y, 1, 1])[0], [150..=255, 0..110, 0..110]));

    window.click("Hide chain B");
    window.until_atoms(0);
    window.click("Undo");
    window.until_atoms(12);
    window.input("key ctrl+shift+z");
    window.until_atoms(0);
}

#[test]
fn a_layer_takes_back_what_was_hidden_from_it() {
    let desktop = Desktop::new();
    let arguments = ["pair.pdb", "--style", "spacefill", "-c", "hide everything, chain B"];
    let mut window = Window::open(desktop.write("pair.pdb", protein()), &arguments);
    window.until_atoms(16);
    window.click("Unhide chain B");
    window.until_atoms(28);
}

#[test]
fn a_wrong_selection_is_pointed_at() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.click("Atoms of the layer");
    window.enter("chian B");
    window.until_it_says("^");
    window.until_value("Atoms of the layer", "all");
}

#[test]
fn the_tree_hides_isolates_and_selects() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.clicks(&["Tree", "Hide Chain B"]);
    window.until_atoms(16);
    window.click("A LIG 99");
    window.until_it_says("4 atoms");
    window.click("Isolate");
    window.until_atoms(4);
    window.click("Show all");
    window.until_atoms(28);
    window.clicks(&["Unfold Chain B", "B SER 3"]);
    window.until_it_says("1 atom");
}

#[test]
fn a_tree_of_a_hundred_thousand_rows_lays_out_only_those_in_view() {
    let desktop = Desktop::new();
    let water = |number: usize| {
        let [x, y, z] = [number % 50, number / 50 % 50, number / 2500].map(|step| 0.3 * step as f64);
        format!("{number:5}SOL     OW{number:5}{x:8.3}{y:8.3}{z:8.3}\n")
    };
    desktop.write("water.gro", format!("Water\n100000\n{}15 15 12\n", (0..100_000).map(water).collect::<String>()));
    let mut window = Window::open(&desktop, &["water.gro"]);
    window.clicks(&["Tree", "Unfold Water", "Hide SOL 7"]);
    window.until_atoms(99_999);
    assert!(window.controls.len() < 200);
}

#[test]
fn the_sequence_and_the_picture_share_the_selection() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    let [left, top, _, height] = window.control("Residues").rect;
    let letter = |column: i32| [left + 9 * column + 4, top + height - 1];
    let is_lit = |column| desktop.pixels([letter(column)[0], letter(column)[1] - 15, 1, 1])[0][1] > 150;

    window.at(dvec3(3.8 * 5.0, -9.0, 0.0), "click 1");
    window.until("chain B's sixth letter", |_| is_lit(12 + 3 + 5));

    let [from, y] = letter(2);
    let [to, _] = letter(6);
    window.input(&format!("mousemove {from} {0} mousedown 1 mousemove {to} {0}", y - 8));
    window.until_it_says("GLY 7");
    window.input("mouseup 1");
    window.until_it_says("5 atoms");
    window.clicks(&["Hide", "All others"]);
    window.until_atoms(5);
}

#[test]
fn a_dragged_slider_is_one_step_of_undo() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    let track = window.control("Opacity").rect;
    let [x, y] = middle(track);
    window.redrawn(|window| window.input(&format!("mousemove {x} {y} mousedown 1")));
    window.redrawn(|window| window.input(&format!("mousemove {} {y}", x - 20)));
    window.input(&format!("mousemove {} {y} mouseup 1", track[0]));
    window.until_value("Opacity: value", "0%");
    window.input("key ctrl+z");
    window.until_value("Opacity: value", "100%");
}

#[test]
fn the_console_completes_runs_and_recalls() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.input("key ctrl+k");
    window.control("Command");
    window.input("key --delay 0 h i d Tab s p a c Tab");
    window.until_value("Command", "hide spacefill");
    desktop.xdotool(&["type", ", chain B"]);
    window.input("key Return");
    window.until_atoms(16);
    window.input("key Up");
    window.until_value("Command", "hide spacefill, chain B");
    window.enter("help zoom");
    window.until_it_says("zoom [");
}

#[test]
fn a_click_on_the_histogram_sets_the_contour() {
    let desktop = Desktop::new();
    desktop.write("slope.mrc", cubic_map(11, |point| point.x)).write("flat.mrc", cubic_map(4, |_| 1.0));
    let mut window = Window::open(&desktop, &["slope.mrc"]);
    window.redrawn(|window| window.click("Contour"));
    let level: f64 = window.control("Level").value.unwrap().parse().unwrap();
    assert!((level - 5.0).abs() < 0.1, "{level}");

    window.clicks(&["Open", "flat.mrc", "Open files"]);
    window.until("the flat map", |window| window.settled && window.find("Close flat").is_some());
    assert!(!window.errors().contains("error"), "{}", window.errors());
}

#[test]
fn the_table_gives_a_type_its_element() {
    let desktop = Desktop::new();
    let header = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n";
    desktop.write("two.dump", format!("{header}ITEM: ATOMS id type x y z\n1 1 1 1 1\n2 7 5 5 5\n"));
    let mut window = Window::open(&desktop, &["two.dump"]);
    window.clicks(&["Model", "Element of type 7"]);
    window.enter("C");
    let radius = |window: &Window| window.find("Radius of type 7").and_then(|field| field.value.clone()).unwrap();
    window.until("carbon's radius", |window| radius(window).starts_with("1.7"));
}

#[test]
fn a_file_says_that_it_is_moved_or_kept_at_a_frame_and_only_then() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crystal(2).repeat(5));
    let mut window = Window::open(&desktop, &["gas.xyz", "-c", "frame 3, gas; translate 3 4 0, gas"]);
    window.click("Model");
    window.until_it_says("Kept at frame 3");
    window.until_it_says("Translated by 5 Å");
    window.redrawn(|window| window.click("Put back"));
    assert!(window.says("Kept at frame 3") && !window.says("Translated"));
    window.click("Release");
    window.until("a file like any other", |window| !window.says("Placement") && window.find("Timeline").is_some());
    window.click("Undo");
    window.until("the kept frame", |window| window.says("Kept at frame 3") && !window.says("Translated"));
}

#[test]
fn of_many_files_only_those_in_view_are_laid_out() {
    let desktop = Desktop::new();
    let letters = || 'a'..='t';
    let names: Vec<_> =
        letters().flat_map(|first| letters().map(move |second| format!("g{first}{second}.xyz"))).collect();
    for name in &names {
        desktop.write(name, crystal(1));
    }
    let mut window = Window::open(&desktop, &names.iter().map(String::as_str).collect::<Vec<_>>());
    window.until_atoms(400);
    assert!(window.controls.len() < 150);
    window.clicks(&["Model", "File"]);
    window.control("gac");
    assert!(window.controls.len() < 150);
    window.click("gac");
    window.control("Close gac.xyz");
}

#[test]
fn the_rows_of_layers_and_measurements_have_menus() {
    let desktop = Desktop::new();
    let arguments = ["pair.pdb", "--style", "spacefill", "-c", "layer 0, name, Both; distance gap, index 0, index 1"];
    let mut window = Window::open(desktop.write("pair.pdb", protein()), &arguments);
    let choose = |window: &mut Window, row: &str, entry: &str| {
        let [x, y] = middle(window.control(row).rect);
        window.input(&format!("mousemove {x} {y} click 3"));
        window.click(entry);
    };
    choose(&mut window, "Both", "Hide it");
    window.control("Show Both");
    window.click("Measure");
    let distance = |window: &Window| window.point("eye").distance(window.point("target"));
    let before = distance(&window);
    choose(&mut window, "gap", "Zoom to it");
    window.until("a closer view", |window| window.settled && distance(window) < before / 2.0);
    choose(&mut window, "gap", "Remove it");
    window.until("no measurement", |window| window.find("gap").is_none());
}

#[test]
fn a_key_walks_along_the_chain() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.clicks(&["Tree", "Unfold Chain B", "B SER 3", "Layers"]);
    window.until_it_says("B SER 3");
    for (key, residue, x) in [("n", "B GLY 4 CA", 11.4), ("shift+n", "B SER 3 CA", 7.6)] {
        window.input(&format!("key {key}"));
        let is_centred = |window: &Window| window.point("target").abs_diff_eq(dvec3(x, -9.0, 0.0), 1e-3);
        window.until(residue, |window| window.settled && window.says(residue) && is_centred(window));
    }
}

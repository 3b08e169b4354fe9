//! The controls for sizes, and the list of overrides.

use glam::{DVec3, dvec3};

use crate::desktop::Desktop;
use crate::map::cubic_map;
use crate::panels::pair;
use crate::protein;
use crate::window::Window;

/// Points 2.6 Å from an atom of chain B, whose radius is 1.7 Å, and over 4.5 Å from all others.
const BELOW_SECOND: DVec3 = dvec3(3.8, -11.6, 0.0);
const BELOW_SIXTH: DVec3 = dvec3(19.0, -11.6, 0.0);

/// The colour in the viewport's top left corner.
fn background(window: &Window) -> [u8; 3] {
    let [left, top, ..] = window.viewport;
    window.desktop.pixels([left + 2, top + 2, 1, 1])[0]
}

fn is_covered(window: &Window, point: DVec3) -> bool {
    let [x, y] = window.project(point);
    window.desktop.pixels([x, y, 1, 1])[0] != background(window)
}

fn covered_pixels(window: &Window) -> usize {
    let background = background(window);
    window.pixels().iter().filter(|&&pixel| pixel != background).count()
}

#[track_caller]
fn type_number(window: &mut Window, label: &str, value: &str) {
    let name = format!("{label}: value");
    window.click(&name);
    window.enter(value);
    window.until_value(&name, value);
}

#[test]
fn a_size_is_set_for_a_whole_layer() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    let before = window.pixels();
    assert!(!is_covered(&window, BELOW_SECOND) && window.find("Whole layer").is_none());
    type_number(&mut window, "Spheres", "2.00");
    window.until("larger spheres", |window| is_covered(window, BELOW_SECOND) && is_covered(window, BELOW_SIXTH));
    assert!(!window.says("Overrides"));

    window.click("Undo");
    window.until_pixels("the first spheres", &before);
    window.until_value("Spheres: value", "1.00");
}

#[test]
fn a_size_is_set_for_the_selection_alone() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.at(dvec3(19.0, -9.0, 0.0), "click 1");
    window.click("Selection");
    type_number(&mut window, "Spheres", "2.00");
    window.until("a larger sphere", |window| is_covered(window, BELOW_SIXTH));
    assert!(!is_covered(&window, BELOW_SECOND));
    window.until_it_says("Overrides");
    window.click("Whole layer");
    window.until_value("Spheres: value", "1.00");

    window.click("Undo");
    window.until("the first sphere", |window| !is_covered(window, BELOW_SIXTH) && !window.says("Overrides"));
    assert!(window.find("Deselect").is_some());
}

#[test]
fn an_override_is_removed_and_the_others_stay() {
    let desktop = Desktop::new();
    let mut window = pair(&desktop);
    window.input("key ctrl+k");
    window.control("Command");
    window.enter("set sphere_scale, 2, resi 2; set sphere_scale, 2, resi 6");
    window.input("key ctrl+k");
    window.until("two larger spheres", |window| {
        window.settled
            && window.find("Command").is_none()
            && is_covered(window, BELOW_SECOND)
            && is_covered(window, BELOW_SIXTH)
    });

    window.click("Remove override 0");
    window.until("one larger sphere", |window| !is_covered(window, BELOW_SECOND));
    assert!(is_covered(&window, BELOW_SIXTH));
    window.click("Undo");
    window.until("both again", |window| is_covered(window, BELOW_SECOND) && is_covered(window, BELOW_SIXTH));
}

#[test]
fn a_cartoons_width_is_set_in_its_popup() {
    let desktop = Desktop::new();
    let view = ["pair.pdb", "--eye", "20,0,110", "--target", "20,0,0", "-c", "as cartoon, polymer"];
    let mut window = Window::open(desktop.write("pair.pdb", protein()), &view);
    let before = window.pixels();
    let beside_loop = dvec3(19.0, -9.7, 0.0);
    assert!(!is_covered(&window, beside_loop));
    window.clicks(&["Polymer", "Sizes"]);
    type_number(&mut window, "Loop radius", "1.00");
    window.input("key Escape");
    window.until("the popup to close", |window| window.find("Loop radius").is_none());
    window.until_value("Sizes", "Custom");
    window.until("a thicker loop", |window| is_covered(window, beside_loop));

    window.click("Undo");
    window.until_pixels("the first cartoon", &before);
    window.until_value("Sizes", "Default");
}

#[test]
fn a_mesh_has_a_wire_width_and_a_surface_has_none() {
    let desktop = Desktop::new();
    desktop.write("ball.mrc", cubic_map(11, |point| (-(point - 5.0).length_squared() / 16.0).exp()));
    let mut window = Window::open(&desktop, &["ball.mrc"]);
    assert!(window.control("Surface").on && window.find("Wires").is_none());
    window.redrawn(|window| window.click("Mesh"));
    let before = window.pixels();
    let thin = covered_pixels(&window);
    type_number(&mut window, "Wires", "3.00");
    window.input("mousemove 0 0");
    window.until("thicker wires", |window| 2 * covered_pixels(window) > 3 * thin);

    window.click("Undo");
    window.until_pixels("the first wires", &before);
    window.until_value("Wires: value", "1.00");
}

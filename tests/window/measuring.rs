//! Measurements in a periodic box, and lengths in other units than the angstrom.

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

#[test]
fn a_measurement_in_a_box_can_be_switched_to_as_shown() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crystal(4)).write("pair.xyz", "2\n\nAr 0 0 20\nAr 5 0 20\n");
    let script = "distance across, gas and index 0, gas and index 3; distance free, pair and index 0, pair and index 1";
    let mut window = Window::open(&desktop, &["gas.xyz", "pair.xyz", "-c", script]);
    window.click("Measure");
    window.until_it_says("To a periodic image");
    assert!(window.says("3.00 Å") && window.says("5.00 Å") && window.find("free: as shown").is_none());
    window.click("across: as shown");
    window.until("the distance as shown", |window| window.says("9.00 Å") && !window.says("To a periodic image"));
    assert!(window.control("across: as shown").on);
}

#[test]
fn lengths_are_shown_and_typed_in_the_files_unit() {
    let desktop = Desktop::new();
    let header = "ITEM: UNITS\nsi\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n8\nITEM: BOX BOUNDS pp pp pp\n";
    let grain = |index: usize| {
        let [x, y, z] = [index % 2, index / 2 % 2, index / 4].map(|step| 0.001 + 0.002 * step as f64);
        format!("{} 1 {x} {y} {z} 0.0009\n", index + 1)
    };
    let grains: String = (0..8).map(grain).collect();
    desktop
        .write("grains.dump", format!("{header}0 0.004\n0 0.004\n0 0.005\nITEM: ATOMS id type x y z radius\n{grains}"));
    let mut window = Window::open(&desktop, &["grains.dump", "-c", "select index 0"]);
    window.click("Model");
    window.until_it_says("0.004 × 0.004 × 0.005 m");
    window.click("Radius of type 1");
    window.enter("0.0005");
    window.until_value("Radius of type 1", "0.00050 m");
    window.click("Extend");
    window.click("Add residues within 0.004 m");
    window.clicks(&["View", "Slab"]);
    assert!(
        window.control("Front: value").value.is_some_and(|depth| depth.starts_with("-0.00") && depth.ends_with(" m"))
    );
    let mut right_edge = |name| {
        let [left, _, width, _] = window.control(name).rect;
        left + width
    };
    assert!(right_edge("Front: value") <= right_edge("Slab") + 1 && right_edge("Free plane") == right_edge("Slab"));
    assert!(!window.says("Å"));
}

//! Atoms under the pointer, against places and values that are worked out here.

use glam::{DVec3, dvec3};

use crate::desktop::Desktop;
use crate::window::Window;

/// A zigzag with a right angle at its second atom and a dihedral of 45°.
const ATOMS: [(&str, DVec3); 4] = [
    ("C", dvec3(-6.0, 5.0, 0.0)),
    ("N", dvec3(-6.0, 0.0, 0.0)),
    ("O", dvec3(6.0, 0.0, 0.0)),
    ("S", dvec3(6.0, 4.0, 4.0)),
];

fn zigzag(desktop: &Desktop) -> Window<'_> {
    let lines = ATOMS.map(|(element, DVec3 { x, y, z })| format!("{element} {x} {y} {z}\n"));
    let view = ["zigzag.xyz", "--style", "spacefill", "--eye", "0,0,50", "--target", "0,0,0"];
    Window::open(desktop.write("zigzag.xyz", format!("4\n\n{}", lines.concat())), &view)
}

#[test]
fn a_hover_names_an_atom_right_up_to_its_edge() {
    for scale in [1.0, 1.5] {
        let desktop = Desktop::scaled(scale);
        let mut window = zigzag(&desktop);
        // Seen from the eye, an oxygen's top and bottom are where the rays touch it.
        let centre = ATOMS[2].1;
        let eye = window.point("eye");
        let radius = 1.52;
        let reach = radius / (1.0 - (radius / centre.distance(eye)).powi(2)).sqrt();
        for side in [1, -1] {
            let [x, y] = window.project(centre + DVec3::Y * reach * f64::from(side));
            window.input(&format!("mousemove {x} {}", y + 2 * side));
            window.until_it_says("position 6.000, 0.000, 0.000");
            window.input(&format!("mousemove {x} {}", y - 2 * side));
            window.until_it_says("Drag to turn");
        }
    }
}

#[test]
fn clicks_measure_a_distance_an_angle_and_a_dihedral() {
    for scale in [1.0, 1.5] {
        let desktop = Desktop::scaled(scale);
        let mut window = zigzag(&desktop);
        window.click("Measure");
        for (ruler, atoms, value) in
            [("Distance", &[0, 2][..], "13.00"), ("Angle", &[0, 1, 2], "90.0"), ("Dihedral", &[0, 1, 2, 3], "45.0")]
        {
            window.click(ruler);
            window.until_it_says(&format!("{ruler}: click the first"));
            atoms.iter().for_each(|&atom| window.at(ATOMS[atom].1 + DVec3::new(0.0, -0.8, 0.0), "click 1"));
            window.until(value, |window| {
                window.settled && window.controls.iter().any(|text| text.name.starts_with(value))
            });
        }
    }
}

#[test]
fn a_click_selects_shift_adds_and_nothing_clears() {
    let desktop = Desktop::new();
    let mut window = zigzag(&desktop);
    let [x, y] = window.project(ATOMS[1].1);
    let plain = desktop.pixels([x, y, 1, 1]);
    window.redrawn(|window| window.at(ATOMS[1].1, "click 1"));
    window.until_it_says("1 atom");
    assert_ne!(desktop.pixels([x, y, 1, 1]), plain);
    window.redrawn(|window| window.at(ATOMS[2].1, "keydown shift click 1 keyup shift"));
    window.until_it_says("2 atoms");
    window.redrawn(|window| window.at(dvec3(0.0, -6.0, 0.0), "click 1"));
    assert!(window.find("Deselect").is_none());
    assert_eq!(desktop.pixels([x, y, 1, 1]), plain);
}

#[test]
fn a_double_click_centres_on_an_atom() {
    let desktop = Desktop::new();
    let mut window = zigzag(&desktop);
    window.at(ATOMS[3].1, "click --repeat 2 --delay 1 1");
    window.until("the atom in the middle", |window| window.point("target").abs_diff_eq(ATOMS[3].1, 1e-4));
}

#[test]
fn shift_and_the_wheel_clip_and_one_undo_takes_it_back() {
    let desktop = Desktop::new();
    let mut window = zigzag(&desktop);
    let [x, y] = window.project(ATOMS[3].1);
    let eye = window.point("eye");
    let sulphur = desktop.pixels([x, y, 1, 1]);
    let background = desktop.pixels([x, y - 100, 1, 1]);
    window.at(dvec3(0.0, -6.0, 0.0), "keydown shift click --repeat 12 --delay 20 4 keyup shift");
    window.until("the front atom to go", |window| window.settled && desktop.pixels([x, y, 1, 1]) == background);
    assert_eq!(window.point("eye"), eye);
    window.input("key ctrl+z");
    window.until("it to come back", |window| window.find("Undo").is_none() && desktop.pixels([x, y, 1, 1]) == sulphur);
}

#[test]
fn the_bar_names_what_is_picked_under_a_slab_and_escape_closes_only_its_menu() {
    let desktop = Desktop::new();
    let mut window = zigzag(&desktop);
    window.clicks(&["View", "Slab"]);
    window.control("End clipping");
    window.at(ATOMS[2].1, "click 1");
    window.clicks(&["Extend"]);
    window.control("Invert");
    window.input("key Escape");
    window.until("no menu", |window| window.find("Invert").is_none());
    window.redrawn(|window| window.click("End clipping"));
    assert!(window.says("O #2") && window.find("Extend").is_some() && !window.control("Slab").on);
}

#[test]
fn a_right_click_opens_an_atoms_menu_and_a_right_drag_pans() {
    let desktop = Desktop::new();
    let mut window = zigzag(&desktop);
    window.at(ATOMS[2].1, "click 3");
    window.click("Select");
    window.click("Tree");
    window.click("Name of the selection");
    window.enter("oxygen");
    window.click("Hide oxygen");
    window.control("Show oxygen");
    window.until_atoms(3);

    let before = window.point("target");
    window.drag(3, [60, 0]);
    window.until("a pan", |window| window.settled && window.point("target") != before);
    assert!(window.find("Zoom to it").is_none());
}

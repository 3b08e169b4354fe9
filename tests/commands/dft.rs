//! The results of electronic structure programs: atoms with their grids, both signs, and plots of the values of frames.

use std::fs;

use glam::{DVec3, IVec3};
use lozenge::scene::{ColourMap, LegendKey};

use crate::{Desk, Image, repository};

/// Carbon monoxide along z, in a grid that reaches 4 Å from the origin. Its lengths are angstroms.
pub fn cube(value: impl Fn(DVec3) -> f64) -> String {
    let mut text = "CO\n\n2 -4 -4 -4\n-17 .5 0 0\n-17 0 .5 0\n-17 0 0 .5\n6 6 0 0 -0.6\n8 8 0 0 0.55\n".to_owned();
    let points = (0..17 * 17 * 17).map(|index| IVec3::new(index / 17 / 17, index / 17 % 17, index % 17));
    text.extend(points.map(|point| format!("{:.5e}\n", value(point.as_dvec3() / 2.0 - 4.0))));
    text
}

fn p_orbital(point: DVec3) -> f64 {
    point.x * (-1.5 * point.length()).exp()
}

/// A bond on a spring, whose stretch is halved in each step.
fn relaxation(steps: i32) -> String {
    let frame = |step: i32| {
        let stretch = 0.25 / 2f64.powi(step);
        let energy = -1024.0 + 8.0 * stretch * stretch;
        let force = 16.0 * stretch;
        let comment = format!("Properties=species:S:1:pos:R:3:forces:R:3 energy={energy} step={}", 10 * step);
        format!("2\n{comment}\nC 0 0 0 {force} 0 0\nO {} 0 0 -{force} 0 0\n", 1.125 + stretch)
    };
    (0..steps).map(frame).collect()
}

/// The pixels of the positive lobes and of the negative ones.
fn lobes(picture: &Image) -> [usize; 2] {
    let yellow = picture.count(|[red, green, blue, _]| red > blue + 40 && green > blue + 30);
    let cyan = picture.count(|[red, green, blue, _]| blue > red + 40 && green > red + 30);
    [yellow, cyan]
}

#[test]
fn the_job_of_a_dft_result() {
    let desk = Desk::new();
    desk.write("relax.extxyz", relaxation(3));
    desk.write("homo.cube", cube(p_orbital));
    desk.render(&["relax.extxyz", "--script", &repository("examples/dft.txt")]);
    let energies = fs::read_to_string(desk.path("energy.csv")).unwrap();
    assert_eq!(energies, "frame,step,\"energy\"\n0,0,-1023.5\n1,10,-1023.875\n2,20,-1023.96875\n");
    assert!(desk.picture("start.png") != desk.picture("relaxed.png"));

    let orbital = desk.picture("orbital.png");
    let [[left, right], [top, bottom]] = orbital.extent();
    assert!(left > 0 && top > 0 && right < 239 && bottom < 179, "the lobes are cropped");
    let [positive, negative] = lobes(&orbital);
    assert!(positive > 2000 && positive.abs_diff(negative) < positive / 4, "{positive} and {negative}");
    let [larger, _] = lobes(&desk.open(&["orbital.lozenge"]).picture(""));
    assert!(larger > positive);
}

#[test]
fn both_sides_of_a_flat_orbital_show_at_first() {
    let desk = Desk::new();
    desk.write("pi.cube", cube(|point| point.x * (-4.0 * point.x * point.x - point.length_squared() / 4.0).exp()));
    let mut viewer = desk.open(&["pi.cube"]);
    let [positive, negative] = lobes(&viewer.picture("set look, plain"));
    assert!(positive.min(negative) > 1000, "{positive} and {negative}");
    assert!(viewer.picture("isolevel pi_map, 0.1") == viewer.picture("isolevel pi_map, -0.1"));
}

#[test]
fn a_cube_is_both_atoms_and_a_map() {
    let desk = Desk::new();
    desk.write("co.cube", cube(|point| (-point.length()).exp()));
    let info: serde_json::Value = serde_json::from_slice(&desk.lozenge(&["info", "--json", "co.cube"]).stdout).unwrap();
    assert!(info["atoms"] == 2 && info["map"]["max"] == 1.0, "{info}");

    let mut viewer = desk.open(&["co.cube"]);
    let document = &viewer.run("").document;
    assert_eq!((&*document.files[0].name, &*document.maps[0].name, document.maps[0].negative), ("co", "co_map", None));
    assert!(viewer.run("map_kind co_map, orbital").document.maps[0].negative.is_some());
    desk.write("cut.cube", &cube(p_orbital)[..2000]);
    viewer.refuses("load $/cut.cube", "of 4913 values");
}

#[test]
fn a_potential_colours_a_density_about_zero_by_its_values_on_the_surface() {
    let desk = Desk::new();
    desk.write("density.cube", cube(|point| (-point.length()).exp()));
    desk.write("esp.cube", cube(|point| point.z / (0.1 + point.length().powi(3))));
    let mut viewer = desk.open(&["density.cube", "esp.cube"]);
    let scene = viewer.run("isolevel density_map, 0.05; color map esp_map, density_map");
    let LegendKey::Ramp(ColourMap::RedWhiteBlue, [low, high]) = scene.legends[0].key else { panic!() };
    // The surface is 3 Å from the dipole.
    assert!(low == -high && (high - 1.0 / 9.0).abs() < 0.03, "{high}");
}

#[test]
fn a_periodic_density_is_replicated_with_its_atoms() {
    let desk = Desk::new();
    let points = (0..512).map(|index| IVec3::new(index % 8, index / 8 % 8, index / 64));
    let values: String = points.map(|point| format!("{}\n", 48 - (point - 4).length_squared())).collect();
    desk.write("CHGCAR", format!("Ar\n6\n1 0 0\n0 1 0\n0 0 1\nAr\n1\nDirect\n.5 .5 .5\n\n8 8 8\n{values}"));
    let mut viewer = desk.open(&["CHGCAR"]);
    let mut covered = |line: &str| {
        viewer.picture(&format!("{line}; camera 9 3 40, 9 3 3, 0 1 0")).count(|[red, _, blue, _]| red > blue + 40)
    };
    let one = covered("set look, plain; set orthoscopic, on; color red, CHGCAR_map");
    let three = covered("replicate 3, 1, 1");
    assert!(one > 300 && three.abs_diff(3 * one) < one / 5, "{one} and {three}");
}

#[test]
fn a_value_is_plotted_for_its_own_file_and_kept_in_a_session() {
    let desk = Desk::new();
    desk.write("long.extxyz", relaxation(3));
    desk.write("short.extxyz", relaxation(2).replace("energy=-", "Energy="));
    let mut viewer = desk.open(&["long.extxyz", "short.extxyz"]);
    viewer.refuses("plot enthalpy", "there are rmsd, energy, step, atoms");
    viewer.run("plot ENERGY; plot energy, short; save $/both.lozenge");
    let mut reopened = desk.open(&["both.lozenge"]);
    reopened.run("save $/both.csv");
    let table = fs::read_to_string(desk.path("both.csv")).unwrap();
    let expected =
        "frame,step,\"energy\",\"Energy of short\"\n0,0,-1023.5,1023.5\n1,10,-1023.875,1023.875\n2,20,-1023.96875,\n";
    assert_eq!(table, expected);
    assert_eq!(reopened.run("delete short").document.plots.len(), 1);
}

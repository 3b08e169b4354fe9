//! The column `lattice`, on crystals whose defects are known from how they are built.

use std::fmt::Write;

use glam::{Vec3, vec3};
use lozenge::app::MessageKind;
use lozenge::scene::LegendKey;

use crate::{Desk, Viewer, drawn};

/// The atoms along each edge of a close-packed plane, and their distance.
const SIDE: usize = 6;
const SPACING: f32 = 2.556;

/// The counts of `other`, `fcc`, `hcp`, `bcc` and `ico`.
fn counts(viewer: &mut Viewer, before: &str) -> [usize; 5] {
    viewer.run(before);
    ["other", "fcc", "hcp", "bcc", "ico"].map(|name| viewer.count(&format!("lattice {name}")))
}

fn extxyz(edges: [Vec3; 3], periodic: &str, positions: &[Vec3]) -> String {
    let edges = edges.map(|Vec3 { x, y, z }| format!("{x} {y} {z}")).join(" ");
    let mut text = format!("{}\nLattice=\"{edges}\" pbc=\"{periodic}\"\n", positions.len());
    positions.iter().for_each(|Vec3 { x, y, z }| writeln!(text, "Cu {x} {y} {z}").unwrap());
    text
}

/// Close-packed planes in an order such as `ABC`. Each atom is shaken by up to 3% of the spacing along each axis.
fn stack(order: &str, periodic: &str, scale: f32) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let [a, b] = [Vec3::X, vec3(0.5, 0.75_f32.sqrt(), 0.0)].map(|edge| edge * SPACING * scale);
    let rise = Vec3::Z * SPACING * scale * (2.0_f32 / 3.0).sqrt();
    let mut positions = Vec::new();
    for (plane, letter) in order.bytes().enumerate() {
        let origin = (a + b) * f32::from(letter - b'A') / 3.0 + rise * plane as f32;
        for site in 0..SIDE * SIDE {
            let shake = Vec3::from_array([(); 3].map(|()| random.f32() - 0.5)) * 0.06 * SPACING * scale;
            positions.push(origin + a * (site % SIDE) as f32 + b * (site / SIDE) as f32 + shake);
        }
    }
    extxyz([a * SIDE as f32, b * SIDE as f32, rise * order.len() as f32], periodic, &positions)
}

#[test]
fn a_plane_is_hcp_if_those_above_and_below_it_are_alike() {
    let desk = Desk::new();
    let plane = SIDE * SIDE;
    for scale in [1.0, 0.39, 250.0] {
        let frames = [("ABCABCABC", "T T T"), ("ABCBCABCB", "T T T"), ("ABCABCABC", "T T F")];
        desk.write("stack.xyz", frames.map(|(order, periodic)| stack(order, periodic, scale)).concat());
        let mut viewer = desk.open(&["stack.xyz"]);
        assert_eq!(counts(&mut viewer, "frame 0"), [0, 9 * plane, 0, 0, 0]);
        // An intrinsic stacking fault, and two twin planes.
        assert_eq!(counts(&mut viewer, "frame 1"), [0, 5 * plane, 4 * plane, 0, 0]);
        assert_eq!(counts(&mut viewer, "fit all; wrap; rotate x, 30, stack"), [0, 5 * plane, 4 * plane, 0, 0]);
        assert_eq!(counts(&mut viewer, "frame 2"), [2 * plane, 7 * plane, 0, 0, 0]);
    }
}

#[test]
fn the_smallest_cells_and_clusters_are_told() {
    let desk = Desk::new();
    let cube = Vec3::AXES.map(|axis| axis * 2.87);
    desk.write("bcc.xyz", extxyz(cube, "T T T", &[Vec3::ZERO, Vec3::splat(1.435)]));
    desk.write("fcc.xyz", extxyz(Vec3::AXES.map(|axis| (Vec3::ONE - axis) * 1.8), "T T T", &[Vec3::splat(-40.0)]));
    desk.write("cubic.xyz", extxyz(cube, "T T T", &[Vec3::ZERO]));
    desk.write("heap.xyz", extxyz(cube, "F F F", &[Vec3::ONE; 100]));
    let golden = (1.0 + 5.0_f32.sqrt()) / 2.0;
    let rectangle = [[1.0, golden], [1.0, -golden], [-1.0, golden], [-1.0, -golden]];
    let corners = rectangle.into_iter().flat_map(|[u, v]| [vec3(0.0, u, v), vec3(u, v, 0.0), vec3(v, 0.0, u)]);
    desk.write("ico.xyz", extxyz(cube, "F F F", &Vec::from_iter(corners.chain([Vec3::ZERO]))));
    let expected = [
        ("bcc.xyz", [0, 0, 0, 2, 0]),
        ("fcc.xyz", [0, 1, 0, 0, 0]),
        ("cubic.xyz", [1, 0, 0, 0, 0]),
        ("heap.xyz", [100, 0, 0, 0, 0]),
        ("ico.xyz", [12, 0, 0, 0, 1]),
    ];
    for (file, known) in expected {
        assert_eq!(counts(&mut desk.open(&[file]), "zoom"), known, "{file}");
    }
}

#[test]
fn defects_follow_the_frame_and_are_saved() {
    let desk = Desk::new();
    let orders = ["ABCBCABCB", "ABCABCABC", "ABCABACBC"];
    desk.write("stack.xyz", orders.map(|order| stack(order, "T T T", 1.0)).concat());
    let mut viewer = desk.open(&["protein.pdb", "stack.xyz"]);
    viewer.run("hide; show spheres, stack");
    assert_eq!(viewer.said("defects stack", MessageKind::Output), "180 fcc, 144 hcp; fcc is hidden");
    let scene = viewer.run("save $/defects.lozenge");
    assert_eq!(drawn(&scene), "spacefill 144");
    let LegendKey::Swatches(swatches) = &scene.legends[0].key else { panic!("the legend is a ramp") };
    assert_eq!(Vec::from_iter(swatches.iter().map(|(name, _)| name)), ["hcp"]);

    let mut reopened = desk.open(&["defects.lozenge"]);
    assert_eq!(drawn(&reopened.run("frame 0")), "spacefill 144");
    assert_eq!(drawn(&reopened.run("frame 1")), "");
    reopened.refuses("select lattice fc", "expected one of other, fcc, hcp, bcc, ico");
}

#[test]
fn a_files_own_column_is_used_as_it_is() {
    let desk = Desk::new();
    desk.write("own.xyz", "2\nProperties=species:S:1:pos:R:3:lattice:S:1\nCu 0 0 0 fcc\nCu 9 0 0 twin\n");
    let mut viewer = desk.open(&["own.xyz"]);
    assert_eq!([viewer.count("lattice fcc"), viewer.count("lattice twin")], [1, 1]);
}

//! Boxes, membranes and grains: their first views, fits in a plane, times, and the examples that use them.

use std::fmt::Write;

use glam::{DVec3, Quat, Vec3, vec3};
use lozenge::app::MessageKind;
use lozenge::scene::Scene;

use crate::helix::alanine;
use crate::{Desk, drawn, repository};

const EDGE: f32 = 48.0;
/// The lipids of a leaflet lie on a square grid, which leaves the middle to the protein.
const LIPIDS: usize = 2 * (6 * 6 - 4);
const HELIX_ATOMS: usize = 14 * 5;

/// Frames of a helix in a bilayer, 250 ps apart. In each the helix tilts, spins and drifts further, through a face.
///
/// `place` takes each atom from where it is in a bilayer that is normal to z.
fn membrane(frames: usize, place: impl Fn(Vec3) -> Vec3) -> String {
    let mut text = String::new();
    for frame in (0..frames).map(|frame| frame as f32) {
        let turn = Quat::from_rotation_z(0.7 * frame) * Quat::from_rotation_x(0.1 * frame);
        let helix = (1..=14).flat_map(|number| alanine(number as f32).map(|atom| (number, atom)));
        let helix = helix.map(|(number, (name, at))| (number, "ALA", name, turn * (at - 11.0 * Vec3::Z)));
        let grid =
            (0..72).map(|place| vec3((place % 6) as f32 - 2.5, (place / 6 % 6) as f32 - 2.5, (place / 36) as f32));
        let lipids =
            grid.filter(|site| site.x.abs() > 1.0 || site.y.abs() > 1.0).zip(15..).flat_map(|(site, number)| {
                let chain = ["P", "O1", "C1", "C2", "C3", "H3"].into_iter().zip([12.0, 10.4, 9.0, 7.5, 6.0, 4.9]);
                chain.map(move |(name, height)| {
                    (number, "POPC", name, (8.0 * site).with_z((2.0 * site.z - 1.0) * height))
                })
            });
        writeln!(text, "Membrane t= {}\n{}", 250.0 * frame, HELIX_ATOMS + 6 * LIPIDS).unwrap();
        for (serial, (number, residue, name, at)) in (1..).zip(helix.chain(lipids)) {
            let drifted = place(at + vec3(11.0, 3.0, 0.5) * frame) + EDGE / 2.0;
            let Vec3 { x, y, z } = drifted.rem_euclid(Vec3::splat(EDGE)) / 10.0;
            writeln!(text, "{number:5}{residue:<5}{name:>5}{serial:5}{x:10.5}{y:10.5}{z:10.5}").unwrap();
        }
        text += "4.8 4.8 4.8\n";
    }
    text
}

/// A frame of a dump in a cubic box.
fn dump(step: usize, edge: f32, columns: &str, rows: impl Iterator<Item = String>) -> String {
    let rows = Vec::from_iter(rows);
    let bounds = format!("0 {edge}\n").repeat(3);
    let head = format!("ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{}\n", rows.len());
    format!("{head}ITEM: BOX BOUNDS pp pp pp\n{bounds}ITEM: ATOMS {columns}\n{}\n", rows.join("\n"))
}

/// The points of a grid of 16 × 16 in so many layers, 1 apart.
fn grid(layers: usize) -> impl Iterator<Item = Vec3> {
    (0..256 * layers).map(|place| vec3((place % 16) as f32, (place / 16 % 16) as f32, (place / 256) as f32) + 0.5)
}

/// A dump that has nothing but positions, 2.5 Å apart.
fn bare_dump(layers: usize) -> String {
    dump(0, 40.0, "x y z", grid(layers).map(|point| 2.5 * point).map(|Vec3 { x, y, z }| format!("{x} {y} {z}")))
}

/// What an example prints. The plain look is enough for it, and quicker.
fn run(desk: &Desk, files: &[&str], script: &str) -> String {
    desk.render(&[files, &["--look", "plain", "--script", &repository(&format!("examples/{script}.txt"))]].concat())
}

fn up_and_back(scene: &Scene) -> [DVec3; 2] {
    let basis = scene.document.view.camera().basis();
    [basis.up, basis.back]
}

#[test]
fn a_box_opens_with_z_up_a_slab_from_above_and_a_plane_face_on() {
    let desk = Desk::new();
    let views = [16, 3, 1].map(|layers| {
        desk.write("box.dump", bare_dump(layers));
        up_and_back(&desk.open(&["box.dump"]).run(""))
    });
    let [[up, back], [slab_up, slab_back], plane] = views;
    assert!(up.z > 0.9 && up.cross(back).z.abs() < 1e-9 && back.abs().min_element() > 0.2);
    assert!(slab_up.z > 0.5 && slab_back.z > 0.7);
    assert!(plane[0].abs_diff_eq(DVec3::Y, 1e-9) && plane[1].abs_diff_eq(DVec3::Z, 1e-9));
}

#[test]
fn a_bilayer_opens_from_the_side_and_its_hydrogens_can_be_taken_back() {
    let desk = Desk::new();
    desk.write("across_x.gro", membrane(1, |at| vec3(at.z, at.x, at.y)));
    assert!(up_and_back(&desk.open(&["across_x.gro"]).run(""))[0].abs_diff_eq(DVec3::X, 1e-9));

    desk.write("membrane.gro", membrane(1, |at| at));
    let mut viewer = desk.open(&["membrane.gro"]);
    let scene = viewer.run("");
    assert!(up_and_back(&scene)[0].abs_diff_eq(DVec3::Z, 1e-9));
    let with_lipid_atoms = |each: usize| format!("cartoon {HELIX_ATOMS}, sticks {}", each * LIPIDS);
    assert_eq!(drawn(&scene), with_lipid_atoms(5));
    for (line, up) in [("view x, up=z", DVec3::Z), ("view x", DVec3::Y), ("view z, up=z", DVec3::Y)] {
        viewer.run(line);
        assert_eq!(viewer.app.document().view.pose.up, up, "{line}");
    }
    assert!(up_and_back(&viewer.run("rotate x, 90, membrane; reset"))[0].abs_diff_eq(DVec3::NEG_Y, 1e-9));

    let listing = viewer.said("hide sticks, name P; hide sticks, name O1; list", MessageKind::Output);
    assert!(listing.contains("sticks\n  hidden 0: hydrogen\n  hidden 1: name P\n  hidden 2: name O1"), "{listing}");
    assert_eq!(drawn(&viewer.run("layer 1, unhide, 1")), with_lipid_atoms(4));
    viewer.refuses("layer 1, unhide, 2", "no hidden selection 2");
    assert_eq!(drawn(&viewer.run("layer 1, unhide")), with_lipid_atoms(6));
}

#[test]
fn atoms_around_a_corner_of_their_box_and_large_grains_are_framed_whole() {
    let desk = Desk::new();
    let around = grid(16).map(|point| point - 8.0).map(|Vec3 { x, y, z }| format!("{x} {y} {z}"));
    desk.write("corner.dump", dump(0, 30.0, "x y z", around));
    assert!(desk.open(&["corner.dump"]).app.document().view.pose.target.length() < 1.0);

    desk.write(
        "grains.dump",
        dump(0, 100.0, "x y z radius", ["50 50 46 4", "50 50 54 4"].map(String::from).into_iter()),
    );
    let [_, [top, bottom]] = desk.open(&["grains.dump"]).picture("set look, plain").extent();
    assert!((1..20).contains(&top) && (160..179).contains(&bottom), "{top} {bottom}");
}

#[test]
fn a_cluster_of_metal_fills_its_space() {
    let desk = Desk::new();
    for (other, expected) in [("Cu", "spacefill 2"), ("Ar", "ball-and-stick 2"), ("O", "ball-and-stick 2")] {
        desk.write("pair.xyz", format!("2\n\nAu 0 0 0\n{other} 2.9 0 0\n"));
        assert_eq!(drawn(&desk.open(&["pair.xyz"]).run("")), expected);
    }
}

#[test]
fn a_protein_that_the_box_splits_opens_whole() {
    let desk = Desk::new();
    for (shift, is_split) in [(0.0, false), (EDGE / 2.0, true)] {
        desk.write("helix.gro", membrane(1, |at| at + Vec3::Z * shift));
        let scene = desk.open(&["helix.gro"]).run("");
        let helix = &scene.files[0].structure.positions[..HELIX_ATOMS];
        assert!(helix.windows(2).all(|pair| pair[0].distance(pair[1]) < 6.0));
        assert_eq!(scene.document.files[0].modifiers.whole, is_split);
    }
}

#[test]
fn a_fit_in_a_plane_takes_away_spin_and_drift_and_leaves_tilt_and_height() {
    let desk = Desk::new();
    desk.write("level.gro", membrane(4, |at| at));
    desk.write("upright.gro", membrane(4, |at| vec3(at.z, at.x, at.y)));
    for (name, plane, normal) in [("level.gro", "xy", Vec3::Z), ("upright.gro", "yz", Vec3::X)] {
        let mut viewer = desk.open(&[name]);
        let mut positions = |line: &str| viewer.run(line).files[0].structure.positions.to_vec();
        let first = positions("whole on");
        let written = positions("frame 3");
        let fitted = positions(&format!("fit protein, plane={plane}"));
        assert!(written.iter().zip(&fitted).all(|(before, after)| (before - after).dot(normal).abs() < 1e-4));

        // No further turn or shift in the plane brings the helix nearer.
        let pairs = || fitted.iter().zip(&first).take(HELIX_ATOMS);
        let residual = |turn: f32, shift: Vec3| -> f32 {
            let moved = |at: Vec3| Quat::from_axis_angle(normal, turn) * (at - EDGE / 2.0) + EDGE / 2.0 + shift;
            pairs().map(|(&at, &wanted)| moved(at).distance_squared(wanted)).sum()
        };
        let least = residual(0.0, Vec3::ZERO);
        let across = Vec3::AXES.into_iter().filter(|&axis| axis != normal).flat_map(|axis| [axis, -axis]);
        assert!(across.into_iter().all(|axis| residual(0.0, 0.05 * axis) > least));
        assert!((1..63).all(|tenths| residual(tenths as f32 / 10.0, Vec3::ZERO) > least));
        assert!(positions("fit protein").iter().zip(&first).take(HELIX_ATOMS).all(|(a, b)| a.distance(*b) < 0.01));
    }
}

#[test]
fn the_time_is_that_of_the_run_whatever_is_open_beside_it() {
    let desk = Desk::new();
    desk.write("membrane.gro", membrane(5, |at| at));
    let mut viewer = desk.open(&["system.gro"]);
    assert_eq!(viewer.run("load $/membrane.gro").time_stamp, None);
    let mut stamp = |line| viewer.run(line).time_stamp.clone().unwrap();
    assert_eq!(["set time_stamp, on", "frame 1", "frame 4"].map(&mut stamp), ["0.00 ns", "0.25 ns", "1.00 ns"]);
    assert_eq!(desk.open(&["run.xyz"]).run("set time_stamp, on; frame 2").time_stamp.as_deref(), Some("Frame 2"));

    // With no atoms in them, the pictures of a movie differ only by their times.
    viewer.run("hide; hide cell; movie $/time.png, 0:1");
    let [first, second] = ["time_00000.png", "time_00001.png"].map(|name| desk.picture(name));
    assert!(first != second && second.extent().as_flattened().iter().all(|&place| place < 60));
}

#[test]
fn a_dump_tells_its_time_in_its_own_units_or_else_its_step() {
    let desk = Desk::new();
    let cases = [(Some("si"), "0.50 s"), (Some("micro"), "500 ns"), (Some("lj"), "t = 0.50"), (None, "Step 2000")];
    for (units, expected) in cases {
        let frame = |number: usize| {
            let head = units.map(|units| format!("ITEM: UNITS\n{units}\nITEM: TIME\n{}\n", 0.25 * number as f32));
            head.unwrap_or_default()
                + &dump(1000 * number, 9.0, "x y z", ["1 1 1", "2 1 1"].map(String::from).into_iter())
        };
        desk.write("timed.dump", [0, 1, 2].map(frame).concat());
        assert_eq!(desk.open(&["timed.dump"]).run("set time_stamp, on; frame 2").time_stamp.as_deref(), Some(expected));
    }
}

#[test]
fn a_dump_with_no_types_is_given_an_element() {
    let desk = Desk::new();
    desk.write("bare.dump", bare_dump(2));
    let said = desk
        .open(&["bare.dump"])
        .said("type 1, Cu; count_atoms elem Cu; distance index 0, index 1", MessageKind::Output);
    assert!(said.contains("512 atoms") && said.contains("2.50 Å"), "{said}");
}

#[test]
fn values_are_told_briefly() {
    let desk = Desk::new();
    let rows = ["1 1 1 1 1 -3.141592653 1.602176634e-19", "2 1 3 1 1 123.45 0"].map(String::from);
    desk.write("two.dump", dump(0, 9.0, "id type x y z c_pe q", rows.into_iter()));
    let mut viewer = desk.open(&["two.dump"]);
    let said = viewer.said("describe id 1", MessageKind::Output);
    assert!(said.contains(" -3.14159\n") && said.ends_with(" 1.60218e-19"), "{said}");
    let mut labels = |line| Vec::from_iter(viewer.run(line).texts.iter().map(|text| text.words.clone()));
    assert_eq!(labels("label all, c_pe"), ["-3.142", "123.45"]);
    assert_eq!(labels("label all, {c_pe:.5} {charge}"), ["-3.14159 1.602e-19", "123.45000 0"]);
}

#[test]
fn black_stands_out_from_a_dark_background_and_stays_black_on_white() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["bearing.mmp"]);
    viewer.run("as spheres; color black; set gloss, 0");
    let mut greys = |line| viewer.picture(line).count(|[red, ..]| (40..100).contains(&red));
    let [lightened, as_it_is] = ["bg_color dark", "set lighten_darks, off"].map(&mut greys);
    assert!(lightened > 1000 && as_it_is == 0, "{lightened} {as_it_is}");
    assert!(viewer.picture("bg_color white") == viewer.picture("set lighten_darks, on"));
    assert!(viewer.picture("bg_color dark; color element") == viewer.picture("set lighten_darks, off"));
}

#[test]
fn a_membrane_protein() {
    let desk = Desk::new();
    desk.write("membrane.gro", membrane(4, |at| at));
    let printed = run(&desk, &["membrane.gro"], "membrane");
    assert!(printed.contains("saved membrane.gif"), "{printed}");
    let scene = desk.open(&["membrane.lozenge"]).run("frame 3");
    assert_eq!(scene.time_stamp.as_deref(), Some("0.75 ns"));
    assert!(up_and_back(&scene)[0].abs_diff_eq(DVec3::Z, 1e-9));
    // The heads of the lipids lie in two level planes, although the helix has tilted by 17°.
    let heads = scene.files[0].structure.positions[HELIX_ATOMS..].iter().step_by(6);
    assert!(heads.into_iter().all(|head| ((head.z - EDGE / 2.0).abs() - 12.0).abs() < 1.0));
}

#[test]
fn a_metal_with_a_vacancy() {
    let desk = Desk::new();
    // Every other point of a cubic grid makes an fcc crystal.
    let sites = grid(16).filter(|point| point.floor().element_sum() % 2.0 == 0.0 && *point != Vec3::splat(8.5));
    let rows = sites.map(|site| 1.8 * site).map(|Vec3 { x, y, z }| format!("{x} {y} {z}"));
    desk.write("metal.dump", dump(0, 28.8, "x y z", rows));
    let printed = run(&desk, &["metal.dump"], "metal");
    assert!(printed.contains("2035 fcc, 12 other; fcc is hidden"), "{printed}");
    assert_eq!(drawn(&desk.open(&["metal.lozenge"]).run("")), "spacefill 12");
}

#[test]
fn a_polymer_melt() {
    let desk = Desk::new();
    // Straight chains of 16 beads along x, which drift through a face of the box.
    let bead = |shift: f32| {
        move |(Vec3 { x, y, z }, id): (Vec3, usize)| {
            format!("{} {} 1 {} {y} {z}", id + 1, id / 16 + 1, (x + shift) % 16.0)
        }
    };
    let atoms = Vec::from_iter(grid(2).zip(0..).map(bead(0.0))).join("\n");
    let bonds = (1..=512).filter(|id| id % 16 > 0).zip(1..).map(|(id, bond)| format!("{bond} 1 {id} {}\n", id + 1));
    let counts = "512 atoms\n480 bonds\n1 atom types\n1 bond types";
    let head = format!("Melt, units = lj\n\n{counts}\n\n0 16 xlo xhi\n0 16 ylo yhi\n0 16 zlo zhi\n\nMasses\n\n1 1");
    desk.write("melt.data", format!("{head}\n\nAtoms # bond\n\n{atoms}\n\nBonds\n\n{}", String::from_iter(bonds)));
    let frame = |step: usize| dump(step, 16.0, "id mol type x y z", grid(2).zip(0..).map(bead(step as f32)));
    desk.write("melt.dump", [0, 6, 12].map(frame).concat());
    assert_eq!(desk.open(&["melt.data"]).app.document().layers[0].colouring.to_string(), "chain");
    let printed = run(&desk, &["melt.data", "melt.dump"], "melt");
    assert!(printed.contains("ends: 15.00 ("), "{printed}");
    assert_eq!(std::fs::read_to_string(desk.path("melt.csv")).unwrap().matches(",15.0000").count(), 3);
}

#[test]
fn a_pile_of_grains() {
    let desk = Desk::new();
    // Grains of 2 mm, of which the top layer falls at 0.3 m/s.
    let grain = |(point, id): (Vec3, usize)| {
        let Vec3 { x, y, z } = 0.002 * point;
        format!("{id} 1 {x} {y} {z} 0.001 0 0.001 {}", if point.z > 2.0 { -0.3 } else { 0.0 })
    };
    let frame = dump(0, 0.032, "id type x y z radius vx vy vz", grid(3).zip(1..).map(grain));
    desk.write("pile.dump", format!("ITEM: UNITS\nsi\n{}", frame.replace("pp", "ff")));
    assert!(run(&desk, &["pile.dump"], "grains").contains("256 atoms"));
    let yellow = desk.picture("grains.png").count(|[red, green, blue, _]| red > blue + 60 && green > blue + 40);
    assert!(yellow > 500, "{yellow}");
    let scene = desk.open(&["grains.lozenge"]).run("");
    assert_eq!(drawn(&scene), "spacefill 768, arrows 256");
    assert!(scene.document.files[0].cell && up_and_back(&scene)[0].z > 0.5);
}

#[test]
fn a_centred_protein_keeps_its_height_as_the_box_shrinks() {
    let desk = Desk::new();
    let text = membrane(2, |position| position);
    let (earlier, _) = text.trim_end().rsplit_once('\n').unwrap();
    desk.write("run.gro", format!("{earlier}\n4.8 4.8 4.2\n"));
    let mut viewer = desk.open(&["run.gro"]);
    viewer.run("whole; recenter protein; fit protein, plane=xy");
    for frame in 0..2 {
        let scene = viewer.run(&format!("frame {frame}"));
        let helix = &scene.files[0].structure.positions[..HELIX_ATOMS];
        assert!((helix.iter().sum::<Vec3>().z / HELIX_ATOMS as f32 - EDGE / 2.0).abs() < 0.01, "{frame}");
    }
}

#[test]
fn a_camera_that_looks_at_a_protein_goes_along_as_that_is_centred() {
    let desk = Desk::new();
    desk.write("run.gro", membrane(1, |position| position + 9.0 * Vec3::X));
    let mut viewer = desk.open(&["run.gro"]);
    let before = viewer.run("hide everything, lipid; reset").document.view.pose;
    let after = viewer.run("recenter protein").document.view.pose;
    assert!((after.target - before.target).distance(-9.0 * DVec3::X) < 1.0);
    assert!((after.eye - after.target).distance(before.eye - before.target) < 1e-6);
}

#[test]
fn q_is_the_charge_of_a_dump() {
    let desk = Desk::new();
    let rows = ["1 1 1 1 1 -0.5", "2 1 4 1 1 0.25"].map(String::from).into_iter();
    desk.write("ions.dump", dump(0, 9.0, "id type x y z q", rows));
    let mut viewer = desk.open(&["ions.dump"]);
    assert_eq!((&*viewer.run("spectrum q").legends[0].title, viewer.count("q < 0")), ("charge", 1));
}

#[test]
fn a_slab_of_metal_with_a_molecule_on_it_fills_its_space() {
    let desk = Desk::new();
    let slab = String::from_iter((0..9).map(|site| format!("Pt {} {} 0\n", site % 3 * 3, site / 3 * 3)));
    desk.write("slab.xyz", format!("11\n\n{slab}C 3 3 1.9\nO 3 3 3.05\n"));
    assert_eq!(drawn(&desk.open(&["slab.xyz"]).run("")), "spacefill 11");
}

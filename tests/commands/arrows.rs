//! Arrows, and the lengths of vectors as columns.

use glam::{DVec3, Quat, Vec3, vec3};
use lozenge::app::MessageKind;
use lozenge::scene::Scene;

use crate::{Desk, drawn};

const CORNERS: [Vec3; 4] = [Vec3::ZERO, vec3(3.0, 0.0, 0.0), vec3(0.0, 4.0, 0.0), vec3(0.0, 0.0, 5.0)];

/// Four atoms, of which the second is pulled away from the first. The second frame is turned, and has half the force.
fn relaxation() -> String {
    let frame = |(turn, force): (Quat, f32)| {
        let row = |(atom, corner): (usize, Vec3)| {
            let [x, y, z] = (turn * corner).to_array();
            let [fx, fy, fz] = (turn * Vec3::X * if atom == 1 { force } else { 0.0 }).to_array();
            format!("Ar {x} {y} {z} {fx} {fy} {fz}\n")
        };
        let rows: String = CORNERS.into_iter().enumerate().map(row).collect();
        format!("4\nProperties=species:S:1:pos:R:3:forces:R:3\n{rows}")
    };
    [(Quat::IDENTITY, 2.0), (Quat::from_rotation_z(1.0), 1.0)].map(frame).concat()
}

/// The point of the last layer's shapes that is furthest from the origin, before the file's transform.
fn tip(scene: &Scene) -> Vec3 {
    let layer = scene.figure.composite_layers()[0].layers.last().unwrap();
    layer.shapes.leaf_positions(0.0).unwrap().into_iter().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
}

#[test]
fn an_arrow_keeps_its_scale_and_turns_with_the_fit_and_the_file() {
    let desk = Desk::new();
    desk.write("relax.xyz", relaxation());
    let mut viewer = desk.open(&["protein.pdb", "relax.xyz"]);
    // Neighbours are 3 Å apart.
    assert!(tip(&viewer.run("hide; arrows")).abs_diff_eq(vec3(7.5, 0.0, 0.0), 1e-4));
    let scene = viewer.run("arrows forces, all, 5");
    assert_eq!(drawn(&scene), "arrows 4");
    assert!(tip(&scene).abs_diff_eq(vec3(13.0, 0.0, 0.0), 1e-4));
    assert!(tip(&viewer.run("frame 1")).abs_diff_eq(Quat::from_rotation_z(1.0) * vec3(8.0, 0.0, 0.0), 1e-4));
    assert!(tip(&viewer.run("fit relax")).abs_diff_eq(vec3(8.0, 0.0, 0.0), 1e-3));
    assert!(tip(&viewer.run("set arrow_scale, 2")).abs_diff_eq(vec3(13.0, 0.0, 0.0), 1e-3));

    // The file turns about its centroid, which is at (0.75, 1, 1.25).
    let bounds = viewer.run("rotate z, 90, relax").figure.bounds().unwrap();
    assert!((bounds.centre - DVec3::new(1.75, 0.0, 0.0)).with_y(0.0).length() < 0.5 && bounds.centre.y > 5.0);

    assert_eq!(drawn(&viewer.run("arrows displacement, relax")), "arrows 4, arrows 4");
    viewer.refuses("arrows velocity, relax", "no vector \"velocity\"; there are force, displacement");
    viewer.refuses("arrows force, all, 0", "other than 0");
    viewer.refuses("arrows displacement_7, relax", "frame 7");
}

#[test]
fn a_vectors_length_is_a_column() {
    let desk = Desk::new();
    let head = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS id type x y z vx vy vz fx fy fz\n";
    desk.write("two.dump", format!("{head}1 1 0 0 0 3 4 12 0 0 0\n2 1 2 0 0 0 -1 0 3e-25 0 4e-25\n"));
    let mut viewer = desk.open(&["two.dump"]);
    assert_eq!(["velocity = 13", "speed < 14", "force > 4.9e-25"].map(|test| viewer.count(test)), [1, 2, 1]);
    let scene = viewer.run("spectrum velocity; label all, velocity");
    assert_eq!(Vec::from_iter(scene.texts.iter().map(|text| &*text.words)), ["13", "1"]);
    assert_eq!(format!("{:?}", scene.legends[0].key), "Ramp(Viridis, [1.0, 13.0])");
    assert!(viewer.said("describe id 1", MessageKind::Output).contains("velocity     13"));
    viewer.refuses("select velocty > 1", "did you mean \"velocity\"");
}

#[test]
fn a_displacement_is_to_the_nearest_image_and_follows_ids() {
    let desk = Desk::new();
    // All atoms drift 4 Å a frame through a box of 40 Å, and the second helix of 70 atoms 0.5 Å aside too.
    let mut viewer = desk.open(&["run.gro"]);
    viewer.run("frame 4");
    assert_eq!(viewer.count("displacement > 15.99 and displacement < 16.01"), 77);
    assert_eq!(viewer.count("displacement_3 > 4.03 and displacement_3 < 4.04"), 70);
    viewer.run("fit resi 1-14");
    assert_eq!(viewer.count("displacement < 0.01"), 77);

    let frame = |rows: &str| {
        let atoms = rows.lines().count();
        format!("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{atoms}\nITEM: ATOMS id type x y z\n{rows}")
    };
    desk.write("loss.dump", frame("1 1 0 0 0\n2 1 2 0 0\n") + &frame("2 1 2 3 0\n3 1 4 0 0\n"));
    let mut viewer = desk.open(&["loss.dump"]);
    assert!(tip(&viewer.run("frame 1; as arrows")).abs_diff_eq(vec3(2.0, 6.0, 0.0), 1e-4));
    assert_eq!(viewer.count("displacement >= 0"), 1);
}

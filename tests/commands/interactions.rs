//! A ligand's site, on a receptor and poses that are built to have one interaction of each kind.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};
use lozenge::parameter::Choice;
use lozenge::scene::Scene;

use crate::{Desk, drawn, repository};

type Atoms = Vec<(&'static str, Vec3)>;

fn ring(centre: Vec3) -> Atoms {
    (0..6).map(|corner| ("C", centre + (Vec2::from_angle(TAU / 6.0 * corner as f32) * 1.39).extend(0.0))).collect()
}

/// The parts of the receptor lie below z = 0 and those of the ligand above, 12 Å apart along x.
fn parts() -> [(&'static str, Atoms, Atoms); 6] {
    let up = |symbol, z| (symbol, Vec3::Z * z);
    let carbonyl = || vec![up("O", 0.0), up("C", -1.22)];
    let carboxylate = vec![up("O", 0.0), up("C", -1.25), ("O", vec3(1.1, 0.0, -1.85)), ("C", vec3(-1.3, 0.0, -2.0))];
    [
        ("ACY", carbonyl(), vec![up("O", 2.8), up("C", 4.23)]),
        ("ACT", carboxylate, vec![up("N", 3.0), up("C", 4.48)]),
        ("ZN", vec![up("Zn", 0.0)], vec![up("O", 2.16), up("C", 3.59)]),
        ("BNZ", ring(Vec3::ZERO), ring(vec3(0.0, 0.0, 3.7))),
        ("BNZ", ring(Vec3::ZERO), vec![up("N", 4.1), up("C", 5.58)]),
        ("ACY", carbonyl(), vec![up("Br", 3.2), up("C", 5.1)]),
    ]
}

const EXPECTED: &str =
    "hydrogen-bond 2.80, salt-bridge 3.00, metal 2.16, stacking 3.70, cation-pi 4.10, halogen-bond 3.20";

/// The lines of a residue that is made of the part at a place.
fn residue(name: &str, number: usize, place: usize, atoms: &Atoms, shift: Vec3) -> String {
    let line = |(symbol, position): &(&str, Vec3)| {
        let Vec3 { x, y, z } = position + Vec3::X * 12.0 * place as f32 + shift;
        format!("HETATM    1 {symbol:>2}   {name:>3} A{number:4}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00{symbol:>12}\n")
    };
    atoms.iter().map(line).collect()
}

fn receptor() -> String {
    parts()
        .iter()
        .enumerate()
        .map(|(place, (name, atoms, _))| residue(name, place + 1, place, atoms, Vec3::ZERO))
        .collect()
}

fn ligand(count: usize, shift: Vec3) -> String {
    parts()
        .iter()
        .take(count)
        .enumerate()
        .map(|(place, (_, _, atoms))| residue("LIG", 9, place, atoms, shift))
        .collect()
}

/// The first pose has two parts, the second all, and the third is too far away.
fn docking() -> Desk {
    let desk = Desk::new();
    let poses = [ligand(2, Vec3::ZERO), ligand(6, Vec3::ZERO), ligand(6, Vec3::Z * 3.0)];
    desk.write("receptor.pdb", receptor());
    desk.write("poses.pdb", poses.map(|pose| format!("MODEL\n{pose}ENDMDL\n")).concat());
    desk
}

fn listed(scene: &Scene) -> String {
    let lines =
        scene.readings[0].interactions.iter().map(|listed| format!("{} {:.2}", listed.kind.name(), listed.distance));
    lines.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_pose_has_its_own_interactions_and_residues() {
    let desk = docking();
    let mut viewer = desk.open(&["receptor.pdb"]);
    let before = viewer.run("load $/poses.pdb").document.clone();
    let scene = viewer.run("site poses and index 0-3");
    assert_eq!(listed(&scene), "hydrogen-bond 2.80, salt-bridge 3.00");
    assert!(drawn(&scene).ends_with("sticks 6") && scene.texts.iter().any(|text| text.words == "ACT 2"));
    assert_eq!(viewer.run("undo").document, before);
    let scene = viewer.run("redo; frame 1");
    assert_eq!(listed(&scene), EXPECTED);
    assert!(drawn(&scene).ends_with("sticks 21") && scene.legends.iter().any(|legend| legend.title == "Interactions"));
    let zoom = format!("zoom {}", scene.interaction_atoms(&scene.readings[0].interactions[2]));
    viewer.run(&zoom);
    assert!(viewer.app.document().view.pose.target.distance(glam::dvec3(24.0, 0.0, 1.08)) < 0.5);
    assert!(viewer.said("list", lozenge::app::MessageKind::Output).contains("selection site1_residues: 21 atoms"));
    assert!(scene.document.layers.last().unwrap().selection.text_in(&scene.document).starts_with("site1_residues and"));
    viewer.run("save $/site.lozenge");
    assert_eq!(listed(&desk.open(&["site.lozenge"]).run("")), EXPECTED);
    assert_eq!(listed(&viewer.run("frame 2")), "");
    assert_eq!(viewer.run("frame 1; contacts poses, elem Zn").readings[1].text, "1 contact");
    assert_eq!(listed(&viewer.run("translate 0 0 9, receptor; translate 0 0 9, poses")), EXPECTED);
}

#[test]
fn interactions_cross_the_faces_of_a_box() {
    let desk = Desk::new();
    let cell = "CRYST1   90.000   30.000   30.000  90.00  90.00  90.00 P 1           1\n";
    desk.write("box.pdb", [cell, &receptor(), &ligand(6, Vec3::Y * 30.0)].concat());
    let mut viewer = desk.open(&["box.pdb"]);
    let scene = viewer.run("interactions resn LIG");
    assert_eq!((&*listed(&scene), scene.readings[0].is_image), (EXPECTED, true));
    assert_eq!(listed(&viewer.run("as_shown site1")), "");
}

#[test]
fn what_has_no_site_is_refused() {
    let desk = docking();
    let mut viewer = desk.open(&["poses.pdb"]);
    viewer.refuses("site resn XYZ", "selects no atoms");
    viewer.refuses("site all", "no other atoms");
    viewer.refuses("save_interactions $/list.csv", "no such list");
    viewer.run("load $/receptor.pdb; site poses");
    viewer.refuses("save_interactions $/receptor.pdb", "must end in .csv");
    viewer.refuses("save_interactions $/list.csv, frames=1:7", "frames are 0 to 2");
}

#[test]
fn the_example_lists_the_interactions_of_all_poses() {
    let desk = docking();
    let script = repository("examples/site.txt");
    desk.render(&["receptor.pdb", "poses.pdb", "--look", "plain", "--script", &script]);
    let text = std::fs::read_to_string(desk.path("interactions.csv")).unwrap();
    let rows: Vec<_> = text.lines().skip(1).collect();
    assert_eq!(rows.len(), 8, "{text}");
    assert_eq!(rows[4].replace('"', ""), "pose,1,metal,2.16,poses,A LIG 9,O,receptor,A ZN 3,Zn");
}

#[test]
fn an_amide_donates_only_where_its_hydrogen_points_even_if_the_file_has_none() {
    let flat = |symbol, x, y| (symbol, vec3(x, y, 0.0));
    let bare = vec![
        flat("N", 0.0, 0.0),
        flat("C", -0.67, 1.15),
        flat("O", -0.05, 2.21),
        flat("C", -2.18, 1.15),
        flat("C", -0.73, -1.26),
    ];
    let with_hydrogen = [bare.clone(), vec![flat("H", 1.0, 0.0)]].concat();
    let desk = Desk::new();
    for (degrees, expected) in [(20.0_f32, "hydrogen-bond 2.90"), (60.0, "")] {
        let direction = vec3(degrees.to_radians().cos(), 0.0, degrees.to_radians().sin());
        let carbonyl = residue("ACY", 2, 0, &vec![("O", direction * 2.9), ("C", direction * 4.12)], Vec3::ZERO);
        for amide in [&bare, &with_hydrogen] {
            desk.write("amide.pdb", residue("LIG", 1, 0, amide, Vec3::ZERO) + &carbonyl);
            assert_eq!(listed(&desk.open(&["amide.pdb"]).run("interactions resi 1")), expected, "{degrees}");
        }
    }
}

#[test]
fn a_site_in_an_assembly_takes_in_the_neighbouring_copy() {
    // The ligand is written 30 Å above its receptor, where the second copy of that lies.
    let mut text = "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n".to_owned();
    for (copy, row) in (0..9).map(|line| (line / 3, line % 3)) {
        let [x, y, z] = Vec3::AXES[row].to_array();
        let shift = z * [0.0, 30.0, 500.0][copy];
        text += &format!("REMARK 350   BIOMT{} {:3}{x:10.6}{y:10.6}{z:10.6}{shift:15.5}\n", row + 1, copy + 1);
    }
    let desk = Desk::new();
    desk.write("subunit.pdb", text + &receptor() + &ligand(6, Vec3::Z * 30.0));
    let mut viewer = desk.open(&["subunit.pdb"]);
    assert_eq!(listed(&viewer.run("site resn LIG")), "");
    let scene = viewer.run("assembly 1; site resn LIG");
    assert_eq!(listed(&scene), EXPECTED);
    assert_eq!(scene.readings[0].interactions[1].ends[1].residue, "A ACT 2 @1");
    assert_eq!(viewer.count("site1_residues"), 21);
    assert_eq!(scene.texts.iter().filter(|text| text.words == "ACT 2").count(), 1);
    assert!((viewer.app.document().view.pose.target.z - 34.0).abs() < 3.0);
    viewer.run("save $/site.lozenge");
    assert_eq!(listed(&desk.open(&["site.lozenge"]).run("")), EXPECTED);
}

//! Removing, copying, altering and bonding atoms.

use std::fs;

use lozenge::app::MessageKind;
use lozenge::scene::Scene;

use crate::fixtures::{self, ATOMS, RESIDUES};
use crate::{Desk, drawn};

fn atom_counts(scene: &Scene) -> Vec<usize> {
    scene.files.iter().map(|file| file.structure.len()).collect()
}

#[test]
fn removed_atoms_leave_the_others_their_indices_and_come_back_on_undo() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let distance = viewer.said("distance gap, index 80, index 141", MessageKind::Output);
    let scene = viewer.run("remove chain A and polymer; remove solvent or name CB");
    assert_eq!(atom_counts(&scene), [4 * RESIDUES + 5]);
    assert_eq!(viewer.said("get gap", MessageKind::Output), distance);
    assert_eq!([viewer.count("index 0-79"), viewer.count("chain B and resi 3"), viewer.count("bonded")], [8, 4, 60]);
    assert_eq!(viewer.run("assembly 1").files[0].atoms, 2 * (4 * RESIDUES as u64 + 5));

    viewer.run("save $/less.lozenge");
    assert_eq!(desk.open(&["less.lozenge"]).count("all"), 4 * RESIDUES + 5);
    assert_eq!(fs::read_to_string(desk.path("protein.pdb")).unwrap(), fixtures::protein());
    let mut viewer = desk.open(&["protein.pdb", "run.gro"]);
    assert_eq!(atom_counts(&viewer.run("remove run or solvent")), [ATOMS - 2]);
    assert_eq!(atom_counts(&viewer.run("undo")), [ATOMS, ATOMS]);
}

#[test]
fn a_part_keeps_its_look_and_its_place_in_a_fitted_run() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    let whole = viewer.run("as spheres; color red, resn LIG; whole; fit resi 1-14; frame 5");
    let scene = viewer.run("extract part, resn LIG; create still, resi 51, 2");
    assert_eq!(atom_counts(&scene), [ATOMS - 4, 4, 5]);
    assert_eq!(drawn(&scene), format!("spacefill {}, spacefill 4, spacefill 5", ATOMS - 4));
    assert_eq!(scene.files[1].structure.positions[..], whole.files[0].structure.positions[140..144]);
    assert_eq!([scene.files[1].frame, scene.files[2].frame], [5, 2]);
    viewer.refuses("create both, all", "several files");
}

#[test]
fn poses_lose_their_own_atoms_in_each_frame() {
    let desk = Desk::new();
    desk.write("two.xyz", "3\n\nH 0 0 0\nO 1 0 0\nH 1 1 0\n4\n\nN 0 0 0\nH 1 0 0\nH 0 1 0\nF 0 0 1.4\n");
    let mut viewer = desk.open(&["two.xyz"]);
    assert_eq!(atom_counts(&viewer.run("remove hydro")), [1]);
    assert_eq!(atom_counts(&viewer.run("frame 1")), [2]);
    viewer.refuses("alter all, b = 1", "different atoms");
}

#[test]
fn altered_values_are_selected_by_and_written() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("alter chain B and resi 8-14, chain = 'C'; alter chain C, resv = resv + 100; alter all, q = b * 2");
    viewer.run(
        "alter resn LIG, ss = 'L'; alter name CB, vdw = 3; alter resn ZN, elem = 'Fe'; alter resi 2, name = name + 'X'",
    );
    let counts = ["chain C and resi 108", "chain B", "q > 139.5", "elem Fe", "name CAX", "ss H and resi 110"];
    assert_eq!(counts.map(|selection| viewer.count(selection)), [5, 35, 7, 1, 2, 5]);
    let scene = viewer.run("save $/altered.pdb, chain C; save $/altered.lozenge");
    assert_eq!(scene.files[0].structure.radius(4), 3.0);
    assert!(fs::read_to_string(desk.path("altered.pdb")).unwrap().contains("ALA C 114"));
    assert_eq!(desk.open(&["altered.lozenge"]).app.document().files[0].changes, scene.document.files[0].changes);
    viewer.refuses("alter all, b = 1 / 0", "finite");
    viewer.refuses("alter all, x = 1", "cannot be altered");
    viewer.refuses("alter all, resi = resi + 1", "int()");
}

#[test]
fn bonds_are_made_and_broken_and_pseudoatoms_measured_from() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("remove name CB; bond resn ZN, resn LIG and name O1+C3; unbond name C1, name O1");
    assert_eq!([viewer.count("neighbor resn ZN"), viewer.count("bound_to name O1")], [2, 1]);
    viewer.run("pseudoatom ends, [1, 2, 3]; pseudoatom ends, [4, 6, 3]; set_name ends, pair; save $/points.lozenge");
    let said = desk.open(&["points.lozenge"]).said("distance name PS1, pair and name PS2", MessageKind::Output);
    assert!(said.contains("5.00"), "{said}");
}

#[test]
fn what_is_drawn_can_be_selected() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("hide cartoon, chain B; show sticks, resi 3; disable resn ZN");
    let counts = ["rep cartoon", "rep sticks and polymer", "visible", "not enabled", "rep surface"];
    assert_eq!(counts.map(|selection| viewer.count(selection)), [70, 10, 79, 1, 0]);
}

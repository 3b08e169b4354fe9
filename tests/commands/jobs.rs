//! The example scripts, from start to finish.

use crate::{Desk, drawn, repository};

fn run(desk: &Desk, files: &[&str], script: &str) -> String {
    desk.render(&[files, &["--script", &repository(&format!("examples/{script}.txt"))]].concat())
}

#[test]
fn a_ligands_pocket() {
    let desk = Desk::new();
    assert!(run(&desk, &["protein.pdb"], "pocket").contains("bridges: 1 atoms"));
    let picture = desk.picture("pocket.png");
    assert_eq!((picture.size, picture.pixels[0][3]), ([2400, 1800], 0));
    assert!(picture.count(|[red, green, blue, alpha]| alpha == 255 && red > green + 40 && green > blue + 40) > 5000);
    let scene = desk.open(&["pocket.lozenge"]).run("");
    assert!(
        drawn(&scene).starts_with("cartoon 140, sticks 4, sticks")
            && scene.texts.iter().any(|text| text.words == "ALA 14")
    );
    assert!(scene.readings[0].value >= Some(2.0));
}

#[test]
fn a_simulation() {
    let desk = Desk::new();
    run(&desk, &["system.gro", "run.xtc"], "simulation");
    assert_eq!(std::fs::read_to_string(desk.path("simulation.csv")).unwrap().lines().count(), 9);
    let frames: Vec<_> = desk.names().into_iter().filter(|name| name.starts_with("simulation_")).collect();
    assert_eq!((frames.len(), desk.picture(&frames[3]).size), (4, [640, 480]));
}

#[test]
fn a_capsid() {
    let desk = Desk::new();
    let printed = run(&desk, &["protein.pdb", "density.mrc"], "capsid");
    assert!(printed.contains("A ALA 1 N @1") && printed.contains("saved half.gif"), "{printed}");
    assert!(desk.picture("capsid.png") != desk.picture("half.png"));
}

#[test]
fn the_defects_of_a_crystal() {
    let desk = Desk::new();
    let printed = run(&desk, &["dump.*"], "defects");
    assert!(printed.contains("c_csym       8") && printed.contains("element      Cu"), "{printed}");
    assert!(desk.picture("defects.png").count(|[red, _, blue, _]| red > blue + 40) > 500);
}

#[test]
fn a_site_is_handed_over() {
    let desk = Desk::new();
    desk.render(&["protein.pdb", "-c", "save complex.pdb; translate 30 0 0, protein_1; save reference.pdb"]);
    let printed = run(&desk, &["reference.pdb", "complex.pdb", "density.mrc"], "handover");
    assert!(printed.contains("complex A: ALA 1") && printed.contains("LIG 101"), "{printed}");
    assert!(std::fs::read_to_string(desk.path("site.csv")).unwrap().contains("complex,A,ALA,14,,A,5,"));
    let aligned = desk.render(&["reference.pdb", "ligand.sdf", "-c", "rms_cur reference and organic, ligand_1"]);
    assert!(aligned.contains("RMSD 0.00"), "{aligned}");
    assert!(desk.render(&["site.cif", "-c", "count_atoms organic"]).contains("4 atoms"));
    assert!(desk.render(&["figure.lozengez", "-c", "list"]).contains("map density"));
}

#[test]
fn kinds_of_polymer() {
    let desk = Desk::new();
    run(&desk, &["protein.pdb", "ribbons.pdb"], "polymers");
    assert!(desk.picture("chains.png") != desk.picture("putty.png"));
    assert!(desk.picture("putty.png").count(|[red, _, blue, _]| red > blue + 40) > 200);
}

#[test]
fn an_ensemble_as_a_bundle() {
    let desk = Desk::new();
    let chain = crate::comparing::protein(1, 120);
    let models = [crate::comparing::pdb(&[&chain]), crate::comparing::pdb(&[&crate::comparing::hinged(&chain)])];
    desk.write("nmr.pdb", models.map(|model| format!("MODEL\n{}ENDMDL\n", model.replace("END\n", ""))).concat());
    run(&desk, &["nmr.pdb"], "ensemble");
    let red = |name| desk.picture(name).count(|[red, _, blue, _]| red > blue + 60);
    assert!(red("bundle.png") > red("one_model.png") * 5 / 4);
}

#[test]
fn a_machine() {
    let desk = Desk::new();
    assert!(run(&desk, &["bearing.mmp"], "machine").contains("gap: 3.50 Å"));
    let orange = |name| desk.picture(name).count(|[red, green, blue, _]| red > blue + 80 && green > blue + 40);
    assert!(orange("machine.png") > 200 && orange("rotor.png") == 0);
}

#[test]
fn a_model_on_a_crystal_structure() {
    let desk = Desk::new();
    let crystal = crate::comparing::protein(1, 120);
    desk.write("crystal.pdb", crate::comparing::pdb(&[&crystal]));
    desk.write("predicted.pdb", crate::comparing::pdb(&[&crate::comparing::hinged(&crystal)]));
    let printed = run(&desk, &["crystal.pdb", "predicted.pdb"], "compare");
    assert!(printed.contains("predicted on crystal: RMSD 0.00 Å, 80 of 120 pairs"), "{printed}");
    let red = |name| desk.picture(name).count(|[red, green, blue, _]| red > green + 60 && green > blue);
    assert!(red("deviation.png") > red("compare.png") + 500);
}

#[test]
fn docked_poses() {
    let desk = Desk::new();
    desk.write("receptor.pdb", crate::fixtures::protein());
    desk.write("poses.sdf", crate::poses::sdf());
    let printed = run(&desk, &["receptor.pdb", "poses.sdf"], "docking");
    assert!(printed.contains("pose 0: frame 1, mol1, docking score -9.25"), "{printed}");
    assert!(desk.picture("best.png") != desk.picture("overlay.png"));
    let scene = desk.open(&["docking.lozenge"]).run("");
    assert_eq!(Vec::from_iter(scene.files.iter().map(|file| file.frame)), [0, 4, 1, 3]);
}

#[test]
fn three_crystals() {
    let desk = Desk::new();
    desk.write("perovskite.cif", crate::unit_cells::perovskite());
    desk.write("framework.cif", crate::unit_cells::framework());
    desk.write("molecules.cif", crate::unit_cells::urea());
    run(&desk, &["perovskite.cif", "--look", "plain"], "crystal");
    assert_eq!(drawn(&desk.open(&["perovskite.lozenge"]).run("")), "ball-and-stick 5, polyhedra 1");
    for name in ["perovskite.png", "framework.png", "packing.png"] {
        assert!(desk.picture(name).count(|[red, green, blue, _]| red > green + 60 && red > blue + 60) > 30, "{name}");
    }
}

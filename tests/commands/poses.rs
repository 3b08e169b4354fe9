//! Docked poses with their scores, and all frames at once.

use std::fmt::Write;

use glam::Vec3;
use lozenge::app::MessageKind;

use crate::Desk;
use crate::fixtures::{RESIDUES, sites};

/// Methanols above the first helix, each 3 Å farther along x. The third has no score.
pub fn sdf() -> String {
    let mut text = String::new();
    for (pose, score) in ["-6.5", "-9.25", "none", "-8", "-7"].into_iter().enumerate() {
        writeln!(text, "mol{pose}\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000").unwrap();
        for (element, height) in [("O", 2.9), ("C", 4.3)] {
            let Vec3 { x, y, z } = sites()[5 * RESIDUES - 2].position + Vec3::new(3.0 * pose as f32 - 3.0, 0.0, height);
            writeln!(text, "{x:10.4}{y:10.4}{z:10.4} {element}   0  0").unwrap();
        }
        let items = format!("> <mass>\n{}\n\n>  <smiles>\nCO\n\n>  <docking score>  (1)\n{score}\n", 32 + pose);
        writeln!(text, "  1  2  1  0\nM  END\n{items}\n$$$$").unwrap();
    }
    text
}

#[test]
fn poses_are_sorted_and_stepped_through_by_a_score() {
    let desk = Desk::new();
    desk.write("poses.sdf", sdf());
    let mut viewer = desk.open(&["protein.pdb", "poses.sdf"]);
    let listed = viewer.said("sort_poses; poses count=2", MessageKind::Output);
    assert_eq!(
        listed,
        "pose 0: frame 1, mol1, docking score -9.25, mass 33\npose 1: frame 3, mol3, docking score -8, mass 35"
    );
    let mut frames = |lines: &[&str]| Vec::from_iter(lines.iter().map(|line| viewer.run(line).files[1].frame));
    assert_eq!(
        frames(&["pose 0", "pose previous", "pose next", "pose next", "pose last", "pose next"]),
        [1, 1, 3, 4, 2, 2]
    );
    assert_eq!(
        frames(&["sort_poses Docking Score, descending; pose 0", "pose last", "sort_poses off; pose 3"]),
        [0, 2, 3]
    );
    viewer.refuses("pose 5", "no pose 5; the last is 4");
    viewer.refuses("sort_poses smiles", "they have: docking score, mass");
    viewer.refuses("pose 0, protein_1", "no SDF, MOL2 or PDBQT");

    // Beside a trajectory, the poses get a frame of their own.
    let scene = viewer.run("load $/run.gro; frame 4; sort_poses; pose 0; save $/poses.lozenge");
    assert_eq!([1, 2].map(|file| scene.files[file].frame), [1, 4]);
    assert_eq!(desk.open(&["poses.lozenge"]).run("pose next").files[1].frame, 3);
}

#[test]
fn scores_are_read_as_dock_gold_vina_and_smina_write_them() {
    let molecule =
        |name| format!("@<TRIPOS>MOLECULE\n{name}\n1 0\nSMALL\nNO_CHARGES\n\n@<TRIPOS>ATOM\n1 C 0 0 0 C.3\n");
    let dock =
        |(name, score)| format!("\n##########  Name: {name}\n##########   Grid_Score:  {score}\n\n{}", molecule(name));
    let gold = |(name, score)| format!("{}@<TRIPOS>COMMENT\n> <Gold.PLP.Fitness>\n{score}\n\n", molecule(name));
    let atom = "ATOM      1  C   UNL     1       0.000   0.000   0.000  1.00  0.00     0.000 C \n";
    let model =
        |remarks: String| format!("MODEL 1\n{remarks}\nREMARK  2 active torsions:\nROOT\n{atom}ENDROOT\nENDMDL\n");
    let vina =
        |(name, score)| model(format!("REMARK VINA RESULT: {score} 0.0 1.5\nREMARK INTER:  -3\nREMARK  Name = {name}"));
    let smina = |(name, score)| model(format!("REMARK minimizedAffinity {score}\nREMARK  Name = {name}"));
    let poses = [("a", -1.5), ("b", -2.5)];
    let desk = Desk::new();
    for (name, text, score, more) in [
        ("dock.mol2", poses.map(dock), "Grid_Score", ""),
        ("gold.mol2", poses.map(gold), "Gold.PLP.Fitness", ""),
        ("vina.pdbqt", poses.map(vina), "affinity", ", rmsd_lb 0, rmsd_ub 1.5, INTER -3"),
        ("smina.pdbqt", poses.map(smina), "minimizedAffinity", ""),
    ] {
        desk.write(name, text.concat());
        let expected = format!("pose 0: frame 1, b, {score} -2.5{more}\npose 1: frame 0, a, {score} -1.5{more}");
        assert_eq!(desk.open(&[name]).said("sort_poses; poses", MessageKind::Output), expected);
    }
}

#[test]
fn all_frames_at_once_look_like_a_copy_at_each() {
    let desk = Desk::new();
    desk.write("poses.sdf", sdf());
    let style = "as spheres; color element; hide everything, x > 14 and elem C; set look, plain; camera 14 -30 26, 14 20 26, 0 0 1";
    let mut viewer = desk.open(&["poses.sdf"]);
    let one = viewer.picture(style);
    let all = viewer.picture("all_frames; frame 2; save $/all.lozenge");
    let copies = desk.open(&["poses.sdf"]).picture(&format!("{}{style}", "copy poses; forward; ".repeat(4)));
    assert!(all == copies && all != one);
    assert!(desk.open(&["all.lozenge"]).picture("") == all);
    assert!(viewer.picture("all_frames off; frame 0") == one);
    desk.open(&["protein.pdb"]).refuses("all_frames", "no open file has several frames");
}

#[test]
fn scores_are_found_where_open_babel_and_meeko_put_those_of_vina() {
    let desk = Desk::new();
    for (item, expected) in [
        (
            "<REMARK>\n Name = a\n VINA RESULT:  -13.2  0.000  1.500\n INTER: -18.6",
            "affinity -13.2, rmsd_lb 0, rmsd_ub 1.5, INTER -18.6",
        ),
        (
            "<meeko>\n{\"is_sidechain\": [false], \"free_energy\": -13.2, \"internal_energy\": -0.5}",
            "free_energy -13.2, internal_energy -0.5",
        ),
    ] {
        let molecule =
            "a\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C   0  0\nM  END";
        let text = format!("{molecule}\n>  {item}\n\n$$$$\n");
        desk.write("vina.sdf", text.repeat(2));
        let listed = desk.open(&["vina.sdf"]).said("poses count=1; save $/one.sdf", MessageKind::Output);
        assert!(listed.starts_with(&format!("pose 0: frame 0, a, {expected}")), "{listed}");
        let written = std::fs::read_to_string(desk.path("one.sdf")).unwrap();
        assert!(written.ends_with(&format!("M  END\n>  {}\n\n$$$$\n", item.replace("\n ", "\n"))), "{written}");
    }
}

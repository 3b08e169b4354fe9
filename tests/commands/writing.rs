//! Selections are saved in each format, and read back.

use std::fs;

use glam::{Vec3, vec3};
use lozenge::app::MessageKind::{Output, Warning};
use lozenge::model::{BondKind, Structure};

use crate::{Desk, fixtures};

fn read(desk: &Desk, name: &str) -> Structure {
    lozenge::formats::parse(name, &fs::read(desk.path(name)).unwrap()).unwrap()
}

#[track_caller]
fn assert_at(structure: &Structure, expected: &[Vec3], tolerance: f32) {
    assert_eq!(structure.len(), expected.len());
    for (found, expected) in structure.positions.iter().zip(expected) {
        assert!(found.abs_diff_eq(*expected, tolerance), "{found} is not {expected}");
    }
}

#[test]
fn atoms_are_written_where_their_copies_and_their_transform_put_them() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("assembly 1; translate 1 2 3, protein_1");
    let copy = |shift| fixtures::sites().into_iter().map(move |site| site.position + vec3(1.0, 2.0 + shift, 3.0));
    let expected: Vec<Vec3> = copy(0.0).chain(copy(fixtures::COPY_SHIFT)).collect();
    let elements = read(&desk, "protein.pdb").elements.repeat(2);
    for (format, tolerance) in [("pdb", 1e-3), ("cif", 1e-3), ("gro", 6e-3), ("xyz", 1e-3), ("sdf", 1e-3)] {
        viewer.run(&format!("save $/all.{format}; save $/second.{format}, all @1"));
        let all = read(&desk, &format!("all.{format}"));
        assert_at(&all, &expected, tolerance);
        assert_eq!((&all.elements, all.cell), (&elements, None), "{format}");
        assert_at(&read(&desk, &format!("second.{format}")), &expected[fixtures::ATOMS..], tolerance);
    }
    assert_eq!(read(&desk, "all.pdb").chains.names.table(), ["A", "B", "C", "D"]);
    assert_eq!(read(&desk, "all.cif").chains.names.table(), ["A", "B", "A-2", "B-2"]);
    assert!(viewer.said("save $/all.cif", Warning).contains("A to A-2, B to B-2"));
}

const DETAILED: &str = "\
TITLE     IT'S A \"TEST\" #1
COMPND    MOL_ID: 1;
COMPND   2 MOLECULE: CYCLIN-
COMPND   3 DEPENDENT KINASE;
COMPND   4 CHAIN: A;
HELIX    1   1 ALA A   -1  SER A    0A 5                                   2
CRYST1   30.000   40.000   50.000  90.00 100.00  90.00 P 1 21 1
ATOM      7  CA  ALA A  -1       1.000   2.000   3.000  1.00 11.50      SEG  C
ATOM      8  CA ASER A   0A      4.800   2.000   3.000  0.60 12.25      SEG  C
ATOM      9  CA BSER A   0A      4.800   2.500   3.000  0.40 13.00      SEG  C
TER
HETATMA0000  C1' LIG LA000      10.000   2.000   3.000  1.00 20.00           C
HETATMA0001  O1  LIG LA000      11.200   2.000   3.000  1.00 21.00           O1-
HETATMA0002 ZN    ZN LA001      13.200   2.000   3.000  1.00 22.00          ZN2+
CONECTA0000A0001A0001
CONECTA0001A0000A0000A0002
CONECTA0002A0001
END
";

#[test]
fn pdb_and_mmcif_keep_all_that_is_said_of_atoms() {
    let desk = Desk::new();
    desk.write("detailed.pdb", DETAILED);
    let mut viewer = desk.open(&["detailed.pdb"]);
    viewer.run("save $/out.pdb; save $/out.cif");
    let text = fs::read_to_string(desk.path("out.pdb")).unwrap();
    let is_compared = |line: &&str| !["COMPND", "CRYST1"].iter().any(|record| line.starts_with(record));
    for line in DETAILED.lines().filter(is_compared) {
        assert!(text.lines().any(|written| written.trim_end() == line), "{line} is not in\n{text}");
    }
    let before = read(&desk, "detailed.pdb");
    for name in ["out.pdb", "out.cif"] {
        let after = read(&desk, name);
        assert_eq!((&after.title, &after.names, &after.altlocs), (&before.title, &before.names, &before.altlocs));
        assert_eq!((&after.residues, &after.columns), (&before.residues, &before.columns));
        assert_eq!((&after.secondary, after.cell), (&before.secondary, before.cell));
        assert_eq!(after.crystal.space_group, "P 1 21 1");
        assert_eq!(after.chains.entity("A"), "CYCLIN-DEPENDENT KINASE");
        let bonds = lozenge::analysis::bonds(&after, &Default::default()).unwrap();
        assert!(before.bonds.iter().all(|bond| bonds.contains(bond)), "{name}: {bonds:?}");
    }
    viewer.run("save $/out.sdf, chain L");
    let ligand = read(&desk, "out.sdf");
    assert_eq!(Vec::from_iter(ligand.bonds.iter().map(|bond| bond.kind)), [BondKind::Double, BondKind::Coordination]);
    assert_eq!(ligand.column("formal_charge").unwrap().number(1), Some(-1.0));

    let warning = viewer.said("save $/out.gro", Warning);
    for lost in ["elements", "insertion codes", "alternate", "chains", "entities", "helices", "bonds", "b_factor"] {
        assert!(warning.contains(lost), "{warning}");
    }
    let listed = viewer.said("residues not elem Zn", Output);
    assert_eq!(listed, "3 residues\n  detailed A (CYCLIN-DEPENDENT KINASE): ALA -1, SER 0A\n  detailed L: LIG 10000");
}

#[test]
fn a_later_frame_keeps_its_time_and_a_box_grows_with_its_copies() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    viewer.run("frame 2; save $/out.gro; replicate 2, 1, 1; save $/out.xyz; save $/out.pdb");
    let frame = read(&desk, "out.gro");
    assert_at(
        &frame,
        &fixtures::drifted(2).iter().map(|at| at.rem_euclid(Vec3::splat(40.0))).collect::<Vec<_>>(),
        6e-3,
    );
    assert_eq!(frame.time, Some(20.0));
    for name in ["out.xyz", "out.pdb"] {
        let copies = read(&desk, name);
        assert!(copies.is_periodic() && copies.len() == 2 * fixtures::ATOMS);
        assert!(copies.cell.unwrap().widths().abs_diff_eq([80.0, 40.0, 40.0].into(), 1e-3));
    }
    assert!(viewer.said("rotate z, 30, run; save $/out.gro", Warning).contains("the cell"));

    desk.open(&["dump.50"]).run("save $/types.xyz");
    let [before, after] = ["dump.50", "types.xyz"].map(|name| read(&desk, name));
    assert_eq!(
        (&after.types, after.cell, after.column("c_csym")),
        (&before.types, before.cell, before.column("c_csym"))
    );
}

#[test]
fn what_cannot_be_written_is_refused_and_leaves_no_file() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb", "run.xyz"]);
    viewer.refuses("save $/out.pdb, resi 999", "selects no atoms");
    viewer.refuses("save $/out.pdb, all @5", "copies");
    viewer.refuses("save $/out.png, all", ".sdf for atoms");
    viewer.refuses("save $/out.csv, run", "no residues");
    viewer.run("translate 20000 0 0, run; replicate 4, 4, 4, protein_1");
    viewer.refuses("save $/out.pdb, run", "use mmCIF");
    viewer.refuses("save $/out.pdb, protein_1", "128 chains");
    assert!(!desk.names().iter().any(|name| name.contains("out.")));
}

#[test]
fn a_name_in_a_list_of_residues_is_no_formula() {
    let desk = Desk::new();
    desk.write("odd.pdb", DETAILED.replace("CYCLIN-", "=SUM(1,2)"));
    desk.open(&["odd.pdb"]).run("save $/odd.csv, resn SER");
    let table = fs::read_to_string(desk.path("odd.csv")).unwrap();
    assert_eq!(table.lines().nth(1), Some("odd,A,SER,0,A,S,2,\"'=SUM(1,2) DEPENDENT KINASE\""));
}

#[test]
fn a_pose_keeps_its_data_fields_in_sdf_and_other_formats_name_their_loss() {
    let desk = Desk::new();
    desk.write("poses.sdf", crate::poses::sdf().replace("CO\n", "CO\nOC\n"));
    let mut viewer = desk.open(&["poses.sdf", "protein.pdb"]);
    assert_eq!(viewer.said("pose 1; save $/best.sdf, poses", Warning), "");
    let items = "M  END\n>  <mass>\n33\n\n>  <smiles>\nCO\nOC\n\n>  <docking score>\n-9.25\n\n$$$$\n";
    assert!(fs::read_to_string(desk.path("best.sdf")).unwrap().ends_with(items));
    for line in ["save $/best.pdb, poses", "save $/best.xyz, poses", "save $/both.sdf"] {
        assert!(viewer.said(line, Warning).contains("scores and other data fields"), "{line}");
    }
    let odd = "@<TRIPOS>MOLECULE\na\n1 0\nSMALL\nNO_CHARGES\n\n@<TRIPOS>ATOM\n1 C 0 0 0 C.3\n";
    desk.write("odd.mol2", format!("########## a>b: $$$$\n{odd}"));
    desk.open(&["odd.mol2"]).run("save $/odd.sdf");
    assert!(fs::read_to_string(desk.path("odd.sdf")).unwrap().ends_with(">  <a_b>\n $$$$\n\n$$$$\n"));
}

#[test]
fn helices_that_touch_stay_apart_and_one_whose_numbers_jump_stays_whole() {
    let helices = "HELIX    1   1 ALA A    1  ALA A    4  1                                   4\n\
                   HELIX    2   2 ALA A    5  ALA A    9  1                                   4\n";
    let atom =
        |number: u32| format!("ATOM      1  CA  ALA A{number:4}    {:8.3}   0.000   0.000\n", 3.8 * number as f32);
    let desk = Desk::new();
    desk.write("two.pdb", helices.to_owned() + &[1, 2, 3, 4, 5, 6, 8, 9].map(atom).concat());
    desk.open(&["two.pdb"]).run("save $/two.cif");
    desk.open(&["two.cif"]).run("save $/again.pdb");
    assert!(fs::read_to_string(desk.path("again.pdb")).unwrap().contains(helices));
}

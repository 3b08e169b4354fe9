//! `lozenge info`, through the real program.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::Folder;

const WATER: &str = "Water\x1b[2J\n3
    1SOL     OW    1   0.100   0.100   0.100
    1SOL    HW1    2   0.200   0.100   0.100
    1SOL    HW2    3   0.090   0.190   0.100
1.0 2.0 3.0\n";

/// Its second frame is cut short.
const GRAINS: &str =
    "ITEM: UNITS\nsi\nITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS x y z\n0 0 0\n2e-6 0 1.25e-6\nITEM: TIMESTEP\n";

fn info(options: &str) -> Output {
    let folder = Folder::new();
    folder.write("water.gro", [WATER, &WATER.replace("0.100\n", "0.400\n")].concat());
    folder.write("grains.dump", GRAINS);
    let mut command = Command::new(env!("CARGO_BIN_EXE_lozenge"));
    command.current_dir(folder.0.path()).arg("info").args(options.split(' ')).output().unwrap()
}

#[test]
fn json_describes_the_copies_of_a_frame() {
    let output = info("water.gro --frame last --replicate 2,1,1000 --json");
    let expected = json!({
        "title": "Water [2J", "atoms": 6000, "bonds": 2, "residues": 1, "chains": 1, "frames": 2,
        "double_bonds": 0, "triple_bonds": 0,
        "elements": {"H": 4000, "O": 2000}, "columns": [], "assemblies": [], "warnings": [], "unit": "Å",
        "cell": [[10.0, 0.0, 0.0], [0.0, 20.0, 0.0], [0.0, 0.0, 30.0]],
        "centroid": [6.3, 1.3, 14_989.0], "bbox_min": [0.9, 1.0, 4.0], "bbox_max": [12.0, 1.9, 29_974.0],
    });
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
    assert_eq!(output.stderr, b"");
}

#[test]
fn lengths_are_in_the_unit_of_the_file_and_warnings_also_go_to_standard_error() {
    let output = info("grains.dump --json");
    let facts: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&facts["unit"], &facts["bbox_max"]], [&json!("m"), &json!([2e-6, 0.0, 1.25e-6])]);
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        format!("warning: {}\n", facts["warnings"][0].as_str().unwrap())
    );
}

#[test]
fn the_plain_form_has_a_line_for_each_fact() {
    let text = String::from_utf8(info("water.gro").stdout).unwrap();
    assert!(text.contains("\natoms        3\n") && text.contains("\nelements     H 2, O 1\n"), "{text}");
}

#[test]
fn failures_name_the_file_and_wrong_calls_have_their_own_status() {
    for options in ["water.gro --frame 2", "water.gro --assembly 1", "water.gro --format xyz", "no-water.gro"] {
        let output = info(options);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{options}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("water.gro: "), "{options}");
    }
    for options in ["water.gro --replicate 1,2", "water.gro --format doc", "water.gro --frame first"] {
        assert_eq!(info(options).status.code(), Some(2), "{options}");
    }
}

#[test]
fn a_selection_narrows_the_atoms_and_a_wrong_one_fails() {
    let facts: Value =
        serde_json::from_slice(&info("water.gro --select=hydrogens --replicate 1,2,1 --json").stdout).unwrap();
    assert_eq!((&facts["elements"], &facts["centroid"]), (&json!({"H": 4}), &json!([1.45, 11.45, 1.0])));
    let output = info("water.gro --select=watr");
    assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("\"water\"?"));
}

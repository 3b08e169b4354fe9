//! PDB, PQR and PDBQT as programs really write them.

use glam::BVec3;

use crate::{assert_near, assert_refused, bond_list, gzip, numbers, parse, read_all, symbols};

/// A line from its columns 7 to 27, with an x coordinate and an element.
pub fn atom(head: &str, x: f32, element: &str) -> String {
    assert_eq!(head.len(), 21);
    format!("ATOM  {head}   {x:8.3}   0.000   0.000  1.00 10.00          {element:>2}\n")
}

#[test]
fn every_column_is_read() {
    let text = "TITLE     A SMALL\nTITLE    2 SALT\n\
        HETATM   17 ZN  B ZN Q -12C   -100.125-200.250-300.375  0.50 33.25      SEG1ZN2+\n";
    let structure = parse("a.pdb", text);
    assert_eq!((&*structure.title, structure.names.get(0), &*symbols(&structure)), ("A SMALL SALT", "ZN", "Zn"));
    assert_near(structure.positions[0], [-100.125, -200.25, -300.375]);
    let residues = &structure.residues;
    let chains = &structure.chains;
    assert_eq!((residues.names.get(0), residues.numbers[0], residues.insertions[0]), ("ZN", -12, b'C'));
    assert_eq!(
        (chains.names.get(0), chains.segments.get(0), structure.altloc(0), structure.hetero[0]),
        ("Q", "SEG1", b'B', true)
    );
    let values = ["id", "occupancy", "b_factor", "formal_charge"].map(|name| numbers(&structure, name)[0]);
    assert_eq!(values, [17.0, 0.5, 33.25, 2.0]);
}

#[test]
fn fields_that_overflow_are_read() {
    let heads = ["99999  OH2 TIP3W9999 ", "A0000  CA  ALAABA000 ", "*****  OW  SOL  12345", "186a0 MG    MGAA271a "];
    let structure = parse("a.pdb", heads.map(|head| atom(head, 0.0, "")).concat());
    let row =
        |row| (structure.residues.names.get(row), structure.chains.names.get(row), structure.residues.numbers[row]);
    assert_eq!(
        [0, 1, 2, 3].map(row),
        [("TIP3", "W", 9999), ("ALA", "AB", 10_000), ("SOL", "", 12_345), ("MG", "AA", 10_010)]
    );
    assert_eq!(numbers(&structure, "id"), [99_999.0, 100_000.0, 0.0, 100_000.0]);
    assert_refused("a.pdb", &atom(heads[0], 0.0, "")[..50], "line 1: the line ends before its coordinates do");
}

#[test]
fn stated_bonds_are_trusted_unless_they_lead_to_a_symmetry_mate() {
    let links = "\
SSBOND   1 CYS A    1    CYS A    2                          1555   1555  2.03
SSBOND   2 CYS A    1    CYS A    3                          1555   2655  2.03
LINK         SG  CYS A   3                ZN    ZN A   4     1555   1555  2.30\n";
    let heads = ["    1  SG  CYS A   1 ", "    2  SG  CYS A   2 ", "    3  SG  CYS A   3 ", "    4 ZN    ZN A   4 "];
    let atoms: String = heads.iter().zip(0u8..).map(|(head, place)| atom(head, 9.0 * f32::from(place), "")).collect();
    let text = [links, &atoms, "CONECT    2    3    3   77\nEND\n"].concat();
    assert_eq!(bond_list(&parse("a.pdb", text)), "0-1 1=2 2~3");
}

#[test]
fn models_share_the_header_before_them_and_the_bonds_after_them() {
    let model = |x| {
        ["MODEL\n", &atom("    1  C1  LIG A   1 ", x, "C"), &atom("    2  C2  LIG A   1 ", 50.0, "C"), "ENDMDL\n"]
            .concat()
    };
    let cell = "CRYST1   70.000   80.000   90.000  90.00  90.00  90.00 P 21 21 21\n";
    for models in [3, 15_000] {
        let text = [cell, &model(1.0), &model(2.0).repeat(models - 1), "CONECT    1    2\nEND\n"].concat();
        for bytes in [gzip(text.as_bytes()), text.into_bytes()] {
            let folder = crate::Folder::new();
            let progress = Default::default();
            let source = folder.open("a.pdb", bytes).unwrap();
            for frame in [0, 2].map(|frame| source.read(frame, &progress).unwrap()) {
                assert_eq!((&*bond_list(&frame), frame.cell.unwrap().vectors.y_axis.y), ("0-1", 80.0));
            }
            assert_eq!(source.frames(&progress).unwrap(), models);
        }
    }
}

#[test]
fn frames_may_end_in_any_of_the_usual_ways() {
    let line = atom("    1  C1  LIG A   1 ", 0.0, "C");
    for (before, after) in
        [("", "END\n"), ("MODEL        1\n", ""), ("MODEL 10000\n", "TER\nENDMDL\nEND\n"), ("MODEL100000\n", "")]
    {
        let (frames, warnings) = read_all("a.pdb", [before, &line, after].concat().repeat(3));
        assert_eq!((frames.len(), warnings.len()), (3, 0), "{before} {after}");
    }
    assert!(read_all("a.pdb", format!("HEADER    CUT\n{line}")).1[0].contains("may be cut short"));
}

#[test]
fn only_the_cell_of_a_simulation_is_periodic() {
    let periodic = |header: &str| {
        parse("a.pdb", [header, &atom("    1  O   HOH A   1 ", 0.0, "O")].concat()).cell.map(|cell| cell.periodic)
    };
    let cell = "CRYST1   30.000   30.000   30.000  90.00  90.00  90.00 P 1           1\n";
    assert_eq!(periodic(cell), Some(BVec3::TRUE));
    assert_eq!(periodic(&cell.replace("P 1 ", "P 21")), Some(BVec3::FALSE));
    assert_eq!(periodic(&format!("EXPDTA    X-RAY DIFFRACTION\n{cell}")), Some(BVec3::FALSE));
    assert_eq!(periodic(&cell.replace("30.", " 1.")), None);
    assert_eq!(periodic(&cell.replace("30.", " 0.")), None);
}

#[test]
fn assemblies_come_from_remark_350() {
    let remarks = "\
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A,
REMARK 350                    AND CHAINS: C
REMARK 350   BIOMT1   1  0.000000 -1.000000  0.000000       10.00000
REMARK 350   BIOMT2   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        5.00000
REMARK 350 BIOMOLECULE: 2
REMARK 350 APPLY THE FOLLOWING TO CHAINS: B
REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000\n";
    let atoms = ["A", "B", "C"].map(|chain| atom(&format!("    1  CA  GLY {chain}   1 "), 2.0, "C")).concat();
    let (frames, warnings) = read_all("a.pdb", [remarks, &atoms].concat());
    let [assembly] = &frames[0].assemblies[..] else { panic!("the second assembly is damaged") };
    assert_eq!(assembly.parts[0].atoms, [0..1, 2..3]);
    assert_near(
        assembly.parts[0].operators[0].transform_point3(frames[0].positions[0].into()).as_vec3(),
        [10.0, 2.0, 5.0],
    );
    assert!(warnings[0].contains("assembly 2 is left out"));
}

#[test]
fn pqr_may_be_in_columns_or_between_blanks() {
    let text = "\
ATOM      1  N   ALA A   1    -100.125-200.250-300.375 -0.2500 1.8000
ATOM 2 CA ALA B 16A 1999.5 2.0 3.0 0.5 1.9
HETATM100003 O HOH 7 1.0 2.0 3.0 -0.75 1.5
ATOM 4 CA CA C1000 1.0 2.0 3.0 2 1.25\n";
    let structure = parse("a.pqr", text);
    assert_eq!(symbols(&structure), "N C O Ca");
    assert_eq!((&structure.residues.numbers[..], structure.residues.insertions[1]), (&[1, 16, 7, 1000][..], b'A'));
    assert_eq!(structure.chains.names.table(), ["A", "B", "", "C"]);
    assert_eq!((numbers(&structure, "charge"), numbers(&structure, "radius")[3]), (vec![-0.25, 0.5, -0.75, 2.0], 1.25));
    assert_near(structure.positions[0], [-100.125, -200.25, -300.375]);
}

#[test]
fn autodock_types_are_not_elements() {
    let line = |kind| {
        format!(
            "BRANCH 1 2\nATOM      1  X   UNL     1       1.000   2.000   3.000  1.00  0.00    -0.250 {kind}\nENDBRANCH 1 2\n"
        )
    };
    let structure = parse("a.pdbqt", ["A", "NA", "OA", "SA", "HD", "Cl", "CG0", "G0", "Ca"].map(line).concat());
    assert_eq!((&*symbols(&structure), numbers(&structure, "charge")[0]), ("C N O S H Cl C X Ca", -0.25));
}

#[test]
fn a_prediction_is_told_by_its_title_or_its_confidences() {
    let titled =
        |title: &str| parse("a.pdb", format!("TITLE     {title}\n{}", atom("    1  N   GLY A   1 ", 0.0, "N")));
    assert!(titled("ALPHAFOLD MONOMER V2.0 PREDICTION FOR HEMOGLOBIN").is_predicted);
    assert!(!titled("CRYSTAL STRUCTURE PHASED WITH ALPHAFOLD").is_predicted);
    let sites = "data_a\n_atom_site.Cartn_x 0\n_atom_site.Cartn_y 0\n_atom_site.Cartn_z 0\n";
    assert!(
        parse("a.cif", format!("{sites}_ma_qa_metric.type pLDDT\n")).is_predicted
            && !parse("a.cif", sites).is_predicted
    );
}

#[test]
fn numbers_beyond_the_columns_are_read_as_their_writer_meant_them() {
    fn hybrid_36(number: i32, width: u32) -> String {
        let value = number - 10i32.pow(width) + 10 * 36i32.pow(width - 1);
        let digit = |place| char::from_digit((value / 36i32.pow(place) % 36) as u32, 36).unwrap().to_ascii_uppercase();
        (0..width).rev().map(digit).collect()
    }
    let openmm =
        |number, width| format!("{:X}", (number - 10i32.pow(width) + 10 * 16i32.pow(width - 1)) % 16i32.pow(width));
    let vmd = |number, _| format!("{number:x}");
    let check = |overflow: fn(i32, u32) -> String, header: &str, residues: Vec<i32>| {
        let field =
            |number: i32, width| if number < 10i32.pow(width) { number.to_string() } else { overflow(number, width) };
        let line = |&residue: &i32| {
            atom(&format!("{:>5}  O   HOH A{:>4} ", field(residue + 90_000, 5), field(residue, 4)), 0.0, "O")
        };
        let structure = parse("a.pdb", header.to_owned() + &residues.iter().map(line).collect::<String>());
        assert!(structure.residues.numbers[..] == residues[..], "{}", overflow(10_016, 4));
        assert!(numbers(&structure, "id").iter().zip(&residues).all(|(&id, residue)| id as i32 == residue + 90_000));
    };
    for overflow in [hybrid_36, openmm, vmd] {
        check(overflow, "", (9990..42_000).collect());
        check(overflow, "", (9998..10_003).collect());
        check(overflow, "", (10_008..10_040).collect());
    }
    check(openmm, "REMARK   1 CREATED WITH OPENMM 8.1\n", vec![5, 10_016, 20_000]);
    check(hybrid_36, "", vec![5, 10_036, 10_072]);
    // Decimal numbers that wrap, or start again, stay as they are.
    let lines = [9999, 0, 1, 2709, 2710].map(|residue| atom(&format!("    1  O   HOH A{residue:4} "), 0.0, "O"));
    assert_eq!(parse("a.pdb", lines.concat()).residues.numbers[..], [9999, 0, 1, 2709, 2710]);
}

#[test]
fn extra_points_and_old_labels_are_no_elements() {
    let line =
        |name: &str, tail: &str| atom(&format!("    1 {name} HOH A   1 "), 0.0, "")[..72].to_owned() + tail + "\n";
    let lines = [line(" HX ", "    EP"), line(" O  ", "1ABCB  5"), line(" O  ", "1ABCF 12"), line(" O  ", "SEG1B 2+")];
    assert_eq!(symbols(&parse("a.pdb", lines.concat())), "X O O B");
}

#[test]
fn pasted_lines_are_read_whatever_their_blanks() {
    let cell = "CRYST1   10.000   20.000   30.000  90.00  90.00  90.00 P 1\n";
    let lines = [1, 2, 3].map(|id| atom(&format!("    {id}  O   HOH A   {id} "), id as f32, "O"));
    let expected = parse("a.pdb", cell.to_owned() + &lines.concat());
    let pasted = [lines[1].replace(' ', "\u{a0}"), lines[1].replace("  ", " \u{a0}"), format!("  {}", lines[1])];
    for line in pasted {
        assert_eq!(parse("a.pdb", [&*cell.replace(' ', "\u{a0}"), &lines[0], &line, &lines[2]].concat()), expected);
    }
    let latin_1 = (cell.to_owned() + &lines.concat())
        .bytes()
        .map(|byte| if byte == b' ' { 0xa0 } else { byte })
        .collect::<Vec<_>>();
    assert_eq!(parse("a.pdb", latin_1), expected);
    assert_refused("a.pdb", lines[0].clone() + &lines[1].replace("2.000", "2.x00").replace(' ', "\u{a0}"), "line 2: ");
}

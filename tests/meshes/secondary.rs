//! Helices and strands. The answers for whole peptides are those of mkdssp 4.2.2.

use glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::analysis::{secondary_structure, secondary_structure_with_turns};
use lozenge::formats;
use lozenge::model::{Cell, Secondary, Structure};

use crate::polymers::{ALPHA, BETA, POLYPROLINE, Residue, atom_lines, hairpin, only, parse, peptide, protein, wrapped};

fn letters(structure: &Structure) -> String {
    secondary_structure(structure).unwrap().into_iter().map(Secondary::three_state).map(letter).collect()
}

fn all_letters(structure: &Structure) -> String {
    secondary_structure_with_turns(structure).unwrap().into_iter().map(letter).collect()
}

fn letter(kind: Secondary) -> char {
    match kind {
        Secondary::Loop => '-',
        Secondary::Helix => 'H',
        Secondary::Strand => 'E',
        Secondary::Helix310 => 'G',
        Secondary::HelixPi => 'I',
        Secondary::Bridge => 'B',
        Secondary::Turn => 'T',
    }
}

/// Two parallel strands, in chains of their own.
fn sheet() -> Vec<Residue> {
    let strand = peptide(&[[-119.0, 113.0]; 7]);
    let along = (strand[5][1].1 - strand[1][1].1).normalize();
    let across = (strand[3][3].1 - strand[3][2].1).reject_from(along).normalize() * 4.85;
    let moved = strand.iter().map(|atoms| atoms.iter().map(|&(name, position)| (name, position + across)).collect());
    strand.iter().cloned().chain(moved).collect()
}

#[test]
fn hydrogen_bonds_tell_helices_of_three_pitches() {
    for (torsions, kind) in [(ALPHA, "H"), ([-49.0, -26.0], "G"), ([-57.0, -70.0], "I")] {
        assert_eq!(all_letters(&protein(&peptide(&[torsions; 12]))), format!("-{}-", kind.repeat(10)));
        assert_eq!(letters(&protein(&peptide(&[torsions; 12]))), "-HHHHHHHHHH-", "{torsions:?}");
    }
    assert_eq!(letters(&protein(&peptide(&[POLYPROLINE; 8]))), "--------");
}

#[test]
fn a_strand_needs_a_partner() {
    assert_eq!(letters(&protein(&hairpin())), "-EEEEE--EEEEE-");
    assert_eq!(letters(&protein(&hairpin()[..7])), "-------");
}

#[test]
fn parallel_strands_pair_across_chains() {
    assert_eq!(letters(&protein(&sheet())), "-EEEEE--EEEEE-");
}

#[test]
fn turns_and_bridges_are_told_from_coil_even_where_the_file_states_the_rest() {
    assert_eq!(all_letters(&protein(&hairpin())), "-EEEEETTEEEEE-");
    assert_eq!(all_letters(&protein(&hairpin()[4..10])), "-BTTB-");
    let header = "HELIX    1   1 ALA A    1  ALA A    2  5\nHELIX    2   2 ALA A   13  ALA A   14  3\n";
    assert_eq!(all_letters(&parse(&(header.to_owned() + &atom_lines("ALA", &hairpin())))), "GG----TT----II");
}

#[test]
fn nothing_changes_when_a_periodic_system_is_shifted_and_wrapped() {
    let mut random = fastrand::Rng::with_seed(7);
    for residues in [peptide(&[ALPHA; 30]), hairpin(), sheet()] {
        for structure in [protein(&residues), protein(&only("CA", residues))] {
            let expected = all_letters(&structure);
            assert!(expected.contains(['H', 'E']));
            for _ in 0..40 {
                let mut triple = || DVec3::new(random.f64(), random.f64(), random.f64());
                let cell = Cell::from_parameters(triple() * 10.0 + 40.0, triple() * 30.0 + 75.0, BVec3::TRUE).unwrap();
                assert_eq!(all_letters(&wrapped(&structure, cell, triple() * 20.0 - 10.0)), expected);
            }
        }
    }
}

#[test]
fn a_chain_has_no_hydrogen_bonds_to_its_own_image() {
    let sheet = sheet();
    let across = (sheet[7][1].1 - sheet[0][1].1).as_dvec3();
    let (along, up) = across.normalize().any_orthonormal_pair();
    let cell = Cell::new(DVec3::ZERO, DMat3::from_cols(across, along * 60.0, up * 60.0), BVec3::TRUE);
    assert_eq!(letters(&Structure { cell, ..protein(&sheet[..7]) }), "-------");
}

#[test]
fn proline_gives_no_hydrogen_and_no_helix_spans_a_gap() {
    let mut helix = peptide(&[ALPHA; 15]);
    assert_eq!(letters(&parse(&atom_lines("PRO", &helix))), "-".repeat(15));
    helix[7].clear();
    assert_eq!(letters(&protein(&helix)), "-HHHHH--HHHHH-");
}

#[test]
fn alpha_carbons_alone_are_enough() {
    assert_eq!(letters(&protein(&only("CA", peptide(&[ALPHA; 12])))), "-HHHHHHHHHH-");
    assert_eq!(letters(&protein(&only("CA", peptide(&[BETA; 12])))), "-".repeat(12));
    let hairpin = letters(&protein(&only("CA", hairpin())));
    assert_eq!((&hairpin[1..5], &hairpin[6..8], &hairpin[9..13]), ("EEEE", "--", "EEEE"));
}

#[test]
fn a_pdb_file_has_the_last_word() {
    let header = "HELIX    1   1 ALA A   -4  ALA A    3  1\n\
                  HELIX    2   2 ALA A    4  ALA A    6 10\n\
                  HELIX    3   3 ALA B    4  ALA B    6  1\n\
                  SHEET    1   A 2 ALA A   7  ALA A   9  0\n";
    let atoms = atom_lines("ALA", &peptide(&[ALPHA; 10]));
    assert_eq!(letters(&parse(&format!("{header}{atoms}"))), "HHH---EEE-");
    // A header that is about other chains says nothing.
    assert_eq!(letters(&parse(&format!("{header}{}", atoms.replace(" A ", " C ")))), "-HHHHHHHH-");
}

#[test]
fn so_has_an_mmcif_file() {
    let range = |category: &str| {
        ["beg_auth_asym_id", "beg_auth_seq_id", "end_auth_asym_id", "end_auth_seq_id"]
            .map(|item| format!("_{category}.{item}\n"))
            .concat()
    };
    let mut text = format!(
        "data_x\nloop_\n_struct_conf.conf_type_id\n{}HELX_P A 1 A 3\nTURN_TY1_P A 4 A 4\nSTRN A 5 A 6\nHELX_LH_PP_P A 7 A 8\n\
         loop_\n_struct_sheet_range.id\n{}1 A 9 A 10\nloop_\n",
        range("struct_conf"),
        range("struct_sheet_range"),
    );
    let items = [
        "type_symbol",
        "label_atom_id",
        "label_comp_id",
        "auth_asym_id",
        "auth_seq_id",
        "Cartn_x",
        "Cartn_y",
        "Cartn_z",
    ];
    text.extend(items.map(|item| format!("_atom_site.{item}\n")));
    text.extend((1..=11).map(|number| format!("C CA GLY A {number} {} 0 0\n", 3.8 * number as f32)));
    assert_eq!(letters(&formats::parse("x.cif", text.as_bytes()).unwrap()), "HHH-EE--EE-");
}

#[test]
fn coincident_atoms_have_none() {
    let mut collapsed = protein(&peptide(&[ALPHA; 50]));
    collapsed.positions.fill(Vec3::ONE);
    assert_eq!(letters(&collapsed), "-".repeat(50));
}

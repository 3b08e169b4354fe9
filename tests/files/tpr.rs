//! TPR files: two that GROMACS has made of the topologies in `gromacs`, and the versions of the format.

use fastrand::Rng;
use glam::{BVec3, DMat3, DVec3};
use lozenge::formats::Format;
use lozenge::model::{Element, Structure};
use lozenge::select::Expression;

use crate::corrupt::corrupted;
use crate::properties::assert_sound;
use crate::writers::Sample;
use crate::writers::run_files::{TPR_2016, TPR_2026, tpr};
use crate::{assert_near, assert_refused, bond_list, gzip, numbers, parse, read_all, symbols};

const SOLUTION: &[u8] = include_bytes!("gromacs/solution.tpr");
const BEADS: &[u8] = include_bytes!("gromacs/beads.tpr");

fn selected(structure: &Structure, text: &str) -> Vec<usize> {
    Expression::parse(text).unwrap().evaluate(structure).unwrap().iter().collect()
}

fn residues(structure: &Structure) -> Vec<String> {
    (0..structure.residue_count()).map(|residue| structure.residue_title(residue)).collect()
}

#[test]
fn the_atoms_are_those_of_the_molecules_in_their_order() {
    let (frames, warnings) = read_all("a.tpr", SOLUTION);
    let structure = &frames[0];
    assert_eq!((frames.len(), warnings.len(), &*structure.title), (1, 0, "Methanol in water"));
    assert_eq!(symbols(structure), "O H H X O H H X C H H H O H O H H X K");
    assert_eq!(residues(structure), ["SOL 1", "SOL 2", "MOH 3", "SOL 4", "K 5"]);
    assert_eq!(numbers(structure, "charge")[6..10], [0.52, -1.04, 0.25, 0.0]);
    assert_eq!(numbers(structure, "mass")[17..], [0.0, 39.098]);
    assert_eq!(selected(structure, "name MW"), [3, 7, 17]);
    assert_eq!(selected(structure, "type OH"), [0, 4, 12, 14]);
    assert_eq!(selected(structure, "mol 4 or segi Potassium"), [14, 15, 16, 17, 18]);
    structure.positions.iter().zip(0..).for_each(|(&found, atom)| assert_near(found, [atom as f32, 5.0, 2.5]));
    assert_eq!(structure.cell.unwrap().vectors, DMat3::from_diagonal(DVec3::new(40.0, 50.0, 60.0)));
}

#[test]
fn constraints_are_bonds_unless_they_fix_an_angle() {
    assert_eq!(bond_list(&parse("a.tpr", SOLUTION)), "0-1 0-2 4-5 4-6 8-9 8-10 8-11 8-12 12-13 14-15 14-16");
}

#[test]
fn beads_have_no_elements_and_their_elastic_network_is_no_bonds() {
    let structure = parse("a.tpr", BEADS);
    assert_eq!(structure.elements, [Element::X; 13]);
    assert_eq!(structure.radius(0), 2.35);
    assert_eq!(bond_list(&structure), "0-1 0-2 1-5 2-3 3-4 4-5 6-7 6-8 7-11 8-9 9-10 10-11");
    assert_eq!(residues(&structure)[3..], ["CYS 10", "CYS 7", "GLY 8", "GLY 9", "CYS 10", "ION 11"]);
    assert_eq!(selected(&structure, "chain B"), [6, 7, 8, 9, 10, 11]);
    assert_eq!(structure.cell.unwrap().periodic, BVec3::new(true, true, false));
}

#[test]
fn both_layouts_and_both_precisions_give_the_same() {
    let sample = Sample::new(Format::TPR, 4, 1, &mut Rng::with_seed(1));
    let read = |version, is_double| read_all("a.tpr", tpr(&sample.frames[0], version, is_double));
    let expected = read(TPR_2026, false);
    assert!(read(TPR_2026, true) == expected && read(TPR_2016, false) == expected && read(TPR_2016, true) == expected);

    let (frames, warnings) = read(TPR_2026 + 1, false);
    assert!(frames == expected.0 && warnings[0].contains("as if it were from GROMACS 2026"));
    assert_refused("a.tpr", tpr(&sample.frames[0], TPR_2016 - 7, false), "gmx editconf");
}

#[test]
fn the_checksum_after_the_parameters_is_tested() {
    let mut packed = gzip(&[SOLUTION, &[0; 1 << 20]].concat());
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refused("a.tpr.gz", packed, "its checksum is wrong");
}

#[test]
fn a_corrupt_file_of_gromacs_gives_sound_atoms_or_an_error() {
    let mut random = Rng::with_seed(1);
    for clean in [SOLUTION, BEADS] {
        let outcomes = (0..1000).map(|_| lozenge::formats::parse("a.tpr", &corrupted(clean, &mut random)));
        assert!((100..900).contains(&outcomes.flatten().inspect(assert_sound).count()));
    }
}

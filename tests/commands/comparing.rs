//! Files laid on each other by sequence and by shape, against motions and pairs that are known.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use lozenge::app::MessageKind;
use lozenge::scene::{AlignmentQuality, Colouring, PairRun, Scene};

use crate::{Desk, Viewer};

const AMINO_ACIDS: &str = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL";

#[derive(Clone, Copy)]
pub struct Residue {
    name: &'static str,
    position: Vec3,
}

/// A compact chain of random residues, whose steps have a length.
fn random_chain(seed: u64, length: usize, names: &'static str, step: f32) -> Vec<Residue> {
    let mut random = Rng::with_seed(seed);
    let names: Vec<_> = names.split(' ').collect();
    let mut position = Vec3::ZERO;
    let mut direction = Vec3::X;
    let next = |_| {
        let turn = vec3(random.f32(), random.f32(), random.f32()) - 0.5;
        direction = (direction + 1.6 * turn - position / (25.0 * step)).normalize();
        position += step * direction;
        Residue { name: names[random.usize(..names.len())], position }
    };
    (0..length).map(next).collect()
}

pub fn protein(seed: u64, length: usize) -> Vec<Residue> {
    random_chain(seed, length, AMINO_ACIDS, 3.8)
}

fn moved(chain: &[Residue], motion: Affine3A) -> Vec<Residue> {
    chain.iter().map(|&residue| Residue { position: motion.transform_point3(residue.position), ..residue }).collect()
}

fn elsewhere(chain: &[Residue]) -> Vec<Residue> {
    moved(chain, Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), vec3(70.0, -40.0, 25.0)))
}

/// Elsewhere, and with the residues from 80 on shifted by 6 Å.
pub fn hinged(chain: &[Residue]) -> Vec<Residue> {
    elsewhere(&[&chain[..80], &moved(&chain[80..], Affine3A::from_translation(6.0 * Vec3::Z))].concat())
}

pub fn pdb(chains: &[&[Residue]]) -> String {
    let mut text = String::new();
    for (chain, residues) in ('A'..).zip(chains) {
        for (number, Residue { name, position: Vec3 { x, y, z } }) in (1..).zip(*residues) {
            let atom = if name.len() == 1 { "C4'" } else { "CA" };
            let identity = format!("ATOM  {number:5}  {atom:<3} {name:>3} {chain}{number:4}");
            text += &format!("{identity}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00           C\n");
        }
    }
    text + "END\n"
}

fn open(desk: &Desk, fixed: &[&[Residue]], mobile: &[&[Residue]]) -> Viewer {
    desk.write("fixed.pdb", pdb(fixed));
    desk.write("mobile.pdb", pdb(mobile));
    desk.open(&["fixed.pdb", "mobile.pdb"])
}

fn quality(scene: &Scene) -> AlignmentQuality {
    scene.document.files[1].alignment.as_ref().unwrap().quality.unwrap()
}

fn rmsd(viewer: &mut Viewer, selections: &str) -> f64 {
    viewer.said(&format!("rms_cur {selections}"), MessageKind::Output).split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn align_fits_the_part_that_has_not_moved_across_a_deletion() {
    let desk = Desk::new();
    let fixed = protein(1, 120);
    let mut mobile = hinged(&fixed);
    mobile.drain(30..35);
    let mut viewer = open(&desk, &[&fixed], &[&mobile]);
    let scene = viewer.run("align mobile, fixed");
    let runs = [PairRun { mobile: 0, target: 0, length: 30 }, PairRun { mobile: 30, target: 35, length: 85 }];
    assert_eq!(scene.document.files[1].alignment.as_ref().unwrap().pairing.runs, runs);
    let found = quality(&scene);
    let d0 = 1.24 * 105f64.cbrt() - 1.8;
    assert_eq!((found.kept, found.pairs), (75, 115));
    assert!((found.rmsd_of_all - 6.0 * (40f64 / 115.0).sqrt()).abs() < 0.01);
    assert!(found.rmsd < 0.002 && (found.tm_score - (75.0 + 40.0 / (1.0 + 36.0 / (d0 * d0))) / 120.0).abs() < 1e-3);
    assert_eq!(rmsd(&mut viewer, "mobile and resi 76-115, fixed and resi 81-120"), 6.0);

    // The same again from where it lies now, and on a target that has been moved.
    viewer.run("rotate x, 40, fixed; translate 9 9 9, fixed; align mobile, fixed");
    assert!(rmsd(&mut viewer, "mobile and resi 1-30, fixed and resi 1-30") < 0.002);
    assert!(viewer.run("translate 1 0 0, fixed").document.files[1].alignment.as_ref().unwrap().quality.is_none());
}

#[test]
fn the_like_chains_of_an_oligomer_are_paired_by_their_places() {
    let desk = Desk::new();
    let subunit = moved(&protein(2, 60), Affine3A::from_translation(30.0 * Vec3::X));
    let ring = [0.0, 1.0, 2.0].map(|third| moved(&subunit, Affine3A::from_rotation_z(third * 2.094)));
    let partner = moved(&protein(3, 40), Affine3A::from_translation(vec3(30.0, 0.0, 30.0)));
    let [first, second, third] = &ring;
    let shuffled = [&partner, third, second, first].map(|chain| elsewhere(chain));
    let mut viewer = open(&desk, &[first, second, third, &partner], &shuffled.each_ref().map(Vec::as_slice));
    let found = quality(&viewer.run("align mobile, fixed"));
    assert!(found.kept == 220 && found.rmsd < 0.002 && found.tm_score > 0.999, "{found}");
}

#[test]
fn super_finds_a_shape_under_another_sequence_with_noise_and_an_insertion() {
    for (names, step) in [(AMINO_ACIDS, 3.8), ("A C G U", 6.0)] {
        let desk = Desk::new();
        let fixed = random_chain(4, 110, names, step);
        let mut mobile = random_chain(5, 110, names, step);
        let mut random = Rng::with_seed(6);
        for (residue, model) in mobile.iter_mut().zip(&fixed) {
            residue.position = model.position + vec3(random.f32(), random.f32(), random.f32()) - 0.5;
        }
        let insertion = moved(&random_chain(7, 25, names, step), Affine3A::from_translation(90.0 * Vec3::Y));
        mobile.splice(50..50, insertion);
        let mut viewer = open(&desk, &[&fixed], &[&elsewhere(&mobile)]);
        let found = quality(&viewer.run("super mobile, fixed"));
        // Uniform noise of 1 Å along each axis has an RMSD of 0.5 Å.
        assert!(found.kept == 110 && (found.rmsd - 0.5).abs() < 0.05, "{found}");
        assert!(rmsd(&mut viewer, "mobile and resi 76-135, fixed and resi 51-110") < 0.6);
        assert!(quality(&viewer.run("matrix_reset mobile; alignto")).tm_score > 0.95);
    }
}

#[test]
fn what_cannot_be_compared_is_refused_with_its_cause() {
    let desk = Desk::new();
    let mut viewer = open(&desk, &[&protein(8, 200)], &[&protein(9, 200), &random_chain(10, 30, "A C G U", 6.0)]);
    viewer.refuses("align mobile, fixed", "sequences are unrelated");
    viewer.refuses("super mobile, fixed", "shapes are unrelated");
    for command in ["align", "super"] {
        viewer.refuses(&format!("{command} mobile and chain B, fixed"), "do not both have");
        viewer.refuses(&format!("{command} mobile and chain Z, fixed"), "selects no atoms");
        viewer.refuses(&format!("{command} mobile, fixed and resi 1-2"), "fewer than 3");
        viewer.refuses(&format!("{command} mobile, all"), "must be in one file");
        viewer.refuses(&format!("{command} mobile and chain A, mobile and chain B"), "copy twin, mobile");
    }
    viewer.refuses("rms_cur mobile, fixed", "mobile has 230, and fixed has 200");
    viewer.refuses("rms_cur none, fixed", "selects no atoms");
    viewer.refuses("color deviation", "none of these atoms has been aligned");
}

#[test]
fn deviations_colour_as_the_same_values_in_a_column_do_and_follow_a_move() {
    let desk = Desk::new();
    let fixed = protein(1, 120);
    let mut viewer = open(&desk, &[&fixed], &[&hinged(&fixed)]);
    viewer.run("alignto; as spheres; disable mobile; set look, plain; set legends, off; zoom fixed");
    let by_deviation = viewer.picture("spectrum deviation, turbo, fixed, 1, 5");
    viewer.run("save $/aligned.lozenge");
    let by_number = viewer.picture("spectrum resi, turbo, fixed, 80, 81");
    assert!(by_deviation == by_number);
    assert!(desk.open(&["aligned.lozenge"]).picture("") == by_number);
    let all_far = viewer.picture("spectrum resi, turbo, fixed, -2, -1");
    assert!(viewer.picture("spectrum deviation, turbo, fixed, 1, 5; translate 50 0 0, mobile") == all_far);
    assert!(viewer.picture("delete mobile") != all_far);
}

#[test]
fn a_copy_lies_where_its_original_does_in_a_colour_of_its_own() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro", "density.mrc"]);
    let scene = viewer.run("whole; fit run and name CA; rotate y, 30, run; frame 5; copy run; copy other, run");
    assert_eq!(rmsd(&mut viewer, "run, run_5"), 0.0);
    let colourings = |file: usize| {
        let id = scene.document.files[file].id;
        scene.document.layers.iter().find(|layer| layer.file == id).unwrap().colouring.clone()
    };
    assert!(
        matches!([1, 2].map(colourings), [Colouring::Uniform(first), Colouring::Uniform(second)] if first != second)
    );
    let Colouring::Uniform(own) = colourings(2) else { unreachable!() };
    assert_eq!(viewer.run("as sticks, other").document.layers.last().unwrap().colouring, Colouring::Carbons(own));
    let scene = viewer.run("frame 0; matrix_copy run, density");
    assert_eq!(Vec::from_iter(scene.files.iter().map(|file| file.frame)), [0, 5, 5]);
    assert_eq!(scene.document.maps[0].transform, scene.document.files[0].transform);
}

//! Crystal mates, non-crystallographic symmetry and biological units.

use glam::{DAffine3, DVec3, IVec3, Vec3, dvec3};
use lozenge::app::MessageKind;
use lozenge::formats;
use lozenge::model::parse_operator;
use lozenge::scene::Scene;

use crate::crystals::Crystal;
use crate::{Desk, fixtures};

/// The operators of all images that lie around a model in a cube of 40 Å.
fn images(operators: &[&str]) -> Vec<DAffine3> {
    let to_space = DAffine3::from_scale(DVec3::splat(40.0));
    let mut images = Vec::new();
    for (number, operator) in operators.iter().map(|text| parse_operator(text).unwrap()).enumerate() {
        let shifts = (0..343).map(|index| IVec3::new(index % 7, index / 7 % 7, index / 49) - 3);
        for shift in shifts.filter(|&shift| number > 0 || shift != IVec3::ZERO) {
            images.push(to_space * DAffine3::from_translation(shift.as_dvec3()) * operator * to_space.inverse());
        }
    }
    images
}

/// How near each image of the protein comes to its ligand, least first.
fn distances() -> Vec<f64> {
    let Crystal { operators, atoms, omitted, .. } = Crystal::of_protein();
    let mut distances = Vec::new();
    for operator in images(operators) {
        let image = atoms.iter().map(|&atom| operator.transform_point3(atom));
        distances.push(image.flat_map(|at| omitted.iter().map(move |atom| atom.distance(at))).fold(f64::MAX, f64::min));
    }
    distances.sort_by(f64::total_cmp);
    distances
}

#[test]
fn mates_are_those_of_a_full_search_and_can_be_measured() {
    let desk = Desk::new();
    let distances = distances();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("set look, plain; rotate y, 40, protein_1; translate 3 9 -7, protein_1");
    for cutoff in [0.5, 14.0, 25.0] {
        let count = distances.iter().filter(|&&distance| distance <= cutoff).count();
        let said = viewer.said(&format!("symexp mates, protein_1, organic, {cutoff}"), MessageKind::Output);
        assert!(said.contains(&format!("mates: {count} crystal mate")), "{said}, and not {count}");
    }
    let scene = viewer.run("clearance protein_1 and organic, mates; clearance protein_1 and organic @0, mates @3");
    for (reading, expected) in scene.readings.iter().zip([distances[0], distances[3]]) {
        assert!((reading.value.unwrap() - expected).abs() < 0.01, "{:?} is not {expected}", reading.value);
    }
    let near = |cutoff: f64| format!("select mates within {cutoff} of (protein_1 and organic)");
    assert!(viewer.run(&near(distances[0] - 0.02)).files[1].selected.is_empty());
    assert!(!viewer.run(&near(distances[0] + 0.02)).files[1].selected.is_empty());
    let saved = viewer.picture("assembly 1; reset; save $/mates.lozenge");
    assert!(desk.open(&["mates.lozenge"]).picture("") == saved);
    assert_eq!(viewer.run("delete mates").files.len(), 1);

    viewer.run("load $/ribbons.pdb, plain");
    viewer.refuses("symexp mates, plain, plain, 5", "no cell");
    viewer.refuses("symexp mates, protein_1, resi 999, 5", "selects no atoms");
    viewer.refuses("symexp mates, protein_1, organic, 900", "smaller cutoff");
    viewer.refuses("symexp plain, protein_1, organic, 20", "is taken");
}

#[test]
fn a_written_model_keeps_its_space_group() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    for name in ["copy.pdb", "copy.cif"] {
        viewer.run(&format!("save $/{name}, all"));
        assert_eq!(desk.open(&[name]).run("").files[0].structure.crystal.space_group, "P 21 21 21");
    }
}

#[test]
fn a_stated_origin_moves_the_mates() {
    let desk = Desk::new();
    let scale = |row: usize| {
        let Vec3 { x, y, z } = Vec3::AXES[row] / 40.0;
        format!("SCALE{}    {x:10.6}{y:10.6}{z:10.6}     {:10.5}\n", row + 1, if row == 0 { 0.1 } else { 0.0 })
    };
    let cell = "CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 P 1 2 1\n";
    let atom = "HETATM    1 ZN    ZN A   1      -3.000   0.000   0.000  1.00  0.00          ZN\n";
    desk.write("ion.pdb", [cell, &(0..3).map(scale).collect::<String>(), atom].concat());
    let scene = desk.open(&["ion.pdb"]).run("symexp mates, ion_1, all, 5; distance ion_1, mates");
    assert!((scene.readings[0].value.unwrap() - 2.0).abs() < 1e-3);
}

#[test]
fn ncs_makes_the_copies_that_the_file_lacks() {
    let matrix = |number: usize, shift: f32, given: &str| {
        let row = |row: usize| {
            let Vec3 { x, y, z } = Vec3::AXES[row];
            format!("MTRIX{} {number:3}{x:10.6}{y:10.6}{z:10.6}     {shift:10.5}    {given}\n", row + 1)
        };
        (0..3).map(row).collect::<String>()
    };
    let pdb = [matrix(1, 0.0, ""), matrix(2, 7.0, "1"), matrix(3, 9.0, ""), fixtures::ribbons()].concat();
    let items = (1..=3).flat_map(|row| (1..=3).map(move |column| format!("matrix[{row}][{column}]")));
    let items = items.chain((1..=3).map(|row| format!("vector[{row}]"))).chain(["id".into(), "code".into()]);
    let cif = format!(
        "data_x\nloop_\n{}1 0 0 0 1 0 0 0 1 7 7 7 1 given\n1 0 0 0 1 0 0 0 1 9 9 9 2 generate\n\
        loop_\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\nC 0 0 0\n",
        items.map(|item| format!("_struct_ncs_oper.{item}\n")).collect::<String>()
    );
    let shifts = |name: &str, text: &str| {
        let parts = formats::parse(name, text.as_bytes()).unwrap().copies(Some("ncs"), [1; 3]).unwrap();
        Vec::from_iter(parts[0].operators.iter().map(|operator| operator.translation))
    };
    assert_eq!(shifts("a.pdb", &pdb), [DVec3::ZERO, dvec3(9.0, 9.0, 9.0)]);
    assert_eq!(shifts("a.cif", &cif), [DVec3::ZERO, dvec3(9.0, 9.0, 9.0)]);
    assert_eq!(shifts("a.pdb", &fixtures::ribbons()), [DVec3::ZERO]);
}

#[test]
fn the_models_of_a_biological_unit_are_one_frame() {
    let desk = Desk::new();
    let ribbons = fixtures::ribbons();
    let (header, atoms) = ribbons.trim_end_matches("END\n").split_once('\n').unwrap();
    let moved = atoms.replace("  20.000", "  60.000");
    desk.write("unit.pdb2", format!("{header}\nMODEL        1\n{atoms}ENDMDL\nMODEL        2\n{moved}ENDMDL\nEND\n"));
    let mut viewer = desk.open(&["unit.pdb2"]);
    let scene = viewer.run("select segi 2 and ss S and y > 50");
    assert_eq!((scene.atoms(), scene.files[0].selected.count()), (38, 8));
    viewer.refuses("frame 1", "no frame 1");
    assert_eq!(viewer.run("delete all; load $/unit.pdb2, format=pdb; frame 1").atoms(), 19);
}

#[test]
fn selections_and_pairs_by_distance_see_every_mate() {
    let desk = Desk::new();
    let Crystal { operators, atoms, omitted, .. } = Crystal::of_protein();
    let cutoff = distances()[3] + 0.5;
    let mut pairs = 0;
    let mut near = vec![false; atoms.len()];
    for operator in images(operators) {
        for (index, &atom) in atoms.iter().enumerate() {
            let count = omitted.iter().filter(|own| own.distance(operator.transform_point3(atom)) <= cutoff).count();
            pairs += count;
            near[index] |= count > 0;
        }
    }
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("select drug, organic; symexp mates, protein_1, drug, 25; rotate x, 70, protein_1");
    let scene = viewer.run(&format!("select mates within {cutoff} of drug; distance d, drug, mates, {cutoff}"));
    assert!((0..atoms.len()).filter(|&index| near[index]).eq(scene.files[1].selected.iter()));
    assert!(scene.readings[0].text.ends_with(&format!(" {pairs} pairs")), "{}, not {pairs}", scene.readings[0].text);
}

#[test]
fn a_site_is_the_same_with_mates_and_without() {
    let desk = Desk::new();
    let alone = desk.open(&["protein.pdb"]).run("site resn LIG");
    let among_mates = desk.open(&["protein.pdb"]).run("symexp mates, protein_1, organic, 25; site resn LIG");
    assert!(!alone.readings[0].interactions.is_empty());
    assert_eq!(alone.readings[0].interactions, among_mates.readings[0].interactions);
    assert!(alone.document.view.pose.target.distance(among_mates.document.view.pose.target) < 1e-6);
}

#[test]
fn mates_follow_their_model_until_it_is_closed() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("load $/protein.pdb, other; rotate z, 50, other; translate 70 0 9, other");
    viewer.run("symexp mates, protein_1, protein_1 and organic, 25; clearance protein_1 and organic @0, mates @2");
    let is_in_crystal = |scene: &Scene| (scene.readings[0].value.unwrap() - distances()[2]).abs() < 0.01;
    for line in ["rotate y, 30, protein_1; scene turned, store", "super protein_1, other", "scene turned"] {
        assert!(is_in_crystal(&viewer.run(line)), "{line}");
    }
    viewer.refuses("translate 1 0 0, mates", "move with their model");
    viewer.refuses("fit polymer", "cannot both have crystal mates");
    viewer.run("save $/mates.lozenge");
    assert!(is_in_crystal(&desk.open(&["mates.lozenge"]).run("matrix_copy other, protein_1")));
    viewer.run("delete protein_1; translate 1 0 0, mates");
}

#[test]
fn the_periodic_images_of_a_run_keep_to_its_frame() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    viewer.run("load $/run.gro, twin; symexp images, twin, twin, 30");
    let scene = viewer.run("frame 5, twin; distance d, twin and index 0, images and index 0");
    assert_eq!(Vec::from_iter(scene.files.iter().map(|file| file.frame)), [0, 5, 5]);
    assert!((scene.readings[0].value.unwrap() - f64::from(fixtures::EDGE)).abs() < 0.01);
}

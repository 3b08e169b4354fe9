//! Bond perception, against a search of all pairs and against known chemistry.

use fastrand::Rng;
use glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::analysis::{self, CellList, IndexedPoint};
use lozenge::model::{Cell, Element, Structure};
use lozenge::progress::Progress;

use crate::pdb::atom;
use crate::{bond_list, parse};

fn perceived(atoms: &str) -> String {
    bond_list(&parse("a.xyz", format!("{}\n\n{}", atoms.split(',').count(), atoms.replace(',', "\n"))))
}

fn point(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32())
}

#[test]
fn the_grid_misses_no_neighbour_in_any_shape() {
    let mut random = Rng::with_seed(5);
    for size in
        [Vec3::splat(20.0), Vec3::new(3000.0, 2.0, 2.0), Vec3::new(2.0, 2.0, 3000.0), Vec3::new(90.0, 90.0, 0.0)]
    {
        for outlier in [0.0, -1e9] {
            let mut points: Vec<IndexedPoint> =
                (0..700).map(|index| IndexedPoint { position: (point(&mut random) - 0.5) * size, index }).collect();
            points[0].position += outlier;
            let grid = CellList::new(&points, 3.0).unwrap();
            for center in points.iter().map(|point| point.position + 1.0) {
                let radius = random.f32() * 12.0;
                let mut found = vec![false; points.len()];
                grid.candidates(center, radius, |points| {
                    points.iter().for_each(|point| found[point.index as usize] = true)
                });
                assert!(
                    points.iter().all(|point| found[point.index as usize] || point.position.distance(center) > radius)
                );
            }
        }
    }
}

#[test]
fn bonds_in_a_tilted_box_are_those_of_all_pairs_and_images() {
    let mut random = Rng::with_seed(6);
    for periodic in [BVec3::TRUE, BVec3::new(true, false, true), BVec3::FALSE] {
        let vectors = DMat3::from_cols_array(&[14.0, 0.0, 0.0, 5.0, 12.0, 0.0, -4.0, 3.0, 11.0]);
        let distance = |a: Vec3, b: Vec3| {
            let steps = vectors.inverse() * (a - b).as_dvec3();
            (vectors * (steps - steps.round() * DVec3::from(periodic))).length() as f32
        };
        let mut positions: Vec<Vec3> = Vec::new();
        while positions.len() < 250 {
            let place = (vectors * (point(&mut random).as_dvec3() * DVec3::new(3.0, 1.0, 1.0) - 1.0)).as_vec3();
            positions.extend(positions.iter().all(|&other| distance(place, other) > 1.0).then_some(place));
        }
        let elements: Vec<Element> =
            positions.iter().map(|_| [Element::C, Element::O, Element::S][random.usize(..3)]).collect();
        let longest = |a: usize, b: usize| elements[a].covalent_radius() + elements[b].covalent_radius() + 0.4;
        let pairs = (0..250).flat_map(|a| (a + 1..250).map(move |b| (a, b)));
        let expected: Vec<_> = pairs.filter(|&(a, b)| distance(positions[a], positions[b]) < longest(a, b)).collect();

        let cell = Cell::new(DVec3::ONE, vectors, periodic);
        let structure =
            Structure { positions: positions.clone().into(), elements: elements.clone(), cell, ..Structure::default() };
        let mut bonds = analysis::bonds(&structure, &Progress::default()).unwrap();
        bonds.sort();
        assert!(expected.len() > 50 && bonds.len() == expected.len());
        for (bond, (a, b)) in bonds.into_iter().zip(expected) {
            assert_eq!(bond.atoms, [a as u32, b as u32]);
            assert_eq!(analysis::wraps(&structure, bond), positions[a].distance(positions[b]) > longest(a, b));
        }
    }
}

#[test]
fn a_hydrogen_has_one_bond_and_a_metal_only_coordination() {
    assert_eq!(perceived("H 1.1 0 0,O 0 0 0,O 2.4 0 0"), "0-1");
    assert_eq!(perceived("H 0 0 0,H 0.74 0 0"), "0-1");
    assert_eq!(perceived("O 0 0 0,H 0.96 0 0,H 0.5 0.8 0"), "0-1 0-2");
    assert_eq!(perceived("Na 0 0 0,O 2.4 0 0,H 2.4 0.96 0"), "0~1 1-2");
    assert_eq!(perceived("Ca 0 0 0,C 2.8 0 0,O 2.2 1.1 0,O 2.2 -1.1 0"), "0~2 0~3 1-2 1=3");
    assert_eq!(perceived("Cu 0 0 0,Cu 2.55 0 0,Ar 9 0 0,C 9 1.5 0,X 9 2 0"), "");
    assert_eq!(perceived("C 0 0 0,C 0 0 0,H 0 0 0"), "");
}

#[test]
fn alternate_locations_never_bond_to_each_other() {
    let atoms = [(" CA  ", 0.0), (" CB A", 1.5), (" CB B", 1.6), (" OG A", 2.9), (" OG B", 3.0)];
    let text = atoms.map(|(name, x)| atom(&format!("    1 {name}SER A   1 "), x, "")).concat();
    assert_eq!(bond_list(&parse("a.pdb", text)), "0-1 0-2 1-3 2-4");
}

#[test]
fn standard_residues_keep_their_stretched_bonds_and_ignore_clashes() {
    let residue = |name: &str, number, atoms: &[(&str, f32)]| {
        atoms
            .iter()
            .map(|(atom_name, x)| atom(&format!("    1  {atom_name:3} {name} A   {number} "), *x, ""))
            .collect::<String>()
    };
    let first = residue("ALA", 1, &[("N", 0.0), ("CA", 2.4), ("C", 3.9), ("O", 5.0), ("CB", 20.0)]);
    let second = residue("GLY", 2, &[("N", 5.2), ("CA", 6.6)]);
    assert_eq!(bond_list(&parse("a.pdb", first + &second)), "0-1 1-2 2=3 2-5 5-6");
    let ligand = residue("  C", 1, &[("N1", 0.0), ("O2", 1.3), ("C2", 2.6)]);
    assert_eq!(bond_list(&parse("a.pdb", ligand)), "0-1 1-2");
}

#[test]
fn a_box_that_is_smaller_than_its_molecule_is_not_periodic() {
    let chain: String = (0..8).map(|atom| format!("C {} 0 0\n", 1.5 * atom as f32)).collect();
    let bonds = |edge| bond_list(&parse("a.xyz", format!("8\nLattice=\"{edge} 0 0 0 9 0 0 0 9\"\n{chain}")));
    assert_eq!(bonds(12.0), "0-1 0-7 1-2 2-3 3-4 4-5 5-6 6-7");
    assert_eq!(bonds(6.2), "0-1 1-2 2-3 3-4 4-5 5-6 6-7");
}

#[test]
fn a_heap_of_atoms_has_few_bonds_for_each() {
    let mut random = Rng::with_seed(7);
    let positions: Vec<Vec3> = (0..100_000).map(|_| point(&mut random)).collect();
    let heap = Structure { positions: positions.into(), elements: vec![Element::C; 100_000], ..Structure::default() };
    assert!(analysis::bonds(&heap, &Progress::default()).unwrap().len() <= 16 * heap.len());
}

#[test]
fn waters_that_clash_stay_apart_but_hold_their_metal() {
    let water = |number, x| atom(&format!("    1  O   HOH A{number:4} "), x, "O");
    let lines = [water(1, 0.0), water(2, 1.5), atom("    3 MG    MG A   3 ", 3.6, "MG")];
    assert_eq!(bond_list(&parse("a.pdb", lines.concat())), "1~2");
}

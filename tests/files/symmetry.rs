//! Space groups against International Tables, and crystals that only name theirs.

use std::collections::BTreeSet;

use glam::{BVec3, DAffine3, DMat3, DVec3};
use lozenge::model::{Cell, SpaceGroup, SpaceGroupError, parse_operator};

use crate::{parse, read_all, symbols};

/// Operators as twenty-fourths, less whole translations.
fn exact(operators: impl IntoIterator<Item = DAffine3>) -> BTreeSet<[i64; 12]> {
    let exact = |mut operator: DAffine3| {
        operator.translation -= (operator.translation + 1e-9).floor();
        operator.to_cols_array().map(|value| (value * 24.0).round() as i64)
    };
    operators.into_iter().map(exact).collect()
}

fn names(name: &str, cell: Option<DMat3>) -> Vec<&'static str> {
    SpaceGroup::candidates(name, cell).unwrap().iter().map(|group| group.name().unwrap()).collect()
}

fn cell(lengths: [f64; 3], angles: [f64; 3]) -> Option<DMat3> {
    Some(Cell::from_parameters(lengths.into(), angles.into(), BVec3::TRUE).unwrap().vectors)
}

#[test]
fn every_setting_is_a_group_of_its_crystal_class() {
    // The last group of each run of classes that have one order, and that order.
    #[rustfmt::skip]
    let classes = [
        (1, 1), (9, 2), (46, 4), (74, 8), (82, 4), (122, 8), (142, 16), (146, 3), (161, 6), (167, 12), (174, 6),
        (190, 12), (194, 24), (199, 12), (220, 24), (230, 48),
    ];
    let mut settings = 0;
    for number in 1..=230 {
        let (_, order) = classes.into_iter().find(|&(last, _)| number <= last).unwrap();
        for group in SpaceGroup::candidates(&number.to_string(), None).unwrap() {
            let name = group.name().unwrap();
            let lattice_points = match name.as_bytes()[0] {
                b'R' if name.ends_with('H') => 3,
                b'P' | b'R' => 1,
                b'F' => 4,
                _ => 2,
            };
            let operators = group.operators();
            assert_eq!((group.number(), operators.len()), (Some(number), order * lattice_points), "{name}");
            assert_eq!(operators[0], DAffine3::IDENTITY);
            let products = operators.iter().flat_map(|&a| operators.iter().rev().take(8).map(move |&b| a * b));
            assert_eq!(exact(products), exact(operators.to_vec()), "{name}");
            assert_eq!(names(&name.replace(' ', "").to_lowercase(), None), [name]);
            settings += 1;
        }
    }
    assert_eq!(settings, 530);
}

#[test]
fn operators_are_those_of_international_tables() {
    for (name, triplets) in [
        ("P 21/c", "x,y,z -x,y+1/2,-z+1/2 -x,-y,-z x,-y+1/2,z+1/2"),
        ("P 21/n", "x,y,z -x+1/2,y+1/2,-z+1/2 -x,-y,-z x+1/2,-y+1/2,z+1/2"),
        ("C 2", "x,y,z -x,y,-z x+1/2,y+1/2,z -x+1/2,y+1/2,-z"),
        ("P 21 21 21", "x,y,z -x+1/2,-y,z+1/2 -x,y+1/2,-z+1/2 x+1/2,-y+1/2,-z"),
        ("P 41", "x,y,z -x,-y,z+1/2 -y,x,z+1/4 y,-x,z+3/4"),
        ("P 31 2 1", "x,y,z -y,x-y,z+1/3 -x+y,-x,z+2/3 y,x,-z x-y,-y,-z+2/3 -x,-x+y,-z+1/3"),
        ("P 31 1 2", "x,y,z -y,x-y,z+1/3 -x+y,-x,z+2/3 -y,-x,-z+2/3 -x+y,y,-z+1/3 x,x-y,-z"),
        ("R 3:R", "x,y,z z,x,y y,z,x"),
    ] {
        let expected = triplets.split(' ').map(|triplet| parse_operator(triplet).unwrap());
        assert_eq!(
            exact(SpaceGroup::candidates(name, None).unwrap()[0].operators().to_vec()),
            exact(expected),
            "{name}"
        );
    }
}

#[test]
fn a_name_is_known_however_it_is_written() {
    for (standard, spellings) in [
        ("P 1 21/c 1", "P21/c|p 2(1)/C|P2_1/c|P121/c1|14"),
        ("P 1 21/n 1", "P 21/n|2014"),
        ("P n m a", "Pnma|P 21/n 21/m 21/a"),
        ("C m c a", "Cmce|C 2/m 2/c 21/e"),
        ("A b m 2", "Aem2"),
        ("P 42/m n m", "P 42/m 21/n 2/m"),
        ("P -3 m 1", "P -3 2/m 1"),
        ("P 63/m m c", "P 63/m 2/m 2/c"),
        ("R 3 2:H", "H 3 2|R32 :h|R 3 2 H"),
        ("R -3 c:R", "R -3 2/c :R|R-3cR|1167"),
        ("P a -3", "Pa3|P 21/a -3"),
        ("F m -3 m", "Fm3m|F 4/m -3 2/m|F m -3 m :1"),
        ("F d -3 m:2", "F d -3 m Z|F 41/d -3 2/m :2|227:2"),
        ("F d -3 m:1", "F d 3 m S"),
    ] {
        spellings.split('|').for_each(|spelling| assert_eq!(names(spelling, None)[0], standard, "{spelling}"));
    }
    for name in ["", "0", "231", "P 5", "P 21/c:2", "/", "é/3", "R"] {
        assert_eq!(SpaceGroup::candidates(name, None), Err(SpaceGroupError::Unknown(name.into())));
    }
}

#[test]
fn the_cell_tells_the_axes() {
    assert_eq!(names("R -3 m", cell([4.0, 4.0, 20.0], [90.0, 90.0, 120.0])), ["R -3 m:H"]);
    assert_eq!(names("166", cell([6.0; 3], [57.0; 3])), ["R -3 m:R"]);
    assert_eq!(names("P 21", cell([4.0, 5.0, 6.0], [90.0, 90.0, 90.3])), ["P 1 1 21"]);
    let misfit = SpaceGroup::candidates("P 4", cell([4.0, 5.0, 6.0], [90.0; 3]));
    assert_eq!(misfit, Err(SpaceGroupError::Cell("P 4".into())));
}

#[test]
fn a_hall_symbol_may_change_the_basis() {
    let operators = |symbol| exact(SpaceGroup::from_hall(symbol).unwrap().operators().to_vec());
    assert_eq!(operators("-P 2ybc (x-z,y,z)"), operators("-P 2yn"));
    assert_eq!(operators("P 31 2c (0 0 1)"), operators("P 31 2 (x,y,z+1/3)"));
    assert_eq!(operators("P 1 (x/2+y/2,-x/2+y/2,z)"), operators("C 1"));
    for symbol in ["", "P", "Q 2", "P 5", "P 0", "P 2 4", "P 6 4x", "P 22", "P 2 (0 0)", "P 2 (x,x,z)", "P 4 (2x,y,z)"]
    {
        assert_eq!(SpaceGroup::from_hall(symbol), Err(SpaceGroupError::Hall(symbol.into())));
    }
}

/// A crystal with a cubic cell.
fn crystal(edge: f32, symmetry: &str, sites: &str) -> String {
    let cell = format!("_cell_length_a {edge}\n_cell_length_b {edge}\n_cell_length_c {edge}");
    let tags = "_atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z";
    format!("data_crystal\n{cell}\n{symmetry}\nloop_ {tags}\n{sites}\n")
}

#[test]
fn a_crystal_is_filled_by_its_groups_name_symbol_or_number() {
    for symmetry in [
        "_symmetry_space_group_name_H-M 'F m -3 m'",
        "_space_group.name_Hall '-F 4 2 3'",
        "_space_group_IT_number 225",
        "_space_group_name_H-M_alt unknown _symmetry_Int_Tables_number 225",
    ] {
        let (frames, warnings) = read_all("a.cif", crystal(5.64, symmetry, "Na1 0 0 0\nCl1 0.5 0.5 0.5"));
        assert_eq!((&*symbols(&frames[0]), &*warnings), ("Na Na Na Na Cl Cl Cl Cl", &[][..]), "{symmetry}");
    }
}

#[test]
fn an_origin_that_is_not_named_is_the_one_in_which_atoms_do_not_collide() {
    let name = "_symmetry_space_group_name_H-M 'F d -3 m'";
    for (edge, sites, atoms, taken) in [
        (5.43, "Si1 0 0 0", 8, "F d -3 m:1"),
        (5.43, "Si1 0.125 0.125 0.125", 8, "F d -3 m:2"),
        (8.08, "Mg1 0 0 0\nAl1 0.625 0.625 0.625\nO1 0.387 0.387 0.387", 56, "F d -3 m:1"),
        (8.08, "Mg1 0.125 0.125 0.125\nAl1 0.5 0.5 0.5\nO1 0.262 0.262 0.262", 56, "F d -3 m:2"),
    ] {
        let (frames, warnings) = read_all("a.cif", crystal(edge, name, sites));
        assert!(frames[0].len() == atoms && warnings[0].contains(taken), "{sites}: {warnings:?}");
    }
    let stated =
        parse("a.cif", crystal(5.43, &format!("{name} _space_group_IT_coordinate_system_code 2"), "Si1 0 0 0"));
    assert_eq!(stated.len(), 16);
    assert!(
        stated.positions.iter().any(|position| position.as_dvec3().abs_diff_eq(DVec3::new(1.3575, 1.3575, 0.0), 1e-3))
    );
}

//! Elements that a file does not state.

use glam::Vec3;
use lozenge::model::Element;

use crate::pdb::atom;
use crate::{parse, read_all, symbols};

/// A GRO file of residues such as `ALA N CA`, with their atom names.
fn gro(residues: &[&str]) -> String {
    let mut lines = Vec::new();
    for (number, residue) in residues.iter().enumerate() {
        let (residue, names) = residue.split_once(' ').unwrap();
        lines.extend(
            names.split(' ').map(|name| format!("{number:5}{residue:5}{name:>5}    1   0.000   0.000   0.000\n")),
        );
    }
    format!("\n{}\n{}0 0 0\n", lines.len(), lines.concat())
}

#[test]
fn names_are_read_in_the_light_of_their_residue() {
    for (residue, expected) in [
        ("ARG N CA CD NE HG1 1HH1 OC1", "N C C N H H O"),
        ("GLY CA", "C"),
        ("SEP CA", "C"),
        ("CA CA", "Ca"),
        ("ION NA", "Na"),
        ("CL- CL", "Cl"),
        ("SOD SOD", "Na"),
        ("POT POT", "K"),
        ("HG HG", "Hg"),
        ("HEM FE NA NB CAA CHA", "Fe N N C C"),
        ("MSE CA SE", "C Se"),
        ("LIG CL1 Br2 F1 CO1 HO2 Si I1", "Cl Br F C H Si I"),
        ("PA Ch1 Ca2 CL", "C C Cl"),
        ("SOL OW HW1 HW2 MW", "O H H X"),
        ("TIP5 O LP1 EP2", "O X X"),
        ("ZNM ZN DM1 DZ2 D3", "Zn X X X"),
        ("SWM4 OH2 DOH2 OM", "O X X"),
        ("ALA D DA DB1 DCA", "H H H X"),
        ("MMT OM OS", "O O"),
        ("POPC P O11 C210 HS", "P O C H"),
    ] {
        assert_eq!(symbols(&parse("a.gro", gro(&[residue]))), expected, "{residue}");
    }
}

#[test]
fn a_warning_counts_only_the_guesses_that_are_in_doubt() {
    let sure = ["ARG N CA CD HG1", "SOL OW HW1 HW2 MW", "NA NA", "POPC P O11 C210 HS", "HEM FE NA CHA", "LIG CL1 F1"];
    assert_eq!(read_all("a.gro", gro(&sure)).1, [""; 0]);
    let (_, warnings) = read_all("a.gro", gro(&["GLY N CA", "XYZ CA", "LIG C1 Q1"]));
    let expected =
        "a.gro: the elements of 2 atoms were guessed from their names, and may be wrong: XYZ CA as C, for one";
    assert!(warnings[0].ends_with(expected), "{warnings:?}");

    let data = |mass| format!("\n1 atoms\n1 atom types\nMasses\n\n1 {mass}\n\nAtoms\n\n1 1 0 0 0\n");
    assert_eq!(read_all("a.data", data("14.007")).1, [""; 0]);
    assert!(read_all("a.data", data("14")).1[0].contains("rounded masses"));
    let psf = |name, mass| format!("PSF\n\n1 !NATOM\n1 A 1 LIG {name} T 0.0 {mass} 0\n\n0 !NBOND\n");
    assert_eq!(read_all("a.psf", psf("C1", "12.0")).1, [""; 0]);
    assert!(read_all("a.psf", psf("C1A", "72.0")).1[0].contains("LIG C1A as C"));
}

#[test]
fn a_name_that_is_also_a_metal_is_settled_by_its_neighbours() {
    let element = |name: &str, nanometres: f32| {
        let around = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y].map(|direction| ("N2", direction * nanometres));
        let line = |(name, Vec3 { x, y, z })| format!("    1LIG  {name:>5}    1{x:8.3}{y:8.3}{z:8.3}\n");
        let lines: String = [(name, Vec3::ZERO)].into_iter().chain(around).map(line).collect();
        let (frames, warnings) = read_all("a.gro", format!("\n5\n{lines}0 0 0\n"));
        (frames[0].elements[0].symbol(), warnings.len())
    };
    assert_eq!([element("CO", 0.19), element("CO", 0.147), element("CO", 0.5)], [("Co", 0), ("C", 0), ("C", 1)]);
    assert_eq!([element("PD1", 0.205), element("PB", 0.16), element("CD", 0.23)], [("Pd", 0), ("P", 0), ("Cd", 0)]);
}

#[test]
fn the_column_of_a_pdb_name_counts_only_in_a_file_that_aligns_them() {
    let file = |names: [&str; 3]| names.map(|name| atom(&format!("    1 {name} MOL A   1 "), 0.0, "")).concat();
    assert_eq!(symbols(&parse("a.pdb", file([" CD ", "CD  ", " N  "]))), "C Cd N");
    assert_eq!(symbols(&parse("a.pdb", file(["CD  ", "NE  ", "N   "]))), "C N N");
}

#[test]
fn beads_have_no_element_but_a_kind_and_a_radius() {
    let structure = parse("a.gro", gro(&["POPC NC3 PO4 GL1 C1A", "LYS BB SC1", "W W", "ION NA", "W W"]));
    assert!(structure.elements.iter().all(|&element| element == Element::X));
    assert_eq!((structure.radius(0), structure.numeric_type(6)), (2.35, structure.numeric_type(8)));
    assert_ne!(structure.numeric_type(0), structure.numeric_type(1));
    assert_eq!(symbols(&parse("a.gro", gro(&["WO3 W O1 O2 O3"]))), "W O O O");
}

#[test]
fn masses_give_elements_only_where_they_match() {
    let data = |masses: &[f64]| {
        let rows = |row: &dyn Fn(usize, f64) -> String| {
            (1..).zip(masses).map(|(kind, &mass)| row(kind, mass)).collect::<String>()
        };
        let table = rows(&|kind, mass| format!("{kind} {mass}\n"));
        let atoms = rows(&|kind, _| format!("{kind} {kind} {kind} 0 0\n"));
        symbols(&parse(
            "a.data",
            format!("\n{0} atoms\n{0} atom types\nMasses\n\n{table}\nAtoms\n\n{atoms}", masses.len()),
        ))
    };
    assert_eq!(data(&[1.008, 12.0107, 14.027, 39.948, 40.08, 58.69, 58.933, 65.409, 72.0]), "H C X Ar Ca Ni Co Zn X");
    assert_eq!(data(&[1.0, 16.0]), "H O");
    assert_eq!(data(&[1.0, 2.0, 4.0]), "X X X");
}

#[test]
fn a_psf_is_not_misled_by_shifted_masses() {
    let atoms = [("N", 12.0), ("HN1", 4.0), ("SOD", 22.99), ("LP1", 0.0), ("CA", 40.08)];
    let rows: String =
        atoms.iter().zip(1..).map(|((name, mass), id)| format!("{id}  1 MOL {name} T 0.0 {mass:.3} 0\n")).collect();
    let structure = parse("a.psf", format!("PSF\n\n5 !NATOM\n{rows}\n0 !NBOND\n"));
    assert_eq!((&*symbols(&structure), structure.lacks_positions), ("N H Na X Ca", true));
}

#[test]
fn symbols_and_numbers_name_the_same_elements() {
    for element in Element::all() {
        assert_eq!(Element::from_number(element.number()), Some(element));
        assert_eq!(
            Element::from_symbol(element.symbol().to_uppercase().as_bytes()),
            (element.number() < 200).then_some(element)
        );
    }
    assert_eq!(
        [26, 79, 118, 301].map(|number| Element::from_number(number).unwrap().symbol()),
        ["Fe", "Au", "Og", "Ss3"]
    );
    assert_eq!((Element::C.vdw_radius(), Element::from_number(119)), (1.7, None));
}

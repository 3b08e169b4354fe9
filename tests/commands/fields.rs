//! Colourings by a map, by the Coulomb potential and by hydrophobicity.

use glam::{DAffine3, DVec3, Vec3};
use lozenge::analysis::Charges;
use lozenge::model::{AtomSet, Column, Structure, Values};
use lozenge::progress::Progress;
use lozenge::scene::{ColourMap, LegendKey};

use crate::crystals::potential;
use crate::fixtures::sites;
use crate::map::cubic_map;
use crate::{Desk, Image, drawn, repository};

/// The mean column of the reddish pixels, less that of the bluish ones.
fn red_right_of_blue(picture: &Image) -> f32 {
    let mean = |test: fn(i32, i32) -> bool| {
        let pixels = (0..).zip(&picture.pixels).filter(|(_, pixel)| test(pixel[0].into(), pixel[2].into()));
        let columns: Vec<u32> = pixels.map(|(place, _): (u32, _)| place % picture.size[0]).collect();
        assert!(columns.len() > 30, "{} pixels", columns.len());
        columns.iter().sum::<u32>() as f32 / columns.len() as f32
    };
    mean(|red, blue| red > blue + 30) - mean(|red, blue| blue > red + 30)
}

#[test]
fn the_potential_is_that_of_a_sum_over_all_charges() {
    let mut random = fastrand::Rng::with_seed(3);
    let positions: Vec<_> = (0..3000).map(|_| Vec3::from([(); 3].map(|()| 50.0 * random.f32()))).collect();
    let charges: Vec<f32> = (0..3000).map(|_| random.f32() - 0.5).collect();
    let mut structure = Structure::from_positions(positions.clone());
    structure.columns.push(Column { name: "charge".into(), values: Values::Real(charges.clone().into()) });
    let points: Vec<_> = (0..700).map(|step| Vec3::new(-3.0, 0.07 * step as f32, 20.0)).collect();
    let parts = structure.copies(None, [1; 3]).unwrap();
    let found = Charges::of(&structure, &parts, &AtomSet::all(3000))
        .unwrap()
        .potentials(&points, &Progress::default())
        .unwrap();
    for (point, found) in points.iter().zip(found) {
        let terms =
            positions.iter().zip(&charges).map(|(at, charge)| 332.06 * charge / (4.0 * at.distance_squared(*point)));
        let exact: f32 = terms.sum();
        assert!((found - exact).abs() < 0.1, "{found} is not {exact}");
    }
}

#[test]
fn residues_give_their_charge_and_their_hydrophobicity() {
    let desk = Desk::new();
    let atom = |serial: i32, name: &str, residue: &str| {
        let x = 20.0 * serial as f32;
        format!(
            "ATOM  {serial:5}  {name:<3} {residue} A{serial:4}    {x:8.3}   0.000   0.000  1.00  0.00{:>12}\n",
            &name[..1]
        )
    };
    desk.write("salt.pdb", atom(2, "NZ", "LYS") + &atom(3, "OD1", "ASP"));
    desk.write("oil.pdb", atom(2, "CZ", "ARG") + &atom(3, "CB", "ILE"));
    for (file, field) in [("salt.pdb", "coulomb"), ("oil.pdb", "hydrophobicity")] {
        let mut viewer = desk.open(&[file]);
        let line = format!("set look, plain; bg black; as surface; color {field}; view z; zoom");
        assert!(red_right_of_blue(&viewer.picture(&line)) > 100.0, "{field}");
        assert_eq!(viewer.run("").legends.len(), 1);
    }
}

#[test]
fn a_map_colours_what_lies_in_it_wherever_both_are_moved() {
    let desk = Desk::new();
    desk.write("apbs.dx", potential(-DVec3::X, 16.0));
    let mut viewer = desk.open(&["protein.pdb", "apbs.dx"]);
    let scene = viewer
        .run("set look, plain; bg black; as surface, polymer; color map apbs; camera 16 110 14, 16 20 14, 0 0 -1");
    assert_eq!(scene.legends[0].key, LegendKey::Ramp(ColourMap::RedWhiteBlue, [-5.0, 5.0]));
    assert!(!scene.document.maps[0].visible);
    for line in ["", "as spheres", "as cartoon", "as surface; translate 9 0 0, apbs; translate 9 0 0, protein_1"] {
        assert!(red_right_of_blue(&viewer.picture(line)) > 25.0, "{line}");
    }
    let saved = viewer.picture("rotate z, 180, apbs; translate -6 0 0, apbs; save $/coloured.lozenge");
    assert!(red_right_of_blue(&saved) < -25.0 && desk.open(&["coloured.lozenge"]).picture("") == saved);
    viewer.refuses("color map none", "no open map");
    viewer.run("translate 900 0 0, apbs");
    viewer.refuses("color map apbs", "within the map");
    assert!(viewer.run("delete apbs").legends.is_empty());
}

#[test]
fn each_copy_of_an_assembly_has_the_colours_of_its_own_place() {
    let desk = Desk::new();
    // It is zero halfway between the two copies.
    desk.write("apbs.dx", potential(-1.5 * DVec3::Y, 33.0).replace("delta 0 8 0", "delta 0 12 0"));
    let mut viewer = desk.open(&["protein.pdb", "apbs.dx"]);
    viewer.run("set look, plain; bg black; assembly 1; color map apbs; camera 150 35 14, 16 35 14, 0 0 1");
    for style in ["surface", "spheres", "cartoon"] {
        assert!(red_right_of_blue(&viewer.picture(&format!("as {style}, polymer"))) > 50.0, "{style}");
    }
}

#[test]
fn the_charges_of_all_copies_count() {
    let mut structure = Structure::from_positions(vec![Vec3::ZERO]);
    structure.columns.push(Column { name: "charge".into(), values: Values::Real(vec![1.0].into()) });
    let mut parts = structure.copies(None, [1; 3]).unwrap();
    parts[0].operators.push(DAffine3::from_translation(15.0 * DVec3::X));
    let charges = Charges::of(&structure, &parts, &AtomSet::all(1)).unwrap();
    let found = charges.potentials(&[5.0 * Vec3::X], &Progress::default()).unwrap()[0];
    assert!((found - 332.06 / 4.0 * (1.0 / 25.0 + 1.0 / 100.0)).abs() < 0.1, "{found}");
}

#[test]
fn a_map_colours_the_contour_of_another() {
    let desk = Desk::new();
    desk.write("local.mrc", cubic_map(40, |place| 2.0 + place.x / 10.0));
    let mut viewer = desk.open(&["density.mrc", "local.mrc"]);
    let picture =
        viewer.picture("set look, plain; bg black; isolevel density, 2; color map local, density; reset; view z");
    assert!(red_right_of_blue(&picture) > 50.0);
    let LegendKey::Ramp(_, [low, high]) = viewer.run("").legends[0].key else { panic!() };
    assert!((low - 2.8).abs() < 0.11 && (high - 4.4).abs() < 0.11, "{low} to {high}");
    let reversed = viewer.picture("spectrum map local, red-white-blue, density, 3, 4; save $/local.lozenge");
    assert!(red_right_of_blue(&reversed) < -50.0 && desk.open(&["local.lozenge"]).picture("") == reversed);
    assert!(red_right_of_blue(&viewer.picture("rotate z, 180, density")) > 50.0);
    viewer.refuses("color coulomb, density", "another map");
    assert!(viewer.run("color gold, density").legends.is_empty());
}

#[test]
fn a_pocket_is_cut_open_around_its_whole_ligand() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let scene = viewer
        .run("set look, plain; bg black; hide everything, not organic; show cartoon; pocket organic; pocket organic");
    let wall = sites()[..140]
        .iter()
        .filter(|own| sites()[140..144].iter().any(|atom| atom.position.distance(own.position) <= 5.5))
        .count();
    assert_eq!(drawn(&scene), format!("surface {wall}, sticks 4"));
    let green = |picture: Image| picture.count(|[red, green, blue, _]| green > red + 30 && green > blue + 30);
    let in_pocket = viewer.picture("save $/pocket.lozenge");
    assert!(desk.open(&["pocket.lozenge"]).picture("") == in_pocket);
    assert!(in_pocket.count(|[red, green, blue, _]| red > green && green > blue + 15) > 500);
    assert!(green(in_pocket) > green(viewer.picture("hide surface; clip off")) * 9 / 10);
    viewer.refuses("pocket resi 104", "no other polymer");
}

#[test]
fn the_job_of_colouring_surfaces() {
    let desk = Desk::new();
    desk.write("apbs.dx", potential(-DVec3::X, 16.0));
    desk.write("resolution.mrc", cubic_map(40, |place| 2.0 + place.x / 10.0));
    let files = ["protein.pdb", "apbs.dx", "density.mrc", "resolution.mrc"];
    desk.render(&[&files[..], &["-c", "set look, plain", "--script", &repository("examples/surfaces.txt")]].concat());
    assert!(desk.picture("wall.png") != desk.picture("coulomb.png"));
    for name in ["apbs.png", "resolution.png"] {
        assert!(red_right_of_blue(&desk.picture(name)).is_finite());
    }
}

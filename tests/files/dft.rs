//! The files of electronic structure programs: VASP's, Gaussian's cubes and XSF, with their grids; and the values of frames.

use fastrand::Rng;
use glam::{BVec3, DVec3};
use lozenge::formats::{self, Contents, MapRecord};
use lozenge::model::{Map, MapKind, Structure};
use lozenge::progress::Progress;

use crate::corrupt::corrupted;
use crate::{Folder, assert_near, assert_refused, gzip, numbers, parse, read_all, symbols};

const BOHR: f64 = 0.529_177_21;
const CELL: &str = "4 0 0\n-1 5 0\n0 0 6\n";

fn maps(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Vec<Map>, Vec<String>), String> {
    let folder = Folder::new();
    let read = formats::read_map_as(&folder.write(name, bytes), None, 0, &Progress::default());
    let (MapRecord { map, name_suffixes, later }, _) = read.map_err(|error| error.to_string())?;
    Ok(([vec![map], later].concat(), name_suffixes))
}

fn contents(name: &str, text: &str) -> Contents {
    let folder = Folder::new();
    formats::contents(&folder.write(name, text), None, &Progress::default())
}

/// Each point's value tells where it is.
fn tagged(x: u32, y: u32, z: u32) -> f64 {
    f64::from(1 + x + 100 * y + 10_000 * z)
}

/// Values in rows of some length, with x changing fastest.
fn rows([nx, ny, nz]: [u32; 3], length: usize, factor: f64) -> String {
    let points = (0..nz).flat_map(|z| (0..ny).flat_map(move |y| (0..nx).map(move |x| tagged(x, y, z))));
    let words = Vec::from_iter(points.map(|value| format!(" {:.10E}", value * factor)));
    words.chunks(length).map(|row| row.concat() + "\n").collect()
}

/// The cell's volume is 120 Å³.
fn chgcar(size: [u32; 3], between: &str) -> String {
    let head = format!("FeO\n1.0\n{CELL}Fe O\n1 1\nDirect\n0 0 0\n0.5 0.5 0.5\n \n");
    let grid = |factor| format!(" {} {} {}\n{}", size[0], size[1], size[2], rows(size, 5, factor));
    format!("{head}{}{between}{}{between}", grid(120.0), grid(-240.0))
}

/// Orbitals from 7 on, of which each is the first times its place. Each row along z starts a line.
fn cube([nx, ny, nz]: [u32; 3], orbitals: u32) -> String {
    let mut text = format!("Water\nMO coefficients\n-1 1.0 2.0 3.0\n{nx} 0.5 0 0\n{ny} 0.1 0.6 0\n{nz} 0 0 0.7\n");
    text += "8 8.0 2.0 0.0 -4.0\n";
    let list = Vec::from_iter([orbitals].into_iter().chain(7..7 + orbitals).map(|number| format!("{number:5}")));
    text.extend(list.chunks(10).map(|line| line.concat() + "\n"));
    for (x, y) in (0..nx).flat_map(|x| (0..ny).map(move |y| (x, y))) {
        let values = (0..nz).flat_map(|z| (1..=orbitals).map(move |orbital| tagged(x, y, z) * f64::from(orbital)));
        let words = Vec::from_iter(values.map(|value| format!(" {value:.7E}")));
        text.extend(words.chunks(6).map(|line| line.concat() + "\n"));
    }
    text
}

fn xsf(size: [u32; 3]) -> String {
    let head = format!(
        "CRYSTAL\nPRIMVEC\n{CELL}CONVVEC\n9 0 0\n0 9 0\n0 0 9\nPRIMCOORD\n1 1\n14 1 2 3\nATOMS\n14 1 2 3\n14 5 2 3\n"
    );
    let plane = "BEGIN_BLOCK_DATAGRID_2D\nplane\nBEGIN_DATAGRID_2D_a\n1 2\n0 0 0\n1 0 0\n0 1 0\n1 2\nEND_DATAGRID_2D\nEND_BLOCK_DATAGRID_2D\n";
    let grid = |keyword, factor| {
        format!(
            "{keyword}\n{} {} {}\n0 0 0\n{CELL}{}END_DATAGRID_3D\n",
            size[0],
            size[1],
            size[2],
            rows(size, 7, factor)
        )
    };
    let grids = grid("BEGIN_DATAGRID_3D_a", 1.0) + &grid("DATAGRID_3D_b", -1.0);
    format!("{head}{plane}BEGIN_BLOCK_DATAGRID_3D\n3D_PWSCF\n{grids}END_BLOCK_DATAGRID_3D\n")
}

#[track_caller]
fn assert_tagged(map: &Map, size: [u32; 3], factor: f64) {
    assert_eq!(map.size().to_array(), size);
    for (index, &value) in (0..).zip(map.values()) {
        let expected = factor * tagged(index % size[0], index / size[0] % size[1], index / (size[0] * size[1]));
        assert!((f64::from(value) / expected - 1.0).abs() < 1e-6, "{value} is not {expected}");
    }
}

#[test]
fn a_poscar_is_scaled_in_each_of_its_three_ways() {
    for (scale, factors) in [("2.0 ! a", [2.0; 3]), ("-960", [2.0; 3]), ("1 2 3", [1.0, 2.0, 3.0])] {
        for (mode, row) in [("Direct", "0.5 0.2 0.5 Na"), ("kartesian", "1.8 1 3")] {
            let structure = parse("file", format!("\n{scale}\n{CELL}Na_pv/6a2f\n1\n{mode}\n{row}\n"));
            assert_near(structure.positions[0], [1.8 * factors[0], factors[1], 3.0 * factors[2]]);
            assert_near(structure.cell.unwrap().vectors.y_axis.as_vec3(), [-factors[0], 5.0 * factors[1], 0.0]);
            assert!(structure.crystal.is_unit_cell && structure.names.get(0) == "Na_pv" && symbols(&structure) == "Na");
        }
    }
}

#[test]
fn species_come_from_their_lines_else_from_the_title_else_are_numbered() {
    let read = |title: &str, species: &str| {
        let (frames, warnings) = read_all("POSCAR", format!("{title}\n1\n{CELL}{species}\nD\n0 0 0\n.5 0 0\n0 .5 0\n"));
        (symbols(&frames[0]), frames[0].types.clone(), warnings.len())
    };
    assert_eq!(read("Si C", "Ti O ! rutile\n1 2 ! atoms"), ("Ti O O".into(), vec![], 0));
    assert_eq!(read("", "Ti Fe\nO\n1 0\n2"), ("Ti O O".into(), vec![], 0));
    assert_eq!(read("# Ti1 O2 rutile", "1 2"), ("Ti O O".into(), vec![], 1));
    assert_eq!(read("no He here", "1 2"), ("X X X".into(), vec![1, 2, 2], 1));
}

#[test]
fn a_contcar_keeps_its_constraints_and_velocities() {
    let head = format!("t\n1\n{CELL}H\n2\nSelective dynamics\nDirect\n0 0 0 T T F\n.5 0 0 F F F\n \n");
    let structure = parse("CONTCAR", format!("{head}0.1E-01 0 0\n-0.2E-01 0 0\n\n1\n1.0\n"));
    assert_eq!(numbers(&structure, "vx"), [0.01, -0.02]);
    let lozenge::model::Values::Text(mask) = &structure.column("move_mask_y").unwrap().values else { panic!() };
    assert_eq!([mask.get(0), mask.get(1)], ["T", "F"]);
    assert!(parse("CONTCAR", format!("{head}0.0 0.0 0.0\n0.0 0.0 0.0\n")).column("vx").is_none());
}

#[test]
fn a_wrong_poscar_is_refused_with_its_cause() {
    let poscar = |scale: &str, rest: &str| format!("t\n{scale}\n{CELL}{rest}");
    assert_refused("POSCAR", poscar("1", "H\n3\nDirect\n0 0 0\n"), "promises 3 atoms, but ends after 1");
    assert_refused("POSCAR", poscar("1", "H O\n1\nDirect\n0 0 0\n"), "the number of atoms of species 2");
    assert_refused("POSCAR", poscar("1", "H\n1 1\nDirect\n0 0 0\n"), "1 species are named, but 2 are counted");
    assert_refused("POSCAR", poscar("1", "H\n1\n0 0 0\n0 0 0\n"), "line 8: expected Direct or Cartesian");
    assert_refused("POSCAR", poscar("1", "H\n2000000000\nDirect\n"), "more than 1000000000 atoms");
    assert_refused("POSCAR", poscar("0", "H\n1\nDirect\n0 0 0\n"), "no volume");
    assert_refused("old_CONTCAR.2", poscar("1,5", "H\n1\nDirect\n0 0 0\n"), "line 2: expected a scale factor");
    assert_eq!(read_all("POSCAR", poscar("1", "H\n1\nDirect\n0 0 0\n.5 0 0\n")).1.len(), 1);
    let steps = poscar("1", &format!("H\n1\n{}", "Direct configuration= 1\n0 0 0\n".repeat(2)));
    assert!(read_all("POSCAR", steps).1[0].contains("what follows the positions is left out"));
    assert_eq!(parse("POSCAR_from_lammps", "1\n\nH 0 0 0\n").len(), 1);
}

#[test]
fn each_step_of_an_xdatcar_has_the_last_cell_before_it() {
    let header = |edge: u32| format!("Cubic\n 1\n{edge} 0 0\n0 {edge} 0\n0 0 {edge}\nAr\n1\n");
    let step = |step: u32| format!("Direct configuration= {step:5}\n 0.5 0.25 0.{step}\n");
    let text = [header(2), header(4), step(1), step(2), header(8), step(3), "\n 0.5 0.25 0.4\n".into()].concat();
    let folder = Folder::new();
    let source = folder.open("run", text).unwrap();
    for (frame, edge, step) in [(3, 8.0, None), (1, 4.0, Some(2.0)), (2, 8.0, Some(3.0)), (0, 4.0, Some(1.0))] {
        let structure = source.read(frame, &Progress::default()).unwrap();
        assert_near(structure.positions[0], [edge / 2.0, edge / 4.0, edge * (frame + 1) as f32 / 10.0]);
        assert!(structure.step() == step && !structure.crystal.is_unit_cell);
    }
    assert_eq!((source.frames(&Progress::default()).unwrap(), source.warnings()), (4, vec![]));
}

#[test]
fn a_chgcar_has_a_density_and_a_spin_density_for_each_volume() {
    let augmentation = "augmentation occupancies 1 3\n 0.1E+00 0.2E+00 0.3E+00\n 0.1E+01 0.1E+01\n";
    for (size, between) in [([3, 4, 6], augmentation), ([3, 4, 7], ""), ([41, 32, 29], augmentation)] {
        let (maps, suffixes) = maps("CHGCAR.gz", gzip(chgcar(size, between).as_bytes())).unwrap();
        assert_eq!(suffixes, ["", "_spin"]);
        assert_tagged(&maps[0], size, 1.0);
        assert_tagged(&maps[1], size, -2.0);
        assert_eq!([maps[0].kind(), maps[1].kind()], [MapKind::Charge, MapKind::Orbital]);
    }
    let text = chgcar([4, 5, 6], "");
    let density = &maps("a.vasp", &text).unwrap().0[0];
    // One cell along -a from the point 1, 2, 3.
    assert!((density.value_at(DVec3::new(1.0 - 0.4 - 4.0, 2.0, 3.0)).unwrap() - tagged(1, 2, 3)).abs() < 0.01);
    for name in ["LOCPOT", "si.elfcar"] {
        let (maps, suffixes) = maps(name, &text).unwrap();
        assert_tagged(&maps[0], [4, 5, 6], 120.0);
        assert_eq!(suffixes, ["", "_down"]);
    }
    assert_eq!(maps("CHG", text.repeat(2)).unwrap().0.len(), 2);
    assert_eq!(contents("a.vasp", &text), Contents::AtomsAndMaps);
    assert_eq!(contents("CHGCAR", text.split(" \n").next().unwrap()), Contents::Atoms);
}

#[test]
fn a_cube_is_in_bohr_and_has_a_map_for_each_orbital() {
    for (size, orbitals) in [([3, 4, 5], 1), ([2, 3, 19], 12), ([33, 31, 29], 2)] {
        let text = cube(size, orbitals);
        assert_near(parse("file", &text).positions[0], (DVec3::new(2.0, 0.0, -4.0) * BOHR).as_vec3());
        let (maps, suffixes) = maps("file", &text).unwrap();
        assert_eq!(suffixes.last().unwrap(), &if orbitals > 1 { format!("_mo{}", 6 + orbitals) } else { "".into() });
        maps.iter().zip(1..).for_each(|(map, place)| assert_tagged(map, size, place.into()));
        let point = maps[0].to_space().transform_point3(DVec3::new(1.0, 2.0, 3.0));
        assert!(point.abs_diff_eq(DVec3::new(1.7, 3.2, 5.1) * BOHR, 1e-6) && maps[0].kind() == MapKind::Orbital);
    }
    let in_angstroms = "\n\n1 0 0 0\n-1 1 0 0\n-1 0 1 0\n-2 0 0 1\n6 1.5 0 0\n1 2\n";
    assert_near(parse("a.cube", in_angstroms).positions[0], [1.5, 0.0, 0.0]);
    assert_eq!(contents("a.cube", "\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n2 0 0 1\n1 2\n"), Contents::Maps);
}

#[test]
fn values_may_be_written_as_fortran_does_and_must_be_as_many_as_stated() {
    let read = |points: &str, values: &str| {
        maps("a.cube", format!("\n\n0 0 0 0\n1 1 0 0\n1 0 1 0\n{points} 0 0 1\n{values}\n"))
            .map(|(maps, _)| maps[0].values().to_vec())
    };
    assert_eq!(
        read("6", "-.5E+01-2.5E-01 0.1D+01\n\n0.12345-100-100.5 NaN").unwrap(),
        [-5.0, -0.25, 1.0, 0.0, -100.5, 0.0]
    );
    for (points, values, cause) in [
        ("3", "1 2", "ends after 2 of 3 values"),
        ("2", "1 2 3", "more than the 2 values"),
        ("2", "1 2\n3 4", "more than the 2 values"),
        ("3", "1\n2\n1,5", "line 9: expected a value, but found \"1,5\""),
        ("40000", "1", "32768 in a row"),
    ] {
        let message = read(points, values).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(maps("a.cube", cube([1; 3], 257)).unwrap_err().contains("at most 256"));
}

#[test]
fn an_xsf_has_its_primitive_cell_and_grids_that_span_their_vectors() {
    let size = [5, 6, 7];
    let (frames, warnings) = read_all("file", xsf(size));
    assert_eq!((frames.len(), symbols(&frames[0]), warnings), (1, "Si".into(), vec![]));
    assert!(frames[0].crystal.is_unit_cell && frames[0].cell.unwrap().volume() == 120.0);
    let (maps, suffixes) = maps("file", xsf(size)).unwrap();
    assert_eq!(suffixes, ["", "_2"]);
    assert_tagged(&maps[1], size, -1.0);
    assert!(maps[0].statistics().max_position.abs_diff_eq(DVec3::new(3.0, 5.0, 6.0), 1e-9));
    assert_eq!(maps[0].period().unwrap().to_array(), [4, 5, 6]);

    let text = xsf(size);
    let (atoms, grids) = text.split_at(text.find("BEGIN").unwrap());
    let found = [&*text, atoms, grids, &format!("{grids}{atoms}"), &format!("ANIMSTEPS 1\n{text}")]
        .map(|text| contents("a.xsf", text));
    use Contents::*;
    assert_eq!(found, [AtomsAndMaps, Atoms, Maps, AtomsAndMaps, AtomsAndMaps]);
}

#[test]
fn an_animated_xsf_has_forces_and_keeps_its_cell_until_another() {
    let step =
        |step: u32| format!("# total energy = -{step}.5 eV\nPRIMCOORD {step}\n1 1\nFe 0 0 {step} 0.1 0.2 -0.{step}\n");
    let text =
        format!("ANIMSTEPS 3\nSLAB\nPRIMVEC\n{CELL}{}{}PRIMVEC 3\n2 0 0\n0 2 0\n0 0 2\n{}", step(1), step(2), step(3));
    let frames = read_all("file", text).0;
    let facts = |frame: &Structure| {
        assert_eq!(frame.cell.unwrap().periodic, BVec3::new(true, true, false));
        (frame.cell.unwrap().volume(), numbers(frame, "forces_z")[0], frame.shown_value("energy").unwrap().value)
    };
    assert_eq!(Vec::from_iter(frames.iter().map(facts)), [(120.0, -0.1, -1.5), (120.0, -0.2, -2.5), (8.0, -0.3, -3.5)]);

    let molecule = "ANIMSTEPS 3\nATOMS 1\n8 0 0 0\n\n6 0 0 1.1\nATOMS 2\n8 0 0 0\n6 0 0 1.2\nATOMS 3\n8 0 0 0\n";
    let (frames, warnings) = read_all("file", molecule);
    assert_eq!((frames.len(), symbols(&frames[1]), frames[1].cell), (2, "O C".into(), None));
    assert!(warnings[0].contains("has 1 atoms, but the one before has 2"), "{warnings:?}");
}

#[test]
fn the_first_level_encloses_most_of_an_orbital_in_any_box() {
    for half_width in [9, 14] {
        let points = 4 * half_width + 1;
        let mut text = format!("\n\n0 0 0 0\n{points} .5 0 0\n{points} 0 .5 0\n{points} 0 0 .5\n");
        for index in 0..points * points * points {
            let point = glam::ivec3(index / points / points, index / points % points, index % points) - 2 * half_width;
            let point = point.as_dvec3() / 2.0;
            text += &format!("{:.5e}\n", point.z * (-point.length()).exp());
        }
        let map = &maps("p.cube", text).unwrap().0[0];
        let level = map.suggested_level(map.kind());
        let electron = |least: f32| {
            map.values().iter().filter(|value| value.abs() >= least).map(|value| value * value).sum::<f32>()
        };
        assert!(map.kind() == MapKind::Orbital && (0.8..0.95).contains(&(electron(level) / electron(0.0))), "{level}");
    }
}

#[test]
fn the_first_level_shows_a_weak_sign_beside_a_sharp_peak() {
    let values = format!("100\n{}{}", "-1\n".repeat(20), "0\n".repeat(979));
    let map = &maps("spin.cube", format!("\n\n0 0 0 0\n10 1 0 0\n10 0 1 0\n10 0 0 1\n{values}")).unwrap().0[0];
    assert_eq!((map.kind(), map.suggested_level(map.kind())), (MapKind::Orbital, 0.5));
}

#[test]
fn a_grid_is_the_same_however_it_is_saved_and_sound_however_it_is_damaged() {
    let mut random = Rng::with_seed(1);
    for (name, text) in [("CHGCAR", chgcar([2, 3, 2], "")), ("a.cube", cube([2, 2, 3], 2)), ("a.xsf", xsf([2, 3, 2]))] {
        let expected = maps(name, &text);
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace(' ', "\t"),
            format!("\u{feff}{text}\n\n"),
        ] {
            assert!(expected.is_ok() && maps(name, variant) == expected, "{name}");
        }
        let cuts = (0..text.len()).step_by(3).map(|end| text.as_bytes()[..end].to_vec());
        for bytes in cuts.chain((0..500).map(|_| corrupted(text.as_bytes(), &mut random))) {
            match maps(name, &bytes) {
                Ok((maps, _)) => maps.iter().for_each(|map| {
                    assert!(map.values().iter().all(|value| value.is_finite()) && map.to_space().is_finite());
                    assert!(map.suggested_level(map.kind()).is_finite());
                }),
                Err(message) => assert!(message.contains(name), "{message}"),
            }
        }
    }
}

#[test]
fn frames_carry_the_numbers_of_their_comments_and_headers() {
    let values = |structure: Structure| {
        Vec::from_iter(structure.frame_values.iter().map(|value| format!("{} {}", value.name, value.value))).join(", ")
    };
    for (comment, expected) in [
        (
            r#"Lattice="5 0 0 0 5 0 0 0 5" ENERGY=-842.19986612 name=a dipole="1 2 3" e=nan"#,
            "ENERGY -842.19986612, dipole_x 1, dipole_y 2, dipole_z 3",
        ),
        (" i =       20, time =       10.000, E =       -17.1", "step 20, time 10, E -17.1"),
        (" energy: -5.07 gnorm: 0.01 xtb: 6.4.1 (conda)", "energy -5.07, gnorm 0.01"),
        ("Atoms. Timestep: 500", "step 500"),
        ("saved at 12:30", ""),
    ] {
        assert_eq!(values(parse("a.xyz", format!("1\n{comment}\nH 0 0 0\n"))), expected);
    }
    let dump = "ITEM: TIME\n2.5\nITEM: TIMESTEP\n5000000000\nITEM: POTENTIAL ENERGY\n-3.5\nITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS x y z\n0 0 0\n";
    assert_eq!(values(parse("a.dump", dump)), "time 2.5, step 5000000000, potential_energy -3.5");
    assert_eq!(
        values(parse("a.gro", "Water t= 2.0 step= 1000\n1\n    1SOL     OW    1   0.100   0.100   0.100\n1 1 1\n")),
        "step 1000"
    );
}

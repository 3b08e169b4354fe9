//! The units of LAMMPS files, and particles of any size.

use glam::{DVec3, Vec3};
use lozenge::formats::{self, Format};
use lozenge::model::Structure;
use lozenge::progress::Progress;

use crate::writers::{Sample, dcd};
use crate::{Folder, assert_near, numbers, parse, read_all};

/// Eight particles `spacing` apart, in a periodic box about the origin. `extra` is a column's name and its value.
fn dump(units: &str, spacing: f64, extra: [&str; 2]) -> String {
    let [column, value] = extra;
    let units = if units.is_empty() { String::new() } else { format!("ITEM: UNITS\n{units}\n") };
    let bounds = format!("{:e} {spacing:e}\n", -spacing).repeat(3);
    let row = |index: u32| {
        let [x, y, z] = [0, 1, 2].map(|axis| (f64::from(index >> axis & 1) - 0.5) * spacing);
        format!("{} 1 {x:e} {y:e} {z:e} {value}\n", index + 1)
    };
    let rows: String = (0..8).map(row).collect();
    format!(
        "{units}ITEM: TIME\n2\nITEM: NUMBER OF ATOMS\n8\nITEM: BOX BOUNDS pp pp pp\n{bounds}ITEM: ATOMS id type x y z {column}\n{rows}"
    )
}

fn scene_spacing(structure: &Structure) -> f64 {
    structure.positions[0].distance(structure.positions[1]).into()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn stated_atomic_units_become_angstroms_and_picoseconds_in_every_frame() {
    for (units, spacing, picoseconds) in
        [("real", 2.5, 2e-3), ("metal", 2.5, 2.0), ("nano", 0.25, 2e3), ("electron", 4.724_315, 2e-3)]
    {
        let radius = (spacing / 2.0).to_string();
        // Only the first frame states them.
        let (frames, _) =
            read_all("a.dump", [units, ""].map(|units| dump(units, spacing, ["radius", &radius])).concat());
        for structure in &frames {
            assert_eq!(structure.unit.text(scene_spacing(structure)), "2.50 Å");
            assert_close(scene_spacing(structure), 2.5);
            assert_close(structure.cell.unwrap().volume(), 125.0);
            assert_close(structure.radius(0).into(), 1.25);
            assert_close(numbers(structure, "radius")[0].into(), 1.25);
            assert_close(structure.time.unwrap(), picoseconds);
            assert_close(structure.unit.scene_per_released(), 2.5 / spacing);
        }
    }
}

#[test]
fn particles_of_any_size_are_drawn_near_that_of_atoms_and_told_as_written() {
    for (units, symbol) in [("si", "m"), ("cgs", "cm"), ("micro", "µm"), ("lj", ""), ("", "")] {
        for spacing in (-10..=3).flat_map(|exponent| [0.5, 1.0, 2.5].map(|digits| digits * 10f64.powi(exponent))) {
            for extra in [["radius", &*(0.4 * spacing).to_string()], ["q", "0"]] {
                let (frames, _) = read_all("a.dump", dump(units, spacing, extra) + &dump("", 20.0 * spacing, extra));
                let structure = &frames[0];
                let scene = scene_spacing(structure);
                assert!((0.24..=100.0).contains(&scene), "{spacing} is drawn as {scene}");
                assert!((0.02..0.56).contains(&(f64::from(structure.radius(0)) / scene)), "{spacing}");
                assert_close(structure.unit.shown(scene), spacing);
                assert_close(structure.cell.unwrap().widths().x, 2.0 * scene);
                assert_close(structure.unit.scene_per_released(), scene / spacing);
                assert_eq!((structure.unit.symbol(), structure.time), (symbol, None));
                assert_eq!((frames[1].unit, frames[1].radius(0)), (structure.unit, structure.radius(0)));
                assert_close(scene_spacing(&frames[1]), 20.0 * scene);
            }
        }
    }
}

#[test]
fn atoms_with_no_stated_unit_are_in_angstroms_unless_they_are_too_close() {
    for (spacing, scene, symbol) in [(2.5, 2.5, "Å"), (400.0, 400.0, "Å"), (0.25, 2.5, ""), (2.5e-10, 2.5, "")] {
        let structure = parse("a.dump", dump("", spacing, ["element", "Cu"]));
        assert_close(scene_spacing(&structure), scene);
        assert_eq!(structure.unit.symbol(), symbol);
    }
    let cores_and_shells =
        "ITEM: NUMBER OF ATOMS\n4\nITEM: ATOMS type x y z\n1 0 0 0\n2 0.01 0 0\n1 3 0 0\n2 3.01 0 0\n";
    assert_eq!(parse("a.dump", cores_and_shells).positions[2].x, 3.0);
}

#[test]
fn a_box_that_is_empty_at_first_sets_the_scale() {
    let empty =
        "ITEM: NUMBER OF ATOMS\n0\nITEM: BOX BOUNDS\n0 0.05\n0 0.05\n0 0.05\nITEM: ATOMS id type x y z radius\n";
    let (frames, _) = read_all("a.dump", empty.to_owned() + &dump("", 2e-3, ["radius", "1e-3"]));
    assert_close(frames[1].radius(0).into(), 1.0);
}

#[test]
fn a_unit_cube_is_a_box_unless_a_molecule_reaches_beyond_it() {
    let data = |x| format!("\n2 atoms\n0 1 xlo xhi\n0 1 ylo yhi\n0 1 zlo zhi\n\nAtoms\n\n1 1 0.1 0 0\n2 1 {x} 0 0\n");
    assert_eq!([0.9, 1.6].map(|x| parse("a.data", data(x)).cell.is_some()), [true, false]);
}

/// A data file of three argon atoms in a box about the origin, in units of `length`, and then a trajectory's last frame.
fn last_frame_after_data(title: &str, length: f32, name: &str, trajectory: Vec<u8>) -> Structure {
    let folder = Folder::new();
    let bounds: String =
        ["x", "y", "z"].map(|axis| format!("{} {} {axis}lo {axis}hi\n", -5.0 * length, 5.0 * length)).concat();
    let rows: String = (1..=3).map(|id| format!("{id} 1 {} 0 0\n", (3 * id - 6) as f32 * length)).collect();
    let data = format!("{title}\n3 atoms\n1 atom types\n{bounds}\nMasses\n\n1 39.948\n\nAtoms\n\n{rows}");
    let progress = Progress::default();
    let source =
        formats::open(&[folder.write("a.data", data), folder.write(name, trajectory)], None, &progress).unwrap();
    source.read(source.frames(&progress).unwrap() - 1, &progress).unwrap()
}

#[test]
fn a_dcd_has_the_units_and_the_origin_of_its_data_file() {
    for (title, length, time_step, picoseconds) in [
        ("units = real", 1.0, 2.0f32, Some(1.0)),
        ("units = metal", 1.0, 0.002, Some(1.0)),
        ("units = nano", 0.1, 2e-6, Some(1.0)),
        ("units = si", 1e-10, 2e-15, None),
        ("units = lj", 1.0, 0.005, None),
        ("By hand", 1.0, 2.0, Some(1.0)),
        ("By hand", 1.0, 0.002, Some(1.0)),
    ] {
        let mut control = [0; 20];
        control[2] = 500;
        control[9] = time_step.to_bits();
        control[10] = 1;
        control[19] = 24;
        let edge = 12.0 * f64::from(length);
        let frame = vec![Vec3::X * length; 3];
        let mut bytes = dcd(control, 3, &[], [edge, 0.0, edge, 0.0, 0.0, edge], &[frame.clone(), frame], false);
        let program = b"Written by LAMMPS";
        bytes[100..][..program.len()].copy_from_slice(program);
        let structure = last_frame_after_data(title, length, "a.dcd", bytes);
        assert_near(structure.positions[0], Vec3::X);
        assert!(structure.cell.unwrap().origin.abs_diff_eq(DVec3::splat(-6.0), 1e-4), "{title}");
        assert_eq!(structure.time.map(|time| (time * 1e4).round() / 1e4), picoseconds, "{title}");
    }
}

#[test]
fn an_xtc_is_in_nanometres_whatever_the_units_of_its_data_file() {
    let sample = Sample::new(Format::XTC, 1, 1, &mut fastrand::Rng::with_seed(1));
    for (title, length, factor) in [("units = nano", 0.1, 1.0), ("units = si", 1e-10, 1.0), ("units = lj", 1.0, 0.1)] {
        let structure = last_frame_after_data(title, length, "a.xtc", sample.write(Format::XTC));
        assert_near(structure.positions[2], sample.frames[0][2] * factor);
        assert_close(structure.unit.scene_per_released(), factor.into());
    }
}

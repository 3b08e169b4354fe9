//! Amber's topologies, restarts and trajectories.

use fastrand::Rng;
use glam::{DVec3, Vec3, vec3};
use lozenge::analysis::ResidueClass::{Ligand, Lipid};
use lozenge::analysis::residue_classes;
use lozenge::formats::{self, Error, Format};
use lozenge::model::{Cell, Structure};
use lozenge::progress::Progress;

use crate::corrupt::corrupted;
use crate::properties::assert_sound;
use crate::writers::Sample;
use crate::writers::amber::{ATOM, DOUBLE, TopologyAtom, Variable, netcdf, prmtop, water};
use crate::writers::force_fields::decimals;
use crate::{Folder, assert_near, assert_refused, bond_list, gzip, numbers, parse, read_all, symbols};

const OCTAHEDRAL: f64 = 109.471_219;
const BOX_LINE: &str = "  30.000  31.000  32.000\n";

fn waters(molecules: usize, frames: usize) -> Vec<Vec<Vec3>> {
    Sample::new(Format::GRO, molecules, frames, &mut Rng::with_seed(1)).frames
}

fn mdcrd(frames: &[Vec<Vec3>], box_line: &str) -> String {
    "Waters\n".to_owned() + &frames.iter().map(|frame| decimals(10, 8, 3, frame) + box_line).collect::<String>()
}

/// A topology of unbonded argon.
fn argon(atoms: usize, cell: Option<[f64; 4]>) -> String {
    let atom = |_| TopologyAtom { name: "AR", mass: 39.948, charge: 0.0, begins: Some("AR") };
    prmtop("", &Vec::from_iter((0..atoms).map(atom)), &[], cell)
}

/// All frames of a trajectory that is opened after a topology, and the warnings.
fn read_run(topology: &str, name: &str, bytes: impl AsRef<[u8]>) -> Result<(Vec<Structure>, Vec<String>), Error> {
    let folder = Folder::new();
    let progress = Progress::default();
    let source = formats::open(&[folder.write("a.top", topology), folder.write(name, bytes)], None, &progress)?;
    let frames = (0..source.frames(&progress)?).map(|frame| source.read(frame, &progress));
    Ok((frames.collect::<Result<_, _>>()?, source.warnings()))
}

#[track_caller]
fn assert_positions(found: &[Structure], written: &[Vec<Vec3>]) {
    assert!(found.iter().map(Structure::len).eq(written.iter().map(Vec::len)));
    let found = found.iter().flat_map(|frame| frame.positions.iter());
    found.zip(written.concat()).for_each(|(&found, written)| assert_near(found, written));
}

#[track_caller]
fn assert_cell(structure: &Structure, lengths: [f64; 3], angles: [f64; 3]) {
    let vectors = structure.cell.unwrap().vectors;
    assert!(vectors.abs_diff_eq(Cell::vectors_of(lengths.into(), angles.into()), 1e-3), "{vectors}");
}

#[test]
fn a_topology_has_chemical_bonds_and_charges_in_e() {
    let atom = |name, mass, begins| TopologyAtom { name, mass, charge: 0.25, begins };
    let (water, water_bonds) = water(0);
    let others = [
        atom("EPW", 0.0, None),
        atom("H1", 1.008, Some("H2")),
        atom("H2", 1.008, None),
        // Mass has been moved from this carbon to its hydrogen.
        atom("CA", 9.994, Some("MOL")),
        atom("HA", 3.024, None),
        atom("CA", 40.08, Some("CA")),
    ];
    let atoms = Vec::from_iter(water.into_iter().chain(others));
    let text = prmtop("Mixture", &atoms, &[&water_bonds[..], &[[0, 3], [4, 5], [6, 7]]].concat(), None);
    let structure = parse("a.prmtop", &text);
    assert_eq!((&*structure.title, symbols(&structure)), ("Mixture", "O H H X H H C H Ca".into()));
    assert_eq!(bond_list(&structure), "0-1 0-2 0-3 4-5 6-7");
    assert_eq!((&structure.residues.starts[..], structure.residue_title(3)), (&[0, 4, 6, 8][..], "CA 4".into()));
    assert!((numbers(&structure, "charge")[0] + 0.834).abs() < 1e-6);

    let chamber = text.replace("FLAG TITLE", "FLAG CTITLE").replace("CHARGE\n", "CHARGE\n%COMMENT times a root\n");
    let expected = -0.834 * 18.2223 / 332.0716f32.sqrt();
    assert!((numbers(&parse("a.parm7", chamber), "charge")[0] - expected).abs() < 1e-6);

    let stated = [8, 1, 1, 0, 1, 1, 5, 1, -1].map(|number| format!("{number:8}")).concat();
    let more =
        format!("%FLAG ATOMIC_NUMBER\n%FORMAT(10I8)\n{stated}\n%FLAG RESIDUE_CHAINID\n%FORMAT(20a4)\n    A   B\n");
    let structure = parse("a.prmtop", text + &more);
    assert_eq!(symbols(&structure), "O H H X H H B H Ca");
    assert_eq!([0, 4, 6, 8].map(|atom| structure.chain_names(atom)[0]), ["", "A", "B", ""]);
}

#[test]
fn the_parts_of_a_lipid_are_told_from_ligands_of_the_same_names() {
    let residues = [("PA", "H2R"), ("PC", "P31"), ("CHL", "HO1"), ("PC", "P1"), ("CHL", "NA")];
    let atoms = residues.map(|(residue, last)| {
        ["C1", "C2", "C3", last].map(|name| TopologyAtom {
            name,
            mass: 12.01,
            charge: 0.0,
            begins: (name == "C1").then_some(residue),
        })
    });
    let classes = residue_classes(&parse("a.prmtop", prmtop("", atoms.as_flattened(), &[], None)));
    assert_eq!(classes, [Lipid, Lipid, Lipid, Ligand, Ligand]);
}

#[test]
fn a_topology_that_contradicts_itself_is_refused() {
    let (atoms, bonds) = water(0);
    let text = prmtop("", &atoms, &bonds, None);
    assert_refused(
        "a.prmtop",
        text.replacen("       3", "       4", 1),
        "CHARGE has 3 values, but POINTERS promises 4",
    );
    assert_refused("a.prmtop", text.replacen("       6", "       9", 1), "a bond's ends, 3 and 9");
    assert_refused("a.prmtop", text.replacen("       6", "********", 1), "too large for its columns");
    assert_refused("a.prmtop", "Old\n     3     2\n", "before Amber 7");
}

#[test]
fn a_restart_may_have_velocities_and_a_box() {
    for atoms in 1..=5 {
        // The columns are full, so that the numbers touch.
        let positions = Vec::from_iter((0..atoms).map(|atom| vec3(-100.5, 1000.25 + atom as f32, -200.0)));
        let velocities = decimals(6, 12, 7, &vec![vec3(0.5, 1.0, 0.25); atoms]);
        let cell = decimals(6, 12, 7, &[vec3(30.0, 31.0, 32.0), Vec3::splat(OCTAHEDRAL as f32)]);
        for (velocities, cell) in [("", ""), (&*velocities, ""), ("", &*cell), (&*velocities, &*cell)] {
            let text = format!("\n{atoms:5}  0.3220000E+02\n{}{velocities}{cell}", decimals(6, 12, 7, &positions));
            let structure = parse("a.crd", text);
            assert_eq!((&structure.positions[..], structure.time), (&positions[..], Some(32.2)));
            assert_eq!(
                structure.column("vy").map(|_| numbers(&structure, "vy")[0]),
                velocities.get(..1).map(|_| 20.455)
            );
            assert_eq!(structure.cell.is_none(), cell.is_empty());
            if !cell.is_empty() {
                assert_cell(&structure, [30.0, 31.0, 32.0], [OCTAHEDRAL; 3]);
            }
        }
    }
    assert_near(parse("a.inpcrd", "Typed\n2\n1 2 3 4.5 5 6\n").positions[1], [4.5, 5.0, 6.0]);
    assert_refused(
        "a.rst7",
        format!("\n2\n{}", decimals(6, 12, 7, &[Vec3::ONE; 7])),
        "neither their velocities nor a box",
    );
}

#[test]
fn a_text_trajectory_is_cut_into_frames_by_its_topology() {
    for atoms in [1, 2, 3, 4, 10, 11, 30_001] {
        let frames: Vec<_> = waters(atoms, 3).into_iter().map(|frame| frame[..atoms].to_vec()).collect();
        let (plain, warnings) = read_run(&argon(atoms, None), "a.crd", mdcrd(&frames, "")).unwrap();
        assert_positions(&plain, &frames);
        assert!(warnings.is_empty() && plain[2].cell.is_none());
        let topology = argon(atoms, Some([OCTAHEDRAL, 9.0, 9.0, 9.0]));
        let (boxed, _) = read_run(&topology, "unnamed", gzip(mdcrd(&frames, BOX_LINE).as_bytes())).unwrap();
        assert_positions(&boxed, &frames);
        assert_cell(&boxed[2], [30.0, 31.0, 32.0], [OCTAHEDRAL; 3]);
    }
    let frames = waters(4, 2);
    let read = |box_line| read_run(&argon(12, None), "a.mdcrd", mdcrd(&frames, box_line)).unwrap().0.swap_remove(1);
    assert_cell(&read("  30.000   31.000   32.000\r\n"), [30.0, 31.0, 32.0], [90.0; 3]);
    assert_cell(&read("  30.000  30.000  30.000  60.000  60.000  90.000\n"), [30.0; 3], [60.0, 60.0, 90.0]);
    let replicas: String =
        frames.iter().map(|frame| "REMD  1  1  500  300.00\n".to_owned() + &decimals(10, 8, 3, frame)).collect();
    assert_positions(&read_run(&argon(12, None), "a.crd", format!("Replicas\n{replicas}")).unwrap().0, &frames);

    for atoms in [9, 11, 13, 20, 50] {
        let message = read_run(&argon(atoms, None), "a.mdcrd", mdcrd(&frames, BOX_LINE)).unwrap_err().to_string();
        assert!(message.contains(&format!("must have the {atoms} atoms of its topology")), "{message}");
    }
    assert_refused("a.mdcrd", mdcrd(&frames, ""), "open it after its topology");
}

#[test]
fn a_text_trajectory_that_is_cut_or_corrupt_gives_sound_frames_or_an_error() {
    let frames = waters(3, 3);
    let topology = argon(9, None);
    let mut random = Rng::with_seed(1);
    for box_line in ["", BOX_LINE] {
        let text = mdcrd(&frames, box_line);
        let mut counts = Vec::new();
        for (found, _) in (0..text.len()).filter_map(|end| read_run(&topology, "a.mdcrd", &text[..end]).ok()) {
            assert_positions(&found, &frames[..found.len()]);
            assert!(
                found[1..].iter().all(
                    |frame| frame.cell.map(|cell| cell.vectors.z_axis.z.round()) == box_line.get(..1).map(|_| 32.0)
                )
            );
            counts.push(found.len());
        }
        counts.dedup();
        assert_eq!(counts, [1, 2, 3]);
        for _ in 0..500 {
            let outcome = read_run(&topology, "a.mdcrd", corrupted(text.as_bytes(), &mut random));
            outcome.iter().flat_map(|(frames, _)| frames).for_each(assert_sound);
        }
    }
}

/// A run with all that a frame can have, each variable with a scale factor.
fn scaled_run(frames: &[Vec<Vec3>]) -> Vec<Variable> {
    let each_frame = |values: &dyn Fn(f64) -> Vec<f64>| (0..frames.len()).map(|frame| values(frame as f64)).collect();
    let scaled = |scale, variable| Variable { scale_factor: Some(scale), ..variable };
    vec![
        scaled(2.0, Variable::of_frames("cell_lengths", each_frame(&|frame| vec![15.0 + frame; 3]))),
        scaled(20.455, Variable::of_vectors("velocities", frames)),
        scaled(0.5, Variable { value_type: DOUBLE, ..Variable::of_vectors("coordinates", frames) }),
        Variable::of_frames("temp0", each_frame(&|_| vec![300.0])),
        Variable::of_vectors("forces", frames),
        Variable::of_frames("cell_angles", each_frame(&|_| vec![OCTAHEDRAL; 3])),
        scaled(0.25, Variable::of_frames("time", each_frame(&|frame| vec![4.0 + 8.0 * frame]))),
    ]
}

#[test]
fn netcdf_of_each_version_and_layout_has_all_that_was_written() {
    for version in [1, 2, 5] {
        for (frame_length, count) in [(Some(0), 3), (Some(3), 3), (None, 1)] {
            let written = waters(2, count);
            let bytes = netcdf(version, 6, frame_length, &scaled_run(&written));
            for (name, bytes) in [("a.mdcrd", bytes.clone()), ("a.rst7.gz", gzip(&bytes))] {
                let (frames, warnings) = read_all(name, bytes);
                assert_eq!((frames.len(), warnings.len()), (count, 0));
                for (index, (frame, written)) in frames.iter().zip(&written).enumerate() {
                    assert_near(frame.positions[5], written[5] / 2.0);
                    assert_eq!(
                        [numbers(frame, "vx")[4], numbers(frame, "fz")[3]],
                        [written[4].x * 20.455, written[3].z]
                    );
                    assert_eq!(frame.time, Some(1.0 + 2.0 * index as f64));
                    assert_cell(frame, [30.0 + 2.0 * index as f64; 3], [OCTAHEDRAL; 3]);
                }
            }
        }
    }
}

#[test]
fn netcdf_grows_while_it_is_open_and_has_no_frame_that_is_only_filled() {
    let written = waters(2, 4);
    let file = |frames: &[Vec<Vec3>]| netcdf(2, 6, Some(0), &scaled_run(frames));
    let folder = Folder::new();
    let progress = Progress::default();
    let source = folder.open("a.nc", file(&written[..1])).unwrap();
    assert_eq!(source.frames(&progress).unwrap(), 1);
    let three = file(&written[..3]);
    folder.write("a.nc", &three[..three.len() - 5]);
    assert_eq!(source.refresh(&progress).unwrap(), 2);
    folder.write("a.nc", file(&written));
    assert_eq!(source.refresh(&progress).unwrap(), 4);
    assert_near(source.read(3, &progress).unwrap().positions[0], written[3][0] / 2.0);

    let filled = [written[0].clone(), vec![Vec3::splat(9.969_21e36); 6]];
    let (frames, warnings) = read_all("a.nc", file(&filled));
    assert!(frames.len() == 1 && warnings[0].ends_with("promises 2 frames, but the file has 1"), "{warnings:?}");
}

#[test]
fn netcdf_from_lammps_is_sorted_by_id() {
    const INT: u32 = 4;
    let ids = Variable { dimensions: &[ATOM], value_type: INT, ..Variable::of_frames("id", vec![vec![3.0, 1.0, 2.0]]) };
    let positions = Variable::of_vectors("coordinates", &[vec![Vec3::Z, Vec3::X, Vec3::Y]]);
    assert_eq!(parse("a.nc", netcdf(5, 3, Some(0), &[ids, positions])).positions[..], Vec3::AXES);
}

#[test]
fn netcdf_that_is_not_a_trajectory_is_named_as_such() {
    let velocities = netcdf(1, 6, Some(0), &[Variable::of_vectors("velocities", &waters(2, 1))]);
    assert_refused("a.nc", &velocities, "has no coordinates");
    let mut weather = velocities;
    let conventions = memchr::memmem::find(&weather, b"AMBER").unwrap();
    weather[conventions..][..5].copy_from_slice(b"CF-10");
    assert_refused("a.nc", weather, "not an Amber trajectory or restart");
    assert_refused("a.nc", b"\x89HDF\r\n\x1a\n\0\0\0\0", "nccopy");
    assert_refused("a.nc", b"CDF\x01\0\0\0\0\0\0\0\x0a\0\0\0\x01\x7f\0\0\0", "the header is longer than 1 MB");
}

#[test]
fn a_box_lies_where_its_atoms_are() {
    let lattice = (0..216).map(|atom| vec3((atom % 6) as f32, (atom / 6 % 6) as f32, (atom / 36) as f32) * 5.0 + 2.5);
    for (shift, corner) in [(0.0, 0.0), (0.4, 0.0), (-15.0, -15.0), (-14.6, -15.0), (-8.0, -8.0)] {
        let frame: Vec<Vec3> = lattice.clone().map(|position| position + shift).collect();
        let text = mdcrd(&[frame.clone(), frame], "  30.000  30.000  30.000\n");
        for structure in read_run(&argon(216, None), "a.mdcrd", text).unwrap().0 {
            assert!(structure.cell.unwrap().origin.abs_diff_eq(DVec3::splat(corner), 1e-3), "{shift}");
        }
    }
}

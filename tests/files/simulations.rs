//! GRO, XYZ, LAMMPS and DCD files, with their cells and columns.

use glam::{BVec3, DMat3, DVec3, Vec3};
use lozenge::model::Structure;

use crate::writers::dcd;
use crate::{assert_near, assert_refused, bond_list, numbers, parse, read_all, symbols};

#[track_caller]
fn assert_cell(structure: &Structure, origin: [f64; 3], edges: [f64; 9]) {
    let cell = structure.cell.unwrap();
    assert!(
        cell.origin == DVec3::from(origin) && cell.vectors.abs_diff_eq(DMat3::from_cols_array(&edges), 1e-3),
        "{cell:?}"
    );
}

#[test]
fn gro_fields_may_be_wide_and_touch() {
    let atom = "99999SOL     OW99999-100.12345-200.00000-300.50000  0.250000 -0.500000  1.000000";
    let structure = parse("a.gro", format!("Run t= 12.5 step= 7\n1\n{atom}\n3 4 5 0 0 1 0 1.5 2\n"));
    assert_near(structure.positions[0], [-1001.2345, -2000.0, -3005.0]);
    assert_eq!((numbers(&structure, "vy"), structure.time), (vec![-5.0], Some(12.5)));
    assert_cell(&structure, [0.0; 3], [30.0, 0.0, 0.0, 10.0, 40.0, 0.0, 15.0, 20.0, 50.0]);
    let huge = parse("a.gro", format!("\n1\n{atom}\n4000.000005000.000006000.00000\n"));
    assert_cell(&huge, [0.0; 3], [4e4, 0.0, 0.0, 0.0, 5e4, 0.0, 0.0, 0.0, 6e4]);
    assert_refused(
        "a.gro",
        format!("\n1\n{atom}\n{atom}\n1 1 1\n"),
        "line 4: expected a box of 3 or 9 numbers after the 1 atoms",
    );
}

#[test]
fn xyz_atoms_go_by_symbol_number_or_name() {
    let structure = parse("a.xyz", "5\n\nCA 0 0 0\n8\t1.5D+01\t0\t0\ncl 0 0 0 9\nC12 0 0 0\nOW 0 0 0\n");
    assert_eq!((&*symbols(&structure), structure.positions[1].x), ("Ca O Cl C O", 15.0));
    assert_eq!(symbols(&parse("a.xyz", "4\n\nCA 0 0 0\nCB 0 0 0\nHG 0 0 0\nNA 0 0 0\n")), "C C H Na");
    let typed = parse("a.xyz", "2\nAtoms. Timestep: 0\n1 0 0 0\n2 0 0 2\n");
    assert_eq!((&*symbols(&typed), typed.numeric_type(1)), ("X X", Some(2)));
}

#[test]
fn extended_xyz_names_its_cell_and_columns() {
    let comment = r#"note="Lattice=none" pbc = "T F T" properties=id:I:1:pos:R:3:forces:R:3:species:S:1:fixed:L:1 Lattice="4 0 0 1 5 0 0 0 6""#;
    let structure = parse("a.xyz", format!("1\n{comment}\n7 1 2 3 0.5 0.25 0 Si T\n"));
    assert_eq!(
        (&*symbols(&structure), numbers(&structure, "forces_y"), structure.columns.len()),
        ("Si", vec![0.25], 5)
    );
    assert_near(structure.positions[0], [1.0, 2.0, 3.0]);
    assert_cell(&structure, [0.0; 3], [4.0, 0.0, 0.0, 1.0, 5.0, 0.0, 0.0, 0.0, 6.0]);
    assert_eq!(structure.cell.unwrap().periodic, BVec3::new(true, false, true));
    assert_refused("a.xyz", "1\nProperties=pos:R:3:a:R:9000:b:R:9000\n", "more than 10000 columns");
}

fn dump(bounds: &str, columns: &str, rows: &str) -> String {
    let atoms = rows.lines().count();
    format!(
        "ITEM: UNITS\nmetal\nITEM: TIMESTEP\n5\nITEM: NUMBER OF ATOMS\n{atoms}\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {columns}\n{rows}\n"
    )
}

const CUBE: &str = "pp pp fs\n0 10\n0 10\n0 10";

#[test]
fn a_dump_is_sorted_by_id_with_all_its_columns() {
    for ids in [[3, 1, 2], [900, 4, 17]] {
        let rows = format!("2 4 0 0 -1.5 {}\n1 0 0 0 nan {}\n1 2 0 0 2.5e0 {}", ids[0], ids[1], ids[2]);
        let structure = parse("a.dump", dump(CUBE, "type xu yu zu c_pe[1] id", &rows));
        assert_eq!(structure.positions.iter().map(|position| position.x).collect::<Vec<_>>(), [0.0, 2.0, 4.0]);
        assert_eq!((&structure.types[..], &numbers(&structure, "c_pe[1]")[1..]), (&[1, 1, 2][..], &[2.5, -1.5][..]));
        assert_eq!(numbers(&structure, "id"), [ids[1], ids[2], ids[0]].map(|id| id as f32));
        assert_eq!((&*symbols(&structure), &*bond_list(&structure), structure.radius(0)), ("X X X", "", 1.1));
        assert_eq!(structure.cell.unwrap().periodic, BVec3::new(true, true, false));
    }
    let pasted = dump(CUBE, "x y z", "0 0 0").replace("BOX BOUNDS ", "BOX\u{a0}BOUNDS\u{a0}");
    assert_cell(&parse("a.dump", pasted), [0.0; 3], [10.0, 0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 10.0]);
    assert_refused("a.dump", dump(CUBE, "id x y z", "1 0 0 0\n1 1 1 1"), "two atoms have the id 1");
    assert_refused("a.dump", dump(CUBE, "id vx vy vz", "1 0 0 0"), "no positions");
}

#[test]
fn scaled_positions_follow_a_tilted_box() {
    let edges = [10.0, 0.0, 0.0, 2.0, 8.0, 0.0, -1.0, -3.0, 6.0];
    for bounds in ["xy xz yz pp pp pp\n0 13 2\n-1 10 -1\n3 9 -3", "abc origin pp pp pp\n10 0 0 1\n2 8 0 2\n-1 -3 6 3"] {
        let structure = parse("a.dump", dump(bounds, "xs ys zs radius", "0.5 0.25 1 0.125"));
        assert_cell(&structure, [1.0, 2.0, 3.0], edges);
        assert_near(structure.positions[0], [5.5, 1.0, 9.0]);
        assert_eq!(structure.radius(0), 0.125);
    }
}

#[test]
fn the_style_of_a_data_file_is_stated_or_told_from_its_columns() {
    for (style, row) in [
        ("", "1 2 7 8 9"),
        ("", "1 2 7 8 9 0 0 -1 # comment"),
        ("", "1 2 0 7 8 9"),
        ("", "1 2 1.0 7 8 9"),
        ("", "1 5 2 7 8 9"),
        ("", "1 5 2 -0.5 7 8 9 0 0 0"),
        ("", "1 2 1.5 2.5 7 8 9"),
        ("# dipole", "1 2 1 7 8 9 0 0 1"),
        ("# dielectric", "1 5 2 0 7 8 9 0 0 1 1 0 1 1 0 0 0 0"),
        ("# dielectric", "1 2 0 7 8 9 0 0 1 1 0 1 1 0"),
        ("# edpd", "1 2 1 1e5 7 8 9"),
        ("# electron", "1 2 0 1 1 7 8 9 0 0 0"),
        ("# rheo", "1 2 1 1 7 8 9 0 0 0"),
        ("# rheo/thermal", "1 2 1 1 0 7 8 9 0 0 0"),
        ("# smd", "1 2 1 1 1 0.5 0.5 4 5 6 7 8 9 0 0 0"),
        ("# sph/kk", "1 2 0 0 1 7 8 9 0 0 0"),
        ("# tdpd", "1 2 7 8 9 1 0"),
        ("# template", "1 1 1 1 2 7 8 9 0 0 0"),
        ("# wavepacket", "1 2 -1 1 1 1 1 0 7 8 9"),
    ] {
        let structure =
            parse("a.data", format!("1 atoms in all\n1 atoms # one\n2 atom types\n\nAtoms {style}\n\n{row}\n"));
        assert_eq!((structure.positions[0], structure.numeric_type(0)), (Vec3::new(7.0, 8.0, 9.0), Some(2)), "{row}");
    }
}

#[test]
fn a_data_file_has_labels_velocities_and_bonds() {
    let text = "Title\n2 atoms\n1 bonds\n2 atom types\n0 4 xlo xhi\n0 5 ylo yhi\n1 7 zlo zhi\n1 0 0 xy xz yz\n\n\
        Atom Type Labels\n\n1 ca\n2 ho\n\nMasses\n\n1 12.011\nho 1.008\n\nPair Coeffs # lj\n\n1 1 1\n2 1 1\n\n\
        Atoms # bond\n\n20 1 ho 1 0 0\n10 1 ca 0 0 0\n\nVelocities\n\n20 0 0.5 0\n10 0 0 0\n\nBonds\n\n1 ca-ho 20 10\n";
    let structure = parse("a.data", text);
    assert_eq!(
        (&*symbols(&structure), &*bond_list(&structure), numbers(&structure, "vy")),
        ("C H", "0-1", vec![0.0, 0.5])
    );
    assert_cell(&structure, [0.0, 0.0, 1.0], [4.0, 0.0, 0.0, 1.0, 5.0, 0.0, 0.0, 0.0, 6.0]);
    assert_refused("a.data", text.replace("20 10", "20 11"), "no one atom has the number 11");
}

#[test]
fn dcd_may_be_big_endian_with_fixed_atoms_and_any_kind_of_cell() {
    let frames = [vec![Vec3::X, Vec3::Y, Vec3::Z], vec![Vec3::ONE]];
    let hexagonal = [10.0, 0.0, 0.0, 10.0, 17.3205, 0.0, 0.0, 0.0, 30.0];
    for (big_endian, version, cell, edges) in [
        (false, 24, [10.0, 60.0, 20.0, 90.0, 90.0, 30.0], hexagonal),
        (true, 24, [10.0, 0.5, 20.0, 0.0, 0.0, 30.0], hexagonal),
        (true, 36, [10.0, 0.5, 20.0, 0.0, -2.0, 30.0], [10.0, 0.5, 0.0, 0.5, 20.0, -2.0, 0.0, -2.0, 30.0]),
    ] {
        let mut control = [0; 20];
        control[0] = 5;
        control[8] = 2;
        control[10] = 1;
        control[19] = version;
        let (read, warnings) = read_all("a.dcd", dcd(control, 3, &[2], cell, &frames, big_endian));
        assert_eq!(read[1].positions, [Vec3::X, Vec3::ONE, Vec3::Z]);
        assert_cell(&read[1], [0.0; 3], edges);
        assert!(warnings[0].ends_with("the header promises 5 frames, but the file has 2"));
    }
}

#[test]
fn trr_may_be_in_double_precision_with_frames_of_velocities_alone() {
    let frame = |positions: u32, values: &[f64]| {
        let header = [1993, 1, 0, 0, 0, 0, 0, 0, 0, 0, positions, 24, 0, 1, 0, 0].map(u32::to_be_bytes).concat();
        [header, values.iter().flat_map(|value| value.to_be_bytes()).collect()].concat()
    };
    let bytes = [frame(0, &[1.0, 0.0, 9.0, 9.0, 9.0]), frame(24, &[2.0, 0.0, 0.1, 0.2, 0.3, 0.0, 0.5, 0.0])].concat();
    let (frames, _) = read_all("a.trr", bytes);
    assert_eq!((frames.len(), frames[0].time, numbers(&frames[0], "vy")), (1, Some(2.0), vec![5.0]));
    assert_near(frames[0].positions[0], [1.0, 2.0, 3.0]);
}

#[test]
fn a_dcd_title_may_be_longer_than_its_record_says() {
    let mut bytes =
        dcd([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 24], 1, &[], [0.0; 6], &[vec![Vec3::Y]], false);
    let length = 164u32.to_le_bytes();
    bytes.splice(92..184, [&length[..], &3u32.to_le_bytes(), &[b' '; 240], &length].concat());
    assert_eq!(parse("a.dcd", bytes).positions, [Vec3::Y]);
}

#[test]
fn a_psf_of_atoms_alone_leaves_its_bonds_to_be_found() {
    let (frames, warnings) = read_all("a.psf", "PSF\n\n1 !NATOM\n1 A 1 TIP3 OH2 OT -0.834 15.9994 0\n\n");
    assert!(frames[0].lacks_positions && !frames[0].bonds_complete && warnings[0].contains("before its bonds"));
}

//! The coordinates of CHARMM, NAMD and Tinker.

use glam::{DVec3, Vec3};

use crate::writers::force_fields::coor;
use crate::{assert_near, assert_refused, bond_list, numbers, parse, symbols};

#[test]
fn charmm_cards_in_columns_or_between_blanks_have_the_same_atoms() {
    let standard = "    1    1 ALA  HT1 -100.50000-200.250001000.00000 PROA 27A    1.50000\n    \
                    2    2 SOD  SOD    1.00000   2.00000   3.00000 IONS 1      0.00000\n";
    let extended = format!(
        "{:10}{:10}  ALA       HT1     {:20.10}{:20.10}{:20.10}  PROA      27A     {:20.10}\n\
         {:10}{:10}  SOD       SOD     {:20.10}{:20.10}{:20.10}  IONS      1       {:20.10}\n",
        1, 1, -100.5, -200.25, 1000.0, 1.5, 2, 2, 1.0, 2.0, 3.0, 0.0
    );
    let free = "1 1 ALA HT1 -100.5 -200.25 1000 PROA 27A 1.5\n2 2 SOD SOD 1 2 3 IONS 1 0\n";
    for (count, atoms) in [("    2", standard), ("    0", standard), ("         2  EXT", &extended), ("2", free)] {
        let structure = parse("a.crd", format!("* First\n* Second\n*\n{count}\n{atoms}"));
        assert_eq!((&*structure.title, symbols(&structure)), ("First", "H Na".into()));
        assert_near(structure.positions[0], [-100.5, -200.25, 1000.0]);
        assert_eq!((structure.residue_title(0), structure.chain_names(1)[1]), ("ALA 27A".into(), "IONS"));
        assert_eq!(numbers(&structure, "weight"), [1.5, 0.0]);
    }
    assert_refused("a.crd", format!("*\n3\n{standard}"), "promises 3 atoms, but ends after 2");
}

#[test]
fn namd_coordinates_have_either_byte_order_and_any_count() {
    // In one order or the other, the last counts start like UTF-16 and gzip.
    for atoms in [1, 256, 65_536, 0xfeff, 0xfffe, 0x8b1f] {
        let positions = Vec::from_iter((0..atoms).map(|atom| Vec3::new(atom as f32, 0.0, -1.5)));
        for big_endian in [false, true] {
            assert!(parse("a.coor", coor(&positions, big_endian)).positions[..] == positions, "{atoms}");
        }
    }
    assert_refused("a.coor", [coor(&[Vec3::ONE], false), vec![0; 24]].concat(), "goes on after its 1 atoms");
    let text = "ATOM      1  N   ALA A   1       1.000   2.000   3.000  1.00  0.00           N\n";
    assert_eq!(symbols(&parse("text.coor", text)), "N");
}

#[test]
fn tinker_is_told_from_plain_xyz_and_its_names_by_their_bonds() {
    let atoms = "1 CA -6 0 0 8 5 7\n5 NA -4.6 0 0 9 1\n7 CL -7.7 0 0 3 1\n8 NA 6 0 0 7\n9 Ca+ 9 0 0 11\n";
    let structure = parse("a.xyz", format!("5 Ions\n20 20 20 90 90 90\n{atoms}"));
    assert_eq!((symbols(&structure), bond_list(&structure)), ("C N Cl Na Ca".into(), "0-1 0-2".into()));
    assert_eq!(numbers(&structure, "atom_type"), [8.0, 9.0, 3.0, 7.0, 11.0]);
    assert!(structure.cell.unwrap().origin.abs_diff_eq(DVec3::splat(-10.0), 1e-6));
    assert!(parse("a.xyz", format!("5\n{atoms}")).cell.is_none());
    assert_refused("a.xyz", "1\n1 C 0 0 0 1 2\n", "no one atom has the number 2");

    let plain = parse("a.xyz", "1\n20 20 20 90 90 90\nC 1 2 3 4 5 6\n");
    assert!(plain.cell.is_none() && plain.positions[0] == Vec3::new(1.0, 2.0, 3.0));
}

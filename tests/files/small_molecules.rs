//! SDF, MOL2 and MMP, which state all their bonds.

use lozenge::model::ChunkStyle;

use crate::{assert_near, assert_refused, bond_list, numbers, parse, read_all, symbols};

#[test]
fn v2000_has_orders_charges_and_touching_fields() {
    let body = "  3  2  0  0  0  0  0  0  0  0999 V2000
-1000.1234-2000.0000    0.0000 N   0  3
    1.0000    0.0000    0.0000 R#  0  0
2 0 0 D
  1  2  3
  2  3  4  0
";
    for header in ["name\n program\n\n", "\n\n\n", " program\n\n", "\nname\n program\n\n"] {
        let structure = parse("a.mol", [header, body, "M  END\n"].concat());
        assert_eq!((&*symbols(&structure), &*bond_list(&structure)), ("N X H", "0#1 1:2"));
        assert_eq!(numbers(&structure, "formal_charge"), [1.0, 0.0, 0.0]);
        assert_near(structure.positions[0], [-1000.1234, -2000.0, 0.0]);
    }
    let superseded = parse("a.mol", ["\n\n\n", body, "M  CHG  1   3  -2\nM  END\n"].concat());
    assert_eq!(numbers(&superseded, "formal_charge"), [0.0, 0.0, -2.0]);
    assert_refused(
        "a.mol",
        ["\n\n\n", &body.replace("2  3  4", "2  9  4")].concat(),
        "line 9: no one atom has the number 9",
    );
}

#[test]
fn v3000_has_continued_lines_and_any_numbers() {
    let lines = "BEGIN CTAB|COUNTS 2 1 0 0 0|BEGIN ATOM|30 Fe 0 0 1.-|5 0 CHG=2|7 O 2 0 0 0|END ATOM|BEGIN BOND|1 9 7 30|END BOND|END CTAB";
    let text =
        format!("\n\n\n  0  0  0     0  0            999 V3000\nM  V30 {}\nM  END\n", lines.replace('|', "\nM  V30 "));
    let structure = parse("a.sdf", &text);
    assert_eq!(
        (&*bond_list(&structure), structure.positions[0].z, numbers(&structure, "formal_charge")[0]),
        ("0~1", 1.5, 2.0)
    );
    assert_refused("a.sdf", text.replace("COUNTS 2", "COUNTS 3"), "promises 3 atoms");
}

#[test]
fn mol2_types_give_elements_only_if_they_are_sybyl_types() {
    let atoms = ["CA 0 0 0 Ca", "CA 0 0 0 C.3 1 ALA12", "C1 0 0 0 ca", "H1 0 0 0 HO", "X 0 0 0 Cl", "L 0 0 0 LP"];
    let atoms: String = atoms.iter().zip(1..).map(|(atom, id)| format!("{id}0 {atom}\n\n")).collect();
    let text = format!(
        "# made here\n@<TRIPOS>MOLECULE\n\n6 3\n@<TRIPOS>ATOM\n{atoms}@<TRIPOS>BOND\n1 10 20 am\n2 20 30 ar\n3 30 40 nc\n"
    );
    let structure = parse("a.mol2", &text);
    assert_eq!((&*symbols(&structure), &*bond_list(&structure)), ("Ca C C H Cl X", "0-1 1=2"));
    assert_eq!((structure.residues.names.get(1), structure.residues.numbers[1]), ("ALA", 12));
    assert_refused("a.mol2", text.replace("6 3", "6 4"), "promises 4 bonds, but has 3");
}

const PART: &str = "group (View Data)
egroup (View Data)
group (Motor %28small%29)
mol (Rotor) cpk
atom 10 (6) (0, 0, 0) def
atom 20 (0) (1210, -500, 0) def
info atom atomtype = sp2
bond2 10
info chunk color = 200 120 40
ground (Anchor) (0, 0, 0) 10
info leaf hidden = True
group (Strands)
mol (DNA) CPK
info leaf hidden = True
atom 21 (301) (0, 0, 0) def
bondg 10
atom 22 (301) (0, 0, 0) def
atom 23 (300) (0, 0, 0) def
atom 24 (300) (0, 0, 0) def
bond_direction 21 24
bond_chain 23 24
dna_rung_bonds 21 22 23 24
egroup (Strands)
egroup (Motor %28small%29)
end1
group (Clipboard)
mol (Spare) def
atom 30 (10) (0, 0, 0) def
egroup (Clipboard)
";

#[test]
fn a_part_has_groups_chunks_and_bonds_but_no_clipboard() {
    for text in [PART.to_owned(), PART.replace("end1\n", "")] {
        let part = parse("a.mmp", text);
        assert_eq!((&*part.title, &*symbols(&part)), ("Motor (small)", "C X Ss3 Ss3 Ax3 Ax3"));
        assert_eq!(bond_list(&part), "0=1 0:2 2-4 3-5 4-5");
        assert_near(part.positions[1], [1.21, -0.5, 0.0]);
        let [rotor, dna] = &part.chunks[..] else { panic!("there are two chunks") };
        assert_eq!((rotor.style, rotor.color, rotor.hidden), (ChunkStyle::BallAndStick, Some([200, 120, 40]), false));
        assert_eq!(
            (dna.style, dna.hidden, dna.group, part.groups[2].parent),
            (ChunkStyle::Spacefill, true, Some(2), Some(1))
        );
        assert!(part.chain_runs().eq([(0..2, 0), (2..6, 1)]));
    }
}

#[test]
fn a_damaged_part_is_reported() {
    assert!(read_all("a.mmp", &PART[..PART.find("egroup (Strands)").unwrap()]).1[0].contains("may be cut short"));
    assert_refused("a.mmp", PART.replace("bond2 10", "bond2 11"), "line 8: expected the number of an earlier atom");
    assert_refused("a.mmp", "group (Deep)\n".repeat(300), "nested more than 256 deep");
    assert_refused(
        "a.mmp",
        PART.replace("bond_chain 23 24\n", &"bond_chain 10 24\n".repeat(99)),
        "bonds for each atom",
    );
}

#[test]
fn a_mol2_cell_is_periodic_only_where_the_atoms_fill_it() {
    for (group, is_periodic) in [(1, true), (14, false)] {
        let text = format!(
            "@<TRIPOS>MOLECULE\nm\n1 0\n@<TRIPOS>ATOM\n1 C 0 0 0 C.3\n@<TRIPOS>CRYSIN\n\n 4 5 6 90 90 30 {group} 1\n"
        );
        let cell = parse("a.mol2", text).cell.unwrap();
        assert!((cell.volume() - 60.0).abs() < 1e-9 && cell.periodic.all() == is_periodic, "{cell:?}");
    }
}

//! What each spelling selects.

use glam::Vec3;
use lozenge::model::{AtomSet, Bond, BondKind, Element, LengthUnit, Secondary, Structure};
use lozenge::select::{Environment, Expression, keywords};

use crate::{assert_selects, parse, sample};

#[test]
fn names_numbers_and_lists() {
    assert_selects(
        &sample(),
        &[
            (r#"name CA; n. ca; NAME CA; name "CA"; name = CA; name "C[A]"; name ?A and not elem Na"#, "1 5 10 17-18"),
            (r#"name C*; name "C.*"; name C+CA+CB; name C CA CB"#, "1-2 5-8 10-11 17-18"),
            (r#"name O2'; name "O2'"; (name O2')"#, "14"),
            (r#"resn NA+; resname "NA+"; resn Na*; resn "Na\+"; resn NA++CL-; elem na; element Na"#, "19"),
            ("chain a", "13-15"),
            ("chain a B; chain B+a; chain != A", "13-17 19 21"),
            (r#"segi POLY; segname POLY; not segid """#, "0-15"),
            ("alt B; altloc B", "8"),
            (r#"not alt ""; alt A+B; q < 1; occupancy 0.3; q = 0.3; q<=0.3"#, "7-8"),
            (r#"alt ''+A; alt A+""; alt "A"+''; alt +A; alt A+; not alt != ''+A; alt '' A"#, "0-7 9-21"),
            (r#"name "CB"+O2'+'H'; name O2'+"CB"+H"#, "7-8 12 14"),
            (r#"resid "-2"; resid '-2'; resid "-5" to "0"; resi 7+"-2"; index "0" 1+'2'+3"#, "0-3"),
            (r"resi -2; resi \-2; resid -5 to 0; resi -5--1; resi -5:0; resid < 1", "0-3"),
            ("resi 82", "4-8"),
            ("resi 82A; resi 82a; insertion A; resid 82A", "9-12"),
            ("resid 82; resi 82+82A; resi 80-82; resi 82-82A; resid > 1 and resid <= 82", "4-12"),
            ("resid > 82; resi 83-; resid >= 90; resi 90-92+100+101; resid 90 to 92 100 101", "16-21"),
            ("index 0-1+20; index 20 0 to 1; serial 1 2 21; id 0-10+200", "0-1 20"),
            ("index < 2; index -5-1; index <= 1.5; serial 0.5-2.5; not index > 1; serial < 3", "0-1"),
            ("index < 0; index > 21; serial 0; index 1.5; index > 1e30", ""),
            ("residue 1", "4-8"),
            ("b > 19; beta>=20; b 20 21; plddt > 19.5; column b_factor > 1.9e+1; b_factor > 19", "20-21"),
            ("x > 9 and y < 1; x 10 to 12 and not y > 0", "10-11"),
            ("mass > 30", "13 18"),
            ("A/82/CA; 82/CA; //POLY/A/SER`82/CA; SER/CA", "5"),
            ("A/82A/; SEP/", "9-12"),
            ("82/CB`A", "7"),
        ],
    );
}

#[test]
fn classes() {
    assert_selects(
        &sample(),
        &[
            ("protein; polymer.protein", "0-12"),
            ("nucleic", "13-15"),
            ("polymer; not hetero", "0-15"),
            ("ligand; organic", "16-17"),
            ("ions; metals; inorganic", "18-19"),
            ("water; solvent", "20-21"),
            ("backbone", "0-6 9-14"),
            ("sidechain", "7-8 15"),
            ("hetatm", "9-12 16-21"),
            ("hydrogens; not noh", "12"),
            ("guide", "1 5 10"),
            ("none; lipid; sugar; acidic; formal_charge > 0; not all; not *", ""),
        ],
    );
    assert_selects(
        &parse("a.xyz", "3\n\nO 0 0 0\nH 1 0 0\nH 0 1 0\n"),
        &[("water; byres all", "0-2"), ("protein; chain A; resi 1", "")],
    );
}

#[test]
fn operators_bind_as_in_both_programs() {
    assert_selects(
        &sample(),
        &[
            (
                "not protein and elem N or water; ((not protein) and elem N) or water; water|!protein&elem N",
                "15-16 20-21",
            ),
            ("byres name CB; same residue as alt B; byres protein and b 7; br. index 7 or index 8", "4-8"),
            ("bychain index 16; same chain as index 21", "16-17 19 21"),
            ("bysegi index 3", "0-15"),
            (
                "water within 3 of ions; water and within 3 of ions; ions around 3; exwithin 3 of ions; all near_to 3 of ions",
                "20",
            ),
            ("within 2.5 of ions and chain A; elem Ca expand 2.5; within 2.5 of (ions and chain A)", "18 20"),
            ("water or ions within 4 of index 21", "19-21"),
            ("water beyond 3 of ions; ions around 4 and chain B", "21"),
            ("bymol index 0; same fragment as index 12; index 0 extend 1000000", "0-12"),
            ("neighbor index 5", "4 6-8"),
            ("index 0 extend 2", "0-2"),
            ("first water or ions", "18"),
            ("last protein", "12"),
        ],
    );
}

#[test]
fn columns_types_and_periodic_distances() {
    let dump = "ITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\nITEM: ATOMS id type x y z c_pe[1] q phase\n\
                1 1 0.5 1 1 -3.5 -1 fcc\n2 2 5 1 1 -2 0 hcp\n3 2 9.5 1 1 nan 1 fcc\n";
    assert_selects(
        &parse("a.dump", dump),
        &[
            ("type 1; c_pe[1] < -3; c_pe[1] -4--3; charge < 0; q < 0; within 2 of id 1", "0"),
            ("type 2; type > 1; type 2-5", "1-2"),
            ("phase fcc; phase = F*; pbwithin 2 of id 1", "0 2"),
            ("c_pe[1] > -99", "0-1"),
        ],
    );
}

#[test]
fn chunks_and_groups() {
    let chunk = |name: &str, id: u32| format!("mol ({name}) def\natom {id} (6) ({id}000, 0, 0) def\n");
    let text = format!(
        "mmpformat 050920\ngroup (Part)\n{}group (Rotor)\n{}group (Inner)\n{}egroup (Inner)\negroup (Rotor)\negroup (Part)\nend\n",
        chunk("Casing", 1),
        chunk("Shaft 1", 2),
        chunk("Shaft 2", 3)
    );
    assert_selects(
        &parse("a.mmp", &text),
        &[
            ("chunk Casing; bychunk index 0", "0"),
            (r#"chunk Shaft*; group Rotor; chunk "Shaft 1" "Shaft 2""#, "1-2"),
            ("group Inner", "2"),
        ],
    );
}

struct File(&'static str, Structure);

impl Environment for File {
    fn structure(&self) -> &Structure {
        &self.1
    }

    fn named(&self, name: &str) -> Option<AtomSet> {
        ["1abc", "my pose"].contains(&name).then(|| AtomSet::from_fn(self.1.len(), |_| name == self.0))
    }
}

#[test]
fn distances_reach_across_files_and_a_column_may_be_in_only_one() {
    let receptor = File("1abc", sample());
    let pose = File("my pose", parse("a.xyz", "1\n\nC 6 31 0\n"));
    let both = |text| {
        let sets = Expression::parse(text).unwrap().evaluate_all(&[&receptor, &pose]).unwrap();
        sets.iter().map(|set| set.iter().collect()).collect::<Vec<Vec<usize>>>()
    };
    assert_eq!(both(r#"model 1abc within 2 of "my pose""#), [vec![21], vec![]]);
    assert_eq!(both("not b < 21"), [vec![21], vec![0]]);

    let expression = Expression::parse(" site and not (1abc or b > 3)").unwrap();
    assert_eq!(expression.names().collect::<Vec<_>>(), [("site", 0..4), ("1abc", 14..18)]);
    let follows = |text| Expression::parse(text).unwrap().follows_frame();
    assert_eq!(
        ["byres name CA", "not x > 0", "all or water around 3", "c_pe > 0"].map(follows),
        [false, true, true, true]
    );
}

#[test]
fn an_escape_in_quotes_is_that_of_a_regular_expression() {
    let names = ["C1", "CD", "C*", "C.", "or", "O2'", "\"", "\\", "a;b", "(", "W"];
    let rows: String = names.map(|name| format!("{name} 0 0 0\n")).concat();
    assert_selects(
        &parse("a.xyz", &format!("{}\n\n{rows}", names.len())),
        &[
            (r#"name "C\d""#, "0"),
            (r#"name "\w""#, "10"),
            (r#"name "C\*" "c\.""#, "2-3"),
            (r#"name "or" "O2'" "\"" "\\" "a\x{3b}b" "\(""#, "4-9"),
        ],
    );
}

#[test]
fn a_long_chain_is_followed_bond_by_bond() {
    let atoms = 200_000;
    let bonds = (1..atoms).map(|atom| Bond::new(atom - 1, atom, BondKind::Single)).collect();
    let chain = Structure::from_atoms("", vec![Vec3::ZERO; atoms as usize], vec![Element::C; atoms as usize], bonds);
    assert_selects(&chain, &[("index 9 extend 150000", "0-150009"), ("bymol index 9", "0-199999")]);
}

#[test]
fn fragments_are_counted_in_the_order_of_their_first_atoms() {
    let bonds = [[4, 5], [2, 6], [0, 5], [3, 6], [2, 3]].map(|[a, b]| Bond::new(a, b, BondKind::Single));
    let structure = Structure::from_atoms("", vec![Vec3::ZERO; 7], vec![Element::C; 7], bonds.into());
    let rows =
        [("fragment 0; bymol index 4", "0 4-5"), ("FRAGMENT 1", "1"), ("fragment 2 to 9; fragment > 1", "2-3 6")];
    assert_selects(&structure, &rows);
    // A metal holds no molecule together.
    assert_selects(&parse("a.xyz", "3\n\nO 0 0 0\nZn 2 0 0\nO 4 0 0\n"), &[("fragment 2", "2")]);

    let own = parse("a.xyz", "1\nProperties=species:S:1:pos:R:3:fragment:I:1\nC 0 0 0 7\n");
    assert_selects(&own, &[("fragment 7", "0")]);
    assert_eq!(Expression::parse("fragment and water").unwrap().names().count(), 1);
}

#[test]
fn every_keyword_is_in_the_manual() {
    let manual = include_str!("../../docs/selections.md");
    let words: Vec<&str> = manual.split('`').skip(1).step_by(2).flat_map(|code| code.split([' ', '(', ')'])).collect();
    assert_eq!(keywords().filter(|keyword| !words.contains(keyword)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn secondary_structure_belongs_to_proteins() {
    let mut structure = sample();
    structure.secondary = vec![Secondary::Loop; structure.residue_count()];
    structure.secondary[..2].copy_from_slice(&[Secondary::Helix310, Secondary::Strand]);
    assert_selects(
        &structure,
        &[
            ("ss H; helix; structure G", "0-3"),
            ("ss s; sheet; structure E", "4-8"),
            (r#"ss L; ss l+''; ss ""+L; structure C"#, "9-12"),
            ("structure I; structure T B", ""),
        ],
    );
}

#[test]
fn a_range_of_insertion_codes_follows_the_file() {
    // Numbered as thrombin's light chain is.
    let residues = ["1D", "1C", "1B", "1A", "1 ", "2 ", "3 ", "3A", "3B", "3C", "4 "];
    let line = |(x, residue)| format!("ATOM      1  CA  ALA L   {residue}   {x:8.3}   0.000   0.000\n");
    assert_selects(
        &parse("a.pdb", &(0..).map(|step| 3.8 * step as f32).zip(residues).map(line).collect::<String>()),
        &[
            ("resi 1C-1A; resi 1A-1C; resid 1C to 1A", "1-3"),
            ("resi 1B-3A", "2-7"),
            ("resi 1B-1", "2-4"),
            ("resi 0-1C", "0-1"),
            ("resi 3A-3C; resi 3C-3A", "7-9"),
            ("resi 1-2; resid < 3", "0-5"),
            ("resid > 1", "5-10"),
            ("resi 1", "4"),
            ("resid 1", "0-4"),
        ],
    );
}

#[test]
fn a_phosphate_or_a_cluster_of_metals_is_a_ligand_and_no_ion() {
    let residues = [("PO4", "P O O O O"), ("POP", "P P O O O O O O O"), ("FES", "FE FE S S"), ("SO4", "S O O O O")];
    let mut text = String::new();
    for ((residue, elements), number) in residues.into_iter().zip(1..) {
        for (element, x) in elements.split(' ').zip(0..) {
            let place = format!("{:8.3}{:8.3}   0.000", 1.5 * x as f32, 9.0 * number as f32);
            text += &format!("HETATM    1 {element:>2}{x}  {residue} A{number:4}    {place}{element:>24}\n");
        }
    }
    assert_selects(
        &parse("a.pdb", &text),
        &[("ligand", "0-17"), ("ion", "18-22"), ("inorganic", "0-22"), ("organic", "")],
    );
}

#[test]
fn lengths_are_in_the_unit_that_the_file_shows() {
    let mut grains = Structure::from_positions([0.0, 2.0, 5.0].map(|x| Vec3::X * x).into());
    grains.unit = LengthUnit::new(Some("m"), 3, 1.0);
    assert_selects(
        &grains,
        &[("x > 0.003; x = 0.005; all beyond 0.004 of index 0", "2"), ("within 0.0025 of index 0; x 0 to 2e-3", "0-1")],
    );
}

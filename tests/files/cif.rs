//! The syntax of CIF and BinaryCIF, and what their blocks mean.

use lozenge::progress::Progress;

use crate::writers::{binary_cif, integers, map};
use crate::{Folder, assert_near, assert_refused, bond_list, numbers, parse, read_all, symbols};

fn table(category: &str, items: &str, rows: &str) -> String {
    let tags: String = items.split(' ').map(|item| format!("_{category}{item}\n")).collect();
    format!("loop_\n{tags}{rows}\n")
}

fn sites(rows: &str) -> String {
    let items =
        "type_symbol label_atom_id label_comp_id label_asym_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z";
    format!("data_test\n{}", table("atom_site.", items, rows))
}

#[test]
fn quotes_comments_and_text_fields_are_not_data() {
    let rows = "O \"O5'\" U A A 1 1 0 0 # C C1 U A A 1 9 9 9\nC 'C5'' U A A 1 2.5(3) 0 0 C\n'a b'\n;U\n; A A 1 3 0 0";
    let structure = parse("a.cif", sites(rows) + "_STRUCT.Title\n;loop_\ndata_other\n;\n_cell.length_a '_tag'\n");
    assert_eq!(structure.names.table(), ["O5'", "C5'", "a b"]);
    assert_eq!((&*structure.title, structure.positions[1].x, structure.residue_count()), ("loop_ data_other", 2.5, 1));
}

#[test]
fn rows_of_a_long_loop_may_be_laid_out_in_any_way() {
    let mut random = fastrand::Rng::with_seed(4);
    let row = |atom| match (atom / 15_000, random.u8(..4)) {
        (1, 0) => format!("C CA GLY A A\n{atom} {atom} 0 0\n"),
        (1, 1) => format!("C CA GLY A A {atom} {atom} 0 0 "),
        (1, 2) => format!("C\n;CA\nC CA GLY A A 0 0 0 0\n_tag\n;\nGLY A A {atom} {atom} 0 0\n"),
        _ => format!("C CA GLY A A {atom} {atom} 0 0\n"),
    };
    let ignored = table("other.", "a b", &"1 2\n;\n_struct.title no\n;\n3\n".repeat(2000));
    let structure = parse(
        "a.cif",
        sites(&(0..60_000).map(row).collect::<String>()) + &ignored + "_cell.length_a 1 _struct.title yes",
    );
    assert!(structure.positions.iter().map(|position| position.x as i32).eq(0..60_000));
    assert_eq!((&*structure.title, structure.residue_count()), ("yes", 60_000));
}

#[test]
fn a_cut_loop_or_text_field_is_refused() {
    assert_refused(
        "a.cif",
        sites("C CA GLY A A 1 1 2"),
        "line 12: the last row of the loop of _atom_site_type_symbol has 8",
    );
    assert_refused("a.cif", sites("C CA GLY A A 1 1 2 ?"), "line 12: expected a coordinate");
    assert_refused("a.cif", sites("C CA GLY A A 1 1 2 3\n_struct.title\n;cut"), "inside a text field");
}

#[test]
fn models_and_blocks_are_frames() {
    let models = table(
        "atom_site.",
        "type_symbol Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num",
        "C 0 0 0 7\nN 0 0 0 2\nO 0 0 0 7",
    );
    let lone = "_atom_site.type_symbol S _atom_site.Cartn_x 1 _atom_site.Cartn_y 2 _atom_site.Cartn_z 3";
    let (frames, _) = read_all("a.cif", format!("data_global\n_journal.year 2000\ndata_a\n{models}data_b\n{lone}"));
    assert_eq!(frames.iter().map(symbols).collect::<Vec<_>>(), ["C O", "N", "S"]);
}

/// Models of one atom each, whose x is given.
fn ensemble(name: &str, models: impl Iterator<Item = (i32, String)>) -> String {
    let rows: String = models.map(|(model, x)| format!("{x} 0 0 {model}\n")).collect();
    format!("data_{name}\n{}", table("atom_site.", "Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num", &rows))
}

#[test]
fn each_of_many_models_is_its_own_whatever_its_number_and_block() {
    let numbers = || (-5000..5000).chain([i32::MIN, i32::MAX]);
    let block = |first: i32| ensemble("a", numbers().zip((first..).map(|x| x.to_string())));
    let (frames, _) = read_all("a.cif", format!("{}data_notes\n_journal.year 2000\n{}", block(0), block(10_002)));
    assert!(frames.iter().map(|frame| (frame.len(), frame.positions[0].x as i32)).eq((0..20_004).map(|x| (1, x))));
}

#[test]
fn a_damaged_model_leaves_the_others_readable() {
    let folder = Folder::new();
    let progress = Progress::default();
    let source = folder.open("a.cif", ensemble("a", (1..).zip(["1", "2", "?", "4"].map(String::from)))).unwrap();
    let x = |frame| source.read(frame, &progress).ok().map(|structure| structure.positions[0].x);
    assert_eq!([0, 1, 2, 3].map(x), [Some(1.0), Some(2.0), None, Some(4.0)]);
}

#[test]
fn stated_bonds_come_from_links_and_components() {
    let atoms = sites("C C1 LIG A X 1 0 0 0\nN N1 LIG A X 1 5 0 0\nS SG CYS B X 2 10 0 0\nO O HOH C X 3 15 0 0");
    let ends = [1, 2]
        .map(|end| format!("ptnr{end}_auth_asym_id ptnr{end}_auth_seq_id ptnr{end}_label_atom_id ptnr{end}_symmetry"));
    let rows = "covale X 1 N1 1_555 X 2 SG 1_555\nhydrog X 1 N1 1_555 X 3 O 1_555\ncovale X 2 SG 1_555 X 3 O 2_555";
    let links = table("struct_conn.", &format!("conn_type_id {}", ends.join(" ")), rows);
    let component =
        table("chem_comp_bond.", "comp_id atom_id_1 atom_id_2 value_order", "LIG C1 N1 trip\nLIG C1 H1 sing");
    assert_eq!(bond_list(&parse("a.cif", atoms + &links + &component)), "0#1 1-2");
}

#[test]
fn a_component_falls_back_on_its_ideal_coordinates() {
    let axes = "model_Cartn_x model_Cartn_y model_Cartn_z pdbx_model_Cartn_x_ideal pdbx_model_Cartn_y_ideal pdbx_model_Cartn_z_ideal";
    let atoms = table("chem_comp_atom.", &format!("atom_id type_symbol {axes}"), "C C 9 9 9 0 0 0\nO O ? ? ? 1.2 0 0");
    let bond = "_chem_comp_bond.atom_id_1 C _chem_comp_bond.atom_id_2 O _chem_comp_bond.value_order DOUB";
    let structure = parse("a.cif", format!("data_CMO\n{atoms}{bond}"));
    assert_eq!((&*bond_list(&structure), structure.positions[0].x, structure.bonds_complete), ("0=1", 0.0, true));
}

/// One atom at (1, 0, 0), with operators 1 to 3 that shift it along x and R that turns it about z.
fn with_assembly(expression: &str) -> String {
    let items =
        [1, 2, 3].map(|row| format!("matrix[{row}][1] matrix[{row}][2] matrix[{row}][3] vector[{row}]")).join(" ");
    let rows =
        [1, 2, 3].map(|id| format!("{id} 1 0 0 {id}0 0 1 0 0 0 0 1 0\n")).concat() + "R 0 -1 0 0 1 0 0 0 0 0 1 0";
    let generator =
        table("pdbx_struct_assembly_gen.", "assembly_id oper_expression asym_id_list", &format!("1 '{expression}' B"));
    sites("N N GLY A B 1 5 5 5\nC CA GLY B A 1 1 0 0")
        + &generator
        + &table("pdbx_struct_oper_list.", &format!("id {items}"), &rows)
}

#[test]
fn in_a_product_of_operators_the_right_one_acts_first() {
    let places = |expression| {
        let structure = parse("a.cif", with_assembly(expression));
        let part = &structure.assemblies[0].parts[0];
        assert!(part.atom_indices().eq([1]));
        part.operators.iter().map(|by| by.transform_point3(glam::DVec3::X).truncate().to_array()).collect::<Vec<_>>()
    };
    assert_eq!(places("(1-2)(R)"), [[10.0, 1.0], [20.0, 1.0]]);
    assert_eq!(places("(R)(1,3)"), [[0.0, 11.0], [0.0, 31.0]]);
    assert!(read_all("a.cif", with_assembly("1-4000000000")).1[0].contains("assembly 1 is left out"));
    assert_refused("a.cif", with_assembly(&"(1-3)".repeat(13)), "more than 1048576 copies");
}

fn crystal(cell: [f32; 6], symmetry: &str, rows: &str) -> String {
    let names = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
    let cell: String = names.iter().zip(cell).map(|(name, value)| format!("_cell_{name} {value}(2)\n")).collect();
    format!("data_crystal\n{cell}{symmetry}\n{}", table("atom_site_", "label fract_x fract_y fract_z occupancy", rows))
}

#[test]
fn symmetry_fills_the_cell_and_special_positions_count_once() {
    let centring = ["x,y,z", "'x, y+1/2, z+1/2'", "1/2+X,+Y,1/2+Z", "x+0.5,y+.5,z", "-x,-y,-z"].join("\n");
    let symmetry = table("symmetry_equiv_pos_", "as_xyz", &centring);
    let salt =
        parse("a.cif", crystal([5.64, 5.64, 5.64, 90.0, 90.0, 90.0], &symmetry, "Na1 0 0 0 1\nCl1 0.5 0.5 0.5 0.5"));
    assert_eq!((&*symbols(&salt), numbers(&salt, "occupancy")[4]), ("Na Na Na Na Cl Cl Cl Cl", 0.5));
    assert_near(salt.positions[5], [2.82, 0.0, 0.0]);
    // Each sodium has six chlorides: two images of each but the one across the body diagonal.
    assert_eq!(bond_list(&salt).matches('~').count(), 24);

    let symmetry = "loop_ _space_group_symop_operation_xyz x,y,z -y,x-y,z -x,-y,z+1/2";
    let metal = parse("a.cif", crystal([3.0, 3.0, 5.0, 90.0, 90.0, 120.0], symmetry, "Mg 0.3333 0.6667 0.25 1"));
    assert_eq!(symbols(&metal), "Mg Mg");
    assert_near(metal.positions[1], [1.5, 0.866, 3.75]);
}

#[test]
fn symmetry_that_cannot_be_applied_is_reported() {
    let file = |symmetry| crystal([5.0, 5.0, 5.0, 90.0, 90.0, 90.0], symmetry, "Fe 0 0 0 1");
    assert!(
        read_all("a.cif", file("_symmetry_space_group_name_H-M 'I m -5 m'")).1[0].contains("the cell is not filled")
    );
    assert_refused("a.cif", file("_symmetry_equiv_pos_as_xyz x,y,q"), "expected a symmetry operator");
    assert_refused("a.cif", file("").replace("_cell_length_b", "_other"), "need a cell");
}

#[test]
fn binary_encodings_are_undone_in_turn() {
    let kind = |kind: &str| ("kind", kind.into());
    let packing = map([kind("IntegerPacking"), ("byteCount", 1.into()), ("isUnsigned", false.into())]);
    let quantized = map([kind("IntervalQuantization"), ("min", 1.into()), ("max", 2.into()), ("numSteps", 3.into())]);
    let file = |rows, run| {
        let x = integers(vec![1, run], vec![map([kind("Delta"), ("origin", 1000.into())]), map([kind("RunLength")])]);
        let y = integers(
            vec![127, 127, 2, -128, -2, 0],
            vec![map([kind("FixedPoint"), ("factor", 10.into())]), packing.clone()],
        );
        binary_cif(
            rows,
            [("Cartn_x", x), ("Cartn_y", y), ("Cartn_z", integers(vec![0, 1, 2], vec![quantized.clone()]))],
        )
    };
    let expected = [[1001.0, 25.6, 1.0], [1002.0, -13.0, 1.5], [1003.0, 0.0, 2.0]];
    assert_eq!(parse("a.bcif", file(3, 3)).positions, expected.map(glam::Vec3::from));
    assert_refused("a.bcif", file(3, 2), "2 values for 3 rows");
    assert_refused("a.bcif", file(3, i32::MAX), "too long for 3 rows");
    assert_refused("a.bcif", file(2_000_000_000, 2_000_000_000), "too many for the file");
    assert_refused("a.bcif", [0x91; 100_000], "depth");
}

#[test]
fn a_model_with_no_title_is_named_after_its_molecule_and_not_its_first_kind_of_residue() {
    let residues = "loop_\n_chem_comp.id\n_chem_comp.name\nALA ALANINE\nGLY GLYCINE\n";
    let atoms = "loop_\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\nC 0 0 0\n";
    let title = |entity: &str| parse("a.cif", format!("data_AF-P1-F1\n{residues}{entity}{atoms}")).title;
    assert_eq!([title("_entity.pdbx_description 'Some receptor'\n"), title("")], ["Some receptor", "AF-P1-F1"]);
}

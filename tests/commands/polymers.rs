//! Side chains on a cartoon, patches of a surface, and the names of chains.

use lozenge::app::MessageKind::Output;
use lozenge::scene::Scene;

use crate::{Desk, fixtures};

/// The names of the atoms that the second layer draws.
fn drawn_names(scene: &Scene) -> String {
    let structure = &scene.files[0].structure;
    let layer = &scene.figure.composite_layers()[0].layers[1];
    Vec::from_iter(layer.shapes.atoms(structure.len()).iter().map(|atom| structure.names.get(atom))).join(" ")
}

#[test]
fn a_side_chain_has_no_backbone_unless_that_is_asked_for_or_measured() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    assert_eq!(drawn_names(&viewer.run("hide; show cartoon; show sticks, A/5/")), "CA CB");
    let whole = drawn_names(&viewer.run("set cartoon_side_chain_helper, off"));
    assert_eq!(whole.split(' ').count(), 5);
    for line in ["distance d, A/5/O, A/9/N", "hide cartoon, chain A"] {
        assert_eq!(drawn_names(&viewer.run(&format!("undo; {line}"))), whole, "{line}");
    }
    assert_eq!(drawn_names(&viewer.run("undo; hide sticks, name CB")).split(' ').count(), 4);
}

#[test]
fn a_patch_is_a_part_of_its_chains_surface_and_is_seen_from_behind_and_through_a_cut() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let chain = viewer.picture("set look, plain; hide; show surface, polymer and chain A; color red; orient chain A");
    assert!(viewer.picture("set surface_kind, closed") == chain);
    let is_red = |[red, green, ..]: [i32; 4]| red > green + 20;
    viewer.run("unset surface_kind; hide; show surface, chain A and resi 5-9; view z; zoom chain A and resi 5-9");
    // Along the helix's axis, the patch is a ring that is open at both ends.
    for view in ["", "turn y, 180", "clip plane"] {
        let open = viewer.picture(view).count(is_red);
        let closed = viewer.picture("set surface_kind, closed").count(is_red);
        assert!(closed / 10 < open && open < closed * 9 / 10, "{view}: {open} of {closed}");
        viewer.run("undo");
    }
}

#[test]
fn chains_are_told_and_labelled_by_their_entities() {
    let desk = Desk::new();
    let compounds = "COMPND    MOL_ID: 1;\nCOMPND   2 MOLECULE: HEAVY\nCOMPND   3 CHAIN;\nCOMPND   4 CHAIN: H, A;\n";
    desk.write("named.pdb", format!("{compounds}{}", fixtures::protein()));
    let mut viewer = desk.open(&["named.pdb"]);
    assert!(viewer.said("describe chain A", Output).contains("A · HEAVY CHAIN"));
    let scene = viewer.run("label polymer, entity");
    assert_eq!(Vec::from_iter(scene.texts.iter().map(|text| &text.words)), ["HEAVY CHAIN", "B"]);
}

#[test]
fn a_linked_ligand_opens_with_the_side_chain_that_holds_it() {
    let desk = Desk::new();
    let link = "LINK         CB  ALA A   5                 C1  NAG A 900     1555   1555  1.45\n";
    let anchor = fixtures::protein().lines().find(|line| line.contains(" CB  ALA A   5")).unwrap().to_owned();
    let height: f32 = anchor[46..54].trim().parse().unwrap();
    let sugar = format!("HETATM 9000  C1  NAG A 900    {}{:8.3}\n", &anchor[30..46], height + 1.45);
    desk.write("linked.pdb", format!("{link}{sugar}{}", fixtures::protein()));
    assert!(drawn_names(&desk.open(&["linked.pdb"]).run("")).starts_with("C1 CA CB"));
    assert!(!drawn_names(&desk.open(&["protein.pdb"]).run("")).contains("CB"));
}

#[test]
fn a_lone_nucleic_acid_opens_in_colours_along_its_chain() {
    let desk = Desk::new();
    let bead =
        |number: u32| format!("ATOM      1  P     U A{number:4}    {:8.3}   0.000   0.000\n", 6.0 * number as f32);
    desk.write("rna.pdb", (1..=12).map(bead).collect::<String>());
    let picture = desk.open(&["rna.pdb"]).picture("set look, plain");
    assert!(
        picture.count(|[red, _, blue, _]| red > blue + 60) > 0
            && picture.count(|[red, _, blue, _]| blue > red + 60) > 0
    );
}

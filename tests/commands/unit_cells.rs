//! Crystals as they are drawn: faces, polyhedra, cutoffs, shared sites and views, against their known geometry.

use glam::{DMat3, DVec3, IVec3};
use lozenge::analysis::{self, Boundary, Coordination, PairCutoff};
use lozenge::model::{AtomSet, Element};
use lozenge::progress::Progress;

use crate::periodic::unlike_pixels;
use crate::{Desk, Image, Viewer};

/// The edge of strontium titanate's cube.
const PEROVSKITE_EDGE: f64 = 3.905;
/// Only the atoms, in one colour for each element.
const BARE: &str = "set look, plain; color element";

/// A CIF from a space group, a cell, and sites that each have a label, three fractions and an occupancy.
fn cif(group: &str, [a, b, c, alpha, beta, gamma]: [f64; 6], sites: &str) -> String {
    format!(
        "data_x\n_cell_length_a {a}\n_cell_length_b {b}\n_cell_length_c {c}\n_cell_angle_alpha {alpha}\n\
         _cell_angle_beta {beta}\n_cell_angle_gamma {gamma}\n_symmetry_space_group_name_H-M '{group}'\nloop_\n\
         _atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n_atom_site_occupancy\n{}\n",
        sites.replace("; ", "\n")
    )
}

fn cubic(group: &str, edge: f64, sites: &str) -> String {
    cif(group, [edge, edge, edge, 90.0, 90.0, 90.0], sites)
}

pub fn perovskite() -> String {
    cubic("P m -3 m", PEROVSKITE_EDGE, "Sr1 0 0 0 1; Ti1 .5 .5 .5 1; O1 .5 .5 0 1")
}

/// MOF-5.
pub fn framework() -> String {
    let sites = "Zn1 .2934 .2066 .2066 1; O1 .25 .25 .25 1; O2 .2819 .2181 .1339 1; C1 .25 .25 .1113 1; \
                 C2 .25 .25 .0538 1; C3 .2829 .2171 .0269 1; H1 .3049 .1951 .0448 1";
    cubic("F m -3 m", 25.832, sites)
}

/// Both of its molecules lie on faces.
pub fn urea() -> String {
    let sites =
        "C1 0 .5 .326 1; O1 0 .5 .5953 1; N1 .1459 .6459 .1766 1; H1 .2575 .7575 .2827 1; H2 .1441 .6441 -.038 1";
    cif("P -4 21 m", [5.565, 5.565, 4.684, 90.0, 90.0, 90.0], sites)
}

/// A desk with those and some more.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("perovskite.cif", perovskite());
    desk.write("framework.cif", framework());
    desk.write("urea.cif", urea());
    desk.write("salt.cif", cubic("F m -3 m", 5.64, "Na1 0 0 0 1; Cl1 .5 .5 .5 1"));
    desk.write("copper.cif", cubic("F m -3 m", 3.615, "Cu1 0 0 0 1"));
    let hexagonal = [3.25, 3.25, 5.207, 90.0, 90.0, 120.0];
    desk.write("zincite.cif", cif("P 63 m c", hexagonal, "Zn1 .333333 .666667 0 1; O1 .333333 .666667 .382 1"));
    let rhombohedral = [4.99, 4.99, 17.061, 90.0, 90.0, 120.0];
    desk.write("calcite.cif", cif("R -3 c", rhombohedral, "Ca1 0 0 0 1; C1 0 0 .25 1; O1 .2568 0 .25 1"));
    desk.write("alloy.cif", cubic("P m -3 m", 9.0, "Au1 .5 .5 .5 .5; Co1 .5 .5 .5 .25"));
    desk
}

fn covered(image: &Image) -> usize {
    image.pixels.iter().filter(|&&pixel| pixel != image.pixels[0]).count()
}

fn edges(viewer: &mut Viewer) -> DMat3 {
    viewer.run("").files[0].structure.cell.unwrap().vectors
}

/// An XYZ file of the atoms on or within the faces of a block, and of the anions within a reach of its metals.
fn written_out(viewer: &mut Viewer, size: IVec3, reach: f64) -> String {
    let edges = edges(viewer);
    let structure = viewer.run("").files[0].structure.clone();
    let span = |cells: i32| -2..cells + 2;
    let cells =
        span(size.x).flat_map(|x| span(size.y).flat_map(move |y| span(size.z).map(move |z| IVec3::new(x, y, z))));
    let atoms = || structure.elements.iter().copied().zip(structure.positions.iter());
    let images =
        cells.flat_map(|cell| atoms().map(move |(element, at)| (element, at.as_dvec3() + edges * cell.as_dvec3())));
    let (inside, outside): (Vec<_>, Vec<_>) = images.partition(|&(_, position)| {
        let fractions = edges.inverse() * position;
        fractions.min_element() > -1e-3 && (fractions - size.as_dvec3()).max_element() < 1e-3
    });
    let is_ligand = |&&(element, position): &&(Element, DVec3)| {
        !element.is_metal() && inside.iter().any(|(other, at)| other.is_metal() && at.distance(position) < reach)
    };
    let row = |(element, DVec3 { x, y, z }): &(Element, DVec3)| format!("{} {x} {y} {z}\n", element.symbol());
    let rows: Vec<_> = inside.iter().chain(outside.iter().filter(is_ligand)).map(row).collect();
    format!("{}\n\n{}", rows.len(), rows.concat())
}

#[test]
fn a_block_of_cells_looks_like_its_atoms_written_out() {
    let desk = desk();
    for (name, bond) in [("salt.cif", 2.9), ("perovskite.cif", 2.8), ("zincite.cif", 2.1)] {
        // Along the last one's long edge, one cell stands for a row of them.
        for size in [IVec3::ONE, IVec3::new(2, 1, 3), IVec3::new(1, 7, 1)] {
            let mut crystal = desk.open(&[name]);
            crystal.run(&format!("replicate {}, {}, {}; {BARE}", size.x, size.y, size.z));
            let diagonal = edges(&mut crystal) * size.as_dvec3();
            let target = diagonal / 2.0;
            let eye = target + DVec3::new(1.7, 0.4, 0.9) * (diagonal.length() + 4.0);
            let view = format!("camera {} {} {}, {} {} {}, 0 0 1", eye.x, eye.y, eye.z, target.x, target.y, target.z);
            for (boundary, reach) in [("atoms", 0.0), ("bonds", bond)] {
                desk.write("block.xyz", written_out(&mut crystal, size, reach));
                let expected = desk.open(&["block.xyz"]).picture(&format!("as ball-and-stick; {BARE}; {view}"));
                let found = crystal.picture(&format!("boundary {boundary}; {view}"));
                assert!(covered(&expected) > 300);
                assert!(unlike_pixels(&found, &expected) < 10, "{name} as {size} with {boundary}");
            }
        }
    }
}

#[test]
fn a_crystal_opens_whole_in_the_picture_and_a_box_as_it_is() {
    let desk = desk();
    for name in ["salt.cif", "calcite.cif", "urea.cif", "alloy.cif"] {
        let mut viewer = desk.open(&[name]);
        let [columns, rows] = viewer.picture("set legends, off; set lighting, quick").extent();
        assert!(
            columns[0] > 0 && columns[1] < 239 && rows[0] > 0 && rows[1] < 179 && rows[1] - rows[0] > 110,
            "{name}"
        );
        assert_eq!(Vec::from_iter(viewer.run("").axes.iter().map(|axis| axis.name)), ["a", "b", "c"]);
    }
    assert!(desk.render(&["salt.cif", "-c", "count_atoms all"]).contains("8 atoms"));
    let scene = desk.open(&["dump.0"]).run("");
    assert!(scene.axes.is_empty() && scene.document.files[0].boundary == Boundary::Off);
}

#[test]
fn stubs_lie_between_bare_faces_and_completed_bonds() {
    let (_desk, mut viewer) = desk_and(&["zincite.cif"]);
    viewer.run(&format!("{BARE}; move z, -10"));
    let areas = ["off", "atoms", "stubs", "bonds"].map(|kind| covered(&viewer.picture(&format!("boundary {kind}"))));
    assert!(areas.is_sorted_by(|less, more| less < more), "{areas:?}");
}

fn desk_and(names: &[&str]) -> (Desk, Viewer) {
    let desk = desk();
    let viewer = desk.open(names);
    (desk, viewer)
}

#[test]
fn a_molecule_on_a_face_is_repeated_whole() {
    let (_desk, mut viewer) = desk_and(&["urea.cif"]);
    viewer.run(&format!("{BARE}; view c; move z, -10"));
    let [alone, repeated] = ["off", "stubs"].map(|kind| covered(&viewer.picture(&format!("boundary {kind}"))) as f64);
    assert!((repeated / alone - 2.0).abs() < 0.06, "{repeated} pixels for {alone}");
}

#[test]
fn a_repeated_atom_is_measured_where_it_is_drawn() {
    let (_desk, mut viewer) = desk_and(&["perovskite.cif"]);
    let scene = viewer.run("distance d, elem Sr @0, elem Sr @[1 1 1]");
    assert!((scene.readings[0].value.unwrap() - PEROVSKITE_EDGE * 3f64.sqrt()).abs() < 1e-3);
}

#[test]
fn cations_have_their_textbook_coordination_numbers() {
    let desk = desk();
    for (name, expected) in [
        ("perovskite.cif", &[("Sr", 12), ("Ti", 6), ("O", 0)][..]),
        ("calcite.cif", &[("Ca", 6), ("C", 3), ("O", 0)]),
        ("framework.cif", &[("Zn", 4), ("O", 0)]),
        ("zincite.cif", &[("Zn", 4), ("O", 0)]),
    ] {
        let structure = desk.open(&[name]).run("").files[0].structure.clone();
        let bonds = analysis::bonds(&structure, &Progress::default()).unwrap();
        let all = AtomSet::from_fn(structure.len(), |_| true);
        let coordination = Coordination::new(&structure, &bonds, &all).unwrap();
        let mut ligands = Vec::new();
        for &(symbol, count) in expected {
            let atom = structure.elements.iter().position(|element| element.symbol() == symbol).unwrap();
            coordination.ligands(atom as u32, &mut ligands);
            assert_eq!(ligands.len(), count, "{symbol} in {name}");
        }
    }
}

#[test]
fn a_garnets_calcium_is_bonded_to_oxygen_alone() {
    let desk = Desk::new();
    let sites = "Ca1 .125 0 .25 1; Al1 0 0 0 1; Si1 .375 0 .25 1; O1 .0381 .0449 .6514 1";
    desk.write("grossular.cif", cubic("I a -3 d", 11.845, sites));
    let structure = desk.open(&["grossular.cif"]).run("").files[0].structure.clone();
    // 24 Ca of 8 oxygens, 16 Al of 6 and 24 Si of 4. Each Ca has two Si at 2.96 Å.
    assert_eq!(analysis::bonds(&structure, &Progress::default()).unwrap().len(), 24 * 8 + 16 * 6 + 24 * 4);
}

#[test]
fn an_octahedron_has_its_outline_along_each_direction() {
    let (_desk, mut viewer) = desk_and(&["perovskite.cif"]);
    viewer.run(&format!("hide; show polyhedra, elem Ti; {BARE}; set polyhedron_edge_radius, 0"));
    // In units of the bond's length squared: a square, a rhombus and a hexagon.
    let square = covered(&viewer.picture("view [100]")) as f64;
    for (direction, area) in [("[0 0 -1]", 2.0), ("[110]", 2f64.sqrt()), ("(111)", 3f64.sqrt())] {
        let found = 2.0 * covered(&viewer.picture(&format!("view {direction}"))) as f64 / square;
        assert!((found / area - 1.0).abs() < 0.04, "{found} along {direction}");
    }
}

#[test]
fn culling_changes_no_pixel_of_polyhedra_stubs_and_sectors() {
    let desk = desk();
    for (name, commands) in [
        ("perovskite.cif", "replicate 7, 7, 7; show polyhedra; reset; view [110]"),
        ("perovskite.cif", "replicate 4, 4, 4; show polyhedra, elem Ti; set polyhedron_transparency, 0.4; reset"),
        ("calcite.cif", "replicate 6, 6, 2; as polyhedra; color copy; camera 3 -6 37, 9 14 20"),
        ("framework.cif", "show polyhedra, elem Zn; boundary bonds; zoom index 0, 9"),
        ("alloy.cif", "replicate 5, 5, 5; as spheres; reset"),
    ] {
        let [off, frustum, full] = ["off", "frustum", "full"].map(|level| {
            desk.render(&[name, "-c", commands, "--look", "plain", "--cull", level, "-o", "culled.png"]);
            desk.picture("culled.png")
        });
        assert!(covered(&off) > 2000 && off == frustum && off == full, "{name}: {commands}");
    }
}

#[test]
fn a_cutoff_gives_the_shells_of_a_lattice() {
    let (_desk, mut viewer) = desk_and(&["copper.cif"]);
    let structure = viewer.run("").files[0].structure.clone();
    let copper = structure.elements[0];
    // An atom of a face-centred cube has 12 neighbours at 2.556 Å, and 6 more, which are its own images, at 3.615 Å.
    for (length, neighbours) in [(2.5, 0), (2.6, 12), (3.7, 18)] {
        let mut bonds = Vec::new();
        PairCutoff { elements: [copper; 2], length }.apply(&structure, &mut bonds).unwrap();
        assert_eq!(2 * bonds.len(), neighbours * structure.len());
    }
    let unbonded = viewer.picture(BARE);
    assert!(covered(&viewer.picture("bond_cutoff Cu, Cu, 2.6")) > covered(&unbonded));
    assert!(viewer.picture("bond_cutoff cu, CU, auto") == unbonded);
    for (line, words) in [
        ("bond_cutoff Cu, O, 2", "it has no O"),
        ("bond_cutoff Cu, Qq, 2", "no element"),
        ("bond_cutoff Cu, Cu, 7", "from 0 to 6"),
        ("view [000]", "not all be 0"),
        ("view [12]", "[uvw] or (hkl)"),
    ] {
        viewer.refuses(line, words);
    }
}

#[test]
fn sectors_are_as_wide_as_their_occupancies() {
    let (_desk, mut viewer) = desk_and(&["alloy.cif"]);
    let view = "set look, plain; color red, elem Au; color blue, elem Co; camera 7.7 6.34 6.04, 4.5 4.5 4.5";
    let image = viewer.picture(view);
    let red = image.count(|[red, _, blue, _]| red > 2 * blue + 20);
    let blue = image.count(|[red, _, blue, _]| blue > 2 * red + 20 && blue > 50);
    let shares = [red, blue].map(|pixels| pixels as f64 / covered(&image) as f64);
    assert!((shares[0] - 0.5).abs() < 0.04 && (shares[1] - 0.25).abs() < 0.04, "{shares:?}");
}

#[test]
fn views_follow_the_direct_and_the_reciprocal_lattice() {
    let (_desk, mut viewer) = desk_and(&["zincite.cif"]);
    let DMat3 { x_axis: a, y_axis: b, z_axis: c } = edges(&mut viewer);
    for (typed, expected) in [
        ("a", a),
        ("-c", -c),
        ("b*", c.cross(a)),
        ("[1-10]", a - b),
        ("[1, 12, 0]", a + 12.0 * b),
        ("[2-1-10]", a),
        ("(100)", b.cross(c)),
        ("(1 0 -1 1)", b.cross(c - a)),
    ] {
        viewer.run(&format!("view {typed}"));
        let camera = viewer.app.document().view.camera();
        assert!(camera.orthographic && camera.basis().back.abs_diff_eq(expected.normalize(), 1e-6), "{typed}");
    }
    viewer.run("rotate z, 90, zincite; view a");
    let turned = viewer.app.document().view.camera().basis().back;
    let loaded = viewer.run("").files[0].parts[0].operators[0];
    assert!(turned.abs_diff_eq(loaded.transform_vector3(a).normalize(), 1e-6) && turned.x < 0.99);
}

#[test]
fn a_session_keeps_it_all() {
    let (desk, mut viewer) = desk_and(&["perovskite.cif"]);
    let picture = viewer.picture(
        "set lighting, quick; boundary bonds; bond_cutoff Sr, O, 0; show polyhedra; distance d, elem Ti, elem Sr @[1 0 1]; view (110); \
         save $/crystal.lozenge",
    );
    assert!(desk.open(&["crystal.lozenge"]).picture("") == picture);
}

//! What each style draws, what a file shows when it opens, and what legends list.

use glam::Vec3;
use lozenge::scene::{LegendKey, Scene};

use crate::fixtures::{ATOMS, RESIDUES, sites};
use crate::{Desk, drawn};

/// The atoms that have a shape, in a scene of the protein alone.
fn shown(scene: &Scene) -> Vec<usize> {
    let layers = scene.figure.composite_layers().iter().flat_map(|composite| &composite.layers);
    layers.flat_map(|layer| Vec::from_iter(layer.shapes.atoms(ATOMS).iter())).collect()
}

fn swatches(scene: &Scene) -> Vec<Vec<&str>> {
    let names = scene.legends.iter().map(|legend| match &legend.key {
        LegendKey::Swatches(swatches) => swatches.iter().map(|(name, _)| &**name).collect(),
        LegendKey::Ramp(..) => Vec::new(),
    });
    names.collect()
}

/// A PDB file of residues on a helix, each with the same atoms.
fn residues(count: usize, residue: &str, names: &[&str]) -> String {
    let line = |number: usize, (name, z): (&&str, u8)| {
        let (y, x) = (0.6 * number as f32).sin_cos();
        let Vec3 { x, y, z } = Vec3::new(8.0 * x, 8.0 * y, 2.8 * number as f32 + f32::from(z));
        format!("ATOM      1  {name:<3} {residue:>3} A{number:4}    {x:8.3}{y:8.3}{z:8.3}\n")
    };
    (1..=count).flat_map(|number| names.iter().zip(0..).map(move |atom| line(number, atom))).collect()
}

#[test]
fn each_thin_style_draws_the_atoms_that_it_does_in_pymol() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let lone = ATOMS - 3;
    for line in ["as lines", "as wire"] {
        assert_eq!(shown(&viewer.run(line)), Vec::from_iter(0..lone));
    }
    for line in ["as nonbonded", "as nb_spheres"] {
        assert_eq!(shown(&viewer.run(line)), Vec::from_iter(lone..ATOMS));
    }
    assert_eq!(shown(&viewer.run("as ribbon")), Vec::from_iter((0..2 * RESIDUES).map(|residue| 5 * residue + 1)));
    assert_eq!(shown(&viewer.run("as licorice")).len(), ATOMS);
    assert!(viewer.picture("as sticks; show cartoon") == viewer.picture("hide lines; hide ribbon; hide nonbonded"));
}

#[test]
fn crosses_spheres_and_ribbons_have_their_sizes() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let mut size = |line: &str, centre: Vec3| {
        let [x, y, z] = centre.to_array();
        // At this distance, a pixel is 0.05 Å wide.
        let camera = format!("camera {x} {} {z}, {x} {y} {z}, 0 0 1", y + 16.79);
        let picture = viewer.picture(&format!("hide; set look, plain; set orthoscopic, on; {line}; {camera}"));
        picture.extent().map(|[low, high]| (high - low + 1) as f32 * 0.05)
    };
    let sites = sites();
    let zinc = sites[ATOMS - 3].position;
    let step = (sites[6].position - sites[1].position).abs();
    for (line, centre, expected) in [
        ("show nb_spheres, ion", zinc, [0.5; 2]),
        ("show nb_spheres, ion; set nb_spheres_size, 1", zinc, [2.0; 2]),
        ("show nonbonded, ion; set nonbonded_size, 1.5", zinc, [3.0; 2]),
        ("show ribbon, chain A and resi 1-2", sites[1].position, [step.x + 0.15, step.z + 0.15]),
    ] {
        let found = size(line, centre);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.08),
            "{line}: {found:?}"
        );
    }
}

#[test]
fn culling_changes_no_pixel_of_the_thin_styles() {
    let desk = Desk::new();
    let script =
        "load dump.0; hide; show nonbonded; set nonbonded_size, 2.5, dump; show ribbon; show lines; zoom index 40, 6";
    let [off, full] = ["off", "full"].map(|level| {
        desk.render(&["protein.pdb", "-c", script, "--cull", level, "-o", "culled.png"]);
        desk.picture("culled.png")
    });
    assert!(off == full && off.count(|pixel| pixel != off.pixels[0].map(i32::from)) > 500);
}

#[test]
fn a_layer_that_is_not_clipped_stays_whole_under_a_cut() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let alone = viewer.picture("set look, plain; hide cartoon; hide everything, ion");
    assert!(alone.count(|pixel| pixel != alone.pixels[0].map(i32::from)) > 20);
    for cut in ["clip slab, 200 300", "clip plane, 0 0 1 -900"] {
        let empty = viewer.picture(&format!("clip off; show cartoon; layer 1, clipped, on; {cut}"));
        assert_eq!(empty.count(|pixel| pixel != empty.pixels[0].map(i32::from)), 0);
        let spared = viewer.picture("layer 1, clipped, off");
        assert!(spared.pixels.iter().zip(&alone.pixels).all(|(a, b)| a[1].abs_diff(b[1]) <= 1));
    }
}

#[test]
fn no_file_with_atoms_opens_blank() {
    let desk = Desk::new();
    let hidden = "mmpformat 080327\nmol (A) def\ninfo leaf hidden = True\natom 1 (6) (0, 0, 0) def\nend\n";
    for (name, text, layers) in [
        ("beads.pdb", residues(12, "U", &["C3'"]), "cartoon 12"),
        ("bases.pdb", residues(12, "U", &["N1", "C2"]), "ball-and-stick 24"),
        ("side_chains.pdb", residues(12, "ALA", &["CB"]), "ball-and-stick 12"),
        ("complex.pdb", residues(12, "ALA", &["CA"]) + &residues(3, "U", &["N1"]), "cartoon 15, ball-and-stick 3"),
        ("phosphates.pdb", residues(12, "U", &["P"]) + &residues(1, "PO4", &["P", "O1", "O2"]), "cartoon 12, sticks 3"),
        ("water.pdb", residues(9, "HOH", &["O"]), "ball-and-stick 9"),
        ("hidden.mmp", hidden.into(), "ball-and-stick 1"),
        ("invisible.mmp", hidden.replace("def\ninfo leaf hidden = True", "inv"), "ball-and-stick 1"),
    ] {
        desk.write(name, text);
        let mut viewer = desk.open(&[name]);
        assert_eq!(drawn(&viewer.run("set look, plain")), layers, "{name}");
        let picture = viewer.picture("");
        assert!(picture.count(|pixel| pixel != picture.pixels[0].map(i32::from)) > 50, "{name}");
    }
}

#[test]
fn a_released_session_keeps_a_phosphate_in_its_layer_of_ions() {
    let desk = Desk::new();
    let session = std::fs::read_to_string(crate::repository("tests/commands/version-1.lozenge")).unwrap();
    desk.write("old.lozenge", session);
    let phosphate = residues(1, "PO4", &["P", "O1", "O2"]);
    desk.write("protein.pdb", crate::fixtures::protein().replace("END\n", &phosphate.replace(" A   1", " A 200")));
    let scene = desk.open(&["old.lozenge"]).run("enable all");
    let atoms = |title| scene.layer_atoms[scene.document.layers.iter().position(|layer| layer.title == title).unwrap()];
    assert_eq!([atoms("Ions"), atoms("Ligands")], [4, 4]);
}

#[test]
fn a_spectrum_by_count_or_residue_number_takes_its_palette() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("as spheres; set legends, off");
    // An atom's B-factor is half its index.
    assert!(viewer.picture("spectrum count, plasma") == viewer.picture("spectrum b, plasma"));
    assert!(viewer.picture("spectrum count") == viewer.picture("color position"));
    let scene = viewer.run("spectrum resi, cividis, polymer");
    assert!(matches!(scene.legends[0].key, LegendKey::Ramp(_, ends) if ends == [1.0, RESIDUES as f32]));
}

#[test]
fn a_legend_lists_just_what_is_coloured() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    assert_eq!(swatches(&viewer.run("color residue, polymer")), [["Apolar"]]);
    assert_eq!(swatches(&viewer.run("color residue")), [["Apolar", "LIG", "ZN"]]);
    assert_eq!(swatches(&viewer.run("as cartoon")), [["Apolar"]]);
    assert_eq!(swatches(&viewer.run("as nonbonded")), [["ZN", "HOH"]]);
    assert!(viewer.run("color red, not bonded").legends.is_empty());
    assert_eq!(
        swatches(&viewer.run("as sticks; color white; color plddt, b > 60")),
        [["High (70 to 90)", "Low (50 to 70)"]]
    );

    let head = "ITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\nITEM: ATOMS id type x y z phase\n";
    desk.write("phases.dump", format!("{head}1 1 1 1 1 fcc\n2 1 4 1 1 hcp\n3 1 7 1 1 bcc\n"));
    assert_eq!(swatches(&desk.open(&["phases.dump"]).run("color column phase, x > 3")), [["hcp", "bcc"]]);
}

#[test]
fn the_two_sides_of_a_patch_are_one_transparent_surface() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("set look, plain; bg black; hide everything; show surface, chain A and resi 7 and name CB; color white");
    let front =
        viewer.picture("set transparency, 0.6; orient chain A and resi 7; zoom chain A and resi 7 and name CB, 2");
    let covered = front.count(|[red, ..]| red > 0);
    let changed = |picture: crate::Image| picture.pixels.iter().zip(&front.pixels).filter(|(a, b)| a != b).count();
    // Only where the patch curves behind itself is there a second surface.
    let of_patch = changed(viewer.picture("set transparency_layers, 2"));
    assert!(covered > 500 && of_patch < covered * 3 / 4, "{of_patch} of {covered}");
}

#[test]
fn beads_in_reduced_units_are_wider_than_their_sticks() {
    let desk = Desk::new();
    let atoms = "Atoms # molecular\n\n1 1 1 -0.5 0 0\n2 1 1 0.5 0 0\n";
    desk.write("dimer.data", format!("Dimer\n\n2 atoms\n1 bonds\n\n{atoms}\nBonds\n\n1 1 1 2\n"));
    let picture = desk.open(&["dimer.data"]).picture("set look, plain; camera 0 0 8, 0 0 0, 0 1 0");
    let [[left, right], [top, bottom]] = picture.extent();
    let is_drawn =
        |row: &u32| picture.pixels[(row * picture.size[0] + (left + right) / 2) as usize] != picture.pixels[0];
    let stick = (top..=bottom).filter(is_drawn).count() as u32;
    assert!(stick > 0 && bottom - top > 2 * stick, "{stick} of {}", bottom - top);
}

#[test]
fn a_small_solute_is_not_buried_in_its_water() {
    let desk = Desk::new();
    for (waters, expected) in [(20, "ball-and-stick 22"), (125, "sticks 2")] {
        let row = |residue: usize, names: [&str; 2], [x, y, z]: [f32; 3]| {
            format!("{residue:5}{:<5}{:>5}    1{x:8.3}{y:8.3}{z:8.3}\n", names[0], names[1])
        };
        let solute = row(1, ["MOH", "C1"], [2.0; 3]) + &row(1, ["MOH", "O1"], [2.14, 2.0, 2.0]);
        let water = |n: usize| row(n + 2, ["SOL", "OW"], [n % 5, n / 5 % 5, n / 25].map(|step| 0.31 * step as f32));
        let rows = solute + &String::from_iter((0..waters).map(water));
        desk.write("methanol.gro", format!("Methanol\n{}\n{rows}3 3 3\n", waters + 2));
        assert_eq!(crate::drawn(&desk.open(&["methanol.gro"]).run("zoom")), expected);
    }
}

//! Measurements, RMSDs and bonds in periodic boxes, against systems whose unwrapped positions the tests know.

use fastrand::Rng;
use glam::{DMat3, DVec3, IVec3, Vec3Swizzles};
use lozenge::analysis;
use lozenge::app::MessageKind;
use lozenge::progress::Progress;
use lozenge::scene::Quantity;

use crate::{Desk, Image, Viewer};

/// An extended XYZ frame.
pub fn xyz(edges: DMat3, atoms: &[(&str, DVec3)]) -> String {
    let lattice = edges.to_cols_array().map(|value| value.to_string()).join(" ");
    let rows = atoms.iter().map(|(element, DVec3 { x, y, z })| format!("{element} {x} {y} {z}\n"));
    format!("{}\nLattice=\"{lattice}\" Properties=species:S:1:pos:R:3\n{}", atoms.len(), rows.collect::<String>())
}

/// A frame of a LAMMPS dump in a cube, with a molecule's number for each position.
fn dump(edge: f64, columns: &str, atoms: &[(u32, DVec3)]) -> String {
    let rows =
        atoms.iter().zip(1..).map(|((molecule, DVec3 { x, y, z }), id)| format!("{id} {molecule} 1 {x} {y} {z}\n"));
    format!(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp\n{}ITEM: ATOMS id mol type {columns}\n{}",
        atoms.len(),
        format!("0 {edge}\n").repeat(3),
        rows.collect::<String>()
    )
}

fn cube(edge: f64) -> DMat3 {
    DMat3::from_diagonal(DVec3::splat(edge))
}

pub fn wrapped(edges: DMat3, position: DVec3) -> DVec3 {
    edges * (edges.inverse() * position).fract_gl()
}

pub fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| 2.0 * random.f64() - 1.0))
}

/// The shifts of up to so many cells along each edge.
fn shifts(cells: i32) -> impl Iterator<Item = DVec3> {
    let range = move || -cells..=cells;
    range().flat_map(move |x| range().flat_map(move |y| range().map(move |z| IVec3::new(x, y, z).as_dvec3())))
}

pub fn nearest_distance(edges: DMat3, step: DVec3) -> f64 {
    shifts(4).map(|cells| (wrapped(edges, step) + edges * cells).length()).fold(f64::MAX, f64::min)
}

impl Viewer {
    /// The value of the measurement that a line leaves last.
    #[track_caller]
    fn measured(&mut self, line: &str) -> f64 {
        self.run(line).readings.last().unwrap().value.unwrap()
    }

    fn rmsds(&mut self, selection: &str) -> Vec<f64> {
        self.run(&format!("plot rmsd, {selection}"));
        let quantity: Quantity = self.app.document().plots.last().unwrap().clone();
        let cache = Default::default();
        let progress = Progress::default();
        let evaluator = lozenge::scene::FrameEvaluator::new(self.app.document(), &cache, &progress);
        (0..evaluator.frames().unwrap()).map(|frame| evaluator.at(frame).value(&quantity).unwrap().unwrap()).collect()
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 2e-3, "{found} is not {expected}");
}

/// Two waters whose oxygens are 2.8 Å apart across the x faces of a cube of 20 Å. The first is split by them.
fn waters() -> String {
    let atoms = [
        ("O", DVec3::new(19.5, 5.0, 5.0)),
        ("H", DVec3::new(0.46, 5.0, 5.0)),
        ("H", DVec3::new(19.26, 5.93, 5.0)),
        ("O", DVec3::new(2.3, 5.0, 5.0)),
        ("H", DVec3::new(2.88, 5.0, 5.76)),
        ("H", DVec3::new(2.88, 5.0, 4.24)),
    ];
    xyz(cube(20.0), &atoms)
}

#[test]
fn measurements_cross_a_face_unless_they_are_taken_as_shown() {
    let desk = Desk::new();
    desk.write("dimer.xyz", waters().repeat(2));
    let mut viewer = desk.open(&["dimer.xyz"]);
    let answer = viewer.said("frame 1; distance d, index 0, index 3", MessageKind::Output);
    assert!(answer.contains("2.80 Å") && answer.contains("periodic image"), "{answer}");
    assert!(!viewer.said("distance index 3, index 4", MessageKind::Output).contains("periodic image"));
    assert_close(viewer.measured("angle index 0, index 1, index 3"), 180.0);
    assert_close(viewer.measured("clearance index 0-2, index 3-5"), 1.84);
    assert_close(viewer.measured("contacts index 0-2"), 1.0);
    assert_close(viewer.measured("distance pairs, index 0-1, index 3, 3"), (2.8 + 1.84) / 2.0);
    assert_close(viewer.measured("distance polar, all, all, 3, mode=2"), 2.8);
    assert_eq!(viewer.run("distance none_near, index 0, index 3, 2").readings.last().unwrap().value, None);
    assert_close(viewer.measured("translate 1 2 3, dimer; rotate z, 40, dimer; distance index 0, index 3"), 2.8);

    let scene = viewer.run("as_shown d; save $/shown.lozenge; load $/shown.lozenge");
    assert_close(scene.readings[0].value.unwrap(), 17.2);
    assert!(scene.readings[0].is_periodic && !scene.readings[0].is_image);
    assert_close(viewer.run("as_shown d, off").readings[0].value.unwrap(), 2.8);
    viewer.refuses("as_shown e", "no measurement");

    assert_close(viewer.measured("matrix_reset dimer; replicate 2, 1, 1; distance index 0 @0, index 3 @0"), 17.2);
    assert_close(viewer.measured("distance across, index 0 @0, index 3 @1, 3"), 2.8);
    assert_close(viewer.measured("whole on; contacts index 3 @1, index 0-2 @0"), 1.0);
    viewer.run("whole off; replicate 1, 1, 1; load $/dimer.xyz, other");
    assert_close(viewer.measured("distance dimer and index 0, other and index 3"), 17.2);
    assert_close(viewer.measured("clearance dimer and index 0, index 3"), 2.8);
    assert_close(viewer.measured("clearance dimer and index 3, other and index 0-2 or dimer and index 0"), 1.84);
}

#[test]
fn a_chain_is_measured_along_itself_and_a_crystal_with_a_molecule_column_is_not() {
    let desk = Desk::new();
    let bead = |place: u32| wrapped(cube(10.0), DVec3::new(7.0 + f64::from(place), 2.0, 3.0));
    // The beads of two molecules take turns.
    let chains = (0..9).flat_map(|place| [(1, bead(place)), (2, bead(place) + DVec3::Y * 3.0)]);
    desk.write("chains.dump", dump(10.0, "x y z", &chains.collect::<Vec<_>>()));
    let mut viewer = desk.open(&["chains.dump"]);
    assert_close(viewer.measured("distance index 0, index 16"), 8.0);
    assert_close(viewer.measured("clearance index 0, index 14+16"), 7.0);
    assert_close(viewer.measured("distance index 0, index 17"), 2f64.hypot(3.0));

    desk.write("unit.dump", dump(1.0, "x y z", &[0.1, 0.9].map(|x| (0, DVec3::new(x, 0.5, 0.5)))));
    assert_close(desk.open(&["unit.dump"]).measured("distance index 0, index 1"), 0.2);

    let sites: Vec<_> = shifts(2).map(|cells| (1, (cells.zyx() + 2.0) * 2.0)).collect();
    desk.write("crystal.dump", dump(10.0, "x y z", &sites));
    assert_close(desk.open(&["crystal.dump"]).measured("distance index 0, index 124"), 12f64.sqrt());
}

#[test]
fn the_distance_between_two_layers_that_fill_the_box_is_their_height() {
    let desk = Desk::new();
    let random = &mut Rng::with_seed(1);
    let mut atoms = Vec::new();
    for height in [2.0, 36.0] {
        atoms.extend((0..80).map(|_| ("Ar", wrapped(cube(40.0), 20.0 * vector(random)).with_z(height))));
    }
    desk.write("layers.xyz", xyz(cube(40.0), &atoms));
    assert_close(desk.open(&["layers.xyz"]).measured("distance index 0-79, index 80-159"), 6.0);
}

/// A carbon chain of 12 atoms and 20 argon atoms in a skewed cell, in three frames, as if they had never been wrapped.
fn random_system(random: &mut Rng) -> (DMat3, Vec<Vec<(&'static str, DVec3)>>) {
    let skew = 18.0 * vector(random);
    let edges = DMat3::from_cols(DVec3::X * 21.0, DVec3::new(skew.x, 19.0, 0.0), DVec3::new(skew.y, skew.z, 20.0));
    let (along, across) = vector(random).normalize().any_orthonormal_pair();
    let start = 10.0 * vector(random);
    let carbon = |atom: u32| ("C", start + along * 1.26 * f64::from(atom) + across * 0.85 * f64::from(atom % 2));
    let mut first: Vec<_> = (0..12).map(carbon).collect();
    first.extend((0..20).map(|_| ("Ar", edges * vector(random))));
    let mut jitter = |_| first.iter().map(|&(element, position)| (element, position + 0.04 * vector(random))).collect();
    (edges, (0..3).map(&mut jitter).collect())
}

#[test]
fn no_measurement_bond_count_or_rmsd_changes_when_a_system_is_shifted_and_wrapped() {
    let desk = Desk::new();
    let random = &mut Rng::with_seed(2);
    for _ in 0..12 {
        let (edges, frames) = random_system(random);
        let mut outcome = || {
            let shift = 30.0 * vector(random);
            let moved = |&(element, position): &(_, DVec3)| (element, wrapped(edges, position + shift));
            let text: String =
                frames.iter().map(|atoms| xyz(edges, &atoms.iter().map(moved).collect::<Vec<_>>())).collect();
            desk.write("system.xyz", text);
            let mut viewer = desk.open(&["system.xyz"]);
            let scene = viewer.run(
                "frame 2; distance index 0, index 11; distance index 12, index 13; clearance elem C, elem Ar; \
                 distance index 0-3, index 14; angle index 0, index 11, index 15; \
                 dihedral index 16, index 2, index 9, index 17; distance near, all, elem Ar, 8",
            );
            let mut values: Vec<_> = scene.readings.iter().map(|reading| reading.value.unwrap()).collect();
            values.push(analysis::bonds(&scene.files[0].structure, &Progress::default()).unwrap().len() as f64);
            ["elem C", "all", "index 12-14"].into_iter().for_each(|selection| values.extend(viewer.rmsds(selection)));
            values
        };
        let values = outcome();
        outcome().into_iter().zip(&values).for_each(|(found, &expected)| assert_close(found, expected));

        let at = |atom: usize| frames[2][atom].1;
        let gaps =
            (0..12).flat_map(|carbon| (12..32).map(move |argon| nearest_distance(edges, at(argon) - at(carbon))));
        assert_close(values[0], at(0).distance(at(11)));
        assert_close(values[1], nearest_distance(edges, at(13) - at(12)));
        assert_close(values[2], gaps.fold(f64::MAX, f64::min));
        assert_eq!(values[7], 11.0);
        assert!(values[8..].iter().all(|&rmsd| rmsd < 0.1), "{values:?}");
    }
}

#[test]
fn an_rmsd_follows_frame_0_and_leaves_unwrapped_coordinates_alone() {
    let desk = Desk::new();
    let random = &mut Rng::with_seed(3);
    let sites: Vec<_> = shifts(2).map(|cells| (cells + 2.0) * 2.0).collect();
    let moved = |random: &mut Rng, by: f64| sites.iter().map(|&site| site + by * vector(random)).collect::<Vec<_>>();
    let rmsd = |a: &[DVec3]| {
        let [a, b] = [a, &sites].map(|points| points.iter().map(|point| point.as_vec3()).collect::<Vec<_>>());
        analysis::rmsd(&a, &b)
    };
    let unbonded = |points: &[DVec3]| points.iter().map(|&point| (0, point)).collect::<Vec<_>>();

    let warm = moved(random, 0.3);
    let inside: Vec<_> = warm.iter().map(|&site| wrapped(cube(10.0), site)).collect();
    desk.write("warm.dump", [&sites, &inside].map(|frame| dump(10.0, "x y z", &unbonded(frame))).concat());
    let mut viewer = desk.open(&["warm.dump"]);
    assert!((viewer.rmsds("all")[1] - rmsd(&warm)).abs() < 0.005);
    let fitted = viewer.run("fit all; frame 1").files[0].structure.clone();
    assert!(fitted.positions.iter().zip(&warm).all(|(found, expected)| found.as_dvec3().distance(*expected) < 0.15));

    // Atoms have gone over half the box: a dump says that it is unwrapped, and in an XYZ file it shows.
    let melted = moved(random, 9.0);
    desk.write("melt.dump", [&sites, &melted].map(|frame| dump(10.0, "xu yu zu", &unbonded(frame))).concat());
    assert_close(desk.open(&["melt.dump"]).rmsds("all")[1], rmsd(&melted));
    let argon = |frame: &Vec<DVec3>| xyz(cube(10.0), &frame.iter().map(|&site| ("Ar", site)).collect::<Vec<_>>());
    desk.write("melt.xyz", [&sites, &melted].map(argon).concat());
    assert!((desk.open(&["melt.xyz"]).rmsds("all")[1] / rmsd(&melted) - 1.0).abs() < 0.02);
}

#[test]
fn the_rmsd_of_a_wrapped_melt_is_that_of_its_unwrapped_chains() {
    let desk = Desk::new();
    let random = &mut Rng::with_seed(5);
    let mut beads = Vec::new();
    for chain in 1..=20 {
        let start = 4.0 * vector(random);
        let direction = vector(random).normalize();
        beads.extend((0..12).map(|bead| (chain, start + direction * f64::from(bead))));
    }
    let moved: Vec<_> = beads.iter().map(|&(chain, position)| (chain, position + 0.3 * vector(random))).collect();
    let frames = [&beads, &moved];
    let inside = |frame: &Vec<(u32, DVec3)>| {
        frame.iter().map(|&(chain, at)| (chain, wrapped(cube(8.0), at))).collect::<Vec<_>>()
    };
    desk.write("melt.dump", frames.map(|frame| dump(8.0, "x y z", &inside(frame))).concat());
    let [first, second] = frames.map(|frame| frame.iter().map(|(_, at)| at.as_vec3()).collect::<Vec<_>>());
    assert!((desk.open(&["melt.dump"]).rmsds("all")[1] - analysis::rmsd(&second, &first)).abs() < 0.005);
}

#[test]
fn lengths_in_metres_keep_their_digits_in_a_csv_file() {
    let desk = Desk::new();
    let pair = [(0, DVec3::splat(1e-10)), (0, DVec3::new(3.55e-10, 1e-10, 1e-10))];
    desk.write("si.dump", format!("ITEM: UNITS\nsi\n{}", dump(2e-9, "x y z", &pair)));
    desk.open(&["si.dump"]).run("distance d, index 0, index 1; plot d; save $/plot.csv");
    assert_eq!(std::fs::read_to_string(desk.path("plot.csv")).unwrap(), "frame,step,\"d (m)\"\n0,0,2.5500e-10\n");
}

/// A cell, its atoms, and the number of their bonds.
struct Crystal {
    edges: DMat3,
    atoms: Vec<(&'static str, DVec3)>,
    bonds: usize,
}

/// Graphene, diamond and carbyne, each in its primitive cell, and diamond in a thin, skewed one.
fn networks() -> [Crystal; 4] {
    let graphene = DMat3::from_cols(DVec3::X * 2.46, DVec3::new(-1.23, 2.1304, 0.0), DVec3::Z * 9.0);
    let diamond = DMat3::from_cols_array(&[0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0]) * 1.7835;
    let skewed = DMat3::from_cols(diamond.x_axis, diamond.x_axis + diamond.y_axis, diamond.y_axis + diamond.z_axis);
    let carbyne = DMat3::from_diagonal(DVec3::new(1.28, 5.0, 5.0));
    [
        Crystal { edges: graphene, atoms: vec![("C", DVec3::ZERO), ("N", DVec3::Y * 1.4203)], bonds: 3 },
        Crystal { edges: diamond, atoms: vec![("C", DVec3::ZERO), ("N", DVec3::splat(0.892))], bonds: 4 },
        Crystal { edges: skewed, atoms: vec![("C", DVec3::ZERO), ("N", DVec3::splat(0.892))], bonds: 4 },
        Crystal { edges: carbyne, atoms: vec![("C", DVec3::ZERO)], bonds: 1 },
    ]
}

pub fn unlike_pixels(first: &Image, second: &Image) -> usize {
    first.pixels.iter().zip(&second.pixels).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 24)).count()
}

#[test]
fn a_replicated_network_looks_like_its_atoms_written_out() {
    let desk = Desk::new();
    let random = &mut Rng::with_seed(4);
    // In the larger block, the inner copies have a body of their own.
    for (Crystal { edges, atoms, bonds }, reach) in
        [1, 2].into_iter().flat_map(|reach| networks().map(|crystal| (crystal, reach)))
    {
        let shift = 5.0 * vector(random);
        let atoms: Vec<_> =
            atoms.iter().map(|&(element, position)| (element, wrapped(edges, position + shift))).collect();
        desk.write("cell.xyz", xyz(edges, &atoms));
        let copy = |cells: DVec3| {
            atoms.iter().map(move |&(element, position)| (element, position + edges * (cells + f64::from(reach))))
        };
        // A small block would get a molecule's double bonds. A gas behind the camera makes its file too large for that.
        let gas = shifts(6).map(|cells| ("He", 300.0 + 5.0 * cells));
        desk.write("block.xyz", xyz(cube(500.0), &shifts(reach).flat_map(copy).chain(gas).collect::<Vec<_>>()));

        let mut cell = desk.open(&["cell.xyz"]);
        let structure = cell.run(&format!("replicate {0}, {0}, {0}", 2 * reach + 1)).files[0].structure.clone();
        assert_eq!(analysis::bonds(&structure, &Progress::default()).unwrap().len(), bonds);
        let mut block = desk.open(&["block.xyz"]);
        for style in ["sticks", "ball_and_stick"] {
            let view = format!("as {style}; set look, plain; camera 11 14 36, 3 4 6");
            let expected = block.picture(&view);
            assert!(expected.count(|pixel| pixel != expected.pixels[0].map(i32::from)) > 500);
            assert!(unlike_pixels(&cell.picture(&view), &expected) < 10 * reach as usize, "{bonds} bonds as {style}");
        }
    }
}

#[test]
fn a_molecular_crystal_opens_with_whole_molecules_and_a_network_as_written() {
    let desk = Desk::new();
    let split =
        [("O", DVec3::new(0.3, 2.0, 2.0)), ("C", DVec3::new(5.14, 2.0, 2.0)), ("O", DVec3::new(3.98, 2.0, 2.0))];
    desk.write("dry_ice.xyz", xyz(cube(6.0), &split));
    let scene = desk.open(&["dry_ice.xyz"]).wait().unwrap();
    let found = scene.files[0].structure.positions.iter().map(|position| f64::from(position.x));
    found.zip([6.3, 5.14, 3.98]).for_each(|(found, expected)| assert_close(found, expected));

    // Gold holds two chlorides 4.6 Å apart, whose nearest images are 3.4 Å apart.
    let complex = [("Au", DVec3::splat(1.0)), ("Cl", DVec3::new(3.3, 1.0, 1.0)), ("Cl", DVec3::new(6.7, 1.0, 1.0))];
    desk.write("complex.xyz", xyz(cube(8.0), &complex));
    assert_close(desk.open(&["complex.xyz"]).measured("distance index 1, index 2"), 4.6);

    for Crystal { edges, atoms, .. } in networks() {
        desk.write("network.xyz", xyz(edges, &atoms));
        assert!(!desk.open(&["network.xyz"]).app.document().files[0].modifiers.whole);
    }
}

#[test]
fn culling_changes_no_pixel_of_the_bonds_between_copies() {
    let desk = Desk::new();
    let [_, Crystal { edges, atoms, .. }, ..] = networks();
    desk.write("diamond.xyz", xyz(edges, &atoms));
    for block in ["3,3,3", "9,9,9"] {
        let [off, frustum, full] = ["off", "frustum", "full"].map(|level| {
            let view = "as ball-and-stick; color copy; camera 9 10 14, 5 4 5";
            desk.render(&["diamond.xyz", "--replicate", block, "-c", view, "--cull", level, "-o", "culled.png"]);
            desk.picture("culled.png")
        });
        assert!(off.pixels.iter().filter(|&&pixel| pixel != off.pixels[0]).count() > 5000);
        assert!(off == frustum && off == full, "{block}");
    }
}

#[test]
fn a_metals_bonds_join_the_copies_of_its_cell_in_later_frames_too() {
    let desk = Desk::new();
    let atoms = [("Zn", DVec3::new(0.5, 3.0, 3.0)), ("O", DVec3::new(4.5, 3.0, 3.0))];
    desk.write("oxide.xyz", xyz(cube(6.0), &atoms).repeat(2));
    let mut viewer = desk.open(&["oxide.xyz"]);
    let first = viewer.picture("replicate 2, 1, 1; as ball-and-stick; camera 5.5 3 12, 5.5 3 3");
    let middle = first.pixels[(first.size[1] / 2 * first.size[0] + first.size[0] / 2) as usize];
    assert_ne!(middle, viewer.picture("hide everything").pixels[0]);
    assert!(viewer.picture("undo; frame 1") == first);
}

//! Maps from MTZ and OpenDX files, and how a crystal's maps are drawn.

use glam::{DVec3, Vec3, dvec3};
use lozenge::app::MessageKind;
use lozenge::formats::{read_map, read_map_as};
use lozenge::model::MapKind;
use lozenge::progress::Progress;
use lozenge::scene::{MapStyle, Scene, Timeline};

use crate::Desk;
use crate::crystals::{Crystal, REFMAC, potential};
use crate::map::cubic_map;

/// Its screw axis tells the sign of the phase shifts, and its cell is oblique.
fn trigonal() -> Crystal {
    let atoms = vec![dvec3(3.0, 1.0, 2.0), dvec3(4.5, 4.0, 7.0), dvec3(-2.0, 6.0, 1.0)];
    let operators = &["X,Y,Z", "-Y,X-Y,Z+1/3", "-X+Y,-X,Z+2/3"];
    Crystal {
        lengths: dvec3(17.0, 17.0, 23.0),
        angles: dvec3(90.0, 90.0, 120.0),
        operators,
        omitted: vec![atoms[1]],
        atoms,
    }
}

fn with_protein_maps() -> Desk {
    let desk = Desk::new();
    desk.write("refined.mtz", Crystal::of_protein().mtz(REFMAC, u32::to_le_bytes));
    desk
}

/// A cubic map in space group P 21 21 21.
fn crystal_map(value: impl Fn(Vec3) -> f32) -> Vec<u8> {
    let mut bytes = cubic_map(20, value);
    bytes[88] = 19;
    bytes
}

#[test]
fn an_mtz_file_gives_the_maps_of_a_direct_sum() {
    let desk = Desk::new();
    let phenix = ["2FOFCWT F", "PH2FOFCWT P", "FOFCWT F", "PHFOFCWT P"];
    // P 41 2 2, in which some operators turn the cell over.
    let operators =
        &["X,Y,Z", "-X,-Y,Z+1/2", "-Y,X,Z+1/4", "Y,-X,Z+3/4", "-X,Y,-Z", "X,-Y,-Z+1/2", "Y,X,-Z+3/4", "-Y,-X,-Z+1/4"];
    let tetragonal = Crystal { angles: DVec3::splat(90.0), operators, ..trigonal() };
    let orthorhombic = Crystal {
        lengths: dvec3(15.0, 19.0, 23.0),
        operators: Crystal::of_protein().operators,
        angles: tetragonal.angles,
        ..trigonal()
    };
    for (crystal, labels, to_bytes) in [
        (trigonal(), REFMAC, u32::to_le_bytes as fn(u32) -> [u8; 4]),
        (tetragonal, phenix, u32::to_be_bytes),
        (orthorhombic, REFMAC, u32::to_le_bytes),
    ] {
        desk.write("data", crystal.mtz(labels, to_bytes));
        for (index, atoms, kind) in [(0, &crystal.atoms, MapKind::Density), (1, &crystal.omitted, MapKind::Difference)]
        {
            let (record, warnings) = read_map_as(&desk.path("data"), None, index, &Progress::default()).unwrap();
            let map = record.map;
            assert_eq!((map.kind(), warnings.len()), (kind, 0));
            assert_eq!(record.name_suffixes, ["", "_diff"]);
            for (voxel, &value) in map.values().iter().enumerate().step_by(211) {
                let size = map.size().as_usizevec3();
                let voxel = [voxel % size.x, voxel / size.x % size.y, voxel / (size.x * size.y)];
                let expected =
                    crystal.density(atoms, map.to_space().transform_point3(voxel.map(|at| at as f64).into()));
                assert!((f64::from(value) - expected).abs() < 1e-5, "{value} is not {expected}");
            }
        }
    }
}

#[test]
fn an_opendx_grid_has_its_last_axis_fastest() {
    let desk = Desk::new();
    desk.write("grid", potential(dvec3(1.0, -2.0, 0.5), 3.0));
    let (map, _) = read_map(&desk.path("grid"), &Progress::default()).unwrap();
    assert_eq!((map.kind(), map.size().to_array()), (MapKind::Potential, [9, 7, 6]));
    assert!((map.value_at(dvec3(10.0, 7.0, 21.0)).unwrap() - 9.5).abs() < 1e-4);
}

#[test]
fn a_potential_opens_at_a_level_that_its_faces_do_not_reach() {
    let desk = Desk::new();
    for (on_face, level) in [("0.2", 1.0), ("-2.4", 3.0), ("80", 5.0)] {
        let header = "# POTENTIAL (kT/e)\nobject 1 class gridpositions counts 3 3 3\norigin 0 0 0\n\
            delta 1 0 0\ndelta 0 1 0\ndelta 0 0 1\nobject 3 class array type double rank 0 items 27 data follows\n";
        desk.write("apbs.dx", format!("{header}{}90 {}{on_face} 0 0 0 0\n", "0 ".repeat(13), "0 ".repeat(8)));
        assert_eq!(desk.open(&["apbs.dx"]).run("").document.maps[0].level, level);
    }
}

#[test]
fn files_that_give_no_map_say_why() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let mut without_cell = cubic_map(4, |place| place.x);
    without_cell[40..52].fill(0);
    let grid = potential(DVec3::X, 0.0);
    let mtz = trigonal().mtz(REFMAC, u32::to_le_bytes);
    let cell = mtz.windows(4).position(|word| word == b"CELL").unwrap();
    for (name, bytes, words) in [
        (
            "a.mtz",
            trigonal().mtz(["FP F", "SIGFP Q", "I J", "SIGI Q"], u32::to_le_bytes),
            "no phases, only H, K, L, FP",
        ),
        ("b.mtz", [&mtz[..cell], b"TITL", &mtz[cell + 4..]].concat(), "no cell"),
        ("c.mtz", mtz[..200].to_vec(), "its header is missing"),
        ("i.mtz", [&mtz[..80], &200f32.to_le_bytes(), &mtz[84..]].concat(), "indices or the cell are damaged"),
        ("d.ccp4", without_cell, "no cell"),
        ("e.dx", grid.replace("delta 0 8 0", "delta 0 0 0").into(), "no cell"),
        ("f.dx", grid.replace("data follows", "binary data follows").into(), "binary"),
        ("g.dx", grid.replace("9 7 6", "9 7 7").into(), "ends after 378 of 441 values"),
    ] {
        desk.write(name, bytes);
        viewer.refuses(&format!("load $/{name}"), words);
    }
    desk.write("h.mtz", trigonal().mtz(["FP F", "PHIB P", "FOM W", "SIGI Q"], u32::to_le_bytes));
    assert!(viewer.said("load $/h.mtz", MessageKind::Warning).contains("the map is that of FP, PHIB, FOM"));
}

#[test]
fn damaged_files_give_an_error_or_a_finite_map() {
    let desk = Desk::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mtz = trigonal().mtz(REFMAC, u32::to_le_bytes);
    for (name, whole) in [("a.mtz", mtz), ("a.dx", potential(DVec3::X, 0.0).into_bytes())] {
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = whole.clone();
            // Half of the damage goes to the headers, which lie at the ends.
            let place =
                if random.bool() { random.usize(..bytes.len()) } else { random.usize(..1200).wrapping_sub(1000) };
            let place = place.wrapping_add(bytes.len()) % bytes.len();
            match random.u8(..3) {
                0 => bytes.truncate(place),
                1 => bytes[place] = random.digit(10) as u8,
                _ => bytes[place] = random.u8(..),
            }
            desk.write(name, bytes);
            match read_map(&desk.path(name), &Progress::default()) {
                Ok((map, _)) => assert!(map.statistics().sigma.is_finite()),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{name}: {refused}");
    }
}

#[test]
fn a_crystals_maps_open_as_meshes_that_follow_the_view() {
    let desk = with_protein_maps();
    let mut viewer = desk.open(&["protein.pdb", "refined.mtz"]);
    let scene = viewer.run("set look, plain; hide everything; bg_color black; zoom organic, 4");
    for ((view, map), (name, sigmas)) in
        scene.document.maps.iter().zip(&scene.maps).zip([("refined", 1.5), ("refined_diff", 3.0)])
    {
        assert_eq!((&*view.name, view.style, view.negative.is_some()), (name, MapStyle::Mesh, sigmas == 3.0));
        assert!((view.level / map.statistics().sigma - sigmas).abs() < 1e-3);
    }
    let picture = viewer.picture("set mesh_width, 3");
    assert!(picture.count(|[red, green, blue, _]| blue > green + 30 && green > red) > 300);
    assert!(picture.count(|[red, green, blue, _]| green > red + 50 && green > blue + 50) > 100);

    // Three cells away, the crystal is the same.
    let is_around_view = |scene: &Scene| {
        let bounds = scene.figure.bounds().unwrap();
        bounds.centre.distance(scene.document.view.pose.target) < 12.0 && bounds.radius < 26.0
    };
    let far = scene.document.view.pose.target + dvec3(120.0, 0.0, 0.0);
    let moved = viewer.run(&format!("center {far}"));
    assert!(is_around_view(&moved));
    assert!(std::sync::Arc::ptr_eq(&moved, &viewer.run("turn y, 30")));
    assert!(!is_around_view(&viewer.run("carve all, organic")) && is_around_view(&viewer.run("map_radius all, 9")));
    let saved = viewer.picture("save $/maps.lozenge");
    assert!(desk.open(&["maps.lozenge"]).picture("") == saved);
    viewer.refuses("map_radius refined, 0", "from 0.1");
}

#[test]
fn a_mesh_keeps_up_with_a_flight() {
    let desk = with_protein_maps();
    let mut viewer = desk.open(&["protein.pdb", "refined.mtz"]);
    viewer.run("camera 0 0 40, 0 0 0; scene start, store; camera 50 0 40, 50 0 0; scene end, store");
    viewer.run("movie.add_scene start; movie.add_scene end, 4");
    let timeline = Timeline::new(viewer.app.session().evaluator(&Progress::default())).unwrap();
    for frame in (0..=100).map(|picture| timeline.at(f64::from(picture) / 25.0)) {
        let centre = timeline.documents[frame.document].view.pose.target;
        assert!(centre.distance(frame.view.pose.target) < 2.0, "{centre}");
    }
}

#[test]
fn a_model_takes_its_own_maps_along_and_no_others() {
    let desk = with_protein_maps();
    desk.write("apbs.dx", potential(DVec3::X, 0.0));
    desk.write("foreign.mtz", trigonal().mtz(REFMAC, u32::to_le_bytes));
    let mut viewer = desk.open(&["protein.pdb", "refined.mtz", "apbs.dx", "density.mrc", "foreign.mtz"]);
    let values = "map_value refined, organic; map_value refined_diff, organic; map_value apbs, organic";
    let before = viewer.said(values, MessageKind::Output);
    let scene = viewer.run("rotate x, 35, protein_1; translate 4 5 6, protein_1; load $/refined.mtz, late");
    assert_eq!(viewer.said(values, MessageKind::Output), before);
    let is_moved = scene.document.maps.iter().map(|view| view.transform == scene.document.files[0].transform);
    assert_eq!(Vec::from_iter(is_moved), [true, true, true, false, false, false, true, true]);
}

#[test]
fn a_difference_map_is_told_by_the_symmetry_of_its_values() {
    let desk = Desk::new();
    let noise = |place: Vec3| fastrand::Rng::with_seed(place.dot([1.0, 20.0, 400.0].into()) as u64).f32() - 0.5;
    let peak = |place: Vec3| (-place.distance_squared(Vec3::splat(9.0))).exp();
    desk.write("omit.ccp4", crystal_map(|place| noise(place) + 30.0 * peak(place)));
    desk.write("best.ccp4", crystal_map(|place| (6.0 * noise(place)).exp()));
    desk.write("em.mrc", cubic_map(20, noise));
    let mut viewer = desk.open(&["omit.ccp4", "best.ccp4", "em.mrc"]);
    let looks = |scene: &Scene| {
        Vec::from_iter(scene.document.maps.iter().map(|view| (view.negative.is_some(), view.radius.is_some())))
    };
    assert_eq!(looks(&viewer.run("")), [(true, true), (false, true), (false, false)]);
    let switched = viewer.run("map_kind omit, density; map_kind best, difference");
    assert_eq!(looks(&switched), [(false, true), (true, true), (false, false)]);
    assert_eq!(switched.document.maps[2].style, MapStyle::Surface);
}

#[test]
fn the_job_of_judging_a_ligand() {
    let desk = with_protein_maps();
    let script = crate::repository("examples/density.txt");
    std::fs::rename(desk.path("refined.mtz"), desk.path("best.mtz")).unwrap();
    desk.write("refined.pdb", crate::fixtures::protein());
    let printed = desk.render(&["refined.pdb", "best.mtz", "--script", &script]);
    assert!(printed.contains("best_diff: 0.") && printed.contains("crystal mate"), "{printed}");
    assert!(desk.picture("ligand.png") != desk.picture("chain.png") && desk.path("density.lozenge").exists());
}

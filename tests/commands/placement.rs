//! Each file's transform and frame, and many files at once.

use glam::{DVec3, Vec3};
use lozenge::app::MessageKind;
use lozenge::scene::Scene;

use crate::Desk;
use crate::fixtures::{DRIFT, sites};

#[test]
fn a_moved_file_is_drawn_selected_and_measured_like_one_that_was_written_there() {
    let desk = Desk::new();
    let positions: Vec<_> = sites().iter().map(|site| site.position).collect();
    let middle = positions.iter().sum::<Vec3>() / positions.len() as f32;
    // A quarter turn about z through the middle, and then a shift.
    let moved =
        |position: Vec3| middle + Vec3::new(middle.y - position.y, position.x - middle.x, position.z - middle.z) + 5.0;
    let original = crate::fixtures::xyz(1);
    let rows = original.lines().skip(2).zip(&positions).map(|(line, &position)| {
        let Vec3 { x, y, z } = moved(position);
        format!("{} {x} {y} {z}\n", line.split(' ').next().unwrap())
    });
    desk.write("original.xyz", &original);
    desk.write("written.xyz", format!("{}\n\n{}", positions.len(), rows.collect::<String>()));

    let questions = "count_atoms model mobile and x > 21; count_atoms mobile within 3 of protein_1; \
                     distance mobile and index 3, protein_1 and index 9; clearance mobile, protein_1; contacts mobile, protein_1";
    let outcome = |name: &str, motion: &str| {
        let mut viewer = desk.open(&["protein.pdb"]);
        viewer.run(&format!("load $/{name}.xyz, mobile; {motion}; save $/moved.lozenge; load $/moved.lozenge"));
        std::fs::remove_file(desk.path("moved.lozenge")).unwrap();
        let answers = viewer.said(questions, MessageKind::Output);
        (
            answers,
            viewer
                .picture("as spheres; spectrum y, viridis, mobile, 0, 40; set look, plain; camera 20 25 120, 20 25 15"),
        )
    };
    let (answers, picture) = outcome("original", "rotate z, 90, mobile; translate 5 5 5, mobile");
    let (expected_answers, expected) = outcome("written", "");
    assert_eq!(answers, expected_answers);
    assert!(!answers.contains("\n0 atoms"), "{answers}");
    let unlike =
        picture.pixels.iter().zip(&expected.pixels).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8));
    assert!(unlike.count() < 20);
    assert_ne!(outcome("original", "translate 5 5 5, mobile; matrix_reset mobile").0, answers);
}

#[test]
fn a_cell_and_a_map_go_with_their_transforms_and_no_geometry_is_rebuilt() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro"]);
    let body = |scene: &Scene| std::ptr::from_ref(scene.figure.composite_layers()[0].world.bodies().next().unwrap());
    let before = viewer.run("set look, plain");
    assert_eq!(body(&viewer.run("translate 0 0 7, system")), body(&before));
    let cell = viewer.run("hide; set look, studio").figure.bounds().unwrap();
    assert!(cell.centre.abs_diff_eq(DVec3::new(20.0, 20.0, 27.0), 1e-3));

    let mut viewer = desk.open(&["density.mrc"]);
    let blob = viewer.run("isolevel density, 7; translate -10 0 0, density").figure.bounds().unwrap();
    assert!(blob.centre.distance(DVec3::new(6.0, 20.0, 14.0)) < 0.3);
    // Chain A lies at x = 10, which is now on the other side of the blob.
    let near = viewer.run("load $/protein.pdb; hide; carve density, chain A").figure.bounds().unwrap();
    assert!(near.centre.x > 7.5, "{near:?}");
    viewer.refuses("translate 1 1 1, nothing", "no open structure or map");
    viewer.refuses("translate 1e20 0 0, density", "too far");
}

#[test]
fn a_file_can_stay_at_a_frame_while_another_plays() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("delete all; load $/run.xyz, held; load $/run.xyz, playing; distance gap, held and index 0, playing and index 0");
    for (line, frames_apart) in
        [("frame 2, held", 2), ("frame 7", 5), ("frame last, held", 0), ("frame 1", 6), ("frame off, held", 0)]
    {
        let gap = viewer.run(line).readings[0].value.unwrap();
        assert!((gap - f64::from(DRIFT) * f64::from(frames_apart)).abs() < 1e-3, "{line}: {gap}");
    }
    viewer.refuses("frame 8, held", "the last is 7");
    assert_eq!(viewer.run("frame 5; frame 3, held; frame 3, playing").document.frame, 0);
}

#[test]
fn many_files_get_names_of_their_own_and_one_view_however_they_are_opened() {
    let desk = Desk::new();
    let paths: Vec<_> = (0..300).map(|number| format!("pose{number}x/ligand.xyz")).collect();
    for (number, path) in paths.iter().enumerate() {
        std::fs::create_dir(desk.path(path).parent().unwrap()).unwrap();
        desk.write(path, format!("2\n\nC {number} 0 0\nO {number} {} 0\n", 1.2 + number as f32 / 100.0));
    }
    let questions = "count_atoms; count_atoms ligand_299; get_view";
    let at_once =
        desk.render(&[&paths.iter().map(String::as_str).collect::<Vec<_>>()[..], &["-c", questions]].concat());
    let loads: String = paths.iter().map(|path| format!("load {path};")).collect();
    assert!(at_once.starts_with("600 atoms\n2 atoms\ncamera "), "{at_once}");
    assert_eq!(desk.render(&["-c", &format!("{loads} {questions}")]), at_once);
}

#[test]
fn a_run_of_loads_that_fails_still_frames_what_it_has_opened() {
    let desk = Desk::new();
    let [mut failed, mut whole] = ["bearing.mmp"; 2].map(|name| desk.open(&[name]));
    assert!(failed.attempt("load $/protein.pdb; load $/missing.pdb").is_err());
    whole.run("load $/protein.pdb");
    assert_eq!(failed.app.view(), whole.app.view());
}

#[test]
fn a_file_whose_atoms_lie_far_apart_does_not_open_blank() {
    let desk = Desk::new();
    desk.write("pair.xyz", "2\n\nAr 0 0 0\nAr 3000 0 0\n");
    desk.write("stray.xyz", "4\n\nC 9999 9999 9999\nO 0 0 0\nC 1.16 0 0\nO 2.32 0 0\n");
    for name in ["pair.xyz", "stray.xyz"] {
        let picture = desk.open(&[name]).picture("");
        assert!(picture.pixels.iter().filter(|&&pixel| pixel != picture.pixels[0]).count() > 500, "{name}");
    }
}

#[test]
fn the_list_gives_the_commands_that_put_a_file_where_it_is() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("copy twin, protein_1; rotate 1 1 1, 120, twin; translate 1 2 3, twin");
    let matrix = viewer.app.document().files[1].transform.matrix();
    assert!(matrix.transform_vector3(DVec3::X).abs_diff_eq(DVec3::Y, 1e-9));
    let listed = viewer.said("rotate x, 33, twin; list", MessageKind::Output);
    let commands = listed.lines().find_map(|line| line.strip_prefix("moved twin: ")).unwrap();
    viewer.run(&commands.replace("twin", "protein_1"));
    assert!(viewer.said("rms_cur twin, protein_1", MessageKind::Output).starts_with("RMSD 0.000 Å"));
    viewer.refuses("rotate 0 0 0, 10, twin", "a direction");
}

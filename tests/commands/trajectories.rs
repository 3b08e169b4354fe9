//! The player, and all that follows the frame.

use std::fs;
use std::io::Write;
use std::time::{Duration, Instant};

use lozenge::app::App;
use lozenge::scene::{Atom, ColourMap, FileId, LegendKey, PickLevel};

use crate::fixtures::{self, DRIFT, drifted};
use crate::{Desk, drawn};

/// Turns the app over as the window does until it is done, and gives the frames that were shown.
fn watch(app: &mut App, mut is_done: impl FnMut(&App, &[usize]) -> bool) -> Vec<usize> {
    let (started, mut frames) = (Instant::now(), Vec::new());
    loop {
        frames.push(app.scene().unwrap().document.frame);
        frames.dedup();
        app.notice_drawn(&app.scene().unwrap().clone());
        if is_done(app, &frames) {
            return frames;
        }
        assert!(started.elapsed() < Duration::from_secs(300), "it hangs after {frames:?}");
        std::thread::sleep(app.next_poll().expect("it has nothing to wait for"));
        app.poll();
    }
}

#[test]
fn the_player_shows_every_stride_and_loops_or_stops() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro", "run.xtc"]);
    watch(&mut viewer.app, |app, _| !app.player().counting);
    assert_eq!(viewer.app.player().frames, 8);
    viewer.run("set movie_fps, 1000; set stride, 3; mplay");
    assert_eq!(watch(&mut viewer.app, |_, frames| frames.len() == 5), [0, 3, 6, 0, 3]);
    viewer.run("mstop; frame 4; set stride, 1; set movie_loop, off; mplay");
    assert_eq!(watch(&mut viewer.app, |app, _| !app.player().playing && app.is_idle()), [4, 5, 6, 7]);
    let scene = viewer.run("");
    assert!(!scene.refitted && scene.files[0].structure.positions[9].abs_diff_eq(drifted(7)[9], 1e-4));
    assert_eq!(
        ["forward", "backward", "set stride, 50; backward"].map(|line| viewer.run(line).document.frame),
        [7, 6, 0]
    );
}

#[test]
fn a_growing_file_is_followed() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    viewer.run("plot rmsd; set follow, on");
    watch(&mut viewer.app, |_, frames| frames.contains(&7));
    let mut file = fs::File::options().append(true).open(desk.path("run.gro")).unwrap();
    file.write_all(fixtures::gro(8..11).as_bytes()).unwrap();
    watch(&mut viewer.app, |app, frames| frames.contains(&10) && app.plots()[0].plot.samples().len() == 11);
}

#[test]
fn selections_measurements_and_labels_follow_the_frame_and_a_short_file_waits() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb", "run.xyz"]);
    viewer.run("delete all; load $/system.gro, moving, trajectory=$/run.xyz; load $/protein.pdb, still; hide");
    viewer.run("show spheres, moving and x > 30; distance moving and index 5, still and index 5; label moving and index 5, name");
    for frame in [5, 2, 7, 0] {
        let (scene, positions) = (viewer.run(&format!("frame {frame}")), drifted(frame));
        assert_eq!(
            scene.layer_atoms.iter().sum::<usize>(),
            positions.iter().filter(|position| position.x > 30.0).count()
        );
        assert!((scene.readings[0].value.unwrap() - f64::from(DRIFT) * frame as f64).abs() < 2e-3);
        assert!(scene.texts[1].position.as_vec3().abs_diff_eq(positions[5], 1e-4));
    }
    viewer.refuses("frame 8", "the last is 7");
    assert_eq!(viewer.run("frame 6; delete moving").document.frame, 0);
}

#[test]
fn molecules_are_made_whole_centred_and_fitted() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro"]);
    let mut helix = |line: &str| viewer.run(line).files[0].structure.positions[70..140].to_vec();
    let width = |helix: &[glam::Vec3]| helix.iter().map(|position| (position.x - helix[0].x).abs()).fold(0.0, f32::max);
    assert!(width(&helix("load_traj $/run.gro; frame 4")) > 30.0);
    assert!(width(&helix("whole")) < 7.0);
    let centred = helix("recenter resi 51-64");
    assert!((centred.iter().sum::<glam::Vec3>() / 70.0).abs_diff_eq(glam::Vec3::splat(20.0), 1e-3));
    let fitted = helix("recenter off; fit resi 51-64");
    assert!(fitted.iter().zip(&drifted(0)[70..]).all(|(a, b)| a.abs_diff_eq(*b, 2e-3)));
    desk.open(&["run.xyz"]).refuses("whole", "no cell");
}

#[test]
fn the_cell_is_drawn_in_the_studio_look_alone() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["system.gro"]);
    let bounds = viewer.run("hide").figure.bounds().unwrap();
    assert!(bounds.centre.abs_diff_eq(glam::DVec3::splat(20.0), 1e-3) && (34.6..36.0).contains(&bounds.radius));
    assert!(viewer.run("set look, plain").figure.bounds().is_none());
    assert!(viewer.run("set look, studio; hide cell").figure.bounds().is_none());
}

#[test]
fn plots_are_saved_with_a_row_for_each_frame() {
    let desk = Desk::new();
    desk.open(&["run.gro"])
        .run("distance gap, index 1, index 71; plot gap; plot rmsd, resname \"ALA\" and resi 1-14; save $/plots.csv");
    let text = fs::read_to_string(desk.path("plots.csv")).unwrap();
    let rows: Vec<_> = text.lines().collect();
    assert_eq!(rows[0], "frame,time (ps),\"gap (Å)\",\"RMSD of resname \"\"ALA\"\" and resi 1-14 (Å)\"");
    assert_eq!(rows.len(), 9);
    let numbers = |row: &str| row.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    assert!(
        numbers(rows[3]).iter().zip([2.0, 20.0, 145f64.sqrt(), 0.0]).all(|(a, b)| (a - b).abs() < 1e-3),
        "{}",
        rows[3]
    );
    // The box splits the helix in the last frame, but it has not changed its shape.
    assert!(numbers(rows[8])[3] < 1e-3);
}

#[test]
fn a_series_of_dumps_keeps_its_types_and_its_range_as_atoms_come_and_go() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["dump.0", "dump.50", "dump.100"]);
    let scene = viewer.run("type 2, Ni, 0.9; frame 1; spectrum c_csym; hide everything, c_csym < 4");
    assert_eq!((drawn(&scene), scene.atoms()), ("spacefill 10".into(), 215));
    let scene = viewer.run("frame last");
    assert_eq!(
        (drawn(&scene), &scene.legends[0].key),
        ("spacefill 20".into(), &LegendKey::Ramp(ColourMap::Viridis, [0.1, 8.0]))
    );
    let structure = &scene.files[0].structure;
    assert_eq!((structure.elements[1].symbol(), structure.radius(1), structure.elements[0].symbol()), ("Ni", 0.9, "X"));
    let atom = Atom { file: FileId(0), index: 7, copy: 0, position: glam::DVec3::ZERO };
    assert_eq!(scene.around(&atom, PickLevel::Atom), "dump and id 8");
    viewer.refuses("type 1, Zz", "no element");
    assert_eq!(
        desk.render(&["dump.0", "--type", "1=Cu", "--type", "2=O,0.8,red", "-c", "count elem Cu"]),
        "108 atoms\n"
    );
}

#[test]
fn bench_times_commands_and_the_player() {
    let desk = Desk::new();
    let bench = |more: &[&str]| desk.lozenge(&[&["bench", "system.gro", "run.xtc", "--json"], more].concat());
    let figures: serde_json::Value =
        serde_json::from_slice(&bench(&["--play", "--time", "color red", "--time", "undo"]).stdout).unwrap();
    assert!(figures["play_ms"].as_f64() > Some(0.0) && figures["commands_ms"].as_array().unwrap().len() == 2);
    assert_eq!(bench(&["--time", "frame 8"]).status.code(), Some(1));
}

#[test]
fn bench_times_the_very_picture_that_is_exported() {
    let desk = Desk::new();
    let options = ["--look", "studio", "--size", "240x180", "-o", "timed.png", "--time", "png exported.png"];
    assert!(desk.lozenge(&[&["bench", "protein.pdb", "--style", "spacefill"], &options[..]].concat()).status.success());
    assert!(desk.picture("timed.png") == desk.picture("exported.png"));
}

#[test]
fn bench_saves_its_overview_first_and_its_close_up_last() {
    let desk = Desk::new();
    let options = ["--style", "spacefill", "--background", "transparent", "-o", "first.png", "--last", "last.png"];
    assert!(desk.lozenge(&[&["bench", "protein.pdb", "--size", "900x500"], &options[..]].concat()).status.success());
    assert_eq!(desk.picture("last.png").count(|_| true), 900 * 500);
    let [first, last] = ["first.png", "last.png"].map(|name| desk.picture(name).count(|pixel| pixel[3] > 0));
    assert!(first > 1000 && last > 2 * first, "{first} {last}");
}

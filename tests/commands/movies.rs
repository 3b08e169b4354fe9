//! The document's movie, and glides.

use std::time::Duration;

use glam::{DVec3, dvec2, dvec3};
use lozenge::progress::Progress;
use lozenge::scene::Timeline;
use lozenge::session::ViewInput;

use crate::{Desk, Viewer, drawn};

const TALK: &str = "camera 0 0 100, 0 0 0; scene whole, store; as spheres; camera 30 5 0, 10 5 0; clip slab, -4 9; \
    scene site, store; turn x, 50; movie.add_scene whole; movie.add_roll; movie.add_scene site; movie.add_rock";

fn timeline(viewer: &Viewer) -> Timeline {
    Timeline::new(viewer.app.session().evaluator(&Progress::default())).unwrap()
}

fn poll_until(viewer: &mut Viewer, done: impl Fn(&Viewer) -> bool) {
    while !done(viewer) {
        std::thread::sleep(viewer.app.next_poll().expect("nothing is left to wait for").min(Duration::from_millis(5)));
        viewer.app.poll();
    }
}

#[test]
fn a_movie_turns_flies_and_rocks_without_a_jump() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run(TALK);
    let timeline = timeline(&viewer);
    assert_eq!(timeline.seconds(), 20.0);
    let eye = |time| timeline.at(time).view.pose.eye;
    for (time, expected) in [(0.0, 100.0 * DVec3::Z), (4.0, -100.0 * DVec3::Z), (8.0, 100.0 * DVec3::Z)] {
        assert!(eye(time).abs_diff_eq(expected, 1e-6), "{time}");
    }
    assert!([12.0, 16.0, 20.0].iter().all(|&time| eye(time).abs_diff_eq(dvec3(30.0, 5.0, 0.0), 1e-6)));

    let frames: Vec<_> = (0..=500).map(|picture| timeline.at(f64::from(picture) / 25.0)).collect();
    let swing = frames[300..].iter().map(|frame| frame.view.camera().basis().back.z.asin().to_degrees());
    assert!((swing.clone().fold(0.0, f64::max) - 15.0).abs() < 0.05 && (swing.fold(0.0, f64::min) + 15.0).abs() < 0.05);
    // Neither the place nor the speed changes at once.
    for [a, b, c] in frames.array_windows().map(|three| three.map(|frame| frame.view.camera())) {
        assert!(
            a.eye.distance(b.eye) < 0.06 * b.distance()
                && (a.eye - 2.0 * b.eye + c.eye).length() < 0.005 * b.distance()
        );
    }
    let fronts: Vec<_> =
        frames[..=300].iter().map(|frame| frame.view.slab.map_or(f64::MIN, |[front, _]| front)).collect();
    assert!(fronts.is_sorted() && fronts[200] == f64::MIN && fronts[299] > -4.1 && fronts[300] == -4.0);
    assert_eq!(frames.iter().position(|frame| frame.document != frames[0].document), Some(250));
}

#[test]
fn the_pictures_of_a_movie_are_those_of_its_scenes() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["run.gro"]);
    let first = viewer.picture("scene a, store");
    let second = viewer.picture("as sticks; frame 5; label organic; bg_color white; zoom organic, 5; scene b, store");
    viewer.run("hide; movie.add_scene a; movie.add_scene b, 1; movie.add_blank 0.5; movie.produce $/m.png, fps=4");
    let pictures: Vec<_> =
        desk.names().iter().filter(|name| name.starts_with("m_")).map(|name| desk.picture(name)).collect();
    assert!(pictures.len() == 6 && pictures[0] == first && pictures[4] == second && pictures[5] == second);
    assert!(pictures[1] != first && pictures[3] != second);
}

#[test]
fn a_label_fades_as_its_atom_goes_behind_another() {
    let desk = Desk::new();
    desk.write("pair.xyz", "2\n\nAr 0 0 0\nAr 8 0 0\n");
    let mut viewer = desk.open(&["pair.xyz"]);
    viewer.run("as spheres; color black; set look, plain; label index 0, \"MM\"; set label_size, 150");
    viewer.run("camera 0 0 60, 0 0 0; movie.add_roll 2, -90; movie.produce $/m.png, 120, fps=20");
    let brightest =
        |number| desk.picture(&format!("m_{number:05}.png")).pixels.iter().map(|pixel| pixel[0]).max().unwrap();
    let levels: Vec<_> = (0..40).map(brightest).collect();
    assert!(levels[0] > 240 && levels[39] < 120, "{levels:?}");
    assert!(levels.array_windows().all(|[a, b]| a.abs_diff(*b) < 50), "{levels:?}");
}

#[test]
fn one_turn_alone_is_a_turntable() {
    let desk = Desk::new();
    desk.render(&["protein.pdb", "-c", "movie.add_roll 1; turntable t.png, 4", "--movie", "--fps", "4", "-o", "m.png"]);
    assert!(
        (0..4).all(|number| desk.picture(&format!("m_{number:05}.png")) == desk.picture(&format!("t_{number:05}.png")))
    );
}

#[test]
fn steps_are_changed_moved_and_refused() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.refuses("movie.produce $/a.gif", "no length");
    viewer.run(
        "movie.add_roll; movie.add_blank; movie.add_rock 3; movie.set 0, angle=-90; movie.move 2, 0; movie.remove 2",
    );
    let list = viewer.said("list", lozenge::app::MessageKind::Output);
    assert!(list.ends_with("step 0: Rock 30°, 3 s\nstep 1: Turn -90°, 8 s"), "{list}");
    viewer.refuses("movie.move 0, 2", "no step 2");
    viewer.refuses("movie.add_blank -1", "0 to 600");
    viewer.refuses("movie.add_scene none", "no scene");
    viewer.refuses("movie.produce $/a.gif, fps=60000", "a movie can have 36000");
    viewer.refuses("movie.produce $/a.mp4, transparent=on", "cannot be transparent");
}

#[test]
fn playing_the_movie_shows_its_scenes_and_leaves_the_document_alone() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run(TALK);
    let document = viewer.app.document().clone();
    viewer.run("movie.play 4");
    poll_until(&mut viewer, |viewer| viewer.app.activity().is_none());
    assert!(viewer.app.view().camera.eye.abs_diff_eq(-100.0 * DVec3::Z, 1e-6));
    assert!(drawn(viewer.app.scene_to_draw().unwrap()).starts_with("cartoon"));

    viewer.run("movie.play 19.9; movie.play");
    poll_until(&mut viewer, |viewer| viewer.app.movie().is_none());
    assert!(*viewer.app.document() == document && viewer.app.view().camera == document.view.camera());
    viewer.run("movie.play; color red");
    assert!(viewer.app.movie().is_none());
}

#[test]
fn only_the_window_glides_and_the_pointer_takes_over_where_the_camera_is_seen() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.app.allow_glides();
    desk.write("zoom.txt", "zoom ion");
    let start = viewer.app.view().camera;
    viewer.run("@$/zoom.txt");
    let end = viewer.app.view().camera;
    assert!(end == viewer.app.document().view.camera() && end != start);

    viewer.run("undo; set animation_duration, 10; zoom ion");
    assert!(viewer.app.document().view.camera() == end && viewer.app.session().export_view().camera == end);
    assert!(viewer.app.view().camera.eye.abs_diff_eq(start.eye, 1e-9));
    poll_until(&mut viewer, |viewer| viewer.app.view().camera.eye.distance(start.eye) > 1e-3);
    let seen = viewer.app.view().camera;
    viewer.app.run([ViewInput::Pan(dvec2(0.01, 0.0)).into()]);
    assert_eq!([viewer.app.view().camera, viewer.app.document().view.camera()], [seen.panned(dvec2(0.01, 0.0)); 2]);

    viewer.run("set animation_duration, 0.05; reset");
    poll_until(&mut viewer, |viewer| viewer.app.next_poll().is_none());
    assert!(viewer.app.view().camera == viewer.app.document().view.camera() && !viewer.app.view().moving);
}

//! Dragged labels, scenes, the frame of exports, glides and the movie.

use std::fs;

use glam::DVec3;

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

fn png_size(desktop: &Desktop, name: &str) -> [i32; 2] {
    let bytes = fs::read(desktop.path(name)).unwrap();
    [4, 5].map(|word| i32::from_be_bytes(bytes.as_chunks().0[word]))
}

#[test]
fn a_label_is_dragged_in_one_step_of_undo_and_the_camera_stays() {
    let desktop = Desktop::new();
    let arguments = ["atom.xyz", "--eye", "0,0,60", "--target", "0,0,0", "-c", "label all, \"Argon\""];
    let mut window = Window::open(desktop.write("atom.xyz", "1\n\nAr 0 0 0\n"), &arguments);
    let before = window.pixels();
    window.redrawn(|window| window.drag(1, [164, -82]));
    assert_eq!(window.point("eye"), DVec3::Z * 60.0);

    window.input("key ctrl+s");
    window.click("Save file");
    window.until_it_says("saved");
    let session: serde_json::Value = serde_json::from_slice(&fs::read(desktop.path("atom.lozenge")).unwrap()).unwrap();
    let offset = &session["document"]["label_rules"][0]["property"]["offset"];
    let scale = 720.0 / f64::from(window.viewport[3]);
    let found = ["right", "up"].map(|axis| offset[axis].as_f64().unwrap() / scale);
    assert!((found[0] - 164.0).abs() < 2.0 && (found[1] - 82.0).abs() < 2.0, "{offset}");
    window.input("key ctrl+z");
    window.until_pixels("the label on its atom", &before);
}

#[test]
fn the_window_hides_the_labels_that_an_export_hides() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crystal(9));
    let mut window = Window::open(&desktop, &["gas.xyz", "--style", "spacefill", "-c", "label all, index"]);
    window.redrawn(|window| window.drag(1, [150, 60]));
    window.clicks(&["Export", "Export file"]);
    window.until_it_says("saved");
    let file = std::io::Cursor::new(fs::read(desktop.path("gas.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();

    // The window has its axes in the bottom corner, and GL blends with a rounding of its own.
    window.input("mousemove 0 0");
    let is_alike =
        |(seen, saved): (&[u8; 3], &[u8; 4])| (0..3).all(|channel| seen[channel].abs_diff(saved[channel]) <= 3);
    let [left, top, width, height] = window.viewport;
    window.until("the same labels", |_| {
        desktop.pixels([left, top, width, height - 90]).iter().zip(bytes.as_chunks().0).all(is_alike)
    });
}

#[test]
fn the_camera_glides_to_an_axis() {
    let desktop = Desktop::new();
    let arguments = ["gas.xyz", "--eye", "0,0,60", "--target", "0,0,0", "-c", "set animation_duration, 10"];
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &arguments);
    window.click("X");
    window.until("a view on the way", |window| window.point("eye").x > 0.1);
    window.redrawn(|window| window.drag(3, [9, 0]));
    assert!(window.point("eye").z > 1.0);
}

#[test]
fn strips_do_not_change_an_export_and_its_frame_can_be_previewed() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &["gas.xyz"]);
    let [.., width, height] = window.viewport;
    window.redrawn(|window| window.input("key ctrl+k"));
    assert!(window.viewport[3] < height);
    window.enter("png a.png");
    window.until_it_says("saved a.png");
    assert_eq!(png_size(&desktop, "a.png"), [width, height]);

    window.clicks(&["Scenes", "1:1"]);
    window.until("a square", |window| (window.viewport[2] - window.viewport[3]).abs() <= 1);
    window.click("Preview the frame");
    window.until("the whole viewport", |window| window.viewport[2] == width);
}

#[test]
fn scenes_become_panels_and_a_movie_by_mouse() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &["gas.xyz"]);
    let first = window.pixels();
    window.clicks(&["Scenes", "Store"]);
    let thumbnail = window.control("Recall scene1").rect;
    window.until("a thumbnail", |_| desktop.pixels(thumbnail).iter().any(|pixel| pixel[0] > 100));
    window.redrawn(|window| window.drag(1, [90, 40]));
    window.click("Store");
    window.control("Recall scene2");
    window.click("Recall scene1");
    window.until_pixels("the first scene", &first);

    window.clicks(&["Panels…", "1200", "Export file"]);
    window.until_it_says("gas_scene2.png");
    assert!(png_size(&desktop, "gas_scene1.png") == png_size(&desktop, "gas_scene2.png"));
    assert_eq!(png_size(&desktop, "gas_scene1.png")[0], 1200);

    for (number, step) in ["Start at scene1", "Turn", "Fly to scene2", "Rock"].into_iter().enumerate() {
        window.clicks(&["Add", step]);
        window.control(&format!("Remove step {number}"));
    }
    window.until_it_says("Movie, 20 s");
    let eye = window.point("eye");
    window.click("Play the movie");
    window.until("a turn", |window| window.point("eye").distance(eye) > 1.0);
    window.input("key Escape");
    window.until_pixels("the view from before", &first);

    window.clicks(&["Video…", "Width"]);
    window.enter("64");
    window.until_value("Width", "64 px");
    window.click("Export file");
    window.until_it_says("with 500 pictures at 25 a second");
    assert_eq!(&fs::read(desktop.path("gas.mp4")).unwrap()[4..8], b"ftyp");
}

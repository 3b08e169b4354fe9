//! The window as such: starting, resting, resizing and remembering.

use std::thread::sleep;
use std::time::Duration;

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

/// Without EGL, the renderer and exports use the window's display, as they do on a GPU.
const NO_EGL: (&str, &str) = ("__EGL_VENDOR_LIBRARY_FILENAMES", "none");

#[test]
fn with_no_display_it_says_what_to_try() {
    let output = Desktop::new().command(env!("CARGO_BIN_EXE_lozenge")).env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("DISPLAY") && message.contains("lozenge render"), "{message}");
}

#[test]
fn with_an_old_opengl_it_says_what_to_try() {
    let desktop = Desktop::new();
    let mut program = desktop.command(env!("CARGO_BIN_EXE_lozenge"));
    let output = program.args(["-c", "quit"]).env("MESA_GL_VERSION_OVERRIDE", "2.1").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("OpenGL 3.3") && message.contains("driver"), "{message}");
}

#[test]
fn an_idle_window_draws_no_frame() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(4)), &["gas.xyz"]);
    window.redrawn(|window| window.drag(1, [50, 0]));
    // The pointer comes to rest on a control, whose tooltip is the last thing to be drawn.
    let [x, y] = crate::window::middle(window.control("Theme").rect);
    window.input(&format!("mousemove {x} {y}"));
    window.until_it_says("Switch between light and dark");
    window.read();
    let frames = window.timings.len();
    sleep(Duration::from_secs(2));
    window.read();
    // A tooltip is measured in one frame and shown in the next.
    assert!(window.timings.len() <= frames + 1, "{} frames", window.timings.len() - frames);
}

#[test]
fn it_survives_shrinking_to_one_pixel() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(4)), &["gas.xyz"]);
    let viewport = window.viewport;
    let before = window.pixels();
    window.click("Open");
    for size in [["1", "1"], ["300", "20"], ["20", "300"]] {
        let frames = window.timings.len();
        window.ask_server(&["windowsize", "--sync", "%1", size[0], size[1]]);
        window
            .until("a frame", |window| window.timings.len() > frames && window.settled && window.viewport != viewport);
    }
    window.ask_server(&["windowsize", "%1", "1280", "720"]);
    window.input("key Escape");
    window.until_pixels("the old picture", &before);
    assert_eq!(window.errors(), "");
    assert!(window.timings.is_sorted_by(|a, b| a.time_ms < b.time_ms && b.blocked_ms > 0.0));
}

#[test]
fn size_and_theme_are_remembered() {
    let desktop = Desktop::scaled(1.5);
    let is_light = |window: &Window| window.desktop.pixels([2, 2, 1, 1])[0][1] > 200;
    let mut window = Window::open(desktop.write("gas.xyz", crystal(2)), &["gas.xyz"]);
    assert!(!is_light(&window));
    window.click("Theme");
    window.until("the light theme", is_light);
    window.redrawn(|window| drop(window.ask_server(&["windowsize", "--sync", "%1", "1500", "900"])));
    window.input("key ctrl+q");
    window.closes();

    let window = Window::open(&desktop, &["gas.xyz"]);
    assert!(is_light(&window));
    assert!(window.ask_server(&["getwindowgeometry", "%1"]).contains("1500x900"));
}

#[test]
fn damaged_settings_give_the_defaults() {
    let desktop = Desktop::new();
    std::fs::create_dir_all(desktop.path(".config/lozenge")).unwrap();
    desktop.write(".config/lozenge/settings.json", "{\"size\": [3,").write("gas.xyz", crystal(2));
    assert!(Window::open(&desktop, &["gas.xyz"]).ask_server(&["getwindowgeometry", "%1"]).contains("1280x720"));
}

#[test]
fn every_control_has_a_name_and_a_tooltip() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crystal(2).repeat(3)).write("pair.pdb", crate::protein());
    let script = "select chain A; spectrum b; clip plane; clip slab, 20; distance index 0 and pair, index 5 and pair; plot dist1; scene a, store; movie.add_roll";
    let mut window = Window::open(&desktop, &["gas.xyz", "pair.pdb", "-c", script]);
    let stops = [
        ("Console", "Command"),
        ("Tree", "Unfold Chain A"),
        ("Model", "Draw the cell"),
        ("Measure", "Dihedral"),
        ("View", "Flip"),
        ("Scenes", "Angle of step 0"),
        ("Speed", "Occlusion"),
        ("Layers", "Opacity"),
        ("Open", "Up"),
        ("Close", "Timeline"),
        ("Export", "Turntable"),
        ("Turntable", "Pictures"),
    ];
    for (control, then) in stops {
        window.click(control);
        window.control(then);
        window.until("no dialog", |window| control != "Close" || window.find("Close").is_none());
        let passive = ["Label", "Row", "Dialog", "Splitter"];
        for control in window.controls.iter().filter(|control| !passive.contains(&&*control.role)) {
            assert!(!control.name.is_empty() && control.tip.is_some(), "{control:?}");
        }
    }
}

#[test]
fn f1_lists_the_shortcuts() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(2)), &["gas.xyz"]);
    window.input("key F1");
    ["Ctrl+O", "Ctrl+Z", "Home", "Space", "Shift+wheel"].into_iter().for_each(|keys| window.until_it_says(keys));
}

#[test]
fn a_window_that_is_hidden_goes_on_and_comes_back() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(4)), &["gas.xyz"]);
    let before = window.pixels();
    let id = window.ask_server(&[]);
    window.input("key ctrl+k");
    window.control("Command");
    window.enter("turntable spin.gif, 40; png done.png");
    window.input("key ctrl+k");
    window.until("no console", |window| window.find("Command").is_none());
    desktop.xdotool(&["windowunmap", "--sync", id.trim()]);
    window.until("the export", |_| desktop.path("done.png").exists());
    desktop.xdotool(&["windowmap", "--sync", id.trim()]);
    window.until_pixels("the old picture", &before);
}

#[test]
fn a_renderer_that_shares_the_windows_display_shows_and_exports_the_same_picture() {
    let pictures = [true, false].map(|has_egl| {
        let mut desktop = Desktop::new();
        desktop.variables.extend((!has_egl).then_some(NO_EGL));
        let mut window = Window::open(desktop.write("gas.xyz", crystal(4)), &["gas.xyz", "--look", "studio"]);
        window.redrawn(|window| window.drag(1, [60, 20]));
        window.redrawn(|window| window.input("mousemove 0 0 key ctrl+k"));
        let pixels = window.pixels();
        window.enter("png a.png");
        window.until_it_says("saved a.png");
        (pixels, std::fs::read(desktop.path("a.png")).unwrap())
    });
    assert!(pictures[0] == pictures[1] && pictures[0].0.iter().any(|pixel| pixel[1] > 150));
}

/// Many labels make llvmpipe allocate and free in each frame, and glibc is asked to spoil what is freed.
#[test]
fn the_window_and_the_renderer_never_meet_in_the_driver() {
    for more in [None, Some(NO_EGL)] {
        let mut desktop = Desktop::new();
        desktop.variables.extend([("MALLOC_PERTURB_", "165")].into_iter().chain(more));
        let script = "label all, name; set speed, 240; play";
        let atom = |number: usize| {
            format!("ATOM      1 C{number:<3} LIG A   1    {:8}{:8}       0\n", number % 20 * 3, number / 20 * 3)
        };
        desktop.write("grid.pdb", format!("MODEL\n{}ENDMDL\n", String::from_iter((0..300).map(atom))).repeat(9));
        let mut window = Window::start(&desktop, &["grid.pdb", "--look", "studio", "--size", "700x420", "-c", script]);
        for round in 1..=20 {
            window.input(&format!("mousemove 30 {0} mousemove 200 {0}", 60 + 15 * round));
            window.until("more pictures", |window| window.pictures.len() > 8 * round);
        }
    }
}

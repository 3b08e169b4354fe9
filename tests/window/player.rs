//! The timeline and the plots.

use std::fs;

use crate::desktop::Desktop;
use crate::window::{Window, middle};

/// Two atoms that are 3 Å apart in frame 0, and 1 Å further in each frame after.
fn parting(frames: std::ops::Range<usize>) -> String {
    frames.map(|frame| format!("2\n\nAr 0 0 0\nNe {} 0 0\n", 3 + frame)).collect()
}

fn open<'a>(desktop: &'a Desktop, script: &str) -> Window<'a> {
    let mut window = Window::open(desktop.write("run.xyz", parting(0..11)), &["run.xyz", "-c", script]);
    window.until_it_says("in 0–10");
    window
}

#[test]
fn keys_and_the_timeline_move_through_the_frames() {
    let desktop = Desktop::new();
    let mut window = open(&desktop, "");
    for (keys, frame) in [("Right Right", "2"), ("Left", "1"), ("ctrl+Right", "10"), ("ctrl+Left", "0")] {
        window.input(&format!("key {keys}"));
        window.until_value("Frame", frame);
    }
    window.click("Timeline");
    window.until_value("Frame", "5");
    window.click("Loop");
    window.input("key space");
    window.until_value("Frame", "10");
    assert!(!window.control("Play").on);
}

#[test]
fn a_click_on_a_plot_jumps_there_and_its_values_are_exported() {
    let desktop = Desktop::new();
    let mut window = open(&desktop, "distance gap, index 0, index 1");
    window.clicks(&["Measure", "Plot gap"]);
    let [x, y] = middle(window.control("Plot of gap").rect);
    window.input(&format!("mousemove {x} {y} click 1"));
    window.until_value("Frame", "5");
    window.until_it_says("8 Å");

    window.clicks(&["Export as CSV", "Save file"]);
    window.until_it_says("saved");
    let table = fs::read_to_string(desktop.path("run.csv")).unwrap();
    let values: Vec<f64> = table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
    assert_eq!(values, (3..14).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn a_value_of_the_frames_is_plotted_by_their_steps() {
    let desktop = Desktop::new();
    let frames =
        [(0, -1.5), (10, -2.5), (100, -2.75)].map(|(step, e)| format!("1\nstep={step} energy={e}\nAr 0 0 0\n"));
    let mut window = Window::open(desktop.write("run.xyz", frames.concat()), &["run.xyz"]);
    window.until_it_says("in 0–2");
    window.clicks(&["Measure", "Plot a value", "energy"]);
    window.until_it_says("-1.500");
    // This is near step 70. Were the frames evenly spaced, it would be near frame 1.
    let [left, top, width, height] = window.control("Plot of energy").rect;
    window.input(&format!("mousemove {} {} click 1", left + 7 * width / 10, top + height / 2));
    window.until_value("Frame", "2");
}

#[test]
fn a_growing_file_is_followed() {
    let desktop = Desktop::new();
    let mut window = open(&desktop, "");
    window.click("Follow");
    let mut file = fs::File::options().append(true).open(desktop.path("run.xyz")).unwrap();
    std::io::Write::write_all(&mut file, parting(11..15).as_bytes()).unwrap();
    window.until("frame 14", |window| window.find("Frame").unwrap().value.as_deref() == Some("14"));
}

#[test]
fn a_trajectory_that_is_cut_short_gives_an_error_and_the_frame_stays() {
    let desktop = Desktop::new();
    let mut window = open(&desktop, "");
    desktop.write("run.xyz", parting(0..2));
    window.click("Timeline");
    window.control("Dismiss");
    window.until_value("Frame", "0");
    assert!(window.errors().contains("run.xyz"));
}

#[test]
fn the_timelines_controls_do_not_overlap_in_the_smallest_window() {
    let desktop = Desktop::new();
    desktop.write("gas.xyz", crate::crystal(2).repeat(5));
    let mut window = Window::open(&desktop, &["gas.xyz", "--size", "640x400"]);
    let mut right_edge = 0;
    for name in ["First frame", "Play", "Last frame", "Timeline", "Frame", "Stride", "Frames a second", "Follow"] {
        let [left, _, width, _] = window.control(name).rect;
        assert!(left >= right_edge, "{name}");
        right_edge = left + width;
    }
    assert!(right_edge <= 640);
}

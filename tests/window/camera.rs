//! The hand moves the camera.

use glam::DVec3;

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::{Window, difference};

#[test]
fn a_drag_and_the_wheel_change_the_picture_and_home_restores_it() {
    let desktop = Desktop::new();
    let mut window =
        Window::open(desktop.write("gas.xyz", crystal(8)), &["gas.xyz", "--style", "spacefill", "--look", "studio"]);
    let first = window.pixels();
    let eye = window.point("eye");
    let target = window.point("target");

    window.redrawn(|window| window.drag(1, [120, 40]));
    let turned = window.pixels();
    assert!(difference(&first, &turned) > 0.1);
    assert_eq!(window.point("target"), target);
    assert!((window.point("eye").distance(target) - eye.distance(target)).abs() < 1e-6);

    window.redrawn(|window| window.input("click 4"));
    assert!(difference(&turned, &window.pixels()) > 0.1);
    // One notch, although X11 has a press and a release for it.
    assert!((0.85..0.95).contains(&(window.point("eye").distance(target) / eye.distance(target))));

    window.input("key Home");
    window.until("the first view", |window| window.settled && window.point("eye").abs_diff_eq(eye, 1e-6));
    window.until_pixels("the first picture", &first);
}

#[test]
fn a_pan_keeps_the_target_under_the_pointer_at_any_scale() {
    for scale in [1.0, 1.5] {
        let desktop = Desktop::scaled(scale);
        let arguments = ["gas.xyz", "--eye", "0,0,100", "--target", "0,0,0"];
        let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &arguments);
        let [.., width, height] = window.viewport;
        assert_eq!(window.picture()["size"], serde_json::json!([width, height]));
        assert!(f64::from(height) > 600.0 * scale);

        window.redrawn(|window| window.drag(3, [90, 30]));
        let per_pixel = 2.0 * 100.0 * 15f64.to_radians().tan() / f64::from(height);
        assert!(window.point("target").abs_diff_eq(DVec3::new(-90.0, 30.0, 0.0) * per_pixel, 1e-4));
    }
}

#[test]
fn the_axis_buttons_look_along_an_axis_from_either_side() {
    let desktop = Desktop::new();
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3)), &["gas.xyz"]);
    for (button, back) in [("X", DVec3::X), ("X", DVec3::NEG_X), ("Y", DVec3::Y)] {
        window.redrawn(|window| window.click(button));
        assert!((window.point("eye") - window.point("target")).normalize().abs_diff_eq(back, 1e-9));
    }
    let perspective = window.pixels();
    window.redrawn(|window| window.click("Orthographic"));
    assert!(difference(&perspective, &window.pixels()) > 0.001);
}

//! The panel's switches and counts.

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

/// Inside a block of atoms, of which most are out of view or hidden.
fn close_up(desktop: &Desktop) -> Window<'_> {
    let view = ["--eye", "20,22,95", "--target", "20,22,0", "--style", "spacefill", "--cull", "full"];
    let mut window = Window::open(desktop.write("block.xyz", crystal(20)), &[&["block.xyz"], &view[..]].concat());
    window.click("Speed");
    window
}

#[test]
fn the_built_in_scene_opens_with_the_switches_and_counts_in_view() {
    let desktop = Desktop::new();
    let mut window = Window::open(&desktop, &[]);
    assert!(window.count("atoms", "total") >= 200_000);
    assert!(window.count("chunks", "outside") > 0 && window.count("lozenges", "outside") > 0);
    for name in ["Culling", "Occlusion", "Chunks", "Lozenges", "Atoms", "Coarser frames while moving"] {
        let [_, top, _, height] = window.control(name).rect;
        assert!(top + height <= window.viewport[1] + window.viewport[3], "{name} is out of sight");
    }
}

#[test]
fn the_switches_change_the_counts_and_not_the_molecule() {
    let desktop = Desktop::new();
    let mut window = close_up(&desktop);
    let culled = window.pixels();
    let counts = window.control("Atoms").value;
    assert!(window.count("atoms", "outside") > 0 && window.count("atoms", "occluded") > 0);
    assert!(culled.iter().filter(|&&pixel| pixel != culled[0]).count() > culled.len() / 2);

    window.redrawn(|window| window.click("Occlusion"));
    assert!(window.count("atoms", "outside") > 0 && window.count("atoms", "occluded") == 0);
    window.until_pixels("the same picture", &culled);

    window.redrawn(|window| window.click("Culling"));
    assert_eq!(window.count("atoms", "drawn"), 8000);
    assert_eq!(window.control("Atoms").value.unwrap(), "0 outside, 0 occluded, 8,000 drawn");
    assert_ne!(window.control("Atoms").value, counts);
    window.until_pixels("the same picture", &culled);
}

#[test]
fn frozen_culling_keeps_its_counts_while_the_view_turns() {
    let desktop = Desktop::new();
    let mut window = close_up(&desktop);
    window.redrawn(|window| window.click("Freeze culling"));
    let frozen = window.picture()["chunks"].clone();
    window.redrawn(|window| window.drag(1, [200, 0]));
    assert_eq!(window.picture()["chunks"], frozen);
    window.redrawn(|window| window.click("Freeze culling"));
    assert_ne!(window.picture()["chunks"], frozen);
}

#[test]
fn bounds_are_outlined_on_request() {
    let desktop = Desktop::new();
    let mut window = close_up(&desktop);
    let bare = window.pixels();
    window.click("Spheres");
    window.until("outlines", |window| window.find("Spheres").unwrap().on && window.pixels() != bare);
    window.click("Spheres");
    window.until_pixels("none", &bare);
}

#[test]
fn the_window_lives_with_culling_off_on_a_billion_atoms() {
    let desktop = Desktop::new();
    let arguments = ["block.xyz", "--replicate", "50,50,50", "--style", "spacefill", "--cull", "off"];
    let mut window = Window::start(desktop.write("block.xyz", crystal(20)), &arguments);
    window.until_it_says("Drawing");
    window.clicks(&["Speed", "Culling"]);
    window.until("a picture", |window| !window.pictures.is_empty());
    assert_eq!(window.count("atoms", "total"), 1_000_000_000);
}

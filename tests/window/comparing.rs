//! Aligning by one click, and the table of poses with their site.

use crate::desktop::Desktop;
use crate::protein;
use crate::window::Window;

#[test]
fn one_click_aligns_two_polymers_and_shows_the_figures() {
    let desktop = Desktop::new();
    desktop.write("first.pdb", protein()).write("second.pdb", protein());
    let mut window = Window::open(&desktop, &["first.pdb", "second.pdb", "-c", "translate 0 0 30, second"]);
    window.click("Align");
    window.control("Colour by deviation");
    window.until_it_says("RMSD 0.00 Å");
}

#[test]
fn poses_are_sorted_and_stepped_through_above_their_interactions() {
    let pose = |(name, height, score): (&str, f64, f64)| {
        let atom = format!("    0.0000   20.0000{height:10.4} Zn  0  0");
        format!("{name}\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n{atom}\nM  END\n> <score>\n{score}\n\n$$$$\n")
    };
    let water = "HETATM    1  O   HOH W   1       0.000  20.000   0.000  1.00  0.00           O\n";
    let desktop = Desktop::new();
    desktop.write("receptor.pdb", protein() + water);
    desktop.write("poses.sdf", [("middling", 6.0, -5.0), ("worst", 2.1, -1.0), ("best", 7.0, -9.0)].map(pose).concat());
    let mut window = Window::open(&desktop, &["receptor.pdb", "poses.sdf"]);
    window.clicks(&["Poses", "Show the site"]);
    window.until_it_says("No interactions in this frame");
    assert!(window.find("Align").is_none());

    window.click("Sort by score");
    window.until("the order", |window| window.find("Sort by score").is_some_and(|heading| heading.on));
    window.input("key Up");
    window.until_it_says("best");
    window.click("Pose of frame 1");
    window.until_it_says("Metal coordination");
}

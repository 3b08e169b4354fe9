//! What each feature takes through the library, the command line and the real window, at three sizes.
//!
//! `cargo bench --bench features [-- WORD...]` prints a table of the features whose names have one of the words. It
//! needs Xvfb and xdotool. `SEED` gives other inputs, and `SCALE` the window's scale factor.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark has no user to report to")]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/window/desktop.rs"]
mod desktop;
#[path = "../../tests/common/helix.rs"]
mod helix;
mod inputs;
#[path = "../../tests/common/map.rs"]
mod map;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/window/window.rs"]
mod window;

use std::time::Instant;

use desktop::Desktop;
use window::Window;

/// The atoms, the voxels and the number of files of the small, the large and the tenfold inputs.
const SIZES: [[usize; 3]; 3] = [[3_000, 40_000, 3], [300_000, 4_000_000, 30], [3_000_000, 40_000_000, 300]];

const COPPER: [(&str, [f32; 3]); 4] =
    [("Cu", [0.0; 3]), ("Cu", [0.0, 0.5, 0.5]), ("Cu", [0.5, 0.0, 0.5]), ("Cu", [0.5, 0.5, 0.0])];
const PEROVSKITE: [(&str, [f32; 3]); 5] =
    [("Sr", [0.0; 3]), ("Ti", [0.5; 3]), ("O", [0.0, 0.5, 0.5]), ("O", [0.5, 0.0, 0.5]), ("O", [0.5, 0.5, 0.0])];

const RUN: &str = "load system.gro, trajectory=run.xtc";
const SPHERES: &str = "load system.gro, trajectory=run.xtc; as spheres";
const SMALL: &str = "load small.gro; as spheres";
const MAP: &str = "load density.mrc";

/// Each feature's name, the commands that set it up, and those that are timed.
const FEATURES: &[[&str; 3]] = &[
    ["Open a structure", "load atom.xyz", "delete all; load system.gro, trajectory=run.xtc"],
    ["Spacefill", RUN, "as spheres"],
    ["Ball-and-stick", RUN, "as ball-and-stick"],
    ["Cartoon", "load system.gro; hide", "as cartoon, protein; color ss"],
    ["Surface", RUN, "as surface, protein"],
    ["Lines", RUN, "as lines"],
    ["Surface as a mesh", RUN, "as mesh, protein"],
    ["Dots", RUN, "as dots, protein"],
    ["Polyhedra", "load perovskite.xyz; hide", "show polyhedra, elem Ti"],
    ["Arrows", "load copper.xyz", "as arrows"],
    ["Defects", "load copper.xyz", "defects"],
    ["Turn", SPHERES, "turn y, 30"],
    ["Outlines", SPHERES, "set outlines"],
    ["Clip", SPHERES, "clip plane"],
    ["27 periodic copies", SPHERES, "replicate 3, 3, 3"],
    ["Select by distance", SPHERES, "select byres (protein within 5 of ligand)"],
    ["Colour by a value", SPHERES, "spectrum z"],
    ["Coulomb potential", "load system.gro; as spheres, protein", "color coulomb, protein"],
    ["Hide", SPHERES, "hide everything, resi 1-9"],
    ["Transparency", SPHERES, "set sphere_transparency, 0.6, water"],
    ["Undo", "load system.gro; as spheres; hide everything, water", "undo"],
    ["Labels", SPHERES, "label ligand"],
    ["Polar contacts", SPHERES, "contacts ligand"],
    ["A ligand's site", RUN, "site byres last ligand"],
    ["A pocket", RUN, "pocket byres last (not protein and all within 5 of protein)"],
    [
        "Align",
        "load system.gro; copy twin, system; rotate z, 30, twin",
        "align twin and index 0-899, system and index 0-899",
    ],
    ["Remove", SPHERES, "remove hydro"],
    ["Create", SPHERES, "create part, protein"],
    ["Alter", SPHERES, "alter all, b = z * 2; spectrum b"],
    ["Recall a scene", "load system.gro; scene first, store; as spheres", "scene first"],
    ["Clearance", SPHERES, "clearance ligand, protein"],
    ["Jump to a frame", SPHERES, "frame last"],
    ["Make whole and fit", "load system.gro, trajectory=run.xtc; as spheres; frame 9", "whole; fit name CA"],
    ["RMSD of 20 frames", SPHERES, "plot rmsd, name CA; save rmsd.csv"],
    ["All 20 frames at once", RUN, "all_frames"],
    ["Open a map", "load atom.xyz", "delete all; load density.mrc"],
    ["New contour", MAP, "isolevel density, 2.5 sigma"],
    ["Wire mesh", MAP, "isomesh density"],
    ["Save as mmCIF", SPHERES, "save saved.cif, all"],
    ["Save a session with its data", "load system.gro", "save saved.lozengez"],
    ["Save a session", SPHERES, "save saved.lozenge"],
    [
        "Open a session",
        "load system.gro; as spheres; save other.lozenge; delete all; load atom.xyz",
        "load other.lozenge",
    ],
    ["PNG of 2400 × 1350", SPHERES, "png figure.png, 2400, 1350"],
    ["GIF of 20 turns", SPHERES, "turntable spin.gif, 20, 640, 360"],
    ["Movie of 20 frames", SPHERES, "movie run.png, 0:last, 640, 360"],
    ["3 / 30 / 300 files", SMALL, "run files.txt"],
    ["3 / 30 / 300 layers", SMALL, "run layers.txt"],
    ["9 / 90 / 900 lines of labels", SMALL, "run labels.txt"],
    ["30 / 300 / 3,000 lines of colours", SMALL, "run colours.txt"],
    ["Ten times those in a `.pml`", SMALL, "run colours.pml"],
    ["Sorting 300 / 3,000 / 30,000 poses", SMALL, "load poses.sdf; sort_poses score; pose 0"],
    ["A plot of ten times as many frames", "load long.xyz", "plot energy; save energy.csv"],
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let variable = |name| std::env::var(name).map_or(1, |value| value.parse::<u32>().unwrap());
    let mut random = fastrand::Rng::with_seed(variable("SEED").into());
    let desktops = SIZES.map(|[atoms, voxels, files]| {
        let desktop = Desktop::scaled(variable("SCALE").into());
        let folder = desktop.path("");
        inputs::simulation(&folder, SIZES[0][0], &mut random);
        std::fs::rename(desktop.path("system.gro"), desktop.path("small.gro")).unwrap();
        inputs::simulation(&folder, atoms, &mut random);
        inputs::crystal(&folder, "copper", 3.615, &COPPER, atoms, &mut random);
        inputs::crystal(&folder, "perovskite", 3.905, &PEROVSKITE, atoms, &mut random);
        inputs::density(&folder, voxels, &mut random);
        inputs::lists(&folder, files, &mut random);
        desktop.write("atom.xyz", "1\n\nC 0 0 0\n");
        desktop
    });

    println!("| Feature | Library | Command line | Window | Window blocked |\n|---|---|---|---|---|");
    for [name, setup, line] in
        FEATURES.iter().filter(|row| words.is_empty() || words.iter().any(|word| row[0].contains(word)))
    {
        let figures = desktops.each_ref().map(|desktop| {
            let [window, blocked] = window(desktop, setup, line);
            [library(desktop, setup, line), program(desktop, setup, line), window, blocked]
        });
        let cell = |way: usize| figures.map(|figures| format!("{:.0}", figures[way])).join(" / ");
        println!("| {name} | {} |", [0, 1, 2, 3].map(cell).join(" | "));
    }
}

fn ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// From the call to a new picture's pixels.
fn library(desktop: &Desktop, setup: &str, line: &str) -> f64 {
    std::env::set_current_dir(desktop.path("")).unwrap();
    let mut viewer = lozenge::Viewer::new(1280, 720).unwrap();
    viewer.open(["atom.xyz"]).unwrap();
    viewer.run(&format!("delete all; {setup}")).unwrap();
    viewer.picture().unwrap();
    ms(|| {
        viewer.run(line).unwrap();
        viewer.picture().unwrap();
    })
}

/// The whole of a process that sets up, runs the commands and saves a picture.
fn program(desktop: &Desktop, setup: &str, line: &str) -> f64 {
    let mut command = desktop.command(env!("CARGO_BIN_EXE_lozenge"));
    command.args(["render", "atom.xyz", "-o", "last.png", "-c", &format!("delete all; {setup}; {line}")]);
    ms(|| assert!(command.output().unwrap().status.success(), "{line}"))
}

/// From Enter in the console until nothing is left to do; and the longest that input had to wait meanwhile.
fn window(desktop: &Desktop, setup: &str, line: &str) -> [f64; 2] {
    let mut window = Window::open(desktop, &["atom.xyz", "--look", "studio", "-c", &format!("delete all; {setup}")]);
    window.redrawn(|window| window.input("key ctrl+k"));
    desktop.xdotool(&["type", "--delay", "2", "--", line]);
    window.until_value("Command", line);
    let first = window.timings.len();
    window.input("key Return");
    window.until_value("Command", "");
    assert!(!window.errors().contains("error"), "{}", window.errors());
    let timings = &window.timings[first..];
    let blocked = timings.iter().map(|timing| timing.blocked_ms).fold(0.0, f64::max);
    [timings[timings.len() - 1].time_ms - timings[0].time_ms + timings[0].blocked_ms, blocked]
}

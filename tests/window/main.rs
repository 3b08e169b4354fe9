//! The real window, under an X server of each test's own, worked with the mouse and the keys.
//!
//! They need Xvfb and xdotool.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "these are tests")]

mod camera;
mod comparing;
mod console;
mod culling;
mod desktop;
#[path = "../common/map.rs"]
mod map;
mod measuring;
mod opening;
mod panels;
mod picking;
mod player;
mod questions;
mod saving;
mod scenes;
mod shell;
mod sizes;
mod window;

/// A block of noble gases in a periodic cell, as extended XYZ.
fn crystal(side: usize) -> String {
    let count = side.pow(3);
    let edge = 3 * side;
    let mut text = format!("{count}\nLattice=\"{edge} 0 0 0 {edge} 0 0 0 {edge}\" Properties=species:S:1:pos:R:3\n");
    for atom in 0..count {
        let [x, y, z] = [atom % side, atom / side % side, atom / side / side].map(|step| 3 * step);
        text += &format!("{} {x} {y} {z}\n", ["Ar", "Ne", "Kr"][atom % 3]);
    }
    text
}

/// Two chains of twelve residues, each a row of alpha carbons along x, and a ligand above them.
fn protein() -> String {
    let line = |record: &str, name: &str, residue: &str, number: usize, [x, y]: [f64; 2]| {
        format!(
            "{record:<6}    1  {name:<3} {residue}{number:4}    {x:8.3}{y:8.3}   0.000  1.00{number:6}           C\n"
        )
    };
    let chain = |(chain, y): (char, f64)| {
        let residue = move |index: usize| format!("{} {chain}", ["GLY", "TRP", "SER"][index % 3]);
        (0..12).map(move |index| line("ATOM", "CA", &residue(index), index + 1, [3.8 * index as f64, y]))
    };
    let ligand =
        (0..4).map(|atom| line("HETATM", &format!("C{atom}"), "LIG A", 99, [18.0 + 1.5 * f64::from(atom), 3.5]));
    [('A', 0.0), ('B', -9.0)].into_iter().flat_map(chain).chain(ligand).collect()
}

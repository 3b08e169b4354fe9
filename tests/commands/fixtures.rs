//! Small files whose contents are known.

use std::fmt::Write;

use glam::{Vec3, vec3};

use crate::helix::alanine;
use crate::map::cubic_map;

/// Each of the two chains has so many residues of five atoms.
pub const RESIDUES: usize = 14;
/// The polymer, a ligand of four atoms, a zinc and two waters.
pub const ATOMS: usize = 2 * 5 * RESIDUES + 7;
/// The second copy of the assembly lies this far along y.
pub const COPY_SHIFT: f32 = 30.0;
/// The edge of the simulation's box, and how far its atoms drift along x in each frame.
pub const EDGE: f32 = 40.0;
pub const DRIFT: f32 = 4.0;

pub struct Site {
    chain: char,
    residue: (&'static str, usize),
    name: &'static str,
    pub position: Vec3,
}

/// Two ideal helices along z. The ligand's hydroxyl is 2.8 Å above the first one's last oxygen.
pub fn sites() -> Vec<Site> {
    let mut sites = Vec::new();
    for (chain, x) in [('A', 10.0), ('B', 22.0)] {
        for number in 1..=RESIDUES {
            sites.extend(alanine(number as f32).map(|(name, place)| Site {
                chain,
                residue: ("ALA", number),
                name,
                position: vec3(x, 20.0, 2.0) + place,
            }));
        }
    }
    let hydroxyl = sites[5 * RESIDUES - 2].position + 2.8 * Vec3::Z;
    let others = [
        (("LIG", 101), "O1", Vec3::ZERO),
        (("LIG", 101), "C1", vec3(0.0, 0.8, 1.2)),
        (("LIG", 101), "C2", vec3(0.0, 0.0, 2.5)),
        (("LIG", 101), "C3", vec3(0.0, 0.8, 3.8)),
        (("ZN", 102), "ZN", vec3(8.0, 6.0, 0.0)),
        (("HOH", 103), "O", vec3(2.4, 0.0, -1.3)),
        (("HOH", 104), "O", vec3(0.0, -12.0, 0.0)),
    ];
    sites.extend(others.map(|(residue, name, offset)| Site { chain: 'A', residue, name, position: hydroxyl + offset }));
    sites
}

fn element(site: &Site) -> &str {
    if site.name == "ZN" { "Zn" } else { &site.name[..1] }
}

/// With a cell and an assembly of two copies. An atom's B-factor is half its index.
pub fn protein() -> String {
    let mut text = "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A, B\n".to_owned();
    for (copy, row) in (0..6).map(|line| (line / 3, line % 3)) {
        let ([x, y, z], shift) = (Vec3::AXES[row].to_array(), if (copy, row) == (1, 1) { COPY_SHIFT } else { 0.0 });
        writeln!(text, "REMARK 350   BIOMT{} {:3}{x:10.6}{y:10.6}{z:10.6}{shift:15.5}", row + 1, copy + 1).unwrap();
    }
    text += "CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 P 21 21 21    4\n";
    for (index, site) in sites().iter().enumerate() {
        let Site { chain, residue: (residue, number), name, position: Vec3 { x, y, z } } = site;
        let (record, b, element) =
            (if *residue == "ALA" { "ATOM" } else { "HETATM" }, index as f32 / 2.0, element(site));
        let identity = format!("{record:<6}{:5}  {name:<3} {residue:>3} {chain}{number:4}", index + 1);
        writeln!(text, "{identity}    {x:8.3}{y:8.3}{z:8.3}  1.00{b:6.2}{element:>12}").unwrap();
    }
    text + "END\n"
}

/// The atoms of a frame, as they would be with no box: they drift, and the second helix moves 0.5 Å a frame along y.
pub fn drifted(frame: usize) -> Vec<Vec3> {
    let step = |site: &Site| vec3(DRIFT, if site.chain == 'B' { 0.5 } else { 0.0 }, 0.0);
    sites().iter().map(|site| site.position + step(site) * frame as f32).collect()
}

/// Those frames, 10 ps apart and with each atom put back into the box.
pub fn gro(frames: std::ops::Range<usize>) -> String {
    let mut text = String::new();
    for frame in frames {
        writeln!(text, "Helices t= {}.0\n{ATOMS}", 10 * frame).unwrap();
        for (index, (site, position)) in sites().iter().zip(drifted(frame)).enumerate() {
            let (Vec3 { x, y, z }, (residue, number)) = (position.rem_euclid(Vec3::splat(EDGE)) / 10.0, site.residue);
            let number = number + if site.chain == 'B' { 50 } else { 0 };
            writeln!(text, "{number:5}{residue:<5}{:>5}{:5}{x:10.5}{y:10.5}{z:10.5}", site.name, index + 1).unwrap();
        }
        text += "4.0 4.0 4.0\n";
    }
    text
}

/// The first frames of the drift, with no atom put back into the box.
pub fn xtc(frames: usize) -> Vec<u8> {
    let mut writer = molly::XTCWriter::new(Vec::new());
    for frame in 0..frames {
        let positions = drifted(frame).iter().flat_map(|position| (position / 10.0).to_array()).collect();
        let boxvec = (glam::Mat3::IDENTITY * EDGE / 10.0).to_cols_array();
        writer.write_frame(&molly::Frame { boxvec, precision: 1e6, positions, ..Default::default() }).unwrap();
    }
    writer.file
}

/// The same with no box.
pub fn xyz(frames: usize) -> String {
    let row = |(site, Vec3 { x, y, z }): (&Site, Vec3)| format!("{} {x} {y} {z}\n", element(site));
    (0..frames)
        .map(|frame| format!("{ATOMS}\n\n{}", sites().iter().zip(drifted(frame)).map(row).collect::<String>()))
        .collect()
}

/// A cubic crystal of 6 × 6 × 6 atoms, less one for each step, in reverse order. The first `10 × step` are defects.
pub fn dump(step: usize) -> String {
    let row = |id: usize| {
        let (kind, csym) = (1 + id % 2, if id < 10 * step { 8.0 } else { 0.1 });
        format!("{} {kind} {} {} {} {csym}\n", id + 1, id % 6 * 3, id / 6 % 6 * 3, id / 36 * 3)
    };
    let (atoms, bounds) = (216 - step, "-1.5 16.5\n".repeat(3));
    let head = format!("ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{atoms}\nITEM: BOX BOUNDS pp pp pp\n{bounds}");
    format!("{head}ITEM: ATOMS id type x y z c_csym\n{}", (0..atoms).rev().map(row).collect::<String>())
}

/// Rings about z: a rotor of radius 2 Å in a casing of radius 5.5 Å, and a hidden one around them.
pub fn bearing() -> String {
    let (mut text, mut serial) = ("mmpformat 080327 required; 080529 preferred\ngroup (Bearing)\n".to_owned(), 0);
    for (name, radius, atoms, more) in
        [("Rotor", 2000.0, 8, ""), ("Casing", 5500.0, 24, ""), ("Spare", 9000.0, 36, "info leaf hidden = True\n")]
    {
        write!(text, "mol ({name}) def\n{more}").unwrap();
        for atom in 0..atoms {
            serial += 1;
            let (sin, cos) = (std::f32::consts::TAU * atom as f32 / atoms as f32).sin_cos();
            writeln!(text, "atom {serial} (6) ({:.0}, {:.0}, 0) def", radius * cos + 0.0, radius * sin + 0.0).unwrap();
            text.extend((atom > 0).then(|| format!("bond1 {}\n", serial - 1)));
        }
    }
    text + "egroup (Bearing)\nend1\nend molecular machine part Bearing\n"
}

/// An MRC map of 40 Å with 1 Å voxels, which is 12 less the distance from (16, 20, 14), and nowhere negative.
pub fn density() -> Vec<u8> {
    cubic_map(40, |place| (12.0 - vec3(16.0, 20.0, 14.0).distance(place)).max(0.0))
}

/// A strand of eight α-carbons, a loop of four, and the phosphorus atoms of an RNA that lacks its fourth, beside
/// the two helices; and two waters far in front of them.
pub fn ribbons() -> String {
    let mut text = "SHEET    1   S 1 ALA S   1  ALA S   8  0\n".to_owned();
    let peptide = (1..=12).map(|number| {
        ("CA", "ALA", 'S', number, vec3(-2.0 + 1.6 * (number % 2) as f32, 20.0, 3.45 * number as f32 - 8.0))
    });
    let nucleic =
        [1, 2, 3, 5, 6].into_iter().map(|number| ("P", "A", 'R', number, vec3(34.0, 20.0, 5.9 * number as f32 - 6.0)));
    let waters = (1..=2).map(|number| ("O", "HOH", 'W', number, vec3(13.0 + 2.0 * number as f32, 95.0, 17.0)));
    for (serial, (name, residue, chain, number, Vec3 { x, y, z })) in (1..).zip(peptide.chain(nucleic).chain(waters)) {
        let identity = format!("ATOM  {serial:5}  {name:<3} {residue:>3} {chain}{number:4}");
        writeln!(text, "{identity}    {x:8.3}{y:8.3}{z:8.3}  1.00  0.00{:>12}", &name[..1]).unwrap();
    }
    text + "END\n"
}

/// A molfile of two carbons at x = ±10 Å, which it says are bonded.
pub fn long_bond() -> String {
    let atom = |x: f32| format!("{x:10.4}    0.0000    0.0000 C   0  0\n");
    format!("bond\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n{}{}  1  2  1  0\nM  END\n", atom(-10.0), atom(10.0))
}

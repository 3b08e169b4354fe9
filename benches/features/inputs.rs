//! Seeded inputs of any size: a box of helices, ligands and water with its trajectory, crystals, a map, and long lists.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use glam::{Mat3, Quat, UVec3, Vec3, vec3};

use crate::helix::alanine;
use crate::map::cubic_map;

/// Each helix, or each column of water, has a box of this size to itself.
const PLOT: Vec3 = vec3(10.5, 10.5, 31.0);
pub const FRAMES: usize = 20;

type Residue = (&'static str, Vec<(&'static str, Vec3)>);

fn shake(random: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

fn helix(middle: Vec3, random: &mut Rng) -> Vec<Residue> {
    let turn = Quat::from_scaled_axis(shake(random) * vec3(0.1, 0.1, 3.0));
    let residue = |step| alanine(step).map(|(name, place)| (name, middle + turn * place));
    (-9..9).map(|step| ("ALA", residue(step as f32).into())).collect()
}

/// Ninety molecules, of which the last is a ligand.
fn solvent(middle: Vec3, random: &mut Rng) -> Vec<Residue> {
    let molecule = |index: u32| {
        let site = (UVec3::new(index % 3, index / 3 % 3, index / 9).as_vec3() + 0.5) / vec3(3.0, 3.0, 10.0) - 0.5;
        let (centre, turn) = (middle + site * PLOT + 0.3 * shake(random), Quat::from_scaled_axis(3.0 * shake(random)));
        let (residue, names, bond) =
            if index < 89 { ("SOL", ["OW", "HW1", "HW2"], 0.96) } else { ("LIG", ["C1", "O1", "N1"], 1.3) };
        let places = [Vec3::ZERO, Vec3::X, vec3(-0.25, 0.97, 0.0)].map(|place| centre + turn * place * bond);
        (residue, names.into_iter().zip(places).collect())
    };
    (0..90).map(molecule).collect()
}

/// Writes `system.gro` and `run.xtc`, of about so many atoms.
pub fn simulation(folder: &Path, atoms: usize, random: &mut Rng) {
    let plots = atoms as f32 / 180.0;
    let layers = (plots / 9.0).cbrt().round().max(1.0);
    let side = (plots / layers).sqrt().round();
    let (counts, mut residues) = (vec3(side, side, layers), Vec::new());
    for plot in 0..counts.element_product() as u32 {
        let place = UVec3::new(plot % side as u32, plot / side as u32 % side as u32, plot / (side * side) as u32);
        let fill = if plot == 0 || plot > 1 && random.bool() { helix } else { solvent };
        residues.extend(fill((place.as_vec3() + 0.5) * PLOT, random));
    }
    residues.sort_by_key(|residue| residue.0);
    let sites = residues
        .iter()
        .zip(1..)
        .flat_map(|((residue, atoms), number)| atoms.iter().map(move |atom| (number, residue, atom)));

    let (mut gro, edges) = (BufWriter::new(File::create(folder.join("system.gro")).unwrap()), counts * PLOT / 10.0);
    writeln!(gro, "Helices in water\n{}", sites.clone().count()).unwrap();
    for ((number, residue, (name, position)), serial) in sites.clone().zip(1..) {
        let Vec3 { x, y, z } = position / 10.0;
        writeln!(gro, "{:5}{residue:<5}{name:>5}{:5}{x:8.3}{y:8.3}{z:8.3}", number % 100_000, serial % 100_000)
            .unwrap();
    }
    writeln!(gro, "{} {} {}", edges.x, edges.y, edges.z).unwrap();

    let mut xtc = molly::XTCWriter::new(BufWriter::new(File::create(folder.join("run.xtc")).unwrap()));
    for frame in 0..FRAMES {
        let moved =
            sites.clone().map(|(.., atom)| (atom.1 + 0.05 * shake(random) + vec3(0.4, 0.3, 0.0) * frame as f32) / 10.0);
        let positions =
            moved.flat_map(|position| if frame > 0 { position.rem_euclid(edges) } else { position }.to_array());
        let boxvec = Mat3::from_diagonal(edges).to_cols_array();
        xtc.write_frame(&molly::Frame { boxvec, precision: 1e3, positions: positions.collect(), ..Default::default() })
            .unwrap();
    }
}

/// Writes `density.mrc`, of about so many voxels: random waves within a ball.
pub fn density(folder: &Path, voxels: usize, random: &mut Rng) {
    let side = (voxels as f32).cbrt().round() as u32;
    let waves = [(); 6].map(|()| 0.4 * shake(random).normalize());
    let value = |place: Vec3| {
        let point = place - side as f32 / 2.0;
        let is_inside = point.length() < 0.45 * side as f32;
        if is_inside { waves.iter().map(|wave| wave.dot(point).sin()).sum() } else { 0f32 }
    };
    std::fs::write(folder.join("density.mrc"), cubic_map(side, value)).unwrap();
}

/// Writes `NAME.xyz`: a warm block of cubic cells, with about so many atoms. One site in a hundred is vacant.
pub fn crystal(folder: &Path, name: &str, edge: f32, sites: &[(&str, [f32; 3])], atoms: usize, random: &mut Rng) {
    let side = ((atoms / sites.len()) as f32).cbrt().round() as u32;
    let mut rows = Vec::new();
    for cell in (0..side.pow(3)).map(|index| UVec3::new(index % side, index / side % side, index / side / side)) {
        for (element, site) in sites {
            let Vec3 { x, y, z } = (cell.as_vec3() + Vec3::from(*site)) * edge + 0.05 * shake(random);
            let force = shake(random);
            if random.u8(..100) > 0 {
                rows.push(format!("{element} {x:.3} {y:.3} {z:.3} {:.2} {:.2} {:.2}\n", force.x, force.y, force.z));
            }
        }
    }
    let width = side as f32 * edge;
    let header = format!("Lattice=\"{width} 0 0 0 {width} 0 0 0 {width}\" Properties=species:S:1:pos:R:3:forces:R:3");
    std::fs::write(folder.join(format!("{name}.xyz")), format!("{}\n{header}\n{}", rows.len(), rows.concat())).unwrap();
}

/// Writes files of poses and of frames, and scripts of files, layers, labels and colours, whose lengths go by `count`.
pub fn lists(folder: &Path, count: usize, random: &mut Rng) {
    let mut write = |name: &str, times: usize, item: &dyn Fn(usize, Vec3) -> String| {
        let text: String = (0..times * count).map(|place| item(place, shake(random))).collect();
        std::fs::write(folder.join(name), text).unwrap();
    };
    write("poses.sdf", 100, &|place, Vec3 { x, y, z }| {
        let atoms = format!("{x:10.4}{y:10.4}{z:10.4} C   0  0\n{:10.4}{y:10.4}{z:10.4} O   0  0", x + 1.4);
        format!(
            "pose {place}\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n{atoms}\n  1  2  1  0\nM  END\n> <score>\n{z}\n\n$$$$\n"
        )
    });
    write("long.xyz", 1000, &|_, Vec3 { x, y, z }| format!("2\nenergy={z}\nC 0 0 0\nO {} {y} 0\n", x + 2.0));
    write("files.txt", 1, &|place, _| {
        format!("load small.gro, part{place}; translate {} 0 0, part{place}\n", 9 * place)
    });
    write("layers.txt", 1, &|place, _| format!("show sticks, resi {}\n", place + 1));
    write("labels.txt", 3, &|place, _| format!("label index {place}, name\n"));
    let colour = |random: Vec3| (random.x.abs() * 16e6) as u32;
    write("colours.txt", 10, &|place, random| format!("color #{:06x}, index {}\n", colour(random), place % 2500));
    write("colours.pml", 100, &|place, random| format!("color 0x{:06x}, rank {}\n", colour(random), place % 2500));
}

//! Reading MRC and CCP4 files.

use std::io::Write;
use std::process::Command;

use glam::{DVec3, IVec3, UVec3};
use lozenge::formats::{is_map, read_map};
use lozenge::model::Map;
use lozenge::progress::Progress;
use lozenge::shapes::{Contour, Zone};
use lozenge::{Answer, Viewer};
use tempfile::TempDir;

/// A file of 2 × 3 × 4 voxels that are 1.5 Å apart, with the words of its header numbered from 1.
#[derive(Clone)]
struct File {
    words: [u32; 257],
    is_big_endian: bool,
    /// The text of the extended header, which spaces fill up.
    records: String,
    /// Each value, with its lowest byte first.
    values: Vec<Vec<u8>>,
}

impl File {
    fn new() -> Self {
        let values = (0..24).map(|value| (value as f32).to_le_bytes().to_vec()).collect();
        let file = Self { words: [0; 257], is_big_endian: false, records: String::new(), values };
        file.integers(1, &[2, 3, 4, 2, 0, 0, 0, 10, 20, 30])
            .reals(11, &[15.0, 30.0, 45.0, 90.0, 90.0, 90.0])
            .integers(17, &[1, 2, 3])
    }

    fn integers(mut self, word: usize, values: &[i32]) -> Self {
        self.words[word..].iter_mut().zip(values).for_each(|(word, &value)| *word = value as u32);
        self
    }

    fn reals(self, word: usize, values: &[f32]) -> Self {
        self.integers(word, &values.iter().map(|value| value.to_bits() as i32).collect::<Vec<_>>())
    }

    fn bytes(&self) -> Vec<u8> {
        let words = self.words[1..].iter().map(|word| word.to_le_bytes().to_vec());
        let extension = self.records.bytes().chain(std::iter::repeat(b' ')).take(self.words[24].min(800) as usize);
        let extension = extension.map(|byte| vec![byte]);
        let mut items: Vec<Vec<u8>> = words.chain(extension).chain(self.values.clone()).collect();
        items.iter_mut().filter(|_| self.is_big_endian).for_each(|item| item.reverse());
        items[52] = b"MAP ".to_vec();
        items.concat()
    }

    fn map(&self) -> Map {
        read(&self.bytes()).unwrap().0
    }
}

fn read(bytes: &[u8]) -> Result<(Map, Vec<String>), String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("density.map");
    std::fs::write(&path, bytes).unwrap();
    read_map(&path, &Progress::default()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_peak(file: File, expected: [f64; 3]) {
    let found = file.map().statistics().max_position;
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

#[test]
fn statistics_come_from_the_voxels() {
    let map = File::new().reals(20, &[-5.0, 99.0, 7.0]).map();
    let statistics = map.statistics();
    assert_eq!((map.size(), statistics.min, statistics.max, statistics.mean), (UVec3::new(2, 3, 4), 0.0, 23.0, 11.5));
    crate::assert_within(statistics.sigma, (575.0f32 / 12.0).sqrt(), 1e-6);
    assert_eq!(map.histogram(4), [6; 4]);
    assert_eq!([map.corners()[0], map.corners()[7]], [DVec3::ZERO, DVec3::new(1.5, 3.0, 4.5)]);
    assert!(map.points_where(|value| value == statistics.max).contains(&map.statistics().max_position));
    assert!((statistics.mean..statistics.max).contains(&map.suggested_level(map.kind())));
}

#[test]
fn the_start_follows_the_order_of_axes_and_the_origin_does_not() {
    for axes in [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]] {
        let file = File::new().integers(17, &axes).integers(5, &[-7, 0, 5]);
        let in_space =
            |voxel: IVec3| [1, 2, 3].map(|axis| 1.5 * f64::from(voxel[axes.iter().position(|&a| a == axis).unwrap()]));
        assert_peak(file.clone(), in_space(IVec3::new(-6, 2, 8)));
        let shifted = DVec3::from(in_space(IVec3::new(1, 2, 3))) + DVec3::new(10.0, 20.0, 30.0);
        assert_peak(file.reals(50, &[10.0, 20.0, 30.0]), shifted.into());
    }
}

#[test]
fn a_skewed_cell_is_a_crystals() {
    let hexagonal = File::new().reals(16, &[120.0]).integers(23, &[1]);
    assert_peak(hexagonal.clone(), [0.0, 1.5 * 3f64.sqrt(), 4.5]);
    assert_eq!(hexagonal.integers(17, &[3, 1, 2]).map().period(), Some(UVec3::new(30, 10, 20)));
    let period = |group, records| File::new().integers(23, &[group, records]).map().period().is_some();
    assert_eq!(
        [period(0, 0), period(1, 0), period(401, 0), period(1, 80), period(19, 0)],
        [false, false, false, true, true]
    );
}

#[test]
fn each_mode_is_read_in_both_byte_orders() {
    let cases: [(i32, &[u8], f32); 7] = [
        (0, &[0xfe], -2.0),
        (1, &[0x00, 0xff], -256.0),
        (2, &[0, 0, 0xc0, 0x3f], 1.5),
        (6, &[0x00, 0xff], 65280.0),
        (12, &[0x00, 0xc1], -2.5),
        (12, &[0xff, 0x7b], 65504.0),
        (12, &[0x01, 0x00], 1.0 / 16_777_216.0),
    ];
    for ((mode, bytes, value), is_big_endian) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let file = File {
            values: vec![bytes.to_vec(); 24],
            is_big_endian,
            ..File::new().integers(4, &[mode]).integers(24, &[80])
        };
        assert_eq!(file.map().values(), [value; 24], "mode {mode}");
    }
    let imod = File { values: vec![vec![0xfe]; 24], ..File::new().integers(4, &[0]).integers(39, &[1_146_047_817]) };
    assert_eq!([imod.map().values()[0], imod.integers(40, &[1]).map().values()[0]], [254.0, -2.0]);
}

#[test]
fn a_gzipped_map_is_known_by_its_content_and_described() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(&File::new().bytes()).unwrap();
    let folder = TempDir::new().unwrap();
    let bytes = encoder.finish().unwrap();
    let [map, text] = ["download", "notes"].map(|name| folder.path().join(name));
    std::fs::write(&map, bytes).unwrap();
    std::fs::write(&text, "MAP ".repeat(500)).unwrap();
    assert!(is_map(&map) && is_map("EMD_1.MAP.GZ".as_ref()) && !is_map(&text) && !is_map("map.pdb".as_ref()));

    let output = Command::new(env!("CARGO_BIN_EXE_lozenge")).args(["info", "--json"]).arg(&map).output().unwrap();
    let facts: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&facts["map"]["mean"], &facts["map"]["max_position"]), (&11.5.into(), &[1.5, 3.0, 4.5].into()));
}

#[test]
fn what_can_be_mended_is_warned_of() {
    let mut file = File::new().reals(11, &[0.0; 6]);
    file.values[3] = f32::NAN.to_le_bytes().to_vec();
    file.values.push(vec![0; 4]);
    let (map, warnings) = read(&file.bytes()).unwrap();
    assert_eq!((map.values()[3], map.corners()[7]), (0.0, DVec3::new(1.0, 2.0, 3.0)));
    assert!(warnings.len() == 3 && warnings.iter().all(|warning| warning.contains("density.map: ")), "{warnings:?}");
}

#[test]
fn bad_headers_are_refused() {
    let file = File::new;
    for (file, words) in [
        (file().integers(1, &[1200; 3]), "promises 1728000000 voxels"),
        (file().integers(1, &[i32::MAX; 3]), "at most"),
        (file().integers(1, &[0]), "no MRC or CCP4 map"),
        (file().integers(17, &[1, 1, 3]), "no MRC or CCP4 map"),
        (file().integers(4, &[4]), "Fourier"),
        (file().integers(4, &[101]), "mode 101"),
        (file().integers(24, &[-8]), "negative"),
        (file().reals(14, &[10.0, 10.0, 170.0]), "angles"),
        (file().reals(50, &[f32::NAN]), "out of range"),
    ] {
        let message = read(&file.bytes()).unwrap_err();
        assert!(message.contains("density.map: ") && message.contains(words), "{message}");
    }
}

#[test]
fn a_cut_file_is_refused_and_a_corrupt_one_does_no_harm() {
    let bytes = File::new().bytes();
    let mut random = fastrand::Rng::with_seed(1);
    assert!((0..bytes.len()).step_by(13).all(|length| read(&bytes[..length]).is_err()));
    for _ in 0..400 {
        let mut bytes = bytes.clone();
        (0..3).for_each(|_| {
            bytes[if random.bool() { random.usize(..220) } else { random.usize(1024..1120) }] = random.u8(..)
        });
        if let Ok((map, _)) = read(&bytes) {
            let contour = Contour { map: &map, level: map.suggested_level(map.kind()), zone: None, cells: UVec3::ONE };
            let mesh = contour.mesh(&Progress::default()).unwrap();
            assert!(mesh.positions.iter().chain(&mesh.normals).all(|vector| vector.is_finite()));
        }
    }
}

/// The voxels along a, b and c of a hexagonal cell of 12 × 12 × 18 Å.
const SAMPLING: IVec3 = IVec3::new(24, 24, 36);

/// A density with the symmetry of P 31, at fractional coordinates.
fn screw_density(DVec3 { x, y, z }: DVec3) -> f64 {
    let wave = |x: f64, y: f64, z: f64| (std::f64::consts::TAU * (x + 2.0 * y + z + 0.1)).cos();
    wave(x, y, z) + wave(-y, x - y, z + 1.0 / 3.0) + wave(y - x, -x, z + 2.0 / 3.0)
}

/// Some sections of that density's cell, in a file whose columns follow c.
fn screw_map(sections: std::ops::Range<i32>) -> File {
    let voxels = (0..SAMPLING.y).flat_map(|y| (0..SAMPLING.x).map(move |x| (x, y)));
    let voxels = voxels.flat_map(|(x, y)| sections.clone().map(move |z| IVec3::new(x, y, z)));
    let value = |voxel: IVec3| (screw_density(voxel.as_dvec3() / SAMPLING.as_dvec3()) as f32).to_le_bytes().to_vec();
    File { values: voxels.map(value).collect(), ..File::new() }
        .integers(1, &[sections.len() as i32, SAMPLING.x, SAMPLING.y, 2, sections.start])
        .integers(8, &SAMPLING.to_array())
        .reals(11, &[12.0, 12.0, 18.0, 90.0, 90.0, 120.0])
        .integers(17, &[3, 1, 2])
        .integers(23, &[144])
}

#[test]
fn an_asymmetric_unit_has_the_values_and_contours_of_its_cell() {
    let cell = screw_map(0..36).map();
    assert!(!cell.has_symmetry());
    // The records overrule the number, which is that of P 32 here.
    let records = format!("{:80}-Y,  X-Y,  Z+1/3 * Y-X,-X,2/3+Z", "X,Y,Z");
    let by_records = File { records, ..screw_map(-5..7) }.integers(23, &[145, 160]);
    for unit in [screw_map(-5..7).map(), by_records.map()] {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let fractions = DVec3::from_array([(); 3].map(|()| 6.0 * random.f64() - 3.0));
            let position = fractions * DVec3::new(12.0, 108f64.sqrt(), 18.0) - DVec3::X * 6.0 * fractions.y;
            let value = unit.value_at(position).unwrap();
            assert!((value - cell.value_at(position).unwrap()).abs() < 1e-5);
            // Interpolation errs by at most an eighth of the squares of the phases' steps, summed over waves and axes.
            assert!((value - screw_density(fractions)).abs() < 0.26);
        }
        let zone = Some(Zone { points: &[glam::Vec3::new(-20.0, 7.0, 30.0)], radius: 5.0 });
        let [found, expected] = [&unit, &cell]
            .map(|map| Contour { map, level: 0.7, zone, cells: UVec3::ONE }.mesh(&Progress::default()).unwrap());
        crate::assert_closed(&found);
        crate::assert_within(crate::volume(&found), crate::volume(&expected), 1e-3);
        assert_eq!(found.positions.len(), expected.positions.len());
        for (position, normal) in found.positions.iter().zip(&found.normals).step_by(7) {
            let mut vertices = expected.positions.iter().zip(&expected.normals);
            assert!(vertices.any(|(other, along)| other.distance(*position) < 1e-3 && along.dot(*normal) > 0.999));
        }
    }
}

#[test]
fn what_symmetry_does_not_reach_has_no_value_and_closes_the_surface() {
    let map = screw_map(0..6).map();
    assert_eq!([1.0, 4.0, 7.0].map(|z| map.value_at(DVec3::Z * z).is_some()), [true, false, true]);
    let zone = Some(Zone { points: &[glam::Vec3::Z * 4.0], radius: 5.0 });
    let mesh = Contour { map: &map, level: 0.7, zone, cells: UVec3::ONE }.mesh(&Progress::default()).unwrap();
    crate::assert_closed(&mesh);
    assert!(mesh.positions.iter().any(|position| position.z > 6.0));
    assert!(mesh.positions.iter().all(|position| !(2.6..5.9).contains(&position.z)));

    for (file, words) in [
        (screw_map(0..6).integers(23, &[999]), "no space group is called"),
        (screw_map(0..6).integers(23, &[19]), "do not fit space group 19"),
        (screw_map(0..6).integers(10, &[35]), "do not fit its grid"),
    ] {
        let (map, warnings) = read(&file.bytes()).unwrap();
        assert!(!map.has_symmetry() && warnings[0].contains(words), "{warnings:?}");
    }
}

#[test]
fn map_value_follows_transforms_copies_and_frames() {
    let folder = TempDir::new().unwrap();
    let [map, atoms, session] = ["ramp.map", "atom.xyz", "work.lozenge"].map(|name| folder.path().join(name));
    // The value is (x + 2 y + 6 z) / 1.5.
    std::fs::write(&map, File::new().bytes()).unwrap();
    let frame = |y: f32| format!("1\nLattice=\"9 0 0 0 9 0 0 0 3\"\nAr 0.75 {y} 0.5\n");
    std::fs::write(&atoms, frame(1.5) + &frame(3.0)).unwrap();
    let mut viewer = Viewer::new(8, 8).unwrap();
    viewer.open([atoms, map]).unwrap();
    let reopen = format!("save {0}; load {0}", session.display());
    for (commands, selection, expected) in [
        ("replicate 1, 1, 2", "index 0", 4.5),
        ("frame 0", "index 0 @1", 16.5),
        ("frame 1", "index 0", 6.5),
        ("translate 0 0 1, atom", "index 0", 10.5),
        ("translate 0 1.5 0, ramp", "index 0", 8.5),
        (&reopen, "index 0", 8.5),
    ] {
        viewer.run(commands).unwrap();
        let answers = viewer.ask(&format!("map_value ramp, {selection}")).unwrap();
        assert!(
            matches!(answers[..], [Answer::MapValue { value, .. }] if (value - expected).abs() < 1e-5),
            "{commands}: {answers:?}"
        );
    }
    for (line, words) in [
        ("translate 9 0 0, atom; map_value ramp, all", "lies outside the map"),
        ("map_value other, all", "no open map"),
        ("map_value ramp, none", "no atoms"),
    ] {
        let message = viewer.ask(line).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

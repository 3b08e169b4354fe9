//! The XTC decoder, against the writer and the reader of the crate `molly`.

use fastrand::Rng;
use glam::Vec3;
use lozenge::formats;

use crate::parse;

/// A frame of clusters of atoms. `extent` sets how many bits an atom takes, and `spread` how many a step does.
fn frame(atoms: usize, extent: f32, spread: f32, random: &mut Rng) -> Vec<u8> {
    let mut center = Vec3::ZERO;
    let mut positions = Vec::new();
    for _ in 0..atoms {
        let begins_cluster = random.u8(..4) == 0;
        let mut offset = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        if begins_cluster {
            center = offset() * extent;
        }
        positions.extend((center + offset() * spread).to_array());
    }
    let mut writer = molly::XTCWriter::new(Vec::new());
    writer.write_frame(&molly::Frame { precision: 1000.0, positions, ..Default::default() }).unwrap();
    writer.file
}

#[test]
fn positions_are_those_of_another_decoder_at_every_width() {
    let mut random = Rng::with_seed(1);
    for extent in [0.0, 0.05, 1.0, 10.0, 300.0, 2000.0, 16_000.0, 100_000.0] {
        for spread in [0.0, 0.004, 0.1, 3.0, 100.0] {
            for atoms in [3, 10, 500] {
                let bytes = frame(atoms, extent, spread, &mut random);
                let mut expected = molly::Frame::default();
                molly::XTCReader::new(&bytes[..]).read_frame(&mut expected).unwrap();
                let found = parse("a.xtc", &bytes).positions;
                let found = found.iter().flat_map(Vec3::to_array);
                assert!(found.eq(expected.positions.iter().map(|value| value * 10.0)), "{extent} {spread} {atoms}");
            }
        }
    }
}

#[test]
fn damaged_frames_are_refused_without_a_panic() {
    let mut random = Rng::with_seed(2);
    let mut refused = 0;
    for extent in [0.05, 10.0, 2000.0, 100_000.0] {
        let clean = frame(60, extent, 0.1, &mut random);
        for _ in 0..2000 {
            let mut bytes = clean.clone();
            for _ in 0..random.usize(1..4) {
                bytes[random.usize(..clean.len())] = [0, 0x7f, 0x80, 0xff, random.u8(..)][random.usize(..5)];
            }
            match formats::parse("a.xtc", &bytes) {
                Ok(structure) => assert_eq!(structure.len(), 60),
                Err(error) => refused += usize::from(error.to_string().contains("damaged")),
            }
        }
    }
    assert!(refused > 500, "{refused}");
}

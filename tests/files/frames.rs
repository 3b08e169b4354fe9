//! Frames on demand, trajectories, files that change, and the limits that all formats share.

use std::slice;

use fastrand::Rng;
use lozenge::formats::{self, Format};
use lozenge::progress::Progress;

use crate::writers::{Sample, standalone_formats};
use crate::{Folder, assert_near, assert_refused, gzip, parse, read_all, symbols};

fn sample(format: Format, molecules: usize, frames: usize) -> (Sample, Vec<u8>) {
    let sample = Sample::new(format, molecules, frames, &mut Rng::with_seed(3));
    let bytes = sample.write(format);
    (sample, bytes)
}

#[test]
fn frames_are_read_in_any_order_while_others_count_them() {
    let folder = Folder::new();
    let progress = Progress::default();
    for format in [Format::PDB, Format::GRO, Format::CIF, Format::SDF, Format::XTC, Format::DCD] {
        let (sample, bytes) = sample(format, 100, 40);
        for bytes in [gzip(&bytes), bytes] {
            let source = folder.open("run", bytes).unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| assert_eq!(source.frames(&progress).unwrap(), 40));
                for frame in [17, 3, 39, 0, 18, 17] {
                    assert_near(source.read(frame, &progress).unwrap().positions[299], sample.frames[frame][299]);
                }
            });
            assert!(
                source.read(40, &progress).unwrap_err().to_string().ends_with("there is no frame 40; the last is 39")
            );
        }
    }
}

#[test]
fn a_cut_last_frame_is_dropped_with_a_warning_but_only_once_it_is_met() {
    let folder = Folder::new();
    let progress = Progress::default();
    let formats = [Format::PDB, Format::GRO, Format::XYZ, Format::SDF, Format::MOL2, Format::LAMMPS_DUMP];
    for format in formats.into_iter().chain([Format::XTC, Format::TRR, Format::DCD]) {
        let (_, bytes) = sample(format, 20, 3);
        let source = folder.open("run", &bytes[..bytes.len() * 5 / 6]).unwrap();
        let warns = || {
            source
                .warnings()
                .iter()
                .any(|warning| warning.contains("run: ") && warning.contains("frame 2 and any after it are left out"))
        };
        assert_eq!(source.read(0, &progress).unwrap().len(), 60);
        assert!(!warns(), "{format}");
        assert_eq!(source.frames(&progress).unwrap(), 2, "{format}");
        assert!(warns(), "{format}");
    }
}

#[test]
fn a_trajectory_moves_the_atoms_of_its_topology() {
    let folder = Folder::new();
    let progress = Progress::default();
    let topology = folder.write("water.psf", sample(Format::PSF, 2, 1).1);
    let (moved, bytes) = sample(Format::DCD, 2, 3);
    let source = formats::open(&[topology.clone(), folder.write("run.dcd", bytes)], None, &progress).unwrap();
    let last = source.read(2, &progress).unwrap();
    assert_eq!((symbols(&last), last.bonds.len(), last.lacks_positions), ("O H H O H H".to_owned(), 4, false));
    assert_eq!((&*last.positions, source.frames(&progress).unwrap()), (&moved.frames[2], 3));

    let other = folder.write("other.xtc", sample(Format::XTC, 5, 1).1);
    let message =
        formats::open(&[topology, other], None, &progress).unwrap().read(0, &progress).unwrap_err().to_string();
    assert!(message.contains("other.xtc: frame 0 has 15 atoms") && message.ends_with("water.psf has 6"), "{message}");
}

#[test]
fn a_file_that_shrinks_changes_or_vanishes_gives_errors() {
    let folder = Folder::new();
    let progress = Progress::default();
    for format in [Format::GRO, Format::PDB, Format::TRR] {
        let (_, bytes) = sample(format, 20, 4);
        let source = folder.open("run", &bytes).unwrap();
        assert_eq!(source.frames(&progress).unwrap(), 4);
        folder.write("run", &bytes[..bytes.len() / 2]);
        assert!(source.read(3, &progress).unwrap_err().to_string().contains("has become shorter"));
        assert!(source.read(1, &progress).unwrap_err().to_string().contains("open it again"));
        let path = folder.write("run", vec![b'x'; bytes.len()]);
        assert!(source.read(1, &progress).is_err());
        std::fs::remove_file(path).unwrap();
        assert!(source.read(0, &progress).is_err());
    }
}

#[test]
fn reading_can_be_cancelled_and_begun_again() {
    let folder = Folder::new();
    let cancelled = Progress::default();
    let source = folder.open("run.gro", sample(Format::GRO, 20, 2).1).unwrap();
    cancelled.cancel();
    assert!(source.read(0, &cancelled).unwrap_err().to_string().ends_with(": cancelled"));
    assert!(source.frames(&cancelled).unwrap_err().to_string().ends_with(": cancelled"));
    assert_eq!(source.frames(&Progress::default()).unwrap(), 2);
}

#[test]
fn an_error_deep_in_a_large_file_names_its_line() {
    let (_, bytes) = sample(Format::XYZ, 20_000, 1);
    let mut lines: Vec<&str> = str::from_utf8(&bytes).unwrap().lines().collect();
    lines[41_233] = "O 1.0 2,5 3.0";
    lines[59_000] = "O x y z";
    assert_refused("big.xyz", lines.join("\n"), "line 41234: expected a coordinate, but found \"2,5\"");
}

#[test]
fn the_format_can_be_overridden_and_a_misleading_name_is_pointed_out() {
    let folder = Folder::new();
    let progress = Progress::default();
    let (_, bytes) = sample(Format::GRO, 2, 1);
    assert_refused("water.xyz", &bytes, "try --format gro");
    let source = formats::open(slice::from_ref(&folder.write("water.xyz", bytes)), "GRO".parse().ok(), &progress);
    assert_eq!(source.unwrap().read(0, &progress).unwrap().len(), 6);
    assert_eq!(parse("in.lmp", sample(Format::LAMMPS_DUMP, 2, 1).1).len(), 6);
    assert!(Format::all().all(|format| format.name().parse() == Ok(format)));
}

#[test]
fn what_is_no_structure_is_refused_with_its_cause() {
    assert_refused("a.pdb", "", "empty");
    assert_refused("a.pdb", "REMARK nothing\nEND\n", "holds no atoms");
    assert_refused("a.xyz", "0\n\n", "holds no atoms");
    assert_refused("a.xyz", b"\xff\xfe1\0\n\0", "UTF-16");
    assert_refused("notes.txt", "Buy milk\n", "--format");
    assert_refused("a.xyz", "4000000000\n\nH 0 0 0\n", "promises 4000000000 atoms, but ends after 1");
    assert_refused("a.xyz", "1\n\nH 0 nan 0\n", "line 3: expected a coordinate");
    assert_refused("a.xyz", "1\n\nH 0 1e30 0\n", "not within");
    assert_refused("a.xyz", vec![b'1'; 17 << 20], "line 1: the line is longer than 16 MB");
    let folder = Folder::new();
    let message = formats::open(&[folder.0.path().into()], None, &Progress::default()).err().unwrap().to_string();
    assert!(message.ends_with("not a regular file"));
}

#[test]
fn gzip_that_is_damaged_or_expands_without_end_is_refused() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut encoder, &[[b' '; 1023].as_slice(), b"\n"].concat().repeat(1024)).unwrap();
    assert_refused("a.pdb.gz", encoder.finish().unwrap().repeat(200), "expands more than 250 times");

    let mut packed = gzip(&sample(Format::PDB, 50, 1).1);
    assert_refused("a.pdb.gz", &packed[..packed.len() / 2], "the gzip data breaks off");
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    assert_refused("a.pdb.gz", packed, "checksum");
}

#[test]
fn frames_may_differ_in_size_and_the_first_may_be_empty() {
    let (frames, _) = read_all("growth.xyz", "0\n\n1\n\nH 0 0 0\n2\n\nH 0 0 0\nF 1 0 0\n");
    assert_eq!(frames.iter().map(symbols).collect::<Vec<_>>(), ["", "H", "H F"]);
}

#[test]
fn a_time_that_is_no_number_is_left_out() {
    for (format, offset, not_a_number) in [
        (Format::XTC, 12, f32::NAN.to_be_bytes()),
        (Format::TRR, 76, f32::INFINITY.to_be_bytes()),
        (Format::DCD, 44, f32::NAN.to_le_bytes()),
    ] {
        let (_, mut bytes) = sample(format, 4, 1);
        assert_eq!(parse("run", &bytes).time, Some(0.0));
        bytes[offset..offset + 4].copy_from_slice(&not_a_number);
        assert_eq!(parse("run", &bytes).time, None, "{format}");
    }
    assert_eq!(parse("a.gro", "t= nan\n1\n    1SOL     OW    1   0.100   0.100   0.100\n1 1 1\n").time, None);
}

#[test]
fn reading_the_first_frame_of_a_small_file_settles_whether_it_has_more() {
    let folder = Folder::new();
    let progress = Progress::default();
    for format in standalone_formats() {
        for (molecules, frames) in [(5, 1), (5, 2), (4000, 1), (4000, 2)] {
            let (sample, bytes) = sample(format, molecules, frames);
            for bytes in [gzip(&bytes), bytes] {
                let source = folder.open(&format!("a.{}", format.extensions()[0]), bytes).unwrap();
                assert!(source.may_have_frames());
                source.read(0, &progress).unwrap();
                assert_eq!(source.may_have_frames(), sample.frames.len() > 1, "{format} {molecules} {frames}");
            }
        }
    }
}

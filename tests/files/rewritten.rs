//! Files that change while they are open.

use fastrand::Rng;
use lozenge::formats::{self, Error, Format};
use lozenge::progress::Progress;

use crate::writers::Sample;
use crate::{Folder, gzip};

fn run(format: Format, molecules: usize, frames: usize, seed: u64) -> Vec<u8> {
    Sample::new(format, molecules, frames, &mut Rng::with_seed(seed)).write(format)
}

#[track_caller]
fn assert_must_reopen<T>(outcome: Result<T, Error>) {
    let message = outcome.map(|_| ()).unwrap_err().to_string();
    assert!(message.ends_with("since it was opened; open it again"), "{message}");
}

#[test]
fn no_frame_of_another_run_is_given() {
    let progress = Progress::default();
    for format in [Format::XTC, Format::TRR, Format::DCD, Format::GRO, Format::XYZ, Format::PDB, Format::LAMMPS_DUMP] {
        for (molecules, new_frames, is_packed) in [(5, 4, false), (5, 9, true), (400, 4, false), (400, 6, false)] {
            let pack = |bytes: Vec<u8>| if is_packed { gzip(&bytes) } else { bytes };
            let folder = Folder::new();
            let source = folder.open("run", pack(run(format, molecules, 4, 1))).unwrap();
            source.read(1, &progress).unwrap();
            folder.write("run", pack(run(format, molecules, new_frames, 2)));
            assert_must_reopen(source.read(2, &progress));
            assert_must_reopen(source.read(0, &progress));
            assert_must_reopen(source.refresh(&progress));
        }
    }
}

#[test]
fn one_changed_digit_of_a_large_file_is_noticed() {
    let folder = Folder::new();
    let mut bytes = run(Format::GRO, 400, 8, 1);
    let source = folder.open("run.gro", &bytes).unwrap();
    let digit = (bytes.len() / 2..).find(|&at| bytes[at] == b'1').unwrap();
    bytes[digit] = b'2';
    let path = folder.write("run.gro", bytes);
    std::fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_must_reopen(source.read(0, &Progress::default()));
}

#[test]
fn a_large_file_may_grow_and_a_dcd_may_count_its_frames() {
    let folder = Folder::new();
    let progress = Progress::default();
    for format in [Format::GRO, Format::DCD] {
        let mut bytes = run(format, 400, 8, 1);
        let source = folder.open("run", &bytes[..bytes.len() / 2 + 1000]).unwrap();
        assert_eq!(source.frames(&progress).unwrap(), 4);
        if format == Format::DCD {
            bytes[8] += 1;
        }
        folder.write("run", bytes);
        assert_eq!(source.refresh(&progress).unwrap(), 8);
    }
}

#[test]
fn the_unread_files_of_a_series_that_is_run_again_are_refused() {
    let folder = Folder::new();
    let progress = Progress::default();
    let write = |seed: u64| {
        [0, 1, 2].map(|step| folder.write(&format!("dump.{step}"), run(Format::LAMMPS_DUMP, 5, 1, seed + step)))
    };
    let source = formats::open(&write(0), None, &progress).unwrap();
    source.read(0, &progress).unwrap();
    write(10);
    assert_must_reopen(source.read(2, &progress));
}

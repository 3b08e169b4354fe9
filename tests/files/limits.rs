//! `lozenge info` under the limits that a shell or a scheduler sets.

use std::process::Command;

use lozenge::formats::Format;
use lozenge::progress::Progress;
use serde_json::Value;

use crate::writers::{Sample, standalone_formats};
use crate::{Folder, gzip};

/// The facts, or else the message of a plain failure.
fn info(folder: &Folder, limit: &str, files: &str) -> Result<Value, String> {
    let script = format!("ulimit {limit}; exec \"$0\" info --json {files}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_lozenge")]).env("RAYON_NUM_THREADS", "2");
    let output = command.current_dir(folder.0.path()).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{limit}: {}: {message}", output.status);
    serde_json::from_slice(&output.stdout).or(Err(message))
}

#[test]
fn a_series_may_have_more_gzipped_files_than_can_be_open() {
    let folder = Folder::new();
    for number in 1..=100 {
        folder.write(&format!("{number}.xyz.gz"), gzip(format!("1\n\nH {number} 0 0\n\n").as_bytes()));
    }
    let facts = info(&folder, "-n 32", "'*.xyz.gz' --frame last").unwrap();
    assert_eq!((&facts["frames"], &facts["centroid"][0]), (&100.into(), &100.0.into()));
}

#[test]
fn a_cap_on_memory_gives_the_answer_or_says_that_it_is_too_low() {
    const ATOMS: usize = 1_500_000;
    let folder = Folder::new();
    let water = |n: usize| {
        let x = n % 100 * 3;
        let y = n / 100 % 100 * 3;
        let z = n / 10_000 * 3;
        format!("O {x} {y} {z}\nH {} {y} {z}\nH {x} {} {z}\n", x + 1, y + 1)
    };
    folder.write("a.xyz", format!("{ATOMS}\n\n") + &(0..ATOMS / 3).map(water).collect::<String>());
    for kilobytes in [25_000, 40_000, 55_000] {
        let message = info(&folder, &format!("-d {kilobytes}"), "a.xyz").unwrap_err();
        assert!(message.contains("not enough memory"), "{message}");
    }
    assert_eq!(info(&folder, "-d 250000", "a.xyz").unwrap()["bonds"], ATOMS / 3 * 2);
}

#[test]
fn no_file_stays_open_between_frames() {
    let folder = Folder::new();
    let progress = Progress::default();
    let bytes = Sample::new(Format::GRO, 3000, 3, &mut fastrand::Rng::with_seed(1)).write(Format::GRO);
    let open_files = || {
        let targets = std::fs::read_dir("/proc/self/fd").unwrap().flat_map(|entry| entry?.path().read_link());
        targets.filter(|target| target.starts_with(folder.0.path().canonicalize().unwrap())).count()
    };
    for source in [folder.open("a.gro.gz", gzip(&bytes)).unwrap(), folder.open("a.gro", bytes).unwrap()] {
        for frame in 0..3 {
            assert_eq!(source.read(frame, &progress).unwrap().len(), 9000);
            assert_eq!(open_files(), 0);
        }
    }
    let _file = std::fs::File::open(folder.0.path().join("a.gro")).unwrap();
    assert_eq!(open_files(), 1);
}

#[test]
fn no_cap_on_addresses_aborts_the_reading_of_any_format() {
    const MOLECULES: usize = 130_000;
    let folder = Folder::new();
    for format in standalone_formats() {
        let name = format!("a.{}", format.extensions()[0]);
        folder.write(&name, Sample::new(format, MOLECULES, 1, &mut fastrand::Rng::with_seed(1)).write(format));
        let mut outcomes = (80..500).step_by(15).map(|megabytes| info(&folder, &format!("-v {megabytes}000"), &name));
        let facts = outcomes.find_map(|outcome| {
            outcome.inspect_err(|message| assert!(message.contains("not enough memory"), "{message}")).ok()
        });
        assert_eq!(facts.unwrap()["atoms"], 3 * MOLECULES, "{format}");
    }
}

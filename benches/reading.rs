//! How long the first frame of a million atoms takes to read in each format, and their bonds to find.

#![expect(clippy::unwrap_used, reason = "a benchmark has no user to report to")]

#[path = "../tests/files/writers.rs"]
mod writers;

use criterion::Criterion;
use lozenge::formats::{self, Format};
use lozenge::progress::Progress;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    let progress = Progress::default();
    let write = |format: Format| {
        let path = folder.path().join(format!("water.{}", format.extensions()[0]));
        let sample = writers::Sample::new(format, 333_333, 1, &mut fastrand::Rng::with_seed(0));
        std::fs::write(&path, sample.write(format)).unwrap();
        [path]
    };
    let read = |paths: &[_]| formats::open(paths, None, &progress).unwrap().read(0, &progress).unwrap();

    for format in writers::standalone_formats() {
        let paths = std::cell::LazyCell::new(|| write(format));
        criterion.bench_function(&format!("read {format}"), |bencher| {
            let paths = &*paths;
            bencher.iter(|| read(paths));
        });
    }
    let water = read(&write(Format::GRO));
    criterion.bench_function("find bonds", |bencher| bencher.iter(|| lozenge::analysis::bonds(&water, &progress)));
    criterion.final_summary();
}

//! Files in, atoms out: the readers, bond perception, copies and downloads, against answers known beforehand.

#![expect(clippy::unwrap_used, reason = "these are tests")]

mod amber;
mod bond_orders;
mod bonds;
mod chains;
mod charmm_tinker;
mod cif;
mod compression;
mod copies;
#[path = "../common/corrupt.rs"]
mod corrupt;
mod detection;
mod dft;
mod elements;
#[cfg(feature = "fetch")]
mod fetch;
mod frames;
mod gsd;
mod info;
#[cfg(target_os = "linux")]
mod limits;
mod memory;
mod motion;
mod pdb;
mod properties;
mod proxies;
mod psf;
mod rewritten;
mod series;
mod simulations;
mod small_molecules;
mod symmetry;
mod tpr;
mod units;
mod writers;
mod xtc;

use std::io::Write;
use std::path::PathBuf;

use glam::Vec3;
use lozenge::formats::{self, Error, Source};
use lozenge::model::{BondKind, Structure};
use lozenge::progress::Progress;
use tempfile::TempDir;

/// A folder of files that goes away with the test.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn open(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Source, Error> {
        formats::open(&[self.write(name, bytes)], None, &Progress::default())
    }

    /// All frames of a file, and its warnings.
    fn read_all(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(Vec<Structure>, Vec<String>), Error> {
        let source = self.open(name, bytes)?;
        let progress = Progress::default();
        let frames = (0..source.frames(&progress)?).map(|frame| source.read(frame, &progress));
        Ok((frames.collect::<Result<_, _>>()?, source.warnings()))
    }
}

fn read_all(name: &str, bytes: impl AsRef<[u8]>) -> (Vec<Structure>, Vec<String>) {
    Folder::new().read_all(name, bytes).unwrap()
}

fn parse(name: &str, bytes: impl AsRef<[u8]>) -> Structure {
    formats::parse(name, bytes.as_ref()).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = formats::parse(name, bytes.as_ref()).map(|structure| structure.len()).unwrap_err().to_string();
    assert!(message.starts_with(name) && message.contains(words), "{message}");
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 2e-3), "{found} is not {expected}");
}

fn symbols(structure: &Structure) -> String {
    structure.elements.iter().map(|element| element.symbol()).collect::<Vec<_>>().join(" ")
}

fn numbers(structure: &Structure, column: &str) -> Vec<f32> {
    (0..structure.len()).map(|atom| structure.column(column).unwrap().number(atom).unwrap() as f32).collect()
}

/// All bonds, sorted, as in `0-1 1=2 2#3 3:4 4~5`.
fn bond_list(structure: &Structure) -> String {
    let mut bonds = lozenge::analysis::bonds(structure, &Progress::default()).unwrap();
    bonds.sort();
    let sign = |kind: BondKind| b"-=#:~"[kind as usize] as char;
    let bonds = bonds.iter().map(|bond| format!("{}{}{}", bond.atoms[0], sign(bond.kind), bond.atoms[1]));
    bonds.collect::<Vec<_>>().join(" ")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

//! Several files as one run of frames, and files that grow.

use std::path::PathBuf;

use fastrand::Rng;
use lozenge::formats::{self, Format, Source};
use lozenge::progress::Progress;

use crate::writers::Sample;
use crate::{Folder, assert_near, symbols};

fn sample(format: Format, frames: usize, seed: u64) -> Sample {
    Sample::new(format, 5, frames, &mut Rng::with_seed(seed))
}

fn open(paths: &[PathBuf]) -> Source {
    formats::open(paths, None, &Progress::default()).unwrap()
}

/// A dump of so many atoms.
fn dump(atoms: usize) -> String {
    let rows: String = (1..=atoms).map(|id| format!("{id} 1 {} 0 0\n", id * atoms)).collect();
    format!("ITEM: NUMBER OF ATOMS\n{atoms}\nITEM: ATOMS id type x y z\n{rows}")
}

fn sizes(source: &Source) -> Vec<usize> {
    let progress = Progress::default();
    (0..source.frames(&progress).unwrap()).map(|frame| source.read(frame, &progress).unwrap().len()).collect()
}

#[test]
fn trajectories_of_any_formats_join_and_share_their_topology() {
    let folder = Folder::new();
    let progress = Progress::default();
    let mut paths = vec![folder.write("water.psf", sample(Format::PSF, 1, 0).write(Format::PSF))];
    let mut frames = Vec::new();
    for (seed, format) in (1..).zip([Format::XTC, Format::DCD, Format::PDB, Format::TRR]) {
        let sample = sample(format, seed as usize, seed);
        paths.push(folder.write(&format!("run.{format}"), sample.write(format)));
        frames.extend(sample.frames);
    }
    let source = open(&paths);
    assert_eq!((source.frames_so_far(), source.is_indexed(), source.has_fixed_topology()), (0, false, true));
    let first = source.read(1, &progress).unwrap();
    assert_eq!((source.frames_so_far(), source.is_indexed()), (2, false));
    for frame in [7, 0, 9, 3, 2, 6] {
        let structure = source.read(frame, &progress).unwrap();
        assert_near(structure.positions[14], frames[frame][14]);
        assert_eq!(symbols(&structure), ["O H H"; 5].join(" "));
        assert_eq!(
            (structure.bonds.as_ptr(), structure.names.codes().as_ptr()),
            (first.bonds.as_ptr(), first.names.codes().as_ptr())
        );
    }
    assert_eq!((source.frames(&progress).unwrap(), source.frames_so_far(), source.is_indexed()), (10, 10, true));
    assert!(source.read(10, &progress).unwrap_err().to_string().ends_with("the last is 9"));
}

#[test]
fn a_series_runs_in_the_order_of_its_numbers_and_takes_in_new_files() {
    let folder = Folder::new();
    let progress = Progress::default();
    let paths = [("dump.0", dump(2)), ("dump.1000", dump(5)), ("dump.200", dump(3) + &dump(4))];
    let paths = paths.map(|(name, text)| folder.write(name, text));
    folder.write("dump.old", dump(9));
    for source in [open(&paths), open(&[paths[0].with_file_name("dump.*")])] {
        assert_eq!((sizes(&source), source.has_fixed_topology()), (vec![2, 3, 4, 5], false));
        let radius = |frame| source.read(frame, &progress).unwrap().bead_radius;
        assert_eq!(radius(3), radius(0));

        let added = folder.write("dump.1200", "");
        assert_eq!(sizes(&open(&[added.with_file_name("dump.*")])), [2, 3, 4, 5]);
        assert_eq!(source.refresh(&progress).unwrap(), 4);
        folder.write("dump.1200", &dump(6)[..60]);
        assert_eq!(source.refresh(&progress).unwrap(), 4);
        folder.write("dump.1200", dump(6));
        source.refresh(&progress).unwrap();
        assert_eq!((sizes(&source), source.warnings()), (vec![2, 3, 4, 5, 6], vec![]));
        std::fs::remove_file(added).unwrap();
    }
    assert_eq!(sizes(&open(&paths[2..])), [3, 4]);
}

#[test]
fn a_frame_of_a_long_series_is_found_without_a_look_at_the_files_before_it() {
    let folder = Folder::new();
    let progress = Progress::default();
    let paths: Vec<_> =
        (0..40).map(|file| folder.write(&format!("dump.{file}"), dump(file + 2).repeat(1 + file % 3))).collect();
    let expected: Vec<_> = (0..40).flat_map(|file| vec![file + 2; 1 + file % 3]).collect();
    let source = open(&paths);
    assert_eq!(source.read(50, &progress).unwrap().len(), expected[50]);
    assert_eq!((source.frames_so_far() > 50, source.is_indexed()), (true, false));
    assert_eq!((sizes(&source), source.frames_so_far()), (expected.clone(), expected.len()));
    paths[..39].iter().for_each(|path| std::fs::remove_file(path).unwrap());
    assert_eq!(source.read(expected.len() - 1, &progress).unwrap().len(), 41);
}

#[test]
fn a_dump_that_loses_atoms_outlives_its_data_file() {
    let folder = Folder::new();
    let sample = sample(Format::LAMMPS_DATA, 1, 0);
    let paths =
        [folder.write("in.data", sample.write(Format::LAMMPS_DATA)), folder.write("out.dump", dump(15) + &dump(14))];
    assert_eq!(sizes(&open(&paths)), [15, 14]);
}

#[test]
fn a_file_is_followed_wherever_its_writer_pauses() {
    let folder = Folder::new();
    let progress = Progress::default();
    for format in [Format::XTC, Format::TRR, Format::DCD, Format::GRO, Format::XYZ, Format::PDB, Format::LAMMPS_DUMP] {
        let sample = sample(format, 4, 2);
        let name = format!("run.{}", format.extensions()[0]);
        let bytes = sample.write(format);
        let source = folder.open(&name, &bytes[..bytes.len() / 2]).unwrap();
        let mut frames = source.frames(&progress).unwrap();
        for end in bytes.len() / 2..=bytes.len() {
            folder.write(&name, &bytes[..end]);
            let before = std::mem::replace(&mut frames, source.refresh(&progress).unwrap());
            assert!(frames >= before, "{format} at {end}");
        }
        assert_eq!(frames, 4, "{format}");
        (0..4).for_each(|frame| {
            assert_near(source.read(frame, &progress).unwrap().positions[14], sample.frames[frame][14])
        });
        assert_eq!(source.warnings(), [""; 0]);

        folder.write(&name, &bytes[..100]);
        assert!(source.refresh(&progress).unwrap_err().to_string().contains("shorter"));
    }
}

#[test]
fn files_are_grouped_by_what_they_hold() {
    let folder = Folder::new();
    let write = |name: &str| {
        let format = Format::of_name(name).unwrap_or(Format::LAMMPS_DUMP);
        folder.write(name, sample(format, 1, 0).write(format))
    };
    for expected in [
        "a.pdb | b.pdb",
        "a.gro 1.xtc b.trr | c.pdb",
        "a.psf a.pdb a.dcd | b.pdb",
        "a.data a.dump b.dump",
        "a.data a.xyz b.xyz | b.gro",
        "a.tpr a.gro a.xtc | b.gro",
        "dump.0 dump.100 | other.0",
        "a.xtc b.xtc | mol1.xyz | mol2.xyz",
    ] {
        let paths: Vec<PathBuf> = expected.split(' ').filter(|&word| word != "|").map(write).collect();
        let names = |group: &Vec<PathBuf>| {
            group.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(formats::group(&paths, None).iter().map(names).collect::<Vec<_>>().join(" | "), expected);
    }
}

#[test]
fn an_xyz_file_moves_the_atoms_of_a_data_file_that_has_as_many() {
    let folder = Folder::new();
    let progress = Progress::default();
    let data = "Written, units = nano\n\n2 atoms\n1 bonds\n1 atom types\n\nMasses\n\n1 12.011\n\n\
                Atoms # molecular\n\n1 1 1 0 0 0\n2 1 1 0.15 0 0\n\nBonds\n\n1 1 1 2\n";
    let with = |xyz: &str| [folder.write("a.data", data), folder.write("a.xyz", xyz)];
    assert_eq!(formats::group(&with("1\n\nC 0 0 0\n"), None).len(), 2);

    let lammps = "2\nAtoms. Timestep: 0\n1 0 0 0\n1 0 0.2 0\n";
    let unsorted = "2\nProperties=id:I:1:species:S:1:pos:R:3\n2 C 0 0.2 0\n1 C 0 0 0\n";
    for (xyz, warnings) in [(lammps, 0), (unsorted, 0), ("2\n\nC 0 0 0\nN 0 0.2 0\n", 1)] {
        let paths = with(&xyz.repeat(2));
        assert_eq!(formats::group(&paths, None).len(), 1);
        let source = formats::open(&paths, None, &progress).unwrap();
        for frame in 0..2 {
            let structure = source.read(frame, &progress).unwrap();
            assert_near(structure.positions[1], [0.0, 2.0, 0.0]);
            assert_eq!((crate::symbols(&structure), structure.bonds.len()), ("C C".into(), 1));
        }
        assert_eq!(source.warnings().len(), warnings);
    }
}

#[test]
fn files_in_no_order_are_sorted_so_that_frames_follow_their_atoms() {
    let cases = [
        ("a.xtc b.xyz c.pdb", "b.xyz c.pdb a.xtc"),
        ("run.xyz system.data", "system.data run.xyz"),
        ("a.nc b.crd c.top", "c.top b.crd a.nc"),
        ("a.dcd b.crd c.psf", "c.psf b.crd a.dcd"),
    ];
    for (chosen, sorted) in cases {
        let mut paths: Vec<PathBuf> = chosen.split(' ').map(PathBuf::from).collect();
        formats::sort_for_grouping(&mut paths);
        assert!(paths.into_iter().eq(sorted.split(' ').map(PathBuf::from)), "{chosen}");
    }
}

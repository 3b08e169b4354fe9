//! The list of formats: each entry's names, and what tells its files from those of the others.

use std::collections::HashSet;

use lozenge::formats::{self, Format};
use lozenge::progress::Progress;

use crate::writers::{Sample, standalone_formats};
use crate::{Folder, assert_refused, parse};

#[test]
fn each_format_has_names_of_its_own_and_a_row_in_the_manual() {
    let manual = include_str!("../../docs/formats.md");
    let mut extensions = HashSet::new();
    for format in Format::all() {
        assert_eq!(format.name().parse(), Ok(format));
        assert!(!format.description().is_empty() && (format.has_atoms() || format.has_map()), "{format}");
        for extension in format.extensions() {
            assert!(extensions.insert(extension), "two formats have the extension {extension}");
            assert_eq!(Format::of_name(&format!("A.B.{}.GZ", extension.to_uppercase())), Some(format));
        }
        assert!(manual.contains(&format!("| `{format}` | {} |", format.extensions().join(", "))), "{format}");
    }
}

#[test]
fn a_file_with_no_extension_is_read_as_with_its_own() {
    for format in standalone_formats() {
        let bytes = Sample::new(format, 5, 1, &mut fastrand::Rng::with_seed(1)).write(format);
        assert!(parse("file", &bytes) == parse(&format!("file.{}", format.extensions()[0]), &bytes), "{format}");
    }
}

#[test]
fn a_map_has_no_atoms_and_a_structure_no_map() {
    assert_refused("a.mrc", [1; 2000], "it is a density map");
    let folder = Folder::new();
    let path = folder.write("a.xyz", "1\n\nH 0 0 0\n");
    let message = formats::read_map(&path, &Progress::default()).unwrap_err().to_string();
    assert!(message.ends_with("a file in the format xyz holds no density map"), "{message}");
}

#[test]
fn a_format_that_is_not_read_is_named_with_its_converter() {
    let tng = [&[0; 40][..], b"GENERAL INFO\0"].concat();
    let cases: [(&str, &[u8], &str); 3] = [
        ("a.tng", &tng, "a GROMACS TNG trajectory, which Lozenge does not read; convert it with `gmx trjconv"),
        ("a.top", include_bytes!("gromacs/beads.top"), "a GROMACS topology, which Lozenge does not read; open the TPR"),
        ("a.h5", b"\x89HDF\r\n\x1a\n\0\0h5md\0", "an H5MD trajectory, which Lozenge does not read; convert it"),
    ];
    for (name, bytes, words) in cases {
        assert_refused(name, bytes, words);
        assert_refused("unnamed", crate::gzip(bytes), words);
    }
    assert_refused("a.traj", b"- of Ulm", "or open it from Python, as `lozenge.View(ase.io.read(IN, \":\"))`");
    assert_refused("a.EDR.gz", [1; 100], "a GROMACS energy file");
    assert_eq!(parse("a.traj", "1\n\nH 0 0 0\n").len(), 1);
}

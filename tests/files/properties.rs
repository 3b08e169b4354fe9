//! What holds for every format, on seeded files that are written, saved in other ways, cut and corrupted.

use fastrand::Rng;
use lozenge::analysis;
use lozenge::formats::Format;
use lozenge::model::{Element, Structure};
use lozenge::progress::Progress;

use crate::corrupt::corrupted;
use crate::writers::{Sample, TITLE, standalone_formats};
use crate::{Folder, assert_near, gzip};

/// Their atoms have no residues, and their rows end in a coordinate.
const DFT_FORMATS: [Format; 4] = [Format::VASP, Format::XDATCAR, Format::CUBE, Format::XSF];

fn file_name(format: Format) -> String {
    format!("sample.{}", format.extensions()[0])
}

/// For each format and seed: a small sample, its file, and the generator to go on with.
fn small_files(seeds: u64) -> impl Iterator<Item = (Format, Sample, Vec<u8>, Rng)> {
    standalone_formats().flat_map(move |format| {
        (0..seeds).map(move |seed| {
            let mut random = Rng::with_seed(seed);
            let sample = Sample::new(format, 2 + seed as usize % 6, 3 - seed as usize % 3, &mut random);
            let bytes = sample.write(format);
            (format, sample, bytes, random)
        })
    })
}

fn assert_frames(format: Format, sample: &Sample, frames: &[Structure]) {
    assert_eq!(frames.len(), sample.frames.len(), "{format}");
    for (structure, positions) in frames.iter().zip(&sample.frames) {
        assert_eq!(structure.len(), positions.len(), "{format}");
        let lacks_elements = format.is_coordinates_only() || format == Format::GSD;
        let water = if lacks_elements { [Element::X; 3] } else { [Element::O, Element::H, Element::H] };
        assert!(structure.elements.chunks(3).all(|elements| elements == water), "{format}");
        if ![Format::PSF, Format::PRMTOP].contains(&format) {
            structure.positions.iter().zip(positions).for_each(|(&found, &written)| assert_near(found, written));
        }
        if structure.bonds_complete {
            let expected = (0..positions.len() as u32).filter(|atom| atom % 3 > 0).map(|atom| [atom - atom % 3, atom]);
            assert!(structure.bonds.iter().map(|bond| bond.atoms).eq(expected), "{format}");
        }
        if DFT_FORMATS.contains(&format) {
            assert_eq!(structure.residue_count(), 0, "{format}");
        } else if !lacks_elements
            && ![Format::XYZ, Format::SDF, Format::LAMMPS_DUMP, Format::MMP, Format::TINKER].contains(&format)
        {
            assert!(structure.residues.starts.iter().copied().eq((0..positions.len() as u32).step_by(3)), "{format}");
        }
    }
}

#[test]
fn what_is_written_is_read() {
    let folder = Folder::new();
    for (format, sample, bytes, _) in small_files(12) {
        assert_frames(format, &sample, &folder.read_all(&file_name(format), bytes).unwrap().0);
    }
}

#[test]
fn files_of_many_blocks_are_joined_in_order() {
    let folder = Folder::new();
    for format in standalone_formats() {
        let molecules = match format.name() {
            "dcd" => 50_003,
            // Its header lists each molecule, and must end within what is looked at to tell the format.
            "xdatcar" => 7_503,
            _ => 11_003,
        };
        let sample = Sample::new(format, molecules, 2, &mut Rng::with_seed(1));
        let bytes = sample.write(format);
        assert_frames(format, &sample, &folder.read_all(&file_name(format), &bytes).unwrap().0);
        assert_frames(format, &sample, &folder.read_all("unnamed", gzip(&bytes)).unwrap().0);
    }
}

fn replace(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let starts = memchr::memmem::find_iter(bytes, from).collect::<Vec<_>>();
    starts.iter().rfold(bytes.to_vec(), |bytes, &start| [&bytes[..start], to, &bytes[start + from.len()..]].concat())
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let folder = Folder::new();
    for (format, _, clean, _) in small_files(4) {
        let name = file_name(format);
        let (head, tail) = clean.split_at(clean.len() / 2);
        let mut variants = vec![
            ("an upper-case extension", name.to_uppercase(), clean.clone()),
            ("no extension", "sample".to_owned(), clean.clone()),
            ("gzip in two members", format!("{name}.GZ"), [gzip(head), gzip(tail)].concat()),
        ];
        let texts = [
            ("CRLF", replace(&clean, b"\n", b"\r\n")),
            ("CR", replace(&clean, b"\n", b"\r")),
            ("trailing blanks", replace(&clean, b"\n", b"  \t\n")),
            ("a byte-order mark", [b"\xef\xbb\xbf", &clean[..]].concat()),
            ("Latin-1 and an escape", replace(&clean, TITLE.as_bytes(), b"\xc5ngstr\xf6m \x1b[2J")),
            ("trailing blank lines", [&clean[..], b"\n  \n\r\n\n\n"].concat()),
            ("no final newline", clean.trim_ascii_end().to_vec()),
        ];
        for (how, bytes) in texts.into_iter().filter(|_| format.is_text()) {
            variants.extend([(how, name.clone(), bytes.clone()), (how, "sample".to_owned(), bytes)]);
        }

        let result = |name: &str, bytes: &[u8]| {
            let (frames, warnings) = folder.read_all(name, bytes).map_err(|error| error.to_string())?;
            assert!(frames.iter().all(|frame| !frame.title.contains(char::is_control)));
            let untitled = |frame| Structure { title: String::new(), groups: Vec::new(), ..frame };
            Ok::<_, String>((frames.into_iter().map(untitled).collect::<Vec<_>>(), warnings.len()))
        };
        let expected = result(&name, &clean).unwrap();
        for (how, name, bytes) in variants {
            assert_eq!(result(&name, &bytes).as_ref(), Ok(&expected), "{format} as {name} with {how}");
        }
    }
}

#[test]
fn a_cut_file_gives_the_right_atoms_or_an_error() {
    let folder = Folder::new();
    for (format, sample, bytes, _) in small_files(2) {
        let name = file_name(format);
        let packed = gzip(&bytes);
        let mut partial_results = 0;
        let cuts =
            (0..bytes.len()).map(|end| &bytes[..end]).chain((2..packed.len()).step_by(7).map(|end| &packed[..end]));
        for cut in cuts {
            let frames = match folder.read_all(&name, cut) {
                Ok((frames, _)) => frames,
                Err(error) if error.to_string().contains(&name) => continue,
                Err(error) => panic!("{error}"),
            };
            partial_results += 1;
            // These formats state no count, so a first frame that is cut between rows is a valid smaller one.
            let is_uncounted = [Format::PDB, Format::PQR, Format::PDBQT, Format::CIF, Format::MMP].contains(&format);
            // An XYZ line ends in a coordinate, which is still a number when it is cut.
            let is_in_number = (format == Format::XYZ || DFT_FORMATS.contains(&format))
                && cut.last().is_some_and(|last| b"0123456789.".contains(last));
            for (index, (frame, written)) in frames.iter().zip(&sample.frames).enumerate() {
                let may_be_short = is_uncounted && index == frames.len() - 1 && (index == 0 || format == Format::CIF);
                assert!(frame.len() == written.len() || may_be_short, "{format} cut at {}", cut.len());
                let sure = if frame.lacks_positions { 0 } else { frame.len() - usize::from(is_in_number) };
                frame.positions[..sure].iter().zip(written).for_each(|(&found, &written)| assert_near(found, written));
            }
        }
        assert!(partial_results > 0 || [Format::BINARY_CIF, Format::COOR].contains(&format), "{format}");
    }
}

#[test]
fn a_corrupt_file_gives_sound_atoms_or_an_error() {
    let folder = Folder::new();
    for (format, _, clean, mut random) in small_files(4) {
        for _ in 0..250 {
            let bytes = corrupted(&clean, &mut random);
            match folder.read_all(&file_name(format), &bytes) {
                Ok((frames, _)) => frames.iter().for_each(assert_sound),
                Err(error) => {
                    assert!(error.to_string().contains("sample") && !error.to_string().contains(char::is_control))
                }
            }
        }
    }
}

pub fn assert_sound(structure: &Structure) {
    assert_eq!(structure.elements.len(), structure.len());
    assert!(structure.positions.iter().all(|position| position.length_squared().is_finite()));
    assert!((0..structure.len()).all(|atom| structure.radius(atom).is_normal()));
    assert_eq!(structure.chain_runs().map(|(atoms, _)| atoms.len()).sum::<usize>(), structure.len());
    let bonds = analysis::bonds(structure, &Progress::default()).unwrap();
    assert!(bonds.iter().all(|bond| bond.atoms[0] < bond.atoms[1] && (bond.atoms[1] as usize) < structure.len()));
}

#[test]
fn corrupt_poses_give_a_whole_table_or_an_error() {
    let folder = Folder::new();
    let progress = Progress::default();
    for (format, before, fields) in [
        (Format::SDF, "$$$$", "> <score>\n-7.5\n\n> <smiles>\nO\nO\n\n"),
        (Format::MOL2, "@<TRIPOS>MOLECULE", "########## Grid_Score: -7.5\n"),
        (Format::PDBQT, "ENDMDL", "REMARK VINA RESULT: -7.5 0.0 1.5\nREMARK  Name = a\n"),
    ] {
        let mut random = Rng::with_seed(7);
        let plain = Sample::new(format, 1, 3, &mut random).write(format);
        let clean = replace(&plain, before.as_bytes(), [fields, before].concat().as_bytes());
        let table = |bytes: &[u8]| {
            let source = folder.open(&file_name(format), bytes).ok()?;
            let table = source.poses(&progress).ok()??;
            assert!(table.scores.iter().all(|score| score.values.len() == table.titles.len()));
            let items = source.data_items(1, &progress).ok()?;
            assert!(!items.iter().flat_map(|item| &item.lines).any(|line| line.contains(char::is_control)));
            Some(table)
        };
        assert_eq!(table(&clean).unwrap().scores[0].values, [-7.5; 3], "{format}");
        assert!((0..500).filter_map(|_| table(&corrupted(&clean, &mut random))).count() > 0, "{format}");
    }
}

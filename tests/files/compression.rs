//! gzip, bzip2, xz and zstd: whole, concatenated, cut and damaged, and the checkpoints of gzip.

use std::io::Write;
use std::path::PathBuf;

use fastrand::Rng;
use lozenge::formats::{self, Format};
use lozenge::progress::Progress;

use crate::writers::{Sample, standalone_formats};
use crate::{Folder, assert_near, assert_refused, gzip, read_all};

struct Packer {
    name: &'static str,
    extension: &'static str,
    pack: fn(&[u8]) -> Vec<u8>,
}

const PACKERS: [Packer; 4] = [
    Packer { name: "gzip", extension: "gz", pack: gzip },
    Packer { name: "bzip2", extension: "bz2", pack: bzip2 },
    Packer { name: "xz", extension: "xz", pack: |bytes| xz(bytes, 20) },
    Packer { name: "zstd", extension: "zst", pack: zstd },
];

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

/// One block of stored LZMA2 chunks with a CRC-32, by the specification of xz. It asks for a window of 2^`window_bits`.
fn xz(bytes: &[u8], window_bits: u8) -> Vec<u8> {
    let checksum = |bytes: &[u8]| zlib_rs::crc32::crc32(0, bytes).to_le_bytes();
    let checked = |bytes: &[u8]| [bytes, &checksum(bytes)].concat();
    let padded = |bytes: &[u8]| [bytes, &[0; 3][..bytes.len().wrapping_neg() % 4]].concat();
    let number = |value: usize| -> Vec<u8> {
        let length = value.max(1).ilog2() / 7 + 1;
        (0..length).map(|place| (value >> (7 * place)) as u8 & 0x7f | u8::from(place + 1 < length) << 7).collect()
    };
    let flags = [0, 1];
    let mut block = checked(&[2, 0, 0x21, 1, 2 * (window_bits - 12), 0, 0, 0]);
    for chunk in bytes.chunks(1 << 16) {
        block.extend([&[1], &((chunk.len() - 1) as u16).to_be_bytes()[..], chunk].concat());
    }
    block.push(0);
    let index = checked(&padded(&[vec![0, 1], number(block.len() + 4), number(bytes.len())].concat()));
    let footer = [&(index.len() as u32 / 4 - 1).to_le_bytes()[..], &flags].concat();
    [
        &b"\xfd7zXZ\0"[..],
        &checked(&flags),
        &padded(&block),
        &checksum(bytes),
        &index,
        &checksum(&footer),
        &footer,
        b"YZ",
    ]
    .concat()
}

fn sample(format: Format, molecules: usize, frames: usize) -> Vec<u8> {
    Sample::new(format, molecules, frames, &mut Rng::with_seed(1)).write(format)
}

#[test]
fn every_format_reads_the_same_from_one_stream_or_several() {
    for format in standalone_formats() {
        let bytes = sample(format, 20, 3);
        let name = format!("a.{}", format.extensions()[0]);
        let expected = read_all(&name, &bytes).0;
        for Packer { extension, pack, .. } in PACKERS {
            let name = format!("{name}.{extension}");
            assert_eq!(Format::of_name(&name.to_uppercase()), Some(format));
            let streams: Vec<u8> = bytes.chunks(bytes.len() / 3).flat_map(pack).collect();
            let padded = [pack(&bytes), vec![0; 512]].concat();
            for packed in [pack(&bytes), streams, padded] {
                assert!(read_all(&name, packed).0 == expected, "{name}");
            }
        }
    }
}

#[test]
fn optional_fields_and_skippable_frames_are_passed_over() {
    let bytes = sample(Format::XYZ, 20, 3);
    let builder = flate2::GzBuilder::new().extra([7; 300]).filename("a.xyz").comment("wet");
    let mut encoder = builder.write(Vec::new(), flate2::Compression::default());
    encoder.write_all(&bytes).unwrap();
    let skippable = b"\x5a\x2a\x4d\x18\x03\0\0\0abc";
    for packed in [encoder.finish().unwrap(), [&skippable[..], &zstd(&bytes), skippable].concat()] {
        assert!(read_all("a", packed) == read_all("a", &bytes));
    }
}

#[test]
fn the_digit_of_bz2_is_no_number_of_a_series() {
    let folder = Folder::new();
    let write = |x: usize| folder.write(&format!("dump.{x}.bz2"), bzip2(&sample(Format::LAMMPS_DUMP, x, 1)));
    let paths: [PathBuf; 2] = [10, 9].map(write);
    assert_eq!(formats::group(&paths, None).len(), 1);
    let progress = Progress::default();
    assert_eq!(formats::open(&paths, None, &progress).unwrap().read(0, &progress).unwrap().len(), 27);
    assert_eq!(Format::of_unit_name("1abc.pdb1.bz2"), Some(Format::PDB));
}

#[test]
fn a_cut_trajectory_gives_its_whole_frames_and_names_the_cause() {
    let bytes = sample(Format::GRO, 300, 12);
    let whole = read_all("a.gro", &bytes).0;
    for Packer { name, pack, .. } in PACKERS {
        let packed = pack(&bytes);
        let (frames, warnings) = read_all("a.gro", &packed[..packed.len() * 3 / 4]);
        assert!(frames.len() >= 6 && frames.len() < 12 && whole.starts_with(&frames), "{name}: {}", frames.len());
        assert!(warnings[0].contains(&format!("the {name} data breaks off")), "{warnings:?}");
    }
}

#[test]
fn damage_never_gives_wrong_atoms() {
    let folder = Folder::new();
    let bytes = sample(Format::XYZ, 10, 2);
    let whole = read_all("a.xyz", &bytes).0;
    let mut random = Rng::with_seed(1);
    for Packer { name, pack, .. } in PACKERS {
        let packed = pack(&bytes);
        for _ in 0..300 {
            let mut damaged = packed.clone();
            damaged[random.usize(..packed.len())] ^= random.u8(1..);
            if let Ok((frames, _)) = folder.read_all("a.xyz", damaged) {
                assert!(whole.starts_with(&frames), "{name}");
            }
        }
    }
}

#[test]
fn data_past_the_limits_is_refused() {
    let blanks = [[b' '; 1023].as_slice(), b"\n"].concat().repeat(1024);
    assert_refused("a.pdb", zstd(&blanks).repeat(100), "the zstd data expands more than 250 times");

    let bytes = sample(Format::XYZ, 2, 1);
    assert_eq!(read_all("a", xz(&bytes, 27)).0.len(), 1);
    assert_refused("a", xz(&bytes, 28), "the xz data needs a window of more than 128 MB");
    let stored_block = &(8 * bytes.len() as u32 + 1).to_le_bytes()[..3];
    let frame =
        |window_bits: u8| [&[0x28, 0xb5, 0x2f, 0xfd, 0, (window_bits - 10) << 3], stored_block, &bytes].concat();
    assert_eq!(read_all("a", frame(27)).0.len(), 1);
    assert_refused("a", frame(28), "the zstd data needs a window of more than 128 MB");
}

#[test]
fn gzip_reaches_an_earlier_frame_without_the_start_of_the_file() {
    let sample = Sample::new(Format::TRR, 8000, 40, &mut Rng::with_seed(1));
    let bytes = sample.write(Format::TRR);
    let pack = |level: u32, bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let members = bytes.chunks(60_000).flat_map(|chunk| pack(2, chunk)).collect();
    let folder = Folder::new();
    let progress = Progress::default();
    for mut packed in [pack(2, &bytes), pack(0, &bytes), members] {
        let source = folder.open("a.trr.gz", &packed).unwrap();
        assert_eq!(source.frames(&progress).unwrap(), 40);

        // The start is spoilt between the samples by which a rewritten file is told, and the file's time is kept.
        let path = folder.0.path().join("a.trr.gz");
        let modified = path.metadata().unwrap().modified().unwrap();
        packed[5000..200_000].fill(0xff);
        folder.write("a.trr.gz", &packed);
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();

        for frame in [39, 38, 33, 37, 30, 24] {
            let positions = source.read(frame, &progress).unwrap().positions;
            positions.iter().zip(&sample.frames[frame]).for_each(|(&found, &written)| assert_near(found, written));
        }
        assert!(source.read(1, &progress).is_err());
        assert!(source.bytes() < 1 << 20);
    }
}

//! What the name and the start of a file tell about how to read it.

use super::reading::{Fields, Input, Mark, Origin, Result, Stream, columns, fail, integer, real, starts_with_word};
use super::{Format, gro, pdb};
use crate::progress::Progress;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(super) struct Opening {
    pub format: Format,
    /// Another format, if the content looks like one.
    pub likeness: Option<Format>,
    pub is_gzip: bool,
    pub returns_end_lines: bool,
    /// Where the first record starts.
    pub first: Mark,
}

impl Opening {
    /// `format` overrides the name, and the name the content.
    pub fn of(name: &str, origin: &Origin, format: Option<Format>, progress: &Progress) -> Result<Self> {
        let mut stream = Stream::open(origin)?;
        let is_gzip = stream.is_gzip();
        let mut input = Input::new(&mut stream, progress);
        let start = input.peek(1 << 16)?;
        let head = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start);
        match head {
            [] => fail!("the file is empty"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => fail!("the file is UTF-16 text; save it as UTF-8"),
            _ => {}
        }
        let likeness = of_magic(head).or_else(|| of_text(head));
        // LAMMPS has no fixed extensions, and people use each for both of its formats.
        let is_lammps = |format| matches!(format, Some(Format::LammpsData | Format::LammpsDump));
        let named = Format::of_name(name).filter(|&named| !(is_lammps(Some(named)) && is_lammps(likeness)));
        let Some(format) = format.or(named).or(likeness) else {
            fail!("neither its name nor its content tells the format; choose one with --format");
        };
        let first = Mark { offset: (start.len() - head.len()) as u64, line: 0 };
        let returns_end_lines = format.is_text() && !head.contains(&b'\n') && head.contains(&b'\r');
        Ok(Self {
            format,
            likeness: likeness.filter(|&likeness| likeness != format),
            is_gzip,
            returns_end_lines,
            first,
        })
    }
}

fn of_magic(head: &[u8]) -> Option<Format> {
    match head {
        [0, 0, 0x07, 0xcb | 0xe7, ..] => Some(Format::Xtc),
        [0, 0, 0x07, 0xc9, ..] => Some(Format::Trr),
        _ if columns(head, 4..8) == b"CORD" || columns(head, 8..12) == b"CORD" => Some(Format::Dcd),
        [0x81..=0x8f | 0xde, ..] if memchr::memmem::find(head, b"dataBlocks").is_some() => Some(Format::BinaryCif),
        _ => None,
    }
}

fn of_text(head: &[u8]) -> Option<Format> {
    let end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines: Vec<&[u8]> = head.split(|&byte| byte == end).map(<[u8]>::trim_ascii_end).collect();
    let line = |index: usize| lines.get(index).copied().unwrap_or_default();
    let any = |prefix: &str| lines.iter().any(|line| starts_with_word(line, prefix));
    let first = lines.iter().find(|line| !line.is_empty() && !starts_with_word(line, "#"))?;
    let numbers = |line| Fields(line).filter(|word| real(word).is_some()).count();

    Some(if first.starts_with(b"ITEM:") {
        Format::LammpsDump
    } else if line(3).ends_with(b"V2000") || line(3).ends_with(b"V3000") || any("M  END") {
        Format::Sdf
    } else if any("@<TRIPOS>") {
        Format::Mol2
    } else if starts_with_word(first, "data_") && any("_") {
        Format::Cif
    } else if first.starts_with(b"PSF") && lines.iter().any(|line| line.windows(2).any(|pair| pair == b"!N")) {
        Format::Psf
    } else if any("mmpformat ") || any("mol (") {
        Format::Mmp
    } else if lines.iter().any(|line| Fields(line).any(|word| word == b"xlo" || word == b"avec")) {
        Format::LammpsData
    } else if integer(line(1)).is_some()
        && integer(columns(line(2), 0..5)).is_some()
        && gro::field_width(line(2)).is_some()
    {
        Format::Gro
    } else if integer(line(0)).is_some() && numbers(line(2)) >= 3 {
        Format::Xyz
    } else {
        return pdb::Dialect::of_lines(&lines).map(|dialect| match dialect {
            pdb::Dialect::Pdb => Format::Pdb,
            pdb::Dialect::Pqr => Format::Pqr,
            pdb::Dialect::Pdbqt => Format::Pdbqt,
        });
    })
}

//! XDATCAR: the positions of each step. They follow a header of their own if the cell varies, or runs were joined.

use std::sync::Arc;

use super::header::{self, VaspHeader, leading_numbers};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format, RecordReader};
use crate::formats::reading::{Inherited, Result, Scanner, integer, starts_with_word};
use crate::model::{FrameValue, Structure};

impl Format {
    /// A VASP trajectory.
    pub const XDATCAR: Self = Self(&Descriptor {
        name: "xdatcar",
        description: "VASP trajectory",
        extensions: &["xdatcar"],
        file_names: &["XDATCAR"],
        borrowed_extensions: &["vasp"],
        detect: |start| header::detect(start) && start.has_line(CONFIGURATION),
        atoms: Some(AtomReader::Stateful(|| Box::new(XdatcarReader::default()))),
        role: FileRole::Dump,
        ..Descriptor::DEFAULT
    });
}

const CONFIGURATION: &str = "Direct configuration";
/// Two lines of a header are no longer than this.
const LOOKAHEAD_BYTES: usize = 1024;

#[derive(Default)]
struct XdatcarReader {
    headers: Inherited<Arc<VaspHeader>>,
}

impl RecordReader for XdatcarReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        if input.only_blanks_left()? {
            return Ok(None);
        }
        let start = input.position().offset;
        let mut header = match self.headers.at(start) {
            Some(header) => header,
            None => VaspHeader::read(input)?.into(),
        };
        // A title may be any text, and the line before the positions may be blank. So the line after that decides.
        loop {
            let mut lines = input.peek(LOOKAHEAD_BYTES)?.split(|&byte| byte == b'\n');
            let first = lines.next().unwrap_or_default();
            match lines.next().map(leading_numbers) {
                _ if starts_with_word(first, CONFIGURATION) => break,
                Some(1) => header = VaspHeader::read(input)?.into(),
                Some(0) if first.trim_ascii().is_empty() && lines.next().is_some() => drop(input.line()?),
                _ => break,
            }
        }
        let line = input.peek_line()?.unwrap_or_default();
        let step = line.split(|&byte| byte == b'=').nth(1).and_then(integer);
        let structure = header.read_atoms(input)?;
        self.headers.leave(start, header)?;
        Ok(Some(Structure { frame_values: step.map(FrameValue::of_step).unwrap_or_default(), ..structure }))
    }

    fn bytes(&self) -> usize {
        self.headers.bytes(|header| header.bytes())
    }
}

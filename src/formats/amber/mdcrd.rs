//! Amber's trajectories as text: a title, and then bare numbers, which only the topology's count of atoms cuts into frames.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{OCTAHEDRAL_ANGLE, RIGHT_ANGLES, cell, is_about, vectors};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format, RecordReader};
use crate::formats::reading::{
    FileStart, LineRun, NumberLayout, ReadError, Result, Scanner, TopologyFacts, coordinates_only, fail, finite,
    starts_with_word,
};
use crate::model::{Cell, Structure};

impl Format {
    /// An Amber trajectory as text.
    pub const MDCRD: Self = Self(&Descriptor {
        name: "mdcrd",
        description: "Amber text trajectory",
        extensions: &["mdcrd", "crdbox"],
        borrowed_extensions: &["crd"],
        detect,
        atoms: Some(AtomReader::Stateful(|| Box::<MdcrdReader>::default())),
        role: FileRole::Coordinates,
        needs_first_record: true,
        needs_topology: true,
        lacks_box_origin: true,
        ..Descriptor::DEFAULT
    });
}

/// The format is 10F8.3.
const WIDTH: usize = 8;
const NUMBERS_PER_LINE: usize = 10;
/// A box has three lengths, and perhaps three angles.
const BOX_NUMBERS: [usize; 2] = [3, 6];
/// The lines that runs with replica exchange put before each frame.
const REPLICA_KEYWORDS: [&str; 3] = ["REMD", "HREMD", "RXSGLD"];

fn is_replica_line(line: &[u8]) -> bool {
    REPLICA_KEYWORDS.iter().any(|keyword| starts_with_word(line, keyword))
}

fn detect(start: &FileStart) -> bool {
    let first = start.line(1 + usize::from(is_replica_line(start.line(1))));
    let layout = NumberLayout::of(first, WIDTH);
    let least = if layout == NumberLayout::Words { NUMBERS_PER_LINE } else { 3 };
    layout.reals(first).is_some_and(|numbers| (least..=NUMBERS_PER_LINE).contains(&numbers.len()))
}

#[derive(Default)]
struct MdcrdReader {
    /// Whether the first frame has a box. A later one is then not whole without its own.
    has_box: AtomicBool,
}

impl RecordReader for MdcrdReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        let Some(topology) = input.topology else {
            fail!("an mdcrd file does not say how many atoms it has; open it after its topology");
        };
        let TopologyFacts { atoms, .. } = topology;
        if input.frame == 0 {
            input.expect_line("the title")?;
        }
        if !input.skip_blank_lines()? {
            return Ok(None);
        }
        if input.peek_line()?.is_some_and(is_replica_line) {
            input.line()?;
        }
        let first = input.peek_line()?.unwrap_or_default();
        let layout = NumberLayout::of(first, WIDTH);
        let lines = (3 * atoms).div_ceil(NUMBERS_PER_LINE);
        let misfit = || format!("the file must have the {atoms} atoms of its topology");
        let numbers = layout
            .read(input, LineRun::Counted(lines, "lines in a frame"), "a coordinate", finite)
            .map_err(|error| if input.frame == 0 { error.and(misfit()) } else { error })?;
        if !input.skimming && numbers.len() != 3 * atoms {
            fail!("a frame's lines have {} numbers, and not {}; {}", numbers.len(), 3 * atoms, misfit());
        }
        let cell = self.read_box(input, layout, topology)?;
        Ok(Some(Structure { cell, ..coordinates_only(vectors(&numbers)?)? }))
    }

    fn bytes(&self) -> usize {
        0
    }
}

impl MdcrdReader {
    /// `layout` is that of the coordinates. Some programs put blanks between the box's numbers all the same.
    fn read_box(&self, input: &mut Scanner, layout: NumberLayout, topology: TopologyFacts) -> Result<Option<Cell>> {
        let box_of = |line: &[u8]| {
            NumberLayout::of(line, WIDTH).reals(line).filter(|numbers| BOX_NUMBERS.contains(&numbers.len()))
        };
        if input.frame == 0 {
            // A frame of one or two atoms looks like a box.
            let may_have_box = topology.cell.is_some() || !BOX_NUMBERS.contains(&(3 * topology.atoms));
            self.has_box.store(may_have_box && input.peek_line()?.and_then(box_of).is_some(), Ordering::Relaxed);
        }
        if !self.has_box.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let line = input.expect_line("the box")?;
        let numbers = box_of(line).ok_or_else(|| ReadError::expected("a box of 3 or 6 numbers", line))?;
        if NumberLayout::of(line, WIDTH) != layout && !input.is_after_line_end() {
            fail!("the file ends within the box");
        }
        let angles = topology.cell.map_or(RIGHT_ANGLES, |cell| cell.angles());
        let is_sure = |&angle: &f64| is_about(angle, 90.0) || is_about(angle, OCTAHEDRAL_ANGLE);
        if numbers.len() == 3 && input.frame == 0 && !angles.to_array().iter().all(is_sure) {
            input.warnings.push(format!("the file has no angles for its box, so they are the topology's: {angles:.1}"));
        }
        Ok(cell(&numbers, angles))
    }
}

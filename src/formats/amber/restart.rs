//! Amber's coordinates and restarts as text: a title, a count and a time, positions, and perhaps velocities and a box.

use super::{RIGHT_ANGLES, cell, vectors};
use crate::formats::format::{AtomReader, Descriptor, FileRole, Format};
use crate::formats::reading::{
    Fields, FileStart, LineRun, NumberLayout, Result, Scanner, add_vector_columns, coordinates_only, count, fail,
    finite, integer, real,
};
use crate::model::{Structure, printable};
use crate::progress::memory::TryCollect;

impl Format {
    /// Amber's coordinates and restarts, as text.
    pub const RST7: Self = Self(&Descriptor {
        name: "rst7",
        description: "Amber coordinates or restart",
        extensions: &["rst7", "inpcrd", "restrt", "rst"],
        borrowed_extensions: &["crd"],
        detect,
        atoms: Some(AtomReader::Stateless(read)),
        role: FileRole::Coordinates,
        has_frames: false,
        lacks_box_origin: true,
        ..Descriptor::DEFAULT
    });
}

/// The format is 6F12.7.
const WIDTH: usize = 12;
const NUMBERS_PER_LINE: usize = 6;
/// Amber's units of time in a picosecond.
const TIME_UNITS_PER_PICOSECOND: f32 = 20.455;
/// Velocities never come near these angles, which tells a box from those of two atoms.
const BOX_ANGLES: std::ops::RangeInclusive<f64> = 20.0..=160.0;

fn detect(start: &FileStart) -> bool {
    let mut head = Fields(start.line(1));
    let atoms = integer(head.word());
    let first = start.line(2);
    let numbers = NumberLayout::of(first, WIDTH).reals(first).map(|numbers| numbers.len());
    // One atom leaves lines for its velocity and a box, and no more.
    let is_one_atom = atoms == Some(1) && numbers == Some(3) && start.line(5).is_empty();
    head.all(|word| real(word).is_some()) && (is_one_atom || atoms > Some(1) && numbers == Some(NUMBERS_PER_LINE))
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let title = printable(input.expect_line("the title")?);
    input.skip_blank_lines()?;
    let mut head = Fields(input.expect_line("the number of atoms")?);
    let atoms = count(head.word(), "atoms")?;
    let time = real(head.word());
    input.skip_blank_lines()?;
    let layout = NumberLayout::of(input.peek_line()?.unwrap_or_default(), WIDTH);
    let mut lines = 0;
    let mut is_any_line = |_: &[u8]| {
        lines += 1;
        true
    };
    let numbers = layout.read(input, LineRun::While(&mut is_any_line), "a number", finite)?;
    if input.skimming {
        return Ok(Some(Structure::default()));
    }
    let Some((positions, rest)) = numbers.split_at_checked(3 * atoms) else {
        fail!("the file promises {atoms} atoms, but ends after {}", numbers.len() / 3);
    };
    // A first line that is cut is no longer in columns.
    if lines == 1 && layout == NumberLayout::Words && !input.is_after_line_end() {
        fail!("the file ends within its first line of coordinates");
    }
    let as_box = |numbers: &[f32]| {
        let numbers: Vec<f64> = numbers.iter().take(NUMBERS_PER_LINE + 1).map(|&number| number.into()).collect();
        let is_box = match numbers[..] {
            [] => true,
            [a, b, c] => atoms > 1 && a.min(b).min(c) >= 0.0,
            [_, _, _, alpha, beta, gamma] => {
                [alpha, beta, gamma].iter().all(|angle| BOX_ANGLES.contains(angle) || *angle == 0.0)
            }
            _ => false,
        };
        is_box.then(|| cell(&numbers, RIGHT_ANGLES))
    };
    let with_velocities = || rest.split_at_checked(3 * atoms).and_then(|(speeds, rest)| Some((speeds, as_box(rest)?)));
    let Some((velocities, cell)) = as_box(rest).map(|cell| (&[][..], cell)).or_else(with_velocities) else {
        fail!("the {} numbers after the {atoms} positions are neither their velocities nor a box", rest.len());
    };
    let mut structure = Structure { title, cell, time, ..coordinates_only(vectors(positions)?)? };
    let velocities = velocities.iter().map(|speed| speed * TIME_UNITS_PER_PICOSECOND).try_collect_vec()?;
    add_vector_columns(&mut structure, "v", bytemuck::cast_slice(&velocities))?;
    Ok(Some(structure))
}

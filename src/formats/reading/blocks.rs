//! Long runs of lines, parsed on all cores.
//!
//! Each thread takes the next block of whole lines, parses it alone, and waits for its turn to merge the result. So
//! memory holds one block for each thread, and reading, parsing and merging overlap.

use std::panic::{AssertUnwindSafe, catch_unwind};

use memchr::{memchr_iter, memrchr};
use parking_lot::{Condvar, Mutex};

use super::input::without_line_end;
use super::stream::BLOCK;
use super::{Input, Place, Result, fail};
use crate::progress::memory::TryGrow;

/// How far a run of lines reaches.
pub enum Section<'a> {
    /// So many lines, which are called so in an error.
    Counted(usize, &'static str),
    /// As long as the lines pass a test.
    While(&'a mut (dyn FnMut(&[u8]) -> bool + Send)),
}

/// What rows are parsed into. Each block fills a part of its own, and the parts are joined in order.
pub trait Part: Send + Sync + Sized {
    /// A part of the same shape with no rows.
    fn blank(&self) -> Self;
    /// Adds the rows of another, if there is memory for them.
    fn append(&mut self, next: Self) -> Result<()>;
}

impl<T: Send + Sync> Part for Vec<T> {
    fn blank(&self) -> Self {
        Self::new()
    }

    fn append(&mut self, next: Self) -> Result<()> {
        Ok(self.try_extend(next)?)
    }
}

/// Whole lines.
#[derive(Default)]
pub struct Block {
    text: Vec<u8>,
    lines_before: u64,
}

impl Block {
    /// Visits each line, without its end. A fault is given the number of its line.
    #[inline]
    pub fn each_line<'a>(&'a self, mut visit: impl FnMut(&'a [u8]) -> Result<()>) -> Result<()> {
        let mut start = 0;
        for (end, line) in memchr_iter(b'\n', &self.text).zip(self.lines_before + 1..) {
            visit(without_line_end(&self.text[start..end])).map_err(|fault| fault.at(Place::Line(line)))?;
            start = end + 1;
        }
        Ok(())
    }
}

/// Cuts a section into blocks.
struct Cutter<'a, 'b, 'c> {
    input: &'a mut Input<'b>,
    section: Section<'c>,
    lines: usize,
    blocks: usize,
    done: bool,
}

impl<'a, 'b, 'c> Cutter<'a, 'b, 'c> {
    fn new(input: &'a mut Input<'b>, section: Section<'c>) -> Self {
        let done = matches!(section, Section::Counted(0, _));
        Self { input, section, lines: 0, blocks: 0, done }
    }

    /// Consumes the next whole lines of the section.
    fn next(&mut self) -> Result<&[u8]> {
        // A short section is usually buffered already, and must not cost a block's worth of reading.
        self.input.peek(if self.blocks == 0 { 1 } else { BLOCK })?;
        let first_line = self.input.line_length()?;
        let buffered = self.input.stream.buffered();
        let whole = memrchr(b'\n', &buffered[..buffered.len().min(BLOCK)]).map_or(first_line, |end| end + 1);
        let text = &buffered[..whole];

        let (bytes, lines) = match &mut self.section {
            Section::Counted(count, what) if text.is_empty() => {
                fail!("the file promises {count} {what}, but ends after {}", self.lines)
            }
            Section::Counted(count, _) => first_lines(text, *count - self.lines),
            Section::While(test) => passing_lines(text, test),
        };
        self.lines += lines;
        self.blocks += 1;
        self.done =
            text.is_empty() || bytes < whole || matches!(self.section, Section::Counted(n, _) if n == self.lines);
        Ok(self.input.stream.consume(bytes, lines as u64))
    }

    fn next_into(&mut self, block: &mut Block) -> Result<()> {
        block.lines_before = self.input.mark().line;
        block.text.clear();
        block.text.try_extend_from_slice(self.next()?)?;
        block.text.try_extend(block.text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'))?;
        Ok(())
    }
}

/// The bytes and the number of up to `limit` lines at the start of a text.
fn first_lines(text: &[u8], limit: usize) -> (usize, usize) {
    const STRIDE: usize = 4096;
    let mut lines = 0;
    for (index, stride) in text.chunks(STRIDE).enumerate() {
        let ends = memchr_iter(b'\n', stride).count();
        if lines + ends >= limit {
            let last = memchr_iter(b'\n', stride).nth(limit - lines - 1);
            return (last.map_or(text.len(), |end| index * STRIDE + end + 1), limit);
        }
        lines += ends;
    }
    (text.len(), lines + usize::from(!text.ends_with(b"\n")))
}

/// The bytes and the number of the lines at the start of a text that pass a test.
fn passing_lines(text: &[u8], mut test: impl FnMut(&[u8]) -> bool) -> (usize, usize) {
    let (mut bytes, mut lines) = (0, 0);
    for end in memchr_iter(b'\n', text).map(|end| end + 1).chain([text.len()]) {
        if end == bytes || !test(without_line_end(&text[bytes..end])) {
            break;
        }
        (bytes, lines) = (end, lines + 1);
    }
    (bytes, lines)
}

impl Input<'_> {
    /// Passes over a section.
    pub fn skip_lines(&mut self, section: Section) -> Result<()> {
        let mut cutter = Cutter::new(self, section);
        while !cutter.done {
            cutter.next()?;
        }
        Ok(())
    }

    /// Parses each line of a section by `row`, and adds the results to `whole` in the order of the file.
    pub fn rows<P: Part>(
        &mut self,
        section: Section,
        whole: &mut P,
        row: impl Fn(&mut P, &[u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        if self.skimming {
            return self.skip_lines(section);
        }
        let (mut cutter, mut first) = (Cutter::new(self, section), Block::default());
        let parse = |part: &mut P, block: &Block| block.each_line(|line| row(part, line));
        // A section of one block, even one that the file's end closes, is not worth waking other threads for.
        while !cutter.done && (cutter.blocks == 0 || cutter.input.is_at_end()?) {
            cutter.next_into(&mut first)?;
            parse(whole, &first)?;
        }
        if cutter.done {
            return Ok(());
        }
        let shape = whole.blank();
        let parse_alone = |block: &Block| {
            let mut part = shape.blank();
            parse(&mut part, block).map(|()| part)
        };
        in_parallel(cutter, parse_alone, |_, part| whole.append(part?))
    }

    /// Gives each block of a section to `parse`, on any thread, and then to `merge`, in the order of the file.
    pub fn blocks<T>(
        &mut self,
        section: Section,
        parse: impl Fn(&Block) -> T + Sync,
        merge: impl FnMut(&Block, T) -> Result<()> + Send,
    ) -> Result<()> {
        in_parallel(Cutter::new(self, section), parse, merge)
    }
}

/// What the threads take turns with.
struct MergeState<F> {
    /// The number of the block whose turn it is.
    next_block: usize,
    merge: F,
    outcome: Result<()>,
}

/// Neither `parse` nor `merge` may use rayon, which could hand their thread a job that waits for them.
fn in_parallel<T>(
    cutter: Cutter,
    parse: impl Fn(&Block) -> T + Sync,
    merge: impl FnMut(&Block, T) -> Result<()> + Send,
) -> Result<()> {
    let merging = Mutex::new(MergeState { next_block: cutter.blocks, merge, outcome: Ok(()) });
    let (cutter, turn_ended) = (Mutex::new(cutter), Condvar::new());
    let work = || {
        let mut block = Block::default();
        loop {
            let mut cutting = cutter.lock();
            if cutting.done {
                return;
            }
            let (turn, cut) = (cutting.blocks, cutting.next_into(&mut block));
            cutting.done |= cut.is_err();
            drop(cutting);

            let parsed = cut.and_then(|()| unless_it_panics(|| Ok(parse(&block))));
            let mut state = merging.lock();
            turn_ended.wait_while(&mut state, |state| state.next_block != turn && state.outcome.is_ok());
            let MergeState { next_block, merge, outcome } = &mut *state;
            if outcome.is_ok() {
                *outcome = parsed.and_then(|parsed| unless_it_panics(|| merge(&block, parsed)));
            }
            *next_block += 1;
            turn_ended.notify_all();
            if outcome.is_err() {
                return;
            }
        }
    };
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    merging.into_inner().outcome
}

/// A thread that left without its turn would keep the others waiting for ever.
fn unless_it_panics<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| fail!("the reader has a bug"))
}

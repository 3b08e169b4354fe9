//! Long runs of lines, parsed on all cores.
//!
//! Each thread takes the next block of whole lines, parses it alone, and waits for its turn to merge the result. So
//! memory holds one block for each thread, and reading, parsing and merging overlap.

use std::panic::{AssertUnwindSafe, catch_unwind};

use memchr::{memchr, memchr_iter, memrchr};
use parking_lot::{Condvar, Mutex};

use super::scanner::without_line_end;
use super::stream::BLOCK_BYTES;
use super::{Location, Result, Scanner, fail};
use crate::progress::memory::TryGrow;

/// About the size of a batch of lines. With its words and numbers, it fits a core's first cache.
const BATCH_BYTES: usize = 8 << 10;

/// How far a run of lines reaches.
pub enum LineRun<'a> {
    /// So many lines, which are called so in an error.
    Counted(usize, &'static str),
    /// As long as the lines pass a test.
    While(&'a mut (dyn FnMut(&[u8]) -> bool + Send)),
}

/// What rows are parsed into. Each block fills one of its own, and those are joined in order.
pub trait RowAccumulator: Send + Sync + Sized {
    /// One with the same columns and no rows.
    fn empty_like(&self) -> Self;
    /// Prepares for so many more rows like those that it has.
    fn reserve(&mut self, _rows: usize) -> Result<()> {
        Ok(())
    }
    /// Adds the rows of another, if there is memory for them.
    fn append(&mut self, next: Self) -> Result<()>;
}

impl<T: Send + Sync> RowAccumulator for Vec<T> {
    fn empty_like(&self) -> Self {
        Self::new()
    }

    fn append(&mut self, next: Self) -> Result<()> {
        Ok(self.try_extend(next)?)
    }
}

/// Whole lines.
#[derive(Default)]
pub struct LineBlock {
    text: Vec<u8>,
    lines_before: u64,
}

impl LineBlock {
    /// Visits each line, without its end. An error is given the number of its line.
    #[inline]
    pub fn each_line<'a>(&'a self, mut visit: impl FnMut(&'a [u8]) -> Result<()>) -> Result<()> {
        let mut start = 0;
        for (end, line) in memchr_iter(b'\n', &self.text).zip(self.lines_before + 1..) {
            visit(without_line_end(&self.text[start..end])).map_err(|error| error.at(Location::Line(line)))?;
            start = end + 1;
        }
        Ok(())
    }

    /// Visits some whole lines at a time, with their ends.
    ///
    /// After an error those lines are visited again one by one, so that it is that of the first bad line.
    pub fn each_batch(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut start = 0;
        while start < self.text.len() {
            let rest = &self.text[start..];
            let least = BATCH_BYTES.min(rest.len()) - 1;
            let batch = &rest[..=least + memchr(b'\n', &rest[least..]).unwrap_or_default()];
            if let Err(error) = visit(batch) {
                let first = self.lines_before + memchr_iter(b'\n', &self.text[..start]).count() as u64 + 1;
                for (line, number) in batch.split_inclusive(|&byte| byte == b'\n').zip(first..) {
                    visit(line).map_err(|error| error.at(Location::Line(number)))?;
                }
                return Err(error);
            }
            start += batch.len();
        }
        Ok(())
    }
}

/// Splits a run of lines into blocks.
struct BlockSplitter<'a, 'b, 'c> {
    input: &'a mut Scanner<'b>,
    run: LineRun<'c>,
    lines: usize,
    blocks: usize,
    done: bool,
}

impl<'a, 'b, 'c> BlockSplitter<'a, 'b, 'c> {
    fn new(input: &'a mut Scanner<'b>, run: LineRun<'c>) -> Self {
        let done = matches!(run, LineRun::Counted(0, _));
        Self { input, run, lines: 0, blocks: 0, done }
    }

    /// Consumes the next whole lines of the run.
    fn next(&mut self) -> Result<&[u8]> {
        // A short run is usually buffered already, and must not cost a block's worth of reading.
        self.input.peek(if self.blocks == 0 { 1 } else { BLOCK_BYTES })?;
        let first_line = self.input.line_length()?;
        let buffered = self.input.stream.buffered();
        let whole_lines =
            memrchr(b'\n', &buffered[..buffered.len().min(BLOCK_BYTES)]).map_or(first_line, |end| end + 1);
        let text = &buffered[..whole_lines];

        let (bytes, lines) = match &mut self.run {
            LineRun::Counted(count, what) if text.is_empty() => {
                fail!("the file promises {count} {what}, but ends after {}", self.lines)
            }
            LineRun::Counted(count, _) => first_lines(text, *count - self.lines),
            LineRun::While(test) => passing_lines(text, test),
        };
        self.lines += lines;
        self.blocks += 1;
        self.done =
            text.is_empty() || bytes < whole_lines || matches!(self.run, LineRun::Counted(n, _) if n == self.lines);
        Ok(self.input.stream.consume(bytes, lines as u64))
    }

    fn next_into(&mut self, block: &mut LineBlock) -> Result<()> {
        block.lines_before = self.input.position().line;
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
    let mut bytes = 0;
    let mut lines = 0;
    for end in memchr_iter(b'\n', text).map(|end| end + 1).chain([text.len()]) {
        if end == bytes || !test(without_line_end(&text[bytes..end])) {
            break;
        }
        bytes = end;
        lines += 1;
    }
    (bytes, lines)
}

impl Scanner<'_> {
    /// Passes over a run.
    pub fn skip_lines(&mut self, run: LineRun) -> Result<()> {
        let mut splitter = BlockSplitter::new(self, run);
        while !splitter.done {
            splitter.next()?;
        }
        Ok(())
    }

    /// Parses each line of a run by `row`, and adds the results to `target` in the order of the file.
    pub fn rows<P: RowAccumulator>(
        &mut self,
        run: LineRun,
        target: &mut P,
        row: impl Fn(&mut P, &[u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.accumulate(run, target, |partial, block| block.each_line(|line| row(partial, line)))
    }

    /// The same, but `batch` is given many lines at once, each with its end.
    pub fn batches<P: RowAccumulator>(
        &mut self,
        run: LineRun,
        target: &mut P,
        batch: impl Fn(&mut P, &[u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.accumulate(run, target, |partial, block| block.each_batch(|text| batch(partial, text)))
    }

    fn accumulate<P: RowAccumulator>(
        &mut self,
        run: LineRun,
        target: &mut P,
        parse: impl Fn(&mut P, &LineBlock) -> Result<()> + Sync,
    ) -> Result<()> {
        if self.skimming {
            return self.skip_lines(run);
        }
        let mut splitter = BlockSplitter::new(self, run);
        let mut first = LineBlock::default();
        // A run of one block, even one that the file's end closes, is not worth waking other threads for.
        while !splitter.done && (splitter.blocks == 0 || splitter.input.is_at_end()?) {
            splitter.next_into(&mut first)?;
            parse(target, &first)?;
        }
        if splitter.done {
            return Ok(());
        }
        if let LineRun::Counted(count, _) = splitter.run {
            // The count may be wrong, so no more is set aside than the rest of the file could hold.
            let bytes_left = splitter.input.file_size().saturating_sub(splitter.input.position().offset);
            let lines_left = bytes_left / (first.text.len() / splitter.lines.max(1)).max(1) as u64;
            target.reserve((count - splitter.lines).min(lines_left as usize))?;
        }
        let template = target.empty_like();
        let parse_alone = |block: &LineBlock| {
            let mut partial = template.empty_like();
            parse(&mut partial, block).map(|()| partial)
        };
        in_parallel(splitter, parse_alone, |_, partial| target.append(partial?))
    }

    /// Gives each block of a run to `parse`, on any thread, and then to `merge`, in the order of the file.
    pub fn blocks<T>(
        &mut self,
        run: LineRun,
        parse: impl Fn(&LineBlock) -> T + Sync,
        merge: impl FnMut(&LineBlock, T) -> Result<()> + Send,
    ) -> Result<()> {
        in_parallel(BlockSplitter::new(self, run), parse, merge)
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
    splitter: BlockSplitter,
    parse: impl Fn(&LineBlock) -> T + Sync,
    merge: impl FnMut(&LineBlock, T) -> Result<()> + Send,
) -> Result<()> {
    let merging = Mutex::new(MergeState { next_block: splitter.blocks, merge, outcome: Ok(()) });
    let splitter = Mutex::new(splitter);
    let turn_ended = Condvar::new();
    let work = || {
        let mut block = LineBlock::default();
        loop {
            let mut splitting = splitter.lock();
            if splitting.done {
                return;
            }
            let turn = splitting.blocks;
            let cut = splitting.next_into(&mut block);
            splitting.done |= cut.is_err();
            drop(splitting);

            let parsed = cut.and_then(|()| catch_panic(|| Ok(parse(&block))));
            let mut state = merging.lock();
            turn_ended.wait_while(&mut state, |state| state.next_block != turn && state.outcome.is_ok());
            let MergeState { next_block, merge, outcome } = &mut *state;
            if outcome.is_ok() {
                *outcome = parsed.and_then(|parsed| catch_panic(|| merge(&block, parsed)));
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
fn catch_panic<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| fail!("the reader has a bug"))
}

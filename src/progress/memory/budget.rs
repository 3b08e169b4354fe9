//! The account of what the process may still allocate.
//!
//! The system's figures lag behind what has been granted: a block counts against the machine's memory, or a control
//! group's, only as its pages are touched. So a request is checked and allocated under one lock, and the budget
//! subtracts the untouched pages of earlier blocks, and open claims, from what the system says is free. Nothing need be
//! told when a block is freed.

use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use parking_lot::Mutex;

use super::system::{self, FreeMemory};
use crate::progress::Stopped;

/// From this many bytes on, a request or a block is large.
const LARGE: usize = 4 << 20;
/// What a large request must leave for all that is not counted: threads, the driver and the interface. Of addresses,
/// twice as much is left, since stacks and the driver map more than they touch.
const LARGE_MARGIN: usize = 64 << 20;
/// What a small request must leave. It is less, so that small steps go on after a large one has been refused.
const SMALL_MARGIN: usize = 8 << 20;
/// A thread goes to the budget each time its small requests add up to so many bytes.
const BATCH: usize = 256 << 10;
/// The system is asked again after this time, or once this share of what was spare has been granted.
const SNAPSHOT_LIFETIME: Duration = Duration::from_millis(100);
const SNAPSHOT_SHARE: usize = 4;

pub(super) static BUDGET: Budget = Budget::new(system::free);

thread_local! {
    /// The bytes that this thread has allocated since it last went to the budget.
    static UNCOUNTED: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Budget {
    ask_system: fn() -> FreeMemory,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    snapshot: Option<MemoryReading>,
    /// The bytes granted since then.
    granted: usize,
    /// The bytes of all open claims.
    claimed: usize,
    /// The addresses of large blocks that may have untouched pages.
    blocks: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct MemoryReading {
    /// What was free, less what had been promised.
    free: FreeMemory,
    time: Instant,
}

/// Memory that is set aside for something else to allocate, until this is dropped.
#[must_use = "the memory is set aside only while the claim is held"]
pub struct MemoryClaim<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Drop for MemoryClaim<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.budget.ledger.lock().claimed -= self.bytes;
        }
    }
}

impl Budget {
    const fn new(ask_system: fn() -> FreeMemory) -> Self {
        Self { ask_system, ledger: Mutex::new(Ledger { snapshot: None, granted: 0, claimed: 0, blocks: Vec::new() }) }
    }

    /// Raises a vector's capacity to exactly `capacity`, unless it is that large already.
    pub fn grow<T>(&self, vector: &mut Vec<T>, capacity: usize) -> Result<(), Stopped> {
        if capacity <= vector.capacity() {
            return Ok(());
        }
        let bytes = (capacity - vector.capacity()).saturating_mul(size_of::<T>());
        self.allocate(bytes, &mut || vector.try_reserve_exact(capacity - vector.len()).ok().map(|()| addresses(vector)))
    }

    pub fn zeroed<T: Zeroable>(&self, length: usize) -> Result<Vec<T>, Stopped> {
        let mut vector = Vec::new();
        self.allocate(length.saturating_mul(size_of::<T>()), &mut || {
            vector = bytemuck::try_zeroed_vec(length).ok()?;
            Some(addresses(&vector))
        })?;
        Ok(vector)
    }

    pub fn claim(&self, bytes: usize) -> Result<MemoryClaim<'_>, Stopped> {
        let Some(due) = add_to_batch(bytes) else { return Ok(MemoryClaim { budget: self, bytes: 0 }) };
        let mut ledger = self.ledger.lock();
        ledger.grant(due, self.ask_system)?;
        ledger.claimed += bytes;
        Ok(MemoryClaim { budget: self, bytes })
    }

    /// Runs an allocation of so many more bytes, which gives the addresses of its block.
    fn allocate(&self, bytes: usize, allocate: &mut dyn FnMut() -> Option<Range<usize>>) -> Result<(), Stopped> {
        let Some(due) = add_to_batch(bytes) else { return allocate().map(drop).ok_or(shortage(bytes)) };
        let mut ledger = self.ledger.lock();
        ledger.grant(due, self.ask_system)?;
        let block = allocate().ok_or(shortage(bytes))?;
        if block.len() >= LARGE {
            // Any block that had these addresses has been freed, or is this one before it grew.
            ledger.blocks.retain(|old| old.end <= block.start || block.end <= old.start);
            ledger.blocks.push(block);
        }
        Ok(())
    }
}

impl Ledger {
    fn grant(&mut self, bytes: usize, ask_system: fn() -> FreeMemory) -> Result<(), Stopped> {
        let spare = |free: FreeMemory| {
            free.memory.saturating_sub(margin(bytes)).min(free.addresses.saturating_sub(2 * margin(bytes)))
        };
        let is_amply_covered = self.snapshot.is_some_and(|MemoryReading { free, time }| {
            self.granted.saturating_add(bytes) <= spare(free) / SNAPSHOT_SHARE && time.elapsed() < SNAPSHOT_LIFETIME
        });
        let is_covered = is_amply_covered || bytes <= spare(self.measure(ask_system));
        // Only a trial shows a limit on committed memory, such as Windows has.
        let trial = bytes.saturating_add(self.claimed + margin(bytes));
        if !is_covered || bytes >= LARGE && !system::can_allocate(trial) {
            return Err(shortage(bytes));
        }
        self.granted += bytes;
        Ok(())
    }

    fn measure(&mut self, ask_system: fn() -> FreeMemory) -> FreeMemory {
        // In this order, a page that is touched meanwhile is counted twice rather than never.
        let untouched: usize = self.blocks.iter_mut().map(system::untouched_bytes).sum();
        self.blocks.retain(|block| !block.is_empty());
        let FreeMemory { memory, addresses } = ask_system();
        let free = FreeMemory {
            memory: memory.saturating_sub(untouched + self.claimed),
            addresses: addresses.saturating_sub(self.claimed),
        };
        self.snapshot = Some(MemoryReading { free, time: Instant::now() });
        self.granted = 0;
        free
    }
}

/// Counts a request, and gives the bytes that are now due to be checked, if any are.
fn add_to_batch(bytes: usize) -> Option<usize> {
    let batch = UNCOUNTED.get().saturating_add(bytes);
    let is_due = batch >= BATCH;
    UNCOUNTED.set(if is_due { 0 } else { batch });
    is_due.then_some(batch)
}

fn margin(bytes: usize) -> usize {
    if bytes >= LARGE { LARGE_MARGIN } else { SMALL_MARGIN }
}

fn shortage(bytes: usize) -> Stopped {
    Stopped::Memory(bytes.saturating_add(margin(bytes)))
}

fn addresses<T>(vector: &Vec<T>) -> Range<usize> {
    let start = vector.as_ptr().addr();
    start..start + super::bytes_of(vector)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MB: usize = 1 << 20;

    /// A machine that always says that there is room for 100 MB, as a real one does until pages are touched.
    fn small_machine() -> FreeMemory {
        FreeMemory { memory: LARGE_MARGIN + 100 * MB, addresses: usize::MAX }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn jobs_that_run_together_do_not_all_pass_on_the_same_memory() {
        let budget = Budget::new(small_machine);
        let start = std::sync::Barrier::new(4);
        let job = || {
            start.wait();
            budget.zeroed::<u8>(60 * MB)
        };
        let mut blocks: Vec<Vec<u8>> = std::thread::scope(|scope| {
            let jobs = [(); 4].map(|()| scope.spawn(job));
            jobs.into_iter().flat_map(|job| job.join().unwrap()).collect()
        });
        assert_eq!(blocks.len(), 1);
        assert!(budget.claim(60 * MB).is_err());

        // Pages that have been touched are in the system's figures, and must not be counted again.
        blocks[0][..30 * MB].fill(1);
        std::hint::black_box(&blocks);
        assert!(budget.claim(60 * MB).is_ok());
        assert!(budget.claim(80 * MB).is_err());
    }

    #[test]
    fn a_claim_holds_memory_and_addresses_until_it_is_dropped() {
        let few_addresses = || FreeMemory { memory: usize::MAX, addresses: 2 * LARGE_MARGIN + 100 * MB };
        for budget in [Budget::new(small_machine), Budget::new(few_addresses)] {
            let claim = budget.claim(60 * MB).unwrap();
            assert!(budget.claim(60 * MB).is_err() && budget.zeroed::<u8>(60 * MB).is_err());
            drop(claim);
            assert!(budget.zeroed::<u8>(60 * MB).is_ok());
        }
    }

    #[test]
    fn what_is_asked_for_is_what_is_allocated() {
        let budget = Budget::new(|| FreeMemory { memory: usize::MAX, addresses: usize::MAX });
        // A measurement that does not age, so that the sum of grants is never reset.
        budget.ledger.lock().snapshot =
            Some(MemoryReading { free: (budget.ask_system)(), time: Instant::now() + Duration::from_secs(3600) });
        let zeros = budget.zeroed::<[f32; 3]>(1_000_000).unwrap();
        let mut grown = Vec::<u16>::new();
        for capacity in [1000, 3_000_000, 5, 4_000_000] {
            budget.grow(&mut grown, capacity).unwrap();
        }
        assert_eq!((zeros.capacity(), grown.capacity()), (1_000_000, 4_000_000));
        assert_eq!(budget.ledger.lock().granted, 12_000_000 + 8_000_000);
    }

    #[test]
    fn small_arrays_are_refused_once_they_add_up() {
        let budget = Budget::new(|| FreeMemory { memory: 0, addresses: usize::MAX });
        let granted = (0..10_000).take_while(|_| budget.zeroed::<u8>(1024).is_ok()).count();
        assert_eq!(granted, BATCH / 1024 - 1);
    }
}

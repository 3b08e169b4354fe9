//! Whether there is memory for a step. It is asked beforehand, as an allocation that fails ends the process.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::Stopped;

/// What is left for all that is not asked about: threads, the driver, the interface and small steps. Of
/// addresses, twice as much is left, since stacks and the driver map more than they touch.
const RESERVE: usize = 64 << 20;
/// Steps under this size are not worth asking about.
const SMALL: usize = 4 << 20;

/// Fails unless so many more bytes can be had.
pub fn require(bytes: usize) -> Result<(), Stopped> {
    let wanted = bytes.saturating_add(RESERVE);
    let is_there = bytes < SMALL
        || can_address(wanted.saturating_add(RESERVE)) && unused().is_none_or(|unused| unused >= wanted as u64);
    if is_there { Ok(()) } else { Err(Stopped::Memory(wanted)) }
}

/// Fails unless a library can map so many more bytes, of which it will touch few.
pub fn require_addresses(bytes: usize) -> Result<(), Stopped> {
    if can_address(bytes) { Ok(()) } else { Err(Stopped::Memory(bytes)) }
}

/// Whether limits such as `ulimit -v` allow a block. Its pages are never touched, so it costs nothing.
fn can_address(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = block.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(block);
    is_granted
}

/// What is left of the machine's memory, or of the share that a container or a cluster's scheduler allows. Linux
/// grants more than that, and kills the process that uses it.
fn unused() -> Option<u64> {
    let (mut system, own) =
        (System::new().ok().filter(|_| cfg!(target_os = "linux"))?, sysinfo::get_current_pid().ok()?);
    let facts = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, facts);
    system.refresh_memory();
    let share = system.process(own)?.cgroup_limits().filter(|share| share.total_memory < system.total_memory());
    let machine = (system.total_memory() > 0).then(|| system.available_memory() + system.free_swap());
    share.map(|share| share.total_memory.saturating_sub(share.rss)).into_iter().chain(machine).min()
}

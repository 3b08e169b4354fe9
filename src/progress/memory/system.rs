//! What the operating system says about memory.
//!
//! Only Linux is asked for figures, since it grants more than it has and kills the process that uses it. Elsewhere an
//! allocation that cannot be met fails, or the system makes more swap.

#[cfg(target_os = "linux")]
pub(super) use linux::{free, free_addresses, untouched_bytes};
#[cfg(not(target_os = "linux"))]
pub(super) use other::{free, free_addresses, untouched_bytes};

/// How many more bytes the process can have. `usize::MAX` stands for no known limit.
#[derive(Debug, Clone, Copy)]
pub(super) struct FreeMemory {
    /// To touch: what is left of the machine's memory, or of the share that a container or a scheduler allows.
    pub memory: usize,
    /// To map, under `ulimit -v` and `ulimit -d`.
    pub addresses: usize,
}

/// Whether the allocator grants a block. Its pages are never touched, so the trial costs next to nothing.
pub(super) fn can_allocate(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = block.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(block);
    is_granted
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "limits and page residency have no safe interface")]
mod linux {
    use std::ops::Range;

    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    use super::FreeMemory;

    /// The places in `/proc/self/statm` of the pages that are mapped in all, and of those for data.
    const STATM_SIZE: usize = 0;
    const STATM_DATA: usize = 5;

    pub fn free() -> FreeMemory {
        let memory = free_memory().and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX);
        FreeMemory { memory, addresses: free_addresses() }
    }

    fn free_memory() -> Option<u64> {
        let mut system = System::new().ok()?;
        let process = sysinfo::get_current_pid().ok()?;
        let facts = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, facts);
        system.refresh_memory();
        let group = system.process(process)?.cgroup_limits().filter(|group| group.total_memory < system.total_memory());
        let machine = (system.total_memory() > 0).then(|| system.available_memory() + system.free_swap());
        group.map(|group| group.total_memory.saturating_sub(group.rss)).into_iter().chain(machine).min()
    }

    /// This is worked out, since a trial would leave other threads nothing for as long as it lasted.
    pub fn free_addresses() -> usize {
        let left = |resource, field: usize| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: `limit` has room for the answer.
            if unsafe { libc::getrlimit(resource, &mut limit) } != 0 || limit.rlim_cur == libc::RLIM_INFINITY {
                return None;
            }
            let pages: usize = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(field)?.parse().ok()?;
            Some(usize::try_from(limit.rlim_cur).ok()?.saturating_sub(pages * page_size()))
        };
        [left(libc::RLIMIT_AS, STATM_SIZE), left(libc::RLIMIT_DATA, STATM_DATA)]
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(usize::MAX)
    }

    /// The bytes of a block that are not yet in memory. The block is narrowed to begin at the first of them, and so
    /// becomes empty once it has been filled or freed.
    pub fn untouched_bytes(block: &mut Range<usize>) -> usize {
        let page = page_size();
        let start = block.start.next_multiple_of(page);
        let mut residency = vec![0u8; block.end.saturating_sub(start) / page];
        let address = std::ptr::without_provenance_mut(start);
        // SAFETY: `residency` has a byte for each page. The pages are not read, and unmapped ones give an error.
        if unsafe { libc::mincore(address, residency.len() * page, residency.as_mut_ptr()) } != 0 {
            residency.clear();
        }
        let is_untouched = |flags: &u8| flags & 1 == 0;
        block.start = residency.iter().position(is_untouched).map_or(block.end, |first| start + first * page);
        residency.into_iter().filter(is_untouched).count() * page
    }

    fn page_size() -> usize {
        // SAFETY: this only reads a constant of the system.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    use std::ops::Range;

    use super::FreeMemory;

    pub fn free() -> FreeMemory {
        FreeMemory { memory: usize::MAX, addresses: free_addresses() }
    }

    pub fn free_addresses() -> usize {
        usize::MAX
    }

    pub fn untouched_bytes(block: &mut Range<usize>) -> usize {
        block.start = block.end;
        0
    }
}

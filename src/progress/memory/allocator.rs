//! Settings of glibc's allocator that suit a few very large arrays. Other allocators are left as they are.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// From this size on a block goes back to the system when it is freed, and is not kept for each thread apart.
const RETURNED_BYTES: i32 = 1 << 19;
/// The same while blocks are reused. It is the most that glibc allows.
const RETURNED_BYTES_WHILE_REUSING: i32 = 32 << 20;

static IS_REUSING: AtomicBool = AtomicBool::new(false);

/// To be called by a program before it starts any thread.
pub fn tune_allocator() {
    system::return_blocks_from(RETURNED_BYTES);
    system::limit_arenas();
}

/// Gives the system all pages that are free, and ends any reuse of freed blocks.
pub fn return_free_pages() {
    if IS_REUSING.swap(false, Relaxed) {
        system::return_blocks_from(RETURNED_BYTES);
    }
    system::return_free_pages();
}

/// While it is held, freed blocks are kept for reuse. That spares the page faults of work that repeats, such as playing.
/// [`return_free_pages`] ends that early, as a large mesh does, whose scratch space would double the peak.
pub struct FreedBlockReuse(());

impl FreedBlockReuse {
    /// Only one should be held at a time.
    pub fn begin() -> Self {
        system::return_blocks_from(RETURNED_BYTES_WHILE_REUSING);
        IS_REUSING.store(true, Relaxed);
        Self(())
    }
}

impl Drop for FreedBlockReuse {
    fn drop(&mut self) {
        return_free_pages();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no safe interface")]
mod system {
    pub fn return_blocks_from(bytes: i32) {
        // SAFETY: these are documented settings, which glibc itself changes while other threads allocate.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, bytes);
            libc::mallopt(libc::M_TRIM_THRESHOLD, bytes);
        }
    }

    pub fn return_free_pages() {
        // SAFETY: it takes the allocator's locks, and touches no block that is in use.
        unsafe { libc::malloc_trim(0) };
    }

    /// Each thread's own arena would take 64 MB of what `ulimit -v` allows, whenever it first allocates.
    pub fn limit_arenas() {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` has room for the answer, and the setting is a documented one.
        unsafe {
            if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
                libc::mallopt(libc::M_ARENA_MAX, 1);
            }
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod system {
    pub fn return_blocks_from(_: i32) {}

    pub fn return_free_pages() {}

    pub fn limit_arenas() {}
}

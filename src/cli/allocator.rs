//! Settings of glibc's allocator that suit a few very large arrays.

/// To be called before any thread is started.
pub(super) fn tune() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator has no safe interface")]
    // SAFETY: these are documented settings, no other thread runs yet, and `limit` has room for the answer.
    unsafe {
        // Large blocks go back to the system. A trajectory's old frames would be kept, for each thread apart.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 19);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 19);
        // Each thread's own arena would take 64 MB of what `ulimit -v` allows, whenever it first allocates.
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

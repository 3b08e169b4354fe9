//! Threads that only frames use. In rayon's own pool, a frame would wait for a whole file to be read.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Where the system gives no more threads, work runs on the caller's.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

/// Runs work on them, and waits for it.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Runs work on them while this thread does something else, and waits for both.
pub fn run_beside<T>(work: impl FnOnce() + Send, meanwhile: impl FnOnce() -> T) -> T {
    match &*POOL {
        Some(pool) => pool.in_place_scope(|scope| {
            scope.spawn(|_| work());
            meanwhile()
        }),
        None => {
            work();
            meanwhile()
        }
    }
}

//! Threads that only frames use. In rayon's own pool, a frame would wait for a whole file to be read.

use std::sync::LazyLock;

use parking_lot::Mutex;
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

/// Runs work once for each core, but at most `limit` times, and gives the results.
///
/// This thread takes one share. If it slept while two others woke, Linux would often put both on one core.
pub fn run_on_each_core<T: Send>(limit: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    let Some(pool) = POOL.as_ref().filter(|_| limit > 1) else { return vec![work()] };
    let results = Mutex::new(Vec::new());
    let share = || {
        let result = work();
        results.lock().push(result);
    };
    pool.in_place_scope(|scope| {
        (1..pool.current_num_threads().min(limit)).for_each(|_| scope.spawn(|_| share()));
        share();
    });
    results.into_inner()
}

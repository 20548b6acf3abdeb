//! Helpers for threads, locks and process resources.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::base::limits;

/// Locks a mutex and ignores poisoning, so that one thread's panic does not spread to the others.
pub trait Locked<T> {
    fn locked(&self) -> MutexGuard<'_, T>;
}

impl<T> Locked<T> for Mutex<T> {
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The result of a joined thread. If it panicked, the panic continues in this thread.
pub fn joined<T>(result: thread::Result<T>) -> T {
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// How many threads can compute at once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// The resident set size of this process. It is available only on Linux.
pub fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}

/// Runs `work` on a thread whose stack is deep enough for any input within the limits.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
    thread::scope(|scope| joined(builder.spawn_scoped(scope, work).expect("a new thread").join()))
}

/// Splits `0..len` among the cores, in parts of at least `least`, and gives the results in order.
///
/// The threads are its own, so one query's long work never keeps another's waiting in a pool.
pub fn in_parallel<T: Send>(len: usize, least: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let parts = if len < 2 * least { 1 } else { cores().min(len / least) };
    let part = |number: usize| work(len * number / parts..len * (number + 1) / parts);
    thread::scope(|scope| {
        let spawn = |number| {
            thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, move || part(number))
        };
        let others: Vec<_> = (1..parts).map(|number| (number, spawn(number))).collect();
        let results =
            others.into_iter().map(|(number, it)| it.map_or_else(|_| part(number), |it| joined(it.join())));
        [part(0)].into_iter().chain(results).collect()
    })
}

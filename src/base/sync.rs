//! Helpers for threads, locks and process resources.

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

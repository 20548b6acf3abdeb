//! Stops a running query: from another thread, or when it has used up its memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// A handle that cancels a query. Any results produced after cancellation must be discarded.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<State>);

#[derive(Default)]
struct State {
    reason: OnceLock<String>,
    memory_limit: Option<usize>,
    memory_used: AtomicUsize,
}

/// Memory that a query uses, and gives back when this is dropped.
pub struct Reservation {
    query: Cancellation,
    bytes: usize,
}

impl Cancellation {
    /// A handle that also cancels the query when its tables, groups and new texts take more bytes than this.
    pub fn with_memory_limit(bytes: usize) -> Self {
        Self(Arc::new(State { memory_limit: Some(bytes), ..State::default() }))
    }

    /// Cancels the query. Only the first reason is kept.
    pub fn stop(&self, reason: impl Into<String>) {
        self.0.reason.get_or_init(|| reason.into());
    }

    /// Why the query was cancelled, if it was.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason.get().map(String::as_str)
    }

    pub(super) fn has_memory_limit(&self) -> bool {
        self.0.memory_limit.is_some()
    }

    pub(super) fn reserve(&self, bytes: usize) -> Reservation {
        let mut reservation = Reservation { query: self.clone(), bytes: 0 };
        reservation.resize(bytes);
        reservation
    }
}

impl Reservation {
    /// Cancels the query if this takes it over its limit.
    pub fn resize(&mut self, bytes: usize) {
        let (state, bytes) = (&self.query.0, bytes.min(usize::MAX >> 16));
        let Some(limit) = state.memory_limit else { return };
        let growth = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        if state.memory_used.fetch_add(growth, Relaxed).wrapping_add(growth) > limit {
            self.query.stop(format!("it needs more than {} MB of memory", limit >> 20));
        }
    }

    pub fn grow(&mut self, bytes: usize) {
        self.resize(self.bytes + bytes);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.query.0.memory_used.fetch_sub(self.bytes, Relaxed);
    }
}

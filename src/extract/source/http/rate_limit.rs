//! The rate limiter of one host. It also honours `Retry-After`, and gives up after repeated failures.

use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};

use crate::base::limits::{FAILURES_IN_A_ROW, RETRY_AFTER_SECONDS};
use crate::base::sync::Locked;

pub struct RateLimiter(Mutex<State>);

struct State {
    interval: Duration,
    last: Option<Instant>,
    paused_until: Instant,
    failures: usize,
}

impl RateLimiter {
    pub fn new(interval: Duration) -> Self {
        Self(Mutex::new(State { interval, last: None, paused_until: Instant::now(), failures: 0 }))
    }

    /// Sleeps until it is this request's turn. A pause that begins meanwhile holds for it too.
    pub fn wait(&self) -> Result<(), String> {
        loop {
            let mut state = self.0.locked();
            let now = Instant::now();
            let pause = state.paused_until.saturating_duration_since(now);
            if state.failures >= FAILURES_IN_A_ROW {
                return Err(format!("the host failed {FAILURES_IN_A_ROW} times in a row, so it is skipped"));
            } else if pause.as_secs() > RETRY_AFTER_SECONDS {
                return Err(format!("the server asks for a pause of {} seconds", pause.as_secs()));
            }
            let next = state.last.map_or(now, |last| last + state.interval);
            let wait = next.saturating_duration_since(now).max(pause);
            if wait.is_zero() {
                state.last = Some(now);
                return Ok(());
            }
            drop(state);
            std::thread::sleep(wait);
        }
    }

    pub fn slow_to(&self, interval: Duration) {
        let mut state = self.0.locked();
        state.interval = state.interval.max(interval);
    }

    /// Pauses the whole host if the server says that it is overloaded, and returns the pause.
    pub fn back_off(&self, status: StatusCode, headers: &HeaderMap) -> Option<Duration> {
        let asked = headers.get(RETRY_AFTER).and_then(|value| {
            let value = value.to_str().ok()?.trim();
            let seconds =
                value.parse::<u64>().ok().map(|seconds| Duration::from_secs(seconds.min(u32::MAX.into())));
            seconds.or_else(|| httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok())
        });
        let pause = asked.or((status == StatusCode::TOO_MANY_REQUESTS).then_some(Duration::from_secs(1)))?;
        let mut state = self.0.locked();
        state.paused_until = state.paused_until.max(Instant::now() + pause);
        Some(pause)
    }

    pub fn record_result(&self, succeeded: bool) {
        let mut state = self.0.locked();
        state.failures = if succeeded { 0 } else { state.failures + 1 };
    }
}

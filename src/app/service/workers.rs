//! Runs questions on threads of their own, within limits of time, memory and number.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::Refusal;
use crate::base::error::Error;
use crate::rdf::sparql::Halt;

/// How often the process's memory is looked at while a question runs.
const MEMORY_TICK: Duration = Duration::from_millis(20);

/// What one question may take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long it may run, and before that, how long it may wait for its turn.
    pub time: Duration,
    /// Bytes by which the process may grow while it runs.
    pub memory: u64,
    /// How many run at once.
    pub concurrency: usize,
}

#[derive(Clone)]
pub struct Workers {
    limits: Limits,
    turns: Arc<Semaphore>,
}

/// Stops the work when nobody waits for it any more.
struct StopOnDrop(Halt);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop("nobody waits for it");
    }
}

impl Workers {
    pub fn new(limits: Limits) -> Self {
        Self { limits, turns: Arc::new(Semaphore::new(limits.concurrency)) }
    }

    /// A job that is stopped keeps its turn until it has really ended.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Halt) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let Limits { time, memory, .. } = self.limits;
        let Ok(Ok(turn)) = timeout(time, self.turns.acquire_owned()).await else { return Err(Refusal::Busy) };
        let guard = StopOnDrop(Halt::default());
        let halt = guard.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let result = job(&halt);
            halt.reason().map_or(result, |reason| Err(Refusal::Stopped(reason.to_owned())))
        });
        let reason = tokio::select! {
            biased;
            ended = work => return ended.unwrap_or_else(|_| {
                Err(Error::Failed("the query met a fault in ontoscrape".to_owned()).into())
            }),
            () = sleep(time) => format!("it ran for more than {} seconds", time.as_secs_f64()),
            () = grown_by(memory) => format!("it needs more than {} MB of memory", memory >> 20),
        };
        guard.0.stop(&reason);
        Err(Refusal::Stopped(reason))
    }
}

/// Ends when the process has grown by so many bytes. Most questions are answered before the first look.
async fn grown_by(bytes: u64) {
    let mut least = u64::MAX;
    loop {
        sleep(MEMORY_TICK).await;
        let now = crate::base::sync::resident_bytes().unwrap_or_default();
        least = least.min(now);
        if now - least > bytes {
            return;
        }
    }
}

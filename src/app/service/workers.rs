//! Runs jobs on blocking threads, within limits of time, memory and concurrency.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::RequestError;
use crate::base::error::Error;
use crate::rdf::sparql::Cancellation;

/// The limits for one job.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long it may run, and before that, how long it may wait for its turn.
    pub time: Duration,
    /// Bytes that its query may use.
    pub memory: u64,
    /// How many run at once.
    pub concurrency: usize,
}

#[derive(Clone)]
pub struct Workers {
    limits: Limits,
    permits: Arc<Semaphore>,
}

/// Stops the job when its future is dropped, as when the client disconnects.
struct StopOnDrop(Cancellation);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop("the client has disconnected");
    }
}

impl Workers {
    pub fn new(limits: Limits) -> Self {
        Self { limits, permits: Arc::new(Semaphore::new(limits.concurrency)) }
    }

    /// A job that is stopped keeps its permit until it has really ended.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Cancellation) -> Result<T, RequestError> + Send + 'static,
    ) -> Result<T, RequestError> {
        let Limits { time, memory, .. } = self.limits;
        let Ok(Ok(permit)) = timeout(time, self.permits.acquire_owned()).await else {
            return Err(RequestError::Busy);
        };
        let guard =
            StopOnDrop(Cancellation::with_memory_limit(usize::try_from(memory).unwrap_or(usize::MAX)));
        let cancellation = guard.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let result = job(&cancellation);
            cancellation.reason().map_or(result, |reason| Err(RequestError::Stopped(reason.to_owned())))
        });
        let reason = tokio::select! {
            biased;
            ended = work => return ended.unwrap_or_else(|_| {
                Err(Error::Failed("the query hit an internal error in ontoscrape".to_owned()).into())
            }),
            () = sleep(time) => format!("it ran for more than {} seconds", time.as_secs_f64()),
        };
        guard.0.stop(&reason);
        Err(RequestError::Stopped(reason))
    }
}

//! `/metrics`, in the text format of Prometheus.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGaugeVec, Opts, Registry, TextEncoder,
};

use super::reply::{Reply, typed};
use super::{App, State};
use crate::base::error::Error;
use crate::base::sync;
use crate::store;

/// The upper bounds of the histogram's buckets, in seconds.
const BUCKETS: [f64; 5] = [0.001, 0.01, 0.1, 1.0, 10.0];

/// The metrics that requests update. The others are read from the server's state at each scrape.
pub struct Metrics {
    responses: IntCounterVec,
    pub query_seconds: Histogram,
    pub cache_hits: IntCounter,
}

impl Metrics {
    pub fn new() -> Self {
        let valid = "the metric's name is valid";
        let queries = HistogramOpts::new("query_seconds", "Time until a query's answer starts.");
        Self {
            responses: IntCounterVec::new(Opts::new("responses_total", "HTTP responses."), &["code"])
                .expect(valid),
            query_seconds: Histogram::with_opts(queries.buckets(BUCKETS.into())).expect(valid),
            cache_hits: IntCounter::new("cache_hits_total", "Queries answered from the cache.").expect(valid),
        }
    }
}

pub async fn count(app: State, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    app.metrics.responses.with_label_values(&[response.status().as_str()]).inc();
    response
}

pub async fn get(app: State) -> Reply {
    let text = scrape(&app).map_err(|cause| Error::Failed(format!("cannot write the metrics: {cause}")))?;
    Ok(typed("text/plain; version=0.0.4; charset=utf-8", text))
}

fn scrape(app: &App) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("ontoscrape".to_owned()), None)?;
    register(&registry, app.metrics.responses.clone())?;
    register(&registry, app.metrics.query_seconds.clone())?;
    register(&registry, app.metrics.cache_hits.clone())?;
    let gauge =
        |name, help, labels: &[&str]| register(&registry, IntGaugeVec::new(Opts::new(name, help), labels)?);
    let counter = |name, help| register(&registry, IntCounterVec::new(Opts::new(name, help), &["mapping"])?);

    let snapshot = app.latest.get().ok();
    let generation = snapshot.as_ref().map(|snapshot| &snapshot.generation);
    for (name, help, value) in [
        ("generation", "The generation that answers queries.", generation.map(|it| it.number())),
        ("facts", "The size of the default graph.", generation.map(|it| it.manifest().facts)),
        ("resident_memory_bytes", "The memory of the process.", sync::resident_bytes()),
    ] {
        if let Some(value) = value {
            gauge(name, help, &[])?.with_label_values::<&str>(&[]).set(value as i64);
        }
    }

    let succeeded = counter("runs_succeeded_total", "Runs that succeeded.")?;
    let failed = counter("runs_failed_total", "Runs that failed.")?;
    let broken = gauge("mapping_broken", "1 if the mapping file has errors.", &["mapping"])?;
    let last = gauge("last_success_timestamp_seconds", "When a run last succeeded.", &["mapping"])?;
    let held = gauge("held_pages", "Pages that keep their last good facts.", &["mapping"])?;
    for activity in app.schedule.activities() {
        let mapping = &[&activity.name];
        succeeded.with_label_values(mapping).inc_by(activity.succeeded);
        failed.with_label_values(mapping).inc_by(activity.failed);
        broken.with_label_values(mapping).set(activity.mistake.is_some().into());
        last.with_label_values(mapping).set(activity.last_success.map_or(0, |time| time.as_second()));
        if let Ok(pages) = store::held_pages(&app.latest.kb, &activity.name) {
            held.with_label_values(mapping).set(pages.len() as i64);
        }
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
    registry.register(Box::new(metric.clone())).map(|()| metric)
}

//! `/metrics`, in the text format of Prometheus.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Mutex;
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;

use super::State;
use super::reply::typed;
use crate::base::sync::{self, Locked};
use crate::pipeline::{self, Activity};

/// The upper ends of the histogram's buckets, in seconds.
const BUCKETS: [f64; 6] = [0.001, 0.01, 0.1, 1.0, 10.0, f64::INFINITY];

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Clone, Default)]
struct Counts {
    responses: BTreeMap<u16, u64>,
    queries_within: [u64; BUCKETS.len()],
    query_seconds: f64,
    cache_hits: u64,
}

impl Metrics {
    pub fn query_took(&self, time: Duration) {
        let (seconds, mut counts) = (time.as_secs_f64(), self.0.locked());
        counts.query_seconds += seconds;
        counts
            .queries_within
            .iter_mut()
            .zip(BUCKETS)
            .for_each(|(count, end)| *count += u64::from(seconds <= end));
    }

    pub fn cache_hit(&self) {
        self.0.locked().cache_hits += 1;
    }
}

pub async fn count(app: State, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    *app.metrics.0.locked().responses.entry(response.status().as_u16()).or_default() += 1;
    response
}

/// A family of samples, each with what follows the family's name.
fn family<V: Display>(
    out: &mut fmt::Formatter<'_>,
    [name, kind, help]: [&str; 3],
    samples: impl IntoIterator<Item = (String, V)>,
) -> fmt::Result {
    writeln!(out, "# HELP ontoscrape_{name} {help}\n# TYPE ontoscrape_{name} {kind}")?;
    samples.into_iter().try_for_each(|(labels, value)| writeln!(out, "ontoscrape_{name}{labels} {value}"))
}

type Measure = fn(&Activity) -> u64;

const OF_MAPPINGS: [([&str; 3], Measure); 4] = [
    (["runs_succeeded_total", "counter", "Runs that ended well."], |activity| activity.succeeded),
    (["runs_failed_total", "counter", "Runs that failed."], |activity| activity.failed),
    (["mapping_broken", "gauge", "1 if the file cannot be used as it is."], |activity| {
        activity.mistake.is_some().into()
    }),
    (["last_success_timestamp_seconds", "gauge", "When a run last ended well."], |activity| {
        activity.last_success.map_or(0, |time| time.as_second().unsigned_abs())
    }),
];

pub async fn get(app: State) -> Response {
    let (counts, activities) = (app.metrics.0.locked().clone(), app.schedule.activities());
    let generation = app.latest.get().ok();
    let generation = generation.as_ref().map(|snapshot| &snapshot.generation);
    let alone = |value: Option<u64>| value.map(|value| (String::new(), value));
    let of = |activity: &Activity| format!("{{mapping={}}}", serde_json::json!(activity.name));
    let text = fmt::from_fn(|out| {
        family(
            out,
            ["generation", "gauge", "The generation that answers."],
            alone(generation.map(|it| it.number())),
        )?;
        family(
            out,
            ["facts", "gauge", "The size of the default graph."],
            alone(generation.map(|it| it.manifest().facts)),
        )?;
        family(
            out,
            ["resident_memory_bytes", "gauge", "The memory of the process."],
            alone(sync::resident_bytes()),
        )?;
        family(
            out,
            ["cache_hits_total", "counter", "Queries answered from memory."],
            alone(Some(counts.cache_hits)),
        )?;
        let responses = counts.responses.iter().map(|(code, count)| (format!("{{code=\"{code}\"}}"), count));
        family(out, ["responses_total", "counter", "HTTP responses."], responses)?;

        let buckets = BUCKETS.iter().zip(counts.queries_within).map(|(end, count)| {
            (format!("_bucket{{le=\"{}\"}}", end.to_string().replace("inf", "+Inf")), count as f64)
        });
        let totals =
            [("_sum", counts.query_seconds), ("_count", counts.queries_within[BUCKETS.len() - 1] as f64)];
        let samples = buckets.chain(totals.map(|(name, value)| (name.to_owned(), value)));
        family(out, ["query_seconds", "histogram", "Time until a query's answer starts."], samples)?;

        for (head, measure) in OF_MAPPINGS {
            family(out, head, activities.iter().map(|activity| (of(activity), measure(activity))))?;
        }
        let held = activities
            .iter()
            .filter_map(|it| Some((of(it), pipeline::held_pages(&app.latest.kb, &it.name).ok()?.len())));
        family(out, ["held_pages", "gauge", "Pages that keep their last good facts."], held)
    });
    typed("text/plain; version=0.0.4; charset=utf-8", text.to_string())
}

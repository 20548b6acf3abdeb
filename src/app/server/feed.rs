//! `/changes`: the facts added and removed since a generation, once or as server-sent events.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, HeaderName};
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::negotiate::Accept;
use super::reply::{Parameters, Reply, bad_request, header_text, typed};
use super::{App, State};
use crate::app::service::history::{self, Changes};
use crate::app::service::{RequestError, Snapshot};
use crate::base::error::Error;
use crate::base::sync::Locked;

/// Caches the last difference. Most readers ask for the same one, and computing it scans both generations.
#[derive(Default)]
pub struct Feed(Mutex<Option<([u64; 2], Arc<str>)>>);

impl Feed {
    fn changes(&self, snapshot: &Snapshot, from: u64) -> Result<Arc<str>, RequestError> {
        let (generation, to) = (&snapshot.generation, snapshot.generation.number());
        if from == to {
            return Ok(json!(Changes { from, to, ..Changes::default() }).to_string().into());
        }
        let mut last = self.0.locked();
        if let Some((_, changes)) = last.as_ref().filter(|(span, _)| *span == [from, to]) {
            return Ok(changes.clone());
        }
        let earlier = match generation.kb.generation(from) {
            Ok(earlier) if from < to => earlier,
            Ok(_) | Err(Error::NoGeneration { .. }) => {
                return Err(RequestError::Gone(format!(
                    "generation {from} is not kept; start again from /dump"
                )));
            }
            Err(error) => return Err(error.into()),
        };
        let changes = json!(history::changes(&earlier, generation)?).to_string();
        Ok(last.insert(([from, to], changes.into())).1.clone())
    }
}

pub async fn get(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let resumed =
        Some(header_text(&headers, HeaderName::from_static("last-event-id"))).filter(|id| !id.is_empty());
    let since = resumed.or(parameters.get("since").map(String::as_str)).map(str::parse::<u64>);
    let since = since.transpose().map_err(|_| bad_request("`since` must be the number of a generation"))?;
    if Accept::of(&headers, None).prefers("text/event-stream") {
        let since = since.or(app.latest.get().ok().map(|snapshot| snapshot.generation.number()));
        let (events, receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            let mut is_stopping = app.is_stopping.subscribe();
            tokio::select! {
                _ = send_events(&app, since, &events) => {}
                () = events.closed() => {}
                _ = is_stopping.wait_for(|&is_stopping| is_stopping) => {}
            }
        });
        return Ok(Sse::new(ReceiverStream::new(receiver)).keep_alive(KeepAlive::default()).into_response());
    }
    let snapshot = app.latest.get()?;
    let since = since.unwrap_or(snapshot.generation.number());
    Ok(typed("application/json", changes(&app, snapshot, since).await?.to_string()))
}

async fn changes(app: &Arc<App>, snapshot: Arc<Snapshot>, since: u64) -> Result<Arc<str>, RequestError> {
    let (bulk, app) = (app.bulk.clone(), app.clone());
    bulk.run(move |_| app.feed.changes(&snapshot, since)).await
}

/// A reader that falls behind gets several generations in one event. `reset` tells it to start from a dump.
async fn send_events(
    app: &Arc<App>,
    mut since: Option<u64>,
    events: &mpsc::Sender<Result<Event, Infallible>>,
) -> Option<()> {
    let mut updates = app.latest.subscribe();
    events.send(Ok(Event::default().comment("following"))).await.ok()?;
    loop {
        let newest = updates.borrow_and_update().clone();
        if let Some(snapshot) = newest.filter(|snapshot| Some(snapshot.generation.number()) != since) {
            let to = snapshot.generation.number();
            let event = match changes(app, snapshot, since.replace(to).unwrap_or(0)).await {
                Ok(changes) => Event::default().event("change").data(&*changes),
                Err(RequestError::Gone(_)) => {
                    Event::default().event("reset").data(json!({"to": to}).to_string())
                }
                Err(_) => return None,
            };
            events.send(Ok(event.id(to.to_string()))).await.ok()?;
        }
        updates.changed().await.ok()?;
    }
}

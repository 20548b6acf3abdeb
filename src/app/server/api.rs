//! The JSON that the web page reads, and the routes for operators.

use std::collections::BTreeMap;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::reply::{Parameters, Reply, required};
use super::{App, State};
use crate::app::service::{RequestError, Snapshot, history};
use crate::base::bytes;
use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::rdf::sparql::Query;
use crate::store;
use crate::tools::{learn, reuse};

const MATCHES: usize = 50;
const EXAMPLES: usize = 200;
const GENERATIONS: usize = 10;
/// The limit on the held pages that are listed for one mapping.
const HELD: usize = 200;

/// Healthy means that the newest generation answers. A failing site shows in the status and the metrics.
pub async fn health(app: State) -> Reply {
    let latest = app.latest.clone();
    let snapshot = tokio::task::block_in_place(move || latest.update().map(|()| latest.get()))??;
    Ok(Json(json!({"status": "ok", "generation": snapshot.generation.number()})).into_response())
}

pub async fn refresh(app: State, parameters: Parameters) -> Reply {
    let mappings = app.schedule.refresh(parameters.get("mapping").map(String::as_str));
    if mappings.is_empty() {
        return Err(RequestError::NotFound("the server was started with no such mapping".to_owned()));
    }
    Ok((StatusCode::ACCEPTED, Json(json!({"mappings": mappings}))).into_response())
}

pub async fn status(app: State) -> Reply {
    Ok(Json(tokio::task::block_in_place(|| status_json(&app))?).into_response())
}

fn status_json(app: &App) -> Result<Value> {
    // Read the activities first, so that the snapshot includes every run that they list.
    let (activities, kb) = (app.schedule.activities(), &app.latest.kb);
    let snapshot = app.latest.get().ok();
    let manifest = snapshot.as_ref().map(|snapshot| snapshot.generation.manifest());
    let mut sources = BTreeMap::new();
    for (name, entry) in manifest.iter().flat_map(|manifest| &manifest.mappings) {
        let stars =
            snapshot.as_ref().map(|snapshot| reuse::stars(&snapshot.generation, entry, true)).transpose()?;
        let source = json!({"name": name, "path": entry.path, "pages": entry.pages, "records": entry.records, "stars": stars});
        sources.insert(name.clone(), source);
    }
    for activity in activities {
        let source = sources.entry(activity.name.clone());
        source.or_insert_with(|| json!({"name": activity.name, "path": activity.path}))["activity"] =
            json!(activity);
    }
    for (name, source) in &mut sources {
        let held = store::held_pages(kb, name)?;
        (source["held_count"], source["held"]) = (held.len().into(), json!(held[..held.len().min(HELD)]));
    }
    let history = history::newest_first(kb)?.take(GENERATIONS).map(|generation| {
        let manifest = generation.manifest();
        json!({"generation": generation.number(), "created": manifest.created, "command": manifest.command, "change": manifest.change})
    });
    Ok(json!({
        "generation": snapshot.as_ref().map(|snapshot| snapshot.generation.number()),
        "created": manifest.map(|manifest| manifest.created),
        "facts": manifest.map(|manifest| manifest.facts),
        "sources": sources.into_values().collect::<Value>(),
        "history": history.collect::<Value>(),
    }))
}

pub async fn schema(app: State) -> Reply {
    app.ask(&app.bulk, |snapshot| Ok(Json(&*snapshot.schema()?).into_response())).await
}

pub async fn search(app: State, parameters: Parameters) -> Reply {
    let words = required(&parameters, "q")?;
    app.ask(&app.bulk, move |snapshot| Ok(Json(snapshot.search(&words, MATCHES)?).into_response())).await
}

pub async fn why(app: State, parameters: Parameters) -> Reply {
    let [subject, predicate, object] = ["s", "p", "o"].map(|name| required(&parameters, name));
    let (subject, predicate, object) = (subject?, predicate?, object?);
    app.ask(&app.workers, move |snapshot| {
        Ok(Json(snapshot.why(&subject, &predicate, &object)?).into_response())
    })
    .await
}

/// What `repair` would do. The diff is left out, because a mapping's other lines may hold secrets.
pub async fn repair(app: State, parameters: Parameters) -> Reply {
    let name = required(&parameters, "mapping")?;
    let propose = move |snapshot: &Snapshot| {
        let generation = &snapshot.generation;
        let entry = generation.manifest().mappings.get(&name);
        let mapping = entry.and_then(|entry| Mapping::load(generation.project().locate(&entry.path)).ok());
        let mapping = mapping
            .ok_or_else(|| RequestError::NotFound("there is no such mapping, or it has errors".to_owned()))?;
        let proposal = match learn::repair(&generation.kb, &mapping) {
            Ok(Some(repair)) => json!({"mended": repair.mended, "notes": repair.remaining}),
            Ok(None) => json!({"mended": [], "notes": ["the mapping fits every held page that can be read"]}),
            Err(Error::NoRepair(reason)) => json!({"mended": [], "notes": [reason]}),
            Err(error) => return Err(error.into()),
        };
        Ok(Json(proposal).into_response())
    };
    app.ask(&app.bulk, propose).await
}

/// The project's queries that this knowledge base has the prefixes for.
pub async fn examples(app: State) -> Reply {
    let folder = app.options.queries.clone();
    let list = move |snapshot: &Snapshot| {
        let files = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|file| matches!(&*bytes::extension(file.path()), "rq" | "sparql"));
        let examples = files.filter_map(|file| {
            let text = bytes::decode(&std::fs::read(file.path()).ok()?).into_owned();
            Query::parse(&text, snapshot.prefixes()).ok()?;
            Some(json!({"name": file.path().strip_prefix(&folder).ok()?.with_extension("").to_str()?, "text": text}))
        });
        Ok(Json(examples.take(EXAMPLES).collect::<Value>()).into_response())
    };
    app.ask(&app.workers, list).await
}

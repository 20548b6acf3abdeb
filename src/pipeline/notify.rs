//! Posts events to a mapping's webhook: pages that are newly held, a run that fails, and new rows of a query.
//!
//! This is a transactional outbox. An event is written to the journal together with the state that it
//! was found against, and is removed only when the webhook has taken it. So a later run sends what is left.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use itertools::Itertools;
use oxigraph::model::Term;
use oxigraph::sparql::QueryResults;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::Report;
use crate::base::error::{Error, QueryError, Result};
use crate::base::iri;
use crate::extract::mapping::{Mapping, Notify, VARIABLE};
use crate::extract::source::{USER_AGENT, now, root_cause};
use crate::extract::verify::Code;
use crate::rdf::sparql::Query;
use crate::store::{self, KnowledgeBase};

const RETRIES: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(10);
/// An event lists this many pages or rows. Its `count` is always whole.
const LISTED: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    /// What the webhook has been told, for as long as it holds.
    held: BTreeSet<(String, Code)>,
    is_failing: bool,
    rows: BTreeMap<String, BTreeSet<String>>,
    outbox: VecDeque<Json>,
}

/// Sends the events of a run. Trouble with a webhook becomes a note, and never undoes the run.
pub fn after_run(
    kb: &KnowledgeBase,
    mappings: &[Mapping],
    is_offline: bool,
    mut result: Result<Report>,
) -> Result<Report> {
    for (mapping, settings) in mappings.iter().filter_map(|mapping| Some((mapping, mapping.notify.as_ref()?)))
    {
        if let Err(error) = notify(kb, mapping, settings, is_offline, &result) {
            let note = format!(
                "the webhook of `{}` was not notified, and the next run tries again: {error}",
                mapping.name
            );
            tracing::warn!("{note}");
            result.iter_mut().for_each(|report| report.notes.push(note.clone()));
        }
    }
    result
}

/// The webhook's address, with the values from the environment.
pub fn address(settings: &Notify) -> Result<url::Url> {
    let mut address = settings.url.clone();
    for (written, [name]) in VARIABLE.captures_iter(&settings.url).map(|found| found.extract()) {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        address =
            address.replace(written, &value.ok_or_else(|| Error::MissingVariable { name: name.to_owned() })?);
    }
    iri::web_address(&address)
        .map_err(|_| Error::Usage(format!("`{}` is not an http or https address", settings.url)))
}

fn notify(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    settings: &Notify,
    is_offline: bool,
    result: &Result<Report>,
) -> Result<()> {
    kb.create()?;
    let name = format!("{}.notify.json", mapping.name);
    let _lock = kb.lock_journal(&name)?;
    let mut journal: Journal = kb.read_journal(&name)?.unwrap_or_default();
    let found = journal.add_events(kb, mapping, settings, result);
    kb.write_journal(&name, &journal)?;
    while let Some(event) = journal.outbox.pop_front().filter(|_| !is_offline) {
        post(&address(settings)?, &event)?;
        kb.write_journal(&name, &journal)?;
    }
    found
}

impl Journal {
    fn add_events(
        &mut self,
        kb: &KnowledgeBase,
        mapping: &Mapping,
        settings: &Notify,
        result: &Result<Report>,
    ) -> Result<()> {
        let name = &mapping.name;
        // `text` is for chat services, which act on markup, so it holds nothing from a page.
        let mut add = |kind: &str, text: String, mut event: Json| {
            let time = now();
            let id = iri::digest(format!("{name} {time} {event}"));
            let common = json!({"id": id, "event": kind, "mapping": name, "time": time, "text": format!("ontoscrape: {text}")});
            event
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.extend(common.as_object().cloned().unwrap_or_default()));
            self.outbox.push_back(event);
        };
        let was_failing = std::mem::replace(&mut self.is_failing, result.is_err());
        if let Err(error) = result {
            if settings.failed && !was_failing {
                add("failed", format!("the run of {name} failed"), json!({"error": error.without_source()}));
            }
            return Ok(());
        }
        let held = store::held_pages(kb, name)?;
        let known =
            std::mem::replace(&mut self.held, held.iter().map(|it| (it.page.clone(), it.code)).collect());
        let pages = held
            .iter()
            .filter(|it| settings.held && !known.contains(&(it.page.clone(), it.code)))
            .collect_vec();
        if let count @ 1.. = pages.len() {
            add(
                "held",
                format!("newly held pages of {name}: {count}"),
                json!({"count": count, "pages": pages[..count.min(LISTED)]}),
            );
        }
        for (query, text) in &settings.queries {
            let digest = |row: &Json| iri::digest(row.to_string());
            let rows = rows(kb, mapping, text)?;
            let known =
                self.rows.insert(query.clone(), rows.iter().map(digest).collect()).unwrap_or_default();
            let rows = rows
                .iter()
                .filter(|row| !known.contains(&digest(row)))
                .unique_by(|row| digest(row))
                .collect_vec();
            if let count @ 1.. = rows.len() {
                let event = json!({"query": query, "count": count, "rows": rows[..count.min(LISTED)]});
                add("rows", format!("new rows of {query} in {name}: {count}"), event);
            }
        }
        Ok(())
    }
}

/// Each row as an object of plain texts.
fn rows(kb: &KnowledgeBase, mapping: &Mapping, query: &str) -> Result<Vec<Json>> {
    let generation = kb.current()?;
    let QueryResults::Solutions(rows) =
        Query::parse(query, &mapping.prefixes)?.execute(generation.dataset()?)?
    else {
        return Ok(Vec::new());
    };
    let text = |term: &Term| match term {
        Term::Literal(literal) => literal.value().to_owned(),
        Term::NamedNode(node) => node.as_str().to_owned(),
        Term::BlankNode(node) => node.to_string(),
    };
    let rows = rows.map_ok(|row| {
        Map::from_iter(row.iter().map(|(name, term)| (name.as_str().to_owned(), text(term).into()))).into()
    });
    Ok(rows.try_collect().map_err(QueryError::from)?)
}

fn post(address: &url::Url, event: &Json) -> Result<()> {
    // The address may be a secret.
    let failure = |cause: reqwest::Error| Error::Remote(root_cause(&cause.without_url()));
    let client = Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .timeout(TIMEOUT)
        .build()
        .map_err(failure)?;
    let send = || {
        let request = client.post(address.clone()).header("content-type", "application/json");
        let request = request.header("idempotency-key", event["id"].as_str().unwrap_or_default());
        match request.body(event.to_string()).send().map_err(failure)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(Error::Remote(format!("it answered {status}"))),
        }
    };
    send.retry(ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_times(RETRIES))
        .call()
}

//! `/sparql`: the query operation of the SPARQL 1.1 protocol.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect};
use oxigraph::model::NamedNode;
use url::form_urlencoded;

use super::negotiate::{Accept, GRAPHS, HTML, SOLUTIONS, essence};
use super::pipe::{self, Output, Pipe};
use super::reply::{Reply, bad_request, from_generation, header_text, plain, typed};
use super::{App, State, description};
use crate::app::service::{RequestError, Snapshot};
use crate::rdf::sparql::{self, Query};

/// A query with everything that determines its answer, except the generation.
struct QueryRequest {
    text: String,
    default_graphs: Vec<NamedNode>,
    named_graphs: Vec<NamedNode>,
    accept: Accept,
}

/// What is known of an answer once its query is parsed.
#[derive(Clone, Copy)]
struct AnswerInfo {
    media_type: &'static str,
    is_repeatable: bool,
}

pub async fn answer(app: State, method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Reply {
    let mut parameters = pairs(uri.query().unwrap_or_default().as_bytes())?;
    if method == Method::POST {
        match &*essence(header_text(&headers, header::CONTENT_TYPE)).to_ascii_lowercase() {
            "application/x-www-form-urlencoded" => parameters.extend(pairs(&body)?),
            "application/sparql-query" => parameters.push(("query".to_owned(), text(body.into())?)),
            "application/sparql-update" => return Err(sparql::Error::Update.into()),
            _ => {
                let message = "send application/sparql-query or application/x-www-form-urlencoded";
                return Ok(plain(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
            }
        }
    }
    let values = |wanted: &'static str| {
        parameters.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value)
    };
    let graphs = |name| -> Result<Vec<NamedNode>, RequestError> {
        let iris = values(name).filter(|iri| !iri.is_empty());
        iris.map(|iri| {
            NamedNode::new(iri).map_err(|cause| bad_request(format!("`{name}` is not an IRI: {cause}")))
        })
        .collect()
    };
    let accept = Accept::of(&headers, values("format").next());
    let text = match values("query").collect::<Vec<_>>()[..] {
        _ if values("update").next().is_some() => return Err(sparql::Error::Update.into()),
        [text] => text.clone(),
        [] if method != Method::POST && accept.prefers(HTML) => {
            return Ok(Redirect::to("./#/query").into_response());
        }
        [] if method != Method::POST => return description::respond(&app, &headers, &accept),
        _ => return Err(bad_request("the request needs exactly one `query` parameter")),
    };
    let (default_graphs, named_graphs) = (graphs("default-graph-uri")?, graphs("named-graph-uri")?);
    let started = Instant::now();
    let reply = respond(&app, QueryRequest { text, default_graphs, named_graphs, accept }).await;
    app.metrics.query_seconds.observe(started.elapsed().as_secs_f64());
    reply
}

async fn respond(app: &App, request: QueryRequest) -> Reply {
    let snapshot = app.latest.get()?;
    let key = request.key(&snapshot);
    if let Some((media_type, body)) = app.answers.get(&key) {
        app.metrics.cache_hits.inc();
        return Ok(from_generation(&snapshot, typed(media_type, body)));
    }
    let info = Arc::new(OnceLock::new());
    let job = {
        let (snapshot, info) = (snapshot.clone(), info.clone());
        move |out: &mut Pipe| request.write(&snapshot, &info, out)
    };
    let output = pipe::run(&app.workers, app.options.answer_bytes, job).await?;
    let &AnswerInfo { media_type, is_repeatable } =
        info.get().expect("the info is set before anything is written");
    if is_repeatable && let Output::Whole(body) = &output {
        app.answers.insert(key, (media_type, body.clone()));
    }
    Ok(from_generation(&snapshot, typed(media_type, output)))
}

impl QueryRequest {
    fn key(&self, snapshot: &Snapshot) -> blake3::Hash {
        let Self { text, default_graphs, named_graphs, accept: Accept { header, format } } = self;
        let rest =
            format!("{:?}\n", (snapshot.generation.number(), default_graphs, named_graphs, header, format));
        blake3::Hasher::new().update(rest.as_bytes()).update(text.as_bytes()).finalize()
    }

    fn write(
        self,
        snapshot: &Snapshot,
        info: &OnceLock<AnswerInfo>,
        out: &mut Pipe,
    ) -> Result<(), RequestError> {
        let mut query = Query::parse(&self.text, snapshot.prefixes())?;
        if !self.default_graphs.is_empty() || !self.named_graphs.is_empty() {
            query = query.with_dataset(self.default_graphs, self.named_graphs);
        }
        let (media_type, format) = if query.gives_graph() {
            self.accept.choose(GRAPHS).map(|(media_type, format)| (media_type, format.into()))?
        } else {
            self.accept.choose(SOLUTIONS)?
        };
        info.get_or_init(|| AnswerInfo { media_type, is_repeatable: query.is_repeatable() });
        let (dataset, cancellation) = (snapshot.generation.dataset()?, out.cancellation.clone());
        Ok(query.answer(dataset, Some(format), snapshot.prefixes(), &cancellation, out)?)
    }
}

/// Rejects invalid UTF-8. With replacement characters in it, a query would silently match nothing.
fn pairs(form: &[u8]) -> Result<Vec<(String, String)>, RequestError> {
    text(percent_encoding::percent_decode(form).collect())?;
    Ok(form_urlencoded::parse(form).into_owned().collect())
}

fn text(bytes: Vec<u8>) -> Result<String, RequestError> {
    String::from_utf8(bytes).map_err(|_| bad_request("the request is not in UTF-8"))
}

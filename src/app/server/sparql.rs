//! `/sparql`: the query operation of the SPARQL 1.1 protocol.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect};
use oxigraph::model::NamedNode;
use url::form_urlencoded;

use super::negotiate::{GRAPHS, HTML, SOLUTIONS, Wish, essence};
use super::pipe::{self, Output, Pipe};
use super::reply::{Reply, from_generation, header_text, mistake, plain, typed};
use super::{App, State, description};
use crate::app::service::{Refusal, Snapshot};
use crate::rdf::sparql::{self, Query};

/// A query with all that determines its answer, the generation aside.
struct Question {
    text: String,
    default_graphs: Vec<NamedNode>,
    named_graphs: Vec<NamedNode>,
    wish: Wish,
}

/// What is known of an answer once its query is parsed.
#[derive(Clone, Copy)]
struct Form {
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
                let complaint = "send application/sparql-query or application/x-www-form-urlencoded";
                return Ok(plain(StatusCode::UNSUPPORTED_MEDIA_TYPE, complaint));
            }
        }
    }
    let values = |wanted: &'static str| {
        parameters.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value)
    };
    let graphs = |name| -> Result<Vec<NamedNode>, Refusal> {
        let iris = values(name).filter(|iri| !iri.is_empty());
        iris.map(|iri| {
            NamedNode::new(iri).map_err(|cause| mistake(format!("`{name}` is not an IRI: {cause}")))
        })
        .collect()
    };
    let wish = Wish::of(&headers, values("format").next());
    let text = match values("query").collect::<Vec<_>>()[..] {
        _ if values("update").next().is_some() => return Err(sparql::Error::Update.into()),
        [text] => text.clone(),
        [] if method != Method::POST && wish.prefers(HTML) => {
            return Ok(Redirect::to("./#/query").into_response());
        }
        [] if method != Method::POST => return description::respond(&app, &headers, &wish),
        _ => return Err(mistake("give one `query`")),
    };
    let (default_graphs, named_graphs) = (graphs("default-graph-uri")?, graphs("named-graph-uri")?);
    let started = Instant::now();
    let reply = respond(&app, Question { text, default_graphs, named_graphs, wish }).await;
    app.metrics.query_took(started.elapsed());
    reply
}

async fn respond(app: &App, question: Question) -> Reply {
    let snapshot = app.latest.get()?;
    let key = question.key(&snapshot);
    if let Some((media_type, body)) = app.answers.get(&key) {
        app.metrics.cache_hit();
        return Ok(from_generation(&snapshot, typed(media_type, body)));
    }
    let form = Arc::new(OnceLock::new());
    let job = {
        let (snapshot, form) = (snapshot.clone(), form.clone());
        move |out: &mut Pipe| question.write(&snapshot, &form, out)
    };
    let output = pipe::run(&app.workers, app.options.answer_bytes, job).await?;
    let &Form { media_type, is_repeatable } = form.get().expect("the form is set before anything is written");
    if is_repeatable && let Output::Whole(body) = &output {
        app.answers.insert(key, (media_type, body.clone()));
    }
    Ok(from_generation(&snapshot, typed(media_type, output)))
}

impl Question {
    fn key(&self, snapshot: &Snapshot) -> blake3::Hash {
        let Self { text, default_graphs, named_graphs, wish: Wish { accept, format } } = self;
        let rest =
            format!("{:?}\n", (snapshot.generation.number(), default_graphs, named_graphs, accept, format));
        blake3::Hasher::new().update(rest.as_bytes()).update(text.as_bytes()).finalize()
    }

    fn write(self, snapshot: &Snapshot, form: &OnceLock<Form>, out: &mut Pipe) -> Result<(), Refusal> {
        let mut query = Query::parse(&self.text, &snapshot.prefixes)?;
        if !self.default_graphs.is_empty() || !self.named_graphs.is_empty() {
            query = query.with_dataset(self.default_graphs, self.named_graphs);
        }
        let (media_type, format) = if query.gives_graph() {
            self.wish.choose(GRAPHS).map(|(media_type, format)| (media_type, format.into()))?
        } else {
            self.wish.choose(SOLUTIONS)?
        };
        form.get_or_init(|| Form { media_type, is_repeatable: query.is_repeatable() });
        let results = snapshot.execute(&query, &out.halt)?;
        Ok(query.write(results, format, &snapshot.prefixes, out)?)
    }
}

/// A query with a byte replaced would quietly find nothing.
fn pairs(form: &[u8]) -> Result<Vec<(String, String)>, Refusal> {
    text(percent_encoding::percent_decode(form).collect())?;
    Ok(form_urlencoded::parse(form).into_owned().collect())
}

fn text(bytes: Vec<u8>) -> Result<String, Refusal> {
    String::from_utf8(bytes).map_err(|_| mistake("the request is not in UTF-8"))
}

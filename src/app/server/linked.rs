//! Linked Data: a document for each IRI, and dumps.

use std::sync::Arc;

use axum::http::{HeaderMap, Uri, header};
use axum::response::IntoResponse;
use clap::ValueEnum;
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term};
use url::form_urlencoded::byte_serialize;

use super::negotiate::{Accept, GRAPHS, HTML};
use super::page::{self, Links};
use super::reply::{
    ETag, Parameters, Reply, bad_request, from_generation, header_text, required, tagged, typed,
};
use super::{State, iris, pipe};
use crate::app::service::{Document, RequestError, Snapshot};
use crate::base::error::Result;
use crate::rdf::export::Format;
use crate::store::{self, Part};

/// `/resource?iri=…` describes anything, under a base or not.
pub async fn resource(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let (name, accept) = (required(&parameters, "iri")?, Accept::of(&headers, parameters.get("format")));
    let request = DocumentRequest { headers, accept, links: Served { root: "./".to_owned() } };
    app.ask(&app.workers, move |snapshot| request.answer(snapshot, &Document::named(snapshot, &name)?)).await
}

/// The path of an IRI under a base, whatever host the base names.
pub async fn dereference(app: State, uri: Uri, headers: HeaderMap) -> Reply {
    let (path, snapshot) = (uri.path_and_query().map_or("/", |path| path.as_str()), app.latest.get()?);
    let (host, bases) = (header_text(&headers, header::HOST), snapshot.bases().collect_vec());
    let candidates = iris::candidates(path, host, &bases, app.options.public_url.as_ref());
    let root = format!("./{}", "../".repeat(uri.path().matches('/').count().saturating_sub(1)));
    let request =
        Arc::new(DocumentRequest { accept: Accept::of(&headers, None), headers, links: Served { root } });
    let lookups: [(_, Find); 2] = [(&app.workers, by_own_iri), (&app.bulk, by_fragments)];
    for ((workers, find), iri) in lookups.into_iter().cartesian_product(candidates) {
        let request = request.clone();
        let answer = move |snapshot: &Snapshot| {
            find(snapshot, &iri)?.map(|document| request.answer(snapshot, &document)).transpose()
        };
        if let Some(response) = app.ask(workers, answer).await? {
            return Ok(response);
        }
    }
    Err(RequestError::NotFound(format!("there is no entity at {path}")))
}

type Find = fn(&Snapshot, &str) -> Result<Option<Document>>;

fn by_own_iri(snapshot: &Snapshot, iri: &str) -> Result<Option<Document>> {
    let holds_a_base = snapshot.bases().any(|base| base.split_once('#').is_some_and(|(own, _)| own == iri));
    Document::of(snapshot, (!holds_a_base).then(|| NamedNode::new_unchecked(iri).into()))
}

/// A client does not send the fragment, so finding the IRIs of a document needs a scan of the facts.
fn by_fragments(snapshot: &Snapshot, iri: &str) -> Result<Option<Document>> {
    let (own, fragments) = (NamedNode::new_unchecked(iri), snapshot.fragments()?);
    let nodes = [&own].into_iter().chain(fragments.get(iri).into_iter().flatten());
    Document::of(snapshot, nodes.cloned().map(Into::into))
}

/// The parts of a request that decide how a document is rendered.
struct DocumentRequest {
    headers: HeaderMap,
    accept: Accept,
    links: Served,
}

impl DocumentRequest {
    fn answer(&self, snapshot: &Snapshot, document: &Document) -> Reply {
        let (media_type, body) = if self.accept.prefers(HTML) {
            (HTML, page::of_document(snapshot, document, &self.links)?.into_bytes())
        } else {
            let (media_type, format) = self.accept.choose(GRAPHS)?;
            (media_type, document.to_rdf(snapshot, format)?)
        };
        Ok(from_generation(snapshot, tagged(&self.headers, media_type, body)))
    }
}

/// The links of a page on the server.
struct Served {
    root: String,
}

impl Links for Served {
    const IS_SERVED: bool = true;

    fn root(&self) -> &str {
        &self.root
    }

    fn to(&self, node: &Term) -> Option<String> {
        let name = byte_serialize(node.to_string().as_bytes()).collect::<String>();
        Some(format!("{}resource?iri={name}", self.root))
    }

    fn download(&self, node: &Term, format: Format) -> Option<String> {
        Some(format!("{}&format={}", self.to(node)?, format.name()))
    }
}

pub async fn dump(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let only = parameters.get("only").map(|part| Part::from_str(part, true));
    let only =
        only.transpose().map_err(|_| bad_request("`only` must be one of: asserted, inferred, ontology"))?;
    let (media_type, format) = Accept::of(&headers, parameters.get("format")).choose(GRAPHS)?;
    let snapshot = app.latest.get()?;
    let (number, created) = (snapshot.generation.number(), snapshot.generation.manifest().created);
    let tag = ETag::of(media_type, format!("{number} {created} {only:?}").as_bytes());
    if let Some(unmodified) = tag.unmodified(&headers) {
        return Ok(unmodified);
    }
    let source = snapshot.clone();
    let output =
        pipe::run(&app.bulk, u64::MAX, move |out| Ok(store::export(&source.generation, format, only, out)?))
            .await?;
    let file = format!("attachment; filename=\"generation-{number}.{}\"", format.extension());
    let response = ([(header::CONTENT_DISPOSITION, file)], typed(media_type, output)).into_response();
    Ok(from_generation(&snapshot, tag.mark(response)))
}

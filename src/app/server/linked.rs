//! Linked Data: a document for each IRI, and dumps.

use std::sync::Arc;

use axum::http::{HeaderMap, Uri, header};
use axum::response::IntoResponse;
use clap::ValueEnum;
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term};
use url::form_urlencoded::byte_serialize;

use super::negotiate::{GRAPHS, HTML, Wish};
use super::page::{self, Links};
use super::reply::{Parameters, Reply, Tag, from_generation, header_text, mistake, required, tagged, typed};
use super::{State, address, pipe};
use crate::app::service::{Document, Refusal, Snapshot};
use crate::rdf::export::Format;
use crate::store::{self, Part};

/// `/resource?iri=…` describes anything, under a base or not.
pub async fn resource(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let (name, wish) = (required(&parameters, "iri")?, Wish::of(&headers, parameters.get("format")));
    let asker = Asker { headers, wish, links: Served { root: "./".to_owned() } };
    app.ask(&app.workers, move |snapshot| asker.answer(snapshot, &Document::named(snapshot, &name)?)).await
}

/// The path of an IRI under a base, whatever host the base names.
pub async fn dereference(app: State, uri: Uri, headers: HeaderMap) -> Reply {
    let (path, snapshot) = (uri.path_and_query().map_or("/", |path| path.as_str()), app.latest.get()?);
    let (host, bases) = (header_text(&headers, header::HOST), snapshot.bases().collect_vec());
    let iris = address::candidates(path, host, &bases, app.options.public_url.as_ref());
    let root = format!("./{}", "../".repeat(uri.path().matches('/').count().saturating_sub(1)));
    let asker = Arc::new(Asker { wish: Wish::of(&headers, None), headers, links: Served { root } });
    let ways: [(_, Find); 2] = [(&app.workers, by_own_iri), (&app.bulk, by_fragments)];
    for ((workers, find), iri) in ways.into_iter().cartesian_product(iris) {
        let asker = asker.clone();
        let answer = move |snapshot: &Snapshot| {
            find(snapshot, &iri)?.map(|document| asker.answer(snapshot, &document)).transpose()
        };
        if let Some(response) = app.ask(workers, answer).await? {
            return Ok(response);
        }
    }
    Err(Refusal::NotFound(format!("nothing is known at {path}")))
}

type Find = fn(&Snapshot, &str) -> crate::base::error::Result<Option<Document>>;

fn by_own_iri(snapshot: &Snapshot, iri: &str) -> crate::base::error::Result<Option<Document>> {
    let holds_a_base = snapshot.bases().any(|base| base.split_once('#').is_some_and(|(own, _)| own == iri));
    Document::of(snapshot, (!holds_a_base).then(|| NamedNode::new_unchecked(iri).into()))
}

/// A client keeps an IRI's fragment to itself, so only a pass over the facts finds what it may mean.
fn by_fragments(snapshot: &Snapshot, iri: &str) -> crate::base::error::Result<Option<Document>> {
    let (own, fragments) = (NamedNode::new_unchecked(iri), snapshot.fragments()?);
    Document::of(
        snapshot,
        [&own].into_iter().chain(fragments.get(iri).into_iter().flatten()).cloned().map(Into::into),
    )
}

/// What a request says of the document that it wants.
struct Asker {
    headers: HeaderMap,
    wish: Wish,
    links: Served,
}

impl Asker {
    fn answer(&self, snapshot: &Snapshot, document: &Document) -> Reply {
        let (media_type, body) = if self.wish.prefers(HTML) {
            (HTML, page::of_document(snapshot, document, &self.links)?.into_bytes())
        } else {
            let ((media_type, format), mut body) = (self.wish.choose(GRAPHS)?, Vec::new());
            document.write(snapshot, format, &mut body)?;
            (media_type, body)
        };
        Ok(from_generation(snapshot, tagged(&self.headers, media_type, body)))
    }
}

/// The links of a page that the server gives.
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
        Some(format!("{}&format={}", self.to(node)?, format.to_possible_value()?.get_name()))
    }
}

pub async fn dump(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let only = parameters.get("only").map(|part| Part::from_str(part, true));
    let only = only.transpose().map_err(|_| mistake("`only` is one of: asserted, inferred, ontology"))?;
    let (media_type, format) = Wish::of(&headers, parameters.get("format")).choose(GRAPHS)?;
    let snapshot = app.latest.get()?;
    let (number, created) = (snapshot.generation.number(), snapshot.generation.manifest().created);
    let tag = Tag::of(media_type, format!("{number} {created} {only:?}").as_bytes());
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

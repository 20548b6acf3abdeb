//! Linked Data: a document for each IRI, and dumps.

use axum::http::{HeaderMap, Uri, header};
use axum::response::IntoResponse;
use clap::ValueEnum;
use oxigraph::model::{NamedNode, Term};
use url::form_urlencoded::byte_serialize;

use super::negotiate::{GRAPHS, HTML, Wish};
use super::page::{self, Links};
use super::reply::{Parameters, Reply, Tag, from_generation, header_text, mistake, required, tagged, typed};
use super::{App, State, address, pipe};
use crate::export::Format;
use crate::inquiry::{Document, Refusal, Snapshot};
use crate::kb::Part;

/// `/resource?iri=…` describes anything, under a base or not.
pub async fn resource(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    let (name, wish) = (required(&parameters, "iri")?, Wish::of(&headers, parameters.get("format")));
    respond(&app, headers, wish, "./".to_owned(), move |snapshot| Document::named(snapshot, &name)).await
}

/// The path of an IRI under a base, whatever host the base names.
pub async fn dereference(app: State, uri: Uri, headers: HeaderMap) -> Reply {
    let path = uri.path_and_query().map_or("/", |path| path.as_str()).to_owned();
    let root = format!("./{}", "../".repeat(uri.path().matches('/').count().saturating_sub(1)));
    let (host, public_url) = (header_text(&headers, header::HOST).to_owned(), app.options.public_url.clone());
    let wish = Wish::of(&headers, None);
    let find = move |snapshot: &Snapshot| {
        let iris =
            address::candidates(&path, &host, &snapshot.bases().collect::<Vec<_>>(), public_url.as_ref());
        locate(snapshot, &iris)?.ok_or_else(|| Refusal::NotFound(format!("nothing is known at {path}")))
    };
    respond(&app, headers, wish, root, find).await
}

fn locate(snapshot: &Snapshot, iris: &[String]) -> crate::Result<Option<Document>> {
    let has_fragments =
        |iri: &str| snapshot.bases().any(|base| base.split_once('#').is_some_and(|(own, _)| own == iri));
    for iri in iris.iter().filter(|iri| !has_fragments(iri)) {
        if let Some(document) = Document::of(snapshot, [NamedNode::new_unchecked(iri).into()])? {
            return Ok(Some(document));
        }
    }
    // A client keeps an IRI's fragment to itself, so only a pass over the facts finds what it means.
    for iri in iris {
        if let Some(nodes) = snapshot.documents()?.get(iri) {
            return Document::of(snapshot, nodes.iter().cloned());
        }
    }
    Ok(None)
}

async fn respond(
    app: &App,
    headers: HeaderMap,
    wish: Wish,
    root: String,
    find: impl FnOnce(&Snapshot) -> Result<Document, Refusal> + Send + 'static,
) -> Reply {
    let answer = move |snapshot: &Snapshot| {
        let (document, mut body) = (find(snapshot)?, Vec::new());
        let media_type = if wish.prefers(HTML) {
            body = page::of_document(snapshot, &document, &Served { root })?.into_bytes();
            HTML
        } else {
            let (media_type, format) = wish.choose(GRAPHS)?;
            document.write(snapshot, format, &mut body)?;
            media_type
        };
        Ok(from_generation(snapshot, tagged(&headers, media_type, body)))
    };
    app.ask(&app.workers, answer).await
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
        pipe::run(&app.bulk, u64::MAX, move |out| Ok(source.generation.export(format, only, out)?)).await?;
    let file = format!("attachment; filename=\"generation-{number}.{}\"", format.extension());
    let response = ([(header::CONTENT_DISPOSITION, file)], typed(media_type, output)).into_response();
    Ok(from_generation(&snapshot, tag.mark(response)))
}

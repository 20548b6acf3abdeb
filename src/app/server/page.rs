//! The HTML that the server renders: the layout of every page, and the facts of an entity.

use axum::http::HeaderMap;
use axum::response::Response;
use itertools::Itertools;
use maud::{DOCTYPE, Markup, html};
use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{NamedNode, NamedOrBlankNodeRef, Term, Triple};

use super::iris;
use super::negotiate::HTML;
use super::reply::tagged;
use crate::app::service::{Document, Entity, Snapshot, label};
use crate::base::error::Result;
use crate::rdf::export::Format;

/// The limit on the entities of a page, and on the values of one property. The RDF has them all.
const SHOWN: usize = 500;
pub const DOWNLOADS: [(Format, &str); 3] =
    [(Format::Turtle, "Turtle"), (Format::JsonLd, "JSON-LD"), (Format::NTriples, "N-Triples")];
const VIEWS: [&str; 5] = ["Status", "Query", "Search", "Classes", "Extract"];

/// The targets of a page's links, which differ between the server and a static site.
pub trait Links {
    /// Whether a server is there to answer the page's scripts.
    const IS_SERVED: bool;

    /// The relative path from the page to the site's root, ending with a slash.
    fn root(&self) -> &str;

    /// The page of a node, if it has one.
    fn to(&self, node: &Term) -> Option<String>;

    fn download(&self, node: &Term, format: Format) -> Option<String>;
}

pub async fn home(headers: HeaderMap) -> Response {
    let main =
        html! { noscript { p { "This page needs JavaScript. Programs use " code { "/sparql" } "." } } };
    tagged(&headers, HTML, layout("Knowledge channel", "./", Some("app.js"), main))
}

/// A whole page around `main`. A page with no script is static, so it has no links to the views.
pub fn layout(title: &str, root: &str, script: Option<&str>, main: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) " · ontoscrape" }
            link rel="icon" href={ (root) "-/assets/icon.svg" };
            link rel="stylesheet" href={ (root) "-/assets/base.css" };
            link rel="stylesheet" href={ (root) "-/assets/channel.css" };
            @if let Some(name) = script { script type="module" src={ (root) "-/assets/" (name) } {} }
            header {
                a.brand href=(root) { "ontoscrape" }
                nav aria-label="Views" {
                    @for name in VIEWS.iter().filter(|_| script.is_some()) {
                        a href={ (root) "#/" (name.to_lowercase()) } { (name) }
                    }
                }
            }
            main tabindex="-1" { (main) }
        }
    };
    page.into_string()
}

pub fn of_document<L: Links>(snapshot: &Snapshot, document: &Document, links: &L) -> Result<String> {
    let (page, entities) = (Page { snapshot, links }, &document.entities);
    let titles: Vec<_> =
        entities.iter().take(SHOWN).map(|entity| title(snapshot, entity.node.as_ref())).try_collect()?;
    let main = html! {
        @for (index, title) in titles.iter().enumerate() { (page.entity(&entities[index], title, index == 0)?) }
        @if entities.len() > SHOWN { p.muted { "And " (entities.len() - SHOWN) " more entities." } }
    };
    let title = titles.first().map_or("", String::as_str);
    Ok(layout(title, links.root(), L::IS_SERVED.then_some("entity.js"), main))
}

/// An entity's label, or else its short name.
pub fn title(snapshot: &Snapshot, node: NamedOrBlankNodeRef<'_>) -> Result<String> {
    Ok(label(snapshot, node)?.unwrap_or_else(|| short_name(snapshot, &node.into_owned().into())))
}

/// A prefixed name, or what follows a base, or the whole IRI.
fn short_name(snapshot: &Snapshot, term: &Term) -> String {
    let Term::NamedNode(node) = term else { return "(unnamed)".to_owned() };
    let after_base =
        || snapshot.bases().find_map(|base| node.as_str().strip_prefix(base).filter(|rest| !rest.is_empty()));
    snapshot
        .prefixes()
        .shorten(node.as_str())
        .unwrap_or_else(|| after_base().unwrap_or(node.as_str()).to_owned())
}

/// The `id` of a node's element in its page, if the node is a fragment or a blank node.
pub fn anchor(node: &Term) -> Option<String> {
    let Term::NamedNode(iri) = node else { return Some(node.to_string()) };
    Some(iri.as_str().split_once('#')?.1.to_owned()).filter(|fragment| !fragment.is_empty())
}

struct Page<'a, L> {
    snapshot: &'a Snapshot,
    links: &'a L,
}

impl<L: Links> Page<'_, L> {
    fn entity(&self, entity: &Entity, title: &str, is_first: bool) -> Result<Markup> {
        let node = Term::from(entity.node.clone());
        Ok(html! {
            article id=[anchor(&node)] {
                @if is_first { h1 { (title) } } @else { h2 { (title) } }
                @if let Term::NamedNode(iri) = &node { p.iri { code { (iri.as_str()) } (self.web_link(iri)) } }
                (self.table(&entity.facts, false)?)
                @if !entity.incoming.is_empty() { h2 { "Linked from" } (self.table(&entity.incoming, true)?) }
                @if entity.has_more_incoming { p.muted { "More entities link here. Use a query to list them all." } }
                p.row {
                    @for &(format, name) in DOWNLOADS.iter().filter(|_| is_first) {
                        @if let Some(href) = self.links.download(&node, format) { a.button href=(href) { (name) } }
                    }
                }
            }
        })
    }

    fn table(&self, facts: &[Triple], is_incoming: bool) -> Result<Markup> {
        Ok(html! {
            dl.facts {
                @for facts in facts.chunk_by(|one, other| one.predicate == other.predicate) {
                    @let property = Term::from(facts[0].predicate.clone());
                    @let is_type = facts[0].predicate == rdf::TYPE;
                    @let name = if is_type { "type".to_owned() } else { short_name(self.snapshot, &property) };
                    div {
                        dt { (self.link(&property, &name)) @if is_incoming { " " span.muted { "of" } } }
                        @for fact in facts.iter().take(SHOWN) { (self.fact(fact, is_incoming)?) }
                        @if facts.len() > SHOWN { dd.muted { "and " (facts.len() - SHOWN) " more" } }
                    }
                }
            }
        })
    }

    fn fact(&self, fact: &Triple, is_incoming: bool) -> Result<Markup> {
        let Triple { subject, predicate, object } = fact;
        let value = if is_incoming { &subject.clone().into() } else { object };
        Ok(html! {
            dd {
                span.value { (self.value(value)?) }
                @if self.snapshot.is_inferred(fact)? { span.badge.inferred { "inferred" } }
                @if L::IS_SERVED {
                    button.why aria-expanded="false" data-s=(subject) data-p=(predicate) data-o=(object) { "why" }
                }
            }
        })
    }

    fn value(&self, value: &Term) -> Result<Markup> {
        Ok(match value {
            Term::Literal(literal) => {
                let datatype = Some(literal.datatype()).filter(|&datatype| datatype != xsd::STRING);
                let datatype = || datatype.map(|datatype| self.snapshot.prefixes().show(datatype.into()));
                let note = literal.language().map(str::to_owned).or_else(datatype).unwrap_or_default();
                html! { bdi { (literal.value()) } " " small { (note) } }
            }
            Term::NamedNode(node) => {
                html! { (self.link(value, &title(self.snapshot, node.into())?)) (self.web_link(node)) }
            }
            Term::BlankNode(node) => self.link(value, &title(self.snapshot, node.into())?),
        })
    }

    fn link(&self, node: &Term, name: &str) -> Markup {
        let name = html! { bdi { (name) } };
        html! { @if let Some(href) = self.links.to(node) { a href=(href) { (name) } } @else { (name) } }
    }

    /// An external link, only for an `http` or `https` IRI that is under no mapping's base and has no prefix.
    fn web_link(&self, node: &NamedNode) -> Markup {
        let iri = node.as_str();
        let is_name = self.snapshot.bases().any(|base| iri.starts_with(base))
            || self.snapshot.prefixes().split(iri).is_some();
        html! {
            @if !is_name && iris::split(iri).is_some() {
                " " a href=(iri) rel="noreferrer nofollow" aria-label="Open on the web" { "↗" }
            }
        }
    }
}

//! The HTML that is written on the server: the frame of every page, and an entity's facts.

use std::fmt::Write;

use axum::http::HeaderMap;
use axum::response::Response;
use htmlize::{escape_attribute as attribute, escape_text as text};
use itertools::Itertools;
use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{NamedOrBlankNodeRef, Term, Triple};

use super::address;
use super::negotiate::HTML;
use super::reply::tagged;
use crate::app::service::{Document, Entity, Fact, Snapshot, label};
use crate::base::error::Result;
use crate::rdf::export::Format;

/// A page shows so many values of one property, and so many entities. The RDF has them all.
const SHOWN: usize = 500;
pub const DOWNLOADS: [(Format, &str); 3] =
    [(Format::Turtle, "Turtle"), (Format::JsonLd, "JSON-LD"), (Format::NTriples, "N-Triples")];
const VIEWS: [(&str, &str); 5] = [
    ("status", "Status"),
    ("query", "Query"),
    ("search", "Search"),
    ("classes", "Classes"),
    ("extract", "Extract"),
];

/// Where a page's links lead: that differs between the server and a static site.
pub trait Links {
    /// Whether a server is there to answer the page's scripts.
    const IS_SERVED: bool;

    /// The way from the page to the top, ending with a slash.
    fn root(&self) -> &str;

    /// The page of a node, if it has one.
    fn to(&self, node: &Term) -> Option<String>;

    fn download(&self, node: &Term, format: Format) -> Option<String>;
}

pub async fn home(headers: HeaderMap) -> Response {
    let main = "<noscript><p>This page needs JavaScript. Programs use <code>/sparql</code>.</p></noscript>";
    tagged(&headers, HTML, frame("Knowledge channel", "./", Some("app.js"), main))
}

/// Without a script, the page has no views to lead to. `main` is HTML.
pub fn frame(title: &str, root: &str, script: Option<&str>, main: &str) -> String {
    let views = VIEWS.iter().filter(|_| script.is_some());
    let views = views.map(|(view, name)| format!(r#"<a href="{root}#/{view}">{name}</a>"#)).join("");
    let script = script.map(|name| format!(r#"<script type="module" src="{root}-/assets/{name}"></script>"#));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · ontoscrape</title>
<link rel="icon" href="{root}-/assets/icon.svg">
<link rel="stylesheet" href="{root}-/assets/base.css">
<link rel="stylesheet" href="{root}-/assets/channel.css">
{script}
<header><a class="brand" href="{root}">ontoscrape</a><nav aria-label="Views">{views}</nav></header>
<main tabindex="-1">{main}</main>
</html>
"#,
        title = text(title),
        script = script.unwrap_or_default(),
    )
}

pub fn of_document<L: Links>(snapshot: &Snapshot, document: &Document, links: &L) -> Result<String> {
    let mut page = Page { snapshot, links, html: String::new() };
    let mut titles = Vec::new();
    for entity in document.entities.iter().take(SHOWN) {
        titles.push(page.entity(entity, titles.is_empty())?);
    }
    if document.entities.len() > SHOWN {
        page.push(format_args!(
            "<p class=\"muted\">And {} more entities.</p>",
            document.entities.len() - SHOWN
        ));
    }
    Ok(frame(
        titles.first().map_or("", String::as_str),
        links.root(),
        L::IS_SERVED.then_some("entity.js"),
        &page.html,
    ))
}

/// What an entity is called: its label, or else its IRI.
pub fn title(snapshot: &Snapshot, node: NamedOrBlankNodeRef<'_>) -> Result<String> {
    Ok(label(snapshot, node)?.unwrap_or_else(|| short_name(snapshot, &node.into_owned().into())))
}

/// A prefixed name, or what follows a base, or the whole IRI.
fn short_name(snapshot: &Snapshot, term: &Term) -> String {
    let Term::NamedNode(node) = term else { return "(unnamed)".to_owned() };
    let after_base =
        || snapshot.bases().find_map(|base| node.as_str().strip_prefix(base).filter(|rest| !rest.is_empty()));
    snapshot
        .prefixes
        .shorten(node.as_str())
        .unwrap_or_else(|| after_base().unwrap_or(node.as_str()).to_owned())
}

/// The fragment that leads to a node within its page.
pub fn anchor(node: &Term) -> String {
    match node {
        Term::NamedNode(node) => node.as_str().split_once('#').unwrap_or_default().1.to_owned(),
        other => other.to_string(),
    }
}

struct Page<'a, L> {
    snapshot: &'a Snapshot,
    links: &'a L,
    html: String,
}

impl<L: Links> Page<'_, L> {
    fn push(&mut self, html: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.html.write_fmt(html);
    }

    /// Gives the entity's title.
    fn entity(&mut self, entity: &Entity, is_first: bool) -> Result<String> {
        let (node, title) = (Term::from(entity.node.clone()), title(self.snapshot, entity.node.as_ref())?);
        let heading = if is_first { "h1" } else { "h2" };
        let id =
            Some(anchor(&node)).filter(|id| !id.is_empty()).map(|id| format!(" id=\"{}\"", attribute(id)));
        self.push(format_args!("<article{}><{heading}>{}</{heading}>", id.unwrap_or_default(), text(&title)));
        if let Term::NamedNode(iri) = &node {
            self.push(format_args!(
                "<p class=\"iri\"><code>{}</code>{}</p>",
                text(iri.as_str()),
                self.outward(&node)
            ));
        }
        self.table(&entity.facts, false)?;
        if !entity.incoming.is_empty() {
            self.push(format_args!("<h2>Linked from</h2>"));
            self.table(&entity.incoming, true)?;
        }
        if entity.has_more_incoming {
            self.push(format_args!(
                "<p class=\"muted\">More link here than these; a query finds them all.</p>"
            ));
        }
        let downloads = DOWNLOADS.iter().filter(|_| is_first).filter_map(|&(format, name)| {
            Some(format!(
                "<a class=\"button\" href=\"{}\">{name}</a>",
                attribute(self.links.download(&node, format)?)
            ))
        });
        let downloads = downloads.collect::<String>();
        self.push(format_args!("<p class=\"row\">{downloads}</p></article>"));
        Ok(title)
    }

    fn table(&mut self, facts: &[Triple], is_incoming: bool) -> Result<()> {
        self.push(format_args!("<dl class=\"facts\">"));
        for facts in facts.chunk_by(|one, other| one.predicate == other.predicate) {
            let property = Term::from(facts[0].predicate.clone());
            let name = if facts[0].predicate == rdf::TYPE {
                "type".to_owned()
            } else {
                short_name(self.snapshot, &property)
            };
            let of = if is_incoming { " <span class=\"muted\">of</span>" } else { "" };
            self.push(format_args!("<div><dt>{}{of}</dt>", self.link(&property, &name)));
            for triple in facts.iter().take(SHOWN) {
                let value = if is_incoming { triple.subject.clone().into() } else { triple.object.clone() };
                self.value(&Fact::of(self.snapshot, triple)?, &value)?;
            }
            if facts.len() > SHOWN {
                self.push(format_args!("<dd class=\"muted\">and {} more</dd>", facts.len() - SHOWN));
            }
            self.push(format_args!("</div>"));
        }
        self.push(format_args!("</dl>"));
        Ok(())
    }

    fn value(&mut self, fact: &Fact<'_>, value: &Term) -> Result<()> {
        let shown = match value {
            Term::Literal(literal) => {
                let datatype = Some(literal.datatype()).filter(|&datatype| datatype != xsd::STRING);
                let datatype = || datatype.map(|datatype| self.snapshot.prefixes.show(datatype.into()));
                let kind = literal.language().map(str::to_owned).or_else(datatype).unwrap_or_default();
                format!("<bdi>{}</bdi> <small>{}</small>", text(literal.value()), text(kind))
            }
            Term::NamedNode(node) => {
                self.link(value, &title(self.snapshot, node.into())?) + &self.outward(value)
            }
            Term::BlankNode(node) => self.link(value, &title(self.snapshot, node.into())?),
        };
        let mark = if fact.is_inferred { "<span class=\"badge inferred\">inferred</span>" } else { "" };
        self.push(format_args!("<dd><span class=\"value\">{shown}</span>{mark}"));
        if L::IS_SERVED {
            let Triple { subject, predicate, object } = fact.triple;
            let [s, p, o] = [subject.to_string(), predicate.to_string(), object.to_string()].map(attribute);
            self.push(format_args!(
                r#"<button class="why" aria-expanded="false" data-s="{s}" data-p="{p}" data-o="{o}">why</button>"#
            ));
        }
        self.push(format_args!("</dd>"));
        Ok(())
    }

    fn link(&self, node: &Term, name: &str) -> String {
        let name = format!("<bdi>{}</bdi>", text(name));
        self.links
            .to(node)
            .map_or_else(|| name.clone(), |href| format!("<a href=\"{}\">{name}</a>", attribute(href)))
    }

    /// A link out to the web. No other scheme is ever live, and nor is what a mapping or a vocabulary names.
    fn outward(&self, node: &Term) -> String {
        let Term::NamedNode(node) = node else { return String::new() };
        let iri = node.as_str();
        let is_name = self.snapshot.bases().any(|base| iri.starts_with(base))
            || self.snapshot.prefixes.split(iri).is_some();
        if is_name || address::split(iri).is_none() {
            return String::new();
        }
        format!(
            r#" <a href="{}" rel="noreferrer nofollow" aria-label="Open on the web">↗</a>"#,
            attribute(iri)
        )
    }
}

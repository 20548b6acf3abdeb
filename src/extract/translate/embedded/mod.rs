//! Turns a page's embedded data into triples that are safe to store beside a mapping's own.
//!
//! The wrapper gives every syntax as JSON-LD. `context` makes it self-contained, Oxigraph parses it,
//! `terms` cleans each triple, `axioms` finds those to drop, `mint` replaces blank nodes with IRIs,
//! and `ranges` types the values.

mod axioms;
mod context;
mod mint;
mod ranges;
mod terms;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfParser};
use oxigraph::model::vocab::rdf;
use oxigraph::model::{Term, TermRef, Triple};
use rustc_hash::FxHashSet;
use url::Url;

use crate::base::iri;
use crate::base::value::Locale;
use crate::extract::wrapper::embedded::vocabulary::is_same_class;
use crate::extract::wrapper::embedded::{Block, Embedded};

/// How a page's data is translated.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The page's address.
    pub page: &'a str,
    /// What its links resolve against.
    pub base: &'a Url,
    pub language: Option<&'a Locale>,
    /// The namespace for items that have no id.
    pub mint_base: &'a str,
    /// The form of schema.org's namespace to write, with `http` or `https`.
    pub schema_namespace: &'a str,
    /// Whether the page may state RDFS and OWL axioms.
    pub axioms: bool,
    /// If not empty, only items of these classes are kept, with all that they refer to.
    pub types: &'a [String],
}

/// The page's triples, the problems met in translating them, and the number of axioms left out.
///
/// There are no blank nodes among the triples. The problems do not repeat `embedded.problems`.
pub fn triples(embedded: &Embedded, options: &Options) -> (Vec<Triple>, Vec<String>, usize) {
    let mut stated = IndexSet::new();
    let mut problems = Vec::new();
    for block in &embedded.blocks {
        let mut causes = Vec::new();
        stated.extend(parse(block, options, &mut causes));
        problems.extend(causes.iter().map(|cause| format!("{}: {cause}", block.syntax.name())));
    }
    let mut triples = Vec::from_iter(stated);
    if !options.types.is_empty() {
        keep_reached(&mut triples, options.types);
    }
    let before = triples.len();
    triples.retain(|triple| options.axioms || !axioms::is_axiom(triple));
    let skipped = before - triples.len();
    mint::name_blank_nodes(&mut triples, options);
    ranges::apply(&mut triples, options.language);
    (triples, problems.into_iter().unique().collect(), skipped)
}

fn parse(block: &Block, options: &Options, problems: &mut Vec<String>) -> Vec<Triple> {
    let Some(document) = context::self_contained(&block.json, options.page, problems) else {
        return Vec::new();
    };
    let format = RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() };
    // A strict parser silently drops a node with an invalid IRI. A lenient one lets us fix it.
    let parser = RdfParser::from_format(format).lenient().rename_blank_nodes();
    let base = iri::resolve(options.base, "").unwrap_or_default();
    let parser = parser.clone().with_base_iri(base).unwrap_or(parser);
    let text = document.to_string();
    let results = parser.for_slice(&text).map(|quad| {
        // Drop the graph name, so that a page cannot write to other graphs.
        terms::clean(quad.map_err(|error| error.to_string())?.into(), options)
    });
    results.filter_map(|result| result.map_err(|cause| problems.push(cause)).ok()?).collect()
}

/// Keeps what is said about items of the given classes, and about all that they lead to.
fn keep_reached(triples: &mut Vec<Triple>, classes: &[String]) {
    let by_subject = triples.iter().into_group_map_by(|triple| TermRef::from(triple.subject.as_ref()));
    let is_wanted = |triple: &&Triple| match &triple.object {
        Term::NamedNode(class) if triple.predicate == rdf::TYPE => {
            classes.iter().any(|wanted| is_same_class(wanted, class.as_str()))
        }
        _ => false,
    };
    let items = triples.iter().filter(is_wanted);
    let mut pending = items.map(|triple| TermRef::from(triple.subject.as_ref())).collect_vec();
    let mut reached = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if let Some(said) = by_subject.get(&node).filter(|_| reached.insert(node.into_owned())) {
            pending.extend(said.iter().map(|triple| triple.object.as_ref()));
        }
    }
    triples.retain(|triple| reached.contains(&Term::from(triple.subject.clone())));
}

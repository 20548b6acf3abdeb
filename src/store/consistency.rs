//! The `verify` command: finds damaged files, contradictions, and values that the ontology requires but no page gives.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use oxigraph::model::{GraphName, NamedOrBlankNode};
use serde::Serialize;

use super::{Generation, KnowledgeBase, violation};
use crate::base::error::{Damage, Error, Result, Violation};
use crate::extract::source::Archive;

/// The result of [`Generation::verify`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The files that are missing, or are not as they were written.
    pub damaged: Vec<String>,
    /// Facts that cannot all be true.
    pub contradictions: Vec<Violation>,
    /// Values that the ontology says exist, and that are not known.
    pub unmet: Vec<Unmet>,
}

/// An individual that lacks what every member of its class has. Terms have prefixed names.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Unmet {
    /// The individual that has too few values.
    pub individual: String,
    /// The class whose axiom it is.
    pub class: String,
    /// The property that needs a value.
    pub property: String,
    /// The class or datatype that the value must have.
    pub filler: Option<String>,
    /// How many values the axiom asks for.
    pub wanted: u64,
    /// How many are known.
    pub found: u64,
    /// A graph that describes the individual.
    pub source: Option<String>,
}

impl Verdict {
    /// Whether there is nothing to report.
    pub fn is_clean(&self) -> bool {
        self.damaged.is_empty() && self.contradictions.is_empty() && self.unmet.is_empty()
    }
}

/// Reads every file of every generation, and every archived page.
fn damaged_files(kb: &KnowledgeBase) -> Result<Vec<String>> {
    let (mut found, mut seen) = (Archive::damaged(kb.path()), HashSet::new());
    for number in kb.numbers()? {
        // Generations share most of their files, which are read once.
        let is_new = |path: &Path| file_id::get_file_id(path).map_or(true, |file| seen.insert(file));
        match kb.generation(number) {
            Ok(generation) => found.extend(generation.damage(is_new).into_iter().map(|(damage, _)| damage)),
            Err(Error::NoGeneration { .. }) => {}
            Err(error) => found.push(Damage::of(error, &kb.generation_path(number))),
        }
    }
    Ok(found.iter().map(Damage::to_string).collect())
}

/// Checks the files of the knowledge base, and every fact against the ontology.
pub fn verify(generation: &Generation) -> Result<Verdict> {
    let mut verdict = Verdict { damaged: damaged_files(&generation.kb)?, ..Verdict::default() };
    // Facts cannot be checked in damaged files.
    if !verdict.damaged.is_empty() && generation.check().is_err() {
        return Ok(verdict);
    }
    let (mut reasoner, index, prefixes) =
        (generation.reasoner()?, generation.index()?, generation.prefixes());
    for contradiction in reasoner.all_contradictions()? {
        verdict.contradictions.push(violation(&mut reasoner, index, prefixes, &contradiction)?.0);
    }
    for expectation in reasoner.unmet_expectations()? {
        let subject = NamedOrBlankNode::try_from(expectation.individual.clone()).ok();
        let quads = subject
            .iter()
            .flat_map(|subject| index.quads_for_pattern(Some(subject.as_ref()), None, None, None));
        let source = quads.flatten().find_map(|quad| match quad.graph_name {
            GraphName::NamedNode(graph) => Some(graph.into_string()),
            _ => None,
        });
        let [individual, class, property] =
            [&expectation.individual, &expectation.class, &expectation.property]
                .map(|term| prefixes.show(term.as_ref()));
        let filler = expectation.filler.map(|filler| prefixes.show(filler.as_ref()));
        verdict.unmet.push(Unmet {
            individual,
            class,
            property,
            filler,
            wanted: expectation.wanted,
            found: expectation.found,
            source,
        });
    }
    Ok(verdict)
}

impl fmt::Display for Unmet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { individual, class, property, wanted, found, .. } = self;
        let filler = self.filler.as_ref().map_or_else(String::new, |filler| format!(" of type {filler}"));
        match (wanted, found) {
            (1, _) => write!(out, "each {class} has a {property}{filler}, and {individual} has none"),
            _ => write!(
                out,
                "each {class} has at least {wanted} of {property}{filler}, and {individual} has {found}"
            ),
        }?;
        self.source.iter().try_for_each(|source| write!(out, "\n    from {source}"))
    }
}

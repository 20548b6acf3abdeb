//! Finds the label of an entity, and searches for entities by label.

use icu_normalizer::DecomposingNormalizerBorrowed;
use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, NamedNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, Term, Triple};
use serde::Serialize;

use super::Snapshot;
use crate::base::error::Result;
use crate::base::iri;

/// A property with one of these local names gives a label, in any vocabulary. The first is best.
const LABELS: [&str; 7] = ["prefLabel", "label", "name", "title", "headline", "fullName", "altLabel"];
/// The limit on an entity's facts that are searched for its label.
const FACTS_SEARCHED: usize = 500;

fn rank(property: &str) -> Option<usize> {
    LABELS.iter().position(|name| name.eq_ignore_ascii_case(iri::local_name(property)))
}

/// An entity's best label: by property, and then in English or no language before any other.
pub fn label(snapshot: &Snapshot, entity: NamedOrBlankNodeRef<'_>) -> Result<Option<String>> {
    let labels = snapshot.facts(Some(entity), None, None)?.take(FACTS_SEARCHED).filter_map_ok(|fact| {
        let Term::Literal(text) = fact.object else { return None };
        let is_foreign = text.language().is_some_and(|language| !language.starts_with("en"));
        Some((rank(fact.predicate.as_str())?, is_foreign, text.destruct().0))
    });
    Ok(labels.process_results(|labels| labels.min())?.map(|(.., text)| text))
}

/// An entity that a search found.
#[derive(Serialize)]
pub struct Match {
    pub iri: String,
    /// The IRI, with a prefix if one fits.
    pub name: String,
    pub label: String,
    pub classes: Vec<String>,
}

/// The search index: for each label, its folded form, its text and its entity.
pub struct Labels(Vec<(String, String, NamedNode)>);

impl Labels {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let mut labels = Vec::new();
        let properties = snapshot.statistics()?.predicates();
        for (property, _) in properties.filter(|(property, _)| rank(property).is_some()) {
            for fact in snapshot.facts(None, Some(NamedNodeRef::new_unchecked(property)), None)? {
                let Triple { subject, object, .. } = fact?;
                if let (NamedOrBlankNode::NamedNode(entity), Term::Literal(text)) = (subject, object) {
                    labels.push((fold(text.value()), text.destruct().0, entity));
                }
            }
        }
        Ok(Self(labels))
    }

    /// Labels that start with the words come first, and then the short ones.
    pub fn search(&self, snapshot: &Snapshot, words: &str, limit: usize) -> Result<Vec<Match>> {
        let phrase = fold(words.trim());
        let words: Vec<&str> = phrase.split_whitespace().unique().collect();
        let found = self.0.iter().filter(|(folded, ..)| words.iter().all(|word| folded.contains(word)));
        let best = found.sorted_by_key(|(folded, ..)| (!folded.starts_with(&phrase), folded.len(), folded));
        let matches = best.unique_by(|(.., entity)| entity).take(limit).map(|(_, label, entity)| {
            let classes = snapshot.facts(Some(entity.into()), Some(rdf::TYPE), None)?;
            let classes = classes.filter_ok(|fact| fact.object.is_named_node());
            Ok(Match {
                iri: entity.as_str().to_owned(),
                name: snapshot.prefixes().show(entity.into()),
                label: label.clone(),
                classes: classes
                    .map_ok(|fact| snapshot.prefixes().show(fact.object.as_ref()))
                    .collect::<Result<_>>()?,
            })
        });
        matches.collect()
    }
}

/// Removes differences of case and accents.
fn fold(text: &str) -> String {
    let is_accent = |character: &char| ('\u{300}'..='\u{36F}').contains(character);
    let decomposed = DecomposingNormalizerBorrowed::new_nfkd().normalize(text);
    decomposed.chars().filter(|character| !is_accent(character)).flat_map(char::to_lowercase).collect()
}

//! Finds misspelt properties and classes, which make a query match nothing without an error.

use std::cell::OnceCell;

use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNodeRef};

use super::parse::declarations;
use super::tokens::{TokenKind, tokens};
use crate::base::hint;
use crate::base::prefixes::Prefixes;
use crate::rdf::index::Index;

/// The most names that are checked. A generated query may have any number.
const NAMES_CHECKED: usize = 100;

/// A hint for each prefixed name that the store never mentions, and that is close to one in use.
pub fn misspellings(text: &str, index: &Index, predefined: &Prefixes) -> Vec<String> {
    let (declared, in_use) = (declarations(text), OnceCell::new());
    // The template of a CONSTRUCT may introduce new terms.
    let has_template = tokens(text).any(|token| token.is_any(&["CONSTRUCT"]));
    let pattern = tokens(text).skip_while(|token| has_template && !token.is_any(&["WHERE"]));
    let names =
        pattern.filter(|token| token.kind == TokenKind::Name).map(|token| token.text.trim_end_matches('.'));
    let hint = |name: &str| {
        let (prefix, local) = name.split_once(':').filter(|(_, local)| !local.is_empty())?;
        let namespace = declared.get(prefix).or(predefined.get(prefix))?;
        let iri = [namespace, local].concat();
        let node = NamedNodeRef::new(&iri).ok()?;
        let places =
            [(None, Some(node), None), (None, None, Some(node.into())), (Some(node.into()), None, None)];
        let is_unknown = itertools::iproduct!([Some(GraphNameRef::DefaultGraph), None], places)
            .all(|(graph, (s, p, o))| index.quads_for_pattern(s, p, o, graph).next().is_none());
        let in_use = is_unknown.then(|| in_use.get_or_init(|| index.vocabulary().unwrap_or_default()))?;
        let near =
            hint::nearest(local, in_use.iter().filter_map(|iri| iri.as_str().strip_prefix(namespace)))?;
        Some(format!("the knowledge base has no `{name}`; did you mean `{prefix}:{near}`?"))
    };
    names.unique().take(NAMES_CHECKED).filter_map(hint).collect()
}

//! Merges several `FROM` graphs. Oxigraph would match a triple once for each graph that has it.

use std::mem::take;

use itertools::Itertools;
use oxigraph::model::BlankNode;
use oxigraph::sparql::QueryTripleIter;
use rustc_hash::FxHashSet;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression};
use spargebra::term::TriplePattern;

use super::algebra::{Node, filter, hidden_variable, join};

/// Drops a graph that is listed twice, and tells whether the default graph is made of several.
pub fn prepare(query: &mut Query) -> bool {
    let Some(from) = query.dataset_mut() else {
        return false;
    };
    for graphs in from.named.iter_mut().chain([&mut from.default]) {
        *graphs = take(graphs).into_iter().unique().collect();
    }
    from.default.len() > 1
}

/// Rewrites each triple pattern of the default graph so that it matches a triple only once.
pub fn rewrite(pattern: &mut GraphPattern) {
    match pattern {
        GraphPattern::Graph { .. } => {}
        GraphPattern::Bgp { patterns } => {
            *pattern = take(patterns).into_iter().map(once).reduce(join).unwrap_or_default();
        }
        // Oxigraph's other paths already give each pair of nodes once.
        GraphPattern::Path {
            subject,
            path: PropertyPathExpression::NegatedPropertySet(excluded),
            object,
        } => {
            let predicate = hidden_variable("predicate", BlankNode::default().as_str());
            let excluded = excluded.drain(..).map(Expression::from).collect();
            let is_excluded = Expression::In(Box::new(predicate.clone().into()), excluded);
            let triple = TriplePattern {
                subject: subject.clone(),
                predicate: predicate.into(),
                object: object.clone(),
            };
            *pattern = filter(once(triple), Expression::Not(Box::new(is_excluded)));
        }
        _ => Node::Pattern(pattern).patterns().into_iter().for_each(rewrite),
    }
}

fn once(triple: TriplePattern) -> GraphPattern {
    let patterns = vec![triple];
    GraphPattern::Distinct { inner: Box::new(GraphPattern::Bgp { patterns }) }
}

/// Each triple once, for `DESCRIBE`, which reads the graphs without a pattern.
pub fn distinct(triples: QueryTripleIter<'_>) -> QueryTripleIter<'_> {
    let mut seen = FxHashSet::default();
    QueryTripleIter::new(triples.filter(move |triple| match triple {
        Ok(triple) => seen.insert(triple.clone()),
        Err(_) => true,
    }))
}

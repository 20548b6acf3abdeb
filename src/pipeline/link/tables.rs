//! Reads the two sets of entities into tables of strings, and maps the tables' rows back to entities.

use itertools::Itertools;
use oxigraph::model::{NamedOrBlankNode, Term};
use oxigraph::sparql::QueryResults;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Link;
use super::linkage::{Comparison, Linkage};
use super::matcher::{Column, Pair, Scored, ValueKind};
use super::set::{Aliases, EntitySet};
use crate::base::error::{Error, Result};
use crate::base::vocab::owl;
use crate::base::{hint, iri};
use crate::extract::wrapper;
use crate::rdf::sparql::{Dataset, Query};
use crate::store::Grounds;

const SIDES: [&str; 2] = ["left", "right"];

/// The `?entity` and `?value` of each solution of a pattern.
type Solutions = Vec<(NamedOrBlankNode, Option<Term>)>;

pub struct Tables {
    pub sets: [EntitySet; 2],
    pub columns: Vec<Column>,
    labels: Vec<String>,
    /// For each left row, the right row that is the same entity.
    self_rows: Vec<Option<usize>>,
}

impl Tables {
    pub fn read(linkage: &Linkage, dataset: Dataset<'_>, notes: &mut Vec<String>) -> Result<Self> {
        let of_path = |path: &String| format!("?entity ({path}) ?value");
        let paths = linkage.comparisons.iter().flat_map(|comparison| &comparison.paths);
        let same_as = format!("?entity {} ?value FILTER(?entity != ?value)", owl::SAME_AS);
        let patterns = paths.map(of_path).chain(linkage.sides.clone()).chain([same_as.clone()]);
        let solve = |pattern: String| Ok((pattern.clone(), solve(&pattern, linkage, dataset)?));
        let solutions: FxHashMap<String, Solutions> =
            patterns.unique().collect_vec().into_par_iter().map(solve).collect::<Result<_>>()?;

        let mut aliases = Aliases::default();
        for (name, other) in &solutions[&same_as] {
            let other = other.clone().and_then(|other| NamedOrBlankNode::try_from(other).ok());
            aliases.entry(name.clone()).or_default().extend(other);
        }
        let sets = linkage.sides.each_ref().map(|side| {
            EntitySet::new(solutions[side].iter().map(|(entity, _)| entity.clone()).collect(), &aliases)
        });
        if let Some(side) = sets.iter().position(|set| set.len() == 0) {
            let pattern = linkage.sides[side].split_whitespace().join(" ");
            return Err(Error::Failed(format!(
                "the store has no entity for `{}`: nothing matches {pattern}",
                SIDES[side]
            )));
        }
        let mut columns = Vec::new();
        for comparison in &linkage.comparisons {
            let [left, right] = [0, 1]
                .map(|side| values(&sets[side], &solutions[&of_path(&comparison.paths[side])], comparison));
            let sides = [left?, right?];
            let no_value = |place: &str, side: usize| {
                let (path, line) = (&comparison.paths[side], comparison.line);
                format!("no entity on {place} has a value for `{path}` (line {line})")
            };
            match sides.each_ref().map(|side| side.iter().all(Vec::is_empty)) {
                [true, true] => return Err(Error::Failed(no_value("either side", 0))),
                [true, false] => notes.push(no_value("the left", 0)),
                [false, true] => notes.push(no_value("the right", 1)),
                [false, false] => {}
            }
            let kind = comparison.kind.unwrap_or_else(|| ValueKind::infer(&sides));
            columns.push(Column { kind, weight: comparison.weight, sides });
        }
        if columns.iter().all(|column| column.sides.iter().any(|side| side.iter().all(Vec::is_empty))) {
            return Err(Error::Failed(format!("there is nothing to compare: {}", notes.join("; "))));
        }
        let labels = linkage.comparisons.iter().map(|one| one.paths.iter().dedup().join(" ~ ")).collect();
        // An entity that other links have put on both sides stays a candidate pair, to block its competitors.
        let is_self = |name| linkage.is_within_one_set() || !aliases.contains_key(name);
        let self_rows =
            sets[0].names.iter().map(|name| sets[1].row(name).filter(|_| is_self(name))).collect();
        Ok(Self { sets, columns, labels, self_rows })
    }

    pub fn names(&self, pair: Pair) -> [&NamedOrBlankNode; 2] {
        [0, 1].map(|side| &self.sets[side].names[pair[side]])
    }

    /// Whether the pair is an entity with itself.
    pub fn is_self_pair(&self, [left, right]: Pair) -> bool {
        self.self_rows[left] == Some(right)
    }

    /// The rows of two entities, given in either order.
    pub fn pair(&self, one: &NamedOrBlankNode, other: &NamedOrBlankNode) -> Option<Pair> {
        let rows = |left, right| Some([self.sets[0].row(left)?, self.sets[1].row(right)?]);
        rows(one, other).or_else(|| rows(other, one))
    }

    /// The pair with its sides swapped, if both entities are in both sets.
    pub fn mirrored(&self, pair: Pair) -> Pair {
        let [left, right] = self.names(pair);
        self.pair(right, left).unwrap_or(pair)
    }

    /// The same result for a pair and for its mirror image.
    pub fn canonical(&self, pair: Pair) -> Pair {
        pair.min(self.mirrored(pair))
    }

    pub fn to_link(&self, scored: &Scored) -> Link {
        const VALUES_SHOWN: usize = 8;
        let [left, right] =
            self.names(scored.pair).map(|name| name.to_string().trim_matches(['<', '>']).to_owned());
        let compared = self.columns.iter().zip(&self.labels).map(|(column, label)| {
            let [left, right] = [0, 1].map(|side| match &column.sides[side][scored.pair[side]][..] {
                [] => "nothing".to_owned(),
                values => values.iter().take(VALUES_SHOWN).map(|value| hint::quote(value)).join(", "),
            });
            format!("{label}: {left} and {right}")
        });
        let score = (scored.score * 1e3).round() / 1e3;
        Link { left, right, grounds: Grounds { score, compared: compared.collect() } }
    }
}

fn solve(pattern: &str, linkage: &Linkage, dataset: Dataset<'_>) -> Result<Solutions> {
    let query = Query::parse(&format!("SELECT ?entity ?value {{ {pattern}\n}}"), &linkage.prefixes)?;
    let QueryResults::Solutions(solutions) = query.execute(dataset)? else { return Ok(Vec::new()) };
    let rows =
        solutions.filter_map_ok(|row| Some((row.get(0)?.clone().try_into().ok()?, row.get(1).cloned())));
    rows.try_collect().map_err(|cause| Error::Failed(format!("the pattern `{pattern}` failed: {cause}")))
}

/// Each row's values, after the comparison's steps. An IRI is compared by its local name.
fn values(set: &EntitySet, solutions: &Solutions, comparison: &Comparison) -> Result<Vec<Vec<String>>> {
    let mut rows = vec![Vec::new(); set.len()];
    for (entity, value) in solutions {
        let Some(row) = set.row(entity) else { continue };
        rows[row].push(match value {
            Some(Term::Literal(literal)) => literal.value().to_owned(),
            Some(Term::NamedNode(node)) => {
                let name = iri::local_name(node.as_str().trim_end_matches('/'));
                percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned()
            }
            _ => continue,
        });
    }
    let transformed =
        rows.into_iter().map(|row| wrapper::apply_steps(&comparison.steps, row.into_iter().sorted().dedup()));
    transformed
        .try_collect()
        .map_err(|cause| Error::Failed(format!("the steps on line {} failed: {cause}", comparison.line)))
}

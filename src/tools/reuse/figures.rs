//! The recorded accuracy figures of one mapping, and its reusability stars.

use std::fmt;

use itertools::Itertools;
use oxigraph::model::{Literal, Term};
use oxigraph::sparql::{QueryResults, QuerySolution};
use serde::Serialize;

use crate::base::error::QueryError;
use crate::base::error::Result;
use crate::base::hint::printable;
use crate::base::prefixes::Prefixes;
use crate::base::vocab::{DQV, own};
use crate::rdf::index::Index;
use crate::rdf::sparql::Query;
use crate::store::{Generation, MappingEntry};
use crate::tools::assessment;

/// How reliable a mapping was on one data set.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// `f1`, or after a repair `fittedShare`.
    pub metric: String,
    /// From 0 to 1.
    pub value: f64,
    /// What the data set is.
    pub data: String,
    /// Whether the mapping was learned from that data, which makes the figure optimistic.
    pub on_training_data: bool,
    #[serde(skip)]
    fingerprint: String,
}

impl Figure {
    /// The figures of the program with this hash. A mapping that has changed since has none.
    pub(super) fn all(index: &Index, hash: &str) -> Result<Vec<Self>> {
        let text = format!(
            "SELECT * FROM {} {{
                [] :programHash {} ; :result [ dqv:isMeasurementOf ?measure ; dqv:value ?value ; :onTrainingData ?trained ;
                    dqv:computedOn [ rdfs:label ?data ; :fingerprint ?fingerprint ] ]
                FILTER(?measure IN (:f1, :fittedShare) && ?value >= 0 && ?value <= 1)
                BIND(STRAFTER(STR(?measure), STR(:)) AS ?metric)
            }} ORDER BY ?value ?data",
            assessment::graph(),
            Literal::from(hash)
        );
        let mut prefixes = Prefixes::well_known();
        prefixes.extend(&Prefixes::from_iter([("", own("").as_str()), ("dqv", DQV)]));
        let results = Query::parse(&text, &prefixes)?.execute(index.into())?;
        let QueryResults::Solutions(rows) = results else { return Ok(Vec::new()) };
        rows.filter_map_ok(|row| Self::from_row(&row))
            .map(|figure| Ok(figure.map_err(QueryError::from)?))
            .collect()
    }

    fn from_row(row: &QuerySolution) -> Option<Self> {
        let text =
            |name| if let Term::Literal(literal) = row.get(name)? { Some(literal.value()) } else { None };
        Some(Self {
            metric: text("metric")?.to_owned(),
            value: text("value")?.parse().ok()?,
            data: printable(text("data")?.to_owned()),
            on_training_data: text("trained")? == "true",
            fingerprint: text("fingerprint")?.to_owned(),
        })
    }

    /// The lowest figure on data that the mapping was not made from, or else the lowest.
    pub(super) fn most_conservative(figures: &[Self]) -> Option<&Self> {
        figures.iter().find(|figure| !figure.on_training_data).or(figures.first())
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let caveat = if self.on_training_data { ", which it was made from" } else { "" };
        write!(out, "{} {:.2} on {}{caveat}", self.metric, self.value, self.data)
    }
}

/// How reusable a mapping is, on a scale that continues the five stars of Linked Open Data.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Stars {
    /// From 5 to 10.
    pub count: u8,
    /// What the next star needs.
    pub next: Option<&'static str>,
}

/// The stars of one of a generation's mappings. Only a served mapping gets the last two.
pub fn stars(generation: &Generation, mapping: &MappingEntry, is_served: bool) -> Result<Stars> {
    let has_statements = generation.manifest().files.contains_key(assessment::graph().as_str());
    let figures = if has_statements { Figure::all(generation.index()?, &mapping.hash)? } else { Vec::new() };
    let data_sets = figures.iter().unique_by(|figure| &figure.fingerprint).count();
    let steps = [
        (data_sets > 0, "a score for this version of the mapping: run `check --examples FILE --record`"),
        (mapping.records > 0, "pages with records, for `suggest` to compare with: `run` the mapping"),
        (data_sets > 1, "a score on a second set of examples: run `check --examples FILE --record`"),
        (is_served, "a server that offers the mapping to others: run `serve`"),
    ];
    let unmet = (5..).zip(steps).find(|(_, (is_met, _))| !is_met);
    Ok(unmet.map_or(Stars { count: 10, next: None }, |(count, (_, next))| Stars { count, next: Some(next) }))
}

impl fmt::Display for Stars {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "reusability: {} of 10 stars", self.count)?;
        self.next.iter().try_for_each(|next| write!(out, "; the next star needs {next}"))
    }
}

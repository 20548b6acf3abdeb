//! Finds the variables whose values are all of one kind. Oxigraph sorts those correctly, and faster than
//! `order`, because it compares them without decoding.

use std::str::FromStr;

use oxigraph::model::TermRef;
use oxigraph::model::vocab::xsd;
use oxsdatatypes::{Date, DateTime, Decimal, Double, GYear, Integer};
use serde::{Deserialize, Serialize};
use spargebra::algebra::GraphPattern;
use spargebra::term::{NamedNodePattern, Variable};

use super::Statistics;

/// A set of values on which Oxigraph's order is total, and the same as ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueKind {
    Iri,
    String,
    Decimal,
    Double,
    LocalYear,
    LocalDate,
    LocalDateTime,
    ZonedDateTime,
}

impl ValueKind {
    pub fn of(term: TermRef<'_>) -> Option<Self> {
        fn parse<T: FromStr>(text: &str) -> Option<T> {
            text.parse().ok()
        }
        let TermRef::Literal(literal) = term else {
            return term.is_named_node().then_some(Self::Iri);
        };
        let text = literal.value();
        match literal.datatype() {
            xsd::STRING => Some(Self::String),
            xsd::INTEGER => parse::<Integer>(text).and(Some(Self::Decimal)),
            xsd::DECIMAL => parse::<Decimal>(text).and(Some(Self::Decimal)),
            xsd::DOUBLE => (!parse::<Double>(text)?.is_nan()).then_some(Self::Double),
            xsd::G_YEAR => parse::<GYear>(text)?.timezone().is_none().then_some(Self::LocalYear),
            xsd::DATE => parse::<Date>(text)?.timezone().is_none().then_some(Self::LocalDate),
            xsd::DATE_TIME => Some(match parse::<DateTime>(text)?.timezone() {
                Some(_) => Self::ZonedDateTime,
                None => Self::LocalDateTime,
            }),
            _ => None,
        }
    }

    /// Whether the store holds such values in its indexes, so that comparing them reads nothing.
    pub fn is_inline(self) -> bool {
        !matches!(self, Self::Iri | Self::String)
    }
}

/// The kind of `variable` in every solution of a pattern over the default graph, if it has one.
pub fn kind_of(variable: &Variable, pattern: &GraphPattern, statistics: &Statistics) -> Option<ValueKind> {
    use GraphPattern::*;
    let within = |pattern| kind_of(variable, pattern, statistics);
    match pattern {
        Bgp { patterns } => patterns.iter().find_map(|triple| match &triple.predicate {
            NamedNodePattern::NamedNode(predicate) if triple.object == variable.clone().into() => {
                statistics.kind(predicate.as_str())
            }
            _ => None,
        }),
        Join { left, right } | Lateral { left, right } => within(left).or_else(|| within(right)),
        LeftJoin { left, .. } | Minus { left, .. } => within(left),
        Filter { inner, .. } | Extend { inner, .. } => within(inner),
        Project { inner, variables } if variables.contains(variable) => within(inner),
        _ => None,
    }
}

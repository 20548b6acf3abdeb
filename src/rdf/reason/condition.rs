//! The conditions of a rule that test terms instead of matching facts: guards, `FILTER` and `BIND`.

use oxigraph::model::{Term, Variable};
use sparopt::algebra::Expression;

use super::rule::Bindings;
use super::terms::{ANY, TermId, Terms};
use crate::base::value;
use crate::rdf::index::{Decoded, TermKind};
use crate::rdf::sparql::EVALUATOR;

/// A built-in test on the values of variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    /// The term is one of these, which are sorted.
    OneOf(TermId, Vec<TermId>),
    /// The term is not a literal.
    Resource(TermId),
    /// The terms are not the same term.
    Distinct(TermId, TermId),
    /// The terms are literals of different values.
    DifferentValues(TermId, TermId),
    /// The term is a literal of the datatype.
    InDatatype(TermId, TermId),
    /// The term is a literal, but not of the datatype.
    NotInDatatype(TermId, TermId),
    /// The term is a literal that its own datatype does not allow.
    IllTyped(TermId),
}

impl Guard {
    /// Whether the guard holds, or may yet hold once more variables are bound.
    pub fn allows(&self, bindings: &Bindings, terms: &Terms) -> bool {
        let unbound = |term| bindings.get(term) == ANY;
        let literal = |term| terms.literal(bindings.get(term));
        let fits = |term, datatype| Some(value::fits(literal(term)?.literal()?, terms.iri(datatype)?));
        match *self {
            Self::OneOf(term, ref members) => {
                unbound(term) || members.binary_search(&bindings.get(term)).is_ok()
            }
            Self::Resource(term) => !bindings.get(term).is_literal(),
            Self::Distinct(a, b) => unbound(a) || bindings.get(a) != bindings.get(b),
            Self::DifferentValues(a, b) => match (literal(a), literal(b)) {
                _ if !unbound(a) && bindings.get(a) == bindings.get(b) => false,
                (Some(a), Some(b)) => {
                    a.literal().zip(b.literal()).is_some_and(|(a, b)| !value::same_value(a, b))
                }
                (first, second) => (first.is_some() || unbound(a)) && (second.is_some() || unbound(b)),
            },
            Self::InDatatype(term, datatype) => unbound(term) || fits(term, datatype) == Some(true),
            Self::NotInDatatype(term, datatype) => unbound(term) || fits(term, datatype) == Some(false),
            Self::IllTyped(term) => {
                let is_invalid =
                    |it: Decoded<'_>| it.literal().is_some_and(|it| value::validate(it).is_err());
                unbound(term)
                    || bindings.get(term).kind() == TermKind::Literal && literal(term).is_some_and(is_invalid)
            }
        }
    }
}

/// A `FILTER` or `BIND` of a user's rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub expression: Expression,
    /// The variables that the expression uses and that are in scope.
    pub inputs: Vec<(Variable, TermId)>,
    /// The variable that a `BIND` sets.
    pub output: Option<TermId>,
    /// Whether the expression can make an IRI, and not only a literal.
    pub makes_iris: bool,
}

impl Step {
    pub fn is_true(&self, bindings: &Bindings, terms: &Terms) -> bool {
        let inputs = self.bound_inputs(bindings, terms);
        EVALUATOR.evaluate_effective_boolean_value_expression(&self.expression, inputs) == Some(true)
    }

    /// The value of the expression, or none where SPARQL has an error.
    pub fn value(&self, bindings: &Bindings, terms: &Terms) -> Option<Term> {
        let inputs = self.bound_inputs(bindings, terms);
        EVALUATOR.evaluate_expression(&self.expression, inputs)
    }

    fn bound_inputs(&self, bindings: &Bindings, terms: &Terms) -> Vec<(&Variable, Term)> {
        (self.inputs.iter())
            .map(|(name, variable)| (name, bindings.get(*variable)))
            .filter(|&(_, value)| value != ANY)
            .map(|(name, value)| (name, terms.get(value).into_owned()))
            .collect()
    }
}

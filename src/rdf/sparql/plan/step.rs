//! The patterns that can be joined in any order, by either method.

use spargebra::algebra::{GraphPattern, PropertyPathExpression};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern, TriplePattern, Variable};

use crate::rdf::sparql::algebra::hidden_variable;

/// One operand of a join. Each of its solutions binds all its variables.
pub enum Step {
    Triple(TriplePattern),
    Path(TermPattern, PropertyPathExpression, TermPattern),
    Values(Vec<Variable>, Vec<Vec<Option<GroundTerm>>>),
}

impl Step {
    /// The operands of a pattern, if it is a join of nothing else.
    pub fn all_of(pattern: &GraphPattern) -> Option<Vec<Self>> {
        Some(match pattern {
            GraphPattern::Bgp { patterns } => {
                let step = |triple: &TriplePattern| {
                    Self::Triple(TriplePattern {
                        subject: named(&triple.subject),
                        predicate: triple.predicate.clone(),
                        object: named(&triple.object),
                    })
                };
                patterns.iter().map(step).collect()
            }
            // Oxigraph repeats this path's solutions or not, according to which ends are bound.
            GraphPattern::Path { path: PropertyPathExpression::NegatedPropertySet(_), .. } => return None,
            GraphPattern::Path { subject, path, object } => {
                vec![Self::Path(named(subject), path.clone(), named(object))]
            }
            GraphPattern::Values { variables, bindings }
                if bindings.iter().flatten().all(Option::is_some) =>
            {
                vec![Self::Values(variables.clone(), bindings.clone())]
            }
            GraphPattern::Join { left, right } => {
                itertools::concat([Self::all_of(left)?, Self::all_of(right)?])
            }
            _ => return None,
        })
    }

    /// The variables, from the subject's to the object's.
    pub fn variables(&self) -> Vec<&Variable> {
        match self {
            Self::Triple(triple) => {
                let predicate = match &triple.predicate {
                    NamedNodePattern::Variable(variable) => Some(variable),
                    NamedNodePattern::NamedNode(_) => None,
                };
                itertools::chain!(variable(&triple.subject), predicate, variable(&triple.object)).collect()
            }
            Self::Path(subject, _, object) => [subject, object].into_iter().filter_map(variable).collect(),
            Self::Values(variables, _) => variables.iter().collect(),
        }
    }
}

impl From<Step> for GraphPattern {
    fn from(step: Step) -> Self {
        match step {
            Step::Triple(triple) => Self::Bgp { patterns: vec![triple] },
            Step::Path(subject, path, object) => Self::Path { subject, path, object },
            Step::Values(variables, bindings) => Self::Values { variables, bindings },
        }
    }
}

/// The variable in a position, if it holds one.
pub fn variable(term: &TermPattern) -> Option<&Variable> {
    match term {
        TermPattern::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// A blank node as a variable, so that it can pass in and out of a subquery.
fn named(term: &TermPattern) -> TermPattern {
    match term {
        TermPattern::BlankNode(node) => hidden_variable("blank", node.as_str()).into(),
        other => other.clone(),
    }
}

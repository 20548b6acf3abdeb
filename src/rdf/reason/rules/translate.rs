//! Translates a `CONSTRUCT` query into a rule, or reports the feature that rules do not support.

use std::sync::Arc;

use indexmap::IndexSet;
use oxigraph::model::Variable;
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::{TermPattern, TriplePattern};

use crate::base::vocab::XSD;
use crate::rdf::reason::condition::Step;
use crate::rdf::reason::rule::{Atom, Rule};
use crate::rdf::reason::terms::{TermId, Terms};
use crate::rdf::sparql::{Node, executable};

const NOT_MONOTONIC: &str = "which is not allowed because a new fact could undo a conclusion";
const NOT_REPEATABLE: &str = "which gives a different value each time";
const NOT_BASIC: &str = "but a rule can have only triple patterns, FILTER and BIND";

/// The datatypes that SPARQL can cast to.
const CASTS: [&str; 7] = ["string", "boolean", "integer", "decimal", "float", "double", "dateTime"];

/// The rest of a sentence that begins with the rule's name.
type Problem = String;

pub fn translate(name: &Arc<str>, query: &Query, terms: &mut Terms) -> Result<Rule, Problem> {
    let Query::Construct { template, dataset: None, pattern, .. } = query else {
        return Err(uses("FROM", NOT_BASIC));
    };
    let mut translator = Translator {
        terms,
        variables: IndexSet::new(),
        rule: Rule { name: Arc::clone(name), ..Rule::default() },
    };
    let pattern = match pattern {
        GraphPattern::Project { inner, .. } => inner,
        pattern => pattern,
    };
    let scope = translator.pattern(pattern)?;
    if translator.rule.body.is_empty() || template.is_empty() {
        return Err("needs a triple pattern both after CONSTRUCT and after WHERE".into());
    }
    for triple in template {
        if [&triple.subject, &triple.object].iter().any(|term| matches!(term, TermPattern::BlankNode(_))) {
            return Err(
                "has a blank node after CONSTRUCT, which would differ each time; BIND an IRI instead".into(),
            );
        }
        let atom = translator.atom(triple);
        if let Some(number) =
            (atom.iter().filter(|term| !scope.contains(term))).find_map(|term| term.as_variable())
        {
            let variable = &translator.variables[number];
            return Err(format!("uses {variable} after CONSTRUCT, but its WHERE does not bind it"));
        }
        translator.rule.head.push(atom);
    }
    Ok(translator.rule)
}

fn uses(feature: &str, reason: &str) -> Problem {
    format!("uses {feature}, {reason}")
}

struct Translator<'a> {
    terms: &'a mut Terms,
    /// The variables and blank nodes, in the order of their numbers.
    variables: IndexSet<TermPattern>,
    rule: Rule,
}

impl Translator<'_> {
    /// Adds the pattern to the rule, and returns the terms that are in scope after it.
    fn pattern(&mut self, pattern: &GraphPattern) -> Result<Vec<TermId>, Problem> {
        match pattern {
            GraphPattern::Bgp { patterns } => {
                let atoms: Vec<_> = patterns.iter().map(|triple| self.atom(triple)).collect();
                self.rule.body.extend(&atoms);
                Ok(atoms.into_flattened())
            }
            GraphPattern::Join { left, right } => Ok([self.pattern(left)?, self.pattern(right)?].concat()),
            GraphPattern::Filter { expr, inner } => {
                let scope = self.pattern(inner)?;
                self.step(expr, &scope, None)?;
                Ok(scope)
            }
            GraphPattern::Extend { inner, variable, expression } => {
                let mut scope = self.pattern(inner)?;
                let output = self.term(variable.clone().into());
                self.step(expression, &scope, Some(output))?;
                scope.push(output);
                Ok(scope)
            }
            GraphPattern::LeftJoin { .. } => Err(uses("OPTIONAL", NOT_MONOTONIC)),
            GraphPattern::Minus { .. } => Err(uses("MINUS", NOT_MONOTONIC)),
            GraphPattern::Group { .. } => Err(uses("GROUP BY or an aggregate", NOT_MONOTONIC)),
            GraphPattern::Slice { .. } => Err(uses("LIMIT or OFFSET", NOT_MONOTONIC)),
            GraphPattern::Union { .. } => Err(uses("UNION", "but each alternative needs a rule of its own")),
            GraphPattern::Path { .. } => Err(uses("a property path other than / and ^", NOT_BASIC)),
            GraphPattern::Graph { .. } => Err(uses("GRAPH", NOT_BASIC)),
            GraphPattern::Values { .. } => Err(uses("VALUES", NOT_BASIC)),
            GraphPattern::Service { .. } => Err(uses("SERVICE", NOT_BASIC)),
            GraphPattern::OrderBy { .. } => Err(uses("ORDER BY", NOT_BASIC)),
            _ => Err(uses("a subquery", NOT_BASIC)),
        }
    }

    fn atom(&mut self, triple: &TriplePattern) -> Atom {
        let TriplePattern { subject, predicate, object } = triple.clone();
        [subject, predicate.into(), object].map(|term| self.term(term))
    }

    fn term(&mut self, term: TermPattern) -> TermId {
        match term {
            TermPattern::NamedNode(iri) => self.terms.intern(iri),
            TermPattern::Literal(literal) => self.terms.intern(literal),
            variable => TermId::variable(self.variables.insert_full(variable).0),
        }
    }

    fn step(
        &mut self,
        expression: &Expression,
        scope: &[TermId],
        output: Option<TermId>,
    ) -> Result<(), Problem> {
        let mut expression = expression.clone();
        let (names, makes_iris) = inspect(&mut expression)?;
        let mut inputs = Vec::new();
        for name in names {
            let variable = self.term(name.clone().into());
            if !scope.contains(&variable) {
                return Err(format!("uses {name} in a FILTER or BIND where it is not bound"));
            }
            inputs.push((name, variable));
        }
        self.rule.steps.push(Step { expression: executable(expression), inputs, output, makes_iris });
        Ok(())
    }
}

/// Checks that a rule may use the expression. Returns its variables, and whether it can make an IRI.
fn inspect(expression: &mut Expression) -> Result<(IndexSet<Variable>, bool), Problem> {
    let mut variables = IndexSet::new();
    let mut makes_iris = false;
    let mut pending = vec![Node::Expression(expression)];
    while let Some(node) = pending.pop() {
        match &node {
            Node::Pattern(_) => return Err(uses("EXISTS or NOT EXISTS", NOT_BASIC)),
            Node::Expression(Expression::Variable(variable) | Expression::Bound(variable)) => {
                variables.insert(variable.clone());
            }
            Node::Expression(Expression::FunctionCall(function, _)) => {
                check_function(function)?;
                makes_iris |= *function == Function::Iri;
            }
            Node::Expression(_) => {}
        }
        pending.extend(node.children());
    }
    Ok((variables, makes_iris))
}

fn check_function(function: &Function) -> Result<(), Problem> {
    let is_cast = |iri: &str| iri.strip_prefix(XSD).is_some_and(|name| CASTS.contains(&name));
    match function {
        Function::BNode | Function::Rand | Function::Now | Function::Uuid | Function::StrUuid => {
            Err(uses(&function.to_string(), NOT_REPEATABLE))
        }
        Function::Custom(iri) if !is_cast(iri.as_str()) => {
            Err(uses(&function.to_string(), "which is not a function of SPARQL 1.1"))
        }
        _ => Ok(()),
    }
}

//! The SPARQL expressions of `compute` and `where`, whose variables are a record's fields.

use std::collections::BTreeMap;

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};

use super::FieldId;
use crate::base::prefixes::Prefixes;
use crate::base::value::Reader;
use crate::rdf::sparql;

#[derive(Debug)]
pub struct Compute {
    expression: sparopt::algebra::Expression,
    pub inputs: Vec<Input>,
    /// Reads a field that has no type of its own, where the expression may want a number.
    pub number: Reader,
}

#[derive(Debug)]
pub struct Input {
    variable: Variable,
    pub field: FieldId,
    /// Whether the expression treats it as text, so that `00730` must not become 730.
    pub is_text: bool,
}

impl Compute {
    pub fn parse(
        text: &str,
        prefixes: &Prefixes,
        number: Reader,
        mut resolve: impl FnMut(&str) -> Result<FieldId, String>,
    ) -> Result<Self, String> {
        let query = sparql::Query::parse(&format!("ASK {{ FILTER(\n{text}\n) }}"), prefixes);
        let expression = match query {
            Err(error @ sparql::Error::TooLarge(_)) => return Err(error.to_string()),
            query => query.ok().map(sparql::Query::into_algebra).and_then(only_filter),
        }
        .ok_or("this is not a SPARQL expression")?;
        let mut variables = BTreeMap::new();
        visit(&expression, false, &mut variables)?;
        let inputs = variables
            .into_iter()
            .map(|(variable, is_text)| Ok(Input { field: resolve(variable.as_str())?, variable, is_text }));
        Ok(Self {
            inputs: inputs.collect::<Result<_, String>>()?,
            expression: sparql::executable(expression),
            number,
        })
    }

    /// The result for one value of each input, or `None` on a type error.
    pub fn evaluate(&self, values: Vec<Option<Term>>) -> Option<Term> {
        let bound =
            self.inputs.iter().zip(values).filter_map(|(input, value)| Some((&input.variable, value?)));
        sparql::EVALUATOR.evaluate_expression(&self.expression, bound)
    }
}

fn only_filter(query: Query) -> Option<Expression> {
    let Query::Ask { mut pattern, .. } = query else { return None };
    if let GraphPattern::Project { inner, .. } = pattern {
        pattern = *inner;
    }
    match pattern {
        GraphPattern::Filter { expr, inner } if *inner == GraphPattern::default() => Some(expr),
        _ => None,
    }
}

/// Collects the variables, each with whether it is used only as text. Refuses non-deterministic functions.
fn visit(
    expression: &Expression,
    as_text: bool,
    variables: &mut BTreeMap<Variable, bool>,
) -> Result<(), String> {
    use Expression as E;
    let is_string = |side: &E| matches!(side, E::Literal(literal) if literal.datatype() == xsd::STRING);
    let operands: Vec<(&E, bool)> = match expression {
        E::Variable(variable) => {
            *variables.entry(variable.clone()).or_insert(true) &= as_text;
            Vec::new()
        }
        E::Bound(variable) => {
            variables.entry(variable.clone()).or_insert(true);
            Vec::new()
        }
        E::NamedNode(_) | E::Literal(_) => Vec::new(),
        E::Equal(a, b)
        | E::SameTerm(a, b)
        | E::Greater(a, b)
        | E::GreaterOrEqual(a, b)
        | E::Less(a, b)
        | E::LessOrEqual(a, b) => {
            vec![(a, is_string(b)), (b, is_string(a))]
        }
        E::Or(a, b)
        | E::And(a, b)
        | E::Add(a, b)
        | E::Subtract(a, b)
        | E::Multiply(a, b)
        | E::Divide(a, b) => vec![(a, false), (b, false)],
        E::UnaryPlus(a) | E::UnaryMinus(a) | E::Not(a) => vec![(a, false)],
        E::In(a, list) => {
            list.iter().chain([&**a]).map(|operand| (operand, list.iter().any(is_string))).collect()
        }
        E::If(condition, a, b) => vec![(condition, false), (a, as_text), (b, as_text)],
        E::Coalesce(list) => list.iter().map(|operand| (operand, as_text)).collect(),
        E::Exists(_) => {
            return Err("`compute` sees only the record's fields, so it cannot use EXISTS".to_owned());
        }
        E::FunctionCall(
            function
            @ (Function::Rand | Function::Now | Function::Uuid | Function::StrUuid | Function::BNode),
            _,
        ) => {
            return Err(format!("{function} is not allowed, because its result changes on every run"));
        }
        E::FunctionCall(function, arguments) => {
            let text_arguments = match function {
                Function::Abs
                | Function::Ceil
                | Function::Floor
                | Function::Round
                | Function::IsNumeric
                | Function::Custom(_) => 0,
                Function::SubStr => 1,
                _ => arguments.len(),
            };
            arguments.iter().zip(0..).map(|(argument, index)| (argument, index < text_arguments)).collect()
        }
    };
    operands.into_iter().try_for_each(|(operand, as_text)| visit(operand, as_text, variables))
}

//! The SPARQL expressions of `compute` and `where`, whose variables are a record's fields.
//!
//! A field without a type is text. Each place that needs it as a number gets a variable of its own.

use std::collections::{BTreeMap, BTreeSet};

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};

use super::FieldId;
use crate::base::prefixes::Prefixes;
use crate::base::value::{Datatype, Reader};
use crate::rdf::sparql::{self, Node};

#[derive(Debug)]
pub struct Compute {
    expression: sparopt::algebra::Expression,
    pub inputs: Vec<Input>,
    /// Reads a field that has no type of its own, where the expression needs a number.
    pub number: Reader,
    /// Whether it chooses between results, and so may itself tell units apart.
    pub has_condition: bool,
}

#[derive(Debug)]
pub struct Input {
    pub field: FieldId,
    pub uses: Vec<(Use, Variable)>,
}

/// How a place in an expression takes a field that has no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// As it is: text, or a JSON number or boolean.
    Plain,
    Text,
    Number,
    /// As a number if it has no words but a unit, and otherwise as text.
    Amount,
}

type Uses = BTreeMap<String, BTreeSet<Use>>;

impl Compute {
    pub fn parse(
        text: &str,
        prefixes: &Prefixes,
        number: Reader,
        mut resolve: impl FnMut(&str) -> Result<FieldId, String>,
    ) -> Result<Self, String> {
        let query = sparql::Query::parse(&format!("ASK {{ FILTER(\n{text}\n) }}"), prefixes);
        let mut expression = match query {
            Err(error @ sparql::Error::TooLarge(_)) => return Err(error.to_string()),
            query => query.ok().map(sparql::Query::into_algebra).and_then(only_filter),
        }
        .ok_or("this is not a SPARQL expression")?;
        let (has_condition, mut uses) = (has_condition(Node::Expression(&mut expression)), Uses::new());
        rewrite(&mut expression, Use::Plain, &mut uses)?;
        let inputs = uses.into_iter().map(|(name, uses)| {
            Ok(Input {
                field: resolve(&name)?,
                uses: uses.into_iter().map(|it| (it, variable(&name, it))).collect(),
            })
        });
        let inputs = inputs.collect::<Result<_, String>>()?;
        Ok(Self { inputs, expression: sparql::executable(expression), number, has_condition })
    }

    /// The result, or `None` on a type error.
    pub fn evaluate<'v>(&self, values: impl IntoIterator<Item = (&'v Variable, Term)>) -> Option<Term> {
        sparql::EVALUATOR.evaluate_expression(&self.expression, values)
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

fn has_condition(node: Node) -> bool {
    matches!(node, Node::Expression(Expression::If(..))) || node.children().into_iter().any(has_condition)
}

fn variable(name: &str, used_as: Use) -> Variable {
    Variable::new_unchecked(format!("{name} {used_as:?}"))
}

/// Renames each variable after its use. Refuses non-deterministic functions.
fn rewrite(expression: &mut Expression, used_as: Use, uses: &mut Uses) -> Result<(), String> {
    use Expression as E;
    let is_order =
        matches!(expression, E::Greater(..) | E::GreaterOrEqual(..) | E::Less(..) | E::LessOrEqual(..));
    let operands: Vec<(&mut E, Use)> = match expression {
        E::Variable(name) | E::Bound(name) => {
            uses.entry(name.as_str().to_owned()).or_default().insert(used_as);
            *name = variable(name.as_str(), used_as);
            Vec::new()
        }
        E::NamedNode(_) | E::Literal(_) => Vec::new(),
        E::Equal(a, b)
        | E::Greater(a, b)
        | E::GreaterOrEqual(a, b)
        | E::Less(a, b)
        | E::LessOrEqual(a, b) => match (kind(a), kind(b)) {
            (None, None) if is_field(a) && is_field(b) => return compare_fields(expression, is_order, uses),
            (of_a, of_b) => [&mut **a, b].map(|side| (side, of_a.or(of_b).unwrap_or(Use::Plain))).into(),
        },
        E::Or(a, b) | E::And(a, b) | E::SameTerm(a, b) => vec![(a, Use::Plain), (b, Use::Plain)],
        E::Add(a, b) | E::Subtract(a, b) | E::Multiply(a, b) | E::Divide(a, b) => {
            vec![(a, Use::Number), (b, Use::Number)]
        }
        E::UnaryPlus(a) | E::UnaryMinus(a) => vec![(a, Use::Number)],
        E::Not(a) => vec![(a, Use::Plain)],
        E::In(a, list) => {
            let used_as = list.iter().chain([&**a]).filter_map(kind).min().unwrap_or(Use::Plain);
            list.iter_mut().chain([&mut **a]).map(|operand| (operand, used_as)).collect()
        }
        E::If(condition, a, b) => vec![(condition, Use::Plain), (a, used_as), (b, used_as)],
        E::Coalesce(list) => list.iter_mut().map(|operand| (operand, used_as)).collect(),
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
            let used_as = |index| match function {
                Function::IsNumeric => Use::Amount,
                Function::SubStr if index > 0 => Use::Number,
                _ if takes_number(function) => Use::Number,
                _ => Use::Text,
            };
            arguments.iter_mut().zip(0..).map(|(argument, index)| (argument, used_as(index))).collect()
        }
    };
    operands.into_iter().try_for_each(|(operand, used_as)| rewrite(operand, used_as, uses))
}

/// Two fields are compared as numbers if one is a number. Two amounts are also ordered as numbers, so that 9 < 10.
fn compare_fields(comparison: &mut Expression, is_order: bool, uses: &mut Uses) -> Result<(), String> {
    let mut with = |used_as| {
        let (mut copy, mut sides) = (comparison.clone(), Vec::new());
        for side in Node::Expression(&mut copy).children() {
            if let Node::Expression(side) = side {
                rewrite(side, used_as, uses)?;
                sides.push(Expression::FunctionCall(Function::IsNumeric, vec![side.clone()]));
            }
        }
        let has_number = sides.into_iter().reduce(|a, b| Expression::Or(a.into(), b.into()));
        Ok::<_, String>((copy, has_number.expect("a comparison has two sides")))
    };
    let ((plain, has_number), (numeric, _)) = (with(Use::Plain)?, with(Use::Number)?);
    let otherwise = if is_order { Expression::Coalesce(vec![with(Use::Amount)?.0, plain]) } else { plain };
    *comparison = Expression::If(has_number.into(), numeric.into(), otherwise.into());
    Ok(())
}

fn is_field(expression: &Expression) -> bool {
    match expression {
        Expression::Coalesce(list) => list.iter().all(is_field),
        _ => matches!(expression, Expression::Variable(_)),
    }
}

/// Whether an expression gives a number or text, if that is known before it runs.
fn kind(expression: &Expression) -> Option<Use> {
    use Expression as E;
    use Function::{Day, Hours, Minutes, Month, Seconds, StrLen, Year};
    match expression {
        E::Literal(literal) if literal.datatype() == xsd::STRING => Some(Use::Text),
        E::Literal(literal) => is_numeric(literal.datatype().as_str()).then_some(Use::Number),
        E::Add(..)
        | E::Subtract(..)
        | E::Multiply(..)
        | E::Divide(..)
        | E::UnaryPlus(_)
        | E::UnaryMinus(_) => Some(Use::Number),
        E::FunctionCall(StrLen | Year | Month | Day | Hours | Minutes | Seconds, _) => Some(Use::Number),
        E::FunctionCall(function, _) => Some(if takes_number(function) { Use::Number } else { Use::Text }),
        E::If(_, a, b) => kind(a).or_else(|| kind(b)),
        E::Coalesce(list) => list.iter().find_map(kind),
        _ => None,
    }
}

fn takes_number(function: &Function) -> bool {
    match function {
        Function::Custom(cast) => is_numeric(cast.as_str()),
        _ => matches!(function, Function::Abs | Function::Ceil | Function::Floor | Function::Round),
    }
}

fn is_numeric(datatype: &str) -> bool {
    Datatype::from_iri(datatype).is_some_and(Datatype::is_numeric)
}

//! Walks and builds the algebra of a query.

use std::collections::BTreeSet;

use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};
use spargebra::term::Variable;

/// A set of variables, in a repeatable order.
pub type Variables = BTreeSet<Variable>;

/// A part of a query.
pub enum Node<'a> {
    Pattern(&'a mut GraphPattern),
    Expression(&'a mut Expression),
}

impl<'a> Node<'a> {
    /// The parts directly inside this one.
    pub fn children(self) -> Vec<Node<'a>> {
        match self {
            Self::Pattern(pattern) => pattern_children(pattern),
            Self::Expression(expression) => expression_children(expression),
        }
    }

    /// The nearest patterns inside this part, those of `EXISTS` included.
    pub fn patterns(self) -> Vec<&'a mut GraphPattern> {
        let mut patterns = Vec::new();
        for child in self.children() {
            match child {
                Self::Pattern(pattern) => patterns.push(pattern),
                Self::Expression(_) => patterns.extend(child.patterns()),
            }
        }
        patterns
    }
}

fn pattern_children(pattern: &mut GraphPattern) -> Vec<Node<'_>> {
    use GraphPattern::*;
    let (first, second, expressions): (_, _, Vec<&mut Expression>) = match pattern {
        Bgp { .. } | Path { .. } | Values { .. } => return Vec::new(),
        Join { left, right } | Lateral { left, right } | Union { left, right } | Minus { left, right } => {
            (left, Some(right), Vec::new())
        }
        LeftJoin { left, right, expression } => (left, Some(right), expression.iter_mut().collect()),
        Filter { inner, expr: expression } | Extend { inner, expression, .. } => {
            (inner, None, vec![expression])
        }
        OrderBy { inner, expression } => {
            let keys = expression.iter_mut();
            (inner, None, keys.map(|(OrderExpression::Asc(key) | OrderExpression::Desc(key))| key).collect())
        }
        Group { inner, aggregates, .. } => {
            let arguments = aggregates.iter_mut().filter_map(|(_, aggregate)| match aggregate {
                AggregateExpression::FunctionCall { expr, .. } => Some(expr),
                AggregateExpression::CountSolutions { .. } => None,
            });
            (inner, None, arguments.collect())
        }
        Graph { inner, .. }
        | Project { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | Slice { inner, .. }
        | Service { inner, .. } => (inner, None, Vec::new()),
    };
    let patterns = [first].into_iter().chain(second).map(|p| Node::Pattern(p));
    patterns.chain(expressions.into_iter().map(Node::Expression)).collect()
}

fn expression_children(expression: &mut Expression) -> Vec<Node<'_>> {
    use Expression::*;
    let operands: Vec<&mut Expression> = match expression {
        NamedNode(_) | Literal(_) | Variable(_) | Bound(_) => Vec::new(),
        Exists(pattern) => return vec![Node::Pattern(pattern)],
        UnaryPlus(a) | UnaryMinus(a) | Not(a) => vec![a],
        Or(a, b)
        | And(a, b)
        | Equal(a, b)
        | SameTerm(a, b)
        | Greater(a, b)
        | GreaterOrEqual(a, b)
        | Less(a, b)
        | LessOrEqual(a, b)
        | Add(a, b)
        | Subtract(a, b)
        | Multiply(a, b)
        | Divide(a, b) => vec![a, b],
        If(a, b, c) => vec![a, b, c],
        In(a, items) => [&mut **a].into_iter().chain(items).collect(),
        Coalesce(items) | FunctionCall(_, items) => items.iter_mut().collect(),
    };
    operands.into_iter().map(Node::Expression).collect()
}

/// The pattern of a query of any form.
pub fn pattern_of(query: &mut Query) -> &mut GraphPattern {
    let (Query::Select { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }
    | Query::Ask { pattern, .. }) = query;
    pattern
}

/// The variables that an expression reads, or `None` if it has an `EXISTS`.
pub fn variables_read(expression: &mut Expression) -> Option<Variables> {
    let mut variables = Variables::new();
    let mut pending = vec![Node::Expression(expression)];
    while let Some(node) = pending.pop() {
        match node {
            Node::Pattern(_) => return None,
            Node::Expression(Expression::Variable(v) | Expression::Bound(v)) => {
                variables.insert(v.clone());
            }
            Node::Expression(_) => pending.extend(node.children()),
        }
    }
    Some(variables)
}

/// The variables that a pattern can bind.
pub fn variables_in_scope(pattern: &GraphPattern) -> Variables {
    let mut variables = Variables::new();
    pattern.on_in_scope_variable(|variable| _ = variables.insert(variable.clone()));
    variables
}

/// A variable that no query can name, since a name has no hyphen.
pub fn hidden_variable(role: &str, id: impl std::fmt::Display) -> Variable {
    Variable::new_unchecked(format!("{role}-{id}"))
}

/// The solutions of `inner` for which `condition` holds.
pub fn filter(inner: GraphPattern, condition: Expression) -> GraphPattern {
    GraphPattern::Filter { inner: Box::new(inner), expr: condition }
}

/// The join of two patterns, by a method that Oxigraph chooses.
pub fn join(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    GraphPattern::Join { left: Box::new(left), right: Box::new(right) }
}

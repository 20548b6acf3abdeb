//! Walks and builds the algebra of a query.

use std::collections::BTreeSet;

use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, Function, GraphPattern, OrderExpression};
use spargebra::term::{NamedNodePattern, Variable};

/// A set of variables, in a repeatable order.
pub type Variables = BTreeSet<Variable>;

/// A part of a query.
pub enum Node<'a> {
    Pattern(&'a mut GraphPattern),
    Expression(&'a mut Expression),
}

impl<'a> Node<'a> {
    pub fn reborrow(&mut self) -> Node<'_> {
        match self {
            Self::Pattern(pattern) => Node::Pattern(pattern),
            Self::Expression(expression) => Node::Expression(expression),
        }
    }

    /// The expressions directly inside this part.
    pub fn expressions(self) -> Vec<&'a mut Expression> {
        let expression = |child| if let Self::Expression(it) = child { Some(it) } else { None };
        self.children().into_iter().filter_map(expression).collect()
    }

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

/// The variables whose values from outside could matter to a part. A subquery hides those that it does not select.
pub fn mentioned(mut node: Node<'_>) -> Variables {
    let mut variables = match &node {
        Node::Pattern(pattern @ GraphPattern::Project { .. }) => return variables_in_scope(pattern),
        Node::Pattern(
            GraphPattern::Join { .. } | GraphPattern::Union { .. } | GraphPattern::LeftJoin { .. },
        ) => Variables::new(),
        Node::Pattern(pattern) => variables_in_scope(pattern),
        Node::Expression(Expression::Variable(it) | Expression::Bound(it)) => [it.clone()].into(),
        Node::Expression(_) => Variables::new(),
    };
    variables.extend(node.reborrow().children().into_iter().flat_map(mentioned));
    variables
}

/// Whether an expression can have another value each time.
pub fn is_volatile(node: Node<'_>) -> bool {
    use Function::*;
    matches!(&node, Node::Expression(Expression::FunctionCall(Rand | Uuid | StrUuid | BNode, _)))
        || node.children().into_iter().any(is_volatile)
}

/// The variables that every solution of a pattern binds.
pub fn always_bound(pattern: &GraphPattern) -> Variables {
    use GraphPattern::*;
    match pattern {
        Bgp { .. } | Path { .. } => variables_in_scope(pattern),
        Values { variables, bindings } => {
            let is_full = |(at, _): &(usize, &Variable)| bindings.iter().all(|row| row[*at].is_some());
            variables.iter().enumerate().filter(is_full).map(|(_, variable)| variable.clone()).collect()
        }
        Join { left, right } | Lateral { left, right } => &always_bound(left) | &always_bound(right),
        Union { left, right } => &always_bound(left) & &always_bound(right),
        Graph { name: NamedNodePattern::Variable(graph), inner } => {
            &always_bound(inner) | &[graph.clone()].into()
        }
        Project { inner, variables } | Group { inner, variables, .. } => {
            always_bound(inner).into_iter().filter(|variable| variables.contains(variable)).collect()
        }
        LeftJoin { left: inner, .. }
        | Minus { left: inner, .. }
        | Graph { inner, .. }
        | Filter { inner, .. }
        | Extend { inner, .. }
        | OrderBy { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | Slice { inner, .. }
        | Service { inner, .. } => always_bound(inner),
    }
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

pub fn is_hidden(variable: &Variable) -> bool {
    variable.as_str().contains('-')
}

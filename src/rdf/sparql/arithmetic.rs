//! Decimal `*` and `/` for the cases where Oxigraph gives an error: a product with more than 18 decimal
//! places, and many quotients, such as `0 / 1.2`. Results are truncated to 18 places, as XPath allows.

use std::sync::LazyLock;

use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxsdatatypes::{Decimal, Double, Float};
use spareval::{ExpressionTerm, QueryEvaluator};
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::Variable;

use super::algebra::Node;
use super::xpath;

/// Names that no query can call, since an IRI has no space.
const MULTIPLY: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape arithmetic: times");
const DIVIDE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape arithmetic: over");

type Operator = fn(&[Term]) -> Option<Term>;

/// The functions that a rewritten expression calls.
const OPERATORS: [(NamedNodeRef<'_>, Operator); 4] = [
    (MULTIPLY, multiply),
    (DIVIDE, divide),
    (xpath::PATTERN, xpath::pattern),
    (xpath::REPLACEMENT, xpath::replacement),
];

/// Decimals are fixed-point numbers with this scale.
const ONE: i128 = 10_i128.pow(18);

/// Evaluates what [`executable`] gives.
pub static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(|| {
    let install = |evaluator: QueryEvaluator, (name, operator): (NamedNodeRef<'_>, Operator)| {
        evaluator.with_custom_function(name.into(), operator)
    };
    OPERATORS.into_iter().fold(QueryEvaluator::new(), install)
});

/// Converts an expression for [`EVALUATOR`]. `sparopt` converts only patterns, so it is wrapped in one.
pub fn executable(mut expression: Expression) -> sparopt::algebra::Expression {
    rewrite(Node::Expression(&mut expression));
    let variable = Variable::new_unchecked("result");
    match (&GraphPattern::Extend { inner: Box::default(), variable, expression }).into() {
        sparopt::algebra::GraphPattern::Extend { expression, .. } => expression,
        _ => unreachable!("a binding on the empty pattern stays one"),
    }
}

pub fn rewrite(node: Node<'_>) {
    let Node::Expression(expression) = node else { return node.children().into_iter().for_each(rewrite) };
    Node::Expression(expression).children().into_iter().for_each(rewrite);
    let (name, operands) = match expression {
        Expression::Multiply(a, b) => (MULTIPLY, [a, b]),
        Expression::Divide(a, b) => (DIVIDE, [a, b]),
        _ => return xpath::rewrite(expression),
    };
    let operands = operands.map(|operand| (**operand).clone());
    let is_simple = operands.iter().all(|it| matches!(it, Expression::Variable(_) | Expression::Literal(_)));
    let ours = Expression::FunctionCall(Function::Custom(name.into()), operands.into());
    // Oxigraph's operator is faster, so try it first if the operands are cheap to evaluate twice.
    *expression = if is_simple { Expression::Coalesce(vec![expression.clone(), ours]) } else { ours };
}

/// Two numbers, in the wider of their types.
enum Operands {
    Decimals(Decimal, Decimal),
    Floats(Float, Float),
    Doubles(Double, Double),
}

impl Operands {
    fn of(terms: &[ExpressionTerm; 2]) -> Option<Self> {
        let decimal = |term: &ExpressionTerm| match *term {
            ExpressionTerm::IntegerLiteral(number) => Some(Decimal::from(number)),
            ExpressionTerm::DecimalLiteral(number) => Some(number),
            _ => None,
        };
        let float = |term: &ExpressionTerm| match *term {
            ExpressionTerm::FloatLiteral(number) => Some(number),
            _ => decimal(term).map(Float::from),
        };
        let double = |term: &ExpressionTerm| match *term {
            ExpressionTerm::DoubleLiteral(number) => Some(number),
            ExpressionTerm::FloatLiteral(number) => Some(number.into()),
            _ => decimal(term).map(Double::from),
        };
        let [a, b] = terms;
        (decimal(a).zip(decimal(b)).map(|(a, b)| Self::Decimals(a, b)))
            .or_else(|| Some(Self::Floats(float(a)?, float(b)?)))
            .or_else(|| Some(Self::Doubles(double(a)?, double(b)?)))
    }
}

fn values(terms: &[Term]) -> Option<[ExpressionTerm; 2]> {
    Some(<&[Term; 2]>::try_from(terms).ok()?.clone().map(ExpressionTerm::from))
}

pub fn add(values: [ExpressionTerm; 2]) -> Option<ExpressionTerm> {
    if let [ExpressionTerm::IntegerLiteral(a), ExpressionTerm::IntegerLiteral(b)] = values {
        return a.checked_add(b).map(ExpressionTerm::IntegerLiteral);
    }
    Some(match Operands::of(&values)? {
        Operands::Decimals(a, b) => ExpressionTerm::DecimalLiteral(a.checked_add(b)?),
        Operands::Floats(a, b) => ExpressionTerm::FloatLiteral(a + b),
        Operands::Doubles(a, b) => ExpressionTerm::DoubleLiteral(a + b),
    })
}

fn multiply(terms: &[Term]) -> Option<Term> {
    let values = values(terms)?;
    if let [ExpressionTerm::IntegerLiteral(a), ExpressionTerm::IntegerLiteral(b)] = values {
        return Some(Literal::from(a.checked_mul(b)?).into());
    }
    let product = match Operands::of(&values)? {
        Operands::Decimals(a, b) => {
            let (a, b) = (scaled(a), scaled(b));
            let whole = (a / ONE).checked_mul(b)?.checked_add((a % ONE).checked_mul(b / ONE)?)?;
            decimal(whole.checked_add(a % ONE * (b % ONE) / ONE)?)
        }
        Operands::Floats(a, b) => (a * b).into(),
        Operands::Doubles(a, b) => (a * b).into(),
    };
    Some(product.into())
}

pub fn divide(terms: &[Term]) -> Option<Term> {
    let quotient = match Operands::of(&values(terms)?)? {
        Operands::Decimals(a, b) => {
            let (a, b) = (scaled(a), scaled(b));
            let (mut quotient, mut rest) = (a.checked_div(b)?, a.checked_rem(b)?);
            for _ in 0..ONE.ilog10() {
                rest = rest.checked_mul(10)?;
                quotient = quotient.checked_mul(10)?.checked_add(rest / b)?;
                rest %= b;
            }
            decimal(quotient)
        }
        Operands::Floats(a, b) => (a / b).into(),
        Operands::Doubles(a, b) => (a / b).into(),
    };
    Some(quotient.into())
}

fn scaled(number: Decimal) -> i128 {
    i128::from_be_bytes(number.to_be_bytes())
}

fn decimal(scaled: i128) -> Literal {
    Decimal::from_be_bytes(scaled.to_be_bytes()).into()
}

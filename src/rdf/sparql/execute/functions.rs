//! Has Oxigraph's evaluator compute an expression, once for each distinct combination of its inputs.
//!
//! Oxigraph compiles an expression only as part of a query. So each call is the query
//! `VALUES (?input-0 …) {…} LATERAL { ?row ?row ?row } BIND(expression AS ?result)`, over a dataset whose
//! "triples" are the rows, and in which an input stands for that column's value in the current row.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term, Variable};
use oxigraph::sparql::{QueryEvaluationError, QueryResults};
use oxiri::Iri;
use spareval::{InternalQuad, QueryEvaluator, QueryableDataset};
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::TriplePattern;

use super::batch::{Column, Numbering, gather};
use super::{Context, Flow};
use crate::base::error::Damage;
use crate::base::sync;
use crate::rdf::index::{ANY, Dictionary, TermId, Terms};
use crate::rdf::sparql::algebra::{Node, hidden_variable};
use crate::rdf::sparql::cancel::Reservation;
use crate::rdf::sparql::{Cancellation, EVALUATOR, arithmetic};

/// Names that no query can contain, since an IRI has no space.
const INPUT: &str = "ontoscrape input: ";
const FITS: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape memory: fits");

/// The most results that a call remembers.
const REMEMBERED: usize = 1 << 18;
/// The fewest rows that are worth a thread.
const ROWS_PER_THREAD: usize = 1024;

pub struct Call {
    query: Query,
    evaluator: QueryEvaluator,
    /// The results so far, by the number of their inputs. A function such as `RAND` has none.
    known: Option<RefCell<(Numbering, Vec<TermId>)>>,
}

/// The variable by which the expression of a call reads an input.
pub fn input_variable(number: usize) -> Variable {
    hidden_variable("input", number)
}

impl Call {
    pub fn new(
        mut expression: Expression,
        inputs: usize,
        base: Option<&Iri<String>>,
        context: &Context,
    ) -> Self {
        let is_volatile = crate::rdf::sparql::algebra::is_volatile(Node::Expression(&mut expression));
        arithmetic::rewrite(Node::Expression(&mut expression));
        let (mut evaluator, cancellation) = (EVALUATOR.clone(), context.cancellation.clone());
        if cancellation.has_memory_limit() {
            guard_texts(Node::Expression(&mut expression));
            evaluator = evaluator.with_custom_function(FITS.into(), move |terms| fits(terms, &cancellation));
        }
        let columns =
            (0..inputs).map(|number| Some(NamedNode::new_unchecked(format!("{INPUT}{number}")).into()));
        let variables = (0..inputs).map(input_variable).collect();
        let [row, result] = ["row", "result"].map(|role| hidden_variable(role, 0));
        let triple =
            TriplePattern { subject: row.clone().into(), predicate: row.clone().into(), object: row.into() };
        let rows = GraphPattern::Lateral {
            left: Box::new(GraphPattern::Values { variables, bindings: vec![columns.collect()] }),
            right: Box::new(GraphPattern::Bgp { patterns: vec![triple] }),
        };
        let bound = GraphPattern::Extend { inner: Box::new(rows), variable: result.clone(), expression };
        let pattern = GraphPattern::Project { inner: Box::new(bound), variables: vec![result] };
        Self {
            query: Query::Select { dataset: None, pattern, base_iri: base.cloned() },
            evaluator: evaluator.without_optimizations(),
            known: (!is_volatile).then(|| RefCell::new((Numbering::new(context), Vec::new()))),
        }
    }

    /// Fails if the expression has an unknown function.
    pub fn validate(&self, context: &Context) -> Flow {
        self.compute(context, &[], 0).map(drop)
    }

    pub fn evaluate(&self, context: &Context, inputs: &[Column<'_>], len: usize) -> Flow<Vec<TermId>> {
        let Some(known) = &self.known else { return self.compute(context, inputs, len) };
        let (numbering, results) = &mut *known.borrow_mut();
        if results.len() > REMEMBERED {
            (*numbering, *results) = (Numbering::new(context), Vec::new());
        }
        let (numbers, firsts) = numbering.insert(inputs, len);
        if !firsts.is_empty() {
            let new: Vec<Column<'_>> = inputs.iter().map(|column| gather(column, &firsts).into()).collect();
            results.extend(self.compute(context, &new, firsts.len())?);
        }
        Ok(gather(results, &numbers))
    }

    fn compute(&self, context: &Context, inputs: &[Column<'_>], len: usize) -> Flow<Vec<TermId>> {
        let parts = {
            let (terms, cancellation) = (&*context.terms.borrow(), &context.cancellation);
            let (query, evaluator) = (&self.query, &self.evaluator);
            sync::in_parallel(len, ROWS_PER_THREAD, |rows| {
                let feed = Feed { terms, inputs, rows, row: Cell::new(0), damage: OnceCell::new() };
                feed.run(query, evaluator, cancellation)
            })
        };
        let mut results = Vec::with_capacity(len);
        for part in parts {
            for result in part?.0 {
                results.push(result.or_else(|term| context.intern(*term))?);
            }
        }
        context.check().map(|()| results)
    }
}

/// One expression can build a huge text, so the arguments of `CONCAT` and `REPLACE` are measured first.
fn guard_texts(mut node: Node<'_>) {
    node.reborrow().children().into_iter().for_each(guard_texts);
    let fits = |text: &Expression, factor| {
        Expression::FunctionCall(Function::Custom(FITS.into()), vec![text.clone(), factor])
    };
    match node {
        Node::Expression(Expression::FunctionCall(Function::Concat, parts)) => {
            let factor = Literal::from(" ".repeat(parts.len()));
            parts.iter_mut().for_each(|part| *part = fits(part, factor.clone().into()));
        }
        Node::Expression(Expression::FunctionCall(Function::Replace, arguments)) => {
            arguments[0] = fits(&arguments[0], arguments[2].clone());
        }
        _ => {}
    }
}

/// Returns the first term. Cancels the query if the product of all their lengths is too much for its memory.
fn fits(terms: &[Term], cancellation: &Cancellation) -> Option<Term> {
    let length = |term: &Term| if let Term::Literal(text) = term { text.value().len().max(1) } else { 1 };
    drop(cancellation.reserve(terms.iter().map(length).fold(1, usize::saturating_mul)));
    terms.first().filter(|_| cancellation.reason().is_none()).cloned()
}

struct Feed<'a> {
    terms: &'a Terms,
    inputs: &'a [Column<'a>],
    rows: std::ops::Range<usize>,
    row: Cell<usize>,
    /// Oxigraph takes a failure to read a term for an error in the expression, so it is kept here.
    damage: OnceCell<Damage>,
}

/// An inline value or an error, or else a term that needs an id.
type Computed = Result<TermId, Box<Term>>;

impl Feed<'_> {
    fn run(
        self,
        query: &Query,
        evaluator: &QueryEvaluator,
        cancellation: &Cancellation,
    ) -> Flow<(Vec<Computed>, Reservation)> {
        let (mut results, mut memory) = (Vec::with_capacity(self.rows.len()), cancellation.reserve(0));
        if let QueryResults::Solutions(solutions) = evaluator.prepare(query).execute(&self)? {
            for solution in solutions.take_while(|_| cancellation.reason().is_none()) {
                results.push(solution?.get(0).map_or(Ok(ANY), |term| {
                    let Term::Literal(literal) = term else { return Err(Box::new(term.clone())) };
                    TermId::inline(literal.as_ref()).ok_or_else(|| {
                        memory.grow(literal.value().len());
                        Box::new(term.clone())
                    })
                }));
            }
        }
        self.damage.into_inner().map_or(Ok((results, memory)), |damage| Err(damage.into()))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Input(usize),
    Term(Rc<Term>),
}

impl<'a> QueryableDataset<'a> for &'a Feed<'a> {
    type InternalTerm = Value;
    type Error = QueryEvaluationError;

    fn internal_quads_for_pattern(
        &self,
        _: Option<&Value>,
        _: Option<&Value>,
        _: Option<&Value>,
        _: Option<Option<&Value>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Value>, Self::Error>> + use<'a> {
        let feed = *self;
        feed.rows.clone().map(move |row| {
            feed.row.set(row);
            let [subject, predicate, object] = [0; 3].map(Value::Input);
            Ok(InternalQuad { subject, predicate, object, graph_name: None })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Value, Self::Error> {
        let input = if let Term::NamedNode(name) = &term { name.as_str().strip_prefix(INPUT) } else { None };
        Ok(input
            .and_then(|number| number.parse().ok())
            .map_or_else(|| Value::Term(term.into()), Value::Input))
    }

    fn externalize_term(&self, value: Value) -> Result<Term, Self::Error> {
        let id = match value {
            Value::Term(term) => return Ok(Rc::unwrap_or_clone(term)),
            Value::Input(number) => self.inputs[number][self.row.get()],
        };
        let term = (id != ANY).then(|| self.terms.get(id).map_err(|damage| self.damage.set(damage)).ok());
        // Any error makes the input unbound.
        term.flatten().map(|term| term.into_owned()).ok_or(QueryEvaluationError::UnboundService)
    }
}

//! Plans filters and expressions: where each filter runs, and which parts Oxigraph computes.

use std::mem::replace;

use oxigraph::model::Literal;
use rustc_hash::FxHashSet;
use spargebra::algebra::{Expression as Sparql, Function, GraphPattern};

use super::{Plan, Planner, Scope, variable};
use crate::rdf::index::{Dictionary, FALSE, TRUE, TermKind};
use crate::rdf::sparql::algebra::{Node, Variables, is_volatile, mentioned, variables_in_scope};
use crate::rdf::sparql::execute::{Call, Exists, Expression, Flow, Operator, Pipeline, Step, input_variable};
use spargebra::term::TriplePattern;

/// The share of rows that a filter is assumed to keep.
const SELECTIVITY: f64 = 0.4;

/// One operand of a filter's `&&`.
pub struct Condition {
    expression: Sparql,
    /// It can run once these are bound. With none, it waits for the end of its group.
    needs: Option<Variables>,
}

impl Planner<'_> {
    pub(super) fn add_filtered(
        &mut self,
        plan: &mut Plan,
        mut pattern: GraphPattern,
        filter: Option<Sparql>,
        scope: &Scope,
    ) -> Flow {
        let (first, visible) = (plan.waiting.len(), &variables_in_scope(&pattern) | &plan.rows.possible);
        let certain = crate::rdf::sparql::algebra::always_bound(&pattern);
        for mut expression in filter.into_iter().flat_map(|it| operands(it, false)) {
            // `FILTER(?x = :a)` is a join with one value, which can narrow the scans.
            if let Sparql::Equal(a, b) | Sparql::SameTerm(a, b) = &expression
                && let (Sparql::Variable(variable), Sparql::NamedNode(node))
                | (Sparql::NamedNode(node), Sparql::Variable(variable)) = (&**a, &**b)
                && certain.contains(variable)
            {
                let value = GraphPattern::Values {
                    variables: vec![variable.clone()],
                    bindings: vec![vec![Some(node.clone().into())]],
                };
                pattern = GraphPattern::Join { left: value.into(), right: pattern.into() };
                continue;
            }
            let mut node = Node::Expression(&mut expression);
            let can_move = node.reborrow().patterns().is_empty() && !is_volatile(node.reborrow());
            let needs = can_move.then(|| &mentioned(node) & &visible);
            plan.waiting.push(Some(Condition { expression, needs }));
        }
        self.add(plan, pattern, scope)?;
        plan.waiting.split_off(first).into_iter().flatten().try_for_each(|it| self.apply(plan, it, scope))
    }

    pub(super) fn apply_ready_filters(&mut self, plan: &mut Plan, scope: &Scope) -> Flow {
        for at in 0..plan.waiting.len() {
            let is_ready =
                |it: &mut Condition| it.needs.as_ref().is_some_and(|it| it.is_subset(&plan.rows.certain));
            if let Some(condition) = plan.waiting[at].take_if(is_ready) {
                self.apply(plan, condition, scope)?;
            }
        }
        Ok(())
    }

    /// With `FILTER(?a = ?b)` waiting, a scan that will bind `?b` can look for the value of `?a`.
    pub(super) fn narrow_by_equalities(&mut self, plan: &mut Plan, triple: &TriplePattern) {
        let ends = [&triple.subject, &triple.object].map(variable);
        for Condition { expression, needs } in plan.waiting.iter().flatten() {
            if let Sparql::Equal(a, b) | Sparql::SameTerm(a, b) = expression
                && let (Sparql::Variable(a), Sparql::Variable(b), Some(2)) =
                    (&**a, &**b, needs.as_ref().map(Variables::len))
            {
                let (known, new) = if plan.rows.certain.contains(a) { (a, b) } else { (b, a) };
                if plan.rows.certain.contains(known)
                    && !plan.rows.possible.contains(new)
                    && ends.contains(&Some(new.clone()))
                {
                    plan.steps.push(Step::Bind(self.slot(new), Expression::WithoutEquals(self.slot(known))));
                    plan.rows.estimate.bind(new);
                }
            }
        }
    }

    fn apply(&mut self, plan: &mut Plan, condition: Condition, scope: &Scope) -> Flow {
        let condition = self.truth(plan, condition.expression, scope)?;
        plan.steps.push(Step::Filter(condition));
        plan.rows.estimate.limit(plan.rows.estimate.rows * SELECTIVITY);
        Ok(())
    }

    /// Whether the steps that `add` plans give a solution for a row.
    pub(super) fn exists(
        &mut self,
        plan: &mut Plan,
        variables: &Variables,
        scope: &Scope,
        add: impl FnOnce(&mut Self, &mut Plan) -> Flow,
    ) -> Flow<Expression> {
        self.bind_graph(plan, scope)?;
        let (rows, slots) = self.passed_on(&plan.rows, variables, scope);
        let mut inner = Plan { rows, ..Plan::default() };
        add(self, &mut inner)?;
        Ok(Expression::Exists(Exists::new(Pipeline(inner.steps), slots, self.hidden("row").1)))
    }

    /// An expression's effective boolean value.
    fn truth(&mut self, plan: &mut Plan, expression: Sparql, scope: &Scope) -> Flow<Expression> {
        use Function::*;
        let is_boolean = match &expression {
            Sparql::FunctionCall(function, _) => matches!(
                function,
                Contains
                    | StrStarts
                    | StrEnds
                    | Regex
                    | LangMatches
                    | IsIri
                    | IsBlank
                    | IsLiteral
                    | IsNumeric
            ),
            Sparql::Or(..)
            | Sparql::And(..)
            | Sparql::Not(_)
            | Sparql::In(..)
            | Sparql::Exists(_)
            | Sparql::Bound(_) => true,
            other => operator(other)
                .is_some_and(|it| matches!(it, Operator::SameTerm | Operator::Equal | Operator::Compare(_))),
        };
        if is_boolean {
            return self.expression(plan, expression, scope);
        }
        let [yes, no] = [true, false].map(|value| Box::new(Literal::from(value).into()));
        self.call(plan, Sparql::If(expression.into(), yes, no), scope)
    }

    pub(super) fn expression(
        &mut self,
        plan: &mut Plan,
        mut expression: Sparql,
        scope: &Scope,
    ) -> Flow<Expression> {
        if let Some(operator) = operator(&expression).filter(|_| is_native(&mut expression)) {
            let mut operands = Vec::new();
            for operand in Node::Expression(&mut expression).expressions() {
                let operand = replace(operand, input_variable(operands.len()).into());
                operands.push(self.expression(plan, operand, scope)?);
            }
            let (operands, call) = (operands.try_into().ok(), Call::new(expression, 2, None, self.context));
            return Ok(Expression::Binary(operator, operands.expect("two operands"), call.into()));
        }
        Ok(match expression {
            Sparql::NamedNode(node) => Expression::Constant(self.context.intern(node)?),
            Sparql::Literal(literal) => Expression::Constant(self.context.intern(literal)?),
            Sparql::FunctionCall(Function::Now, _) => {
                Expression::Constant(self.context.intern(Literal::from(self.now))?)
            }
            Sparql::Variable(variable) => Expression::Variable(self.slot(&variable)),
            Sparql::Bound(variable) => Expression::Bound(self.slot(&variable)),
            Sparql::Not(operand) => Expression::Not(self.truth(plan, *operand, scope)?.into()),
            Sparql::Or(..) | Sparql::And(..) => {
                let is_or = matches!(expression, Sparql::Or(..));
                let operands = operands(expression, is_or).into_iter().map(|it| self.truth(plan, it, scope));
                Expression::Logic(if is_or { TRUE } else { FALSE }, operands.collect::<Flow<_>>()?)
            }
            Sparql::If(condition, yes, no) => Expression::If(Box::new([
                self.truth(plan, *condition, scope)?,
                self.expression(plan, *yes, scope)?,
                self.expression(plan, *no, scope)?,
            ])),
            Sparql::Coalesce(operands) => Expression::Coalesce(
                operands.into_iter().map(|it| self.expression(plan, it, scope)).collect::<Flow<_>>()?,
            ),
            Sparql::In(left, items) => self.membership(plan, *left, items, scope)?,
            Sparql::Exists(mut pattern) => {
                let variables = mentioned(Node::Pattern(&mut pattern));
                self.exists(plan, &variables, scope, |planner, inner| {
                    let outer = inner.rows.possible.clone();
                    planner.add(inner, *pattern, &Scope { outer, ..scope.clone() })
                })?
            }
            _ => self.call(plan, expression, scope)?,
        })
    }

    /// The items of an `IN` whose equals are known by their ids become a set.
    fn membership(
        &mut self,
        plan: &mut Plan,
        left: Sparql,
        items: Vec<Sparql>,
        scope: &Scope,
    ) -> Flow<Expression> {
        let (mut members, mut literals, mut tests) = (FxHashSet::default(), Vec::new(), Vec::new());
        for item in items {
            match &item {
                Sparql::NamedNode(node) => _ = members.insert(self.context.intern(node.clone())?),
                Sparql::Literal(literal)
                    if let id = self.context.intern(literal.clone())?
                        && (id.kind() != TermKind::Literal || literal.language().is_some()) =>
                {
                    members.extend(self.context.terms.borrow().equal_values(id)?.into_iter().chain([id]));
                    literals.push(item);
                }
                _ => tests.push(self.expression(
                    plan,
                    Sparql::Equal(left.clone().into(), item.into()),
                    scope,
                )?),
            }
        }
        if !members.is_empty() {
            let call =
                Call::new(Sparql::In(Box::new(input_variable(0).into()), literals), 1, None, self.context);
            tests.insert(
                0,
                Expression::OneOf(self.expression(plan, left, scope)?.into(), members, call.into()),
            );
        }
        Ok(Expression::Logic(TRUE, tests))
    }

    /// Leaves an expression to Oxigraph. The parts that only we can evaluate become its inputs.
    fn call(&mut self, plan: &mut Plan, mut expression: Sparql, scope: &Scope) -> Flow<Expression> {
        let (mut inputs, mut pending) = (Vec::new(), Node::Expression(&mut expression).expressions());
        while let Some(part) = pending.pop() {
            use Sparql::*;
            if matches!(
                part,
                Variable(_) | Bound(_) | Exists(_) | SameTerm(..) | In(..) | FunctionCall(Function::Now, _)
            ) {
                let known = inputs.iter().position(|input| input == part && matches!(input, Variable(_)));
                let input = replace(part, input_variable(known.unwrap_or(inputs.len())).into());
                inputs.extend(known.is_none().then_some(input));
            } else {
                pending.extend(Node::Expression(part).expressions());
            }
        }
        let call = Call::new(expression, inputs.len(), self.base.as_ref(), self.context);
        call.validate(self.context)?;
        let inputs =
            inputs.into_iter().map(|input| self.expression(plan, input, scope)).collect::<Flow<_>>()?;
        Ok(Expression::Call(call.into(), inputs))
    }
}

/// The operands of a chain of `||`, or of `&&`.
fn operands(expression: Sparql, is_or: bool) -> Vec<Sparql> {
    match (expression, is_or) {
        (Sparql::Or(a, b), true) | (Sparql::And(a, b), false) => {
            [*a, *b].into_iter().flat_map(|it| operands(it, is_or)).collect()
        }
        (other, _) => vec![other],
    }
}

fn operator(expression: &Sparql) -> Option<Operator> {
    Some(match expression {
        Sparql::SameTerm(..) => Operator::SameTerm,
        Sparql::Equal(..) => Operator::Equal,
        Sparql::Less(..) => Operator::Compare([true, false, false]),
        Sparql::LessOrEqual(..) => Operator::Compare([true, true, false]),
        Sparql::Greater(..) => Operator::Compare([false, false, true]),
        Sparql::GreaterOrEqual(..) => Operator::Compare([false, true, true]),
        Sparql::Add(..) => Operator::Add,
        Sparql::Subtract(..) => Operator::Subtract,
        Sparql::Multiply(..) => Operator::Multiply,
        _ => return None,
    })
}

/// Whether an operator is best applied to ids. If a function of one variable gives an operand, Oxigraph takes
/// the whole, so that a text in between gets no id.
fn is_native(expression: &mut Sparql) -> bool {
    let is_function = |operand: &&mut Sparql| matches!(operand, Sparql::FunctionCall(..));
    matches!(expression, Sparql::SameTerm(..))
        || mentioned(Node::Expression(expression)).len() > 1
        || !Node::Expression(expression).expressions().iter().any(is_function)
}

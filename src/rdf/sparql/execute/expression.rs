//! Evaluates expressions over columns. Logic, and operators on inline values, are computed here. All else is
//! a [`Call`] to Oxigraph. An error is [`ANY`], as an unbound value is.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::batch::{Column, gather, rows_where};
use super::{Batch, Call, Context, Exists, Flow, Slot};
use crate::rdf::index::{ANY, Dictionary, FALSE, TRUE, TermId, TermKind};

/// The operands of `Not`, `Logic` and the condition of `If` must give booleans.
pub enum Expression {
    Constant(TermId),
    Variable(Slot),
    Bound(Slot),
    Not(Box<Self>),
    /// `||` or `&&`, by the value that decides it: true or false.
    Logic(TermId, Vec<Self>),
    If(Box<[Self; 3]>),
    Coalesce(Vec<Self>),
    /// A variable's value if no other term equals it, and else unbound.
    WithoutEquals(Slot),
    /// The call decides for the typed literals that are not inline.
    OneOf(Box<Self>, FxHashSet<TermId>, Box<Call>),
    /// The call gives the values that the operator cannot.
    Binary(Operator, Box<[Self; 2]>, Box<Call>),
    Call(Box<Call>, Vec<Self>),
    Exists(Exists),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    SameTerm,
    Equal,
    /// Whether the result is true when the left operand is less, equal and greater.
    Compare([bool; 3]),
    Add,
    Subtract,
    Multiply,
}

/// A value that ids alone do not give. No term has this id.
const UNDECIDED: TermId = TermId::variable(0);

impl Expression {
    pub fn evaluate<'a>(&self, context: &Context, batch: &'a Batch) -> Flow<Column<'a>> {
        let map = |values: Column<'_>, f: &dyn Fn(TermId) -> TermId| values.iter().map(|&id| f(id)).collect();
        Ok(match self {
            Self::Constant(id) => vec![*id; batch.len].into(),
            Self::Variable(slot) => batch.column(*slot),
            Self::Bound(slot) => map(batch.column(*slot), &|id| (id != ANY).into()),
            Self::Not(operand) => {
                let values = operand.evaluate(context, batch)?;
                values.iter().map(|&id| if id == ANY { ANY } else { (id == FALSE).into() }).collect()
            }
            Self::WithoutEquals(slot) => {
                map(batch.column(*slot), &|id| if id.kind() <= TermKind::String { id } else { ANY })
            }
            Self::OneOf(operand, members, call) => {
                let operand = operand.evaluate(context, batch)?;
                let decide = |&id: &TermId| match members.contains(&id) {
                    false if id == ANY => Ok(ANY),
                    false if id.kind() == TermKind::Literal => {
                        let has_language = context
                            .terms
                            .borrow()
                            .get(id)?
                            .literal()
                            .is_some_and(|it| it.language().is_some());
                        Ok(if has_language { FALSE } else { UNDECIDED })
                    }
                    is_member => Ok(is_member.into()),
                };
                let values = operand.iter().map(decide).collect::<Flow<_>>()?;
                complete(values, call, &[&operand], context)?.into()
            }
            &Self::Logic(decisive, ref operands) => {
                let mut values = vec![(decisive == FALSE).into(); batch.len];
                for operand in operands {
                    let rows = rows_where(&values, |&id| id != decisive);
                    let merge = |old: TermId, new| if new == decisive || old != ANY { new } else { ANY };
                    operand.update(context, batch, &rows, &mut values, merge)?;
                }
                values.into()
            }
            Self::If(parts) => {
                let (condition, mut values) = (parts[0].evaluate(context, batch)?, vec![ANY; batch.len]);
                for (branch, wanted) in parts[1..].iter().zip([TRUE, FALSE]) {
                    let rows = rows_where(&condition, |&id| id == wanted);
                    branch.update(context, batch, &rows, &mut values, |_, new| new)?;
                }
                values.into()
            }
            Self::Coalesce(operands) => {
                let mut values = vec![ANY; batch.len];
                for operand in operands {
                    let rows = rows_where(&values, |&id| id == ANY);
                    operand.update(context, batch, &rows, &mut values, |_, new| new)?;
                }
                values.into()
            }
            Self::Binary(operator, operands, call) => {
                let [left, right] =
                    [operands[0].evaluate(context, batch)?, operands[1].evaluate(context, batch)?];
                complete(operator.apply(&left, &right), call, &[&left, &right], context)?.into()
            }
            Self::Call(call, inputs) => {
                let inputs: Flow<Vec<_>> =
                    inputs.iter().map(|input| input.evaluate(context, batch)).collect();
                call.evaluate(context, &inputs?, batch.len)?.into()
            }
            Self::Exists(exists) => exists.evaluate(context, batch)?.into(),
        })
    }

    /// Evaluates it for some rows, and merges each result into `values`.
    fn update(
        &self,
        context: &Context,
        batch: &Batch,
        rows: &[u32],
        values: &mut [TermId],
        merge: impl Fn(TermId, TermId) -> TermId,
    ) -> Flow {
        if !rows.is_empty() {
            let part = (rows.len() < batch.len).then(|| batch.take(rows));
            for (&row, &new) in rows.iter().zip(&*self.evaluate(context, part.as_ref().unwrap_or(batch))?) {
                values[row as usize] = merge(values[row as usize], new);
            }
        }
        context.check()
    }
}

/// Has a call compute the values that are undecided.
fn complete(
    mut values: Vec<TermId>,
    call: &Call,
    inputs: &[&[TermId]],
    context: &Context,
) -> Flow<Vec<TermId>> {
    if values.contains(&UNDECIDED) {
        let rows = rows_where(&values, |&id| id == UNDECIDED);
        let inputs: Vec<Column<'_>> = inputs.iter().map(|input| gather(input, &rows).into()).collect();
        let results = call.evaluate(context, &inputs, rows.len())?;
        rows.into_iter().zip(results).for_each(|(row, id)| values[row as usize] = id);
    }
    Ok(values)
}

/// The order of two inline numbers or dates.
#[inline]
pub fn compare_inline(left: TermId, right: TermId) -> Option<Ordering> {
    match (left.hundredths(), right.hundredths()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => (left.is_date() && right.is_date()).then(|| left.cmp(&right)),
    }
}

impl Operator {
    fn apply(self, left: &[TermId], right: &[TermId]) -> Vec<TermId> {
        fn zip(
            left: &[TermId],
            right: &[TermId],
            f: impl Fn(TermId, TermId) -> Option<TermId>,
        ) -> Vec<TermId> {
            let apply = |(&a, &b)| if a == ANY || b == ANY { ANY } else { f(a, b).unwrap_or(UNDECIDED) };
            left.iter().zip(right).map(apply).collect()
        }
        let arithmetic = |f: fn(i64, i64) -> Option<i64>| {
            zip(left, right, |a, b| {
                let result = f(a.hundredths()?, b.hundredths()?)?;
                let is_integer = a.kind() == TermKind::Integer && b.kind() == TermKind::Integer;
                if is_integer { TermId::integer(result / 100) } else { TermId::decimal(result) }
            })
        };
        match self {
            Self::SameTerm => zip(left, right, |a, b| Some((a == b).into())),
            Self::Equal => zip(left, right, |a, b| {
                let has_one_id = |id: TermId| id.kind() == TermKind::String || id == TRUE || id == FALSE;
                if a.is_resource() || b.is_resource() || has_one_id(a) && has_one_id(b) {
                    return Some((a == b).into());
                }
                Some(compare_inline(a, b)?.is_eq().into())
            }),
            Self::Compare(results) => {
                zip(left, right, |a, b| Some(results[(compare_inline(a, b)? as i8 + 1) as usize].into()))
            }
            Self::Add => arithmetic(i64::checked_add),
            Self::Subtract => arithmetic(i64::checked_sub),
            Self::Multiply => {
                arithmetic(|a, b| a.checked_mul(b).filter(|it| it % 100 == 0).map(|it| it / 100))
            }
        }
    }
}

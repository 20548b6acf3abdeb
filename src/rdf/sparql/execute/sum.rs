//! `SUM` and `AVG`. Inline values are added as integers, and only the others are decoded.

use oxigraph::model::{Literal, Term};
use oxsdatatypes::Decimal;
use spareval::ExpressionTerm;

use super::{Context, Flow};
use crate::rdf::index::{ANY, Dictionary, TermId, TermKind};
use crate::rdf::sparql::arithmetic;

#[derive(Clone, Default)]
pub struct Sum {
    count: i64,
    hundredths: i128,
    has_decimal: bool,
    others: Option<Box<ExpressionTerm>>,
    /// Whether a value was unbound or no number, or the sum has overflowed.
    has_failed: bool,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, id: TermId, context: &Context) -> Flow {
        self.count += 1;
        if let Some(hundredths) = id.hundredths() {
            self.hundredths += i128::from(hundredths);
            self.has_decimal |= id.kind() == TermKind::Decimal;
        } else if id == ANY {
            self.has_failed = true;
        } else if !self.has_failed {
            let term = context.terms.borrow().get(id)?.into_owned().into();
            let sum = self.others.take().map_or(ExpressionTerm::IntegerLiteral(0.into()), |sum| *sum);
            self.others = arithmetic::add([sum, term]).map(Box::new);
            self.has_failed = self.others.is_none();
        }
        Ok(())
    }

    pub fn total(self) -> Option<Term> {
        let inline = if self.has_decimal {
            ExpressionTerm::DecimalLiteral(Decimal::new(self.hundredths, 2).ok()?)
        } else {
            ExpressionTerm::IntegerLiteral(i64::try_from(self.hundredths / 100).ok()?.into())
        };
        let total = self.others.map_or(Some(inline.clone()), |others| arithmetic::add([*others, inline]));
        total.filter(|_| !self.has_failed).map(Term::from)
    }

    pub fn mean(self) -> Option<Term> {
        match self.count {
            0 => self.total(),
            count => arithmetic::divide(&[self.total()?, Literal::from(count).into()]),
        }
    }
}

//! Evaluates `compute` and `where` for each combination of their fields' values.

use itertools::Itertools;
use oxigraph::model::{Literal, Term, Variable};

use super::reader::{DocumentReader, Place};
use super::{Form, Text};
use crate::base::hint::quote;
use crate::base::value::{Datatype, Measure};
use crate::extract::mapping::{Compute, Use};

/// One value of a field, in each form in which the expression takes it.
#[derive(Clone)]
struct Operand<'c> {
    text: Text,
    terms: Vec<(&'c Variable, Term)>,
    /// Why it is no number, if the expression needs one.
    cause: Option<String>,
}

impl DocumentReader<'_, '_> {
    pub(super) fn compute(&mut self, compute: &Compute) -> Vec<Text> {
        if !self.can_combine(&compute.inputs.iter().map(|input| input.field).collect_vec()) {
            return Vec::new();
        }
        let choices = (0..compute.inputs.len()).map(|input| {
            let values = self.fields[compute.inputs[input].field].clone();
            let operands =
                values.into_iter().map(|text| Some(self.operand(compute, input, text))).collect_vec();
            if operands.is_empty() { vec![None] } else { operands }
        });
        let (choices, mut texts) = (choices.collect_vec(), Vec::new());
        for combination in choices.iter().multi_cartesian_product() {
            let operands = || combination.iter().copied().flatten();
            match compute.evaluate(operands().flat_map(|operand| operand.terms.iter().cloned())) {
                Some(Term::NamedNode(node)) => texts.push(Text::new(node.into_string(), Form::Iri)),
                Some(Term::Literal(literal)) => {
                    texts.push(result(&literal, compute, operands().map(|it| &it.text)))
                }
                _ if operands().count() < combination.len() => {}
                _ => {
                    let shown = operands().map(|it| quote(&it.text.text)).join(", ");
                    let cause = operands().find_map(|it| it.cause.as_ref()).map(|it| format!(": {it}"));
                    self.refuse(format!(
                        "the expression has no result for {shown}{}",
                        cause.unwrap_or_default()
                    ));
                }
            }
        }
        texts
    }

    fn operand<'c>(&mut self, compute: &'c Compute, input: usize, mut text: Text) -> Operand<'c> {
        let (input, mut cause) = (&compute.inputs[input], None);
        let is_untyped =
            matches!(text.form, Form::Page | Form::Preserved | Form::Written | Form::Constant | Form::Exact);
        let needs_number = text.form == Form::Exact || input.uses.iter().any(|(it, _)| *it >= Use::Number);
        let number = (is_untyped && needs_number)
            .then(|| self.read_in_context(&compute.number, &mut text, Place::Field(input.field)));
        let number = number.and_then(|number| number.map_err(|it| cause = Some(it)).ok()).map(|number| {
            let datatype = if number.contains('.') { Datatype::Decimal } else { Datatype::Integer };
            Text::new(number, Form::Typed(datatype)).term()
        });
        let is_amount = text.measure.is_some() || !text.text.contains(char::is_alphabetic);
        let term = |used_as: Use| match (used_as, &number, &text.form) {
            (Use::Text, _, Form::Typed(_) | Form::Language(_)) => text.term(),
            (Use::Text, ..) => Literal::from(&*text.text).into(),
            (Use::Number, Some(number), _) | (_, Some(number), Form::Exact) => number.clone(),
            (Use::Amount, Some(number), _) if is_amount => number.clone(),
            (_, None, Form::Exact) if let Ok(flag) = text.text.parse::<bool>() => Literal::from(flag).into(),
            _ => text.term(),
        };
        let terms = input.uses.iter().map(|(used_as, variable)| (variable, term(*used_as))).collect();
        Operand { text, terms, cause }
    }
}

fn result<'t>(literal: &Literal, compute: &Compute, mut operands: impl Iterator<Item = &'t Text>) -> Text {
    let typed =
        Datatype::from_iri(literal.datatype().as_str()).filter(|&datatype| datatype != Datatype::String);
    match literal.language().map(|tag| Form::Language(tag.into())).or(typed.map(Form::Typed)) {
        // A text that passes through is still as the page wrote it.
        None => operands
            .find(|it| it.text == literal.value() && it.form == Form::Page)
            .cloned()
            .unwrap_or_else(|| Text::new(literal.value(), Form::Written)),
        Some(form) => {
            let is_measured = !compute.has_condition && typed.is_some_and(Datatype::is_numeric);
            let measures =
                operands.filter_map(|it| it.measure.as_deref().cloned()).filter(|_| is_measured).unique();
            Text { measure: measures.reduce(Measure::with).map(Box::new), ..Text::new(literal.value(), form) }
        }
    }
}

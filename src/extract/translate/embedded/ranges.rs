//! Gives text the datatype that schema.org says its property has. Text that cannot be read with certainty stays text.

use std::sync::LazyLock;

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Literal, Term, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::schema_org::{RANGES, schema_term};
use crate::base::value::{self, Context, Datatype, Locale, Notes, Reader};

static DATATYPES: LazyLock<FxHashMap<&str, &[Datatype]>> = LazyLock::new(|| {
    RANGES.iter().flat_map(|&(properties, range)| properties.split(' ').map(move |it| (it, range))).collect()
});

/// `language` is that of the page.
pub(super) fn apply(triples: &mut [Triple], language: Option<&Locale>) {
    let names_currency = |it: &&Triple| {
        matches!(schema_term(it.predicate.as_str()), Some("priceCurrency" | "currency" | "salaryCurrency"))
    };
    let priced: FxHashSet<_> = triples.iter().filter(names_currency).map(|it| it.subject.clone()).collect();
    for Triple { subject, predicate, object } in triples {
        if let (Some(datatypes), Term::Literal(literal)) =
            (schema_term(predicate.as_str()).and_then(|it| DATATYPES.get(it)), &object)
            && let Some(typed) =
                datatypes.iter().find_map(|&it| typed(literal, it, language, priced.contains(subject)))
        {
            *object = typed.into();
        }
    }
}

fn typed(
    literal: &Literal,
    datatype: Datatype,
    language: Option<&Locale>,
    has_currency: bool,
) -> Option<Literal> {
    let (reader, own, mut notes) =
        (Reader::of(datatype), literal.language().map(Locale::of_page), Notes::default());
    let context = Context { language: own.as_ref().map_or(language, Option::as_ref), ..Context::default() };
    let form = match Datatype::from_iri(literal.datatype().as_str()) {
        _ if own.is_some() => reader.read_in(literal.value(), &context, &mut notes),
        _ if literal.datatype() == xsd::STRING => reader.read_written(literal.value(), &context, &mut notes),
        Some(written) if written.is_numeric() && datatype.is_numeric() => reader.read_exact(literal.value()),
        _ => return None,
    };
    // A unit or a currency must not be lost.
    let is_whole = notes.measure.is_none_or(|it| has_currency && it.unit.is_empty());
    Some(value::normalised(Literal::new_typed_literal(form.ok().filter(|_| is_whole)?, datatype.node())))
}

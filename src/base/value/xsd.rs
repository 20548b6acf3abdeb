//! Canonicalizes, validates and compares RDF literals.

use std::str::FromStr;

use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{Literal, LiteralRef, NamedNodeRef};
use oxsdatatypes as native;

use super::{Datatype, lexical};
use crate::base::vocab::{RDF, XSD, owl};

/// The literal in its canonical form, with its own datatype: `"01"^^xsd:int` is `"1"^^xsd:int`.
pub fn normalised(literal: Literal) -> Literal {
    in_type(literal, |datatype| datatype)
}

/// The literal as queries and rules see it, in its base type: `"01"^^xsd:int` is `"1"^^xsd:integer`.
///
/// That forgets a subtype's bounds, so [`validate`] first.
pub fn canonical(literal: Literal) -> Literal {
    in_type(literal, base_type)
}

/// Whether [`canonical`] changes the literal's datatype.
pub fn is_subtyped(literal: LiteralRef<'_>) -> bool {
    datatype_of(literal)
        .is_some_and(|it| base_type(it) != it && lexical::stored(it, literal.value()).is_some())
}

fn in_type(literal: Literal, target: fn(Datatype) -> Datatype) -> Literal {
    let stored =
        datatype_of(literal.as_ref()).and_then(|it| Some((lexical::stored(it, literal.value())?, it)));
    stored.map_or(literal, |(form, datatype)| Literal::new_typed_literal(form, target(datatype).node()))
}

fn base_type(datatype: Datatype) -> Datatype {
    match datatype {
        Datatype::DateTimeStamp => Datatype::DateTime,
        _ if datatype.integer_bounds().is_some() => Datatype::Integer,
        _ => datatype,
    }
}

/// Says why a literal is ill-typed, if it is. Unknown datatypes pass.
pub fn validate(literal: LiteralRef<'_>) -> Result<(), String> {
    match datatype_of(literal) {
        None | Some(Datatype::String) => Ok(()),
        Some(datatype) => lexical::canonical(datatype, literal.value()).map(drop),
    }
}

/// Whether the literal's value is in the datatype's value space. Unknown datatypes always fit.
///
/// As in OWL 2, `decimal`, `float` and `double` share no values.
pub fn fits(literal: LiteralRef<'_>, datatype: NamedNodeRef<'_>) -> bool {
    let tagged = literal.language().is_some();
    let own = datatype_of(literal);
    if !tagged && own.is_none() {
        return true;
    }
    let is_plain = datatype.as_str().strip_prefix(RDF) == Some("PlainLiteral");
    let target = match datatype {
        rdf::LANG_STRING => return tagged,
        _ if is_plain && tagged => return true,
        _ if is_plain => Some(Datatype::String),
        owl::REAL | owl::RATIONAL => Some(Datatype::Decimal),
        _ => Datatype::from_iri(datatype.as_str()),
    };
    target.is_none_or(|target| own.is_some_and(|own| holds(target, own, literal.value())))
}

/// Whether the IRI names a datatype of XSD, RDF or OWL, rather than a class.
pub fn is_datatype(iri: NamedNodeRef<'_>) -> bool {
    iri.as_str().starts_with(XSD)
        || [rdfs::LITERAL, rdf::LANG_STRING, rdf::XML_LITERAL, rdf::HTML, owl::REAL, owl::RATIONAL]
            .contains(&iri)
        || matches!(iri.as_str().strip_prefix(RDF), Some("PlainLiteral" | "JSON"))
}

/// Whether two literals have one value: `1` and `1.0`, or one instant in two zones.
pub fn same_value(left: LiteralRef<'_>, right: LiteralRef<'_>) -> bool {
    fn equal<T: FromStr + PartialEq>(left: &str, right: &str) -> bool {
        matches!((left.parse::<T>(), right.parse::<T>()), (Ok(left), Ok(right)) if left == right)
    }
    if left == right {
        return true;
    }
    let (Some((primitive, left)), Some((other, right))) = (value_of(left), value_of(right)) else {
        return false;
    };
    primitive == other
        && match primitive {
            Datatype::Float | Datatype::Double => equal::<f64>(&left, &right),
            Datatype::DateTime => equal::<native::DateTime>(&left, &right),
            Datatype::Date => equal::<native::Date>(&left, &right),
            Datatype::Time => equal::<native::Time>(&left, &right),
            Datatype::Duration => equal::<native::Duration>(&left, &right),
            _ => left == right,
        }
}

fn datatype_of(literal: LiteralRef<'_>) -> Option<Datatype> {
    Datatype::from_iri(literal.datatype().as_str())
}

/// A valid literal's primitive type and canonical form.
fn value_of(literal: LiteralRef<'_>) -> Option<(Datatype, String)> {
    let datatype = datatype_of(literal)?;
    let form = lexical::canonical(datatype, literal.value()).ok()?;
    Some((datatype.primitive(), form))
}

/// Whether `text`, read as the type `own`, is in the value space of `target`.
fn holds(target: Datatype, own: Datatype, text: &str) -> bool {
    own.primitive() == target.primitive()
        && lexical::canonical(own, text).is_ok_and(|form| {
            // A zero duration belongs to every duration type, but the types write it differently.
            let is_zero = own.primitive() == Datatype::Duration && matches!(&*form, "PT0S" | "P0M");
            own == target || is_zero || lexical::canonical(target, &form).is_ok()
        })
}

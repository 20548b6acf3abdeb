//! Tests the functions on literals, and compares them with a real store.

use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{GraphNameRef, Literal, NamedNode, QuadRef, Term};
use oxigraph::store::Store;

use crate::base::prefixes::Prefixes;
use crate::base::value::{Datatype, canonical, fits, is_datatype, same_value, validate};

fn iri(name: &str) -> NamedNode {
    let name = if name.contains(':') { name } else { Datatype::from_name(name).unwrap().iri() };
    NamedNode::new_unchecked(Prefixes::well_known().expand(name).as_deref().unwrap_or(name))
}

/// From `5^int` or `chat@fr`.
fn literal(text: &str) -> Literal {
    match (text.split_once('^'), text.split_once('@')) {
        (Some((value, datatype)), _) => Literal::new_typed_literal(value, iri(datatype)),
        (_, Some((value, tag))) => Literal::new_language_tagged_literal(value, tag).unwrap(),
        _ => Literal::new_simple_literal(text),
    }
}

fn through_store(literal: &Literal) -> Literal {
    let store = Store::new().unwrap();
    store.insert(QuadRef::new(rdf::NIL, rdfs::LABEL, literal, GraphNameRef::DefaultGraph)).unwrap();
    match store.iter().next().unwrap().unwrap().object {
        Term::Literal(stored) => stored,
        other => panic!("{other} is not a literal"),
    }
}

pub fn is_stored_as(form: &str, datatype: Datatype) -> bool {
    let literal = Literal::new_typed_literal(form, datatype.node());
    validate(literal.as_ref()).is_ok() && through_store(&literal).value() == form
}

#[test]
fn canonical_is_what_the_store_gives_back() {
    let forms = "01 +5 -5 -0 1.50 .5 1e3 INF inf NaN 1 true abc 0fb7 99999999999999999999 \
        0.1234567890123456789012 2031-03-09 2031-03-09+00:00 2031-02-30 \
        2031-03-09T24:00:00 2031-03-09T10:00:00.500-05:00 24:00:00 -0044 2031-03 \
        --03 --03-09 ---09 PT90M P14M P0D -P1Y2DT";
    for datatype in Datatype::all() {
        for form in forms.split(' ') {
            let literal = Literal::new_typed_literal(form, datatype.node());
            assert_eq!(canonical(literal.clone()), through_store(&literal));
        }
    }
}

#[test]
fn ill_typed_literals_are_found() {
    let valid = [
        "+05^int",
        "1.^decimal",
        "99999999999999999999^integer",
        "-INF^float",
        "1e400^double",
        "?^urn:other",
        "a@en",
        "a b^token",
        "^hexBinary",
    ];
    for text in valid {
        assert_eq!(validate(literal(text).as_ref()), Ok(()), "{text}");
    }
    let invalid = [
        "-5^positiveInteger",
        "128^byte",
        "1.0^integer",
        "1e3^decimal",
        " 5^integer",
        "^integer",
        "inf^double",
        "yes^boolean",
        "2031-02-30^date",
        "2031-03-09T10:00:00^dateTimeStamp",
        "P1DT^duration",
        "P1D^yearMonthDuration",
        "a:b^NCName",
        "abc^hexBinary",
    ];
    for text in invalid {
        assert!(validate(literal(text).as_ref()).is_err(), "{text}");
    }
}

#[test]
fn a_value_fits_every_type_that_holds_it() {
    for (text, holding, others) in [
        (
            "5^integer",
            "decimal int nonNegativeInteger owl:real owl:rational rdfs:Literal urn:other",
            "double string negativeInteger rdf:PlainLiteral",
        ),
        ("5^decimal", "integer byte", "float boolean"),
        ("5.5^decimal", "decimal owl:real", "integer"),
        ("5^double", "double", "float decimal owl:real"),
        ("en", "string token language NCName rdf:PlainLiteral", "anyURI rdf:langString integer"),
        ("chat@fr", "rdf:langString rdf:PlainLiteral rdfs:Literal urn:other", "string"),
        ("2031-03-09T10:00:00Z^dateTime", "dateTimeStamp", "date"),
        ("2031-03-09T10:00:00^dateTime", "dateTime", "dateTimeStamp"),
        ("PT1H^duration", "dayTimeDuration", "yearMonthDuration"),
        ("PT0S^duration", "dayTimeDuration yearMonthDuration", "time"),
        ("abc^integer", "rdfs:Literal", "integer"),
    ] {
        for (names, expected) in [(holding, true), (others, false)] {
            for name in names.split(' ') {
                assert_eq!(fits(literal(text).as_ref(), iri(name).as_ref()), expected, "{text} in {name}");
            }
        }
    }
    assert!(fits(literal("?^urn:other").as_ref(), iri("integer").as_ref()));
}

#[test]
fn values_are_compared_and_not_spellings() {
    for (left, right, expected) in [
        ("1^integer", "1.0^decimal", true),
        ("1^integer", "1^double", false),
        ("1^integer", "1", false),
        ("1e0^double", "1^double", true),
        ("99999999999999999999^integer", "99999999999999999998^integer", false),
        ("2031-03-09T10:00:00Z^dateTime", "2031-03-09T11:00:00+01:00^dateTimeStamp", true),
        ("2031-03-09T10:00:00Z^dateTime", "2031-03-09T10:00:00^dateTime", false),
        ("PT60M^dayTimeDuration", "PT1H^duration", true),
        ("a^token", "a", true),
        ("a@en", "a@fr", false),
        ("a^urn:other", "a^urn:other", true),
    ] {
        assert_eq!(
            same_value(literal(left).as_ref(), literal(right).as_ref()),
            expected,
            "{left} and {right}"
        );
    }
}

#[test]
fn datatypes_are_distinguished_from_classes() {
    for (name, expected) in [
        ("int", true),
        ("rdfs:Literal", true),
        ("rdf:langString", true),
        ("owl:real", true),
        ("owl:Thing", false),
        ("rdf:List", false),
    ] {
        assert_eq!(is_datatype(iri(name).as_ref()), expected, "{name}");
    }
}

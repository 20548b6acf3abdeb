//! Tests that every format parses back to the graph that was written.

use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfParser};
use oxigraph::model::dataset::CanonicalizationAlgorithm;
use oxigraph::model::{Dataset, GraphName};
use proptest::prelude::*;

use super::*;
use crate::rdf::fixed_seed;

const PROLOGUE: &str = "PREFIX : <http://shop.test/id/>
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n";

const EDGE_CASES: &[&str] = &[
    "",
    "<http://shop.test/id/Co.> :lat 48.123456789e0, 4.50, -7, true, '12'^^xsd:decimal .",
    ":a :p 'many'^^xsd:integer, '1'^^xsd:boolean, '5.'^^xsd:decimal, 'NaN'^^xsd:double .",
    r#":a :p '', ' ', ' x ', 'a\r\nb\tc', '"<&>]]>\\', 'é\u0085\u2028😀'@fr-ca ."#,
    ":a :p (1 (2 [:q 3]) ()), () . (1 2) :p :a . rdf:nil :p :a .",
    "_:a :p _:b . _:b :p _:a . _:c :p _:c . _:1 :p _:1 .",
    "_:b :p _:c, _:a . _:c :p _:b . _:a :p 1 .",
    ":a :p _:l . _:l rdf:first 1 ; rdf:rest (), (2) .",
    ":a :p _:l . :b :p _:l . _:l rdf:first 1 ; rdf:rest (2) .",
    "<geo:48.2,16.3> geo:x <schema:a> . :a :p 'x'^^<xsd:y> . :b :p <tag:x/a> .",
    ":a a <http://shop.test/Q/42>, [], 'text', rdf:Description ; <http://o.test/a?b&c> :b .",
    ":a%20b :p <http://shop.test/id/a/b>, <http://shop.test/id/>, <http://shop.test/item-7> .",
    ":a :p _:x . :g { :a :p _:x, (1) . _:x :p 1 } _:g { :a :p _:g } <geo:1,2> { :a :p 2 }",
];

fn prefixes() -> Prefixes {
    let mut prefixes = Prefixes::well_known();
    prefixes.extend(&Prefixes::from_iter([
        ("", "http://shop.test/id/"),
        ("item", "http://shop.test/item-"),
        ("tag", "tag:x/"),
        ("xml", "http://o.test/"),
        ("not valid", "http://shop.test/"),
        ("relative", "http"),
    ]));
    prefixes
}

fn parse(trig: &str) -> Vec<Quad> {
    let text = format!("{PROLOGUE} PREFIX geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> {trig}");
    let quads = RdfParser::from_format(RdfFormat::TriG).for_slice(&text);
    quads.map(Result::unwrap).collect()
}

fn export(format: Format, quads: &[Quad]) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(format, &prefixes(), &mut bytes);
    quads.iter().try_for_each(|quad| writer.write(quad.as_ref()))?;
    writer.finish()?;
    Ok(String::from_utf8(bytes).unwrap())
}

fn assert_round_trip(format: Format, quads: &[Quad]) {
    let text = export(format, quads).unwrap();
    assert_eq!(text, export(format, quads).unwrap());
    let syntax = match format {
        Format::Turtle => RdfFormat::Turtle,
        Format::NTriples => RdfFormat::NTriples,
        Format::NQuads => RdfFormat::NQuads,
        Format::TriG => RdfFormat::TriG,
        Format::RdfXml => RdfFormat::RdfXml,
        Format::JsonLd => RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() },
    };
    let mut read: Dataset = RdfParser::from_format(syntax)
        .for_slice(&text)
        .map(|quad| quad.unwrap_or_else(|error| panic!("{error} in\n{text}")))
        .collect();
    let mut expected = Dataset::new();
    for mut quad in quads.iter().cloned() {
        if !format.has_graphs() {
            quad.graph_name = GraphName::DefaultGraph;
        }
        expected.insert(&quad);
    }
    read.canonicalize(CanonicalizationAlgorithm::Unstable);
    expected.canonicalize(CanonicalizationAlgorithm::Unstable);
    assert!(read == expected, "{format:?} changed the graph:\n{text}");
}

#[test]
fn edge_cases_round_trip_when_small_and_when_streamed() {
    let filler: String = (0..MAX_PRETTY_QUADS).map(|n| format!(":s{n} :p {n} .")).collect();
    let large = filler + &EDGE_CASES.join("\n");
    for format in Format::ALL {
        for trig in EDGE_CASES.iter().chain([&large.as_str()]) {
            assert_round_trip(format, &parse(trig));
        }
    }
}

#[test]
fn what_xml_cannot_hold_is_an_error_and_other_formats_hold_it() {
    for (trig, cause) in [
        (r":a :p 'x\u0000\u001b' .", "U+0000"),
        (r":a :p '\uFFFF' .", "U+FFFF"),
        (":a <http://shop.test/42> 1 .", "as a predicate"),
        (":a rdf:li 1 .", "as a predicate"),
    ] {
        let quads = parse(trig);
        for format in Format::ALL {
            if format == Format::RdfXml {
                let message = export(format, &quads).unwrap_err().to_string();
                assert!(message.contains(cause) && message.contains("id/a>"), "{message}");
            } else {
                assert_round_trip(format, &quads);
            }
        }
    }
}

#[test]
fn deep_nesting_and_many_escapes_do_not_overflow_the_stack() {
    let chain: String = (0..1_500).map(|n| format!("_:n{n} :p _:n{} .", n + 1)).collect();
    assert!(export(Format::Turtle, &parse(&chain)).unwrap().contains("_:n1500"));
    assert_round_trip(Format::Turtle, &parse(&format!(":a :p '{}' .", r"\n".repeat(200_000))));
}

#[test]
fn a_small_graph_is_nested_and_declares_only_the_prefixes_in_use() {
    let quads = parse(":a geo:location [ geo:lat 'north' ] .");
    let turtle = export(Format::Turtle, &quads).unwrap();
    assert_eq!(turtle.matches("PREFIX").count(), 2, "{turtle}");
    assert!(turtle.contains("geo:location ["), "{turtle}");
    let json = export(Format::JsonLd, &quads).unwrap();
    assert!(json.contains(r#""geo:lat": "north""#) && !json.contains("foaf"), "{json}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..fixed_seed() })]

    #[test]
    fn random_blank_nodes_and_lists_round_trip(
        statements in prop::collection::vec(
            "(:g)?\\{ (:a|_:[a-d]) (:p|rdf:first|rdf:rest) (1|rdf:nil|_:[a-d]|_:[a-d]) \\}",
            0..8,
        )
    ) {
        let quads = parse(&statements.join("\n"));
        assert_round_trip(Format::Turtle, &quads);
        assert_round_trip(Format::TriG, &quads);
    }
}

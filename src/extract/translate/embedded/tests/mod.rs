//! Triples from small pages.

mod corpus;

use oxigraph::model::NamedNode;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::html::{self, Needs};
use crate::base::limits;
use crate::extract::mapping::Syntax;
use crate::extract::wrapper::embedded::read;

const PAGE: &str = "http://shop.test/a/list";
const MINTED: &str = "http://id.test/";

type Outcome = (Vec<Triple>, Vec<String>, usize);

fn translate(markup: &str, page: &str, syntaxes: &[Syntax], axioms: bool, types: &[String]) -> Outcome {
    let document = html::parse(markup, &Needs::whole()).unwrap();
    let base = &Url::parse(html::base_href(&document).unwrap_or(page)).unwrap();
    let options = Options {
        page,
        base,
        language: None,
        mint_base: MINTED,
        schema_namespace: "http://schema.org/",
        axioms,
        types,
    };
    triples(&read(document.tree.root(), base, syntaxes), &options)
}

fn script(json: &str) -> String {
    format!("<script type='application/ld+json'>{json}</script>")
}

fn of_json(json: &str) -> Outcome {
    translate(&script(json), PAGE, &Syntax::ALL, false, &[])
}

fn short(triples: &[Triple]) -> Vec<String> {
    let namespaces = ["http://schema.org/", "http://shop.test", "http://www.w3.org/2001/XMLSchema#"];
    let short = |triple: &Triple| {
        namespaces.iter().fold(triple.to_string(), |text, namespace| text.replace(namespace, ""))
    };
    triples.iter().map(short).sorted().collect()
}

#[test]
fn values_are_fixed_and_canonical() {
    #[rustfmt::skip]
    let cases: [(&str, &[&str]); 17] = [
        (r#""name": " Green\u00a0 Tea ", "sku": "", "gtin": null"#, &[r#"<name> "Green Tea""#]),
        (r#""https://schema.org/name": "a", "schema:name": "a""#, &[r#"<name> "a""#]),
        (r#""url": "../b c?t[]=1""#, &["<url> </b%20c?t%5B%5D=1>"]),
        (r#""image": "No picture""#, &[r#"<image> "No picture""#]),
        (r#""brand": {"@id": "/a b|c"}"#, &["<brand> </a%20b%7Cc>"]),
        (r#""image": "a.png""#, &["<image> </a/a.png>"]),
        (r#""sameAs": "N/A""#, &[r#"<sameAs> "N/A""#]),
        (r#""url": "www.x.org/p""#, &[r#"<url> "www.x.org/p""#]),
        (r#""url": "x.org""#, &[r#"<url> "x.org""#]),
        (r#""sku": 12345678901234567890123"#, &[r#"<sku> "12345678901234567890123"^^<integer>"#]),
        (r#""sku": {"@value": 12345678901234567890123}"#, &[r#"<sku> "12345678901234567890123"^^<integer>"#]),
        (r#""brand": {"id": 7}"#, &["<brand> </a/7>"]),
        (r#""availability": "https://schema.org/InStock""#, &["<availability> <InStock>"]),
        (r#""size": {"@value": "07", "@type": "xsd:integer"}"#, &[r#"<size> "7"^^<integer>"#]),
        (r#""price": 4.50"#, &[r#"<price> "4.5"^^<decimal>"#]),
        (r#""name": {"@value": "a", "@language": "en_GB"}"#, &[r#"<name> "a"@en-gb"#]),
        (r#""@graph": {"@id": "/s", "name": "a"}"#, &[r#"<name> "a""#]),
    ];
    for (body, expected) in cases {
        let (triples, problems, _) =
            of_json(&format!(r#"{{"@context": "https://schema.org", {body}, "@id": "/s"}}"#));
        let expected = expected.iter().map(|rest| format!("</s> {rest}")).collect_vec();
        assert_eq!((short(&triples), problems), (expected, vec![]), "{body}");
    }
}

#[test]
fn what_cannot_be_read_is_a_problem() {
    let terms = (0..2000).map(|n| format!(r#""t{n}": "t{}:x""#, n + 1)).join(",");
    for (node, cause) in [
        (r#"{"@id": "/t", "size": {"@value": "big", "@type": "xsd:integer"}}"#, "big"),
        (r#"{"@context": "http://other.test/c", "@type": "T", "name": "b"}"#, "not fetched"),
        (r#"{"@id": "http://[", "name": "b"}"#, "not a valid IRI"),
        (&format!(r#"{{"@context": {{{terms}}}}}"#), "more than"),
    ] {
        let markup = script(node) + &script(r#"{"@id": "/s", "name": "a"}"#);
        let (triples, problems, _) = translate(&markup, PAGE, &Syntax::ALL, false, &[]);
        assert_eq!(short(&triples), [r#"</s> <name> "a""#], "{cause}");
        assert!(problems.len() == 1 && problems[0].contains(cause), "{problems:?}");
    }
}

#[test]
fn an_empty_id_names_the_page_unless_several_things_have_it() {
    let thing = |name| script(&format!(r#"{{"@id": "", "name": "{name}"}}"#));
    let subjects = |markup: String| {
        let (triples, ..) = translate(&markup, PAGE, &Syntax::ALL, false, &[]);
        triples.iter().map(|triple| triple.subject.to_string()).unique().collect_vec()
    };
    assert_eq!(subjects(thing("a")), [format!("<{PAGE}>")]);
    assert_eq!(subjects(thing("a") + &thing("b")).len(), 2);
}

#[test]
fn the_deepest_documents_are_read() {
    crate::base::sync::on_deep_stack(|| {
        let nested = r#"{"about": "#.repeat(126) + "1" + &"}".repeat(126);
        assert_eq!(of_json(&nested).0.len(), 126);
        let terms = (1..limits::CONTEXT_TERMS).map(|n| format!(r#""t{n}": "t{}:x/""#, n + 1)).join(",");
        let (triples, problems, _) = of_json(&format!(r#"{{"@context": {{{terms}}}, "t1": 1}}"#));
        assert_eq!(triples.len() + problems.len(), 1);
    });
}

#[test]
fn axioms_need_permission() {
    let markup = script(
        r#"[{"@id": "/s", "@type": ["Thing", "owl:Class"], "rdfs:label": "a",
        "owl:sameAs": {"@id": "/t"}, "rdfs:subClassOf": {"@id": "/t"}, "sameAs": "/t"},
        {"@id": "rdf:type", "name": "b"}]"#,
    );
    for (axioms, expected) in [(false, (3, 4)), (true, (7, 0))] {
        let (triples, _, skipped) = translate(&markup, PAGE, &Syntax::ALL, axioms, &[]);
        assert_eq!((triples.len(), skipped), expected);
    }
}

#[test]
fn types_keep_their_items_and_what_those_reach() {
    let markup = script(
        r#"[{"@id": "/p", "@type": "WebPage", "about": {"@id": "/r", "@type": "Recipe", "author": {"@id": "/a"}}},
        {"@id": "/a", "name": "Al"}]"#,
    );
    let (triples, ..) = translate(&markup, PAGE, &Syntax::ALL, false, &["https://schema.org/Recipe".into()]);
    let subjects = short(&triples).into_iter().map(|triple| triple[..4].to_owned());
    assert_eq!(subjects.collect_vec(), ["</a>", "</r>", "</r>"]);
}

#[test]
fn minted_ids_are_stable_and_distinct() {
    let list = |names: &[&str], page| {
        let product = |name| format!(r#"{{"name": "{name}", "offers": {{"price": 5}}}}"#);
        let json = format!(r#"{{"name": "All", "about": [{}]}}"#, names.iter().map(product).join(","));
        IndexSet::<Triple>::from_iter(translate(&script(&json), page, &Syntax::ALL, false, &[]).0)
    };
    let two = list(&["a", "b"], PAGE);
    assert!(two.is_subset(&list(&["c", "b", "a"], PAGE)));
    assert!(two.is_disjoint(&list(&["a", "b"], "http://shop.test/other")));
    assert_eq!(list(&["a", "a"], PAGE).len(), two.len());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn any_block_gives_valid_triples(
        entries in prop::collection::vec((
            "@(id|type|value|language|list|graph|reverse|context|base|vocab)|url|a b|_:p|é:",
            r#""(http:|[/:#?%é _.@\[]){0,6}"|1e999|null|\[\]|\{"@(id|base|vocab)": "[/:#?é .\[]{0,5}"\}"#,
        ), 1..5)
    ) {
        let body = entries.iter().map(|(key, value)| format!("\"{key}\": {value}")).join(",");
        let (triples, ..) = of_json(&format!(r#"{{"about": {{{body}}}}}"#));
        for triple in triples {
            let line = format!("{triple} .");
            let parsed = RdfParser::from_format(RdfFormat::NTriples).for_slice(&line).all(|quad| quad.is_ok());
            prop_assert!(parsed && triple.subject.is_named_node(), "{line}");
            prop_assert!(NamedNode::new(triple.predicate.as_str()).is_ok());
        }
    }
}

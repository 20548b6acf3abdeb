//! The stages of a value, entities and atoms.

use crate::sandbox::{Sandbox, extract};

const PAGE: &str = r#"<h1>Shop</h1>
<section id=fruit><h2>Fruit</h2><p>Ripe</p><ul><li>Fig</li><li>Plum</li></ul><h2>Nuts</h2><ul><li>Pecan</li></ul></section>
<dl><dt>Size:</dt><dd>5 ft 11 in</dd><dt>Tags</dt><dd>red, GREEN tea</dd></dl>
<script>window.state = window.state || {}; window.state = {"stock": [{"n": 7}, {"n": null}], "note": "<b>a</b> &amp; b"};</script>"#;

#[test]
fn every_stage_of_a_value_works() {
    let fields = "{size: {label: size}, feet: {field: size, regex: '(\\d+) ft'}, inches: {field: size, regex: '(\\d+) in'}, zip: {value: '00730'}}";
    for (value, expected) in [
        ("{heading: Fruit, css: li}", r#""Fig" "Plum""#),
        ("{css: 'h2:contains(\"Nuts\") + ul li'}", r#""Pecan""#),
        ("[h1, 'section > p']", r#""Shop" "Ripe""#),
        ("{any: [.absent, h1, p]}", r#""Shop""#),
        ("{any: [.absent, {value: none}], then: upper}", r#""NONE""#),
        ("{css: li, first: true}", r#""Fig""#),
        ("{css: li, then: {join: /}}", r#""Fig/Plum/Pecan""#),
        ("{label: [Labels, Tags], split: ',', then: title}", r#""Red" "Green Tea""#),
        ("{label: Tags, then: {replace: ['(\\w+), ', '${1}+']}}", r#""red+GREEN tea""#),
        ("{field: inches, then: [{pad: 4}, {prefix: tt}]}", r#""tt0011""#),
        ("{css: script, json: '$.stock[*].n', type: integer}", r#""7"^^<integer>"#),
        ("{css: script, json: $.note, then: html}", r#""a & b""#),
        ("{compute: '?feet * 12 + ?inches'}", r#""71"^^<integer>"#),
        ("{compute: 'CONCAT(?zip, \"-\", ?feet)'}", r#""00730-5""#),
        ("{template: '{$stem}: {feet}/{inches} {{x}}'}", r#""list: 5/11 {x}""#),
        ("{css: h1, iri: '<urn:shop:{}>'}", "<urn:shop:Shop>"),
        ("{css: h1, regex: absent}", ""),
    ] {
        let ran = extract(
            "list.html",
            PAGE,
            &format!("entities: {{e: {{id: e, a: ex:E, fields: {fields}, properties: {{ex:p: {value}}}}}}}"),
        );
        assert_eq!(ran.exits(0).objects()[1..].join(" "), expected, "{value}");
    }
}

#[test]
fn a_record_moves_to_its_ancestors_siblings_and_document() {
    let mapping = "entities:
      kind:
        each: h2
        id: '{name}'
        fields: {name: .}
        properties: {ex:item: {until: h2, css: li}, ex:section: {closest: section, css: '@id'}, ex:shop: {closest: $, css: h1}}";
    assert_eq!(
        extract("list.html", PAGE, mapping).exits(0).objects().join(" "),
        r#""Fig" "Plum" "fruit" "Shop" "Pecan" "fruit" "Shop""#
    );
}

#[test]
fn a_column_follows_row_spans() {
    let page = "<table><tr><th>Kind<th>Name<tr><td rowspan=2>Fruit<td>Fig<tr><td>Plum</table>";
    let ran = extract(
        "list.html",
        page,
        "entities: {e: {each: tr, id: '{name}', fields: {name: {column: Name}}, properties: {ex:kind: {column: Kind}}}}",
    );
    assert_eq!(ran.exits(0).facts(), [r#"<Fig> <kind> "Fruit""#, r#"<Plum> <kind> "Fruit""#]);
}

#[test]
fn each_runs_over_strings_and_numbers_its_records() {
    let mapping = "entities:
      golfer:
        id: g
        properties:
          ex:round:
            each: {css: p, regex: '^[^=]+', split: '-'}
            id: 'g/{$index}'
            properties: {ex:strokes: {type: integer}}";
    let facts = extract("list.html", "<p>70-66-66=202", mapping).exits(0).facts();
    assert_eq!(
        facts[..3],
        [
            r#"<g/1> <strokes> "70"^^<integer>"#,
            r#"<g/2> <strokes> "66"^^<integer>"#,
            r#"<g/3> <strokes> "66"^^<integer>"#
        ]
    );
}

#[test]
fn entities_see_those_around_them_and_page_wide_ones() {
    let mapping = "entities:
      item:
        each: li
        id: '{shop.name}/{ex:name}'
        properties:
          ex:name: .
          ex:shop: {entity: shop}
          ex:offer: {a: ex:Offer, properties: {ex:price: .price, ex:of: {entity: item}, ex:currency: {value: GBP}}}
      shop: {id: '{name}', fields: {name: h1}, a: ex:Shop}
      elsewhere: {pages: /b/, a: ex:Other, fields: {name: h1}}";
    let facts = extract("list.html", "<h1>S</h1><li>Fig", mapping).exits(0).facts();
    assert_eq!(facts, [r#"<S/Fig> <name> "Fig""#, "<S/Fig> <shop> <S>", "<S> <type> <Shop>"]);
}

#[test]
fn atoms_multiply_out_and_three_arguments_give_a_relation_node() {
    let mapping = "entities:
      row:
        fields: {who: b, what: i, score: {css: u, type: integer}}
        facts: [ex:Person(who), 'ex:likes(who, what)', 'ex:rated(who, what, score)']";
    let facts = extract("list.html", "<b>A</b><b>B</b><i>x</i><i>y</i><u>3</u>", mapping).exits(0).facts();
    let count = |part: &str| facts.iter().filter(|fact| fact.contains(part)).count();
    assert_eq!(
        [count("<Person>"), count("<likes>"), count("> <rated> <rated/"), count(r#"<_3> "3"^^<integer>"#)],
        [2, 4, 4, 4]
    );
}

#[test]
fn the_golf_example_gives_nine_atoms_and_three_persons_both_ways() {
    let graphs = ["golf", "golf-atoms"].map(|name| {
        let sandbox = Sandbox::with_examples();
        sandbox.run(&format!("run mappings/{name}.yaml")).exits(0).says("9 added");
        assert_eq!(sandbox.run("export --only asserted --format ntriples").facts().len(), 9);
        let inferred = sandbox.run("export --only inferred --format ntriples").facts();
        assert_eq!(
            inferred
                .iter()
                .filter(|fact| fact.ends_with("<type> <https://example.org/ns/golf#Person>"))
                .count(),
            3
        );
        sandbox.facts()
    });
    assert_eq!(graphs[0], graphs[1]);
}

#[test]
fn a_missing_required_value_is_reported_and_the_record_is_stored() {
    let ran = extract(
        "list.html",
        "<h1>Cup</h1>",
        "entities: {e: {id: e, properties: {ex:name: h1, ex:price: {css: p, required: true}}}}",
    );
    assert_eq!(ran.exits(3).says("required value is missing").facts(), [r#"<e> <name> "Cup""#]);
}

#[test]
fn prefixes_of_any_name_expand_and_anchors_can_be_merged() {
    let sandbox = Sandbox::new();
    let mapping = "base: http://shop.test/id\nprefixes: {p: 'http://shop.test/ns#', s: 'http://shop.test/ns#'}\nx-text: &text {css: p, then: lower}
entities: {e: {id: e, a: s:E, properties: {p:name: {<<: *text, css: h1}}}}";
    sandbox
        .write("m.yaml", mapping)
        .write("page.html", "<h1>CUP</h1>")
        .run("run m.yaml --input page.html")
        .exits(0);
    assert_eq!(sandbox.rows("SELECT ?s ?o { ?s a s:E ; p:name ?o }"), ["e,cup"]);
}

#[test]
fn embedded_data_becomes_facts_but_never_axioms_or_other_graphs() {
    let page = r#"<script type=application/ld+json>{"broken": </script>
        <script type=application/ld+json>{"@context": "http://schema.org", "@id": "urn:other", "@graph": [{"@id": "/cup", "@type": "Product", "name": "Cup",
            "http://www.w3.org/2002/07/owl#sameAs": {"@id": "/jug"}}]}</script>"#;
    let sandbox = Sandbox::new();
    sandbox
        .write("a/list.html", page)
        .mapping("source: {start: a, address: {a: 'http://shop.test/a/'}}\nembedded: true");
    assert_eq!(sandbox.run("run m.yaml --json").exits(3).says("were ignored").json()["refused"], 1);
    let rows = sandbox.rows("SELECT ?g ?name { GRAPH ?g { [] a schema:Product ; schema:name ?name } FILTER NOT EXISTS { [] owl:sameAs [] } }");
    assert_eq!(rows, ["http://shop.test/a/list.html#m,Cup"]);
}

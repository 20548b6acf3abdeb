//! Bytes to text, text to typed values, and values to identities.

use itertools::Itertools;

use crate::sandbox::{Ran, Sandbox, extract};
use crate::site::{Reply, Site};

/// One property of one page-wide entity, beside one that always has a value.
fn read(page: impl AsRef<[u8]>, value: &str) -> Ran {
    extract(
        "list.html",
        page,
        &format!("entities: {{e: {{id: e, fields: {{any: html}}, a: ex:E, properties: {{ex:p: {value}}}}}}}"),
    )
}

fn values(page: impl AsRef<[u8]>, value: &str) -> String {
    let page = [page.as_ref(), b"<footer>end</footer>"].concat();
    read(page, value).exits(0).objects()[1..].join(" ")
}

#[test]
fn text_is_what_a_reader_sees() {
    for (page, value, expected) in [
        (&b"<meta charset=windows-1252><p>Cr\xe8me</p>"[..], "p", r#""Crème""#),
        (b"<p>Cr\xe8me br\xfbl\xe9e \xe0 la fran\xe7aise</p>", "p", r#""Crème brûlée à la française""#),
        (b"<ul><li>under <5 kg</li>\0<li>Anvil</li></ul>", "li", r#""under <5 kg" "Anvil""#),
        (b"<p>Dock 4<br>12 Quay Lane</p><p><b>Tea</b>pot</p>", "p", r#""Dock 4 12 Quay Lane" "Teapot""#),
        (b"<h2><style>b{top:0}</style>Kettle<script>n=1</script></h2>", "h2", r#""Kettle""#),
        (b"<p>Tea<span hidden>x</span><i style='display: none'>y</i> cosy</p>", "p", r#""Tea cosy""#),
        (b"<p>Cafe&#x301;&nbsp;\n au&shy;lait</p>", "p", r#""Café aulait""#),
        (b"<p>12<sup>3</sup> m<sup>2</sup></p>", "p", r#""12 3 m2""#),
        (b"<p>Fig<sup>[1]</sup></p>", "{css: p, without: sup}", r#""Fig""#),
        (b"<noscript><img src=/fig.png></noscript>", "img @src", "<http://shop.test/fig.png>"),
        (b"<p></p><p> </p>", "p", ""),
    ] {
        assert_eq!(values(page, value), expected);
    }
}

#[test]
fn a_byte_order_mark_outranks_the_header_and_the_header_the_page() {
    let site = Site::new();
    site.reply("/mark", Reply::of("text/html; charset=ISO-8859-2", "\u{feff}<p>Żurek"));
    site.reply("/header", Reply::of("text/html; charset=ISO-8859-2", b"<meta charset=utf-8><p>\xafurek"));
    site.reply("/meta", Reply::of("text/html", b"<meta charset=iso-8859-2><p>\xafurek"));
    let sandbox = Sandbox::new();
    sandbox.mapping("entities: {e: {properties: {ex:p: p}}}");
    for path in ["/mark", "/header", "/meta"] {
        assert_eq!(
            sandbox.call(&["extract", "m.yaml", &site.url(path), "--format=ntriples"]).exits(0).objects(),
            [r#""Żurek""#]
        );
    }
}

#[test]
fn bytes_outside_the_declared_encoding_are_reported() {
    read(b"<meta charset=utf-8><p>Cr\xe8me", "p").exits(3).says("not in the page's encoding");
}

#[test]
fn markup_shows_where_a_number_ends() {
    let number = "{css: p, type: decimal}";
    for (page, value) in [
        ("<p><del>20</del><ins>15</ins> €", number),
        ("<p>$19<span>99</span>", number),
        ("<p><s>120</s> <b>100</b> €", "{css: p, type: decimal, locale: de}"),
        ("<p>Now <s>20</s><b>15</b>", r"{css: p, regex: '\d+', type: integer}"),
        ("<p>Price: <s>20</s><b>15</b>", "{label: Price, type: integer}"),
    ] {
        read(page, value).exits(3).says("may be two numbers");
    }
    for (page, value, expected) in [
        ("<b>1</b>,299", number, r#""1299"^^<decimal>"#),
        ("<span>19</span><span>.99</span>", number, r#""19.99"^^<decimal>"#),
        ("1<!-- -->2<mark>3</mark>", number, r#""123"^^<decimal>"#),
        ("1&nbsp;234&#x202f;567.5 kg", number, r#""1234567.5"^^<decimal>"#),
        ("1&nbsp;<i>1/2</i>", number, r#""1.5"^^<decimal>"#),
        ("<s>20</s><b>15</b>", "{css: p, without: s, type: decimal}", r#""15"^^<decimal>"#),
        ("<b>2</b><b>1</b>", "{css: p, then: [{join: ''}], type: decimal}", r#""21"^^<decimal>"#),
        ("<b>20</b>15", "p", r#""2015""#),
    ] {
        assert_eq!(values(format!("<p>{page}</p>"), value), expected);
    }
}

#[test]
fn links_in_xml_resolve_against_its_own_base() {
    let feed = "<feed xml:base='https://cdn.test/a/'><icon>i.png</icon>\
        <entry xml:base='b/'><link href='p'/></entry></feed>";
    let mapping = "entities: {e: {id: e, properties: {ex:p: link @href, ex:q: {css: icon, type: iri}}}}";
    let links = ["<https://cdn.test/a/b/p>", "<https://cdn.test/a/i.png>"];
    assert_eq!(extract("feed.xml", feed, mapping).exits(0).objects(), links);
}

#[test]
fn a_value_is_read_rightly() {
    for (text, typing, expected) in [
        ("7,25", "type: decimal, locale: de", r#""7.25"^^<decimal>"#),
        ("2.125", "type: decimal, locale: de", r#""2125"^^<decimal>"#),
        ("2.125", "type: decimal", r#""2.125"^^<decimal>"#),
        ("-£8.40", "type: decimal", r#""-8.4"^^<decimal>"#),
        ("£-8.40", "type: decimal", r#""-8.4"^^<decimal>"#),
        ("&minus;8.40", "type: decimal", r#""-8.4"^^<decimal>"#),
        ("£.45", "type: decimal", r#""0.45"^^<decimal>"#),
        ("1 1/2", "type: decimal", r#""1.5"^^<decimal>"#),
        ("07", "type: int", r#""7"^^<int>"#),
        ("00730", "type: string", r#""00730""#),
        ("NA", "first: true", r#""NA""#),
        ("N/A", "type: integer, missing: N/A", ""),
        ("N/A", "then: {prefix: tt}, missing: N/A", ""),
        ("2031-03-09", "type: date, format: '%d/%m/%y'", r#""2031-03-09"^^<date>"#),
        ("9. März 2031", "type: date, locale: de", r#""2031-03-09"^^<date>"#),
        ("October 1987", "type: gYearMonth", r#""1987-10"^^<gYearMonth>"#),
        ("1 hr 30 mins", "type: duration", r#""PT1H30M"^^<duration>"#),
        ("Yes", "type: boolean", r#""true"^^<boolean>"#),
        ("Tee", "lang: de-AT", r#""Tee"@de-at"#),
    ] {
        assert_eq!(values(format!("<p>{text}</p>"), &format!("{{css: p, {typing}}}")), expected, "{text}");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_page_and_field() {
    for (text, typing) in [
        ("7,25", "type: decimal, locale: en"),
        ("6 mugs for £27", "type: decimal"),
        ("3<br>100", "type: integer"),
        ("12<sup>3</sup>", "type: integer"),
        ("4.5", "type: integer"),
        ("-5", "type: positiveInteger"),
        ("09/27/31", "type: date, format: '%d/%m/%y'"),
        ("03/04/2031", "type: date"),
        ("October 1987", "type: date"),
        ("Ping Anser", "type: iri"),
    ] {
        let ran = read(format!("<p>{text}</p>"), &format!("{{css: p, {typing}}}"))
            .exits(3)
            .says("http://shop.test/a/list.html: e ex:p (mapping line 4)");
        assert_eq!(ran.objects(), ["<E>"], "{text}");
    }
}

#[test]
fn links_come_out_as_valid_iris() {
    for (page, value, expected) in [
        ("<a href='/b/red%20mug'>", "a @href", "<http://shop.test/b/red%20mug>"),
        ("<a href=' cup\n'>", "a @href", "<http://shop.test/a/cup>"),
        ("<a href='/find?tag[]=x|y&off=5%'>", "a @href", "<http://shop.test/find?tag%5B%5D=x%7Cy&off=5%25>"),
        ("<!--<base href=/old/>--><base href=/new/><a href=cup>", "a @href", "<http://shop.test/new/cup>"),
        ("<a href='javascript:void(0)'><a href=''>", "a @href", ""),
        ("<a href=cup>", "{css: a @href, type: string}", r#""http://shop.test/a/cup""#),
        ("<a href='/b/red%20mug'>", "{css: a @href, regex: '[^/]+$', iri: 'item/{}'}", "<item/red%20mug>"),
        ("<p>In stock</p>", "{css: p, then: {map: {In stock: 'ex:InStock'}}, type: iri}", "<InStock>"),
        ("<p>", "{value: maker/acme, type: iri}", "<maker/acme>"),
    ] {
        assert_eq!(values(page, value), expected);
    }
}

fn subjects(items: &[&str], entity: &str) -> (Ran, Vec<String>) {
    let page = items.iter().map(|item| format!("<li>{item}</li>")).join("");
    let ran = extract("list.html", page, &format!("entities: {{e: {{each: li, a: ex:E, {entity}}}}}"));
    let subjects =
        ran.facts().iter().map(|fact| fact.split(' ').next().unwrap().to_owned()).dedup().collect();
    (ran, subjects)
}

#[test]
fn different_keys_give_different_iris_and_equal_keys_one() {
    let by_name = "id: 'item/{name}', fields: {name: .}";
    assert_eq!(
        subjects(&["чай", "сыр", "C", "C++", "C#", ".."], by_name).1,
        ["<item/%2E%2E>", "<item/C%23>", "<item/C%2B%2B>", "<item/C>", "<item/сыр>", "<item/чай>"]
    );
    assert_eq!(subjects(&["Green&nbsp;Tea", "Green Tea"], by_name).1, ["<item/Green%20Tea>"]);
    assert_eq!(
        subjects(&["Pâté 50%/Jar"], "id: 'item/{name}', fields: {name: {then: lower}}").1,
        ["<item/pâté%2050%25%2Fjar>"]
    );
    assert_eq!(
        subjects(&["<a href='/b/red%20mug'>x</a>"], "id: '{link}', fields: {link: a @href}").1,
        ["<http://shop.test/b/red%20mug>"]
    );
    assert_eq!(subjects(&["4.50", "4.5"], "id: '{size}', fields: {size: {type: decimal}}").1, ["<4.5>"]);
}

#[test]
fn a_collision_of_slugs_is_reported() {
    let by_slug = "id: '{name}', fields: {name: {then: slug}}";
    subjects(&["C", "C++", "C#"], by_slug).0.exits(3).says(r#""C" and "C++" collide"#);
    let (ran, slugs) = subjects(&["Crème Brûlée", "crème-brûlée", "Чай"], by_slug);
    assert_eq!((ran.code, slugs), (0, vec!["<creme-brulee>".to_owned(), "<чай>".to_owned()]));
}

#[test]
fn an_empty_key_never_gives_a_bare_iri() {
    let entity = "id: 'item/{name}', fields: {name: b, maker: i}, properties: {ex:maker: {field: maker, iri: 'maker/{}'}}";
    let (ran, _) = subjects(&["<b>Cup</b><i></i>", "<b></b><i>Acme</i>", "<b>Jug</b><b>Pot</b>"], entity);
    assert_eq!(
        ran.exits(3).says("a part of its id is missing").says("`name` has several values").facts(),
        ["<item/Cup> <type> <E>"]
    );
}

#[test]
fn a_record_without_an_id_is_named_by_its_values() {
    let entity = "properties: {ex:name: ., ex:rank: {template: '{$index}'}}";
    let (before, after) =
        (subjects(&["Cup", "Jug", "Jug"], entity).1, subjects(&["Pot", "Cup", "Jug", "Jug"], entity).1);
    assert_eq!((before.len(), after.len()), (3, 4));
    assert!(before.iter().all(|subject| after.contains(subject)));
}

#[test]
fn two_pages_each_have_their_own_offer_also_after_a_refresh() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a/1.html", "<p>5")
        .write("a/2.html", "<p>5")
        .mapping("source: {start: a}\nentities: {offer: {properties: {ex:price: p}}}");
    sandbox.run("run m.yaml").exits(0);
    let offers = sandbox.rows("SELECT ?offer { ?offer ex:price [] } ORDER BY ?offer");
    sandbox.write("a/2.html", "<p>6").run("run m.yaml").exits(0);
    assert_eq!(
        (offers.len(), &offers),
        (2, &sandbox.rows("SELECT ?offer { ?offer ex:price [] } ORDER BY ?offer"))
    );
}

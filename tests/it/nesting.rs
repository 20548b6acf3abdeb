//! Data inside data, markup as its specification means it, and records that are not one element each.

use itertools::Itertools;

use crate::sandbox::{Ran, Sandbox, extract};

/// The values of each record, joined by `/`.
pub fn records(ran: &Ran) -> Vec<String> {
    let subjects = ran.out.lines().map(|line| line.split(' ').next());
    let objects = ran.objects().into_iter().map(|it| it.split("^^").next().unwrap().replace('"', ""));
    let by_subject = subjects.zip(objects).chunk_by(|(subject, _)| *subject);
    by_subject.into_iter().map(|(_, values)| values.map(|(_, value)| value).join("/")).collect()
}

/// A mapping with one entity, whose properties have these values.
pub fn entity(each: &str, values: &[&str]) -> String {
    let each = if each.is_empty() { String::new() } else { format!("each: {each}, ") };
    let properties = values.iter().enumerate().map(|(at, value)| format!("ex:p{at}: {value}")).join(", ");
    format!("entities: {{item: {{{each}properties: {{{properties}}}}}}}")
}

#[track_caller]
fn gives(name: &str, page: &str, each: &str, values: &[&str], expected: &[&str]) {
    assert_eq!(records(&extract(name, page, &entity(each, values)).exits(0)), expected, "{page}");
}

#[test]
fn a_script_gives_the_data_of_a_variable() {
    let two = r#"<script>var related={"name":"Lid"}; var product={"name":"Pan"}</script>"#;
    gives("p.html", two, "", &["{css: script, variable: product, json: $.name}"], &["Pan"]);
    for page in [two, &two.replace("; var", "</script><script>var")] {
        let ran = extract("p.html", page, &entity("", &["{css: script, json: $.name}"]));
        assert_eq!(ran.says("`related`, `product`; say which with `variable`").out, "");
    }
    let ran = extract("p.html", two, &entity("", &["{css: script, variable: prodcut}"]));
    assert_ne!(ran.code, 0);
    for script in [
        "var cfg={shops:[{name:'Quay'}], x:undefined, f: function() { return {} }, ok: !0,}",
        r#"/* cfg = {shops: []} */ window["cfg"] = JSON.parse("{\"shops\":[{\"name\":\"Q\u0075ay\"}]}");"#,
        "(function(){ const n = 1, cfg = cfg || {'shops': [{name: `Quay`, n}]}; })()",
        "app.cfg({shops: [{name: 'Qua\\x79'}]}); if (a < <%= b %>) {}",
    ] {
        let page = format!("<script>{script}</script>");
        gives("p.html", &page, "{css: script, variable: cfg, json: $.shops}", &["$.name"], &["Quay"]);
        gives("p.html", &page, "{css: script, json: $.shops}", &["$.name"], &["Quay"]);
    }
    gives(
        "p.html",
        "<p data-x=\"{a: -1.50, b: 'c'}\">",
        "{css: p @data-x, as: json}",
        &["$.a", "$.b"],
        &["-1.50/c"],
    );
    let deep = format!("<script>var a = {}x; var b = {{c: 1}}</script>", "[!".repeat(200_000));
    assert!(matches!(extract("p.html", deep, &entity("", &["{css: script, variable: a}"])).code, 1..=3));
}

#[test]
fn a_picked_value_is_read_as_another_format() {
    gives(
        "p.json",
        r#"{"html":"<li><b>Pan</b><li><b>Lid</b>"}"#,
        "{in: {json: html, as: html}, css: li}",
        &["b"],
        &["Pan", "Lid"],
    );
    gives("p.json", r#"{"s": "{\"a\": [1, 2]}"}"#, "{in: {json: s, as: json}, json: a}", &["$"], &["1", "2"]);
    gives("p.json", r#"{"x": "<a><B n='1'/></a>"}"#, "", &["{in: {json: x, as: xml}, css: B @n}"], &["1"]);
    gives(
        "p.json",
        r#"{"rates":{"NOK":11.4,"PLN":4.3}}"#,
        "{json: rates, as: entries}",
        &["$.key", "$.value"],
        &["NOK/11.4", "PLN/4.3"],
    );
    gives("p.csv", "a\n<i>x</i> y\n", "row", &["{in: {column: a, as: html}, css: i}"], &["x"]);

    let feed = "<rss><item><description>&lt;img src='/a.png'></description></item>
        <item><description><![CDATA[<p><img src=b.png>]]></description></item></rss>";
    gives(
        "p.xml",
        feed,
        "item",
        &["{in: {css: description, as: html}, css: img @src}"],
        &["<http://shop.test/a.png>", "<http://shop.test/a/b.png>"],
    );
    let table = |name| format!("<table><tr><th>Name<tr><td>{name}</table>");
    let page = format!(
        "<div><!-- {} --><!-- {} --></div><template>{}</template>",
        table("Ash"),
        table("Elm"),
        table("Oak")
    );
    gives(
        "p.html",
        &page,
        "{in: {css: 'div, template', as: html}, css: tr}",
        &["{column: Name}"],
        &["Ash", "Elm", "Oak"],
    );
}

#[test]
fn records_may_be_columns_lines_or_positions_in_lists() {
    let table = "<table><tr><th>Model<th>Wren<th>Kite<tr><th>Weight<td>9<td>11<tr><th>Maker<td colspan=2>Aves</table>";
    for weight in ["{label: Weight}", "{closest: table, label: Weight}"] {
        gives(
            "p.html",
            table,
            "'tr:first-child > :not(:first-child)'",
            &[".", weight, "{label: Maker}"],
            &["Wren/9/Aves", "Kite/11/Aves"],
        );
    }
    let lines = "<p><font><a href=/a>Ash</a> tall<br><br> <a href=/e>Elm</a></font> wide<br></p>";
    gives(
        "p.html",
        lines,
        "{css: p, as: lines}",
        &[".", "a @href"],
        &["Ash tall/<http://shop.test/a>", "Elm wide/<http://shop.test/e>"],
    );
    gives("p.csv", "a,b\n\"x\ny\",1\n", "row", &["{column: a, as: lines}"], &["x/y"]);

    let (pairs, columns) = (
        "{zip: {tree: {column: t, split: ;}, code: {column: c, split: ;}}}",
        ["{column: tree}", "{column: code}"],
    );
    gives(
        "p.csv",
        "t,c\nash;elm,A1;E2\noak;fir;yew;,O3;;Y5\n",
        pairs,
        &columns,
        &["ash/A1", "elm/E2", "oak/O3", "fir", "yew/Y5"],
    );
    gives(
        "p.json",
        r#"{"t": ["a", "b", "c"], "c": [1, null, 3]}"#,
        "{zip: {tree: $.t, code: $.c}}",
        &columns,
        &["a/1", "b", "c/3"],
    );
    gives(
        "p.html",
        "<dt>a<dt>b<dd><i>1</i><dd><i>2</i>",
        "{zip: {tree: dt, code: dd}}",
        &[columns[0], "{column: code, css: i}"],
        &["a/1", "b/2"],
    );
    assert_eq!(
        extract("p.csv", "t,c\nash;elm,A1\n", &entity(pairs, &columns))
            .says("`tree` has 2, and `code` has 1")
            .out,
        ""
    );
}

#[test]
fn a_value_is_carried_down_from_the_record_or_heading_before() {
    let values = ["{column: day, type: date, carry: true}", "{column: what}"];
    let file = "day,what\n2031-03-09,a\n,b\n2031-03-10,\n,c\n2031-13-45,d\n,e\n";
    let ran = extract("p.csv", file, &entity("row", &values)).exits(3);
    assert_eq!(records(&ran), ["2031-03-09/a", "2031-03-09/b", "2031-03-10/c", "d", "e"]);
    let page = "<p>z<div><h2>Mon</h2></div><ul><li><p>a<li><p>b</ul><h2>Tue</h2><p>c";
    gives("p.html", page, "p", &[".", "{preceding: h2}"], &["z", "a/Mon", "b/Mon", "c/Tue"]);
}

#[test]
fn a_row_that_sums_up_the_others_is_no_record() {
    let columns = ["{column: a}", "{column: n}"];
    for (rows, expected) in [
        ("x,2\ny,3\nTotal,5", &["x/2", "y/3"][..]),
        ("Total,5\nx,2\ny,3", &["x/2", "y/3"]),
        ("x,2\ny,3\nSubtotal,5\nz,4\nSubtotal,4\nGrand total:,9", &["x/2", "y/3", "z/4"]),
        ("x,\"1,5\"\ny,1.000\nSumme,\"1.001,5\"", &["x/1,5", "y/1.000"]),
        ("BP,2\nShell,3\nTotal,4", &["BP/2", "Shell/3", "Total/4"]),
    ] {
        gives("p.csv", &format!("a,n\n{rows}\n"), "row", &columns, expected);
    }
    let table = "<table><tr><th>a<th>n<tr class=r><td>x<td>2<tr class=r><td>y<td>3<tr class=r><td><b>Total</b><td>5</table>";
    gives("p.html", table, "tr", &columns, &["x/2", "y/3"]);
    gives("p.html", table, ".r", &["'td + td'"], &["2", "3"]);
    gives("p.html", table, "", &columns[1..], &["2/3"]);
    gives(
        "p.json",
        r#"[{"a":"x","n":2},{"a":"y","n":3},{"a":"Total","n":5}]"#,
        "'$[*]'",
        &["$.n"],
        &["2", "3"],
    );
    gives(
        "p.xml",
        "<l><r a='x'><n>2</n></r><r a='y'><n>3</n></r><r a='Total'><n>5</n></r></l>",
        "r",
        &["n"],
        &["2", "3"],
    );
    let kept = extract("p.html", table, &format!("totals: true\n{}", entity("tr", &columns))).exits(0);
    assert_eq!(records(&kept), ["x/2", "y/3", "Total/5"]);
}

#[test]
fn markup_is_read_as_its_specification_means_it() {
    gives(
        "p.html",
        "<meta charset=utf-8><p><ruby>山田<rp>(</rp><rt>やまだ</rt></ruby>",
        "",
        &["p", "rt"],
        &["山田/やまだ"],
    );
    let titles = "<r xml:lang='de'><t n='1'>Haus</t><t xml:lang='en-GB'>House</t><t xml:lang=''>X</t></r>";
    gives(
        "p.xml",
        titles,
        "t",
        &[".", "'@n'", "{css: ., type: string}"],
        &["Haus@de/1/Haus", "House@en-gb/House", "X/X"],
    );
    let marc = "<r xml:space='preserve'><f>85    s  ger </f></r>";
    gives(
        "p.xml",
        marc,
        "",
        &["{css: f, regex: '^.{6}(.{3})'}", "{css: f, regex: '^.{9}(.{3})'}"],
        &["s  /ger"],
    );

    let feed = "<rss xmlns:media='urn:m' xmlns:d='http://purl.org/dc/elements/1.1/'><item><title>Own</title>
        <media:title>Clip</media:title><d:creator>Al</d:creator></item><item><media:title>Other</media:title></item></rss>";
    gives("p.xml", feed, "item", &["title", "creator", "dc|creator"], &["Own/Al/Al"]);
    gives("p.xml", feed, "item", &["media|title"], &["Clip", "Other"]);
    gives("p.xml", feed, "item", &["'*|title'"], &["Own/Clip", "Other"]);
    let bare =
        "<rss><item><title>Q&A &amp; R & D&nbsp;x</title><link>http://x.test/?a=1&b=2</link></item></rss>";
    let ran = extract("p.xml", bare, &entity("item", &["title", "link"])).exits(3).says("a bare `&`");
    assert_eq!(
        (records(&ran), ran.err.matches("bare").count()),
        (vec!["Q&A & R & D x/http://x.test/?a=1&b=2".to_owned()], 1)
    );

    let xhtml = "<html xmlns='http://www.w3.org/1999/xhtml'><head><title/></head><body><script src='a'/><li>a<br/>b</li></body></html>";
    gives("p.xhtml", xhtml, "LI", &["."], &["a b"]);
    gives("p.xhtml", "<li>a<li>b", "li", &["."], &["a", "b"]);
}

#[test]
fn a_placeholder_with_a_plus_keeps_its_punctuation() {
    let values = ["{css: p, iri: 'doi/{+}'}", "{css: p, iri: 'doi/{}'}"];
    gives(
        "p.html",
        "<p>10.1000/abc(1) <2>",
        "",
        &values,
        &["<doi/10.1000/abc(1)%20%3C2%3E>/<doi/10.1000%2Fabc%281%29%20%3C2%3E>"],
    );
    let mapping = "entities: {a: {id: 'https://doi.org/{+doi}', a: ex:A, fields: {doi: p}}}";
    extract("p.html", "<p>10.1000/abc(1)", mapping).exits(0).says("<https://doi.org/10.1000/abc(1)>");
}

#[test]
fn embedded_values_get_the_types_of_schema_org() {
    let page = r#"<html lang=de><meta charset=utf-8><script type=application/ld+json>[{"price": "997.00", "ratingValue": "4.667"},
        {"price": 19.9, "datePublished": "2031-03-09", "sku": "007"}, {"price": "auf Anfrage", "minValue": "5 kg"}]</script>
        <p itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299 €</b><meta itemprop=priceCurrency content=EUR>
        <p itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=1.250>
        <p vocab=https://schema.org/ typeof=Offer><b property=price>24,50</b><a rel="nofollow seller" href=/s><i property=name>Al</i></a>"#;
    let sandbox = Sandbox::new();
    sandbox
        .write("p.html", page)
        .mapping("source: {start: p.html}\nembedded: true")
        .run("run m.yaml")
        .exits(0);
    assert_eq!(
        sandbox.rows("SELECT ?p { [] schema:price ?p FILTER(?p < 2000) } ORDER BY ?p"),
        ["1.25", "19.9", "24.5", "997", "1299"]
    );
    let facts = sandbox.facts().join("\n");
    for value in ["\"4.667\"^^<decimal>", "\"2031-03-09\"^^<date>", "\"007\"", "\"auf Anfrage\"", "\"5 kg\""]
    {
        assert!(facts.contains(value), "{value}: {facts}");
    }
    assert_eq!(sandbox.rows("SELECT ?n { [] schema:seller/schema:name ?n }"), ["Al"]);
    assert!(!facts.contains("nofollow"));
}

#[test]
fn a_keyword_has_an_alias_only_where_the_context_defines_it() {
    let facts = |context: &str| {
        let json = format!(
            r#"{{"@context": {context}, "@id": "http://x.test/s", "type": "Book", "has": {{"id": "http://x.test/5", "uri": "http://x.test/6"}}}}"#
        );
        extract("p.html", format!("<script type=application/ld+json>{json}</script>"), "embedded: true")
            .exits(0)
            .facts()
            .join("\n")
    };
    let plain = facts(r#"{"@vocab": "http://x.test/", "uri": "@id"}"#);
    assert!(
        plain.contains("<http://x.test/type> \"Book\"")
            && plain.contains("<http://x.test/6> <http://x.test/id> \"http://x.test/5\""),
        "{plain}"
    );
    let schema = facts("\"https://schema.org\"");
    assert!(
        schema.contains("<type> <https://schema.org/Book>") && schema.contains("has> <http://x.test/5>"),
        "{schema}"
    );
}

#[test]
fn json_ld_with_the_context_of_schema_org_loads() {
    let sandbox = Sandbox::new();
    let json = r#"{"@context": "https://schema.org", "id": "http://x.test/b", "type": "Book", "name": "Notes", "url": "http://x.test/"}"#;
    sandbox.write("b.jsonld", json).run("load b.jsonld").exits(0);
    assert_eq!(
        sandbox.rows(
            "SELECT ?n { <http://x.test/b> a schema:Book ; schema:name ?n ; schema:url <http://x.test/> }"
        ),
        ["Notes"]
    );
}

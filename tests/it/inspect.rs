//! `check` and `init`.

use serde_json::{Value as Json, json};

use crate::sandbox::{Ran, Sandbox};
use crate::server::{Answer, Server};
use crate::site::Site;

const PAGE: &str = "<main id=shop><h2>Ingredients</h2><p>Origin: Japan</p>
    <div class=card><h3><a href=/fig>Fig</a></h3><span class=price>£4</span><img src=f.png></div><p class=note>Ripe</p>
    <table><tr><th>Name<th>Total<tr><td>Ann<td>7</table>
    <script>state = {\"shop\": {\"title\": \"Quay\", \"items\": [{\"sku\": 5}]}}</script>
    <script type=application/ld+json>{\"@context\": \"https://schema.org\", \"@type\": \"Recipe\", \"name\": \"Tea\"}</script>";

fn check(name: &str, page: &str, entities: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write(name, page).mapping(&format!("source: {{start: {name}}}\nentities: {entities}"));
    sandbox.run("check m.yaml --json")
}

fn field<'a>(coverage: &'a Json, name: &str) -> &'a Json {
    let fields = coverage["entities"][0]["fields"].as_array().unwrap();
    fields.iter().find(|field| field["name"] == name).unwrap()
}

#[test]
fn a_value_that_finds_nothing_gets_its_stage_and_the_nearest_that_does() {
    let cases = [
        (".card", ".prise", "matches nothing", Some(".price")),
        (".card", "price", "matches nothing", Some(".price")),
        (".card", "'#price'", "matches nothing", Some(".price")),
        (".card", "span.prize-1", "matches nothing", Some("span.price")),
        (".card", "spam", "matches nothing", Some("span")),
        (".card", "'> a'", "matches nothing", Some("a")),
        (".card", "section.old h3 a", "matches nothing", Some("h3 a")),
        (".card", "b.price", "matches nothing", Some(".price")),
        (".card", ".note", "matches nothing", Some("+ .note")),
        (".card", ".card", "matches nothing", Some(".")),
        (".card", "table", "matches nothing", None),
        (".card", "a @herf", "no attribute `herf`", Some("@href")),
        (".card", "h3 @href", "no attribute `href`", Some("a @href")),
        (".card", "img", "has no text", None),
        (".card", "{closest: '#shops', css: h2}", "no ancestor", Some("#shop")),
        (".card", r"{css: h3, regex: '\d'}", "finds nothing in \"Fig\"", None),
        (".card", "{css: h3, missing: Fig}", "\"Fig\" is listed under `missing`", None),
        (".card", "{css: h3, type: date}", "\"Fig\" is found, but", None),
        (".card", "{any: [blink, .prise]}", "`.prise` matches nothing", Some(".price")),
        ("tr", "{column: Totals}", "no column", Some("Total")),
        ("main", "{label: Orign}", "label", Some("Origin")),
        ("main", "{heading: Ingredient}", "heading", Some("Ingredients")),
        ("main", "{css: script, json: $.shop.titel}", "the path", Some("$.shop.title")),
        ("main", "{css: script, json: $.shop.items.sku}", "the path", Some("$.shop.items[*].sku")),
        ("main", "{css: script, json: $.title}", "the path", Some("$..title")),
        ("main", "{embedded: schema:Recipes, json: $.name}", "embeds no Recipes", Some("Recipe")),
    ];
    for (each, value, cause, nearest) in cases {
        let entities = format!("{{x: {{each: {each}, properties: {{ex:all: ., ex:p: {value}}}}}}}");
        let coverage = check("p.html", PAGE, &entities).exits(3).json();
        let miss = &field(&coverage, "ex:p")["miss"];
        assert!(miss["cause"].as_str().unwrap().contains(cause), "{value}: {miss}");
        assert_eq!(miss["nearest"].as_str(), nearest, "{value}");
    }
    let coverage = check("p.html", PAGE, "{x: {each: table > tr, properties: {ex:p: td}}}").exits(3).json();
    assert_eq!(coverage["entities"][0]["miss"]["nearest"], "table tr");
}

#[test]
fn a_huge_file_is_sampled_and_its_refusals_are_counted() {
    let rows: String =
        (1..5000).map(|id| format!("{id},{}\n", if id % 10 == 0 { "soon" } else { "4" })).collect();
    let entities = "{x: {each: row, properties: {ex:id: {column: id}, ex:n: {column: stock, type: integer}, ex:s: {column: stok}}}}";
    let coverage = check("p.csv", &format!("id,stock\n{rows}"), entities).exits(3).json();
    assert_eq!([&coverage["row_limit"], &coverage["entities"][0]["count"]], [1000, 1000]);
    assert_eq!(field(&coverage, "ex:id")["values"], json!(["1", "2", "3"]));
    assert_eq!([&field(&coverage, "ex:n")["count"], &field(&coverage, "ex:n")["refused"]], [900, 100]);
    assert_eq!(field(&coverage, "ex:s")["miss"]["nearest"], "stock");
}

#[test]
fn many_pages_are_sampled_evenly() {
    let sandbox = Sandbox::new();
    for number in 100..300 {
        sandbox
            .write(&format!("a/{number}.html"), if number < 250 { "<h1>A</h1>" } else { "<h1>A</h1><p>B" });
    }
    sandbox.mapping("source: {start: a}\nentities: {x: {properties: {ex:a: h1, ex:b: p}}}");
    sandbox.run("check m.yaml").exits(0).says("pages: 40 of 200").says("ex:b  10/40");
}

#[test]
fn only_a_url_that_is_given_is_fetched_and_no_link_is_followed() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("/list", "<h1>Teas</h1><a href=/next>More</a>");
    sandbox.mapping(&format!(
        "source: {{start: '{}', follow: a}}
entities: {{x: {{properties: {{ex:a: h1}}}}, y: {{pages: /item, properties: {{ex:b: p}}}}}}",
        site.url("/list")
    ));
    sandbox.run("check m.yaml").exits(0).says("no errors");
    assert!(site.requests().is_empty());
    sandbox
        .call(&["check", "m.yaml", &site.url("/list")])
        .exits(0)
        .says(&site.url("/next"))
        .says("y: not tried");
    assert!(site.requests().iter().all(|request| request.path != "/next"));
    sandbox.call(&["check", "m.yaml", "--input", &site.url("/gone")]).exits(3).says("no such page");
}

#[test]
fn a_mapping_fails_for_a_wrong_selector_but_not_for_what_the_samples_cannot_show() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("/list", "<p class=hit><a href=/book/1>Emma</a></p><a rel=next href=?page=2>More</a>")
        .page("/book/1", "<a href=/list>All</a><h1>Emma</h1><p class=by><a href=/author/1>Austen</a></p>");
    let right = format!(
        "source: {{start: '{}', follow: ['a[rel=next]', .hit a, .by a]}}
entities:
  book: {{pages: /book/, properties: {{ex:title: h1}}}}
  author: {{pages: /author/, properties: {{ex:name: .name}}}}
  event: {{each: .event, properties: {{ex:date: time}}}}",
        site.url("/list")
    );
    for (written, instead, path, code, said) in [
        ("", "", "/book/1", 0, "to check on other pages: 3"),
        ("", "", "/list", 0, "book: not tried, as no sample's address matches `pages: /book/`"),
        ("h1", "h1.title", "/book/1", 3, "`h1.title` matches nothing"),
        (".by a", ".bye a", "/book/1", 3, "try `.by a`"),
        (".by a", "{css: .writer a, pages: /book/}", "/book/1", 3, "`.writer a` matches nothing"),
        (".hit a", ".result a", "/list", 3, "`.result a` matches nothing"),
        (".event", ".hits", "/list", 3, "try `.hit`"),
        ("each: .event", "pages: /list, each: .event", "/list", 3, "`.event` matches nothing"),
    ] {
        sandbox.mapping(&right.replace(written, instead));
        let ran = sandbox.call(&["check", "m.yaml", &site.url(path)]).exits(code).says(said);
        assert!(!ran.out.contains("try `a`"), "{}", ran.out);
    }
    sandbox.mapping(&format!(
        "source: {{start: '{}', follow: 'a[rel=next]'}}
entities: {{hit: {{each: .hit, properties: {{ex:a: a}}}}, other: {{each: .gone, properties: {{ex:a: a}}}}}}",
        site.url("/list")
    ));
    sandbox.call(&["check", "m.yaml", &site.url("/list")]).exits(3).says("name them with `pages`");
}

#[test]
fn a_page_that_only_its_address_keeps_from_being_read_gets_the_cause_and_the_cure() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let (page, start) = ("<main><h1>Emma</h1></main>", site.url("/book/1"));
    site.page("/book/1", page);
    let mapping = |address: &str| {
        format!(
            "source: {{start: '{start}'{address}}}\nentities: {{book: {{pages: /book/, properties: {{ex:a: h1}}}}}}"
        )
    };
    sandbox.write("saved.html", page).mapping(&mapping("")).run("run m.yaml").exits(0);
    sandbox.run("check m.yaml saved.html").exits(3).says("`pages: /book/`").says("with `address`");
    sandbox.run("suggest saved.html --run").exits(1).says("`pages: /book/`").says("with `address`");
    let server = Server::start(&sandbox, "serve");
    let post = |path: &str| Answer::from(server.request("POST", path, &[]).body(page));
    post("extract").is(422).says("`pages: /book/`").says("with `url`");
    post(&format!("extract?url={start}")).is(200);
    sandbox.mapping(&mapping(&format!(", address: {{saved.html: '{start}'}}")));
    sandbox.run("check m.yaml saved.html").exits(0);
}

#[test]
fn text_for_an_object_property_passes_only_if_the_samples_spell_addresses() {
    let sandbox = Sandbox::new();
    sandbox
        .ontology("ex:site a owl:ObjectProperty .")
        .mapping("ontology: o.ttl\nentities: {x: {properties: {ex:site: p}}}")
        .write("word.html", "<p>Ping Anser")
        .write("link.html", "<p>https://maker.test/");
    sandbox.run("check m.yaml").exits(3).says("an object property is given text");
    sandbox.run("check m.yaml word.html").exits(3).says("an object property is given text");
    assert!(!sandbox.run("check m.yaml link.html").exits(0).out.contains("warning"));
}

#[test]
fn the_starter_project_runs_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run("init").exits(0).says("ontoscrape run mapping.yaml");
    sandbox.run("check mapping.yaml").exits(0);
    sandbox.run("run mapping.yaml").exits(0);
    assert_eq!(sandbox.rows("query.rq"), ["Assam,4.25,India", "Sencha,6.5,Japan", "Darjeeling,8.75,India"]);
    assert!(
        sandbox.read("mapping.yaml").starts_with("# yaml-language-server: $schema=mapping.schema.json\n")
    );
    assert_eq!(sandbox.read("mapping.schema.json"), sandbox.run("schema").out);

    sandbox.write("other/query.rq", "mine").run("init other").exits(2).says("query.rq exists already");
    assert_eq!(sandbox.read("other/query.rq"), "mine");
    assert!(!sandbox.path("other/mapping.yaml").exists());
}

fn started_from(sandbox: &Sandbox, input: &str) -> Vec<String> {
    sandbox.call(&["init", "new", "--from", input]).exits(0);
    sandbox.run("run new/mapping.yaml").exits(0);
    itertools::sorted(sandbox.rows("new/query.rq")).collect()
}

#[test]
fn a_project_starts_from_each_kind_of_file() {
    let cases: &[(&str, &str, &[&str], &[&str])] = &[
        (
            "p.csv",
            "nr;titel;preis;ab;ISBN\n1;Emma;10,90;01.03.2031;1234567890\n2;Sula;1.200,00;02.03.2031;1234567891\n",
            &["1,Emma,10.9,2031-03-01,1234567890", "2,Sula,1200,2031-03-02,1234567891"],
            &["id: p/{ex:nr}", "locale: de", "\"ISBN\" ; rdfs:range xsd:string"],
        ),
        (
            "p.csv",
            "visits,day,due,fee\n7,03/25/2031,01/02/2031,$5\n9,04/01/2031,03/04/2031,$6\n",
            &["7,2031-03-25,01/02/2031,5", "9,2031-04-01,03/04/2031,6"],
            &["id: p/{ex:day}", "\"fee\" ; rdfs:range xsd:decimal"],
        ),
        (
            "p.html",
            "<h1>Emma</h1><dl><dt>Year<dd>1815</dl><p><b>Pages:</b> 474<br>Shelf: B2</p><footer>Phone: 12</footer>",
            &["Emma,1815,474,B2"],
            &["label: Year", "xsd:integer"],
        ),
        (
            "p.html",
            "<h1>Kettle</h1><table><tr><td>Brand<td>Acme<tr><td>Price<td>$27.50<tr><td>Colour<td>Red</table>",
            &["Kettle,Acme,27.5,Red"],
            &["label: Brand"],
        ),
        (
            "p.html",
            "<link rel=canonical href=https://shop.test/teas><nav><li><a href=/>Home</a></nav>
            <div class=tea><h2><a href=/a>Assam</a></h2><b class=price>£4</b><i>Buy</i></div>
            <div class=tea><h2><a href=/b>Bancha</a></h2><b class=price>£5</b><i>Buy</i></div>
            <div class='tea new'><h2><a href=/c>Ceylon</a></h2><b class=price>£6</b><i>Buy</i></div>",
            &["Assam,4,https://shop.test/a", "Bancha,5,https://shop.test/b", "Ceylon,6,https://shop.test/c"],
            &["each: div.tea", "id: tea/{ex:title}"],
        ),
        (
            "p.html",
            "<table><tr><td>1<td>Ann<sup>[a]</sup><td><a href=https://a.test/>Site</a><tr><td>2<td>Bo<td><a href=https://b.test/>Site</a></table>",
            &["1,Ann,Site,https://a.test/", "2,Bo,Site,https://b.test/"],
            &["column: column 1"],
        ),
        (
            "p.xml",
            "<feed xmlns:dc='urn:dc'><title>Blog</title><post id='1'><dc:by>Ada</dc:by></post><post id='2'><dc:by>Bo</dc:by></post></feed>",
            &["1,Ada", "2,Bo"],
            &["id: post/{ex:id}"],
        ),
        (
            "p.json",
            r#"{"a": {"owner_id": 1, "id": 7}, "b": {"owner_id": 2, "id": 8}, "c": {"owner_id": 3, "id": 9}}"#,
            &["1,7", "2,8", "3,9"],
            &["id: p/{ex:id}"],
        ),
        ("p.json", r#"[{"coordinates": [1.5, 52.5]}]"#, &["1.5,52.5"], &["ex:coordinatesY"]),
        (
            "p.csv",
            "zip;Unit price;since;size\n00730;$1,200.50;2031-03-09;5 kg\n10115;N/A;2030-01-02;3 g\n",
            &["00730,1200.5,2031-03-09,5 kg", "10115,,2030-01-02,3 g"],
            &["id: p/{ex:zip}", "ex:unitPrice", "xsd:decimal", "xsd:date"],
        ),
        (
            "p.json",
            r#"{"data": {"films": [{"id": 1, "by": {"it's": "Ann"}}, {"id": 2, "by": {"it's": "Ann"}}]}}"#,
            &["1,Ann", "2,Ann"],
            &["id: films/{ex:id}", "xsd:integer"],
        ),
        ("p.csv", "1;1.200;0.125\n2;7;1.250\n", &["1,1.200,0.125", "2,7,1.25"], &["column: column 1"]),
        (
            "p.json",
            r#"{"title": "Alien", "year": 1979, "cast": [{"name": "Ann"}]}"#,
            &["Alien,1979,Ann"],
            &["each: $"],
        ),
        (
            "p.html",
            "<h2>To do</h2><table><tr><th>A<th>B<tr><td>1<td>2</table><h2>Todo</h2><table><tr><th>A<th>B<tr><td>x<td>2</table>",
            &["1,2"],
            &["ex:ToDo ", "ex:Todo_2 ", "ex:a_2 "],
        ),
        ("p.jsonl", "{\"ok\": true}\n{\"ok\": false}\n", &["false", "true"], &["xsd:boolean"]),
        (
            "p.html",
            "<html lang=de><table><tr><th>Ort<th>Einwohner<tr><td>Au<td>2.125<tr><td>Egg<td>3.500</table>",
            &["Au,2125", "Egg,3500"],
            &["locale: de"],
        ),
        (
            "p.html",
            "<div itemscope itemtype=https://schema.org/Recipe><b itemprop=name>Toast</b>
            <meta itemprop=cookTime content=PT3M></div>",
            &["Toast,PT3M"],
            &["embedded: schema:Recipe", "xsd:duration"],
        ),
        (
            "a {1..2} [b].csv",
            "\"a\"\" . ex:b ex:c \"\"\\\",'}: #x,null,{$url},2024,\u{1}²\n1,2,3,4,5,6\n",
            &["1,2,3,4,5,6"],
            &["ex:value2024"],
        ),
    ];
    for &(name, content, rows, written) in cases {
        let sandbox = Sandbox::new();
        assert_eq!(started_from(sandbox.write(name, content), &name.replace("{1..2}", "{{1..2}}")), rows);
        let project = sandbox.read("new/mapping.yaml") + &sandbox.read("new/ontology.ttl");
        assert!(written.iter().all(|text| project.contains(text)), "{project}");
    }
}

#[test]
fn a_project_starts_from_a_url_unless_the_page_has_no_data() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("/t", "<table><tr><th>Name<th>Total<tr><td>Ann<td>7</table>").page("/prose", "<p>Words");
    sandbox
        .call(&["init", "new", "--from", &site.url("/prose")])
        .exits(1)
        .says("found no table")
        .says("ontoscrape annotate");
    assert_eq!(started_from(&sandbox, &site.url("/t")), ["Ann,7"]);
    let next = format!("ontoscrape check mapping.yaml {}", site.url("/t"));
    sandbox.call(&["init", "other", "--from", &site.url("/t")]).exits(0).says(&next);
}

#[test]
fn json_lines_are_read_however_they_were_saved() {
    let cases =
        ["{\"a\": 1}\r{\"a\": 2}\r", "[\n {\"a\": 1},\n {\"a\": 2}\n]\n", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}"];
    for content in cases {
        let coverage = check("p.jsonl", content, "{x: {each: $, properties: {ex:a: $.a}}}").exits(0).json();
        assert_eq!(field(&coverage, "ex:a")["values"], json!(["1", "2"]), "{content}");
    }
}

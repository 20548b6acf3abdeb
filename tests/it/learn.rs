//! `learn`: from example values to a mapping that reads other pages too.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::corpus::{answers, corpus};
use crate::sandbox::{HEAD, Ran, Sandbox};

/// Three products: name, price, maker and tags.
const PRODUCTS: [[&str; 4]; 3] = [
    ["Steel Kettle", "27.50", "Acme", "hot|metal"],
    ["Green Teapot", "8.40", "Potts & Sons", "clay"],
    ["Tall Red Mug", "1,204.00", "Mugwump Ltd", "red|tall|clay"],
];

/// Fills `NAME`, `PRICE` and `MAKER`, and repeats what stands between `((` and `))` for each `TAG`.
fn page(template: &str, [name, price, maker, tags]: [&str; 4]) -> String {
    let template = regex::Regex::new(r"\(\((.*?)\)\)(\|[^|]*\|)?").unwrap().replace_all(
        template,
        |found: &regex::Captures| {
            let separator = found.get(2).map_or("", |separator| separator.as_str().trim_matches('|'));
            tags.split('|').map(|tag| found[1].replace("TAG", tag)).join(separator)
        },
    );
    template.replace("NAME", name).replace("PRICE", price).replace("MAKER", maker)
}

/// The values of each record that `m.yaml` reads, by term.
fn extracted(sandbox: &Sandbox, input: &str) -> Vec<String> {
    let facts = sandbox.run(&format!("extract m.yaml {input} --format ntriples")).exits(0);
    facts
        .out
        .lines()
        .zip(facts.objects())
        .filter(|(line, _)| !line.contains("#type>"))
        .map(|(_, object)| object)
        .collect()
}

#[test]
fn two_pages_teach_each_part_of_the_language() {
    // The template, the column of `PRODUCTS` that is wanted, and what the mapping should use.
    let cases = [
        ("<h1>NAME</h1><ul><li class=x9f31>NAME<li>Other</ul>", 0, "ex:v: h1 "),
        ("<table><tr><td>Name<td>NAME<tr><td>Made by:<td>MAKER</table>", 2, "{label: Made by}"),
        ("<p><b>Name:</b> NAME<br><b>Maker:</b> MAKER<br>In stock</p>", 2, "{label: Maker}"),
        (
            "<h2>Filed under</h2><ul>((<li>TAG))</ul><h2>See also</h2><ul><li>Sale</ul>",
            3,
            "heading: Filed under",
        ),
        ("<img src=a.png alt=Logo><img class=photo src=b.png alt='NAME'>", 0, ".photo @alt"),
        (
            r#"<script type=application/ld+json>{"@context": "https://schema.org", "@type": "Product", "brand": {"name": "MAKER"}}</script>"#,
            2,
            "$.brand.name",
        ),
        (r#"<script>window.state = {"item": {"tags": [(("TAG"))|,|]}};</script>"#, 3, "$.item.tags"),
        ("<p class=offer>Yours for PRICE pounds, from MAKER</p>", 1, "regex"),
        ("<p class=topics>((TAG))|, |</p>", 3, "split: ','"),
        ("<h2 class=head>NAME <small>by MAKER</small></h2>", 0, "without"),
        ("<div class='Card_maker__x9Qz1'>MAKER</div><div>NAME</div>", 2, "Card_maker"),
    ];
    for (template, column, expected) in cases {
        let sandbox = Sandbox::new();
        for (number, product) in PRODUCTS.into_iter().enumerate() {
            sandbox.write(&format!("{number}.html"), page(template, product));
        }
        let values = |number: usize| PRODUCTS[number][column].split('|').collect_vec();
        let pages = [0, 1]
            .map(|number| json!({"page": format!("{number}.html"), "records": {"ex:v": values(number)}}));
        sandbox.write("e.yaml", format!("{HEAD}pages: {}", json!(pages)));
        sandbox.run("learn e.yaml --output m.yaml").exits(0);
        let mapping = sandbox.read("m.yaml");
        assert!(mapping.contains(expected), "{template}\n{mapping}");
        assert_eq!(
            extracted(&sandbox, "2.html"),
            values(2).iter().map(|value| format!("{value:?}")).collect_vec(),
            "{mapping}"
        );
    }
}

fn list(row: &str, around: &str) -> String {
    around.replace("ROWS", &PRODUCTS.map(|product| page(row, product)).concat())
}

#[test]
fn two_records_teach_a_list() {
    let cases = [
        ("<tr><td>NAME<td>MAKER", "<table><tr><th>Product<th>Brand</tr>ROWS</table>", "{column: Brand}"),
        ("<li><b>NAME</b> <i>MAKER</i>", "<ul><li><a href=/>Home</a></ul><ul>ROWS</ul>", "ex:maker: i "),
        ("<dt>NAME<dd><span class=by>MAKER</span> PRICE", "<dl>ROWS</dl>", "+ dd .by"),
    ];
    for (row, around, expected) in cases {
        let sandbox = Sandbox::new();
        let records = [0, 1].map(|at| json!({"ex:name": PRODUCTS[at][0], "ex:maker": PRODUCTS[at][2]}));
        sandbox.write("a.html", list(row, around));
        sandbox.write("e.yaml", format!("{HEAD}pages: {{page: a.html, records: {}}}", json!(records)));
        let mapping = sandbox.run("learn e.yaml").exits(0).says("records: 3; values: 6").out;
        assert!(mapping.contains(expected), "{mapping}");
        assert_eq!(sandbox.run("learn e.yaml").out, mapping);
    }
}

#[test]
fn a_position_may_count_from_the_end() {
    let sandbox = Sandbox::new();
    let row = |at: usize| {
        page(
            &format!("<li><h2>NAME</h2>{}<i>MAKER</i><i>PRICE</i>", "<i>New</i>".repeat(at % 2)),
            PRODUCTS[at],
        )
    };
    let records = [0, 1].map(|at| json!({"ex:name": PRODUCTS[at][0], "ex:v": PRODUCTS[at][2]}));
    sandbox.write("a.html", [0, 1, 2].map(row).concat());
    sandbox.write("e.yaml", format!("{HEAD}pages: {{page: a.html, records: {}}}", json!(records)));
    sandbox.run("learn e.yaml").exits(0).says("i:nth-last-of-type(2)").says("values: 6");
}

#[test]
fn examples_are_read_by_the_ontology_and_paths_start_at_the_mapping() {
    let sandbox = Sandbox::new();
    sandbox.ontology(
        "ex:price rdfs:range xsd:decimal . ex:maker a owl:ObjectProperty . ex:page a owl:ObjectProperty .",
    );
    sandbox.write(
        "a.html",
        list("<div class=item><a href='p/PRICE'>MAKER</a> <b>Now £PRICE, was 99</b></div>", "ROWS"),
    );
    let records = "[{ex:price: 27.5, ex:maker: Acme, ex:page: p/27.50}, {ex:price: £8.40}]";
    sandbox
        .write("e.yaml", format!("{HEAD}ontology: o.ttl\npages: {{page: a.html, records: {records}}}"))
        .write("out/.keep", "");
    sandbox.run("learn e.yaml -o out/m.yaml").exits(0);
    sandbox
        .run("extract out/m.yaml --format ntriples")
        .exits(0)
        .says("\"1204\"^^")
        .says("/maker/Mugwump%20Ltd>")
        .says("/p/8.40>");
}

#[test]
fn absent_values_and_unlabelled_pages_decide_between_rules() {
    let learned = |rest: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("p/1.html", "<h1>Acme</h1><div class=by><i>Acme</i></div>");
        sandbox.write("p/2.html", "<h1>Offers</h1>");
        sandbox.write("q/3.html", "<div class=by><i>Potts</i></div>");
        sandbox.write(
            "e.yaml",
            format!("{HEAD}pages:\n- {{page: p/1.html, records: {{ex:maker: Acme}}}}\n{rest}"),
        );
        sandbox.run("learn e.yaml").exits(0)
    };
    learned("").says("ex:maker: h1");
    learned("- {page: p/2.html, records: {ex:maker: []}}").says("ex:maker: '.by'");
    learned("unlabelled: q/*.html").says("ex:maker: '.by'");
}

#[test]
fn one_click_finds_the_rest_and_a_rejected_value_is_left_out() {
    let values = |rejected: &str| {
        let sandbox = Sandbox::new();
        sandbox.write(
            "a.html",
            "<p class=own><a class=tag>hot</a> <a class=tag>metal</a></p><p><a class=tag>sale</a></p>",
        );
        let page = format!("{{page: a.html, records: {{ex:tag: hot}}, rejected: {{ex:tag: [{rejected}]}}}}");
        sandbox.write("e.yaml", format!("{HEAD}partial: true\npages: {page}"));
        let learned = sandbox.run("learn e.yaml --json").exits(0).json();
        assert!(learned["matches"][0]["element"].as_str().unwrap().ends_with("a:nth-child(1)"));
        learned["matches"].as_array().unwrap().iter().map(|found| found["value"].clone()).collect::<Value>()
    };
    assert_eq!(values(""), json!(["hot", "metal", "sale"]));
    assert_eq!(values("sale"), json!(["hot", "metal"]));
}

#[test]
fn what_cannot_be_learned_is_said() {
    let cases = [
        (
            "pages: {page: a.html, records: {ex:name: Kettle, ex:size: Large}}",
            3,
            "a.html: ex:size \"Large\" is not on the page",
        ),
        ("pages: {page: a.html, records: {ex:name: Teapot}}", 1, "no example value is on its page"),
        (
            "pages: {page: a.html, records: [{ex:name: Cup}, {ex:name: Jug}]}",
            1,
            "no selector matches one element",
        ),
        ("pages: {page: b.html, records: {ex:name: Kettle}}", 1, "b.html"),
        ("pages: {page: a.json, records: {ex:name: Kettle}}", 1, "a.json"),
        ("pages: {page: a.html, record: {ex:name: Kettle}}", 2, "did you mean `records`?"),
        ("pages: {page: a.html, records: {zz:name: Kettle}}", 2, "e.yaml:3:"),
        ("pages: {page: a.html, records: {ex:name: }}", 2, "write `[]` for no value"),
        (
            "pages: {page: a.html, records: {ex:name: Kettle}}\nproperties: {ex:name: {type: dat}}",
            2,
            "did you mean `date`?",
        ),
        (
            "pages: {page: a.html, records: {ex:day: 03/04/2031}}\nproperties: {ex:day: {type: date}}",
            2,
            "the example \"03/04/2031\" of `ex:day` is not a valid date",
        ),
        ("pages: []", 2, "there is no example value"),
    ];
    for (examples, code, message) in cases {
        let sandbox = Sandbox::new();
        sandbox
            .write("a.html", "<h1>Kettle</h1>")
            .write("a.json", "{}")
            .write("e.yaml", format!("{HEAD}{examples}"));
        sandbox.run("learn e.yaml -o m.yaml").exits(code).says(message);
        assert_eq!(sandbox.path("m.yaml").exists(), code == 3);
    }
}

#[test]
fn the_examples_are_not_overwritten() {
    let (sandbox, examples) =
        (Sandbox::new(), format!("{HEAD}pages: {{page: a.html, records: {{ex:name: Kettle}}}}"));
    sandbox.write("a.html", "<h1>Kettle</h1>").write("e.yaml", &examples);
    sandbox.run("learn e.yaml -o ./e.yaml").exits(2).says("would overwrite its own examples");
    assert_eq!(sandbox.read("e.yaml"), examples);
}

/// Learns from two plain cards, which a third follows. Gives what `learn` said, and the third's values.
fn beside_examples(third: &str, rejected: &str) -> (Ran, Vec<String>) {
    let card = "<div class=card><h3>NAME</h3><p><b class=price>£PRICE</b></p></div>";
    let records = "[{ex:name: Steel Kettle, ex:price: 27.5}, {ex:name: Green Teapot, ex:price: 8.4}]";
    let sandbox = Sandbox::new();
    sandbox.write("a.html", page(card, PRODUCTS[0]) + &page(card, PRODUCTS[1]) + third);
    let pages = format!("pages: {{page: a.html, records: {records}, rejected: {{{rejected}}}}}");
    sandbox.write("e.yaml", format!("{HEAD}properties: {{ex:price: {{type: decimal}}}}\n{pages}"));
    let learned = sandbox.run("learn e.yaml -o m.yaml").exits(0);
    (learned, sandbox.run("extract m.yaml --format ntriples").objects().split_off(4))
}

fn mug(price: &str) -> String {
    format!("<div class=card><h3>Mug</h3><p>{price}</p></div>")
}

#[test]
fn a_price_that_is_crossed_out_is_not_taken() {
    let prices = [
        "<b class=price><del>£9</del> £5</b>",
        "<s><b class=price>£9</b></s><b class=price>£5</b>",
        "<b class='price price--was'>£9</b><b class='price price--now'>£5</b>",
        "<b class=price style='text-decoration: line-through'>£9</b><b class=price>£5</b>",
    ];
    for price in prices {
        let (learned, values) = beside_examples(&mug(price), "");
        assert_eq!(values, ["\"Mug\"", "\"5\"^^<decimal>"], "{price}");
        assert!(!learned.err.contains("warning"), "{}", learned.err);
    }
}

#[test]
fn what_is_unlike_the_examples_is_doubted() {
    let plain = mug("<b class=price>£5</b>");
    let cases = [
        (mug("<s><b class=price>£9</b></s> £5"), "ex:price \"9\" is left out as crossed out"),
        (
            mug("<b class=price>£5</b><b class='price net'>£4</b>"),
            "ex:price \"4\" is left out, because a value",
        ),
        (mug("<b class=price>£5</b><b class=price>£4</b>"), "ex:price \"4\" is a second value"),
        (mug("<b class=price>Was £9, now £5</b>"), "cannot be read as its type"),
        (mug("<a>Spare lid <b class=price>£1</b></a>"), "ex:price \"1\" is in different markup"),
        (mug("").repeat(2), "most other records give no value"),
        (plain.replace("Mug", "Mug <i>New</i>"), "ex:name \"Mug New\" contains more elements"),
        (plain.replace("=card", "='card sponsored'"), "the record \"Mug £5\" is marked as an advert"),
        (plain.replace("=card", "=card hidden"), "is hidden"),
        (format!("<aside>{plain}</aside>"), "is outside the main content"),
    ];
    for (third, doubt) in cases {
        beside_examples(&third, "").0.says(doubt);
    }
}

#[test]
fn a_rejected_name_leaves_out_its_record_and_another_value_only_itself() {
    let plain = mug("<b class=price>£5</b>");
    let adverts = [
        plain.replace("=card", "='card paid'"),
        plain.replace("=card", "=card data-slot=3"),
        plain.replace("<p>", "<i class=ad-badge></i><p>"),
        format!("<aside>{plain}</aside>"),
    ];
    for advert in adverts {
        beside_examples(&advert, "ex:name: Mug").0.says("records: 2;");
    }
    let offer = mug("<b class=price>£5</b><b class='price net'>£4</b>").replace("=card", "='card offer'");
    assert_eq!(beside_examples(&offer, "ex:price: 4").1, ["\"Mug\"", "\"5\"^^<decimal>"]);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn two_records_teach_all_the_books_and_quotes() {
    let (books, quotes) = (answers("pages/books/truth.json"), answers("pages/quotes/quotes.json"));
    let books =
        books.as_object().unwrap().values().flat_map(|page| page.as_array().unwrap().clone()).collect_vec();
    let sites = [
        ("books", books, &["Title", "Price", "Availability"][..], 980),
        ("quotes", quotes.as_array().unwrap().clone(), &["text", "author", "tags"], 100),
    ];
    for (site, truth, terms, count) in sites {
        let (sandbox, folder) = (Sandbox::new(), corpus(&format!("pages/{site}/pages")));
        let first = truth[0][terms[1]].as_str().unwrap();
        let start: String = truth[0][terms[0]].as_str().unwrap().chars().skip(1).take(24).collect();
        let mut pages = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let has_first = |text: String| text.contains(first) && text.contains(&start);
        let page = pages.find(|page| has_first(std::fs::read_to_string(page).unwrap())).unwrap();
        let example = |record: &Value| {
            terms.iter().map(|&term| (format!("ex:{term}"), record[term].clone())).collect::<Value>()
        };
        let examples = json!({"page": page, "records": [example(&truth[0]), example(&truth[1])]});
        sandbox.write("e.yaml", format!("{HEAD}pages: {examples}")).run("learn e.yaml -o m.yaml").exits(0);
        let values = truth.iter().flat_map(|record| terms.iter().map(move |&term| &record[term]));
        let values =
            values.flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]));
        let wanted =
            values.map(|value| json!(value.as_str().unwrap().split_whitespace().join(" ")).to_string());
        let found = extracted(&sandbox, &folder);
        assert_eq!(truth.len(), count);
        assert_eq!(found.into_iter().sorted().collect_vec(), wanted.sorted().collect_vec());
    }
}

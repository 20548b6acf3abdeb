//! `repair`: the facts of the old pages mend the mapping for the new ones.

use itertools::Itertools;

use crate::corpus::corpus;
use crate::sandbox::{HEAD, Sandbox};
use crate::site::Site;

const GOODS: [(&str, &str, u32); 6] = [
    ("Steel Kettle", "Leeds", 27),
    ("Green Teapot", "York", 18),
    ("Tall Red Mug", "Bath", 11),
    ("Small Milk Jug", "Derby", 14),
    ("Sugar Bowl", "Truro", 12),
    ("Tea Strainer", "Stoke", 35),
];
const OTHERS: [(&str, &str, u32); 6] = [
    ("Cake Stand", "Hull", 21),
    ("Butter Dish", "Ely", 16),
    ("Blue Egg Cup", "Dover", 13),
    ("Toast Rack", "Wells", 19),
    ("Large Bread Bin", "Ripon", 44),
    ("Honey Pot", "Rye", 10),
];
const MAPPING: &str = "source: {start: p}  # saved pages
entities:
  item:
    each: li.item
    id: item/{ex:name}
    properties:
      ex:name: h3  # never empty
      ex:town: {css: .town, lang: en}
      ex:offer:
        properties:
          ex:price:
            # in pounds
            css: .price
            type: decimal
      ex:kind: {value: goods}
";
const OLD: &str = "<li class=item><h3>NAME</h3><i class=town>TOWN</i><b class=price>£PRICE</b></li>";

fn page(row: &str, goods: &[(&str, &str, u32)]) -> String {
    let rows = goods.iter().map(|(name, town, price)| {
        let row = row.replace("NAME", name).replace("TOWN", town).replace("SALE", &(price - 7).to_string());
        row.replace("PRICE", &price.to_string())
    });
    format!("<ul class=menu><li>Home<li>Help</ul><main>{}</main>", rows.format(""))
}

/// A store of the old page, with the new one held.
fn redesigned(mapping: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.yaml", mapping).write("p/a.html", page(OLD, &GOODS)).run("run m.yaml").exits(0);
    sandbox.write("p/a.html", new).run("run m.yaml").exits(3);
    sandbox
}

/// The facts of a page in the old design.
fn facts_of(old: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.mapping(MAPPING).write("p/a.html", old).run("run m.yaml").exits(0);
    sandbox.facts()
}

#[test]
fn a_redesign_is_mended() {
    let card = "<div class=card><a class=title>NAME</a><u class=town-name>TOWN</u><em class=price-tag>£PRICE</em></div>";
    let mixed = [&GOODS[..3], &OTHERS[..3]].concat();
    let sale = OLD.replace("<b class=price>£PRICE</b>", "<del>£PRICE</del><b class=sale-price>£SALE</b>");
    let swapped = "<li class=item><h3>TOWN</h3><i class=town>NAME</i><b class=price>£PRICE</b></li>";
    // The new page, and the same data in the old design.
    let cases = [
        (page(&OLD.replace("=price", "=cost"), &GOODS), page(OLD, &GOODS)),
        (page(swapped, &GOODS), page(OLD, &GOODS)),
        (page(card, &GOODS), page(OLD, &GOODS)),
        (page(card, &mixed), page(OLD, &mixed)),
        (page(card, &OTHERS), page(OLD, &OTHERS)),
        (page(&OLD.replace("h3", "h4"), &OTHERS), page(OLD, &OTHERS)),
        (page(&sale, &GOODS), page(&OLD.replace("PRICE", "SALE"), &GOODS)),
        (
            page(&sale.replace("<del>£PRICE</del>", "<b class=old-price>£PRICE</b>"), &GOODS),
            page(&OLD.replace("PRICE", "SALE"), &GOODS),
        ),
        (
            page(&OLD.replace("£PRICE</b>", "£SALE</b><s><b class=price>£PRICE</b></s>"), &GOODS),
            page(&OLD.replace("PRICE", "SALE"), &GOODS),
        ),
        (page(&OLD.replace("</li>", "<div><h3>Quick view</h3></div></li>"), &GOODS), page(OLD, &GOODS)),
        (page(OLD, &GOODS).replacen("class=item", "class=new", 2), page(OLD, &GOODS)),
    ];
    for (new, old) in cases {
        println!("{new}");
        let sandbox = redesigned(&format!("{HEAD}{MAPPING}"), &new);
        sandbox.run("repair m.yaml --write").exits(0);
        sandbox.run("run m.yaml").exits(0);
        let mapping = sandbox.read("m.yaml");
        assert_eq!(sandbox.facts(), facts_of(&old), "{mapping}");
        assert!(
            ["# saved pages", "# never empty", "# in pounds"].iter().all(|comment| mapping.contains(comment))
        );
    }
}

#[test]
fn only_the_broken_field_is_edited_and_only_with_write() {
    let text = format!("{HEAD}{MAPPING}");
    let sandbox = redesigned(&text, &page(&OLD.replace("=town", "=place"), &GOODS));
    sandbox
        .run("repair m.yaml")
        .exits(0)
        .says("+      ex:town: {css: '.place', lang: en}")
        .says("6 of 6 old values");
    assert_eq!(sandbox.read("m.yaml"), text);
    assert_eq!(
        sandbox.run("repair m.yaml --write --json").exits(0).json()["mended"][0]["field"],
        "item ex:town"
    );
    assert_eq!(sandbox.read("m.yaml"), text.replace("css: .town", "css: '.place'"));
    sandbox.run("repair m.yaml").exits(0).says("nothing to repair");
}

#[test]
fn other_ways_to_write_a_mapping_are_edited_too() {
    let json = r#"{"base": "http://shop.test/id/", "source": {"start": "p"}, "entities": {"item": {"each": "li.item",
        "properties": {"rdfs:label": "h3", "rdfs:comment": [".town"]}}}}"#;
    let start = format!(
        "{HEAD}source: {{start: p}}\nx-town: &town {{css: .town}}\nentities:\n  item:\n    each: li.item\n"
    );
    let cases = [
        (json.to_owned(), r#""rdfs:comment": ".place"}"#),
        (format!("{start}    properties: {{ex:name: h3, ex:town: *town}}"), "ex:town: '.place'}"),
        (
            format!("{start}    fields: {{name: h3, town: .town}}\n    facts: ex:town(name, town)"),
            "town: '.place'}",
        ),
        (
            format!("{start}    properties:\r\n      ex:town:\r\n      - .town\r\n      ex:name: h3\r\n"),
            "town: '.place'\r\n",
        ),
    ];
    for (mapping, edited) in cases {
        let sandbox = redesigned(&mapping, &page(&OLD.replace("=town", "=place"), &GOODS));
        sandbox.run("repair m.yaml --write").exits(0).says("repaired: ");
        assert!(sandbox.read("m.yaml").contains(edited), "{}", sandbox.read("m.yaml"));
    }
}

#[test]
fn data_that_is_gone_changes_nothing() {
    let weighed = OLD.replace("<b class=price>£PRICE</b>", "<b class=weight>SALE</b>");
    let cases = [
        page(&OLD.replace("<i class=town>TOWN</i>", "<i>Free delivery</i>"), &GOODS),
        page(&weighed, &GOODS),
        page(&weighed, &OTHERS),
        "<h1>Nothing here</h1><ul class=menu><li>Home<li>Help<li>About us<li>Your basket<li>Log in<li>Blog</ul>".to_owned(),
    ];
    for new in cases {
        let text = format!("{HEAD}{MAPPING}");
        let sandbox = redesigned(&text, &new);
        sandbox.run("repair m.yaml --write").exits(1).says("seems to be gone");
        assert_eq!(sandbox.read("m.yaml"), text);
    }
}

#[test]
fn another_currency_is_no_repair() {
    for new in [OLD.replace('£', "€"), OLD.replace("price>£", "price-eur>€")] {
        let sandbox = redesigned(&format!("{HEAD}{MAPPING}"), &page(&new, &GOODS));
        sandbox.run("repair m.yaml --write").exits(1).says("is now in EUR");
    }
}

#[test]
fn pages_in_the_old_design_keep_their_rule() {
    let sandbox = Sandbox::new();
    sandbox.mapping(MAPPING).write("p/a.html", page(OLD, &GOODS)).write("p/b.html", page(OLD, &OTHERS));
    sandbox.run("run m.yaml").exits(0);
    let facts = sandbox.facts();
    sandbox.write("p/a.html", page(&OLD.replace("h3", "h4"), &GOODS)).run("run m.yaml").exits(3);
    sandbox.run("repair m.yaml --write").exits(0).says("ex:name: {any: [h3, h4]}");
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.facts(), facts);
}

#[test]
fn a_field_that_is_only_in_the_id_is_mended() {
    let (sandbox, page) = (Sandbox::with_examples(), "examples/pages/pga-2002.html");
    sandbox.run("run mappings/golf.yaml").exits(0);
    let facts = sandbox.facts();
    sandbox.write(page, sandbox.read(page).replace("Player", "Name")).run("run mappings/golf.yaml").exits(3);
    sandbox.run("repair mappings/golf.yaml --write").exits(0).says("player: {column: Name, then: slug}");
    sandbox.run("run mappings/golf.yaml").exits(0);
    assert_eq!(sandbox.facts(), facts);
}

#[test]
fn a_site_is_mended_from_the_archive_with_its_links() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let publish = |link: &str, name: &str| {
        site.page(
            "/",
            &format!("<a href=/help>Help</a><a class={link} href=/0>A</a><a class={link} href=/1>B</a>"),
        );
        (0..2).for_each(|at| {
            _ = site.page(&format!("/{at}"), &format!("<p>Shop</p><p class={name}>{}</p>", GOODS[at].0))
        });
    };
    let source = format!("source: {{start: '{}', follow: [a.more, a.unused], rate: 1000}}", site.url("/"));
    sandbox.mapping(&format!("{source}\nentities: {{item: {{properties: {{ex:name: .name}}}}}}"));
    publish("more", "name");
    sandbox.run("run m.yaml").exits(0);
    for (link, name, edited) in [("more", "title", "ex:name: '.title'"), ("next", "title", "'.next @href'")] {
        publish(link, name);
        sandbox.run("run m.yaml").exits(3);
        sandbox.run("repair m.yaml --write").exits(0).says(edited);
        sandbox.run("run m.yaml").exits(0);
    }
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn a_front_page_with_no_story_left_is_mended_from_its_profile() {
    let front_page = |year| std::fs::read(corpus(&format!("pages/lists/hackernews-{year}.html"))).unwrap();
    let mapping = |link: &str| {
        format!(
            "source: {{start: a.html}}\nentities:\n  story:\n    each: tr.athing\n    properties:
      ex:title: {link}\n      ex:link: {link} @href\n      ex:user: + tr .hnuser
      ex:points: {{css: + tr .score, regex: '\\d+', type: integer}}"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.mapping(&mapping("a.storylink")).write("a.html", front_page(2020)).run("run m.yaml").exits(0);
    sandbox.write("a.html", front_page(2022)).run("run m.yaml").exits(3);
    sandbox.run("repair m.yaml --write").exits(0).says("these look like them");
    sandbox.run("run m.yaml").exits(0);
    let by_hand = Sandbox::new();
    by_hand.mapping(&mapping("a.titlelink")).write("a.html", front_page(2022)).run("run m.yaml").exits(0);
    assert_eq!(sandbox.facts(), by_hand.facts(), "{}", sandbox.read("m.yaml"));
}

//! The statistical verifier: a page whose values have slipped is held, and honest change goes through.

use itertools::Itertools;

use crate::sandbox::{Ran, Sandbox};

const NAMES: [&str; 12] = [
    "Steel Kettle",
    "Green Teapot",
    "Tall Mug",
    "Milk Jug",
    "Sugar Bowl",
    "Tea Strainer",
    "Cake Stand",
    "Butter Dish",
    "Egg Cup",
    "Toast Rack",
    "Bread Bin",
    "Honey Pot",
];
const TOWNS: [&str; 6] = ["Leeds", "York", "Bath", "Derby", "Truro", "Stoke"];
const LIST: &str = "source: {start: a.html}
entities:
  item:
    each: tr.item
    properties: {ex:name: td:nth-child(1), ex:town: td:nth-child(2), ex:price: {css: .price, type: decimal}}";
const DETAIL: &str = "source: {start: a.html}
entities: {item: {properties: {ex:name: .name, ex:price: .price, ex:stock: .stock, ex:part: .parts li}}}";
const KETTLE: &str = "<title>Steel Kettle</title><h2 class=name>Steel Kettle</h2><b class=price>£27.50</b>
    <p class=stock>In stock</p><div class=parts><ul><li>one lid<li>a long spout<li>two feet</ul></div>
    <aside>Green Teapot <i>In stock</i></aside>";

/// A table whose rows are made from each product's number, name, town and price.
fn table(row: impl Fn(usize, &str, &str, usize) -> String) -> String {
    let rows = NAMES.iter().enumerate().map(|(at, name)| row(at, name, TOWNS[at % 6], 10 + 3 * at));
    format!("<table>{}</table>", rows.format(""))
}

fn row(name: &str, town: &str, price: impl std::fmt::Display) -> String {
    format!("<tr class=item><td>{name}<td>{town}<td class=price>{price}")
}

fn plain() -> String {
    table(|_, name, town, price| row(name, town, price))
}

/// Runs a mapping on the old page, and then on the new.
fn change(mapping: &str, old: &str, new: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::new();
    sandbox.mapping(mapping).write("a.html", old).run("run m.yaml").exits(0);
    let ran = sandbox.write("a.html", new).run("run m.yaml");
    (sandbox, ran)
}

#[test]
fn a_list_that_has_slipped_is_held() {
    let cases = [
        (table(|_, name, town, price| row(town, name, price)), "`ex:name` now gives what `ex:town` gave"),
        (
            table(|_, name, _, price| row(name, "Made in:", price)),
            "`ex:town` now gives a label: \"Made in:\"",
        ),
        (table(|_, _, town, price| row("{{ name }}", town, price)), "`ex:name` now gives a placeholder"),
        (table(|_, _, town, price| row("Read more", town, price)), "now gives \"Read more\" in every record"),
        (table(|_, name, town, _| row(name, town, 0)), "now gives \"0\" in every record"),
        (
            table(|_, name, town, price| row(name, town, price * 100)),
            "was typically 28, and is now typically 2800",
        ),
        (table(|_, name, town, price| row(&format!("{name} Add"), town, price)), "with more around them"),
        (
            table(|at, name, _, price| row(name, &format!("{at}%"), price)),
            "always gave words, and now gives numbers",
        ),
        (
            plain().replacen("class=item", "class=new", 4),
            "no longer gives 4 values that are still on the page",
        ),
        (plain().replacen("class=price", "class=offer", 7), "is now in 5 of 12"),
        (
            table(|at, name, town, price| if at < 5 { row(name, town, price) } else { String::new() }),
            "had 12 records",
        ),
    ];
    for (new, reason) in cases {
        let (sandbox, ran) = change(LIST, &plain(), &new);
        ran.exits(3).says(reason);
        assert_eq!(sandbox.generation(), 1);
        sandbox.run("run m.yaml --accept").exits(0);
    }
}

#[test]
fn a_detail_page_that_has_slipped_is_held() {
    let cases = [
        ("name>Steel Kettle", "name>Your basket", "though \"Steel Kettle\" is still on the page"),
        (">£27.50</b>", ">Our offer</b><i>£27.50</i>", "though \"£27.50\" is still on the page"),
        ("£27.50", "Price", "now gives a label"),
        ("£27.50", "undefined", "now gives a placeholder"),
        ("<li>two feet</ul></div>", "</ul></div><p>two feet</p>", "no longer gives \"two feet\""),
        ("</ul>", "</ul><nav><ol><li>Share this</ol></nav>", "now also gives \"Share this\""),
        ("one lid", "one &lt;b>lid&lt;/b>", "now gives markup"),
    ];
    for (from, to, reason) in cases {
        change(DETAIL, KETTLE, &KETTLE.replace(from, to)).1.exits(3).says(reason);
    }
}

#[test]
fn honest_change_goes_through() {
    let lists = [
        table(|_, name, town, price| row(name, town, price + 3)),
        table(|_, name, town, price| row(name, town, format!("5<td><del>{price}</del>"))),
        table(|at, name, town, price| {
            row(if at < 3 { ["Fork", "Spoon", "Knife"][at] } else { name }, town, price)
        }),
        table(|at, name, town, price| if at < 8 { row(name, town, price) } else { String::new() }),
        table(|at, name, town, price| row(name, town, price) + &row(&format!("Spare lid {at}"), "Hull", 2)),
        table(|at, _, _, price| row(&format!("Another story, number {at}"), TOWNS[at % 5], price * 4)),
    ];
    let details = [
        ("£27.50</b>", "£19</b><del>£27.50</del>"),
        ("stock>In stock", "stock>Sold out"),
        ("Steel Kettle", "Steel Kettle, 2 litres"),
        ("<li>two feet", "<li>three feet<li>a whistle"),
        ("<li>two feet", ""),
    ];
    let lists = lists.into_iter().map(|new| (LIST, plain(), new));
    for (mapping, old, new) in
        lists.chain(details.map(|(from, to)| (DETAIL, KETTLE.to_owned(), KETTLE.replace(from, to))))
    {
        change(mapping, &old, &new).1.exits(0).says("published generation 2");
    }
}

#[test]
fn a_page_is_judged_by_the_rest_of_its_site() {
    let sandbox = Sandbox::new();
    sandbox
        .mapping("source: {start: p}\nentities: {item: {properties: {ex:price: {css: b, type: decimal}}}}");
    (0..9).for_each(|number| _ = sandbox.write(&format!("p/{number}.html"), format!("<b>1{number}.99</b>")));
    sandbox.run("run m.yaml").exits(0);
    sandbox.write("p/1.html", "<b>1199</b>").write("p/2.html", "<b>120.50</b>");
    sandbox
        .run("run m.yaml")
        .exits(3)
        .says("1.html: `ex:price` is now far larger than it ever was")
        .says("1 held");
}

#[test]
fn the_level_can_be_turned_off() {
    for setting in ["false", "{values: false}"] {
        let swapped = table(|_, name, town, price| row(town, name, price));
        change(&format!("verify: {setting}\n{LIST}"), &plain(), &swapped).1.exits(0);
    }
}

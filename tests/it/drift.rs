//! The statistical verifier: a page whose values have drifted is held, and honest change goes through.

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
fn a_list_that_has_drifted_is_held() {
    let cases = [
        (table(|_, name, town, price| row(town, name, price)), "now gives what `ex:town` gave"),
        (table(|_, name, _, price| row(name, "Made in:", price)), "a label or markup: \"Made in:\""),
        (table(|_, _, town, price| row("{{ name }}", town, price)), "a label or markup: \"{{ name }}\""),
        (table(|_, _, town, price| row("Read more", town, price)), "now gives \"Read more\" in each record"),
        (table(|_, name, town, _| row(name, town, 0)), "now gives \"0\" in each record"),
        (table(|_, name, town, price| row(name, town, price * 100)), "is now far larger"),
        (table(|_, name, town, price| row(&format!("{name} Add"), town, price)), "with more around them"),
        (
            table(|at, name, _, price| row(name, &format!("{at}%"), price)),
            "gave words, and now gives numbers",
        ),
        (plain().replacen("class=item", "class=new", 4), "still on the page (4 of 4"),
        (plain().replacen("class=price", "class=offer", 7), "matches nothing where it used to (7 of 12"),
        (
            table(|at, name, town, price| if at < 5 { row(name, town, price) } else { String::new() }),
            "from 12 records to 5",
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
fn a_detail_page_that_has_drifted_is_held() {
    let cases = [
        ("name>Steel Kettle", "name>Your basket", "\"Steel Kettle\", which is still on the page"),
        (">£27.50</b>", ">Our offer</b><i>£27.50</i>", "\"£27.50\", which is still on the page"),
        ("£27.50", "Price", "a label or markup: \"Price\""),
        ("£27.50", "undefined", "now gives a placeholder"),
        ("name>Steel Kettle", "name>404 - Page not found", "now gives a placeholder"),
        ("<li>two feet</ul></div>", "</ul></div><p>two feet</p>", "no longer gives \"two feet\""),
        ("</ul>", "</ul><nav><ol><li>Share this</ol></nav>", "now also gives \"Share this\""),
        ("stock>In", "stock>Status: In", "with more around them"),
        ("name>Steel Kettle", "name>Steel…", "cut short"),
        ("one lid", "one &lt;b>lid&lt;/b>", "markup: \"one <b>"),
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
        table(|at, name, town, price| if at < 8 { row(name, town, price) } else { String::new() })
            + &format!("<aside>Lately sold: <a>{}</a></aside>", NAMES[8..].join("</a><a>")),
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
fn a_placeholder_that_was_always_there_is_not_drift() {
    let towns = |unknown: usize| {
        table(|at, name, town, price| row(name, if at < unknown { "TBD" } else { town }, price))
    };
    change(LIST, &towns(7), &towns(8).replace("Stoke", "Hull")).1.exits(0);
    change(LIST, &towns(1), &towns(8).replace("Stoke", "Hull")).1.exits(3).says("now gives a placeholder");
}

/// A list whose cards have a link, an image, a price and a date. `DAY` and `MONTH` are both below 13.
fn cards(from: &str, to: &str) -> String {
    let card = "<li><a href=/p/DAY>NAME</a><img src=/i/DAY.jpg><b>£DAY.50</b><time>DAY/MONTH/2031</time>";
    let cards = NAMES.iter().zip(1..).map(|(name, day)| {
        let card = card.replace(from, to).replace("NAME", name);
        card.replace("DAY", &day.to_string()).replace("MONTH", &(day % 5 + 1).to_string())
    });
    cards.collect()
}

#[test]
fn links_units_and_dates_are_watched() {
    let mapping = "source: {start: a.html}\nentities: {item: {each: li, properties: {ex:name: a, ex:page: a @href,
        ex:image: img @src, ex:price: {css: b, type: decimal}, ex:day: {css: time, type: date, locale: en-GB}}}}";
    let cases = [
        ("/p/DAY", "/login", Some("/login\" in each record")),
        ("src=", "src=/blank/MONTH.gif data-src=", Some("still on the page (12 of 12")),
        ("src=/i/DAY.jpg", "src='data:image/gif;base64,R0DAY'", Some("now gives a placeholder")),
        ("£", "€", Some("was in GBP, and is now in EUR")),
        ("<b>£DAY.50</b>", "<s><b>£DAY.50</b></s> £1", Some("now gives a value that is crossed out")),
        ("<time>", "<b>£DAY</b><time>", Some("gave one value in a record")),
        ("£DAY.50", "£0.00", Some("a price of 0")),
        ("DAY/MONTH", "MONTH/DAY", Some("day and month have traded places")),
        ("/p/DAY", "/shop/DAY", None),
        (".jpg", ".jpg?v=2", None),
        ("£DAY.50", "GBP DAY.75", None),
        ("<b>£DAY.50", "<s>£DAY.50</s><b>£DAY", None),
        ("/MONTH/", "/12/", None),
    ];
    for (from, to, reason) in cases {
        let ran = change(mapping, &cards("£", "£"), &cards(from, to)).1;
        ran.exits(if reason.is_some() { 3 } else { 0 }).says(reason.unwrap_or("published generation 2"));
    }
}

#[test]
fn columns_of_like_numbers_are_told_apart_by_their_rows() {
    let mapping =
        "source: {start: a.html}\nentities: {item: {each: tr, properties: {ex:name: td:nth-child(1),
        ex:won: {css: td:nth-child(2), type: integer}, ex:lost: {css: td:nth-child(3), type: integer}}}}";
    let league = |cells: fn(usize, usize) -> String| {
        table(|at, name, _, _| format!("<tr><td>{name}<td>{}", cells(at, 11 - at)))
    };
    let old = league(|won, lost| format!("{won}<td>{lost}"));
    for new in [
        league(|won, lost| format!("{lost}<td>{won}")),
        league(|won, lost| format!("{}<td>{won}<td>{lost}", 12 + won % 3)),
    ] {
        let (sandbox, ran) = change(mapping, &old, &new);
        ran.exits(3).says("`ex:won` (m.yaml:5").says("`ex:lost` (m.yaml:5");
        let facts = sandbox.facts();
        sandbox.run("repair m.yaml --write").exits(0);
        sandbox.run("run m.yaml").exits(0);
        assert_eq!(sandbox.facts(), facts);
    }
    // This week's rank becomes last week's.
    change(mapping, &old, &league(|rank, _| format!("{}<td>{rank}", (rank + 5) % 12))).1.exits(0);
}

#[test]
fn a_swap_is_seen_although_the_columns_were_equal_before() {
    let mapping =
        "source: {start: a.html}\nentities: {item: {each: tr, properties: {ex:name: td:nth-child(1),
        ex:round: {css: td:nth-child(2), type: integer}, ex:score: {css: td:nth-child(3), type: integer}}}}";
    let round = |round| table(|at, name, _, _| format!("<tr><td>{name}<td>{round}<td>{}", round * at));
    let (sandbox, _) = change(mapping, &round(4), &round(5));
    sandbox.write("a.html", round(0)).run("run m.yaml").exits(0);
    let swapped = table(|at, name, _, _| format!("<tr><td>{name}<td>{}<td>1", at % 3));
    sandbox.write("a.html", swapped).run("run m.yaml").exits(3).says("[fields-swapped]");
    sandbox.write("a.html", round(1)).run("run m.yaml").exits(0);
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
        .says("1.html: `ex:price` (m.yaml:4, `b`) is now far larger")
        .says("1 held");
    sandbox.write("p/1.html", "<b>£0.00</b>").run("run m.yaml").exits(3).says("now gives a price of 0");
}

#[test]
fn the_level_can_be_turned_off() {
    for setting in ["false", "{values: false}"] {
        let swapped = table(|_, name, town, price| row(town, name, price));
        change(&format!("verify: {setting}\n{LIST}"), &plain(), &swapped).1.exits(0);
    }
}

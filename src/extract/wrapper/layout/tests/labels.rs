//! Labels in small cases and on real sites.

use std::fs;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::{name, page, select};
use crate::base::corpus;
use crate::base::html::{self, Node};
use crate::extract::wrapper::layout::{LabelValue, label};

fn read(scope: &[Node], wanted: &str) -> Vec<String> {
    let text = |value| match value {
        LabelValue::Nodes(run) => html::text(&run, None),
        LabelValue::Text(text, _) => text,
    };
    label(scope, &name(wanted), &[&name("Maker")]).into_iter().map(text).collect()
}

#[test]
fn a_label_gives_the_value_beside_it() {
    #[rustfmt::skip]
    let cases = [
        ("<table><tr><th>Price<td>5<th>Brand<td>X</table>", "5"),
        ("<table><tr><td><b>Price</b><td>:<td>5</table>", "5"),
        ("<table><tr><td>Price<td><td>5</table>", "5"),
        ("<table><tr><td>Price<td><td>Brand<td>X</table>", ""),
        ("<table><tr><th>Price<th>Brand<tr><td>5<td>X</table>", "5"),
        ("<table><tr><td><b>Price:</b> 5<td>X</table>", "5"),
        ("<dl><dt>Price<dd>5<dd>6<dt>Brand<dd>X</dl>", "5|6"),
        ("<dl><div><dt>Price<dt>Cost<dd>5</div></dl>", "5"),
        ("<p><b>Price:</b> 5 <i>each</i><br>more", "5 each"),
        ("<p><b>Price</b>: 5 <i>each</i>", "5 each"),
        ("<p><b>Price</b>: <i>5</i>", "5"),
        ("<p><b>Price:</b> 5 | <b>Brand:</b> X", "5"),
        ("<p><b>Price:</b> 5 | Brand: X", "5"),
        ("<p><b>Price</b> 5 <b>Brand</b> X", "5"),
        ("<p><b>Price:</b> <b>Brand:</b> X", ""),
        ("<p><b>Price:</b> <b>5</b>", "5"),
        ("<p><b>Price:</b><br>5<br>6", "5"),
        ("<p><b>Price:</b><br>Brand: X", ""),
        ("<p><b>Price:</b><p><b>Brand:</b> X", ""),
        ("<ul><li>Price:<li>Brand: X</ul>", ""),
        ("<div><div>Price</div><div>5</div><div>Brand</div></div>", "5"),
        ("<div><i class=c>Price</i><i class=c>5</i></div>", "5"),
        ("<div><i class=k>Price</i><i></i></div><div><i class=k>Brand</i><i>X</i></div>", ""),
        ("<div>Price</div><div></div><div>Brand</div><div>X</div>", ""),
        ("<div>Price</div><div></div><div>5</div><div>Brand</div>", "5"),
        ("<div>Price</div><div>Maker</div><div>X</div>", ""),
        ("<div>Price</div><p>Maker</p>", "Maker"),
        ("<p><span>Price</span><span></span><p><span>Brand</span><span>X</span>", ""),
        ("<h3>Price</h3><h3>Brand</h3><p>X", ""),
        ("<h3>Price</h3><h3>Free</h3><h3>Brand</h3><h3>X</h3>", "Free"),
        ("<p><b>Price:</b> 5 in <b>May</b> only", "5 in May only"),
        ("<p><b>Price</b> 5 for <b>two</b> only", "5 for two only"),
        ("<h4>Price:</h4> <a>5</a>, <a>6</a><div>more</div>", "5, 6"),
        ("<p>Price: 5", "5"),
        ("<p>Price: $<b>5</b><br>Brand: X", "$5"),
        ("<p>Brand: X<br>Price: <a>5</a>", "5"),
        ("<p>Brand: X | Price: 5 at 10:30 | Size: L", "5 at 10:30"),
        ("<pre>Brand: X\nPrice: 5\nSize: L</pre>", "5"),
        ("<p>Price: 5 for Part 2: The End", "5 for Part 2: The End"),
        ("<p>List price: 9", ""),
        ("<p><b>P</b>rice</p><p>5", "5"),
        ("<ul><li><a href=p>Price</a><li><a href=b>Brand</a></ul>", ""),
        ("<p>Sort by <a>Price</a> now<p>Price: 5", "5"),
        ("<select><option>Price<option>Brand</select><script>Price: 1</script>", ""),
    ];
    let wrong = cases.iter().filter_map(|(markup, expected)| {
        let found = read(&[page(markup).tree.root()], "price").join("|");
        (found != *expected).then(|| format!("{markup} gave {found:?}"))
    });
    assert_eq!(wrong.collect_vec(), [""; 0]);
}

#[test]
fn a_value_lies_inside_the_scope() {
    let page = page("<div><b>Price:</b></div><div>5</div>");
    let both = select(&page, "div");
    assert_eq!(read(&both[..1], "Price"), [""; 0]);
    assert_eq!(read(&both, "Price"), ["5"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_value_is_text_of_the_page(markup in "(</?(b|p|br|dt|dd|td|table|li)>|é|[:：|\n x]){0,30}") {
        let page = page(&markup);
        let all = html::text(&[page.tree.root()], None);
        for value in read(&[page.tree.root()], "é") {
            prop_assert!(all.contains(&value), "{value:?}");
        }
    }
}

/// A site, one of its labelled fields, and the label beside it on the site's pages.
const SWDE: [(&str, &str, &str); 20] = [
    ("auto-aol", "price", "MSRP"),
    ("auto-aol", "fuel_economy", "MPG"),
    ("book-amazon", "isbn_13", "ISBN-13"),
    ("book-amazon", "publisher", "Publisher"),
    ("book-christianbook", "isbn_13", "ISBN-13"),
    ("book-christianbook", "publication_date", "Publication Date"),
    ("camera-beachaudio", "price", "Price"),
    ("camera-buy", "manufacturer", "Manufacturer"),
    ("job-dice", "location", "Location"),
    ("job-dice", "date_posted", "Date"),
    ("job-dice", "title", "Title"),
    ("job-monster", "location", "Location"),
    ("job-monster", "company", "Company"),
    ("movie-imdb", "director", "Director"),
    ("nbaplayer-espn", "height", "Height"),
    ("nbaplayer-espn", "weight", "Weight"),
    ("restaurant-fodors", "phone", "Phone"),
    ("restaurant-fodors", "cuisine", "Cuisine"),
    ("university-usnews", "website", "Web site"),
    ("university-usnews", "type", "Institutional Control"),
];

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn labels_give_the_values_of_real_sites() {
    let (mut right, mut longer, mut wrong) = (0, 0, Vec::new());
    for (site, field, wanted) in SWDE {
        let folder = corpus::path("pages/swde").join(site);
        let truth: Value = serde_json::from_slice(&fs::read(folder.join("truth.json")).unwrap()).unwrap();
        for (id, fields) in truth.as_object().unwrap() {
            let answers = fields[field].as_array().unwrap().iter();
            let answers =
                answers.map(|answer| html::tidy(&htmlize::unescape(answer.as_str().unwrap()))).collect_vec();
            let bytes = fs::read(folder.join(format!("pages/{id}.htm"))).unwrap();
            let found = read(&[page(&String::from_utf8_lossy(&bytes)).tree.root()], wanted);
            let mut pairs = found.iter().cartesian_product(&answers);
            if found.iter().any(|value| answers.contains(value)) {
                right += 1;
            } else if pairs.any(|(value, answer)| value.starts_with(answer)) {
                // An answer is one text node, and the line goes on, with "Reserve Online" or the like.
                longer += 1;
            } else if !answers.is_empty() {
                wrong.push(format!("{site}/{id} {field}"));
            }
        }
    }
    assert_eq!((right, longer), (1128, 28));
    // That page's label is "Directors".
    assert_eq!(wrong, ["movie-imdb/0006 director"]);
}

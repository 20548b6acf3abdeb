//! Items from each syntax, from broken blocks and from real recipe pages.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use super::*;
use crate::base::corpus;
use crate::base::html::{self, Needs, Selector};

const RECIPE: &str = "http://schema.org/Recipe";

fn embedded(markup: &str) -> Embedded {
    let page = html::parse(markup, &Needs::whole()).unwrap();
    let base = Url::parse("http://shop.test/a/list").unwrap();
    read(page.tree.root(), &base, &Syntax::ALL)
}

fn script(json: &str) -> String {
    format!("<script type='application/ld+json'>{json}</script>")
}

#[test]
fn every_syntax_gives_the_same_item() {
    let graph = script(
        r##"{"@context": "https://schema.org", "@graph": [{"@type": ["Recipe"],
        "name": {"@value": "Mac &amp; cheese", "@language": "en"}, "author": [{"@id": "#me"}],
        "schema:recipeIngredient": ["salt", "salt"], "image": "http://shop.test/m.png"}]}"##,
    ) + &script(r#"{"@id": "http://shop.test/a/list#me", "type": "Person", "name": "Al"}"#);
    let microdata = "<div lang=en itemscope itemtype=https://schema.org/Recipe itemref=i>\
        <h1 itemprop=name>Mac &amp;\n cheese</h1>\
        <p itemprop=author itemscope itemtype=http://schema.org/Person itemid=#me>\
        <a itemprop=name href=/al>Al</a></p>\
        <i itemprop=recipeIngredient>salt</i><meta itemprop=recipeIngredient content=salt></div>\
        <img id=i itemprop=image src=/m.png>";
    let rdfa = "<div vocab=http://schema.org typeof=Recipe prefix='s: http://schema.org/'>\
        <h1 property=s:name>Mac &amp; cheese</h1>\
        <p property=author typeof=Person resource=#me><b property=name>Al</b></p>\
        <i property=recipeIngredient>salt</i><meta property=schema:recipeIngredient content=salt>\
        <img property=image src=/m.png></div>";
    let expected = json!({
        "@type": "Recipe", "name": "Mac & cheese", "recipeIngredient": ["salt", "salt"],
        "author": {"@id": "http://shop.test/a/list#me", "@type": "Person", "name": "Al"},
        "image": "http://shop.test/m.png",
    });
    for markup in [&graph, microdata, rdfa] {
        assert_eq!(embedded(markup).items(RECIPE), std::slice::from_ref(&expected), "{markup}");
    }
}

#[test]
fn opengraph_is_one_item_of_its_type() {
    let page = embedded(
        "<meta property=og:title content=Tea><meta name=og:image content=/t.png>\
        <meta property=og:type content=article><meta property=article:tag content=hot>",
    );
    assert_eq!(page.blocks.len(), 1);
    let item = &page.items("http://ogp.me/ns#article")[0];
    assert_eq!([&item["title"], &item["image"], &item["tag"]], ["Tea", "http://shop.test/t.png", "hot"]);
}

#[test]
fn syntax_errors_in_json_are_repaired() {
    for (wrapper, written, name) in [
        ("<![CDATA[ @ ]]>", "a", "a"),
        ("//<![CDATA[\n@\n//]]>", "http://a/*b*/;", "http://a/*b*/;"),
        ("/*<![CDATA[*/@/*]]>*/", "a,]", "a,]"),
        ("<!-- @ -->", "a", "a"),
        ("@;", "a\n\tb", "a\n\tb"),
        ("[@,]", r#"it\'s \"5\%\""#, r#"it's "5\%""#),
        ("{} @", "?a&copy=1&#39;", "?a&copy=1'"),
    ] {
        let item = format!(r#"{{"@type": "Recipe", "name": "{written}"}}"#);
        let page = embedded(&script(&wrapper.replace('@', &item)));
        assert_eq!(page.problems, [""; 0], "{wrapper}");
        assert_eq!(page.items(RECIPE)[0]["name"], name);
    }
}

#[test]
fn a_broken_block_is_one_problem() {
    for broken in [r#"{"name": "a" "b"}"#, &"[".repeat(5000)] {
        let page = embedded(&[broken, " ", r#"{"@type": "Recipe"}"#].map(script).concat());
        assert_eq!((page.problems.len(), page.items(RECIPE).len()), (1, 1));
        assert!(page.problems[0].starts_with("jsonld: block 1"));
    }
}

#[test]
fn a_class_is_known_by_its_namespace() {
    let page = embedded(&script(r#"{"@context": {"@vocab": "http://x.test/"}, "has": {"@type": "Recipe"}}"#));
    assert_eq!(page.items(RECIPE).len(), 0);
    assert_eq!(page.items("http://x.test/Recipe").len(), 1);
}

#[test]
fn cycles_end_in_addresses() {
    let page = embedded(&script(
        r#"[{"@id": "/r", "@type": "Recipe", "url": {"@id": "/p"}, "isPartOf": {"@id": "/p"}},
        {"@id": "/p", "about": {"@id": "/r"}}]"#,
    ));
    let item = &page.items(RECIPE)[0];
    assert_eq!(item["isPartOf"]["about"], "http://shop.test/r");
    assert_eq!(item["url"], "http://shop.test/p");
}

#[test]
fn a_dense_graph_is_followed_less_deep() {
    let all = (0..30).map(|id| json!({"@id": format!("/{id}")})).collect_vec();
    let node = |id| json!({"@id": format!("/{id}"), "@type": "Recipe", "name": id, "see": all});
    let items = embedded(&script(&Value::from_iter((0..30).map(node)).to_string())).items(RECIPE);
    assert_eq!((items.len(), &items[0]["see"][7]["name"]), (30, &json!(7)));
}

#[test]
fn references_that_multiply_text_are_refused() {
    let items = "<i itemscope itemref=a></i>".repeat(1000);
    let page = embedded(&format!("{items}<p id=a itemprop=text>{}", "x".repeat(100_000)));
    assert!(page.blocks.is_empty() && page.problems[0].contains("expand to more than"));
}

#[test]
fn regions_are_selectors() {
    for syntax in Syntax::ALL {
        assert!(Selector::parse(syntax.regions()).is_ok(), "{syntax:?}");
    }
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn recipes_give_their_name_and_ingredients() {
    /// Pages that mention an ingredient property without stating one.
    const EXCUSED: [(&str, &str); 1] = [("chefnini.com", "its ingredients stand in no item")];
    let files = fs::read_dir(corpus::path("pages/recipes")).unwrap();
    let paths = files.map(|file| file.unwrap().path()).sorted();
    let (mut complete, mut missed) = (0, Vec::new());
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "html")) {
        let markup = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let has_both = |item: &Value| {
            item["name"] != Value::Null
                && ["recipeIngredient", "ingredients"].iter().any(|key| item.get(key).is_some())
        };
        if embedded(&markup).items(RECIPE).iter().any(has_both) {
            complete += 1;
        } else if markup.contains("recipeIngredient") || markup.contains("itemprop=\"ingredients") {
            missed.push(path.file_stem().unwrap().to_str().unwrap().to_owned());
        }
    }
    assert_eq!(complete, 89);
    assert_eq!(missed, EXCUSED.map(|(site, _)| site));
}

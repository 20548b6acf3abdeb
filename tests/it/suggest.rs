//! Finding a mapping for a new page.

use std::fs;

use itertools::Itertools;
use ontoscrape::KnowledgeBase;
use ontoscrape::reuse::{Library, NewPage};
use serde_json::{Value as Json, json};

use crate::corpus::{answers, corpus};
use crate::sandbox::{HEAD, Sandbox};
use crate::site::{self, Site, list, product};

const BOOK: &str = "<div id=book-7><div class=top><h1>Emma</h1><i class=by>Austen</i></div></div>";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, page, content, entity) in [
        ("shop", "fig.html", &*product("Fig", 3), "properties: {ex:name: h1, ex:price: .price}"),
        ("books", "emma.html", BOOK, "properties: {ex:title: h1, ex:author: .by}"),
        ("stock", "stock.csv", "name,count\nFig,2", "each: row, properties: {ex:count: {column: count}}"),
        (
            "feed",
            "feed.json",
            r#"{"items": [{"name": "Fig"}]}"#,
            "each: '$.items[*]', properties: {ex:name: $.name}",
        ),
    ] {
        let mapping = format!("{HEAD}source: {{start: {page}}}\nentities: {{thing: {{{entity}}}}}");
        sandbox.write(&format!("lib/{name}.yaml"), mapping).write(&format!("lib/{page}"), content);
    }
    sandbox
}

#[test]
fn the_mapping_of_the_same_template_is_chosen_or_none() {
    let sandbox = library();
    sandbox.write("lib/notes.yaml", "- no mapping");
    for (name, content, best, reliability) in [
        ("a.html", &*product("Plum", 4), json!("shop"), json!(1.0)),
        ("a.html", "<main><h1>Pear</h1></main>", json!("shop"), json!(0.5)),
        ("a.html", &BOOK.replace('7', "812"), json!("books"), json!(1.0)),
        ("a.csv", "count,name\n5,Plum", json!("stock"), json!(1.0)),
        ("a.json", r#"{"items": [{"name": "Plum"}, {"name": "Pear"}]}"#, json!("feed"), json!(1.0)),
        ("a.html", "<article><header><h1>News</h1></header><p>Text</article>", Json::Null, Json::Null),
        ("a.html", "<main><h1></h1><p class=price></p></main>", Json::Null, Json::Null),
        ("a.json", "{", Json::Null, Json::Null),
    ] {
        let answer =
            sandbox.write(name, content).run(&format!("suggest {name} --library lib --json")).exits(0).json();
        assert_eq!(
            (&answer["best"], &answer["candidates"][0]["reliability"]),
            (&best, &reliability),
            "{content}"
        );
    }
    sandbox.run("suggest a.json --library lib").exits(0).says("nothing fits").says("notes.yaml is skipped");
    assert_eq!(sandbox.run("suggest a.json --library lib --run").exits(1).says("nothing fits").out, "");
    sandbox.run("suggest a.json").exits(2).says("--library");
}

#[test]
fn running_gives_what_extract_gives() {
    let sandbox = library();
    sandbox.write("lib/plum.html", product("Plum", 4));
    let ran = sandbox.run("suggest lib/plum.html --library lib --run --format nquads").exits(0);
    assert_eq!(
        ran.facts(),
        sandbox.run("extract lib/shop.yaml lib/plum.html --format nquads").exits(0).facts()
    );
}

#[test]
fn known_pages_come_from_the_store_or_a_bundle_and_only_the_new_page_is_fetched() {
    let (known, new) = (Site::new(), Site::new());
    known.page("/list", &list(&["fig"])).page("/fig", &product("Fig", 3));
    new.page("/plum", &(product("Plum", 4) + &list(&["pear"])));
    let project = site::shop(&known, "headers: {X-Key: sesame}");
    project.run("suggest m.yaml --library m.yaml").exits(1).says("has no known page");
    project.run("run m.yaml").exits(0);
    project.run("pack lib/b").exits(0);
    assert!(!known.requests().is_empty());
    for library in ["", " --library m.yaml", " --library lib --store none"] {
        project.run(&format!("suggest {} --run{library}", new.url("/plum"))).exits(0).says("\"Plum\"");
    }
    assert!(known.requests().is_empty());
    assert!(
        new.requests()
            .iter()
            .all(|request| request.path != "/pear" && !request.headers.contains_key("x-key"))
    );
}

/// Each of three rounds leaves another four sites out. A mapping is learned from a site's first three pages.
#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn pages_of_known_sites_find_their_mapping_and_others_find_none() {
    let names = |folder: &str| {
        fs::read_dir(corpus(folder))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .sorted()
    };
    let (sandbox, sites) =
        (Sandbox::new(), names("pages/swde").filter(|name| name.contains('-')).collect_vec());
    let mut others = Vec::new();
    for site in &sites {
        let (truth, mut pages) =
            (answers(&format!("pages/swde/{site}/truth.json")), names(&format!("pages/swde/{site}/pages")));
        let path = |name: &str| corpus(&format!("pages/swde/{site}/pages/{name}"));
        let examples = pages.by_ref().take(3).map(|name| {
            let values = truth[&name[..4]].as_object().unwrap().iter().map(|(field, values)| {
                let texts =
                    values.as_array().unwrap().iter().map(|value| htmlize::unescape(value.as_str().unwrap()));
                (format!("ex:{field}"), texts.collect::<Json>())
            });
            json!({"page": path(&name), "records": [values.collect::<Json>()]})
        });
        sandbox.write("examples.yaml", format!("{HEAD}pages: {}", examples.collect::<Json>()));
        assert_ne!(sandbox.run(&format!("learn examples.yaml --output {site}.yaml")).code, 1);
        others.extend(pages.map(|name| (site, NewPage::read(&path(&name)).unwrap())));
    }
    for round in 0..3 {
        let known = sites
            .iter()
            .enumerate()
            .filter(|(number, _)| number % 3 != round)
            .map(|(_, site)| site)
            .collect_vec();
        let paths = known.iter().map(|site| sandbox.path(&format!("{site}.yaml"))).collect_vec();
        let library = Library::open(&paths, &KnowledgeBase::at(sandbox.path("kb"))).unwrap();
        for is_known in [true, false] {
            let pages = others.iter().filter(|(site, _)| known.contains(site) == is_known);
            let answers =
                pages.map(|(site, page)| (is_known.then_some(*site), library.suggest(page))).collect_vec();
            let right = answers.iter().filter(|(site, answer)| answer.best.as_ref() == *site).count();
            let range = answers.iter().map(|(_, answer)| answer.candidates[0].similarity).minmax();
            println!("known: {is_known}; right: {right} of {}; similarity: {range:.2?}", answers.len());
            assert!(right * 100 >= answers.len() * 99);
        }
    }
}

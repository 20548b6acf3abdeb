//! Mappings for real sites of the common shapes, against their pages' own values.

use std::fs;

use itertools::Itertools;

use crate::corpus::{answers, corpus, select};
use crate::sandbox::Sandbox;

fn run(pages: &str, entities: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping(&format!("source: {{start: '{}'}}\nentities:{entities}", corpus(pages)));
    sandbox.run("check m.yaml").exits(0);
    sandbox.run("run m.yaml").exits(0);
    sandbox
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn a_hacker_news_story_runs_over_two_rows() {
    let sandbox = run(
        "pages/lists/hackernews-2022.html",
        "
  story:
    each: tr.athing
    a: ex:Story
    id: story/{key}
    fields: {key: '@id'}
    properties:
      ex:rank: {css: .rank, type: integer}
      ex:title: .titlelink
      ex:points: {css: + tr .score, type: integer}
      ex:by: + tr .hnuser
      ex:posted: {css: + tr .age @title, type: dateTime}
      ex:comments: {css: '+ tr a:contains(\"comment\")', type: integer}",
    );
    assert_eq!(sandbox.rows("SELECT (COUNT(*) AS ?n) { [] a ex:Story }"), ["30"]);
    assert_eq!(
        sandbox.rows("SELECT ?s ?t ?p ?b ?d ?c { ?s ex:rank 1 ; ex:title ?t ; ex:points ?p ; ex:by ?b ; ex:posted ?d ; ex:comments ?c }"),
        ["story/32348519,Why Is the Web So Monotonous? Google,90,amf12,2022-08-04T21:28:18,64"]
    );
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_imdb_chart_has_250_ranked_films() {
    let sandbox = run(
        "pages/lists/imdb-top250-2020.html",
        r"
  film:
    each: table.chart tbody tr
    id: film/{key}
    fields: {key: {css: .titleColumn a @href, regex: 'tt\d+'}}
    properties:
      ex:rank: {template: '{$index}', type: integer}
      ex:title: .titleColumn a
      ex:year: {css: .secondaryInfo, regex: '\d+', type: gYear}
      ex:rating: {column: IMDb Rating, type: decimal}
      ex:votes: {css: strong @title, regex: 'on (\S+)', type: integer}
      ex:director: {css: .titleColumn a @title, regex: '(.+) \(dir', iri: 'person/{}'}",
    );
    let films = "?s ex:title ?t ; ex:year ?y ; ex:rating ?r ; ex:votes ?v ; ex:director ?d ; ex:rank ?n";
    let films = sandbox.rows(&format!("SELECT ?s ?t ?y ?r ?v ?d {{ {films} }} ORDER BY ?n"));
    assert_eq!(films.len(), 250);
    assert_eq!(films[0], "film/tt0111161,The Shawshank Redemption,1994,9.2,2281671,person/Frank%20Darabont");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn a_recipe_keeps_the_order_of_its_steps() {
    let sandbox = run(
        "pages/recipes/101cookbooks.com.html",
        "
  recipe:
    each: {embedded: schema:Recipe}
    properties:
      ex:step:
        each: $.recipeInstructions..text
        properties: {ex:number: {template: '{$index}', type: integer}, ex:text: .}",
    );
    let truth = answers("pages/recipes/101cookbooks.com.json");
    let steps = truth["instructions_list"].as_array().unwrap().iter().map(crate::corpus::words);
    let expected = steps.zip(1..).map(|(text, number)| vec![number.to_string(), text]).sorted().collect_vec();
    assert!(expected.len() > 1);
    assert_eq!(select(&sandbox, "SELECT ?n ?t { [] ex:step [ ex:number ?n ; ex:text ?t ] }"), expected);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn detail_pages_equal_their_labels() {
    let sites: [(&str, &[(&str, &str)]); 3] = [
        (
            "nbaplayer-espn",
            &[
                ("name", ".nameCont .name"),
                ("team", ".team-info h2"),
                ("height", "{label: Height}"),
                ("weight", "{label: Weight}"),
            ],
        ),
        (
            "university-usnews",
            &[
                ("name", "h1.org"),
                ("phone", ".tel .value"),
                ("website", "{label: Web site}"),
                ("type", "{label: Institutional Control}"),
            ],
        ),
        (
            "book-christianbook",
            &[
                ("title", "{css: h1, without: span}"),
                ("isbn_13", "{label: ISBN-13}"),
                ("publisher", "{label: Vendor}"),
                ("publication_date", "{label: Publication Date}"),
            ],
        ),
    ];
    for (site, fields) in sites {
        let properties = fields.iter().map(|(name, value)| format!("ex:{name}: {value}")).join(", ");
        let sandbox = run(
            &format!("pages/swde/{site}/pages"),
            &format!(" {{page: {{properties: {{ex:page: {{template: '{{$stem}}'}}, {properties}}}}}}}"),
        );
        let truth = answers(&format!("pages/swde/{site}/truth.json"));
        for (name, _) in fields {
            let expected = truth.as_object().unwrap().iter().flat_map(|(page, labels)| {
                labels[name].as_array().unwrap().iter().map(|label| {
                    vec![
                        page.clone(),
                        htmlize::unescape(label.as_str().unwrap()).split_whitespace().join(" "),
                    ]
                })
            });
            let found = select(&sandbox, &format!("SELECT ?p ?v {{ [] ex:page ?p ; ex:{name} ?v }}"));
            let expected = expected.sorted().collect_vec();
            let differing = found
                .iter()
                .filter(|row| !expected.contains(row))
                .chain(expected.iter().filter(|row| !found.contains(row)));
            assert_eq!(differing.collect_vec(), [] as [&Vec<String>; 0], "{site} {name}");
        }
    }
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn a_project_starts_from_every_article_with_a_table() {
    for article in fs::read_dir(corpus("pages/wikitables")).unwrap() {
        let (sandbox, page) = (Sandbox::new(), article.unwrap().path().join("page.html"));
        if page.exists() {
            sandbox.call(&["init", "--from", page.to_str().unwrap()]).exits(0);
            sandbox.run("extract mapping.yaml").exits(0);
        }
    }
}

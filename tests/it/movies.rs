//! The movies example: normalised titles, lookups against a search page, and a join through links.

use itertools::Itertools;

use crate::sandbox::{Sandbox, extract};
use crate::server::{Server, eventually};
use crate::site::{Reply, Site};

const FOUND: &str = "SELECT (STRAFTER(STR(?rental), 'rental/') AS ?number) ?code
    { GRAPH ?page { ?film owl:sameAs ?rental; movie:code ?code } } ORDER BY ?number";

#[test]
fn titles_and_ids_are_normalised_as_in_the_paper() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/movies-rentals.yaml mappings/movies-catalogue.yaml").exits(0);
    let titles = sandbox.rows("SELECT ?title { [] movie:searchTitle ?title }");
    for title in [
        "the official story",
        "a fish called wanda",
        "harold and maude",
        "dr strangelove",
        "who's afraid of virginia woolf",
    ] {
        assert!(titles.iter().any(|found| found == title), "{title} in {titles:?}");
    }
    let cowboy = sandbox.rows("SELECT ?film { ?film a movie:CatalogueEntry; movie:title 'Midnight Cowboy' }");
    assert_eq!(cowboy, ["https://example.org/movies/title/tt0064665"]);
}

#[test]
fn genres_meet_ratings_only_through_the_links() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/movies-rentals.yaml mappings/movies-catalogue.yaml").exits(0);
    sandbox.run("link linkages/movies.yaml").exits(0).says("precision: 1.000");
    assert!(sandbox.rows("queries/movies/genres.rq").contains(&"Crime,2,8".to_owned()));
    sandbox.run("unload linkages/movies.yaml").exits(0);
    assert_eq!(sandbox.rows("queries/movies/genres.rq"), [""; 0]);
}

#[test]
fn the_server_links_again_after_a_refresh() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/movies-rentals.yaml mappings/movies-catalogue.yaml").exits(0);
    sandbox.run("link linkages/movies.yaml").exits(0);
    let catalogue = "examples/movies/catalogue.csv";
    sandbox.write(catalogue, sandbox.read(catalogue) + "84602,Rocky III,1982,Sylvester Stallone,6.0\n");
    let server = Server::start(&sandbox, "serve mappings/movies-catalogue.yaml");
    let rating =
        eventually("the new link", || server.rows("SELECT ?rating { rental:10 movie:rating ?rating }").pop());
    assert_eq!(rating, "6");
}

#[test]
fn a_lookup_takes_the_single_result_of_the_right_year_from_the_strictest_search() {
    let (sandbox, site) = (Sandbox::with_examples(), Site::new());
    let results = |films: &[(u32, u32)]| {
        let item = |(id, year): &(u32, u32)| format!("<li><a href=/tt{id:07}>Film</a> <time>{year}</time>");
        Reply::html(format!("<ol id=results>{}</ol>", films.iter().map(item).format("")))
    };
    site.reply("*", results(&[]))
        .reply("/find?match=exact&q=hamlet", results(&[(1, 1948), (2, 1990), (3, 1996), (3, 1996)]))
        .reply("/find?match=exact&q=emma", results(&[(4, 1996), (5, 1996)]))
        .reply("/find?match=words&q=dr%20strangelove", results(&[(6, 1964)]))
        .reply("/find?match=half&q=dr%20strangelove", results(&[(7, 1964)]));
    for id in [1, 3, 6] {
        let film = format!("<root><movie id='{id}' title='Film {id}' director='Director {id}'/></root>");
        site.reply(&format!("/service?id=tt{id:07}"), Reply::of("application/xml", film));
    }
    for mapping in ["mappings/movies-lookup.yaml", "mappings/movies.yaml"] {
        sandbox.write(mapping, sandbox.read(mapping).replace("127.0.0.1:8765", &site.host));
    }
    let run = "run mappings/movies-rentals.yaml mappings/movies-lookup.yaml mappings/movies.yaml";
    sandbox.run(run).exits(0);
    assert_eq!(sandbox.rows(FOUND), ["3,tt0000003", "4,tt0000001", "6,tt0000006"]);
    let rental = "https://example.org/movies/rental/4";
    assert_eq!(
        sandbox.rows(&format!("SELECT ?name {{ <{rental}> movie:director/movie:name ?name }}")),
        ["Director 1"]
    );
    sandbox.run(&format!("why {rental} movie:code tt0000001")).says("mappings/movies-lookup.yaml:");
    sandbox.run(run).exits(0).says("nothing has changed");
    sandbox.run(&format!("{run} --offline")).exits(0).says("nothing has changed");

    // The page is the same as before, but the question is another.
    let rentals = "examples/movies/rentals.csv";
    sandbox.write(rentals, sandbox.read(rentals).replace("Hamlet (1996)", "Hamlet (1964)")).run(run).exits(0);
    assert_eq!(sandbox.rows(FOUND), ["4,tt0000001", "6,tt0000006"]);
}

#[test]
fn where_and_single_choose_among_records() {
    let page =
        "<p><b>a</b><i>5</i><u>1</u><p><b>b</b><i>12</i><u>2</u><p><b>c</b><i>30</i><u>none</u><p><b>d</b>";
    let cases: [(&str, &[&str]); 4] = [
        ("where: '?price < 20'", &["\"a\"", "\"b\""]),
        ("where: '?price < 20', single: true", &[]),
        ("where: '?price < 10', single: true", &["\"a\""]),
        ("where: 'STRLEN(?price) - 1 && ?price != \"30\"'", &["\"b\""]),
    ];
    for (choice, wanted) in cases {
        let fields = "fields: {price: i, stock: {css: u, type: integer}}";
        let mapping =
            format!("entities: {{item: {{each: p, {choice}, {fields}, properties: {{ex:name: b}}}}}}");
        let ran = extract("list.html", page, &mapping).exits(if wanted.is_empty() { 1 } else { 0 });
        assert_eq!(ran.objects(), wanted, "{choice}");
    }
}

#[test]
fn mistakes_in_a_lookup_are_named() {
    let sandbox = Sandbox::with_examples();
    let mapping = sandbox.read("mappings/movies-lookup.yaml");
    for (right, wrong, complaint) in [
        ("{?rental}", "{?rentals}", "not a column of `source.query`; did you mean `rental`?"),
        ("unless: found", "unless: fonud", "did you mean `found`?"),
        ("= ?wanted", "= ?wnated", "did you mean `wanted`?"),
    ] {
        sandbox
            .write("mappings/m.yaml", mapping.replace(right, wrong))
            .run("run mappings/m.yaml")
            .exits(2)
            .says(complaint);
    }
}

//! Sources that say what happened: errors with status 200, incremental harvests, and histories.

use crate::sandbox::Sandbox;
use crate::site::{Reply, Site};

const TITLES: &str = "SELECT ?title { [] ex:title ?title } ORDER BY ?title";

fn record(id: u32, day: u32, title: &str) -> String {
    let (status, metadata) = match title {
        "" => (" status='deleted'", String::new()),
        _ => (
            "",
            format!(
                "<metadata><title>{title}</title><creator><name>{title} author</name></creator></metadata>"
            ),
        ),
    };
    format!(
        "<record><header{status}><identifier>{id}</identifier><datestamp>2031-01-{day:02}</datestamp></header>{metadata}</record>"
    )
}

fn answer(content: &str) -> String {
    format!("<OAI-PMH>{content}</OAI-PMH>")
}

fn harvester(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping(&format!(
        "source: {{{source}, error: 'error:not([code=noRecordsMatch])'}}
entities:
  work:
    each: record
    id: 'work/{{id}}'
    incremental: {{modified: datestamp, deleted: 'header @status'}}
    fields: {{id: identifier}}
    properties:
      ex:title: {{css: title, required: true}}
      ex:creator: {{each: creator, properties: {{ex:name: name}}}}"
    ));
    sandbox
}

#[test]
fn an_error_with_status_200_ends_no_harvest_quietly() {
    let (site, xml) = (Site::new(), |content: &str| Reply::of("text/xml", answer(content)));
    site.reply("/oai", xml(&(record(1, 1, "Ash") + "<resumptionToken>a</resumptionToken>")));
    site.reply("/oai?token=a", xml("<error code='badResumptionToken'/>"));
    let sandbox = harvester(&format!(
        "start: '{}', follow: {{css: resumptionToken, iri: '?token={{}}'}}",
        site.url("/oai")
    ));
    sandbox.run("run m.yaml").exits(3).says("`source.error`");
    site.reply("/oai?token=a", xml(&record(2, 1, "Elm")));
    sandbox.run("run m.yaml").exits(0);
    site.reply("/oai", xml("<error code='noRecordsMatch'>Nothing new</error>"));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(TITLES), ["Ash", "Elm"]);
    sandbox.run("why http://shop.test/id/work/2 ex:title Elm").exits(0).says("/oai?token=a");
}

#[test]
fn the_newest_record_wins_and_a_tombstone_deletes() {
    let sandbox = harvester("start: p");
    let add = |name: &str, records: &[String]| {
        sandbox.write(&format!("p/{name}.xml"), answer(&records.concat())).run("run m.yaml").exits(0);
        sandbox.rows(TITLES).join(" ")
    };
    assert_eq!(add("b", &[record(1, 2, "Ash"), record(2, 2, "Elm"), record(3, 2, "Oak")]), "Ash Elm Oak");
    assert_eq!(add("c", &[record(1, 5, "Yew"), record(1, 4, "Fir"), record(2, 5, "")]), "Oak Yew");
    assert_eq!(add("a", &[record(1, 1, "Old"), record(2, 3, "Old")]), "Oak Yew");
    assert_eq!(add("c", &[record(4, 6, "Box")]), "Box Oak Yew");
    sandbox.run("run m.yaml").exits(0).says("nothing has changed");

    std::fs::remove_file(sandbox.path("p/b.xml")).unwrap();
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(
        sandbox.rows("SELECT ?name { [] ex:name ?name } ORDER BY ?name"),
        ["Box author", "Oak author", "Yew author"]
    );
    sandbox.run("unload m").exits(0);
    assert!(sandbox.facts().is_empty());
}

#[test]
fn a_history_grows_only_where_a_value_has_changed() {
    let (sandbox, page) = (Sandbox::with_examples(), "examples/pages/kettles.html");
    let change = |from: &str, to: &str| {
        sandbox.write(page, sandbox.read(page).replace(from, to)).run("run mappings/prices.yaml").exits(0);
        let rows = sandbox.rows("queries/prices/history.rq");
        rows.iter().map(|row| row.rsplit(',').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(change("<ul>", "<ul data-token=1>"), "34 27.5");
    assert_eq!(change("token=1", "token=2"), "34 27.5");
    assert_eq!(change("27.50", "25.00"), "34 27.5 25");
    assert_eq!(change("25.00", "27.50"), "34 27.5 25 27.5");
    sandbox.run("pack bundle").exits(0);

    sandbox
        .write(page, sandbox.read(page).replace("\"price\"", "\"cost\""))
        .run("run mappings/prices.yaml")
        .exits(3);
    sandbox.run("repair mappings/prices.yaml --write").exits(0).says(".cost");
    assert_eq!(change("34.00", "30.00"), "34 30 27.5 25 27.5");
}

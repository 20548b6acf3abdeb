//! The library as a program that embeds it uses it.

use ontoscrape::oxigraph::model::{Literal, Term};
use ontoscrape::{Error, ExtractOptions, Mapping, Output, RdfFormat, infer, read};

const ADDRESS: &str = "https://shop.test/list";
const GOLF: &str = "examples/pages/pga-2002.html";

fn mapping(entities: &str) -> Mapping {
    let text = format!(
        "base: https://shop.test/id/\nprefixes: {{ex: 'https://shop.test/ns#'}}\nentities: {entities}"
    );
    Mapping::parse(&text, "m.yaml").unwrap()
}

#[test]
fn bytes_give_typed_records_with_their_nested_records() {
    let mapping = mapping(
        "{item: {each: li, properties: {ex:page: a @href, ex:offer: {properties: {ex:price: {css: b, type: decimal}}}}}}",
    );
    let page =
        read(&mapping, ADDRESS, None, "<li><a href=cup>Cup</a><b>£1,204.50</b><li><b>soon</b>".as_bytes())
            .unwrap();
    assert_eq!(page.records[0].text("ex:page"), Some("https://shop.test/cup"));
    let offer = &page.records[0].nested[0];
    assert_eq!(offer.parse::<f64>("ex:price"), Ok(Some(1204.5)));
    assert!(
        matches!(&offer.fields["ex:price"][..], [Term::Literal(price)] if price.datatype().as_str().ends_with("#decimal"))
    );
    assert_eq!((page.report.refused, page.report.is_clean()), (1, false));
}

#[test]
fn the_content_type_names_the_format_and_the_encoding() {
    let mapping = mapping("{row: {each: row, properties: {ex:name: {column: name}}}}");
    let page =
        read(&mapping, ADDRESS, Some("text/csv; charset=koi8-r"), b"name,n\n\xfe\xc1\xca,1\n").unwrap();
    assert_eq!(page.triples[0].object, Literal::from("Чай").into());
}

#[test]
fn a_wrong_selector_is_reported_and_a_bad_page_is_an_error() {
    let mapping = mapping("{item: {each: li, properties: {ex:name: b, ex:price: .prize}}}");
    let notes = read(&mapping, ADDRESS, None, b"<li><b>Cup</b>").unwrap().report.notes;
    assert!(matches!(&notes[..], [note] if note.contains("ex:price")), "{notes:?}");
    assert!(matches!(read(&mapping, "list.html", None, b"<li>"), Err(Error::Usage(_))));
    assert!(matches!(read(&mapping, ADDRESS, Some("image/png"), b"\x89PNG\0"), Err(Error::Page { .. })));
    assert!(matches!(read(&mapping, ADDRESS, None, &b"<div>".repeat(100_000)), Err(Error::Page { .. })));
}

#[test]
fn bytes_give_the_same_triples_as_the_file() {
    let (mapping, mut written) = (Mapping::load("mappings/golf.yaml").unwrap(), Vec::new());
    let options =
        ExtractOptions { output: Output::Facts(RdfFormat::NTriples), infer: false, allow_empty: false };
    ontoscrape::extract_with(&mapping, [Ok(Vec::new())], options, &mut written).unwrap();
    let page = read(&mapping, ADDRESS, None, &std::fs::read(GOLF).unwrap()).unwrap();
    let lines = page.triples.iter().map(|triple| format!("{triple} .\n"));
    assert_eq!(lines.collect::<String>().into_bytes(), written);
}

#[test]
fn reasoning_needs_no_store() {
    let mapping = Mapping::load("mappings/golf.yaml").unwrap();
    let mut facts = read(&mapping, ADDRESS, None, &std::fs::read(GOLF).unwrap()).unwrap().triples;
    let inferred = infer(&mapping, &facts).unwrap();
    assert_eq!(inferred.iter().filter(|fact| fact.object.to_string().ends_with("#Person>")).count(), 3);
    assert!(inferred.iter().all(|fact| !facts.contains(fact)));

    let mut other = facts.iter().find(|fact| fact.predicate.as_str().ends_with("#score")).unwrap().clone();
    other.object = Literal::from(300).into();
    facts.push(other);
    let Err(Error::Contradiction { violations, .. }) = infer(&mapping, &facts) else {
        panic!("no contradiction")
    };
    assert!(violations[0].claims.iter().any(|claim| claim.fact.ends_with("300")), "{violations:?}");
}

#[test]
fn learning_needs_no_store() {
    let folder = tempfile::tempdir().unwrap();
    let examples = "base: https://shop.test/id/\npages: [{page: a.html, records: [{'rdfs:label': Cup}, {'rdfs:label': Jug}]}]";
    let page = "<ul><li><b>Cup</b> 5<li><b>Jug</b> 7<li><b>Pot</b> 9</ul>";
    std::fs::write(folder.path().join("e.yaml"), examples).unwrap();
    std::fs::write(folder.path().join("a.html"), page).unwrap();
    let output = folder.path().join("m.yaml");
    let learned =
        ontoscrape::learn::Examples::load(folder.path().join("e.yaml")).unwrap().learn(&output).unwrap();
    let records = read(&Mapping::parse(&learned.mapping, &output).unwrap(), ADDRESS, None, page.as_bytes())
        .unwrap()
        .records;
    assert_eq!(records[2].text("rdfs:label"), Some("Pot"));
}

#[test]
#[cfg(not(feature = "http"))]
fn a_url_is_refused_without_the_http_feature() {
    let inputs = ["http://127.0.0.1:9/".to_owned()];
    let result = ontoscrape::extract(
        &mapping("{e: {properties: {ex:name: b}}}"),
        &inputs,
        Output::Records,
        Vec::new(),
    );
    assert!(result.unwrap_err().to_string().contains("`http` feature"));
}

#[test]
#[cfg(feature = "store")]
fn the_states_of_a_store_can_be_matched() {
    let folder = tempfile::tempdir().unwrap();
    let (kb, mappings) =
        (ontoscrape::KnowledgeBase::at(folder.path()), [Mapping::load("mappings/golf.yaml").unwrap()]);
    let options = ontoscrape::RunOptions::default();
    assert!(matches!(kb.current(), Err(Error::NoKnowledgeBase { .. })));
    kb.run(&mappings, &options).unwrap();
    assert!(matches!(kb.generation(7), Err(Error::NoGeneration { number: 7, kept }) if kept == [1]));
    assert!(matches!(kb.rollback(None), Err(Error::NoEarlierGeneration)));

    let lock = std::fs::File::create(folder.path().join("lock")).unwrap();
    lock.lock().unwrap();
    assert!(matches!(kb.run(&mappings, &options), Err(Error::Locked { store }) if store == folder.path()));
}

#[test]
fn the_manual_shows_the_example_that_runs() {
    assert!(include_str!("../docs/library.md").contains(include_str!("../examples/bytes.rs")));
}

//! Tests of the result formats.

use std::io;

use super::*;

#[test]
fn a_table_aligns_by_display_width_and_holds_no_escape() {
    let store = store(r":a :name '寿司' ; :n -7 . :b :name 'x\u001b[2J' ; :n 273.0 . <urn:c> :name 'é' .");
    let query = "SELECT ?s ?name ?n { ?s :name ?name OPTIONAL { ?s :n ?n } } ORDER BY ?s";
    let expected = [
        r#"s        name            n"#,
        r#"-------  ------------  ---"#,
        r#":a       "寿司"         -7"#,
        r#":b       "x\u001B[2J"  273"#,
        r#"<urn:c>  "é""#,
    ];
    assert_eq!(answer(&store, query, None).unwrap().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_long_table_has_every_row() {
    let store = store(&(0..2_500).map(|n| format!(":a :p {n} .")).collect::<String>());
    assert_eq!(answer(&store, "SELECT * { ?s ?p ?o }", None).unwrap().lines().count(), 2_502);
}

#[test]
fn csv_quotes_what_it_must_and_runs_no_formula() {
    for (term, cell) in [
        ("-7", "-7"),
        ("'-7.5'", "-7.5"),
        ("'-P1D'^^xsd:duration", "-P1D"),
        ("'=1+1'", "'=1+1"),
        ("' @SUM(A1)'@en", "' @SUM(A1)"),
        ("'-1+A1'^^xsd:integer", "'-1+A1"),
        (r#"'a,"b"\n'"#, "\"a,\"\"b\"\"\n\""),
        ("<http://shop.test/a,b>", "\"http://shop.test/a,b\""),
    ] {
        let csv = answer(&store(""), &format!("SELECT ?x ?y {{ BIND({term} AS ?x) }}"), Some(Format::Csv));
        assert_eq!(csv.unwrap(), format!("x,y\r\n{cell},\r\n"));
    }
}

#[test]
fn each_form_of_query_is_written_in_each_of_its_formats() {
    let store = store(r":a :p 'x\ry' .");
    let (select, construct) = ("SELECT ?o { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }");
    for (query, format, part) in [
        (select, Some(Format::Tsv), "?o\n\"x\\ry\"\n"),
        (select, Some(Format::Json), r#"{"o":{"type":"literal","value":"x\ry"}}"#),
        (select, Some(Format::Xml), "<literal>x&#13;y</literal>"),
        ("ASK { ?s ?p ?o }", None, "true\n"),
        ("ASK { ?s ?p 1 }", Some(Format::Json), r#""boolean":false"#),
        (construct, None, ":p \"x\\ry\""),
        (construct, Some(Format::Graph(export::Format::JsonLd)), "@graph"),
        ("PREFIX own: <urn:x:> SELECT (own:a AS ?x) {}", None, "\nown:a\n"),
    ] {
        let text = answer(&store, query, format).unwrap();
        assert!(text.contains(part), "{query}: {text}");
    }
    for (query, format) in [(select, Format::Graph(export::Format::Turtle)), (construct, Format::Csv)] {
        assert!(answer(&store, query, Some(format)).unwrap_err().is_mistake());
    }
}

#[test]
fn a_closed_pipe_keeps_its_kind() {
    let store = store(&(0..3_000).map(|n| format!(":a :p {n} .")).collect::<String>());
    for format in Format::all() {
        let error = ["SELECT * { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }"]
            .into_iter()
            .map(|query| {
                let (_, closed) = io::pipe().unwrap();
                let query = Query::parse(query, &prefixes()).unwrap();
                query
                    .answer(
                        (&index(&store)).into(),
                        Some(format),
                        &prefixes(),
                        &Cancellation::default(),
                        closed,
                    )
                    .unwrap_err()
            })
            .find(|error| !error.is_mistake());
        assert!(matches!(&error, Some(Error::Io(e)) if e.kind() == io::ErrorKind::BrokenPipe), "{error:?}");
    }
}

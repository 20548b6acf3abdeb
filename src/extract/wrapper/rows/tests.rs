//! Tests of CSV dialects, headers and malformed rows.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn names(wanted: &[&str]) -> Vec<Names> {
    wanted.iter().map(|&name| Names::new(&[name.into()])).collect()
}

/// Each row's wanted cells, or its error.
fn read(file: &str, wanted: &[&str]) -> Result<Vec<String>, String> {
    let wanted = names(wanted);
    let mut rows = Rows::new(file.as_bytes(), &wanted, &Source::default())?;
    let mut found = Vec::new();
    while let Some(row) = rows.next_row() {
        let cells =
            |row: Row| wanted.iter().map(|names| row.get(names).map_or("-", |(cell, _)| cell)).join("/");
        found.push(row.map_or_else(|error| error, cells));
    }
    Ok(found)
}

#[test]
fn dialects_and_preambles_are_detected_by_the_wanted_columns() {
    for file in [
        "a,b\n1,2\n",
        "\u{feff}A;B\r\n1;2\r\n",
        "b\tx,y,z\ta\n2\t,,\t1",
        "a|b\r1|2\r",
        "sep=;\na;b\n1;2",
        "\"sep=^\"\na^b\n1^2",
        "Report, \"March\n\n,,\na,b\n1,2",
        "a,\n\na,b\n1,2",
        "\"a\", \"b\"\n\"1\", \"2\"",
        "a,b,\n1,2\n\n,,\n",
        "a,b\n1,2,,\n\u{feff}a,b\n",
        "x,x,a,b\n0,0,1,2",
    ] {
        assert_eq!(read(file, &["a", "b"]).unwrap(), ["1/2"], "{file:?}");
    }
}

#[test]
fn cells_are_read_as_written() {
    #[rustfmt::skip]
    let cases: [(&str, &[&str], &[&str]); 8] = [
        ("a,b\r\n\"x,\"\"y\"\"\r\n\r\nz\",2", &["a"], &["x,\"y\"\n\nz"]),
        ("a,b\n5\" nail,\"Al\" Jones", &["a", "b"], &["5\" nail/\"Al\" Jones"]),
        ("a;b\n1,5;2,5", &["b", "c"], &["2,5/-"]),
        ("a\nSmith, J\na", &["a"], &["Smith, J", "a"]),
        ("a,a\n1,2", &["a (2)"], &["2"]),
        (",a\n1,2", &["column 1", "a"], &["1/2"]),
        ("1;x\n2;y", &["column 2"], &["x", "y"]),
        ("a,b\n", &["a"], &[]),
    ];
    for (file, wanted, expected) in cases {
        assert_eq!(read(file, wanted).unwrap(), expected, "{file:?}");
    }
}

#[test]
fn a_later_header_holds_for_the_rows_below_it() {
    for (rest, expected) in [
        ("a,c,b\n4,6,5", "4/5"),
        ("B,A\n5,4", "4/5"),
        ("b,d,c,a\n5,7,6,4", "4/5"),
        ("\nb,a,d\n5,4,7", "4/5"),
        ("\n4,b,c", "4/b"),
        ("b,a,", "b/a"),
    ] {
        assert_eq!(
            read(&format!("a,b,c\n1,2,3\n{rest}"), &["a", "b"]).unwrap(),
            ["1/2", expected],
            "{rest:?}"
        );
    }
}

#[test]
fn a_bad_row_is_named_and_reading_goes_on() {
    for (row, error) in [
        ("1", "line 3: the row has 1 cell, but line 1 has 2"),
        ("1,2,3", "line 3: the row has 3 cells, but line 1 has 2"),
        ("1,\"open", "line 3: a quote is never closed"),
        ("1,\"a \\\"b\\\" c\"", "line 3: a quote inside a quoted cell must be doubled"),
    ] {
        for last in ["x,y", "\"x\",y"] {
            let file = format!("a,b\r\n\r\n{row}\r\n{last}\r\n");
            assert_eq!(read(&file, &["a"]).unwrap(), [error, "x"], "{file:?}");
        }
    }
}

#[test]
fn missing_and_repeated_headers_are_refused() {
    let error = read("Title\nx;y\n1;2", &["a"]).unwrap_err();
    assert!(error.ends_with(r#"its headers are "x", "y""#), "{error}");
    let error = read("a,A,b\n1,2,3", &["a"]).unwrap_err();
    assert!(error.contains(r#""a (1)", "A (2)""#), "{error}");
    assert!(read("", &["a"]).is_err());
}

#[test]
fn rows_go_on_past_the_sample() {
    let file = format!("a,b\n{}", "\"é\né\",2\n".repeat(200_000));
    let mut rows = Rows::new(file.as_bytes(), &[], &Source::default()).unwrap();
    assert_eq!(rows.headers(), ["a", "b"]);
    for number in 1..=200_000 {
        let row = rows.next_row().unwrap().unwrap();
        assert_eq!((row.line(), row.record.cells().next()), (2 * number, Some("é\né")));
    }
    assert!(rows.next_row().is_none());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_the_csv_crate_writes_is_read_back(
        cells in prop::collection::vec(("[é ,;\t|\"\n]{0,4}x[\",\n]?", "[y ,;\t|\"\n]{0,4}"), 0..6),
        separator in prop::sample::select(&b",;\t|"[..]),
    ) {
        // TSV has no tabs in its cells. With them, a quoted line break could not be told from two rows.
        let clean = |cell: String| if separator == b'\t' { cell.replace('\t', " ") } else { cell };
        let cells = cells.into_iter().map(|(a, b)| (clean(a), clean(b))).collect_vec();
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["a", "b"]).unwrap();
        for (a, b) in &cells {
            writer.write_record([a, b]).unwrap();
        }
        let file = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let expected = cells.iter().map(|(a, b)| format!("{a}/{b}")).collect_vec();
        prop_assert_eq!(read(&file, &["a", "b"]), Ok(expected));
    }

    #[test]
    fn any_text_is_read_to_its_end(body in "[é ,;\"\r\n]{0,40}") {
        let rows = read(&format!("a,b\n{body}"), &["a"]).unwrap_or_default();
        prop_assert!(rows.len() <= body.len());
    }
}

//! Small tables of each shape.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{name, page, select, text};
use crate::base::html::Selector;
use crate::extract::wrapper::layout::{ExtraRows, Tables};

const STACKED: &str = "<tr><th rowspan=2>Team<th colspan=2>Home<th colspan=2>Away\
    <tr><th>W<th>L<th>W<th>L<tr><td>Ajax<td>1<td>2<td>3<td>4";

/// The cells of the column for each scope that has any.
fn read(markup: &str, scope: &str, column: &str) -> Result<String, String> {
    let page = page(markup);
    let mut tables = Tables::default();
    let mut found = Vec::new();
    let extra = ExtraRows::default().with(&Selector::parse(scope).unwrap());
    for scope in select(&page, scope) {
        let cells = tables.column(scope, &name(column), extra)?;
        found.extend((!cells.is_empty()).then(|| cells.into_iter().map(text).join("+")));
    }
    Ok(found.join(", "))
}

#[test]
fn rows_give_the_cells_under_a_header() {
    let fruit = "<tr><th>Kind<th>Name<tr><td rowspan=2>Fruit<td>Fig<tr><td>Plum";
    let plain_stack = STACKED.replace("<th", "<td");
    #[rustfmt::skip]
    let cases = [
        (fruit, "Kind", "Fruit, Fruit"),
        (fruit, "name:", "Fig, Plum"),
        (fruit, "Colour", ""),
        (STACKED, "Team", "Ajax"),
        (STACKED, "Away W", "3"),
        (STACKED, "Home", "1+2"),
        (&plain_stack, "Away L", "4"),
        ("<tr><td>A<td>B<tr><td>1<td>2<tr><td>A<td>B<tr><td>3<td>4", "B", "2, 4"),
        ("<tr><td>1<td>2<tr><td>3<td>4", "column 2", "2, 4"),
        ("<tr><th colspan=2>Title<tr><td>A<td>B<tr><td>1<td>2", "A", "1"),
        ("<tr><th>A<th>B<tr><td colspan=99>Part<tr><td>1<td>2<tr><td colspan=2>Note", "A", "1"),
        ("<tr><td><th>B<tr><th scope=row>x<td>2<tr><th>y<td>", "column 1", "x, y"),
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><th>B<th>A<tr><td>3<td>4", "A", "1, 4"),
        ("<tr><th>A<th>B<tr><th>1<th>2", "B", "2"),
        ("<tr><th>A<th>B<tr><td>x<td>1<tr><th>Total<th>9", "B", "1, 9"),
        ("<tr><th>A<th>B<tr><th>Winner<th>10<tr><td>x<td>3", "B", "10, 3"),
        ("<tr><th>A<th>B<th>B<tr><th>Year<th>2030<th>2031<tr><td>x<td>1<td>2", "B 2031", "2"),
        ("<tr><th>A<th>B<tr><td>x<td>1<tr hidden><td>template<td>0", "B", "1"),
        ("<tr><th>A<th>B<th>C<tr><th colspan=2>D<th>E<tr><td>1<td>2<td>3", "B D", "2"),
        ("<thead><tr><td>A<td>B<tfoot><tr><td>Sum<td>9<tbody><tr><td>1<td>2", "B", "2"),
        ("<tr><th>A<sup><a href=#n>[1]</a></sup> ▲<th>B<tr><td>1<td>2", "A", "1"),
        ("<tr><th>A <button>Sort</button><th>B<tr><td>1<td>2", "A", "1"),
        ("<tr><th><button>A <i aria-hidden=true>v</i></button><th>B<tr><td>1<td>2", "A", "1"),
        ("<tr><th>km<sup>2</sup><th>km<tr><td>1<td>2", "km", "2"),
        ("<tr><th><img alt=Gold><th>#<tr><td>1<td>2", "Gold", "1"),
        ("<tr><th>A<th>B<tr><td><table><tr><td>x<td>y</table><td>2", "B", "2"),
        ("<tr><th>A<th>B<tr><td hidden>id<td>1<td>2", "B", "2"),
        ("<tr><th hidden>Id<th>A<tr><td hidden>7<td>1", "Id", "7"),
        ("<tr><th>A<th>B<tr><td rowspan=0>1<td>2<tr><td>3<tbody><tr><td>4<td>5", "A", "1, 1, 4"),
        ("<tr><th>A<th>B<th>C<tr><td colspan='2;'>1<td>2", "C", "2"),
        ("<tr><th>A<th>A<tr><td>1<td>2", "A (2)", "2"),
        ("<tr><th>Born<td>1900<tr><th>Died<td>1980", "Born", ""),
        ("<tr><th>A<tr><td>1<tr><td>2", "A", "1, 2"),
    ];
    for (rows, column, expected) in cases {
        let found = read(&format!("<table>{rows}</table>"), "tr", column);
        assert_eq!(found.as_deref(), Ok(expected), "{column} of {rows}");
    }
}

#[test]
fn a_scope_gives_its_row_or_the_rows_it_holds() {
    let markup = "<table><tr><td><div><table id=t><tr><th>A<th>B<tr><td><b>1</b><td>2\
        <tr><td id=c>3<td>4<tr><th>All<th>6<tfoot><tr><td>Sum<td>6</table></div></table>\
        <table><tr><th>B<tr><td>5</table>";
    for (scope, expected) in
        [("b", "2"), ("#c", "4"), ("#t", "2+4"), ("div", "2+4"), ("tfoot", "6"), ("html", "2+4+5")]
    {
        assert_eq!(read(markup, scope, "B").unwrap(), expected, "{scope}");
    }
}

#[test]
fn footers_and_hidden_rows_are_read_where_they_are_named() {
    let markup = "<table><tr><th>A<th>B<tr><td>x<td>1<tr hidden><td>y<td>2<tfoot><tr><th>Sum<td>3</table>";
    for (scope, expected) in [("tr", "1"), ("table", "1"), ("tfoot tr", "3"), ("tr, tr[hidden]", "1, 2")] {
        assert_eq!(read(markup, scope, "B").unwrap(), expected, "{scope}");
    }
}

#[test]
fn a_row_of_headers_that_may_be_data_is_refused() {
    let markup = "<table><tr><th>A<th>B<tr><td>x<td>Aye<tr><th>Speaker<th>Absent</table>";
    assert!(read(markup, "tr", "B").unwrap_err().contains("Speaker Absent"));
    assert_eq!(read(markup, "tr:has(td)", "B").unwrap(), "Aye");
}

#[test]
fn an_ambiguous_name_says_what_to_write() {
    let error = read(&format!("<table>{STACKED}"), "tr", "W").unwrap_err();
    assert!(error.ends_with(r#""Home W", "Away W""#), "{error}");
}

#[test]
fn huge_spans_are_refused() {
    let cells = "<td colspan=1000 rowspan=0>".repeat(300);
    let markup = format!("<table><tr>{cells}{}", "<tr>".repeat(300));
    assert!(read(&markup, "table", "A").unwrap_err().contains("span more than"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_listed_header_is_unambiguous(
        rows in "(<tr>(<t[dh]( rowspan=[0-3])?( colspan=[0-3])?>[ab]?){0,4}){0,5}"
    ) {
        let page = page(&format!("<table>{rows}"));
        let table = select(&page, "table")[0];
        let mut tables = Tables::default();
        let headers = tables.headers(table);
        prop_assert!(headers.iter().all_unique());
        for header in headers {
            prop_assert_eq!(tables.column(table, &name(&header), ExtraRows::default()).err(), None);
        }
    }
}

//! The row of `source.query` that a page was requested for.
//!
//! The row is appended to the page's address, but never sent to the server. So a page's facts depend only
//! on its address and body, which refreshing, replaying and `why` rely on.

use url::form_urlencoded;

use crate::base::iri;

const KEY: &str = "ontoscrape-row.";

/// An address without its row, and the row as a query string.
pub fn split(address: &str) -> (&str, &str) {
    let start = address.match_indices(KEY).map(|(at, _)| at).find(|&at| address[..at].ends_with(['?', '&']));
    start.map_or((address, ""), |at| (&address[..at - 1], &address[at..]))
}

/// The address with this row in place of any that it had.
pub fn attach(address: &str, row: &str) -> String {
    match split(address).0 {
        address if row.is_empty() => address.to_owned(),
        address => format!("{address}{}{row}", if address.contains('?') { '&' } else { '?' }),
    }
}

/// Columns with their values, as a query string.
pub fn encode<'a>(cells: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let cell = |(column, value): (&String, &String)| {
        let mut cell = format!("{KEY}{column}=");
        iri::push_part(&mut cell, value);
        cell
    };
    itertools::join(cells.map(cell), "&")
}

/// A column's value in the row of an address.
pub fn value(address: &str, column: &str) -> Option<String> {
    let mut cells = form_urlencoded::parse(split(address).1.as_bytes());
    cells.find(|(key, _)| key.strip_prefix(KEY) == Some(column)).map(|(_, value)| value.into_owned())
}

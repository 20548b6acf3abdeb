//! Finds the addresses that redirect to one page, so that its facts count once.

use std::collections::BTreeMap;

use crate::extract::source::{Link, Location};

/// Of the addresses that end at one page, a start wins, then the page's own, then the first by name.
pub fn duplicates<'p>(pages: impl Iterator<Item = (&'p str, &'p Location, bool)>) -> Vec<(String, String)> {
    let mut groups: BTreeMap<&str, Vec<(bool, bool, &str)>> = BTreeMap::new();
    for (address, location, is_start) in pages {
        // Two POST requests to one URL are two pages, and so are the requests for two rows.
        if let Location::Web(fetch) = location
            && !Link::has_body_or_row(address)
        {
            groups.entry(&fetch.landed).or_default().push((!is_start, address != fetch.landed, address));
        }
    }
    let losers = groups.into_values().flat_map(|mut group| {
        group.sort_unstable();
        let winner = group[0].2;
        group.into_iter().skip(1).map(move |(.., loser)| (loser.to_owned(), winner.to_owned()))
    });
    losers.collect()
}

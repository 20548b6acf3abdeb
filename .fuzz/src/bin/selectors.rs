//! Fuzzes selectors. The input is a selector, an inner selector and a page.
//! The matches must equal scraper's, and must be the same in a pruned tree.

#![no_main]

use ontoscrape::internal::html::oracle::generate::css;
use ontoscrape::internal::html::oracle::{check_pruning, check_selector, read_by_scraper};
use ontoscrape::internal::html::{Needs, Reach, Region, Selector, parse, path};
use ontoscrape_fuzz::fields;

/// Fragments of our errors for selectors that scraper accepts and we refuse on purpose.
const REFUSED_ON_PURPOSE: [&str; 3] = ["no closing", "at most", "not supported"];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [outer, inner, markup] = fields(input);
    let (Some(selector), inner) = (read(outer), read(inner)) else { return };
    let whole = parse(markup, &Needs::whole()).unwrap();
    let root = whole.tree.root();

    check_selector(&selector, root);
    for found in selector.select(root).into_iter().filter(|node| *node != root).take(3) {
        assert!(css(&path(found)).matches(found), "{}", path(found));
        check_selector(inner.as_ref().unwrap_or(&selector), found);
    }

    let ancestor = inner.clone().map(Reach::Ancestor);
    for reach in [Reach::Subtree, Reach::Siblings, Reach::Attributes].into_iter().chain(ancestor) {
        let region = Region { selector: selector.clone(), reach, inner: Vec::from_iter(inner.clone()) };
        check_pruning(markup, markup, &whole, &[region]);
    }
});

fn read(source: &str) -> Option<Selector> {
    let read = Selector::parse(source).inspect_err(|error| {
        assert!(source.is_char_boundary(error.offset), "`{source}`: {error:?}");
        let is_meant = REFUSED_ON_PURPOSE.iter().any(|words| error.message.contains(words));
        assert!(is_meant || read_by_scraper(source).is_none(), "`{source}`: {error}");
    });
    read.ok()
}

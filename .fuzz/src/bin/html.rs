//! Fuzzes the HTML parser: the full tree must equal html5ever's, and a pruned tree must keep what is
//! needed.

#![no_main]

use ontoscrape::internal::html::oracle::check_page;
use ontoscrape::internal::html::oracle::generate::Random;
use ontoscrape::internal::html::{declared_encoding, markup_to_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    declared_encoding(bytes);
    let markup = String::from_utf8_lossy(bytes);
    check_page(&markup, &markup, 3, &mut Random(bytes.len() as u64));

    let text = markup_to_text(&markup).unwrap();
    assert!(text.trim() == text && !text.contains("  ") && !text.contains(char::is_control), "{text:?}");
});

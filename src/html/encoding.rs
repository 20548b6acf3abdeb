//! The encoding that a page declares for itself.

use std::sync::LazyLock;

use encoding_rs::{Encoding, WINDOWS_1252, X_USER_DEFINED};
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Tokenizer};
use regex::bytes::Regex;

use super::tree::Builder;

/// The encoding named by the page's first `<meta>` with a known label, however late it comes.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static CANDIDATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?i-u)<meta[^>]*charset[^>]*>").expect("a valid pattern"));
    let tokenizer = Tokenizer::new(Builder::new(bytes.len()), Default::default());
    let input = BufferQueue::default();
    let mut read = 0;
    for candidate in CANDIDATE.find_iter(bytes) {
        input.push_back(
            String::from_utf8_lossy(&bytes[read..candidate.end()])
                .as_ref()
                .into(),
        );
        read = candidate.end();
        loop {
            match tokenizer.feed(&input) {
                TokenizerResult::Done => break,
                TokenizerResult::Script(_) => {}
                TokenizerResult::EncodingIndicator(label) => {
                    match Encoding::for_label(label.as_bytes()) {
                        Some(encoding) if encoding == X_USER_DEFINED => return Some(WINDOWS_1252),
                        Some(encoding) => return Some(encoding.output_encoding()),
                        None => {}
                    }
                }
            }
        }
    }
    None
}

//! Finds the end of content that has no tags: scripts, raw text and comments.

use memchr::{memchr_iter, memchr2_iter};

use super::{ENDS_NAME, is};

/// How the contents of an element are read when they are not markup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Character references are expanded, as in `<title>`.
    Rcdata,
    RawText,
    Script,
    /// To the end of the page.
    Plaintext,
}

impl Content {
    /// How much of `rest` comes before the end tag of `name`, if there is one.
    pub(super) fn length(self, rest: &[u8], name: &[u8]) -> Option<usize> {
        match self {
            Self::Plaintext => None,
            Self::Script => script_length(rest),
            Self::Rcdata | Self::RawText => {
                memchr_iter(b'<', rest).find(|&at| is_tag(&rest[at..], b"</", name))
            }
        }
    }
}

fn is_tag(text: &[u8], opener: &[u8], name: &[u8]) -> bool {
    text.strip_prefix(opener).is_some_and(|text| {
        text.get(name.len()).is_some_and(|&next| is(next, ENDS_NAME))
            && text[..name.len()].eq_ignore_ascii_case(name)
    })
}

fn script_length(script: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr(b'<', &script[at..])?;
        if is_tag(&script[at..], b"</", b"script") {
            return Some(at);
        }
        at += if script[at..].starts_with(b"<!--") { escape_length(&script[at..])? } else { 1 };
    }
}

/// After `<!--`, a script may write a whole `<script></script>` without ending.
fn escape_length(escape: &[u8]) -> Option<usize> {
    let mut in_inner_script = false;
    memchr2_iter(b'<', b'>', escape).find(|&at| {
        if is_tag(&escape[at..], b"</", b"script") {
            return !std::mem::take(&mut in_inner_script);
        }
        in_inner_script |= is_tag(&escape[at..], b"<", b"script");
        escape[..=at].ends_with(b"-->")
    })
}

/// The lengths of a comment's text and of its closer, given what follows `<!--`.
pub fn comment_length(rest: &[u8]) -> (usize, usize) {
    let split = |end: usize, closers: &[&[u8]]| {
        let closer = closers.iter().find(|closer| rest[..end].ends_with(closer))?;
        Some((end - closer.len(), closer.len()))
    };
    match rest {
        [b'>', ..] => (0, 1),
        [b'-', b'>', ..] => (0, 2),
        _ => memchr_iter(b'>', rest)
            .find_map(|at| split(at + 1, &[b"-->", b"--!>"]))
            .or_else(|| split(rest.len(), &[b"--!", b"--", b"-"]))
            .unwrap_or((rest.len(), 0)),
    }
}

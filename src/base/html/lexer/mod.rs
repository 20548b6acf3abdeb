//! A zero-copy tokenizer that follows the HTML standard.
//!
//! It only finds where tokens begin and end. `decode` converts a token when the tree builder needs it, so
//! skipped tokens cost little. It is several times as fast as html5ever's tokenizer, to which the tests
//! compare it.

mod decode;
mod raw;

use std::borrow::Cow;

use memchr::memchr;

pub use self::decode::{attribute_value, doctype, name, tag, text, verbatim};
pub use self::raw::Content;

/// A token, as a slice of the undecoded page.
#[derive(Debug)]
pub enum Token<'a> {
    Text(&'a [u8]),
    /// [`Lexer::attributes`] gives its attributes until the next tag is read.
    Start(Tag<'a>),
    End(Tag<'a>),
    Comment(&'a [u8]),
    Doctype(&'a [u8]),
    /// `<![CDATA[`, whose end depends on the tree: call `cdata` or `bogus_comment` next.
    CdataOpener,
}

#[derive(Clone, Copy, Debug)]
pub struct Tag<'a> {
    pub name: &'a [u8],
    /// Where its `<` is.
    pub offset: usize,
    pub self_closing: bool,
}

impl<'a> Tag<'a> {
    /// The name in lower case, as it appears in the tree.
    #[inline]
    pub fn normal_name(&self) -> Cow<'a, [u8]> {
        decode::name(self.name)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
}

pub struct Lexer<'a> {
    page: &'a [u8],
    position: usize,
    attributes: Vec<Attribute<'a>>,
}

const SPACE: u8 = 1;
const SLASH: u8 = 2;
const CLOSER: u8 = 4;
const EQUALS: u8 = 8;
const ENDS_NAME: u8 = SPACE | SLASH | CLOSER;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'/' => SLASH,
            b'>' => CLOSER,
            b'=' => EQUALS,
            _ if u8::is_ascii_whitespace(&byte) => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

impl<'a> Lexer<'a> {
    pub fn new(page: &'a [u8]) -> Self {
        Self { page, position: 0, attributes: Vec::new() }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The attributes of the last tag, including duplicates.
    pub fn attributes(&self) -> &[Attribute<'a>] {
        &self.attributes
    }

    /// Reads the tag whose `<` is at `offset`. Returns `None` if the page ends inside the tag.
    #[inline(always)]
    pub fn tag_at(&mut self, offset: usize) -> Option<Tag<'a>> {
        let page = self.page;
        self.position = page.len();
        self.attributes.clear();
        let name_start = offset + 1 + usize::from(page[offset + 1] == b'/');
        let mut at = self.seek(name_start, |byte| is(byte, ENDS_NAME))?;
        let name = &page[name_start..at];
        loop {
            let gap = at;
            at = self.seek(at, |byte| !is(byte, SPACE | SLASH))?;
            if page[at] == b'>' {
                self.position = at + 1;
                let self_closing = at > gap && page[at - 1] == b'/';
                return Some(Tag { name, offset, self_closing });
            }
            at = self.attribute(at)?;
        }
    }

    /// Records the attribute at `start`, and returns its end.
    #[inline(always)]
    fn attribute(&mut self, start: usize) -> Option<usize> {
        let page = self.page;
        let name_end = self.seek(start + 1, |byte| is(byte, ENDS_NAME | EQUALS))?;
        let mut end = self.seek(name_end, |byte| !is(byte, SPACE))?;
        let mut value: &[u8] = &[];
        if page[end] == b'=' {
            let first = self.seek(end + 1, |byte| !is(byte, SPACE))?;
            if let quote @ (b'"' | b'\'') = page[first] {
                end = first + 2 + memchr(quote, &page[first + 1..])?;
                value = &page[first + 1..end - 1];
            } else {
                end = self.seek(first, |byte| is(byte, SPACE | CLOSER))?;
                value = &page[first..end];
            }
        }
        let name = &page[start..name_end];
        self.attributes.push(Attribute { name, value });
        Some(end)
    }

    #[inline]
    fn seek(&self, mut at: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        while !wanted(*self.page.get(at)?) {
            at += 1;
        }
        Some(at)
    }

    /// Reads the contents of the element just opened, up to its end tag.
    pub fn contents(&mut self, content: Content, name: &[u8]) -> &'a [u8] {
        self.take(content.length(self.rest(), name), 0)
    }

    /// Reads the CDATA section that follows a `CdataOpener` in SVG or MathML.
    pub fn cdata(&mut self) -> &'a [u8] {
        self.position += b"[CDATA[".len();
        self.take(memchr::memmem::find(self.rest(), b"]]>"), 3)
    }

    /// Reads up to the next `>`.
    pub fn bogus_comment(&mut self) -> &'a [u8] {
        self.take(memchr(b'>', self.rest()), 1)
    }

    fn comment(&mut self) -> &'a [u8] {
        let (length, closer) = raw::comment_length(self.rest());
        self.take(Some(length), closer)
    }

    fn rest(&self) -> &'a [u8] {
        &self.page[self.position..]
    }

    /// Takes `length` bytes and skips `closer` more. With no length, takes the rest of the page.
    fn take(&mut self, length: Option<usize>, closer: usize) -> &'a [u8] {
        let rest = self.rest();
        self.position += length.map_or(rest.len(), |length| length + closer);
        &rest[..length.unwrap_or(rest.len())]
    }

    /// Reads what starts with `<!`, `<?`, or `</` and no letter.
    fn declaration(&mut self) -> Token<'a> {
        let rest = self.rest();
        if rest.starts_with(b"<!--") {
            self.position += 4;
            return Token::Comment(self.comment());
        }
        if rest.get(..9).is_some_and(|it| it.eq_ignore_ascii_case(b"<!doctype")) {
            return Token::Doctype(self.take(memchr(b'>', rest).map(|at| at + 1), 0));
        }
        self.position += if rest.starts_with(b"<?") { 1 } else { 2 };
        if rest.starts_with(b"<![CDATA[") {
            return Token::CdataOpener;
        }
        Token::Comment(self.bogus_comment())
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            return match self.rest() {
                [] => None,
                [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] => self.tag_at(self.position).map(Token::Start),
                [b'<', b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => self.tag_at(self.position).map(Token::End),
                [b'<', b'/', b'>', ..] => {
                    self.position += 3;
                    continue;
                }
                [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => Some(self.declaration()),
                [_, more @ ..] => Some(Token::Text(self.take(memchr(b'<', more).map(|at| at + 1), 0))),
            };
        }
    }
}

//! Which tags simply open an element where they stand, with no other effect on the tree builder.
//!
//! Every doubt is settled as "not simple", which only costs time.

use html5ever::ns;
use scraper::node::Element;

use crate::base::html::element::is_html;
use crate::base::html::kind::Kind;

/// A set of things that the tree builder would find on looking up from inside an element.
pub type Found = u16;

const PARAGRAPH: Found = 1;
const ITEM: Found = 1 << 1;
const DEFINITION: Found = 1 << 2;
const BUTTON: Found = 1 << 3;
const SELECT: Found = 1 << 4;
// These are true of the innermost element only.
const HEADING: Found = 1 << 5;
const OPTIONAL_END: Found = 1 << 6;
const OPTION_GROUP: Found = 1 << 7;
// These the tree builder remembers beside its stack.
const FORM: Found = 1 << 8;
const LINK: Found = 1 << 9;
const ONE_FORMATTING: Found = 1 << 10;
/// With three equal formatting elements active, another one displaces the oldest.
const THREE_FORMATTING: Found = 1 << 12;
const FORMATTING: Found = 0b111 << 10;
const REMEMBERED: Found = FORM | LINK | FORMATTING;

/// The rules that hold for an element's children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Only the tree builder knows.
    #[default]
    Unknown,
    Head,
    Body,
    Table,
    RowGroup,
    Row,
    Svg,
    /// Text is simple here, and tags are not.
    Text,
}

/// The tree builder's state inside an element, as far as it matters to start tags.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub mode: Mode,
    found: Found,
}

/// The outcome of a simple start tag.
pub struct Opened {
    pub inside: Context,
    /// `Inline` for everything in SVG.
    pub kind: Kind,
    pub is_empty: bool,
}

impl Context {
    /// What a start tag opens here, if that is all it does.
    #[inline]
    pub fn open(self, name: &[u8], self_closing: bool) -> Option<Opened> {
        if self.mode == Mode::Svg {
            return (!leaves_svg(name)).then(|| Opened {
                inside: self.inside_svg(name),
                kind: Kind::Inline,
                is_empty: self_closing,
            });
        }
        let kind = Kind::of(name);
        let inside = self.inside(kind);
        let is_simple =
            inside.mode != Mode::Unknown && kind != Kind::Other && self.found & disturbs(kind) == 0;
        let is_empty = kind.is_void() || (kind == Kind::Svg && self_closing);
        is_simple.then_some(Opened { inside, kind, is_empty })
    }

    /// The context in an element that the tree builder has opened here, however it came to.
    pub fn inside_element(self, element: &Element, depth: usize) -> Self {
        let name = element.name();
        let mode = match (self.mode, name) {
            (Mode::Svg, _) if element.name.ns == ns!(svg) => {
                return self.inside_svg(name.as_bytes());
            }
            (Mode::Body, "svg") if element.name.ns == ns!(svg) => Mode::Svg,
            _ if !is_html(element) => Mode::Unknown,
            (_, "head") if depth == 1 => Mode::Head,
            (_, "body") if depth == 1 => Mode::Body,
            (_, "template") => Mode::Unknown,
            (Mode::Table, "caption") => Mode::Body,
            _ => return self.inside(Kind::of(name.as_bytes())),
        };
        Self { mode, ..self }
    }

    /// This context, with what the tree builder is known to remember.
    pub fn remembering(self, remembered: Found) -> Self {
        let found = self.found & !REMEMBERED | remembered;
        Self { found, ..self }
    }

    #[inline]
    fn inside(self, kind: Kind) -> Self {
        Self { mode: self.mode.inside(kind), found: found_inside(self.found, kind) }
    }

    fn inside_svg(self, name: &[u8]) -> Self {
        let holds_html =
            [&b"title"[..], b"desc", b"foreignobject"].iter().any(|it| it.eq_ignore_ascii_case(name));
        Self { mode: if holds_html { Mode::Text } else { Mode::Svg }, ..self }
    }
}

impl Mode {
    #[inline]
    fn inside(self, kind: Kind) -> Self {
        match (self, kind) {
            (Self::Body, Kind::Table) => Self::Table,
            (Self::Body, Kind::Svg) => Self::Svg,
            (Self::Body, Kind::RowGroup | Kind::Row | Kind::Cell) => Self::Unknown,
            (Self::Body, _) | (Self::Row, Kind::Cell) => Self::Body,
            (Self::Table, Kind::RowGroup) => Self::RowGroup,
            (Self::RowGroup, Kind::Row) => Self::Row,
            (Self::Table | Self::RowGroup | Self::Row, Kind::Code(_))
            | (Self::Head, Kind::Code(_) | Kind::Title | Kind::Metadata) => Self::Text,
            _ => Self::Unknown,
        }
    }
}

/// What makes this start tag close other elements, or be ignored.
#[inline]
fn disturbs(kind: Kind) -> Found {
    match kind {
        Kind::Division | Kind::Block | Kind::Paragraph | Kind::Table => PARAGRAPH,
        Kind::Heading => PARAGRAPH | HEADING,
        Kind::Item => PARAGRAPH | ITEM,
        Kind::Definition => PARAGRAPH | DEFINITION,
        Kind::Form => PARAGRAPH | FORM,
        Kind::Rule => PARAGRAPH | SELECT,
        Kind::Link => LINK,
        Kind::Formatting => THREE_FORMATTING,
        Kind::Button => BUTTON,
        Kind::Select | Kind::Input => SELECT,
        Kind::Option => OPTIONAL_END,
        Kind::OptionGroup => OPTIONAL_END | OPTION_GROUP,
        _ => 0,
    }
}

#[inline]
pub fn found_inside(outside: Found, kind: Kind) -> Found {
    let (hidden, added) = match kind {
        Kind::Paragraph => (0, PARAGRAPH | OPTIONAL_END),
        Kind::Block => (ITEM | DEFINITION, 0),
        Kind::Item => (DEFINITION, ITEM | OPTIONAL_END),
        Kind::Definition => (ITEM, DEFINITION | OPTIONAL_END),
        Kind::Heading => (0, HEADING),
        Kind::Link => (0, LINK),
        Kind::Formatting => (0, ((outside & FORMATTING) << 1 | ONE_FORMATTING) & FORMATTING),
        Kind::Form => (0, FORM),
        Kind::Button => (PARAGRAPH, BUTTON),
        Kind::Select => (0, SELECT),
        Kind::Option | Kind::Other => (0, OPTIONAL_END),
        Kind::OptionGroup => (0, OPTION_GROUP),
        Kind::Cell => (!FORM, 0),
        _ => (0, 0),
    };
    outside & !(hidden | HEADING | OPTIONAL_END | OPTION_GROUP) | added
}

/// Whether the tag may close an open `<svg>`.
fn leaves_svg(name: &[u8]) -> bool {
    match Kind::of(name) {
        Kind::Inline => matches!(name, b"ruby" | b"span" | b"sub" | b"sup" | b"var"),
        Kind::Link | Kind::Code(_) | Kind::Title | Kind::Svg => false,
        _ => true,
    }
}

//! Decides whether a start tag is simple: it opens an element and has no other effect on the tree builder.
//! An uncertain case counts as not simple, which costs time but is always correct.

use html5ever::ns;
use scraper::node::Element;

use crate::base::html::category::Category;
use crate::base::html::element::is_html;

/// Bit flags for the enclosing elements that affect how the tree builder handles a start tag.
pub type Flags = u16;

const PARAGRAPH: Flags = 1;
const ITEM: Flags = 1 << 1;
const DEFINITION: Flags = 1 << 2;
const BUTTON: Flags = 1 << 3;
const SELECT: Flags = 1 << 4;
// These describe only the innermost element.
const HEADING: Flags = 1 << 5;
const OPTIONAL_END: Flags = 1 << 6;
const OPTION_GROUP: Flags = 1 << 7;
// The tree builder tracks these outside its stack: the form pointer and the active formatting elements.
const FORM: Flags = 1 << 8;
const LINK: Flags = 1 << 9;
const ONE_FORMATTING: Flags = 1 << 10;
/// With three equal formatting elements active, a fourth removes the oldest (the "Noah's Ark" clause).
const THREE_FORMATTING: Flags = 1 << 12;
const FORMATTING: Flags = 0b111 << 10;
const OFF_STACK: Flags = FORM | LINK | FORMATTING;

/// A simplified insertion mode: the rules that apply to an element's children.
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
    flags: Flags,
}

/// The outcome of a simple start tag.
pub struct Opened {
    pub inside: Context,
    /// `Inline` for everything in SVG.
    pub category: Category,
    pub is_empty: bool,
}

impl Context {
    /// The element that a start tag opens here, or `None` if the tag is not simple.
    #[inline]
    pub fn open(self, name: &[u8], self_closing: bool) -> Option<Opened> {
        if self.mode == Mode::Svg {
            return (!leaves_svg(name)).then(|| Opened {
                inside: self.inside_svg(name),
                category: Category::Inline,
                is_empty: self_closing,
            });
        }
        let category = Category::of(name);
        let inside = self.inside(category);
        let is_simple = inside.mode != Mode::Unknown
            && category != Category::Other
            && self.flags & conflicts(category) == 0;
        let is_empty = category.is_void() || (category == Category::Svg && self_closing);
        is_simple.then_some(Opened { inside, category, is_empty })
    }

    /// The context inside an element that the tree builder has opened here, by any rule.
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
            _ => return self.inside(Category::of(name.as_bytes())),
        };
        Self { mode, ..self }
    }

    /// This context, with the flags for what the tree builder tracks outside its stack.
    pub fn with_off_stack(self, off_stack: Flags) -> Self {
        Self { flags: self.flags & !OFF_STACK | off_stack, ..self }
    }

    #[inline]
    fn inside(self, category: Category) -> Self {
        Self { mode: self.mode.inside(category), flags: flags_inside(self.flags, category) }
    }

    fn inside_svg(self, name: &[u8]) -> Self {
        let holds_html =
            [&b"title"[..], b"desc", b"foreignobject"].iter().any(|it| it.eq_ignore_ascii_case(name));
        Self { mode: if holds_html { Mode::Text } else { Mode::Svg }, ..self }
    }
}

impl Mode {
    #[inline]
    fn inside(self, category: Category) -> Self {
        match (self, category) {
            (Self::Body, Category::Table) => Self::Table,
            (Self::Body, Category::Svg) => Self::Svg,
            (Self::Body, Category::RowGroup | Category::Row | Category::Cell) => Self::Unknown,
            (Self::Body, _) | (Self::Row, Category::Cell) => Self::Body,
            (Self::Table, Category::RowGroup) => Self::RowGroup,
            (Self::RowGroup, Category::Row) => Self::Row,
            (Self::Table | Self::RowGroup | Self::Row, Category::Code(_))
            | (Self::Head, Category::Code(_) | Category::Title | Category::Metadata) => Self::Text,
            _ => Self::Unknown,
        }
    }
}

/// The flags that make this start tag close other elements, or be ignored.
#[inline]
fn conflicts(category: Category) -> Flags {
    match category {
        Category::Division | Category::Block | Category::Paragraph | Category::Table => PARAGRAPH,
        Category::Heading => PARAGRAPH | HEADING,
        Category::Item => PARAGRAPH | ITEM,
        Category::Definition => PARAGRAPH | DEFINITION,
        Category::Form => PARAGRAPH | FORM,
        Category::Rule => PARAGRAPH | SELECT,
        Category::Link => LINK,
        Category::Formatting => THREE_FORMATTING,
        Category::Button => BUTTON,
        Category::Select | Category::Input => SELECT,
        Category::Option => OPTIONAL_END,
        Category::OptionGroup => OPTIONAL_END | OPTION_GROUP,
        _ => 0,
    }
}

#[inline]
pub fn flags_inside(outside: Flags, category: Category) -> Flags {
    let (hidden, added) = match category {
        Category::Paragraph => (0, PARAGRAPH | OPTIONAL_END),
        Category::Block => (ITEM | DEFINITION, 0),
        Category::Item => (DEFINITION, ITEM | OPTIONAL_END),
        Category::Definition => (ITEM, DEFINITION | OPTIONAL_END),
        Category::Heading => (0, HEADING),
        Category::Link => (0, LINK),
        Category::Formatting => (0, ((outside & FORMATTING) << 1 | ONE_FORMATTING) & FORMATTING),
        Category::Form => (0, FORM),
        Category::Button => (PARAGRAPH, BUTTON),
        Category::Select => (0, SELECT),
        Category::Option | Category::Other => (0, OPTIONAL_END),
        Category::OptionGroup => (0, OPTION_GROUP),
        Category::Cell => (!FORM, 0),
        _ => (0, 0),
    };
    outside & !(hidden | HEADING | OPTIONAL_END | OPTION_GROUP) | added
}

/// Whether the tag may close an open `<svg>`.
fn leaves_svg(name: &[u8]) -> bool {
    match Category::of(name) {
        Category::Inline => matches!(name, b"ruby" | b"span" | b"sub" | b"sup" | b"var"),
        Category::Link | Category::Code(_) | Category::Title | Category::Svg => false,
        _ => true,
    }
}

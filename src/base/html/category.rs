//! Groups HTML elements by how the standard's tree construction algorithm handles their tags.

use super::lexer::Content;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Opens and closes with no effect on others, as every unknown element does.
    Inline,
    /// Closes a paragraph.
    Division,
    /// Closes a paragraph. A list item inside it does not close a list item outside it.
    Block,
    Paragraph,
    Heading,
    Item,
    Definition,
    Link,
    /// A formatting element: it is reopened if another tag closes it.
    Formatting,
    Form,
    Button,
    Select,
    Option,
    OptionGroup,
    Table,
    RowGroup,
    Row,
    Cell,
    Void,
    /// Void, and allowed in the head.
    Metadata,
    Input,
    Rule,
    /// Contains only text, and is allowed in the head and in tables.
    Code(Content),
    Title,
    /// Contains only text, and belongs in the body.
    Verbatim(Content),
    Svg,
    /// Rare, and with rules of its own.
    Other,
}

impl Category {
    /// The category of a lower-case tag name.
    pub fn of(name: &[u8]) -> Self {
        match name {
            b"address" | b"dialog" | b"div" | b"search" => Self::Division,
            b"article" | b"aside" | b"blockquote" | b"center" | b"details" | b"dir" | b"dl" | b"fieldset"
            | b"figcaption" | b"figure" | b"footer" | b"header" | b"hgroup" | b"listing" | b"main"
            | b"menu" | b"nav" | b"ol" | b"pre" | b"section" | b"summary" | b"ul" => Self::Block,
            b"p" => Self::Paragraph,
            b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" => Self::Heading,
            b"li" => Self::Item,
            b"dd" | b"dt" => Self::Definition,
            b"a" => Self::Link,
            b"b" | b"big" | b"code" | b"em" | b"font" | b"i" | b"s" | b"small" | b"strike" | b"strong"
            | b"tt" | b"u" => Self::Formatting,
            b"form" => Self::Form,
            b"button" => Self::Button,
            b"select" => Self::Select,
            b"option" => Self::Option,
            b"optgroup" => Self::OptionGroup,
            b"table" => Self::Table,
            b"tbody" | b"tfoot" | b"thead" => Self::RowGroup,
            b"tr" => Self::Row,
            b"td" | b"th" => Self::Cell,
            b"area" | b"br" | b"embed" | b"img" | b"keygen" | b"param" | b"source" | b"track" | b"wbr" => {
                Self::Void
            }
            b"base" | b"basefont" | b"bgsound" | b"link" | b"meta" => Self::Metadata,
            b"input" => Self::Input,
            b"hr" => Self::Rule,
            b"script" => Self::Code(Content::Script),
            b"style" => Self::Code(Content::RawText),
            b"title" => Self::Title,
            b"textarea" => Self::Verbatim(Content::Rcdata),
            b"iframe" | b"noembed" | b"noframes" => Self::Verbatim(Content::RawText),
            b"svg" => Self::Svg,
            b"applet" | b"body" | b"caption" | b"col" | b"colgroup" | b"frame" | b"frameset" | b"head"
            | b"html" | b"image" | b"marquee" | b"math" | b"nobr" | b"object" | b"plaintext" | b"rb"
            | b"rp" | b"rt" | b"rtc" | b"template" | b"xmp" => Self::Other,
            _ => Self::Inline,
        }
    }

    /// How the contents are read, if they are not markup.
    pub fn content(self) -> Option<Content> {
        match self {
            Self::Code(content) | Self::Verbatim(content) => Some(content),
            Self::Title => Some(Content::Rcdata),
            _ => None,
        }
    }

    pub fn is_void(self) -> bool {
        matches!(self, Self::Void | Self::Metadata | Self::Input | Self::Rule)
    }
}

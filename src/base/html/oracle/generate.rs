//! Generates random malformed HTML from a seed, and selectors that are likely to match a given page.

use crate::base::html::{Html, Node, Reach, Region, Selector, attribute, name};

pub fn css(source: &str) -> Selector {
    Selector::parse(source).unwrap_or_else(|error| panic!("{source}: {error}"))
}

pub struct Random(pub u64);

/// The random settings of one page.
struct Style {
    /// One choice in this many is malformed.
    error_odds: usize,
    /// Names that are used often, because rare parser cases need the same few names to be repeated.
    favourites: [&'static str; 3],
    /// One name in this many is a favourite.
    favourite_odds: usize,
}

const COMMON_NAMES: &str = "div div span span p a a b i ul li li table tr td td tbody h1 h2 dl dt dd \
    form img br svg path select option button";
const RARE_NAMES: &str = "html head body base meta link title script style noscript template frameset \
    frame noframes iframe textarea xmp plaintext pre listing caption colgroup col thead th input hr \
    optgroup font nobr em object marquee applet ruby rt rb rtc math mi annotation-xml desc \
    foreignObject image address dialog search section center x-y DIV Td o:p embed param noembed";
const ATTRIBUTES: &[&str] = &[
    " class=x",
    " class='x y'",
    " class=\"y\"",
    " CLASS=z",
    " class=&#120;",
    " class='y\rx'",
    " id=k",
    " href=/u",
    " href='?a&amp=1&lt;&copy'",
    " type=hidden",
    " color=red",
    " title='>'",
    " hidden",
    " xlink:href=v",
    " viewBox = \"1\"",
    " a=\"b\"c",
    " =",
    " '",
    "/",
    " /",
    " b=/",
    " \0=\0",
];
const FRAGMENTS: &[&str] = &[
    "one",
    "two",
    " ",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\0",
    "é",
    "\u{feff}",
    "&amp;",
    "&notit;",
    "&#10;",
    "&#32",
    "&#x80;",
    "&#0;",
    "&#xD800;",
    "&#99999999999;",
    "&",
    "&#",
    "&#x",
    "&lt",
    "<",
    ">",
    "</",
    "</>",
    "</ x>",
    "<?pi?>",
    "<!",
    "<!--c-->",
    "<!--",
    "-->",
    "--!>",
    "<!-->",
    "-",
    "!",
    "<![CDATA[",
    "]]>",
    "<!DOCTYPE html>",
    "<a b='",
    "\"",
    "<script>",
    "</script>",
    "<script><!--<script>",
];

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    /// Nested elements, in which some tags are missing, misplaced or truncated.
    pub fn markup(&mut self) -> String {
        let mut page = self.pick(&["", "<body>", "<!DOCTYPE html><body>", "<head>"]).to_owned();
        let style = Style {
            error_odds: self.pick(&[3, 6, 12, 40]),
            favourites: [COMMON_NAMES, COMMON_NAMES, RARE_NAMES].map(|names| self.word(names)),
            favourite_odds: self.pick(&[1, 2, 10]),
        };
        for _ in 0..=self.below(4) {
            self.element(&mut page, "", 5, &style);
        }
        page
    }

    fn element(&mut self, page: &mut String, parent: &str, depth: usize, style: &Style) {
        let error_odds = style.error_odds;
        let name = match parent {
            _ if self.below(error_odds) == 0 => self.word(RARE_NAMES),
            _ if self.below(error_odds) == 0 => self.word(COMMON_NAMES),
            "table" => self.word("tbody tr caption"),
            "tbody" => "tr",
            "tr" => "td",
            "svg" => self.word("path title desc a style"),
            "select" | "optgroup" => self.word("option optgroup"),
            _ if self.below(style.favourite_odds) == 0 => self.pick(&style.favourites),
            _ => self.word(COMMON_NAMES),
        };
        *page += &format!("<{name}");
        for _ in 0..self.below(3) {
            let choices = if self.below(error_odds) == 0 { ATTRIBUTES } else { &ATTRIBUTES[..8] };
            *page += self.pick(choices);
        }
        *page += ">";
        for _ in 0..self.below(depth.min(3) + 2) {
            match self.below(3) {
                _ if self.below(error_odds) == 0 => *page += self.pick(FRAGMENTS),
                _ if self.below(error_odds * 2) == 0 => *page += &format!("</{}>", self.word(COMMON_NAMES)),
                1.. if depth > 0 => self.element(page, name, depth - 1, style),
                _ => *page += self.pick(&FRAGMENTS[..5]),
            }
        }
        if self.below(error_odds) != 0 {
            *page += &format!("</{name}>");
        }
    }

    /// A region whose selectors are made of the names and classes on this page.
    pub fn region(&mut self, html: &Html) -> Region {
        let elements: Vec<_> = html.tree.root().descendants().filter(|node| name(*node).is_some()).collect();
        let target = self.pick(&elements);
        let reach = match self.below(8) {
            0 => Reach::Siblings,
            1 => {
                let ancestor = target.ancestors().nth(self.below(2)).unwrap_or(target);
                Reach::Ancestor(css(&self.selector(ancestor)))
            }
            2 | 3 => Reach::Attributes,
            _ => Reach::Subtree,
        };
        let mut inner = Vec::new();
        if self.below(3) == 0 {
            let near: Vec<_> = target.descendants().chain(target.next_siblings()).take(20).collect();
            let (near, lead) =
                (self.pick(&near), self.pick(&["", "", "", "> ", "+ ", "~ ", "* > :scope + "]));
            inner.push(css(&format!("{lead}{}", self.selector(near))));
        }
        Region { selector: css(&self.selector(target)), reach, inner }
    }

    /// A selector that is likely to match the node.
    pub fn selector(&mut self, node: Node) -> String {
        let sibling = node.prev_siblings().find(|sibling| name(*sibling).is_some());
        let (other, combinator) = match self.below(8) {
            0 | 1 => (node.ancestors().nth(self.below(3)), " "),
            2 => (node.parent(), " > "),
            3 => (sibling, self.pick(&[" + ", " ~ "])),
            _ => (None, ""),
        };
        let before = other.filter(|other| name(*other).is_some()).map(|other| self.selector(other));
        before.map_or(String::new(), |before| before + combinator) + &self.compound(node)
    }

    fn compound(&mut self, node: Node) -> String {
        let plain = |word: &&str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        };
        let tag = name(node).filter(|tag| plain(tag) || matches!(*tag, "h1" | "h2")).unwrap_or("*");
        let class = attribute(node, "class").and_then(|classes| classes.split(' ').find(plain));
        let base = match (self.below(12), class) {
            (0..=3, Some(class)) => format!(".{class}"),
            (4 | 5, Some(class)) => format!("{tag}.{class}"),
            (6, _) => self.pick(&["*", "[href]", "#k", ":is(b, .x)", "[class^=x]"]).to_owned(),
            _ => tag.to_owned(),
        };
        let child = node.last_child().unwrap_or(node);
        let pseudo = match self.below(24) {
            0 => self.word(":first-child :last-child :only-child :nth-child(2) :nth-last-child(odd)").into(),
            1 => self.word(":first-of-type :nth-of-type(2n) :nth-last-of-type(-n+2) :empty :root").into(),
            2 => self.pick(&[":contains(one)", ":not(:contains(e))", ":nth-child(1 of :has(b))"]).into(),
            3 => format!(":has({}{})", self.pick(&["", "> ", "+ ", "~ "]), self.selector(child)),
            4 => format!(":{}({})", self.word("is not"), self.selector(node)),
            _ => String::new(),
        };
        base + &pseudo
    }
}

//! Boilerplate: the parts of a page that are not its main content.
//!
//! This is the one list of them. An element is recognised by its tag, its ARIA role, or the start
//! of a class or id. Each caller chooses the kinds that matter to it.

use super::{Node, attribute, lineage, name};

/// A kind of boilerplate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boilerplate {
    Menu,
    Sidebar,
    /// A box that points to other pages, such as "related products".
    Teasers,
    Footer,
    Dropdown,
    /// Buttons, labels of inputs, and icons.
    Controls,
    Head,
}

use Boilerplate::{Controls, Dropdown, Footer, Head, Menu, Sidebar, Teasers};

impl Boilerplate {
    /// The kind that an element with this tag always is.
    pub fn of_tag(tag: &str) -> Option<Self> {
        Some(match tag {
            "nav" => Menu,
            "aside" => Sidebar,
            "footer" => Footer,
            "select" => Dropdown,
            "button" | "label" | "svg" => Controls,
            "head" => Head,
            _ => return None,
        })
    }

    fn matches(self, node: Node) -> bool {
        const TEASERS: [&str; 7] =
            ["sidebar", "related", "recommend", "popular", "trending", "most-read", "recently"];
        name(node).and_then(Self::of_tag) == Some(self)
            || match self {
                Menu => attribute(node, "role") == Some("navigation"),
                Footer => attribute(node, "role") == Some("contentinfo"),
                // Only a prefix counts, because a class such as `has-sidebar` is put on the main content.
                Teasers => (["class", "id"].into_iter().filter_map(|name| attribute(node, name)))
                    .flat_map(str::split_whitespace)
                    .any(|name| TEASERS.iter().any(|start| name.starts_with(start))),
                _ => false,
            }
    }
}

/// Whether the element itself is boilerplate of one of these kinds.
pub fn is_boilerplate(node: Node, kinds: &[Boilerplate]) -> bool {
    kinds.iter().any(|kind| kind.matches(node))
}

/// Whether a node is inside a menu, a sidebar or a box of teasers.
pub fn is_aside(node: Node) -> bool {
    let mut around = lineage(node).take_while(|&outer| !matches!(name(outer), Some("main" | "body")));
    around.any(|outer| is_boilerplate(outer, &[Menu, Sidebar, Teasers]))
}

//! Reads the tree builder's state back after an irregular token.

use std::borrow::Cow;

use scraper::node::Element;

use super::Plan;
use super::context::{Context, Found, Mode, found_inside};
use super::filter::Passed;
use crate::base::html::Node;
use crate::base::html::element::is_html;
use crate::base::html::kind::Kind;
use crate::base::html::tree::{Builder, Handles};

/// An open element, or the document.
#[derive(Default)]
pub struct Open<'a> {
    /// The name of the end tag that closes it and does nothing else, if one does.
    pub name: Option<Cow<'a, [u8]>>,
    pub context: Context,
    /// The filters that it or an ancestor passes.
    pub seen: Passed,
    /// Whether everything in it is needed.
    pub is_kept: bool,
    /// If it was held back: its index among the held tags, and its offset in the page.
    pub held: Option<(usize, usize)>,
}

/// Fills `stack` with the document and the open elements.
pub fn read(builder: &Builder, plan: &Plan, stack: &mut Vec<Open>) {
    let Handles { open, others } = builder.handles();
    let html = builder.html();
    let node = |id: &ego_tree::NodeId| html.tree.get(*id);
    let open: Vec<Node> = open.iter().filter_map(node).collect();
    let remembered = remembered(&open, others.iter().filter_map(node));

    stack.clear();
    stack.push(Open::default());
    let (mut context, mut seen, mut outer) = (Context::default(), 0, None);
    for (depth, node) in open.into_iter().enumerate() {
        let Some(element) = node.value().as_element() else {
            continue;
        };
        // A misplaced `</form>` or `<a>` takes an ancestor off the stack and leaves it in the tree.
        let between = node.ancestors().take_while(|ancestor| Some(*ancestor) != outer);
        for ancestor in between.chain([node]).filter_map(|node| node.value().as_element()) {
            seen |= plan.filters.passed_by(ancestor);
        }
        outer = Some(node);
        context = context.inside_element(element, depth);
        let known = remembered.map_or_else(Context::default, |found| context.remembering(found));
        let closes_simply = known.mode != Mode::Unknown && !is_remembered(element);
        stack.push(Open {
            name: closes_simply.then(|| Cow::Owned(element.name().into())),
            context: known,
            seen,
            is_kept: plan.keeps_all(seen),
            held: None,
        });
    }
}

/// The filters that `<html>` or `<body>` passes, if it exists yet.
pub fn seen_at_root(builder: &Builder, plan: &Plan, name: &[u8]) -> Option<Passed> {
    let html = builder.html();
    let open = builder.handles().open;
    let mut outermost = open.iter().take(2).filter_map(|id| html.tree.get(*id)?.value().as_element());
    let element = outermost.find(|element| element.name().as_bytes() == name)?;
    Some(plan.filters.passed_by(element))
}

/// Nothing, if a formatting element is waiting to be opened again by the next text or tag.
fn remembered<'a>(open: &[Node], handles: impl Iterator<Item = Node<'a>>) -> Option<Found> {
    let barrier = open.iter().rev().find(|node| node.value().as_element().is_some_and(is_barrier));
    let mut found = 0;
    for node in handles {
        let name = node.value().as_element()?.name();
        match name {
            "head" => continue,
            "form" => {}
            // Ids follow the order of creation, and nothing older than a cell reaches into it.
            _ if barrier.is_some_and(|barrier| node.id() < barrier.id()) => continue,
            _ if !open.iter().rev().any(|other| other.id() == node.id()) => return None,
            "nobr" => continue,
            _ => {}
        }
        found = found_inside(found, Kind::of(name.as_bytes()));
    }
    Some(found)
}

fn is_barrier(element: &Element) -> bool {
    is_html(element) && matches!(element.name(), "td" | "th" | "caption" | "object" | "marquee" | "applet")
}

/// Whether closing the element changes more than the stack.
fn is_remembered(element: &Element) -> bool {
    let kind = Kind::of(element.name().as_bytes());
    matches!(kind, Kind::Link | Kind::Formatting | Kind::Form | Kind::Cell | Kind::Other)
}
